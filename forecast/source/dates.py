"""Dates so far from all the others that they must be slips."""

import numpy as np

from forecast.arrays import Array

FAR = 120  # days
FEW = 0.02  # of the records


def strays(days: Array) -> Array:
    """The mask of the records that a long gap parts from nearly all the rest."""
    first = days.min()
    count = np.bincount(days - first)
    used = np.flatnonzero(count)
    run = np.cumsum(np.diff(used, prepend=0) > FAR)
    records, dates = np.bincount(run, count[used]), np.bincount(run)
    is_stray = (records <= max(FEW * len(days), 1)) & (dates <= 3) & (dates.max() >= 10)
    return (
        np.isin(days - first, used[is_stray[run]]) if is_stray.any() else np.zeros(len(days), bool)
    )
