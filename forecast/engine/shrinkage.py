"""The one rule by which evidence moves a prior."""

import numpy as np

from forecast.arrays import Array, ratio

CHANCE = 2  # standard errors, within which a gap is put down to chance
SHARES_PRIOR = 10  # orders' worth of belief in shares of channels; places differ by some 15 points


def credibility(gap: float | Array, prior: float | Array, noise: float | Array) -> Array:
    """The weight that evidence earns against a prior, given their variances and the gap between.

    A gap that neither variance explains shows that the prior was too sure.
    """
    prior = np.maximum(prior, np.square(gap) - CHANCE**2 * np.asarray(noise))
    return ratio(np.asarray(prior), np.asarray(prior + noise), 1.0)


def share_weight(orders: float) -> float:
    """What so many orders or answers earn, on how orders split among channels or dayparts."""
    return float(credibility(0, 1 / SHARES_PRIOR, 1 / orders))
