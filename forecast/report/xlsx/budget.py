"""A forecast frozen as a budget, in a workbook that is made to be edited."""

from math import isnan
from pathlib import Path

import numpy as np
import pandas as pd

from forecast.city.tracking import shares_by_outlet
from forecast.records.basics import InputError
from forecast.records.city import City
from forecast.records.days import YEAR
from forecast.report.pages.blocks import (
    Cell,
    Grid,
    Part,
    pages,
    title,
)
from forecast.report.pages.formulas import formula
from forecast.report.pages.spelling import spell
from forecast.report.saving import save
from forecast.report.xlsx.workbook import Book
from forecast.results import CityForecast, Forecast, SalesForecast
from forecast.sales_model.new_outlet.trading import TO_OPEN

GUIDE = "Change any yellow cell, and save. From now on, sales are set against this budget."
TO_COMPARE = "These are only to compare with."


def write_budget(result: Forecast | SalesForecast) -> list[Path]:
    """Save the forecast as each city's budget, and return where. It never replaces one."""
    if isinstance(result, SalesForecast):
        cities = [(result.source.city, result.source.city.currency, *_of_outlets(result))]
    elif isinstance(result, Forecast):
        cities = [(city.target, result.currency, *_of_target(city)) for city in result.forecasts]
    else:
        raise InputError(f"A budget is made from a forecast, not from {type(result).__name__}.")
    paths = [_place(city) for city, *_ in cities]
    for path, (city, currency, months, past) in zip(paths, cities, strict=True):
        earlier = pd.DatetimeIndex(months.columns) - pd.DateOffset(years=1)
        last_year = _grid(past.reindex(index=months.index, columns=earlier), False)
        contents: dict[str, Part] = {
            "budget": [
                title(f"{city.title}: the budget for net sales"),
                GUIDE,
                _grid(months, True),
            ],
            "last year": [title("The same months last year"), TO_COMPARE, last_year],
        }
        book = Book(pages(contents), currency, "forecast-budget format 1")
        save(
            path,
            book.content(),
            lambda _: False,
            "already exists, and a budget is never overwritten.",
        )
    return paths


def _place(city: City) -> Path:
    if city.budget:
        raise InputError(
            f"{city.title} has a budget already, in {city.budget.address}, and a budget is never "
            "overwritten. Edit it, or move it out of the data folder first."
        )
    if not city.files.budget_file:
        raise InputError(
            f"{city.title} has no folder of yours to keep a budget in. Copy its files into the "
            "data folder first."
        )
    return city.files.budget_file


def _of_outlets(run: SalesForecast) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Outlets × months, ahead and past. A month that has begun is its sales so far and the rest."""
    if run.measure != "net_sales":
        raise InputError(
            f"A budget is in money, but {run.source.name}'s totals count only orders. Add their "
            "net sales."
        )
    months = pd.DatetimeIndex(run.chain_months["month"])
    so_far = run.outlet_history.reindex(columns=months, fill_value=0)
    ahead = run.months["estimate"].to_numpy().reshape(len(run.outlets), -1)
    return so_far + ahead, run.outlet_history


def _of_target(city: CityForecast) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The year from its opening day, or from the end of its sales so far."""
    volume, course, timing = city.volume, city.outlook.course, city.volume.timing
    if not course or not timing.dated:
        raise InputError(
            "A budget needs months and their sales. Give opening_date and orders_per_day in "
            f"{city.title}'s plan."
        )
    taken = np.zeros((len(timing), len(volume.each)))
    if volume.trading:
        own = volume.trading.takings
        daily = np.nan_to_num(own.by_day(own.amounts, timing.opens, own.end))
        taken[:, : len(own.outlets)] = timing.by_month(daily, timing.opens)
    names = [outlet.site or outlet.name for outlet in volume.each]
    if not all(names) or any(outlet.name == TO_OPEN for outlet in volume.each):
        names = [city.title] * len(names)
    first, last = timing.month_of(volume.paths.start + np.array([0, YEAR - 1]))
    months = pd.DatetimeIndex(timing.edges[:-1].astype("datetime64[D]"))
    ahead, past = (
        pd.DataFrame(own.T, names, months).groupby(level=0, sort=False).sum()
        for own in (taken + shares_by_outlet(volume) * course.to_come, taken)
    )
    return ahead.iloc[:, first : last + 1], past


def _grid(table: pd.DataFrame, is_input: bool) -> Grid:
    cells = [
        [Cell(None if isnan(v) else round(v), input=is_input) for v in row]
        for row in table.to_numpy(float).tolist()
    ]
    cells = [[*row, Cell.of(formula("sum", row))] for row in cells]
    totals = [Cell.of(formula("sum", list(column))) for column in zip(*cells, strict=True)]
    headers = [*(spell(month, "month") for month in table.columns), "Total"]
    rows = [
        [name, *row] for name, row in zip([*table.index, "Total"], [*cells, totals], strict=True)
    ]
    return Grid([("Outlet", "text"), *((header, "sum") for header in headers)], rows, ("Total",))
