"""Array operations that numpy lacks."""

from collections.abc import Callable
from functools import reduce
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from forecast.cores import side_by_side

Array = NDArray[Any]
Result = TypeVar("Result")

BLOCK = 1 << 18  # rows whose working arrays stay in a core's cache; chosen by timing
ROWS_A_CELL = 8  # so that the tables of sums take less memory than the rows do


def in_blocks(work: Callable[[slice], Result], rows: int, size: int = 0) -> list[Result]:
    """The work on each block of the rows, side by side."""
    size = size or BLOCK
    blocks = [slice(start, start + size) for start in range(0, max(rows, 1), size)]
    return side_by_side(work, blocks, len(blocks) > 1)


def by_blocks(work: Callable[[slice], Array], rows: int) -> Array:
    """A value for each row. Only the result is held whole, and none of the steps to it."""
    if rows <= BLOCK:
        return work(slice(0, rows))
    result = np.empty(rows, work(slice(0, 1)).dtype)
    in_blocks(lambda block: np.copyto(result[block], work(block)), rows)
    return result


def sum_blocks(work: Callable[[slice], Array], rows: int, cells: int) -> Array:
    """Each block gives a table of so many cells, so a larger table needs larger blocks."""
    return reduce(np.add, in_blocks(work, rows, max(BLOCK, ROWS_A_CELL * cells)))


def look_up(table: Array, codes: Array) -> Array:
    """table[codes], about three times as fast on millions of codes."""
    return by_blocks(lambda block: table.take(codes[block]), len(codes))


def sum_by(codes: Array, values: Array | None, count: int) -> Array:
    """The sum of the values for each code; or with no values, how often it comes."""

    def of_block(block: slice) -> Array:
        return np.bincount(codes[block], None if values is None else values[block], count)

    return sum_blocks(of_block, len(codes), count)


def in_use(codes: Array, count: int) -> Array:
    """The mask of the codes that come at all."""

    def of_block(block: slice) -> Array:
        used = np.zeros(count, bool)
        used[codes[block].astype(np.intp)] = True
        return used

    return reduce(np.logical_or, in_blocks(of_block, len(codes), max(BLOCK, count)))


def ratio(top: Array | float, bottom: Array | float, otherwise: float | Array = 0.0) -> Array:
    """top ÷ bottom, where bottom is not 0."""
    top, bottom = np.asarray(top), np.asarray(bottom)
    with np.errstate(divide="ignore", invalid="ignore"):  # faster than dividing under a mask
        result = np.asarray(np.divide(top, bottom, dtype=float))
    if not bottom.all():
        np.copyto(result, otherwise, where=bottom == 0)
    return result


def compact(codes: Array, count: int) -> tuple[Array, Array]:
    """Renumber codes without gaps: (the old codes in use, the new codes)."""
    used = in_use(codes, count)
    if used.all():
        return np.arange(count), codes
    return np.flatnonzero(used), look_up(np.cumsum(used, dtype=np.int32) - 1, codes)


def stable_order(keys: Array) -> Array:
    """A sort with each row's number in the keys' low bits is several times faster than argsort."""
    bits = len(keys).bit_length()
    if int(keys.max()).bit_length() + bits > 62:
        return np.argsort(keys, kind="stable")
    packed = (keys << bits) + np.arange(len(keys))
    packed.sort()
    return packed & ((1 << bits) - 1)


def moving_sum(values: Array, reach: int) -> Array:
    """Down the first axis: of each row and `reach` rows on either side."""
    rows, width = len(values), 2 * reach + 1
    running = np.zeros((rows + width, *values.shape[1:]), np.result_type(values, np.float32))
    running[reach + 1 : reach + 1 + rows] = values
    np.cumsum(running, axis=0, out=running)
    return running[width:] - running[:rows]


def moving_mean(values: Array, weights: Array, reach: int) -> Array:
    """0 where a window has no weight."""
    return moving_sum(values * weights, reach) / np.maximum(moving_sum(weights, reach), 1e-3)


def group_sums(values: Array, groups: Array, count: int) -> Array:
    """Rows added up by group."""
    return (groups == np.arange(count)[:, None]).astype(np.result_type(values, np.float32)) @ values


def repeated_mean(values: Array, columns: Array, count: int) -> Array:
    """The mean of some of the last axis, so many times over."""
    return np.repeat(values[..., columns].mean(axis=-1, keepdims=True), count, -1)
