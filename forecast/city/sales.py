"""The whole forecast of the outlets that exist: with any decisions, a budget, and its record."""

from collections.abc import Sequence
from dataclasses import replace

from forecast import progress
from forecast.cores import Task
from forecast.evaluate.sales import replay
from forecast.finance.budget import Standing, members, standing
from forecast.names import listed
from forecast.order_model.source.source import Source
from forecast.records.basics import InputError
from forecast.records.days import first_of_month, month_edges
from forecast.records.tables import Budget
from forecast.records.takings import Takings
from forecast.results import SalesForecast
from forecast.sales_model.ahead import Expected, ahead
from forecast.sales_model.chain import Chain
from forecast.sales_model.history import renamed
from forecast.sales_model.paths import Paths
from forecast.settings import Plan

DECISIONS = ("price_change", "elasticity", "growth")
FURTHEST = 61  # months that a budget may reach


def existing_outlets(
    source: Source, country: str, months: int, outlets: Sequence[str], decided: Plan
) -> SalesForecast:
    progress.doing(f"Learning {source.name}'s weekdays and seasons")
    for name in decided.keys() - set(DECISIONS):
        raise InputError(f"--set {name}: the outlets that you have take only {listed(DECISIONS)}.")
    chain, budget = Chain.of(source.city, source.takings_today, country), source.city.budget
    if chain.refusal or not chain.takings or not source.takings:
        raise InputError(chain.refusal)
    end = int(first_of_month(chain.takings.end - 1, months + 1))
    until = end
    if budget:
        furthest = first_of_month(chain.takings.end, FURTHEST)
        until = max(end, int(min(first_of_month(budget.months.end - 1, 1), furthest)))
    chain = replace(chain, until=until)
    expected, actual = Expected.of(chain, decided), renamed(source.takings)[0]
    replaying, log = Task(lambda: replay(chain)), source.orders.repriced if source.orders else None
    found = ahead(chain, expected, end, outlets, actual, log)
    track_record, replays = replaying.result()
    against = _against_budget(budget, chain, actual, expected.sales) if budget else None
    return SalesForecast(
        **vars(replace(found, notes=(*found.notes, *(against.notes if against else ())))),
        source=source,
        track_record=track_record,
        replays=replays,
        decided=dict(decided),
        without_decisions=Expected.of(chain, {}).year() if decided else None,
        budget=against,
    )


def _against_budget(budget: Budget, chain: Chain, actual: Takings, paths: Paths) -> Standing:
    assert chain.takings
    if actual.sales is None:
        raise InputError(
            f"{budget.address}: a budget is in money, but {chain.name}'s totals count only orders. "
            "Add their net sales."
        )
    of_row = members(budget, chain.name, [(name,) for name in chain.takings.outlets], False)
    edges = month_edges(paths.start, paths.end)
    ahead = edges, paths.sums(edges), paths.draw(edges, 0, of_row.max(axis=1).astype(float))
    return standing(budget, of_row, actual.among(chain.takings.outlets), paths, ahead)
