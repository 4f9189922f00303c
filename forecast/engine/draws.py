"""Seeded draws of the inputs that are not certain."""

import zlib
from functools import cache, lru_cache
from statistics import NormalDist

import numpy as np

from forecast.arrays import Array
from forecast.engine.variances import Z90
from forecast.records.basics import Figure, Setting

DRAWS = 4_001  # so that the 5%, 50% and 95% points are draws
CHANGES = ("price_change", "growth", "cost_growth")  # which may as well be negative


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


def correlated(covariance: Array, seed: int) -> Array:
    """Draws × periods of normal chance. Each draw has its opposite, so that the middle is 0."""
    count = len(covariance)
    ridge = np.eye(count) * (1e-6 * covariance.diagonal().max(initial=0) + 1e-14)
    spectrum, axes = np.linalg.eigh(covariance + ridge)
    root = axes * np.sqrt(np.maximum(spectrum, 0)) @ axes.T
    return _standard(count, seed) @ root.astype(np.float32)


@lru_cache(4)
def _standard(count: int, seed: int) -> Array:
    half = np.random.default_rng([seed, 1]).standard_normal((count, DRAWS // 2), np.float32).T
    return np.vstack([half, np.zeros((1, count), np.float32), -half])


def draw(name: str, setting: Setting, seed: int) -> Array:
    """Values with the setting's median and 90% range: on the log scale, unless it reaches 0."""
    z = normal(name, seed)
    end = np.where(z < 0, setting.low, setting.high)
    if setting.low > 0 and name not in CHANGES:
        return setting.value * (end / setting.value) ** (np.abs(z) / Z90)
    return setting.value + (end - setting.value) * np.abs(z) / Z90


def ends(draws: Array) -> Array:
    """The 5% and 95% points down the first axis."""
    ordered = np.sort(np.ascontiguousarray(np.atleast_1d(draws).T), axis=-1)
    return ordered[..., np.rint(np.array([0.05, 0.95]) * (ordered.shape[-1] - 1)).astype(int)].T


def figure(central: Array | float, draws: Array) -> Figure:
    """The estimate is what the central inputs give, so that it can be worked by hand."""
    return Figure(float(np.ravel(central)[0]), *ends(draws).tolist())
