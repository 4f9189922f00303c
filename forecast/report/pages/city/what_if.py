"""The plan as live formulas, so that a reader can try other figures in Excel."""

from typing import Any

import numpy as np

from forecast.model import Figure
from forecast.plan.projection import HORIZON, YEAR, is_fixed_cost
from forecast.report.pages.blocks import Blocks, Cell, Grid, Page, Text
from forecast.report.pages.city.plan import month_labels
from forecast.report.pages.formulas import Term, formula, total, when
from forecast.results import CityForecast, Forecast
from forecast.settings import value_of

MOST_ITEMS = 100
GUIDE = (
    "Change the yellow cells. Held fixed: the season and the opening curve, the part of each price "
    "that is paid, channels, any learned correction, and demand when one item's price changes. "
    "Shares are rescaled to add up to 100%. For a new range, run the forecast again."
)


class _Steps:
    """The first grid: each figure as it is tried, beside the forecast's."""

    def __init__(self) -> None:
        self.entered: list[list[Any]] = []
        self.derived: list[list[Any]] = []

    def enter(self, label: str, kind: str, value: float | None) -> Cell:
        self.entered.append([label, cell := Cell(value, kind, input=True), Cell(value, kind)])
        return cell

    def derive(self, label: str, kind: str, term: Term, forecast: Figure | float | None) -> Cell:
        forecast = forecast.estimate if isinstance(forecast, Figure) else forecast
        self.derived.append([label, cell := Cell.of(term, kind), Cell(forecast, kind)])
        return cell


def what_if(run: Forecast, city: CityForecast) -> Page:
    outlook, at, steps = city.outlook, city.outlook.inputs, _Steps()
    central, grids = outlook.central, []
    value, usual = (
        central.order.revenue.item(),
        central.sales.orders_per_day.item() if central.sales else None,
    )
    if city.revenue_per_order:
        volume = steps.enter("Orders per day", "tenths", usual)
    else:
        volume, value = steps.enter("Sales a day", "sum", usual and usual * value), 1
    prices = steps.enter("Change to all prices", "change", 0) + 1
    demand = prices ** steps.enter("Price elasticity", "number", at["elasticity"])
    days = steps.enter("Days per month", "tenths", at["days_per_month"])
    outlets = steps.enter("Outlets", "count", at["outlets"])

    per_order, dearer = prices * value, 1 / prices
    if city.items_per_order:
        size = steps.enter("Items per order", "number", city.items_per_order)
        grid, sales, food = _items(run, city, size)
        per_order, dearer = per_order * sales, dearer * food / sales
        grids.append(grid)
    if city.revenue_per_order:
        per_order = steps.derive("Revenue per order", "money", per_order, value)
    revenue = per_order * volume * demand * days * outlets
    monthly = steps.derive(
        "Monthly revenue",
        "sum",
        when(volume > 0, revenue, 0 if usual else ""),
        outlook.monthly_revenue,
    )
    if outlook.food is not None and (lines := [at[name] for name in at if is_fixed_cost(name)]):
        left = (
            1 - steps.enter("Food cost, before any change of price", "share", outlook.food) * dearer
        )
        left -= steps.enter("Commission, on all sales", "share", outlook.commission)
        fixed = steps.enter("Fixed costs, per outlet", "sum", sum(lines))
        margin = steps.derive("Left after food and commission", "share", left, outlook.margin)
        profit = when(volume > 0, monthly * margin, 0) - fixed * outlets
        steps.derive(
            "Monthly profit",
            "sum",
            profit if usual else when(volume > 0, profit, ""),
            outlook.monthly_profit,
        )
        if outlook.break_even_orders:
            needed = when(margin > 0, fixed / (margin * per_order * days), "never")
            steps.derive("Orders a day to cover costs", "tenths", needed, outlook.break_even_orders)
        if central.cash:
            opening = steps.enter("Opening cost, per outlet", "sum", at.get("opening_cost", 0))
            grids.append(_months(city, steps, monthly, margin, fixed * outlets, opening * outlets))
    columns = [("What if", "number"), ("Forecast", "number")]
    blocks: Blocks = [Text(f"What if, in {city.title}", "title"), Text(GUIDE)]
    blocks += [
        Grid([("Try", "text"), *columns], steps.entered),
        Grid([("Result", "text"), *columns], steps.derived),
    ]
    return Page("What-if", [*blocks, *grids], live=True)


def _items(run: Forecast, city: CityForecast, size: Term) -> tuple[Grid, Term, Term]:
    """The grid; and an order's revenue and food, relative to the forecast's."""
    items = city.items
    names, share, paid = (
        list(items["item"]),
        items["share"].to_numpy(),
        items["paid"].fillna(0).to_numpy(),
    )
    price, given = items["price"].fillna(0).to_numpy(), city.target.plan.get("food_cost")
    at_source = paid * (
        items["source_price"] * value_of(city.target.plan, "exchange_rate") / items["price"]
    ).replace(np.inf, 1).fillna(1)
    cost = items["cost"].fillna(at_source * (given.value if given else 0)).to_numpy()
    cost = cost if cost @ share else paid
    if len(names) > MOST_ITEMS:
        rest = share[MOST_ITEMS:]
        weights = rest if rest.any() else None
        price, paid, cost = (
            np.append(v[:MOST_ITEMS], np.average(v[MOST_ITEMS:], weights=weights))
            for v in (price, paid, cost)
        )
        names, share = (
            [*names[:MOST_ITEMS], f"The other {len(rest):,} items"],
            np.append(share[:MOST_ITEMS], rest.sum()),
        )
    shares = [Cell(own, input=True) for own in share.tolist()]
    whole, rows = Cell.of(total(shares)), []
    for name, own, listed, net, each in zip(
        names, shares, price.tolist(), paid.tolist(), cost.tolist(), strict=True
    ):
        tried, rate = (
            Cell(listed, input=True),
            Cell(net / listed if listed else run.source.realisation),
        )
        revenue = size * own / whole * (tried * rate + (0 if listed else net))
        rows.append([name, own, tried, rate, Cell.of(revenue), Cell.of(size * own / whole * each)])
    sales, food = (total([row[n] for row in rows]) for n in (4, 5))
    columns = [
        ("Item", "text"),
        ("Share", "fine share"),
        ("Price", "money"),
        ("Part of price that is paid", "share"),
    ]
    columns += [("Revenue per order", "money"), ("Food cost per order", "money")][
        : 1 + bool(city.outlook.food)
    ]
    rows.append(["All", whole, None, None, Cell.of(sales), Cell.of(food)])
    earned = sales / sales.value
    return (
        Grid(columns, [row[: len(columns)] for row in rows]),
        earned,
        food / food.value if city.outlook.food else earned,
    )


def _months(
    city: CityForecast, steps: _Steps, monthly: Term, margin: Term, fixed: Term, opening: Term
) -> Grid:
    outlook, sales, cash = city.outlook, city.outlook.central.sales, city.outlook.central.cash
    assert sales
    assert cash
    assert outlook.months is not None
    labels, count = month_labels(outlook.months), len(sales.actual)
    labels += map(str, range(len(labels) + 1, count + 1))
    rows: list[list[Any]] = []
    returned = []
    for n in range(count):
        shape = Cell(sales.shape[0, n].item())
        revenue = Cell.of(monthly * shape + sales.actual[n].item())
        profit = Cell.of(revenue * margin - fixed * cash.fixed[0, n].item())
        change = profit - opening * cash.opening[n].item() if cash.opening[n] else profit + 0
        balance = Cell.of(change + rows[-1][4] if rows else change)
        lowest = Cell.of(balance - formula("max", profit, 0))
        returned.append(when(lowest < 0, when(balance < 0, 0, n - lowest / profit), 0))
        rows.append([labels[n], shape, revenue, profit, balance, lowest])
    revenues, profits, balances, lows = ([row[n] for row in rows] for n in range(2, 6))
    steps.derive("First-year revenue", "sum", total(revenues[:YEAR]), outlook.first_year_revenue)
    deepest = formula("min", lows[: len(outlook.months)])
    steps.derive("Cash needed", "sum", formula("max", 0 - deepest, 0), outlook.cash_needed)
    usual = total(profits[-YEAR:]) / YEAR
    later = count - balances[-1] / usual
    beyond = when(usual > 0, when(later > HORIZON, "never", later), "never")
    steps.derive(
        "Months to get the money back",
        "tenths",
        when(balances[-1] < 0, beyond, formula("max", *returned)),
        outlook.payback_months,
    )
    columns = [
        ("Month", "text"),
        ("Against a settled month", "chance"),
        ("Revenue", "sum"),
        ("Profit", "sum"),
    ]
    return Grid([*columns, ("Cash so far", "sum"), ("Lowest cash in the month", "sum")], rows)
