"""A level that moves through time, as a Gaussian process that is seen over runs of days.

Its parts are a random walk, a slope that dies away, slow and quick swings, and a yearly season.
What is too large for chance gets a term of its own, and so becomes neither season nor growth.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from forecast.arrays import Array, ratio
from forecast.frozen import frozen

SOLAR_YEAR = 365.25
PARTS = ("walk", "slope", "slow swings", "quick swings", "broad season", "fine season", "months")
SLOPE, SEASON = [1], [4, 5, 6]  # among those

# These were chosen on four real chains, and checked on four others. See docs/accuracy.md.
SLOPE_WEEKS, SLOW_WEEKS, QUICK_WEEKS = 104, 13, 4  # in which each falls to 1/e
BROAD = 0.6  # the length scale of the broad season, on the circle of a year
FINE_DAYS = 18  # and of the fine one
EACH_PART = 0.5  # the prior deviation of the log of each part's size
ALL_PARTS = 0.8  # and of a factor that they share
UNSEEN_SEASON = 0.4  # times EACH_PART, for a season that has not yet come round again
TOO_LARGE = 6.0  # standard errors, for a spell; there are thousands to choose from
STEP_ODDS = 1.5  # times easier for a step, since there are far fewer of those
SEEN_AGAIN = 4.0  # for one that comes at the same time in two years
GLIMPSE = 0.1  # of its days, that another year must have seen
SEASON_ODDS = 0.9  # of a spell's evidence, that a season needs: its ends are not chosen to fit
LASTING_DAYS = 30  # a spell that has run for these has a 63% chance of lasting
PRICES_LAST = 18  # the same for a step in prices
LONGEST_LOOK = 10  # days that one observation counts for in that, however long it is
COMES_AGAIN = 0.5  # the chance for a spell that no other year can speak to
GROWTH_KEPT = 0.8  # of a steady rate of growth
GROWTH_YEARS = 1.5  # of sales, to tell growth from a season
EDGE = 0.25  # of its size, by which a spell may spill into its neighbours
SHOCK = 0.8  # of a misfit
START_UP_DAYS = 40  # in which a start-up falls to 1/e

CLEAR = 2.0  # standard errors, for the one rate of growth or the one start-up: the usual 95%
MOST_TERMS = 6  # for one series, which bounds the time taken
NEWTON_STEPS = 5  # more change the forecast by under 0.1%
LONGEST_STEP, LAST_STEP = 0.7, 0.05  # of Newton's method, on the log of a size
VAGUE = 10  # times its square, as the variance of a size that the sales alone should settle
ANY_LEVEL = 4.0  # a variance that says nothing


@frozen
class Runs:
    """Runs of days: those of the past, which may overlap, and then those to be forecast."""

    first: Array
    end: Array
    past: int  # how many
    now: int  # the first day to be forecast

    @cached_property
    def middle(self) -> Array:
        return (self.first + self.end) / 2

    def share(self, first: float | Array, end: float | Array) -> Array:
        """The part of each run that lies between two days."""
        inside = np.minimum(self.end, end) - np.maximum(self.first, first)
        return np.maximum(inside, 0) / (self.end - self.first)

    def every_year(self, first: float, end: float) -> Array:
        """The same, of those days in any year."""
        years = np.arange(-5, (self.end.max() - first) // SOLAR_YEAR + 1)[:, None] * SOLAR_YEAR
        return np.minimum(self.share(first + years, end + years).sum(axis=0), 1)

    @cached_property
    def months(self) -> Array:
        """Runs × the months of the year: the part of each run that is in each."""
        start, days = self.first.min(), self.end - self.first
        dates = np.arange(start, self.end.max()).astype("datetime64[D]")
        month = dates.astype("datetime64[M]").astype(int) % 12
        running = np.vstack([np.zeros(12), np.cumsum(np.eye(12)[month], axis=0)])
        return (running[self.end - start] - running[self.first - start]) / days[:, None]

    @cached_property
    def kernels(self) -> Array:
        """Parts × runs × runs, at a size of 1. The walk and the slope start from nothing today."""
        whole_weeks = -((self.first.min() - self.now) // 7)
        edges = np.arange(self.now - 7 * whole_weeks, self.end.max() + 7, 7)
        weeks = self.share(edges[:-1, None], edges[1:, None]).T
        time = (edges[:-1] - self.now) / 7 + 0.5
        apart = np.abs(time[:, None] - time)
        round_the_year = np.abs(np.sin(np.pi * apart * 7 / SOLAR_YEAR))
        # The weeks between today and each week, which its level has moved through.
        between = (time * time[:, None] > 0) & (np.abs(time) <= np.abs(time)[:, None])
        through = weeks @ (np.sign(time)[:, None] * between)
        slope = through @ np.exp(-apart / SLOPE_WEEKS) @ through.T * (7 / SOLAR_YEAR) ** 2
        swings = apart / SLOW_WEEKS, apart / QUICK_WEEKS
        seasons = 2 * round_the_year**2 / BROAD**2, round_the_year * SOLAR_YEAR / np.pi / FINE_DAYS
        by_weeks = (weeks @ np.exp(-distance) @ weeks.T for distance in (*swings, *seasons))
        return np.array([through @ through.T, slope, *by_weeks, self.months @ self.months.T])


@frozen
class Term:
    """A shape over the runs, with the variance of its size."""

    kind: str  # level, opening, event, growth, season or spell
    shape: Array
    variance: float


@dataclass(eq=False)
class Series:
    seen: Array  # runs, in order of time
    values: Array  # less the prior's mean
    noise: Array  # variances
    terms: list[Term]
    jumps: list[float] = field(default_factory=list)  # the sizes of its steps

    def covariance(self, shared: Array, noise: float) -> Array:
        shapes = np.array([term.shape[self.seen] for term in self.terms])
        own = (shapes.T * [term.variance for term in self.terms]) @ shapes
        return own + _part(shared, self.seen, self.seen) + np.diag(noise * self.noise + 1e-7)


def _part(matrix: Array, rows: Array, columns: Array) -> Array:
    """The last two axes, at these rows and columns."""
    return matrix[..., _as_slice(rows), :][..., _as_slice(columns)]


def _as_slice(rows: Array) -> Array | slice:
    in_a_row = len(rows) and rows[-1] - rows[0] == len(rows) - 1 and (np.diff(rows) == 1).all()
    return slice(rows[0], rows[-1] + 1) if in_a_row else rows


@frozen
class Process:
    runs: Runs
    sizes: Array  # each part's deviation, and last a factor on the deviation of the noise
    of_prices: bool = False  # whose steps are sooner believed, and are no seasons

    @cached_property
    def shared(self) -> Array:
        return np.tensordot(self.sizes[:-1] ** 2, self.runs.kernels, 1)

    def precision(self, series: Series) -> Array:
        return np.linalg.inv(series.covariance(self.shared, self.sizes[-1] ** 2))

    def fitted(self, series: Sequence[Series], prior: Array) -> "Process":
        """With the sizes that are likeliest, by Newton's method on the average information."""
        process, parts = self, np.append(np.ones(len(PARTS)), 0)
        # Until a season has come round again, it looks like any other swing.
        years_again = (self.runs.now - self.runs.first.min()) / SOLAR_YEAR - 1
        deviations = np.full(len(parts), EACH_PART)
        deviations[SEASON] *= np.clip(2 * years_again, UNSEEN_SEASON, 1)
        belief = np.linalg.inv(np.diag(deviations**2) + ALL_PARTS**2 * np.outer(parts, parts))
        for _ in range(NEWTON_STEPS if series else 0):
            logs, squares = np.log(process.sizes), process.sizes**2
            curvature = belief.copy()
            slope = belief @ (np.log(prior) - logs)
            for own in series:
                precision = process.precision(own)
                kernels = _part(self.runs.kernels, own.seen, own.seen)
                pull = precision @ own.values
                moves = np.vstack([kernels @ pull, own.noise * pull]) * squares[:, None]
                of_parts = np.einsum("kij,ij->k", kernels, precision)
                traces = np.append(of_parts, own.noise @ precision.diagonal())
                gradient = moves @ pull - traces * squares
                slope += gradient
                curvature += 2 * (moves @ precision @ moves.T + np.diag(np.maximum(-gradient, 0)))
            step = np.linalg.solve(curvature, slope)
            process = replace(self, sizes=np.exp(logs + np.clip(step, -LONGEST_STEP, LONGEST_STEP)))
            if np.abs(step).max() < LAST_STEP:
                break
        return process

    def without_shock(self, series: Series) -> Series:
        """With a term for any one thing that is most of its misfit, lest all else seem chance."""
        precision = self.precision(series)
        copy = replace(series, jumps=[])
        copy.terms = [*series.terms, *self._most_telling(copy, precision)]
        before = series.values @ precision @ series.values
        after = series.values @ self.precision(copy) @ series.values
        return copy if after < (1 - SHOCK) * before else series

    def start_up(self, series: Series) -> list[Term]:
        """Records that begin with a climb began at an opening, or as the tills were put in."""
        age = np.maximum(self.runs.middle - self.runs.first[series.seen[0]], 0)
        curve = np.exp(-age / START_UP_DAYS)
        pulled = self.precision(series) @ curve[series.seen]
        known = pulled @ curve[series.seen]
        if (size := pulled @ series.values / known) * np.sqrt(known) > -CLEAR:
            return []
        return [Term("opening", shape, size**2) for shape in (curve, curve**3, curve**0.5)]

    def explain(self, series: Series, precision: Array) -> Array:
        """Give the series a term for each thing too large for chance. Returns its precision."""
        for _ in range(MOST_TERMS if len(series.seen) > 3 else 0):
            if not (terms := self._most_telling(series, precision)):
                break
            series.terms += terms
            for term in terms:  # by Sherman and Morrison
                pulled = precision @ term.shape[series.seen]
                known = 1 / term.variance + pulled @ term.shape[series.seen]
                precision -= np.outer(pulled, pulled / known)
        return precision

    def _most_telling(self, series: Series, precision: Array) -> list[Term]:
        runs, seen, pull = self.runs, series.seen, precision @ series.values
        # Every run of neighbouring observations is tried at once, through running sums.
        running, table = np.append(0, np.cumsum(pull)), np.zeros((len(seen) + 1,) * 2)
        np.cumsum(precision.cumsum(axis=0), axis=1, out=table[1:, 1:])
        information = np.maximum(table.diagonal() + table.diagonal()[:, None] - 2 * table, 1e-6)
        evidence = (running - running[:, None]) ** 2 / information
        # A step is also a spell before it. It is called whichever of the two is the shorter.
        early = len(seen) // 3 + 1
        evidence[0, early:] = evidence[early:, 0] = evidence[:early, -1] = evidence[-1, :early] = 0
        if evidence.max() < TOO_LARGE**2:
            evidence[:, -1] *= STEP_ODDS**2
        start, stop = sorted(np.unravel_index(evidence.argmax(), evidence.shape))
        first, end = runs.first[seen[start]], runs.end[seen[max(stop, 1) - 1]]

        def tried(shape: Array) -> tuple[float, float]:
            """Its size in standard errors, and its size."""
            on_seen = shape[seen]
            known = max(on_seen @ precision @ on_seen, 1e-9)
            return abs(on_seen @ pull) / np.sqrt(known), on_seen @ pull / known

        errors = np.sqrt(evidence[start, stop]) if stop > start else 0
        kept = np.where(runs.middle < runs.now, 1, GROWTH_KEPT)
        growth = kept * (runs.middle - runs.now) / SOLAR_YEAR
        clarity, rate = tried(growth)
        is_long = np.ptp(runs.middle[seen]) > GROWTH_YEARS * SOLAR_YEAR
        if is_long and clarity > (CLEAR if errors < TOO_LARGE else errors):
            return [Term("growth", growth, rate**2)]
        once = runs.share(first, end)
        # A long spell may as well be what lies between two years' seasons.
        is_short = end - first < SOLAR_YEAR / 2
        season = (first, end) if is_short else (end, end + (first - end) % SOLAR_YEAR)
        yearly = runs.every_year(*season)
        elsewhere = ratio(yearly[seen].sum(), runs.share(*season)[seen].sum()) - 1
        clarity, rate = tried(yearly)
        if elsewhere > GLIMPSE and clarity > max(SEASON_ODDS * tried(once)[0], SEEN_AGAIN):
            return [Term("season", yearly, VAGUE * rate**2)]
        if errors < TOO_LARGE:
            return []
        size = tried(once)[1]
        ahead = (np.arange(len(once)) >= runs.past) * 1.0
        may_be_yearly = elsewhere < 0.5 and is_short and start > 0
        # Even one that has lasted may be a season, if no other year has seen those days.
        doubt = COMES_AGAIN * (1 - COMES_AGAIN) if may_be_yearly and not self.of_prices else 0
        if stop == len(seen):
            lasted = min(end - first, LONGEST_LOOK * (stop - start))
            lasting = PRICES_LAST if self.of_prices else LASTING_DAYS
            chance = 1 - np.exp(-((lasted / lasting) ** 2))
            ahead = runs.share(end, np.inf)
            series.jumps.append(size)
        else:
            chance = COMES_AGAIN if may_be_yearly else 0
            ahead = ahead * yearly
        terms = [Term("spell", once + chance * ahead, VAGUE * size**2)]
        # It seldom begins or ends just where an observation does.
        for run in (seen[n] for n in (start - 1, stop) if 0 <= n < len(seen) - 1):
            terms.append(Term("edge", (np.arange(len(once)) == run) * 1.0, (EDGE * size) ** 2))
        if doubt := max(doubt, chance * (1 - chance)):
            terms.append(Term("spell", ahead, size**2 * doubt))
        return terms

    def posterior(self, series: Series, precision: Array) -> "Posterior":
        ahead = np.arange(self.runs.past, len(self.runs.first))
        shapes = np.array([term.shape for term in series.terms])
        scaled = shapes.T * [term.variance for term in series.terms]
        pull = precision @ series.values
        across = _part(self.shared, ahead, series.seen) + scaled[ahead] @ shapes[:, series.seen]
        within = _part(self.shared, ahead, ahead) + scaled[ahead] @ shapes[:, ahead]
        sizes = pull @ scaled[series.seen]
        parts = np.zeros(len(self.runs.first))
        parts[series.seen] = pull
        # Seasons are only needed ahead; and so is the slope.
        by_part = self.sizes[:-1, None] ** 2 * (self.runs.kernels[:, self.runs.past :] @ parts)
        kinds = np.array([term.kind for term in series.terms])

        def of(kind: str) -> Array:
            return (sizes * (kinds == kind)) @ shapes[:, ahead]

        return Posterior(
            mean=self.shared @ parts + sizes @ shapes,
            covariance=within - across @ precision @ across.T,
            season=by_part[SEASON].sum(axis=0) + of("season"),
            growth=by_part[SLOPE].sum(axis=0) + of("growth"),
            opening=of("opening"),
            sizes=dict(zip(kinds.tolist(), sizes.tolist(), strict=True)),
            misfit=float(series.values @ pull),
        )


@frozen
class Posterior:
    """The mean is over all the runs. The rest is over those ahead."""

    mean: Array
    covariance: Array
    season: Array  # parts of the mean
    growth: Array
    opening: Array
    sizes: dict[str, float]  # of the series' terms, by their kind
    misfit: float  # about the number of observations, if the series is as steady as the others
