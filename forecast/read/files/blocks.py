"""A block of a CSV file becomes its cells. Blocks are parsed side by side, each on its own."""

import csv
from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.csv

from forecast.frozen import frozen
from forecast.read.files.sheet import encode, found

CODED = pa.dictionary(pa.int32(), pa.string())


@frozen
class Block:
    rows: int
    cells: dict[int, pa.DictionaryArray]  # by column
    ragged: dict[int, list[str]]  # by row: those that are not of the usual width
    unfinished: bytes  # its last row, if the block ends inside a quoted cell
    is_suspect: bool  # a quote may have been left open


@frozen
class Parser:
    separator: str
    width: int  # of a usual row
    columns: Sequence[int] | None  # to keep; None is all, however wide a row is
    in_runs: Collection[int]  # the columns that are not worth hashing

    @property
    def end(self) -> bytes:
        """Whether or not a quote is open, this makes a last row too wide, and so hands it back."""
        return ('x"' + self.separator * self.width).encode()

    def parse(self, text: bytes) -> Block:
        """`text` is whole lines of UTF-8, and then `end`."""
        columns = range(self.width) if self.columns is None else self.columns
        types = {c: pa.string() if c in self.in_runs else CODED for c in columns}
        regular, ragged, unfinished = self._read(text, types or {0: CODED})
        rows = len(next(iter(regular.values()))) + len(ragged)
        odd = dict(zip(ragged, csv.reader(ragged.values(), delimiter=self.separator), strict=True))
        if self.columns is None:
            columns = range(max([self.width, *map(len, odd.values())]))
        kept = _with_ragged(regular, odd, columns, rows) if odd else regular
        cells = {column: encode(own) for column, own in kept.items()}
        for own in cells.values():  # checking each distinct text is quicker than checking each cell
            own.dictionary.validate(full=True)
        lines = np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n"))
        return Block(rows, cells, odd, unfinished, lines != rows and self._may_hold_rows(text))

    def _read(
        self, text: bytes, types: dict[int, pa.DataType]
    ) -> tuple[dict[int, pa.Array], dict[int, str], bytes]:
        """The columns of the usual rows, the other rows by number, and any unfinished one."""
        ragged: dict[int, str] = {}

        def set_aside(row: pa.csv.InvalidRow) -> str:
            ragged[row.number - 1] = row.text
            return "skip"

        named = {str(column): kind for column, kind in types.items()}
        table = pa.csv.read_csv(
            pa.BufferReader(text),
            pa.csv.ReadOptions(
                use_threads=False,  # only then does pyarrow number the rows
                block_size=len(text),
                column_names=list(map(str, range(self.width))),
            ),
            pa.csv.ParseOptions(
                delimiter=self.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pa.csv.ConvertOptions(column_types=named, include_columns=named, check_utf8=False),
        )
        unfinished = ragged.popitem()[1].encode().removesuffix(self.end)
        columns = (own.chunk(0) for own in table.columns)
        return dict(zip(types, columns, strict=True)), ragged, unfinished

    def _may_hold_rows(self, text: bytes) -> bool:
        """An unclosed quote makes pyarrow take the rows after it for one cell, in silence."""
        regular, ragged, _ = self._read(text, dict.fromkeys(range(self.width), pa.binary()))
        cells = pa.concat_arrays([*regular.values(), pa.array(ragged.values(), pa.binary())])
        broken = cells.filter(found(cells, r"[\r\n]."))
        marks = np.asarray(pa.compute.count_substring(broken, self.separator))
        return bool((marks >= self.width // 2).any())


def _with_ragged(
    regular: dict[int, pa.Array], odd: dict[int, list[str]], columns: Sequence[int], rows: int
) -> dict[int, pa.Array]:
    """These columns, with the rows that were set aside back in their places."""
    usual, numbers = rows - len(odd), np.arange(len(odd))
    order = np.insert(np.arange(usual), np.array(list(odd)) - numbers, usual + numbers)
    lists = pa.array(list(odd.values()), pa.list_(pa.string()))
    starts, widths = np.asarray(lists.offsets)[:-1], np.asarray(lists.value_lengths())
    kept = {}
    for column in columns:
        own = regular[column].cast(pa.string()) if column in regular else pa.repeat("", usual)
        others = lists.values.take(pa.array(starts + column, mask=widths <= column))
        kept[column] = pa.concat_arrays([own, others.fill_null("")]).take(order)
    return kept
