"""The backtest, as a report of its own and as a page of the others."""

import numpy as np
import pandas as pd

from forecast.evaluate.orders import LADDER, METHODS
from forecast.evaluate.sales import METHODS as SALES_METHODS
from forecast.names import counted, listed
from forecast.report.pages.blocks import (
    GREY,
    Blocks,
    Chart,
    Grid,
    Page,
    Plot,
    Text,
    paragraphs,
    remarks,
    rows_of,
)
from forecast.report.pages.sentences import tried
from forecast.report.pages.spelling import made_today
from forecast.results import Backtest, CityForecast

SIZES = {"nothing": "Nothing: like the others", "site_facts": "The facts of its site"}


def how(record: Backtest) -> str:
    split = (
        "even weeks, and the truth from odd weeks"
        if record.halves == "weeks"
        else f"alternate {record.halves}, and the truth from the rest"
    )
    return (
        f"Each {record.unit} was forecast from the others, without its prices. What was known of "
        f"it came from {split}."
    )


def verdict(record: Backtest) -> list[str]:
    if not len(record.methods):
        return []
    error = record.methods["mean_absolute_error"]
    return [
        tried(record, METHODS[m][1].words, error[m])
        for m in ("mix_corrected", "mix_and_size_corrected")
    ]


def worst(record: Backtest, method: str = "mix_corrected") -> str:
    missed = record.outlets[method] / record.outlets["actual"] - 1
    names = missed.abs().nlargest(3).index
    return f"The worst forecasts were {listed(f'{name} ({missed[name]:+.0%})' for name in names)}."


def _scores(header: str, table: pd.DataFrame, labels: dict[str, str]) -> Grid:
    table = table.assign(down=np.expm1(-table["half_width"]), up=np.expm1(table["half_width"]))
    shown = {
        "mean_absolute_error": ("Average miss", "share"),
        "bias": ("Bias", "change"),
        "range_held": ("How often the range held", "chance"),
    }
    shown = {n: c for n, c in shown.items() if n in table} | {
        "down": ("Range: low", "rough change"),
        "up": ("Range: high", "rough change"),
    }
    rows = [
        [label, *table.loc[method, list(shown)]]
        for method, label in labels.items()
        if method in table.index
    ]
    return Grid([(header, "text"), *shown.values()], rows)


def methods_grid(record: Backtest, methods: tuple[str, ...] = LADDER) -> Grid:
    return _scores(
        "Revenue per order, knowing", record.methods, {m: METHODS[m][0] for m in methods}
    )


def replayed(table: pd.DataFrame) -> str:
    """How the forecast of sales did, and any simpler method that beat it."""
    lines: list[str] = []
    for span in ("months", "days"):
        missed = table[span].dropna()
        if "forecast" in missed and not lines:
            lines.append(
                f"Replayed on your own past, it missed an outlet's {span} by "
                f"{missed['forecast']:.0%} on average."
            )
        if "forecast" in missed and missed.min() < missed["forecast"] - 0.002:
            best = SALES_METHODS[str(missed.idxmin())]
            lines.append(
                f'"{best}" did better for {span}: {missed.min():.1%} against '
                f"{missed['forecast']:.1%}."
            )
    return " ".join(lines)


def sales_blocks(table: pd.DataFrame) -> Blocks:
    columns = [
        ("An outlet's sales, by", "text"),
        ("Average miss of a day", "share"),
        ("Of a month", "share"),
    ]
    rows = [
        [label, *table.loc[method, ["days", "months"]]]
        for method, label in SALES_METHODS.items()
        if method in table.index
    ]
    return [Grid(columns, rows), *paragraphs(replayed(table))]


def volume_blocks(record: Backtest) -> Blocks:
    blocks: Blocks = []
    if record.volume is not None:
        blocks.append(_scores("A new outlet's monthly sales, knowing", record.volume, SIZES))
    if record.openings is not None:
        columns = [
            ("The next nine months of an opening", "text"),
            ("Openings", "count"),
            ("Average miss", "share"),
            ("By the simple way", "share"),
        ]
        rows = [
            [f"After {counted(weeks, 'week')}" if weeks else "Before opening", *row]
            for weeks, *row in rows_of(record.openings.reset_index())
        ]
        blocks += [
            Grid(columns, rows),
            Text(
                "The simple way is the chain's average before opening, and the run rate after it."
            ),
        ]
    return blocks + ([] if record.sales is None else sales_blocks(record.sales))


def _outlets_grid(record: Backtest, method: str, others: list[str]) -> Blocks:
    table = record.outlets.reset_index()
    table["miss"] = table[method] / table["actual"] - 1
    table = table.sort_values("miss", key=abs, ascending=False)
    columns = [(record.unit.capitalize(), "text"), ("Orders scored", "count"), ("Actual", "money")]
    columns += [
        ("Forecast", "money"),
        ("Miss", "change"),
        *((METHODS[m][0], "money") for m in others),
    ]
    actual = list(table["actual"])
    plots = [Plot("Forecast", list(table[method]), style="dots"), Plot("Exact", actual, GREY)]
    chart = Chart(
        "parity",
        "Forecast against actual",
        actual,
        plots,
        "Actual revenue per order",
        "Forecast",
        "money",
        "money",
    )
    return [
        chart,
        Grid(columns, rows_of(table, "name", "orders", "actual", method, "miss", *others)),
    ]


def backtest_pages(record: Backtest) -> list[Page]:
    summary: Blocks = [
        Text(f"Would this have predicted {record.source.name}'s {record.unit}s?", "title"),
        made_today(False),
    ]
    pages = []
    if len(record.methods):
        summary += [
            Text(verdict(record)[0], "answer"),
            Text(verdict(record)[1]),
            methods_grid(record, tuple(METHODS)),
        ]
        summary += paragraphs(
            how(record) + " A positive bias means that forecasts were too high.", worst(record)
        )
        outlets: Blocks = [
            Text(f"Revenue per order of each {record.unit}, worst forecast first", "title"),
            Text("The forecast is from the whole mix. On the line, it would be exact."),
            *_outlets_grid(record, "mix_corrected", [m for m in LADDER if m != "mix_corrected"]),
        ]
        pages.append(Page("Outlets", outlets))
    return [
        Page("Summary", [*summary, *volume_blocks(record), *remarks(record.notes)], front=True),
        *pages,
    ]


def track_record(city: CityForecast, record: Backtest) -> Page:
    method = "mix_corrected" if city.size_from == "mix" else "mix_and_size_corrected"
    blocks: Blocks = [Text("How the method did on your own outlets", "title")]
    blocks += (
        []
        if city.held_out_miss is None
        else [Text(tried(record, city.known, city.held_out_miss), "answer")]
    )
    blocks += [
        Text(" ".join([how(record), *(note.text for note in record.notes)])),
        methods_grid(record),
    ]
    if city.analogues is not None:
        columns = [(f"Outlets most like {city.target.title}", "text"), ("Mix in common", "chance")]
        columns += [
            ("Revenue per order", "money"),
            ("Items per order", "number"),
            ("Orders", "count"),
        ]
        blocks.append(Grid(columns, rows_of(city.analogues)))
    blocks += [
        Text(f"Each {record.unit}, knowing {METHODS[method][1].words}", "heading"),
        Text(worst(record, method)),
    ]
    return Page("Track record", [*blocks, *_outlets_grid(record, method, [])])
