"""How demand reacts to prices."""

from dataclasses import dataclass

import numpy as np

from forecast.arrays import Array


@dataclass(frozen=True, eq=False)
class Demand:
    shares: Array  # of the units; the last axis is over items
    orders: Array  # relative to the orders at the source's prices


def price_response(shares: Array, price_ratio: Array, elasticity: float | Array) -> Demand:
    """Each item's units go with price^elasticity. Their total moves the number of orders."""
    units = shares * price_ratio ** np.expand_dims(elasticity, -1)
    total = units.sum(axis=-1)
    return Demand(units / total[..., None], total)
