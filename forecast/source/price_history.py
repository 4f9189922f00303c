"""Find each item's usual price, and bring older lines to its latest level."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from forecast.arrays import Array
from forecast.model import HALF_CENT, Log

LEVELS = 8  # an item's commonest prices, among which its usual ones are sought
CLEAR = 0.5  # the share of lines that must be at the usual price of their time
RARE = 0.1  # a price that has come or gone is under this share of the lines at the two prices
EVIDENCE = 3  # lines that a change must explain
LASTING = 14  # days; a lower price that is briefer is a promotion
GRAIN = 1000  # prices are compared to a thousandth


@dataclass(frozen=True, eq=False)
class PriceHistory:
    usual: Array  # each item's latest usual price; NaN where there is no clear one
    earliest: Array  # its first usual price
    net: Array  # each line's net sales at the latest level


def price_history(log: Log, menu: Array) -> PriceHistory:
    """`menu` has each item's listed price, or NaN."""
    level, prices, lines = _common_prices(log)
    sold = lines.sum(axis=1)
    listed = np.isclose(prices, menu[:, None], atol=HALF_CENT, rtol=0)
    usual = _usual(prices, lines[:, :LEVELS], sold, listed)
    earliest, net = usual.copy(), log.net
    unsettled = (lines[:, 1] >= EVIDENCE) & (lines[:, :LEVELS].sum(axis=1) >= CLEAR * sold)
    if log.day is None or not unsettled.any():
        return PriceHistory(usual, earliest, net)

    rows = np.flatnonzero(unsettled[log.item])
    rows = rows[np.argsort(log.item[rows].astype(np.uint16), kind="stable")]
    ends = np.cumsum(np.bincount(log.item[rows], minlength=len(sold)))
    line_day = log.on_lines(log.day - log.day.min())
    for item in np.flatnonzero(unsettled):
        own = rows[ends[item - 1] if item else 0 : ends[item]]
        day, at = line_day[own], level[own]
        seen = np.bincount(day * (LEVELS + 2) + at, minlength=(day.max() + 1) * (LEVELS + 2))
        seen = seen.reshape(-1, LEVELS + 2)[:, : LEVELS + 1]
        cuts = [0, *_changes(seen[:, :LEVELS], prices[item]), len(seen)]
        spells = np.array([seen[start:end].sum(axis=0) for start, end in pairwise(cuts)])
        if len(spells) == 1 or spells[:, :LEVELS].max(axis=1).sum() < CLEAR * sold[item]:
            continue
        modes = spells[:, :LEVELS].argmax(axis=1)
        levels = prices[item, modes]
        factor = np.repeat(levels[-1] / levels, np.diff(cuts))[day]
        net = net.copy() if net is log.net else net
        # An outlet that moved to the new price early is already there.
        net[own] *= np.where(at == modes[-1], 1, factor)
        earliest[item], usual[item] = levels[0], levels[-1]
    return PriceHistory(usual, earliest, net)


def _common_prices(log: Log) -> tuple[Array, Array, Array]:
    """Each line's level, and for each item the levels' prices and numbers of lines.

    Level 0 is the item's commonest price, level LEVELS any rarer one, and the next is no sale.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        price = log.gross / log.units
    price *= GRAIN
    price[~((price > 0) & (price < 2**46))] = 0
    keys = np.rint(price, out=price).astype(np.int64)
    del price
    keys <<= 16
    keys |= log.item
    pair, distinct = pd.factorize(keys, size_hint=1024)
    del keys
    item, price, count = distinct & 0xFFFF, (distinct >> 16) / GRAIN, np.bincount(pair)
    order = np.lexsort((-price, -count, price == 0, item))
    rank = np.empty(len(order), np.int64)
    rank[order] = np.arange(len(order)) - np.searchsorted(item[order], item[order])
    rank = np.where(price == 0, LEVELS + 1, np.minimum(rank, LEVELS)).astype(np.int8)
    prices = np.full((len(log.items), LEVELS + 2), np.nan)
    lines = np.zeros(prices.shape)
    prices[item, rank] = price
    np.add.at(lines, (item, rank), count)
    return rank[pair], prices[:, :LEVELS], lines[:, : LEVELS + 1]


def _usual(prices: Array, lines: Array, sold: Array, listed: Array) -> Array:
    """The menu's price if it is often paid, the rest being discounts or add-ons; else the mode."""
    often = listed & (lines >= RARE * sold[:, None])
    mode = np.where(lines[:, 0] > CLEAR * sold, prices[:, 0], np.nan)
    return np.where(often.any(axis=1), prices[np.arange(len(sold)), often.argmax(axis=1)], mode)


def _changes(seen: Array, prices: Array) -> list[int]:
    """The days on which the usual price changed, given lines by day and level."""
    before = np.cumsum(seen, axis=0)
    after = before[-1] - before
    gain = before.max(axis=1) + after.max(axis=1) - before[-1].max()
    last = int(gain.argmax())  # the old price's last day
    if gain[last] < EVIDENCE:
        return []
    old, new = before[last].argmax(), after[last].argmax()
    cut = last + 1
    earlier = _changes(seen[:cut], prices)
    later = [cut + day for day in _changes(seen[cut:], prices)]
    arrived = before[last, new] <= RARE * (before[last, new] + before[last, old])
    gone = after[last, old] <= RARE * (after[last, old] + after[last, new])
    traded = np.flatnonzero(seen.any(axis=1))
    if prices[new] > prices[old]:
        changed = arrived and (gone or cut - traded[0] >= LASTING)
    else:
        changed = gone and traded[-1] - last >= LASTING
    return [*earlier, *([cut] if changed else []), *later]
