"""The sheets of a city's report that explain revenue per order."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from forecast.names import counted
from forecast.records.basics import HALF_CENT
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
    paragraphs,
    rows_of,
)
from forecast.report.pages.city.case import leads_with_orders
from forecast.report.pages.spelling import spell
from forecast.results import CityForecast, Forecast
from forecast.settings import value_of
from forecast.textbook.comparison import Comparison

CHARTED_ITEMS = 8
STEP_NAMES = {"pilot": "Its own sales", "correction": "Learned from your outlets"}
MOST_ITEMS = 200
METHODS = {
    "exact": "Exact sum",
    "direct": "Direct simulation",
    "importance": "Importance sampling",
    "self_normalised": "Self-normalised sampling",
}


def bridge(run: Forecast, city: CityForecast) -> list[Page]:
    if not city.revenue_per_order:
        return []
    level = run.source.revenue_per_order + city.bridge.get("exchange rate", 0)
    rows: list[list[Any]] = [[run.source.name, None, level]]
    for step, change in city.bridge.items():
        if step != "exchange rate" and (step != "correction" or run.track_record):
            level += change
            rows.append([STEP_NAMES.get(step, step.capitalize()), change, level])
    rows.append([city.target.title, None, level])
    columns = [("Step", "text"), ("Change", "money change"), ("Revenue per order", "money")]
    steps, _, levels = zip(*rows, strict=True)
    title = f"From {run.source.name} to {city.target.title}"
    axis = "Revenue per order (axis may not start at 0)"
    chart = Chart("waterfall", title, steps, [Plot("", levels)], "", axis, "money")
    text = (
        "Each step changes one thing and keeps those before it. Price includes any rise during or "
        "since the log."
    )
    blocks: Blocks = [
        Text("Why revenue per order differs", "title"),
        Text(sentences.answer(run, city), "answer"),
    ]
    blocks += [
        *paragraphs(sentences.reasons(run, city), *sentences.beside(run, city), text),
        Grid(columns, rows),
        chart,
    ]
    if len(run.cases) > 1:
        table = pd.DataFrame([own.bridge for own in run.cases], [own.title for own in run.cases])
        columns = [
            ("Every case", "text"),
            *((str(step).capitalize(), "money change") for step in table),
        ]
        blocks.append(Grid(columns, rows_of(table.reset_index())))
    return [Page("Bridge", blocks)]


def _methods(run: Forecast, comparison: Comparison) -> Grid:
    labels = {"source": f"{run.source.name}, simulated", **METHODS}
    columns = [("Method", "text"), ("Per order", "money"), ("Standard error", "money")]
    columns += [("Exact value", "money"), ("Samples", "count")]
    columns += [("Variance of one draw", "number"), ("Its exact variance", "number")]
    rows = []
    for name, label in labels.items():
        m = comparison.methods[name]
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


def brief_comparison(run: Forecast, *cities: CityForecast) -> Grid:
    shown = ("direct", "importance", "exact")
    rows = [
        [c.title, *(c.comparison.methods[m].estimate for m in shown)]
        for c in cities
        if c.comparison
    ]
    return Grid(
        [("An order at menu prices", "text"), *((METHODS[m], "money") for m in shown)], rows
    )


def comparison(run: Forecast, city: CityForecast) -> list[Page]:
    if not (compared := city.comparison):
        return []
    gap, money = city.reweighted - compared.methods["exact"].estimate, run.currency
    adds = (
        f"The reweighted orders give {spell(city.reweighted, 'money', money)}: "
        f"{spell(abs(gap), 'money', money)} {'more' if gap > 0 else 'less'}, from the log's "
        "discounts, add-ons and refunds."
        if abs(gap) >= HALF_CENT
        else "The reweighted orders give the same as the exact sum."
    )
    if times := compared.samples_needed:
        needs = spell(times, "count" if times >= 10 else "tenths" if times >= 1 else "number")
        adds = (
            f"Plain importance sampling needs {needs} times the samples of direct simulation "
            f"here. {adds}"
        )
    columns = [("Samples", "count"), *((label, "money") for label in METHODS.values())]
    table = compared.convergence()
    plots = [Plot(METHODS[m], list(table[m]), c) for m, c in zip(METHODS, PALETTE, strict=False)]
    title, x = "Each method settles as samples grow", list(table["samples"])
    blocks: Blocks = [
        Text("Checked against direct simulation", "title"),
        Text(
            f"Direct simulation draws items from {city.title}'s mix. Importance sampling "
            f"draws them from {run.source.name}'s, and weights each by how much more often it will "
            "be ordered. " + sentences.AGREEMENT
        ),
        Text(adds),
        _methods(run, compared),
        Chart("log lines", title, x, plots, "Samples", "Revenue per order", "money", "count"),
        Grid(columns, rows_of(table, "samples", *METHODS)),
    ]
    if len(run.forecasts) > 1:
        blocks.append(brief_comparison(run, *run.forecasts))
    return [Page("Comparison", blocks, front=leads_with_orders(city))]


def mix_chart(run: Forecast, city: CityForecast) -> Chart:
    top = city.items.head(CHARTED_ITEMS)
    title = "Share of items sold"
    if len(city.items) > len(top):
        title += f", top {CHARTED_ITEMS} by revenue"
    plots = [
        Plot(run.source.name, list(top["source_share"]), GREY),
        Plot(city.title, list(top["share"])),
    ]
    return Chart("bars", title, list(top["item"]), plots, y_kind="chance")


def items(run: Forecast, city: CityForecast) -> list[Page]:
    if not city.items_per_order:
        return []
    source, target = run.source.name, city.target.title
    shown = {
        "item": ("Item", "text"),
        "source_share": (f"{source} share", "fine share"),
        "reweighted_share": ("Reweighted share", "fine share"),
        "share": (f"{target} share", "fine share"),
        "weight": ("Weight", "number"),
        "source_price": (f"{source} price", "money"),
        "price": (f"{target} price", "money"),
        "source_revenue": (f"{source} revenue per order", "money"),
        "revenue": (f"{target} revenue per order", "money"),
    }
    rate = value_of(city.target.plan, "exchange_rate")
    whole = city.items.assign(
        **{n: city.items[n] * rate for n in ("source_price", "source_revenue")}
    )
    table, rest = whole.head(MOST_ITEMS), whole.iloc[MOST_ITEMS:]
    rows = rows_of(table, *shown)
    if len(rest):
        sums = [
            rest[n].sum() if n.endswith(("share", "revenue")) else None for n in list(shown)[1:]
        ]
        rows.append([f"The other {len(rest):,} items", *sums])
    text = (
        f"A weight of 2 means that the item will be ordered twice as often as in {source}. "
        "An item with no weight is new."
    )
    if len(rest):
        text += " --json gives every item's share."
    return [
        Page(
            "Items",
            [
                Text("What people order, item by item", "title"),
                Text(text),
                mix_chart(run, city),
                Grid(list(shown.values()), rows),
            ],
        )
    ]


def order_values(run: Forecast, city: CityForecast) -> list[Page]:
    if (table := city.order_values) is None or not run.source.orders:
        return []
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
        f"The same {counted(run.source.orders.log.orders, 'order')}, as logged and then reweighted "
        f"at {city.target.title}'s prices, where they count as {city.effective_orders:,.0f} "
        "effective orders."
    )
    if city.unseen_share:
        text += " New items are not in them."
    return [
        Page(
            "Order values",
            [
                Text("Order values, before and after reweighting", "title"),
                Text(text),
                Grid(columns, rows),
                chart,
            ],
        )
    ]
