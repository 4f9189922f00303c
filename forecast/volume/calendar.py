"""Days, and the holidays and events that fall on them. Days are counted from 1970."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from forecast.arrays import Array
from forecast.model import DAY, Event, InputError, as_date, first_of_month
from forecast.names import did_you_mean, key

CLOSED = "closed"
YEAR = 365
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def weekday(days: Array) -> Array:
    return (days + 3) % 7


def day_of_year(days: Array) -> Array:
    """From 0 to 364: a leap day shares 28 February's, so that every date keeps its number."""
    dates = days.astype("datetime64[D]")
    years = dates.astype("datetime64[Y]")
    number = (dates - years.astype("datetime64[D]")).astype(np.int64)
    return number - ((years.astype(np.int64) % 4 == 2) & (number >= 59))


def day_of_month(days: Array) -> Array:
    """From 0 to 30, which is always the last: pay days go by the month's end."""
    return np.where(first_of_month(days, 1) == days + 1, 30, days - first_of_month(days))


@dataclass(frozen=True, eq=False)
class Special:
    """A holiday or an event, as masks over some days."""

    when: Array
    where: Array | None = None  # days × outlets, if it is not at every outlet
    is_holiday: bool = False


@dataclass(frozen=True, eq=False)
class Calendar:
    country: str = ""
    events: tuple[Event, ...] = ()

    def special(self, days: Array, outlets: Sequence[str]) -> dict[str, Special]:
        """An event with a holiday's name adds days to that holiday."""
        years = range(as_date(days[0] * DAY).year, as_date(days[-1] * DAY).year + 1)
        dated = _holidays(self.country, years) if self.country else {}
        found = {name: Special(np.isin(days, dates), None, True) for name, dates in dated.items()}
        spelled = {key(name): name for name in (CLOSED, *found)}
        keys = np.array([key(name) for name in outlets]) if self.events else np.zeros(0)
        for event in self.events:
            name = spelled.setdefault(key(event.name), event.name)
            during = (days >= event.first) & (days <= event.last)
            before, where = found.get(name, Special(during & False)), None
            if event.outlet or before.where is not None:
                here = (keys == key(event.outlet)) | (not event.outlet)
                where = before.when[:, None] if before.where is None else before.where
                where = where | (during[:, None] & here)
            found[name] = Special(before.when | during, where, before.is_holiday)
        return found


def country_code(name: str, where: str) -> str:
    """From a code or a name, with any region after a hyphen: IN, India, IN-KA."""
    from holidays.registry import COUNTRIES  # only those who name a country need wait for it

    codes = {
        key(spelling): own[1]
        for label, own in COUNTRIES.items()
        for spelling in (label.replace("_", " "), *own)
    }
    country, _, region = (name, "", "") if key(name) in codes else name.rpartition("-")
    if key(country) not in codes:
        known = [label.replace("_", " ").title() for label in COUNTRIES]
        raise InputError(
            f'{where}: "{name}" is not a country. {did_you_mean(name, known)}Give its name, or a '
            f"code such as IN or GB."
        )
    code = f"{codes[key(country)]}-{region.upper()}".rstrip("-")
    try:
        _holidays(code, range(2020, 2021))
    except NotImplementedError:
        raise InputError(
            f'{where}: "{region}" is not a region of {country}. Give the country alone.'
        ) from None
    return code


def _holidays(code: str, years: range) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for year in years:
        for name, day in _year(code, year):
            found.setdefault(name, []).append(day)
    return found


@cache
def _year(code: str, year: int) -> list[tuple[str, int]]:
    import holidays
    from dateutil.easter import easter

    country, _, region = code.partition("-")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of years for which its tables of festivals run out
        own = holidays.country_holidays(
            country, region or ("ENG" if country == "GB" else None), year, language="en_US"
        )
    dated = [
        (re.sub(r" ?\(estimated\)|, estimated", "", n), day)
        for day in own
        for n in own.get_list(day)
    ]
    if any(re.search("Easter|Good Friday", name) for name, _ in dated):
        dated.append(("Easter Sunday", easter(year)))
    return [(name, day.toordinal() - as_date(0).toordinal()) for name, day in dict.fromkeys(dated)]
