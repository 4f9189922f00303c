"""Some of a table's rows, and what kind of thing each unknown column holds."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forecast.arrays import Array
from forecast.read.cells.numbers import any_numbers, looks_numeric
from forecast.read.cells.table import Column, Table
from forecast.read.roles import PRIVATE, plain

RUN = 700  # neighbouring rows, from a table's start, middle and end
NAMES_AN_ID = re.compile(
    "(id|no|nr|num|number|nummer|numero|code|ref)$|^id|sku|plu|upc|ean|gtin|serial"
)


@dataclass(frozen=True, eq=False)
class Sample:
    table: Table

    @cached_property
    def rows(self) -> Array:
        starts = np.linspace(0, max(len(self.table) - RUN, 0), 3).astype(int)
        return np.unique(starts[:, None] + np.arange(min(RUN, len(self.table))))

    @cached_property
    def _columns(self) -> dict[Column, Column]:
        return {}

    def of(self, column: Column) -> Column:
        if column not in self._columns:
            texts = column.values.take(column.codes[self.rows])
            self._columns[column] = Column.of_texts(column.header, texts, np.arange(len(texts)))
        return self._columns[column]

    def codes(self, column: Column) -> Array:
        return self.of(column).codes.astype(np.int64)

    def figures(self, column: Column) -> Array:
        return np.abs(np.nan_to_num(any_numbers(self.table, self.of(column)).values))

    def is_numeric(self, column: Column) -> bool:
        return looks_numeric(self.of(column))

    def is_private(self, column: Column) -> bool:
        """Whether it holds phone numbers or addresses for email, whatever its header."""
        own = self.of(column)
        return not own.blank.all() and bool(own.matches(PRIVATE)[~own.blank].mean() > 0.3)

    def is_id(self, column: Column) -> bool:
        """Named like a number that counts nothing, or running on as one does."""
        if NAMES_AN_ID.search(plain(column.header)):
            return True
        own = self.of(column)
        if not self.is_numeric(column):
            return (
                bool(own.matches(r"^\S*[0-9]\S*$")[~own.blank].mean() > 0.9)
                if not own.blank.all()
                else False
            )
        values = self.figures(column)[~own.blank]
        steps = np.diff(values)[np.diff(values) != 0]
        if own.matches("[.,]").any() or len(steps) < 2:
            return False
        in_sequence = max(np.mean((steps > 0) & (steps <= 3)), np.mean((steps < 0) & (steps >= -3)))
        is_long = (
            values.min() >= 1000
            and np.mean(values % 5 == 0) < 0.5
            and np.ptp(values) < 9 * values.min()
        )
        if is_long and np.ptp(values) < 0.1 * values.min():
            return True  # codes share their first digits, as prices do not
        runs_once = len(np.unique(values)) >= 0.95 * (len(steps) + 1)
        return bool(
            (in_sequence >= 0.8 and values.max() > 3) or (is_long and runs_once and len(steps) >= 8)
        )
