"""CSV and its kin, streamed, with every row kept in its position so that it can be named."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from forecast import progress
from forecast.cores import CORES
from forecast.read import limits
from forecast.read.files.sheet import HEAD, SPACE, Chunks, Sheet, encode, found
from forecast.read.roles import find_header
from forecast.records.basics import InputError

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

BLOCK = 2 << 20
LINE = 100_000  # characters of a line that are looked at in the search for the header
SEPARATORS = ",;\t|"
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp932", "gb18030", "cp949"]
RESAVE = "Save the file again as CSV UTF-8, or name its encoding with --encoding."


def delimited_sheet(address: str, name: str, opener: Opener, encoding: str = "") -> Sheet:
    encoding = encoding or encoding_of(opener, address)
    with _as_text(opener, encoding) as file:
        lines = list(islice(iter(lambda: file.readline(LINE), ""), HEAD))
    lines[:1] = [line.lstrip("\ufeff") for line in lines[:1]]
    if lines and "\0" in lines[0]:
        raise InputError(f"{address}: this is not a text file. {RESAVE}")
    start = "".join(lines)
    marks = [mark for mark in SEPARATORS if mark in start] or [","]
    heads = {mark: _head(lines, mark) for mark in marks}
    separator = max(marks, key=lambda mark: len(marks) > 1 and _tidiness(heads[mark]))
    head = [[cell.strip(SPACE) for cell in row] for row in heads[separator]]
    if (
        len(head) > 1
        and len(head[0]) == 1
        and len(inner := _head(head[0], separator)[0]) == len(head[1])
    ):
        head[0] = inner  # a header that was quoted whole
    first_row = 0 if start.lower().lstrip('"').startswith("sep=") else 1  # Excel hides that line
    text = _Text(address, opener, encoding, separator, head, first_row)
    if start.strip() and not any(map(any, head)):
        text.refuse_bad_quotes()
    return Sheet(
        address,
        (name,),
        head,
        text.load,
        separator=separator,
        first_row=first_row,
        encoding=encoding,
    )


def encoding_of(opener: Opener, address: str) -> str:
    """Plain ASCII says nothing, so the first stretch that is anything else decides."""
    with opener() as file:
        while (block := file.read(1 << 16)) and block.isascii() and b"\0" not in block:
            limits.refuse_over(file.tell(), limits.TEXT_BYTES, "bytes", address, "Split the file.")
        sample = block + file.readline(1 << 16)
    if not sample:
        return "utf-8"
    import chardet  # loading it takes longer than reading a small file

    return chardet.detect(sample, include_encodings=ENCODINGS)["encoding"] or "utf-8"


@contextmanager
def _as_text(opener: Opener, encoding: str) -> Iterator[IO[str]]:
    with opener() as file, io.TextIOWrapper(file, encoding, "replace", newline="") as text:
        yield text


def _head(lines: list[str], separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # an endless cell: it is named, with its row, when the file is loaded
        rows.extend(csv.reader(lines, delimiter=separator))
    return rows


def _tidiness(head: list[list[str]]) -> tuple[int, int, int]:
    """By its header, then by its rows of one width, and then by that width."""
    widths = Counter(len(row) for row in head if len(row) > 1)
    if not widths:
        return 0, 0, 0
    score = find_header([row[: limits.COLUMNS] for row in head if len(row) > 1])[1]
    width, rows = widths.most_common(1)[0]
    return score, rows, width


@dataclass(frozen=True)
class _Text:
    address: str
    opener: Opener
    encoding: str
    separator: str
    head: list[list[str]]
    first_row: int

    def load(self, header: int, wanted: Sequence[int] | None) -> dict[int, Chunks]:
        widths = Counter(len(row) for row in self.head[max(header, 0) :] if any(row))
        width = widths.most_common(1)[0][0]
        named = (
            max(len(row) for row in self.head[max(header - 1, 0) : header + 1])
            if header >= 0
            else width
        )
        beyond = range(named, width)  # where only a trailing separator should be
        columns = range(width) if wanted is None else [*(c for c in wanted if c < width), *beyond]
        ragged: dict[int, str] = {}
        chunks, rows = self._parse(width, columns, ragged)
        odd = {row: self._cells(row, text) for row, text in ragged.items()}
        if wanted is None:
            wanted = range(max(width, named, *map(len, odd.values())))
            limits.refuse_over(len(wanted), limits.COLUMNS, "columns", self.address, RESAVE)
            beyond = range(0)
        else:
            self._refuse_long(max(header, 0), width, odd)

        row_numbers = np.fromiter(odd, np.int64, len(odd))
        lists = pa.array(list(odd.values()), pa.list_(pa.string()))
        starts, sizes = np.asarray(lists.offsets)[:-1], np.asarray(lists.value_lengths())
        loaded = {}
        for column in (*wanted, *beyond):
            regular = chunks.pop(column, None) or [encode(pa.repeat("", rows))]
            others = lists.values.take(pa.array(starts + column, mask=sizes <= column))
            spliced = _splice(regular, row_numbers, others.fill_null("")) if odd else regular
            loaded[column] = pa.chunked_array(spliced).slice(header + 1).chunks
        for column in beyond:
            cells = pa.chunked_array(loaded.pop(column), pa.dictionary(pa.int32(), pa.string()))
            if (filled := found(cells.cast(pa.string()), r"\S")).any():
                raise self._too_many_cells(header + 1 + int(filled.argmax()))
        return loaded

    def _parse(
        self, width: int, columns: Sequence[int], ragged: dict[int, str]
    ) -> tuple[dict[int, Chunks], int]:
        """The cells of the rows of the usual width. The other rows are put in `ragged`."""

        def set_aside(row: pa.csv.InvalidRow) -> str:
            ragged[row.number - 1] = row.text
            return "skip"

        def digest(batch: pa.RecordBatch) -> tuple[Chunks, bool]:
            swallowed = any(self._holds_rows(cells, width) for cells in batch.columns)
            return [encode(batch.column(column)) for column in columns], swallowed

        done: list[tuple[Chunks, bool]] = []
        pending: deque[Future[tuple[Chunks, bool]]] = deque()
        rows = 0
        # One thread parses, since only then does pyarrow number the rows; others digest.
        with ThreadPoolExecutor(CORES) as pool:
            for batch in self._batches(width, columns, set_aside):
                if done:
                    pending.append(pool.submit(digest, batch))
                else:  # a small file is not worth starting a thread for
                    done.append(digest(batch))
                if len(pending) > 4:
                    done.append(pending.popleft().result())
                rows += len(batch)
                limits.refuse_over(rows, limits.ROWS, "rows", self.address, "Export less time.")
                progress.doing(f"Reading {self.address}: {rows:,} rows")
        done += [future.result() for future in pending]
        if any(swallowed for _, swallowed in done):
            self.refuse_bad_quotes()
        return {c: [chunks[i] for chunks, _ in done] for i, c in enumerate(columns)}, rows

    def _batches(
        self, width: int, columns: Sequence[int], set_aside: Callable[..., str]
    ) -> Iterator[pa.RecordBatch]:
        types = {str(c): pa.string() if c in columns else pa.binary() for c in range(width)}
        encoding = "utf8" if self.encoding.lower().startswith("utf-8") else self.encoding
        try:
            with self.opener() as file:
                yield from pa.csv.open_csv(
                    file,
                    pa.csv.ReadOptions(
                        use_threads=False,
                        block_size=BLOCK,
                        column_names=list(types),
                        encoding=encoding,
                    ),
                    pa.csv.ParseOptions(
                        delimiter=self.separator,
                        newlines_in_values=True,
                        ignore_empty_lines=False,
                        invalid_row_handler=set_aside,
                    ),
                    pa.csv.ConvertOptions(column_types=types),
                )
        except (pa.ArrowInvalid, UnicodeError) as error:
            self.refuse_bad_quotes()
            row = re.search(r"Row #(\d+)", str(error))
            where = self._where(int(row[1]) - 1) if row else self.address
            raise InputError(f"{where}: the text is not all {self.encoding}. {RESAVE}") from None

    def _holds_rows(self, cells: pa.Array, width: int) -> bool:
        """An unclosed quote makes pyarrow take the rows after it for one cell, in silence."""
        text = np.frombuffer(cells.buffers()[2] or b"", np.uint8)
        if not len(text) or text.min() > ord("\r"):
            return False
        broken = cells.filter(found(cells, r"[\r\n]."))
        marks = pa.compute.count_substring(broken, self.separator)
        return bool((np.asarray(marks) >= width // 2).any())

    def refuse_bad_quotes(self) -> None:
        row = 0
        with _as_text(self.opener, self.encoding) as file:
            lines = iter(lambda: file.readline(BLOCK), "")
            try:
                for cells in csv.reader(lines, delimiter=self.separator, strict=True):
                    if any(self._is_rows(cell, len(cells)) for cell in cells if "\n" in cell):
                        raise self._bad_quote(row)
                    row += 1
            except csv.Error:
                raise self._bad_quote(row) from None

    def _is_rows(self, cell: str, width: int) -> bool:
        """Whether a line inside a cell has a row's shape: as many cells, some of them figures."""
        inner = (line.split(self.separator) for line in cell.splitlines()[1:])
        return any(len(row) == width > 2 and any(map(str.isdigit, row)) for row in inner)

    def _cells(self, row: int, text: str) -> list[str]:
        try:
            cells = next(csv.reader([text], delimiter=self.separator, strict="\n" in text), [])
        except csv.Error:
            raise self._bad_quote(row) from None
        return cells

    def _refuse_long(self, header: int, width: int, odd: dict[int, list[str]]) -> None:
        named = max(column for column, name in enumerate(self.head[header]) if name) + 1
        usual = [row for row in self.head[header + 1 :] if len(row) == width]
        # Cells pushed along by a stray separator may end in a column that is mostly empty.
        if sum(any(row[named - 1 : named]) for row in usual) < len(usual) / 2:
            named -= 1
        for row, cells in odd.items():
            longer = len(cells) > len(self.head[header])
            start = named if len(cells) > width else len(self.head[header])
            if row > header and longer and "".join(cells[start:]).strip(SPACE):
                raise self._too_many_cells(row)

    def _where(self, row: int) -> str:
        return f"{self.address}, row {row + self.first_row}"

    def _too_many_cells(self, row: int) -> InputError:
        return InputError(
            f"{self._where(row)}: this row has more cells than the header. "
            f"If a name or a number holds {self.separator!r}, put quotes around it."
        )

    def _bad_quote(self, row: int) -> InputError:
        return InputError(
            f'{self._where(row)}: a quote (") opens here and is not closed, or a cell is longer '
            f"than the limit of {limits.CELL:,} bytes. Close or remove the quote."
        )


def _splice(regular: Chunks, row_numbers: np.ndarray, others: pa.Array) -> Chunks:
    """Put the set-aside rows' cells back among the regular ones."""
    spliced, done, used = [], 0, 0
    before = row_numbers - np.arange(len(row_numbers))  # regular rows ahead of each
    for number, chunk in enumerate(regular, 1):
        end = (
            len(row_numbers)
            if number == len(regular)
            else np.searchsorted(before, done + len(chunk))
        )
        at, done = before[used:end] - done, done + len(chunk)
        if len(at):
            own = encode(others[used:end])
            codes = np.insert(chunk.indices, at, len(chunk.dictionary) + own.indices.to_numpy())
            values = pa.concat_arrays([chunk.dictionary, own.dictionary])
            chunk = pa.DictionaryArray.from_arrays(codes, values)
        spliced.append(chunk)
        used = int(end)
    return spliced
