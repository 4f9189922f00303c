"""Sites and their facts, and events."""

import re

import numpy as np

from forecast.arrays import Array
from forecast.names import key
from forecast.read.cells.dates import timestamps
from forecast.read.cells.numbers import NOTHING, looks_numeric, numbers
from forecast.read.cells.table import Table
from forecast.read.roles import REMARKS, plain
from forecast.read.tables.clutter import IS_TOTAL
from forecast.records.basics import InputError
from forecast.records.days import DAY
from forecast.records.tables import CLOSED, Event, Site

CLOSURE = re.compile(
    r"^\W*((temporar\w+|shop|store|outlet) )?(closed?|closure|shut(down)?)\b|\bclosure$", re.I
)


def days_in(table: Table, role: str, last: bool = False, strict: bool = True) -> Array:
    """Days since 1970, and NaN for a blank. A month or a year is its first day, or its `last`.

    If `strict`, dates that could be read both ways are refused.
    """
    days = np.full(len(table), np.nan)
    if role in table and (rows := ~table[role].blank).any():
        dated = table.having(timestamp=table[role], time=None, year=None).take(rows)
        if stamps := timestamps(dated, False, strict)[1]:
            days[rows] = stamps.seconds // DAY
            if last and stamps.lengths is not None:
                days[rows] += np.maximum(stamps.lengths - 1, 0)
    return days


def read_sites(table: Table) -> list[Site]:
    table = table.take(~table.first_of("outlet").matches(IS_TOTAL))
    table.refuse(
        table.blank("outlet"), lambda _: "this row names no outlet. Fill it in, or delete the row."
    )
    names, opened = table.first_of("outlet").texts(), days_in(table, "opened")
    facts: list[dict[str, float | str]] = [{} for _ in names]
    for column in table.every("other"):
        if REMARKS.fullmatch(plain(column.header).removesuffix("s")):
            continue
        values = numbers(table, column).values.tolist() if looks_numeric(column) else column.texts()
        for row in np.flatnonzero(~column.matches(NOTHING)).tolist():
            if values[row] == values[row]:
                facts[row][column.header] = values[row]
    rows: dict[str, int] = {}
    for row, name in enumerate(names):
        if rows.setdefault(key(name), row) != row:
            raise InputError(
                f'{table.where(row)}: "{name}" is already at {table.where(rows[key(name)])}. Keep '
                "one."
            )
    return [
        Site(
            name, table.where(row), None if np.isnan(opened[row]) else int(opened[row]), facts[row]
        )
        for row, name in enumerate(names)
    ]


def read_events(table: Table) -> list[Event]:
    table.refuse(
        table.blank("timestamp") | table.blank("name"),
        lambda _: "an event needs a date and a name.",
    )
    first, until = days_in(table, "timestamp"), days_in(table, "until", last=True)
    until = np.where(np.isnan(until), days_in(table, "timestamp", last=True), until)
    table.refuse(
        until < first, lambda _: "this event ends before it starts. Correct one of its dates."
    )
    rows = zip(
        table.first_of("name").texts(),
        first,
        np.fmax(first, until),
        table.first_of("outlet").texts(),
        strict=True,
    )
    return [
        Event(
            CLOSED if CLOSURE.search(name) else name, int(start), int(end), outlet, table.where(row)
        )
        for row, (name, start, end, outlet) in enumerate(rows)
    ]
