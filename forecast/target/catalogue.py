"""Everything that a target may sell, and at what price."""

from dataclasses import dataclass

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.reweighting import Prices
from forecast.model import City, Entry, InputError, MenuItem, Mix, Note
from forecast.names import did_you_mean, key, listed, nearest
from forecast.source.source import Source


@dataclass(frozen=True, eq=False)
class Catalogue:
    """The source's items, then the unseen ones."""

    items: list[str]
    index: dict[str, int]  # by key
    seen: int
    categories: list[str]
    price: Array  # on the target's menu; NaN if it has none
    before_tax: Array
    cost: Array  # NaN if unknown
    repricing: Prices


def catalogue(source: Source, target: City, mixes: list[Mix]) -> Catalogue:
    seen = len(source.items.names)
    index = {key(name): number for number, name in enumerate(source.items.names)}
    menus = [target.menu, source.city.menu, _pilot_menu(target)]
    named: list[Entry | MenuItem] = [e for m in mixes if m.by == "item" for e in m.entries.values()]
    named += [*target.menu.values(), *source.city.menu.values()]
    new = {key(thing.name): thing.name for thing in reversed(named) if key(thing.name) not in index}
    items = [*source.items.names, *(new[name] for name in sorted(new))]
    index = {key(name): number for number, name in enumerate(items)}

    price = np.append(source.price_today, np.full(len(new), np.nan))
    is_paid, cost = np.zeros(len(items), bool), np.full(len(items), np.nan)
    categories = [*source.items.categories, *[""] * len(new)]
    for menu in reversed(menus):
        for name, item in menu.items():
            if (i := index.get(name)) is None:
                continue
            if item.price is not None and (i >= seen or menu is target.menu):
                price[i], is_paid[i] = item.price, item.paid
            if i >= seen or menu is target.menu:
                categories[i] = item.category or categories[i]
            cost[i] = cost[i] if item.cost is None else item.cost

    # Where a price is already an average of what was paid, no discount comes off it again.
    basis = np.zeros(len(items))
    basis[:seen] = np.where(is_paid[:seen], source.items.paid, source.price)
    known = np.nan_to_num(price)
    factor = ratio(known, np.maximum(basis, 0), known == 0)
    flat = np.where(basis > 0, 0, known * np.where(is_paid, 1, source.realisation))
    usual_tax = source.items.shares @ source.with_tax
    with_tax = np.where(is_paid, 1, np.append(source.with_tax, np.full(len(new), usual_tax)))
    return Catalogue(
        items, index, seen, categories, price, known / with_tax, cost, Prices(factor, flat)
    )


def _pilot_menu(target: City) -> dict[str, MenuItem]:
    """What the pilot's customers paid. It prices only items that nothing else does."""
    if (log := target.log) is None:
        return {}
    paid = ratio(np.bincount(log.item, log.net), np.bincount(log.item, log.units))
    return {
        key(name): MenuItem(name, target.name, max(price, 0), category, paid=True)
        for name, price, category in zip(log.items, paid, log.categories, strict=True)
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
