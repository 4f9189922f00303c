"""Days, and the holidays and events that fall on them. Days are counted from 1970."""

import re
import warnings
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from forecast.arrays import Array
from forecast.frozen import frozen
from forecast.names import did_you_mean, key, listed
from forecast.records.basics import InputError, Note, warning
from forecast.records.days import date_of
from forecast.records.tables import CLOSED, Event

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# What people call a place, where the holidays package calls it something else.
PLACES = {"uae": "AE", "britain": "GB", "great britain": "GB", "america": "US", "korea": "KR"}
PLACES |= {name: f"GB-{name}" for name in ("england", "scotland", "wales", "northern ireland")}
FESTIVALS = ("optional", "unofficial")  # the package's categories for days that are not days off
LACKING = 0.6  # of the fullest year's holidays, under which a year's dates have run out
# Days from Easter Sunday. Which Easter a country keeps shows in these.
EASTER = {"Good Friday": -2, "Great Friday": -2, "Easter Monday": 1}


def weekday(days: Array) -> Array:
    return (days + 3) % 7


def month_of_year(days: Array) -> Array:
    return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) % 12


def day_of_year(days: Array) -> Array:
    """From 0 to 364: a leap day shares 28 February's, so that every date keeps its number."""
    dates = days.astype("datetime64[D]")
    years = dates.astype("datetime64[Y]")
    number = (dates - years.astype("datetime64[D]")).astype(np.int64)
    return number - ((years.astype(np.int64) % 4 == 2) & (number >= 59))


@frozen
class Calendar:
    country: str = ""
    events: tuple[Event, ...] = ()

    def _holidays(self, days: Array) -> list[tuple[str, int, bool]]:
        years = range(date_of(days[0]).year, date_of(days[-1]).year + 1)
        return [own for year in years for own in _year(self.country, year)] if self.country else []

    def days_off(self, days: Array) -> Array:
        return np.isin(days, [day for _, day, is_public in self._holidays(days) if is_public])

    def named(self, days: Array) -> dict[str, Array]:
        """Each holiday's days, and each event's at every outlet. Days must be in a run."""
        found: dict[str, Array] = {}
        spelled: dict[str, str] = {}
        spans = [(name, day, day) for name, day, _ in self._holidays(days)]
        everywhere = (event for event in self.events if not event.outlet and event.name != CLOSED)
        spans += [(event.name, event.first, event.last) for event in everywhere]
        for name, first, last in spans:
            if last >= days[0] and first <= days[-1]:
                name = spelled.setdefault(key(name), name)
                mask = found.setdefault(name, np.zeros(len(days), bool))
                mask[max(first - days[0], 0) : last + 1 - days[0]] = True
        return found

    def at_outlets(self, name: str, days: Array, outlets: Sequence[str]) -> Array:
        """Days × outlets, with an event of this name."""
        during, keys = np.zeros((len(days), len(outlets)), bool), None
        for event in (event for event in self.events if key(event.name) == key(name)):
            keys = np.array(list(map(key, outlets))) if keys is None else keys
            rows = (days >= event.first) & (days <= event.last)
            if event.outlet:
                during[np.ix_(rows, keys == key(event.outlet))] = True
            elif name == CLOSED:
                during[rows] = True
        return during

    @property
    def local_events(self) -> list[str]:
        local = (e.name for e in self.events if e.outlet and e.name != CLOSED)
        return list({key(name): name for name in local}.values())

    def notes(self, start: int, now: int, end: int) -> Iterator[Note]:
        """What cannot be allowed for up to `end`, given sales from `start` until `now`."""
        seen = set(map(key, self.named(np.arange(start, now)))) if now > start else set()
        seen |= {key(e.name) for e in self.events if e.last >= start and e.first < now}
        to_come = dict.fromkeys(e.name for e in self.events if e.last >= now and e.first < end)
        if unseen := [name for name in to_come if name != CLOSED and key(name) not in seen]:
            yield warning(f"Never seen in past sales, and so given no effect: {listed(unseen)}.")
        # The package's tables of the festivals that move run out.
        years = range(date_of(now).year - 1, date_of(end - 1).year + 1) if self.country else ()
        counts = {year: len(_year(self.country, year)) for year in years}
        if lacking := [year for year, n in counts.items() if n <= LACKING * max(counts.values())]:
            yield warning(
                f"Not all of the festivals' dates are known for {lacking[-1]}. List those that "
                "matter in an events table."
            )


def country_code(name: str, where: str) -> str:
    """From a code or a name, with any region after a hyphen: IN, India, IN-Kerala, England."""
    import holidays  # only those who name a country need wait for it
    from holidays.registry import COUNTRIES

    codes = {
        key(spelling): own[1]
        for label, own in COUNTRIES.items()
        for spelling in (label.replace("_", " "), *own)
    }
    typed = PLACES.get(key(name), name)
    country, _, region = (typed, "", "") if key(typed) in codes else typed.partition("-")
    if not (code := codes.get(key(PLACES.get(key(country), country)))):
        known = [label.replace("_", " ").title() for label in COUNTRIES]
        raise InputError(
            f'{where}: "{name}" is not a country. {did_you_mean(name, known)}Give its name, or a '
            "code such as IN or GB."
        )
    if not region:
        return "GB-ENG" if code == "GB" else code
    own = holidays.country_holidays(code, expand=False)
    regions = dict(zip(own.subdivisions, own.subdivisions, strict=True)) | own.subdivisions_aliases
    by_key = {key(spelling): short for spelling, short in regions.items()}
    if not (found := by_key.get(key(region))):
        raise InputError(
            f'{where}: "{region}" is not a region of {country}. {did_you_mean(region, regions)}'
            "Correct it, or give the country alone."
        )
    return f"{code}-{found}"


@cache
def _year(code: str, year: int) -> list[tuple[str, int, bool]]:
    """Each holiday's name and day, and whether it is a day off for all."""
    import holidays

    country, _, region = code.partition("-")
    categories = holidays.country_holidays(country).supported_categories
    found: dict[tuple[str, int], bool] = {}
    for category in ("public", *(own for own in FESTIVALS if own in categories)):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # `Calendar.notes` says so
            own = holidays.country_holidays(
                country, region or None, year, language="en_US", categories=category
            )
        for date in own:
            day = (date - date_of(0)).days
            for name in own.get_list(date):
                plain = re.sub(r" ?\(estimated\)|, estimated", "", name)
                found.setdefault((plain, day), category == "public")
                if name in EASTER:
                    found.setdefault(("Easter Sunday", day - EASTER[name]), True)
    return [(name, day, is_public) for (name, day), is_public in found.items()]
