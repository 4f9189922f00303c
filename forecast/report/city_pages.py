"""The sheets of a city's report that explain revenue per order."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from forecast.names import counted
from forecast.report import sentences
from forecast.report.pages import Chart, Grid, Page, Text, spell
from forecast.results import CityForecast, Forecast

Blocks = list[Text | Grid]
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


def rows_of(table: pd.DataFrame, *columns: str) -> list[list[Any]]:
    return list((table[list(columns)] if columns else table).astype(object).to_numpy().tolist())


def bridge(run: Forecast, city: CityForecast) -> Blocks:
    level = run.source.revenue_per_order
    rows: list[list[Any]] = [[run.source.name, None, level, None, level, None, None]]
    for step, change in city.bridge.items():
        if step != "correction" or run.track_record:
            rise, fall = (size if size >= 0.005 else None for size in (change, -change))
            rows.append(
                [
                    step.capitalize(),
                    change,
                    level + change,
                    level + min(change, 0),
                    None,
                    rise,
                    fall,
                ]
            )
            level += change
    rows.append([city.target.title, None, level, None, level, None, None])
    columns = [("Step", "text"), ("Change", "money change")]
    columns += [
        (h, "money") for h in ("Revenue per order", "Bar starts at", "Total", "Rise", "Fall")
    ]
    title = f"From {run.source.name} to {city.target.title}"
    chart = Chart(
        "waterfall", title, "Step", "Revenue per order (axis may not start at 0)", (3, 4, 5, 6)
    )
    return [
        Text(sentences.reasons(run, city)),
        Text(
            "Each step changes one thing and keeps those before it. Price includes any rise during "
            "or since the log."
        ),
        Grid(columns, rows, [chart]),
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
    chart = Chart(
        "log lines",
        "Each method settles as samples grow",
        "Samples",
        "Revenue per order",
        (1, 2, 3, 4),
    )
    return [
        Text(
            f"Direct simulation draws items from {city.target.title}'s mix. Importance sampling "
            f"draws them from {run.source.name}'s, and weights each by how much more often it will "
            "be ordered. " + sentences.AGREEMENT
        ),
        Text(f"{efficiency(city)} {adds}".strip()),
        comparison_grid(run, city),
        Grid(columns, rows_of(city.comparison.convergence, "samples", *METHODS), [chart]),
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
    chart = Chart("bars", title, "Item", "Share of items sold", shares, rows=CHARTED_ITEMS)
    text = (
        f"A weight of 2 means that the item will be ordered twice as often as in {source}. "
        "An item with no weight is new. Revenue is before any learned correction."
    )
    grid = Grid(columns, rows_of(pd.concat(cells, axis=1)), [chart])
    return Page("Items", [Text("What people order, item by item", "title"), Text(text), grid])


def order_values(run: Forecast, city: CityForecast) -> Blocks:
    table = city.order_values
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
    chart = Chart("columns", "How order values spread", "Order value", "Share of orders", (1, 2))
    text = (
        f"The same {counted(run.source.log.orders, 'order')}, as logged and then reweighted at "
        f"{city.target.title}'s prices, where they count as {city.effective_orders:,.0f} effective "
        "orders."
    )
    return [
        Text(text + " New items are not in them." * bool(city.unseen_share)),
        Grid(columns, rows, [chart]),
    ]
