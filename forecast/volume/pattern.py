"""What repeats in a chain's sales: weekdays, pay days, holidays and the season.

All are on the log scale. An outlet has the chain's pattern, and departs from it as far as its own
sales show. The last axis of a matrix is over outlets.
"""

from dataclasses import dataclass, replace

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.smoothing import group_sums, mean, moving_mean, moving_sum
from forecast.volume.history import History
from forecast.volume.periods import EVE, HOLIDAY, Periods

OUTLIER = 2.5  # deviations, past which a period counts for less
NEARBY = 14  # days on either side, that a day is compared with
WEEKDAYS_FADE = 400  # days in which the weight of a weekday's sales halves
ONE_YEAR = 0.7  # how much of one year's ups and downs is expected to come again
# How far, before any sales are seen, these are expected to be from nothing.
FESTIVAL, OWN_SEASON, OWN_PAY_DAYS, SEASONAL_WEEKDAYS = 0.15, 0.2, 0.5, 0.033


@dataclass(frozen=True, eq=False)
class Pattern:
    weekdays: Array  # 7 × outlets
    month_days: Array  # 31 × outlets
    season: Array  # periods of the year × outlets
    seasonal_weekdays: Array  # periods of the year × 7
    special: dict[str, Array]
    season_known: bool
    growth: float  # over the last year
    steady_growth: float  # the part of that which is expected to go on
    noise: Array  # of one period at each outlet
    weights: Array  # periods × outlets: 1, less for an outlier, and 0 if unknown

    def shared(self, outlets: Array) -> "Pattern":
        """The mean of these outlets' patterns, as that of one."""
        weekdays, month_days, season = (
            v[:, outlets].mean(axis=1, keepdims=True)
            for v in (self.weekdays, self.month_days, self.season)
        )
        special = {
            name: effect[outlets].mean(keepdims=True) for name, effect in self.special.items()
        }
        return replace(
            self, weekdays=weekdays, month_days=month_days, season=season, special=special
        )

    def on(self, periods: Periods) -> Array:
        total = self.weekdays[periods.weekday] + self.month_days[periods.month_day]
        total += self.season[periods.season]
        total += self.seasonal_weekdays[periods.season, periods.weekday][:, None]
        for name, own in periods.special.items():
            if name in self.special:
                total[own.when] += self.special[name] * (
                    1 if own.where is None else own.where[own.when]
                )
        return total


def learn_pattern(history: History) -> Pattern:
    periods, known = history.periods, history.known.astype(np.float32)
    nearby = max(periods.count(NEARBY), 2)
    weekdays, noise, weights = _weekdays(periods, history.logs, known, nearby)
    flat = history.logs - weekdays[periods.weekday]
    special = _local_events(periods, flat, known)

    # The chain's path is what its outlets share. A new outlet's rush is no part of it.
    settled = (
        ~(periods.middles[:, None] < history.opened + 180)
        if np.isnan(history.opened).any()
        else True
    )
    say, trusted = (
        known * (0.02 + 0.98 * np.float32(settled)),
        weights * (0.02 + 0.98 * np.float32(settled)),
    )
    precision = 1 / (noise**2 + 0.1**2)
    level, seen = mean(flat, trusted), say @ precision
    for _ in range(3):
        path = ratio((flat * say) @ precision - say @ (level * precision), seen)
        level = mean(flat, trusted) - path @ trusted / (trusted.sum(axis=0) + 1e-9)
    own = flat - path[:, None].astype(np.float32) - level.astype(np.float32)
    own_rest = own - moving_mean(own, weights, nearby)
    seen = seen / seen.max()
    sure = (seen + trusted @ precision / (trusted @ precision).max()) / 2

    rest = path - _ordinary_level(path, sure * periods.ordinary, periods)
    variance = float(1.25 * mean(np.abs(rest), seen)) ** 2 + 1e-8  # of the chain's periods
    if periods.kind != "day":  # most of that is then the season itself
        outlets = known.sum() / max(np.count_nonzero(seen), 1)
        apart = float(1.25 * np.abs(own_rest * known).sum() / known.sum()) ** 2 / max(
            outlets - 1, 1
        )
        variance = min(variance / 2, apart + 0.02**2) if outlets >= 3 else variance / 2
    if periods.kind != "month":
        special |= _holidays(periods, path, rest, own_rest, seen, known, variance)
    month_days = _month_days(periods, rest, sure, variance)
    shared = month_days[periods.month_day]
    path -= shared
    follows = (shared @ (own_rest * weights)) / (shared**2 @ weights + (noise / OWN_PAY_DAYS) ** 2)

    trend, growth, steady = _trend(periods, path, sure)
    season = _season(periods, path - trend, seen, sure, variance)
    left = path - trend - season[periods.season]
    if periods.kind == "month":  # only a festival that moves can be told from the season
        special |= _holidays(periods, path, left, own_rest * 0, seen, known, variance)
    return Pattern(
        weekdays=weekdays,
        month_days=np.outer(month_days, 1 + follows).astype(np.float32),
        season=(season[:, None] + _own_seasons(periods, own, trusted, noise)).astype(np.float32),
        seasonal_weekdays=_seasonal_weekdays(periods, left, sure, variance),
        special=special,
        season_known=len(periods) >= periods.year,
        growth=growth,
        steady_growth=steady,
        noise=noise,
        weights=weights,
    )


def _weekdays(
    periods: Periods, logs: Array, known: Array, nearby: int
) -> tuple[Array, Array, Array]:
    """Each outlet's weekdays, its noise, and its periods' weights."""
    day, weights = periods.weekday, known
    usual = (0.05 + 0.95 * periods.ordinary).astype(np.float32)[:, None]
    recent = (0.5 ** ((periods.edges[-1] - periods.middles) / WEEKDAYS_FADE)).astype(np.float32)[
        :, None
    ]
    weekdays = np.zeros((7, logs.shape[1]), np.float32)
    for _ in range(2):
        weights = weights * usual
        rest = logs - moving_mean(logs - weekdays[day], weights, nearby)
        weights *= recent
        sums, counts = group_sums(rest * weights, day, 7), group_sums(weights, day, 7)
        own, chain = ratio(sums, counts), ratio(sums.sum(axis=1), counts.sum(axis=1))[:, None]
        rest = np.abs(rest - own.astype(np.float32)[day])
        typical = (rest * known).sum() / max(known.sum(), 1)
        noise = (
            1.25 * (mean(rest, known, 3) + 3 * typical / (known.sum(axis=0) + 3)) + 0.005
        ).astype(np.float32)
        apart = ((own - chain) ** 2 * counts - noise**2 * (counts > 1)).sum() / max(counts.sum(), 1)
        prior = noise**2 / max(apart, 0.03**2)
        weekdays = ((sums + prior * chain) / (counts + prior) * (periods.kind == "day")).astype(
            np.float32
        )
        weights = known * np.minimum(1, OUTLIER * noise / (rest + 1e-9)) ** 2
    return weekdays, noise, weights


def _ordinary_level(values: Array, weights: Array, periods: Periods) -> Array:
    """The mean of the ordinary periods nearby; in a long event, of those farther off."""
    near, far = (max(periods.count(days), 2) for days in (NEARBY, 90))
    fallback = moving_mean(values, weights, far)
    return (moving_sum(values * weights, near) + 0.1 * fallback) / (moving_sum(weights, near) + 0.1)


def _local_events(periods: Periods, flat: Array, known: Array) -> dict[str, Array]:
    """The effects of events at some outlets only, which are taken out of `flat`."""
    effects = {}
    for name, own in periods.special.items():
        if own.where is not None and (during := own.where * known).any():
            rest = flat - _ordinary_level(flat, known * ~own.where, periods)
            effects[name] = np.full(flat.shape[1], (rest * during).sum() / (during.sum() + 0.2))
            flat -= own.where * effects[name]
    return effects


def _holidays(
    periods: Periods,
    path: Array,
    rest: Array,
    own_rest: Array,
    seen: Array,
    known: Array,
    variance: float,
) -> dict[str, Array]:
    """Each one's effect on top of those before it, which is taken out of the path and the rests."""
    effects = {}
    for name, own in periods.special.items():
        when = own.when & (seen > 0)
        if own.where is None and (times := seen[when].sum()):
            if name in (HOLIDAY, EVE):
                effect = np.median(rest[when]) * times / (times + 2)
            else:
                found = float(mean(rest[when], seen[when]))
                effect = (
                    found
                    * times
                    / (times + variance / max(FESTIVAL**2, found**2 - variance / times))
                )
            apart = mean(own_rest[when], known[when], 1.5)
            effects[name] = effect + apart
            path[when] -= effect
            rest[when] -= effect
            own_rest[when] -= apart
    return effects


def _month_days(periods: Periods, rest: Array, sure: Array, variance: float) -> Array:
    if periods.kind != "day" or len(periods) <= 120:
        return np.zeros(31)
    count = np.bincount(periods.month_day, sure, 31) + 1e-9
    found = np.bincount(periods.month_day, rest * sure, 31) / count
    real = max(np.mean(found**2 - variance / count * (count > 0.5)), 0)
    return found * real / (real + variance / count)


def _trend(periods: Periods, path: Array, sure: Array) -> tuple[Array, float, float]:
    """The path without its season, the last year's growth, and the part expected to go on."""
    lag, year, count = periods.last_year, periods.year, len(periods)
    both, change = sure[lag:] * sure[:-lag], path[lag:] - path[:-lag]
    if count <= year + periods.count(NEARBY) or not both[-year:].any():
        return np.full(count, mean(path, sure)), 0.0, 0.0
    shown = min(np.count_nonzero(both[-year:]) / periods.count(90), 1)
    first, last = (
        float(mean(change[part], both[part])) for part in (slice(year), slice(-year, None))
    )
    wobble = mean((moving_mean(change, both, periods.count(15))[-year:] - last) ** 2, both[-year:])
    # The mean of a whole year has no season in it. At the ends, it goes on at the rate of growth.
    half, number = year // 2, np.arange(count)
    trend = moving_mean(path, sure + 1e-2 * (sure > 0), half)
    if periods.kind != "day":  # an even number of periods: the two ends count as halves
        trend = (trend * (year + 1) + moving_mean(path, sure, half - 1) * (year - 1)) / (2 * year)
    inside = np.clip(number, half, max(count - half - 1, half))
    trend = trend[inside] + shown * np.where(number < half, first, last) * (number - inside) / year
    growth = shown * last
    return trend, last, 0.9 * growth**3 / float(growth**2 + 0.08**2 + wobble)


def _season(periods: Periods, path: Array, seen: Array, sure: Array, variance: float) -> Array:
    """Broad swells, then fine ones, as far as they repeat; then single periods that stand out."""
    year, slot, season = periods.year, periods.season, np.zeros(periods.year)

    def folded(weights: Array) -> tuple[Array, Array]:
        return np.bincount(slot, (path - season[slot]) * weights, year), np.bincount(
            slot, weights, year
        )

    years = len(periods) / year
    for reach in dict.fromkeys((periods.count(7), periods.count(3))) if years >= 1 else ():
        sums, counts = (
            moving_sum(moving_sum(v, reach, True), reach // 2, True) for v in folded(sure)
        )
        swell = moving_mean(path - season[slot], sure, reach)
        size = max(float(mean(swell**2, sure)), 1e-9)
        repeats = ONE_YEAR * max(0, 1 - variance / (2 * reach + 1) / size)
        if years > 1.33:
            repeats = float(
                np.clip(mean(swell[year:] * swell[:-year], sure[year:] * sure[:-year]) / size, 0, 1)
            )
        season += (
            repeats
            * years
            / (repeats * years + 1 - repeats)
            * ratio(sums, counts * (counts > 1e-3))
        )
    sums, counts = folded(seen)
    excess = np.maximum(ratio(sums**2, counts) - 4 * variance, 0)
    stands_out = years >= 1 or (periods.kind == "day" and years > 0.3)
    return season + stands_out * ratio(sums, counts) * excess / (excess + 2 * variance)


def _own_seasons(periods: Periods, own: Array, weights: Array, noise: Array) -> Array:
    year, years = periods.year, len(periods) / periods.year
    if years <= 1 or own.shape[1] == 1:
        return np.zeros((year, own.shape[1]))
    apart = own - moving_mean(own, weights, year // 2)
    sums, counts = (
        moving_sum(group_sums(v, periods.season, year), periods.count(10), True)
        for v in (apart * weights, weights)
    )
    whole = weights.sum(axis=0) > 0.65 * year
    return sums / (np.maximum(counts, 0) + (noise / OWN_SEASON) ** 2) * 0.5 ** (1 / years) * whole


def _seasonal_weekdays(periods: Periods, left: Array, sure: Array, variance: float) -> Array:
    """Weekends may matter less in summer, say."""
    if periods.kind != "day" or len(periods) <= periods.year:
        return np.zeros((periods.year, 7))
    left = np.clip(left, -3 * variance**0.5, 3 * variance**0.5)
    left, weights = left - moving_mean(left, sure, 7), sure * periods.ordinary
    sums, counts = (
        moving_sum(
            np.bincount(periods.season * 7 + periods.weekday, v, 365 * 7).reshape(-1, 7), 24, True
        )
        for v in (left * weights, weights)
    )
    return 1.2 * sums / (counts + variance / SEASONAL_WEEKDAYS**2)
