"""From what the user says about a target (shares, counts, ratios, categories) to its mix."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.reweighting import Shares
from forecast.model import InputError, Mix, Note
from forecast.names import did_you_mean, listed
from forecast.target.catalogue import Catalogue

AGREE = 0.01  # two statements of one share may differ by this much


@dataclass(frozen=True, eq=False)
class Stated:
    """Shares of some groups, from one table or several that agree."""

    shares: Array
    fixed: Array  # the groups that were stated; the others share the rest in proportion
    relative: Array  # the groups whose share leans on the source's
    address: str
    answers: float = 0  # how many, if they were counted
    rescaled: float = 1  # what the ratios added up to


def state(mixes: list[Mix], index: Mapping[str, int], names: list[str], usual: Array) -> Stated:
    """Join tables about the same groups. `usual` has the source's shares of them."""
    tables: dict[str, dict[str, Array]] = {}
    for mix in mixes:
        tables.setdefault(mix.address, {})[mix.measure] = _values(mix, index, names, usual)
    parts = [
        stated
        for address, columns in tables.items()
        for stated in _table(address, columns, names, usual)
    ]
    stated, *others = sorted(parts, key=lambda stated: stated.relative.any())
    for new in others:
        gaps = np.abs(new.shares - stated.shares) * (new.fixed & stated.fixed)
        if gaps.max() > AGREE:
            at = int(gaps.argmax())
            raise contradiction(
                stated.address, new.address, names[at], stated.shares[at], new.shares[at]
            )
        if (new.fixed & ~stated.fixed).any():
            both = np.where(stated.fixed, stated.shares, np.where(new.fixed, new.shares, np.nan))
            relative = np.where(stated.fixed, stated.relative, new.relative)
            stated = _share_out(f"{stated.address} and {new.address}", both, usual, relative)
        stated = replace(stated, answers=stated.answers or new.answers)
    return stated


def _values(mix: Mix, index: Mapping[str, int], names: list[str], usual: Array) -> Array:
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


def _table(address: str, columns: dict[str, Array], names: list[str], usual: Array) -> list[Stated]:
    """Ratios and new shares beside a table's own shares, as `init` has them, adjust those."""
    parts = []
    for measure in (measure for measure in ("share", "count") if measure in columns):
        values, total = np.nan_to_num(columns[measure]), np.nansum(columns[measure])
        if measure == "share" and total < 1 - 1e-9:
            parts.append(_share_out(address, columns[measure], usual, np.isnan(columns[measure])))
        else:
            every = np.ones(len(usual), bool)
            parts.append(
                Stated(values / total, every, ~every, address, total * (measure == "count"))
            )
    if "ratio" not in columns and "new_share" not in columns:
        return parts
    ratios, new = (columns.get(measure, usual * np.nan) for measure in ("ratio", "new_share"))
    if (both := ~np.isnan(ratios + new)).any():
        raise InputError(
            f'{address}: "{names[both.argmax()]}" has a ratio and a new share. Keep one.'
        )
    relative = ~np.isnan(ratios) if parts else np.isnan(new)
    rest = parts[0].shares if parts else usual
    changed = _share_out(address, np.where(np.isnan(new), ratios * usual, new), rest, relative)
    return [replace(changed, answers=parts[-1].answers if parts else 0)]


def _share_out(address: str, values: Array, rest: Array, relative: Array) -> Stated:
    """The stated shares hold exactly, and the other groups share what is left in proportion."""
    fixed, total = ~np.isnan(values), float(np.nansum(values))
    values, others = np.nan_to_num(values), np.where(fixed, 0, rest)
    if not others.any() and total and (relative[values > 0].all() or abs(total - 1) < AGREE):
        return Stated(values / total, fixed, relative, address, rescaled=total)
    if total > 1 + 1e-9 or not others.any():
        remedy = "is too much. Lower" if total > 1 else "leaves nothing to make up the rest. Raise"
        raise InputError(
            f"{address}: the ratios or shares given come to {total:.0%} of the mix, which {remedy} "
            "them."
        )
    return Stated(values + others * max(1 - total, 0) / others.sum(), fixed, relative, address)


def contradiction(one: str, other: str, name: str, first: float, second: float) -> InputError:
    return InputError(
        f'{one} and {other} contradict each other: "{name}" is {first:.1%} by the first and '
        f"{second:.1%} by the second. Change one, or delete it."
    )


def rescaling_notes(*parts: Stated | None) -> list[Note]:
    return [
        Note(
            f"{s.address}: the ratios add up to {s.rescaled:.1%}, and were rescaled to 100%.", True
        )
        for s in parts
        if s and abs(s.rescaled - 1) > 5e-4
    ]


@dataclass(frozen=True, eq=False)
class TargetMix:
    shares: Shares
    by_item: Stated | None
    by_category: Stated | None
    category: Array  # each item's
    touched: Array  # the items whose shares were stated, apart from a whole mix

    @property
    def answers(self) -> float:
        return max(stated.answers for stated in (self.by_item, self.by_category) if stated)

    def by_answer(self, slopes: Array, usual: Array) -> Array:
        """Where the answers name categories, an item has its category's mean slope."""
        if self.by_item and self.by_item.answers:
            return slopes
        within = self.shares.values + usual
        return ratio(
            np.bincount(self.category, within * slopes), np.bincount(self.category, within)
        )[self.category]

    @property
    def address(self) -> str:
        return " and ".join(parts.address for parts in (self.by_item, self.by_category) if parts)


def target_mix(mixes: list[Mix], items: Catalogue, usual: Array) -> TargetMix:
    """`usual` has the source's share of each item in the catalogue."""
    of_items, of_categories = ([m for m in mixes if m.by == by] for by in ("item", "category"))
    by_item = state(of_items, items.index, items.items, usual) if of_items else None
    shares = by_item.shares if by_item else usual
    fixed = by_item.fixed if by_item else np.zeros(len(usual), bool)
    follows = by_item.relative if by_item else ~fixed
    keys, first, category = np.unique(items.category_keys, True, True)
    changes = [mix for mix in mixes if not mix.is_whole]
    touched = np.isin(list(items.index), [n for m in changes if m.by == "item" for n in m.entries])
    touched |= np.isin(keys, [n for m in changes if m.by == "category" for n in m.entries])[
        category
    ]
    if not of_categories:
        free = ~fixed if shares[~fixed].any() else fixed
        return TargetMix(
            Shares(shares, follows, free, category * 0), by_item, None, category, touched
        )

    if not any(keys):
        raise InputError(
            f"{of_categories[0].address} is by category, but no item has one. "
            "Add a category column to the menu."
        )
    names = [items.categories[i] for i in first]
    index = {name: number for number, name in enumerate(keys)}
    by_category = state(of_categories, index, names, np.bincount(category, usual))
    # Each stated category is a group with its own total. The other categories are one more.
    group_of = np.where(by_category.fixed, np.arange(len(keys)), len(keys))
    group, groups = group_of[category], len(keys) + 1
    totals = np.bincount(group_of, by_category.shares, groups)
    pinned = np.bincount(group, shares * fixed, groups)
    base = shares * ~fixed
    only_new = (np.bincount(group, usual, groups) == 0)[group] & ~fixed & ~np.isnan(items.price)
    base = np.where(only_new, 1.0, base)  # the source cannot say how to split a new category
    room, spare = np.bincount(group, base, groups), totals - pinned
    wrong = np.where(room > 0, -spare, np.abs(spare))
    if wrong.max() > (AGREE if by_item else 1e-9):
        worst = int(wrong.argmax())
        name = [*names, "the other categories"][worst]
        if not by_item:
            raise InputError(
                f'{by_category.address}: no item in "{name}" has a price. Add one to the menu.'
            )
        raise contradiction(
            by_category.address, by_item.address, name, totals[worst], pinned[worst]
        )
    shares = shares * fixed + base * ratio(np.maximum(spare, 0), room)[group]
    # Where categories are given as ratios, their totals lean on the source's shares as well.
    leaning = by_category.relative.all()
    free = ~by_category.fixed[category] if leaning and not by_category.fixed.all() else ~fixed
    moving = Shares(shares / shares.sum(), follows, free, group * (not leaning))
    return TargetMix(moving, by_item, by_category, category, touched)
