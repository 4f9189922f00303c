"""A case's figures, months and years, each with its range; and one case against another."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from forecast.arrays import Array
from forecast.engine.draws import ends, figure
from forecast.finance.budget import Standing
from forecast.finance.lending import (
    Stressed,
    money_made,
    sales_cushion,
    slow_start_cash,
    stressed,
    yearly_return,
)
from forecast.finance.projection import Case, Course, Projection, project, stacked_line
from forecast.finance.sensitivity import sensitivity, widest
from forecast.frozen import frozen
from forecast.records.basics import HALF_CENT, Figure
from forecast.sales_model.paths import luck

BELOW_PROFIT = ("depreciation", "interest", "repayment", "tax", "net_profit")


@dataclass(frozen=True)
class AgainstPlan:
    """A scenario less its plan, with the same luck."""

    monthly_profit: Figure | None
    money_made: Figure | None  # over the months that both show
    chance_better: float  # by that, or else by revenue
    orders_it_can_lose: float | None  # and still leave as much for the fixed costs


@frozen
class Outlook:
    """A figure is None where the plan lacks what it needs. Money is for all outlets together."""

    central: Projection
    sensitivity: pd.DataFrame
    widest: str  # part of the range, and what would narrow it
    revenue_per_order: Figure | None = None
    orders_per_day: Figure | None = None  # for one outlet, settled, after any reaction to prices
    monthly_revenue: Figure | None = None
    first_year_revenue: Figure | None = None
    monthly_profit: Figure | None = None
    group_monthly_profit: Figure | None = None  # less the margin that the other outlets lose
    break_even_orders: Figure | None = None  # a day; infinite if each order loses money
    cash_needed: Figure | None = None
    payback_months: Figure | None = None  # infinite if not within ten years
    irr: Figure | None = None
    chance_of_break_even: float | None = None  # that a settled month makes a profit
    chance_of_payback: float | None = None  # within the months shown
    deepest_month: int | None = None  # counted from 1; 0 is the day of opening
    slow_start_cash: float | None = None
    sales_cushion: float | None = None
    stressed: Stressed | None = None
    money_made: Array | None = None  # by the end of each month
    course: Course | None = None  # the central one
    months: pd.DataFrame | None = None
    years: pd.DataFrame | None = None
    against_plan: AgainstPlan | None = None
    tracking: pd.DataFrame | None = None  # what was planned for the days traded, and what they took
    budget: Standing | None = None

    def value(self, name: str) -> float | None:
        """An input's central value, or that of a figure which follows from them."""
        values = self.central.figures.get(name)
        return None if values is None else float(np.ravel(values)[0])


@frozen
class Simulated:
    """A case's central figures, and its draws."""

    central: Projection
    draws: Projection
    seed: int

    @classmethod
    def of(cls, case: Case, seed: int) -> "Simulated":
        return cls(project(case, case.central()), project(case, case.drawn(seed)), seed)

    @cached_property
    def courses(self) -> tuple[Course, Course]:
        chance = luck(self.central.case.volume.covariance, self.seed).T
        return Course.of(self.central), Course.of(self.draws, np.ascontiguousarray(chance))

    @cached_property
    def made(self) -> tuple[Array, Array]:
        return money_made(self.courses[0]), money_made(self.courses[1])

    def figure(self, name: str) -> Figure | None:
        if name not in self.central.figures:
            return None
        return figure(self.central.figures[name], self.draws.figures[name])


def outlook(run: Simulated) -> Outlook:
    case, table = run.central.case, sensitivity(run.central.case)
    found = Outlook(run.central, table, widest(table, case))
    if case.basis.counts_orders:
        found = replace(
            found,
            revenue_per_order=run.figure("revenue_per_order"),
            orders_per_day=run.figure("orders"),
            break_even_orders=run.figure("break_even_orders"),
        )
    if not case.volume.orders_per_day:
        return found
    (central, draws), (months, years) = run.courses, _tables(run)
    first_year = case.volume.timing.years[0]
    found = replace(
        found,
        monthly_revenue=run.figure("monthly_revenue"),
        first_year_revenue=figure(first_year @ central.revenue, first_year @ draws.revenue),
        course=central,
        months=months,
        years=years,
    )
    return _with_cash(found, run) if run.central.has_costs else found


def _with_cash(found: Outlook, run: Simulated) -> Outlook:
    (central, draws), case = run.courses, run.central.case
    shown, lines = case.volume.timing.shown, central.accounts.months
    deepest = int(stacked_line(lines["short"][:shown]).argmax())
    found = replace(
        found,
        monthly_profit=run.figure("monthly_profit"),
        group_monthly_profit=run.figure("group_monthly_profit"),
        cash_needed=figure(central.accounts.cash_needed, draws.accounts.cash_needed),
        chance_of_break_even=float(np.mean(run.draws.figures["monthly_profit"] >= 0)),
        deepest_month=deepest + bool(lines["flow"][deepest] < 0),
        slow_start_cash=None if case.volume.trading else slow_start_cash(case),
        sales_cushion=sales_cushion(central),
        stressed=stressed(central),
        money_made=run.made[0][:, 0],
    )
    if "opening_cost" not in case.plan:
        return found
    returns = [
        yearly_return(course, made[shown - 1])
        for course, made in zip(run.courses, run.made, strict=True)
    ]
    return replace(
        found,
        payback_months=figure(central.accounts.payback, draws.accounts.payback),
        chance_of_payback=float(np.mean(draws.accounts.payback <= shown)),
        irr=figure(*returns),
    )


def _tables(run: Simulated) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Months and years. A year's range comes from its own draws."""
    (central, draws), case = run.courses, run.central.case
    timing, trading = case.volume.timing, case.volume.trading
    shown, parts = timing.shown, timing.years_shown
    months: dict[str, Array] = {"month": np.arange(shown) + 1, "starts": timing.starts[:shown]}
    lengths = (parts @ timing.part_from(timing.opens)).round(1)
    lengths = lengths if (lengths % 1).any() else lengths.astype(int)
    years: dict[str, Array] = {"year": np.arange(len(parts)) + 1, "months": lengths}
    months |= _ranged("revenue", central.revenue[:shown], draws.revenue[:shown])
    years |= _ranged("revenue", parts @ central.revenue, parts @ draws.revenue)
    if case.basis.counts_orders:
        orders = central.to_come[:, 0] / run.central.figures["revenue_per_order"]
        orders += trading.orders + trading.unrecorded if trading else 0
        months["orders"], years["orders"] = orders[:shown], parts @ orders
    if run.central.has_costs:
        plain = ("food", "commission", *case.costs, *BELOW_PROFIT)

        def columns(
            own: Mapping[str, Any], drawn: Mapping[str, Any], *ranged: str
        ) -> dict[str, Array]:
            table = {name: stacked_line(own[name][:shown])[:, 0] for name in plain}
            for name in ranged:
                table |= _ranged(name, *(stacked_line(of[name][:shown]) for of in (own, drawn)))
            return table

        own, drawn = central.accounts, draws.accounts
        months |= columns(own.months, drawn.months, "profit", "cash")
        years |= columns(own.years, drawn.years, "profit", "cash", "net_profit", "cover")
    return pd.DataFrame(months), pd.DataFrame(years)


def _ranged(name: str, central: Array, draws: Array) -> dict[str, Array]:
    low, high = ends(draws.T)
    return {name: central[:, 0], f"{name}_low": low, f"{name}_high": high}


def against_plan(own: Simulated, plan: Simulated) -> AgainstPlan:
    def gap(name: str) -> tuple[Array, Array]:
        central = own.central.figures[name] - plan.central.figures[name]
        return central, own.draws.figures[name] - plan.draws.figures[name]

    both = own.central.figures.keys() & plan.central.figures.keys()
    profit = made = can_lose = None
    gains = gap("monthly_revenue" if "monthly_revenue" in both else "revenue_per_order")[1]
    if "monthly_profit" in both:
        last = min(run.central.case.volume.timing.shown for run in (own, plan)) - 1
        central, gains = (
            ours[last] - theirs[last] for ours, theirs in zip(own.made, plan.made, strict=True)
        )
        profit, made = figure(*gap("monthly_profit")), figure(central, gains)
    if "margin" in both:
        ours, theirs = (
            (run.central.figures["margin"] * run.central.figures["revenue_per_order"]).item()
            for run in (own, plan)
        )
        can_lose = 1 - theirs / ours if min(ours, theirs) > 0 else None
    is_tie = np.abs(gains) < HALF_CENT
    return AgainstPlan(profit, made, float(np.mean(np.where(is_tie, 0.5, gains > 0))), can_lose)
