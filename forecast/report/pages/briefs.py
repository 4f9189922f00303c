"""Each result in brief, as a terminal shows it."""

from dataclasses import astuple

from forecast.names import counted, listed
from forecast.records.basics import ENDS, Figure
from forecast.records.city import City
from forecast.report.pages import sales, sentences, track_record, variance
from forecast.report.pages.blocks import Blocks, Grid, Text, paragraphs, warnings
from forecast.report.pages.city import case, decisions, front, per_order
from forecast.report.pages.data import reconciliation, understood
from forecast.report.pages.spelling import rounded
from forecast.results import Backtest, Forecast, SalesForecast
from forecast.textbook.variance import VarianceExperiment

GAP = Text("")
MOST_MONTHS = 4
MOST_TARGETS = 3  # that each get a table of their own
ELSEWHERE = "Data in the report, or --json"


def city_brief(run: Forecast) -> Blocks:
    blocks: Blocks = [decisions.targets(run), GAP] if len(run.forecasts) > 1 else []
    for city in run.forecasts if len(run.forecasts) <= MOST_TARGETS else ():
        if going := front.how_it_is_going(run, city):
            blocks += [*going, GAP]
        blocks += [Text(case.lead(run, city)), GAP, case.figures(city), GAP]
        if city.scenarios:
            blocks += [*decisions.side_by_side(run, city), GAP]
        if case.leads_with_orders(city) and city.comparison:
            blocks += [per_order.brief_comparison(run, city), GAP]
    return [*blocks, *warnings(sentences.all_notes(run), ELSEWHERE)]


def sales_brief(run: SalesForecast) -> Blocks:
    blocks: Blocks = [*sales.against_budget(run, sales.MOST_OUTLETS), GAP] if run.budget else []
    blocks += [*paragraphs(sales.answer(run), sales.decided(run)), GAP]
    table = run.chain_months
    if len(run.outlets) == 1 and run.source.takings and len(run.source.takings.outlets) > 1:
        table = run.months
        blocks.append(Text(f"At {run.outlets.index[0]} alone:"))
    table = table.head(MOST_MONTHS).copy()
    figures = (Figure(*ends) for ends in table[list(ENDS)].to_numpy().tolist())
    table[list(ENDS)] = [astuple(rounded(figure)) for figure in figures]
    return [*blocks, sales.months_grid(run, table), GAP, *warnings(run.notes, ELSEWHERE)]


def check_brief(city: City) -> Blocks:
    blocks: Blocks = []
    for reading in city.account.readings:
        first, *rest = understood(reading)
        blocks += [Text(first), *(Text(f"  {line}") for line in rest), GAP]
    for grid in reconciliation(city.account):
        blocks += [grid, GAP]
    if totals := sentences.totals(city, "money"):
        blocks.append(Text(f"{totals}."))
    if priced := sum(item.price is not None for item in city.menu.values()):
        blocks.append(Text(f"Prices for {counted(priced, 'item')}."))
    blocks += [
        Text(f"A mix by {mix.by}, with {counted(len(mix.entries), mix.measure.replace('_', ' '))}.")
        for mix in city.mixes
    ]
    if city.scenarios:
        blocks.append(Text(f"Scenarios: {listed(city.scenarios, 12)}."))
    return [*blocks, *warnings(city.notes)]


def backtest_brief(record: Backtest) -> Blocks:
    blocks: Blocks = []
    if len(record.methods):
        blocks += [Text(track_record.how(record)), track_record.methods_grid(record)]
        blocks += paragraphs(*track_record.verdict(record), track_record.worst(record))
    blocks += track_record.volume_blocks(record)
    spaced: Blocks = []
    for block in blocks:
        spaced += [GAP, block] if isinstance(block, Grid) else [block]
    return [*spaced, *warnings(record.notes, ELSEWHERE)]


def variance_brief(experiment: VarianceExperiment) -> Blocks:
    grid = variance.results_grid(experiment)
    return [*paragraphs(*variance.setup(experiment)), GAP, grid, *warnings(experiment.notes)]
