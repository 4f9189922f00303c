"""What one row of a table stands for: a sale, or a period's sum of many.

Sales fall as they may, so that some days have two of a kind and others none. A table of sums is a
cross: each day has one row for each outlet, or for each outlet and item, and so on.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from forecast.arrays import Array, compact, sum_by
from forecast.read.cells.numbers import any_numbers
from forecast.read.cells.table import Column, Format, Table
from forecast.read.money_words import money_role
from forecast.read.overrides import Overrides
from forecast.read.recipes.patterns import NEARLY_ALL
from forecast.read.roles import GROUPS, MONEY, SUMS, plain, roles_of
from forecast.read.tables.clutter import HAS_TOTAL, ROUNDING, STATISTIC, TOTAL, money_of, says_total
from forecast.read.tables.sample import Sample
from forecast.records.basics import CENT

SUMMED = 5  # units on a typical row, above which rows are sums of many sales
# These thresholds were judged from real exports, and not fitted.
FILLED = 0.7  # of a cross, at least, has rows
REPEATED = 0.02  # of its rows, at most, may repeat another's place
FEWEST_PERIODS, MOST_PERIODS = 3, 100_000  # fewer show no pattern, and more are times of sales
FEWEST_ROWS = 20  # from which a cross of items is more than chance
SHARING = 0.3  # of the rows must have another sum in their place, for the rows to be bills
ODD_MINUTE = r"[\sT][0-9]{1,2}[:.h][0-5][1-46-9]"  # at which no period of totals starts
LABELS = ("item", "outlet", *GROUPS, "type")
NO_PARTS = {"cost", "tax", "discount", "refund", "payout"}  # as `money_role` names them
COMPARED = (
    "(budget(ed)?|forecast|projected|goal|target|plan(ned)?|(last|prior|previous) year|ly|py)"
)
SALES = r"((net |gross )?(sales|revenue)|amount|total|fy|[0-9]+|\(.*\)|\W)*"
NO_SALES = f"^{SALES}{COMPARED}{SALES}$"  # "Sales target" is, and "Target Plaza" is not
ACTUAL = f"^{SALES}actuals?{SALES}$"
ALL_SALES = "^(net )?sales$"  # so that the rows beside it are something else, such as rent
AVERAGE = r"^(avg|average)\.?$"
RIDGE = 1e-9  # of the largest product, so that labels with the same sums still have a solution
IN_STEP = 0.99  # a correlation
MOST_PARTS = 200  # among which one is sought that adds up others


def with_parts(table: Table, said: Overrides) -> Table:
    """If the table is a cross, the columns that split a period get the role "part"."""
    if "timestamp" not in table or len(table["timestamp"].values) > MOST_PERIODS:
        return table
    if "order_id" in table and not (_has_an_id_a_row(table) and is_summed(table)):
        return table
    if "item" in table and (len(table) < FEWEST_ROWS or _has_times(table)):
        return table
    if not (parts := _cross(table)):
        return table
    for column in parts:
        table = table.claiming("part", column)
    table = replace(table.having(order_id=None), settled=table.settled | {"order_id"})
    places = table.every("outlet", "channel", "daypart")  # whatever they are called
    for column in table.every("part"):
        is_measures = column.matches(ALL_SALES).any() or names_measures(column)
        if is_measures and column not in places and "item" not in table:
            return _measures_apart(table, column, said)
    table = _without_repeated_sums(table)
    for number in range(len(parts)):
        table = table.leave_out(_worked_out(table, table.every("part")[number]), TOTAL)
    return table


def _worked_out(table: Table, column: Column) -> Array:
    """The rows of an average, and of a label such as "Both" that adds up others in each period."""
    (period, periods), (label, labels) = _codes(table["timestamp"]), _codes(column)
    rows = column.matches(STATISTIC) & column.matches(AVERAGE).any()  # alone, "Max" is a name
    if labels > MOST_PARTS:
        return rows
    money = money_of(table, table.first_of(*MONEY, "other")) * ~rows
    sums = sum_by(period * np.int64(labels) + label, money, periods * labels).reshape(periods, -1)
    is_named = sum_by(label, column.rows_with(says_total(column.values, HAS_TOTAL)), labels) > 0
    products, kept = sums.T @ sums, np.zeros(labels, bool)
    ridge = max(RIDGE * products.max(), CENT)
    for own in np.lexsort((is_named, sums.sum(axis=0))):  # a sum comes after its parts
        among = products[np.ix_(kept, kept)] + ridge * np.eye(kept.sum())
        fitted = np.linalg.solve(among, products[kept, own]) > 0.5
        smaller = sums[:, kept]
        choices = smaller[:, fitted], smaller
        kept[own] = not any(_add_up(parts, sums[:, own], is_named[own]) for parts in choices)
    return rows | ~kept[label]


def _add_up(parts: Array, whole: Array, is_named: bool) -> bool:
    """Parts that never vary, or only in step, may add up by chance."""
    agrees = np.isclose(parts.sum(axis=1), whole, rtol=ROUNDING, atol=CENT)
    if not whole.any() or np.mean(agrees[whole != 0]) < NEARLY_ALL:
        return False
    varying = parts[:, np.ptp(parts, axis=0) > 0].T
    return is_named or (len(varying) > 1 and np.abs(np.corrcoef(varying)).min() < IN_STEP)


def _without_repeated_sums(table: Table) -> Table:
    """The day's total may be repeated beside each of its parts."""
    sums = table.every(*SUMS) + [c for c in table.every("other") if money_role(c.header) in SUMS]
    periods = _codes(table["timestamp"])[0]
    repeated = [c for c in sums if pd.Series(c.codes).groupby(periods).nunique().max() == 1]
    if len(set(repeated)) == len(set(sums)):
        return table
    columns = {r: tuple(c for c in cs if c not in repeated) for r, cs in table.columns.items()}
    return replace(table, columns=columns).having()


def _has_an_id_a_row(table: Table) -> bool:
    return len(table["order_id"].values) > len(table)


def _has_times(table: Table) -> bool:
    return "time" in table or bool(table["timestamp"].matches(ODD_MINUTE).any())


def _codes(column: Column) -> tuple[Array, int]:
    """Equal texts get one code. With how many there are."""
    same = column.values.dictionary_encode()
    used, codes = compact(same.indices.to_numpy()[column.codes], len(same.dictionary))
    return codes, len(used)


def _cross(table: Table) -> list[Column]:
    """The labels of which each period has every combination once; none if there are no such."""
    place, places = _codes(table["timestamp"])
    if places < FEWEST_PERIODS:
        return []
    sample, parts = Sample(table), []
    unknown = [column for column in table.every("other") if not sample.is_numeric(column)]
    known = table.every(*LABELS, "shift", "till")
    for column in (*known, *sorted(unknown, key=lambda own: -len(own.values))):
        if FILLED * places * np.count_nonzero(column.used) > len(table):
            continue
        codes, labels = _codes(column)
        used, finer = compact(place.astype(np.int64) * labels + codes, places * labels)
        if len(used) >= FILLED * places * labels and labels > 1:
            place, places = finer, len(used)
            parts.append(column)
    return parts if places >= (1 - REPEATED) * len(table) else []


def names_measures(column: Column) -> bool:
    """ "Gross sales", "Tax" and "Net sales" are no parts of one sum, as "Cash" and "Card" are."""
    roles = [money_role(label) for label in column.distinct()]
    # "Counter sales" may be a part, beside "Catering"; but not beside a cost, a tax or a count.
    plainly = {role for label in column.distinct() for role in roles_of(label)}
    has_others = "count" in plainly or not NO_PARTS.isdisjoint(roles)
    has_sales = not plainly.isdisjoint(SUMS) or (has_others and not set(roles).isdisjoint(SUMS))
    return has_sales and len(set(roles)) > 1 and roles.count(None) <= len(roles) / 2


def _measures_apart(table: Table, measure: Column, said: Overrides) -> Table:
    """With a column for each measure, in place of a row."""
    keys = [c for c in table.every("timestamp", "part") if c is not measure]
    place = pd.MultiIndex.from_arrays([_codes(column)[0] for column in keys]).factorize()[0]
    first = np.unique(place, return_index=True)[1]
    figures = table.first_of(*MONEY, "value", "other")
    parts = tuple(column for column in table.every("part") if column is not measure)
    kept = {role: table.columns.get(role, ()) for role in ("timestamp", "outlet", *GROUPS)}
    wide = replace(table, columns=kept | {"part": parts}).having().take(first)
    labels = set(map(plain, measure.distinct()))
    named = {plain(h): r for r in said.columns for h in said.headers(r) if plain(h) in labels}
    guessed = (*MONEY, "count") if set(named.values()).isdisjoint(MONEY) else ("count",)
    wide = replace(wide, settled=wide.settled | set(named.values()))
    for code in np.flatnonzero(measure.used):
        header, rows = str(measure.values[code]), measure.codes == code
        cells = np.zeros(len(first), figures.codes.dtype)
        cells[place[rows]] = figures.codes[rows]
        role = next((own for own in roles_of(header) if own in guessed), "other")
        wide = wide.claiming(named.get(plain(header), role), Column(header, cells, figures.values))
    return wide.noting(Format(f'a row for each measure, named under "{measure.header}"'))


def only_actual(table: Table) -> Table:
    """A table of totals may have a budget's rows, or last year's, among its own."""
    for role in ("part", "type"):
        for number in range(len(table.every(role))):
            labels = table.every(role)[number]
            actual = labels.matches(ACTUAL)
            rows = ~actual if actual.any() else labels.matches(NO_SALES)
            table = table.leave_out(rows & ~rows.all(), "a budget or a comparison")
    return table


def is_bills(table: Table) -> bool:
    """Of a table with no items; otherwise it is totals."""
    if table.every("order_id", "count", "part"):
        return "order_id" in table
    if table["timestamp"].matches(ODD_MINUTE).mean() > 0.5:
        return True
    keys = [_codes(column)[0] for column in table.every("timestamp", *LABELS[1:])]
    sums = pd.Series(table.first_of(*MONEY, "other").codes).groupby(keys).transform("nunique")
    return bool(np.mean(sums > 1) > SHARING)


def is_summed(table: Table) -> bool:
    """Of a table of items, whether each row adds up many sales."""
    quantity = any_numbers(table, table.first_of("quantity")).values
    return "part" in table or bool(np.mean(quantity > SUMMED) > 0.5)


def with_units_only_for_prices(table: Table) -> Table:
    """With no items, a quantity is of use only to multiply a price by."""
    return table if table.every("unit_price", "price") else table.having(quantity=None)
