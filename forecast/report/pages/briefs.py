"""Each result in brief, as a terminal shows it."""

from forecast.model import City
from forecast.names import counted, listed
from forecast.report.pages import sales, sentences, track_record, variance
from forecast.report.pages.blocks import Block, Blocks, Grid, Text, paragraphs, warnings
from forecast.report.pages.city import case
from forecast.report.pages.city.summary import ranked, ranking
from forecast.report.pages.data import reconciliation, understood
from forecast.results import Backtest, Forecast, SalesForecast
from forecast.textbook.variance import VarianceExperiment

GAP = Text("")
MOST_MONTHS = 4


def city_brief(run: Forecast) -> Blocks:
    city, blocks = ranked(run)[1][0], [Text(sentences.was_read(run.source)), GAP]
    table: Blocks = []
    if len(run.cases) > 1:
        text, grid = ranking(run)
        table = [Text(text), grid, GAP]
    money = paragraphs(
        case.lead(run, city),
        case.on_track(run, city),
        case.settled(run, city),
        case.cash(run, city),
        f"{case.payback(city)} {case.break_even(city)}".strip(),
    )
    order = paragraphs(
        sentences.answer(run, city),
        sentences.reasons(run, city),
        *sentences.beside(run, city)[-1:] * bool(city.pilot_revenue_per_order),
        *sentences.trust(run, city)[-1:],
        case.volume(run, city),
        sentences.checked(run, city),
    )
    return [
        *blocks,
        *table,
        *money,
        *[GAP] * bool(money),
        *order,
        *warnings(sentences.all_notes(run)),
    ]


def sales_brief(run: SalesForecast) -> Blocks:
    blocks: Blocks = [Text(sentences.was_read(run.source)), GAP, Text(sales.answer(run))]
    table = run.chain_months
    if len(run.outlets) == 1 and run.source.takings and len(run.source.takings.outlets) > 1:
        table = run.months
        blocks.append(Text(f"At {run.outlets.index[0]} alone:"))
    blocks += [sales.months_grid(run, table.head(MOST_MONTHS)), GAP]
    return [*blocks, *paragraphs(track_record.replayed(run.track_record)), *warnings(run.notes)]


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
    spaced: list[Block] = [b for block in blocks for b in [GAP] * isinstance(block, Grid) + [block]]
    return [*spaced, *warnings(record.notes)]


def variance_brief(experiment: VarianceExperiment) -> Blocks:
    grid = variance.results_grid(experiment)
    return [*paragraphs(*variance.setup(experiment)), GAP, grid, *warnings(experiment.notes)]
