"""Seeded draws of the inputs that are not certain."""

import zlib
from functools import cache, lru_cache
from statistics import NormalDist

import numpy as np

from forecast.arrays import Array
from forecast.engine.variances import Z90
from forecast.model import Setting

DRAWS = 4_001  # so that the 5%, 50% and 95% points are draws


@cache
def _evenly_spread() -> Array:
    points = np.clip(np.linspace(0, 1, DRAWS), 0.25 / DRAWS, 1 - 0.25 / DRAWS)
    return np.array(list(map(NormalDist().inv_cdf, points.tolist())))


@lru_cache(256)
def normal(name: str, seed: int) -> Array:
    """Standard normal draws with exact quantiles, in an order that goes by the name.

    So a range on one input leaves the others' draws alone, and every case has the same luck.
    """
    return np.random.default_rng([seed, zlib.crc32(name.encode())]).permutation(_evenly_spread())


@lru_cache(4)
def by_month(months: int, seed: int) -> Array:
    """Draws × months of standard normal chance."""
    return np.random.default_rng([seed, 1]).standard_normal((months, DRAWS), np.float32).T


def draw(name: str, setting: Setting, seed: int) -> Array:
    """Values with the setting's median and 90% range: on the log scale, unless it reaches 0."""
    z = normal(name, seed)
    end = np.where(z < 0, setting.low, setting.high)
    if setting.low > 0 and name not in ("lift", "price_change", "growth", "cost_growth"):
        return setting.value * (end / setting.value) ** (np.abs(z) / Z90)
    return setting.value + (end - setting.value) * np.abs(z) / Z90
