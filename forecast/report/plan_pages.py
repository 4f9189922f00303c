"""The sheets that go from revenue per order to a decision."""

from math import isfinite

import numpy as np

from forecast.model import Figure
from forecast.report import sentences
from forecast.report.city_pages import Blocks, rows_of
from forecast.report.pages import Cell, Chart, Grid, Page, Text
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
    charts = [Chart("range", "Revenue by month, with its 90% range", "Month", "Revenue", (1, 2, 3))]
    if "profit" in table:
        columns += [("Profit", "sum"), ("Profit, low", "sum"), ("Profit, high", "sum")]
        if outlook.margin and outlook.margin > 0:
            table["break_even"] = table["revenue"] - table["profit"] / outlook.margin
            columns.append(("Revenue to break even", "sum"))
            charts = [
                Chart(
                    "range",
                    "Revenue by month, against break-even",
                    "Month",
                    "Revenue",
                    (1, 2, 3, 7),
                )
            ]
    return [*blocks, Grid(columns, rows_of(table), charts)]


def sensitivity(run: Forecast, city: CityForecast) -> Blocks:
    outlook = city.outlook
    what, centre = outlook.headline.replace("_", " "), getattr(outlook, outlook.headline).estimate
    kind = "money" if outlook.headline == "revenue_per_order" else "sum"
    rows = [
        [
            row.label + ("" if row.ranged else ", ±10%"),
            row.at_low - centre,
            row.at_high - centre,
            row.at_low,
            row.at_high,
        ]
        for row in outlook.sensitivity.itertuples()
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
    chart = Chart("tornado", f"What moves {what} most", "Input", f"Change in {what}", (1, 2))
    return [Text(outlook.widest), Text(text), Grid(columns, rows, [chart])]


def what_if(run: Forecast, city: CityForecast) -> Page:
    outlook, given, items = city.outlook, city.target.plan, city.items
    costed = outlook.break_even_orders is not None
    steps: list[list[object]] = []

    def enter(label: str, name: str, kind: str, value: float | None = None) -> None:
        value = said.value if value is None and (said := setting(given, name)) else value
        steps.append([label, Cell(value, kind, name=name, input=True), Cell(value, kind)])

    def derive(
        label: str, name: str, kind: str, formula: str, forecast: Figure | float | None
    ) -> None:
        forecast = forecast.estimate if isinstance(forecast, Figure) else forecast
        steps.append([label, Cell(kind=kind, formula=formula, name=name), Cell(forecast, kind)])

    def total(column: str) -> str:
        return f"SUM({column}{{items_first}}:{column}{{items_last}})"

    def with_volume(formula: str) -> str:
        return f'IF({{orders_per_day}}="","",{formula})'

    enter("Items per order", "size", "number", city.items_per_order)
    enter("Orders per day", "orders_per_day", "count", outlook.orders_per_day)
    enter("Days per month", "days_per_month", "count")
    enter("Outlets", "outlets", "count")
    if costed:
        enter("Fixed costs, per outlet", "fixed_costs", "sum")
    derive("Shares add up to", "shares", "share", total("B"), 1)
    per_order = total("E")
    if run.track_record:
        derive("Reweighted, per order", "reweighted", "money", per_order, city.reweighted)
        steps.append(
            [
                "Learned correction",
                Cell(city.correction - 1, "change", name="learned"),
                Cell(city.correction - 1, "change"),
            ]
        )
        per_order = "{reweighted}*(1+{learned})"
    derive("Revenue per order", "per_order", "money", per_order, city.revenue_per_order)
    monthly = with_volume("{per_order}*{orders_per_day}*{days_per_month}*{outlets}")
    derive(
        "Monthly revenue",
        "monthly",
        "sum",
        monthly,
        outlook.monthly_revenue,
    )
    if outlook.break_even_orders:
        margin = f"1-{outlook.commission!r}-{total('F')}/{total('E')}"
        derive("Left after food and commission", "margin", "share", margin, outlook.margin)
        profit = with_volume("{monthly}*{margin}-{fixed_costs}*{outlets}")
        derive(
            "Monthly profit",
            "profit",
            "sum",
            profit,
            outlook.monthly_profit,
        )
        needed = 'IF({margin}>0,{fixed_costs}/({margin}*{per_order}*{days_per_month}),"never")'
        derive(
            "Orders a day to break even",
            "needed",
            "count",
            needed,
            outlook.break_even_orders,
        )

    units = "{size}*B{row}/{shares}"
    rates = np.where(
        items["price"] > 0, items["paid"] / items["price"].replace(0, 1), run.source.realisation
    )
    rows = []
    for item, rate in zip(items.itertuples(), rates, strict=True):
        paid = (
            "C{row}*D{row}" if item.price or not item.paid else f"(C{{row}}*D{{row}}+{item.paid!r})"
        )
        inputs = Cell(item.share, input=True), Cell(item.price, input=True)
        rows.append([item.item, *inputs, rate, Cell(formula=f"{units}*{paid}")])
        if costed:
            share = given["food_cost"].value if "food_cost" in given else 0
            rows[-1].append(
                Cell(
                    formula=f"{units}*{item.cost!r}"
                    if isfinite(item.cost)
                    else f"E{{row}}*{share!r}"
                )
            )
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
            Grid(columns, rows, name="items"),
        ],
    )
