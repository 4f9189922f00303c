"""A log's sums by outlet and item, in two halves: a backtest's inputs, and its truth."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from forecast.arrays import Array, compact, look_up, ratio, sum_by
from forecast.engine.baskets import Lines
from forecast.engine.parts import as_far_as_shown, order_parts, sample
from forecast.engine.ridge import TO_TRUST
from forecast.frozen import frozen
from forecast.records.days import date_of
from forecast.records.log import Labels, Log

LONG = 28  # trading days, from which halves are weeks
SHORT = 4  # and from which they are days
MOST_CELLS = 500_000  # outlets × items; past it, the rarest items are taken as one
FEWEST_ITEMS = 100  # that are kept apart even so
LARGEST_PILOT = 2000  # orders that are drawn; more would show nothing new


@frozen
class Sums:
    """Arrays are half × outlet × item. Half 0 gives inputs, and half 1 the truth."""

    names: tuple[str, ...]
    unit: str
    halves: str
    column: dict[str, int]  # of each of the log's items
    units: Array
    tiers: Array  # each outlet's prices, relative to the chain's
    net: Array  # at the chain's prices
    gross: Array
    orders: Array  # half × outlet
    parts: Array  # of an order, that one unit of each item makes; learned from half 0
    values: Array  # of the orders in half 0, outlet by outlet

    @cached_property
    def whole(self) -> tuple[Array, ...]:
        return tuple(v.sum(axis=0) for v in (self.units, self.net, self.gross, self.orders))

    def pilots(self, outlets: Array, orders: int, trials: int, rng: np.random.Generator) -> Array:
        """Trials × outlets: the mean value of so many orders, drawn from half 0."""
        count = self.orders[0].astype(int)
        first = (np.cumsum(count) - count)[outlets, None]
        drawn = rng.integers(
            count[outlets, None], size=(trials, len(outlets), min(orders, LARGEST_PILOT))
        )
        return self.values[first + drawn].mean(axis=2)


def sums_by_half(log: Log, outlet_tiers: Array) -> Sums:
    groups, unit, half, halves = split(log)
    count, column = len(groups.names), np.arange(len(log.items))
    names = log.items
    if len(log.items) > (most := max(MOST_CELLS // count, FEWEST_ITEMS)):
        sold = sum_by(log.item, log.units, len(log.items))
        column = np.minimum(np.argsort(np.argsort(-sold, kind="stable")), most - 1)
        log = replace(log, items=("",) * most, item=look_up(column.astype(np.int32), log.item))
    cell, is_order = half * np.int32(count) + groups.codes, log.sizes > 0
    sums = log.by_item(cell, 2 * count, log.units, log.net, log.gross)
    units, net, gross = sums.reshape(3, 2, count, -1)
    tiers = outlet_tiers if groups is log.outlet and len(outlet_tiers) == count else np.ones(count)
    tiers = tiers * (net.sum(axis=(0, 2)) / tiers).sum() / net.sum()
    parts, given = np.ones(len(log.items)), np.flatnonzero(is_order & (half == 0))
    if len(given):
        baskets = Lines(log.tickets, log.item, log.units, len(log.items)).rows[sample(given)]
        # Prices only sort the items into bands. A median over outlets is no one outlet's own.
        prices = np.ma.masked_equal(ratio(gross[0], units[0]), 0)
        parts = order_parts(baskets, np.ma.median(prices, axis=0).filled(0))
        if unit != "outlet" or count < TO_TRUST:  # or the outlets themselves show how far
            parts = as_far_as_shown(parts, baskets)
    orders = sum_by(cell, is_order, 2 * count).reshape(2, count)
    column_of = dict(zip(names, column.tolist(), strict=True))
    net, gross = net / tiers[:, None], gross / tiers[:, None]
    values = log.values[
        given[np.argsort(groups.codes[given].astype(np.min_scalar_type(count)), kind="stable")]
    ]
    return Sums(
        groups.names, unit, halves, column_of, units, tiers, net, gross, orders, parts, values
    )


def split(log: Log) -> tuple[Labels, str, Array, str]:
    """Each ticket's outlet (or period) and its half, with a name for each."""
    days = day = np.empty(0, int)
    if log.day is not None:
        days, day = compact(log.day, log.day.max() + 1)
    dates = list(map(date_of, days.tolist()))

    def periods(spell: str) -> Labels:
        codes, names = pd.factorize(np.array([format(date, spell) for date in dates], object))
        return Labels(codes[day], tuple(names))

    by_weeks, by_days = len(days) >= LONG, len(days) >= SHORT
    if log.outlet and len(log.outlet.names) > 1:
        groups, unit = log.outlet, "outlet"
    elif len(days) >= 3 * LONG:
        groups, unit = periods("%Y-%m"), "month"
    elif len(days) >= 14 and len(days) >= 4 * len((weeks := periods("%G-W%V")).names):
        groups, unit, by_weeks = weeks, "week", False
    elif by_days:
        groups, unit, by_weeks, by_days = periods("%Y-%m-%d"), "day", False, False
    else:
        rank = _rank(log, np.zeros(len(log.sizes), int))
        count = int(np.clip(len(rank) // 200, 2, 10))
        names = tuple(f"part {number + 1}" for number in range(count))
        groups, unit = Labels(rank * count // len(rank), names), "part"

    if by_weeks:
        odd = np.array([date.isocalendar().week % 2 for date in dates], np.int8)
        return groups, unit, look_up(odd, day), "weeks"
    if by_days:  # an outlet's own trading days alternate, whichever days those are
        traded = np.zeros((len(groups.names), len(days)), bool)
        traded[groups.codes, day] = True
        return groups, unit, (np.cumsum(traded, axis=1)[groups.codes, day] - 1) % 2, "days"
    return groups, unit, _rank(log, groups.codes) % 2, "orders"


def _rank(log: Log, group: Array) -> Array:
    """Each ticket's place in its group, by time or else by its number."""
    when = log.sequence if log.time is None else log.time
    order = np.lexsort((group * 0 if when is None else when, group))
    rank = np.empty(len(order), int)
    rank[order] = np.arange(len(order)) - np.searchsorted(group[order], group[order])
    return rank
