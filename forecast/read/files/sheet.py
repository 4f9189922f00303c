"""A grid of cells as a file gives it, each distinct text held once."""

from collections.abc import Callable, Sequence
from operator import ne

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from forecast.arrays import Array
from forecast.frozen import frozen

SPACE = " \t\r\n\xa0\u202f\u2009\u200b\ufeff"
ERROR, UNCALCULATED = "#ERROR", "#UNCALCULATED"  # what such cells of a workbook are read as
HEAD = 200  # rows in which a header is sought
# These three bear only on speed, and were chosen by timing.
FEW_CELLS = 4096  # are hashed sooner than they are sampled
FEW_LABELS = 16  # distinct cells in a sample, under which hashing is cheap
NEW_VALUES = 0.9  # of a sample's runs, that must each hold a value not seen before

Chunks = list[pa.DictionaryArray]


def encode(cells: pa.Array) -> pa.DictionaryArray:
    """Cells as indices into fewer values. A value may still be listed twice."""
    if isinstance(cells, pa.DictionaryArray):
        coded = cells
    elif (
        len(cells) > FEW_CELLS and not cells.null_count and comes_in_runs(cells[-HEAD:].to_pylist())
    ):
        coded = runs(cells)
    else:
        coded = pc.dictionary_encode(cells, null_encoding="encode")
    if len(cells) <= FEW_CELLS:
        return coded
    narrow = coded.indices.to_numpy().astype(np.min_scalar_type(len(coded.dictionary)))
    return pa.DictionaryArray.from_arrays(narrow, coded.dictionary, safe=False)


def comes_in_runs(sample: Sequence[object]) -> bool:
    """Order numbers and times repeat only on neighbouring rows, so hashing finds nothing more."""
    changes = sum(map(ne, sample, sample[1:]))
    return len(set(sample)) >= max(NEW_VALUES * changes, FEW_LABELS)


def runs(cells: pa.Array) -> pa.DictionaryArray:
    starts = np.ones(len(cells), bool)
    starts[1:] = pc.not_equal(cells[1:], cells[:-1])
    codes = np.cumsum(starts, dtype=np.int32) - 1
    return pa.DictionaryArray.from_arrays(codes, cells.filter(starts), safe=False)


def below(cells: pa.DictionaryArray, rows: int) -> pa.DictionaryArray:
    """Without its first rows, whose header would break a run of order numbers."""
    if not 0 < rows < len(cells) or len(cells.dictionary) < HEAD:
        return cells[rows:]
    codes = cells.indices.to_numpy()[rows:]
    least = codes.min()
    return pa.DictionaryArray.from_arrays(codes - least, cells.dictionary[least:], safe=False)


def blanks(rows: int) -> pa.DictionaryArray:
    return pa.DictionaryArray.from_arrays(np.zeros(rows, np.int8), [""])


def found(values: pa.Array, pattern: str) -> Array:
    if not len(values):  # pyarrow compiles the pattern on every call
        return np.zeros(0, bool)
    return np.asarray(pc.match_substring_regex(values, pattern, ignore_case=True))


@frozen
class Sheet:
    """A file or worksheet whose header has not been found yet."""

    address: str
    names: tuple[str, ...]  # its own name, then its workbook's
    head: list[list[str]]  # its first rows; or those of an earlier export with the same header
    # (header's row, columns wanted or None for all) → each column's cells below the header
    load: Callable[[int, Sequence[int] | None], dict[int, Chunks]]
    typed: bool = False  # numbers were stored as numbers, so their decimal mark is a point
    separator: str = ""
    first_row: int = 1  # what a spreadsheet calls head[0]
    encoding: str = ""
    hidden: bool = False
    currency: str = ""  # what its cells' formats show beside money
