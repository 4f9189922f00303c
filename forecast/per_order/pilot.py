"""A target's own orders, at the prices that it has decided on."""

from dataclasses import dataclass

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.variances import sampling_variance
from forecast.model import InputError
from forecast.names import key
from forecast.source.source import Source
from forecast.target.splits import splits
from forecast.target.target import Target

LIKE_SOURCE = 2  # orders' worth of the source's spread: a few orders can agree by chance


@dataclass(frozen=True, eq=False)
class Pilot:
    orders: int
    value: float  # of an order
    units: Array | None  # of the catalogue's items, for each order
    noise: float  # the variance of the log of its value
    levels: Array | float = 1  # what each item brought, relative to what was expected


def pilot_of(target: Target, pilot: Source, paid: Array) -> Pilot:
    """`paid` is what one unit of each of the catalogue's items is expected to bring."""
    items, source = target.items, target.source
    takings = pilot.city.takings
    count = (
        pilot.orders.log.orders if pilot.orders else int(takings.order_count or 1) if takings else 1
    )
    usual = source.rule_of_thumb.variation**2
    itemised = pilot.items.itemised and source.items.itemised
    at = np.array([items.index[key(name)] for name in pilot.items.names] if itemised else [0])
    factor = np.ones(len(pilot.items.names))
    if itemised:
        listed = items.price[at] / items.with_tax[at]
        factor = np.where(items.decided[at], ratio(listed, pilot.prices.behind(listed), 1), 1)
    if not pilot.orders:
        return Pilot(count, pilot.revenue_per_order, None, usual / count)

    baskets, weights, tilt = pilot.orders.baskets, np.full(count, 1 / count), 1.0
    planned = () if target.has_opened else target.splits  # or its orders show the real ones
    if planned and not pilot.orders.log.channel and planned[0].by == "channel":
        plain = items.padded(source.items.shares * source.recent_size)
        tilt = float(target.usual @ paid / (plain @ paid))  # the source says how channels differ
    elif planned:
        try:
            fit = splits(pilot, target.city, list(target.city.mixes))[1]
            weights = fit.weights if fit else weights
        except InputError:  # the pilot lacks those orders, and stands as it is
            pass
    values = baskets.money @ factor
    value = float(weights @ values)
    own = sampling_variance(weights * (values / value - 1), pilot.orders.days)
    noise = (own * count + LIKE_SOURCE * usual / count) / (count + LIKE_SOURCE - 1)
    if not itemised:
        return Pilot(count, value * tilt, None, noise)
    units, levels = np.bincount(at, baskets.units.T @ weights, len(paid)), np.ones(len(paid))
    levels[at] = ratio(np.maximum(baskets.paid * factor, 1e-9), paid[at], 1)
    return Pilot(count, value * tilt, units, noise, levels)
