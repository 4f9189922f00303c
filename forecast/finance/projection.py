"""From a value of each input to revenue and the accounts. Arrays are over draws."""

from collections.abc import Mapping, Sequence
from functools import cached_property, reduce

import numpy as np

from forecast.arrays import Array
from forecast.engine.draws import draw
from forecast.finance.accounts import (
    Accounts,
    Arithmetic,
    Months,
    Value,
    accounts,
    break_even,
    instalment,
    margin,
    settled_profit,
)
from forecast.finance.basis import Basis
from forecast.frozen import frozen
from forecast.records.basics import Setting
from forecast.sales_model.new_outlet.timing import ramp_up
from forecast.sales_model.new_outlet.volume import Volume
from forecast.settings import Plan, is_cost, is_share, rule, setting

Inputs = Mapping[str, Array]
OF_SALES = (
    "ramp_up_months",
    "ramp_up_start",
    "growth",
    "food_cost",
    "price_change",
    "cannibalisation",
)
OF_ACCOUNTS = (
    "opening_cost",
    "deposit",
    "loan",
    "interest_rate",
    "loan_months",
    "grace_months",
    "tax_rate",
    "depreciation_years",
    "cost_growth",
)


@frozen
class Case:
    """One plan or scenario."""

    basis: Basis
    volume: Volume
    plan: Plan

    @cached_property
    def costs(self) -> dict[str, bool]:
        return {name: is_share(name, given) for name, given in self.plan.items() if is_cost(name)}

    @cached_property
    def inputs(self) -> dict[str, Setting]:
        basis, volume, plan = self.basis, self.volume, self.plan
        names = (*OF_SALES, *OF_ACCOUNTS, *basis.commissioned, *self.costs)
        days = plan.get("days_per_month")
        if not days or days.value != volume.days_per_month:
            days = Setting.certain(volume.days_per_month)
        inputs = {name: setting(plan, name) for name in names} | {
            "elasticity": basis.elasticity,
            "items_per_order": basis.items_per_order,
            "orders_per_day": volume.orders_per_day,
            "days_per_month": days,
            "outlets": volume.outlets,
            "opening_cost": plan.get("opening_cost", Setting.certain(0)),
        }
        return {name: given for name, given in inputs.items() if given} | basis.components

    def central(self, count: int = 1) -> dict[str, Array]:
        return {name: np.full(count, given.value, float) for name, given in self.inputs.items()}

    def drawn(self, seed: int) -> dict[str, Array]:
        at = self.central()
        for name, given in self.inputs.items():
            if given.low < given.high:
                at[name] = np.clip(draw(name, given, seed), *self._limits(name))
        return at

    def _limits(self, name: str) -> tuple[float, float]:
        is_sales = name == "orders_per_day" and not self.basis.counts_orders
        if is_sales or name in self.basis.components:
            return -np.inf, np.inf
        return rule(name).least, 0 if name == "elasticity" else rule(name).most

    @cached_property
    def months(self) -> Months:
        timing, cohorts, trading = self.volume.timing, self.volume.cohorts, self.volume.trading
        opened, opening, taken = np.zeros((3, len(timing)))
        for cohort in cohorts:
            opened += cohort.share * timing.part_from(cohort.opens)
            first_month = timing.month_of(np.array(cohort.opens))
            opening += cohort.share * (np.arange(len(timing)) == first_month)
        if trading:
            unrecorded = trading.unrecorded * self.basis.revenue_per_order * self.basis.traded_at
            taken = trading.sales + unrecorded
        return Months(timing, opened.tolist(), opening.tolist(), taken.tolist(), self.costs)


@frozen
class Projection:
    """A settled month. A figure is missing where the plan lacks what it needs."""

    case: Case
    figures: dict[str, Array]  # the inputs, and what follows from them

    @property
    def has_costs(self) -> bool:
        return "food" in self.figures and bool(self.case.costs)

    @property
    def headline(self) -> str:
        """The fullest figure that the inputs give."""
        fullest = ("monthly_profit", "monthly_revenue", "revenue_per_order")
        return next(name for name in fullest if name in self.figures)


def project(case: Case, inputs: Inputs) -> Projection:
    basis, at = case.basis, dict(inputs)
    prices = 1 + at["price_change"]  # here, and nowhere else, all prices change
    mix_effect, demand = basis.demand(at["elasticity"])
    at["demand"] = demand * (prices / basis.orders_known_at) ** at["elasticity"]
    factors = [prices, mix_effect, *(at[name] for name in basis.components)]
    if basis.items_per_order:
        factors.append(at["items_per_order"] / basis.items_per_order.value)
    at["revenue_per_order"] = reduce(np.multiply, factors) * basis.revenue_per_order
    commissions = (inputs[name] * share for name, share in basis.commissioned.items())
    at["commission"] = np.asarray(sum(commissions))
    at["instalment"] = instalment(at, Arithmetic())
    if "food_cost" in at or basis.uncosted is None:
        food = basis.known_food + (basis.uncosted or 0) * at.get("food_cost", np.zeros(1))
        at["food"], at["food_so_far"] = food / prices, food / basis.traded_at
    if "orders_per_day" in at:
        at["orders"] = at["orders_per_day"] * at["demand"]
        daily = at["revenue_per_order"] * at["orders"]
        at["monthly_revenue"] = daily * at["days_per_month"] * at["outlets"]
    if "food" in at and case.costs:
        at["margin"] = margin(at, case.costs)
        at["break_even_orders"] = break_even(at, case.costs, Arithmetic())
        if "monthly_revenue" in at:
            at["monthly_profit"] = settled_profit(at, case.costs)
            lost_elsewhere = at["cannibalisation"] * at["monthly_revenue"] * at["margin"]
            at["group_monthly_profit"] = at["monthly_profit"] - lost_elsewhere
    return Projection(case, at)


@frozen
class Course:
    """The months. Arrays are months × draws."""

    settled: Projection
    shape: Array  # each month's sales still to come, relative to a settled month's

    @classmethod
    def of(cls, settled: Projection, luck: Array | float = 1) -> "Course":
        volume, at, timing = settled.case.volume, settled.figures, settled.case.volume.timing
        assert volume.orders_per_day
        month, shape = np.arange(len(timing))[:, None], np.zeros((1, 1))
        for cohort in volume.cohorts:
            age = np.maximum(month - timing.month_of(np.array(cohort.opens)), 0)
            ramp = ramp_up(at["ramp_up_months"], at["ramp_up_start"], age)
            shape = shape + cohort.days[:, None] * ramp
        growth = (1 + at["growth"]) ** (timing.year[:, None] - volume.year_now)
        shape = shape / volume.days_per_month * growth
        if volume.trading:  # its next months are surer than its settled level
            level = at["orders_per_day"] / volume.orders_per_day.value
            shape = shape * level ** (volume.follows[:, None] - 1)
        return cls(settled, shape * luck)

    @cached_property
    def to_come(self) -> Array:
        return self.shape * self.settled.figures["monthly_revenue"]

    @cached_property
    def revenue(self) -> Array:
        return self.to_come + np.array(self.settled.case.months.taken)[:, None]

    @cached_property
    def accounts(self) -> Accounts:
        return accounts(
            self.settled.figures, list(self.shape), self.settled.case.months, Arithmetic()
        )


def stacked_line(line: Sequence[Value]) -> Array:
    """Periods × draws."""
    return np.array(np.broadcast_arrays(np.zeros(1), *line)[1:], float)
