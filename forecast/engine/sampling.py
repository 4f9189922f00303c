"""Monte Carlo and importance sampling of E[f(x)], for any function and distributions.

`samples` is a number of draws, or (experiments, draws) to repeat the estimate: every field of the
result is then an array with one value for each experiment.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from forecast.arrays import Array

Function = Callable[[Array], Array]
Shape = int | tuple[int, int]
Seed = int | np.random.Generator


class Distribution(Protocol):
    def draw(self, rng: np.random.Generator, shape: Shape) -> Array: ...

    def log_density(self, x: Array) -> Array: ...


@dataclass(frozen=True)
class Normal:
    mean: float
    deviation: float

    def draw(self, rng: np.random.Generator, shape: Shape) -> Array:
        return rng.normal(self.mean, self.deviation, shape)

    def log_density(self, x: Array) -> Array:
        z = (x - self.mean) / self.deviation
        return -0.5 * z * z - np.log(self.deviation * np.sqrt(2 * np.pi))


@dataclass(frozen=True)
class Uniform:
    low: float
    high: float

    def draw(self, rng: np.random.Generator, shape: Shape) -> Array:
        return rng.uniform(self.low, self.high, shape)

    def log_density(self, x: Array) -> Array:
        inside = (x >= self.low) & (x <= self.high)
        return np.where(inside, -np.log(self.high - self.low), -np.inf)


class Discrete:
    """Draws 0, 1, 2, … with the given probabilities, which are scaled to add up to 1."""

    def __init__(self, probabilities: Sequence[float] | Array) -> None:
        given = np.asarray(probabilities, float)
        if (given < 0).any() or not 0 < given.sum() < np.inf:
            raise ValueError("probabilities must be 0 or more, and at least one must be positive")
        self.probabilities = given / given.sum()

    def draw(self, rng: np.random.Generator, shape: Shape) -> Array:
        return rng.choice(len(self.probabilities), shape, p=self.probabilities)

    def log_density(self, x: Array) -> Array:
        with np.errstate(divide="ignore"):
            logs = np.log(np.append(self.probabilities, 0))
        return logs[np.minimum(x, len(self.probabilities))]


@dataclass(frozen=True)
class Estimate:
    estimate: Any
    variance: Any  # of one draw; NaN if there was only one
    samples: int

    @property
    def standard_error(self) -> Any:
        return np.sqrt(self.variance / self.samples)


def monte_carlo(f: Function, target: Distribution, samples: Shape, seed: Seed = 0) -> Estimate:
    """The mean of f over draws from the target."""
    return _average(np.asarray(f(target.draw(np.random.default_rng(seed), samples)), float))


def importance_sampling(
    f: Function, target: Distribution, proposal: Distribution, samples: Shape, seed: Seed = 0
) -> Estimate:
    """The mean of f × target ÷ proposal over draws from the proposal."""
    values, log_weights = _weighted_draws(f, target, proposal, samples, seed)
    return _average(values * np.exp(log_weights))


def self_normalised(
    f: Function, target: Distribution, proposal: Distribution, samples: Shape, seed: Seed = 0
) -> Estimate:
    """The weighted mean of f. Densities need only be known up to a constant.

    The estimate is NaN if no draw has any weight.
    """
    values, log_weights = _weighted_draws(f, target, proposal, samples, seed)
    with np.errstate(invalid="ignore"):
        weights = np.exp(log_weights - log_weights.max(axis=-1, keepdims=True))
    weights /= weights.mean(axis=-1, keepdims=True)
    estimate = (weights * values).mean(axis=-1)
    spread = _average(weights * (values - estimate[..., None]))
    return Estimate(estimate, spread.variance, spread.samples)


def _weighted_draws(
    f: Function, target: Distribution, proposal: Distribution, samples: Shape, seed: Seed
) -> tuple[Array, Array]:
    x = proposal.draw(np.random.default_rng(seed), samples)
    log_weights = target.log_density(x) - proposal.log_density(x)
    possible = log_weights > -np.inf  # f need not be defined where the target never goes
    values = np.zeros(log_weights.shape)
    values[possible] = f(x[possible])
    return values, log_weights


def _average(terms: Array) -> Estimate:
    samples = terms.shape[-1]
    mean = terms.mean(axis=-1)
    return Estimate(mean, terms.var(axis=-1, ddof=1) if samples > 1 else mean * np.nan, samples)
