"""A log's lines by ticket, and how to tell an order's money from a line's."""

import re
from dataclasses import dataclass

import numpy as np

from forecast.arrays import Array, ratio
from forecast.model import CENT
from forecast.read.cells.numbers import Numbers, any_numbers, numbers
from forecast.read.cells.table import Column, Table
from forecast.read.orders.tickets import Tickets
from forecast.read.roles import BILL, plain

SURE = 3  # orders that must show a pattern before it is more than chance


@dataclass(frozen=True, eq=False)
class Bill:
    table: Table
    tickets: Tickets
    quantity: Array  # never negative
    refund: Array
    void: Array
    charge: Array  # tips, fees and gift cards, which take no part of an order's discount or tax
    packed: bool  # every line was cut from its order's row, so every column is the order's

    def read(self, column: Column) -> Numbers:
        return numbers(self.table, column, money=True, dash=0, ignoring=self.void)

    def signed(self, values: Array) -> Array:
        """A line's money: negative on a refund, and nothing on a void."""
        if self.refund.any():
            values = np.where(self.refund, -np.abs(values), values)
        return np.where(self.void, 0, values) if self.void.any() else values

    def of_orders(self, values: Array) -> Array:
        """An order's figure, from whichever of its lines has it."""
        return np.nan_to_num(np.fmax.reduceat(values, self.tickets.first))

    def spread(self, of_orders: Array, by: Array, of_sales: bool = True) -> Array:
        """Share out each order's money among its lines, in proportion."""
        weights = np.abs(by) * ~(self.charge & of_sales) + 1e-9 * ~self.void
        return weights * self.tickets.on_lines(ratio(of_orders, self.tickets.total(weights)))

    def repeats(self, values: Array, *unlike: Array) -> int | None:
        """How often neighbouring lines that differ in `unlike` show one figure for their order.

        None if figures differ within orders, and so are the lines' own.
        """
        later = self.tickets.later
        if not later.any():
            return 0
        blank, same = np.isnan(values), values[1:] == values[:-1]
        if blank[later].all() and not blank[self.tickets.first].any():
            return int(np.count_nonzero(later[1:] & ~later[:-1]))
        pairs = later[1:] & ~self.void[1:] & ~self.void[:-1] & ~(blank[1:] & blank[:-1])
        pairs &= (values[1:] != 0) | (values[:-1] != 0)
        if np.count_nonzero(pairs & ~same) > 0.02 * np.count_nonzero(pairs):
            return None
        return int(
            np.count_nonzero(pairs & same & np.any([u[1:] != u[:-1] for u in unlike], axis=0))
        )

    def extras(self, role: str, by: Array) -> Array:
        """Each line's tax or fees, an order's being counted once."""
        total = np.zeros(len(self.table))
        for column in self.table.every(role):
            read = any_numbers(self.table, column, dash=0)
            values = np.where(read.percent, np.nan, read.distinct)[column.codes]
            once = self.packed or self.repeats(values, by)
            total += self.spread(self.of_orders(values), by) if once else np.nan_to_num(values)
        return np.copysign(total, by) * ~self.void


def names_an_order(column: Column) -> bool:
    return bool(re.match(f"(total)?({BILL}|grand)", plain(column.header)))


def agree(one: Array, other: Array, among: Array) -> bool:
    """Whether two sums of money are the same, but for rounding, nearly wherever it shows."""
    close = np.abs(one[among] - other[among]) <= 2 * CENT + 0.002 * np.abs(other[among])
    return bool(close.size and close.mean() >= 0.8)
