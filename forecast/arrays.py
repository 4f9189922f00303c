"""Array operations that numpy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def ratio(top: Array, bottom: Array, otherwise: float | Array = 0.0) -> Array:
    """top ÷ bottom, where bottom is not 0."""
    result = np.full(np.broadcast_shapes(np.shape(top), np.shape(bottom)), otherwise, float)
    return np.divide(top, bottom, out=result, where=bottom != 0)


def compact(codes: Array, count: int) -> tuple[Array, Array]:
    """Renumber codes without gaps: (the old codes in use, the new codes)."""
    used = np.zeros(count, bool)
    used[codes] = True
    if used.all():
        return np.arange(count), codes
    return np.flatnonzero(used), (np.cumsum(used, dtype=np.int32) - 1)[codes]


def stable_order(keys: Array) -> Array:
    """A sort with each row's number in the keys' low bits is several times faster than argsort."""
    bits = len(keys).bit_length()
    if int(keys.max()).bit_length() + bits > 62:
        return np.argsort(keys, kind="stable")
    packed = (keys << bits) + np.arange(len(keys))
    packed.sort()
    return packed & ((1 << bits) - 1)
