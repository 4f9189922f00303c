"""Dates so far from all the others that they must be slips."""

import numpy as np

from forecast.arrays import Array

FAR = 21  # days, at the least
TIMES = 4  # the longest usual gap
FEW_DATES = 2
FEW = 0.02  # of the records
ENOUGH = 10  # dates, that show what is usual
CLOSURES = 200  # of every so many gaps, one may be a closure and no guide to what is usual


def strays(days: Array) -> Array:
    """The mask of the records at either end that a long gap parts from nearly all the rest."""
    first = days.min()
    count = np.bincount(days - first)
    used = np.flatnonzero(count)
    far = np.zeros(len(days), bool)
    if len(used) < ENOUGH:
        return far
    steps = np.diff(used)
    usual = np.sort(steps)[-1 - FEW_DATES - len(steps) // CLOSURES]
    run = np.append(0, np.cumsum(steps > max(FAR, TIMES * usual)))
    records, dates = np.bincount(run, count[used]), np.bincount(run)
    is_real = (records > max(FEW * len(days), FEW_DATES)) | (dates > FEW_DATES)
    inside = np.maximum.accumulate(is_real) & np.maximum.accumulate(is_real[::-1])[::-1]
    return far if inside.all() or not is_real.any() else np.isin(days - first, used[~inside[run]])
