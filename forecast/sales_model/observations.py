"""A total over any period is an observation of the level, once its days' effects are taken out."""

from typing import NamedTuple

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.process import Runs
from forecast.frozen import frozen
from forecast.records.days import month_edges
from forecast.sales_model.history import History

# A day is a one-off, such as a wedding, if it is both so many times the rest of its week and so
# many of the outlet's daily deviations above them. Both are assumed.
ONE_OFF_TIMES, ONE_OFF_DEVIATIONS = 4, 5
FEWEST_OTHERS = 3  # days of that week, to compare it with
HALF_WEEK = 3  # days, by which a week is stretched or cut short to end with a month


@frozen
class Observations:
    """Arrays are past runs × outlets. Single days are gathered into weeks."""

    runs: Runs
    values: Array  # the log of an ordinary day's sales; NaN if it was not seen
    noise: Array  # its variance

    @property
    def has_any(self) -> Array:
        return np.isfinite(self.values).sum(axis=0) > 0


def observe(
    history: History, busy: Array, chance: Array, noise: Array, in_weeks: int
) -> Observations:
    """`busy` and `chance` are days × outlets, from the history's start to the last day ahead.

    So many days ahead are taken `in_weeks`, and the rest in months.
    """
    start, now = history.start, history.end
    weekly, longer = _weeks(history, busy, noise), _longer_periods(history, busy, chance)
    first, end, *sums = map(np.concatenate, zip(weekly, longer, strict=True))
    order = np.argsort(first + end, kind="stable")
    sales, expected, counts = (own[order] for own in sums)
    rates = ratio(sales, expected)
    values = np.log(rates, out=np.full(rates.shape, np.nan), where=rates > 0)

    until = start + len(busy)
    edges = np.union1d(np.arange(now, min(until, now + in_weeks), 7), month_edges(now, until))
    first, end = np.append(first[order], edges[:-1]), np.append(end[order], edges[1:])
    return Observations(Runs(first, end, len(order), now), values, ratio(noise**2, counts))


class _Periods(NamedTuple):
    """The sums are periods × outlets."""

    first: Array
    end: Array
    sales: Array
    expected: Array  # in ordinary days' worth
    days: Array


def _weeks(history: History, busy: Array, noise: Array) -> _Periods:
    """Single days, gathered into weeks that run up to the last, and end with each month."""
    start, now = history.start, history.end
    weeks = np.union1d(np.arange(now, start, -7), start)
    if now == start:
        return _Periods(weeks[:0], weeks[:0], *np.zeros((3, 0, len(history.outlets))))
    busy = busy[: now - start]
    opened = (history.daily > 0) & ~_one_offs(history.daily / busy, weeks - start, noise)
    firsts = month_edges(start, now)  # on which prices and seasons mostly change
    edges = np.union1d(weeks[np.abs(weeks[:, None] - firsts).min(axis=1) > HALF_WEEK], firsts)
    sales, expected, days = (
        np.add.reduceat(values, edges[:-1] - start, dtype=float)
        for values in (history.daily * opened, busy * opened, opened)
    )
    seen = days.any(axis=1)
    return _Periods(*(own[seen] for own in (edges[:-1], edges[1:], sales, expected, days)))


def _longer_periods(history: History, busy: Array, chance: Array) -> _Periods:
    own, rows, start = history.takings, history.longer, history.start
    spans = np.stack([own.first[rows], own.last[rows] + 1], axis=1)
    spans, which = np.unique(spans, axis=0, return_inverse=True)
    (first, end), sales = spans.T, np.zeros((len(spans), len(history.outlets)))
    if not len(rows):
        return _Periods(first, end, sales, sales, sales)
    sales[which.ravel(), own.outlet[rows]] = history.values[rows]

    def over_spans(daily: Array) -> Array:
        running = np.cumsum(daily[: history.end - start], axis=0)
        running = np.vstack([np.zeros(daily.shape[1]), running])
        return running[end - start] - running[first - start]

    return _Periods(first, end, sales, over_spans(busy * chance), over_spans(chance))


def _one_offs(rates: Array, weeks: Array, noise: Array) -> Array:
    """Days × outlets. Left in, such a day would make its whole week look like a new level."""
    sums, counts = (
        np.add.reduceat(own, weeks[:-1], dtype=np.float32) for own in (rates, rates > 0)
    )
    best = np.maximum.reduceat(rates, weeks[:-1])
    others = ratio(sums - best, counts - 1)
    limit = others * np.maximum(ONE_OFF_TIMES, np.exp(ONE_OFF_DEVIATIONS * noise))
    stands_out = (counts > FEWEST_OTHERS) & (best > limit)
    return rates >= np.repeat(np.where(stands_out, best, np.inf), np.diff(weeks), axis=0)
