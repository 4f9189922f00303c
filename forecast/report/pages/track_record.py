"""The backtest, as a report of its own and as a page of the others."""

import numpy as np
import pandas as pd

from forecast.evaluate.orders import LADDER, METHODS
from forecast.evaluate.sales import METHODS as SALES_METHODS
from forecast.names import counted, listed
from forecast.report.pages.blocks import (
    GREY,
    Chart,
    Grid,
    Page,
    Part,
    Parts,
    Plot,
    answer,
    heading,
    pages,
    remarks,
    rows_of,
    table_of,
    title,
)
from forecast.report.pages.sentences import tried
from forecast.report.pages.spelling import made_today
from forecast.results import Backtest, CityForecast

SIZES = {"nothing": "Nothing: like the others", "site_facts": "The facts of its site"}
BY_MIX, BY_MIX_AND_SIZE = "mix_corrected", "mix_and_size_corrected"
BETTER = 0.002  # by which a simpler method must miss less, to be worth a mention
SCORES = {
    "mean_absolute_error": ("Average miss", "share"),
    "bias": ("Bias", "change"),
    "range_held": ("How often the range held", "chance"),
    "down": ("Range: low", "rough change"),
    "up": ("Range: high", "rough change"),
}


def how(record: Backtest) -> str:
    split = f"alternate {record.halves}, and the truth from the rest"
    if record.halves == "weeks":
        split = "even weeks, and the truth from odd weeks"
    return (
        f"Each {record.unit} was forecast from the others, without its prices. What was known of "
        f"it came from {split}."
    )


def verdict(record: Backtest) -> list[str]:
    if not len(record.methods):
        return []
    error = record.methods["mean_absolute_error"]
    return [tried(record, METHODS[m][1].words, error[m]) for m in (BY_MIX, BY_MIX_AND_SIZE)]


def worst(record: Backtest, method: str = BY_MIX) -> str:
    missed = record.outlets[method] / record.outlets["actual"] - 1
    names = missed.abs().nlargest(3).index
    return f"The worst forecasts were {listed(f'{name} ({missed[name]:+.0%})' for name in names)}."


def _by_method(
    header: str, table: pd.DataFrame, labels: dict[str, str], shown: dict[str, tuple[str, str]]
) -> Grid:
    table = table.loc[[method for method in labels if method in table.index]]
    return table_of(
        table.assign(label=table.index.map(labels)), {"label": (header, "text")} | shown
    )


def _scores(header: str, table: pd.DataFrame, labels: dict[str, str]) -> Grid:
    table = table.assign(down=np.expm1(-table["half_width"]), up=np.expm1(table["half_width"]))
    return _by_method(header, table, labels, SCORES)


def methods_grid(record: Backtest, methods: tuple[str, ...] = LADDER) -> Grid:
    labels = {method: METHODS[method][0] for method in methods}
    return _scores("Revenue per order, knowing", record.methods, labels)


def replayed(table: pd.DataFrame) -> str:
    """How the forecast of sales did, and any simpler method that beat it."""
    lines: list[str] = []
    for span in ("months", "days"):
        if "forecast" not in (missed := table[span].dropna()):
            continue
        ours, best = missed["forecast"], SALES_METHODS[str(missed.idxmin())]
        if not lines:
            lines += [
                f"Replayed on your own past, it missed an outlet's {span} by {ours:.0%} on average."
            ]
        if missed.min() < ours - BETTER:
            lines += [f'"{best}" did better for {span}: {missed.min():.1%} against {ours:.1%}.']
    return " ".join(lines)


def of_sales(table: pd.DataFrame) -> Part:
    shown = {"days": ("Average miss of a day", "share"), "months": ("Of a month", "share")}
    return _by_method("An outlet's sales, by", table, SALES_METHODS, shown), replayed(table)


def of_volume(record: Backtest) -> Parts:
    if record.volume is not None:
        yield _scores("A new outlet's monthly sales, knowing", record.volume, SIZES)
    if record.openings is not None:
        columns = [("The next nine months of an opening", "text"), ("Openings", "count")]
        columns += [("Average miss", "share"), ("By the simple way", "share")]
        rows = [
            [f"After {counted(weeks, 'week')}" if weeks else "Before opening", *row]
            for weeks, *row in rows_of(record.openings.reset_index())
        ]
        yield Grid(columns, rows)
        yield "The simple way is the chain's average before opening, and the run rate after it."
    if record.sales is not None:
        yield of_sales(record.sales)


def _each_outlet(record: Backtest, method: str, others: list[str]) -> Parts:
    table = record.outlets.reset_index()
    table["miss"] = table[method] / table["actual"] - 1
    table = table.sort_values("miss", key=abs, ascending=False)
    actual, axes = list(table["actual"]), ("Actual revenue per order", "Forecast")
    plots = [Plot("Forecast", table[method], style="dots"), Plot("Exact", actual, GREY)]
    yield Chart("parity", "Forecast against actual", actual, plots, *axes, "money", "money")
    shown = {
        "name": (record.unit.capitalize(), "text"),
        "orders": ("Orders scored", "count"),
        "actual": ("Actual", "money"),
        method: ("Forecast", "money"),
        "miss": ("Miss", "change"),
    }
    yield table_of(table, shown | {other: (METHODS[other][0], "money") for other in others})


def backtest_pages(record: Backtest) -> list[Page]:
    return pages({"Summary": _summary(record), "Outlets": _outlets(record)}, ["Summary"])


def _summary(record: Backtest) -> Parts:
    yield title(f"Would this have predicted {record.source.name}'s {record.unit}s?")
    yield made_today(False)
    if len(record.methods):
        by_mix, with_size = verdict(record)
        yield answer(by_mix), with_size, methods_grid(record, tuple(METHODS))
        yield f"{how(record)} A positive bias means that forecasts were too high.", worst(record)
    yield of_volume(record), remarks(record.notes)


def _outlets(record: Backtest) -> Parts:
    if len(record.methods):
        yield title(f"Revenue per order of each {record.unit}, worst forecast first")
        yield "The forecast is from the whole mix. On the line, it would be exact."
        yield _each_outlet(record, BY_MIX, [method for method in LADDER if method != BY_MIX])


def track_record(city: CityForecast, record: Backtest | None) -> Parts:
    if not record:
        return
    yield title("How the method did on your own outlets")
    if city.held_out_miss is not None:
        yield answer(tried(record, city.known, city.held_out_miss))
    yield " ".join([how(record), *(note.text for note in record.notes)]), methods_grid(record)
    if city.analogues is not None:
        columns = [(f"Outlets most like {city.target.title}", "text"), ("Mix in common", "chance")]
        columns += [
            ("Revenue per order", "money"),
            ("Items per order", "number"),
            ("Orders", "count"),
        ]
        yield Grid(columns, rows_of(city.analogues))
    method = BY_MIX if city.size_from == "mix" else BY_MIX_AND_SIZE
    yield heading(f"Each {record.unit}, knowing {METHODS[method][1].words}")
    yield worst(record, method), _each_outlet(record, method, [])
