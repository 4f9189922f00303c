"""Which of a table's figures is net sales, by how they stand to one another.

Sums of money that differ by a tax (a steady rate) or by a discount or fee (often nothing) are
rungs of one ladder, and net sales is its lowest. A cost or a profit is on no such ladder.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from forecast.arrays import Array, ratio
from forecast.model import CENT
from forecast.read.cells.table import Column

NEARLY_ALL = 0.9
MOST_TAX = 0.3


@dataclass(frozen=True, eq=False)
class Figure:
    """A column on a sample of rows; or a sum of money that columns make."""

    column: Column
    role: str  # as its header says, or ""
    values: Array
    per_unit: bool = False  # the column was multiplied by the quantity
    less: "Figure | None" = None  # and this was taken off

    @property
    def words(self) -> str:
        name = f'quantity × "{self.column.header}"' if self.per_unit else f'"{self.column.header}"'
        return f"{name} − {self.less.words}" if self.less else name

    @property
    def is_column(self) -> bool:
        return not self.per_unit and not self.less


def close(one: Array, other: Array) -> Array:
    return np.abs(one - other) <= 2 * CENT + 0.002 * np.abs(other)


def equal(one: Array, other: Array) -> bool:
    return bool(len(one) and close(one, other).mean() >= 0.98)


def multiplies(price: Array, quantity: Array, money: Array) -> bool:
    """Whether price × quantity is the money where no discount hides it, at several quantities."""
    several = (quantity != 1) & (money > 0)
    fits = several & close(price * quantity, money)
    varied = len(np.unique(quantity[fits])) >= min(2, len(np.unique(quantity[several])))
    return bool(fits.any() and varied and fits.sum() >= 0.3 * several.sum())


def is_occasional(part: Array, whole: Array) -> bool:
    """Like a discount or a tip: often nothing, and never more than the sale."""
    nothing = np.abs(part) < CENT
    fits = (part > -CENT) & (part <= whole + CENT)
    return bool(0.1 <= nothing.mean() < 1 and fits.mean() >= 0.98)


def is_steady(part: Array, whole: Array) -> bool:
    """Like a tax: one of a few modest rates, on nearly every row."""
    left, rates = whole > 0, ratio(part, whole)
    if not left.any() or np.mean(part[left] > 0) < 0.5 or np.quantile(rates[left], 0.9) > MOST_TAX:
        return False
    if len(np.unique(whole)) < 2 or np.mean(part < -2 * CENT) > 0.02:
        return False
    rows, slack = left.sum(), 0.51 if (part % 1 == 0).all() and whole.max() > 500 else CENT
    for tried in range(1, 4):
        rate = rates[np.flatnonzero(left)[whole[left].argmax()]]
        left &= np.abs(part - rate * whole) > slack + 0.001 * whole
        if left.sum() <= (1 - NEARLY_ALL) * rows:
            return bool(tried == 1 or rows >= 6 * tried)
    return False


def is_step(high: Figure, low: Figure, others: Sequence[Figure]) -> bool:
    gap = high.values - low.values

    def is_extra(part: Array) -> bool:
        return is_occasional(part, high.values) or is_steady(part, low.values)

    if (gap < -2 * CENT).mean() > 0.02:
        return False
    extras = [x for x in others if x.role in ("tax", "fee", "discount") or is_extra(x.values)]
    sums = (sum(x.values for x in some) for n in (1, 2) for some in combinations(extras[:8], n))
    return (
        equal(high.values, low.values)
        or is_extra(gap)
        or any(equal(np.asarray(s), gap) for s in sums)
    )


def ladders(sums: Sequence[Figure], others: Sequence[Figure]) -> list[list[Figure]]:
    """The sums, in groups that are linked by steps. Each starts with its lowest."""
    groups: list[list[Figure]] = []
    for figure in (*sums, *_net_of(sums, others)):
        linked = [
            group
            for group in groups
            if any(is_step(a, b, others) for f in group for a, b in ((f, figure), (figure, f)))
        ]
        groups = [g for g in groups if g not in linked] + [
            [*(f for g in linked for f in g), figure]
        ]

    def lowest(figure: Figure) -> tuple[float, bool, bool]:
        return round(float(figure.values.sum()), 0), bool(figure.less), figure.per_unit

    return [sorted(group, key=lowest) for group in groups]


def _net_of(sums: Sequence[Figure], others: Sequence[Figure]) -> list[Figure]:
    """A sum less an occasional figure, where that is what tax was then added to."""
    found = []
    for whole in sums:
        for part in (x for x in others if is_occasional(x.values, whole.values)):
            net = whole.values - part.values
            rows = part.values > 0
            for added in (s.values - net for s in sums if s.column is not whole.column):
                rates = ratio(added, net)
                same = abs(np.median(rates[rows]) - np.median(rates[~rows])) < 0.005
                if is_steady(added, net) and (same or any(equal(x.values, added) for x in others)):
                    found.append(Figure(whole.column, whole.role, net, whole.per_unit, part))
    return found


def gap_between(part: Figure, sums: Sequence[Figure]) -> tuple[Figure, Figure] | None:
    """The two sums that a figure is the difference of, as money or as a rate."""
    for low, high in combinations(sums, 2):
        gap = high.values - low.values
        if part.column in (low.column, high.column) or not (gap > CENT).any():
            continue
        rates = (part.values / scale * s.values for scale in (1, 100) for s in (low, high))
        if any(equal(values, gap) for values in (part.values, *rates)):
            return high, low
    return None


def spread(names: Array, prices: Array) -> tuple[float, float]:
    """The variance of the log prices within each name, and in all. NaN if no name repeats."""
    sold = np.isfinite(prices) & (prices > 0)
    group, logs = names[sold], np.log(prices[sold])
    counts = np.bincount(group)
    if (spare := len(logs) - np.count_nonzero(counts)) < 1:
        return np.nan, np.nan
    residuals = logs - (np.bincount(group, logs) / np.maximum(counts, 1))[group]
    return float(residuals @ residuals / spare), float(logs.var(ddof=1))


def explained(names: Array, prices: Array) -> float:
    """Adjusted R² of the log prices on the names."""
    within, overall = spread(names, prices)
    return 1 - within / overall if overall > 1e-12 else 0.0


def ignores_quantity(item: Array, price: Array, quantity: Array) -> bool | None:
    """Whether an item's price stays put as its quantity grows, or grows with it, or neither."""
    sold = (price > 0) & (quantity > 0)
    item, x, y = item[sold], np.log(quantity[sold]), np.log(price[sold])
    x -= ratio(np.bincount(item, x), np.bincount(item))[item]
    if x @ x < 1e-9:
        return None
    slope = x @ y / (x @ x)
    return True if slope < 0.35 else False if slope > 0.65 else None
