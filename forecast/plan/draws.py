"""Seeded draws of the inputs that are not certain."""

import zlib

import numpy as np

from forecast.arrays import Array
from forecast.engine.variances import Z90
from forecast.model import Setting

DRAWS = 20_000


def draw(name: str, setting: Setting, seed: int) -> Array:
    """Values with the setting's median and 90% range: on the log scale, unless it reaches 0.

    Each name has a stream of its own, so that a range on one leaves the others' draws alone.
    """
    half = np.random.default_rng([seed, zlib.crc32(name.encode())]).standard_normal(DRAWS // 2)
    half *= Z90 / np.quantile(np.abs(half), 0.9)  # mirrored and scaled, the 90% range is exact
    z = np.concatenate([half, -half])
    end = np.where(z < 0, setting.low, setting.high)
    if setting.low > 0:
        return setting.value * (end / setting.value) ** (np.abs(z) / Z90)
    values = setting.value + (end - setting.value) * np.abs(z) / Z90
    return np.maximum(values, 0) if setting.low == 0 else values
