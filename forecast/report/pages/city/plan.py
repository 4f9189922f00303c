"""The years and months, and what moves them."""

from typing import Any

import pandas as pd

from forecast.plan.projection import is_fixed_cost
from forecast.report.pages.blocks import (
    ORANGE,
    Blocks,
    Chart,
    Grid,
    Page,
    Plot,
    Text,
    paragraphs,
    rows_of,
    with_range,
)
from forecast.report.pages.city import case
from forecast.report.pages.spelling import spell
from forecast.results import CityForecast, Forecast
from forecast.settings import rule

TITLES = {"revenue": "Revenue by month", "cash": "Cash at each month's end, after the opening cost"}
LINES = {"orders": "Orders", "revenue": "Revenue", "food": "Food", "commission": "Commission"}


def month_labels(months: pd.DataFrame) -> list[str]:
    return [spell(starts, "month") or str(n) for n, starts in rows_of(months, "month", "starts")]


def chart(city: CityForecast, figure: str) -> Chart:
    table = city.outlook.months
    assert table is not None
    plots = with_range(figure.capitalize(), *(table[figure + end] for end in ("", "_low", "_high")))
    return Chart("lines", TITLES[figure], month_labels(table), plots, y_kind="sum")


def _lines(table: pd.DataFrame, ranged: tuple[str, ...]) -> dict[str, str]:
    """Headers by column, in the order of an income statement."""
    names = LINES | {name: rule(name).label for name in map(str, table) if is_fixed_cost(name)}
    lines: dict[str, str] = {}
    for name, label in (names | {"profit": "Profit", "cash": "Cash so far"}).items():
        if name in table and (name != "commission" or table[name].any()):
            ends = ("low", "high") * (name in ranged)
            lines |= {name: label} | {f"{name}_{end}": f"{label}, {end}" for end in ends}
    return lines


def _kind(name: str) -> str:
    return "count" if name == "orders" else "sum"


def plan(run: Forecast, city: CityForecast) -> list[Page]:
    outlook = city.outlook
    if (months := outlook.months) is None or (years := outlook.years) is None:
        return []
    said = (
        case.lead(run, city),
        case.settled(run, city),
        case.cash(run, city),
        case.payback(city),
        case.break_even(city),
    )
    blocks: Blocks = [Text(f"{city.title}, year by year", "title"), *paragraphs(*said)]
    headers = [
        f"Year {n}" + f" ({length} months)" * (length < 12)
        for n, length in rows_of(years, "year", "months")
    ]
    columns = [("", "text"), *((header, "sum") for header in headers)]
    rows = [
        [label, *(spell(v, "count") if name == "orders" else v for v in years[name])]
        for name, label in _lines(years, ("revenue", "profit", "cash")).items()
    ]
    blocks += [
        Grid(columns, rows),
        chart(city, "revenue"),
        *paragraphs(case.opening(city), *_assumed(city)),
    ]
    if (tracking := outlook.tracking) is not None:
        shown = {
            "starts": ("Month so far", "month"),
            "planned_revenue": ("Planned revenue", "sum"),
            "revenue": ("Actual revenue", "sum"),
        }
        shown |= (
            {"planned_orders": ("Planned orders", "count"), "orders": ("Actual orders", "count")}
            if outlook.orders_per_day
            else {}
        )
        shown = {name: column for name, column in shown.items() if name in tracking}
        blocks += [
            Text("Plan against actual", "heading"),
            Text(case.on_track(run, city)),
            Grid(list(shown.values()), rows_of(tracking, *shown)),
        ]

    lines = _lines(months, ("revenue", "cash"))
    dated: list[Any] = (
        list(months["starts"]) if months["starts"][0] else list(map(str, months["month"]))
    )
    grid = Grid(
        [("Month", "month"), *((label, _kind(name)) for name, label in lines.items())],
        [[when, *row] for when, row in zip(dated, rows_of(months, *lines), strict=True)],
    )
    text = (
        "Low and high are each month's 90% range. A year's range is not their sum, since a poor "
        "month may be followed by a good one."
    )
    return [
        Page("Plan", blocks),
        Page("Months", [Text(f"{city.title}, month by month", "title"), Text(text), grid]),
    ]


def _assumed(city: CityForecast) -> list[str]:
    outlook, given = city.outlook, city.target.plan.get("food_cost")
    if outlook.food is None or not outlook.cash_needed:
        return []
    text = f"Food takes {outlook.food:.1%} of sales, and commission {outlook.commission:.1%}."
    if given and abs(given.value - outlook.food) > 0.02:
        text += (
            f" That is not the plan's {given.value:.0%}, since a portion costs the same whatever "
            f"it is sold for."
        )
    slow = " A slow start takes at least six months to climb from half the volume." * bool(
        outlook.slow_start_cash
    )
    return [text + slow, case.LEFT_OUT]


def sensitivity(city: CityForecast) -> list[Page]:
    outlook = city.outlook
    if not len(outlook.sensitivity):
        return []
    what, centre = outlook.headline.replace("_", " "), getattr(outlook, outlook.headline).estimate
    kind = "money" if outlook.headline == "revenue_per_order" else "sum"
    rows = [
        [label + ("" if ranged else ", ±10%"), low - centre, high - centre, low, high]
        for label, ranged, low, high in rows_of(
            outlook.sensitivity, "label", "ranged", "at_low", "at_high"
        )
    ]
    columns = [
        ("Input", "text"),
        ("Change at its low", f"{kind} change"),
        ("Change at its high", f"{kind} change"),
    ]
    columns += [(f"{what.capitalize()} at its {end}", kind) for end in ("low", "high")]
    text = (
        f"How {what} moves when one input goes to each end of its 90% range. An input marked ±10% "
        "has no range, and is not part of the forecast's: its bar shows what a slip would cost."
    )
    labels, lows, highs, *_ = zip(*rows, strict=True)
    plots = [Plot("At its low", lows, ORANGE), Plot("At its high", highs)]
    tornado = Chart(
        "tornado", f"What moves {what} most", labels, plots, "", f"Change in {what}", kind
    )
    blocks: Blocks = [
        Text("What moves the answer most", "title"),
        *paragraphs(outlook.widest, text),
    ]
    return [Page("Sensitivity", [*blocks, Grid(columns, rows), tornado])]
