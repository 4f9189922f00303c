"""A chain's sales through time, as the model takes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from forecast.arrays import Array
from forecast.model import DAY, InputError, Note, Site, Takings, as_date
from forecast.names import did_you_mean, key
from forecast.volume.calendar import Calendar
from forecast.volume.periods import Periods

FEWEST = {"day": 14, "week": 4, "month": 3}  # periods
MOST_DAYS = 5 * 366  # older sales say nothing more
SETTLING = 21  # days; an outlet whose sales begin later than the rest's by more has opened


@dataclass(frozen=True, eq=False)
class History:
    periods: Periods
    totals: Array  # periods × outlets; NaN where there is no record
    unusable: Array  # the same shape, or periods × 1: only partly recorded
    opened: Array  # each outlet's first day; NaN if that was before the records

    @property
    def outlets(self) -> tuple[str, ...]:
        return self.periods.outlets

    @property
    def end(self) -> int:
        return int(self.periods.edges[-1])

    @cached_property
    def traded(self) -> Array:
        return np.abs(self.totals) > 0

    @cached_property
    def known(self) -> Array:
        """The periods that show an outlet's demand. A day of net refunds does not."""
        return (self.totals > 0) & ~self.unusable & ~self.periods.closed

    @cached_property
    def logs(self) -> Array:
        """Of a day's sales; 0 where they are not known."""
        rates = (self.totals / self.periods.lengths[:, None]).astype(np.float32)
        return np.log(rates, out=np.zeros_like(rates), where=self.known)

    def before(self, period: int) -> "History":
        periods = replace(self.periods, edges=self.periods.edges[: period + 1])
        opened = np.where(self.opened < periods.edges[-1], self.opened, np.nan)
        return History(periods, self.totals[:period], self.unusable[:period], opened)


def history(
    takings: Takings, measure: str, calendar: Calendar, sites: Sequence[Site] = ()
) -> tuple[History, list[Note]]:
    recent = takings.starts > takings.starts[-1] - MOST_DAYS
    periods = Periods(
        takings.period,
        np.append(takings.starts[recent], takings.ends[-1]),
        calendar,
        takings.outlets,
    )
    totals = getattr(takings, measure)[recent]
    keys = [key(name) for name in takings.outlets]
    first = np.argmax(np.abs(totals) > 0, axis=0)
    opened = np.where(
        periods.starts[first] > periods.edges[0] + SETTLING, periods.starts[first], np.nan
    )
    for site in sites:
        if site.opened is not None and site.opened >= periods.edges[-1]:
            continue
        if key(site.outlet) not in keys and keys != [""]:
            raise InputError(
                f'{site.where}: no outlet "{site.outlet}" has any sales. '
                f"{did_you_mean(site.outlet, takings.outlets)}Correct its name, or delete the row."
            )
        if site.opened is not None and (keys != [""] or len(sites) == 1):
            opened[keys.index(key(site.outlet)) if keys != [""] else 0] = site.opened

    unusable, notes = np.zeros(totals.shape, bool), []
    for end, word in ((0, "first"), (-1, "last")):
        if _is_part(
            totals[:: 1 if end else -1] / periods.lengths[:: 1 if end else -1, None], periods
        ):
            unusable[end] = True
            day = as_date(periods.starts[end] * DAY)
            notes.append(
                Note(
                    f"The {word} {periods.kind} ({day}) is far below its like, and was taken as "
                    f"only partly recorded."
                )
            )
    if periods.kind != "day":  # an outlet seldom opens on a period's first day
        new = np.flatnonzero(opened >= periods.edges[0])
        is_stated = np.isin(
            new,
            [
                keys.index(key(s.outlet))
                for s in sites
                if s.opened is not None and key(s.outlet) in keys
            ],
        )
        unusable[first[new], new] |= ~is_stated | (opened[new] > periods.starts[first[new]])
        opened[new] = np.where(is_stated, opened[new], periods.middles[first[new]])
    return History(periods, totals, unusable, opened), notes


def _is_part(rates: Array, periods: Periods) -> bool:
    """Whether the last period falls further below those before it than any season or chance did."""
    step, year = 7 if periods.kind == "day" else 1, periods.last_year

    def fall(at: int) -> float:
        earlier = rates[max(at - 3 * step, at % step) : at : step]
        both = (rates[at] > 0) & (earlier > 0).any(axis=0)
        return (
            float(
                np.median(
                    np.log(
                        rates[at, both]
                        / np.nanmedian(np.where(earlier > 0, earlier, np.nan)[:, both], axis=0)
                    )
                )
            )
            if both.any()
            else 0.0
        )

    last = len(rates) - 1
    if last < 2 * step or (now := fall(last)) > -0.1:
        return False
    now -= min(fall(last - year), 0) if last - year >= step else 0
    usual = np.median([abs(fall(at)) for at in range(max(last - 20, step), last)])
    return bool(now < -np.clip(4 * usual, 0.1, 0.5))
