"""Each result in brief, as a terminal shows it."""

from dataclasses import astuple

from forecast.names import counted, listed
from forecast.records.basics import ENDS, Figure
from forecast.records.city import City
from forecast.report.pages import sales, sentences, track_record, variance
from forecast.report.pages.blocks import (
    Grid,
    Part,
    Parts,
    Text,
    blocks,
    rows_of,
    warnings,
)
from forecast.report.pages.city import case, decisions, front, per_order
from forecast.report.pages.data import reconciliation, understood
from forecast.report.pages.spelling import rounded
from forecast.results import Backtest, CityForecast, Forecast, SalesForecast
from forecast.textbook.variance import VarianceExperiment

GAP = Text("")
MOST_MONTHS = 4
MOST_TARGETS = 3  # that each get a table of their own
ELSEWHERE = "Data in the report, or --json"


def city_brief(run: Forecast) -> Parts:
    if len(run.forecasts) > 1:
        yield decisions.targets(run), GAP
    if len(run.forecasts) <= MOST_TARGETS:
        yield (_target(run, city) for city in run.forecasts)
    yield warnings(sentences.all_notes(run), ELSEWHERE)


def _target(run: Forecast, city: CityForecast) -> Parts:
    if going := blocks(front.how_it_is_going(run, city)):
        yield going, GAP
    yield Text(case.lead(run, city)), GAP, case.figures(city), GAP
    if city.scenarios:
        yield decisions.side_by_side(run, city), GAP
    if case.leads_with_orders(city) and city.comparison:
        yield per_order.brief_comparison(city), GAP


def sales_brief(run: SalesForecast) -> Parts:
    if run.budget:
        yield sales.against_budget(run), GAP
    yield sales.year_ahead(run), sales.decided(run), GAP
    table = run.chain_months
    if len(run.outlets) == 1 and run.source.takings and len(run.source.takings.outlets) > 1:
        table = run.months
        yield f"At {run.outlets.index[0]} alone:"
    table = table.head(MOST_MONTHS).copy()
    table[list(ENDS)] = [astuple(rounded(Figure(*ends))) for ends in rows_of(table, *ENDS)]
    yield sales.months_grid(run, table), GAP, warnings(run.notes, ELSEWHERE)


def check_brief(city: City) -> Parts:
    for reading in city.account.readings:
        first, *rest = understood(reading)
        yield first, (f"  {line}" for line in rest), GAP
    yield ((grid, GAP) for grid in reconciliation(city.account))
    if totals := sentences.totals(city, "money"):
        yield f"{totals}."
    if priced := sum(item.price is not None for item in city.menu.values()):
        yield f"Prices for {counted(priced, 'item')}."
    for mix in city.mixes:
        yield f"A mix by {mix.by}, with {counted(len(mix.entries), mix.measure.replace('_', ' '))}."
    if city.scenarios:
        yield f"Scenarios: {listed(city.scenarios, 12)}."
    yield warnings(city.notes)


def backtest_brief(record: Backtest) -> Parts:
    if len(record.methods):
        yield track_record.how(record), GAP, track_record.methods_grid(record)
        yield track_record.verdict(record), track_record.worst(record)
    for block in blocks(track_record.of_volume(record)):
        yield (GAP, block) if isinstance(block, Grid) else block
    yield warnings(record.notes, ELSEWHERE)


def variance_brief(experiment: VarianceExperiment) -> Part:
    grid = variance.results_grid(experiment)
    return variance.setup(experiment), GAP, grid, warnings(experiment.notes)
