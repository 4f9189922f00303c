"""Weight orders as little as possible (minimum KL divergence) until their means meet targets.

The weights are exp(θ·x). θ minimises log Σ exp(θ·x) − θ·targets + a ridge, by Newton steps that
are solved with conjugate gradients, so that the items × items Hessian is never formed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from forecast.arrays import Array, by_blocks, look_up
from forecast.engine.patterns import Patterns
from forecast.frozen import frozen

RIDGES = (1e-2, 1e-4, 1e-7, 1e-11)  # tightened for as long as that closes the gap
FIRM = 1e-4  # a firm target's ridge, relative to the others'
MET = 1e-6  # a misfit below this counts as none
REACH = 20  # times, that a tighter ridge must close the gap; within reach it does so a hundredfold
# These bound the time, and are rarely reached.
NEWTON_STEPS, GRADIENT_STEPS, HALVINGS = 60, 200, 30
LARGEST_JUMP = 10  # in the log of a weight, in one step
ROUGHLY, CLOSELY = 1e-2, 1e-4  # the error left in a Newton step, and in a regression


@frozen
class Fit:
    patterns: Patterns
    mass: Array  # the weight of all the orders of each pattern; adds up to 1
    reached: Array  # the weighted mean of each feature
    ridge: Array

    @cached_property
    def weights(self) -> Array:
        """One for each order; they add up to 1."""
        return look_up(self.mass / self.patterns.counts, self.patterns.of_order)

    @cached_property
    def effective(self) -> float:
        """The number of equally weighted orders that would be as precise."""
        return float(1 / (self.mass**2 / self.patterns.counts).sum())

    @cached_property
    def largest(self) -> float:
        return float((self.mass / self.patterns.counts).max())

    def regress(self, values: Array) -> tuple[Array, Array]:
        """The slopes of the orders' values on the features, and each order's influence.

        The influences add up to 0, and their squares to the variance of the weighted mean: what
        the features explain is pinned by the targets, so only the rest can vary.
        """
        patterns, centred = self.patterns, values - self.weights @ values
        slopes = np.zeros(0)
        if len(self.reached):
            by_pattern = np.bincount(patterns.of_order, self.weights * centred, len(self.mass))
            slopes = self.solve(patterns.sums(by_pattern), CLOSELY)
            centred -= look_up(patterns.times(slopes) - self.reached @ slopes, patterns.of_order)
        return slopes, np.multiply(centred, self.weights, out=centred)

    def solve(self, wanted: Array, tolerance: float) -> Array:
        """Solve (weighted covariance of the features + ridge) · answer = wanted."""
        scale = 1 / (self.reached + self.ridge)  # near the diagonal, since features are counts
        answer, residual = np.zeros(len(wanted)), wanted.copy()
        direction = scale * residual
        size = start = residual @ direction
        for _ in range(GRADIENT_STEPS):
            if size <= max(tolerance**2 * start, 1e-26):
                break
            curved = self.patterns.covariance(self.mass, self.reached, direction)
            curved += self.ridge * direction
            if (curvature := direction @ curved) <= 0:  # rounding, along a flat direction
                break
            answer += size / curvature * direction
            residual -= size / curvature * curved
            previous, size = size, residual @ (scale * residual)
            direction = scale * residual + size / previous * direction
        return answer


def misfit(reached: Array, targets: Array) -> float:
    """The share of the targets' total that stands in the wrong place: 0 for an exact fit."""
    total = reached.sum() + targets.sum()
    return float(np.abs(reached - targets).sum() / total) if total else 0.0


def calibrate(patterns: Patterns, targets: Array, firm: int = 0) -> Fit:
    """Meet the targets, or come as near as moderate weights can.

    A target of 0 removes the orders with that feature. The last `firm` targets hold even where
    the others must give way.
    """
    hard = np.arange(len(targets)) >= len(targets) - firm
    allowed = np.ones(len(patterns.counts), bool)
    for banned in (hard & (targets == 0), targets == 0):
        if not banned.any():
            continue
        rest = patterns.times(1.0 * banned) == 0
        if rest.any() and patterns.sums(1.0 * rest)[hard & (targets > 0)].all():
            allowed = rest
    mass = patterns.counts * allowed / (patterns.counts @ allowed)
    fit = Fit(patterns, mass, patterns.sums(mass), np.zeros(len(targets)))
    present = fit.reached
    goal = np.where(present > 0, targets, 0)  # no weight reaches a feature that no order has
    scale = np.where(goal > 0, goal, np.where(present > 0, present, 1)) * np.where(hard, FIRM, 1)

    with np.errstate(divide="ignore"):
        point = _Point(np.zeros(len(targets)), np.log(mass), 0.0, fit)
    best, least = None, np.inf
    for ridge in RIDGES:
        wanted = max(least / REACH, MET / 1000)
        start = replace(point, fit=replace(point.fit, ridge=ridge * scale))
        for point in _newton(start, goal, ridge / 10):
            heading_for = goal - point.fit.ridge * point.theta
            if misfit(heading_for, goal) > 2 * wanted:
                break
        if (gap := misfit(point.fit.reached, goal)) > wanted:
            break  # out of reach: a tighter fit would only make the weights wilder
        best, least = point.fit, gap
    return best or point.fit


@frozen
class _Point:
    theta: Array
    scores: Array  # the log of each pattern's weight, before they are made to add up to 1
    log_total: float  # of those weights
    fit: Fit

    def loss(self, goal: Array) -> float:
        return float(self.log_total - self.theta @ goal + self.fit.ridge @ self.theta**2 / 2)

    def moved(self, step: Array, change: Array) -> "_Point":
        """`change` is what the step does to the scores."""
        scores = self.scores + change
        top = scores.max()
        mass = by_blocks(lambda rows: np.exp(scores[rows] - top), len(scores))
        total = mass.sum()
        mass /= total
        fit = replace(self.fit, mass=mass, reached=self.fit.patterns.sums(mass))
        return _Point(self.theta + step, scores, top + np.log(total), fit)


def _newton(point: _Point, goal: Array, within: float) -> Iterator[_Point]:
    """Each step, until the targets are met but for the ridge."""
    for _ in range(NEWTON_STEPS):
        yield point
        fit = point.fit
        downhill = goal - fit.reached - fit.ridge * point.theta
        worst = np.max(np.abs(downhill) / (goal + fit.reached + fit.ridge), initial=0)
        if worst < max(within, 1e-10):
            return
        step = fit.solve(downhill, ROUGHLY)
        change = fit.patterns.times(step)
        length = LARGEST_JUMP / max(change.max() - fit.mass @ change, LARGEST_JUMP)
        for _ in range(HALVINGS):
            trial = point.moved(length * step, length * change)
            if trial.loss(goal) <= point.loss(goal) - 1e-4 * length * (downhill @ step) + 1e-13:
                break  # it has fallen far enough, by Armijo's rule
            length /= 2
        else:
            return
        point = trial


def rake(orders: int, codes: Sequence[Array], shares: Sequence[Array]) -> Fit:
    """Weight orders until the groups of each split hold their shares of the orders."""
    patterns = Patterns.of_groups(orders, codes, [len(split) for split in shares])
    return calibrate(patterns, np.concatenate([np.empty(0), *shares]))
