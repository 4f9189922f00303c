"""The distinct rows of an orders × features matrix: identical orders weigh the same."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from forecast.arrays import Array, compact, in_blocks, look_up, sum_by
from forecast.frozen import frozen
from forecast.matrices import Matrix, by_rows, entries_by_row

ROWS = 1 << 17  # in a block of the matrix; chosen by timing
SALT = 1 << 48  # whole numbers under this add up exactly, in an order of up to 32 units


@frozen
class Patterns:
    blocks: Sequence[Matrix]  # patterns × features
    of_order: Array

    @cached_property
    def counts(self) -> Array:
        return sum_by(self.of_order, None, sum(block.shape[0] for block in self.blocks))

    def times(self, slopes: Array) -> Array:
        """Each pattern's features, with these slopes."""
        parts = in_blocks(lambda rows: self._block(rows) @ slopes, len(self.counts), ROWS)
        return np.concatenate(parts)

    def sums(self, weights: Array) -> Array:
        """Each feature's sum, with a weight for each pattern."""
        return self._summed(lambda rows: weights[rows])

    def covariance(self, weights: Array, means: Array, slopes: Array) -> Array:
        """Of each feature with `times(slopes)`, in one pass over the matrix."""
        centre = means @ slopes
        return self._summed(lambda rows: (self._block(rows) @ slopes - centre) * weights[rows])

    def _summed(self, weights: Callable[[slice], Array]) -> Array:
        parts = in_blocks(lambda rows: weights(rows) @ self._block(rows), len(self.counts), ROWS)
        return np.sum(parts, axis=0)

    def _block(self, rows: slice) -> Matrix:
        return self.blocks[rows.start // ROWS]

    @classmethod
    def _of(cls, features: Matrix, examples: Array, of_order: Array) -> Patterns:
        return cls(in_blocks(lambda rows: features[examples[rows]], len(examples), ROWS), of_order)

    @classmethod
    def of_baskets(cls, features: Matrix) -> Patterns:
        codes, distinct = pd.factorize(_hashes(features))
        # Codes go by first appearance, so a pattern's first order is where a higher one comes.
        examples = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
        # Products with the matrix run several times faster when rows of one length are together.
        lengths = np.minimum(entries_by_row(features)[examples], 255).astype(np.uint8)
        by_length = np.argsort(lengths, kind="stable")
        rank = np.empty(len(distinct), np.int32)
        rank[by_length] = np.arange(len(distinct))
        return cls._of(features, examples[by_length], look_up(rank, codes))

    @classmethod
    def of_groups(cls, orders: int, codes: Sequence[Array], sizes: Sequence[int]) -> Patterns:
        """One feature for each group of each split, given every order's group."""
        cell, cells = np.zeros(orders, np.intp), np.zeros((0, 1), np.intp)  # each cell's groups
        for split, size in zip(codes, sizes, strict=True):
            cell *= size
            cell += split
            used, renumbered = compact(cell, cells.shape[1] * size)
            cell = renumbered.astype(np.intp, copy=False)
            cells = np.vstack([cells[:, used // size], used % size])
        count = cells.shape[1]
        return cls._of(indicators(count, list(cells), sizes), np.arange(count), cell)


def _hashes(features: Matrix) -> Array:
    """Linear, so that 2 × Taco equals Taco + Taco in any order of lines.

    Among a million different orders, some two share a hash, and so a weight, in one log of 500.
    """
    salt = np.random.default_rng(0).integers(0, SALT, features.shape[1]).astype(float)
    return (features @ salt).view(np.int64)


def indicators(rows: int, codes: Sequence[Array], sizes: Sequence[int]) -> Matrix:
    offsets = np.cumsum([0, *sizes])
    columns = (np.reshape(codes, (len(sizes), rows)).T + offsets[:-1]).ravel().astype(np.intp)
    starts = np.arange(rows + 1) * len(sizes)
    return by_rows(starts, columns, np.ones(len(columns)), offsets[-1])
