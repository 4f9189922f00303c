"""Which pages make up each report."""

import io
from pathlib import Path

from forecast.model import REPORT_MARK, InputError
from forecast.report import city_pages, plan_pages, record_pages, saving
from forecast.report.city_pages import page_by_city
from forecast.report.data_page import data
from forecast.report.excel import workbook
from forecast.report.pages import Page
from forecast.report.summary import summary
from forecast.report.variance_pages import variance_pages
from forecast.results import Forecast
from forecast.track_record import Backtest
from forecast.variance import VarianceExperiment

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
        pages, currency = record_pages.backtest_pages(result), result.source.city.currency
        name = [result.source.city.name, "backtest"]
    else:
        pages, currency, name = variance_pages(result), "", ["variance"]
    target = check_destination(path) if path else saving.default_report(name)
    book, content = workbook(pages, currency), io.BytesIO()
    book.properties.keywords = REPORT_MARK
    book.save(content)
    saving.save(target, saving.sealed(content.getvalue()), saving.is_untouched, KEPT)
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
        page_by_city(run, "Bridge", "Why revenue per order differs", city_pages.bridge),
        page_by_city(run, "Plan", "The first twelve months", plan_pages.plan),
        page_by_city(run, "Sensitivity", "What moves the answer most", plan_pages.sensitivity),
        *(plan_pages.what_if(run, city) for city in run.forecasts),
        page_by_city(run, "Comparison", "Checked against direct simulation", city_pages.comparison),
        city_pages.items(run),
        page_by_city(
            run,
            "Order values",
            "Order values, before and after reweighting",
            city_pages.order_values,
        ),
        *([record_pages.track_record(run, record)] if record else []),
        data(run),
    ]
