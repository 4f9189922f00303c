"""A total over any period is an observation of the level, once its days' effects are taken out."""

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.process import Runs
from forecast.frozen import frozen
from forecast.records.days import first_of_month
from forecast.sales_model.history import History

# A day is a one-off, such as a wedding, if it is both so many times the rest of its week and so
# many of the outlet's daily deviations above them. Both are assumed.
ONE_OFF_TIMES, ONE_OFF_DEVIATIONS = 4, 5
FEWEST_OTHERS = 3  # days of that week, to compare it with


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
    own, rows, start, now = history.takings, history.longer, history.start, history.end
    weeks = np.union1d(np.arange(now, start, -7), start)
    opened = history.daily > 0
    if now > start:
        opened &= ~_one_offs(history.daily / busy[: now - start], weeks - start, noise)
    sales, expected, counts = (
        np.add.reduceat(values, weeks[:-1] - start, dtype=float)
        if now > start
        else values[:0] * 1.0
        for values in (history.daily * opened, busy[: now - start] * opened, opened)
    )
    by_week = counts.any(axis=1)
    spans, which = np.unique(
        np.stack([own.first[rows], own.last[rows] + 1], axis=1), axis=0, return_inverse=True
    )
    longer = np.zeros((3, len(spans), len(history.outlets)))
    if len(rows):
        longer[0, which.ravel(), own.outlet[rows]] = history.values[rows]
        for n, daily in ((1, busy * chance), (2, chance)):
            running = np.vstack([np.zeros(daily.shape[1]), np.cumsum(daily[: now - start], axis=0)])
            longer[n] = running[spans[:, 1] - start] - running[spans[:, 0] - start]
    first = np.append(weeks[:-1][by_week], spans[:, 0])
    end = np.append(weeks[1:][by_week], spans[:, 1])
    order = np.argsort(first + end, kind="stable")
    sales, expected, counts = (
        np.vstack([weekly[by_week], others])[order]
        for weekly, others in zip((sales, expected, counts), longer, strict=True)
    )
    rates = ratio(sales, expected)
    values = np.log(rates, out=np.full(rates.shape, np.nan), where=rates > 0)

    until = start + len(busy)
    months = first_of_month(now, np.arange(1, (until - now) // 28 + 2))
    edges = np.union1d(
        np.arange(now, min(until, now + in_weeks), 7), [*months[months < until], until]
    )
    runs = Runs(
        np.append(first[order], edges[:-1]), np.append(end[order], edges[1:]), len(order), now
    )
    return Observations(runs, values, ratio(noise**2, counts))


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
