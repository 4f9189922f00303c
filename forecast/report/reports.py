"""Which pages make up each report."""

from pathlib import Path

from forecast.model import REPORT_MARK, InputError
from forecast.report import saving
from forecast.report.pages import per_order, plan, track_record
from forecast.report.pages.blocks import Page
from forecast.report.pages.data import data
from forecast.report.pages.per_order import page_by_city
from forecast.report.pages.summary import summary
from forecast.report.pages.variance import variance_pages
from forecast.report.xlsx.workbook import Book
from forecast.results import Backtest, Forecast
from forecast.textbook.variance import VarianceExperiment

KEPT = (
    "already exists, and is an input, an edited report or some other file of yours, so it was "
    "not replaced. Choose another name with --out."
)


def write_report(
    result: Forecast | Backtest | VarianceExperiment, path: str | Path | None = None
) -> Path:
    """Write the result's workbook, by default in ./reports, and return where it went."""
    if isinstance(result, Forecast):
        pages, currency = _city_report(result), result.currency
        name = [result.source.city.name, "to", *(city.city for city in result.forecasts)]
    elif isinstance(result, Backtest):
        pages, currency = track_record.backtest_pages(result), result.source.city.currency
        name = [result.source.city.name, "backtest"]
    else:
        pages, currency, name = variance_pages(result), "", ["variance"]
    target = check_destination(path) if path else saving.default_report(name)
    content = Book(pages, currency, REPORT_MARK).content()
    saving.save(target, saving.sealed(content), saving.is_untouched, KEPT)
    return target


def check_destination(path: str | Path) -> Path:
    saving.refuse_if_kept(Path(path), saving.is_untouched, KEPT)
    if Path(path).suffix.lower() != ".xlsx":
        raise InputError(f"{path}: a report is an Excel workbook, so end its name with .xlsx.")
    return Path(path)


def _city_report(run: Forecast) -> list[Page]:
    record = run.track_record
    return [
        summary(run),
        page_by_city(run, "Bridge", "Why revenue per order differs", per_order.bridge),
        page_by_city(run, "Plan", "The first twelve months", plan.plan),
        page_by_city(run, "Sensitivity", "What moves the answer most", plan.sensitivity),
        *(plan.what_if(run, city) for city in run.forecasts),
        page_by_city(run, "Comparison", "Checked against direct simulation", per_order.comparison),
        per_order.items(run),
        page_by_city(
            run,
            "Order values",
            "Order values, before and after reweighting",
            per_order.order_values,
        ),
        *([track_record.track_record(run, record)] if record else []),
        data(run),
    ]
