"""An estimate's variance: chance in the log, the user's own counts, and the new place itself."""

import numpy as np

from forecast.arrays import ratio
from forecast.engine.reweighting import Reweighted
from forecast.engine.variances import count_variance, sampling_variance
from forecast.names import key
from forecast.per_order.correction import Learned
from forecast.target.mix import pilot_address
from forecast.target.target import Target


def allowance(case: Target, learned: Learned | None) -> tuple[float, str]:
    """For one place differing from another: a 90% half-width of the log, and where it is from."""
    if stated := case.target.plan.get("allowance"):
        return float(np.log1p(stated.value)), "plan"
    if learned:
        return learned.allowance, learned.allowance_from
    return case.source.rule_of_thumb(size_given=bool(case.size)), "rule of thumb"


def standard_error(case: Target, result: Reweighted) -> float:
    source, items = case.source, case.items
    if not source.orders or not result.weights:  # a table's proportions are exact, not drawn
        return 0.0
    baskets = source.orders.baskets
    scale = (
        result.weights.fit.reached[: items.seen]
        * items.repricing.factor[: items.seen]
        / baskets.sold
    )
    refunds = baskets.refund_squares @ scale**2
    return float(np.sqrt(sampling_variance(result.weights.influence, source.orders.days) + refunds))


def thin_variance(case: Target, result: Reweighted) -> float:
    """An item sold once has no spread of its own, so a standard error misses its variance."""
    if not case.source.orders:
        return 0.0
    baskets, seen, shares = case.source.orders.baskets, case.items.seen, case.shares.values
    spread = baskets.surplus_variance * len(baskets) / (baskets.sold @ baskets.paid**2)
    sales = result.items_per_order * shares[:seen] * result.paid[:seen]
    return float(spread * (sales**2 / np.maximum(baskets.sold, 1))[baskets.sold < 5].sum())


def input_variance(case: Target, result: Reweighted) -> float:
    source, target, items, mix = case.source, case.target, case.items, case.mix
    shares, slopes = mix.shares.values, result.share_slopes
    usual = np.append(source.items.shares, np.zeros(len(shares) - items.seen))
    mix_from_pilot = mix.address == pilot_address(target)
    variance = 0.0
    if mix.by_item and mix.by_item.answers and not mix_from_pilot:
        variance += count_variance(shares, usual, slopes, mix.by_item.answers)
    if (counted := mix.by_category) and counted.answers:
        within = shares + 1e-9 * usual
        of_group = ratio(
            np.bincount(mix.category, within * slopes), np.bincount(mix.category, within)
        )
        variance += count_variance(
            counted.shares, np.bincount(mix.category, usual), of_group, counted.answers
        )
    for split in case.splits:
        if not split.stated.answers or not result.weights:
            continue
        codes, groups = split.groups.codes, len(split.names)
        means = ratio(
            np.bincount(codes, result.weights.order_values, groups),
            np.bincount(codes, minlength=groups),
        )
        variance += count_variance(split.stated.shares, split.usual, means, split.stated.answers)

    if pilot := target.log:  # its units come in orders, so the orders are the answers
        per_unit = mix_from_pilot * slopes * pilot.orders / pilot.items_sold
        per_unit = per_unit + (case.size_from == "pilot") * (shares @ result.unit_slopes)
        own = np.array(
            [
                per_unit[i] if (i := items.index.get(key(n))) is not None else per_unit @ shares
                for n in pilot.items
            ]
        )
        orders = np.add.reduceat(own[pilot.item] * pilot.units, pilot.starts[:-1])[pilot.sizes > 0]
        baskets = source.orders and source.orders.baskets
        like_source = np.var(baskets.units @ per_unit[: items.seen]) if baskets else 0
        variance += (len(orders) * orders.var() + 2 * like_source) / (len(orders) + 1) / len(orders)
    return variance
