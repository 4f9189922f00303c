"""The parts of the range of revenue per order, each as a factor with its 90% range."""

import numpy as np

from forecast.engine.reweighting import Reweighted
from forecast.engine.variances import Z90, sampling_variance
from forecast.model import Setting
from forecast.per_order.estimate import PerOrder
from forecast.per_order.evidence import Evidence
from forecast.target.target import Target

UNSEEN = 0.35  # the half-width that a mix of wholly unseen dishes adds


def components(
    target: Target, evidence: Evidence, order: PerOrder, error: float, allowance: float
) -> dict[str, Setting]:
    """`error` is the standard error, relative to the estimate."""
    items, result = target.items, order.reweighted
    from_source = 1 - evidence.weight if evidence.knowledge.pilot else 1
    sales = order.shares * order.paid / (order.shares @ order.paid)
    thin = np.sqrt(_thin_variance(target, order)) / result.estimate
    half_widths = {
        "sampling": Z90 * max(error, thin) * from_source,
        "answers": Z90 * np.sqrt(evidence.noise),
        "place": allowance,
        "unseen": UNSEEN
        * max(sales[items.seen :].sum(), order.shares[items.seen :].sum())
        * from_source,
    }
    readings = {
        "substitution": order.substitution,
        "price_reading": (float(sales @ items.otherwise) ** from_source,),
    }
    return {name: Setting(1, np.exp(-half), np.exp(half)) for name, half in half_widths.items()} | {
        name: Setting(1, min(1, *ends), max(1, *ends)) for name, ends in readings.items() if ends
    }


def standard_error(target: Target, result: Reweighted) -> float:
    """The log's sampling noise, relative to the estimate."""
    orders, items = target.source.orders, target.items
    if not orders or not result.weights:  # a table's proportions are exact, not drawn
        return 0.0
    scale = result.weights.fit.reached[: items.seen] * items.repricing.factor[: items.seen]
    refunds = orders.baskets.refund_squares @ (scale / orders.baskets.sold) ** 2
    variance = sampling_variance(result.weights.influence, orders.days) + refunds
    return float(np.sqrt(variance) / result.estimate)


def _thin_variance(target: Target, order: PerOrder) -> float:
    """An item sold once has no spread of its own, so a standard error misses its variance."""
    if not target.source.orders:
        return 0.0
    baskets, seen = target.source.orders.baskets, target.items.seen
    spread = baskets.surplus_variance * len(baskets) / (baskets.sold @ baskets.paid**2)
    sales = order.items_per_order * order.shares[:seen] * order.paid[:seen]
    return float(spread * (sales**2 / np.maximum(baskets.sold, 1))[baskets.sold < 5].sum())
