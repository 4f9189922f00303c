"""The sheets that go from revenue per order to a decision."""

from math import isfinite
from typing import Any

from forecast.model import Figure
from forecast.report.pages import sentences
from forecast.report.pages.blocks import (
    GREY,
    ORANGE,
    RED,
    Blocks,
    Cell,
    Chart,
    Grid,
    Page,
    Plot,
    Text,
    rows_of,
)
from forecast.report.pages.formulas import Term, total, when
from forecast.results import CityForecast, Forecast
from forecast.settings import setting


def plan(run: Forecast, city: CityForecast) -> Blocks:
    outlook, blocks = city.outlook, [*map(Text, sentences.months(run, city))]
    if outlook.months is None:
        return [*blocks]
    columns = [
        ("Month", "count"),
        ("Revenue", "sum"),
        ("Revenue, low", "sum"),
        ("Revenue, high", "sum"),
    ]
    table = outlook.months.copy()
    plots = [Plot("Revenue", list(table["revenue"]))]
    plots += [
        Plot(end.capitalize(), list(table[f"revenue_{end}"]), GREY, "dashes")
        for end in ("low", "high")
    ]
    if "profit" in table:
        columns += [("Profit", "sum"), ("Profit, low", "sum"), ("Profit, high", "sum")]
        if outlook.margin and outlook.margin > 0:
            table["break_even"] = table["revenue"] - table["profit"] / outlook.margin
            columns.append(("Revenue to break even", "sum"))
            plots.append(Plot("Break-even", list(table["break_even"]), RED))
    title, months = "Revenue by month, with its 90% range", list(map(str, table["month"]))
    chart = Chart("lines", title, months, plots, "Month", "Revenue", "sum")
    return [*blocks, Grid(columns, rows_of(table)), chart]


def sensitivity(run: Forecast, city: CityForecast) -> Blocks:
    outlook = city.outlook
    what, centre = outlook.headline.replace("_", " "), getattr(outlook, outlook.headline).estimate
    kind = "money" if outlook.headline == "revenue_per_order" else "sum"
    rows = [
        [label + ("" if ranged else ", ±10%"), low - centre, high - centre, low, high]
        for label, ranged, low, high in rows_of(
            outlook.sensitivity, "label", "ranged", "at_low", "at_high"
        )
    ]
    columns = [
        ("Input", "text"),
        ("Change at its low", f"{kind} change"),
        ("Change at its high", f"{kind} change"),
    ]
    columns += [(f"{what.capitalize()} at its {end}", kind) for end in ("low", "high")]
    text = (
        f"How {what} moves when one input goes to each end of its 90% range. An input marked ±10% "
        "has no range, and is not part of the forecast's: its bar shows what a slip would cost."
    )
    labels, lows, highs, *_ = zip(*rows, strict=True)
    plots = [Plot("At its low", lows, ORANGE), Plot("At its high", highs)]
    chart = Chart(
        "tornado", f"What moves {what} most", labels, plots, "", f"Change in {what}", kind
    )
    return [Text(outlook.widest), Text(text), Grid(columns, rows), chart]


def what_if(run: Forecast, city: CityForecast) -> Page:
    outlook, given, items = city.outlook, city.target.plan, city.items
    costed = outlook.break_even_orders is not None
    steps: list[list[object]] = []

    def enter(label: str, name: str, kind: str, value: float | None = None) -> Cell:
        value = stated.value if value is None and (stated := setting(given, name)) else value
        steps.append([label, cell := Cell(value, kind, input=True), Cell(value, kind)])
        return cell

    def derive(label: str, cell: Cell, forecast: Figure | float | None) -> Cell:
        forecast = forecast.estimate if isinstance(forecast, Figure) else forecast
        steps.append([label, cell, Cell(forecast, cell.kind)])
        return cell

    size = enter("Items per order", "size", "number", city.items_per_order)
    volume = enter("Orders per day", "orders_per_day", "count", outlook.orders_per_day)
    days = enter("Days per month", "days_per_month", "count", outlook.days_per_month)
    outlets = enter("Outlets", "outlets", "count")
    fixed = enter("Fixed costs, per outlet", "fixed_costs", "sum") if costed else None
    shares = [Cell(share, input=True) for share in items["share"]]
    whole = derive("Shares add up to", Cell.of(total(shares), "share"), 1)
    rows: list[list[Any]] = []
    for item, share in zip(items.to_dict("records"), shares, strict=True):
        price, units = Cell(item["price"], input=True), size * share / whole
        rate = Cell(item["paid"] / item["price"] if item["price"] else run.source.realisation)
        revenue = Cell.of(units * (price * rate + (0 if item["price"] else item["paid"])))
        food_cost = given["food_cost"].value if "food_cost" in given else 0
        food = units * item["cost"] if isfinite(item["cost"]) else revenue * food_cost
        rows.append([item["item"], share, price, rate, revenue, *[Cell.of(food)] * costed])
    sales: Term = total([row[4] for row in rows])
    corrected = sales
    if run.track_record:
        corrected = derive("Reweighted, per order", Cell.of(sales, "money"), city.reweighted)
        learned = Cell(city.correction - 1, "change")
        corrected = corrected * (derive("Learned correction", learned, learned.value) + 1)
    per_order = derive("Revenue per order", Cell.of(corrected, "money"), city.revenue_per_order)
    monthly = per_order * volume * days * outlets
    derive(
        "Monthly revenue", Cell.of(when(volume > 0, monthly, ""), "sum"), outlook.monthly_revenue
    )
    if fixed:
        left = (1 - outlook.commission) - total([row[5] for row in rows]) / sales
        margin = derive("Left after food and commission", Cell.of(left, "share"), outlook.margin)
        profit = when(volume > 0, monthly * margin - fixed * outlets, "")
        derive("Monthly profit", Cell.of(profit, "sum"), outlook.monthly_profit)
        needed = when(margin > 0, fixed / (margin * per_order * days), "never")
        derive("Orders a day to break even", Cell.of(needed, "count"), outlook.break_even_orders)

    columns = [
        ("Item", "text"),
        ("Share", "fine share"),
        ("Price", "money"),
        ("Part of price that is paid", "share"),
    ]
    columns += [("Revenue per order", "money"), *[("Food cost per order", "money")] * costed]
    text = (
        "Change the yellow cells. Shares are rescaled to add up to 100%. Held fixed: the part of "
        "each price that is paid, items per order when shares change, demand when prices change, "
        "channels, and any learned correction. For a new range, change the city's tables and run "
        "the forecast again."
    )
    number = f" {run.forecasts.index(city) + 1}" * (len(run.forecasts) > 1)
    return Page(
        f"What-if{number}",
        [
            Text(f"What if, in {city.target.title}", "title"),
            Text(text),
            Grid([("Figure", "text"), ("What if", "number"), ("Forecast", "number")], steps),
            Grid(columns, rows),
        ],
    )
