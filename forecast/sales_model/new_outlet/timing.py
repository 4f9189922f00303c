"""A plan's calendar months, and its years, which run from the opening day."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from forecast.arrays import Array
from forecast.frozen import frozen
from forecast.records.basics import Setting
from forecast.records.days import MONTH, first_of_month, sums_between
from forecast.settings import Plan, loan_term, months_shown, value_of

LEAST_MONTHS = 36  # are worked out, however few are shown, so that payback does not depend on that


@frozen
class Timing:
    """Arrays are over the months worked out, of which the first are shown."""

    opens: int
    edges: Array  # each month's first day, and the day after the last
    shown: int
    dated: bool  # if not, its days are no real ones

    @classmethod
    def of(cls, plan: Mapping[str, Setting], opens: int | None, traded_until: int = 0) -> "Timing":
        first, shown = opens or 0, months_shown(plan)
        ramp = plan["ramp_up_months"].high + 12 if "ramp_up_months" in plan else 0
        traded = (traded_until - first) / MONTH + 2
        months = int(max(shown, LEAST_MONTHS, loan_term(plan), ramp, traded))
        return cls(first, first_of_month(first, np.arange(months + 1)), shown, opens is not None)

    def __len__(self) -> int:
        return len(self.edges) - 1

    @property
    def starts(self) -> Array:
        if not self.dated:
            return np.full(len(self), None)
        return self.edges[:-1].astype("datetime64[D]").astype(object)

    def month_of(self, days: Array) -> Array:
        return np.searchsorted(self.edges, days, "right") - 1

    def by_month(self, daily: Array, first: int) -> Array:
        """Sums of figures for each day from `first` on."""
        return sums_between(daily, self.edges - first)

    def part_from(self, day: int) -> Array:
        """The part of each month that is not before this day."""
        return np.clip((self.edges[1:] - day) / np.diff(self.edges), 0, 1)

    @cached_property
    def anniversaries(self) -> Array:
        """Up to the first that is past the last month."""
        firsts = first_of_month(self.opens, 12 * np.arange(1, len(self) // 12 + 2))
        return np.minimum(firsts + self.opens - self.edges[0], first_of_month(firsts, 1) - 1)

    @cached_property
    def years(self) -> Array:
        """Years × months: the part of each month's trade that is in each year."""
        since = np.array([np.ones(len(self)), *map(self.part_from, self.anniversaries)])
        parts = since[:-1] - since[1:]
        return parts[parts.any(axis=1)]

    @cached_property
    def years_shown(self) -> Array:
        parts = self.years * (np.arange(len(self)) < self.shown)
        return parts[parts.any(axis=1)]

    @cached_property
    def year_ends(self) -> dict[int, float]:
        """By the month in which a year ends, the part of that month that is left after it."""
        days = self.anniversaries[self.anniversaries <= self.edges[-1]]
        return {
            int(m): float(self.part_from(day)[m])
            for m, day in zip(self.month_of(days - 1), days, strict=True)
        }

    @cached_property
    def year(self) -> Array:
        """Each month's, from 0. A month with an anniversary is between two."""
        return np.arange(len(self.years)) @ self.years


def ramp_up(months: Array, start: Array, month: Array) -> Array:
    """The share of full volume, in equal steps from the start."""
    return np.where(month < months, start + (1 - start) * month / np.maximum(months, 1e-9), 1)


def planned_factor(
    plan: Plan, timing: Timing, days: Array, opened: Array, year_now: float = 0
) -> Array:
    """The ramp-up and the growth that the plan expects on these days, of outlets opened then."""
    month = timing.month_of(days)
    months, start = (np.array(value_of(plan, name)) for name in ("ramp_up_months", "ramp_up_start"))
    growth = (1 + value_of(plan, "growth")) ** (timing.year[month] - year_now)
    return ramp_up(months, start, np.maximum(month - timing.month_of(opened), 0)) * growth
