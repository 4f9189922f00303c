"""Budget, actual and variance."""

from dataclasses import replace

import numpy as np

from forecast.finance.budget import Standing
from forecast.report.pages.blocks import Blocks, Page, Text, paragraphs, table_of
from forecast.report.pages.spelling import more_or_less, odds, ranged, spell


def outcome(standing: Standing, currency: str) -> str:
    first, last = (
        spell(month, "month")
        for month in (standing.months["month"].min(), standing.months["month"].max())
    )
    return (
        f"The budget for {first} to {last} is {spell(standing.total, 'sum', currency)}. Sales "
        f"should end at {ranged(standing.outcome, 'sum', currency)}. The chance of meeting the "
        f"budget is {odds(standing.chance_of_meeting)}."
    )


def so_far(standing: Standing, currency: str) -> str:
    if not standing.month or not standing.budget_to_date:
        return ""
    actual, budget = (
        spell(v, "sum", currency) for v in (standing.actual_to_date, standing.budget_to_date)
    )
    return (
        f"Sales to date are {actual}, "
        f"{more_or_less(standing.actual_to_date / standing.budget_to_date - 1)} the budget of "
        f"{budget}."
    )


def by_outlet(standing: Standing, most: int | None = None) -> Blocks:
    """The latest month and the budget to date, worst first."""
    if not standing.month:
        return []
    month, table = f"{standing.month:%b}", standing.outlets.reset_index()
    beyond = table[["month_beyond_chance", "beyond_chance"]].to_numpy() @ [1, 2]
    table["verdict"] = np.array(["no", f"in {month}", "to date", "both"])[beyond]
    shown = {"outlet": ("Worst first", "text")}
    for prefix, when in (("month_", month), ("", "To date")):
        shown |= {
            f"{prefix}{name}": (f"{when}: {name}", "sum change" if name == "variance" else "sum")
            for name in ("budget", "actual", "variance")
        }
    grid = table_of(
        table.head(most or len(table)).replace({"outlet": {"": "All outlets"}}),
        shown | {"verdict": ("More than chance?", "text")},
    )
    rows = list(grid.rows)
    if len(table) > 1:
        rows.append(["All outlets", *table[list(shown)[1:]].sum().tolist(), None])
    more = (
        [Text(f"These are the worst {most} of {len(table)}. The rest are under Budget.", "small")]
        if most and len(table) > most
        else []
    )
    return [replace(grid, rows=rows, strong=("All outlets",)), *more]


def budget_page(standing: Standing | None, currency: str) -> list[Page]:
    if not standing:
        return []
    text = (
        "A variance is more than chance if an outlet that was on budget would stray so far less "
        "than one time in ten."
    )
    months = standing.months.assign(variance=standing.months["actual"] - standing.months["to_date"])
    shown = {
        "outlet": ("Outlet", "text"),
        "month": ("Month", "month"),
        "budget": ("Budget", "sum"),
        "to_date": ("Budget for the days so far", "sum"),
        "actual": ("Actual", "sum"),
        "variance": ("Variance", "sum change"),
    }
    blocks: Blocks = [
        Text("Sales against the budget", "title"),
        *paragraphs(so_far(standing, currency), outcome(standing, currency), text),
    ]
    return [
        Page(
            "Budget",
            [
                *blocks,
                *by_outlet(standing),
                table_of(months[months["actual"].notna()] if standing.month else months, shown),
            ],
        )
    ]
