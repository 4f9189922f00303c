"""Why a forecast is what it is: the bridge, the items and the order values."""

import numpy as np
import pandas as pd

from forecast.arrays import Array, ratio
from forecast.engine.reweighting import Reweighted
from forecast.source.source import Source
from forecast.target.catalogue import Catalogue
from forecast.target.splits import Split


def bridge(source: Source, result: Reweighted, shares: Array, estimate: float) -> dict[str, float]:
    """Each step changes one thing and keeps those before it, so the steps add up exactly."""
    seen, size = len(source.items.names), result.items_per_order
    seen_mix = ratio(shares[:seen], shares[:seen].sum(), source.items.shares)
    levels = {
        "order size": size * source.revenue_per_order / source.items_per_order,
        "mix": size * seen_mix @ source.items.logged * result.basket_effect,
        "price": size * seen_mix @ result.paid[:seen],
        "new items": result.estimate,
        "correction": estimate,
    }
    steps = np.diff([source.revenue_per_order, *levels.values()])
    return {
        name: float(step) * (abs(step) > 1e-9) + 0.0
        for name, step in zip(levels, steps, strict=True)
    }


def item_table(source: Source, items: Catalogue, result: Reweighted, shares: Array) -> pd.DataFrame:
    """Items that either city sells, those that bring the target most first."""

    def padded(values: Array, unseen: float = 0) -> Array:
        return np.append(values, np.full(len(shares) - items.seen, unseen))

    table = pd.DataFrame(
        {
            "item": items.items,
            "source_share": padded(source.items.shares),
            "reweighted_share": padded(
                result.weights.reached * shares[: items.seen].sum()
                if result.weights
                else shares[: items.seen]
            ),
            "share": shares,
            "weight": padded(shares[: items.seen] / source.items.shares, np.nan),
            "source_price": padded(source.price, np.nan),
            "price": items.price,
            "paid": result.paid,
            "cost": items.cost,
            "source_revenue": padded(
                source.items_per_order * source.items.shares * source.items.logged
            ),
            "revenue": result.items_per_order * shares * result.paid,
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


def order_values(source: Source, result: Reweighted) -> pd.DataFrame | None:
    """Shares of orders in bands of value. The last band has no upper end."""
    if not source.orders or not result.weights:
        return None
    before = source.orders.logged.values
    rough = max(np.quantile(before, 0.98), 2 * result.estimate) / 16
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
