"""From what the user says about a target (shares, counts, ratios, categories) to its mix."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from forecast.arrays import Array, ratio
from forecast.frozen import frozen
from forecast.names import did_you_mean, listed
from forecast.order_model.target.catalogue import Catalogue
from forecast.records.basics import InputError
from forecast.records.tables import Mix

AGREE = 0.01  # two statements of one share may differ by this much


@frozen
class Stated:
    """Shares of some groups, from one table or several that agree."""

    shares: Array
    fixed: Array  # the groups that were stated
    address: str
    answers: float = 0  # how many, if they were counted


def state(
    mixes: Sequence[Mix],
    index: Mapping[str, int],
    names: list[str],
    usual: Array,
    category: Array | None = None,
) -> Stated:
    """Join tables about the same groups. `usual` has the source's shares of them.

    A count says nothing of a `category` of groups that it does not mention.
    """
    shares, fixed, addresses, answers = np.zeros(len(usual)), np.zeros(len(usual), bool), [""], 0.0
    for mix in sorted(mixes, key=lambda mix: not mix.is_whole):
        values = stated_values(mix, index, names, usual)
        named, values = ~np.isnan(values), np.nan_to_num(values)
        if mix.measure == "ratio":
            values = values * usual
        elif mix.is_whole:
            if category is not None and mix.measure == "count" and not mix.of_sales:
                named = np.isin(category, category[named])
            else:
                named[:] = True
            named |= not usual[named].any()
            answers = answers or (values.sum() if mix.measure == "count" else 0)
            values = values / values.sum() * usual[named].sum()
        if mix.address != addresses[-1]:
            _refuse_gaps(addresses[-1], mix.address, names, shares, values, named & fixed)
        if mix.address == addresses[-1]:  # beside a table's own shares, it overrules its row
            usual, fixed = share_out(mix.address, shares, fixed, usual), np.zeros(len(usual), bool)
        shares, fixed = np.where(named & ~fixed, values, shares), fixed | named
        addresses.append(mix.address)
    address = " and ".join(dict.fromkeys(addresses[1:]))
    shares = share_out(address, shares, fixed, usual, all(m.measure == "ratio" for m in mixes))
    return Stated(shares, fixed, address, answers)


def stated_values(mix: Mix, index: Mapping[str, int], names: list[str], usual: Array) -> Array:
    """NaN for the groups that the table leaves out."""
    values = np.full(len(usual), np.nan)
    for name, entry in mix.entries.items():
        if name not in index:
            raise InputError(
                f'{entry.where}: there is no {mix.by} "{entry.name}". '
                f"{did_you_mean(entry.name, names)}The choices are "
                f"{listed(filter(None, names), 12)}."
            )
        if mix.measure == "ratio" and entry.value and not usual[index[name]]:
            raise InputError(
                f'{entry.where}: "{entry.name}" was never sold in the source, so a ratio says '
                'nothing about it. Give it a share, or a "new share", instead.'
            )
        values[index[name]] = np.nan_to_num(values[index[name]]) + entry.value
    return values


def share_out(
    address: str, shares: Array, fixed: Array, rest: Array, rescaled: bool = False
) -> Array:
    """The fixed shares hold, and the others share what is left in proportion to `rest`.

    If there are no others, they may be `rescaled`.
    """
    shares, others = np.where(fixed, shares, 0), np.where(fixed, 0, rest)
    total = float(shares.sum())
    if not others.any() and total and (rescaled or abs(total - 1) < AGREE):
        return shares / total
    if total > 1 + 1e-9 or not others.any():
        raise too_much(address, total)
    return shares + others * max(1 - total, 0) / others.sum()


def too_much(address: str, total: float) -> InputError:
    remedy = "is too much. Lower" if total > 1 else "leaves nothing to make up the rest. Raise"
    return InputError(
        f"{address}: the ratios or shares given come to {total:.0%} of the mix, which {remedy} "
        "them."
    )


def _refuse_gaps(
    one: str | Array, other: str, names: list[str], first: Array, second: Array, among: Array
) -> None:
    """Two tables must agree on these shares. `one` may be a table for each."""
    gaps = np.nan_to_num(np.abs(first - second)) * among
    if gaps[at := int(gaps.argmax())] > AGREE:
        raise InputError(
            f"{one if isinstance(one, str) else one[at]} and {other} contradict each other: "
            f'"{names[at]}" is {first[at]:.1%} by the first and {second[at]:.1%} by the second. '
            "Change one, or delete it."
        )


@frozen
class Categories:
    index: dict[str, int]  # by key
    names: list[str]
    of_item: Array

    @classmethod
    def of(cls, items: Catalogue, mixes: Sequence[Mix]) -> "Categories":
        keys, first, of_item = np.unique(items.category_keys, True, True)
        for mix in mixes:
            if mix.by == "category" and not any(keys):
                raise InputError(
                    f"{mix.address} is by category, but no item has one. Add a category column to "
                    "the menu."
                )
        index = {name: number for number, name in enumerate(keys)}
        return cls(index, [items.categories[i] for i in first], of_item)

    def values(self, mix: Mix, usual: Array) -> Array:
        return stated_values(mix, self.index, self.names, self.total(usual))

    def total(self, values: Array) -> Array:
        return np.bincount(self.of_item, values, len(self.names))

    def split(self, totals: Array, units: Array, priced: Array, address: str) -> Array:
        """Each category's share, split among its items as these units are, or else evenly."""
        weights = np.where(self.total(units)[self.of_item] > 0, units, priced)
        if (empty := (totals > AGREE) & (self.total(weights) == 0)).any():
            raise InputError(
                f'{address}: no item in "{self.names[empty.argmax()]}" has a price. Add one to the '
                "menu."
            )
        return weights * ratio(totals, self.total(weights))[self.of_item]


@frozen
class Observed:
    """A mix that was counted or seen, as shares of the catalogue's items."""

    stated: Stated
    group: Array  # of each item, as the answers name them
    by_item: bool


def observed_mix(mixes: Sequence[Mix], items: Catalogue, usual: Array) -> Observed:
    categories = Categories.of(items, mixes)
    of_items, of_categories = ([m for m in mixes if m.by == by] for by in ("item", "category"))
    by_item = None
    if of_items:
        by_item = state(of_items, items.index, items.items, usual, categories.of_item)
    if of_categories:
        names, each = categories.names, np.arange(len(categories.names))
        stated = state(of_categories, categories.index, names, categories.total(usual), each)
        if not by_item:
            shares = categories.split(stated.shares, usual, items.price >= 0, stated.address)
            return Observed(replace(stated, shares=shares), categories.of_item, False)
        totals = categories.total(by_item.shares)
        _refuse_gaps(stated.address, by_item.address, names, stated.shares, totals, stated.fixed)
    assert by_item
    return Observed(by_item, np.arange(len(usual)), True)


@frozen
class Supposed:
    """What is supposed or decided of each item. NaN is nothing."""

    shares: Array
    ratios: Array  # times the source's units for each order
    address: str


def supposed_mix(
    mixes: Sequence[Mix], items: Catalogue, usual: Array, seen: Observed | None
) -> Supposed:
    """What is said of a category is said of each of its items that has no word of its own."""
    categories, now = Categories.of(items, mixes), seen.stated.shares if seen else usual
    shares, ratios = np.full((2, len(usual)), np.nan)
    said_at = np.full(len(usual), "", object)
    whole = seen.stated if seen and seen.by_item and not seen.stated.answers else None
    for mix in sorted(mixes, key=lambda mix: mix.by != "item"):
        is_new, is_ratio = np.isnan(shares) & np.isnan(ratios), mix.measure == "ratio"
        implied = np.where(np.isnan(shares), ratios * usual, shares)
        if mix.by == "item":
            values = stated_values(mix, items.index, items.items, usual)
            wanted = values * usual if is_ratio else values
            _refuse_clash(mix, wanted, implied, said_at, items.items, whole)
        elif is_ratio:
            values = np.where(usual > 0, categories.values(mix, usual)[categories.of_item], np.nan)
        else:
            totals, names = categories.values(mix, usual), categories.names
            pinned, observed = categories.total(np.nan_to_num(implied)), categories.total(now)
            if whole:
                _refuse_gaps(mix.address, whole.address, names, totals, observed, observed > 0)
            _refuse_gaps(mix.address, max(said_at), names, totals, pinned, pinned > totals)
            left, priced = np.maximum(totals - pinned, 0), (items.price >= 0) & is_new
            values = categories.split(left, now * is_new, priced, mix.address)
            values[np.isnan(totals)[categories.of_item]] = np.nan
        named = is_new & ~np.isnan(values)
        (ratios if is_ratio else shares)[named], said_at[named] = values[named], mix.address
    return Supposed(shares, ratios, " and ".join(dict.fromkeys(mix.address for mix in mixes)))


def _refuse_clash(
    mix: Mix, shares: Array, earlier: Array, said_at: Array, names: list[str], whole: Stated | None
) -> None:
    named = ~np.isnan(shares)
    if (twice := named & (said_at == mix.address)).any():
        name = names[twice.argmax()]
        raise InputError(f'{mix.address}: "{name}" has a ratio and a new share. Keep one.')
    if whole and mix.address not in whole.address:
        unsaid = np.isnan(earlier) & (shares > 0) & (whole.shares > 0)  # a dish may come or go
        earlier = np.where(unsaid, whole.shares, earlier)
        said_at = np.where(unsaid, whole.address, said_at)
    _refuse_gaps(said_at, mix.address, names, earlier, shares, named)
