"""Where each of many series steps from one level to another."""

import numpy as np

from forecast.arrays import Array, ratio

CLEAR = 15  # a step must explain this many points' worth of the variance
NEARLY_ALL = 0.85  # or, in a short series, this share of it
DEPTH = 6  # rounds of splitting


def spells(values: Array, new: Array) -> Array:
    """The points that start a spell, by binary segmentation. `new` marks each series' first."""
    new, number = new.copy(), np.arange(len(values))
    for _ in range(DEPTH):
        first, spell = np.flatnonzero(new), np.cumsum(new) - 1
        count = np.bincount(spell)
        centred = values - (np.bincount(spell, values) / count)[spell]
        before = number - first[spell]
        lead = np.cumsum(centred) - centred  # whole spells add up to 0
        gain = ratio(lead**2 * count[spell], before * (count[spell] - before))
        best, spread = np.maximum.reduceat(gain, first), np.bincount(spell, centred**2)
        clear = (spread > 1e-6) & (best * count >= spread * np.minimum(CLEAR, NEARLY_ALL * count))
        if not clear.any():
            break
        cuts = np.flatnonzero(clear[spell] & (gain == best[spell]))
        new[cuts[np.diff(spell[cuts], prepend=-1) > 0]] = True
    return new
