"""Revenue, costs and cash. Arrays are draws × 1, or draws × months."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from forecast.arrays import Array, ratio
from forecast.opening.volume import Volume, ramp_up
from forecast.plan.basis import Basis
from forecast.target.price_response import price_response

YEAR = 12
HORIZON = 120  # months; a payback later than this counts as none
Inputs = Mapping[str, Array]


@dataclass(frozen=True, eq=False)
class Order:
    revenue: Array
    demand: Array  # orders, relative to those that were planned
    commission: Array  # as a share of net sales
    food: Array | None

    @property
    def margin(self) -> Array | None:
        return None if self.food is None else 1 - self.food - self.commission


@dataclass(frozen=True, eq=False)
class Sales:
    orders_per_day: Array
    monthly: Array  # revenue, once settled
    shape: Array  # each month's revenue still to come, relative to that
    actual: Array  # and what it has taken already
    revenue: Array


@dataclass(frozen=True, eq=False)
class Cash:
    monthly_profit: Array
    fixed: Array  # each month's fixed costs, relative to one month of all the outlets
    opening: Array  # the share of the outlets that open in each month
    profit: Array
    balance: Array  # at each month's end
    lowest: Array  # within each month: opening costs are paid at its start


@dataclass(frozen=True, eq=False)
class Projection:
    """A part is None where the plan lacks what it needs."""

    order: Order
    break_even_orders: Array | None
    sales: Sales | None
    cash: Cash | None


def project(basis: Basis, volume: Volume, at: Inputs) -> Projection:
    order = _order(basis, volume, at)
    lines = [at[name] for name in at if is_fixed_cost(name)]
    fixed, margin = np.asarray(sum(lines)), order.margin if lines else None
    sales = _sales(order, volume, at) if "orders_per_day" in at else None
    if margin is None:
        return Projection(order, None, sales, None)
    earned = margin * order.revenue * at["days_per_month"]
    needed = np.where(earned > 0, fixed / np.maximum(earned, 1e-12), np.inf)
    return Projection(
        order, needed, sales, _cash(sales, margin, fixed, volume, at) if sales else None
    )


def is_fixed_cost(name: str) -> bool:
    return name == "fixed_costs" or (name.startswith("cost_") and name != "cost_growth")


def _order(basis: Basis, volume: Volume, at: Inputs) -> Order:
    prices = (1 + at["price_change"]) / (1 + basis.price_change)
    mix_effect, demand = basis.demand(at["elasticity"])
    if volume.trading:  # its sales show how demand has reacted
        demand = np.ones((1, 1))
    demand = demand * price_response(np.ones(1), prices[..., None], at["elasticity"]).orders
    revenue = (
        basis.revenue_per_order
        * at["items_per_order"]
        / basis.items_per_order
        * prices
        * mix_effect
    )
    for component in basis.components:
        revenue = revenue * at[component]
    commission = np.asarray(sum(at[name] * share for name, share in basis.commissioned.items()))
    if "food_cost" not in at and basis.uncosted is not None:
        return Order(revenue, demand, commission, None)
    food = (basis.known_food + (basis.uncosted or 0) * at.get("food_cost", 0)) / prices
    return Order(revenue, demand, commission, food)


def _sales(order: Order, volume: Volume, at: Inputs) -> Sales:
    orders = at["orders_per_day"] * order.demand
    monthly = order.revenue * orders * at["days_per_month"] * at["outlets"]
    month = np.arange(len(volume.drift))
    lift = at["lift"]
    if volume.trade_off and volume.orders_per_day:
        lift = lift + volume.trade_off * np.log(at["orders_per_day"] / volume.orders_per_day.value)
    luck = (
        at["drift"] * volume.drift
        + np.log1p(at["growth"]) * (month // YEAR)
        + at["month"] * volume.noise
    )
    shape = np.zeros((1, 1))
    for cohort in volume.cohorts:
        ramp = ramp_up(
            at["ramp_up_months"], at["ramp_up_start"], np.maximum(month - cohort.first, 0)
        )
        days = cohort.volume * cohort.days / volume.days_per_month
        shape = shape + days * ramp * np.exp(luck + lift * cohort.fading)
    actual = by_month(volume, volume.trading.sales) if volume.trading else np.zeros(len(month))
    return Sales(orders, monthly, shape, actual, monthly * shape + actual)


def by_month(volume: Volume, daily: Array) -> Array:
    """Sums of figures for each day since opening."""
    assert volume.starts is not None
    month = (
        np.searchsorted(volume.starts, volume.schedule.first + np.arange(len(daily)), "right") - 1
    )
    return np.bincount(month, daily, len(volume.starts))


def _cash(sales: Sales, margin: Array, fixed: Array, volume: Volume, at: Inputs) -> Cash:
    month = np.arange(len(volume.drift))
    opened = np.sum([cohort.count * cohort.part for cohort in volume.cohorts], axis=0)
    opening = np.sum([cohort.count * (month == cohort.first) for cohort in volume.cohorts], axis=0)
    costs, fixed = opened * (1 + at["cost_growth"]) ** (month // YEAR), fixed * at["outlets"]
    profit = sales.revenue * margin - fixed * costs
    balance = np.cumsum(profit - at.get("opening_cost", 0) * at["outlets"] * opening, axis=1)
    return Cash(
        sales.monthly * margin - fixed,
        costs,
        opening,
        profit,
        balance,
        balance - np.maximum(profit, 0),
    )


def cash_needed(cash: Cash, months: int) -> Array:
    return np.maximum(-cash.lowest[:, :months].min(axis=1, keepdims=True), 0) + 0.0


def payback(cash: Cash) -> Array:
    """Months until the cash is back for good. Past the end, the last year's profit goes on."""
    owing, months = cash.lowest < 0, cash.profit.shape[1]
    last = months - 1 - owing[:, ::-1].argmax(axis=1, keepdims=True)
    owed, profit = (
        np.take_along_axis(np.broadcast_to(v, owing.shape), last, 1)
        for v in (-cash.lowest, cash.profit)
    )
    within = np.where(owing.any(axis=1, keepdims=True), last + ratio(owed, profit), 0)
    usual = cash.profit[:, -YEAR:].mean(axis=1, keepdims=True)
    beyond = np.where(usual > 0, months - cash.balance[:, -1:] / np.maximum(usual, 1e-12), np.inf)
    found = np.where(cash.balance[:, -1:] < 0, beyond, within)
    return np.where(found <= HORIZON, found, np.inf)
