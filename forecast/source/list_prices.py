"""The price that a menu would show for each item, judged by what was paid for it."""

import re
from dataclasses import dataclass

import numpy as np

from forecast.arrays import Array, ratio
from forecast.model import CENT, HALF_CENT, Labels, Log
from forecast.source.price_history import EVIDENCE, PriceHistory

LEVELS = 8  # an item's commonest prices, among which its list price is sought
OFTEN = 0.1  # of an item's lines
NEARLY_ALL = 0.9
DELIVERY = re.compile(
    "deliver|zomato|swiggy|uber|doordash|grubhub|just "
    "?eat|rappi|ifood|glovo|wolt|grab|gofood|talabat"
    "|domicilio|livraison|liefer|entrega",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class ListPrices:
    """Arrays are over items, and NaN where there is no such price."""

    usual: Array  # what most lines were sold at, in each outlet; else the lowest
    lowest: Array  # what add-ons and sizes would have been added to
    commonest: Array
    often: Array  # items × levels

    @classmethod
    def certain(cls, prices: Array) -> "ListPrices":
        return cls(prices, prices, prices, prices[:, None])

    def take(self, items: Array) -> "ListPrices":
        return ListPrices(*(values[items] for values in vars(self).values()))

    def times(self, factor: Array) -> "ListPrices":
        return ListPrices(*((values.T * factor).T for values in vars(self).values()))

    @property
    def unclear(self) -> Array:
        """No price has most of the lines: the others may be add-ons, or discounts."""
        return (self.usual == self.lowest) & (self.usual < self.commonest)

    def other_than(self, behind: Array) -> Array:
        """The price that a listed one may have taken the place of instead."""
        return np.where(self.unclear, self.lowest + self.commonest - behind, self.usual)

    def behind(self, listed: Array) -> Array:
        """The price that a listed one takes the place of: itself, if it is what is charged now."""
        behind = np.where(self.unclear & (listed >= self.commonest), self.commonest, self.usual)
        return np.where(same(listed, self.lowest) | same(listed, self.commonest), listed, behind)


def same(one: Array, other: Array) -> Array:
    return np.abs(one - other) <= HALF_CENT


def list_prices(log: Log, history: PriceHistory) -> ListPrices:
    pairs, items = history.prices, len(log.items)
    lines = np.bincount(pairs.of_line, history.current, len(pairs.item)) * (pairs.price > 0)
    varies = np.bincount(pairs.item, lines > 0, items).max() > 1
    if varies and log.channel:  # a menu shows the prices in the house
        in_house = np.array([not DELIVERY.search(name) for name in log.channel.names])
        kept = log.on_lines(in_house[log.channel.codes])
        kept = kept if history.current is None else kept & history.current
        own = np.bincount(pairs.of_line, kept, len(lines)) * (pairs.price > 0)
        lines = np.where(np.bincount(pairs.item, own, items)[pairs.item] > 0, own, lines)

    order = np.lexsort((pairs.price, -lines, pairs.item))
    item = pairs.item[order]
    rank = np.arange(len(order)) - np.searchsorted(item, item)
    top = (rank < LEVELS) & (lines[order] > 0)
    price, count = np.full((items, LEVELS), np.nan), np.zeros((items, LEVELS))
    price[item[top], rank[top]], count[item[top], rank[top]] = (
        pairs.price[order][top],
        lines[order][top],
    )
    share = ratio(count, np.bincount(pairs.item, lines, items)[:, None])
    majority = share[:, 0] > 0.5
    listed = majority | ((share.sum(axis=1) >= 0.8) & (count[:, 0] >= EVIDENCE))
    plain = (count >= EVIDENCE) & (share >= 0.01) & (price >= price[:, :1] / 2)
    plain[:, 0] = True
    lowest = np.where(listed, np.where(plain, price, np.inf).min(axis=1), np.nan)
    commonest = np.where(listed, price[:, 0], np.nan)
    often = np.where(share >= OFTEN, price, np.nan)
    usual = np.where(majority, commonest, lowest)
    if log.outlet and not majority.all():
        by_outlet = _by_outlet(log, log.outlet, history, ~majority[log.item])
        usual = np.where(np.isnan(by_outlet), usual, by_outlet)
    return ListPrices(usual, lowest, commonest, often)


def _by_outlet(log: Log, outlet: Labels, history: PriceHistory, lines: Array) -> Array:
    """The mean of the outlets' own prices, for the items that have a clear one in each."""
    pairs, outlets = history.prices, len(outlet.names)
    lines = lines if history.current is None else lines & history.current
    keys, count = np.unique(
        pairs.of_line[lines] * outlets + log.on_lines(outlet.codes)[lines], return_counts=True
    )
    item, price = pairs.item[keys // outlets], pairs.price[keys // outlets]
    cell = np.unique(item * outlets + keys % outlets, return_inverse=True)[1]
    clear = count * (count > np.bincount(cell, count)[cell] / 2) * (count > 1) * (price > 0)
    kept, money, sold = (
        np.bincount(item, v, len(log.items)) for v in (clear, clear * price, count)
    )
    return np.where(kept > sold / 2, ratio(money, kept), np.nan)


def tax_in_menu(prices: ListPrices, menu: Array, rates: Array) -> Array | None:
    """Menu price ÷ price before tax, if the log's tax explains nearly every listed price."""
    taxed = (prices.usual > 0) & (menu > 0) & (rates > 0)
    with_tax = 1 + rates
    explained = np.zeros(len(menu), bool)
    for price in (prices.lowest, prices.commonest):
        fits = np.isclose(menu, price * (1 + rates), rtol=0.004, atol=CENT) & ~same(menu, price)
        with_tax, explained = np.where(fits, ratio(menu, price), with_tax), explained | fits
    return with_tax if taxed.any() and explained[taxed].mean() >= NEARLY_ALL else None
