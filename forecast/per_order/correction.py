"""What a chain's track record says about one target: a correction, a range and analogues."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast.arrays import Array
from forecast.engine.ridge import TO_TRUST, departure, measured_allowance
from forecast.per_order.held_out import MOST_OUTLETS, HeldOut
from forecast.target.target import Target


@dataclass(frozen=True, eq=False)
class Learned:
    correction: float  # a factor
    allowance: float
    allowance_from: str
    analogues: pd.DataFrame
    unlike_all: bool


def learned_from(record: HeldOut, case: Target) -> Learned:
    sums, method = record.sums, "mix_and_size" if case.size else "mix"
    # The mix before any reaction to prices, so that nothing learned undoes a stated price change.
    shares, usual = (
        np.bincount(record.column, mix, sums.units.shape[2])
        for mix in (case.mix.shares.values[: case.items.seen], case.base_shares)
    )
    seen = shares.sum()
    among_seen = shares / (seen or 1)
    # Unseen items are priced from the menu, and nothing was learned about them.
    change = record.fitted.corrections[method].at(departure(among_seen, usual)) * seen

    units, orders = sums.whole[0][record.judged], sums.orders[:, record.judged].sum(axis=0)
    mixes = units / units.sum(axis=1, keepdims=True)
    analogues = pd.DataFrame(
        {
            "outlet": record.scores.outlets.index,
            "mix_in_common": np.minimum(mixes, shares).sum(axis=1),
            "revenue_per_order": sums.takings[:, record.judged].sum(axis=0) / orders,
            "items_per_order": units.sum(axis=1) / orders,
            "orders": np.rint(orders).astype(int),
        }
    ).nlargest(3, "mix_in_common")
    unlike = bool(seen < 0.75 or _is_an_outlier(mixes, among_seen))

    thumb = case.source.rule_of_thumb(size_given=bool(case.size))
    errors = record.fitted.errors[f"{method}_corrected"]
    allowance = measured_allowance(errors, thumb)
    origin = "measured" if len(errors) >= TO_TRUST else "blended"
    if unlike and thumb > allowance:
        allowance, origin = thumb, "rule of thumb"
    return Learned(float(np.exp(change)), allowance, origin, analogues, unlike)


def _is_an_outlier(mixes: Array, shares: Array) -> bool:
    """Whether, by Hellinger's distance, it is far lonelier than the loneliest outlet."""
    roots = np.sqrt(mixes)
    distance = np.sqrt(np.maximum(1 - roots @ np.sqrt(shares), 0))
    some = roots[:MOST_OUTLETS]
    apart = np.sqrt(np.maximum(1 - some @ roots.T, 0)) + np.eye(len(some), len(roots))
    return bool(distance.min() > max(1.5 * apart.min(axis=1).max(), 0.05))
