"""Scenarios beside their plan, and targets beside each other."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from forecast.names import counted
from forecast.report.pages.blocks import (
    Grid,
    Part,
    by_column,
    small,
)
from forecast.report.pages.spelling import ranged, roughly, rounded
from forecast.results import CityForecast, Forecast

MOST_ON_FRONT = 8  # scenarios
PLAN = "The plan"
RANKED = {
    "monthly_profit": ("Monthly profit", "sum"),
    "first_year_revenue": ("First-year revenue", "sum"),
    "cash_needed": ("Cash needed", "sum"),
    "payback_months": ("Months to pay back", "count"),
    "revenue_per_order": ("Revenue per order", "money"),
}


def _measure(cases: Sequence[CityForecast]) -> tuple[str, str, list[float]]:
    """The fullest that all of them have: its name, its kind, and each one's."""
    months, outlooks = min(own.volume.timing.shown for own in cases), [own.outlook for own in cases]
    made = [float(own.money_made[months - 1]) for own in outlooks if own.money_made is not None]
    yearly = [own.first_year_revenue.estimate for own in outlooks if own.first_year_revenue]
    each = [own.revenue_per_order.estimate for own in outlooks if own.revenue_per_order]
    measures = (
        (f"Money made in {counted(months, 'month')}", "sum", made),
        ("First-year revenue", "sum", yearly),
        ("Revenue per order", "money", each),
    )
    return next(
        (own for own in measures if len(own[2]) == len(cases)), ("", "", [0.0] * len(cases))
    )


def _ranking(cases: Sequence[CityForecast], name: Callable[[CityForecast], str]) -> Grid:
    label, kind, values = _measure(cases)
    best_first = sorted(zip(cases, values, strict=True), key=lambda pair: -pair[1])
    outlooks = [own.outlook for own, _ in best_first]
    columns: dict[tuple[str, str], list[Any]]
    columns = {("Best first", "text"): [name(own) for own, _ in best_first]}
    if label:
        columns[label, kind] = [roughly(v) if kind == "sum" else v for _, v in best_first]
    has_profit = any(own.monthly_profit for own in outlooks)
    for attribute, (header, kind) in RANKED.items():
        figures = [getattr(own, attribute) for own in outlooks]
        if any(figures) and not (has_profit and attribute == "first_year_revenue"):
            shown = [own and rounded(own) for own in figures] if kind == "sum" else figures
            columns[header, kind] = [own and own.estimate for own in shown]
    if all(own.city == cases[0].city for own in cases):
        chances = [own.against_plan and own.against_plan.chance_better for own in outlooks]
        columns["Chance of beating the plan", "chance"] = chances
    return by_column(columns, PLAN)


def against(run: Forecast, city: CityForecast, scenario: CityForecast) -> str:
    gap, text = scenario.outlook.against_plan, ""
    assert gap
    if gap.monthly_profit:
        change = ranged(gap.monthly_profit, "sum change", run.currency)
        text = f"{scenario.scenario} changes monthly profit by {change}."
    is_repriced = scenario.outlook.value("price_change") != city.outlook.value("price_change")
    lose = gap.orders_it_can_lose or 0
    if is_repriced and lose > 0:
        text += f" It can lose {lose:.1%} of its orders and still pay."
    elif is_repriced and lose < 0:
        text += f" It needs {-lose:.1%} more orders to pay."
    return text.strip()


def side_by_side(run: Forecast, city: CityForecast) -> Part:
    grid = _ranking([city, *city.scenarios], lambda own: own.scenario or PLAN)
    if len(city.scenarios) <= MOST_ON_FRONT:
        return grid, [against(run, city, own) for own in city.scenarios]
    rows = [row for n, row in enumerate(grid.rows) if n < MOST_ON_FRONT or row[0] == PLAN]
    rest = f"These are the best. All {len(city.scenarios)} are under Scenarios."
    return replace(grid, rows=rows), small(rest)


def targets(run: Forecast) -> Grid:
    return _ranking(run.forecasts, lambda own: own.title)
