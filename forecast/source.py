"""The existing city, made ready once for any number of targets."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from forecast import progress
from forecast.arrays import Array, ratio
from forecast.engine.baskets import Baskets
from forecast.engine.repricing import PriceHistory, price_history
from forecast.engine.uncertainty import rule_of_thumb
from forecast.model import DAY, City, InputError, Log, Note, other_way_round
from forecast.names import did_you_mean, key, listed

SIMULATED_ORDERS = 10_000


@dataclass(frozen=True, eq=False)
class Source:
    """Arrays are over the items sold. Prices are as a menu would show them."""

    city: City
    log: Log
    baskets: Baskets  # at the latest usual prices
    items: tuple[str, ...]
    price: Array  # what the baskets' money goes with
    price_today: Array  # the menu's, where it differs
    with_tax: Array  # menu price ÷ price before tax: 1 unless the menus include tax
    logged: Baskets  # at the prices of their day
    notes: tuple[Note, ...]

    @property
    def name(self) -> str:
        return self.city.title

    @property
    def revenue_per_order(self) -> float:
        return self.log.revenue_per_order

    @property
    def items_per_order(self) -> float:
        return self.log.items_per_order

    @cached_property
    def categories(self) -> list[str]:
        on_menu = (self.city.menu.get(key(name)) for name in self.items)
        logged = (self.log.categories[i] for i in self.baskets.items)
        return [(m and m.category) or own for m, own in zip(on_menu, logged, strict=True)]

    @cached_property
    def realisation(self) -> float:
        """Net sales for each unit of menu price, after discounts, add-ons and refunds."""
        listed_sales = self.baskets.sold @ self.price
        return float(self.baskets.sold @ self.baskets.paid / listed_sales) if listed_sales else 1.0

    @cached_property
    def order_days(self) -> Array | None:
        return None if self.log.day is None else self.log.day[self.baskets.tickets]

    @cached_property
    def orders_per_day(self) -> float | None:
        """For one outlet, on the days that it traded."""
        if self.order_days is None:
            return None
        day = (self.order_days - self.order_days.min()).astype(np.int64)
        if self.log.outlet:
            day += self.log.outlet.codes[self.baskets.tickets] * (day.max() + 1)
        return len(day) / int(np.count_nonzero(np.bincount(day)))

    @cached_property
    def rule_of_thumb(self) -> dict[bool, float]:
        """By whether items per order is given."""
        return dict(zip((False, True), rule_of_thumb(self.baskets), strict=True))


def prepare(city: City) -> Source:
    progress.doing(f"Pricing {city.title}'s orders")
    log, notes = city.log or _simulated_log(city), []
    if not log.orders or log.net_sales <= 0:
        raise InputError(f"{city.title}'s log has no net sales to forecast from. Check the export.")
    if log.simulated:
        text = f"{city.title} has no order log, so its orders were simulated from its mix and menu."
        notes.append(Note(text, warning=True))

    on_menu = (city.menu.get(key(name)) for name in log.items)
    menu = np.array([item.price if item and not item.average else None for item in on_menu], float)
    history = price_history(log, menu)
    if log.date_doubt and _day_order_matters(log, menu, history):
        raise InputError(log.date_doubt)
    baskets = Baskets.of(log, history.net)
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
    price = np.where(np.abs(menu - price) <= 0.0051, menu, price)
    today = np.where(np.isnan(menu), price, menu)
    if differing := np.flatnonzero(today != price).tolist():
        text = (
            f"{city.title}'s menu and its log disagree on prices "
            f"({_moves(items, price, today, differing, baskets)}). The menu is taken as today's."
        )
        notes.append(Note(text, warning=True))
    logged = baskets if history.net is log.net else Baskets.of(log, log.net)
    notes += _mix_disagrees(city, items, baskets.shares)
    return Source(city, log, baskets, items, price, today, with_tax, logged, tuple(notes))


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
    explained = taxed & np.isclose(menu, usual * (1 + rates), rtol=0.004, atol=0.011)
    explained &= np.abs(menu - usual) > 0.0051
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
                    f"{mix.place} and the log disagree: {items[worst]} is "
                    f"{stated[worst] / total:.1%} of the table but {shares[worst]:.1%} of the log. "
                    "The log's shares are used."
                )
                return [Note(text)]
    return []


def _simulated_log(city: City) -> Log:
    """Orders of one item each, in the mix's own proportions rather than drawn at random."""
    mix = next((m for m in city.mixes if m.by == "item" and m.measure in ("share", "count")), None)
    entries = [entry for _, entry in sorted(mix.entries.items()) if entry.value] if mix else []
    if not entries:
        why = "its log is empty" if city.account.logs else "no order log was found"
        raise city.refusal(
            f"{city.title} has no orders: {why}. Add an export from the till, or a menu and a mix "
            "to simulate orders from."
        )
    prices = []
    for entry in entries:
        item = city.menu.get(key(entry.name))
        if item is None or item.price is None:
            known = (item.name for item in city.menu.values() if item.price is not None)
            raise InputError(
                f'{entry.where}: "{entry.name}" has no price. {did_you_mean(entry.name, known)}'
                f"Give its price on {city.title}'s menu."
            )
        prices.append(item.price)
    shares = np.array([entry.value for entry in entries])
    ends = np.rint(np.cumsum(shares / shares.sum()) * SIMULATED_ORDERS).astype(int)
    codes = np.repeat(
        np.arange(len(entries), dtype=np.int32), np.maximum(np.diff(ends, prepend=0), 1)
    )
    size = city.plan.get("items_per_order")
    units = np.full(len(codes), size.value if size else 1.0)
    net = np.array(prices)[codes] * units
    names, blank = tuple(entry.name for entry in entries), ("",) * len(entries)
    starts = np.arange(len(codes) + 1)
    return Log(names, blank, np.zeros(len(names)), starts, codes, units, net, net, simulated=True)
