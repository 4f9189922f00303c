"""The sheets of a city's report that explain revenue per order."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from forecast.names import counted
from forecast.report.pages import sentences
from forecast.report.pages.blocks import (
    GREY,
    PALETTE,
    Blocks,
    Chart,
    Grid,
    Page,
    Plot,
    Text,
    rows_of,
)
from forecast.report.pages.spelling import spell
from forecast.results import CityForecast, Forecast

CHARTED_ITEMS = 12
METHODS = {
    "exact": "Exact sum",
    "direct": "Direct simulation",
    "importance": "Importance sampling",
    "self_normalised": "Self-normalised sampling",
}


def page_by_city(
    run: Forecast, name: str, title: str, blocks: Callable[[Forecast, CityForecast], Blocks]
) -> Page:
    body: Blocks = [Text(title, "title")]
    for city in run.forecasts:
        body += [Text(city.target.title, "heading")] * (len(run.forecasts) > 1) + blocks(run, city)
    return Page(name, body)


def bridge(run: Forecast, city: CityForecast) -> Blocks:
    level = run.source.revenue_per_order
    rows: list[list[Any]] = [[run.source.name, None, level]]
    for step, change in city.bridge.items():
        if step != "correction" or run.track_record:
            level += change
            rows.append([step.capitalize(), change, level])
    rows.append([city.target.title, None, level])
    columns = [("Step", "text"), ("Change", "money change"), ("Revenue per order", "money")]
    steps, _, levels = zip(*rows, strict=True)
    title = f"From {run.source.name} to {city.target.title}"
    axis = "Revenue per order (axis may not start at 0)"
    chart = Chart("waterfall", title, steps, [Plot("", levels)], "", axis, "money")
    return [
        Text(sentences.reasons(run, city)),
        Text(
            "Each step changes one thing and keeps those before it. Price includes any rise during "
            "or since the log."
        ),
        Grid(columns, rows),
        chart,
    ]


def comparison_grid(run: Forecast, city: CityForecast) -> Grid:
    labels = {"source": f"{run.source.name}, simulated", **METHODS}
    columns = [("Method", "text"), ("Per order", "money"), ("Standard error", "money")]
    columns += [("Exact value", "money"), ("Samples", "count")]
    columns += [("Variance of one draw", "number"), ("Its exact variance", "number")]
    rows = []
    for name, label in labels.items():
        m = city.comparison.methods[name]
        row = [
            label,
            m.estimate,
            m.standard_error,
            m.exact,
            m.samples,
            m.variance,
            m.exact_variance,
        ]
        rows.append(row if m.samples else [label, m.estimate, None, m.exact, None, None, None])
    return Grid(columns, rows)


def efficiency(city: CityForecast) -> str:
    if not (times := city.comparison.samples_needed):
        return ""
    needs = spell(times, "count" if times >= 10 else "tenths" if times >= 1 else "number")
    return f"Plain importance sampling needs {needs} times the samples of direct simulation here."


def comparison(run: Forecast, city: CityForecast) -> Blocks:
    exact = city.comparison.methods["exact"].estimate
    gap, money = city.reweighted - exact, run.currency
    adds = (
        f"The reweighted orders give {spell(city.reweighted, 'money', money)}: "
        f"{spell(abs(gap), 'money', money)} {'more' if gap > 0 else 'less'}, from the log's "
        "discounts, add-ons and refunds."
        if abs(gap) >= 0.005
        else "The reweighted orders give the same as the exact sum."
    )
    columns = [("Samples", "count"), *((label, "money") for label in METHODS.values())]
    table = city.comparison.convergence
    plots = [Plot(METHODS[m], list(table[m]), c) for m, c in zip(METHODS, PALETTE, strict=False)]
    title, x = "Each method settles as samples grow", list(table["samples"])
    chart = Chart("log lines", title, x, plots, "Samples", "Revenue per order", "money", "count")
    return [
        Text(
            f"Direct simulation draws items from {city.target.title}'s mix. Importance sampling "
            f"draws them from {run.source.name}'s, and weights each by how much more often it will "
            "be ordered. " + sentences.AGREEMENT
        ),
        Text(f"{efficiency(city)} {adds}".strip()),
        comparison_grid(run, city),
        Grid(columns, rows_of(city.comparison.convergence, "samples", *METHODS)),
        chart,
    ]


def items(run: Forecast) -> Page:
    source, names = run.source.name, [city.target.title for city in run.forecasts]
    tables = [city.items.set_index("item") for city in run.forecasts]
    own = pd.concat(tables).groupby(level=0, sort=False).first()
    by_target = {
        "reweighted_share": ("Reweighted share", "fine share"),
        "share": ("share", "fine share"),
        "weight": ("Weight", "number"),
        "price": ("price", "money"),
        "revenue": ("revenue per order", "money"),
    }
    by_source = {"share": "source_share", "price": "source_price", "revenue": "source_revenue"}
    columns, cells, shares = [("Item", "text")], [own.index.to_series()], []
    for field, (header, kind) in by_target.items():
        if field in by_source:
            columns.append((f"{source} {header}", kind))
            cells.append(own[by_source[field]])
        for name, table in zip(names, tables, strict=True):
            labelled = (
                f"{name} {header.lower()}" if field in by_source or len(names) > 1 else header
            )
            columns.append((labelled, kind))
            cells.append(table[field].reindex(own.index))
        if field == "share":  # the source's share goes first, and the reweighted between
            at = len(names) + 1
            columns.insert(1, columns.pop(at))
            cells.insert(1, cells.pop(at))
            shares = [1, *range(at + 1, len(columns))]
    title = "Share of items sold" + f", top {CHARTED_ITEMS} by revenue" * (len(own) > CHARTED_ITEMS)
    plots = [
        Plot(columns[n][0], list(cells[n][:CHARTED_ITEMS]), PALETTE[number % len(PALETTE)])
        for number, n in enumerate(shares)
    ]
    chart = Chart("bars", title, list(own.index[:CHARTED_ITEMS]), plots, y_kind="chance")
    text = (
        f"A weight of 2 means that the item will be ordered twice as often as in {source}. "
        "An item with no weight is new. Revenue is before any learned correction."
    )
    grid = Grid(columns, rows_of(pd.concat(cells, axis=1)))
    return Page(
        "Items", [Text("What people order, item by item", "title"), Text(text), chart, grid]
    )


def order_values(run: Forecast, city: CityForecast) -> Blocks:
    if (table := city.order_values) is None or not run.source.orders:
        return [Text(f"{run.source.name} has no order log, so the spread of orders is unknown.")]
    kind = "sum" if (table["from"] == np.rint(table["from"])).all() else "money"
    edges = [spell(edge, kind, run.currency) for edge in table["from"]]
    bands = [
        *(f"{low} to {high}" for low, high in pairwise(edges)),
        f"{edges[-1]} and over",
    ]
    columns = [("Order value", "text"), (f"{run.source.name}, as logged", "share")]
    columns.append((f"Reweighted to {city.target.title}", "share"))
    rows = [
        [band, *row]
        for band, row in zip(bands, rows_of(table, "source", "reweighted"), strict=True)
    ]
    plots = [Plot(columns[1][0], list(table["source"]), GREY)]
    plots.append(Plot(columns[2][0], list(table["reweighted"])))
    chart = Chart(
        "columns", "How order values spread", bands, plots, "", "Share of orders", "chance"
    )
    text = (
        f"The same {counted(run.source.orders.log.orders, 'order')}, as logged and then "
        f"reweighted at "
        f"{city.target.title}'s prices, where they count as {city.effective_orders:,.0f} effective "
        "orders."
    )
    return [
        Text(text + " New items are not in them." * bool(city.unseen_share)),
        Grid(columns, rows),
        chart,
    ]
