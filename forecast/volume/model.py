"""Each outlet's sales ahead: its level, the chain's growth, the pattern, and its open days."""

from dataclasses import dataclass

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.smoothing import group_sums, mean, moving_mean
from forecast.volume.closures import Closures, learn_closures
from forecast.volume.history import History
from forecast.volume.openings import Openings, curve, learn_openings
from forecast.volume.pattern import OUTLIER, Pattern, learn_pattern
from forecast.volume.periods import MONTH, Periods

# Days in which a period's weight halves: in the latest level, the usual one, and recent weekdays.
LATEST, USUAL, WEEKDAYS = 7, 30, 21
STEP = 0.8  # of half a year's variance, that a step must explain for what went before to be dropped
RECENT = 400  # days, beyond which nothing bears on a level


@dataclass(frozen=True, eq=False)
class Model:
    """Levels are of the log of a day's sales, without the pattern or an opening's lift."""

    history: History
    pattern: Pattern
    closures: Closures
    openings: Openings
    latest: Array
    usual: Array
    yearly: Array  # the mean of the last year, at today's level
    recent_weekdays: Array
    monthly_noise: Array

    def rates(self, periods: Periods) -> tuple[Array, Array]:
        """Periods × outlets: the sales of a day that is open, and the chance that it is."""
        history, pattern = self.history, self.pattern
        ahead = (periods.middles - history.end + 1).astype(np.float32)[:, None]
        lately = 0.6 * np.exp(-ahead / 20) * np.minimum(1, 0.2 / pattern.noise)
        level = (
            self.usual
            + lately * (self.latest - self.usual)
            + pattern.steady_growth * np.minimum(ahead, 730) / 365
        )
        level += self.recent_weekdays[periods.weekday] * np.exp(-ahead / 30)
        if (new := np.flatnonzero(self.openings.lifts)).size:
            level[:, new] += self.openings.lifts[new] * curve(
                periods.middles[:, None] - history.opened[new], self.openings.fades[new]
            )
        return np.exp(level + pattern.on(periods)), self.closures.chance_open(
            periods
        ) * ~self.closures.shut

    def by_day(self, end: int) -> tuple[Array, Array]:
        """The same for each day from the history's end to before `end`."""
        periods = self.history.periods.between(self.history.end, end)
        rates, chance = self.rates(periods)
        return periods.by_day(rates, self.history.end, end), periods.by_day(
            chance, self.history.end, end
        )


def fit(history: History) -> Model:
    periods, pattern = history.periods, learn_pattern(history)
    age = (history.end - 1 - periods.middles).astype(np.float32)[:, None]
    flat = history.logs - pattern.on(periods) + np.float32(pattern.steady_growth / 365) * age
    monthly_noise = _monthly_noise(history, flat, pattern)
    openings = learn_openings(history, flat, pattern.weights, monthly_noise)
    if (new := np.flatnonzero(openings.lifts)).size:
        flat[:, new] -= openings.lifts[new] * curve(
            periods.middles[:, None] - history.opened[new], openings.fades[new]
        )

    last = len(periods) - 1 - np.argmax(history.known[::-1], axis=0)
    start = max(
        min(len(periods), last[history.known.any(axis=0)].min(initial=len(periods)) + 1)
        - periods.count(RECENT),
        0,
    )
    flat, known, age = flat[start:], history.known[start:].astype(np.float32), age[start:]
    local = moving_mean(flat, pattern.weights[start:], max(periods.count(14), 2))
    cap = OUTLIER * pattern.noise
    rest = np.clip(flat - local, -cap, cap) * known
    flat = local + rest
    own_age = np.maximum(age - age[np.maximum(last - start, 0), 0], 0)
    since = known * _since_last_step(periods, flat, known)
    # A mean of logs is below the log of the mean, which is what adds up to months.
    smear = np.log(mean(np.exp(rest), known) + ~known.any(axis=0))
    latest, usual = (
        mean(flat, since * np.exp2(-own_age / half)) + smear for half in (LATEST, USUAL)
    )

    year = slice(-periods.year, None)
    yearly, open_now = (
        mean(flat[year], since[year]) + smear,
        known[-max(periods.count(28), 2) :].any(axis=0),
    )
    if pattern.season_known and len(periods) > periods.year + periods.count(60):
        yearly += np.median((usual - yearly)[open_now]) if open_now.any() else 0
    if (
        unread := ~history.known.any(axis=0)
    ).any() and not unread.all():  # it has only a part month
        latest[unread] = usual[unread] = yearly[unread] = np.median(usual[~unread])
    return Model(
        history,
        pattern,
        learn_closures(history),
        openings,
        latest,
        usual,
        yearly,
        _recent_weekdays(periods, rest, known * np.exp2(-own_age / WEEKDAYS), pattern.noise),
        monthly_noise,
    )


def _monthly_noise(history: History, flat: Array, pattern: Pattern) -> Array:
    """How far an outlet's month strays: by the chain's monthly changes, and its own noise."""
    size = max(history.periods.count(MONTH), 1)
    months = min(len(flat) // size, 13)
    chance = pattern.noise / np.sqrt(size)
    if months < 3:
        return np.hypot(np.minimum(chance * 2, 0.1), chance)
    weights = pattern.weights[-months * size :].reshape(months, size, -1)
    counts = weights.sum(axis=1)
    means = ratio((flat[-months * size :].reshape(weights.shape) * weights).sum(axis=1), counts)
    whole = np.minimum(counts[1:], counts[:-1]) > 0.4 * size
    change = np.abs(np.diff(means, axis=0))[whole]
    return np.maximum(1.05 * np.median(change) if len(change) else 0.1, chance * (size > 1)) + 0.002


def _since_last_step(periods: Periods, flat: Array, known: Array) -> Array:
    """Weights that drop what went before a clear step, such as a price rise or a refit."""
    size = periods.count(7) or 1
    blocks = min(len(flat) // size, max(periods.count(182) // size, 12))
    if blocks < 6:
        return np.ones(1, np.float32)
    counts = known[-blocks * size :].reshape(blocks, size, -1).sum(axis=1)[::-1]
    sums = (flat * known)[-blocks * size :].reshape(blocks, size, -1).sum(axis=1, dtype=float)[::-1]
    n, total = np.cumsum(counts, axis=0), np.cumsum(sums, axis=0)
    gap = ratio(total, n) - ratio(total[-1] - total, n[-1] - n)
    gain = gap**2 * n * (n[-1] - n) / np.maximum(n[-1], 1) * (n >= 2 * size)
    spread = (counts * (ratio(sums, counts) - ratio(total[-1], n[-1])) ** 2).sum(axis=0)
    kept = np.where(
        gain.max(axis=0) > STEP * spread + 1e-4, (gain.argmax(axis=0) + 1) * size, len(flat)
    )
    return np.where(np.arange(len(flat))[::-1, None] < kept, np.float32(1), np.float32(0.002))


def _recent_weekdays(periods: Periods, rest: Array, weights: Array, noise: Array) -> Array:
    """How recent weekdays have departed from the usual, at the chain and each outlet."""
    if periods.kind != "day":
        return np.zeros((7, len(noise)), np.float32)
    weights = weights * periods.ordinary[-len(rest) :, None]
    sums, counts = (
        group_sums(v, periods.weekday[-len(rest) :], 7) for v in (rest * weights, weights)
    )
    precision = 1 / (noise**2 + 0.1**2)
    shared = np.mean((rest @ precision / precision.sum()) ** 2)
    chain = (sums @ precision / (counts @ precision + (1 + precision.sum() * shared) / 0.03**2))[
        :, None
    ]
    return 0.7 * (chain + (sums - counts * chain) / (counts + (noise / 0.03) ** 2))
