"""How a new outlet's volume would have been forecast for the chain's own outlets and openings."""

import numpy as np
import pandas as pd

from forecast.arrays import Array
from forecast.engine.ridge import measured_allowance
from forecast.opening.size import ANY_CHAIN, FEWEST, Sizes
from forecast.volume.model import Model, fit
from forecast.volume.periods import MONTH

WEEKS = (0, 1, 4, 12)  # of trading, after which an opening is forecast
SCORED = 270  # days ahead, at most
LEAST = 56
MOST_OPENINGS = 12  # the latest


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


def held_out_openings(model: Model) -> pd.DataFrame | None:
    """By weeks of trading: the miss of the months that followed, beside the run rate's."""
    history, periods, rows = model.history, model.history.periods, []
    opened = np.flatnonzero(
        (history.opened >= periods.edges[0] + LEAST) & (history.opened < history.end - LEAST)
    )
    for outlet in opened[np.argsort(history.opened[opened])][-MOST_OPENINGS:]:
        first = int(history.known[:, outlet].argmax())
        for weeks in (w for w in WEEKS if not w or periods.count(7 * w)):
            cut = (
                first + periods.count(7 * weeks)
                if weeks
                else int(history.traded[:, outlet].argmax())
            )
            start = max(cut, first)
            end = min(start + periods.count(SCORED), len(periods))
            known = history.known[start:end, outlet]
            if periods.lengths[start:end] @ known < LEAST or not history.known[:cut].any():
                continue
            actual = np.exp(history.logs[start:end, outlet])[known].mean()
            then = fit(history.before(cut))
            if weeks:
                rates = then.rates(
                    periods.between(int(periods.edges[cut]), int(periods.edges[end]))
                )[0]
                ours = rates[known, outlet].mean()
                simple = np.exp(history.logs[first:cut, outlet])[
                    history.known[first:cut, outlet]
                ].mean()
            else:
                sizes = Sizes.of(then, ())
                ours, simple = np.exp(sizes.plain.log), np.exp(sizes.logs).mean()
                actual *= (
                    known.mean() if periods.kind == "day" else 1
                )  # sizes count closed days too
            rows.append(
                (
                    weeks,
                    history.outlets[outlet],
                    actual * MONTH,
                    abs(ours / actual - 1),
                    abs(simple / actual - 1),
                )
            )
    if not rows:
        return None
    table = pd.DataFrame(rows, columns=["weeks", "outlet", "actual", "forecast", "simple"])
    return table.groupby("weeks").agg(
        openings=("outlet", "size"), forecast=("forecast", "mean"), simple=("simple", "mean")
    )
