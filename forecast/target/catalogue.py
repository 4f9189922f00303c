"""Everything that a target may sell, and at what price."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.reweighting import Prices
from forecast.model import City, Entry, InputError, MenuItem, Mix, Note
from forecast.names import did_you_mean, key, listed, nearest
from forecast.settings import value_of
from forecast.source.list_prices import same, tax_in_menu
from forecast.source.source import Source


@dataclass(frozen=True, eq=False)
class Catalogue:
    """The source's items, then the unseen ones. Money is the target's."""

    items: list[str]
    index: dict[str, int]  # by key
    seen: int
    categories: list[str]
    price: Array  # as the target's menu would show it; NaN if it has none
    decided: Array  # the target set that price, and did not just inherit it
    source_price: Array  # the same price today in the source; NaN if unseen
    with_tax: Array  # price ÷ price before tax
    cost: Array  # NaN if unknown
    repricing: Prices
    otherwise: Array  # a factor on what is paid, if doubtful prices are read the other way
    notes: tuple[Note, ...]

    @property
    def price_ratio(self) -> Array:
        change = ratio(self.price, self.source_price, 1)
        return np.where(change > 0, change, 1)

    def padded(self, of_seen: Array, unseen: float = 0) -> Array:
        return np.append(of_seen, np.full(len(self.items) - self.seen, unseen))

    def alike(self, item: int, units: Array) -> Array:
        """Weights on the items sold that are like this one: its category, else its price."""
        price, own = np.log(np.maximum(np.nan_to_num(self.price), 1e-9)), key(self.categories[item])
        others = units * (np.arange(len(units)) != item)
        if own and (mates := others * (self.category_keys == own)).any():
            return mates
        distance = np.where(others > 0, (price - price[item]) ** 2, np.inf)
        return others * np.exp((distance.min() - distance) / 0.08) if others.any() else others

    @cached_property
    def category_keys(self) -> Array:
        return np.array([key(category) for category in self.categories])


def catalogue(source: Source, target: City, pilot: Source | None) -> Catalogue:
    seen, rate = len(source.items.names), value_of(target.plan, "exchange_rate")
    index = {key(name): number for number, name in enumerate(source.items.names)}
    piloted = _pilot_menu(pilot) if pilot and source.items.itemised else {}
    named: list[Entry | MenuItem] = [
        e for m in target.mixes if m.by == "item" for e in m.entries.values()
    ]
    named += [*target.menu.values(), *source.city.menu.values(), *piloted.values()]
    new = {key(thing.name): thing.name for thing in reversed(named) if key(thing.name) not in index}
    items = [*source.items.names, *(new[name] for name in sorted(new))]
    index |= {name: number for number, name in enumerate(sorted(new), seen)}

    price, cost = np.full((2, len(items)), np.nan)
    is_paid, decided = np.zeros((2, len(items)), bool)
    categories = [*source.items.categories, *[""] * len(new)]
    for menu, to_target in (
        (source.retired, rate),
        (piloted, 1),
        (source.city.menu, rate),
        (target.menu, 1),
    ):
        for name, item in menu.items():
            if (i := index.get(name)) is None:
                continue
            if i >= seen or menu is target.menu:
                categories[i] = item.category or categories[i]
                if item.price is not None:
                    price[i], is_paid[i], decided[i] = (
                        item.price * to_target,
                        item.paid,
                        menu is target.menu,
                    )
            cost[i] = cost[i] if item.cost is None else item.cost * to_target

    own_tax, with_tax, notes = _tax(source, target, np.where(is_paid, np.nan, price)[:seen] / rate)
    taxed = with_tax / source.with_tax * rate  # from the source's menu to one like the target's
    prices, today = source.prices.times(taxed), source.price_today * taxed
    listed_price = np.where(decided[:seen], price[:seen], today)
    # Where a price is already an average of what was paid, no discount comes off it again.
    behind = np.where(decided[:seen], prices.behind(listed_price), prices.usual)
    behind = np.where(is_paid[:seen], source.items.paid * rate, behind)
    usual_tax = own_tax or float(source.items.shares @ with_tax)
    with_tax = np.where(is_paid, 1, np.append(with_tax, np.full(len(new), usual_tax)))

    price[:seen] = listed_price
    price *= 1 + value_of(target.plan, "price_change")
    basis, known = np.append(behind, np.zeros(len(new))), np.nan_to_num(price)
    factor = ratio(known * rate, np.maximum(basis, 0), known == 0)
    kept = source.realisation * float(source.items.shares @ source.with_tax)
    flat = np.where(basis > 0, 0, known / with_tax * np.where(is_paid, 1, kept))
    # Where the log has several prices, which of them a listed one replaces is a guess.
    other = prices.other_than(behind)
    guessed = (prices.unclear & ~same(listed_price, behind)) | (
        ~prices.unclear & same(behind, prices.lowest)
    )
    otherwise = np.where(np.isnan(source.items.list_price), source.items.otherwise, 1)
    otherwise = np.where(
        decided[:seen], np.where(guessed & ~is_paid[:seen], ratio(behind, other, 1), 1), otherwise
    )
    return Catalogue(
        items,
        index,
        seen,
        categories,
        price,
        decided | ("price_change" in target.plan),
        np.append(np.where(today == prices.usual, behind, today), np.full(len(new), np.nan)),
        with_tax,
        cost,
        Prices(factor, flat),
        np.append(otherwise, np.ones(len(new))),
        notes,
    )


def _tax(
    source: Source, target: City, listed_price: Array
) -> tuple[float, Array, tuple[Note, ...]]:
    """The stated factor of tax, if any; each item's on the target's menu; and what was inferred."""
    if stated := target.plan.get("sales_tax"):
        return 1 + stated.value, np.full(len(listed_price), 1 + stated.value), ()
    inferred = tax_in_menu(source.prices, listed_price, source.items.tax_rates)
    if inferred is None or (source.with_tax != 1).any():
        return 0, source.with_tax, ()
    text = (
        f"{target.title}'s prices are {source.name}'s plus its tax, so they were taken to include "
        "tax. If they are a rise, set sales_tax to 0 in the plan."
    )
    return 0, inferred, (Note(text, warning=True),)


def _pilot_menu(pilot: Source) -> dict[str, MenuItem]:
    """What the pilot's customers paid. It prices only items that nothing else does."""
    items = pilot.items
    return {
        key(name): MenuItem(name, pilot.name, max(paid, 0), category, paid=True)
        for name, paid, category in zip(items.names, items.paid, items.categories, strict=True)
        if items.itemised
    }


def refuse_unpriced(source: Source, target: City, items: Catalogue, mixes: list[Mix]) -> None:
    priced = [name for name, price in zip(items.items, items.price, strict=True) if price >= 0]
    for mix in (mix for mix in mixes if mix.by == "item"):
        total = sum(entry.value for entry in mix.entries.values())
        for name, entry in mix.entries.items():
            matters = entry.value or mix.measure == "ratio" or not total
            if matters and np.isnan(items.price[items.index[name]]):
                share = (
                    f" ({100 * entry.value / total:.3g}% of the mix)"
                    if total and mix.measure != "ratio"
                    else ""
                )
                raise InputError(
                    f'{entry.where}: "{entry.name}"{share} has no price: it is on neither menu and '
                    f"not in {source.name}'s orders.\n{did_you_mean(entry.name, priced)}If it is a "
                    f"new item, give its price on {target.title}'s menu."
                )


def new_item_notes(source: Source, target: City, items: Catalogue, shares: Array) -> list[Note]:
    notes = []
    unseen = range(items.seen, len(items.items))
    idle = [i for i in unseen if not shares[i] and key(items.items[i]) not in source.city.menu]
    stated = {name for mix in target.mixes if mix.by == "item" for name in mix.entries}
    unstated = target.menu.keys() - stated
    idle = [i for i in idle if key(items.items[i]) in unstated]
    if idle:
        text = (
            f"New on {target.title}'s menu but with no share in its mix, and so not counted: "
            f"{listed((items.items[i] for i in idle), 3)}."
        )
        notes.append(Note(text, warning=True))
    sold = sorted((i for i in unseen if shares[i]), key=lambda i: -shares[i])
    pairs = (
        (items.items[i], nearest(items.items[i], source.items.names, 85))
        for i in [*sold, *idle][:100]
    )
    if alike := [f'"{new}" and "{old}"' for new, old in pairs if old]:
        text = (
            f"These count as different items: {'; '.join(alike[:3])}"
            f"{f'; and {len(alike) - 3} more pairs' if len(alike) > 3 else ''}. "
            "If they are the same, say so in an aliases table."
        )
        notes.append(Note(text, warning=True))
    return notes
