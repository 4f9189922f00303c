"""Rows that are not data: empty rows, repeated headers, remarks, and totals."""

import numpy as np
import pyarrow as pa

from forecast.arrays import Array
from forecast.names import key
from forecast.read import words
from forecast.read.cells.numbers import any_numbers, looks_numeric, numbers
from forecast.read.cells.table import Column, Format, Table
from forecast.read.files.sheet import found
from forecast.read.recipes.patterns import NEARLY_ALL
from forecast.read.roles import FIGURES, GROUPS, MEASURES, MONEY, PLACE, SUMS
from forecast.read.tables.sample import RUN, Sample
from forecast.records.basics import CENT, warning
from forecast.records.tickets import Tickets

TOTAL, REMARK = "total row", "no item or no figures"
OUTSIDE = "outside --since and --until"
PAGE_BREAK = rf"\b(?:{words.PAGE})\s*[0-9]+\s*(?:of|de|sur|von|di|van|dari|/|$)"
TOTAL_WORD = r"(?:(?:grand|sub|net|day|daily|order|overall)[ -]?)?(?:totals?|sum)|" + words.TOTALS
IS_TOTAL = (
    rf"^[^\pL\pN]*(?:{TOTAL_WORD})[^\pL\pN]*(?:sales|amount|items|qty|\([0-9]+\)|(?:by|for) "
    rf".*:.*)?[^\pL\pN]*$"
)
HAS_TOTAL = rf"^[^\pL\pN]*(?:{TOTAL_WORD})(?:$|[^\pL\pN\pM])|\b(?:sub)?totals?\W*$"
ALL = r"^(all|combined|consolidated|overall|chain|company|group|todos|todas|tous|alle|semua)\b"
IS_ALL = rf"{ALL}( ({PLACE}|channel|categorie|region|type)e?s?)?( total)?$"
MOST_LABELS = 10_000  # in a column of outlets or the like
NEAR_SUM = 0.1  # by which a total may miss its parts, since some may not be listed
ROUNDING = 1e-3  # or by which it may, if it could be a name, as "All Saints" is
FENCE = "```"  # ends a table that was pasted from a chat
GROUP_HEADING = r"^(?:group|category): "
STATISTIC = r"^(?:min|max|avg|average)\.?$"
KEYS = ("item", "name", "category", "channel", "daypart", "setting", "alias", "role")
PRINTED = 100_000  # rows or distinct cells; a larger table is an export, and no printed report
LEVELS = (1, 2, 3, 4)  # of subtotals, each of which adds up all the rows
WORDS = r"^[^0-9]*[a-z]{3}.* "
ADDS_UP = ("amount", "total", "gross", "quantity", "count")
LAST_ROWS, FEW_BLANKS, SHORTEST_LIST = 3, 4, 5  # in which a grand total is sought, and believed


def without_clutter(table: Table) -> Table:
    empty = table.blank(*table.columns)
    if len(table) and any(column.text(-1) == FENCE for column in table.every(*table.columns)):
        empty[-1] = True
    table = table.leave_out(empty, "empty row")
    rows_before = table.rows
    for column in table.every(*FIGURES, "other"):
        if len(column.values) < PRINTED and (breaks := column.matches(PAGE_BREAK)).any():
            table = table.leave_out(np.isin(table.rows, rows_before[breaks]), "page break")
    repeated = np.zeros(len(table), np.int8)
    checked = table.every(*KEYS, *FIGURES, "value") or table.every("other")
    for column in checked:
        literal = column.header.replace("\\E", "")
        repeated += column.rows_with(found(column.values, rf"^\Q{literal}\E$"))
    return table.leave_out(repeated >= min(2, max(len(checked), 1)), "repeated header")


def without_grand_total(table: Table) -> tuple[Table, Table]:
    """The other rows, and one at either end that adds them all up, whatever it is called."""
    rows = range(len(table))
    ends = np.array(sorted({*rows[:1], *rows[-LAST_ROWS:]}), int)
    keys = table.every("order_id", "timestamp", "item", "name")
    if "item" not in table:
        keys += table.every("other")
    odd = np.zeros(len(ends), bool)
    for column in (column for column in keys if not column.codes[ends].all()):
        odd |= (column.codes[ends] == 0) & (column.blank.sum() <= FEW_BLANKS)
    known = table.every(*SUMS, "quantity", "count")
    listing = not table.every("order_id", "timestamp") and SHORTEST_LIST < len(table) < PRINTED
    proofs, possible = np.zeros(len(ends), int), odd | listing
    for column in filter(looks_numeric, [*known, *table.every("other")]) if possible.any() else ():
        values = money_of(table, column)
        sums = np.abs(values.sum() - 2 * values[ends]) <= CENT * (1 + len(table) / 100)
        proofs += sums & (values[ends] != 0) & (np.count_nonzero(values) > 2)
        possible &= sums | (values[ends] == 0) | (column not in known)
    total = np.zeros(len(table), bool)
    total[ends[possible & (proofs + odd >= 2)]] = True
    return table.leave_out(total, TOTAL), table.take(np.flatnonzero(total))


def without_totals(table: Table, by: str, grand: Table) -> tuple[Table, Table]:
    """The other rows, and the totals. `by` is the role that names what each row is about."""
    figures = [role for role in FIGURES if role in table]
    anchors = [role for role in ("order_id", "timestamp") if role in table]
    name, unanchored = table[by], table.blank(*anchors)
    remark = _remarks(table, by, figures, anchors)
    maybe = name.rows_with(says_total(name.values, HAS_TOTAL))
    total = _labelled_totals(table, name, maybe, anchors)
    for labels in table.every("outlet", *GROUPS, "type", "other") if figures and anchors else ():
        total |= _total_among(labels, table, total)
    if by == "item" and "order_id" in table and figures and _has_a_sum_for_each_order(table):
        total |= _sums_of_orders(_runs_of_orders(table), money_of(table))
        remark |= table.blank(_summed(table), "quantity")  # how it was paid

    # One dish's price or share may well equal the sum of others', so that proves nothing.
    adds_up = bool(figures) and _summed(table) in ADDS_UP
    unsure = (name.blank | (maybe & unanchored) if adds_up else name.blank) & ~(total | remark)
    if adds_up and anchors and unanchored.any():
        total |= _subtotals(table, unanchored & ~name.blank, total, remark)
    if by in anchors:  # with no items, a row with no number or date may only carry on the one above
        unsure[:] = False
    if figures and unsure.any():
        total |= _proved_totals(table, unsure, total, remark, maybe, anchors)
        table.refuse(unsure & unanchored & ~total & name.blank & bool(anchors), _neither)
    if not anchors:
        table = _with_headings(table, name, table.blank(*figures))
        remark |= name.matches(": ") & table.blank(*figures) & bool(figures)
    table = _carry_down(table, (remark | (total & unsure)) & ~unanchored)
    remark &= ~total
    rest = table.leave_out(remark, REMARK)
    if not total.any():
        return rest, grand
    return rest.leave_out(total[~remark], TOTAL), table.take(np.flatnonzero(total))


def _remarks(table: Table, by: str, figures: list[str], anchors: list[str]) -> Array:
    """The rows that hold no sale and no total: footers, dashes, units and merged cells."""
    name, unanchored = table[by], table.blank(*anchors)
    if not figures:
        return name.blank
    remark = table.blank(*figures) & (name.blank | unanchored if anchors else name.blank)
    nameless = np.flatnonzero(name.blank & unanchored if by in anchors else name.blank)
    digits = [found(c.values.take(c.codes[nameless]), "[0-9]") for c in table.every(*figures)]
    remark[nameless] |= ~np.any(digits, axis=0)
    first = table[figures[0]]
    for row in np.flatnonzero(first.matches(WORDS)):  # a merged cell in a web page fills its row
        remark[row] |= name.text(row) == first.text(row)
    return remark


def _subtotals(table: Table, labelled: Array, total: Array, remark: Array) -> Array:
    """Rows with a label in any language, but no order or date, if nearly all of them are sums."""
    labelled = labelled & ~total & ~remark
    if not 0 < labelled.mean() < 0.5:
        return np.zeros(len(table), bool)
    sums = _sums_of_others(np.where(total | remark, 0, money_of(table)), labelled, total, labelled)
    return sums & _nearly_all(sums, labelled)


def _proved_totals(
    table: Table, unsure: Array, total: Array, remark: Array, maybe: Array, anchors: list[str]
) -> Array:
    """The unsure rows that add up others."""
    values, anchored = np.where(total | remark, 0, money_of(table)), ~table.blank(*anchors)
    sums = _sums_of_others(values, unsure, total, maybe | anchored)
    # A summary may have several levels of them, each of which adds up all the items.
    levels = values[unsure].sum() / (values[~unsure].sum() or np.nan)
    if not anchors and round(levels, 4) in LEVELS:
        sums |= unsure
    # With an order of its own, a nameless row is a sale, unless nearly all such rows are sums.
    return sums if _nearly_all(sums, unsure & anchored) else sums & ~anchored


def _nearly_all(sums: Array, among: Array) -> bool:
    return bool(sums[among].sum() >= max(2, NEARLY_ALL * among.sum()))


def _neither(row: int) -> str:
    return (
        "this row has figures but no item, order or date, and is not the sum of other rows. If it "
        'is a total, write "Total" as its item; if a sale, fill it in.'
    )


def _with_headings(table: Table, name: Column, is_bare: Array) -> Table:
    """A row such as "Group: Drinks" gives the category of those below it."""
    if "category" in table or not (groups := name.matches(GROUP_HEADING) & is_bare).any():
        return table
    texts = [text.partition(":")[2] for text in name.values.to_pylist()]
    names = Column.of_texts("(headings)", texts, name.codes * groups)
    return table.having(category=names.filled_down(~groups))


def _labelled_totals(table: Table, name: Column, maybe: Array, anchors: list[str]) -> Array:
    """`maybe` marks the names that only start or end with a word like "Total"."""
    total = name.rows_with(says_total(name.values, IS_TOTAL))
    doubtful = np.flatnonzero(name.blank | maybe)
    for column in table.every(*anchors, "outlet", "category", "other"):
        cells = column.values.take(column.codes[doubtful])
        total[doubtful] |= says_total(cells, HAS_TOTAL) | found(cells, STATISTIC)
    undated = np.flatnonzero(table.blank("timestamp"))
    for column in table.every("order_id"):
        total[undated] |= says_total(column.values.take(column.codes[undated]), IS_TOTAL)
    if not maybe.any():
        return total
    if anchors and (blank := table.blank(anchors[0])).mean() < 0.5:
        total |= maybe & blank  # "Total Recall" has an order or a date, as every other dish does
    groups = {key(text) for own in table.every("category", "outlet") for text in own.distinct()}
    for row in np.flatnonzero(maybe & table.blank(*anchors)):
        total[row] |= key(name.text(row)).removesuffix(" total").removeprefix("total ") in groups
    return total


def _total_among(labels: Column, table: Table, total: Array) -> Array:
    """The rows of an outlet or the like that is called "Total" or "All", and is the others' sum."""
    if len(labels.values) > MOST_LABELS or "order_id" in table:
        return total
    rows = labels.rows_with(found(labels.values, ALL) | says_total(labels.values, HAS_TOTAL))
    if not rows.any():
        return total
    values = money_of(table) * ~total
    is_plain = labels.rows_with(found(labels.values, IS_ALL) | says_total(labels.values, IS_TOTAL))
    for own, within in ((rows, ROUNDING), (is_plain, NEAR_SUM)):
        if abs(values[own].sum() - values[~own].sum()) < within * values[own].sum():
            return own
    return total


def _has_a_sum_for_each_order(table: Table) -> bool:
    """Some tills list each sale, and then its lines, and name both."""
    start = table.take(np.arange(min(len(table), RUN)))
    orders = _runs_of_orders(start)
    values = money_of(start, Sample(start).of(start[_summed(table)]))
    sums = _sums_of_orders(orders, values)
    if start["item"].blank[sums].any() or sums.sum() < NEARLY_ALL * len(orders.first):
        return False
    lines = orders.total((values != 0).astype(int)) - 1
    return bool((lines[sums[orders.first]] > 1).any())


def _runs_of_orders(table: Table) -> Tickets:
    return Tickets.of(np.diff(table["order_id"].codes, prepend=-1) != 0)


def money_of(table: Table, column: Column | None = None) -> Array:
    """By default, of the column that a total would add up."""
    return np.nan_to_num(any_numbers(table, column or table[_summed(table)]).values)


def _sums_of_orders(orders: Tickets, values: Array) -> Array:
    """The first rows of orders that add up the rest."""
    rest = orders.on_lines(orders.total(values)) - values
    return ~orders.later & np.isclose(values, rest, atol=2 * CENT) & (values != 0)


def says_total(texts: pa.Array, pattern: str) -> Array:
    """Patterns of any alphabet's letters are slow to compile, and most tables have no such word."""
    says = found(texts, TOTAL_WORD)
    says[says] = found(texts.filter(says), pattern)
    return says


def _carry_down(table: Table, headings: Array) -> Table:
    """In some reports an order's number and date stand on a row of their own, above its lines."""
    if "order_id" not in table or not headings.any():
        return table
    rows = np.arange(len(table))
    above = np.maximum.accumulate(np.where(table["order_id"].blank, 0, rows))
    carried = {
        role: table[role].take(np.where(headings[above] & table[role].blank, above, rows))
        for role in ("order_id", "timestamp", "time", "outlet", "channel", "status")
        if len(table.every(role)) == 1
    }
    return table.having(**carried)


def _summed(table: Table) -> str:
    likeliest_first = ("amount", "total", "gross", *MEASURES, "quantity", *MONEY)
    return next(role for role in likeliest_first if role in table)


def _sums_of_others(values: Array, unsure: Array, total: Array, named: Array) -> Array:
    """The unsure rows that add up all the others, or the run of rows just above or below."""
    running = np.append(0, np.cumsum(np.where(unsure, 0, values)))
    edges = np.concatenate([[-1], np.flatnonzero(unsure | total), [len(values)]])
    runs = running[edges[1:]] - running[edges[:-1] + 1]
    rows = edges[1:-1]
    lengths = np.diff(edges) - 1
    of_one, of_several = np.zeros((2, len(values)), bool)
    above, below = (runs[:-1], lengths[:-1]), (runs[1:], lengths[1:])
    for summed, length in (above, below, (running[-1], lengths.sum())):
        equal = np.isclose(values[rows], summed, atol=CENT, rtol=1e-6) & (values[rows] != 0)
        of_one[rows] |= equal
        of_several[rows] |= equal & (length > 1)
    # A dish named "Total Recall" may happen to take what its neighbour takes.
    return unsure & (of_several | (of_one & (~named | (of_several & named).any())))


def check_totals(table: Table, totals: Table, ours: Array, live: Array) -> Table:
    """Compare each file's printed totals with its rows, or with our net sales."""
    roles = [r for r in (*MONEY, "quantity") if r in table and not r.endswith("price")]
    roles = roles or [role for role in ("price",) if role in table]
    role = next((r for r in roles if not totals.blank(r).all()), None)
    if role is None:
        return table
    printed = any_numbers(totals, totals[role]).values
    values = np.nan_to_num(numbers(table, table[role], ignoring=~live).values)
    of_total, of_row = totals.origin(slice(None)), table.origin(slice(None))
    files = len(table.origins)
    sums = [np.bincount(of_row, part, files) for part in (values, values * live, ours)]
    for file in np.unique(of_total[~np.isnan(printed)]):
        rows = np.flatnonzero((of_total == file) & ~np.isnan(printed))
        # A grand total, or subtotals with or without one.
        claims = np.append(printed[rows], printed[rows].sum() / np.array(LEVELS[: len(rows)]))
        if any(np.isclose(claims, part[file], atol=CENT, rtol=1e-5).any() for part in sums):
            table = table.noting(Format("the printed total agrees with the rows"))
            continue
        nearest = int(np.abs(claims - sums[0][file]).argmin())
        is_grand = nearest < len(rows)
        where = totals.where(rows[nearest if is_grand else 0]).removeprefix(f"{table.address}, ")
        text = (
            f'the printed total under "{table[role].header}" is {claims[nearest]:,.2f} '
            f"({where if is_grand else f'by the subtotals from {where} on'}), but the rows add up "
            f"to {sums[0][file]:,.2f}. Rows may be missing from the export."
        )
        table = table.noting(warning(text))
    return table
