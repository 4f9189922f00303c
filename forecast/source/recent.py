"""How far back a log still describes today's trade."""

import numpy as np

from forecast.arrays import Array, ratio
from forecast.model import Log
from forecast.names import listed

BLOCK = 28  # days; blocks are counted back from the log's end
YEAR = 13  # blocks
LOOK_BACKS = (3, 6, YEAR, 2 * YEAR)
TRIALS = 6  # recent blocks, each forecast from those before it
TOLERATED = 1.3  # times the best look-back's error, and a point more
SIZEABLE = 0.005  # a dish's share of sales while it was on sale


def recent_days(log: Log, net: Array, on_menu: Array) -> tuple[int | None, str]:
    """The days to look back, if not all, and why. `net` is at today's prices."""
    if log.day is None or np.ptp(log.day) < 3 * BLOCK:
        return None, ""
    block = np.minimum((log.day.max() - log.day) // BLOCK, 10 * YEAR)
    blocks, items = int(block.max()) + 1, len(log.items)
    cell = log.on_lines(block * items) + log.item
    money = np.bincount(cell, net, blocks * items).reshape(blocks, items)
    orders = np.bincount(block, log.sizes > 0, blocks)

    kept, why = _best_look_back(money, orders), "it forecasts the latest months better"
    dropped, since = _dropped(money[:kept], orders[:kept], on_menu | _seasonal(money))
    if dropped.any():
        names = listed((log.items[i] for i in np.flatnonzero(dropped)), 3)
        kept, why = since, f"older orders hold what is no longer sold ({names})"
    return (kept * BLOCK, why) if kept < blocks else (None, "")


def _best_look_back(money: Array, orders: Array) -> int:
    trials = [t for t in range(min(TRIALS, len(orders) - LOOK_BACKS[0] - 1)) if orders[t] >= 20]
    if len(trials) < 3:
        return len(orders)

    def errors(start: int, blocks: int) -> Array:
        """In an order's value, and in where its money goes."""
        misses = []
        for t in trials:
            past = slice(t + start, t + start + blocks)
            gap = ratio(money[past].sum(axis=0), orders[past].sum()) - money[t] / orders[t]
            misses.append(np.array([abs(gap.sum()), np.abs(gap).sum() / 2]) * orders[t])
        return np.sum(misses, axis=0) / max(money[trials].sum(), 1e-9)

    lengths = [*(n for n in LOOK_BACKS if n < len(orders)), len(orders)]
    table = np.array([errors(1, length) for length in lengths])
    good_enough = TOLERATED * table.min(axis=0) + 0.01
    best = max(
        (n for n, row in zip(lengths, table, strict=True) if (row <= good_enough).all()),
        default=lengths[table.sum(axis=1).argmin()],
    )
    # If last year's same weeks do as well, the difference is the season, and a year has them all.
    seasonal = len(orders) >= YEAR + TRIALS and (errors(YEAR - 1, 3) <= good_enough).all()
    return max(best, YEAR) if seasonal else best


def _seasonal(money: Array) -> Array:
    """The dishes that were missing a year ago too, having been sold before that."""
    return (money[YEAR : YEAR + 1].sum(axis=0) <= 0) & (money[YEAR + 1 :].sum(axis=0) > 0)


def _dropped(money: Array, orders: Array, kept: Array) -> tuple[Array, int]:
    """The sizeable dishes that are no longer sold, and the blocks since the last of them was."""
    sold = money > 0
    gone = sold.argmax(axis=0)  # blocks since its last sale
    share = ratio(money.sum(axis=0), sold.T @ money.sum(axis=1))
    missed = share * np.append(0, np.cumsum(orders))[gone]  # about as many sales were due
    dropped = ~kept & (share >= SIZEABLE) & (missed >= 10) & (gone >= np.where(missed >= 50, 1, 2))
    if money[:, dropped].sum() < 0.01 * money.sum():
        return dropped & False, 0
    return dropped, int(gone[dropped].min())
