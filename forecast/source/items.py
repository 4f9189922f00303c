"""What was sold of each item, from a log or from a table."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forecast.arrays import Array
from forecast.model import City, InputError
from forecast.names import did_you_mean, key


@dataclass(frozen=True, eq=False)
class ItemTotals:
    names: tuple[str, ...]
    categories: tuple[str, ...]
    sold: Array  # units
    paid: Array  # net sales for one unit, at the latest prices
    logged: Array  # and at the prices of its day

    @cached_property
    def shares(self) -> Array:
        return self.sold / self.sold.sum()


def from_table(city: City) -> ItemTotals:
    mix = next((m for m in city.mixes if m.by == "item" and m.measure in ("share", "count")), None)
    entries = [entry for _, entry in sorted(mix.entries.items()) if entry.value] if mix else []
    if not entries:
        why = "its log is empty" if city.account.logs else "no order log was found"
        raise city.refusal(
            f"{city.title} has no orders: {why}. Add an export from the till, or a menu and a mix."
        )
    items = []
    for entry in entries:
        item = city.menu.get(key(entry.name))
        if item is None or item.price is None:
            known = (item.name for item in city.menu.values() if item.price is not None)
            raise InputError(
                f'{entry.where}: "{entry.name}" has no price. {did_you_mean(entry.name, known)}'
                f"Give its price on {city.title}'s menu."
            )
        items.append(item)
    prices = np.array([item.price for item in items])
    names, categories = zip(
        *((e.name, i.category) for e, i in zip(entries, items, strict=True)), strict=True
    )
    return ItemTotals(names, categories, np.array([e.value for e in entries]), prices, prices)
