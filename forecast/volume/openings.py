"""How a new outlet's sales settle: a lift on the log scale, which fades."""

from dataclasses import dataclass

import numpy as np

from forecast.arrays import Array
from forecast.engine.smoothing import mean
from forecast.volume.history import History
from forecast.volume.periods import MONTH

# Days in which the lift may fall to 1/e: a supermarket's rush is over in weeks, a restaurant's not.
FADES = np.array([14, 40, 3 * MONTH])
USUALLY = np.array([6.0, 6.0, 0.0])  # the evidence against each to begin with, as -2 log odds
PERSISTENT = 2.5  # a new outlet's months stray this many times as far as a settled one's
WORTH = 4  # of the chain's own openings, that the general prior counts for
SIZES = 0.6  # the deviation of outlets' log sizes, where a chain has too few to show it


def curve(age: Array, fade: Array | float) -> Array:
    """The share of the lift that is left so many days after opening."""
    return np.nan_to_num(np.exp(-np.maximum(age, 0) / fade))


def likeliest_fade(against: Array) -> Array:
    """From the evidence against each of FADES, which is the last axis."""
    odds = np.exp((against.min(axis=-1, keepdims=True) - against) / 2)
    return np.exp(odds @ np.log(FADES) / odds.sum(axis=-1))


@dataclass(frozen=True)
class Belief:
    """Of a figure on the log scale."""

    expected: float
    deviation: float


GENERAL = Belief(0.5, 0.35)  # the lift of real restaurants' openings


@dataclass(frozen=True, eq=False)
class Openings:
    lifts: Array  # of each outlet; 0 if it opened before the records
    deviations: Array
    count: int  # of the openings that are old enough to learn from
    own: Belief  # for an outlet that has yet to open: the chain's openings alone move it from 0
    general: Belief  # for reading an outlet's first weeks
    fades: Array  # of each outlet
    against: Array  # the chain's evidence against each of FADES


@dataclass(frozen=True, eq=False)
class Settled:
    level: Array
    lift: Array
    level_deviation: Array
    lift_deviation: Array
    trade_off: Array  # how the lift moves if the level proves higher


def settle(
    flat: Array, weights: Array, fading: Array, noise: Array, lift: Belief, size: Belief | None
) -> Settled:
    """Each column's settled level and its lift, from both priors and its sales.

    `weights` are in months, and `noise` is one month's deviation.
    """
    weights = weights / noise**2
    n, c, cc = (
        weights.sum(axis=0),
        (weights * fading).sum(axis=0),
        (weights * fading**2).sum(axis=0),
    )
    y, cy = (weights * flat).sum(axis=0), (weights * fading * flat).sum(axis=0)
    expected, on_size, on_lift = (
        size.expected if size else 0,
        1 / size.deviation**2 if size else 1e-9,
        1 / lift.deviation**2,
    )
    a, b = np.full(len(n), on_size), np.full(len(n), on_lift)
    for _ in range(4):  # a prior that the sales contradict gives way, as Student's t does
        determinant = (n + a) * (cc + b) - c**2
        top, bottom = y + a * expected, cy + b * lift.expected
        level, lifted = (
            (top * (cc + b) - bottom * c) / determinant,
            (bottom * (n + a) - top * c) / determinant,
        )
        a = on_size * np.minimum(1, 5 / (4 + on_size * (level - expected) ** 2))
        b = on_lift * np.minimum(1, 5 / (4 + on_lift * (lifted - lift.expected) ** 2))
    return Settled(
        level,
        lifted,
        np.sqrt((cc + b) / determinant),
        np.sqrt((n + a) / determinant),
        -c / (cc + b),
    )


def evidence_against(flat: Array, weights: Array, age: Array, noise: Array) -> Array:
    """Outlets × FADES: how much worse than the best each one fits the outlet's sales."""
    misfits = []
    for fade in FADES:
        fitted = settle(flat, weights, curve(age, fade), noise, Belief(0, 1), None)
        rest = flat - fitted.level - fitted.lift * curve(age, fade)
        misfits.append((weights * rest**2).sum(axis=0) / noise**2 + fitted.lift**2)
    return np.asarray(misfits - np.min(misfits, axis=0)).T


def spread_of(sizes: Array) -> Belief | None:
    """The middle and the spread of some outlets' log sizes, which one odd outlet cannot move."""
    if len(sizes) < 3:
        return None
    middle = float(np.median(sizes))
    apart = 1.48 * float(np.median(np.abs(sizes - middle)))
    return Belief(middle, float(np.sqrt((len(sizes) * apart**2 + 3 * SIZES**2) / (len(sizes) + 3))))


def learn_openings(history: History, flat: Array, weights: Array, monthly_noise: Array) -> Openings:
    """`flat` has the log sales without their pattern."""
    lifts, deviations = np.zeros((2, len(history.outlets)))
    general, periods = GENERAL, history.periods
    new = np.flatnonzero(history.opened > periods.edges[0] - 180)
    fades = np.full(len(lifts), likeliest_fade(USUALLY))
    if not len(new):
        unknown = Belief(0, float(np.hypot(GENERAL.expected, GENERAL.deviation)))
        return Openings(lifts, deviations, 0, unknown, general, fades, USUALLY)
    age = periods.middles[:, None] - history.opened[new]
    months = weights[:, new] * (age < 400) * (periods.lengths / MONTH)[:, None]
    noise = monthly_noise[new] * PERSISTENT
    each = evidence_against(flat[:, new], months * (age < 200), age, noise)
    against = USUALLY + np.minimum(each, 6).sum(axis=0)  # so that no one outlet decides for all
    fades[new] = likeliest_fade(against + np.maximum(each - 6, 0))
    fading = curve(age, fades[new])
    alone = settle(flat[:, new], months, fading, noise, Belief(0, 2), None).lift
    seen = alone[(months.sum(axis=0) >= 4) & ((months * (age < 75)).sum(axis=0) >= 0.7)]
    count, middle = len(seen), float(np.median(seen)) if len(seen) else 0.0
    trust = count / (count + WORTH)
    apart = 1.48 * float(np.median(np.abs(seen - middle))) if count > 2 else GENERAL.deviation
    deviation = float(np.sqrt(trust * apart**2 + (1 - trust) * GENERAL.deviation**2))
    general = Belief(trust * middle + (1 - trust) * GENERAL.expected, deviation)
    own = Belief(trust * middle, float(np.hypot(deviation, (1 - trust) * GENERAL.expected)))

    last_year = slice(-periods.year, None)
    mature = ~(history.opened > history.end - 365) & (weights[last_year].sum(axis=0) > 0)
    size = spread_of(mean(flat[last_year], weights[last_year])[mature])
    settled = settle(flat[:, new], months, fading, noise, general, size)
    lifts[new], deviations[new] = settled.lift, settled.lift_deviation
    return Openings(lifts, deviations, count, own, general, fades, against)
