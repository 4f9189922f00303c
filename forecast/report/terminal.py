"""Results as plain lines."""

import shutil
import textwrap
from collections.abc import Iterable, Sequence

from forecast.model import City, Note
from forecast.names import counted, printable
from forecast.report import record_pages, sentences, variance_pages
from forecast.report.city_pages import comparison_grid, efficiency
from forecast.report.data_page import reconciliation, understood
from forecast.report.pages import Grid, spell
from forecast.report.summary import ranking
from forecast.results import Forecast
from forecast.track_record import Backtest
from forecast.variance import VarianceExperiment

Lines = list[str | Grid]


def city_lines(run: Forecast) -> Lines:
    lines: Lines = [sentences.was_read(run)]
    for city in run.forecasts:
        lines += ["", sentences.answer(run, city), sentences.reasons(run, city)]
        lines += [*sentences.beside(run, city), *sentences.trust(run, city)]
        lines += ["", *sentences.months(run, city)]
    if len(run.forecasts) > 1:
        lines += ["", *ranking(run)]
    if warnings := _warnings(sentences.all_notes(run)):
        lines += ["", *warnings]
    for city in run.forecasts:
        grid = comparison_grid(run, city)
        columns = [
            (f"{city.target.title} by simulation", "text"),
            *grid.columns[1:3],
            grid.columns[5],
        ]
        lines += ["", Grid(columns, [[*row[:3], row[5]] for row in grid.rows[1:]])]
        lines += filter(None, [efficiency(city)])
    return [*lines, sentences.AGREEMENT]


def check_lines(city: City) -> Lines:
    lines: Lines = []
    for reading in city.account.readings:
        first, *rest = understood(reading)
        lines += [first, *(f"  {line}" for line in rest), ""]
    for grid in reconciliation(city.account):
        lines += [grid, ""]
    if log := city.log:
        net = spell(log.net_sales, "money", city.currency)
        lines.append(
            f"{counted(log.orders, 'order')}, {counted(log.items_sold, 'item')} sold, {net} of net "
            "sales."
        )
    if priced := sum(item.price is not None for item in city.menu.values()):
        lines.append(f"Prices for {counted(priced, 'item')}.")
    lines += [
        f"A mix by {mix.by}, with {counted(len(mix.entries), mix.measure.replace('_', ' '))}."
        for mix in city.mixes
    ]
    return [*lines, *_warnings(city.notes)]


def backtest_lines(record: Backtest) -> Lines:
    warnings = _warnings(record.notes)
    grid, verdict = record_pages.methods_grid(record), record_pages.verdict(record)
    return [record_pages.how(record), "", grid, "", *verdict, record_pages.worst(record), *warnings]


def variance_lines(experiment: VarianceExperiment) -> Lines:
    warnings = _warnings(experiment.notes)
    return [
        *variance_pages.setup(experiment),
        "",
        variance_pages.results_grid(experiment),
        *warnings,
    ]


def _warnings(notes: Iterable[Note]) -> list[str]:
    return [f"Warning: {note.text}" for note in notes if note.warning]


def render(lines: Iterable[str | Grid], currency: str = "", wrap: bool = False) -> str:
    width = min(shutil.get_terminal_size().columns, 100)

    def text(line: str) -> str:
        line = printable(line)
        return (
            textwrap.fill(
                line, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
            )
            if wrap
            else line
        )

    return "\n".join(
        _table(line, currency) if isinstance(line, Grid) else text(line) for line in lines
    )


def _table(grid: Grid, currency: str) -> str:
    kinds = [kind for _, kind in grid.columns]
    rows: list[Sequence[str]] = [[header for header, _ in grid.columns]]
    rows += [
        [spell(v, kind, currency) for v, kind in zip(row, kinds, strict=True)] for row in grid.rows
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    aligns = [
        f"{'<' if kind == 'text' else '>'}{width}"
        for kind, width in zip(kinds, widths, strict=True)
    ]
    return "\n".join(printable("  " + "  ".join(map(format, row, aligns))).rstrip() for row in rows)
