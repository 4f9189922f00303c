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
from forecast.report.pages.blocks import (
    Block,
    Page,
    Parts,
    Text,
    blocks,
    pages,
    title,
)
from forecast.report.pages.city import accounts, decisions, front, per_order
from forecast.report.pages.city.case import leads_with_orders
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
        contents, currency = _city_report(result), result.currency
        name = [result.source.city.name, "to", *(city.city for city in result.forecasts)]
    elif isinstance(result, SalesForecast):
        contents, currency = sales_pages(result), result.source.city.currency
        name = [result.source.city.name, "sales"]
    elif isinstance(result, Backtest):
        contents, currency = track_record.backtest_pages(result), result.source.city.currency
        name = [result.source.city.name, "backtest"]
    elif isinstance(result, VarianceExperiment):
        contents, currency, name = variance_pages(result), "", ["variance"]
    else:
        raise InputError(
            f"A report is of a forecast or a backtest, not of {type(result).__name__}."
        )
    if not isinstance(result, VarianceExperiment):
        targets = [city.target for city in result.forecasts] if isinstance(result, Forecast) else []
        contents = _without_folders(contents, [result.source.city, *targets])
    target = check_destination(path) if path else saving.default_report(name)
    if target.suffix.lower() == ".html":
        from forecast.report.html.page import render  # slow to import

        content = saving.sealed_page(render(contents, currency))
    else:
        content = saving.sealed(Book(contents, currency, REPORT_MARK).content())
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
    first, several = run.forecasts[0], len(run.forecasts) > 1
    found = pages({"Targets": _targets(run)}, ["Targets"]) if several else []
    for city in run.forecasts:
        own = {
            "Summary": front.summary(run, city),
            "Accounts": accounts.accounts_page(run, city),
            "Tracking": accounts.tracking_page(run, city),
            "Budget": budget.budget_page(city.outlook.budget, run.currency),
            "Months": accounts.months_page(city),
            "Scenarios": accounts.scenarios_page(run, city),
        }
        for page in pages(own, ["Summary"] if leads_with_orders(city) else ["Summary", "Accounts"]):
            found.append(replace(page, name=f"{page.name}, {city.title}") if several else page)
    found.append(Page("What-if", blocks(what_if(run, first)), live=True))
    appendix = {
        "Sensitivity": front.sensitivity(first),
        "Volume": volume(run, first),
        "Bridge": per_order.bridge(run, first),
        "Items": per_order.items(run, first),
        "Order values": per_order.order_values(run, first),
        "Track record": track_record.track_record(first, run.track_record),
        "Comparison": per_order.comparison(run, first),
        "Data": data(run),
    }
    found += pages(appendix, ["Comparison"] if leads_with_orders(first) else [])
    return sorted(found, key=lambda page: not page.front)


def _targets(run: Forecast) -> Parts:
    yield title(f"Which of these, going by {run.source.name}?"), made_today(False)
    yield decisions.targets(run)
    yield (
        f"Each has its own pages. The appendix explains {run.forecasts[0].title}; to have another "
        "explained, forecast it alone."
    )


def _without_folders(contents: list[Page], cities: Sequence[City]) -> list[Page]:
    """A report is sent to others, who need a file's name and not where its sender keeps it."""
    paths = (path for city in cities for path in city.files.paths if path.parent.parts)
    folders = sorted({f"{path.parent}{os.sep}" for path in paths}, key=len, reverse=True)
    pattern = re.compile("|".join(map(re.escape, folders)))

    def shortened(block: Block) -> Block:
        return (
            replace(block, text=pattern.sub("", block.text)) if isinstance(block, Text) else block
        )

    return [replace(page, blocks=list(map(shortened, page.blocks))) for page in contents]
