"""What a chain's track record says about one target: a correction, a range and analogues."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast.arrays import Array
from forecast.engine.correction import TO_TRUST, departure, measured_allowance
from forecast.scenario import Scenario
from forecast.track_record import MOST_TEACHERS, REWEIGHTED, Backtest


@dataclass(frozen=True, eq=False)
class Learned:
    correction: float  # a factor
    allowance: float
    allowance_from: str
    analogues: pd.DataFrame
    unlike_all: bool


def apply_lessons(record: Backtest, case: Scenario) -> Learned:
    sums, given = record.sums, bool(case.size)
    # The mix before any reaction to prices, so that nothing learned undoes a stated price change.
    shares, usual = (
        np.bincount(sums.column[case.source.baskets.items], mix, sums.units.shape[2])
        for mix in (case.mix.shares.values[: case.items.seen], case.base_shares)
    )
    seen = shares.sum()
    among_seen = shares / (seen or 1)
    # Unseen items are priced from the menu, and nothing was learned about them.
    change = record.lessons.corrections[given].at(departure(among_seen, usual)) * seen

    units, orders = sums.whole[0][record.judged], sums.orders[:, record.judged].sum(axis=0)
    mixes = units / units.sum(axis=1, keepdims=True)
    analogues = pd.DataFrame(
        {
            "outlet": record.outlets.index,
            "mix_in_common": np.minimum(mixes, shares).sum(axis=1),
            "revenue_per_order": sums.takings[:, record.judged].sum(axis=0) / orders,
            "items_per_order": units.sum(axis=1) / orders,
            "orders": np.rint(orders).astype(int),
        }
    ).nlargest(3, "mix_in_common")
    unlike = bool(seen < 0.75 or _is_an_outlier(mixes, among_seen))

    thumb = case.source.rule_of_thumb[given]
    errors = record.lessons.errors[f"{REWEIGHTED[given]}_corrected"]
    allowance = measured_allowance(errors, thumb)
    origin = "measured" if len(errors) >= TO_TRUST else "blended"
    if unlike and thumb > allowance:
        allowance, origin = thumb, "rule of thumb"
    return Learned(float(np.exp(change)), allowance, origin, analogues, unlike)


def _is_an_outlier(mixes: Array, shares: Array) -> bool:
    """Whether, by Hellinger's distance, it is far lonelier than the loneliest outlet."""
    roots = np.sqrt(mixes)
    distance = np.sqrt(np.maximum(1 - roots @ np.sqrt(shares), 0))
    some = roots[:MOST_TEACHERS]
    apart = np.sqrt(np.maximum(1 - some @ roots.T, 0)) + np.eye(len(some), len(roots))
    return bool(distance.min() > max(1.5 * apart.min(axis=1).max(), 0.05))
