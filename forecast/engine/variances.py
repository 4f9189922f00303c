"""The variances that make up the range of revenue per order."""

from statistics import NormalDist

import numpy as np

from forecast.arrays import Array
from forecast.engine.baskets import Baskets
from forecast.frozen import frozen

Z90 = NormalDist().inv_cdf(0.95)  # a 90% half-width, in standard deviations
MEDIAN_TO_DEVIATION = 1 / NormalDist().inv_cdf(0.75)  # from the median absolute deviation
ENOUGH_DAYS = 20
SOME_DAYS = 5
MOST_VARIED = (0.5, 1.5, 0.6)  # in price, size and mix: a little over a supermarket's
PARTY = 25  # times the usual order
PLENTY = 20_000  # orders, to show their usual size
# The rule of thumb, judged from real chains: a half-width for any two places, and the shares of the
# variation among orders that places show, in prices paid and in size or mix.
ANY_PLACE, OF_PRICE, OF_HABIT = 0.08, 0.6, 0.3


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


def count_variance(shares: Array, usual: Array, slopes: Array, answers: float) -> Array:
    """The variance of Σ share × slope, when the shares come from so many answers.

    Two answers' worth of the usual mix is added: three people who all say "Taco" prove little.
    """
    likely = (answers * shares + 2 * usual) / (answers + 2)
    return np.vecdot(likely, (slopes - np.vecdot(likely, slopes)[..., None]) ** 2) / answers


@frozen
class Thumb:
    """How far one place differs from another, in three 90% half-widths on the log scale."""

    price: float  # in what is paid for the same items
    size: float
    mix: float
    variation: float  # of one order's value: its standard deviation ÷ its mean

    @classmethod
    def of(cls, price: float, size: float, mix: float, variation: float) -> "Thumb":
        """From how the source's own orders vary in each, relative to their mean."""
        price, size, mix = np.minimum([price, size, mix], MOST_VARIED).tolist()
        return cls(
            float(np.hypot(ANY_PLACE, OF_PRICE * price)), OF_HABIT * size, OF_HABIT * mix, variation
        )

    @classmethod
    def unknown(cls, shares: Array, paid: Array, one_item: bool) -> "Thumb":
        """What is not recorded is taken at its most, so that knowing less never narrows a range."""
        price, size, mix = MOST_VARIED
        if one_item:
            size, mix = 0, float(np.sqrt(shares @ (paid / (shares @ paid) - 1) ** 2))
        return cls.of(price, size, mix, 1.0)


def rule_of_thumb(baskets: Baskets, itemised: bool) -> Thumb:
    sizes, values, at_means = baskets.sizes, baskets.values, baskets.at_means
    some = slice(None, None, max(len(sizes) // PLENTY, 1))
    usual = (sizes <= PARTY * np.median(sizes[some])) & (values <= PARTY * values.mean())
    if not usual.all():  # one catering order says nothing of how places differ
        sizes, values, at_means = sizes[usual], values[usual], at_means[usual]
    mean = max(float(values.mean()), 1e-9)
    variation = _deviation(values) / mean
    if not itemised:
        return Thumb(float(np.hypot(ANY_PLACE, OF_PRICE * variation)), 0, 0, variation)
    mix = _deviation(at_means - sizes * (at_means.sum() / sizes.sum())) / mean
    price = _deviation(values - at_means) / mean
    return Thumb.of(price, _deviation(sizes) / sizes.mean(), mix, variation)


def _deviation(values: Array) -> float:
    """numpy's own makes more passes."""
    centred = values - values.mean()
    return float(np.sqrt(centred @ centred / len(centred)))
