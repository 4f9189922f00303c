"""Which pages make up each report, and which kind of file they become."""

from pathlib import Path

from forecast.model import REPORT_MARK, InputError
from forecast.report import saving
from forecast.report.pages import track_record
from forecast.report.pages.blocks import Page
from forecast.report.pages.city import per_order, plan
from forecast.report.pages.city.summary import ranked, summary
from forecast.report.pages.city.volume import volume
from forecast.report.pages.city.what_if import what_if
from forecast.report.pages.data import data
from forecast.report.pages.sales import sales_pages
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
            f".html."
        )
    return Path(path)


def _city_report(run: Forecast) -> list[Page]:
    """From the decision to the method. Of several cases, only the first in rank is set out."""
    city, record = ranked(run)[1][0], run.track_record
    return [
        summary(run, city),
        *plan.plan(run, city),
        what_if(run, city),
        *plan.sensitivity(city),
        *volume(run, city),
        *per_order.bridge(run, city),
        *per_order.items(run, city),
        *per_order.order_values(run, city),
        *([track_record.track_record(city, record)] if record else []),
        *per_order.comparison(run, city),
        data(run),
    ]
