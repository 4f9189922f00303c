"""Revenue, profit and payback. Arrays are draws × 1, or draws × months."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from forecast.arrays import Array
from forecast.plan.basis import Basis
from forecast.target.price_response import price_response

HORIZON = 120  # months; a payback later than this counts as none
Inputs = Mapping[str, Array]


@dataclass(frozen=True, eq=False)
class Order:
    revenue: Array
    demand: Array  # orders, relative to those at the source's prices
    commission: Array  # as a share of net sales
    margin: Array | None  # the share left after food and commission


@dataclass(frozen=True, eq=False)
class Projection:
    """A figure is None where the plan lacks what it needs."""

    order: Order
    break_even_orders: Array | None = None
    orders_per_day: Array | None = None
    monthly_revenue: Array | None = None
    monthly_profit: Array | None = None
    revenue: Array | None = None  # by month
    profit: Array | None = None  # by month
    payback_months: Array | None = None


def project(basis: Basis, at: Inputs, months: int) -> Projection:
    order = _order(basis, at)
    margin = order.margin if "fixed_costs" in at else None
    needed = None if margin is None else _break_even(margin * order.revenue, at)
    if "orders_per_day" not in at:
        return Projection(order, needed)
    orders = at["orders_per_day"] * order.demand
    monthly = order.revenue * orders * at["days_per_month"] * at["outlets"]
    revenue = monthly * _ramp_up(at, max(months, int(at["ramp_up_months"].max()) + 2))
    if margin is None:
        return Projection(order, needed, orders, monthly, revenue=revenue[:, :months])
    fixed = at["fixed_costs"] * at["outlets"]
    profit = revenue * margin - fixed
    payback = _payback(profit, at["opening_cost"] * at["outlets"]) if "opening_cost" in at else None
    return Projection(
        order,
        needed,
        orders,
        monthly,
        monthly * margin - fixed,
        revenue[:, :months],
        profit[:, :months],
        payback,
    )


def _order(basis: Basis, at: Inputs) -> Order:
    mix_effect, demand = basis.demand(at["elasticity"])
    demand = demand * price_response(np.ones(1), at["prices"][..., None], at["elasticity"]).orders
    scale = at["items_per_order"] / basis.items_per_order * at["prices"]
    revenue = basis.revenue_per_order * scale * mix_effect
    for component in basis.components:
        revenue = revenue * at[component]
    commission = np.asarray(sum(at[name] * share for name, share in basis.commissioned.items()))
    if "food_cost" not in at and basis.uncosted is not None:
        return Order(revenue, demand, commission, None)
    food = (basis.known_food + (basis.uncosted or 0) * at.get("food_cost", 0)) / at["prices"]
    return Order(revenue, demand, commission, 1 - food - commission)


def _break_even(earned: Array, at: Inputs) -> Array:
    monthly = earned * at["days_per_month"]
    return np.where(monthly > 0, at["fixed_costs"] / np.maximum(monthly, 1e-12), np.inf)


def _ramp_up(at: Inputs, months: int) -> Array:
    grown = np.minimum(np.arange(months) / np.maximum(at["ramp_up_months"], 1e-9), 1)
    grown = np.where(at["ramp_up_months"] > 0, grown, 1)
    return at["ramp_up_start"] + (1 - at["ramp_up_start"]) * grown


def _payback(profit: Array, opening: Array) -> Array:
    """Months until the profits cover the opening cost. The last month's profit goes on."""
    owed = opening - (np.cumsum(profit, axis=1) - profit)  # at each month's start
    profit = np.broadcast_to(profit, owed.shape)
    needed = np.where(profit > 0, np.maximum(owed, 0) / np.maximum(profit, 1e-12), np.inf)
    needed[:, :-1][needed[:, :-1] > 1] = np.inf
    months = (needed + np.arange(owed.shape[1])).min(axis=1, keepdims=True)
    return np.where(months <= HORIZON, months, np.inf)
