"""What the model expects of the days ahead, and how far they may stray."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.draws import correlated, figure
from forecast.engine.variances import Z90
from forecast.frozen import frozen
from forecast.records.basics import Figure
from forecast.records.days import sums_between

WIDEST = 3.0  # a half-width on the log scale, past which a range says nothing more
SHARED_LUCK = 0.3  # of a day's variance, such as the weather's, that all outlets have; assumed
SELDOM = 0.05  # a chance that lies outside a 90% range


@frozen
class Paths:
    """Days are grouped into runs of about a week, whose logs are jointly normal."""

    start: int
    when_open: Array  # days × outlets: the central path
    chance: Array  # days × outlets: of trading
    noise: Array  # each outlet's deviation from day to day
    run: Array  # each day's
    shared: Array  # runs × runs: the covariance that all the outlets share
    own: Array  # outlets × runs × runs

    @cached_property
    def central(self) -> Array:
        return self.when_open * self.chance

    @property
    def end(self) -> int:
        return self.start + len(self.run)

    def times(self, other: "Paths") -> "Paths":
        """Orders × what each brings."""
        return replace(
            self,
            when_open=self.when_open * other.when_open,
            noise=np.hypot(self.noise, other.noise),
            shared=self.shared + other.shared,
            own=self.own + other.own,
        )

    def scaled(self, factor: Array | float, deviation: float = 0) -> "Paths":
        """`deviation` is of the log of the factor, which is the same on all days."""
        return replace(self, when_open=self.when_open * factor, shared=self.shared + deviation**2)

    def sums(self, edges: Array) -> Array:
        """Periods × outlets. Period p runs from edges[p] to before edges[p + 1]."""
        return sums_between(self.central, edges - self.start)

    def _by_run(self, edges: Array) -> tuple[Array, Array]:
        """Outlets × periods × runs of central sales; periods × outlets of the days' variance."""
        at = np.clip(edges - self.start, 0, len(self.run))
        cuts = np.union1d(at, np.flatnonzero(np.diff(self.run)) + 1)
        cuts = cuts[(cuts >= at[0]) & (cuts <= at[-1])]
        table = np.zeros((self.central.shape[1], len(edges) - 1, len(self.shared)), np.float32)
        period = np.searchsorted(at, cuts[:-1], "right") - 1
        table[:, period, self.run[cuts[:-1]]] = sums_between(self.central, cuts).T
        return table, sums_between(self._daily_variance, at)

    @cached_property
    def _daily_variance(self) -> Array:
        return self.when_open.astype(float) ** 2 * self.chance * (self.noise**2 + 1 - self.chance)

    def ranges(self, edges: Array) -> tuple[Array, Array, Array]:
        """Periods × outlets: the estimate, and the ends of each outlet's own 90% range."""
        (table, daily), sums = self._by_run(edges), self.sums(edges)
        spread = table @ self.own + table @ self.shared.astype(np.float32)
        variance = (spread * table).sum(axis=2).T
        factor = _factor(ratio(variance + daily, sums**2))
        return sums, sums / factor, sums * factor

    def days(self) -> tuple[Array, Array, Array]:
        """The same for each day. One that may be closed ranges from nothing to a whole day."""
        variance = (np.diagonal(self.own, axis1=1, axis2=2) + self.shared.diagonal()).T[self.run]
        factor = _factor(variance + self.noise**2)
        high = np.where(self.chance > SELDOM, self.when_open, self.central) * factor
        return self.central, self.central / factor * (self.chance >= 1 - SELDOM), high

    def chain_days(self) -> tuple[Array, Array, Array]:
        total = self.central.sum(axis=1)
        own = np.diagonal(self.own, axis1=1, axis2=2).T[self.run] * self.central.astype(float) ** 2
        together = (self.central @ self.noise) ** 2 * SHARED_LUCK
        apart = (own + self._daily_variance * (1 - SHARED_LUCK)).sum(axis=1)
        variance = ratio(together + apart, total.astype(float) ** 2)
        factor = _factor(variance + self.shared.diagonal()[self.run])
        # A day that may be closed is no wider than from nothing to a whole day.
        all_closed = (1 - self.chance).prod(axis=1) > SELDOM
        most = self.days()[2].sum(axis=1)
        return total, np.where(all_closed, 0, total / factor), np.minimum(total * factor, most)

    def covariance(self, edges: Array, weights: Array | None = None) -> tuple[Array, Array]:
        """The outlets' sum in each period, and the covariance of the logs of those sums.

        An outlet with a weight stands for so many like it, each with luck of its own.
        """
        table, daily = self._by_run(edges)
        weights = np.ones(len(table)) if weights is None else weights
        whole = np.tensordot(weights, table, 1)
        weighted = (table @ self.own) * weights[:, None, None]
        own = np.einsum("opr,oqr->pq", weighted, table, optimize=True)
        sums = self.sums(edges) @ weights
        covariance = whole @ self.shared @ whole.T + own + np.diag(daily @ weights)
        return sums, ratio(covariance, np.outer(sums, sums))

    def draw(self, edges: Array, seed: int, weights: Array | None = None) -> Array:
        """Draws × periods of the outlets' sum, all drawn together."""
        sums, covariance = self.covariance(edges, weights)
        return sums * luck(covariance, seed)

    def total(self, edges: Array, seed: int = 0) -> Figure:
        """The chain's, over all the periods."""
        return figure(self.sums(edges).sum(), self.draw(edges, seed).sum(axis=1))


def _factor(variance: Array) -> Array:
    return np.exp(np.minimum(Z90 * np.sqrt(np.maximum(variance, 0)), WIDEST))


def luck(covariance: Array, seed: int) -> Array:
    """Draws × periods of a factor, given the covariance of its logs."""
    return np.exp(np.clip(correlated(covariance, seed), -WIDEST, WIDEST))
