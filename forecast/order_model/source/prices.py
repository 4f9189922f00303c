"""One model of price. Paid = list price ÷ tax × outlet's tier × channel's markup × the rest.

The rest is add-ons and discounts, which carry over to a new price as a proportion.
"""

from dataclasses import field, replace

import numpy as np
import pandas as pd

from forecast.arrays import Array, ratio
from forecast.frozen import frozen
from forecast.order_model.source.channels import kind_of
from forecast.order_model.source.price_history import EVIDENCE, PriceHistory
from forecast.records.basics import CENT, InputError, Note
from forecast.records.city import City
from forecast.records.log import Log

OFTEN = 0.1  # of an item's lines, for a price to be one that a menu might show
AS_COMMON = 0.85  # as the commonest price, for a lower one to be taken as the plain dish's
LISTED = 0.3  # of the lines, that must be at a list price for outlets to have tiers
ROUNDS = 40  # at most, of fitting tiers and markups in turn
ROUNDING = 0.004  # by which a menu's price may differ from the price before tax, plus the tax


@frozen
class ListPrices:
    """Arrays are over items, and before tax. NaN is an item with no clear price."""

    base: Array  # of the plain dish, at the counter, on average over the outlets that sold it
    low: Array  # the least and the most that were often paid there
    high: Array
    tier: Array  # of those outlets, on average
    markup: Array  # of the channels that it was sold through, on average
    outlet_tiers: Array = field(default_factory=lambda: np.ones(1))

    @classmethod
    def certain(cls, prices: Array) -> "ListPrices":
        return cls(prices, prices, prices, np.ones(len(prices)), np.ones(len(prices)))

    def take(self, items: Array) -> "ListPrices":
        of_items = (name for name in vars(self) if name != "outlet_tiers")
        return replace(self, **{name: getattr(self, name)[items] for name in of_items})


def list_prices(history: PriceHistory) -> ListPrices:
    log, pairs, items = history.sample, history.prices, len(history.sample.items)
    lines = history.current & (pairs.price > 0)[pairs.of_line]
    if log.plain is not None:
        has_plain = np.bincount(log.item, lines & log.plain, items) >= EVIDENCE
        lines &= log.plain | ~has_plain[log.item]
    outlet, channel = (
        log.tickets.on_lines(own.codes)[lines] if own else np.zeros(lines.sum(), int)
        for own in (log.outlet, log.channel)
    )
    outlets, channels = (len(own.names) if own else 1 for own in (log.outlet, log.channel))
    keys = (pairs.of_line[lines] * channels + channel) * outlets + outlet
    keys, count = np.unique(keys, return_counts=True)
    pair, channel, outlet = np.unravel_index(keys, (len(pairs.item), channels, outlets))
    item, price = pairs.item[pair], pairs.price[pair]

    # An outlet's own price counts where its lines show one, and else that of all the outlets.
    pooled = _commonest(item * channels + channel, price, count, 1)
    cell = (item * channels + channel) * outlets + outlet
    own = _commonest(cell, price, count, EVIDENCE)
    base, low, high = np.where(np.isnan(own), pooled, own)
    at_list = count[price == base].sum() / max(count.sum(), 1)
    _, first, cell = np.unique(cell, return_index=True, return_inverse=True)
    item, channel, outlet = item[first], channel[first], outlet[first]
    base, low, high = base[first], low[first], high[first]
    count, base = np.bincount(cell, count, len(first)) * ~np.isnan(base), np.nan_to_num(base)

    def mean(values: Array, by: Array, size: int, weights: Array = count) -> Array:
        sums = np.bincount(by, np.nan_to_num(values) * weights, size)
        return ratio(sums, np.bincount(by, weights, size), np.nan)

    tiers, markups = np.ones(outlets), np.ones(channels)
    for _ in range(ROUNDS if outlets * channels > 1 else 0):
        of_item = mean(base / tiers[outlet] / markups[channel], item, items)
        plain = np.nan_to_num(of_item, nan=1)[item]
        earlier = tiers
        tiers = np.nan_to_num(mean(base / plain / markups[channel], outlet, outlets), nan=1)
        markups = np.nan_to_num(mean(base / plain / tiers[outlet], channel, channels), nan=1)
        if np.allclose(tiers, earlier, 0, 1e-12) and outlets > 1:
            break
    if at_list < LISTED:  # the items are no dishes, but kinds of them
        tiers = np.ones(outlets)
    counter = _counter(log, np.bincount(channel, count, channels))
    at_counter = np.bincount(item, count * (channel == counter), items) > 0
    weights = count * ((channel == counter) | ~at_counter[item])
    markup = markups[channel] / markups[counter]
    listed, least, most = (mean(own / markup, item, items, weights) for own in (base, low, high))
    tier, marked_up = mean(tiers[outlet], item, items, weights), mean(base, item, items) / listed
    tier, marked_up = np.nan_to_num([tier, marked_up], nan=1)
    return ListPrices(listed, least, most, tier, marked_up, tiers)


def _counter(log: Log, lines: Array) -> int:
    """The channel whose prices a menu shows: the busiest that is not delivery."""
    names = log.channel.names if log.channel else ("",)
    merits = [(n > 0, kind_of(name) != "delivery", n) for name, n in zip(names, lines, strict=True)]
    return merits.index(max(merits))


def _commonest(cell: Array, price: Array, count: Array, fewest: int) -> Array:
    """For each row, its cell's commonest price, and the least and most that it often charges."""
    cell, (level, prices) = pd.factorize(cell)[0], pd.factorize(price)
    pair = pd.factorize(cell * len(prices) + level)[0]
    lines = np.bincount(pair, count)[pair]
    all_lines = np.bincount(cell, count)
    most = np.zeros(len(cell))
    np.maximum.at(most, cell, lines)
    most, all_lines = most[cell], all_lines[cell]
    stands_out = (most >= EVIDENCE) & (most >= 2 * OFTEN * all_lines)
    is_clear = (most >= fewest) & (stands_out | (2 * most > all_lines))

    def among(rows: Array, pick: np.ufunc) -> Array:
        found = np.full(len(cell), np.nan)
        pick.at(found, cell[rows & is_clear], price[rows & is_clear])
        return found[cell]

    often, commonest = lines >= OFTEN * all_lines, among(lines >= AS_COMMON * most, np.fmin)
    return np.array([commonest, among(often, np.fmin), among(often, np.fmax)])


def menu_tax(
    city: City, menu: Array, before_tax: Array, rates: Array
) -> tuple[Array | None, list[Note]]:
    """Each item's price on this city's menu ÷ its price before tax; None if nothing shows it.

    Tax is stated, or shown by most items, or asked about. `menu` is NaN for an item not on it.
    """
    if stated := city.plan.get("sales_tax"):
        return np.full(len(menu), 1 + stated.value), []
    taxed = (before_tax > 0) & (menu > 0) & (rates > 0)
    if not taxed.any():
        return None, []
    with_tax = np.isclose(menu, before_tax * (1 + rates), rtol=ROUNDING, atol=CENT)
    if with_tax[taxed].mean() > 0.5:
        text = (
            f"{city.title}'s prices are those paid with tax, so they were taken to include tax. If "
            "they are a rise, set sales_tax to 0 in its plan."
        )
        return np.where(with_tax, ratio(menu, before_tax, 1 + rates), 1 + rates), [Note(text)]
    if np.median(menu[taxed] / before_tax[taxed] - 1 - rates[taxed] / 2) > 0:
        rate = f"{100 * np.median(rates[taxed]):.3g}%"
        raise InputError(
            f"{city.title}'s menu is dearer than the prices before tax in the orders, which bear "
            f"{rate} of tax. If the menu includes tax, set sales_tax to {rate} in {city.title}'s "
            "plan. If it does not, set it to 0."
        )
    return np.ones(len(menu)), []
