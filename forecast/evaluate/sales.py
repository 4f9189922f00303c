"""The forecast of sales, made from earlier dates and set against what then happened."""

import numpy as np
import pandas as pd

from forecast.arrays import Array, ratio
from forecast.records.days import MONTH, WHOLE_WEEKS, YEAR, sums_between
from forecast.records.takings import Takings
from forecast.sales_model.chain import Chain

MONTHS_BACK = (3, 6, 12, 18)
LEAST_HISTORY = 56  # days, that a replay needs before it
SAMPLE = 12  # outlets, of all sizes; more would take longer than the forecast itself
SOON = 28  # days, that are scored one by one
OPEN_ENOUGH = 0.6  # of the days expected; a month with fewer had a refit or a gap in the export
METHODS = {
    "forecast": "This forecast",
    "four_weeks": "The last four weeks",
    "last_year": "Last year plus growth",
}
FEWEST_DAYS = 14  # of trading before a cut, for an outlet to be judged
DOUBLED = 2  # a larger change in a year is an opening or a closure, and no growth
SHORT_BY = 3  # days, that a month may lack and still be scored


def sample(chain: Chain, count: int = SAMPLE) -> Array:
    """The rows of some of its outlets."""
    assert chain.takings
    takings = chain.takings
    sizes = np.bincount(takings.outlet, np.nan_to_num(takings.amounts))
    spread = np.linspace(0, len(sizes), min(count, len(sizes)), endpoint=False)
    return np.isin(takings.outlet, np.argsort(-sizes, kind="stable")[spread.astype(int)])


def replay(chain: Chain) -> tuple[pd.DataFrame, int]:
    """By method, the average miss of an outlet's days and months; and the number of replays."""
    assert chain.takings
    chain = chain.cut(sample(chain))
    assert chain.takings
    takings = chain.takings
    dates = {takings.end - round(months * MONTH) for months in (1, *MONTHS_BACK)}
    cuts = sorted(cut for cut in dates if cut - takings.start >= LEAST_HISTORY)[: len(MONTHS_BACK)]
    tried = [sums for cut in cuts if (sums := _tried(chain, takings, cut))]
    if len(with_last_year := [own for own in tried if "last_year" in own]) >= 2:
        tried = with_last_year
    misses = {}
    for method in METHODS:
        if tried and all(method in own for own in tried):
            sums = np.sum([own[method] for own in tried], axis=0)
            misses[method] = ratio(sums[:, 0], sums[:, 1], np.nan)
    return pd.DataFrame(misses, ["days", "months"]).T, len(tried)


def _tried(chain: Chain, takings: Takings, cut: int) -> dict[str, Array]:
    """By method: the absolute errors and the sales, of days and of months."""
    if not (takings.last < cut).any() or (then := chain.cut(takings.last < cut)).refusal:
        return {}
    paths, outlets = then.sales, then.takings.outlets if then.takings else ()
    columns = [takings.outlets.index(name) for name in outlets]
    daily = takings.by_day(takings.amounts, takings.start, takings.end)[:, columns]
    past, actual = np.split(np.nan_to_num(daily), [paths.start - takings.start])
    edges = np.rint(np.arange(13) * MONTH).astype(int)
    if len(edges := edges[edges <= len(actual) + SHORT_BY]) < 2:
        return {}
    actual = actual[: edges[-1]]
    due, traded = (sums_between(own[: len(actual)], edges) for own in (paths.chance, actual > 0))
    whole = (traded >= OPEN_ENOUGH * due) & (due > 0) & ((past > 0).sum(axis=0) >= FEWEST_DAYS)
    scored = np.repeat(whole, np.diff(edges), axis=0)[: len(actual)]
    soon, sums = slice(SOON if chain.period == "day" else 0), {}
    for method, values in {"forecast": paths.central, **_simple_methods(past)}.items():
        gap, sales = (values[: len(actual)] - actual) * scored, actual * scored
        by_day = np.abs(gap[soon]).sum(), sales[soon].sum()
        sums[method] = np.array([by_day, (np.abs(sums_between(gap, edges)).sum(), sales.sum())])
    return sums


def _simple_methods(past: Array) -> dict[str, Array]:
    year, quarter, ahead = WHOLE_WEEKS, 13 * 7, np.arange(YEAR + 1)
    four_weeks = past[-28:].reshape(4, 7, -1).mean(axis=0)[ahead % 7]
    if len(past) < year + quarter:
        return {"four_weeks": four_weeks}
    grown = ratio(past[-quarter:].sum(axis=0), past[-year - quarter : -year].sum(axis=0))
    usable = (grown > 1 / DOUBLED) & (grown < DOUBLED)  # or it was not trading then
    last_year = np.where(usable, past[-year:][ahead % year] * grown, four_weeks)
    return {"four_weeks": four_weeks, "last_year": last_year}
