"""Which lines belong together. An order's number alone does not say."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from forecast.model import DAY, Array, InputError, business_day
from forecast.names import counted, key
from forecast.read.cells import Column, Table, found
from forecast.read.dates import Stamps

PAUSE = 3 * 3600  # lines further apart than this, on different days, are different orders


@dataclass(frozen=True, eq=False)
class Tickets:
    """Ticket t holds the table's rows starts[t] to starts[t + 1]."""

    starts: Array

    @classmethod
    def of(cls, sorted_codes: Array) -> "Tickets":
        changes = np.flatnonzero(sorted_codes[1:] != sorted_codes[:-1]) + 1
        return cls(np.concatenate([[0], changes, [len(sorted_codes)]]))

    @property
    def first(self) -> Array:
        return self.starts[:-1]

    @cached_property
    def later(self) -> Array:
        """The lines that are not their ticket's first."""
        later = np.ones(self.starts[-1], bool)
        later[self.first] = False
        return later

    def total(self, values: Array) -> Array:
        return np.add.reduceat(values, self.first)

    def on_lines(self, values: Array) -> Array:
        return np.repeat(values, np.diff(self.starts))

    def any(self, lines: Array) -> Array:
        """For each line, whether some line of its ticket is marked."""
        return self.on_lines(np.logical_or.reduceat(lines, self.first)) if lines.any() else lines


def fill_blanks(table: Table) -> Table:
    """An order's number, date and outlet often stand on its first row only."""
    if "order_id" in table and (blank := table["order_id"].blank).any():
        stamps = table.every("timestamp", "time")
        for column in stamps:  # a blank number with a time of its own is another order
            blank &= column.blank | (column.codes == np.roll(column.codes, 1))
        filled = _fill_down(table["order_id"], blank)
        if lines := int((blank & ~filled.blank).sum()):
            table.note(f"{counted(lines, 'line')} with no order number went with the order above.")
        table = table.having(order_id=filled)
    same_order = np.zeros(len(table), bool)
    if "order_id" in table:
        same_order[1:] = np.diff(table["order_id"].codes) == 0
    for role in ("outlet", "channel", "platform", "time"):
        if role in table:
            table = table.having(**{role: _fill_down(table[role], table[role].blank & same_order)})
    if "timestamp" in table and (blank := table["timestamp"].blank).any():
        if blank.all():
            return table.having(timestamp=None)
        if lines := int((blank & ~same_order).sum()):
            table.note(f"{counted(lines, 'line')} with no date took the date above.")
        source = np.maximum.accumulate(np.where(blank, blank.argmin(), np.arange(len(table))))
        table = table.having(timestamp=table["timestamp"].take(source))
    return table


def _fill_down(column: Column, rows: Array) -> Column:
    if not rows.any():
        return column
    return column.take(np.maximum.accumulate(np.where(rows, 0, np.arange(len(rows)))))


def ticket_codes(table: Table, stamps: Stamps | None) -> Array:
    """A number for each line, shared by the lines of one ticket."""
    if "order_id" not in table:
        table.note(
            "no column of order numbers, so each line counts as one order. "
            'If there is one, name it with --column "order_id=HEADER".',
            warning=True,
        )
        return np.arange(len(table), dtype=np.int32)
    ids = table["order_id"]
    _refuse_rounded(table, ids)
    codes = ids.codes
    unnumbered = ids.blank | (ids.codes == ids.values.index("0").as_py())
    if stamps and stamps.timed and unnumbered.any():
        codes = _split(codes, np.where(unnumbered, pd.factorize(stamps.seconds)[0] + 1, 0))
    elif ids.blank.any():
        codes = _split(codes, np.cumsum(ids.blank) * ids.blank)
    if len(table.origins) > 1:
        codes = _split(codes, table.origin(slice(None)))
    if "outlet" in table:
        outlet = table["outlet"]
        same = pd.factorize(np.array([key(name) for name in outlet.values.to_pylist()], object))[0]
        codes = _split(codes, same.astype(np.int32)[outlet.codes])
    return _split_by_day(codes, stamps.seconds) if stamps else codes


def _refuse_rounded(table: Table, ids: Column) -> None:
    sample = ids.take(np.linspace(0, len(table) - 1, min(len(table), 1000)).astype(int))
    texts = sample.values.take(sample.codes)
    rounded = found(texts, r"^[0-9]([.,][0-9]+)?e\+[0-9]{2}$")
    if rounded.any() or (table.typed and len(table) > 1 and found(texts, "^[0-9]{15,}00$").all()):
        raise InputError(
            f'{table.place}: a spreadsheet has rounded the long order numbers under "{ids.header}" '
            f"(such as {texts[int(rounded.argmax())]}), so orders cannot be told apart. "
            "Export the file again, and use it without saving it from Excel."
        )


def _one_of_each(codes: Array, values: Array) -> Array:
    """For each line, the value on some line with the same code."""
    some = np.empty(int(codes.max()) + 1, values.dtype)
    some[codes] = values
    return some[codes]


def _split(codes: Array, by: Array) -> Array:
    if (_one_of_each(codes, by) == by).all():
        return codes
    return pd.factorize(codes.astype(np.int64) * (int(by.max()) + 1) + by)[0].astype(np.int32)


def _split_by_day(codes: Array, seconds: Array) -> Array:
    """Numbers restart each day, at midnight or before dawn, and an order may run past either."""
    if (_one_of_each(codes, seconds) == seconds).all():
        return codes
    order = np.argsort((codes.astype(np.int64) << 33) + (seconds - seconds.min()))
    time = seconds[order]
    other_day = (np.diff(time // DAY) != 0) | (np.diff(business_day(time)) != 0)
    new = (np.diff(codes[order]) != 0) | (other_day & (np.diff(time) > PAUSE))
    split = np.zeros(len(codes), np.int32)
    split[order[1:]] = np.cumsum(new)
    return split
