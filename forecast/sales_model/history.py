"""A chain's sales on one calendar of days, as the model takes them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from forecast.arrays import Array, ratio
from forecast.frozen import frozen
from forecast.names import did_you_mean, key
from forecast.records.basics import InputError, Note, warning
from forecast.records.days import WHOLE_WEEKS, YEAR, date_of
from forecast.records.tables import CLOSED, Site
from forecast.records.takings import Takings
from forecast.sales_model.calendar import Calendar

MOST_DAYS = 4 * WHOLE_WEEKS + 35  # older sales say nothing more
LATE_START = 21  # days; an outlet whose sales begin later than the rest's by more has opened
HANDOVER = 3  # days between one name's last sale and another's first, if it was renamed
ESTABLISHED = 28  # days of sales that an outlet needs, for its end to be taken as a renaming
# A last period is cut short if it falls under this share of its like, and by more than so many
# times the usual change over the last few periods. These were judged from real chains.
PART_OF_DAY, PART_OF_PERIOD, TIMES_USUAL, FEW = 0.5, 0.75, 4, 8
BEFORE, AFTER = (1, 2, 3), (-1, -2, -3)  # the periods that one is set against, counted back


@frozen
class History:
    """Each row of `takings` has something in `values`."""

    takings: Takings
    values: Array  # sales, orders, or what an order brings × the period's days
    calendar: Calendar
    opened: Array  # each outlet's first day; NaN if that was before the records
    start: int
    end: int  # the day after the last
    unusable: Array  # the rows that are only part of their period

    @classmethod
    def none(cls, outlets: Sequence[str], calendar: Calendar, day: int) -> "History":
        """Of outlets that have yet to trade."""
        no_rows, unknown = np.zeros(0, int), np.full(len(outlets), np.nan)
        takings = Takings(tuple(outlets), no_rows, no_rows, no_rows, None, None)
        return cls(takings, np.zeros(0), calendar, unknown, day, day, np.zeros(0, bool))

    @property
    def outlets(self) -> tuple[str, ...]:
        return self.takings.outlets

    @cached_property
    def days(self) -> Array:
        return np.arange(self.start, self.end)

    @cached_property
    def daily(self) -> Array:
        """Days × outlets: the sales of single days. It is 0 where they show no demand."""
        table = np.zeros((self.end - self.start, len(self.outlets)), np.float32)
        rows = (self.takings.lengths == 1) & (self.values > 0) & ~self.unusable
        table[self.takings.first[rows] - self.start, self.takings.outlet[rows]] = self.values[rows]
        return table

    @cached_property
    def longer(self) -> Array:
        """The rows of weeks, months and the like."""
        return np.flatnonzero((self.takings.lengths > 1) & (self.values > 0) & ~self.unusable)

    @cached_property
    def spread(self) -> Array:
        """Days × outlets, with each total spread evenly. NaN is a day with no record."""
        return self.takings.by_day(self.values, self.start, self.end)

    @cached_property
    def traded(self) -> Array:
        return np.abs(self.spread) > 0

    @property
    def is_daily(self) -> bool:
        return bool(self.daily.any())


def _recent(takings: Takings, values: Array, calendar: Calendar) -> History:
    rows = ~np.isnan(values) & (takings.first >= takings.last[~np.isnan(values)].max() - MOST_DAYS)
    periods = takings.outlet[rows], takings.first[rows], takings.last[rows]
    own = Takings(takings.outlets, *periods, None, None)
    unknown, unusable = np.full(len(own.outlets), np.nan), np.zeros(len(own), bool)
    return History(own, values[rows], calendar, unknown, own.start, own.end, unusable)


def bills_history(takings: Takings, calendar: Calendar) -> History:
    """Of what an order brings. It has sales, and counts their orders."""
    assert takings.sales is not None and takings.orders is not None
    bills = np.nan_to_num(ratio(takings.sales, takings.orders, np.nan))
    bills[np.isnan(takings.sales)] = np.nan
    return _recent(takings, bills * takings.lengths, calendar)


def history(
    takings: Takings, values: Array, calendar: Calendar, sites: Sequence[Site] = ()
) -> tuple[History, list[Note]]:
    """Of sales, or of orders."""
    past = _recent(takings, values, calendar)
    _refuse_sales_when_closed(past)
    past, notes = _with_openings(past, sites), []
    if (cut_short := _cut_short(past)).any():
        day = date_of(past.takings.first[cut_short].max())
        text = (
            f"The last period, from {day}, is far below its like, and was taken as only partly "
            "recorded."
        )
        notes.append(warning(text))
        past = replace(past, unusable=past.unusable | cut_short)
    return past, notes


def _refuse_sales_when_closed(past: History) -> None:
    own = past.takings
    for event in (event for event in past.calendar.events if event.name == CLOSED):
        here = np.array([key(event.outlet or name) == key(name) for name in own.outlets])
        during = (own.first >= event.first) & (own.last <= event.last)
        rows = during & here[own.outlet] & (past.values > 0)
        if rows.any():
            row = int(rows.argmax())
            raise InputError(
                f"{event.where}: this closure covers {date_of(own.first[row])}, but "
                f"{own.outlets[own.outlet[row]] or 'the outlet'} had sales then. Correct its "
                "dates, or name the outlet that was closed."
            )


def _with_openings(past: History, sites: Sequence[Site]) -> History:
    """An outlet seldom opens on the first day of a week or a month."""
    own, keys = past.takings, [key(name) for name in past.outlets]
    first = np.full(len(keys), past.end)
    np.minimum.at(first, own.outlet[past.values > 0], own.first[past.values > 0])
    opened = np.where((first > past.start + LATE_START) & (first < past.end), first, np.nan)
    stated, is_unnamed = np.zeros(len(keys), bool), keys == [""]
    for site in (site for site in sites if site.opened is None or site.opened < past.end):
        if key(site.outlet) not in keys and not is_unnamed:
            raise InputError(
                f'{site.where}: no outlet "{site.outlet}" has any sales. '
                f"{did_you_mean(site.outlet, past.outlets)}Correct its name, or delete the row."
            )
        if site.opened is not None and (not is_unnamed or len(sites) == 1):
            n = 0 if is_unnamed else keys.index(key(site.outlet))
            opened[n], stated[n] = min(site.opened, max(first[n], past.start) + YEAR / 12), True
    on_rows = opened[own.outlet]
    opening = (own.first == first[own.outlet]) & (own.lengths > 1) & (on_rows >= own.first)
    known = opening & stated[own.outlet] & (on_rows <= own.last)
    starts, partial = np.where(known, on_rows, own.first).astype(int), opening & ~known
    opened[own.outlet[partial]] = ((own.first + own.last) // 2)[partial]
    return replace(past, takings=replace(own, first=starts), opened=opened, unusable=partial)


def _cut_short(past: History) -> Array:
    """The rows of a last period that falls further than any season or chance did."""
    own = past.takings
    last = (own.last == past.end - 1) & (past.values > 0)
    length = int(own.lengths[last].min(initial=YEAR))
    last &= own.lengths == length
    step, rates = max(length, 7), np.nan_to_num(past.spread[:, own.outlet[last]])

    def level(back: int) -> Array:
        end = len(rates) - back
        return rates[end - length : end].mean(axis=0) if end >= length else np.zeros(rates.shape[1])

    def change(back: int, against: Sequence[int] = BEFORE) -> float:
        now, others = level(back), np.median([level(back + n * step) for n in against], axis=0)
        both = (now > 0) & (others > 0)
        return float(np.median(ratio(now, others)[both])) if both.any() else 1.0

    usual = np.median([abs(np.log(change(n * step))) for n in range(1, FEW + 1)])
    year = WHOLE_WEEKS if length < 4 * 7 else YEAR
    has_earlier = len(rates) >= year + length + 2 * step
    last_year = change(year, BEFORE if has_earlier or length > year / 4 else AFTER)
    part = PART_OF_DAY if length == 1 else PART_OF_PERIOD
    return last & (change(0) / min(last_year, 1) < min(part, np.exp(-TIMES_USUAL * usual)))


def renamed(takings: Takings) -> tuple[Takings, list[Note]]:
    """One outlet stops for good just as another starts: they are one."""
    count, sold = len(takings.outlets), np.nan_to_num(takings.amounts) > 0
    first, last = np.full(count, takings.end), np.full(count, takings.start)
    np.minimum.at(first, takings.outlet[sold], takings.first[sold])
    np.maximum.at(last, takings.outlet[sold], takings.last[sold])
    becomes, notes = np.arange(count), []
    stopped = np.flatnonzero((last < takings.end - 7) & (last - first > ESTABLISHED))
    for old in stopped[np.argsort(-last[stopped])]:
        heirs = np.flatnonzero((first > last[old]) & (first <= last[old] + HANDOVER))
        stops_alone = np.count_nonzero(np.abs(last[stopped] - last[old]) < HANDOVER) == 1
        if len(heirs) == 1 and stops_alone and takings.lengths[takings.outlet == old].max() == 1:
            becomes[old] = becomes[heirs[0]]
            was, now = takings.outlets[old], takings.outlets[heirs[0]]
            text = f"{was} stops just as {now} starts, so they are taken as one outlet."
            notes.append(warning(text))
    if not notes:
        return takings, []
    return replace(takings, outlet=becomes[takings.outlet]).take(np.arange(len(takings))), notes
