"""The first sheet: the answer, on one screen."""

from typing import Any

from forecast.model import Figure
from forecast.names import listed
from forecast.report.pages import sentences
from forecast.report.pages.blocks import Cell, Grid, Page, Text
from forecast.results import CityForecast, Forecast

MOST_WARNINGS = 6


def summary(run: Forecast) -> Page:
    title = (
        f"{listed(city.target.title for city in run.forecasts)}, forecast from {run.source.name}"
    )
    body = _one(run, run.forecasts[0]) if len(run.forecasts) == 1 else _several(run)
    warnings = [note.text for note in sentences.all_notes(run) if note.warning]
    if len(warnings) > MOST_WARNINGS:
        more = f"{len(warnings) - MOST_WARNINGS + 1} more warnings are on the Data sheet."
        warnings = [*warnings[: MOST_WARNINGS - 1], more]
    return Page("Summary", [Text(title, "title"), *body, *(Text(w, "warning") for w in warnings)])


def _one(run: Forecast, city: CityForecast) -> list[Text | Grid]:
    source, outlook = run.source, city.outlook
    rows: list[list[Any]] = []

    def add(label: str, kind: str, figure: Figure | float | None, own: float | None = None) -> None:
        if figure is not None:
            three = vars(figure).values() if isinstance(figure, Figure) else (figure, None, None)
            rows.append([label, *(Cell(value, kind) for value in (*three, own))])

    add("Revenue per order", "money", city.revenue_per_order, source.revenue_per_order)
    if city.is_corrected:
        add("Before the learned correction", "money", city.reweighted)
    if pilot := city.target.log:
        add(f"Average of its own {pilot.orders:,} orders", "money", pilot.revenue_per_order)
    add("Items per order", "number", city.items_per_order, source.items_per_order)
    given = city.target.plan.get("orders_per_day")
    volume: Figure | float | None = None
    if given:
        volume = (
            Figure(given.value, given.low, given.high) if given.low < given.high else given.value
        )
    add("Orders a day per outlet (your assumption)", "count", volume, source.orders_per_day)
    certain = " (volume taken as certain)" if given and given.low == given.high else ""
    add(f"Monthly revenue{certain or ', once ramped up'}", "sum", outlook.monthly_revenue)
    add("Monthly profit", "sum", outlook.monthly_profit)
    add("Orders a day per outlet to break even", "count", outlook.break_even_orders)
    add("Chance of breaking even", "chance", outlook.chance_of_break_even)
    add("Months to pay back the opening cost", "count", outlook.payback_months)
    headers = (city.target.title, "90% range: low", "90% range: high", source.name)
    return [
        Text(sentences.answer(run, city), "answer"),
        Grid([("Figure", "text"), *((header, "money") for header in headers)], rows),
        Text(sentences.reasons(run, city)),
        *map(Text, sentences.trust(run, city)),
        *([] if given else [Text(sentences.NO_VOLUME)]),
    ]


def ranking(run: Forecast) -> tuple[str, Grid]:
    """Targets in order of the fullest figure that all of them have."""
    measures = {"monthly_profit": "sum", "monthly_revenue": "sum", "revenue_per_order": "money"}
    by = next(m for m in measures if all(getattr(city.outlook, m) for city in run.forecasts))
    cities = sorted(run.forecasts, key=lambda city: -getattr(city.outlook, by).estimate)
    columns = [("City", "text"), ("Rank", "count")]
    rows: list[list[Any]] = [[city.target.title, rank] for rank, city in enumerate(cities, 1)]
    for measure, kind in reversed(measures.items()):
        figures = [getattr(city.outlook, measure) for city in cities]
        if any(figures):
            columns += [
                (measure.replace("_", " ").capitalize(), kind),
                ("Low", kind),
                ("High", kind),
            ]
            for row, figure in zip(rows, figures, strict=True):
                row += vars(figure).values() if figure else [None] * 3
    first, second = (getattr(city.outlook, by) for city in cities[:2])
    text = f"{cities[0].target.title} ranks first by {by.replace('_', ' ')}"
    text += (
        f", but its 90% range overlaps {cities[1].target.title}'s."
        if first.low < second.high
        else "."
    )
    own = [f"{run.source.name} today", None, run.source.revenue_per_order]
    return text, Grid(columns, [*rows, own + [None] * (len(columns) - len(own))])


def _several(run: Forecast) -> list[Text | Grid]:
    text, grid = ranking(run)
    lines = []
    for city in run.forecasts[:4]:
        parts = [
            sentences.reasons(run, city),
            *sentences.beside(run, city),
            sentences.break_even(city),
        ]
        lines.append(f"{city.target.title}: {' '.join(parts)}")
    volumes = [city.target.plan.get("orders_per_day") for city in run.forecasts]
    if any(volumes):
        certain = any(given and given.low == given.high for given in volumes)
        lines.append(
            "Orders a day are your assumption, not an estimate."
            + certain * " Where you gave them no range, the monthly range takes them as certain."
        )
    lines += sentences.trust(run, run.forecasts[0])[1:]
    bases = dict.fromkeys(sentences.range_basis(run, city) for city in run.forecasts)
    lines.append(f"The ranges allow for one place differing from another, {', or '.join(bases)}.")
    return [Text(text, "answer"), grid, *map(Text, lines)]
