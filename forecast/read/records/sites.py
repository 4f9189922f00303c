"""Sites and their facts, and events."""

import re
from collections.abc import Iterator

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
    sites: dict[str, Site] = {}
    for row, name in enumerate(names):
        where, day = table.where(row), None if np.isnan(opened[row]) else int(opened[row])
        if known := sites.get(key(name)):
            raise InputError(f'{where}: "{name}" is already at {known.where}. Keep one.')
        sites[key(name)] = Site(name, where, day, facts[row])
    return list(sites.values())


def read_events(table: Table) -> Iterator[Event]:
    incomplete = table.blank("timestamp") | table.blank("name")
    table.refuse(incomplete, lambda _: "an event needs a date and a name.")
    first, until = days_in(table, "timestamp"), days_in(table, "until", last=True)
    until = np.where(np.isnan(until), days_in(table, "timestamp", last=True), until)
    table.refuse(
        until < first, lambda _: "this event ends before it starts. Correct one of its dates."
    )
    for row, (name, outlet) in enumerate(table.rows_of("name", "outlet")):
        days = int(first[row]), int(np.fmax(first[row], until[row]))
        yield Event(CLOSED if CLOSURE.search(name) else name, *days, outlet, table.where(row))
