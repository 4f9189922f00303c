"""Which part of a log still describes today's trade."""

import numpy as np

from forecast.arrays import Array, ratio, sum_by
from forecast.names import counted, listed
from forecast.records.log import Log

BLOCK = 28  # days; blocks are counted back from the log's end
YEAR_OF_BLOCKS = 13
LOOK_BACKS = (3, 6, YEAR_OF_BLOCKS, 2 * YEAR_OF_BLOCKS)
TRIALS = 6  # recent blocks, each forecast from those before it
TOLERATED, POINT = 1.3, 0.01  # times the best look-back's error, and a point more
SIZEABLE = 0.005  # a dish's share of sales while it was on sale
WORTH_DROPPING = 0.01  # the share of all sales that dropped dishes must have had
MISSED, SURELY_MISSED = 10, 50  # sales that were due and did not come, in two blocks or in one
FEW = 20  # orders, under which a block is no trial


def recent_orders(log: Log, on_menu: Array) -> tuple[Array | None, str]:
    """The tickets that describe today's trade, if not all do; and why. Prices are today's."""
    if log.day is None or np.ptp(log.day) < 3 * BLOCK:
        return None, ""
    block = np.minimum((log.day.max() - log.day) // BLOCK, 10 * YEAR_OF_BLOCKS)
    blocks = int(block.max()) + 1
    (money,) = log.by_item(block, blocks, log.net)
    orders = sum_by(block, log.sizes > 0, blocks)

    back = _best_look_back(money, orders)
    kept, why = np.arange(blocks) < back, "they forecast the latest months better than older ones"
    if (dropped := _dropped(money[:back], orders[:back], on_menu | _seasonal(money))).any():
        names = listed((log.items[i] for i in np.flatnonzero(dropped)), 3)
        kept &= ~(money[:, dropped] > 0).any(axis=1)
        why = f"the others hold what is no longer sold ({names})"
    if kept.all():
        return None, ""
    weeks = counted(kept.sum() * BLOCK / 7, "week")
    return kept[block], f"The forecast starts from {weeks} of the orders, since {why}."


def _best_look_back(money: Array, orders: Array) -> int:
    trials = [t for t in range(min(TRIALS, len(orders) - LOOK_BACKS[0] - 1)) if orders[t] >= FEW]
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
    good_enough = TOLERATED * table.min(axis=0) + POINT
    good = [n for n, row in zip(lengths, table, strict=True) if (row <= good_enough).all()]
    best = max(good, default=lengths[table.sum(axis=1).argmin()])
    # If last year's same weeks do as well, the difference is the season, and a year has them all.
    has_last_year = len(orders) >= YEAR_OF_BLOCKS + TRIALS
    if has_last_year and (errors(YEAR_OF_BLOCKS - 1, 3) <= good_enough).all():
        return max(best, YEAR_OF_BLOCKS)
    return best


def _seasonal(money: Array) -> Array:
    """The dishes that were missing a year ago too, having been sold before that."""
    then, before = money[YEAR_OF_BLOCKS : YEAR_OF_BLOCKS + 1], money[YEAR_OF_BLOCKS + 1 :]
    return (then.sum(axis=0) <= 0) & (before.sum(axis=0) > 0)


def _dropped(money: Array, orders: Array, kept: Array) -> Array:
    """The sizeable dishes that are no longer sold."""
    sold = money > 0
    gone = sold.argmax(axis=0)  # blocks since its last sale
    share = ratio(money.sum(axis=0), sold.T @ money.sum(axis=1))
    missed = share * np.append(0, np.cumsum(orders))[gone]  # about as many sales were due
    is_missed = (missed >= SURELY_MISSED) | ((missed >= MISSED) & (gone >= 2))
    dropped = ~kept & (share >= SIZEABLE) & is_missed
    return dropped & (money[:, dropped].sum() >= WORTH_DROPPING * money.sum())
