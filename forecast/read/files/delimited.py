"""CSV and its kin, streamed, with every row kept in its position so that it can be named."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from typing import IO

import pyarrow as pa

from forecast import progress
from forecast.cores import worked_ahead
from forecast.frozen import frozen
from forecast.read import limits
from forecast.read.files.blocks import Block, Parser
from forecast.read.files.sheet import (
    HEAD,
    SPACE,
    Chunks,
    Sheet,
    below,
    blanks,
    comes_in_runs,
    found,
)
from forecast.read.roles import CLEAR, candidates, find_header
from forecast.records.basics import InputError

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

BLOCK = 4 << 20  # bytes that are parsed at a time; chosen by timing
LINE = 100_000  # characters of a line that are looked at in the search for the header
SAMPLE = 1 << 16  # bytes that the encoding is told from
SEPARATORS = ",;\t|"
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp932", "gb18030", "cp949"]
RESAVE = "Save the file again as CSV UTF-8, or name its encoding with --encoding."


@dataclass
class Opening:
    """Opens text files in turn. A run of exports with one header has its shape worked out once."""

    encoding: str = ""  # if the user has named it
    export: tuple["_Text", int] | None = None  # the last that was worked out, and its header's row

    def sheet(self, address: str, name: str, opener: Opener) -> Sheet:
        encoding = self.encoding or encoding_of(opener, address)
        if self.export and _has_same_header(*self.export, opener, encoding):
            text = replace(self.export[0], address=address, opener=opener, encoding=encoding)
        else:
            text = _worked_out(address, opener, encoding)
            row, score = find_header([row[: limits.COLUMNS] for row in text.head])
            is_long = len(text.head) >= HEAD and score >= CLEAR
            if is_long and {"order_id", "timestamp"} & candidates(text.head[row]).keys():
                self.export = text, row
        shape = text.separator, text.first_row, encoding
        return Sheet(address, (name,), text.head, text.load, False, *shape)


def _first_lines(opener: Opener, encoding: str, count: int) -> list[str]:
    with _as_text(opener, encoding) as file:
        lines = list(islice(iter(lambda: file.readline(LINE), ""), count))
    return [line.lstrip("\ufeff") for line in lines]


def _has_same_header(earlier: "_Text", row: int, opener: Opener, encoding: str) -> bool:
    rows = _head(_first_lines(opener, encoding, row + 1), earlier.separator)
    return rows[row:] == [earlier.head[row]]


def _worked_out(address: str, opener: Opener, encoding: str) -> "_Text":
    lines = _first_lines(opener, encoding, HEAD)
    if lines and "\0" in lines[0]:
        raise InputError(f"{address}: this is not a text file. {RESAVE}")
    start = "".join(lines)
    heads = {mark: _head(lines, mark) for mark in SEPARATORS if mark in start}
    separator = max(heads, key=lambda mark: len(heads) > 1 and _tidiness(heads[mark]), default=",")
    head = heads.get(separator) or _head(lines, separator)
    if len(head) > 1 and len(head[0]) == 1:  # the header may have been quoted whole
        inner = _head(head[0], separator)[0]
        head[0] = inner if len(inner) == len(head[1]) else head[0]
    first_row = 0 if start.lower().lstrip('"').startswith("sep=") else 1  # Excel hides that line
    samples = enumerate(zip_longest(*head, fillvalue=""))
    in_runs = {column for column, cells in samples if comes_in_runs(cells)}
    text = _Text(address, opener, encoding, separator, head, first_row, in_runs)
    if start.strip() and not any(map(any, head)):
        text.refuse_faults()
    return text


def encoding_of(opener: Opener, address: str) -> str:
    """Plain ASCII says nothing, so the first stretch that is anything else decides."""
    with opener() as file:
        while (block := file.read(SAMPLE)) and block.isascii() and b"\0" not in block:
            limits.refuse_over(file.tell(), limits.TEXT_BYTES, "bytes", address, "Split the file.")
        sample = block + file.readline(SAMPLE)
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
    return [[cell.strip(SPACE) for cell in row] for row in rows]


def _tidiness(head: list[list[str]]) -> tuple[int, int, int]:
    """By its header, then by its rows of one width, and then by that width."""
    widths = Counter(len(row) for row in head if len(row) > 1)
    if not widths:
        return 0, 0, 0
    score = find_header([row[: limits.COLUMNS] for row in head if len(row) > 1])[1]
    width, rows = widths.most_common(1)[0]
    return score, rows, width


@frozen
class _Text:
    address: str
    opener: Opener
    encoding: str
    separator: str
    head: list[list[str]]
    first_row: int
    in_runs: set[int]

    def load(self, header: int, wanted: Sequence[int] | None) -> dict[int, Chunks]:
        widths = Counter(len(row) for row in self.head[max(header, 0) :] if any(row))
        width = widths.most_common(1)[0][0]
        named = max(map(len, self.head[max(header - 1, 0) : header + 1]), default=width)
        beyond = range(0 if wanted is None else width)[named:]  # only a trailing separator's
        columns = None if wanted is None else [*(c for c in wanted if c < width), *beyond]
        blocks = list(self._blocks(width, columns))
        if wanted is None:
            wanted = range(max([named, *(len(block.cells) for block in blocks)]))
            limits.refuse_over(len(wanted), limits.COLUMNS, "columns", self.address, RESAVE)
        loaded: dict[int, Chunks] = {column: [] for column in wanted}
        start = 0
        for block in blocks:
            above = max(header + 1 - start, 0)
            if columns is not None and block.ragged:
                ragged = {start + row: cells for row, cells in block.ragged.items()}
                self._refuse_long(max(header, 0), width, ragged)
            for cells in (block.cells[column][above:] for column in beyond):
                if (filled := found(cells.dictionary_decode(), r"\S")).any():
                    raise self._too_many_cells(start + above + int(filled.argmax()))
            for column, chunks in loaded.items():
                chunks.append(below(block.cells.get(column) or blanks(block.rows), above))
            start += block.rows
        return loaded

    def _blocks(self, width: int, columns: Sequence[int] | None) -> Iterator[Block]:
        parser = Parser(self.separator, width, columns, self.in_runs)
        rows, unfinished, is_checked = 0, b"", False
        try:
            for text, result in worked_ahead(parser.parse, self._texts(parser.end)):
                block = parser.parse(unfinished + text) if unfinished else result()
                if block.is_suspect and not is_checked:
                    self.refuse_faults()
                    is_checked = True
                rows, unfinished = rows + block.rows, block.unfinished
                if len(unfinished) > BLOCK:
                    break
                limits.refuse_over(rows, limits.ROWS, "rows", self.address, "Export less time.")
                progress.doing(f"Reading {self.address}: {rows:,} rows")
                yield block
        except (pa.ArrowInvalid, UnicodeError, csv.Error):
            self.refuse_faults(in_encoding=True)
            raise self._bad_encoding(self.address) from None
        if unfinished:
            raise self._bad_quote(rows)

    def _texts(self, end: bytes) -> Iterator[bytes]:
        """The file as blocks of whole lines in UTF-8, each followed by `end`."""
        with self.opener() as file:
            if not self.encoding.lower().startswith("utf-8"):
                file = pa.transcoding_input_stream(pa.PythonFile(file, "r"), self.encoding, "utf8")
            rest = b""
            while data := file.read(BLOCK):
                if cut := data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1:
                    yield b"".join([rest, memoryview(data)[:cut], end])
                    rest = b""
                rest += data[cut:]
                if len(rest) > 2 * BLOCK:
                    raise csv.Error("a line has no end")
        if rest:
            yield rest + b"\n" + end

    def refuse_faults(self, in_encoding: bool = False) -> None:
        """Go slowly through the file, to name the row of a stray quote or of a bad character."""
        row = 0
        with _as_text(self.opener, self.encoding) as file:
            lines = iter(lambda: file.readline(BLOCK), "")
            try:
                for cells in csv.reader(lines, delimiter=self.separator, strict=True):
                    if any(self._is_rows(cell, len(cells)) for cell in cells if "\n" in cell):
                        raise self._bad_quote(row)
                    if in_encoding and "\N{REPLACEMENT CHARACTER}" in "".join(cells):
                        raise self._bad_encoding(self._where(row))
                    row += 1
            except csv.Error:
                raise self._bad_quote(row) from None

    def _is_rows(self, cell: str, width: int) -> bool:
        """Whether a line inside a cell has a row's shape: as many cells, some of them figures."""
        inner = (line.split(self.separator) for line in cell.splitlines()[1:])
        return any(len(row) == width > 2 and any(map(str.isdigit, row)) for row in inner)

    def _refuse_long(self, header: int, width: int, odd: dict[int, list[str]]) -> None:
        named = max((n for n, name in enumerate(self.head[header], 1) if name), default=0)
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

    def _bad_encoding(self, where: str) -> InputError:
        return InputError(f"{where}: the text is not all {self.encoding}. {RESAVE}")
