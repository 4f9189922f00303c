"""What the commands do, from paths or from data frames."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from forecast.api.arguments import (
    ReadOptions,
    names,
    read_each,
    read_together,
    require,
    whole_number,
)
from forecast.city import backtest as trial
from forecast.city.forecast import Forecaster
from forecast.city.sales import existing_outlets
from forecast.engine.calibration import MET, misfit, rake
from forecast.names import listed, same_currency
from forecast.order_model.source.source import Source, prepare
from forecast.read.locate import Given, new_city
from forecast.read.records.plan import read_settings, refuse_misspelt_costs
from forecast.records.basics import InputError, Note, warning
from forecast.records.city import City, only_outlet
from forecast.records.recorded import recorded
from forecast.results import Backtest, Forecast, SalesForecast
from forecast.sales_model.chain import Chain

MOST_SAMPLES = 10_000_000
MOST_MONTHS = 36  # that existing outlets are forecast for
SETTINGS_WANTED = "a mapping from settings to values"
MOST_CASES = 200  # targets and their scenarios


def forecast_city(
    source: Given | City,
    targets: Given | City | Sequence[Given | City],
    *,
    from_outlet: str | None = None,
    to_outlet: str | Sequence[str] | None = None,
    items_per_order: float | None = None,
    orders_per_day: float | None = None,
    settings: Mapping[str, object] | None = None,
    samples: int = 10_000,
    seed: int = 0,
    **options: Unpack[ReadOptions],
) -> Forecast:
    """Forecast each target from the source's sales.

    A city is a name in `data`, a path, a data frame, a mapping from table names ("orders", "menu",
    "mix", "plan") to data frames, or a City that `read_city` returned. `settings` override plans.
    """
    several = isinstance(targets, Sequence) and not isinstance(targets, str)
    given: list[Any] = [source, *targets] if several else [source, targets]  # type: ignore[misc]
    if len(given) < 2:
        raise InputError("Give at least one target.")
    whole_number("samples", samples, 2, MOST_SAMPLES)
    whole_number("seed", seed, 0, 2**63)
    require("settings", settings, Mapping | None, SETTINGS_WANTED)
    own = {"items_per_order": items_per_order, "orders_per_day": orders_per_day}
    stated = dict(settings or {}) | {
        name: value for name, value in own.items() if value is not None
    }
    whole, *cities = read_each(given, options)
    formats = dict(whole.files.overrides)
    plan = read_settings(stated, formats.get("dates", ""), "point")
    notes = _example_notes(whole, *cities)

    origin, outlets = _picked(whole, from_outlet), names("to_outlet", to_outlet)
    if outlets and not from_outlet and any(city is whole for city in cities):
        for outlet in outlets:  # an input must not contain its own answer
            origin = only_outlet(origin, outlet, without=True)
        notes.append(Note(f"The source leaves out {listed(outlets)}, the outlet being forecast."))
    cities = [_as_target(city, bool(outlets)) if city is whole else city for city in cities]
    if outlets:
        cities = [only_outlet(city, outlet) for city in cities for outlet in outlets]
    for city in cities:
        _refuse_empty(city, bool(plan))
        refuse_misspelt_costs(city.plan, [plan])
    if sum(1 + len(city.scenarios) for city in cities) > MOST_CASES:
        raise InputError(f"The limit is {MOST_CASES} targets and scenarios in all. Compare fewer.")

    prepared = prepare(origin)
    forecaster = Forecaster(prepared, samples, seed, plan)
    if "currency" in plan:
        cities = [replace(city, currency=city.currency or plan["currency"].text) for city in cities]
    forecasts = forecaster.forecast_each(list(_with_distinct_names(cities)))
    first, *others = [city for city in forecasts if city.currency] or forecasts
    if other := next((c for c in others if not same_currency(c.currency, first.currency)), None):
        raise InputError(
            f"{first.title} is in {first.currency} and {other.title} in {other.currency}, so they "
            "cannot be ranked. Forecast them one at a time."
        )
    record = trial.of_orders(prepared, forecaster.record) if forecaster.record else None
    return Forecast(
        prepared, forecasts, record, (*notes, *whole.notes, *prepared.notes), first.currency, seed
    )


def forecast_sales(
    city: Given | City,
    *,
    months: int = 12,
    outlets: str | Sequence[str] | None = None,
    country: str | None = None,
    settings: Mapping[str, object] | None = None,
    **options: Unpack[ReadOptions],
) -> SalesForecast:
    """Forecast the outlets that exist, for the rest of the data's last month and `months` more.

    `settings` are decisions still to come: price_change, elasticity and growth.
    """
    whole_number("months", months, 1, MOST_MONTHS)
    require("settings", settings, Mapping | None, SETTINGS_WANTED)
    decided, source = read_settings(settings or {}, "", "point"), _source(city, country, options)
    found = existing_outlets(source, country or "", months, names("outlets", outlets), decided)
    return replace(found, notes=_notes(source, found.notes))


def read_city(*paths: Given, **options: Unpack[ReadOptions]) -> City:
    """Read files as one city. Its `account` says how each was understood, and what was left out."""
    city = read_together(paths, options)
    if not city.account.readings:
        raise city.refusal(f"{city.title} is empty: it has no orders, menu, mix or plan.")
    return replace(city, notes=(*_example_notes(city), *city.notes, *recorded(city).notes))


check = read_city  # as the command is named


def backtest(
    source: Given | City, *, country: str | None = None, **options: Unpack[ReadOptions]
) -> Backtest:
    """Forecast each of the source's outlets from the others, and its past from what went before."""
    own = _source(source, country, options)
    record = trial.backtest(own, Chain.of(own.city, own.takings_today, country or ""))
    return replace(record, notes=_notes(own, record.notes))


def init_city(
    name: str,
    source: Given | City,
    *,
    from_outlet: str | None = None,
    **options: Unpack[ReadOptions],
) -> tuple[Path, Source]:
    """Write DATA/NAME.xlsx, filled in from the source, to be edited. It never overwrites."""
    from forecast.report.xlsx.starter import write_starter

    require("name", name, str, "a name")
    (city,) = read_each([source], options)
    path = new_city(name, Path(options.get("data", "data")))
    prepared = prepare(_picked(city, from_outlet))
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
        if absent := [str(name) for name, share in wanted.items() if share and name not in groups]:
            raise InputError(f'No order has {listed(absent)} under "{column}". Make its share 0.')
        if min(wanted.values()) < 0 or not total > 0:
            raise InputError(f'The shares of "{column}" must be 0 or more, and not all 0.')
        codes.append(of_order)
        targets.append(np.array([wanted.get(group, 0) / total for group in groups]))
    fit = rake(len(orders), codes, targets)
    if misfit(fit.reached, np.concatenate(targets)) > 100 * MET:
        raise InputError(f"No weights meet the shares of {listed(shares)} at once. Change one.")
    return pd.Series(fit.weights * len(orders), orders.index, name="weight", copy=False)


def _picked(city: City, outlet: str | None) -> City:
    require("from_outlet", outlet, str | None, "a name")
    return only_outlet(city, outlet) if outlet else city


def _as_target(source: City, by_outlet: bool) -> City:
    """The source's own tables describe all of it, and its sites are not planned ones."""
    if not source.log and not source.takings:
        return source
    sites = tuple(replace(site, opened=None) for site in source.sites if by_outlet)
    return replace(source, mixes=(), menu={}, notes=(), sites=sites, events=(), budget=None)


def _source(given: Given | City, country: str | None, options: ReadOptions) -> Source:
    require("country", country, str | None, "a name or a code")
    (city,) = read_each([given], options)
    return prepare(city, for_orders=False)


def _notes(source: Source, own: Sequence[Note]) -> tuple[Note, ...]:
    notes = (*_example_notes(source.city), *source.city.notes, *source.record_notes, *own)
    return tuple(dict.fromkeys(notes))


def _refuse_empty(city: City, has_options: bool) -> None:
    if city.log and not city.log.orders:
        raise InputError(f"{city.title}'s log has no orders, only refunds. Check the export.")
    if not (city.log or city.account.readings or (has_options and not city.files.paths)):
        raise city.refusal(
            f"{city.title} is empty: it has no mix, menu, plan or orders. "
            "`forecast init` writes a workbook to start from."
        )
    if city.account.logs and not city.log and not city.takings:
        raise InputError(f"{city.title}'s log is empty once voids are left out. Check the export.")


def _with_distinct_names(cities: list[City]) -> Iterator[City]:
    names = [city.name.casefold() for city in cities]
    for number, (city, name) in enumerate(zip(cities, names, strict=True), 1):
        if names.count(name) > 1:
            city = replace(city, name=f"{city.name} {names[:number].count(name)}")
        yield city


def _example_notes(*cities: City) -> list[Note]:
    titles = listed(dict.fromkeys(city.title for city in cities if city.files.example))
    text = f"This uses example data for {titles}: simulated, and not your own."
    return [warning(text)] if titles else []
