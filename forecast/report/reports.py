"""Which pages make up each report, and which kind of file they become."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from forecast.records.basics import REPORT_MARK, InputError
from forecast.records.city import City
from forecast.report import saving
from forecast.report.pages import budget, track_record
from forecast.report.pages.blocks import Blocks, Page, Text
from forecast.report.pages.city import accounts, decisions, front, per_order
from forecast.report.pages.city.volume import volume
from forecast.report.pages.city.what_if import what_if
from forecast.report.pages.data import data
from forecast.report.pages.sales import sales_pages
from forecast.report.pages.spelling import made_today
from forecast.report.pages.variance import variance_pages
from forecast.report.xlsx.workbook import Book
from forecast.results import Backtest, Forecast, SalesForecast
from forecast.textbook.variance import VarianceExperiment

KEPT = (
    "already exists, and is an input, an edited report or some other file of yours, so it was "
    "not replaced. Choose another name with --out."
)


def write_report(
    result: Forecast | SalesForecast | Backtest | VarianceExperiment, path: str | Path | None = None
) -> Path:
    """Write the result's workbook, by default in ./reports, and return where it went.

    A path that ends in .html gets a web page.
    """
    if isinstance(result, Forecast):
        pages, currency = _city_report(result), result.currency
        name = [result.source.city.name, "to", *(city.city for city in result.forecasts)]
    elif isinstance(result, SalesForecast):
        pages, currency = sales_pages(result), result.source.city.currency
        name = [result.source.city.name, "sales"]
    elif isinstance(result, Backtest):
        pages, currency = track_record.backtest_pages(result), result.source.city.currency
        name = [result.source.city.name, "backtest"]
    elif isinstance(result, VarianceExperiment):
        pages, currency, name = variance_pages(result), "", ["variance"]
    else:
        raise InputError(
            f"A report is of a forecast or a backtest, not of {type(result).__name__}."
        )
    if not isinstance(result, VarianceExperiment):
        targets = [city.target for city in result.forecasts] if isinstance(result, Forecast) else []
        pages = _without_folders(pages, [result.source.city, *targets])
    target = check_destination(path) if path else saving.default_report(name)
    if target.suffix.lower() == ".html":
        from forecast.report.html.page import render  # slow to import

        content = saving.sealed_page(render(pages, currency))
    else:
        content = saving.sealed(Book(pages, currency, REPORT_MARK).content())
    saving.save(target, content, saving.is_untouched, KEPT)
    return target


def check_destination(path: str | Path) -> Path:
    saving.refuse_if_kept(Path(path), saving.is_untouched, KEPT)
    if Path(path).suffix.lower() not in (".xlsx", ".html"):
        raise InputError(
            f"{path}: a report is an Excel workbook or a web page, so end its name with .xlsx or "
            ".html."
        )
    return Path(path)


def _city_report(run: Forecast) -> list[Page]:
    """Each target's front comes first. The first target has the whole appendix."""
    pages, first, record = [], run.forecasts[0], run.track_record
    if len(run.forecasts) > 1:
        text = (
            f"Each has its own pages. The appendix explains {first.title}; to have another "
            "explained, forecast it alone."
        )
        blocks: Blocks = [
            Text(f"Which of these, going by {run.source.name}?", "title"),
            made_today(False),
            decisions.targets(run),
            Text(text),
        ]
        pages.append(Page("Targets", blocks, front=True))
    for city in run.forecasts:
        own = [
            front.summary(run, city),
            *accounts.accounts_page(run, city),
            *accounts.tracking_page(run, city),
            *budget.budget_page(city.outlook.budget, run.currency),
            *accounts.months_page(run, city),
            *accounts.scenarios_page(run, city),
        ]
        pages += (
            [replace(page, name=f"{page.name}, {city.title}") for page in own]
            if len(run.forecasts) > 1
            else own
        )
    pages += [
        what_if(run, first),
        *front.sensitivity(first),
        *volume(run, first),
        *per_order.bridge(run, first),
        *per_order.items(run, first),
        *per_order.order_values(run, first),
        *([track_record.track_record(first, record)] if record else []),
        *per_order.comparison(run, first),
        data(run),
    ]
    return sorted(pages, key=lambda page: not page.front)


def _without_folders(pages: Sequence[Page], cities: Sequence[City]) -> list[Page]:
    """A report is sent to others, who need a file's name and not where its sender keeps it."""
    folders = {
        f"{path.parent}{os.sep}"
        for city in cities
        for path in city.files.paths
        if path.parent.parts
    }
    if not folders:
        return list(pages)
    pattern = re.compile("|".join(map(re.escape, sorted(folders, key=len, reverse=True))))
    return [
        replace(
            page,
            blocks=[
                replace(b, text=pattern.sub("", b.text)) if isinstance(b, Text) else b
                for b in page.blocks
            ],
        )
        for page in pages
    ]
