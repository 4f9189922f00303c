"""What the commands do, from paths or from data frames."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from forecast.city.forecast import forecast_target
from forecast.engine.calibration import MET, misfit, rake
from forecast.model import City, InputError, Note, Setting
from forecast.names import did_you_mean, listed
from forecast.per_order import held_out
from forecast.per_order.ladder import ladder
from forecast.read import city as reading
from forecast.read.locate import Given, locate, new_city
from forecast.read.overrides import Overrides
from forecast.read.tables.layout import header_index
from forecast.results import Backtest, Forecast
from forecast.settings import checked
from forecast.source.outlets import only_outlet
from forecast.source.source import Source, prepare

Columns = Mapping[str, str] | None
MOST_SAMPLES = 10_000_000


def forecast_city(
    source: Given | City,
    targets: Given | City | Sequence[Given | City],
    *,
    data: str | Path = "data",
    from_outlet: str | None = None,
    to_outlet: str | Sequence[str] | None = None,
    items_per_order: float | None = None,
    orders_per_day: float | None = None,
    samples: int = 10_000,
    seed: int = 0,
    columns: Columns = None,
) -> Forecast:
    """Forecast each target from the source's orders.

    A city is a name in `data`, a path, a data frame, a mapping from table names ("orders", "menu",
    "mix", "plan") to data frames, or a City that `check` returned. `columns` maps roles to headers.
    """
    several = isinstance(targets, Sequence) and not isinstance(targets, str)
    given: list[Any] = [source, *targets] if several else [source, targets]  # type: ignore[misc]
    if len(given) < 2 or not 2 <= samples <= MOST_SAMPLES or seed < 0:
        raise InputError(
            f"Give a target, from 2 to {MOST_SAMPLES:,} samples, and a seed of 0 or more."
        )
    options = {"items_per_order": items_per_order, "orders_per_day": orders_per_day}
    plan = {
        name: checked(name, Setting.certain(value, "--" + name.replace("_", "-")))
        for name, value in options.items()
        if value is not None
    }
    whole, *cities = _read(given, data, columns)
    notes = [_example_note(whole, *cities)] if any(c.example for c in (whole, *cities)) else []

    origin = only_outlet(whole, from_outlet) if from_outlet else whole
    outlets = [to_outlet] if isinstance(to_outlet, str) else list(to_outlet or ())
    if outlets and not from_outlet and any(city is whole for city in cities):
        for outlet in outlets:  # an input must not contain its own answer
            origin = only_outlet(origin, outlet, without=True)
        notes.append(Note(f"The source leaves out {listed(outlets)}, the outlet being forecast."))
    # The source's own mix tables describe all of it, and not the outlet that is the target.
    cities = [
        replace(c, mixes=(), menu={}, notes=()) if c is whole and c.log else c for c in cities
    ]
    if outlets:
        cities = [only_outlet(city, outlet) for city in cities for outlet in outlets]
    for city in cities:
        _refuse_empty(city, bool(plan))

    prepared = prepare(origin)
    record = held_out.track_record(prepared)
    forecasts = tuple(
        forecast_target(prepared, replace(city, plan=city.plan | plan), record, samples, seed)
        for city in _told_apart(cities)
    )
    scores = Backtest(**vars(ladder(record)), source=prepared) if record else None
    return Forecast(
        prepared,
        forecasts,
        scores,
        (*notes, *whole.notes, *prepared.notes),
        forecasts[0].currency,
        seed,
    )


def read_city(*paths: Given, data: str | Path = "data", columns: Columns = None) -> City:
    """Read files as one city. Its `account` says how each was understood, and what was left out."""
    overrides = Overrides.of((columns or {}).items())
    locations = locate(
        paths,
        Path(data),
        [f"table {number + 1}" for number in range(len(paths))],
        reading.speaks_of,
    )
    together = replace(
        locations[0],
        files=tuple(
            {file.resolve(): file for location in locations for file in location.files}.values()
        ),
        frames={name: frame for location in locations for name, frame in location.frames.items()},
        example=all(location.example for location in locations),
    )
    city = reading.read_city(together, overrides, {})
    _refuse_unused(overrides, [city])
    if not city.account.readings:
        raise city.refusal(f"{city.title} is empty: it has no orders, menu, mix or plan.")
    return replace(city, notes=(_example_note(city), *city.notes)) if city.example else city


check = read_city  # as the command is named


def backtest(
    source: Given | City, *, data: str | Path = "data", columns: Columns = None
) -> Backtest:
    """Forecast each of the source's outlets from the others."""
    prepared = _source(source, data, columns, None)
    if not (found := held_out.hold_out(prepared, 2)):
        raise InputError(f"{prepared.name}'s log is too small to backtest.")
    record = Backtest(**vars(ladder(found)), source=prepared)
    city = prepared.city
    example = [_example_note(city)] if city.example else []
    return replace(record, notes=(*example, *city.notes, *record.notes))


def init_city(
    name: str,
    source: Given | City,
    *,
    data: str | Path = "data",
    from_outlet: str | None = None,
    columns: Columns = None,
) -> tuple[Path, Source]:
    """Write DATA/NAME.xlsx, filled in from the source, to be edited. It never overwrites."""
    from forecast.report.xlsx.starter import write_starter

    path = new_city(name, Path(data))
    prepared = _source(source, data, columns, from_outlet)
    write_starter(path, name, prepared)
    return path, prepared


def order_weights(orders: pd.DataFrame, shares: Mapping[str, Mapping[object, float]]) -> pd.Series:
    """Weights, with a mean of 1, that give each column's groups their shares of the orders."""
    codes, targets = [], []
    for column, wanted in shares.items():
        labels = orders[column].astype("category").cat
        of_order, groups = labels.codes.to_numpy(), labels.categories
        if not len(of_order) or of_order.min() < 0:
            raise InputError(f'"{column}" is empty or has blanks. Give every order a group.')
        total = sum(wanted.values())
        if absent := [
            str(group) for group, share in wanted.items() if share and group not in groups
        ]:
            raise InputError(f'No order has {listed(absent)} under "{column}". Make its share 0.')
        if min(wanted.values()) < 0 or not total > 0:
            raise InputError(f'The shares of "{column}" must be 0 or more, and not all 0.')
        codes.append(of_order)
        targets.append(np.array([wanted.get(group, 0) / total for group in groups]))
    fit = rake(len(orders), codes, targets)
    if misfit(fit.reached, np.concatenate(targets)) > 100 * MET:
        raise InputError(f"No weights meet the shares of {listed(shares)} at once. Change one.")
    return pd.Series(fit.weights * len(orders), orders.index, name="weight", copy=False)


def _source(source: Given | City, data: str | Path, columns: Columns, outlet: str | None) -> Source:
    (city,) = _read([source], data, columns)
    return prepare(only_outlet(city, outlet) if outlet else city)


def _read(given: Sequence[Given | City], data: str | Path, columns: Columns) -> list[City]:
    """The source comes first. A city named twice is read once."""
    overrides = Overrides.of((columns or {}).items())
    names = [
        "source",
        *("target" if len(given) == 2 else f"target {n}" for n in range(1, len(given))),
    ]
    unread = {
        name: city for name, city in zip(names, given, strict=True) if not isinstance(city, City)
    }
    locations = iter(locate(list(unread.values()), Path(data), list(unread), reading.speaks_of))
    cities: list[City] = []
    known: dict[object, City] = {}
    for city in given:
        aliases = cities[0].aliases if cities else {}
        identity = city.identity if isinstance(city, City) else (at := next(locations)).identity
        if identity not in known:
            if not isinstance(city, City):
                city = reading.read_city(at, overrides, aliases)
            elif city.with_aliases and not aliases.items() <= city.aliases.items():
                city = city.with_aliases(aliases)
            known[identity] = city
        cities.append(known[identity])
    _refuse_unused(overrides, cities)
    return cities


def _refuse_unused(overrides: Overrides, cities: Sequence[City]) -> None:
    headers = sorted({header for city in cities for header in city.headers})
    for role, header in ((r, h) for r in overrides.columns for h in overrides.headers(r)):
        if header_index(headers, header) is None:
            raise InputError(
                f'--column {role}: no table has a column "{header}". '
                f"{did_you_mean(header, headers)}`forecast check` shows the columns that were "
                "found."
            )


def _refuse_empty(city: City, has_options: bool) -> None:
    if city.log and not city.log.orders:
        raise InputError(f"{city.title}'s log has no orders, only refunds. Check the export.")
    if not (city.log or city.account.readings or (has_options and not city.files)):
        raise city.refusal(
            f"{city.title} is empty: it has no mix, menu, plan or orders. "
            "`forecast init` writes a workbook to start from."
        )
    if city.account.logs and not city.log:
        raise InputError(f"{city.title}'s log is empty once voids are left out. Check the export.")


def _told_apart(cities: list[City]) -> list[City]:
    names = [city.name.casefold() for city in cities]
    return [
        replace(city, name=f"{city.name} {names[: number + 1].count(name)}")
        if names.count(name) > 1
        else city
        for number, (city, name) in enumerate(zip(cities, names, strict=True))
    ]


def _example_note(*cities: City) -> Note:
    names = listed(dict.fromkeys(city.title for city in cities if city.example))
    return Note(f"This uses example data for {names}: simulated, and not your own.", warning=True)
