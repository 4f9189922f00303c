"""The sheets of a city's report that explain revenue per order."""

from itertools import pairwise
from typing import Any

import pandas as pd

from forecast.names import counted
from forecast.records.basics import HALF_CENT
from forecast.report.pages import sentences
from forecast.report.pages.blocks import (
    GREY,
    PALETTE,
    Chart,
    Grid,
    Parts,
    Plot,
    answer,
    by_column,
    rows_of,
    table_of,
    title,
)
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
METHOD_COLUMNS = {
    "label": ("Method", "text"),
    "estimate": ("Per order", "money"),
    "standard_error": ("Standard error", "money"),
    "exact": ("Exact value", "money"),
    "samples": ("Samples", "count"),
    "variance": ("Variance of one draw", "number"),
    "exact_variance": ("Its exact variance", "number"),
}


def bridge(run: Forecast, city: CityForecast) -> Parts:
    if not city.revenue_per_order:
        return
    yield title("Why revenue per order differs"), answer(sentences.answer(run, city))
    yield sentences.reasons(run, city), sentences.beside(run, city)
    yield (
        "Each step changes one thing and keeps those before it. Price includes any rise during or "
        "since the log."
    )
    level = run.source.revenue_per_order + city.bridge.get("exchange rate", 0)
    rows: list[list[Any]] = [[run.source.name, None, level]]
    for step, change in city.bridge.items():
        if step != "exchange rate" and (step != "correction" or run.track_record):
            level += change
            rows.append([STEP_NAMES.get(step, step.capitalize()), change, level])
    rows.append([city.target.title, None, level])
    yield Grid([("Step", "text"), ("Change", "money change"), ("Revenue per order", "money")], rows)
    steps, _, levels = zip(*rows, strict=True)
    name, axis = f"From {steps[0]} to {steps[-1]}", "Revenue per order (axis may not start at 0)"
    yield Chart("waterfall", name, steps, [Plot("", levels)], "", axis, "money")
    if len(run.cases) > 1:
        table = pd.DataFrame([own.bridge for own in run.cases], [own.title for own in run.cases])
        columns = [(str(step).capitalize(), "money change") for step in table]
        yield Grid([("Every case", "text"), *columns], rows_of(table.reset_index()))


def _methods(run: Forecast, comparison: Comparison) -> Grid:
    labels = {"source": f"{run.source.name}, simulated", **METHODS}
    table = pd.DataFrame([vars(comparison.methods[name]) for name in labels], dtype=object)
    table.loc[
        table["samples"] == 0, ["standard_error", "samples", "variance", "exact_variance"]
    ] = None
    return table_of(table.assign(label=list(labels.values())), METHOD_COLUMNS)


def brief_comparison(*cities: CityForecast) -> Grid:
    shown = ("direct", "importance", "exact")
    columns = [("An order at menu prices", "text"), *((METHODS[m], "money") for m in shown)]
    compared = [(city.title, city.comparison.methods) for city in cities if city.comparison]
    return Grid(columns, [[name, *(own[m].estimate for m in shown)] for name, own in compared])


def comparison(run: Forecast, city: CityForecast) -> Parts:
    if not (compared := city.comparison):
        return
    yield title("Checked against direct simulation")
    yield (
        f"Direct simulation draws items from {city.title}'s mix. Importance sampling draws them "
        f"from {run.source.name}'s, and weights each by how much more often it will be ordered. "
        "Both use menu prices and the same mix. So their agreement checks our arithmetic, and says "
        "nothing about the new city."
    )
    text = "The reweighted orders give the same as the exact sum."
    if abs(gap := city.reweighted - compared.methods["exact"].estimate) >= HALF_CENT:
        reweighted, by = (spell(v, "money", run.currency) for v in (city.reweighted, abs(gap)))
        text = (
            f"The reweighted orders give {reweighted}: {by} {'more' if gap > 0 else 'less'}, from "
            "the log's discounts, add-ons and refunds."
        )
    if times := compared.samples_needed:
        needs = spell(times, "count" if times >= 10 else "tenths" if times >= 1 else "number")
        text = (
            f"Plain importance sampling needs {needs} times the samples of direct simulation "
            f"here. {text}"
        )
    yield text, _methods(run, compared)
    table = compared.convergence()
    plots = [
        Plot(METHODS[m], table[m], colour) for m, colour in zip(METHODS, PALETTE, strict=False)
    ]
    name, x = "Each method settles as samples grow", list(table["samples"])
    yield Chart("log lines", name, x, plots, "Samples", "Revenue per order", "money", "count")
    columns = [("Samples", "count"), *((label, "money") for label in METHODS.values())]
    yield Grid(columns, rows_of(table, "samples", *METHODS))
    if len(run.forecasts) > 1:
        yield brief_comparison(*run.forecasts)


def mix_chart(run: Forecast, city: CityForecast) -> Chart:
    top, name = city.items.head(CHARTED_ITEMS), "Share of items sold"
    if len(city.items) > len(top):
        name += f", top {CHARTED_ITEMS} by revenue"
    plots = [Plot(run.source.name, top["source_share"], GREY), Plot(city.title, top["share"])]
    return Chart("bars", name, list(top["item"]), plots, y_kind="chance")


def items(run: Forecast, city: CityForecast) -> Parts:
    if not city.items_per_order:
        return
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
    table = city.items.copy()
    table[["source_price", "source_revenue"]] *= value_of(city.target.plan, "exchange_rate")
    rows = rows_of(table.head(MOST_ITEMS), *shown)
    text = (
        f"A weight of 2 means that the item will be ordered twice as often as in {source}. "
        "An item with no weight is new."
    )
    if len(rest := table.iloc[MOST_ITEMS:]):
        sums = [rest[name].sum() if name.endswith(("share", "revenue")) else None for name in shown]
        rows.append([f"The other {len(rest):,} items", *sums[1:]])
        text += " --json gives every item's share."
    yield title("What people order, item by item"), text
    yield mix_chart(run, city), Grid(list(shown.values()), rows)


def order_values(run: Forecast, city: CityForecast) -> Parts:
    if (table := city.order_values) is None or not run.source.orders:
        return
    text = (
        f"The same {counted(run.source.orders.log.orders, 'order')}, as logged and then reweighted "
        f"at {city.target.title}'s prices, where they count as {city.effective_orders:,.0f} "
        "effective orders."
    )
    if city.unseen_share:
        text += " New items are not in them."
    yield title("Order values, before and after reweighting"), text
    kind = "money" if (table["from"] % 1).any() else "sum"
    edges = [spell(edge, kind, run.currency) for edge in table["from"]]
    bands = [*(f"{low} to {high}" for low, high in pairwise(edges)), f"{edges[-1]} and over"]
    plots = [Plot(f"{run.source.name}, as logged", table["source"], GREY)]
    plots.append(Plot(f"Reweighted to {city.target.title}", table["reweighted"]))
    yield by_column({("Order value", "text"): bands} | {(p.name, "share"): p.values for p in plots})
    yield Chart("columns", "How order values spread", bands, plots, "", "Share of orders", "chance")
