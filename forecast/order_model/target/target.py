"""All that is said about a target, in the source's terms, sorted by its kind of knowledge."""

from dataclasses import replace

import numpy as np

from forecast.arrays import Array
from forecast.engine.calibration import Fit
from forecast.frozen import frozen
from forecast.names import key
from forecast.order_model.source.source import Source, prepare
from forecast.order_model.target.catalogue import Catalogue, catalogue, refuse_unpriced
from forecast.order_model.target.currency import currency_of, refuse_other_money
from forecast.order_model.target.mix import Observed, Supposed, observed_mix, supposed_mix
from forecast.order_model.target.splits import Split, splits
from forecast.records.basics import InputError, Note
from forecast.records.city import City
from forecast.records.tables import Mix


@frozen
class Target:
    """Arrays are over the catalogue's items."""

    source: Source
    city: City
    pilot: Source | None  # its own orders before opening
    trading: Source | None  # and since
    items: Catalogue
    splits: list[Split]
    base: Fit | None  # the weights that meet the splits alone
    usual: Array  # the source's units for each order, under those weights
    observed: Observed | None
    supposed: Supposed
    extras: Array  # units for each order of what the source gives away and the target charges for
    size: float | None  # items per order, if the plan gives it
    currency: str
    notes: tuple[Note, ...]

    @property
    def own_sales(self) -> list[Source]:
        return [own for own in (self.pilot, self.trading) if own]


def own_sales(city: City) -> tuple[Source | None, Source | None]:
    """A target's pilot and its trading, where their orders are counted."""
    log, takings, opens = city.log, city.takings, np.inf if city.opens is None else city.opens
    since_log = np.zeros(len(log.tickets) if log else 0, bool)
    if log and log.day is not None:
        since_log = log.day >= opens
    since_totals = takings.last >= opens if takings else np.zeros(0, bool)

    def part(tickets: Array, rows: Array) -> Source | None:
        orders = (log if tickets.all() else log.take(tickets)) if log and tickets.any() else None
        totals = takings.take(rows) if takings and rows.any() else None
        orders = orders if orders and orders.orders else None
        if not (orders and not orders.summed) and not (totals and totals.revenue_per_order):
            return None
        events = tuple(replace(event, outlet="") for event in city.events)
        bare = replace(city, menu={}, mixes=(), plan={}, sites=(), events=events)
        return prepare(replace(bare, log=orders, takings=totals))

    return part(~since_log, ~since_totals), part(since_log, since_totals)


def describe(source: Source, city: City, pilot: Source | None, trading: Source | None) -> Target:
    currency, notes = currency_of(source, city)
    if not source.items.itemised:
        _refuse_items(source, city)
    sold = [own for own in (pilot, trading) if own]
    items = catalogue(source, city, sold)
    refuse_other_money(source, city, items, sold)
    free = {key(name): units for name, units in source.free.items()}
    extras = np.zeros(len(items.items))
    for name, rate in free.items():
        own, theirs = city.menu.get(name), source.city.menu.get(name)
        if own and own.price and not (theirs and theirs.price):
            extras[items.index[name]] = rate
    never_paid = {
        name for name, i in items.index.items() if i >= items.seen and items.price[i] == 0
    }
    never_paid |= free.keys()
    mixes = [stated for mix in city.mixes if (stated := _stated(mix, source, never_paid))]
    refuse_unpriced(source, city, items, mixes)

    split, base = splits(source, city, mixes)
    units = source.items.shares * source.size
    if source.orders and base and split:
        today = source.size / source.orders.log.items_per_order
        units = today * source.orders.baskets.units.by_item(base.weights)
    usual = items.padded(units)
    about_items = [mix for mix in mixes if mix.by in ("item", "category")]
    whole = [mix for mix in about_items if mix.is_whole]
    partial, shares = [mix for mix in about_items if not mix.is_whole], usual / usual.sum()
    observed = observed_mix(whole, items, shares) if whole else None
    supposed = supposed_mix(partial, items, shares, observed)
    size = city.plan["items_per_order"].value if "items_per_order" in city.plan else None
    return Target(
        source,
        city,
        pilot,
        trading,
        items,
        split,
        base,
        usual,
        observed,
        supposed,
        extras,
        size,
        currency,
        (*notes, *items.notes),
    )


def _stated(mix: Mix, source: Source, never_paid: set[str]) -> Mix | None:
    """The mix without what says nothing: free lines, and shares that `init` filled in."""
    entries = {n: e for n, e in mix.entries.items() if mix.by != "item" or n not in never_paid}
    total = sum(entry.value for entry in entries.values())
    if mix.by == "item" and mix.measure == "share" and total:
        entries = {name: replace(e, value=e.value / total) for name, e in entries.items()}
        own = source.logged_shares if mix.prefilled else {}
        edited = {n: e for n, e in entries.items() if abs(e.value - own.get(n, -1)) > 1e-6}
        if 2 * len(edited) <= len(entries):
            mix, entries = (
                replace(mix, measure="new_share", address=f"{mix.address} (shares)"),
                edited,
            )
    if not entries:
        return None
    return replace(mix, entries=entries, measure=mix.measure if total else "ratio")  # 0s withdraw


def _refuse_items(source: Source, city: City) -> None:
    about_items = [mix.address for mix in city.mixes if mix.by in ("item", "category")]
    about_items += [item.where for item in city.menu.values() if item.price is not None]
    about_items += [given.where for name, given in city.plan.items() if name == "items_per_order"]
    if about_items and not (source.city.menu and city.menu == source.city.menu):
        raise InputError(
            f"{about_items[0]} is about items, but {source.name}'s sales name none. Add the till's "
            "item report to the source. Or delete this, and set price_change for all prices."
        )
