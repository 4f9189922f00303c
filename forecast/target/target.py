"""All that is said about a target, in the source's terms, sorted by its kind of knowledge."""

from dataclasses import dataclass, replace

import numpy as np

from forecast.arrays import Array
from forecast.engine.calibration import Fit
from forecast.model import DAY, City, InputError, Mix, Note, as_date
from forecast.names import key
from forecast.source.source import Source
from forecast.target.catalogue import Catalogue, catalogue, refuse_unpriced
from forecast.target.currency import currency_of, refuse_other_money
from forecast.target.mix import TargetMix, target_mix
from forecast.target.splits import Split, splits


@dataclass(frozen=True, eq=False)
class Target:
    """Arrays are over the catalogue's items."""

    source: Source
    city: City
    pilot: Source | None  # its own orders
    items: Catalogue
    splits: list[Split]
    base: Fit | None  # the weights that meet the splits alone
    usual: Array  # the source's units for each order, under those weights
    whole: TargetMix | None  # a mix of everything, which was observed
    changes: TargetMix | None  # that mix with the shares that are supposed or decided
    extras: Array  # units for each order of what the source gives away and the target charges for
    size: float | None  # items per order, if the plan gives it
    currency: str
    notes: tuple[Note, ...]

    @property
    def has_opened(self) -> bool:
        """Whether its own sales reach its opening date."""
        opens, last = self.city.opens, self.city.account.last_day
        return opens is not None and last is not None and last >= as_date(opens * DAY)


def describe(source: Source, city: City, pilot: Source | None) -> Target:
    currency, notes = currency_of(source, city)
    if not source.items.itemised:
        _refuse_items(source, city)
    items = catalogue(source, city, pilot)
    refuse_other_money(source, city, items, pilot)
    free = {key(name): units for name, units in source.free.items()}
    extras = np.zeros(len(items.items))
    for name, rate in free.items():
        own, theirs = city.menu.get(name), source.city.menu.get(name)
        if own and own.price and not (theirs and theirs.price):
            extras[items.index[name]] = rate
    never_paid = free.keys() | {
        n for n, i in items.index.items() if i >= items.seen and items.price[i] == 0
    }
    mixes = [stated for mix in city.mixes if (stated := _stated(mix, source, never_paid))]
    refuse_unpriced(source, city, items, mixes)

    split, base = splits(source, city, mixes)
    units = source.items.shares * source.recent_size
    if source.orders and base and split:
        units = source.orders.baskets.units.T @ base.weights
    usual = items.padded(units)
    about_items = [mix for mix in mixes if mix.by in ("item", "category")]
    observed = [mix for mix in about_items if mix.is_whole]
    whole = target_mix(observed, items, usual / usual.sum()) if observed else None
    changes = (
        target_mix(about_items, items, usual / usual.sum()) if about_items != observed else None
    )
    size = city.plan["items_per_order"].value if "items_per_order" in city.plan else None
    return Target(
        source,
        city,
        pilot,
        items,
        split,
        base,
        usual,
        whole,
        changes,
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
            return (
                replace(mix, measure="new_share", entries=edited, address=f"{mix.address} (shares)")
                if edited
                else None
            )
    # Zeros alone withdraw what they name.
    return (
        replace(mix, entries=entries, measure=mix.measure if total else "ratio")
        if entries
        else None
    )


def _refuse_items(source: Source, city: City) -> None:
    about_items = [mix.address for mix in city.mixes if mix.by in ("item", "category")]
    about_items += [item.where for item in city.menu.values() if item.price is not None]
    about_items += [given.where for name, given in city.plan.items() if name == "items_per_order"]
    if about_items and not (source.city.menu and city.menu == source.city.menu):
        raise InputError(
            f"{about_items[0]} is about items, but {source.name}'s sales name none. Add the till's "
            "item report to the source. Or delete this, and set price_change for all prices."
        )
