"""A new outlet's days: which it is open, and how the season and the calendar weigh each."""

from dataclasses import dataclass, replace

import numpy as np

from forecast.arrays import Array
from forecast.model import City
from forecast.opening.size import mature
from forecast.volume.calendar import CLOSED, Calendar, country_code
from forecast.volume.chain import Chain
from forecast.volume.model import Model
from forecast.volume.periods import MONTH, Periods

PLAIN_MONTH = 30  # trading days, where the source does not show its own
TO_SEE_CLOSURES = 28  # days


@dataclass(frozen=True, eq=False)
class Schedule:
    """Arrays are over the days from `first` on."""

    first: int
    busy: Array  # an open day's sales, relative to the year's average open day
    seasonal: Array  # the same, without the weekdays
    chance: Array  # of being open
    not_closed: Array  # by an event
    days_per_month: float
    follows_calendar: bool  # a month has its own number of trading days


def calendar_of(chain: Chain, target: City) -> Calendar:
    """The target's own, with the source's festivals but not its closures."""
    stated = target.plan.get("country")
    shared = (e for e in chain.calendar.events if not e.outlet and e.name.casefold() != CLOSED)
    events = (*shared, *(replace(event, outlet="") for event in target.events))
    return Calendar(
        country_code(stated.text, stated.where) if stated else chain.calendar.country, events
    )


def schedule(model: Model | None, calendar: Calendar, first: int, end: int) -> Schedule:
    not_closed = ~Periods("day", np.arange(first, end + 1), calendar, ("",)).closed[:, 0]
    if not model or model.history.end - model.history.periods.edges[0] < TO_SEE_CLOSURES:
        one = np.ones(end - first)
        return Schedule(first, one, one, one * not_closed, not_closed, PLAIN_MONTH, False)
    outlets, own = mature(model), replace(model.history.periods, calendar=calendar, outlets=("",))
    pattern, closures = model.pattern.shared(outlets), model.closures.shared(outlets)

    def by_day(first: int, end: int) -> tuple[Array, Array, Array]:
        periods = own.between(first, end)
        logs = pattern.on(periods)
        parts = (
            np.exp(logs),
            np.exp(logs - pattern.weekdays[periods.weekday]),
            closures.chance_open(periods, events=False),
        )
        busy, seasonal, chance = (
            periods.by_day(part[:, 0], first, end).astype(float) for part in parts
        )
        return busy, seasonal, chance

    busy, seasonal, chance = by_day(first, max(end, first + 728))
    usual = slice(728)  # whole weeks, and all but whole years
    days = slice(end - first)
    open_days = max(chance[usual].sum(), 1e-9)
    return Schedule(
        first,
        busy[days] / (busy[usual] @ chance[usual] / open_days),
        seasonal[days] / seasonal[usual].mean(),
        chance[days] * not_closed,
        not_closed,
        MONTH * open_days / 728,
        True,
    )
