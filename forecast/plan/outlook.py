"""From revenue per order and a plan to months, profit and break-even, each with its range."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast.arrays import Array
from forecast.model import Figure, Setting
from forecast.plan.basis import Basis
from forecast.plan.draws import draw
from forecast.plan.projection import Projection, project
from forecast.settings import rule, setting

YEAR = 12
PLAN = ("orders_per_day", "outlets", "days_per_month", "ramp_up_months", "ramp_up_start")
COSTS = ("fixed_costs", "opening_cost", "food_cost")
ADVICE = {
    "place": "Only a pilot there can show how it will differ.",
    "sampling": "A longer order log would narrow it.",
    "answers": "More survey answers or pilot orders would narrow it.",
    "items_per_order": "Counting the items on some local bills would narrow it.",
    "elasticity": "Trying the new prices in one outlet would narrow it.",
    "orders_per_day": "Counting customers at similar places nearby would narrow it.",
}
LABELS = {
    "prices": "All prices",
    "sampling": "Chance in the log",
    "answers": "Few survey answers or pilot orders",
    "place": "One place differing from another",
    "unseen": "Dishes that the source never sold",
    "substitution": "What is bought instead",
    "price_reading": "Whether a price has changed",
}


@dataclass(frozen=True, eq=False)
class Outlook:
    """A figure is None where the plan lacks what it needs. Money is for all outlets together."""

    revenue_per_order: Figure
    orders_per_day: float | None  # the user's, after any reaction to prices
    days_per_month: float
    monthly_revenue: Figure | None
    first_year_revenue: Figure | None
    monthly_profit: Figure | None
    break_even_orders: Figure | None  # a day, for one outlet; infinite if each order loses money
    chance_of_break_even: float | None
    payback_months: Figure | None  # infinite if not within ten years
    commission: float  # as a share of net sales
    margin: float | None  # the share of net sales left after food and commission
    months: pd.DataFrame | None  # revenue, and profit if known, with low and high
    sensitivity: pd.DataFrame  # the headline figure at each input's low and high, widest first
    headline: str  # which figure that is
    widest: str  # the widest part of the range, and what would narrow it


def outlook(basis: Basis, plan: dict[str, Setting], seed: int) -> Outlook:
    names = (*PLAN, *COSTS, *basis.commissioned, "elasticity")
    inputs = {name: given for name in names if (given := setting(plan, name))}
    inputs["items_per_order"] = plan.get("items_per_order") or Setting.certain(
        basis.items_per_order
    )
    inputs["prices"] = Setting.certain(1)
    inputs |= basis.components | {
        "days_per_month": plan.get("days_per_month") or Setting.certain(basis.days)
    }
    central = {name: np.full((1, 1), given.value) for name, given in inputs.items()}
    drawn = {
        name: np.clip(
            draw(name, given, seed)[:, None],
            *((0, np.inf) if name in LABELS else (rule(name).least, rule(name).most)),
        )
        for name, given in inputs.items()
        if given.low < given.high
    }
    middle, draws = project(basis, central, YEAR), project(basis, central | drawn, YEAR)

    def figure(get: Callable[[Projection], Array | None]) -> Figure | None:
        estimate, spread = get(middle), get(draws)
        return None if estimate is None or spread is None else _figure(estimate, spread)

    headline = _headline(middle)[0]
    sensitivity = _sensitivity(basis, inputs, central)
    profit = draws.monthly_profit
    return Outlook(
        revenue_per_order=_figure(middle.order.revenue, draws.order.revenue),
        orders_per_day=None if middle.orders_per_day is None else middle.orders_per_day.item(),
        days_per_month=inputs["days_per_month"].value,
        monthly_revenue=figure(lambda p: p.monthly_revenue),
        first_year_revenue=figure(lambda p: None if p.revenue is None else p.revenue.sum(axis=1)),
        monthly_profit=figure(lambda p: p.monthly_profit),
        break_even_orders=figure(lambda p: p.break_even_orders),
        chance_of_break_even=None if profit is None else float(np.mean(profit >= 0)),
        payback_months=figure(lambda p: p.payback_months),
        commission=middle.order.commission.item(),
        margin=None if middle.order.margin is None else middle.order.margin.item(),
        months=None if middle.revenue is None else _months(middle, draws),
        sensitivity=sensitivity,
        headline=headline,
        widest=_widest(sensitivity, basis.size_would_help),
    )


def _headline(projection: Projection) -> tuple[str, float]:
    for name in ("monthly_profit", "monthly_revenue"):
        if (value := getattr(projection, name)) is not None:
            return name, value.item()
    return "revenue_per_order", projection.order.revenue.item()


def _figure(middle: Array, draws: Array) -> Figure:
    ordered = np.sort(np.ravel(draws))
    low, high = ordered[np.rint(np.array([0.05, 0.95]) * (len(ordered) - 1)).astype(int)]
    return Figure(middle.item(), float(low), float(high))


def _months(middle: Projection, draws: Projection) -> pd.DataFrame:
    table = pd.DataFrame({"month": np.arange(YEAR) + 1})
    for name in ("revenue", "profit"):
        if getattr(middle, name) is not None:
            figures = map(_figure, getattr(middle, name).T, getattr(draws, name).T)
            table[[name, f"{name}_low", f"{name}_high"]] = [
                (f.estimate, f.low, f.high) for f in figures
            ]
    return table


def _sensitivity(
    basis: Basis, inputs: dict[str, Setting], central: dict[str, Array]
) -> pd.DataFrame:
    """An input with no range of its own is moved by a tenth, to show what a slip would cost."""
    rows = []
    for name, given in inputs.items():
        ranged = given.low < given.high
        if not ranged and name in (*basis.components, "outlets", "days_per_month"):
            continue
        ends = (given.low, given.high) if ranged else (given.value * 0.9, given.value * 1.1)
        low, high = (
            _headline(project(basis, central | {name: np.full((1, 1), end)}, YEAR))[1]
            for end in ends
        )
        label = LABELS.get(name) or f"{rule(name).label} {name.partition('commission_')[2]}".strip()
        if abs(high - low) > 1e-9:
            rows.append((name, label, ranged, low, high))
    table = pd.DataFrame(rows, columns=["input", "label", "ranged", "at_low", "at_high"])
    return table.iloc[
        np.argsort(-np.abs(table["at_high"] - table["at_low"]).to_numpy(), kind="stable")
    ]


def _widest(sensitivity: pd.DataFrame, size_would_help: bool) -> str:
    ranged = sensitivity[sensitivity["ranged"].astype(bool)]
    if ranged.empty:
        return ""
    name, label = ranged.iloc[0][["input", "label"]]
    advice = ADVICE.get(name, "A firm figure would narrow it.")
    if name == "place" and size_would_help:
        advice = "Knowing the items per order there would narrow it."
    return f"The widest part of the range is {label[0].lower()}{label[1:]}. {advice}"
