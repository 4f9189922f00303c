"""A budget is laid out as totals are, and is never taken for sales."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from forecast.names import listed
from forecast.read.account import Read
from forecast.read.files.sheet import Sheet
from forecast.read.overrides import Overrides
from forecast.read.records.totals import join_totals, read_totals
from forecast.read.tables.clutter import without_clutter, without_grand_total, without_totals
from forecast.read.tables.layout import lay_out, words
from forecast.read.tables.load import load
from forecast.read.tables.wide import lengthened, months_down
from forecast.read.tills import GENERAL
from forecast.records.basics import InputError
from forecast.records.tables import Budget

FIGURE = re.compile(r"budget|target|\bplan|forecast", re.I)
SHAPE = "Give it the columns month and net_sales, or a column for each month."


def budget_sheets(sheets: Sequence[Sheet], city: str) -> tuple[list[Sheet], list[Sheet]]:
    """The sheets of budgets, and those of everything else.

    In a workbook that is a budget, sheets on the side, such as last year's, are neither.
    """

    def is_named(name: str) -> bool:
        return bool({"budget", "budgets"} & set(words(name)) - set(words(city)))

    books: dict[tuple[str, ...], list[Sheet]] = {}
    for sheet in (sheet for sheet in sheets if any(map(is_named, sheet.names))):
        books.setdefault(sheet.names[1:] or sheet.names, []).append(sheet)
    budgets = []
    for book in books.values():
        budgets += [sheet for sheet in book if is_named(sheet.names[0])] or book[:1]
    return budgets, [sheet for sheet in sheets if not any(map(is_named, sheet.names))]


def read_budget(sheets: Sequence[Sheet], said: Overrides) -> tuple[Budget | None, list[Read]]:
    reads = [_read(sheet, said) for sheet in sheets]
    months = join_totals([read.totals for read in reads if read.totals])[0]
    address = listed(sheet.address for sheet in sheets)
    if sheets and (not months or months.sales is None):
        raise InputError(f"{address}: this budget has no sales in it. {SHAPE}")
    if months and months.question:
        raise InputError(months.question)
    reads = [replace(read, totals=None) for read in reads]
    return Budget(months, address) if months else None, reads


def _read(sheet: Sheet, said: Overrides) -> Read:
    formats = Overrides(dates=said.dates, decimal=said.decimal)
    layout = lay_out(sheet, formats, as_sales=True)
    named = [own for own in layout.headers if FIGURE.search(own) and "order" not in own.lower()]
    if len(named) == 1 and layout.has("timestamp"):
        formats = Overrides.of([("amount", named[0])]).over(formats)
        layout = lay_out(sheet, formats, as_sales=True)
    table, grand = without_grand_total(without_clutter(load([layout], formats)))
    for role in ("outlet", "name"):
        if role in table and "timestamp" not in table:
            table, grand = without_totals(table, role, grand)
    if "timestamp" not in table:
        table, formats = months_down(table, 1) or table, replace(formats, period="month")
    if "timestamp" not in table:
        raise InputError(f"{sheet.address}: this budget has no months. {SHAPE}")
    table, printed = without_totals(lengthened(table), "timestamp", grand)
    totals = read_totals(table, printed.take(np.zeros(0, int)), GENERAL, formats)
    return Read("budget", layout, totals.table, totals=totals)
