"""What makes up an order: which items are mains, and which only go with them."""

from __future__ import annotations

from typing import Any

import numpy as np

from forecast.arrays import Array, ratio
from forecast.matrices import Matrix, by_entries

SAMPLE = 30_000  # orders, which say all that is needed about what goes with what
OWN_PART = 200  # best sellers that get a part of their own; the others go by their price
PRICE_BANDS = 8
CAUTION = 2.0  # orders' worth of belief that an item is like the others in its band
OWN_CAUTION = 8  # times that, for an item's own departure from its band
PARTY = 4  # times the usual size, from which an order counts for less
LEAST_NOISE = 1e-3  # so that a perfect pattern still has a solution


def sample(orders: Any) -> Any:
    """Some of the rows of an array or a matrix."""
    if (count := orders.shape[0]) <= SAMPLE:
        return orders
    return orders[np.sort(np.random.default_rng(0).choice(count, SAMPLE, replace=False))]


def order_parts(units: Matrix, paid: Array) -> Array:
    """The part of an order that one unit of each item makes, given orders × items.

    They are the parts that come nearest to adding up to 1 in every order. Where each order has a
    burger and some have fries, a burger is a whole order and fries are none of it.
    """
    units = sample(units)
    count, items = units.shape
    sizes, sold = units @ np.ones(items), units.T @ np.ones(count)
    start = ratio(units.T @ (1 / sizes), sold, count / sold.sum())  # a unit among n is 1/n
    if np.ptp(sizes) == 0:
        return start
    by_price = np.argsort(paid, kind="stable")
    below = (np.cumsum(sold[by_price]) - sold[by_price] / 2) / sold.sum()
    band = np.empty(items, int)
    band[by_price] = np.minimum(below * PRICE_BANDS, PRICE_BANDS - 1)
    best = np.argsort(-sold, kind="stable")[:OWN_PART]
    rows = np.append(np.arange(items), best)
    columns = np.append(band, PRICE_BANDS + np.arange(len(best)))
    basis = by_entries(rows, columns, start[rows], (items, PRICE_BANDS + len(best)), units)
    x = units @ basis
    weight = np.minimum(1, (PARTY * np.median(sizes) / sizes) ** 2)  # a party is not the rule
    gram = x.T @ (x * weight[:, None])
    # With no pattern to find, every part is `level` times its start; so that is what is assumed.
    whole = units @ start
    level = weight @ whole / (weight @ whole**2)
    noise = max(np.average((1 - level * whole) ** 2, weights=weight), LEAST_NOISE)
    caution = np.where(np.arange(x.shape[1]) < PRICE_BANDS, 1, OWN_CAUTION) * CAUTION * noise
    moves = np.linalg.solve(gram + np.diag(caution), x.T @ (weight * (1 - level * whole)))
    parts = np.maximum(level * start + basis @ moves, 0)
    return parts * count / (parts @ sold)


def as_far_as_shown(parts: Array, units: Matrix) -> Array:
    """A mix moves the size of an order only by the share of that size which the parts explain.

    That is all of it where each order has one main, and under half at a grocer or a takeaway.
    Any parts beyond the items of `units` are for unseen items.
    """
    units = sample(units)
    sizes, made = (units @ own for own in (np.ones(units.shape[1]), parts[: units.shape[1]]))
    left = ratio(made.var() / made.mean() ** 2, sizes.var() / sizes.mean() ** 2)
    explained = np.clip(1 - left, 0, 1)
    return explained * parts + (1 - explained) / sizes.mean()
