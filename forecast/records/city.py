"""What is known about a city, once its files have been read."""

from collections.abc import Callable, Sequence
from dataclasses import field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from forecast.frozen import frozen
from forecast.names import did_you_mean, key, listed
from forecast.records.account import Account
from forecast.records.basics import InputError, Note, Setting, Tabulated
from forecast.records.log import Log
from forecast.records.tables import Budget, Event, MenuItem, Mix, Site
from forecast.records.takings import Takings


@frozen
class Files:
    """Where a city's tables are, and what was said about reading them."""

    paths: tuple[Path, ...] = ()
    headers: frozenset[str] = frozenset()  # of all its tables
    overrides: tuple[tuple[str, str], ...] = ()  # of its columns: (role, header)
    columns_file: Path | None = None  # where those are saved
    budget_file: Path | None = None  # and where a budget would be
    example: bool = False
    identity: object = None  # the same for two readings of the same files or frames
    read_again: Callable[..., "City"] | None = None  # given aliases, and the days to keep


@frozen
class City(Tabulated):
    """A city's tables. Menus, mixes and aliases are keyed by `names.key`."""

    name: str
    account: Account
    log: Log | None = None
    takings: Takings | None = None  # from tables of totals
    budget: Budget | None = None
    sites: tuple[Site, ...] = ()
    events: tuple[Event, ...] = ()
    scenarios: dict[str, dict[str, Setting]] = field(default_factory=dict)
    replaces: dict[str, tuple[str, str]] = field(default_factory=dict)  # by item: what, and where
    menu: dict[str, MenuItem] = field(default_factory=dict)
    mixes: tuple[Mix, ...] = ()
    plan: dict[str, Setting] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    currency: str = ""
    notes: tuple[Note, ...] = ()
    files: Files = field(default_factory=Files)

    @property
    def title(self) -> str:
        return self.name[:1].upper() + self.name[1:]

    @property
    def opens(self) -> int | None:
        """The first day of trading, if its plan or its sites say."""
        if stated := self.plan.get("opening_date"):
            return int(stated.value)
        return min((site.opened for site in self.sites if site.opened is not None), default=None)

    def summary(self) -> pd.DataFrame:
        """The tables that were read."""
        rows = [(r.addresses[0], r.kind, r.rows_read, r.rows_used) for r in self.account.readings]
        return pd.DataFrame(rows, columns=["table", "kind", "rows_read", "rows_used"])

    def refusal(self, problem: str) -> InputError:
        """An error about what the city lacks. Its first notes say which files were passed over."""
        return InputError(" ".join([problem, *(note.text for note in self.notes[:3])]))


def outlet_number(city: str, name: str, outlets: Sequence[str]) -> int:
    keys = [key(outlet) for outlet in outlets]
    if key(name) not in keys:
        raise InputError(
            f'{city} has no outlet "{name}". {did_you_mean(name, outlets)}'
            f"Its outlets are {listed(outlets, 12)}."
        )
    return keys.index(key(name))


def only_outlet(city: City, name: str, without: bool = False) -> City:
    log, takings = city.log, city.takings
    logged = log.outlet.names if log and log.outlet else ()
    outlets = list(
        {key(n): n for n in (*logged, *(takings.outlets if takings else ())) if n}.values()
    )
    if not outlets:
        raise InputError(
            f'{city.title} has no sales with a column of outlets, so "{name}" cannot be picked. '
            'If it has one, name it with --column "outlet=HEADER".'
        )
    name = outlets[outlet_number(city.title, name, outlets)]
    if without and len(outlets) == 1:
        raise InputError(f'"{name}" is {city.title}\'s only outlet: no other can forecast it.')

    def kept(names: Sequence[str]) -> np.ndarray:
        return np.array([key(own) == key(name) for own in names], bool) != without

    if log and log.outlet:
        log = log.take(tickets) if (tickets := kept(logged)[log.outlet.codes]).any() else None
    if takings:
        rows = kept(takings.outlets)[takings.outlet]
        takings = takings.take(rows) if rows.any() else None
    sites = tuple(site for site in city.sites if (key(site.outlet) == key(name)) != without)
    return replace(city, log=log, takings=takings, sites=sites, name=city.name if without else name)
