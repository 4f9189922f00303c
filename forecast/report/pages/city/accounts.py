"""The second page of a case, with its years and what a lender asks; and its months."""

from collections.abc import Iterable, Iterator
from math import isinf
from typing import Any

import pandas as pd

from forecast.finance.lending import USUAL_COVER
from forecast.names import counted, listed
from forecast.report.pages.blocks import (
    Blocks,
    Cell,
    Chart,
    Grid,
    Page,
    Text,
    paragraphs,
    rows_of,
    table_of,
    with_range,
)
from forecast.report.pages.city import case, decisions
from forecast.report.pages.spelling import about, odds, spell
from forecast.results import CityForecast, Forecast
from forecast.sales_model.new_outlet.timing import Timing
from forecast.settings import loan_term, rule

TITLES = {"revenue": "Revenue by month", "cash": "Your cash at each month's end"}
ALWAYS = ("revenue", "profit", "cash")  # lines that are shown even if they are 0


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
    plots = with_range("Estimate", *(table[figure + end] for end in ("", "_low", "_high")))
    return Chart(
        "lines", TITLES[figure], month_labels(city.volume.timing)[: len(table)], plots, y_kind="sum"
    )


def _lines(
    city: CityForecast, table: pd.DataFrame, ranged: tuple[str, ...], low_high: str
) -> dict[str, str]:
    lines: dict[str, str] = {}
    for name, label in labels(city.outlook.central.case.costs).items():
        if name in table and (name in ALWAYS or table[name].fillna(0).any()):
            lines[name] = label
            lines |= {
                f"{name}_{end}": low_high.format(label, end)
                for end in ("low", "high")
                if name in ranged
            }
    return lines


def years_grid(
    city: CityForecast, years: pd.DataFrame, ranged: tuple[str, ...], header: str = ""
) -> Grid:
    lines = _lines(city, years, ranged, "    {1}")
    rows = [
        [label, *(Cell(v, kind_of_line(name)) for v in years[name])]
        for name, label in lines.items()
    ]
    strong = tuple(
        lines[name] for name in ("revenue", "profit", "net_profit", "cover") if name in lines
    )
    return Grid([(header, "text"), *((label, "sum") for label in year_labels(years))], rows, strong)


def accounts_page(run: Forecast, city: CityForecast) -> list[Page]:
    blocks: Blocks = [Text(f"{city.title}, year by year", "title")]
    if (years := city.outlook.years) is not None:
        blocks += [years_grid(city, years, ("revenue", "net_profit", "cover")), *_at_opening(city)]
    if asked := paragraphs(*_lenders_questions(run, city)):
        blocks += [Text("What a lender will ask", "heading"), *asked]
    if city.scenarios:
        blocks += [
            Text("The plan and its scenarios", "heading"),
            *decisions.side_by_side(run, city),
        ]
    return [Page("Accounts", blocks, front=not case.leads_with_orders(city))] if blocks[1:] else []


def _at_opening(city: CityForecast) -> Blocks:
    count = city.volume.outlets.value
    cost, deposit, loan = (
        count * (city.outlook.value(name) or 0) for name in ("opening_cost", "deposit", "loan")
    )
    if not city.outlook.cash_needed or not (deposit or loan):
        return []
    own, spare = max(cost + deposit - loan, 0), max(loan - cost - deposit, 0)
    rows: list[list[Any]] = [
        ["Your own money", own, None],
        ["Loan", loan, None],
        ["Opening cost", None, cost],
        ["Deposit", None, deposit],
        ["Left in the bank", None, spare],
    ]
    rows = [*(row for row in rows if any(row[1:])), ["Total", own + loan, own + loan]]
    return [
        Grid([("At opening", "text"), ("Comes from", "sum"), ("Goes to", "sum")], rows, ("Total",))
    ]


def _lenders_questions(run: Forecast, city: CityForecast) -> Iterator[str]:
    outlook, money, shown = city.outlook, run.currency, counted(city.volume.timing.shown, "month")
    if not (stress := outlook.stressed) or (years := outlook.years) is None:
        return
    if loan_term(city.target.plan):
        rate, term, grace = (
            outlook.value(name) or 0 for name in ("interest_rate", "loan_months", "grace_months")
        )
        after = f", after {counted(grace, 'month')} of interest alone" if grace else ""
        each = spell((outlook.value("instalment") or 0) * city.volume.outlets.value, "sum", money)
        yield (
            f"The loan runs for {counted(term, 'month')} at {100 * rate:.4g}% a year. "
            f"The instalment is {each} a month{after}."
        )
        weak = [f"{n:g}" for n in years["year"][years["cover"] < USUAL_COVER]]
        verdict = (
            f"The estimate is below that in year{'s' if weak[1:] else ''} {listed(weak, 10)}"
            if weak
            else "The estimate meets that in every year"
        )
        yield (
            "Debt cover is operating profit less tax, divided by the loan's instalments. "
            f"Banks usually want {USUAL_COVER}. {verdict}."
        )
    if (cushion := outlook.sales_cushion) is not None:
        yield (
            f"Sales can fall by {cushion:.0%} before some year fails to cover its instalments."
            if cushion >= 0
            else f"Sales must be {-cushion:.0%} higher for every year to cover its instalments."
        )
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
        estimate, low, high = (
            "over 1,000%" if v > 10 else spell(v, "chance") for v in vars(outlook.irr).values()
        )
        yield (
            f"The return on your own money is {estimate} a year (likely range {low} to {high}), "
            f"over {shown}, with no resale value."
        )
    chance = odds(outlook.chance_of_break_even or 0)
    yield f"The chance that a settled month covers its costs is {chance}."


def months_page(run: Forecast, city: CityForecast) -> list[Page]:
    if (months := city.outlook.months) is None:
        return []
    lines = _lines(city, months, ("revenue", "profit", "cash"), "{0}, {1}")
    when = months["starts"] if city.volume.timing.dated else months["month"].map(str)
    shown = {"when": ("Month", "month")} | {
        name: (label, kind_of_line(name)) for name, label in lines.items()
    }
    text = (
        f"{case.opening(city)} The months' lows do not add up to the year's, since a good month "
        "may follow a poor one."
    )
    blocks: Blocks = [
        Text(f"{city.title}, month by month", "title"),
        Text(text),
        table_of(months.assign(when=when), shown),
    ]
    return [Page("Months", [*blocks, chart(city, "revenue")])]


def tracking_page(run: Forecast, city: CityForecast) -> list[Page]:
    if (table := city.outlook.tracking) is None:
        return []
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
    return [
        Page(
            "Tracking",
            [
                Text("Plan against actual", "title"),
                Text(case.on_track(run, city)),
                table_of(table, shown),
            ],
        )
    ]


def scenarios_page(run: Forecast, city: CityForecast) -> list[Page]:
    blocks: Blocks = [Text("Each scenario in full", "title")]
    for own in city.scenarios:
        blocks += [
            Text(own.title, "heading"),
            *paragraphs(decisions.against(run, own)),
            case.figures(own),
        ]
        if (years := own.outlook.years) is not None and len(
            city.scenarios
        ) <= decisions.MOST_ON_FRONT:
            blocks.append(years_grid(own, years, ()))
    return [Page("Scenarios", blocks)] if city.scenarios else []
