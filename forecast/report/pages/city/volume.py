"""How many will come, and when."""

import numpy as np

from forecast.names import listed
from forecast.report.pages import rhythm
from forecast.report.pages.blocks import Blocks, Grid, Page, Text, paragraphs, rows_of
from forecast.report.pages.city import case
from forecast.report.pages.spelling import about, count_kind, spell
from forecast.results import CityForecast, Forecast
from forecast.sales_model.new_outlet.size import Size
from forecast.sales_model.rhythm import busy_hours, busy_weekdays

MOST_ITEMS = 30


def volume(run: Forecast, city: CityForecast) -> list[Page]:
    own, source, orders = city.volume, run.source, city.outlook.orders_per_day
    if not own.orders_per_day:
        return []
    blocks: Blocks = [
        Text("How many will come, and when", "title"),
        Text(case.volume(run, city), "answer"),
    ]
    for site, size in zip(city.target.sites, own.expectation.sizes, strict=False):
        blocks += _site(run, site.outlet, size)
    weekdays = busy_weekdays(own.paths.central[: 52 * 7].sum(axis=1), own.paths.start)
    if weekdays["share"].max() - weekdays["share"].min() > 0.01:
        blocks += rhythm.weekdays(weekdays)
    blocks += rhythm.hours(busy_hours(source.orders.log if source.orders else None, []))
    if orders and city.items_per_order:
        top = city.items.nlargest(MOST_ITEMS, "share").query("share > 0")
        units = np.outer(top["share"] * city.items_per_order, list(vars(orders).values()))
        kind = count_kind(float(np.median(units)))
        columns = [
            ("Item", "text"),
            ("Portions", kind),
            ("At low volume", kind),
            ("At high volume", kind),
        ]
        rows = [[name, *row] for name, row in zip(top["item"], units.tolist(), strict=True)]
        blocks += [
            Text("Portions of the best sellers on an average day, for one outlet", "heading"),
            Grid(columns, rows),
        ]
    return [Page("Volume", blocks)]


def _site(run: Forecast, name: str, size: Size) -> Blocks:
    if size.facts is None or size.similar is None:
        return []
    columns = [
        ("Fact", "text"),
        ("This site", "number"),
        ("Against your average outlet", "rough change"),
    ]
    columns.append(("How much it matters, from your low outlets to your high ones", "rough change"))
    unit = (
        1
        if not run.source.takings or not run.source.takings.order_count
        else run.source.revenue_per_order
    )
    similar = [
        f"{f'{outlet} ({facts})' if facts else outlet} takes about "
        f"{about(monthly * unit, run.source.city.currency)} a month"
        for outlet, facts, monthly in rows_of(size.similar)
    ]
    rows = [
        [
            fact,
            value if isinstance(value, str) else spell(value, "number").removesuffix(".00"),
            *rest,
        ]
        for fact, value, *rest in rows_of(size.facts)
    ]
    return [
        Text(f"What matters at {name}", "heading"),
        Grid(columns, rows),
        *paragraphs(f"The most similar of your outlets: {listed(similar)}."),
    ]
