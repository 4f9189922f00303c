"""The parts of the range of revenue per order, each as a factor with its 90% range."""

import numpy as np

from forecast.arrays import ratio, sum_by
from forecast.engine.reweighting import Reweighted
from forecast.engine.shrinkage import share_weight
from forecast.engine.variances import Z90, count_variance, sampling_variance
from forecast.order_model.forecast import OrderForecast, priced
from forecast.order_model.order import Order
from forecast.order_model.target.target import Target
from forecast.records.basics import Setting

UNSEEN = 0.35  # the half-width that a mix of wholly unseen dishes adds; assumed
THIN = 5  # units sold, under which an item shows too little of its own spread


def components(target: Target, found: OrderForecast, error: float) -> dict[str, Setting]:
    """`error` is the standard error, relative to the estimate."""
    items, order, left = target.items, found.planned, found.from_source
    sales, paid = order.money / order.value, found.reweighted.paid * found.expected.correction
    thin = np.sqrt(_thin_variance(target, order)) / order.value
    noise = float(found.expected.noise) + _split_noise(target)
    for own in found.learned:
        noise = noise * (1 - own.covered) ** 2 + own.noise
    half_widths = {
        "sampling": Z90 * max(error, thin) * left,
        "answers": Z90 * np.sqrt(noise),
        "place": found.allowance,
        "unseen": UNSEEN * max(sales[items.seen :].sum(), order.shares[items.seen :].sum()) * left,
    }
    factors = {name: Setting(1, np.exp(-half), np.exp(half)) for name, half in half_widths.items()}
    traded = [priced(target, units, paid).value / order.value for units in found.decided.ends]
    for name, ends in (("substitution", traded), ("price_reading", list(items.readings @ sales))):
        if ends:
            factors[name] = Setting(1, float(min(1, *ends)) ** left, float(max(1, *ends)) ** left)
    return factors


def standard_error(target: Target, result: Reweighted) -> float:
    """The log's sampling noise, relative to the estimate."""
    orders, items = target.source.orders, target.items
    if not orders or not result.weights:  # a table's proportions are exact, not drawn
        return 0.0
    scale = result.weights.fit.reached[: items.seen] * items.repricing.factor[: items.seen]
    refunds = orders.baskets.refund_squares @ (scale / orders.baskets.sold) ** 2
    variance = sampling_variance(result.weights.influence, orders.days) + refunds
    return float(np.sqrt(variance) / result.estimate)


def _thin_variance(target: Target, order: Order) -> float:
    """An item sold once has no spread of its own, so a standard error misses its variance."""
    if not target.source.orders or not (target.source.orders.baskets.sold < THIN).any():
        return 0.0
    baskets = target.source.orders.baskets
    spread = (
        np.var(baskets.values - baskets.at_means) * len(baskets) / (baskets.sold @ baskets.paid**2)
    )
    sales = order.money[: target.items.seen]
    return float(spread * (sales**2 / np.maximum(baskets.sold, 1))[baskets.sold < THIN].sum())


def _split_noise(target: Target) -> float:
    """From channels or dayparts that were counted in a survey."""
    variance = 0.0
    for split in target.splits:
        if (answers := split.stated.answers) and target.source.orders:
            values, codes = target.source.orders.baskets.values, split.groups.codes
            money, orders = (sum_by(codes, own, len(split.names)) for own in (values, None))
            means = ratio(money, orders, values.mean())
            slopes = means / (split.shares @ means)
            noise = count_variance(split.stated.shares, split.usual, slopes, answers)
            variance += float(noise) * share_weight(answers)
    return variance
