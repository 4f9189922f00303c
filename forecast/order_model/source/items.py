"""What was sold of each item, from a log or from tables."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from forecast.arrays import Array
from forecast.frozen import frozen
from forecast.names import NO_NAME, did_you_mean, key
from forecast.records.basics import HALF_POINT, InputError, Note, warning
from forecast.records.city import City
from forecast.records.log import Log
from forecast.records.recorded import all_takings
from forecast.records.tables import Entry, MenuItem, Mix
from forecast.settings import value_of


@frozen
class ItemTotals:
    names: tuple[str, ...]
    categories: tuple[str, ...]
    sold: Array  # units
    paid: Array  # net sales for one unit, at the latest prices
    logged: Array  # and at the prices of its day
    otherwise: Array  # a factor on `paid`, if the log's last prices are read the other way
    list_price: Array  # on the source's menu, or NaN; with no log, it is before tax
    tax_rates: Array
    itemised: bool = True  # if not, the one item is a whole order
    sizes_known: bool = False  # with no baskets: every order is known to hold one item

    @cached_property
    def shares(self) -> Array:
        return self.sold / self.sold.sum()


def from_tables(
    city: City, bill: float | None, for_orders: bool
) -> tuple[ItemTotals, float, tuple[Note, ...]]:
    """The totals of a source with no log, its items per order, and what was assumed.

    `bill` is what its orders brought on average, if they were counted.
    """
    if not (mix := _whole_mix(city)) or (city.takings and not for_orders):
        if city.takings and city.takings.sales is None and for_orders:
            raise InputError(
                f"{city.title}'s totals count orders but no money, so revenue is unknown. "
                "Add a column of net sales to them, or an export of its bills."
            )
        if city.takings:
            one, value = np.ones(1), np.array([bill or 1.0])
            bills = ItemTotals((NO_NAME,), ("",), one, value, value, one, value, one * 0, False)
            return bills, 1, ()
        why = "its log is empty" if city.account.logs else "no order log was found"
        raise city.refusal(
            f"{city.title} has no orders: {why}. Add an export from the till, or a menu and a mix."
        )
    rows, tax = [], 1 + value_of(city.plan, "sales_tax")
    for name, entry in sorted(mix.entries.items()):
        item = city.menu.get(name)
        if entry.value and (item is None or item.price is None):
            known = (item.name for item in city.menu.values() if item.price is not None)
            raise InputError(
                f'{entry.where}: "{entry.name}" has no price. {did_you_mean(entry.name, known)}'
                f"Give its price on {city.title}'s menu."
            )
        if item and item.price is not None and entry.value:
            listed_price = item.price if item.paid else item.price / tax
            if paid := listed_price if entry.net is None else entry.net / entry.value:
                rows.append((entry.name, item.category, entry.value, max(paid, 0), listed_price))
    if not rows:
        raise InputError(f"Everything that {city.title} sells is free. Check its prices.")
    names, categories, *figures = zip(*rows, strict=True)
    sold, paid_each, price = map(np.array, figures)
    size, note = _size(city, mix, bill, float(sold.sum()), float(sold @ paid_each))
    one = np.ones(len(sold))
    totals = ItemTotals(
        names, categories, sold, paid_each, paid_each, one, price, one * 0, True, size == 1
    )
    return totals, size, (note,)


def _whole_mix(city: City) -> Mix | None:
    mixes = (m for m in city.mixes if m.by == "item" and m.measure in ("share", "count"))
    return next((mix for mix in mixes if any(e.value for e in mix.entries.values())), None)


def _size(
    city: City, mix: Mix, bill: float | None, units: float, sales: float
) -> tuple[float, Note]:
    if given := city.plan.get("items_per_order"):
        text = f"an order is {given.value:g} items, as its plan says."
        return given.value, Note(f"{city.title} has no order log, so {text}")
    if bill:
        size = bill / (sales / units)
        return size, Note(f"An order is {size:.2f} items, by {city.title}'s count of bills.")
    if mix.of_sales:
        raise InputError(
            f"{mix.address} says what was sold, but not on how many bills. Give items_per_order in "
            f"{city.title}'s plan (a plan.csv with the columns setting and value): it is "
            f"{units:,.0f} items ÷ the number of bills. Or export the till's order lines."
        )
    text = "its orders were simulated from its mix and menu: one item each."
    return 1.0, warning(f"{city.title} has no order log, so {text}")


def mix_disagrees(city: City, items: ItemTotals) -> list[Note]:
    if not (mix := _whole_mix(city)) or not items.itemised:
        return []
    whole = sum(entry.value for entry in mix.entries.values())
    stated = (
        np.array([e.value if (e := mix.entries.get(key(n))) else 0 for n in items.names]) / whole
    )
    worst = int(np.abs(stated - items.shares).argmax())
    text = (
        f"{mix.address} and the log disagree: {items.names[worst]} is {stated[worst]:.1%} of the "
        f"table but {items.shares[worst]:.1%} of the log. The log's shares are used."
    )
    return [Note(text)] if abs(stated[worst] - items.shares[worst]) > HALF_POINT else []


def as_summary(city: City, log: Log) -> City:
    """A day's sales of each item are totals and an item summary, and no orders."""
    address = log.origins[0].address
    entries, menu = {}, {}
    sums = (np.bincount(log.item, own) for own in (log.units, log.net))
    for name, category, units, net in zip(log.items, log.categories, *sums, strict=True):
        if units:
            entries[key(name)] = Entry(name, units, address, net)
            menu[key(name)] = MenuItem(
                name, address, net / units, category, average=True, paid=True
            )
    mixes = (Mix(address, "item", "count", entries, of_sales=True), *city.mixes)
    takings = all_takings(city.takings, log)
    return replace(city, log=None, takings=takings, mixes=mixes, menu=menu | city.menu)
