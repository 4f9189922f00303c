"""Everything that a target may sell, and at what price before any change to all prices."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.reweighting import Prices
from forecast.frozen import frozen
from forecast.names import did_you_mean, key, listed, nearest
from forecast.order_model.source.prices import menu_tax
from forecast.order_model.source.source import Source
from forecast.records.basics import InputError, Note, warning
from forecast.records.city import City
from forecast.records.tables import Entry, MenuItem, Mix
from forecast.settings import value_of

# Categories that are ordered beside a main, and not instead of one.
EXTRAS = re.compile(
    r"dessert|sweet|drink|beverage|\bsides?\b|starter|appeti[sz]er|extra|add.?on|dip|sauce|bread"
    "|ice.?cream|shake|juice|wine|beer",
    re.I,
)
SPELT_ALIKE = 100  # unseen dishes, best sellers first, whose names are compared with the source's
SAME_DISH = 85  # out of 100, for two names
LIKE_PRICE = 0.08  # the squared log of two prices' ratio, at which their likeness falls to 1/e


@frozen
class Catalogue:
    """The source's items, then the unseen ones. Money is the target's, and before tax."""

    items: list[str]
    index: dict[str, int]  # by key
    seen: int
    categories: list[str]
    price: Array  # NaN if it has none
    listed: Array  # the target's menu gives that price
    source_price: Array  # today; NaN if unseen
    with_tax: Array  # the price on the target's menu ÷ that before tax
    cost: Array  # NaN if unknown
    portion: Array  # what one unit brings at the source's counter; food_cost is a share of it
    repricing: Prices
    readings: Array  # 2 × items: factors on what is paid, if doubtful prices are read otherwise
    notes: tuple[Note, ...]

    @property
    def price_ratio(self) -> Array:
        change = ratio(self.price, self.source_price, 1)
        return np.where(change > 0, change, 1)

    def padded(self, of_seen: Array, unseen: float = 0) -> Array:
        return np.append(of_seen, np.full(len(self.items) - self.seen, unseen))

    @cached_property
    def category_keys(self) -> Array:
        return np.array([key(category) for category in self.categories])

    @cached_property
    def is_extra(self) -> Array:
        return np.array([bool(EXTRAS.search(category)) for category in self.categories])

    def mates(self, item: int) -> Array:
        """The mask of the other items in its category."""
        own = self.category_keys[item]
        return (self.category_keys == own) & (np.arange(len(self.items)) != item) & bool(own)

    def apart(self, item: int) -> Array:
        """From each item, in the squared log of price. A price that is decided changes no dish."""
        dearer = np.median(self.price_ratio[: self.seen])
        price = np.where(np.isnan(self.source_price), self.price / dearer, self.source_price)
        logs = np.log(np.maximum(np.nan_to_num(price), 1e-9))
        return (logs - logs[item]) ** 2

    def alike(self, item: int, units: Array) -> Array:
        """Weights on the items sold that are like this one: its category, else its price."""
        if (mates := units * self.mates(item)).any():
            return mates
        others = units * (np.arange(len(units)) != item)
        distance = np.where(others > 0, self.apart(item), np.inf)
        return others * np.exp((distance.min() - distance) / LIKE_PRICE) if others.any() else others


def catalogue(source: Source, target: City, own_sales: Sequence[Source]) -> Catalogue:
    seen, rate = len(source.items.names), value_of(target.plan, "exchange_rate")
    index = {key(name): number for number, name in enumerate(source.items.names)}
    charged = _charged(own_sales) if source.items.itemised else {}
    named: list[Entry | MenuItem]
    named = [entry for mix in target.mixes if mix.by == "item" for entry in mix.entries.values()]
    named += [*target.menu.values(), *source.city.menu.values(), *charged.values()]
    new = {key(thing.name): thing.name for thing in reversed(named) if key(thing.name) not in index}
    items = [*source.items.names, *(new[name] for name in sorted(new))]
    index |= {name: number for number, name in enumerate(sorted(new), seen)}

    def padded(of_seen: Array, unseen: float = np.nan) -> Array:
        return np.append(of_seen, np.full(len(new), unseen))

    # A later menu overrules an earlier one. The source's own items have today's prices already.
    shown, cost = np.full((2, len(items)), np.nan)
    is_paid, on_menu = np.zeros((2, len(items)), bool)
    categories = [*source.items.categories, *[""] * len(new)]
    menus = (source.retired, rate), (charged, 1), (source.city.menu, rate), (target.menu, 1)
    for menu, to_target in menus:
        for name, item in menu.items():
            if (i := index.get(name)) is None:
                continue
            if i >= seen or menu is target.menu:
                categories[i] = item.category or categories[i]
                if item.price is not None:
                    shown[i] = item.price * to_target
                    is_paid[i] = item.paid
                    on_menu[i] = menu is target.menu
            if item.cost is not None:
                cost[i] = item.cost * to_target

    today, paid = padded(source.price_today * rate), padded(source.items.paid * rate)
    own_tax, notes = source.with_tax, list[Note]()
    if own_tax is None or "sales_tax" in target.plan:
        prices = np.where(is_paid, np.nan, shown)[:seen]
        own_tax, notes = menu_tax(target, prices, today[:seen], source.items.tax_rates)
    with_tax, source_tax = (
        np.ones(len(items)) if own is None else padded(own, float(np.median(own)))
        for own in (own_tax, source.with_tax)
    )
    tax = np.where(is_paid, 1, np.where(on_menu, with_tax, source_tax))
    price = np.where(np.isnan(shown), today, shown / tax)

    # Where a price is already an average of what was paid, no discount comes off it again.
    behind = np.nan_to_num(np.where(is_paid, paid, padded(source.prices.base * rate)))
    known = np.nan_to_num(price)
    flat = np.where(behind > 0, 0, known * np.where(is_paid, 1, source.realisation))
    markup = padded(source.prices.markup, float(source.items.shares @ source.prices.markup))
    portion = np.where(behind > 0, padded(source.paid_today * rate), flat) / markup
    readings = _readings(source, on_menu[:seen] & ~is_paid[:seen])
    return Catalogue(
        items=items,
        index=index,
        seen=seen,
        categories=categories,
        price=price,
        listed=on_menu,
        source_price=np.where(is_paid, padded(source.paid_today * rate), today),
        with_tax=np.where(is_paid, 1, with_tax),
        cost=cost,
        portion=portion,
        repricing=Prices(ratio(known * rate, np.maximum(behind, 0), known == 0), flat),
        readings=np.array([padded(own, 1) for own in readings]),
        notes=tuple(replace(note, warning=True) for note in notes),
    )


def _readings(source: Source, listed: Array) -> list[Array]:
    """Which of several prices a listed one replaces is a guess; and so is a log's last price."""
    prices = source.prices
    last = np.where(np.isnan(source.items.list_price), source.items.otherwise, 1)
    if_lowest = ratio(prices.base, np.maximum(prices.low, prices.base / 2), 1)
    return [np.where(listed, if_lowest, last.clip(min=1)), np.where(listed, 1, last.clip(max=1))]


def _charged(own_sales: Sequence[Source]) -> dict[str, MenuItem]:
    """What the target's own customers paid. It prices only items that nothing else does."""
    charged = {}
    for own in (own for own in own_sales if own.items.itemised):
        items = own.items
        for name, paid, category in zip(items.names, items.paid, items.categories, strict=True):
            charged[key(name)] = MenuItem(name, own.name, max(paid, 0), category, paid=True)
    return charged


def refuse_unpriced(source: Source, target: City, items: Catalogue, mixes: list[Mix]) -> None:
    priced = [name for name, price in zip(items.items, items.price, strict=True) if price >= 0]
    for mix in (mix for mix in mixes if mix.by == "item"):
        total = sum(entry.value for entry in mix.entries.values())
        for name, entry in mix.entries.items():
            matters = entry.value or mix.measure == "ratio" or not total
            if matters and np.isnan(items.price[items.index[name]]):
                share = ""
                if total and mix.measure != "ratio":
                    share = f" ({100 * entry.value / total:.3g}% of the mix)"
                raise InputError(
                    f'{entry.where}: "{entry.name}"{share} has no price: it is on neither menu and '
                    f"not in {source.name}'s orders.\n{did_you_mean(entry.name, priced)}If it is a "
                    f"new item, give its price on {target.title}'s menu."
                )


def new_item_notes(source: Source, target: City, items: Catalogue, shares: Array) -> Iterator[Note]:
    stated = {name for mix in target.mixes if mix.by == "item" for name in mix.entries}
    unstated = target.menu.keys() - stated - source.city.menu.keys()
    unseen = sorted(range(items.seen, len(items.items)), key=lambda i: -shares[i])
    sold = [items.items[i] for i in unseen if shares[i]]
    idle = [items.items[i] for i in unseen if not shares[i] and key(items.items[i]) in unstated]
    if idle:
        yield warning(
            f"New on {target.title}'s menu but with no share in its mix, and so not counted: "
            f"{listed(idle, 3)}."
        )
    twins = {
        new: nearest(new, source.items.names, SAME_DISH) for new in (sold + idle)[:SPELT_ALIKE]
    }
    if alike := [f'"{new}" and "{old}"' for new, old in twins.items() if old]:
        more = f"; and {len(alike) - 3} more pairs" if alike[3:] else ""
        yield warning(
            f"These count as different items: {'; '.join(alike[:3])}{more}. If they are the same, "
            "say so in an aliases table."
        )
