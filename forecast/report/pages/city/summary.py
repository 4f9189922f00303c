"""The first sheet: the case, on one page."""

from typing import Any

from forecast.model import Figure
from forecast.names import listed
from forecast.report.pages import sentences
from forecast.report.pages.blocks import Blocks, Cell, Grid, Page, Text, paragraphs, warnings
from forecast.report.pages.city import case, per_order, plan
from forecast.report.pages.spelling import count_kind, roughly, spell
from forecast.results import CityForecast, Forecast

MOST_WARNINGS = 4
RANKED_BY = {"monthly_profit": "sum", "monthly_revenue": "sum", "revenue_per_order": "money"}


def ranked(run: Forecast) -> tuple[str, list[CityForecast]]:
    """The cases, in order of the fullest figure that all of them have."""
    by = next((m for m in RANKED_BY if all(getattr(c.outlook, m) for c in run.cases)), "")
    return by, sorted(run.cases, key=lambda c: -getattr(c.outlook, by).estimate if by else 0)


def summary(run: Forecast, city: CityForecast) -> Page:
    title = f"{listed(own.target.title for own in run.forecasts)}, forecast from {run.source.name}"
    blocks: Blocks = [Text(title, "title")]
    if len(run.cases) > 1:
        text, grid = ranking(run)
        blocks += [
            Text(text, "answer"),
            grid,
            Text(f"The rest of this report is about {city.title}.", "heading"),
        ]
        blocks += paragraphs(case.lead(run, city), case.on_track(run, city), case.cash(run, city))
    else:
        blocks.append(Text(case.lead(run, city) or sentences.answer(run, city), "answer"))
        blocks += [*paragraphs(case.on_track(run, city)), _figures(run, city)]
    if city.outlook.months is not None:
        blocks.append(plan.chart(city, "cash" if city.outlook.cash_needed else "revenue"))
    elif city.items_per_order:
        blocks.append(per_order.mix_chart(run, city))
        if city.comparison:
            blocks += [per_order.brief_comparison(run, city), Text(sentences.AGREEMENT)]
    blocks += [Text("What matters most", "heading"), *paragraphs(*_what_matters(run, city))]
    blocks += [Text("What it rests on", "heading"), *paragraphs(*_rests_on(run, city))]
    next_steps = paragraphs(city.outlook.widest, case.NO_VOLUME * (not city.monthly_revenue))
    blocks += [Text("What to find out next", "heading"), *next_steps] * bool(next_steps)
    cautions = warnings(sentences.all_notes(run))
    if len(cautions) > MOST_WARNINGS:
        more = f"{len(cautions) - MOST_WARNINGS + 1} more warnings are under Data."
        cautions[MOST_WARNINGS - 1 :] = [Text(more, "warning")]
    return Page("Summary", [*blocks, *cautions], one_page=len(run.cases) < 15)


def _figures(run: Forecast, city: CityForecast) -> Grid:
    outlook, rows = city.outlook, []

    def add(label: str, kind: str, figure: Figure | float | None) -> None:
        if figure is not None:
            three: list[Any] = (
                list(vars(figure).values()) if isinstance(figure, Figure) else [figure]
            )
            kind = count_kind(three[0]) if kind == "count" else kind
            cells = [Cell(roughly(v) if kind == "sum" else v, kind) for v in three]
            rows.append([label, *cells, *[None] * (3 - len(cells))])

    shown = 0 if outlook.months is None else len(outlook.months)
    add("First-year revenue", "sum", outlook.first_year_revenue)
    add("Monthly revenue, once settled", "sum", outlook.monthly_revenue)
    add("Monthly profit, once settled", "sum", outlook.monthly_profit)
    add("Cash needed", "sum", outlook.cash_needed)
    add("Months to get the money back", "count", outlook.payback_months)
    add(f"Chance of having it back in {shown} months", "chance", outlook.chance_of_payback)
    add("Orders a day for each outlet", "count", outlook.orders_per_day)
    add("Orders a day to cover costs", "count", outlook.break_even_orders)
    add("Revenue per order", "money", outlook.revenue_per_order)
    if not shown:
        add("Items per order", "number", city.items_per_order)
    headers = (city.title, "90% range: low", "90% range: high")
    return Grid([("Figure", "text"), *((header, "money") for header in headers)], rows)


def _what_matters(run: Forecast, city: CityForecast) -> list[str]:
    what, kind = city.outlook.headline.replace("_", " "), RANKED_BY[city.outlook.headline]
    lines = []
    for number, row in enumerate(city.outlook.sensitivity.head(3).to_dict("records"), 1):
        ends = sorted((row["at_low"], row["at_high"]))
        low, high = (spell(roughly(v) if kind == "sum" else v, kind, run.currency) for v in ends)
        moved = "across its range" if row["ranged"] else "10% either way"
        lines.append(f"{number}. {row['label']}: {moved}, {what} goes from {low} to {high}.")
    return lines


def _rests_on(run: Forecast, city: CityForecast) -> list[str]:
    monthly, order = (
        bool(city.monthly_revenue),
        [sentences.reasons(run, city), *sentences.beside(run, city)],
    )
    return [
        sentences.was_read(run.source),
        case.volume(run, city) * monthly,
        " ".join([sentences.answer(run, city) * (monthly or len(run.cases) > 1), *order]).strip(),
        " ".join(sentences.trust(run, city)),
        case.LEFT_OUT * bool(city.outlook.cash_needed),
    ]


def ranking(run: Forecast) -> tuple[str, Grid]:
    by, cases = ranked(run)
    shown = {
        "first_year_revenue": ("First-year revenue", "sum"),
        "monthly_revenue": ("Monthly revenue", "sum"),
        "monthly_profit": ("Monthly profit", "sum"),
        "cash_needed": ("Cash needed", "sum"),
        "payback_months": ("Months to pay back", "count"),
        "revenue_per_order": ("Revenue per order", "money"),
    }
    columns = [("Case, best first", "text")]
    rows: list[list[Any]] = [[own.title] for own in cases]
    for name, (header, kind) in shown.items():
        figures = [getattr(own.outlook, name) for own in cases]
        if any(figures) and (name != "monthly_revenue" or by != "monthly_profit"):
            ends = {"estimate": header} | ({"low": "Low", "high": "High"} if name == by else {})
            columns += [(title, kind) for title in ends.values()]
            for row, figure in zip(rows, figures, strict=True):
                values = [getattr(figure, end) if figure else None for end in ends]
                row += [roughly(v) if v and kind == "sum" else v for v in values]
    if not by:
        return "The cases have no figure in common to rank them by.", Grid(columns, rows)
    first, second = (getattr(own.outlook, by) for own in cases[:2])
    text = f"{cases[0].title} ranks first by {by.replace('_', ' ')}"
    text += (
        f", but its 90% range overlaps that of {cases[1].title}."
        if first.low < second.high
        else "."
    )
    return text, Grid(columns, rows)
