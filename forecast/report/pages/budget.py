"""Budget, actual and variance."""

import numpy as np

from forecast.finance.budget import Standing
from forecast.report.pages.blocks import (
    Grid,
    Parts,
    rows_of,
    small,
    table_of,
    title,
)
from forecast.report.pages.spelling import more_or_less, odds, ranged, spell

ALL = "All outlets"
MONTHS = {
    "outlet": ("Outlet", "text"),
    "month": ("Month", "month"),
    "budget": ("Budget", "sum"),
    "to_date": ("Budget for the days so far", "sum"),
    "actual": ("Actual", "sum"),
    "variance": ("Variance", "sum change"),
}


def outcome(standing: Standing, currency: str) -> str:
    first, last = (spell(month, "month") for month in standing.months["month"].agg(["min", "max"]))
    return (
        f"The budget for {first} to {last} is {spell(standing.total, 'sum', currency)}. Sales "
        f"should end at {ranged(standing.outcome, 'sum', currency)}. The chance of meeting the "
        f"budget is {odds(standing.chance_of_meeting)}."
    )


def so_far(standing: Standing, currency: str) -> str:
    if not standing.month or not standing.budget_to_date:
        return ""
    actual, budget = standing.actual_to_date, standing.budget_to_date
    return (
        f"Sales to date are {spell(actual, 'sum', currency)}, {more_or_less(actual / budget - 1)} "
        f"the budget of {spell(budget, 'sum', currency)}."
    )


def by_outlet(standing: Standing, most: int | None = None) -> Parts:
    """The latest month and the budget to date, worst first."""
    if not standing.month:
        return
    month, table = f"{standing.month:%b}", standing.outlets.reset_index()
    beyond = table[["month_beyond_chance", "beyond_chance"]].to_numpy() @ [1, 2]
    table["verdict"] = np.array(["no", f"in {month}", "to date", "both"])[beyond]
    figures = {
        prefix + name: (f"{when}: {name}", kind)
        for prefix, when in (("month_", month), ("", "To date"))
        for name, kind in (("budget", "sum"), ("actual", "sum"), ("variance", "sum change"))
    }
    shown = {"outlet": ("Worst first", "text"), **figures, "verdict": ("More than chance?", "text")}
    rows = rows_of(table.iloc[:most].replace({"outlet": {"": ALL}}), *shown)
    if len(table) > 1:
        rows.append([ALL, *table[list(figures)].sum().tolist(), None])
    yield Grid(list(shown.values()), rows, (ALL,))
    if most and len(table) > most:
        yield small(f"These are the worst {most} of {len(table)}. The rest are under Budget.")


def budget_page(standing: Standing | None, currency: str) -> Parts:
    if not standing:
        return
    yield title("Sales against the budget"), so_far(standing, currency), outcome(standing, currency)
    yield (
        "A variance is more than chance if an outlet that was on budget would stray so far less "
        "than one time in ten."
    )
    yield by_outlet(standing)
    months = standing.months.assign(variance=standing.months["actual"] - standing.months["to_date"])
    yield table_of(months[months["actual"].notna()] if standing.month else months, MONTHS)
