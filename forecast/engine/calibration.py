"""Weight orders as little as possible (minimum KL divergence) until their means meet targets.

The weights are exp(θ·x). θ minimises log Σ exp(θ·x) − θ·targets + a ridge, by Newton steps that
are solved with conjugate gradients, so that the items × items Hessian is never formed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from forecast.arrays import Array, compact

RIDGES = (1e-2, 1e-4, 1e-7, 1e-11)  # tightened for as long as that closes the gap
FIRM = 1e-4  # a firm target's ridge, relative to the others'
MET = 1e-6  # a misfit below this counts as none


@dataclass(frozen=True, eq=False)
class Patterns:
    """The distinct rows of an orders × features matrix: identical orders weigh the same."""

    features: sparse.csr_array
    of_order: Array

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.of_order, minlength=self.features.shape[0])

    @classmethod
    def of_baskets(cls, features: sparse.csr_array) -> "Patterns":
        # A linear 64-bit hash, so that 2 × Taco equals Taco + Taco in any order of lines.
        salt = np.random.default_rng(0).integers(0, 2**64, features.shape[1], np.uint64)
        whole = np.multiply(
            features.data, 1_000_003, out=np.empty(features.nnz, np.uint64), casting="unsafe"
        )
        hashes = sparse.csr_array((whole, features.indices, features.indptr), features.shape) @ salt
        codes, distinct = pd.factorize(hashes)
        example = np.empty(len(distinct), np.int64)
        example[codes[::-1]] = np.arange(len(codes))[::-1]  # the first, so rows are read in order
        # Products with the matrix run several times faster when rows of one length are together.
        lengths = np.minimum(np.diff(features.indptr)[example], 255).astype(np.uint8)
        by_length = np.argsort(lengths, kind="stable")
        rank = np.empty(len(distinct), np.int32)
        rank[by_length] = np.arange(len(distinct))
        return cls(features[example[by_length]], rank[codes])

    @classmethod
    def of_groups(cls, orders: int, codes: Sequence[Array], sizes: Sequence[int]) -> "Patterns":
        """One feature for each group of each split, given every order's group."""
        cell, cells = np.zeros(orders, np.intp), np.zeros((0, 1), np.intp)  # each cell's groups
        for split, size in zip(codes, sizes, strict=True):
            cell *= size
            cell += split
            used, renumbered = compact(cell, cells.shape[1] * size)
            cell = renumbered.astype(np.intp, copy=False)
            cells = np.vstack([cells[:, used // size], used % size])
        return cls(indicators(cells.shape[1], list(cells), sizes), cell)


def indicators(rows: int, codes: Sequence[Array], sizes: Sequence[int]) -> sparse.csr_array:
    offsets = np.cumsum([0, *sizes])
    columns = (np.reshape(codes, (len(sizes), rows)).T + offsets[:-1]).ravel()
    starts = np.arange(rows + 1) * len(sizes)
    return sparse.csr_array((np.ones(len(columns)), columns, starts), (rows, offsets[-1]))


@dataclass(frozen=True, eq=False)
class Fit:
    patterns: Patterns
    mass: Array  # the weight of all the orders of each pattern; adds up to 1
    reached: Array  # the weighted mean of each feature
    ridge: Array

    @cached_property
    def weights(self) -> Array:
        """One for each order; they add up to 1."""
        return (self.mass / self.patterns.counts)[self.patterns.of_order]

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
        x, of_order = self.patterns.features, self.patterns.of_order
        centred = values - self.weights @ values
        if not x.shape[1]:
            return np.zeros(0), self.weights * centred
        covariance = x.T @ np.bincount(of_order, self.weights * centred, len(self.mass))
        slopes = self.solve(covariance, 1e-4)
        return slopes, self.weights * (centred - (x @ slopes - self.reached @ slopes)[of_order])

    def solve(self, wanted: Array, tolerance: float) -> Array:
        """Solve (weighted covariance of the features + ridge) · answer = wanted."""
        x, xt = self.patterns.features, self.patterns.features.T
        scale = 1 / (self.reached + self.ridge)  # near the diagonal, since features are counts
        answer, residual = np.zeros(len(wanted)), wanted.copy()
        direction = scale * residual
        size = start = residual @ direction
        for _ in range(200):
            if size <= max(tolerance**2 * start, 1e-26):
                break
            moved = x @ direction
            moved -= self.reached @ direction
            moved *= self.mass
            curved = xt @ moved + self.ridge * direction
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
    x, hard = patterns.features, np.arange(len(targets)) >= len(targets) - firm
    allowed = np.ones(x.shape[0], bool)
    for banned in (hard & (targets == 0), targets == 0):
        if not banned.any():
            continue
        rest = x @ banned.astype(float) == 0
        if rest.any() and (x.T @ rest.astype(float))[hard & (targets > 0)].all():
            allowed = rest
    with np.errstate(divide="ignore"):
        log_prior = np.log(patterns.counts * allowed / len(patterns.of_order))
    present = x.T @ np.exp(log_prior)
    goal = np.where(present > 0, targets, 0)  # no weight reaches a feature that no order has
    scale = np.where(goal > 0, goal, np.where(present > 0, present, 1)) * np.where(hard, FIRM, 1)

    start = np.zeros(len(targets))
    best, least = None, np.inf
    for ridge in RIDGES:
        wanted = max(least / 20, MET / 1000)  # within reach, the gap falls a hundredfold
        for theta, fit in _newton(patterns, log_prior, goal, ridge * scale, start, ridge / 10):
            if misfit(goal - fit.ridge * theta, goal) > 2 * wanted:  # the gap that θ is heading for
                break
        gap, start = misfit(fit.reached, goal), theta
        if gap > wanted:
            break  # out of reach: a tighter fit would only make the weights wilder
        best, least = fit, gap
    return best or fit


def _newton(
    patterns: Patterns, log_prior: Array, goal: Array, ridge: Array, theta: Array, within: float
) -> Iterator[tuple[Array, Fit]]:
    """Each step's θ and fit, until the targets are met but for the ridge."""
    x = patterns.features

    def weigh(theta: Array, scores: Array) -> tuple[float, Array]:
        top = scores.max()
        mass = np.exp(scores - top)
        total = mass.sum()
        mass /= total
        return top + np.log(total) - theta @ goal + ridge @ theta**2 / 2, mass

    scores = x @ theta + log_prior
    loss, mass = weigh(theta, scores)
    for _ in range(60):
        fit = Fit(patterns, mass, x.T @ mass, ridge)
        yield theta, fit
        downhill = goal - fit.reached - ridge * theta
        worst = np.max(np.abs(downhill) / (goal + fit.reached + ridge), initial=0)
        if worst < max(within, 1e-10):
            break
        step = fit.solve(downhill, 0.01)
        moved = x @ step
        length = 10 / max(moved.max() - mass @ moved, 10)  # no weight jumps more than e¹⁰ times
        for _ in range(30):
            trial = scores + length * moved
            new_loss, new_mass = weigh(theta + length * step, trial)
            if new_loss <= loss - 1e-4 * length * (downhill @ step) + 1e-13:
                break
            length /= 2
        else:
            break
        theta, scores, loss, mass = theta + length * step, trial, new_loss, new_mass


def rake(orders: int, codes: Sequence[Array], shares: Sequence[Array]) -> Fit:
    """Weight orders until the groups of each split hold their shares of the orders."""
    patterns = Patterns.of_groups(orders, codes, [len(split) for split in shares])
    return calibrate(patterns, np.concatenate([np.empty(0), *shares]))
