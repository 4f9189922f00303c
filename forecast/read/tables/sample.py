"""Some of a table's rows, and what kind of thing each unknown column holds."""

import re
from functools import cached_property

import numpy as np

from forecast.arrays import Array
from forecast.frozen import frozen
from forecast.read.cells.numbers import any_numbers, looks_numeric
from forecast.read.cells.table import Column, Table
from forecast.read.roles import PRIVATE, plain

RUN = 700  # neighbouring rows, from a table's start, middle and end
NAMES_AN_ID = re.compile(
    "(id|no|nr|num|number|nummer|numero|code|ref)$|^id|sku|gtin|serial"
    "|^(item|product)?(plu|upc|ean)[0-9]*$"
)
# These thresholds were judged from real exports, and not fitted.
PERSONAL = 0.3  # of a column's cells, that make it one of phone numbers or addresses
CODED = 0.9  # of them, that must be one word with a digit in it, as ORD-17 is
SKIP = 3  # the largest step of a sequence, since voided orders leave gaps
IN_SEQUENCE = 0.8  # of the steps
LONG_CODE = 1000
FEW_STEPS, UNIQUE = 8, 0.95  # runs of a long code, and the share of them that are a new one


@frozen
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
            self._columns[column] = column.only(self.rows)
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
        return not own.blank.all() and bool(own.matches(PRIVATE)[~own.blank].mean() > PERSONAL)

    def is_id(self, column: Column) -> bool:
        """Named like a number that counts nothing, or running on as one does."""
        if NAMES_AN_ID.search(plain(column.header)):
            return True
        own = self.of(column)
        if own.blank.all():
            return False
        if not self.is_numeric(column):
            return bool(own.matches(r"^\S*[0-9]\S*$")[~own.blank].mean() > CODED)
        return not own.matches("[.,]").any() and _run_on(self.figures(column)[~own.blank])


def _run_on(values: Array) -> bool:
    """Whether whole numbers are in sequence, or are long codes that share their first digits."""
    steps = np.diff(values)[np.diff(values) != 0]
    if len(steps) < 2:
        return False
    in_sequence = max(np.mean((way > 0) & (way <= SKIP)) for way in (steps, -steps))
    if in_sequence >= IN_SEQUENCE and values.max() > SKIP:
        return True
    are_round = np.mean(values % 5 == 0) >= 0.5  # as prices are
    if values.min() < LONG_CODE or are_round or values.max() >= 10 * values.min():
        return False
    never_return = len(steps) >= FEW_STEPS and len(np.unique(values)) >= UNIQUE * (len(steps) + 1)
    return bool(np.ptp(values) < values.min() / 10 or never_return)
