"""A run of days, weeks or months, and where each falls in the calendar."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forecast.arrays import Array
from forecast.model import first_of_month
from forecast.volume.calendar import CLOSED, Calendar, Special, day_of_month, day_of_year, weekday

MONTH = 365.25 / 12
LENGTHS = {"day": 1, "week": 7, "month": MONTH}
IN_A_YEAR = {"day": 365, "week": 52, "month": 12}
HOLIDAY, EVE = "Any holiday on a weekday", "The eve of a holiday"


@dataclass(frozen=True, eq=False)
class Periods:
    kind: str
    edges: Array  # each period's first day, and then the day after the last
    calendar: Calendar
    outlets: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.edges) - 1

    @property
    def starts(self) -> Array:
        return self.edges[:-1]

    @property
    def year(self) -> int:
        return IN_A_YEAR[self.kind]

    @property
    def last_year(self) -> int:
        """Periods back to the same weekday a year ago."""
        return 364 if self.kind == "day" else self.year

    def count(self, days: float) -> int:
        """The periods in about so many days."""
        return round(days / LENGTHS[self.kind])

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.edges)

    @cached_property
    def middles(self) -> Array:
        return (self.edges[:-1] + self.edges[1:] - 1) / 2

    @cached_property
    def weekday(self) -> Array:
        return weekday(self.starts) * (self.kind == "day")

    @cached_property
    def month_day(self) -> Array:
        return day_of_month(self.starts) * (self.kind == "day")

    @cached_property
    def season(self) -> Array:
        """Each period's number within its year."""
        return day_of_year(self.middles.astype(int)) * self.year // 365

    @cached_property
    def _special(self) -> dict[str, Special]:
        days = np.arange(self.edges[0], self.edges[-1] + 1)  # and one more, for the last eve
        found = self.calendar.special(days, self.outlets)
        if self.kind == "day" and self.calendar.country:
            holiday = np.any(
                [days < 0, *(own.when for own in found.values() if own.is_holiday)], axis=0
            )
            eve = np.roll(holiday, -1) & ~np.isin(weekday(days), (4, 5))
            found = {HOLIDAY: Special(holiday & (weekday(days) < 5)), EVE: Special(eve)} | found
        first = self.starts - self.edges[0]

        def by_period(mask: Array) -> Array:
            return np.logical_or.reduceat(mask[:-1], first)

        return {
            name: Special(
                by_period(own.when),
                None if own.where is None else by_period(own.where),
                own.is_holiday,
            )
            for name, own in found.items()
        }

    @cached_property
    def special(self) -> dict[str, Special]:
        return {
            name: own for name, own in self._special.items() if name != CLOSED and own.when.any()
        }

    @cached_property
    def closed(self) -> Array:
        """Periods × outlets, or periods × 1, with a closure among the events."""
        own = self._special.get(CLOSED, Special(np.zeros(len(self), bool)))
        return own.when[:, None] if own.where is None else own.where

    @cached_property
    def ordinary(self) -> Array:
        """With nothing special in them. Nearly every month has something, so all of those are."""
        named = [
            own.when for name, own in self.special.items() if name != EVE and own.where is None
        ]
        return ~np.any([np.zeros(len(self), bool), *named * (self.kind != "month")], axis=0)

    def between(self, first: int, end: int) -> "Periods":
        """Periods in step with these, that cover the days from `first` to before `end`."""
        if self.kind == "month":
            edges = first_of_month(first, np.arange((end - first) // 28 + 3))
        else:
            step = int(LENGTHS[self.kind])
            edges = np.arange(first - (first - self.edges[0]) % step, end + step, step)
        return Periods(
            self.kind, edges[: np.searchsorted(edges, end) + 1], self.calendar, self.outlets
        )

    def by_day(self, rates: Array, first: int, end: int) -> Array:
        """Each period's row, for each of its days from `first` to before `end`."""
        return rates[np.searchsorted(self.edges, np.arange(first, end), "right") - 1]
