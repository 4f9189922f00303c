"""Follow each item's price through time, and bring older lines to its latest level.

A price list is one item in one channel at one outlet. Its days are cut into spells where its price
steps, and a step counts only if cheap, middling and dear lines all moved. So a change in add-ons,
in channels or in outlets is no change in price.
"""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from forecast.arrays import Array, ratio
from forecast.engine.change_points import spells
from forecast.records.log import Log

EVIDENCE = 3  # lines that a price needs, and days that a rise needs
OWN_LIST = 40  # lines from which an outlet's price is followed apart from the other small ones'
LASTING = 14  # days; a lower price that is briefer is a promotion
SETTLED = 56  # days after which a lower price is no longer in doubt
SEASON = 90  # days; a price that goes back within these was temporary
MOVED = 0.005  # a smaller step, on the log scale, is rounding
GRAIN = 1000  # prices are compared to a thousandth


@dataclass(frozen=True, eq=False)
class Prices:
    """The distinct pairs of an item and a price for one unit. A price of 0 is no sale."""

    of_line: Array
    item: Array
    price: Array

    @classmethod
    def of(cls, log: Log) -> "Prices":
        with np.errstate(divide="ignore", invalid="ignore"):
            price = log.gross / log.units
        price *= GRAIN
        price[~((price > 0) & (price < 2**46))] = 0
        keys = np.rint(price, out=price).astype(np.int64)
        del price
        keys <<= 16
        keys |= log.item
        of_line, distinct = pd.factorize(keys, size_hint=1024)
        return cls(of_line, distinct & 0xFFFF, (distinct >> 16) / GRAIN)


@dataclass(frozen=True, eq=False)
class PriceHistory:
    prices: Prices
    factor: Array | None  # brings each line to the latest level; None if no price changed
    current: Array  # the lines sold at today's regular prices
    otherwise: Array  # each item's factor if the log's last price is read the other way

    def applied_to(self, log: Log) -> Log:
        if self.factor is None:
            return log
        return replace(log, net=log.net * self.factor, gross=log.gross * self.factor)


class _Spell(NamedTuple):
    number: int
    series: int
    first: int
    last: int
    days: int
    lines: int
    low: float
    median: float
    high: float
    mean: float
    error: float


def price_history(log: Log) -> PriceHistory:
    prices, items = Prices.of(log), len(log.items)
    lines = np.bincount(prices.of_line) * (prices.price > 0)
    commonest = np.zeros(items, np.int64)
    np.maximum.at(commonest, prices.item, lines)
    varies = np.bincount(prices.item, lines, items) - commonest >= EVIDENCE
    unchanged = PriceHistory(prices, None, np.ones(len(log.item), bool), np.ones(items))
    if log.day is None or not log.itemised or not varies.any():
        return unchanged

    rows = np.flatnonzero((varies[prices.item] & (prices.price > 0))[prices.of_line])
    day = log.on_lines(log.day - log.day.min())[rows].astype(np.int64)
    levels, level = np.unique(prices.price, return_inverse=True)
    series, level = _price_lists(log, rows), level[prices.of_line[rows]]
    span = int(day.max()) + 1
    found, starts = _spells(series * span + day, level, levels, span)
    factor, temporary, otherwise = (
        np.ones(len(starts)),
        np.zeros(len(starts), bool),
        np.ones(len(starts)),
    )
    for _, own in groupby(found, lambda spell: spell.series):
        _judge(list(own), factor, temporary, otherwise)
    if (factor == 1).all() and not temporary.any() and (otherwise == 1).all():
        return unchanged

    spell, item = np.searchsorted(starts, series * span + day, "right") - 1, log.item[rows]
    of_line, current = np.ones(len(log.item)), np.ones(len(log.item), bool)
    of_line[rows] = _with_closed_lists(factor[spell], series, item, day)
    current[rows] = (of_line[rows] == 1) & ~temporary[spell]
    money = log.gross[rows] * of_line[rows]
    other = ratio(
        np.bincount(item, money * otherwise[spell], items), np.bincount(item, money, items), 1
    )
    return PriceHistory(prices, of_line if (factor != 1).any() else None, current, other)


def _price_lists(log: Log, rows: Array) -> Array:
    series = log.item[rows].astype(np.int64)
    if log.channel:
        series = series * len(log.channel.names) + log.on_lines(log.channel.codes)[rows]
    if log.outlet:
        pooled = series * (len(log.outlet.names) + 1)
        own = pooled + log.on_lines(log.outlet.codes)[rows] + 1
        codes = pd.factorize(own)[0]
        series = np.where(np.bincount(codes)[codes] >= OWN_LIST, own, pooled)
    return pd.factorize(series, sort=True)[0]


def _spells(when: Array, level: Array, levels: Array, span: int) -> tuple[list[_Spell], Array]:
    """The spells of the lists that have several, and every spell's first list × span + day."""
    when, level = np.divmod(np.sort(when * len(levels) + level), len(levels))
    first = np.flatnonzero(np.diff(when, prepend=-1))
    lines, days = np.diff(first, append=len(when)), when[first]
    opens = np.diff(days // span, prepend=-1) > 0
    new = spells(np.log(levels[level[first + (lines - 1) // 2]]), opens)

    spell, begins = np.repeat(np.cumsum(new) - 1, lines), np.flatnonzero(new)
    series, ends = days[begins] // span, np.append(begins[1:], len(days))
    several = np.bincount(series)[series] > 1
    kept = several[spell]
    spell, level = np.divmod(np.sort(spell[kept] * len(levels) + level[kept]), len(levels))
    price, at = levels[level], np.flatnonzero(np.diff(spell, prepend=-1))
    if not len(at):
        return [], days[begins]
    count = np.diff(at, append=len(spell))
    mean = np.add.reduceat(price, at) / count
    variance = np.maximum(np.add.reduceat(price**2, at) / count / mean**2 - 1, 0)
    columns = (
        *(
            c[several]
            for c in (np.arange(len(series)), series, days[begins], days[ends - 1], ends - begins)
        ),
        count,
        *(price[at + (share * count).astype(int)] for share in (0.3, 0.5, 0.7)),
        mean,
        np.sqrt(variance / count),
    )
    return list(map(_Spell, *(column.tolist() for column in columns))), days[begins]


def _step(old: _Spell, new: _Spell) -> int:
    """1 for a rise, -1 for a cut, and 0 if the price did not move."""
    moves = (new.low / old.low, new.median / old.median, new.high / old.high)
    if min(old.lines, new.lines) < EVIDENCE:
        return 0
    return 1 if min(moves) > 1 + MOVED else -1 if max(moves) < 1 - MOVED else 0


def _rise(old: _Spell, new: _Spell) -> float:
    """By medians, which are exact for a plain price, unless the means clearly say otherwise."""
    by_median, by_mean = new.median / old.median, new.mean / old.mean
    agree = abs(by_median / by_mean - 1) <= 2 * (old.error + new.error) and old.low == old.high
    return by_median if agree else by_mean


def _judge(own: list[_Spell], factor: Array, temporary: Array, otherwise: Array) -> None:
    """Fill in one list's spells. A temporary price stays in the log, as a discount would."""
    regular, before, bases, end = own[0], own[0], [], own[-1]
    for number, spell in enumerate(own):
        if step := _step(regular, spell):
            soon = (later for later in own[number + 1 :] if later.first - spell.first <= SEASON)
            lasted = end.last - own[number - 1].last
            brief = (
                lasted < LASTING
                if step < 0
                else end is spell and spell.days < min(EVIDENCE, regular.days)
            )
            if brief or any(_step(regular, later) != step for later in soon):
                temporary[spell.number] = True
            else:
                before, regular = regular, spell
        bases.append(regular)
    other, lasted = 1.0, end.last - regular.first + 1
    if temporary[end.number] and end.days >= EVIDENCE:
        other = _rise(regular, end)
    elif before is not regular and lasted < (SETTLED if before.mean > regular.mean else LASTING):
        other = _rise(regular, before)
    for spell, basis in zip(own, bases, strict=True):
        factor[spell.number] = 1 if basis is regular else _rise(basis, regular)
        otherwise[spell.number] = other


def _with_closed_lists(factor: Array, series: Array, item: Array, day: Array) -> Array:
    """A list that ended early missed the later changes, so it takes those of the item's others."""
    last = np.zeros(series.max() + 1, np.int64)
    np.maximum.at(last, series, day)
    ended = (last < day.max() - SETTLED)[series]
    weeks = int(day.max()) // 7 + 1
    cell = item.astype(np.int64) * weeks
    if not ended.any():
        return factor
    live, size = (cell + day // 7)[~ended], int(cell.max()) + weeks
    since = ratio(np.bincount(live, factor[~ended], size), np.bincount(live, minlength=size), 1)
    factor[ended] *= since[(cell + last[series] // 7)[ended]]
    return factor
