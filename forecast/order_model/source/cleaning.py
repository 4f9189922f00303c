"""Lines that were rightly read, but are not what customers order."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from forecast.arrays import Array
from forecast.frozen import frozen
from forecast.names import counted, listed
from forecast.records.basics import Note, warning
from forecast.records.days import date_of
from forecast.records.log import Log
from forecast.records.strays import strays
from forecast.records.tables import CLOSED, Event

ABSURD = 500  # times the typical order
FAR_OUT = 20  # times even a large one
EXCEPTIONAL = 0.25  # of the orders; events that hold more are ordinary trade
LARGE = 0.98  # the quantile that is a large order
FEW_ORDERS, SAMPLE = 20, 20_000  # too few to show what is typical, and plenty


@frozen
class Cleaned:
    log: Log
    free: dict[str, float]  # items that never cost anything, and their units for each order
    notes: tuple[Note, ...]


def cleaned(log: Log) -> Cleaned:
    notes = []
    if log.day is not None and (far := strays(log.day)).any():
        named = (f"{log.where(t)} ({date_of(int(log.day[t]))})" for t in np.flatnonzero(far))
        notes.append(warning(f"Set aside, as dated far from all the rest: {listed(named, 3)}."))
        log = log.take(~far)
    if (absurd := _absurd(log.sizes) | _absurd(np.abs(log.values))).any():
        named = (
            f"{log.where(t)} ({counted(log.sizes[t], 'item')}, {log.values[t]:,.2f})"
            for t in np.flatnonzero(absurd)
        )
        text = f"Set aside as too large to be real: the order at {listed(named, 3)}."
        notes.append(warning(f"{text} If it is a typing error, correct it."))
        log = log.take(~absurd)
    if not (unpaid := (log.gross <= 0) & (log.units > 0)).any():
        return Cleaned(log, {}, tuple(notes))
    charged = np.bincount(log.item, log.gross > 0) > 0
    units = np.bincount(log.item, log.units * unpaid)
    if not (free := np.flatnonzero(~charged & (units > 0)).tolist()):
        return Cleaned(log, {}, tuple(notes))
    log = replace(log, units=log.units * charged[log.item])
    rates = {log.items[i]: float(units[i] / log.orders) for i in free}
    notes.append(Note(f"Always free, and so not counted as items: {listed(rates, 4)}."))
    return Cleaned(log, rates, tuple(notes))


def _absurd(values: Array) -> Array:
    some = values[:: max(len(values) // SAMPLE, 1)]
    if len(some := some[some > 0]) < FEW_ORDERS:
        return np.zeros(len(values), bool)
    large = np.quantile(some, LARGE, method="lower")
    return values > max(ABSURD * some[some <= large].mean(), FAR_OUT * large)


def on_ordinary_days(log: Log, events: Sequence[Event]) -> Log:
    """What is sold at a named festival or promotion, and at what price, is not today's trade."""
    if log.day is None or not events:
        return log
    days = np.arange(log.day.min(), log.day.max() + 1)
    special = np.zeros(len(days), bool)
    for event in events:
        special |= (days >= event.first) & (days <= event.last) & (event.name != CLOSED)
    tickets = special[log.day - days[0]]
    return log.take(~tickets) if 0 < tickets.mean() < EXCEPTIONAL else log
