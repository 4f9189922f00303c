"""Why a forecast is what it is: the bridge, the items and the order values."""

import numpy as np
import pandas as pd

from forecast.arrays import Array, ratio
from forecast.engine.reweighting import Reweighted
from forecast.per_order.estimate import PerOrder
from forecast.per_order.evidence import Evidence
from forecast.settings import value_of
from forecast.target.splits import Split
from forecast.target.target import Target

WHERE_THEY_APPLY = ("exchange rate", "recent trade", "pilot")  # steps left out when they are 0


def bridge(target: Target, evidence: Evidence, order: PerOrder) -> dict[str, float]:
    """Each step changes one thing and keeps those before it, so the steps add up exactly."""
    source, seen, size = target.source, target.items.seen, order.items_per_order
    rate, usual = value_of(target.city.plan, "exchange_rate"), source.items.shares
    logged = source.items.logged * rate
    seen_mix = ratio(order.shares[:seen], order.shares[:seen].sum(), usual)
    levels = {
        "exchange rate": source.revenue_per_order * rate,
        "recent trade": source.recent_size * usual @ logged,
        "order size": size * usual @ logged,
        "mix": size * seen_mix @ logged * order.reweighted.basket_effect,
        "price": size * seen_mix @ order.paid[:seen],
        "new items": order.value,
        "correction": order.value * evidence.correction,
        "pilot": order.value * evidence.correction * order.level,
    }
    steps = np.diff([source.revenue_per_order, *levels.values()])
    return {
        name: float(step) * (abs(step) > 1e-9) + 0.0
        for name, step in zip(levels, steps, strict=True)
        if abs(step) > 1e-9 or name not in WHERE_THEY_APPLY
    }


def item_table(target: Target, order: PerOrder) -> pd.DataFrame:
    """Items that either city sells, those that bring the target most first."""
    items, own, weights = target.items, target.source.items, order.reweighted.weights
    shares = order.shares[: items.seen]
    table = pd.DataFrame(
        {
            "item": items.items,
            "source_share": items.padded(own.shares),
            "reweighted_share": items.padded(weights.reached * shares.sum() if weights else shares),
            "share": order.shares,
            "weight": items.padded(shares / own.shares, np.nan),
            "source_price": items.source_price,
            "price": items.price,
            "paid": order.paid,
            "cost": items.cost,
            "source_revenue": items.padded(target.source.recent_size * own.shares * own.logged),
            "revenue": order.items_per_order * order.shares * order.paid,
        }
    )
    table = table[(table["source_share"] > 0) | (table["share"] > 0)]
    return table.sort_values("revenue", ascending=False, kind="stable", ignore_index=True)


def split_table(splits: list[Split]) -> pd.DataFrame:
    rows = [
        (split.by, name, usual, share)
        for split in splits
        for name, usual, share in zip(split.names, split.usual, split.stated.shares, strict=True)
    ]
    return pd.DataFrame(rows, columns=["by", "name", "source_share", "share"])


def order_values(target: Target, result: Reweighted) -> pd.DataFrame | None:
    """Shares of orders in bands of value. The last band has no upper end."""
    if not (orders := target.source.orders) or not result.weights:
        return None
    before = orders.baskets.values * value_of(target.city.plan, "exchange_rate")
    rough = (
        max(np.quantile(before[:: max(len(before) // 50_000, 1)], 0.98), 2 * result.estimate) / 16
    )
    power = 10 ** np.floor(np.log10(rough))
    width = next(step * power for step in (1, 2, 2.5, 5, 10) if step * power >= rough)
    bands = int(16 * rough / width) + 1

    def spread(values: Array, weights: Array | None) -> Array:
        counts = np.bincount(
            np.clip(values / width + 1e-9, 0, bands - 1).astype(int), weights, bands
        )
        return counts / counts.sum()

    table = pd.DataFrame(
        {
            "from": np.arange(bands) * width,
            "source": spread(before, None),
            "reweighted": spread(result.weights.order_values, result.weights.fit.weights),
        }
    )
    return table.loc[: np.flatnonzero(table["source"] + table["reweighted"])[-1]]
