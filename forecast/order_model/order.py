"""The model of an order, which the forecast and its backtest both call.

The last axis is over items. Any before it are over cells of channel and daypart, or over the
outlets and trials of a backtest.
"""

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.ridge import Correction, departure
from forecast.engine.shrinkage import credibility
from forecast.engine.variances import count_variance
from forecast.frozen import frozen

TINY = 1e-12
MOST_RESIZED = 3.0  # how far a mix alone may multiply or divide items per order


@frozen
class Order:
    """An average order."""

    units: Array
    money: Array

    @property
    def value(self) -> Array:
        return np.maximum(self.money.sum(axis=-1), TINY)

    @property
    def size(self) -> Array:
        return self.units.sum(axis=-1)

    @property
    def shares(self) -> Array:
        return ratio(self.units, self.size[..., None])

    def worth(self, value: Array | float) -> "Order":
        """Bigger bills at the same prices hold more."""
        factor = (value / self.value)[..., None]
        return Order(self.units * factor, self.money * factor)

    def updated(
        self, seen: "Order", variance: Array | float, noise: Array | float
    ) -> tuple["Order", Array]:
        """By its own sales, and the weight they earn. Variances are of the log of its value."""
        weight = credibility(np.log(seen.value / self.value), variance, noise)
        pairs = (self.units, seen.units), (self.money, seen.money)
        return Order(*(own + weight[..., None] * (other - own) for own, other in pairs)), weight


@frozen
class Usual:
    """What the source's orders show."""

    shares: Array
    paid: Array  # for one unit, at the source's prices
    size: Array | float
    parts: Array  # of an order, that one unit makes


@frozen
class Lessons:
    """What holding out the chain's outlets, or its periods, has taught."""

    mix_variance: Array | float  # of what a whole mix adds to the log of an order's value
    correction: Correction | None = None
    pass_through: float = 1  # how much of a mix's effect on that value is borne out


@frozen
class Seen:
    """What has been seen of a place, short of its own sales."""

    shares: Array | None = None
    answers: float = 0  # if those shares were counted
    size: Array | float | None = None
    group: Array | None = None  # of each item, if the answers named groups


@frozen
class Expectation:
    shares: Array
    size: Array
    correction: Array  # a factor on what is paid
    weight: Array  # that a survey earned
    noise: Array  # the variance that it leaves in the log of the value

    def order(self, paid: Array) -> Order:
        units = self.size[..., None] * self.shares
        return Order(units, units * paid * self.correction[..., None])


def expect(usual: Usual, seen: Seen, lessons: Lessons) -> Expectation:
    shares = usual.shares if seen.shares is None else seen.shares
    weight, noise, learned = np.ones(()), np.zeros(()), lessons.correction
    if seen.answers:
        slopes = _slopes(usual, seen, learned)
        noise = count_variance(shares, usual.shares, slopes, seen.answers)
        weight = credibility(np.vecdot(shares - usual.shares, slopes), lessons.mix_variance, noise)
        shares = usual.shares + weight[..., None] * (shares - usual.shares)
    change = np.zeros(())
    if learned and seen.shares is not None:  # nothing was learned of items that were never sold
        known = shares * (usual.shares > 0)
        total = known.sum(axis=-1, keepdims=True)
        change = learned.at(departure(ratio(known, total), usual.shares)) * total[..., 0]
    size = size_of(usual, shares, lessons.pass_through) if seen.size is None else seen.size
    return Expectation(shares, np.asarray(size), np.exp(change), weight, weight * noise)


def size_of(usual: Usual, shares: Array, pass_through: float = 1) -> Array:
    """Items per order under another mix: its parts still make one order."""
    factor = np.vecdot(usual.shares, usual.parts) / np.maximum(np.vecdot(shares, usual.parts), TINY)
    factor = np.clip(factor, 1 / MOST_RESIZED, MOST_RESIZED)
    usual_price = np.maximum(np.vecdot(usual.shares, usual.paid), TINY)
    effect = factor * np.vecdot(shares, usual.paid) / usual_price
    return np.asarray(usual.size * factor * np.maximum(effect, TINY) ** (pass_through - 1))


def _slopes(usual: Usual, seen: Seen, learned: Correction | None) -> Array:
    """How the log of an order's value moves with each share."""
    slopes = ratio(usual.paid, np.vecdot(usual.shares, usual.paid)[..., None])
    if seen.size is None:
        slopes = slopes - ratio(usual.parts, np.vecdot(usual.shares, usual.parts)[..., None])
    if learned:
        slopes = slopes + learned.per_share(usual.shares)
    if seen.group is None or seen.shares is None:
        return slopes
    within = seen.shares + usual.shares
    of_group = ratio(np.bincount(seen.group, within * slopes), np.bincount(seen.group, within))
    return of_group[seen.group]
