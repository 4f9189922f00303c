"""Scenarios beside their plan, and targets beside each other."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from forecast.names import counted
from forecast.report.pages.blocks import Blocks, Grid, Text, paragraphs
from forecast.report.pages.spelling import ranged, roughly, rounded
from forecast.results import CityForecast, Forecast

MOST_ON_FRONT = 8  # scenarios


def ranked(cases: Sequence[CityForecast]) -> tuple[str, str, list[tuple[CityForecast, float]]]:
    """Best first, by the fullest measure that all have: its name and kind, and each one's."""
    months = min(own.volume.timing.shown for own in cases)
    label, kind, values = "", "sum", [0.0] * len(cases)
    if len(
        made := [
            own.outlook.money_made[months - 1]
            for own in cases
            if own.outlook.money_made is not None
        ]
    ) == len(cases):
        label, values = f"Money made in {counted(months, 'month')}", list(map(float, made))
    elif len(
        yearly := [
            own.outlook.first_year_revenue for own in cases if own.outlook.first_year_revenue
        ]
    ) == len(cases):
        label, values = "First-year revenue", [figure.estimate for figure in yearly]
    elif len(each := [own.revenue_per_order for own in cases if own.revenue_per_order]) == len(
        cases
    ):
        label, kind, values = "Revenue per order", "money", [figure.estimate for figure in each]
    return label, kind, sorted(zip(cases, values, strict=True), key=lambda pair: -pair[1])


def ranking(
    cases: Sequence[CityForecast], header: str, name: Callable[[CityForecast], str]
) -> Grid:
    label, kind, best_first = ranked(cases)
    columns: dict[str, tuple[str, list[Any]]] = {
        header: ("text", [name(own) for own, _ in best_first])
    }
    outlooks = [own.outlook for own, _ in best_first]
    if label:
        columns[label] = (
            kind,
            [roughly(value) if kind == "sum" else value for _, value in best_first],
        )
    headline = (
        "Monthly profit" if any(own.monthly_profit for own in outlooks) else "First-year revenue"
    )
    for title, attribute, kind in (
        (headline, "monthly_profit" if "profit" in headline else "first_year_revenue", "sum"),
        ("Cash needed", "cash_needed", "sum"),
        ("Months to pay back", "payback_months", "count"),
        ("Revenue per order", "revenue_per_order", "money"),
    ):
        figures = [getattr(own, attribute) for own in outlooks]
        if any(figures):
            columns[title] = (
                kind,
                [own and (rounded(own) if kind == "sum" else own).estimate for own in figures],
            )
    if all(own.city == cases[0].city for own in cases):
        columns["Chance of beating the plan"] = (
            "chance",
            [own.against_plan and own.against_plan.chance_better for own in outlooks],
        )
    return Grid(
        [(title, kind) for title, (kind, _) in columns.items()],
        list(zip(*(values for _, values in columns.values()), strict=True)),
        ("The plan",),
    )


def against(run: Forecast, scenario: CityForecast) -> str:
    gap, text = scenario.outlook.against_plan, ""
    assert gap
    if gap.monthly_profit:
        text = (
            f"{scenario.scenario} changes monthly profit by "
            f"{ranged(gap.monthly_profit, 'sum change', run.currency)}."
        )
    plan = next(city for city in run.forecasts if scenario in city.scenarios)
    if (lose := gap.orders_it_can_lose) and scenario.outlook.value(
        "price_change"
    ) != plan.outlook.value("price_change"):
        text += (
            f" It can lose {lose:.1%} of its orders and still pay."
            if lose > 0
            else f" It needs {-lose:.1%} more orders to pay."
        )
    return text.strip()


def side_by_side(run: Forecast, city: CityForecast) -> Blocks:
    grid = ranking([city, *city.scenarios], "Best first", lambda own: own.scenario or "The plan")
    if len(city.scenarios) <= MOST_ON_FRONT:
        return [grid, *paragraphs(*(against(run, own) for own in city.scenarios))]
    rows = [row for n, row in enumerate(grid.rows) if n < MOST_ON_FRONT or row[0] == "The plan"]
    return [
        replace(grid, rows=rows),
        Text(f"These are the best. All {len(city.scenarios)} are under Scenarios.", "small"),
    ]


def targets(run: Forecast) -> Grid:
    return ranking(run.forecasts, "Best first", lambda own: own.title)
