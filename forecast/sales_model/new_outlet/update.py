"""A new outlet is an outlet with a prior. Any sales of its own update that, as any outlet's do."""

from collections.abc import Sequence
from dataclasses import field, replace

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.process import SEASON, Process
from forecast.frozen import frozen
from forecast.records.days import MONTH, WHOLE_WEEKS, YEAR, first_of_month
from forecast.records.tables import CLOSED
from forecast.sales_model.calendar import Calendar, day_of_year, weekday
from forecast.sales_model.day_effects import DayEffects, learn_day_effects
from forecast.sales_model.history import History
from forecast.sales_model.model import CHAIN, OUTLET, Model, outlet_series, paths_of
from forecast.sales_model.observations import Observations, observe
from forecast.sales_model.open_days import OpenDays, learn_open_days
from forecast.sales_model.openings import ANY_OPENING, WORTH, Belief, Prior
from forecast.sales_model.paths import Paths

CITY_LUCK = 0.3  # of a new outlet's variance, that the others in its city have too; assumed
TO_SEE_CLOSURES = 28  # days
OWN_RUSH = 0.25  # the deviation of an opening's lift, once its first sales are in
IN_WEEKS = 91  # days ahead; past them, the level goes by months
USUAL_DAYS = 2 * WHOLE_WEEKS  # so that weekdays and seasons both even out


@frozen
class Experience:
    """What a chain's outlets teach about any new one. The defaults are for a chain with no past."""

    effects: DayEffects = field(default_factory=lambda: DayEffects.none(1))
    open_days: OpenDays | None = None
    season: Array = field(default_factory=lambda: np.zeros(YEAR))
    sizes: Array = field(default_factory=lambda: np.append(np.hypot(CHAIN, OUTLET)[:-1], 1))
    lift: Belief = ANY_OPENING  # of the chain's own openings and other chains' together
    openings: int = 0  # how many are its own

    @classmethod
    def of(cls, model: Model | None) -> "Experience":
        if not model or model.history.end - model.history.start < TO_SEE_CLOSURES:
            return cls()
        sizes = model.sizes.copy()
        sizes[SEASON] = OUTLET[SEASON] if model.knows_season else cls().sizes[SEASON]
        typical = model.effects.typical(model.mature, 1), model.open_days.typical(model.mature, 1)
        return cls(*typical, model.season, sizes, *model.openings)

    @property
    def own_lift(self) -> float:
        """Other chains' opening rush must not lower the cash needed, so it is not counted on."""
        return self.lift.expected - ANY_OPENING.expected * WORTH / (self.openings + WORTH)


@frozen
class NewOutlet:
    name: str
    opens: int
    size: Belief  # of its orders on an average open day, once settled
    count: float = 1  # it may stand for several alike
    site: str = ""  # its name in the sites table, where its till has another


@frozen
class Updated:
    paths: Paths
    settled: Array  # each outlet's orders on an average open day
    days_per_month: Array
    weekdays: Array  # days ahead × outlets: the weekday's factor in the paths
    rush: Array  # and the opening's
    usual: Array  # days from the first opening × outlets: orders, relative to a settled open day

    def on_days(self, given: float, calendar: Calendar, outlets: Sequence[NewOutlet]) -> Paths:
        """With so many trading days in every month, whichever those are; if any are given."""
        if not given:
            return self.paths
        days = np.arange(self.paths.start, self.paths.end)
        is_open = ~calendar.at_outlets(CLOSED, days, [outlet.name for outlet in outlets])
        is_open &= (days[:, None] >= [outlet.opens for outlet in outlets]) & (self.settled > 0)
        part = given / (first_of_month(days, 1) - first_of_month(days))
        return replace(self.paths.scaled(part[:, None] / self.weekdays), chance=is_open * 1.0)


def update(
    known: Experience,
    outlets: Sequence[NewOutlet],
    calendar: Calendar,
    until: int,
    past: History | None,
    lifts: bool,
) -> Updated:
    """`past` has a column for each outlet. If it `lifts`, an opening curve is expected."""
    names, first = [outlet.name for outlet in outlets], min(outlet.opens for outlet in outlets)
    every = np.zeros(1, int), len(outlets)
    effects = known.effects.typical(*every)
    open_days = (known.open_days or OpenDays.always(1)).typical(*every)
    if past:
        effects, open_days = learn_day_effects(past, effects), learn_open_days(past, open_days)
        first = min(first, past.start)
    days = np.arange(first, max(until, first + USUAL_DAYS))
    busy = np.exp(effects.on(days, calendar, names) + known.season[day_of_year(days), None])
    no_closures = replace(calendar, events=tuple(e for e in calendar.events if e.name != CLOSED))
    habit = open_days.on(days[:USUAL_DAYS], no_closures, names)
    busy /= ratio((busy[:USUAL_DAYS] * habit).sum(axis=0), habit.sum(axis=0), 1)
    days, busy = days[: until - first], busy[: until - first]
    chance = open_days.on(days, calendar, names) * (days[:, None] >= [own.opens for own in outlets])

    past = past or History.none(names, calendar, first)
    seen = observe(
        past, busy[past.start - first :], chance[past.start - first :], effects.noise, IN_WEEKS
    )
    runs, level = seen.runs, np.zeros(len(seen.runs.first))
    process, priors = Process(runs, known.sizes), _priors(known, outlets, seen, lifts)
    each = [outlet_series(seen, n, level, prior) for n, prior in enumerate(priors)]
    found = [process.posterior(own, process.explain(own, process.precision(own))) for own in each]
    shut = open_days.shut & seen.has_any
    paths = paths_of(busy, chance * ~shut, effects.noise, runs, level, priors, each, found, None)
    paths = replace(
        paths, shared=CITY_LUCK * paths.own.mean(axis=0), own=(1 - CITY_LUCK) * paths.own
    )

    ahead = slice(past.end - first, None)
    opening = [
        own.opening + (prior.mean(runs) - outlet.size.expected)[runs.past :]
        for own, prior, outlet in zip(found, priors, outlets, strict=True)
    ]
    rush = np.exp(np.array(opening).T[paths.run])
    return Updated(
        paths,
        (paths.when_open / busy[ahead] / rush)[:YEAR].mean(axis=0) * ~shut,
        MONTH * habit.mean(axis=0),
        np.exp(effects.weekdays[weekday(days[ahead])]) / np.exp(effects.weekdays).mean(axis=0),
        rush,
        busy * chance,
    )


def _priors(
    known: Experience, outlets: Sequence[NewOutlet], seen: Observations, lifts: bool
) -> list[Prior]:
    """First weeks above the forecast may be a rush, as at other chains. Weeks on it are no news."""
    others = known.lift.expected - known.own_lift
    priors = []
    for outlet, values in zip(outlets, seen.values.T, strict=True):
        lift = Belief(known.own_lift, float(np.hypot(known.lift.deviation, others)))
        if len(rows := np.flatnonzero(np.isfinite(values))):
            surprise = values[rows[0]] - outlet.size.expected - known.own_lift
            lift = Belief(known.own_lift + float(np.clip(surprise, 0, others)), OWN_RUSH)
        if not lifts:
            lift = Belief(0, OWN_RUSH / 2 if len(rows) else 0)
        priors.append(Prior(outlet.size, lift, outlet.opens))
    return priors
