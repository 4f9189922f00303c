"""Where each of many series steps from one level to another."""

import numpy as np

from forecast.arrays import Array, ratio

CLEAR = 15  # a step must explain this many points' worth of the variance
NEARLY_ALL = 0.85  # or, in a short series, this share of it
DEPTH = 6  # rounds of splitting
FLAT = 1e-6  # a smaller sum of squares is only rounding


def spells(values: Array, new: Array) -> Array:
    """The points that start a spell, by binary segmentation. `new` marks each series' first."""
    new, points = new.copy(), np.arange(len(values))
    for _ in range(DEPTH):
        cuts, was_cut = _best_cuts(values[points], new[points])
        new[points[cuts]] = True
        points = points[was_cut]  # a spell with no clear step is settled
        if not len(points):
            break
    return new


def _best_cuts(values: Array, new: Array) -> tuple[Array, Array]:
    """The clearest step of each spell that has one, and the mask of those spells' points."""
    first = np.flatnonzero(new)
    count = np.diff(first, append=len(values))
    centred = values - np.repeat(np.add.reduceat(values, first) / count, count)
    before, length = np.arange(len(values)) - np.repeat(first, count), np.repeat(count, count)
    lead = np.cumsum(centred) - centred  # whole spells add up to 0
    gain = ratio(lead**2 * length, before * (length - before))
    best, spread = np.maximum.reduceat(gain, first), np.add.reduceat(centred**2, first)
    clear = (spread > FLAT) & (best * count >= spread * np.minimum(CLEAR, NEARLY_ALL * count))
    cuts = np.flatnonzero(gain == np.repeat(np.where(clear, best, np.nan), count))
    return cuts[np.diff(cuts - before[cuts], prepend=-1) > 0], np.repeat(clear, count)
