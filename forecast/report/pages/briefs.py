"""Each result in brief, as a terminal shows it."""

from collections.abc import Iterable

from forecast.model import City, Note
from forecast.names import counted
from forecast.report.pages import sentences, track_record, variance
from forecast.report.pages.blocks import Block, Grid, Text
from forecast.report.pages.data import reconciliation, understood
from forecast.report.pages.per_order import comparison_grid, efficiency
from forecast.report.pages.spelling import spell
from forecast.report.pages.summary import ranking
from forecast.results import Backtest, Forecast
from forecast.textbook.variance import VarianceExperiment

Lines = list[str | Block]


def city_brief(run: Forecast) -> list[Block]:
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
    return _blocks([*lines, sentences.AGREEMENT])


def check_brief(city: City) -> list[Block]:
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
    return [*_blocks(lines), *_warnings(city.notes)]


def backtest_brief(record: Backtest) -> list[Block]:
    warnings = _warnings(record.notes)
    grid, verdict = track_record.methods_grid(record), track_record.verdict(record)
    return _blocks(
        [track_record.how(record), "", grid, "", *verdict, track_record.worst(record), *warnings]
    )


def variance_brief(experiment: VarianceExperiment) -> list[Block]:
    warnings = _warnings(experiment.notes)
    return _blocks(
        [
            *variance.setup(experiment),
            "",
            variance.results_grid(experiment),
            *warnings,
        ]
    )


def _warnings(notes: Iterable[Note]) -> list[Text]:
    return [Text(note.text, "warning") for note in notes if note.warning]


def _blocks(lines: Lines) -> list[Block]:
    return [Text(line) if isinstance(line, str) else line for line in lines]
