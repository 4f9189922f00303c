"""The existing city, made ready once for any number of targets."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from forecast import progress
from forecast.arrays import Array, ratio
from forecast.engine.baskets import Baskets
from forecast.engine.order_value import order_parts
from forecast.engine.variances import Thumb, rule_of_thumb
from forecast.model import DAY, City, InputError, Log, MenuItem, Note, Takings, other_way_round
from forecast.names import counted, key, listed
from forecast.source.cleaning import cleaned
from forecast.source.items import ItemTotals, from_tables, mix_disagrees
from forecast.source.list_prices import ListPrices, list_prices, same, tax_in_menu
from forecast.source.price_history import PriceHistory, price_history
from forecast.source.recent import recent_days
from forecast.source.takings import (
    as_one_period,
    as_summary,
    at_todays_prices,
    by_day,
    joined,
    orders_per_day,
    without_strays,
)


@dataclass(frozen=True, eq=False)
class Orders:
    whole: Log  # as logged, but for absurd orders and free lines
    repriced: Log  # the same, at today's prices
    log: Log  # its recent part, which the forecast starts from
    baskets: Baskets  # of that

    @cached_property
    def days(self) -> Array | None:
        return None if self.log.day is None else self.log.day[self.baskets.tickets]


@dataclass(frozen=True, eq=False, repr=False)
class Source:
    """Arrays are over the items sold. Prices are as a menu would show them."""

    city: City
    items: ItemTotals
    orders: Orders | None
    items_per_order: float  # as recorded
    revenue_per_order: float
    prices: ListPrices  # what the items' money goes with
    price_today: Array  # the menu's, where it differs
    with_tax: Array  # menu price ÷ price before tax: 1 unless the menus include tax
    notes: tuple[Note, ...] = ()
    free: dict[str, float] = field(default_factory=dict)  # their units for each order
    record_notes: tuple[Note, ...] = ()  # those of its notes that bear on sales through time
    retired: dict[str, MenuItem] = field(default_factory=dict)  # sold only before the recent part

    def __repr__(self) -> str:
        return f"<Source {self.name}: {counted(len(self.items.names), 'item')}>"

    @property
    def name(self) -> str:
        return self.city.title

    @property
    def counts_orders(self) -> bool:
        """If not, an order stands for one unit of money, and is never shown."""
        takings = self.city.takings
        return bool(self.orders or self.items.itemised or (takings and takings.revenue_per_order))

    @cached_property
    def takings(self) -> Takings | None:
        """Sales by period, as they were."""
        return joined(self.city.takings, by_day(self.orders.whole) if self.orders else None)

    @cached_property
    def takings_today(self) -> Takings | None:
        """The same at today's prices, where the log shows how they changed."""
        if self.takings and (self.city.takings or not self.items.itemised):
            return at_todays_prices(self.takings)
        if not self.orders or self.orders.repriced is self.orders.whole:
            return self.takings
        return by_day(self.orders.repriced)

    @property
    def orders_per_day(self) -> float | None:
        return orders_per_day(self.takings)

    @cached_property
    def logged_shares(self) -> dict[str, float]:
        """Of all the units that were read, by item's key."""
        log = self.city.log
        names, units = (
            (log.items, np.bincount(log.item, log.units))
            if log
            else (self.items.names, self.items.sold)
        )
        return dict(zip(map(key, names), units / units.sum(), strict=True))

    @cached_property
    def recent_size(self) -> float:
        return self.orders.log.items_per_order if self.orders else self.items_per_order

    @cached_property
    def one_item_an_order(self) -> bool:
        return (
            bool(np.all(self.orders.baskets.sizes == 1)) if self.orders else self.recent_size == 1
        )

    @cached_property
    def parts(self) -> Array:
        """The part of an order that one unit of each item makes."""
        if self.orders:
            return order_parts(self.orders.baskets.units, self.items.paid)
        return np.full(len(self.items.names), 1 / self.recent_size)

    @cached_property
    def realisation(self) -> float:
        """Net sales for each unit of menu price, after discounts, add-ons and refunds."""
        listed_sales = self.items.sold @ self.prices.usual
        return float(self.items.sold @ self.items.paid / listed_sales) if listed_sales else 1.0

    @cached_property
    def rule_of_thumb(self) -> Thumb:
        if self.orders and self.orders.log.numbered:
            return rule_of_thumb(self.orders.baskets, self.items.itemised)
        return Thumb.unknown(self.items.shares, self.items.paid, self.items.sizes_known)


def prepare(city: City, for_orders: bool = True) -> Source:
    """Unless it is `for_orders`, sales through time are enough."""
    totals, notes = without_strays(city.takings) if city.takings else (None, [])
    source = _prepared(replace(city, takings=totals) if notes else city, for_orders)
    return replace(
        source, notes=(*notes, *source.notes), record_notes=(*notes, *source.record_notes)
    )


def _prepared(city: City, for_orders: bool) -> Source:
    progress.doing(f"Pricing {city.title}'s orders")
    if city.log and city.log.summed:
        city = as_summary(city, city.log)
    if city.log and (
        city.log.itemised or not for_orders or not any(mix.of_sales for mix in city.mixes)
    ):
        return _from_log(city, city.log)
    if city.log:  # bills give the size of an order, and the summary what is in it
        city = replace(
            city, takings=joined(city.takings, by_day(city.log) or as_one_period(city.log))
        )
    items, size, notes = from_tables(city, for_orders)
    value, prices = float(size * items.shares @ items.logged), items.list_price
    return Source(
        city,
        items,
        None,
        size,
        value,
        ListPrices.certain(prices),
        prices,
        np.ones(len(prices)),
        notes,
    )


def _from_log(city: City, log: Log) -> Source:
    if not log.orders or log.net_sales <= 0:
        raise InputError(f"{city.title}'s log has no net sales to forecast from. Check the export.")
    clean = cleaned(log)
    whole, notes = clean.log, list(clean.notes)
    history = price_history(whole)
    if whole.date_question and _day_order_matters(whole, history):
        raise InputError(whole.date_question)
    repriced = whole
    if history.factor is not None:
        repriced = replace(
            whole, net=whole.net * history.factor, gross=whole.gross * history.factor
        )
    on_menu = [city.menu.get(key(name)) for name in whole.items]
    days, why = recent_days(whole, repriced.net, np.array([bool(m and m.price) for m in on_menu]))
    recent, logged = repriced, whole
    if days and whole.day is not None:
        kept = whole.day > whole.day.max() - days
        recent, logged = repriced.take(kept), whole.take(kept)
        notes.append(
            Note(f"The forecast starts from the last {counted(days // 7, 'week')}, since {why}.")
        )

    baskets = Baskets.of(recent.starts, recent.item, recent.units, recent.net)
    names = tuple(recent.items[i] for i in baskets.items)
    number = {name: index for index, name in enumerate(whole.items)}
    sold = np.array([number[name] for name in names])
    as_logged = baskets.paid
    if history.factor is not None:
        as_logged = Baskets.of(logged.starts, logged.item, logged.units, logged.net).paid
    every_price = list_prices(whole, history)
    items = ItemTotals(
        names=names,
        categories=tuple(((m := on_menu[i]) and m.category) or whole.categories[i] for i in sold),
        sold=baskets.sold,
        paid=baskets.paid,
        logged=as_logged,
        otherwise=history.otherwise[sold],
        list_price=np.array(
            [m.price if (m := on_menu[i]) and not m.average else None for i in sold], float
        ),
        tax_rates=whole.tax_rates[sold],
        itemised=whole.itemised,
    )
    prices, with_tax = _beside_menu(every_price.take(sold), items)
    today = np.where(np.isnan(items.list_price), prices.usual, items.list_price)
    notes += [
        *_price_notes(city.title, items, prices.usual, today, with_tax),
        *mix_disagrees(city, items),
    ]
    return Source(
        city,
        items,
        Orders(whole, repriced, recent, baskets),
        whole.items_per_order,
        whole.revenue_per_order,
        prices,
        today,
        with_tax,
        tuple(notes),
        clean.free,
        tuple(note for note in clean.notes if note.warning),
        _retired(repriced, names) if days else {},
    )


def _beside_menu(prices: ListPrices, items: ItemTotals) -> tuple[ListPrices, Array]:
    """The log's prices as the source's own menu shows them, and the tax that is in them."""
    menu, with_tax = items.list_price, tax_in_menu(prices, items.list_price, items.tax_rates)
    with_tax = np.ones(len(menu)) if with_tax is None else with_tax
    prices = prices.times(with_tax)
    behind = np.where(same(prices.often, menu[:, None]).any(axis=1), menu, prices.behind(menu))
    usual = np.where(np.isnan(behind), menu, behind)
    usual = np.where(np.isnan(usual), np.maximum(items.paid, 0) * with_tax, usual)
    settled = ~np.isnan(menu) | np.isnan(prices.usual)
    lowest, commonest = (np.where(settled, usual, p) for p in (prices.lowest, prices.commonest))
    return ListPrices(usual, lowest, commonest, prices.often), with_tax


def _price_notes(
    city: str, items: ItemTotals, price: Array, today: Array, with_tax: Array
) -> list[Note]:
    def moves(old: Array, new: Array, which: Array) -> str:
        largest = sorted(
            np.flatnonzero(which & (old.round(2) != new.round(2))),
            key=lambda i: -abs(new[i] - old[i]) * items.sold[i],
        )
        return listed((f"{items.names[i]} from {old[i]:,.2f} to {new[i]:,.2f}" for i in largest), 3)

    def matters(factor: Array) -> bool:
        return bool(abs(np.average(factor, weights=np.abs(items.sold * items.paid)) - 1) > 0.01)

    notes = []
    if (changed := np.abs(items.paid - items.logged) > 1e-9).any():
        names = listed((items.names[i] for i in np.argsort(-items.sold) if changed[i]), 3)
        notes.append(Note(f"Prices changed during the log ({names}). The latest are used."))
    if (unsure := items.otherwise != 1).any():
        text = (
            f"{city}'s log ends in prices that may be a promotion, or may last. The range spans "
            f"both readings ({moves(price, price * items.otherwise, unsure)}). A menu beside the "
            f"log settles it."
        )
        notes += [Note(text, matters(items.otherwise))] * bool(
            np.isnan(items.list_price[unsure]).any()
        )
    if (with_tax != 1).any():
        notes.append(Note(f"{city}'s menu includes tax, so every menu is taken to include it."))
    if (differing := today != price).any():
        text = (
            f"{city}'s menu and its log disagree on prices ({moves(price, today, differing)}). "
            "The menu is taken as today's."
        )
        notes.append(Note(text, matters(ratio(today, price, 1))))
    return notes


def _retired(log: Log, current: tuple[str, ...]) -> dict[str, MenuItem]:
    """A target may still name a dish that the source has dropped."""
    paid = ratio(np.bincount(log.item, log.net), np.bincount(log.item, log.units))
    gone = set(log.items) - set(current)
    return {
        key(name): MenuItem(name, "", price, category, paid=True)
        for name, price, category in zip(log.items, paid, log.categories, strict=True)
        if name in gone and price > 0
    }


def _day_order_matters(log: Log, history: PriceHistory) -> bool:
    """Whether the latest prices would be others, were day and month the other way round."""
    assert log.time is not None
    days, which = np.unique(log.time // DAY, return_inverse=True)
    other = price_history(replace(log, time=log.time + (other_way_round(days) - days)[which] * DAY))
    one, another = (1.0 if h.factor is None else h.factor for h in (history, other))
    return not np.allclose(one, another)
