"""The variance experiment: E[10·exp(−2|x − 5|)] for x uniform on (0, 10), estimated many times."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from forecast import progress
from forecast.arrays import Array
from forecast.engine.sampling import Normal, Uniform, importance_sampling, monte_carlo
from forecast.frozen import frozen
from forecast.records.basics import InputError, Note, Tabulated, warning

TARGET = Uniform(0, 10)
TRUE_VALUE = float(1 - np.exp(-10))
AT_ONCE = 200_000  # draws held in memory
MOST_SAMPLES = 10_000_000
MOST_DRAWS = 5_000_000_000


def function(x: Array) -> Array:
    return 10 * np.exp(-2 * np.abs(x - 5))


@frozen
class VarianceExperiment(Tabulated):
    proposal: str
    experiments: int
    rows: pd.DataFrame  # samples, and the mean and variance of each method's estimates
    monte_carlo_variance: float  # of one draw, by integration
    importance_variance: float
    poor: bool
    curves: pd.DataFrame  # x, the function and the two densities
    notes: tuple[Note, ...]

    def summary(self) -> pd.DataFrame:
        return self.rows


def variance_experiment(
    proposal: str = "normal:5,1",
    samples: Sequence[int] = (1, 5, 10, 100, 1000),
    experiments: int = 10_000,
    seed: int = 0,
) -> VarianceExperiment:
    """Repeat the estimate by Monte Carlo and by importance sampling, at each number of samples."""
    drawn_from = _distribution(proposal)
    if experiments < 2 or not samples or min(samples) < 1:
        raise InputError("Give at least 2 experiments, and at least 1 sample in each.")
    if max(*samples, experiments) > MOST_SAMPLES or sum(samples) * experiments > MOST_DRAWS:
        raise InputError(
            f"The limits are {MOST_SAMPLES:,} samples or experiments, and {MOST_DRAWS:,} draws in "
            "all. Ask for fewer."
        )
    rows = []
    for size in samples:
        rng, step = np.random.default_rng([seed, size]), max(AT_ONCE // size, 1)
        plain, weighted = np.empty((2, experiments))
        for start in range(0, experiments, step):
            progress.doing(f"{size:,} samples: experiment {start + 1:,} of {experiments:,}")
            batch, shape = slice(start, start + step), (min(step, experiments - start), size)
            plain[batch] = monte_carlo(function, TARGET, shape, rng).estimate
            weighted[batch] = importance_sampling(function, TARGET, drawn_from, shape, rng).estimate
        rows.append((size, plain.mean(), plain.var(ddof=1), weighted.mean(), weighted.var(ddof=1)))
    columns = [
        "samples",
        "monte_carlo_mean",
        "monte_carlo_variance",
        "importance_mean",
        "importance_variance",
    ]

    plain_variance, weighted_variance = _exact_variance(TARGET), _exact_variance(drawn_from)
    poor, notes = weighted_variance > plain_variance * (1 + 1e-9), []
    if isinstance(drawn_from, Uniform) and (
        drawn_from.low > TARGET.low or drawn_from.high < TARGET.high
    ):
        notes.append(
            f"{proposal} is a poor proposal: it never draws part of (0, 10), so its estimates are "
            "too low."
        )
    elif poor:
        spread = (
            f"{weighted_variance:,.5g}"
            if np.isfinite(weighted_variance)
            else "too large to compute"
        )
        notes.append(
            f"{proposal} is a poor proposal: one draw's variance is {spread}, against "
            f"{plain_variance:.5g} for Monte Carlo. The draws that matter are rare, so the table "
            "can badly understate it."
        )
    x = np.linspace(0, 10, 101)
    densities = {
        "target": np.exp(TARGET.log_density(x)),
        "proposal": np.exp(drawn_from.log_density(x)),
    }
    return VarianceExperiment(
        proposal,
        experiments,
        pd.DataFrame(rows, columns=columns),
        plain_variance,
        weighted_variance,
        bool(poor),
        pd.DataFrame({"x": x, "function": function(x), **densities}),
        tuple(warning(text) for text in notes),
    )


def _exact_variance(proposal: Normal | Uniform) -> float:
    """∫ (f·p)² ÷ q − mean², which no sample can be trusted to show."""
    x = (np.arange(100_000) + 0.5) / 10_000
    with np.errstate(over="ignore"):
        squares = np.exp(
            2 * (np.log(function(x)) + TARGET.log_density(x)) - proposal.log_density(x)
        )
        return float(squares.mean() * 10 - TRUE_VALUE**2)


def _distribution(text: str) -> Normal | Uniform:
    kind, _, parameters = text.strip().lower().partition(":")
    try:
        first, second = map(float, parameters.split(","))
    except ValueError:
        first = second = np.nan
    if abs(first) < 1e6 and abs(second) < 1e6:
        if kind == "normal" and second > 1e-6:
            return Normal(first, second)
        if kind == "uniform" and first < second:
            return Uniform(first, second)
    raise InputError(
        f'"{text}" is not a proposal. Write normal:MEAN,DEVIATION with a positive deviation, as in '
        "normal:5,1, or uniform:LOW,HIGH."
    )
