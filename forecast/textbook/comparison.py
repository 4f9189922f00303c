"""The textbook experiment: direct simulation beside importance sampling, on menu prices."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast.arrays import Array, ratio
from forecast.engine.sampling import (
    Discrete,
    Estimate,
    importance_sampling,
    monte_carlo,
    self_normalised,
)
from forecast.frozen import frozen


@dataclass(frozen=True)
class Method:
    """Revenue per order by one method."""

    estimate: float
    standard_error: float
    samples: int
    variance: float  # of one draw, as simulated
    exact_variance: float
    exact: float  # what it aims at


@frozen
class Comparison:
    methods: dict[str, Method]  # source, exact, direct, importance, self_normalised
    convergence: Callable[[], pd.DataFrame]  # the target's estimates, by samples

    @property
    def samples_needed(self) -> float | None:
        """How many draws of plain importance sampling are worth one of direct simulation."""
        direct, weighted = (self.methods[m].exact_variance for m in ("direct", "importance"))
        return weighted / direct if direct > 1e-9 and weighted else None


def compare(
    source_shares: Array,
    source_values: Array,
    shares: Array,
    values: Array,
    samples: int,
    seed: int,
) -> Comparison:
    """An item's value is its price × items per order. The source's arrays lack unseen items.

    Those cannot be drawn from the source, so importance sampling adds their exact value.
    """
    seen = len(source_shares)
    seen_share = shares[:seen].sum()
    unseen_value, exact = float(shares[seen:] @ values[seen:]), float(shares @ values)
    proposal, target = Discrete(source_shares), Discrete(shares)
    seen_target = Discrete(shares[:seen]) if seen_share else proposal
    seen_values = values[:seen] * seen_share
    weights, mean = ratio(seen_target.probabilities, source_shares), exact - unseen_value
    source_exact = float(source_shares @ source_values)

    def stream(number: int) -> np.random.Generator:
        return np.random.default_rng([seed, number])

    # For each method: an estimate from n draws, what is added to it, and one draw's variance.
    runs: dict[str, tuple[Callable[[int], Estimate], float, Array]] = {
        "source": (
            lambda n: monte_carlo(source_values.take, proposal, n, stream(0)),
            0,
            source_shares @ (source_values - source_exact) ** 2,
        ),
        "direct": (
            lambda n: monte_carlo(values.take, target, n, stream(1)),
            0,
            shares @ (values - exact) ** 2,
        ),
        "importance": (
            lambda n: importance_sampling(seen_values.take, seen_target, proposal, n, stream(2)),
            unseen_value,
            source_shares @ (weights * seen_values - mean) ** 2,
        ),
        "self_normalised": (
            lambda n: self_normalised(seen_values.take, seen_target, proposal, n, stream(2)),
            unseen_value,
            source_shares @ (weights * (seen_values - mean)) ** 2,
        ),
    }
    methods = {"exact": Method(exact, 0.0, 0, 0.0, 0.0, exact)}
    steps = [n for power in range(1, 9) for n in np.array([1, 2, 5]) * 10**power if n < samples]
    for name, (run, added, variance) in runs.items():
        whole = run(samples)
        methods[name] = Method(
            float(whole.estimate + added),
            float(whole.standard_error),
            samples,
            float(whole.variance),
            float(variance),
            source_exact if name == "source" else exact,
        )

    def convergence() -> pd.DataFrame:
        table = {
            name: [run(n).estimate + added for n in steps] + [methods[name].estimate]
            for name, (run, added, _) in runs.items()
            if name != "source"
        }
        return pd.DataFrame({"samples": [*steps, samples], "exact": exact} | table)

    return Comparison(methods, convergence)
