"""The parts of a forecast's range, and the simulation that joins them."""

from statistics import NormalDist

import numpy as np

from forecast.arrays import Array
from forecast.engine.baskets import Baskets
from forecast.model import Setting

Z90 = NormalDist().inv_cdf(0.95)  # a 90% half-width, in standard deviations
ENOUGH_DAYS = 20
SOME_DAYS = 5
DRAWS = 20_000


def sampling_variance(influence: Array, day: Array | None) -> float:
    """Orders of one day move together, so days are the units where there are enough."""
    by_order = _variance_of_sum(influence)
    if day is None:
        return by_order
    day = day - day.min()
    by_day = np.bincount(day, influence)[np.bincount(day) > 0]
    if len(by_day) >= ENOUGH_DAYS:
        return _variance_of_sum(by_day)
    return max(by_order, _variance_of_sum(by_day)) if len(by_day) >= SOME_DAYS else by_order


def _variance_of_sum(parts: Array) -> float:
    return float(parts.var(ddof=1) * len(parts)) if len(parts) > 1 else 0.0


def count_variance(shares: Array, usual: Array, slopes: Array, answers: float) -> float:
    """The variance of Σ share × slope, when the shares come from so many answers.

    Two answers' worth of the usual mix is added: three people who all say "Taco" prove little.
    """
    likely = (answers * shares + 2 * usual) / (answers + 2)
    return float(likely @ (slopes - likely @ slopes) ** 2 / answers)


def rule_of_thumb(baskets: Baskets) -> tuple[float, float]:
    """How far one place differs from another, as 90% half-widths on the log scale.

    The first is from the mix alone, and the second with items per order given.
    """
    price = np.sqrt(baskets.surplus_variance) / baskets.values.mean()
    given = float(np.hypot(0.08, 0.6 * price))
    return float(np.hypot(given, 0.3 * baskets.sizes.std() / baskets.sizes.mean())), given


def normal_draws(rng: np.random.Generator) -> Array:
    """Standard normal draws, mirrored and scaled so that their 90% range is exact."""
    half = rng.standard_normal(DRAWS // 2)
    half *= Z90 / np.quantile(np.abs(half), 0.9)
    return np.concatenate([half, -half])


def within(setting: Setting, z: Array) -> Array:
    """Values with the setting's median and 90% range: on the log scale, unless it reaches 0."""
    end = np.where(z < 0, setting.low, setting.high)
    if setting.low > 0:
        return setting.value * (end / setting.value) ** (np.abs(z) / Z90)
    values = setting.value + (end - setting.value) * np.abs(z) / Z90
    return np.maximum(values, 0) if setting.low == 0 else values
