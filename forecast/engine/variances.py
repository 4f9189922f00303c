"""The variances that make up the range of revenue per order."""

from statistics import NormalDist

import numpy as np

from forecast.arrays import Array
from forecast.engine.baskets import Baskets

Z90 = NormalDist().inv_cdf(0.95)  # a 90% half-width, in standard deviations
ENOUGH_DAYS = 20
SOME_DAYS = 5


def sampling_variance(influence: Array, day: Array | None) -> float:
    """Orders of one day move together, so days are the units where there are enough."""
    by_order = _variance_of_sum(influence)
    if day is None:
        return by_order
    day = day - day.min()
    by_day = np.bincount(day, influence)[np.bincount(day) > 0]
    if len(by_day) >= ENOUGH_DAYS:
        return _variance_of_sum(by_day)
    return max(by_order, _variance_of_sum(by_day)) if len(by_day) >= SOME_DAYS else by_order


def _variance_of_sum(parts: Array) -> float:
    return float(parts.var(ddof=1) * len(parts)) if len(parts) > 1 else 0.0


def count_variance(shares: Array, usual: Array, slopes: Array, answers: float) -> float:
    """The variance of Σ share × slope, when the shares come from so many answers.

    Two answers' worth of the usual mix is added: three people who all say "Taco" prove little.
    """
    likely = (answers * shares + 2 * usual) / (answers + 2)
    return float(likely @ (slopes - likely @ slopes) ** 2 / answers)


def rule_of_thumb(baskets: Baskets | None, size_given: bool) -> float:
    """How far one place differs from another, as a 90% half-width on the log scale."""
    if baskets is None:
        return 0.08
    price = np.sqrt(baskets.surplus_variance) / baskets.values.mean()
    size = 0 if size_given else baskets.sizes.std() / baskets.sizes.mean()
    return float(np.hypot(np.hypot(0.08, 0.6 * price), 0.3 * size))
