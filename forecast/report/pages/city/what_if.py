"""The accounts as live formulas, so that a reader can trace each figure and try others."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from forecast.arrays import ratio
from forecast.finance.accounts import (
    Arithmetic,
    Value,
    accounts,
    break_even,
    instalment,
    margin,
    settled_profit,
)
from forecast.finance.outlook import Outlook
from forecast.finance.projection import Course
from forecast.records.basics import Figure
from forecast.report.pages.blocks import Blocks, Cell, Grid, Page, Text
from forecast.report.pages.city.accounts import kind_of_line, labels, month_labels, year_labels
from forecast.report.pages.formulas import Term, formula
from forecast.results import CityForecast, Forecast
from forecast.settings import rule

MOST_ITEMS = 100
GUIDE = (
    "Change the yellow cells, and everything below follows. The season and the opening curve stay "
    "as forecast, and so do the orders when one item's price changes. Shares are rescaled to add "
    "up to 100%. For new lows and highs, run the forecast again."
)
TERMS = {
    "opening_cost": "sum",
    "deposit": "sum",
    "loan": "sum",
    "interest_rate": "fine share",
    "loan_months": "count",
    "grace_months": "count",
    "tax_rate": "share",
    "depreciation_years": "tenths",
    "cost_growth": "share",
}
WORKINGS = {
    "earned": "Profit before tax, so far",
    "tax_paid": "Tax paid so far",
    "flow": "Cash from the month",
    "short": "Most cash out in the month",
    "back": "Month in which it comes back",
}


class Formulas(Arithmetic):
    never, blank = "never", ""

    def line(self, value: Value) -> Cell:
        return Cell.of(value)

    def when(self, test: Value, then: Value, otherwise: Value) -> Value:
        return formula("if", test, then, otherwise)

    def most(self, *values: Value) -> Value:
        return formula("max", *values)

    def total(self, line: Sequence[Value]) -> Value:
        return formula("sum", list(line)) if line else 0

    def largest(self, line: Sequence[Value]) -> Value:
        return formula("max", list(line))


class _Steps:
    """The first grid: each figure as it is tried, beside the forecast's."""

    def __init__(self) -> None:
        self.entered: list[list[Any]] = []
        self.derived: list[list[Any]] = []

    def enter(self, label: str, kind: str, value: float | None) -> Cell:
        self.entered.append([label, cell := Cell(value, kind, input=True), Cell(value, kind)])
        return cell

    def derive(self, label: str, kind: str, term: Value, forecast: Figure | float | None) -> Cell:
        forecast = forecast.estimate if isinstance(forecast, Figure) else forecast
        self.derived.append([label, cell := Cell.of(term, kind), Cell(forecast, kind)])
        return cell


def what_if(run: Forecast, city: CityForecast) -> Page:
    outlook, steps, do, grids = city.outlook, _Steps(), Formulas(), []
    value, usual = outlook.value("revenue_per_order") or 0, outlook.value("orders")
    if city.revenue_per_order:
        volume = steps.enter("Orders per day", "tenths", usual)
    else:
        volume, value = steps.enter("Sales a day", "sum", usual and usual * value), 1
    prices = steps.enter("Change to all prices", "change", 0) + 1
    demand = prices ** steps.enter("Price elasticity", "number", outlook.value("elasticity"))
    at: dict[str, Value] = {
        "days_per_month": steps.enter("Days per month", "tenths", outlook.value("days_per_month")),
        "outlets": steps.enter("Outlets", "count", outlook.value("outlets")),
    }
    per_order, food_factor = prices * value, 1 / prices
    if city.items_per_order:
        grid, sales, food = _items(
            run, city, steps.enter("Items per order", "number", city.items_per_order)
        )
        per_order, food_factor = per_order * sales, food_factor * food / sales
        grids.append(grid)
    if city.revenue_per_order:
        per_order = steps.derive("Revenue per order", "money", per_order, value)
    revenue = per_order * volume * demand * at["days_per_month"] * at["outlets"]
    at["revenue_per_order"] = per_order
    at["monthly_revenue"] = steps.derive(
        "Monthly revenue",
        "sum",
        revenue if usual is not None else do.when(volume > 0, revenue, ""),
        outlook.monthly_revenue,
    )
    if outlook.central.has_costs:
        _costs(outlook, steps, at, food_factor, volume)
    if outlook.central.has_costs and outlook.course:
        years, *months = _accounts(city, outlook.course, steps, at)
        grids = [years, *grids, *months]
    columns = [("What if", "number"), ("Forecast", "number")]
    blocks: Blocks = [Text(f"What if, in {city.title}", "title"), Text(GUIDE)]
    blocks += [
        Grid([("Try", "text"), *columns], steps.entered),
        Grid([("Result", "text"), *columns], steps.derived),
    ]
    return Page("What-if", [*blocks, *grids], live=True)


def _costs(
    outlook: Outlook, steps: _Steps, at: dict[str, Value], food_factor: Term, volume: Term
) -> None:
    costs, do = outlook.central.case.costs, Formulas()
    food = steps.enter("Food cost, before any change of price", "share", outlook.value("food"))
    at["food"] = steps.derive(
        "Food cost, as a share of sales", "share", food * food_factor, food.value
    )
    at["food_so_far"] = food * float(
        ratio(outlook.central.figures["food_so_far"], np.array(food.value), 1).item()
    )
    at["commission"] = steps.enter("Commission, on all sales", "share", outlook.value("commission"))
    for name, is_share in costs.items():
        label = f"{rule(name).label}, {'on all sales' if is_share else 'per outlet'}"
        at[name] = steps.enter(label, "share" if is_share else "sum", outlook.value(name))
    steps.derive("Left for the fixed costs", "share", margin(at, costs), outlook.value("margin"))
    profit = settled_profit(at, costs)
    steps.derive(
        "Monthly profit",
        "sum",
        profit if outlook.course else do.when(volume > 0, profit, ""),
        outlook.monthly_profit,
    )
    if outlook.break_even_orders:
        steps.derive(
            "Orders a day to cover costs",
            "tenths",
            break_even(at, costs, do),
            outlook.break_even_orders,
        )


def _accounts(
    city: CityForecast, course: Course, steps: _Steps, at: dict[str, Value]
) -> list[Grid]:
    outlook, known, do = city.outlook, city.outlook.central.case.months, Formulas()
    assert outlook.years is not None
    for name, kind in TERMS.items():
        at[name] = steps.enter(
            f"{rule(name).label}, per outlet" if rule(name).money else rule(name).label,
            kind,
            outlook.value(name),
        )
    at["instalment"] = steps.derive(
        "Instalment, per outlet", "sum", instalment(at, do), outlook.value("instalment")
    )
    shape = [Cell(own) for own in course.shape[:, 0].tolist()]
    found = accounts(at, shape, known, do)
    first_year = (
        found.years["revenue"][0]
        if known.timing.shown > 12
        else sum(
            r * float(part)
            for r, part in zip(found.months["revenue"], known.timing.years[0], strict=True)
        )
    )
    steps.derive("First-year revenue", "sum", first_year, outlook.first_year_revenue)
    steps.derive("Cash needed", "sum", found.cash_needed, outlook.cash_needed)
    steps.derive("Months to get the money back", "tenths", found.payback, outlook.payback_months)

    names = labels(known.costs) | WORKINGS
    years = [
        [names[name], *(line if name != "cover" else map(_as_ratio, line))]
        for name in names
        if (line := found.years.get(name))
    ]
    months = {
        ("Month", "text"): month_labels(known.timing),
        ("Against a settled month", "chance"): shape,
    }
    months |= {
        (names[name], "tenths" if name == "back" else kind_of_line(name)): line
        for name, line in found.months.items()
    }
    loan = {("One outlet's month", "text"): [str(n + 1) for n in range(len(shape))]}
    loan |= {(names.get(name, "Still owed"), "sum"): line for name, line in found.loan.items()}
    return [
        Grid(
            [("Accounts", "text"), *((label, "sum") for label in year_labels(outlook.years))], years
        ),
        *(Grid(list(own), list(zip(*own.values(), strict=True))) for own in (months, loan)),
    ]


def _as_ratio(cell: Cell) -> Cell:
    return replace(cell, kind="number")


def _items(run: Forecast, city: CityForecast, size: Term) -> tuple[Grid, Term, Term]:
    """The grid; and an order's revenue and food, relative to the forecast's."""
    items = city.items
    names = list(items["item"])
    share = items["share"].to_numpy()
    paid = items["paid"].fillna(0).to_numpy()
    price, given = items["price"].fillna(0).to_numpy(), city.target.plan.get("food_cost")
    cost = items["cost"].fillna(items["portion"] * (given.value if given else 0)).to_numpy()
    cost = cost if cost @ share else paid
    if len(names) > MOST_ITEMS:
        rest = share[MOST_ITEMS:]
        weights = rest if rest.any() else None
        price, paid, cost = (
            np.append(v[:MOST_ITEMS], np.average(v[MOST_ITEMS:], weights=weights))
            for v in (price, paid, cost)
        )
        names = [*names[:MOST_ITEMS], f"The other {len(rest):,} items"]
        share = np.append(share[:MOST_ITEMS], rest.sum())
    shares = [Cell(own, input=True) for own in share.tolist()]
    whole, rows = Cell.of(formula("sum", shares)), []
    for name, own, listed, net, each in zip(
        names, shares, price.tolist(), paid.tolist(), cost.tolist(), strict=True
    ):
        tried = Cell(listed, input=True)
        rate = Cell(net / listed if listed else run.source.realisation)
        revenue = size * own / whole * (tried * rate + (0 if listed else net))
        rows.append([name, own, tried, rate, Cell.of(revenue), Cell.of(size * own / whole * each)])
    sales, food = (formula("sum", [row[n] for row in rows]) for n in (4, 5))
    columns = [
        ("Item", "text"),
        ("Share", "fine share"),
        ("Price", "money"),
        ("Part of price that is paid", "share"),
    ]
    columns.append(("Revenue per order", "money"))
    if city.outlook.value("food"):
        columns.append(("Food cost per order", "money"))
    rows.append(["All", whole, None, None, Cell.of(sales), Cell.of(food)])
    earned = sales / sales.value
    return (
        Grid(columns, [row[: len(columns)] for row in rows]),
        earned,
        food / food.value if city.outlook.value("food") else earned,
    )
