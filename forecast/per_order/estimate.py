"""The source's orders, reweighted to a target."""

import numpy as np

from forecast.engine.baskets import Baskets
from forecast.engine.reweighting import Reweighted, reweight, weigh_groups, without_baskets
from forecast.model import InputError
from forecast.target.splits import impossible
from forecast.target.target import Target

CONTRADICTS = 0.02  # a misfit that only the channels or dayparts can have caused


def reweighted(case: Target) -> Reweighted:
    source, prices = case.source, case.items.repricing
    if not source.orders or not case.base:
        size = case.size or source.items_per_order
        result = without_baskets(source.items.paid, case.shares.values, prices, size)
    else:
        baskets, groups = source.orders.baskets, [split.groups for split in case.splits]
        both = bool(groups and case.mix.address)
        plain = weigh_groups(baskets, []) if both else case.base
        result = reweight(baskets, case.shares, prices, case.size, groups, case.base, plain)
        if both and result.weights and result.weights.misfit > CONTRADICTS:
            alone = reweight(baskets, case.shares, prices, case.size, [], plain, plain).weights
            if alone and result.weights.misfit > alone.misfit + CONTRADICTS:
                short = int((alone.reached - result.weights.reached).argmax())
                raise _contradiction(case, baskets, short)
    if not result.estimate > 1e-9:
        raise InputError(
            f"Everything that {case.target.title} would sell is free. Check its prices."
        )
    return result


def _contradiction(case: Target, baskets: Baskets, item: int) -> InputError:
    """Names the item that falls most short, and the group of orders that it most needs more of."""
    buys = baskets.units[:, [item]].toarray()[:, 0]
    needs = {
        split: np.bincount(split.groups.codes, buys, len(split.names)) / buys.sum()
        - split.stated.shares
        for split in case.splits
    }
    split = max(needs, key=lambda split: needs[split].max())
    group = split.names[needs[split].argmax()]
    return impossible(
        case.source, case.mix.address, split.stated.address, case.items.items[item], group
    )
