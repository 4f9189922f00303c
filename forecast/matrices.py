"""Matrices that are mostly zeros. A small one is a plain array, which spares loading scipy.

Use only what both kinds have: `@`, `*`, `>`, `.T`, `.sum`, `.shape` and indexing.
"""

from typing import Any

import numpy as np

from forecast.arrays import Array

Matrix = Any

SMALL = 1 << 19  # cells; a product with so many takes under 1 ms, and loading scipy about 90


def by_rows(starts: Array, columns: Array, values: Array, width: int) -> Matrix:
    """Row r has the entries from starts[r] to before starts[r + 1]."""
    height = len(starts) - 1
    if height * width <= SMALL:
        rows = np.repeat(np.arange(height), np.diff(starts))
        return by_entries(rows, columns, values, (height, width))
    return _sparse().csr_array((values, columns, starts.astype(columns.dtype)), (height, width))


def by_entries(
    rows: Array, columns: Array, values: Array, shape: tuple[int, int], times: Matrix = None
) -> Matrix:
    """Entries in one place add up. It is sparse too if it is to multiply a sparse one, `times`."""
    height, width = shape
    if height * width <= SMALL and (times is None or isinstance(times, np.ndarray)):
        return np.bincount(rows * width + columns, values, height * width).reshape(shape)
    return _sparse().coo_array((values, (rows, columns)), shape)


def beside(left: Matrix, right: Matrix) -> Matrix:
    if isinstance(left, np.ndarray) and isinstance(right, np.ndarray):
        return np.hstack([left, right])
    return _sparse().hstack([_sparse().csr_array(own) for own in (left, right)], format="csr")


def widened(matrix: Matrix, width: int) -> Matrix:
    """A copy, with columns of zeros added."""
    (height, present), none = matrix.shape, np.zeros(0, int)
    return beside(matrix, by_entries(none, none, np.zeros(0), (height, width - present)))


def entries_by_row(matrix: Matrix) -> Array:
    if isinstance(matrix, np.ndarray):
        return np.count_nonzero(matrix, axis=1)
    return np.diff(matrix.indptr)


def _sparse() -> Any:
    import scipy.sparse

    return scipy.sparse
