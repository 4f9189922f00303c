"""From revenue per order, volume and a plan to months, years and cash, each with its range."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from forecast.arrays import Array, ratio
from forecast.engine.variances import Z90
from forecast.model import Figure, Setting
from forecast.opening.volume import Volume
from forecast.plan import draws as luck
from forecast.plan.basis import Basis
from forecast.plan.projection import (
    YEAR,
    Cash,
    Inputs,
    Projection,
    Sales,
    by_month,
    cash_needed,
    is_fixed_cost,
    payback,
    project,
)
from forecast.plan.sensitivity import headline, sensitivity, widest
from forecast.settings import SETTINGS, rule, setting, value_of

INPUTS = (
    "ramp_up_months",
    "ramp_up_start",
    "opening_cost",
    "food_cost",
    "elasticity",
    "price_change",
    "growth",
    "cost_growth",
)
SLOW_MONTHS, SLOW_START = 6, 0.5


@dataclass(frozen=True, eq=False)
class Outlook:
    """A figure is None where the plan lacks what it needs. Money is for all outlets together."""

    revenue_per_order: Figure | None
    orders_per_day: Figure | None  # for one outlet, once settled and after any reaction to prices
    monthly_revenue: Figure | None
    first_year_revenue: Figure | None
    monthly_profit: Figure | None
    break_even_orders: Figure | None  # a day, for one outlet; infinite if each order loses money
    cash_needed: Figure | None
    payback_months: Figure | None  # infinite if not within ten years
    chance_of_break_even: float | None  # that a settled month makes a profit
    chance_of_payback: float | None  # within the months shown
    deepest_month: int | None  # counted from 1; 0 is the day of opening
    slow_start_cash: float | None
    commission: float  # as a share of net sales
    food: float | None
    months: pd.DataFrame | None
    years: pd.DataFrame | None
    tracking: pd.DataFrame | None  # what was planned for the days traded, and what they took
    sensitivity: pd.DataFrame
    headline: str  # which figure that is of
    widest: str
    inputs: dict[str, float]  # the central value of each
    central: Projection

    @property
    def margin(self) -> float | None:
        """The share of net sales left after food and commission."""
        return None if self.food is None else 1 - self.food - self.commission


def outlook(basis: Basis, volume: Volume, plan: dict[str, Setting], seed: int) -> Outlook:
    inputs, months = _inputs(basis, volume, plan), int(value_of(plan, "months"))
    central = _central(inputs)
    middle, draws = (
        project(basis, volume, central),
        project(basis, volume, central | _drawn(inputs, volume, seed)),
    )

    def of_sales(get: Callable[[Sales], Array]) -> Figure | None:
        return (
            _figure(get(middle.sales), get(draws.sales)) if middle.sales and draws.sales else None
        )

    def of_cash(get: Callable[[Cash], Array]) -> Figure | None:
        return _figure(get(middle.cash), get(draws.cash)) if middle.cash and draws.cash else None

    table, counted, cash = sensitivity(basis, volume, inputs), basis.counts_orders, middle.cash
    pays = bool(cash and "opening_cost" in plan)
    needed, paid_back = (
        (middle.break_even_orders, draws.break_even_orders),
        payback(draws.cash) if pays and draws.cash else None,
    )
    monthly, yearly = _tables(middle, draws, volume, central, months, counted)
    return Outlook(
        revenue_per_order=_figure(middle.order.revenue, draws.order.revenue) if counted else None,
        orders_per_day=of_sales(lambda sales: sales.orders_per_day) if counted else None,
        monthly_revenue=of_sales(lambda sales: sales.monthly),
        first_year_revenue=of_sales(lambda sales: sales.revenue[:, :YEAR].sum(axis=1)),
        monthly_profit=of_cash(lambda cash: cash.monthly_profit),
        break_even_orders=_figure(needed[0], needed[1])
        if counted and needed[0] is not None and needed[1] is not None
        else None,
        cash_needed=of_cash(lambda cash: cash_needed(cash, months)),
        payback_months=_figure(payback(cash), paid_back)
        if cash and paid_back is not None
        else None,
        chance_of_break_even=float(np.mean(draws.cash.monthly_profit >= 0)) if draws.cash else None,
        chance_of_payback=None if paid_back is None else float(np.mean(paid_back <= months)),
        deepest_month=_deepest(cash, months) if cash else None,
        slow_start_cash=_slow_start(basis, volume, central, months)
        if cash and not volume.trading
        else None,
        commission=middle.order.commission.item(),
        food=None if middle.order.food is None else middle.order.food.item(),
        months=monthly,
        years=yearly,
        tracking=_tracking(basis, volume, plan),
        sensitivity=table,
        headline=headline(middle)[0],
        widest=widest(table, basis, volume),
        inputs={name: given.value for name, given in inputs.items()},
        central=middle,
    )


def _inputs(basis: Basis, volume: Volume, plan: dict[str, Setting]) -> dict[str, Setting]:
    names = (*INPUTS, *basis.commissioned, *filter(is_fixed_cost, plan))
    inputs = {name: given for name in names if (given := setting(plan, name))} | basis.components
    inputs |= {"orders_per_day": volume.orders_per_day} if volume.orders_per_day else {}
    return inputs | {
        "items_per_order": plan.get("items_per_order") or Setting.certain(basis.items_per_order),
        "days_per_month": plan.get("days_per_month") or Setting.certain(volume.days_per_month),
        "outlets": volume.outlets,
        "lift": volume.lift,
        "drift": Setting(0, -Z90, Z90),
        "month": Setting.certain(0),
    }


def _central(inputs: dict[str, Setting]) -> dict[str, Array]:
    return {name: np.full((1, 1), given.value, float) for name, given in inputs.items()}


def _drawn(inputs: dict[str, Setting], volume: Volume, seed: int) -> dict[str, Array]:
    drawn = {
        name: luck.draw(name, given, seed)[:, None]
        for name, given in inputs.items()
        if given.low < given.high
    }
    for name, values in drawn.items():
        if name in SETTINGS or name.startswith(("cost_", "commission_")):
            np.clip(values, rule(name).least, rule(name).most, out=values)
    return drawn | {"month": luck.by_month(len(volume.drift), seed)}


def _ends(draws: Array) -> Array:
    """The 5% and 95% points of each column."""
    ordered = np.sort(np.ascontiguousarray(draws.T), axis=-1)
    return ordered[..., np.rint(np.array([0.05, 0.95]) * (len(draws) - 1)).astype(int)].T


def _figure(middle: Array, draws: Array) -> Figure:
    low, high = _ends(np.ravel(draws)).tolist()
    return Figure(middle.item(), low, high)


def _deepest(cash: Cash, months: int) -> int:
    month = int(cash.lowest[0, :months].argmin())
    return month + bool(cash.profit[0, month] < 0)


def _slow_start(basis: Basis, volume: Volume, central: Inputs, months: int) -> float:
    """With no opening rush, and a ramp-up at least as slow as half a year from half the volume."""
    ramps = central["ramp_up_months"] > 0
    slow = {
        "lift": np.minimum(central["lift"], 0),
        "ramp_up_months": np.maximum(2 * central["ramp_up_months"], SLOW_MONTHS),
        "ramp_up_start": np.where(
            ramps, np.minimum(central["ramp_up_start"], SLOW_START), SLOW_START
        ),
    }
    cash = project(basis, volume, {**central, **slow}).cash
    assert cash
    return cash_needed(cash, months).item()


def _tables(
    middle: Projection, draws: Projection, volume: Volume, at: Inputs, months: int, counted: bool
) -> tuple[pd.DataFrame | None, pd.DataFrame | None]:
    """Months and years. A year's range comes from its own draws."""
    if not middle.sales or not draws.sales:
        return None, None
    sales, order = middle.sales, middle.order
    ranged, lines = {"revenue": (sales.revenue, draws.sales.revenue)}, {}
    if counted:
        taken = by_month(volume, volume.trading.orders) if volume.trading else 0
        lines["orders"] = sales.monthly * sales.shape / order.revenue + taken
    if middle.cash and draws.cash and order.food is not None:
        ranged |= {
            "profit": (middle.cash.profit, draws.cash.profit),
            "cash": (middle.cash.balance, draws.cash.balance),
        }
        lines |= {
            "food": sales.revenue * order.food,
            "commission": sales.revenue * order.commission,
        }
        lines |= {
            name: at[name] * at["outlets"] * middle.cash.fixed for name in at if is_fixed_cost(name)
        }

    def table(first: Array) -> dict[str, Array]:
        def summed(values: Array, name: str) -> Array:
            if name == "cash":
                return values[:, np.append(first[1:], months) - 1]
            return (
                values[:, :months]
                if len(first) == months
                else np.add.reduceat(values[:, :months], first, axis=1)
            )

        columns: dict[str, Array] = {}
        for name, (central, drawn) in ranged.items():
            low, high = _ends(summed(drawn, name))
            columns |= {name: summed(central, name)[0], f"{name}_low": low, f"{name}_high": high}
        return columns | {name: summed(values, name)[0] for name, values in lines.items()}

    starts = (
        None
        if volume.starts is None
        else volume.starts[:months].astype("datetime64[D]").astype(object)
    )
    years = np.arange(0, months, YEAR)
    return (
        pd.DataFrame({"month": np.arange(months) + 1, "starts": starts} | table(np.arange(months))),
        pd.DataFrame(
            {"year": years // YEAR + 1, "months": np.diff(years, append=months)} | table(years)
        ),
    )


def _tracking(basis: Basis, volume: Volume, plan: dict[str, Setting]) -> pd.DataFrame | None:
    """By month, the orders that were expected before opening on the days that have been traded."""
    if not volume.trading or not (before := volume.before) or volume.starts is None:
        return None
    passed = (
        replace(then, days=then.days - now.days)
        for then, now in zip(before.cohorts, volume.cohorts, strict=True)
    )
    before = replace(before, cohorts=tuple(passed), outlets=volume.outlets)
    orders, sales = by_month(volume, volume.trading.orders), by_month(volume, volume.trading.sales)
    table = {
        "starts": volume.starts.astype("datetime64[D]").astype(object),
        "orders": orders,
        "revenue": sales,
    }
    planned = project(basis, before, _central(_inputs(basis, before, plan)))
    if planned.sales:
        revenue = planned.sales.revenue[0]
        table |= {
            "planned_orders": ratio(revenue, planned.order.revenue[0]),
            "planned_revenue": revenue,
        }
    return pd.DataFrame(table).iloc[: np.flatnonzero(orders)[-1] + 1]
