"""From what a caller gives to cities that have been read."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import pandas as pd

from forecast.names import did_you_mean
from forecast.read import city as reading
from forecast.read.locate import Given, Location, locate
from forecast.read.overrides import Overrides, Question
from forecast.read.tables.layout import header_index
from forecast.records.basics import InputError
from forecast.records.city import City


class ReadOptions(TypedDict, total=False):
    data: str | Path  # the folder of cities
    columns: Mapping[str, str] | None  # role: header
    since: str | date | None  # the first day of the source's sales to use
    until: str | date | None
    encoding: str | None
    time_zone: str | None
    skip_unreadable: bool


def require(name: str, value: object, kind: Any, wanted: str) -> None:
    if not isinstance(value, kind):
        raise InputError(f"{name} must be {wanted}, not {type(value).__name__}.")


def whole_number(name: str, value: Any, least: int, most: int) -> None:
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} must be a whole number from {least:,} to {most:,}.")


def names(name: str, given: str | Sequence[str] | None) -> list[str]:
    require(name, given, str | list | tuple | None, "a name, or a list of names")
    listed = [given] if isinstance(given, str) else list(given or ())
    for one in listed:
        require(name, one, str, "a name")
    return listed


def overrides_of(options: ReadOptions) -> Overrides:
    for name in options.keys() - ReadOptions.__annotations__.keys():
        hint = did_you_mean(name, ReadOptions.__annotations__)
        raise InputError(f'"{name}" is not an argument. {hint}'.strip())
    require("data", options.get("data", ""), str | PathLike, "a folder")
    columns = options.get("columns") or {}
    require("columns", columns, Mapping, "a mapping from roles to headers")
    formats = {name: value for name in ("encoding", "time_zone") if (value := options.get(name))}
    pairs = [(str(role), str(header)) for role, header in {**columns, **formats}.items()]
    days = _day("since", options.get("since"), -np.inf), _day("until", options.get("until"), np.inf)
    if days[0] > days[1]:
        raise InputError("--since is after --until. Swap them.")
    kept, skip = days if np.isfinite(days).any() else None, bool(options.get("skip_unreadable"))
    return replace(Overrides.of(pairs), skip_unreadable=skip, days=kept)


def _day(name: str, given: object, otherwise: float) -> float:
    try:
        day = given if isinstance(given, date) or given is None else date.fromisoformat(str(given))
    except ValueError:
        raise InputError(f'--{name}: "{given}" is not a date. Write it like 2026-03-14.') from None
    return otherwise if day is None else day.toordinal() - date(1970, 1, 1).toordinal()


def _located(given: Mapping[str, Given], options: ReadOptions) -> list[Location]:
    """A data frame is called by its key."""
    data = Path(options.get("data", "data"))
    for city in given.values():
        kinds = str | PathLike | pd.DataFrame | Mapping
        require("A city", city, kinds, "a name, a path, a data frame, or a mapping of data frames")
        if isinstance(city, Mapping):
            for name, frame in city.items():
                require(f'The table "{name}"', frame, pd.DataFrame, "a data frame")
    return locate(list(given.values()), data, list(given), reading.speaks_of)


def read_together(paths: Sequence[Given], options: ReadOptions) -> City:
    overrides = overrides_of(options)
    if not paths:
        raise InputError("Give at least one file, folder, city or data frame.")
    locations = _located({f"table {n}": path for n, path in enumerate(paths, 1)}, options)
    together = replace(
        locations[0],
        files=tuple({file.absolute(): file for at in locations for file in at.files}.values()),
        frames={name: frame for at in locations for name, frame in at.frames.items()},
        example=all(at.example for at in locations),
    )
    city = reading.read_city(together, overrides, {})
    _refuse_unused(overrides, [city])
    return city


def read_each(given: Sequence[Given | City], options: ReadOptions) -> list[City]:
    """The source comes first. A city named twice is read once, and targets take its aliases."""
    said = overrides_of(options)
    labels = ["source", *(f"target {n}" if given[2:] else "target" for n in range(1, len(given)))]
    named = dict(zip(labels, given, strict=True))
    unread = {label: city for label, city in named.items() if not isinstance(city, City)}
    at = dict(zip(unread, _located(unread, options), strict=True))
    cities: list[City] = []
    known: dict[object, City] = {}
    for label, city in named.items():
        identity = city.files.identity if isinstance(city, City) else at[label].identity
        if identity not in known:
            own = replace(said, days=None) if cities else said  # --since is of the source alone
            known[identity] = _read(city, at.get(label), own, cities[0].aliases if cities else {})
        cities.append(known[identity])
    _refuse_unused(said, cities)
    return cities


def _read(
    city: Given | City, at: Location | None, said: Overrides, aliases: dict[str, str]
) -> City:
    if isinstance(city, City):
        if city.files.read_again and (said.days or not aliases.items() <= city.aliases.items()):
            return city.files.read_again(aliases, said.days)
        return city
    assert at
    try:
        return reading.read_city(at, said, aliases)
    except Question as question:
        question.city = str(city)
        raise


def _refuse_unused(overrides: Overrides, cities: Sequence[City]) -> None:
    headers = sorted({header for city in cities for header in city.files.headers})
    for role in overrides.columns:
        for header in (h for h in overrides.headers(role) if header_index(headers, h) is None):
            raise InputError(
                f'--column {role}: no table has a column "{header}". '
                f"{did_you_mean(header, headers)}`forecast check` shows the columns that were "
                "found."
            )
