"""A log as orders × items matrices."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from forecast.arrays import Array, ratio
from forecast.engine.calibration import Fit, Patterns


@dataclass(frozen=True, eq=False)
class Baskets:
    """Only items that were sold have a column, and only orders have a row."""

    items: Array  # each column's index in the log's items
    tickets: Array  # which of the log's tickets are orders
    units: sparse.csr_array
    money: sparse.csr_array
    refund_squares: Array  # for each item, Σ amount² of the refunds that belong to no order
    fits: dict[bytes, Fit] = field(default_factory=dict)  # the last one, by what it was to meet

    @classmethod
    def of(cls, starts: Array, item: Array, quantity: Array, net: Array) -> "Baskets":
        """Ticket t holds lines starts[t] to starts[t + 1].

        Money outside any order, or on no sold item, carries over as a proportion.
        """
        shape = (len(starts) - 1, int(item.max()) + 1)
        starts = starts.astype(item.dtype)
        units = sparse.csr_array((quantity, item, starts), shape)
        money = sparse.csr_array((net, item, starts), shape)
        tickets = units @ np.ones(shape[1]) > 0
        items = np.flatnonzero(column_sums(units))
        if tickets.all() and len(items) == shape[1]:
            return cls(items, tickets, units, money, np.zeros(len(items)))

        loose = money[~tickets][:, items]
        units, money = units[tickets][:, items], money[tickets][:, items]
        kept = column_sums(money)
        factor = np.maximum(ratio(kept + column_sums(loose), kept, 1), 0)
        factor *= net.sum() / (kept @ factor) if kept @ factor else 1
        money.data *= factor[money.indices]
        return cls(items, tickets, units, money, column_sums(loose.multiply(loose)))

    def __len__(self) -> int:
        return int(self.units.shape[0])

    @cached_property
    def sizes(self) -> Array:
        return self.units @ np.ones(len(self.items))

    @cached_property
    def values(self) -> Array:
        return self.money @ np.ones(len(self.items))

    @cached_property
    def sold(self) -> Array:
        """Units of each item."""
        return column_sums(self.units)

    @cached_property
    def shares(self) -> Array:
        return self.sold / self.sold.sum()

    @cached_property
    def paid(self) -> Array:
        """Mean net sales for one unit of each item."""
        return column_sums(self.money) / self.sold

    @cached_property
    def at_means(self) -> Array:
        """What each order would pay, with each unit at its item's mean."""
        return self.units @ self.paid

    @cached_property
    def surplus_variance(self) -> float:
        """Of what an order pays, less its units at each item's mean."""
        return float(np.var(self.values - self.at_means))

    @cached_property
    def patterns(self) -> Patterns:
        return Patterns.of_baskets(self.units)


def column_sums(matrix: sparse.csr_array) -> Array:
    return matrix.T @ np.ones(matrix.shape[0])
