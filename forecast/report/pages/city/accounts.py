"""The second page of a case, with its years and what a lender asks; and its months."""

from collections.abc import Iterable, Iterator
from dataclasses import astuple
from math import isinf
from typing import Any

import pandas as pd

from forecast.finance.lending import USUAL_COVER
from forecast.names import counted, listed
from forecast.records.basics import ENDS
from forecast.report.pages.blocks import (
    Cell,
    Chart,
    Grid,
    Parts,
    heading,
    rows_of,
    table_of,
    title,
    with_range,
)
from forecast.report.pages.city import case, decisions
from forecast.report.pages.spelling import about, odds, spell
from forecast.results import CityForecast, Forecast
from forecast.sales_model.new_outlet.timing import Timing
from forecast.settings import loan_term, rule

TITLES = {"revenue": "Revenue by month", "cash": "Your cash at each month's end"}
ALWAYS = ("revenue", "profit", "cash")  # lines that are shown even if they are 0
STRONG = ("revenue", "profit", "net_profit", "cover")
LOAN_TERMS = ("interest_rate", "loan_months", "grace_months")


def labels(costs: Iterable[str]) -> dict[str, str]:
    """By line of the accounts, in their order."""
    return {
        "orders": "Orders",
        "revenue": "Revenue",
        "food": "Food",
        "commission": "Commission",
        **{name: rule(name).label for name in costs},
        "profit": "Operating profit",
        "depreciation": "Depreciation",
        "interest": "Interest",
        "tax": "Tax",
        "net_profit": "Net profit",
        "repayment": "Loan repaid",
        "cash": "Your cash so far",
        "cover": "Debt cover",
    }


def kind_of_line(name: str) -> str:
    return "count" if name == "orders" else "number" if name.startswith("cover") else "sum"


def month_labels(timing: Timing) -> list[str]:
    return [spell(starts, "month") or str(n) for n, starts in enumerate(timing.starts, 1)]


def year_labels(years: pd.DataFrame) -> list[str]:
    return [
        f"Year {n:g}" if length >= 11.95 else f"Year {n:g} ({length:g} months)"
        for n, length in rows_of(years, "year", "months")
    ]


def chart(city: CityForecast, figure: str) -> Chart:
    table = city.outlook.months
    assert table is not None
    plots = with_range("Estimate", table, figure, f"{figure}_low", f"{figure}_high")
    months = month_labels(city.volume.timing)[: len(table)]
    return Chart("lines", TITLES[figure], months, plots, y_kind="sum")


def _lines(
    city: CityForecast, table: pd.DataFrame, ranged: tuple[str, ...], low_high: str
) -> Iterator[tuple[str, str]]:
    """The name and label of each line that is shown."""
    for name, label in labels(city.outlook.central.case.costs).items():
        if name in table and (name in ALWAYS or table[name].fillna(0).any()):
            yield name, label
            if name in ranged:
                yield from ((f"{name}_{end}", low_high.format(label, end)) for end in ENDS[1:])


def years_grid(city: CityForecast, years: pd.DataFrame, ranged: tuple[str, ...]) -> Grid:
    lines = dict(_lines(city, years, ranged, "    {1}"))
    rows = [[lines[name], *(Cell(v, kind_of_line(name)) for v in years[name])] for name in lines]
    strong = tuple(lines[name] for name in STRONG if name in lines)
    return Grid([("", "text"), *((label, "sum") for label in year_labels(years))], rows, strong)


def accounts_page(run: Forecast, city: CityForecast) -> Parts:
    yield title(f"{city.title}, year by year")
    if (years := city.outlook.years) is not None:
        yield years_grid(city, years, ("revenue", "net_profit", "cover")), _at_opening(city)
    if asked := list(_lenders_questions(run, city)):
        yield heading("What a lender will ask"), asked
    if city.scenarios:
        yield heading("The plan and its scenarios"), decisions.side_by_side(run, city)


def _at_opening(city: CityForecast) -> Grid | None:
    cost, deposit, loan = (
        city.volume.outlets.value * (city.outlook.value(name) or 0)
        for name in ("opening_cost", "deposit", "loan")
    )
    if not city.outlook.cash_needed or not (deposit or loan):
        return None
    own, spare = max(cost + deposit - loan, 0), max(loan - cost - deposit, 0)
    comes_from = {"Your own money": own, "Loan": loan}
    goes_to = {"Opening cost": cost, "Deposit": deposit, "Left in the bank": spare}
    rows: list[list[Any]] = [[label, value, None] for label, value in comes_from.items() if value]
    rows += [[label, None, value] for label, value in goes_to.items() if value]
    columns = [("At opening", "text"), ("Comes from", "sum"), ("Goes to", "sum")]
    return Grid(columns, [*rows, ["Total", own + loan, own + loan]], ("Total",))


def _lenders_questions(run: Forecast, city: CityForecast) -> Iterator[str]:
    outlook, money, shown = city.outlook, run.currency, counted(city.volume.timing.shown, "month")
    if not (stress := outlook.stressed) or (years := outlook.years) is None:
        return
    if loan_term(city.target.plan):
        rate, term, grace = (outlook.value(name) or 0 for name in LOAN_TERMS)
        after = f", after {counted(grace, 'month')} of interest alone" if grace else ""
        each = spell((outlook.value("instalment") or 0) * city.volume.outlets.value, "sum", money)
        yield (
            f"The loan runs for {counted(term, 'month')} at {100 * rate:.4g}% a year. "
            f"The instalment is {each} a month{after}."
        )
        verdict = "The estimate meets that in every year"
        if weak := [f"{n:g}" for n in years["year"][years["cover"] < USUAL_COVER]]:
            verdict = (
                f"The estimate is below that in year{'s' if weak[1:] else ''} {listed(weak, 10)}"
            )
        yield (
            "Debt cover is operating profit less tax, divided by the loan's instalments. "
            f"Banks usually want {USUAL_COVER}. {verdict}."
        )
    if (cushion := outlook.sales_cushion) is not None and cushion >= 0:
        yield f"Sales can fall by {cushion:.0%} before some year fails to cover its instalments."
    elif cushion is not None:
        yield f"Sales must be {-cushion:.0%} higher for every year to cover its instalments."
    parts = [
        f"monthly operating profit is {about(stress.monthly_profit, money)}",
        f"you need {about(stress.cash_needed, money)} of your own",
    ]
    if stress.lowest_cover is not None:
        parts.append(f"debt cover falls to {stress.lowest_cover:.2f}")
    yield f"With sales {stress.fall:.0%} lower, {listed(parts)}."
    if outlook.slow_start_cash:
        yield (
            "With a slow start, climbing from half the volume over six months or more, "
            f"you need {about(outlook.slow_start_cash, money)}."
        )
    if outlook.irr and isinf(outlook.irr.estimate):
        yield "You put in little or none of your own money, so a return on it has no meaning."
    elif outlook.irr:
        rates = ("over 1,000%" if v > 10 else spell(v, "chance") for v in astuple(outlook.irr))
        estimate, low, high = rates
        yield (
            f"The return on your own money is {estimate} a year (likely range {low} to {high}), "
            f"over {shown}, with no resale value."
        )
    chance = odds(outlook.chance_of_break_even or 0)
    yield f"The chance that a settled month covers its costs is {chance}."


def months_page(city: CityForecast) -> Parts:
    if (months := city.outlook.months) is None:
        return
    yield title(f"{city.title}, month by month")
    yield (
        f"{case.opening(city)} The months' lows do not add up to the year's, since a good month "
        "may follow a poor one."
    )
    lines = _lines(city, months, ALWAYS, "{0}, {1}")
    shown = {name: (label, kind_of_line(name)) for name, label in lines}
    when = months["starts"] if city.volume.timing.dated else months["month"].map(str)
    yield table_of(months.assign(when=when), {"when": ("Month", "month")} | shown)
    yield chart(city, "revenue")


def tracking_page(run: Forecast, city: CityForecast) -> Parts:
    if (table := city.outlook.tracking) is None:
        return
    plan = "Budgeted" if case.is_budgeted(city) else "Planned"
    shown = {
        "starts": ("Month so far", "month"),
        "planned_revenue": (f"{plan} revenue", "sum"),
        "revenue": ("Actual revenue", "sum"),
    }
    if city.revenue_per_order:
        shown |= {
            "planned_orders": (f"{plan} orders", "count"),
            "orders": ("Actual orders", "count"),
            "from_orders": ("Gap from the number of orders", "sum change"),
            "from_bill": ("Gap from the size of the bill", "sum change"),
        }
    yield title("Plan against actual"), case.on_track(run, city), table_of(table, shown)


def scenarios_page(run: Forecast, city: CityForecast) -> Parts:
    yield title("Each scenario in full")
    for own in city.scenarios:
        yield heading(own.title), decisions.against(run, city, own), case.figures(own)
        if own.outlook.years is not None and len(city.scenarios) <= decisions.MOST_ON_FRONT:
            yield years_grid(own, own.outlook.years, ())
