"""From a city's name or path to its files."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import field
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from forecast.frozen import frozen
from forecast.names import did_you_mean, listed
from forecast.read.files.formats import READABLE, files_in, is_hidden
from forecast.read.roles import GROUPS
from forecast.read.tables.layout import KINDS, words
from forecast.records.basics import InputError

EXAMPLE = "example:"
NO_FILE_NAME = r'[<>:"/\\|?*\x00-\x1f]|^[-.~ ]|.{101}'
TABLE_WORDS = {"orders", "sales", "item", "items", "cities", "city", "totals", "budget", *GROUPS}
TABLE_WORDS |= set().union(*KINDS.values())

Frames = Mapping[str, pd.DataFrame]
Given: TypeAlias = str | Path | pd.DataFrame | Frames


@frozen
class Location:
    name: str
    files: tuple[Path, ...] = ()
    frames: Frames = field(default_factory=dict)
    shared: tuple[Path, ...] = ()  # tables in the data folder that may speak of several cities
    home: Path | None = None  # where a saved table of columns belongs
    budget_file: Path | None = None  # and a saved budget
    example: bool = False

    @cached_property
    def identity(self) -> object:
        own = (*(os.path.realpath(file) for file in self.files), *map(id, self.frames.values()))
        return frozenset(own) or self.name

    def address(self, file: Path) -> str:
        return f"{EXAMPLE}{file.relative_to(examples()).as_posix()}" if self.example else str(file)


def examples() -> Path:
    package = Path(__file__).parents[1]
    installed = package / "examples"
    return installed if installed.is_dir() else package.parent / "data" / "examples"


def locate(
    given: Sequence[Given], data: Path, names: Sequence[str], speaks_of: Callable[[Path, str], bool]
) -> list[Location]:
    """Bare names mean examples only when none of the cities is the user's.

    `names` are for the cities that are data frames. `speaks_of` says whether a table that cities
    share names one.
    """
    locations = [
        _find(city, data, name, speaks_of) for city, name in zip(given, names, strict=True)
    ]
    if all(location is None or location.example for location in locations):
        locations = [p or _example(str(city)) for p, city in zip(locations, given, strict=True)]
    for city, location in zip(given, locations, strict=True):
        if location is None:
            raise InputError(_unknown(str(city), data))
    return [location for location in locations if location]


def at_path(path: Path) -> Location:
    if path.is_dir():
        name = path.resolve().name
        budget = path.resolve().parent / f"{name}-budget.xlsx"
        files = (*files_in(path), *([budget] if budget.is_file() else []))
        return Location(name, files, home=path / "columns.csv", budget_file=path / budget.name)
    if path.suffix.lower() not in READABLE:
        raise InputError(f"{path} is not a CSV, Excel or Parquet file. Export it as one of those.")
    home = path.with_name(f"{_stem(path)}.columns.csv")
    budget = path.with_name(f"{_stem(path)}-budget.xlsx")
    beside = [path.with_name("columns.csv"), home, budget]
    saved = [file for file in beside if file.is_file() and file != path]
    unnamed = not set(words(_stem(path))) - TABLE_WORDS and path.parent.resolve() != Path.cwd()
    name = path.parent.resolve().name if unnamed else _stem(path)
    return Location(name, (path, *saved), home=home, budget_file=budget)


def _stem(path: Path) -> str:
    while path.suffix.lower() in READABLE:
        path = Path(path.stem)
    return path.name


def _find(
    city: Given, data: Path, name: str, speaks_of: Callable[[Path, str], bool]
) -> Location | None:
    if isinstance(city, pd.DataFrame):
        return Location(name, frames={name: city})
    if isinstance(city, Mapping):
        return Location(name, frames=city)
    if isinstance(city, str) and city.lower().startswith(EXAMPLE):
        if found := _example(city[len(EXAMPLE) :]):
            return found
        raise InputError(
            f'There is no "{city}". The examples are {listed(_cities(examples()), 9)}.'
        )
    path = Path(os.path.expanduser(city))  # noqa: PTH111 - Path's own fails on Office's ~$ files
    if isinstance(city, str) and path.name == city and words(city):
        found = _in_folder(city, data)
        if found.files or found.home != data / f"{city}.columns.csv":  # it has files or a folder
            return found
        if any(speaks_of(file, city) for file in found.shared):
            return found
    if city and os.path.lexists(path):
        return at_path(path)
    return at_path(data / path) if city and (data / path).is_file() else None


def _example(name: str) -> Location | None:
    for folder in examples().iterdir():
        if folder.is_dir() and words(folder.name) == words(name):
            return Location(folder.name, tuple(files_in(folder)), example=True)
    return None


def _entries(data: Path) -> list[Path]:
    inside = sorted(data.iterdir()) if data.is_dir() else []
    return [entry for entry in inside if not is_hidden(entry.name) and _may_be_a_city(entry)]


def _may_be_a_city(entry: Path) -> bool:
    return entry.name != "examples" if entry.is_dir() else entry.suffix.lower() in READABLE


def _city_words(entry: Path) -> list[str]:
    """pune/, pune.xlsx and pune-menu.csv all belong to Pune; menu.csv belongs to no one city."""
    if entry.is_dir():
        return words(entry.name)
    return [word for word in words(_stem(entry)) if word not in TABLE_WORDS]


def _in_folder(name: str, data: Path) -> Location:
    entries, wanted = _entries(data), "".join(words(name))
    own = [e for e in entries if wanted in ("".join(_city_words(e)), "".join(words(_stem(e))))]
    shared = tuple(e for e in entries if e.is_file() and e not in own and not _city_words(e))
    folder = next((entry for entry in own if entry.is_dir()), None)
    home = folder / "columns.csv" if folder else data / f"{name}.columns.csv"
    files = tuple(file for entry in own for file in files_in(entry))
    name = folder.name if folder else name
    return Location(name, files, shared=shared, home=home, budget_file=data / f"{name}-budget.xlsx")


def _cities(data: Path) -> list[str]:
    names = (e.name if e.is_dir() else "-".join(_city_words(e)) for e in _entries(data))
    return sorted(set(filter(None, names)))


def _unknown(city: str, data: Path) -> str:
    own, bundled = _cities(data), _cities(examples())
    found = f"Cities in {data}: {listed(own, 20)}." if own else f"There are no cities in {data}."
    if _example(city):
        return (
            f'There is no city "{city}" in {data}, and your own data is never paired with an '
            f"example unasked. Write {EXAMPLE}{city} to use it, or start your own with "
            f"`forecast init {city} --from SOURCE`. {found}"
        )
    return (
        f'There is no city or file "{city}". {did_you_mean(city, [*own, *bundled])}{found} '
        f"Examples: {listed((EXAMPLE + name for name in bundled), 9)}."
    )


def new_city(name: str, data: Path) -> Path:
    """Where a new city's workbook goes."""
    path = data / f"{name}.xlsx"
    if re.search(NO_FILE_NAME, name) or not _city_words(path):
        raise InputError(f'"{name}" cannot be a city\'s name. Use a plain one, such as pune.')
    if (known := _in_folder(name, data)).files:
        raise InputError(
            f"{known.files[0]} already exists, and `init` never overwrites. Edit it, or choose "
            "another name."
        )
    return path
