"""Totals of sales over periods of any length, and how records of the same sales are joined."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from forecast.arrays import Array, compact, ratio
from forecast.frozen import frozen
from forecast.names import key
from forecast.records.days import YEAR

LONG_GAP = 14  # days without a row, from which they are unknown, and not days without a sale
ALL_DAYS = 1 << 20  # more than any day's number, so that two of them fit in one


@frozen
class Takings:
    """A row for each outlet and period. No two overlap. Days are counted from 1970."""

    outlets: tuple[str, ...]
    outlet: Array  # an index into outlets
    first: Array
    last: Array
    sales: Array | None  # NaN where only the orders are known
    orders: Array | None
    question: str = ""  # to be asked before relying on the periods
    set_aside: float = 0.0  # sales on dates that must be slips, which are in none of its rows

    def __len__(self) -> int:
        return len(self.outlet)

    @cached_property
    def lengths(self) -> Array:
        return self.last - self.first + 1

    @property
    def start(self) -> int:
        return int(self.first.min())

    @property
    def end(self) -> int:
        """The day after the last."""
        return int(self.last.max()) + 1

    @property
    def amounts(self) -> Array:
        """Sales, or else orders."""
        return self.sales if self.sales is not None else np.asarray(self.orders)

    @property
    def order_count(self) -> float | None:
        """None unless every period has one."""
        if self.orders is None or (np.isnan(self.orders) & (self.amounts != 0)).any():
            return None
        return float(np.nansum(self.orders))

    @property
    def net_sales(self) -> float | None:
        return None if self.sales is None else float(np.nansum(self.sales))

    @cached_property
    def revenue_per_order(self) -> float | None:
        """Over the last year that has both."""
        if self.sales is None or self.orders is None:
            return None
        both = ~np.isnan(self.sales + self.orders)
        kept = both & (self.first > self.first[both].max(initial=0) - YEAR)
        return float(ratio(self.sales[kept].sum(), self.orders[kept].sum())) or None

    def take(self, rows: Array) -> "Takings":
        used, outlet = compact(self.outlet[rows], len(self.outlets))
        sales, orders = (None if v is None else v[rows] for v in (self.sales, self.orders))
        names = tuple(self.outlets[n] for n in used)
        return Takings(
            names, outlet, self.first[rows], self.last[rows], sales, orders, self.question
        )

    def among(self, outlets: Sequence[str]) -> "Takings":
        """With its outlets numbered as in a longer list."""
        number = {key(name): n for n, name in enumerate(outlets)}
        outlet = np.array([number[key(name)] for name in self.outlets])[self.outlet]
        return replace(self, outlets=tuple(outlets), outlet=outlet)

    def by_day(self, values: Array, start: int, end: int) -> Array:
        """Days × outlets, with each row's value spread evenly. NaN is a day with no row."""
        table = np.full((end - start, len(self.outlets)), np.nan)
        row, day = days_of(self.first, self.lengths)
        kept = (day >= start) & (day < end)
        table[day[kept] - start, self.outlet[row[kept]]] = (values / self.lengths)[row[kept]]
        return table

    def covered(self, start: int, end: int) -> Array:
        """Days × outlets that it speaks for: those with a row, and short gaps between days."""
        rows = ~np.isnan(self.by_day(np.ones(len(self)), start, end))
        daily = np.unique(self.outlet[self.lengths == 1])
        rows[:, daily] |= gaps(rows[:, daily]) < LONG_GAP
        return rows


def days_of(first: Array, lengths: Array) -> tuple[Array, Array]:
    """Every day of every period: its period's number, and the day."""
    if lengths.max(initial=1) == 1:
        return np.arange(len(first)), first
    row = np.repeat(np.arange(len(first)), lengths)
    return row, first[row] + np.arange(len(row)) - (np.cumsum(lengths) - lengths)[row]


def gaps(marked: Array) -> Array:
    """Days × outlets: the length of the unmarked run that each day is in; endless at the ends."""
    day = np.arange(len(marked), dtype=np.float32)[:, None]
    before = np.maximum.accumulate(np.where(marked, day, -np.inf), axis=0)
    after = np.minimum.accumulate(np.where(marked, day, np.inf)[::-1], axis=0)[::-1]
    return np.maximum(after - before - 1, 0)


def stacked(parts: Sequence[Takings]) -> Takings:
    outlets = tuple({key(name): name for own in parts[::-1] for name in own.outlets}.values())
    parts = [own.among(outlets) for own in parts]

    def joined(name: str) -> Array | None:
        values = [getattr(own, name) for own in parts]
        if all(v is None for v in values):
            return None
        pairs = zip(parts, values, strict=True)
        return np.concatenate([np.full(len(own), np.nan) if v is None else v for own, v in pairs])

    outlet, first, last = (np.asarray(joined(name)) for name in ("outlet", "first", "last"))
    question = max(own.question for own in parts)
    return Takings(outlets, outlet, first, last, joined("sales"), joined("orders"), question)


def aligned(one: Takings, other: Takings) -> tuple[Takings, Takings]:
    """With the same outlets. Sales that name none are the other's one outlet, or its chain."""
    if (one.outlets == ("",)) != (other.outlets == ("",)):
        named = other.outlets if one.outlets == ("",) else one.outlets
        name = named if len(named) == 1 else ("",)
        return as_one(one, name), as_one(other, name)
    outlets = tuple({key(name): name for name in (*other.outlets, *one.outlets)}.values())
    return one.among(outlets), other.among(outlets)


def as_one(takings: Takings, name: tuple[str, ...]) -> Takings:
    if len(takings.outlets) == 1:
        return replace(takings, outlets=name)
    spans, period = np.unique(takings.first * ALL_DAYS + takings.last, return_inverse=True)
    first, last = np.divmod(spans, ALL_DAYS)
    row, shares = np.arange(len(takings)), np.ones(len(takings))
    if (first[1:] <= last[:-1]).any():  # the outlets go by different periods, so all go by days
        row, day = days_of(takings.first, takings.lengths)
        first, period = np.unique(day, return_inverse=True)
        last, shares = first, 1 / takings.lengths[row]
    sales, orders = (
        None if values is None else np.bincount(period, np.nan_to_num(values)[row] * shares)
        for values in (takings.sales, takings.orders)
    )
    return Takings(name, np.zeros(len(first), int), first, last, sales, orders, takings.question)


def _within(daily: Array, start: int, periods: Takings) -> Array:
    """The sum of days × outlets over each of the periods."""
    running = np.vstack([np.zeros(daily.shape[1]), np.cumsum(np.nan_to_num(daily), axis=0)])
    first, end = periods.first - start, periods.last + 1 - start
    return running[end, periods.outlet] - running[first, periods.outlet]


def in_common(fine: Takings, coarse: Takings) -> tuple[float, float]:
    """What each says of the coarse one's periods that the fine one covers."""
    fine, coarse = aligned(fine, coarse)
    measure = "sales" if fine.sales is not None and coarse.sales is not None else "orders"
    own, theirs = getattr(fine, measure), getattr(coarse, measure)
    if own is None or theirs is None:
        return 0.0, 0.0
    start, end = min(fine.start, coarse.start), max(fine.end, coarse.end)
    spanned = np.isfinite(gaps(fine.covered(start, end)))
    inside = (_within(spanned, start, coarse) == coarse.lengths) & ~np.isnan(theirs)
    summed = _within(fine.by_day(own, start, end), start, coarse)
    return float(summed[inside].sum()), float(theirs[inside].sum())


def filled_in(main: Takings, other: Takings) -> Takings:
    """The main record, and what the other has beyond it: other outlets, days or measures."""
    one_is_unnamed = (main.outlets == ("",)) != (other.outlets == ("",))
    if one_is_unnamed and len(main.outlets + other.outlets) > 2:
        named, whole = (other, main) if main.outlets == ("",) else (main, other)
        if whole.start >= named.start and whole.end <= named.end:
            return named
    main, other = aligned(main, other)
    start, end = min(main.start, other.start), max(main.end, other.end)
    free = ~main.covered(start, end)
    row, day = days_of(other.first, other.lengths)
    kept = free[day - start, other.outlet[row]]
    row, day = row[kept], day[kept]
    runs = np.flatnonzero((np.diff(row, prepend=-1) != 0) | (np.diff(day, prepend=0) != 1))
    lengths, of_run = np.diff(runs, append=len(row)), row[runs]
    share = lengths / np.bincount(row, minlength=len(other))[of_run]

    def beyond(measure: str) -> Array | None:
        if (values := getattr(other, measure)) is None:
            return None
        if (known := getattr(main, measure)) is None:
            return values[of_run] * lengths / other.lengths[of_run]
        left = values - _within(main.by_day(known, start, end), start, other)
        return np.where(other.lengths > 1, np.maximum(left, 0), left)[of_run] * share

    is_finer = other.lengths.max() <= main.lengths.min()
    if is_finer and main.orders is None and other.orders is not None:
        counted = _within(other.by_day(other.orders, start, end), start, main)
        whole_period = _within(other.covered(start, end), start, main) == main.lengths
        main = replace(main, orders=np.where(whole_period & (counted > 0), counted, np.nan))
    periods = other.outlet[of_run], day[runs], day[runs] + lengths - 1
    rest = Takings(other.outlets, *periods, beyond("sales"), beyond("orders"), other.question)
    both = stacked([main, rest])
    return both.take(np.arange(len(both)))
