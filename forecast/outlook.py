"""From revenue per order and a plan to months, profit and break-even, each with its range."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from forecast.arrays import Array
from forecast.engine.uncertainty import Z90, normal_draws, within
from forecast.model import Figure, Setting
from forecast.settings import rule, setting

HORIZON = 120  # months; a payback later than this counts as none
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
}


@dataclass(frozen=True, eq=False)
class Basis:
    """What the forecast hands to the plan. Shares are of net sales."""

    revenue_per_order: float
    items_per_order: float
    doubts: dict[str, float]  # sampling, answers and place: standard deviations of the log
    size_would_help: bool  # items per order is not given, and varies between orders
    demand: Callable[[Any], tuple[Any, Any]]  # elasticity → factors on revenue per order, orders
    known_food: float  # what the items with a cost on the menu cost, as a share
    uncosted: float | None  # the share of the items with none, if there are any
    commissioned: dict[str, float]  # by the setting that applies


@dataclass(frozen=True, eq=False)
class Outlook:
    """A figure is None where the plan lacks what it needs. Money is for all outlets together."""

    revenue_per_order: Figure
    orders_per_day: float | None  # the user's, after any reaction to prices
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
    for name, doubt in basis.doubts.items():
        inputs[name] = Setting(1, np.exp(-Z90 * doubt), np.exp(Z90 * doubt))
    central = {name: given.value for name, given in inputs.items()}
    # A stream of its own for each input, so that a range on one leaves the others' draws alone.
    drawn = {
        name: np.clip(
            within(given, normal_draws(np.random.default_rng([seed, zlib.crc32(name.encode())]))),
            *((0, np.inf) if name in LABELS else (rule(name).least, rule(name).most)),
        )
        for name, given in inputs.items()
        if given.low < given.high
    }
    middle, worlds = _figures(basis, central), _figures(basis, central | drawn)

    def figure(name: str) -> Figure | None:
        return _figure(middle[name], worlds[name]) if name in middle else None

    headline = next(
        name
        for name in ("monthly_profit", "monthly_revenue", "revenue_per_order")
        if name in middle
    )
    sensitivity = _sensitivity(basis, inputs, central, headline)
    per_order = figure("revenue_per_order")
    assert per_order
    return Outlook(
        revenue_per_order=per_order,
        orders_per_day=middle.get("orders"),
        monthly_revenue=figure("monthly_revenue"),
        first_year_revenue=figure("first_year_revenue"),
        monthly_profit=figure("monthly_profit"),
        break_even_orders=figure("break_even"),
        chance_of_break_even=float(np.mean(worlds[headline] >= 0))
        if headline == "monthly_profit"
        else None,
        payback_months=figure("payback"),
        commission=middle["commission"],
        margin=middle.get("margin"),
        months=_months(middle, worlds) if "monthly_revenue" in middle else None,
        sensitivity=sensitivity,
        headline=headline,
        widest=_widest(sensitivity, basis.size_would_help),
    )


def _figures(basis: Basis, at: Mapping[str, Any]) -> dict[str, Any]:
    """Every figure that the inputs allow. Each input is a number, or an array of draws."""
    mix_effect, demand = basis.demand(at["elasticity"])
    scale = at["items_per_order"] / basis.items_per_order * at["prices"]
    per_order = (
        basis.revenue_per_order * scale * mix_effect * at["sampling"] * at["answers"] * at["place"]
    )
    commission = sum(at[name] * share for name, share in basis.commissioned.items())
    figures = {"revenue_per_order": per_order, "commission": commission}
    if "food_cost" in at or basis.uncosted is None:
        figures["margin"] = (
            1
            - basis.known_food / at["prices"]
            - (basis.uncosted or 0) * at.get("food_cost", 0)
            - commission
        )
    costed = "margin" in figures and "fixed_costs" in at
    if costed:
        earned = figures["margin"] * per_order * at["days_per_month"]
        figures["break_even"] = np.where(
            earned > 0, at["fixed_costs"] / np.maximum(earned, 1e-12), np.inf
        )
    if "orders_per_day" not in at:
        return figures

    figures["orders"] = at["orders_per_day"] * demand
    revenue = per_order * figures["orders"] * at["days_per_month"] * at["outlets"]
    months = max(12, int(np.max(at["ramp_up_months"])) + 2)
    grown = np.minimum(np.arange(months)[:, None] / np.maximum(at["ramp_up_months"], 1e-9), 1)
    grown = np.where(at["ramp_up_months"] > 0, grown, 1)
    by_month = revenue * (at["ramp_up_start"] + (1 - at["ramp_up_start"]) * grown)
    figures |= {
        "monthly_revenue": revenue,
        "revenue": by_month,
        "first_year_revenue": by_month[:12].sum(axis=0),
    }
    if costed:
        fixed = at["fixed_costs"] * at["outlets"]
        figures["monthly_profit"] = revenue * figures["margin"] - fixed
        figures["profit"] = by_month * figures["margin"] - fixed
    if costed and "opening_cost" in at:
        figures["payback"] = _payback(figures["profit"], at["opening_cost"] * at["outlets"])
    return figures


def _payback(profit: Array, opening: Any) -> Array:
    """Months until the profits cover the opening cost. The last month's profit goes on."""
    owed = opening - (np.cumsum(profit, axis=0) - profit)  # at each month's start
    profit = np.broadcast_to(profit, owed.shape)
    needed = np.where(profit > 0, np.maximum(owed, 0) / np.maximum(profit, 1e-12), np.inf)
    needed[:-1][needed[:-1] > 1] = np.inf
    months = (needed + np.arange(len(owed))[:, None]).min(axis=0)
    return np.where(months <= HORIZON, months, np.inf)


def _figure(middle: Any, worlds: Any) -> Figure:
    ordered = np.sort(np.ravel(worlds))
    low, high = ordered[np.rint(np.array([0.05, 0.95]) * (len(ordered) - 1)).astype(int)]
    return Figure(float(np.ravel(middle)[0]), float(low), float(high))


def _months(middle: dict[str, Any], worlds: dict[str, Any]) -> pd.DataFrame:
    table = pd.DataFrame({"month": range(1, 13)})
    for name in (name for name in ("revenue", "profit") if name in middle):
        figures = map(_figure, middle[name][:12], worlds[name][:12])
        table[[name, f"{name}_low", f"{name}_high"]] = [
            (f.estimate, f.low, f.high) for f in figures
        ]
    return table


def _sensitivity(
    basis: Basis, inputs: dict[str, Setting], central: dict[str, float], headline: str
) -> pd.DataFrame:
    """An input with no range of its own is moved by a tenth, to show what a slip would cost."""
    rows = []
    for name, given in inputs.items():
        ranged = given.low < given.high
        if not ranged and name in (*basis.doubts, "outlets", "days_per_month"):
            continue
        ends = (given.low, given.high) if ranged else (given.value * 0.9, given.value * 1.1)
        low, high = (float(_figures(basis, central | {name: end})[headline]) for end in ends)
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
