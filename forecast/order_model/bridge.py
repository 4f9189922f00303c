"""Why a forecast is what it is: the bridge, the items and the order values.

`dearer` is the factor on all prices that has been decided.
"""

import numpy as np
import pandas as pd

from forecast.arrays import Array, ratio, sum_by
from forecast.engine.reweighting import Reweighted
from forecast.order_model.forecast import OrderForecast
from forecast.order_model.target.splits import Split
from forecast.order_model.target.target import Target
from forecast.settings import value_of

WHERE_THEY_APPLY = ("exchange rate", "recent trade", "pilot")  # steps left out when they are 0
BANDS, ROUND_STEPS = 16, (1, 2, 2.5, 5, 10)  # of order values, at most; and their widths
LARGE, SAMPLED = 0.98, 50_000  # the quantile that the bands reach, and the orders that show it


def bridge(target: Target, found: OrderForecast, dearer: float) -> dict[str, float]:
    """Each step changes one thing and keeps those before it, so the steps add up exactly."""
    source, seen, order = target.source, target.items.seen, found.planned
    rate, usual = value_of(target.city.plan, "exchange_rate"), source.items.shares
    logged, size = source.items.logged * rate, float(order.size)
    seen_mix = ratio(order.units[:seen], order.units[:seen].sum(), usual)
    levels = {
        "exchange rate": source.revenue_per_order * rate,
        "recent trade": source.size * usual @ logged,
        "order size": size * usual @ logged,
        "mix": size * seen_mix @ logged * found.reweighted.basket_effect,
        "price": size * seen_mix @ found.reweighted.paid[:seen] * dearer,
        "new items": order.value / found.expected.correction * dearer,
        "correction": order.value * dearer,
        "pilot": found.value * dearer,
    }
    steps = np.diff([source.revenue_per_order, *levels.values()])
    steps[np.abs(steps) < 1e-9] = 0
    return {
        name: float(step)
        for name, step in zip(levels, steps, strict=True)
        if step or name not in WHERE_THEY_APPLY
    }


def item_table(target: Target, found: OrderForecast, dearer: float) -> pd.DataFrame:
    """Items that either city sells, those that bring the target most first. Prices are a menu's."""
    items, own, order = target.items, target.source.items, found.order
    weights, shares = found.reweighted.weights, order.shares[: items.seen]
    rate = value_of(target.city.plan, "exchange_rate")
    table = pd.DataFrame(
        {
            "item": items.items,
            "source_share": items.padded(own.shares),
            "reweighted_share": items.padded(weights.reached * shares.sum() if weights else shares),
            "share": order.shares,
            "weight": items.padded(shares / own.shares, np.nan),
            "source_price": items.source_price * items.with_tax / rate,
            "price": items.price * items.with_tax * dearer,
            "paid": ratio(order.money, order.units, found.reweighted.paid) * dearer,
            "cost": items.cost,
            "portion": items.portion,
            "source_revenue": items.padded(target.source.size * own.shares * own.logged),
            "revenue": order.money * dearer,
        }
    )
    table = table[(table["source_share"] > 0) | (table["share"] > 0)]
    return table.sort_values("revenue", ascending=False, kind="stable", ignore_index=True)


def split_table(splits: list[Split]) -> pd.DataFrame:
    rows = [
        (split.by, name, usual, share)
        for split in splits
        for name, usual, share in zip(split.names, split.usual, split.shares, strict=True)
    ]
    return pd.DataFrame(rows, columns=["by", "name", "source_share", "share"])


def order_values(target: Target, result: Reweighted, dearer: float) -> pd.DataFrame | None:
    """Shares of orders in bands of value. The last band has no upper end."""
    if not (orders := target.source.orders) or not result.weights:
        return None
    before = orders.baskets.values * value_of(target.city.plan, "exchange_rate")
    large = np.quantile(before[:: max(len(before) // SAMPLED, 1)], LARGE)
    top = max(large, 2 * result.estimate * dearer)
    power = 10 ** np.floor(np.log10(top / BANDS))
    width = next(step * power for step in ROUND_STEPS if step * power >= top / BANDS)
    bands = int(top / width) + 1

    def spread(values: Array, weights: Array | None) -> Array:
        counts = sum_by(np.clip(values / width + 1e-9, 0, bands - 1).astype(int), weights, bands)
        return counts / counts.sum()

    after = spread(result.weights.order_values * dearer, result.weights.fit.weights)
    table = pd.DataFrame({"from": np.arange(bands) * width, "source": spread(before, None)})
    return table.assign(reweighted=after).loc[: np.flatnonzero(table["source"] + after)[-1]]
