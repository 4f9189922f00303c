"""A log as orders × items matrices."""

from __future__ import annotations

from dataclasses import field
from functools import cached_property

import numpy as np

from forecast.arrays import Array, look_up, ratio, sum_by
from forecast.engine.calibration import Fit
from forecast.engine.patterns import Patterns
from forecast.frozen import frozen
from forecast.matrices import Matrix, by_entries, by_rows
from forecast.records.log import Log
from forecast.records.tickets import Tickets


@frozen
class Lines:
    """Orders × items, with an entry for each line."""

    orders: Tickets
    item: Array
    values: Array
    items: int

    @cached_property
    def _matrix(self) -> Matrix:
        """Products are twice as fast in this form as by rows, which differ in length."""
        shape = len(self.orders), self.items
        return by_entries(self.orders.of_line, self.item, self.values, shape)

    def by_order(self, of_items: Array) -> Array:
        """Each order's sum, with a factor for each item."""
        return np.atleast_1d(self._matrix @ of_items)

    def by_item(self, of_orders: Array) -> Array:
        """Each item's sum, with a weight for each order."""
        return np.atleast_1d(self._matrix.T @ of_orders)

    def by_group(self, group: Array, groups: int, weights: Array) -> Array:
        """Groups × items, given each order's group and weight."""
        cell = self.orders.on_lines(group * self.items) + self.item
        sums = sum_by(cell, self.values * self.orders.on_lines(weights), groups * self.items)
        return sums.reshape(groups, -1)

    @cached_property
    def totals(self) -> Array:
        return sum_by(self.item, self.values, self.items)

    @cached_property
    def rows(self) -> Matrix:
        return by_rows(self.orders.starts, self.item, self.values, self.items)

    @cached_property
    def patterns(self) -> Patterns:
        return Patterns.of_baskets(self.rows)


@frozen
class Baskets:
    """Only items that were sold have a column, and only orders have a row."""

    items: Array  # each column's index in the log's items
    tickets: Array | slice  # which of the log's tickets are orders
    units: Lines
    money: Lines
    sizes: Array  # of each order
    refund_squares: Array  # for each item, Σ amount² of the refunds that belong to no order
    fits: dict[bytes, Fit] = field(default_factory=dict)  # the last one, by what it was to meet

    @classmethod
    def of(cls, log: Log) -> Baskets:
        """Money outside any order, or on no sold item, carries over as a proportion."""
        units, money = (
            Lines(log.tickets, log.item, own, len(log.items)) for own in (log.units, log.net)
        )
        is_order, is_sold = log.sizes > 0, units.totals > 0
        items = np.flatnonzero(is_sold)
        if is_order.all() and is_sold.all():
            return cls(items, slice(None), units, money, log.sizes, np.zeros(len(items)))

        in_orders = money.by_item(is_order * 1.0)[items]
        factor = np.maximum(ratio(money.totals[items], in_orders, 1), 0)
        factor *= ratio(log.net_sales, in_orders @ factor, 1)
        refunds = money.rows[~is_order][:, items]
        kept = log.tickets.on_lines(is_order) & look_up(is_sold, log.item)
        orders = Tickets.of_lengths(log.tickets.total(kept.astype(np.int32))[is_order])
        item = look_up(np.cumsum(is_sold, dtype=np.int32) - 1, log.item[kept])
        units, money = (
            Lines(orders, item, own, len(items))
            for own in (log.units[kept], log.net[kept] * look_up(factor, item))
        )
        squares = (refunds * refunds).sum(axis=0)
        return cls(items, is_order, units, money, log.sizes[is_order], squares)

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def values(self) -> Array:
        return self.money.by_order(np.ones(len(self.items)))

    @property
    def sold(self) -> Array:
        """Units of each item."""
        return self.units.totals

    @cached_property
    def paid(self) -> Array:
        """Mean net sales for one unit of each item."""
        return self.money.totals / self.sold

    @property
    def at_means(self) -> Array:
        """What each order would pay, with each unit at its item's mean."""
        return self.units.by_order(self.paid)
