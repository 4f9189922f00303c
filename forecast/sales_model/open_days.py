"""The chance that an outlet trades on a day. A regular closure comes again; a refit does not."""

from collections.abc import Sequence
from dataclasses import field
from functools import partial

import numpy as np

from forecast.arrays import Array, group_sums, ratio, repeated_mean
from forecast.frozen import frozen
from forecast.records.days import YEAR
from forecast.records.tables import CLOSED
from forecast.records.takings import LONG_GAP, gaps
from forecast.sales_model.calendar import Calendar, day_of_year, weekday
from forecast.sales_model.history import History

HALF_LIFE = 60  # days in which the weight of a day's being open halves
BY_CHANCE = 1e-3  # a longer gap than is this likely is not just days without a customer
GONE = 28  # days without a sale, after which an outlet has shut
ODD_DAY = 0.02  # one day off in so many is no habit
HOLIDAY_PRIOR = 0.3  # days' worth of belief that a holiday is like the others
SPARSE_PRIOR = 3  # days' worth, that a weekday is like the others at a shop that seldom sells
HABIT = 3  # weeks running, at least, that make a change of opening days
SPARSE = 0.5  # the share of days without a sale, from which a shop seldom sells
LATE = 1.5  # periods without a total, after which an outlet has shut
USUALLY = 0.9  # the chance of opening from which a closed day was meant


@frozen
class OpenDays:
    weekdays: Array  # 7 × outlets: the chance of trading
    yearly: Array  # days of the year × outlets: closed on that date, every year
    shut: Array  # for good
    named: dict[str, Array] = field(default_factory=dict)  # a factor on the chance, by holiday

    @classmethod
    def always(cls, count: int) -> "OpenDays":
        return cls(
            np.ones((7, count), np.float32), np.zeros((YEAR, count), bool), np.zeros(count, bool)
        )

    def on(self, days: Array, calendar: Calendar, outlets: Sequence[str]) -> Array:
        """Days × outlets, whether or not an outlet has shut."""
        chance = self.weekdays[weekday(days)] * ~self.yearly[day_of_year(days)]
        factor = np.ones_like(chance)
        for name, mask in calendar.named(days).items() if self.named else ():
            factor[mask] = np.minimum(factor[mask], self.named.get(name.casefold(), 1))
        return chance * factor * ~calendar.at_outlets(CLOSED, days, outlets)

    def typical(self, outlets: Array, count: int) -> "OpenDays":
        """What these outlets mostly do, for so many new ones."""
        mean = partial(repeated_mean, columns=outlets, count=count)
        named = {name: mean(factor) for name, factor in self.named.items()}
        return OpenDays(mean(self.weekdays), mean(self.yearly) > 0.5, np.zeros(count, bool), named)


def learn_open_days(history: History, known: OpenDays | None = None) -> OpenDays:
    """What is `known` of others stands until an outlet's own days show otherwise."""
    days, traded = history.days, history.traded
    count, gap = len(history.outlets), gaps(traded)
    known = known or OpenDays.always(count)
    since_first = np.maximum.accumulate(traded, axis=0)
    until_last = np.maximum.accumulate(traded[::-1], axis=0)[::-1]
    missed = since_first & ~traded & ~history.calendar.at_outlets(CLOSED, days, history.outlets)
    due = traded | (missed & (gap < GONE))
    idle = np.clip(1 - ratio(traded.sum(axis=0), due.sum(axis=0)), 1e-9, 0.99)
    longest = np.maximum(np.log(BY_CHANCE) / np.log(idle), LONG_GAP)
    gap = np.where(until_last, gap, (~until_last).sum(axis=0))
    # The days that show whether it opens: single days with sales, and short gaps.
    opened = history.daily > 0
    counted = opened | (missed & (gap < longest) & opened.any(axis=0))
    weekdays = _by_weekday(history, opened, counted, idle > SPARSE, known)
    usually = weekdays[weekday(days)]
    holidays = _by_holiday(history, opened, usually * counted, known)

    date, surely = day_of_year(days), (usually > USUALLY) | (gap >= longest)
    closed, reopened, sold = (
        group_sums(own, date, YEAR) for own in (missed & surely, missed & until_last, traded)
    )
    yearly = ((closed >= 2) & (reopened >= 1) | known.yearly) & (sold == 0)
    quiet = (missed & ~until_last & ~yearly[date]).sum(axis=0)
    period = np.ones(count)
    np.maximum.at(period, history.takings.outlet, history.takings.lengths)
    shut = quiet >= np.maximum(np.maximum(GONE, longest), LATE * period)
    return OpenDays(weekdays, yearly, shut | ~traded.any(axis=0), holidays)


def _by_weekday(
    history: History, opened: Array, counted: Array, is_sparse: Array, known: OpenDays
) -> Array:
    days, day = history.days, weekday(history.days)
    holiday = history.calendar.days_off(days)
    recent = (0.5 ** ((history.end - days) / HALF_LIFE) * ~holiday).astype(np.float32)[:, None]
    sums, due = (group_sums(recent * own, day, 7) for own in (opened, counted))
    prior = np.where(is_sparse, SPARSE_PRIOR, 1e-3)
    usual = np.where(is_sparse, ratio(sums.sum(axis=0), due.sum(axis=0), 1), known.weekdays)
    weekdays = (sums + prior * usual) / (due + prior)
    just_once = group_sums(counted & ~opened, day, 7) == 1
    weekdays = np.where(just_once, np.maximum(weekdays, usual), weekdays)
    weekdays = _with_new_habits(weekdays, opened, counted & ~holiday[:, None], day)
    return np.where(weekdays > 1 - ODD_DAY, 1, weekdays).astype(np.float32)


def _by_holiday(
    history: History, opened: Array, expected: Array, known: OpenDays
) -> dict[str, Array]:
    """How often it opened on each, relative to what its weekdays would give."""

    def share(days: Array, prior: float, like: Array | float) -> Array:
        return (opened[days].sum(axis=0) + prior * like) / (expected[days].sum(axis=0) + prior)

    holiday, factors = history.calendar.days_off(history.days), dict(known.named)
    any_holiday = np.minimum(share(holiday, 1, 1), 1)
    for name, days in history.calendar.named(history.days).items():
        like = known.named.get(name.casefold(), any_holiday if holiday[days].any() else 1)
        own = share(days, HOLIDAY_PRIOR, like)
        factors[name.casefold()] = np.where(own > 1 - ODD_DAY, 1, own)
    return factors


def _with_new_habits(weekdays: Array, opened: Array, counted: Array, day: Array) -> Array:
    """A weekday stays open, or closed, once it has been so for longer than chance would give."""
    overall = ratio((opened & counted).sum(axis=0), counted.sum(axis=0), 1)
    weekdays = weekdays.copy()
    for number in range(7):
        due, was_open = counted[day == number][::-1], opened[day == number][::-1]  # latest first
        for state, usual in ((True, overall), (False, 1 - overall)):
            same = due & (was_open == state)
            run = (same & ~np.maximum.accumulate(due & ~same, axis=0)).sum(axis=0)
            before = (same.sum(axis=0) - run + usual) / (due.sum(axis=0) - run + 1)
            weekdays[number, (run >= HABIT) & (before**run < BY_CHANCE)] = state
    return weekdays
