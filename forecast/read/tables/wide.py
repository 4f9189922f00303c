"""Tables with a column for each outlet, each item or each month become one row for each."""

from dataclasses import replace
from itertools import permutations

import numpy as np

from forecast.arrays import Array
from forecast.read.cells.dates import looks_like_dates
from forecast.read.cells.table import Column, Format, Table
from forecast.read.money_words import money_role
from forecast.read.recipes.patterns import NEARLY_ALL, OFTEN, equal, is_occasional, is_steady
from forecast.read.roles import DEDUCTIONS, MONEY, is_personal
from forecast.read.tables.sample import Sample

# These thresholds were judged from real exports, and not fitted.
ALIKE = 15  # times the smallest outlet's sales, that the largest's may be
MOST_PORTIONS = 60  # of one dish, on one bill
WITHOUT = 0.2  # of the bills, at least, lack any one dish
COMPARED = 12  # columns, that are compared with one another
FEW_ROWS = 4  # show no pattern


def lengthened(table: Table) -> Table:
    if "outlet_sales" in table:
        return _by_outlet(table, table.every("outlet_sales"))
    if table.every("item", "item_code", "quantity"):
        return table
    if "timestamp" not in table and (by_month := months_down(table, 3)):
        return by_month
    sample = Sample(table)
    columns = _of_figures(table, sample)
    columns = [c for c in columns if not sample.is_private(c) and not is_personal(c.header)]
    roles = {money_role(column.header) for column in columns}
    if table.every(*DEDUCTIONS) or roles - {None, "total"}:
        return table  # they are kinds of money
    figures = [sample.figures(column) for column in columns]
    if len(columns) < 2 or not table.every("timestamp", "month", "order_id"):
        return table
    money = [sample.figures(column) for column in table.every(*MONEY)]
    counts = [c for c, values in zip(columns, figures, strict=True) if _counts_a_dish(values)]
    adds_up = any(equal(np.sum(figures, axis=0), total) for total in money)
    if len(counts) >= 2 and money and not adds_up and len(counts) >= len(columns) - 2:
        return _items(table, counts)
    periods = set(sample.of(table.first_of("timestamp", "month")).codes)
    if table.every("outlet", "order_id") or len(periods) < NEARLY_ALL * len(sample.rows):
        return table
    sizes = [np.median(values[values > 0]) for values in figures if values.any()]
    related = any(_follows(*pair) for pair in permutations(figures[:COMPARED], 2))
    if not related and (adds_up or (not money and max(sizes) <= ALIKE * min(sizes))):
        return _by_outlet(table, columns)
    return table


def _by_outlet(table: Table, columns: list[Column]) -> Table:
    return _melt(table.having(**dict.fromkeys(MONEY)), columns, "outlet", "amount")


def _counts_a_dish(values: Array) -> bool:
    is_few = (values % 1 == 0).all() and values.max() <= MOST_PORTIONS
    return bool(is_few and np.mean(values == 0) >= WITHOUT)


def _follows(one: Array, other: Array) -> bool:
    """As a tax, a total with tax or a sum before discounts does, and another outlet does not."""
    if len(one) < FEW_ROWS:
        return False
    if is_steady(one, other) or is_steady(one - other, other):
        return True
    often_equal = len(one) >= 2 * FEW_ROWS and np.mean(one == other) > np.mean(one == 0) + OFTEN
    return bool(often_equal and is_occasional(one - other, one))


def _of_figures(table: Table, sample: Sample) -> list[Column]:
    return [c for c in table.every("other") if sample.is_numeric(c) or sample.of(c).blank.all()]


def months_down(table: Table, fewest: int) -> Table | None:
    """A table with so many columns that are each a month, as a row for each outlet and month."""
    year = " 2000" if "year" in table else ""  # each row has its own
    months = [c for c in table.every("other") if looks_like_dates([c.header + year], months=True)]
    if len(months) < fewest:
        return None
    columns = [*months, *_of_figures(table, Sample(table))]
    names = table.every("outlet", "name") or [c for c in table.every("other") if c not in columns]
    table = table.having(**dict.fromkeys(MONEY), outlet=names[0] if names else None)
    return _melt(table, months, "timestamp", "amount")


def _items(table: Table, counts: list[Column]) -> Table:
    if "order_id" not in table:
        numbers = np.arange(len(table))
        table = table.having(order_id=Column.of_texts("(row)", map(str, numbers + 1), numbers))
    money = next(role for role in MONEY if role in table)
    table = table.having(**dict.fromkeys(MONEY) | {"order_total": table[money]})
    table = replace(table, settled=table.settled | {"order_total"})
    return _melt(table, counts, "item", "quantity")


def _melt(table: Table, columns: list[Column], name: str, value: str) -> Table:
    """Each filled cell becomes a row, with its header as `name`. A bill with none keeps its row."""
    nothing = r"^(0([.,]0*)?)?$" if name == "item" else "^$"
    filled = np.stack([~column.matches(nothing) for column in columns], axis=1)
    filled = np.column_stack([filled, ~filled.any(axis=1)])
    rows, which = np.nonzero(filled)
    chunks = [column.chunk() for column in (*columns, table.first_of())]
    cells = Column.of_chunks(f"each {name}'s column", chunks)
    headers = Column.of_texts("(headers)", [*(c.header for c in columns), ""], which)
    long = table.having(other=None, outlet_sales=None).take(rows)
    long = replace(long, settled=long.settled | {value})
    long = long.having(**{name: headers, value: cells.take(which * len(table) + rows)})
    return long.noting(Format(f"a column for each {'period' if name == 'timestamp' else name}"))
