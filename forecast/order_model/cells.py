"""An order by channel and daypart, so that a place's own sales update only what they cover."""

from dataclasses import replace

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.shrinkage import share_weight
from forecast.engine.variances import sampling_variance
from forecast.frozen import frozen
from forecast.names import key
from forecast.order_model.order import TINY, Order
from forecast.order_model.source.channels import stands_for
from forecast.order_model.source.source import Source
from forecast.order_model.target.splits import (
    channels,
    daypart_hours,
    dayparts,
    membership,
    stand_ins,
)
from forecast.order_model.target.target import Target
from forecast.settings import DAYPARTS

LIKE_SOURCE = 2  # orders' worth of the source's spread: a few orders can agree by chance


@frozen
class Cells:
    """Arrays are channels × dayparts, and then items."""

    channels: list[str]
    shares: Array  # of the orders
    orders: Order

    @property
    def whole(self) -> Order:
        units, money = self.orders.units, self.orders.money
        return Order(np.tensordot(self.shares, units), np.tensordot(self.shares, money))

    @property
    def sales(self) -> dict[str, float]:
        """Each channel's share."""
        money = (self.shares * self.orders.value).sum(axis=1)
        return dict(zip(self.channels, (money / money.sum()).tolist(), strict=True))

    def scaled_to(self, order: Order) -> "Cells":
        """Each item keeps its spread over the cells. A new one goes by the size of their orders."""
        whole = self.whole
        by_size = (self.orders.size / whole.size)[..., None]
        units = order.units * ratio(self.orders.units, whole.units, by_size)
        money = order.money * ratio(self.orders.money, whole.money, by_size)
        return replace(self, orders=Order(units, money))


@frozen
class Learned:
    """What a pilot, or trading, did to the forecast."""

    cells: Cells
    orders: int
    weight: float  # that it earned, over all the cells
    covered: float  # the share of sales in the cells that it has
    noise: float  # the variance that it leaves in the log of an order's value


def _sums(
    source: Source, weights: Array, hours: dict[str, float] | None, factor: Array | float
) -> tuple[Array, Array, Array]:
    """Of a log's weighted orders, units and money, by channel and daypart."""
    assert source.orders
    baskets, (channel, names) = source.orders.baskets, channels(source)
    shape = (len(names), len(DAYPARTS) if hours else 1)
    cell = channel * shape[1] + (dayparts(source, hours) if hours else 0)
    count = shape[0] * shape[1]
    units, money = (
        own.by_group(cell, count, weights).reshape(*shape, -1)
        for own in (baskets.units, baskets.money)
    )
    return np.bincount(cell, weights, count).reshape(shape), units, money * factor


def _hours(target: Target) -> dict[str, float] | None:
    """Dayparts are told apart where the plan gives their shares, and its own sales have times."""
    timed = all(own.orders and own.orders.log.has_hours for own in target.own_sales)
    if timed and any(split.by == "daypart" for split in target.splits):
        return daypart_hours(target.source, target.city)
    return None


def planned_cells(target: Target, weights: Array | None, order: Order) -> Cells:
    """The source's weighted orders say how the cells differ."""
    source, items = target.source, target.items
    split = next((split for split in target.splits if split.by == "channel"), None)
    names = list(split.names if split else channels(source)[1])
    for own in (own for own in target.own_sales if own.orders and own.orders.log.channel):
        names += [name for name in channels(own)[1] if not stands_for(name, names).any()]
    count, units, money = np.ones((1, 1)), order.units[None, None], order.money[None, None]
    matters = target.own_sales or any(name.startswith("commission_") for name in target.city.plan)
    if not matters:
        return Cells(["Other"], count, Order(units, money))
    if weights is not None:
        count, *sums = _sums(source, weights, _hours(target), items.repricing.factor[: items.seen])
        unseen = (0, 0), (0, 0), (0, len(items.items) - items.seen)
        units, money = (np.pad(own, unseen) for own in sums)
    known = count.sum(axis=1)
    like = stand_ins(names, known) / np.maximum(known, TINY)
    count, units, money = (np.tensordot(like, own, 1) for own in (count, units, money))
    each = count[..., None]
    orders = Order(ratio(units, each, order.units), ratio(money, each, order.money))
    shares = split.shares if split else known
    shares = np.pad(shares, (0, len(names) - len(shares)))
    return Cells(names, count * shares[:, None], orders).scaled_to(order)


def learn(target: Target, cells: Cells, own: Source, variance: float, dearer: float) -> Learned:
    """`variance` is the forecast's so far. Trading's prices were `dearer` by the plan's change."""
    is_pilot, count = own is target.pilot, _count(own)
    noise, itemised = _noise(target, own), own.items.itemised and target.source.items.itemised
    at = np.array([target.items.index[key(name)] for name in own.items.names] if itemised else [0])
    factor = ratio(own.price_today, own.prices.base, 1) / dearer
    if is_pilot and itemised:  # it is first brought to the prices that have been decided
        decided = target.items.listed[at] | ("price_change" in target.city.plan)
        factor = np.where(decided, ratio(target.items.price[at], own.prices.base, 1), factor)

    def as_order(units: Array, money: Array, prior: Order) -> Order:
        if not itemised:
            return prior.worth(money.sum(axis=-1))
        placed = np.zeros((2, *units.shape[:-1], len(target.items.items)))
        placed[0][..., at], placed[1][..., at] = units, money
        return Order(*placed)

    if not own.orders or (len(cells.channels) > 1 and not own.orders.log.channel):
        units = own.size * own.items.shares
        seen = as_order(units, units * own.items.paid * factor, cells.whole)
        if is_pilot:  # it is taken to have had the source's channels, and not the plan's
            seen = seen.worth(seen.value * _tilt(target))
        order, weight = cells.whole.updated(seen, variance, noise)
        return Learned(cells.scaled_to(order), count, float(weight), 1, float(weight * noise))

    labels = channels(own)[1] if own.orders.log.channel else cells.channels
    members = membership(labels, cells.channels, cells.shares.sum(axis=1)).T
    sums = _sums(own, np.ones(len(own.orders.baskets)), _hours(target), factor)
    orders, units, money = (np.tensordot(members, values, 1) for values in sums)
    each = ratio(own.size / own.orders.log.items_per_order, orders)[..., None]
    covered, noises = orders > 0, noise * ratio(orders.sum(), orders, 1 / TINY)
    seen = as_order(units * each, money * each, cells.orders)
    after, weights = cells.orders.updated(seen, variance, noises)
    shares = cells.shares
    if not is_pilot or not target.splits:
        within = covered if is_pilot and shares[covered].any() else covered | True
        counted = orders / orders.sum() * shares[within].sum()
        shares = shares + share_weight(count) * within * (counted - shares)
    sales = shares * after.value / (shares * after.value).sum()
    left = float((sales * np.sqrt(weights * noises * covered)).sum() ** 2)
    earned, coverage = float((sales * weights).sum()), float(sales[covered].sum())
    return Learned(Cells(cells.channels, shares, after), count, earned, coverage, left)


def _count(own: Source) -> int:
    count = own.orders.log.orders if own.orders else 1
    if own.takings and own.takings.orders is not None:
        return max(count, int(np.nansum(own.takings.orders)))
    return count


def _noise(target: Target, own: Source) -> float:
    """The variance of the log of its average order."""
    count, usual = _count(own), target.source.rule_of_thumb.variation**2
    if not own.orders or count > own.orders.log.orders:
        return usual / count
    values = own.orders.baskets.values
    seen = sampling_variance((values / values.mean() - 1) / count, own.orders.days)
    return (seen * count + LIKE_SOURCE * usual / count) / (count + LIKE_SOURCE - 1)


def _tilt(target: Target) -> float:
    """What the plan's channels and dayparts do to the source's order."""
    source = target.source
    return float(target.usual[: target.items.seen] @ source.paid_today / source.bill)
