"""What each day adds to the log of sales: its weekday, its date, a holiday, or an event.

The chain's effects come from one ridge regression. An outlet departs from them as far as its own
sales show. Deviations below are priors, chosen on four real chains and checked on four others.
"""

from collections.abc import Hashable, Sequence
from dataclasses import field, replace
from functools import partial
from itertools import product

import numpy as np

from forecast.arrays import Array, group_sums, moving_mean, ratio, repeated_mean
from forecast.engine.variances import MEDIAN_TO_DEVIATION
from forecast.frozen import frozen
from forecast.records.days import first_of_month
from forecast.sales_model.calendar import Calendar, day_of_year, weekday
from forecast.sales_model.history import History

HOLIDAY = 0.12
EVENT = 0.3  # that the owner thought worth listing
NEAR_HOLIDAY = 0.035
DATE = 0.012
DAY_OF_MONTH = 0.012
OWN_HOLIDAY = 0.1  # of an outlet, from the chain's
OWN_WEEKDAY = 0.3
ANY_DAY = 0.2  # of a day's sales, where no days show it
LEAST_NOISE = 0.003  # so that sales which never vary still give finite weights
LEAST_SCALE = 0.04  # so that the days on either side of a step are not taken for special dates
SHARED_NOISE = 0.1  # that a day has at every outlet, so that no quiet outlet speaks for all
WEEKDAY_HALF_LIFE = 300  # days
FESTIVE = (0, 1, 44, 356, 357, 358, 359, 363, 364)  # New Year, Valentine's Day and Christmas
RUN_UP = 6  # days before a festival
NEARBY = 8  # days on either side, that a day is compared with
TAILS = 4  # degrees of freedom of Student's t, for odd days and for large effects alike
ROUNDS = 3  # of reweighting; more change nothing
FRIDAY, SATURDAY = 4, 5
AROUND = (-1, 1, 2)  # days ahead on which a holiday falls, for the days beside it
NOISE_PRIOR = 3  # days' worth of belief that an outlet's noise is like the chain's

Feature = tuple[Hashable, ...]  # its kind, and then what tells it from others of that kind


def features(days: Array, calendar: Calendar) -> dict[Feature, tuple[float, Array]]:
    """Each feature's prior deviation, and the mask of its days."""
    wide = np.arange(days[0] - 1, days[-1] + RUN_UP + 1)
    named, off, day = calendar.named(wide), calendar.days_off(wide), weekday(wide)
    found: dict[Feature, tuple[float, Array]] = {}
    if off.any():
        for working in (True, False):
            found["day off", working] = HOLIDAY, off & ((day < SATURDAY) == working)
        for n in range(7):
            found["day off on", n] = NEAR_HOLIDAY, off & (day == n)
        for ahead, midweek in product(AROUND, (True, False)):
            near = np.roll(off, -ahead) & ~off & ((day < FRIDAY) == midweek)
            found["near a day off", ahead, midweek] = NEAR_HOLIDAY, near
    listed = {event.name.casefold() for event in calendar.events}
    for title, mask in named.items():
        name = title.casefold()
        found["name", name] = EVENT if name in listed else HOLIDAY, mask
        for ahead in AROUND:
            found["near", name, ahead] = NEAR_HOLIDAY, np.roll(mask, -ahead) & ~mask & ~off
        run_up = np.any([np.roll(mask, -ahead) for ahead in range(1, RUN_UP)], axis=0)
        found["run-up", name] = NEAR_HOLIDAY, run_up & ~mask
    inside = slice(1, len(days) + 1)
    found = {name: (deviation, mask[inside]) for name, (deviation, mask) in found.items()}
    date = day_of_year(days)
    for n in np.unique(date).tolist():
        found["date", n] = HOLIDAY if n in FESTIVE else DATE, date == n
    # Pay days go by the month's end.
    of_month = np.where(first_of_month(days, 1) == days + 1, 30, days - first_of_month(days))
    for n in range(31):
        found["day of month", n] = DAY_OF_MONTH, of_month == n
    return {name: own for name, own in found.items() if own[1].any()}


@frozen
class DayEffects:
    weekdays: Array  # 7 × outlets
    noise: Array  # each outlet's deviation from day to day, relative to its sales
    chain: dict[Feature, float] = field(default_factory=dict)
    own: dict[Feature, Array] = field(default_factory=dict)  # over outlets, on top of the chain's
    local: dict[str, float] = field(default_factory=dict)  # events at some outlets only

    @classmethod
    def none(cls, count: int) -> "DayEffects":
        return cls(np.zeros((7, count), np.float32), np.full(count, ANY_DAY))

    def on(self, days: Array, calendar: Calendar, outlets: Sequence[str]) -> Array:
        """Days × outlets."""
        total, shared = self.weekdays[weekday(days)], np.zeros(len(days), np.float32)
        for name, (_, mask) in features(days, calendar).items() if self.chain else ():
            shared[mask] += self.chain.get(name, 0)
            if name in self.own:
                total[mask] += self.own[name]
        for event in calendar.local_events:
            effect = self.local.get(event.casefold(), self.chain.get(("name", event.casefold()), 0))
            total += effect * calendar.at_outlets(event, days, outlets)
        return total + shared[:, None]

    def typical(self, outlets: Array, count: int) -> "DayEffects":
        """The mean of some outlets' effects, for so many new ones."""
        mean = partial(repeated_mean, columns=outlets, count=count)
        own = {name: mean(values) for name, values in self.own.items()}
        return replace(self, weekdays=mean(self.weekdays), noise=mean(self.noise), own=own)


def learn_day_effects(history: History, known: DayEffects | None = None) -> DayEffects:
    """With effects that are `known` already, only the outlets' weekdays and noise are updated."""
    count, seen = len(history.outlets), history.daily > 0
    effects = known or DayEffects.none(count)
    if not seen.any():
        return effects
    days, day = history.days, weekday(history.days)
    logs = np.log(history.daily, out=np.zeros_like(history.daily), where=seen)
    recent = (0.5 ** ((history.end - days) / WEEKDAY_HALF_LIFE)).astype(np.float32)[:, None]
    calendar = None if known or len(days) < 2 * NEARBY else _Regression.of(history, seen)
    weights, weekdays = seen.astype(np.float32), effects.weekdays
    special = effects.on(days, history.calendar, history.outlets) - weekdays[day]
    for _ in range(ROUNDS):
        rest = logs - special
        rest -= moving_mean(rest - weekdays[day], weights, NEARBY)
        noise = _noise(rest - _mean_by_weekday(rest, weights, day)[day], seen, effects.noise, known)
        weekdays = _weekdays(rest, weights * recent, day, noise, known)
        rest -= weekdays[day]
        if calendar:
            effects = calendar.solve(logs - weekdays[day], replace(effects, noise=noise))
            before, of_dates = special, replace(effects, weekdays=weekdays * 0)
            special = of_dates.on(days, history.calendar, history.outlets)
            rest -= special - before - moving_mean(special - before, weights, NEARBY)
        weights = (seen * _trust(rest / noise)).astype(np.float32)
    return replace(effects, weekdays=weekdays, noise=noise)


def _trust(deviations: Array) -> Array:
    """The weight of a day that lies so far out, by Student's t."""
    return np.minimum((TAILS + 1) / (TAILS + deviations**2), 1)


def _mean_by_weekday(rest: Array, weights: Array, day: Array) -> Array:
    return ratio(group_sums(rest * weights, day, 7), group_sums(weights, day, 7)).astype(np.float32)


def _noise(rest: Array, seen: Array, usual: Array, known: DayEffects | None) -> Array:
    """An outlet's own, once it has more days than it has weekdays to fit."""
    free = np.maximum(seen.sum(axis=0) - 7, 0)
    squares = (np.minimum(rest**2, 1) * seen).sum(axis=0)
    if not known and free.sum() > 7:
        usual = np.sqrt(squares.sum() / free.sum())
    variance = (squares + NOISE_PRIOR * usual**2) / (free + NOISE_PRIOR)
    return np.sqrt(variance + LEAST_NOISE**2).astype(np.float32)


def _weekdays(
    rest: Array, weights: Array, day: Array, noise: Array, known: DayEffects | None
) -> Array:
    sums, counts = group_sums(rest * weights, day, 7), group_sums(weights, day, 7)
    usual = known.weekdays if known else ratio(sums.sum(axis=1), counts.sum(axis=1))[:, None]
    prior = (noise / OWN_WEEKDAY) ** 2
    weekdays = (sums + prior * usual) / (counts + prior)
    return (weekdays - weekdays.mean(axis=0)).astype(np.float32)


@frozen
class _Regression:
    """Days are set against their neighbours, and so are the features."""

    history: History
    names: list[Feature]
    masks: Array  # days × features
    prior: Array
    variances: Array  # the prior's, widened in place for effects that prove large

    @classmethod
    def of(cls, history: History, seen: Array) -> "_Regression":
        traded = seen.sum(axis=1) > 0
        every = features(history.days, history.calendar)
        found = {name: own for name, own in every.items() if traded[own[1]].any()}
        prior = np.array([deviation for deviation, _ in found.values()]) ** 2
        masks = np.array([mask for _, mask in found.values()], np.float32).T
        return cls(history, list(found), masks, prior, prior.copy())

    def solve(self, logs: Array, effects: DayEffects) -> DayEffects:
        """Each step takes what it explains out of `rest`, which is days × outlets."""
        seen = (self.history.daily > 0).astype(np.float32)
        rest = (logs - moving_mean(logs, seen, NEARBY)) * seen
        local = self._local_events(rest, seen, float(np.mean(effects.noise)))
        chain = self._chain(rest, seen, effects)
        own = self._own_holidays(rest, seen, effects.noise) if seen.shape[1] > 1 else {}
        return replace(effects, chain=chain, own=own, local=local)

    def _local_events(self, rest: Array, seen: Array, noise: float) -> dict[str, float]:
        history, local = self.history, {}
        for name in history.calendar.local_events:
            during = history.calendar.at_outlets(name, history.days, history.outlets) * seen
            during = (during - moving_mean(during, seen, NEARBY)) * seen
            if during.any():
                effect = float((during * rest).sum() / ((during**2).sum() + noise**2 / EVENT**2))
                local[name.casefold()] = effect
                rest -= effect * during
        return local

    def _chain(self, rest: Array, seen: Array, effects: DayEffects) -> dict[Feature, float]:
        precision = 1 / (effects.noise**2 + SHARED_NOISE**2)
        present = seen @ precision
        chain, traded = ratio(rest @ precision, present), present > 0
        masks = self.masks - moving_mean(self.masks, traded.astype(np.float32)[:, None], NEARBY)
        scale = max(MEDIAN_TO_DEVIATION * np.median(np.abs(chain[traded])), LEAST_SCALE)
        trust = np.sqrt(present / present.max())
        if effects.chain:
            earlier = np.array([effects.chain.get(name, 0) for name in self.names])
            trust = trust * _trust((chain - masks @ earlier) / scale)
        weighted = (masks * (trust / scale**2).astype(np.float32)[:, None]).T
        slopes = np.linalg.solve(weighted @ masks + np.diag(1 / self.variances), weighted @ chain)
        self.variances[:] = np.maximum(self.prior, (TAILS * self.prior + slopes**2) / (TAILS + 1))
        rest -= (masks @ slopes).astype(np.float32)[:, None]
        return dict(zip(self.names, slopes.tolist(), strict=True))

    def _own_holidays(self, rest: Array, seen: Array, noise: Array) -> dict[Feature, Array]:
        own = {}
        for n in np.flatnonzero(self.prior >= HOLIDAY**2):
            days = self.masks[:, n] > 0
            worth = seen[days].sum(axis=0) + (noise / OWN_HOLIDAY) ** 2
            own[self.names[n]] = (rest[days] * seen[days]).sum(axis=0) / worth
            rest[days] -= own[self.names[n]]
        return own
