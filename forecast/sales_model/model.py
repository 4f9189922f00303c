"""Fit a chain's sales, and give the paths to draw from.

The log of a day's sales is the day's effects, plus the chain's level, plus the outlet's departure
from that. The constants were chosen on four real chains, and checked on four others.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from forecast.arrays import Array, ratio
from forecast.cores import side_by_side
from forecast.engine.process import (
    ANY_LEVEL,
    PARTS,
    Posterior,
    Process,
    Runs,
    Series,
    Term,
)
from forecast.frozen import frozen
from forecast.records.days import YEAR
from forecast.sales_model.calendar import day_of_year
from forecast.sales_model.day_effects import DayEffects, learn_day_effects
from forecast.sales_model.history import History
from forecast.sales_model.observations import Observations, observe
from forecast.sales_model.open_days import OpenDays, learn_open_days
from forecast.sales_model.openings import ANY_OPENING, Belief, Prior, learn_openings, spread_of
from forecast.sales_model.paths import Paths

# Prior deviations of `process.PARTS`: a week's step, a year's slope, and the rest as they are.
CHAIN = np.array([0.011, 0.05, 0.035, 0.025, 0.04, 0.03, 0.03, 1])
OUTLET = np.array([0.012, 0.025, 0.025, 0.018, 0.02, 0.01, 0.005, 1])
DRIFT = 0.02  # a year: what sales are expected to gain before they show otherwise
STEADIER = 3  # times, that an average bill is than the number of orders
SAMPLED = 12  # outlets that the sizes are fitted to
SETTLED = 91  # days, after which a new outlet counts towards the chain's level
MATURE = 120  # and towards the size of a typical outlet
EVIDENCE = 20  # observations' worth of belief that an outlet is as steady as the others
WILD = 1.6  # times the misfit expected, from which an outlet gets sizes of its own
LEAST_WALK = 0.004  # a week; sales that have never moved may still do so
LARGEST_JUMP = 0.05  # the variance with which a past step counts towards steps to come
FESTIVAL = 0.5  # the deviation of a named day's effect, where only longer periods show it
YEAR_END = 0.12  # and of December's, and of November's with it, however steady other months are
IN_WEEKS = 400  # days ahead; past them, the level goes by months
POLISHES = 4  # rounds of taking out the outlets' levels and the chain's in turn


@frozen
class Model:
    history: History
    effects: DayEffects
    open_days: OpenDays
    runs: Runs
    outlets: Sequence[Posterior]
    chain: Posterior | None  # None with one outlet, whose level is all its own
    sizes: Array  # of the parts of an outlet's level, with the chain's
    openings: tuple[Belief, int]  # the lift of the chain's own, and how many show it
    paths: Paths

    def part(self, name: str) -> Array:
        """Days ahead × outlets: the season, growth or opening in the log of each path."""
        own = np.array([getattr(outlet, name) for outlet in self.outlets]).T
        return (own + (getattr(self.chain, name)[:, None] if self.chain else 0))[self.paths.run]

    def size_of(self, kind: str) -> float:
        """Of the chain's terms of this kind."""
        return (self.chain or self.outlets[self.mature[0]]).sizes.get(kind, 0)

    @cached_property
    def mature(self) -> Array:
        """The outlets that are trading and have settled; failing those, any that have sales."""
        seen, trading = self.history.traded.any(axis=0), ~self.open_days.shut
        settled = trading & ~(self.history.opened > self.history.end - MATURE)
        return np.flatnonzero(next(own for own in (settled, trading, seen) if own.any()))

    @property
    def knows_season(self) -> bool:
        return self.history.end - self.history.start >= YEAR - 7

    @cached_property
    def season(self) -> Array:
        """Of the mature outlets, for each day of the year. Under a year of sales shows none."""
        season = np.zeros(YEAR)
        if self.knows_season:
            days = self.paths.start + np.arange(YEAR + 1)
            season[day_of_year(days)] = self.part("season")[: YEAR + 1, self.mature].mean(axis=1)
        return season - np.log(np.exp(season).mean())

    @cached_property
    def today(self) -> Array:
        """Days of the next year × outlets, on days that are open: with no growth and no opening."""
        later = self.part("growth") + self.part("opening")
        return self.paths.when_open[:YEAR] / np.exp(later[:YEAR])


def fit(history: History, until: int = 0, of_bills: bool = False) -> Model:
    """Paths run to before `until`, and for over a year. A bill has no closures and no drift."""
    effects = learn_day_effects(history)
    days = np.arange(history.start, max(until, history.end + YEAR + 1))
    busy = np.exp(effects.on(days, history.calendar, history.outlets))
    if of_bills:
        open_days, chance = OpenDays.always(len(history.outlets)), np.ones_like(busy)
        scale, rate = np.append(np.full(len(PARTS), 1 / STEADIER), 1), 0.0
    else:
        open_days = learn_open_days(history)
        scale, rate = np.ones(len(CHAIN)), DRIFT
        chance = open_days.on(days, history.calendar, history.outlets)
    seen = observe(history, busy, chance, effects.noise, IN_WEEKS)
    runs = seen.runs
    events, drift = _events(history, runs), rate * (runs.middle - runs.now) / YEAR
    if not of_bills:
        events += [Term("season", runs.months[:, -n:].sum(axis=1), YEAR_END**2) for n in (1, 2)]
    seen = replace(seen, values=seen.values - drift[: runs.past, None])
    chain, sizes, level = None, np.zeros(len(CHAIN)), np.zeros(len(runs.first))
    if np.count_nonzero(seen.has_any) > 1:
        series = _chain_series(seen, history, events)
        process, (chain,) = _condition(Process(runs, CHAIN * scale, of_bills), [series])
        chain = replace(chain, covariance=chain.covariance + _steps_to_come(runs, [series]))
        sizes, level, events = process.sizes, chain.mean, []

    lift, count = learn_openings(seen, level, history.opened)
    priors = _priors(seen, level, history, lift)
    each = [outlet_series(seen, n, level, prior, events) for n, prior in enumerate(priors)]
    process = Process(runs, (OUTLET if chain else CHAIN) * scale, of_bills)
    process, outlets = _condition(process, each)
    to_come, chance = drift[runs.past :], chance * ~open_days.shut
    outlets = [replace(own, mean=own.mean + drift, growth=own.growth + to_come) for own in outlets]
    paths = paths_of(busy, chance, effects.noise, runs, level, priors, each, outlets, chain)
    whole = np.append(np.hypot(sizes, process.sizes)[:-1], process.sizes[-1])
    return Model(history, effects, open_days, runs, outlets, chain, whole, (lift, count), paths)


def _condition(process: Process, each: Sequence[Series]) -> tuple[Process, list[Posterior]]:
    """Sizes are fitted twice, since one lockdown would make everything else look like chance."""
    sample = [series for series in each if len(series.seen) > 3]
    sample = sample[:: -(-len(sample) // SAMPLED) or 1]
    prior = process.sizes
    if len(each) == 1 and sample:
        each[0].terms += process.start_up(process.without_shock(each[0]))
    process = process.fitted(list(map(process.without_shock, sample)), prior)
    explained = [replace(series, terms=list(series.terms), jumps=[]) for series in sample]
    for series in explained:
        process.explain(series, process.precision(series))
    if sum(len(own.terms) for own in explained) > sum(len(own.terms) for own in sample):
        process = process.fitted(explained, prior)
    update = partial(_posterior, process, among_others=len(each) > 1)
    return process, side_by_side(update, each, len(each) > SAMPLED)


def _posterior(process: Process, series: Series, among_others: bool) -> Posterior:
    """An outlet far wilder than the others, such as one on a beach, gets sizes of its own."""
    precision = process.precision(series)
    misfit = series.values @ precision @ series.values
    if among_others and misfit > WILD * (len(series.seen) + EVIDENCE):
        process = process.fitted([series], process.sizes)
        precision = process.precision(series)
    return process.posterior(series, process.explain(series, precision))


def _chain_series(seen: Observations, history: History, events: list[Term]) -> Series:
    """What the settled outlets share, with the highest and lowest of them reined in."""
    runs = seen.runs
    young = runs.middle[: runs.past, None] < history.opened + SETTLED
    is_seen = np.isfinite(seen.values)
    has_settled = (is_seen & ~young).any(axis=1, keepdims=True)
    values = np.where(young & has_settled, np.nan, seen.values)
    count = np.isfinite(values).sum(axis=1)
    rows = np.flatnonzero(count)
    values, count = values[rows][:, np.isfinite(values).any(axis=0)], count[rows]
    shared = np.zeros(len(rows))
    for _ in range(POLISHES):
        own = values - _quantile(values.T - shared, 0.5)
        low, high = _quantile(own, 0.25), _quantile(own, 0.75)
        shared = np.nanmean(np.clip(own, low[:, None], high[:, None]), axis=1)
    noise = _mean(seen.noise[rows].T, is_seen[rows].T) / count
    terms = [Term("level", np.ones(len(runs.first)), ANY_LEVEL), *events]
    if np.isfinite(history.opened).all():
        terms += Prior(None, ANY_OPENING, float(history.opened.min())).terms(runs)[1:]
    return Series(rows, shared, noise, terms)


def _mean(table: Array, kept: Array) -> Array:
    """Of each column's kept cells."""
    return ratio(np.where(kept, table, 0).sum(axis=0), kept.sum(axis=0))


def _quantile(table: Array, share: float) -> Array:
    """Of each row, without its NaNs. numpy's own goes row by row, and is slow."""
    ordered, at = np.sort(table, axis=1), (np.isfinite(table).sum(axis=1) - 1) * share
    rows = np.arange(len(table))
    return (ordered[rows, np.floor(at).astype(int)] + ordered[rows, np.ceil(at).astype(int)]) / 2


def _events(history: History, runs: Runs) -> list[Term]:
    """Weeks and months show a festival that moves, or an event, in the periods that hold it."""
    if history.is_daily:
        return []
    days = np.arange(runs.first.min(), runs.end.max())
    terms = []
    for name, mask in history.calendar.named(days).items():
        running = np.append(0, np.cumsum(mask))
        share = running[runs.end - days[0]] - running[runs.first - days[0]]
        share = share / (runs.end - runs.first)
        if share[: runs.past].any():
            terms.append(Term(f"event {name}", share, FESTIVAL**2))
    return terms


def _priors(seen: Observations, level: Array, history: History, lift: Belief) -> list[Prior]:
    """A young outlet is expected to settle at about the size of the others."""
    past, ever = seen.runs.past, np.isfinite(seen.values)
    departures = seen.values - level[:past, None]
    recent = ever & (seen.runs.middle[:past] > history.end - YEAR)[:, None]
    is_old = recent.any(axis=0) & ~(history.opened > history.end - YEAR)
    size, own = spread_of(_mean(departures, recent)[is_old]), _mean(departures, ever)
    priors = []
    for n, opened in enumerate(history.opened.tolist()):
        anything = Belief(own[n], np.sqrt(ANY_LEVEL))
        is_young = opened > history.end - YEAR and size is not None
        priors.append(Prior(size if is_young else anything, lift, opened))
    return priors


def outlet_series(
    seen: Observations, outlet: int, level: Array, prior: Prior, events: Sequence[Term] = ()
) -> Series:
    rows = np.flatnonzero(np.isfinite(seen.values[:, outlet]))
    values = seen.values[rows, outlet] - (level + prior.mean(seen.runs))[rows]
    terms = [*prior.terms(seen.runs, values[-4:]), *events]
    return Series(rows, values, seen.noise[rows, outlet], terms)


def _steps_to_come(runs: Runs, each: Sequence[Series]) -> Array:
    """Steps are expected as often as they have come so far, and as large."""
    weeks = sum((runs.end - runs.first)[series.seen].sum() for series in each) / 7
    jumps = sum(min(size**2, LARGEST_JUMP) for series in each for size in series.jumps)
    return runs.kernels[0, runs.past :, runs.past :] * (jumps / max(weeks, 52) + LEAST_WALK**2)


def paths_of(
    busy: Array,
    chance: Array,
    noise: Array,
    runs: Runs,
    level: Array,
    priors: Sequence[Prior],
    each: Sequence[Series],
    outlets: Sequence[Posterior],
    chain: Posterior | None,
) -> Paths:
    ahead = slice(runs.past, None)
    run = np.repeat(np.arange(len(runs.first) - runs.past), (runs.end - runs.first)[ahead])
    means = np.array(
        [own.mean + prior.mean(runs) + level for own, prior in zip(outlets, priors, strict=True)]
    )
    steps = _steps_to_come(runs, each)
    own = np.empty((len(outlets), len(steps), len(steps)), np.float32)
    for n, (outlet, series) in enumerate(zip(outlets, each, strict=True)):
        unsteady = (outlet.misfit + EVIDENCE) / (len(series.seen) + EVIDENCE)
        own[n] = outlet.covariance * unsteady + steps
    shared = chain.covariance if chain else np.zeros_like(steps)
    when_open = np.exp(means[:, ahead].T[run]) * busy[-len(run) :]
    return Paths(runs.now, when_open, chance[-len(run) :], noise, run, shared, own)
