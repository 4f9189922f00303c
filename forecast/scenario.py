"""All that is said about a target, in the source's terms, and the orders reweighted to it."""

from dataclasses import dataclass, replace

import numpy as np

from forecast.arrays import Array, ratio
from forecast.catalogue import Catalogue, catalogue, refuse_unpriced
from forecast.engine.calibration import Fit
from forecast.engine.reweighting import Reweighted, Shares, reweight, weigh_margins
from forecast.margins import Split, impossible, splits
from forecast.mix import TargetMix, statements, target_mix
from forecast.model import City, InputError
from forecast.source import Source

CONTRADICTS = 0.02  # a misfit that only the channels or dayparts can have caused


@dataclass(frozen=True, eq=False)
class Scenario:
    source: Source
    target: City
    items: Catalogue
    splits: list[Split]
    base: Fit  # the weights that meet the splits alone
    base_shares: Array  # the source's mix under those weights
    mix: TargetMix  # as stated
    price_ratio: Array  # each item's price, relative to the source's
    shares: Shares  # once demand has reacted to prices
    size: float | None  # items per order, unless it is to follow the mix
    size_from: str  # "plan", "pilot" or "mix"


def scenario(source: Source, target: City) -> Scenario:
    baskets, plan, mixes = source.baskets, target.plan, statements(target)
    items = catalogue(source, target, mixes)
    refuse_unpriced(source, target, items, mixes)
    split, base = splits(source, target, mixes)
    units = baskets.units.T @ base.weights if split else baskets.sold
    base_shares = units / units.sum()

    # With no word on items, the mix is whatever the channels and dayparts make it.
    about_items = any(mix.by in ("item", "category") for mix in mixes)
    unseen = np.zeros(len(items.items) - items.seen)
    mix = target_mix(
        mixes, items, np.append(baskets.shares if about_items else base_shares, unseen)
    )

    price_ratio = np.append(ratio(items.price[: items.seen], source.price, 1), unseen + 1)
    price_ratio[price_ratio == 0] = 1
    reacted = mix.shares.values * price_ratio ** (
        plan["elasticity"].value if "elasticity" in plan else 0
    )
    shares = replace(mix.shares, values=reacted / reacted.sum())

    size, size_from = None, "mix"
    if "items_per_order" in plan:
        size, size_from = plan["items_per_order"].value, "plan"
    elif target.log:
        size, size_from = target.log.items_per_order, "pilot"
    return Scenario(
        source, target, items, split, base, base_shares, mix, price_ratio, shares, size, size_from
    )


def reweighted(case: Scenario) -> Reweighted:
    baskets, margins = case.source.baskets, [split.margin for split in case.splits]
    both = bool(margins and case.mix.place)
    plain = weigh_margins(baskets, []) if both else case.base
    result = reweight(
        baskets, case.shares, case.items.repricing, case.size, margins, case.base, plain
    )
    if both and result.misfit > CONTRADICTS:
        alone = reweight(baskets, case.shares, case.items.repricing, case.size, [], plain, plain)
        if result.misfit > alone.misfit + CONTRADICTS:
            raise _contradiction(case, int((alone.reached - result.reached).argmax()))
    if not result.estimate > 0:
        raise InputError(
            f"Everything that {case.target.title} would sell is free. Check its prices."
        )
    return result


def _contradiction(case: Scenario, item: int) -> InputError:
    """Names the item that falls most short, and the group of orders that it most needs more of."""
    buys = case.source.baskets.units[:, [item]].toarray()[:, 0]
    needs = {
        split: np.bincount(split.margin.codes, buys, len(split.names)) / buys.sum()
        - split.stated.shares
        for split in case.splits
    }
    split = max(needs, key=lambda split: needs[split].max())
    group = split.names[needs[split].argmax()]
    return impossible(
        case.source, case.mix.place, split.stated.place, case.items.items[item], group
    )
