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
from forecast.report.pages.blocks import (
    Cell,
    Grid,
    Parts,
    by_column,
    title,
)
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
ITEM_COLUMNS = [
    ("Item", "text"),
    ("Share", "fine share"),
    ("Price", "money"),
    ("Part of price that is paid", "share"),
    ("Revenue per order", "money"),
    ("Food cost per order", "money"),
]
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


def what_if(run: Forecast, city: CityForecast) -> Parts:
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
        size = steps.enter("Items per order", "number", city.items_per_order)
        grid, sales, food = _items(run, city, size)
        per_order, food_factor = per_order * sales, food_factor * food / sales
        grids.append(grid)
    if city.revenue_per_order:
        per_order = steps.derive("Revenue per order", "money", per_order, value)
    revenue = per_order * volume * demand * at["days_per_month"] * at["outlets"]
    at["revenue_per_order"] = per_order
    if usual is None:
        revenue = do.when(volume > 0, revenue, "")
    at["monthly_revenue"] = steps.derive("Monthly revenue", "sum", revenue, outlook.monthly_revenue)
    if outlook.central.has_costs:
        _costs(outlook, steps, at, food_factor, volume)
    if outlook.central.has_costs and outlook.course:
        years, *months = _accounts(city, outlook.course, steps, at)
        grids = [years, *grids, *months]
    columns = [("What if", "number"), ("Forecast", "number")]
    yield title(f"What if, in {city.title}"), GUIDE
    yield Grid([("Try", "text"), *columns], steps.entered)
    yield Grid([("Result", "text"), *columns], steps.derived), grids


def _costs(
    outlook: Outlook, steps: _Steps, at: dict[str, Value], food_factor: Term, volume: Term
) -> None:
    costs, do = outlook.central.case.costs, Formulas()
    food = steps.enter("Food cost, before any change of price", "share", outlook.value("food"))
    at["food"] = steps.derive(
        "Food cost, as a share of sales", "share", food * food_factor, food.value
    )
    at["food_so_far"] = food * ratio(outlook.central.figures["food_so_far"], food.value, 1).item()
    at["commission"] = steps.enter("Commission, on all sales", "share", outlook.value("commission"))
    for name, is_share in costs.items():
        label = f"{rule(name).label}, {'on all sales' if is_share else 'per outlet'}"
        at[name] = steps.enter(label, "share" if is_share else "sum", outlook.value(name))
    steps.derive("Left for the fixed costs", "share", margin(at, costs), outlook.value("margin"))
    profit = settled_profit(at, costs)
    if not outlook.course:
        profit = do.when(volume > 0, profit, "")
    steps.derive("Monthly profit", "sum", profit, outlook.monthly_profit)
    if forecast := outlook.break_even_orders:
        steps.derive("Orders a day to cover costs", "tenths", break_even(at, costs, do), forecast)


def _accounts(
    city: CityForecast, course: Course, steps: _Steps, at: dict[str, Value]
) -> list[Grid]:
    outlook, known, do = city.outlook, city.outlook.central.case.months, Formulas()
    assert outlook.years is not None
    for name, kind in TERMS.items():
        label = f"{rule(name).label}, per outlet" if rule(name).money else rule(name).label
        at[name] = steps.enter(label, kind, outlook.value(name))
    each = instalment(at, do)
    at["instalment"] = steps.derive(
        "Instalment, per outlet", "sum", each, outlook.value("instalment")
    )
    shape = [Cell(own) for own in course.shape[:, 0].tolist()]
    found = accounts(at, shape, known, do)
    first_year = found.years["revenue"][0]
    if known.timing.shown <= 12:
        parts = zip(found.months["revenue"], known.timing.years[0].tolist(), strict=True)
        first_year = sum(revenue * part for revenue, part in parts)
    steps.derive("First-year revenue", "sum", first_year, outlook.first_year_revenue)
    steps.derive("Cash needed", "sum", found.cash_needed, outlook.cash_needed)
    steps.derive("Months to get the money back", "tenths", found.payback, outlook.payback_months)

    names = labels(known.costs) | WORKINGS
    years = [
        [names[name], *(line if name != "cover" else map(_as_ratio, line))]
        for name in names
        if (line := found.years.get(name))
    ]
    months: dict[tuple[str, str], Sequence[Any]] = {
        ("Month", "text"): month_labels(known.timing),
        ("Against a settled month", "chance"): shape,
    }
    for name, line in found.months.items():
        months[names[name], "tenths" if name == "back" else kind_of_line(name)] = line
    loan = {("One outlet's month", "text"): [str(n + 1) for n in range(len(shape))]}
    loan |= {(names.get(name, "Still owed"), "sum"): line for name, line in found.loan.items()}
    columns = [("Accounts", "text"), *((label, "sum") for label in year_labels(outlook.years))]
    return [Grid(columns, years), by_column(months), by_column(loan)]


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
    rows.append(["All", whole, None, None, Cell.of(sales), Cell.of(food)])
    if city.outlook.value("food"):
        return Grid(ITEM_COLUMNS, rows), sales / sales.value, food / food.value
    return (
        Grid(ITEM_COLUMNS[:-1], [row[:-1] for row in rows]),
        sales / sales.value,
        sales / sales.value,
    )
