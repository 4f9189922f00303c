"""What a table is: order lines, bills, totals, a menu or mix, settings, or nothing of ours."""

import re

from forecast.frozen import frozen
from forecast.names import key
from forecast.read import limits
from forecast.read.cells.numbers import looks_numeric
from forecast.read.cells.table import Column, Table
from forecast.read.money_words import money_role
from forecast.read.overrides import Option, Question
from forecast.read.recipes.patterns import NEARLY_ALL
from forecast.read.roles import GROUPS, MEASURES, MONEY, SUMS, is_personal
from forecast.read.tables.clutter import without_grand_total, without_totals
from forecast.read.tables.grain import is_bills, is_summed, with_parts
from forecast.read.tables.layout import KINDS, Layout, named_kind, words
from forecast.read.tables.load import one_column_each
from forecast.read.tables.proof import prove_item, prove_roles, with_named_money
from forecast.read.tables.sample import Sample
from forecast.read.tables.wide import lengthened
from forecast.records.account import LEFT_OUT
from forecast.records.basics import InputError

SETTINGS_ROLES = {
    "plan": ("setting", "value"),
    "aliases": ("alias", "item"),
    "columns": ("role", "header"),
}
BY_NAME = {"scenarios": ("setting",), "sites": ("outlet",), "events": ("date", "name")}
# These thresholds were judged from real exports, and not fitted.
LONG_LIST, LISTED_ONCE = 20, 0.75  # in so many rows, only this share need be distinct items


class NotSales(InputError):
    """A table has figures, but no items, orders or dates for them to be about."""


@frozen
class Classified:
    kind: str  # log, bills, totals, the role that a menu or mix is by, or "" for nothing of ours
    table: Table
    totals: Table  # its printed totals


def settings_kind(layout: Layout) -> str:
    """The kind of a table that is not about sales or items, or ""."""
    if layout.named in BY_NAME:
        if not all(layout.has("timestamp" if r == "date" else r) for r in BY_NAME[layout.named]):
            raise _needs(layout, BY_NAME[layout.named])
        return layout.named
    if layout.has("order_id"):
        return ""
    for kind, roles in SETTINGS_ROLES.items():
        fits = all(map(layout.has, roles))
        if fits and (layout.named == kind or not layout.has("name", "timestamp")):
            return kind
        if layout.named == kind and set(words(layout.sheet.names[0])) <= KINDS[kind]:
            raise _needs(layout, roles)
    return ""


def _needs(layout: Layout, columns: tuple[str, ...]) -> InputError:
    return InputError(
        f"{layout.sheet.address}: this table needs a header row with the columns "
        f"{' and '.join(columns)}."
    )


def why_skipped(layout: Layout) -> str:
    """The reason, if its header alone shows that a table is not to be applied."""
    about_staff = any(map(is_personal, layout.headers)) or layout.has("role")
    if layout.headers == LEFT_OUT:
        return "it lists left-out rows"
    if any(re.match("(row|column) labels$|(sum|count) of ", key(h)) for h in layout.headers):
        return "it is a pivot table, which sums up other rows"
    is_ours = layout.named or layout.anchored or layout.has("item", "quantity")
    if about_staff and layout.has("name") and not is_ours:
        return "it is a list of people"
    return layout.till.skipped


def classify(table: Table, layout: Layout) -> Classified:
    named = layout.named in ("menu", "mix")
    table, grand = without_grand_total(table)
    if not table.every("item", "order_id", "timestamp"):
        by = next((role for role in GROUPS if role in table), "")
        measures = (*MEASURES, "quantity") if named else MEASURES
        if by and table.every(*measures) and "name" not in table:
            return Classified(by, *without_totals(one_column_each(table, *MEASURES), by, grand))
    table = _with_item(table if named else with_named_money(lengthened(table)), layout)
    if "item" not in table:
        return _without_items(table, grand, layout)

    table, totals = without_totals(table, "item", grand)
    if _is_log(table, layout):
        if len(table):
            table = one_column_each(prove_roles(with_parts(table, layout.said)), "item", "quantity")
        return Classified("log", table, totals)
    if not table.every(*MONEY, *MEASURES, "quantity", "cost", "category", "replaces"):
        if named and not layout.has(*MONEY, *MEASURES, "cost"):
            raise InputError(_nothing_said(table, layout))
        return Classified("", table, totals)
    if layout.named == "menu" and not table.every("amount", "total", "gross"):
        table = table.having(quantity=None)  # on a menu, it is a portion or the stock
    if "modifier" in table and (plain := table["modifier"].blank).any():
        table = table.leave_out(~plain, "modifier, already in its item")
    single = ("item", "quantity", "unit_price", "price", *MEASURES)
    return Classified("item", one_column_each(table, *single), totals)


def _with_item(table: Table, layout: Layout) -> Table:
    figures = table.every(*MONEY, *MEASURES, "quantity")
    listing = not layout.anchored and table.every(*MEASURES, "price", "unit_price", "quantity")
    if "item" not in table and figures and (listing or layout.named in ("menu", "mix")):
        if "name" in table:
            return table.having(item=table["name"])
        if len(labels := _unique_texts(table)) == 1:
            note = f'"{labels[0].header}" was taken as the item.'
            return table.claiming("item", labels[0]).noting(note)
    if "item" in layout.settled and "item" not in table:
        return table
    if figures or layout.anchored or not any(map(_is_about_people, layout.headers)):
        return prove_item(table)
    return table


def _without_items(table: Table, grand: Table, layout: Layout) -> Classified:
    figures = table.every(*MONEY, *MEASURES, "quantity")
    if not table.every("order_id", "timestamp") or layout.named in ("menu", "mix"):
        if figures or _looks_like_sales(table, layout):
            raise NotSales(_no_item(table, layout))
        return Classified("", table, grand)
    if not figures and any(map(_is_about_people, layout.headers)) and "order_id" not in table:
        return Classified("", table, grand)
    table, totals = without_totals(table, "order_id" if "order_id" in table else "timestamp", grand)
    table = one_column_each(prove_roles(with_parts(table, layout.said))) if len(table) else table
    unknown = [c for c in table.every("other") if not Sample(table).is_private(c)]
    texts = [c for c in unknown if not looks_numeric(c) and 1 < len(c.values) - 1 < len(table)]
    has_sums = table.every(*SUMS)
    has_units = "quantity" in table and table.every("unit_price", "price")
    if "unit_price" in table and texts and not (has_sums or has_units):
        texts.sort(key=lambda column: -len(column.values))
        options = [Option(f'"{c.header}"', [("item", c.header)]) for c in texts[:5]]
        raise Question(
            table.address, "it has prices, but nothing proves which column is the item.", options
        )
    only_counts_units = "quantity" in table and not table.every(*MONEY, "count")
    if not (has_sums or has_units) and ("unit_price" in table or only_counts_units):
        raise NotSales(_no_item(table, layout))
    if not table.every(*MONEY, "count") and not any(map(looks_numeric, unknown)):
        return Classified("", table, totals)
    return Classified("bills" if is_bills(table) else "totals", table, totals)


def _is_log(table: Table, layout: Layout) -> bool:
    sales, dated = bool(table.every("quantity", "amount", "total")), "timestamp" in table
    named = layout.named in ("menu", "mix")
    if "order_id" in table:  # a menu's "Order" may be only its sequence
        return sales or dated or not named or not _lists_items(table)
    if layout.named == "mix" or (table.every(*MEASURES) and "quantity" not in table):
        return False
    if named:
        return sales and dated and not _lists_items(table)
    return dated or not (_lists_items(table) or is_summed(table))


def _lists_items(table: Table) -> bool:
    """One row for each item; or nearly, since a price list may have an item twice by mistake."""
    if len(table) > 2 * limits.ITEMS:
        return False
    columns = table.every("item", "variant", "modifier", "category", "city", "outlet")
    distinct = len(set(zip(*(map(key, column.texts()) for column in columns), strict=True)))
    lenient = len(table) >= LONG_LIST or not table.every("quantity", "amount", "total", "order_id")
    return distinct >= len(table) * (LISTED_ONCE if lenient else 1)


def _unique_texts(table: Table) -> list[Column]:
    texts = [column for column in table.every("other") if not looks_numeric(column)]
    return [column for column in texts if len(column.distinct()) >= NEARLY_ALL * len(table)]


def _is_about_people(header: str) -> bool:
    return (is_personal(header) and not money_role(header)) or key(header) == "name"


def _is_headless(layout: Layout) -> bool:
    rows = [row for row in layout.sheet.head if sum(map(bool, row)) > 1]
    figures = [
        sum(bool(re.fullmatch(r"\D{0,3}[\d.,]+\W{0,2}", cell)) for cell in row) for row in rows
    ]
    return len(rows) > 1 and min(figures) >= (1 if layout.named else 2)


def _looks_like_sales(table: Table, layout: Layout) -> bool:
    own_name = named_kind(layout.sheet.names[0]) in ("menu", "mix")
    numeric = [column for column in table.every("other") if looks_numeric(column)]
    priced = any(column.matches(r"[₹$£€]|[0-9][.,][0-9]{2}$").any() for column in numeric)
    about_people = any(map(_is_about_people, layout.headers)) and not layout.has("order_id")
    return _is_headless(layout) or (own_name and bool(numeric)) or (priced and not about_people)


def _no_item(table: Table, layout: Layout) -> str:
    if _is_headless(layout):
        return (
            f"{table.address}: no header row was found. Add a first row that names the columns, "
            "such as order_id, item, quantity, amount."
        )
    return (
        f"{table.address}: no column says which item each row is about. Export the till's "
        'item-level report, or name the column with --column "item=HEADER". Totals need dates, '
        "with their year. If the table is not meant to be read, move it elsewhere."
    )


def _nothing_said(table: Table, layout: Layout) -> str:
    wanted = "price" if layout.named == "menu" else "share, count or ratio"
    return (
        f"{table.address}: no column gives the {wanted}. Rename it, or name it with "
        f'--column "{wanted.split(",")[0]}=HEADER". If there is a column for each city, put the '
        "table in the data folder and call the city by its name."
    )
