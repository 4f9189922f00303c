"""How a new outlet's volume would have been forecast for the chain's own outlets and openings."""

import numpy as np
import pandas as pd

from forecast.arrays import Array
from forecast.engine.ridge import measured_allowance
from forecast.evaluate.sales import sample
from forecast.records.account import Account
from forecast.records.basics import Setting
from forecast.records.city import City
from forecast.records.takings import Takings
from forecast.sales_model.chain import Chain
from forecast.sales_model.new_outlet.peers import Peers
from forecast.sales_model.new_outlet.size import ANY_CHAIN, FEWEST, Sizes
from forecast.sales_model.new_outlet.volume import volume_of

WEEKS = (0, 1, 4, 12)  # of trading, after which an opening is forecast
SCORED = 270  # days ahead, at most
LEAST = 56  # days, of the chain's past before an opening and of its sales after
MOST_OPENINGS = 12  # the latest
OTHERS = 40  # outlets that each is forecast from


def held_out_sizes(sizes: Sizes) -> pd.DataFrame | None:
    """By what is known: how far each outlet's average month was missed from the others."""
    if len(sizes.logs) < FEWEST:
        return None
    scores = {"nothing": _scores(sizes.errors, ANY_CHAIN)}
    if (learned := sizes.learn(list(sizes.table.columns))).facts:
        scores["site_facts"] = _scores(learned.errors, sizes.supposed_width(learned))
    return pd.DataFrame(scores).T


def _scores(errors: Array, supposed: float) -> dict[str, float]:
    widths = np.array(
        [measured_allowance(np.delete(errors, n), supposed) for n in range(len(errors))]
    )
    return {
        "outlets": len(errors),
        "mean_absolute_error": np.abs(np.expm1(-errors)).mean(),
        "range_held": np.mean(np.abs(errors) <= widths),
        "half_width": widths.mean(),
    }


def held_out_openings(chain: Chain) -> pd.DataFrame | None:
    """By weeks of trading: the miss of the months that followed, beside the simple way's."""
    past, takings = chain.history, chain.takings
    assert past and takings
    opened = np.flatnonzero((past.opened >= past.start + LEAST) & (past.opened < past.end - LEAST))
    others, rows = sample(chain, OTHERS), []
    for outlet in opened[np.argsort(past.opened[opened])][-MOST_OPENINGS:]:
        opens = int(past.opened[outlet])
        before = others & (takings.last < opens) & (takings.outlet != outlet)
        if before.any():
            peers = Peers(chain.cut(before), 1 if chain.counts_orders else 0)
            own = takings.take(takings.outlet == outlet)
            daily = np.nan_to_num(past.spread[opens - past.start :, outlet])
            rows += _tried(peers, own, opens, daily)
    if not rows:
        return None
    table = pd.DataFrame(rows, columns=["weeks", "forecast", "simple"]).groupby("weeks")
    return table.agg(
        openings=("simple", "size"), forecast=("forecast", "mean"), simple=("simple", "mean")
    )


def _tried(peers: Peers, own: Takings, opens: int, daily: Array) -> list[tuple[int, float, float]]:
    if not peers.sizes:
        return []
    plan = {"opening_date": Setting.certain(opens)}
    target = City("opening", Account((), pd.DataFrame()), plan=plan)
    rows = []
    for weeks in WEEKS:
        known = own.last < opens + 7 * weeks
        if weeks and not (own.amounts[known] > 0).any():
            continue
        paths = volume_of(peers, target, own.take(known) if weeks else None).paths
        traded, actual = daily[: paths.start - opens], daily[paths.start - opens :][:SCORED]
        if np.count_nonzero(actual) >= LEAST:
            simple = traded.mean() if weeks else np.exp(peers.sizes.logs).mean()
            ours = paths.central[: len(actual)].mean()
            rows.append((weeks, abs(ours / actual.mean() - 1), abs(simple / actual.mean() - 1)))
    return rows
