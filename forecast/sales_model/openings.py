"""What is expected of a new outlet: its size once settled, and a lift at first, which fades."""

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.process import ANY_LEVEL, Runs, Term
from forecast.engine.variances import MEDIAN_TO_DEVIATION
from forecast.frozen import frozen
from forecast.sales_model.observations import Observations

QUICK, FADE, SLOW = 14, 91, 240  # days in which each part of a lift falls to 1/e
QUICK_LIFT, SLOW_LIFT = 0.3, 0.15  # their deviations; the middle one is the lift proper
WORTH = 4  # of the chain's own openings, that other chains' count for
ANY_SIZE = 0.6  # the deviation of outlets' log sizes, where a chain has too few to show it
FEWEST = 3  # outlets that show a spread; ANY_SIZE counts for as many
SURPRISE = 2  # deviations from a prior, past which it gives way
YOUNG, SETTLING = 60, 120  # days of age that its records must span, to show an outlet's lift
OLD = 400  # days, after which they say no more about it


@frozen
class Belief:
    """Of a figure on the log scale."""

    expected: float
    deviation: float


ANY_OPENING = Belief(0.5, 0.35)  # the lift of 47 Texan restaurants' openings


def fading(runs: Runs, opened: float, days: float) -> Array:
    """The share of a lift that is left, on average, in each run."""
    first, end = (np.maximum(day - opened, 0) for day in (runs.first, runs.end))
    return ratio(days * (np.exp(-first / days) - np.exp(-end / days)), end - first, 1)


@frozen
class Prior:
    size: Belief | None
    lift: Belief
    opened: float  # NaN if that was before the records

    def mean(self, runs: Runs) -> Array:
        level = np.full(len(runs.first), self.size.expected if self.size else 0.0)
        if np.isnan(self.opened):
            return level
        return level + self.lift.expected * fading(runs, self.opened, FADE)

    def terms(self, runs: Runs, gaps: Array | None = None) -> list[Term]:
        """`gaps` are the latest sales, less the mean. A prior that they contradict gives way."""
        variance = self.size.deviation**2 if self.size else ANY_LEVEL
        if gaps is not None and len(gaps):
            variance = max(variance, (gaps.mean() / SURPRISE) ** 2)
        terms = [Term("level", np.ones(len(runs.first)), variance)]
        if np.isnan(self.opened):
            return terms
        scale = self.lift.deviation / ANY_OPENING.deviation
        sizes = {FADE: self.lift.deviation, QUICK: QUICK_LIFT * scale, SLOW: SLOW_LIFT * scale}
        for days, size in sizes.items():
            terms.append(Term("opening", fading(runs, self.opened, days), size**2))
        return terms


def _middle_and_spread(values: Array) -> tuple[float, float]:
    middle = float(np.median(values))
    return middle, MEDIAN_TO_DEVIATION * float(np.median(np.abs(values - middle)))


def spread_of(sizes: Array) -> Belief | None:
    """The middle and the spread of some outlets' log sizes, which one odd outlet cannot move."""
    if len(sizes) < FEWEST:
        return None
    middle, apart = _middle_and_spread(sizes)
    variance = (len(sizes) * apart**2 + FEWEST * ANY_SIZE**2) / (len(sizes) + FEWEST)
    return Belief(middle, float(np.sqrt(variance)))


def learn_openings(seen: Observations, level: Array, opened: Array) -> tuple[Belief, int]:
    """The lift to expect, from the chain's openings and other chains'; and how many it has."""
    runs, lifts = seen.runs, []
    for outlet in np.flatnonzero(np.isfinite(opened)):
        age = runs.middle[: runs.past] - opened[outlet]
        rows = np.flatnonzero(np.isfinite(seen.values[:, outlet]) & (age < OLD))
        if len(rows) > 2 and age[rows[0]] < YOUNG and age[rows[-1]] > SETTLING:
            curve = fading(runs, opened[outlet], FADE)[rows]
            curve -= curve.mean()
            lifts.append(curve @ (seen.values[rows, outlet] - level[rows]) / (curve @ curve))
    if not lifts:
        return ANY_OPENING, 0
    trust, (middle, apart) = len(lifts) / (len(lifts) + WORTH), _middle_and_spread(np.array(lifts))
    if len(lifts) < FEWEST:
        apart = ANY_OPENING.deviation
    deviation = np.sqrt(trust * apart**2 + (1 - trust) * ANY_OPENING.deviation**2)
    return Belief(trust * middle + (1 - trust) * ANY_OPENING.expected, float(deviation)), len(lifts)
