"""The existing city as it trades today, made ready once for any number of targets."""

from dataclasses import field, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from forecast import progress
from forecast.arrays import Array, ratio
from forecast.cores import Task
from forecast.engine.baskets import Baskets
from forecast.engine.parts import order_parts
from forecast.engine.shrinkage import credibility
from forecast.engine.variances import Thumb, rule_of_thumb
from forecast.frozen import frozen
from forecast.names import counted, key, listed
from forecast.order_model.source.cleaning import cleaned, on_ordinary_days
from forecast.order_model.source.items import ItemTotals, as_summary, from_tables, mix_disagrees
from forecast.order_model.source.price_history import PriceHistory, price_history
from forecast.order_model.source.prices import ListPrices, list_prices, menu_tax
from forecast.order_model.source.recent import recent_orders
from forecast.records.basics import HALF_CENT, InputError, Note
from forecast.records.city import City
from forecast.records.days import DAY, other_way_round
from forecast.records.log import Log
from forecast.records.recorded import all_takings, by_day, orders_per_day
from forecast.records.tables import MenuItem
from forecast.records.takings import Takings
from forecast.sales_model.chain import Chain

STALE = 14  # days by which totals outlast a log, for prices to have changed since
MATTERS = 0.01  # of sales, for a note about prices to be a warning


@frozen
class Orders:
    whole: Log  # as logged, but for absurd orders and free lines
    repriced: Log  # that of ordinary days, at today's prices
    log: Log  # its recent part, which the forecast starts from
    baskets: Baskets  # of that

    @cached_property
    def days(self) -> Array | None:
        return None if self.log.day is None else self.log.day[self.baskets.tickets]


@frozen
class Source:
    """Arrays are over the items sold. Prices are before tax."""

    city: City
    items: ItemTotals
    orders: Orders | None
    items_per_order: float  # as recorded
    revenue_per_order: float
    size: float  # items per order today
    prices: ListPrices  # what the items' money goes with
    price_today: Array
    with_tax: Array | None  # its menu's price ÷ the price before tax, if anything shows that
    takings: Takings | None  # sales by period, as they were
    takings_today: Takings | None  # the same at today's prices, where the log shows those
    notes: tuple[Note, ...] = ()
    record_notes: tuple[Note, ...] = ()  # those that bear on sales through time too
    free: dict[str, float] = field(default_factory=dict)  # their units for each order
    retired: dict[str, MenuItem] = field(default_factory=dict)  # not sold in the recent part

    def __repr__(self) -> str:
        return f"<Source {self.name}: {counted(len(self.items.names), 'item')}>"

    @property
    def name(self) -> str:
        return self.city.title

    @property
    def counts_orders(self) -> bool:
        """If not, an order stands for one unit of money, and is never shown."""
        has_bills = self.takings and self.takings.revenue_per_order
        return bool(self.orders or self.items.itemised or has_bills)

    @property
    def orders_per_day(self) -> float | None:
        return orders_per_day(self.takings)

    @cached_property
    def paid_today(self) -> Array:
        """For one unit."""
        return self.items.paid * ratio(self.price_today, self.prices.base, 1)

    @property
    def menu_prices(self) -> Array:
        return self.price_today * (1 if self.with_tax is None else self.with_tax)

    @property
    def bill(self) -> float:
        """What an order brings today."""
        return float(self.size * self.items.shares @ self.paid_today)

    @cached_property
    def logged_shares(self) -> dict[str, float]:
        """Of all the units that were read, by item's key."""
        names, units = self.items.names, self.items.sold
        if log := self.city.log:
            names, units = log.items, np.bincount(log.item, log.units)
        return dict(zip(map(key, names), units / units.sum(), strict=True))

    @cached_property
    def one_item_an_order(self) -> bool:
        return bool(np.all(self.orders.baskets.sizes == 1)) if self.orders else self.size == 1

    @cached_property
    def parts(self) -> Array:
        """The part of an order that one unit of each item makes."""
        if self.orders:
            return order_parts(self.orders.baskets.units.rows, self.items.paid)
        return np.full(len(self.items.names), 1 / self.size)

    @cached_property
    def realisation(self) -> float:
        """Net sales for each unit of list price, after markups, add-ons, discounts and refunds."""
        sold = self.items.sold
        return float(ratio(sold @ self.items.paid, sold @ self.prices.base, 1))

    @cached_property
    def rule_of_thumb(self) -> Thumb:
        if self.orders and self.orders.log.numbered:
            return rule_of_thumb(self.orders.baskets, self.items.itemised)
        return Thumb.unknown(self.items.shares, self.items.paid, self.items.sizes_known)


def prepare(city: City, for_orders: bool = True) -> Source:
    """Unless it is `for_orders`, sales through time are enough."""
    progress.doing(f"Pricing {city.title}'s orders")
    if city.log and city.log.summed:
        city = as_summary(city, city.log)
    has_summary = for_orders and any(mix.of_sales for mix in city.mixes)
    if city.log and (city.log.itemised or not has_summary):
        source = _from_log(city, city.log, for_orders)
    else:
        source = _from_tables(city, for_orders)
    return _at_todays_level(source) if for_orders else source


def _from_tables(city: City, for_orders: bool) -> Source:
    """Any bills give the size of an order, and a summary what is in it."""
    takings = all_takings(city.takings, city.log)
    bill = bills.revenue_per_order if (bills := takings or city.log) else None
    items, size, notes = from_tables(replace(city, takings=takings), bill, for_orders)
    stated = city.plan.get("sales_tax")
    return Source(
        city=city,
        items=items,
        orders=None,
        items_per_order=size,
        revenue_per_order=float(size * items.shares @ items.logged),
        size=size,
        prices=ListPrices.certain(items.list_price),
        price_today=items.list_price,
        with_tax=np.full(len(items.names), 1 + stated.value) if stated else None,
        takings=takings,
        takings_today=takings,
        notes=notes,
    )


def _from_log(city: City, log: Log, for_orders: bool) -> Source:
    if not log.orders or log.net_sales <= 0:
        raise InputError(f"{city.title}'s log has no net sales to forecast from. Check the export.")
    clean = cleaned(log)
    whole, ordinary = clean.log, on_ordinary_days(clean.log, city.events)
    as_logged = Baskets.of(ordinary)
    if for_orders:  # the other core finds the like orders, in case the whole log is used
        Task(partial(getattr, as_logged.units, "patterns"))
    history = price_history(ordinary)
    if whole.date_question and _day_order_matters(ordinary, history):
        raise InputError(whole.date_question)
    pricing = Task(lambda: list_prices(history) if whole.itemised else None)

    on_menu = [city.menu.get(key(name)) for name in ordinary.items]
    kept, why = recent_orders(history.repriced, np.array([bool(m and m.price) for m in on_menu]))
    recent = repriced = history.repriced
    if kept is not None:
        recent, as_logged = repriced.take(kept), Baskets.of(ordinary.take(kept))
    baskets = as_logged
    if repriced is not ordinary:
        baskets = replace(Baskets.of(recent), units=as_logged.units)
    names = tuple(recent.items[i] for i in baskets.items)
    sold = pd.Index(ordinary.items).get_indexer(pd.Index(names))
    listings = [on_menu[i] or MenuItem("", "") for i in sold]
    items = ItemTotals(
        names=names,
        categories=tuple(
            m.category or ordinary.categories[i] for m, i in zip(listings, sold, strict=True)
        ),
        sold=baskets.sold,
        paid=baskets.paid,
        logged=as_logged.paid,
        otherwise=history.otherwise[sold],
        list_price=np.array([None if m.average else m.price for m in listings], float),
        tax_rates=ordinary.tax_rates[sold],
        itemised=whole.itemised,
    )

    prices = every.take(sold) if (every := pricing.result()) else ListPrices.certain(items.paid)
    with_tax, tax_notes = menu_tax(city, items.list_price, prices.base, items.tax_rates)
    menu = items.list_price if with_tax is None else items.list_price / with_tax
    prices, today = _beside_menu(prices, items, menu)
    takings = takings_today = all_takings(city.takings, whole)
    if repriced is not ordinary and not city.takings:
        takings_today = by_day(_with_special_days(whole, ordinary, repriced))
    notes = [*clean.notes, *([Note(why)] if why else []), *tax_notes]
    notes += [*_price_notes(city.title, items, prices.base, today), *mix_disagrees(city, items)]
    return Source(
        city=city,
        items=items,
        orders=Orders(whole, repriced, recent, baskets),
        items_per_order=whole.items_per_order,
        revenue_per_order=whole.revenue_per_order,
        size=recent.items_per_order,
        prices=prices,
        price_today=today,
        with_tax=with_tax,
        takings=takings,
        takings_today=takings_today,
        notes=tuple(notes),
        record_notes=tuple(note for note in clean.notes if note.warning),
        free=clean.free,
        retired={} if len(names) == len(whole.items) else _retired(whole, names),
    )


def _with_special_days(whole: Log, ordinary: Log, repriced: Log) -> Log:
    """Each day's sales, brought to today's prices as the nearest ordinary days' were."""
    if ordinary is whole:
        return repriced
    assert whole.day is not None and ordinary.day is not None
    days, day = np.unique(ordinary.day, return_inverse=True)
    factor = ratio(np.bincount(day, repriced.values), np.bincount(day, ordinary.values), 1)
    return whole.repriced(whole.tickets.on_lines(np.interp(whole.day, days, factor)))


def _beside_menu(prices: ListPrices, items: ItemTotals, menu: Array) -> tuple[ListPrices, Array]:
    """The prices behind the log's money, and today's. `menu` is the source's own, before tax.

    A menu's price among those often paid is no change. With no menu, a new outlet is of the
    chain's average tier, whichever outlets sold most of each dish.
    """
    base = np.where(np.isnan(menu), prices.base, np.clip(menu, prices.low, prices.high))
    base = np.where(np.isnan(base), np.where(np.isnan(menu), np.maximum(items.paid, 0), menu), base)
    low, high = (
        np.where(np.isnan(menu) & ~np.isnan(end), end, base) for end in (prices.low, prices.high)
    )
    money = items.sold * items.paid
    average = base / prices.tier * ratio(money.sum(), (money / prices.tier).sum(), 1)
    return replace(prices, base=base, low=low, high=high), np.where(np.isnan(menu), average, menu)


def _at_todays_level(source: Source) -> Source:
    """The freshest record gives what an order brings. The rest give only what is in it.

    A log that is up to date shows the prices, so any gap is in how much is ordered. Otherwise it
    is in the prices, as far as the source's own menu allows.
    """
    orders, takings = source.orders, source.takings_today
    from_log_alone = bool(orders and source.items.itemised and not source.city.takings)
    if not takings or (from_log_alone and source.one_item_an_order):
        return source
    Task(lambda: source.rule_of_thumb)
    if not (today := Chain.of(source.city, takings).todays_bill()):
        return source
    recorded_bill = float(source.size * source.items.shares @ source.items.paid)
    gap, noise = today.expected - np.log(recorded_bill), today.deviation**2
    if orders:
        noise += source.rule_of_thumb.variation**2 / orders.log.orders
    factor = float(np.exp(gap * credibility(gap, 0, noise)))
    if factor == 1:
        return source
    by_menu = source.bill / recorded_bill
    days = orders.whole.day if orders else None
    is_fresh = days is not None and days.max() + STALE >= takings.end
    has_menu = bool(orders) and not np.isnan(source.items.list_price).all()
    if source.items.itemised and not source.one_item_an_order and (is_fresh or has_menu):
        in_prices = np.clip(factor, min(by_menu, 1), max(by_menu, 1)) if not is_fresh else 1
        source = replace(source, size=float(source.size * factor / in_prices))
    elif not has_menu:
        source = replace(source, price_today=source.price_today * factor)
    text = (
        f"An order at {source.name} now brings {abs(factor - 1):.1%} "
        f"{'more' if factor > 1 else 'less'} than its recent average, going by its latest sales "
        "and allowing for the season."
    )
    return replace(source, notes=(*source.notes, Note(text)))


def _price_notes(city: str, items: ItemTotals, price: Array, today: Array) -> list[Note]:
    def moves(old: Array, new: Array, which: Array) -> str:
        moved = np.flatnonzero(which & (old.round(2) != new.round(2)))
        largest = sorted(moved, key=lambda i: -abs(new[i] - old[i]) * items.sold[i])
        return listed((f"{items.names[i]} from {old[i]:,.2f} to {new[i]:,.2f}" for i in largest), 3)

    def matters(factor: Array) -> bool:
        return bool(abs(np.average(factor, weights=np.abs(items.sold * items.paid)) - 1) > MATTERS)

    notes = []
    if (changed := np.abs(items.paid - items.logged) > 1e-9).any():
        names = listed((items.names[i] for i in np.argsort(-items.sold) if changed[i]), 3)
        notes.append(Note(f"Prices changed during the log ({names}). The latest are used."))
    if (unsure := (items.otherwise != 1) & np.isnan(items.list_price)).any():
        text = (
            f"{city}'s log ends in prices that may be a promotion, or may last. The range spans "
            f"both readings ({moves(price, price * items.otherwise, unsure)}). A menu beside the "
            "log settles it."
        )
        notes.append(Note(text, matters(items.otherwise)))
    if (differing := (np.abs(today - price) > HALF_CENT) & ~np.isnan(items.list_price)).any():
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
    return not np.allclose(history.repriced.net, other.repriced.net)
