"""How one figure stands to another: as a tax would, or a discount, or a price."""

import numpy as np

from forecast.arrays import Array, ratio
from forecast.records.basics import CENT

MOST_TAX = 0.3  # no country's sales tax is higher
# The rest were judged from real exports, and not fitted.
NEARLY_ALL, OFTEN, STRAYS = 0.9, 0.1, 0.02  # of the rows
TAX_RATES = 3  # that one export may have
ROWS_A_RATE = 6  # that are needed to show several rates
NEAR = 0.002  # of a figure, by which rounding may move it
UNDISCOUNTED = 0.3  # of the lines, at least, are at their full price
NO_CHANGE = 500  # a typical sum above which whole figures mean that there is no small change
FLAT = 0.35  # the slope of log money on log quantity is 0 for a price, and 1 for a line's sum
HALF_UNIT = 0.51  # by which rounding to a whole rupee may move a sum


def close(one: Array, other: Array) -> Array:
    return np.abs(one - other) <= 2 * CENT + NEAR * np.abs(other)


def equal(one: Array, other: Array) -> bool:
    return bool(len(one) and close(one, other).mean() >= 1 - STRAYS)


def multiplies(price: Array, quantity: Array, money: Array) -> bool:
    """Whether price × quantity is the money where no discount hides it, at several quantities."""
    several = (quantity != 1) & (money > 0)
    fits = several & close(price * quantity, money)
    varied = len(np.unique(quantity[fits])) >= min(2, len(np.unique(quantity[several])))
    return bool(fits.any() and varied and fits.sum() >= UNDISCOUNTED * several.sum())


def is_occasional(part: Array, whole: Array) -> bool:
    """Like a discount or a tip: often nothing, and never more than the sale."""
    nothing = np.abs(part) < 2 * CENT
    fits = (part > -2 * CENT) & (part <= whole + CENT)
    return bool(OFTEN <= nothing.mean() < 1 and (fits | nothing).mean() >= 1 - STRAYS)


def is_steady(part: Array, whole: Array) -> bool:
    """Like a tax: one of a few modest rates, on nearly every row."""
    left, rates = whole > 0, ratio(part, whole)
    if not left.any() or np.mean(part[left] > 0) < 0.5:
        return False
    if np.quantile(rates[left], NEARLY_ALL) > MOST_TAX:
        return False
    if len(np.unique(whole)) < 2 or np.mean(part < -2 * CENT) > STRAYS:
        return False
    rows, rounding = left.sum(), _rounding(part, whole) + NEAR / 2 * whole
    for tried in range(1, TAX_RATES + 1):
        rate = rates[np.flatnonzero(left)[whole[left].argmax()]]
        left &= np.abs(part - rate * whole) > rounding
        if left.sum() <= (1 - NEARLY_ALL) * rows:
            is_always = np.mean(part > 0) > NEARLY_ALL
            return bool(tried == 1 or (is_always and rows >= ROWS_A_RATE * tried))
    return False


def round_rates(part: Array, whole: Array, step: float) -> float:
    """How much more often than by chance the part is a whole number of steps of the whole."""
    given = (part > 0) & (whole > part)
    if not given.any():
        return 0.0
    part, whole = part[given], whole[given]
    rounding, steps = _rounding(part, whole), np.maximum(np.rint(part / whole / step), 1)
    chance = np.minimum(2 * rounding / (step * whole), 1).mean()
    fits = np.mean(np.abs(part - steps * step * whole) <= rounding)
    return float((fits - chance) / (1 - chance)) if chance < NEARLY_ALL else 0.0


def _rounding(part: Array, whole: Array) -> float:
    """Some currencies have no small change."""
    return HALF_UNIT if (part % 1 == 0).all() and np.median(whole) > NO_CHANGE else CENT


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


def repeated(names: Array, prices: Array) -> float:
    """How often a name that comes again has a price that it has had before. NaN if none does."""
    sold = np.isfinite(prices) & (prices > 0)
    pairs = np.unique(np.stack([names[sold], np.rint(prices[sold] * 100)]), axis=1).shape[1]
    again = sold.sum() - len(np.unique(names[sold]))
    return float((sold.sum() - pairs) / again) if again else np.nan


def ignores_quantity(item: Array, price: Array, quantity: Array) -> bool | None:
    """Whether an item's price stays put as its quantity grows, or grows with it, or neither."""
    sold = (price > 0) & (quantity > 0)
    item, x, y = item[sold], np.log(quantity[sold]), np.log(price[sold])
    x -= ratio(np.bincount(item, x), np.bincount(item))[item]
    if x @ x < 1e-9:
        return None
    slope = x @ y / (x @ x)
    if FLAT <= slope <= 1 - FLAT:
        return None
    return bool(slope < FLAT)
