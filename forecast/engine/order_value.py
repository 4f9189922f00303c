"""What an order is worth, from a mix. The forecast and its held-out test both use these.

The last axis is over items.
"""

from typing import Any

import numpy as np
from scipy import sparse

from forecast.arrays import Array, ratio
from forecast.engine.variances import count_variance

TINY = 1e-12
SAMPLE = 30_000  # orders, which say all that is needed about what goes with what
OWN_PART = 200  # best sellers that get a part of their own; the others go by their price
PRICE_BANDS = 8
CAUTION = 2.0  # orders' worth of belief that an item is like the others in its band
MOST_RESIZED = 3.0  # how far a mix alone may multiply or divide items per order


def money_per_unit(shares: Array, paid: Array) -> Array:
    return np.maximum(np.vecdot(shares, paid), TINY)


def size_factor(shares: Array, usual: Array, parts: Array) -> Array:
    """Items per order under a mix, relative to the usual mix's: the parts still make one order."""
    factor = np.vecdot(usual, parts) / np.maximum(np.vecdot(shares, parts), TINY)
    return np.clip(factor, 1 / MOST_RESIZED, MOST_RESIZED)


def sample(orders: Any) -> Any:
    """Some of the rows of an array or a matrix."""
    if (count := orders.shape[0]) <= SAMPLE:
        return orders
    return orders[np.sort(np.random.default_rng(0).choice(count, SAMPLE, replace=False))]


def order_parts(units: sparse.csr_array, paid: Array) -> Array:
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
    rows, columns = (
        np.append(np.arange(items), best),
        np.append(band, PRICE_BANDS + np.arange(len(best))),
    )
    basis = sparse.csr_array((start[rows], (rows, columns)), (items, PRICE_BANDS + len(best)))
    x = units @ basis
    weight = np.minimum(1, (4 * np.median(sizes) / sizes) ** 2)  # a party is not the rule
    gram = (x.T @ x.multiply(weight[:, None])).toarray()
    # With no pattern to find, every part is `level` times its start; so that is what is assumed.
    whole = units @ start
    level = weight @ whole / (weight @ whole**2)
    noise = max(np.average((1 - level * whole) ** 2, weights=weight), 1e-3)
    caution = np.where(np.arange(len(gram)) < PRICE_BANDS, 1, 8) * CAUTION * noise
    moves = np.linalg.solve(gram + np.diag(caution), x.T @ (weight * (1 - level * whole)))
    parts = np.maximum(level * start + basis @ moves, 0)
    return parts * count / (parts @ sold)


def share_slopes(usual: Array, paid: Array, parts: Array | None) -> Array:
    """How the log of an order's value moves with each share. With no parts, its size is fixed."""
    slopes = paid / money_per_unit(usual, paid)[..., None]
    return slopes if parts is None else slopes - ratio(parts, np.vecdot(usual, parts)[..., None])


def survey_weight(
    shares: Array, usual: Array, slopes: Array, answers: float, prior: float | Array
) -> tuple[Array, Array]:
    """The weight that a survey's shares earn against the usual ones, and its variance."""
    noise = count_variance(shares, usual, slopes, answers)
    return credibility(np.vecdot(shares - usual, slopes), prior, noise), noise


def credibility(gap: float | Array, prior: float | Array, noise: float | Array) -> Array:
    """The weight that evidence earns against a prior, given their variances and the gap between.

    A gap that neither variance explains shows that the prior was too sure.
    """
    prior = np.maximum(prior, np.square(gap) - 4 * np.asarray(noise))
    return ratio(np.asarray(prior), np.asarray(prior + noise), 1.0)
