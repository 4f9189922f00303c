"""Cells as text, each distinct text held once, so that it is also parsed once."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from forecast.arrays import Array, in_use, look_up
from forecast.frozen import frozen
from forecast.names import key
from forecast.read.files.sheet import FEW_CELLS, HEAD, SPACE, Chunks, encode, found, runs
from forecast.read.roles import PRIVATE
from forecast.records.basics import InputError, Note
from forecast.records.log import Origin


def _trimmed(texts: pa.Array) -> pa.Array:
    """Millions of order numbers are copied only if one may start or end with a space."""
    _, offsets, data = texts.buffers()
    if len(texts) > FEW_CELLS and data:
        edges, letters = (
            np.frombuffer(offsets, np.int32, len(texts) + 1),
            np.frombuffer(data, np.int8),
        )
        ends = (letters.take(at, mode="clip") for at in (edges[:-1], edges[1:] - 1))
        if all(own.min() > ord(" ") for own in ends):  # beyond ASCII, a byte is negative
            return texts
    return pc.utf8_trim(texts, SPACE)


def _each_once(texts: pa.Array) -> tuple[pa.Array, Array]:
    """The distinct texts in order of appearance, and each text's index among them."""
    merged = runs(texts)
    values, lengths = merged.dictionary, np.asarray(pc.binary_length(merged.dictionary))
    step = np.diff(lengths[1:])
    rising = np.where(step == 0, pc.less(values[1:-1], values[2:]), step > 0)
    if (rising.all() or not rising.any()) and lengths[1:].all():  # numbered in sequence
        return values, merged.indices.to_numpy()
    distinct = values.dictionary_encode()
    return distinct.dictionary, distinct.indices.take(merged.indices).to_numpy()


@frozen
class Column:
    header: str
    codes: Array  # for each row, an index into values; narrow, so widen it before arithmetic
    values: pa.Array

    @classmethod
    def of_chunks(cls, header: str, chunks: Chunks, merge: bool = True) -> "Column":
        """Unless they are merged, equal texts may have different codes; blanks are always 0."""
        texts = pa.concat_arrays([pa.array([""]), *(_as_text(c.dictionary) for c in chunks)])
        texts = _trimmed(texts.fill_null(""))
        if pc.any(pc.starts_with(texts[:HEAD], '="')).as_py():  # kept as text for Excel
            texts = pc.replace_substring_regex(texts, '^="(.*)"$', r"\1")
        if merge:
            texts, renumber = _each_once(texts)
        else:
            renumber = np.arange(len(texts), dtype=np.int32)
            renumber[np.asarray(pc.binary_length(texts)) == 0] = 0
        width = np.int16 if len(texts) < 2**15 else np.int32
        renumber = renumber.astype(width, copy=False)
        codes = np.empty(sum(map(len, chunks)), width)
        row, offset = 0, 1
        for chunk in chunks:
            codes[row : row + len(chunk)] = renumber[offset:].take(chunk.indices.to_numpy())
            row, offset = row + len(chunk), offset + len(chunk.dictionary)
        return cls(header, codes, texts)

    @classmethod
    def of_texts(cls, header: str, texts: Iterable[str], codes: Array) -> "Column":
        """Row r holds texts[codes[r]]."""
        cells = texts if isinstance(texts, pa.Array) else pa.array(texts, pa.string())
        return cls.of_chunks(header, [encode(cells)]).take(codes)

    @property
    def blank(self) -> Array:
        return self.codes == 0  # the empty text always comes first

    @cached_property
    def used(self) -> Array:
        """Which values some row still holds."""
        return in_use(self.codes, len(self.values))

    def distinct(self) -> list[str]:
        return [text for text in self.values.filter(self.used).to_pylist() if text]

    def keys(self) -> Array:
        """Each value's `names.key`."""
        return np.array([key(text) for text in self.values.to_pylist()], object)

    def by_key(self) -> tuple[Array, Array]:
        """A number for each row, shared by all spellings of one name; and each number's key."""
        same, keys = pd.factorize(self.keys())
        return look_up(same.astype(self.codes.dtype), self.codes), keys

    def rows_with(self, values: Array) -> Array:
        """The rows that hold one of the masked values."""
        if not values.any():
            return np.zeros(len(self.codes), bool)
        return look_up(values, self.codes)

    def matches(self, pattern: str) -> Array:
        return self.rows_with(found(self.values, pattern))

    def text(self, row: int | np.integer) -> str:
        return str(self.values[int(self.codes[row])].as_py())

    def quoted(self, row: int | np.integer) -> str:
        """The cell, for an error; unless it may be someone's phone number or email."""
        text = self.text(row)[:40]
        if re.search(PRIVATE, text) and not re.match(r"\d{4}-\d\d-", text):
            return "the cell"
        return f'"{text}"'

    def texts(self) -> list[str]:
        return list(self.values.take(self.codes).to_pylist())

    def take(self, rows: Array | slice) -> "Column":
        return replace(self, codes=self.codes[rows])

    def only(self, rows: Array) -> "Column":
        """These rows, without the other rows' texts."""
        return Column.of_chunks(self.header, [encode(self.values.take(self.codes[rows]))])

    def filled_down(self, rows: Array) -> "Column":
        """The masked rows take the cell above them."""
        if not rows.any():
            return self
        return self.take(np.maximum.accumulate(np.where(rows, 0, np.arange(len(rows)))))

    def without(self, text: str) -> "Column":
        """With a blank in place of this text."""
        if not (same := np.asarray(pc.equal(self.values, text))).any():
            return self
        return replace(self, codes=self.codes * ~self.rows_with(same))

    def chunk(self) -> pa.DictionaryArray:
        return pa.DictionaryArray.from_arrays(self.codes, self.values, safe=False)


def _as_text(values: pa.Array) -> pa.Array:
    if "binary" in str(values.type) or "uuid" in str(values.type):
        texts = [v.hex() if isinstance(v, bytes) else v and str(v) for v in values.to_pylist()]
        return pa.array(texts, pa.string())
    if zone := getattr(values.type, "tz", None):  # on Windows, pandas knows zones and pyarrow not
        local = pa.array(values.to_pandas().dt.tz_localize(None)).cast(pa.string())
        is_utc = zone in ("UTC", "Etc/UTC", "+00:00")
        return pc.binary_join_element_wise(local, "Z", "") if is_utc else local
    text = values.cast(pa.string())
    if not pa.types.is_floating(values.type):
        return text
    # An id stored as a float must not come out as 3.1e+10.
    numbers = values.to_numpy(zero_copy_only=False)
    whole = (np.abs(numbers) < 2**53) & (numbers == np.floor(numbers))
    integers = pa.array(np.where(whole, numbers, 0).astype(np.int64)).cast(pa.string())
    return pc.if_else(np.isnan(numbers), "", pc.if_else(whole, integers, text))


class Unreadable(InputError):
    """Some rows cannot be read. The message is about the first."""

    def __init__(self, message: str, rows: Array) -> None:
        super().__init__(message)
        self.rows = rows


@frozen
class Format:
    """How a table was understood, for `check` to show."""

    text: str


Finding = Note | Format


@frozen
class Table:
    """The rows of one or more sheets with the same header, with columns by role."""

    origins: tuple[Origin, ...]
    rows: Array  # each row's number among all those read
    columns: dict[str, tuple[Column, ...]]
    settled: frozenset[str]  # roles given by the user or a known till, and so not second-guessed
    typed: bool
    separator: str
    dates: str  # "day-first" or "month-first", if the user said
    decimal: str  # "point" or "comma", if the user said
    time_zone: str = ""
    rows_read: int = 0
    findings: tuple[Finding, ...] = ()
    left_out: tuple[tuple[str, "Table"], ...] = ()  # each reason, with its rows

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, role: str) -> bool:
        return role in self.columns

    def __getitem__(self, role: str) -> Column:
        return self.columns[role][0]

    def every(self, *roles: str) -> list[Column]:
        return [column for role in roles for column in self.columns.get(role, ())]

    def first_of(self, *roles: str) -> Column:
        """The column of the first of these roles that the table has, or a blank one."""
        given = self.every(*roles)
        return given[0] if given else Column("", np.zeros(len(self), np.int16), pa.array([""]))

    def rows_of(self, *roles: str) -> list[Any]:
        """Each row's texts. A role that the table lacks is blank."""
        return list(zip(*(self.first_of(role).texts() for role in roles), strict=True))

    @property
    def headers(self) -> dict[str, str]:
        return {role: ", ".join(c.header for c in cs) for role, cs in self.columns.items()}

    def blank(self, *roles: str) -> Array:
        """The rows with nothing in any of these roles."""
        blank = np.ones(len(self), bool)
        for column in self.every(*roles):
            if blank.any():
                blank &= column.blank
        return blank

    def having(self, **columns: Column | None) -> "Table":
        changed = {**self.columns, **{role: (c,) if c else () for role, c in columns.items()}}
        return replace(self, columns={role: c for role, c in changed.items() if c})

    def claiming(self, role: str, column: Column) -> "Table":
        """The table with a column given a role, and so no longer unknown."""
        others = tuple(other for other in self.every("other") if other is not column)
        columns = self.columns | {"other": others, role: (*self.every(role), column)}
        return replace(self, columns=columns).having()

    def take(self, rows: Array) -> "Table":
        taken = {column: column.take(rows) for column in set(self.every(*self.columns))}
        columns = {role: tuple(map(taken.__getitem__, cs)) for role, cs in self.columns.items()}
        return replace(self, rows=self.rows[rows], columns=columns)

    def leave_out(self, rows: Array, reason: str) -> "Table":
        if not rows.any():
            return self
        gone = replace(self.take(np.flatnonzero(rows)), left_out=())
        return replace(self.take(~rows), left_out=(*self.left_out, (reason, gone)))

    @property
    def address(self) -> str:
        more = len(self.origins) - 1
        return self.origins[0].address + (f" and {more:,} more like it" if more else "")

    def origin(self, rows: Array | slice) -> Array:
        return np.searchsorted([o.start for o in self.origins[1:]], self.rows[rows], "right")

    def where(self, row: int | np.integer) -> str:
        number = int(self.rows[row])
        later = bisect_right(self.origins, number, key=lambda origin: origin.start)
        return self.origins[later - 1].where(number)

    def first(self, rows: Array) -> int:
        """Of the masked rows, the one that comes first in the files."""
        among = np.flatnonzero(rows)
        return int(among[self.rows[among].argmin()])

    def refuse(self, rows: Array, problem: Callable[[int], str]) -> None:
        if rows.any():
            row = self.first(rows)
            raise Unreadable(f"{self.where(row)}: {problem(row)}", self.rows[rows])

    def noting(self, *findings: Finding | str) -> "Table":
        """The table with more findings. Plain text is a note."""
        new = (Note(found) if isinstance(found, str) else found for found in findings)
        return replace(self, findings=(*self.findings, *new))

    @property
    def notes(self) -> list[Note]:
        own = (found for found in self.findings if isinstance(found, Note))
        return [replace(note, text=f"{self.address}: {note.text}") for note in own]
