"""All that is said about a target, in the source's terms, and the orders reweighted to it."""

from dataclasses import dataclass, replace

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.calibration import Fit
from forecast.engine.reweighting import Shares
from forecast.model import City
from forecast.source.source import Source
from forecast.target.catalogue import Catalogue, catalogue, refuse_unpriced
from forecast.target.mix import TargetMix, statements, target_mix
from forecast.target.price_response import price_response
from forecast.target.splits import Split, splits


@dataclass(frozen=True, eq=False)
class Target:
    source: Source
    target: City
    items: Catalogue
    splits: list[Split]
    base: Fit | None  # the weights that meet the splits alone
    base_shares: Array  # the source's mix under those weights
    mix: TargetMix  # as stated
    price_ratio: Array  # each item's price, relative to the source's
    shares: Shares  # once demand has reacted to prices
    size: float | None  # items per order, unless it is to follow the mix
    size_from: str  # "plan", "pilot" or "mix"


def describe(source: Source, target: City) -> Target:
    plan, mixes = target.plan, statements(target)
    items = catalogue(source, target, mixes)
    refuse_unpriced(source, target, items, mixes)
    split, base = splits(source, target, mixes)
    units = source.items.sold
    if source.orders and base and split:
        units = source.orders.baskets.units.T @ base.weights
    base_shares = units / units.sum()

    # With no word on items, the mix is whatever the channels and dayparts make it.
    about_items = any(mix.by in ("item", "category") for mix in mixes)
    unseen = np.zeros(len(items.items) - items.seen)
    mix = target_mix(
        mixes, items, np.append(source.items.shares if about_items else base_shares, unseen)
    )

    price_ratio = np.append(ratio(items.price[: items.seen], source.price, 1), unseen + 1)
    price_ratio[price_ratio == 0] = 1
    elasticity = plan["elasticity"].value if "elasticity" in plan else 0
    reacted = price_response(mix.shares.values, price_ratio, elasticity)
    shares = replace(mix.shares, values=reacted.shares)

    size, size_from = None, "mix"
    if "items_per_order" in plan:
        size, size_from = plan["items_per_order"].value, "plan"
    elif target.log:
        size, size_from = target.log.items_per_order, "pilot"
    return Target(
        source, target, items, split, base, base_shares, mix, price_ratio, shares, size, size_from
    )
