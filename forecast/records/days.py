"""One calendar of days, which are counted from 1970."""

from datetime import date
from typing import Any

import numpy as np

from forecast.arrays import Array

HOUR = 3600  # seconds
DAY = 24 * HOUR
DAY_ENDS = 4 * HOUR  # a sale at 2 a.m. belongs to the evening before
YEAR = 365  # days
WHOLE_WEEKS = 52 * 7  # the days of a year that make whole weeks
MONTH = 365.25 / 12
SHORTEST_MONTH = 28


def business_day(seconds: Array) -> Array:
    """Days since 1970. Midnight exactly is a date with no time, and stays on its own day."""
    return np.where(seconds % DAY == 0, seconds, seconds - DAY_ENDS) // DAY


def as_date(seconds: float) -> date:
    return date.fromordinal(date(1970, 1, 1).toordinal() + int(seconds) // DAY)


def first_of_month(days: Any, ahead: Any = 0) -> Array:
    """The first day of each day's month, or of a later one. Days are counted from 1970."""
    months = np.asarray(days).astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    return (months + ahead).astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)


def other_way_round(days: Array) -> Array:
    """Days since 1970, with day and month swapped wherever they can be."""
    dates = (as_date(day * DAY) for day in days)
    moves = [(d.replace(month=d.day, day=d.month) - d).days if d.day <= 12 else 0 for d in dates]
    return days + np.array(moves, int)


def date_of(day: float) -> date:
    return as_date(day * DAY)


def sums_between(daily: Array, rows: Array) -> Array:
    """The sums of a table's rows from each of `rows` to before the next. Rows beyond it are 0."""
    running = np.concatenate([np.zeros((1, *daily.shape[1:])), np.cumsum(daily, 0, float)])
    return np.diff(running[np.clip(rows, 0, len(daily))], axis=0)


def month_edges(start: int, end: int) -> Array:
    """The days that part a run of days into calendar months."""
    firsts = first_of_month(start, np.arange(1, (end - start) // SHORTEST_MONTH + 2))
    return np.array([start, *firsts[firsts < end], end])
