"""Array operations that numpy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def ratio(top: Array, bottom: Array, otherwise: float | Array = 0.0) -> Array:
    """top ÷ bottom, where bottom is not 0."""
    top, bottom = np.asarray(top), np.asarray(bottom)
    with np.errstate(divide="ignore", invalid="ignore"):  # faster than dividing under a mask
        result = np.asarray(np.divide(top, bottom, dtype=float))
    if not bottom.all():
        np.copyto(result, otherwise, where=bottom == 0)
    return result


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
