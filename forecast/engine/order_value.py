"""What an order is worth, from a mix. The forecast and its held-out test both use these.

The last axis is over items.
"""

import numpy as np

from forecast.arrays import Array

TINY = 1e-12


def money_per_unit(shares: Array, paid: Array) -> Array:
    return np.maximum(np.vecdot(shares, paid), TINY)


def items_per_order(shares: Array, parts: Array) -> Array:
    """`parts` has the part of an order that one unit of each item makes."""
    return 1 / np.maximum(np.vecdot(shares, parts), TINY)
