"""The existing city, made ready once for any number of targets."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from forecast import progress
from forecast.arrays import Array, ratio
from forecast.engine.baskets import Baskets
from forecast.engine.variances import rule_of_thumb
from forecast.model import CENT, DAY, HALF_CENT, City, InputError, Log, Note, other_way_round
from forecast.names import did_you_mean, key, listed
from forecast.source.items import ItemTotals, from_table
from forecast.source.price_history import PriceHistory, price_history


@dataclass(frozen=True, eq=False)
class Orders:
    log: Log
    baskets: Baskets  # at the latest usual prices
    logged: Baskets  # at the prices of their day

    @cached_property
    def days(self) -> Array | None:
        return None if self.log.day is None else self.log.day[self.baskets.tickets]

    @cached_property
    def per_day(self) -> float | None:
        """For one outlet, on the days that it traded."""
        if self.days is None:
            return None
        day = (self.days - self.days.min()).astype(np.int64)
        if self.log.outlet:
            day += self.log.outlet.codes[self.baskets.tickets] * (day.max() + 1)
        return len(day) / int(np.count_nonzero(np.bincount(day)))


@dataclass(frozen=True, eq=False, repr=False)
class Source:
    """Arrays are over the items sold. Prices are as a menu would show them."""

    city: City
    items: ItemTotals
    orders: Orders | None
    items_per_order: float
    revenue_per_order: float
    price: Array  # what the items' money goes with
    price_today: Array  # the menu's, where it differs
    with_tax: Array  # menu price ÷ price before tax: 1 unless the menus include tax
    notes: tuple[Note, ...]

    def __repr__(self) -> str:
        return f"<Source {self.name}: {len(self.items.names):,} items>"

    @property
    def name(self) -> str:
        return self.city.title

    @property
    def orders_per_day(self) -> float | None:
        return self.orders.per_day if self.orders else None

    @cached_property
    def realisation(self) -> float:
        """Net sales for each unit of menu price, after discounts, add-ons and refunds."""
        listed_sales = self.items.sold @ self.price
        return float(self.items.sold @ self.items.paid / listed_sales) if listed_sales else 1.0

    def rule_of_thumb(self, size_given: bool) -> float:
        return rule_of_thumb(self.orders.baskets if self.orders else None, size_given)


def prepare(city: City) -> Source:
    progress.doing(f"Pricing {city.title}'s orders")
    return _from_log(city, city.log) if city.log else _from_tables(city)


def _from_tables(city: City) -> Source:
    items, given = from_table(city), city.plan.get("items_per_order")
    size = given.value if given else 1.0
    text = f"{city.title} has no order log, so its orders were simulated from its mix and menu."
    value, price = float(size * items.shares @ items.paid), items.paid
    notes = (Note(text, warning=True),)
    return Source(city, items, None, size, value, price, price, np.ones(len(price)), notes)


def _from_log(city: City, log: Log) -> Source:
    if not log.orders or log.net_sales <= 0:
        raise InputError(f"{city.title}'s log has no net sales to forecast from. Check the export.")
    on_menu, notes = [city.menu.get(key(name)) for name in log.items], []
    menu = np.array([item.price if item and not item.average else None for item in on_menu], float)
    history = price_history(log, menu)
    if log.date_question and _day_order_matters(log, menu, history):
        raise InputError(log.date_question)
    baskets = Baskets.of(log.starts, log.item, log.units, history.net)
    sold = baskets.items
    items = tuple(log.items[i] for i in sold)
    usual, earliest, menu = history.usual[sold], history.earliest[sold], menu[sold]
    if changed := np.flatnonzero(np.abs(usual - earliest) > 0).tolist():
        moves = _moves(items, earliest, usual, changed, baskets)
        notes.append(Note(f"Prices changed during the log ({moves}). The latest are used."))

    with_tax = _tax_in_menu(usual, menu, log.tax_rates[sold], baskets.sold)
    if (with_tax != 1).any():
        notes.append(
            Note(f"{city.title}'s menu includes tax, so every menu is taken to include it.")
        )
    price = np.where(np.isnan(usual), menu, usual * with_tax)
    price = np.where(np.isnan(price), np.maximum(baskets.paid, 0) * with_tax, price)
    price = np.where(np.abs(menu - price) <= HALF_CENT, menu, price)
    today = np.where(np.isnan(menu), price, menu)
    if differing := np.flatnonzero(today != price).tolist():
        text = (
            f"{city.title}'s menu and its log disagree on prices "
            f"({_moves(items, price, today, differing, baskets)}). The menu is taken as today's."
        )
        notes.append(Note(text, warning=True))
    logged = baskets
    if history.net is not log.net:
        logged = Baskets.of(log.starts, log.item, log.units, log.net)
    notes += _mix_disagrees(city, items, baskets.shares)
    categories = tuple(((m := on_menu[i]) and m.category) or log.categories[i] for i in sold)
    totals = ItemTotals(items, categories, baskets.sold, baskets.paid, logged.paid)
    return Source(
        city,
        totals,
        Orders(log, baskets, logged),
        log.items_per_order,
        log.revenue_per_order,
        price,
        today,
        with_tax,
        tuple(notes),
    )


def only_outlet(city: City, name: str, without: bool = False) -> City:
    outlets = city.log and city.log.outlet
    if not city.log or not outlets:
        raise InputError(
            f'{city.title} has no log with a column of outlets, so "{name}" cannot be picked. '
            'If it has one, name it with --column "outlet=HEADER".'
        )
    keys = [key(outlet) for outlet in outlets.names]
    if key(name) not in keys:
        raise InputError(
            f'{city.title} has no outlet "{name}". {did_you_mean(name, outlets.names)}'
            f"Its outlets are {listed(outlets.names, 12)}."
        )
    number = keys.index(key(name))
    if without and len(keys) == 1:
        raise InputError(f'"{name}" is {city.title}\'s only outlet: no other can forecast it.')
    log = city.log.take((outlets.codes == number) != without)
    return replace(city, log=log, name=city.name if without else outlets.names[number])


def _day_order_matters(log: Log, menu: Array, history: PriceHistory) -> bool:
    """Whether the latest prices would be others, were day and month the other way round."""
    assert log.time is not None
    days, which = np.unique(log.time // DAY, return_inverse=True)
    other = price_history(
        replace(log, time=log.time + (other_way_round(days) - days)[which] * DAY), menu
    )
    return not np.allclose(other.net, history.net)


def _moves(
    items: tuple[str, ...], old: Array, new: Array, which: list[int], baskets: Baskets
) -> str:
    which = sorted(which, key=lambda i: -abs(new[i] - old[i]) * baskets.sold[i])
    return listed((f"{items[i]} from {old[i]:,.2f} to {new[i]:,.2f}" for i in which), 3)


def _tax_in_menu(usual: Array, menu: Array, rates: Array, sold: Array) -> Array:
    """Menu price ÷ price before tax, if the log's tax explains how the two differ."""
    taxed = (usual > 0) & (menu > 0) & (rates > 0)
    explained = taxed & np.isclose(menu, usual * (1 + rates), rtol=0.004, atol=CENT)
    explained &= np.abs(menu - usual) > HALF_CENT
    if sold[explained].sum() <= sold[taxed].sum() / 2:
        return np.ones(len(usual))
    return np.where(explained, ratio(menu, usual), 1 + rates)


def _mix_disagrees(city: City, items: tuple[str, ...], shares: Array) -> list[Note]:
    for mix in city.mixes:
        total = sum(entry.value for entry in mix.entries.values())
        if mix.by == "item" and mix.measure in ("share", "count") and total:
            stated = np.array([e.value if (e := mix.entries.get(key(n))) else 0 for n in items])
            worst = int(np.abs(stated / total - shares).argmax())
            if abs(stated[worst] / total - shares[worst]) > 0.005:
                text = (
                    f"{mix.address} and the log disagree: {items[worst]} is "
                    f"{stated[worst] / total:.1%} of the table but {shares[worst]:.1%} of the log. "
                    "The log's shares are used."
                )
                return [Note(text)]
    return []
