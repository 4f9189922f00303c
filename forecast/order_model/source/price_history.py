"""Follow each item's price through time, and bring older lines to its latest level.

A price list is one item in one channel at one outlet. Its days are cut into spells where its price
steps, and a step counts only if cheap, middling and dear lines all moved. So a change in add-ons,
in channels or in outlets is no change in price.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from forecast.arrays import Array, by_blocks, compact, ratio, sum_by
from forecast.frozen import frozen
from forecast.order_model.source.spells import EVIDENCE, SETTLED, Spells
from forecast.records.log import Labels, Log
from forecast.records.tickets import Tickets

OWN_LIST = 40  # lines from which an outlet's price is followed apart from the other small ones'
ENOUGH = 300_000  # lines, that show all of the prices that matter
GRAIN = 1000  # prices are compared to a thousandth


@frozen
class Prices:
    """The distinct pairs of an item and a price for one unit. A price of 0 is no sale."""

    of_line: Array
    item: Array
    price: Array

    @classmethod
    def of(cls, log: Log) -> "Prices":
        price = np.maximum(ratio(log.gross, log.units), 0)
        level, levels = pd.factorize(np.rint(price * GRAIN))
        of_line, pairs = pd.factorize(log.item * np.int64(len(levels)) + level)
        exact = np.zeros(len(pairs))
        np.maximum.at(exact, of_line, price)
        return cls(of_line, pairs // len(levels), exact)


@frozen
class PriceHistory:
    sample: Log  # that it was learned from
    prices: Prices  # of that
    repriced: Log  # the whole log at the latest prices; or that log itself, if none changed
    current: Array  # the sample's lines that were sold at today's regular prices
    otherwise: Array  # each item's factor if the log's last price is read the other way


def price_history(whole: Log) -> PriceHistory:
    log = _sample(whole)
    prices, items = Prices.of(log), len(log.items)
    lines = np.bincount(prices.of_line) * (prices.price > 0)
    commonest = np.zeros(items, np.int64)
    np.maximum.at(commonest, prices.item, lines)
    varies = np.bincount(prices.item, lines, items) - commonest >= EVIDENCE
    unchanged = PriceHistory(log, prices, whole, np.ones(len(log.item), bool), np.ones(items))
    if log.day is None or whole.day is None or not log.itemised or not varies.any():
        return unchanged

    rows = np.flatnonzero((varies[prices.item] & (prices.price > 0))[prices.of_line])
    first, span = int(whole.day.min()), int(np.ptp(whole.day)) + 1
    day, item = log.tickets.on_lines(log.day - first)[rows].astype(np.int64), log.item[rows]
    levels, level = np.unique(prices.price, return_inverse=True)
    lists = _PriceLists.of(log, rows)
    series, level = lists.numbers(log, rows), level[prices.of_line[rows]]
    spells = Spells.of(series * span + day, level, levels, span)
    starts, (factor, temporary, otherwise) = spells.first, spells.judged()
    if (factor == 1).all() and not temporary.any() and (otherwise == 1).all():
        return unchanged

    spell_on = _spell_on(starts, span)
    spell = spell_on[series * span + day]
    later = _since_closed(factor[spell], series, item, day)[starts // span]
    to_latest = np.append(factor * later, 1)  # the last is for the lines that are on no list
    of_line = to_latest[spell]
    current, money = unchanged.current.copy(), log.gross[rows] * of_line
    current[rows] = (of_line == 1) & ~temporary[spell]
    other = np.bincount(item, money * otherwise[spell], items)
    other = ratio(other, np.bincount(item, money, items), 1)
    if (factor == 1).all():
        return replace(unchanged, current=current, otherwise=other)
    days = whole.day - first

    def of_block(lines: slice) -> Array:
        day = days.take(whole.tickets.of_line[lines])
        return to_latest.take(spell_on.take(lists.numbers(whole, lines) * span + day))

    repriced = whole.repriced(by_blocks(of_block, len(whole.item)))
    return PriceHistory(log, prices, repriced, current, other)


def _spell_on(starts: Array, span: int) -> Array:
    """The spell in force on each list × span + day. After the last list comes one spell more."""
    series = starts // span
    begins = np.where(np.diff(series, prepend=-1) > 0, series * span, starts)
    lengths = np.append(np.diff(begins, append=(series[-1] + 1) * span), span)
    return np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)


def _sample(log: Log) -> Log:
    """All the lines of a rare item, and enough of the others'. Each line is a ticket of its own."""
    if len(log.item) <= ENOUGH:
        return log
    sold = sum_by(log.item, None, len(log.items))
    fewest = np.sort(sold)
    most = np.interp(ENOUGH, np.cumsum(fewest) + fewest * np.arange(len(sold))[::-1], fewest)
    chance = np.minimum(max(most, OWN_LIST) / np.maximum(sold, 1), 1).astype(np.float32)
    luck = np.random.default_rng(0).random(len(log.item), np.float32)
    lines = np.flatnonzero(by_blocks(lambda own: luck[own] < chance.take(log.item[own]), len(luck)))
    tickets = log.tickets.of_line[lines]
    parts: dict[str, Any] = {"tickets": Tickets(np.arange(len(lines) + 1))}
    for name in ("item", "units", "gross", "net", "plain", "time", "outlet", "channel"):
        if isinstance(own := getattr(log, name), Labels):
            parts[name] = replace(own, codes=own.codes[tickets])
        elif own is not None:
            parts[name] = own[tickets if name == "time" else lines]
    return replace(log, **parts)


@frozen
class _PriceLists:
    number: Array  # by item, channel and outlet; one past the last for a price that is not followed

    @classmethod
    def of(cls, log: Log, rows: Array) -> "_PriceLists":
        """An outlet with few lines of an item shares a list with the other such outlets."""
        cells, shape = _cells(log, rows)
        lines = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
        own, cell = lines >= OWN_LIST, np.arange(lines.size).reshape(shape)
        shared = np.where(own, lines.size, cell).min(axis=2, keepdims=True)
        is_followed = own | ((lines * ~own).sum(axis=2, keepdims=True) > 0)
        lists = np.where(is_followed, np.where(own, cell, shared), lines.size)
        return cls(compact(lists.ravel(), lines.size + 1)[1].astype(np.int64))

    def numbers(self, log: Log, lines: Array | slice) -> Array:
        return self.number.take(_cells(log, lines)[0])


def _cells(log: Log, lines: Array | slice) -> tuple[Array, list[int]]:
    """Each line's place in a table of items × channels × outlets, and that table's shape."""
    cells, shape = log.item[lines].astype(np.int64), [len(log.items)]
    for labels in (log.channel, log.outlet):
        shape.append(len(labels.names) if labels else 1)
        if labels:
            cells *= len(labels.names)
            cells += labels.codes.take(log.tickets.of_line[lines])
    return cells, shape


def _since_closed(factor: Array, series: Array, item: Array, day: Array) -> Array:
    """For each list. One that ended early missed later changes, and takes its item's others'."""
    last, of_list = np.zeros((2, series.max() + 1), np.int64)
    np.maximum.at(last, series, day)
    of_list[series], weeks = item, int(day.max()) // 7 + 1
    has_ended = last < day.max() - SETTLED
    live, size = ~has_ended[series], (int(item.max()) + 1) * weeks
    cell = (item.astype(np.int64) * weeks + day // 7)[live]
    since = ratio(np.bincount(cell, factor[live], size), np.bincount(cell, minlength=size), 1)
    return np.where(has_ended, since[of_list * weeks + last // 7], 1)
