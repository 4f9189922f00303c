"""How many will come, and when."""

from dataclasses import astuple

import numpy as np

from forecast.names import listed
from forecast.records.days import WHOLE_WEEKS
from forecast.report.pages.blocks import (
    Grid,
    Parts,
    answer,
    by_column,
    heading,
    rows_of,
    title,
)
from forecast.report.pages.city import case
from forecast.report.pages.rhythm import busy_times
from forecast.report.pages.spelling import about, count_kind, spell
from forecast.results import CityForecast, Forecast
from forecast.sales_model.new_outlet.size import Size
from forecast.sales_model.rhythm import busy_hours, busy_weekdays

MOST_ITEMS = 30
UNEVEN = 0.01  # between two weekdays' shares, to be worth a chart
FACTS = [
    ("Fact", "text"),
    ("This site", "number"),
    ("Against your average outlet", "rough change"),
    ("How much it matters, from your low outlets to your high ones", "rough change"),
]


def volume(run: Forecast, city: CityForecast) -> Parts:
    own, source, orders = city.volume, run.source, city.outlook.orders_per_day
    if not own.orders_per_day:
        return
    yield title("How many will come, and when"), answer(case.volume(run, city))
    for site, size in zip(city.target.sites, own.expectation.sizes, strict=False):
        yield _site(run, site.outlet, size)
    weekdays = busy_weekdays(own.paths.central[:WHOLE_WEEKS].sum(axis=1), own.paths.start)
    hours = busy_hours(source.orders.log if source.orders else None, [])
    yield busy_times(weekdays if np.ptp(weekdays["share"]) > UNEVEN else None, hours)
    if orders and city.items_per_order:
        top = city.items[city.items["share"] > 0].nlargest(MOST_ITEMS, "share")
        units = np.outer(astuple(orders), top["share"] * city.items_per_order)
        kind, headers = (
            count_kind(float(np.median(units))),
            ("Portions", "At low volume", "At high volume"),
        )
        columns = {(header, kind): row for header, row in zip(headers, units.tolist(), strict=True)}
        yield heading("Portions of the best sellers on an average day, for one outlet")
        yield by_column({("Item", "text"): top["item"], **columns})


def _site(run: Forecast, name: str, size: Size) -> Parts:
    if size.facts is None or size.similar is None:
        return
    rows = [
        [fact, spell(value, "number").removesuffix(".00"), *rest]
        for fact, value, *rest in rows_of(size.facts)
    ]
    yield heading(f"What matters at {name}"), Grid(FACTS, rows)
    source = run.source
    unit = source.revenue_per_order if source.takings and source.takings.order_count else 1
    similar = [
        f"{f'{outlet} ({facts})' if facts else outlet} takes about "
        f"{about(monthly * unit, source.city.currency)} a month"
        for outlet, facts, monthly in rows_of(size.similar)
    ]
    yield f"The most similar of your outlets: {listed(similar)}."
