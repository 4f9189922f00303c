"""A dish that is withdrawn, new, or sold more or less often trades units with its substitutes."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from forecast.arrays import Array, ratio
from forecast.engine.order_value import sample
from forecast.model import InputError, Note
from forecast.names import did_you_mean, key, listed
from forecast.target.target import Target

SELDOM = 0.5  # times as often as in all orders, for an item of like price
NEVER = 0.05  # and for any other
MOST_NAMED = 3  # dishes whose trades are put into words
MOST_MODELLED = 300  # of the largest changes; the smaller ones are taken to trade in full


@dataclass(frozen=True, eq=False)
class Trades:
    """Units for each order, after the changes."""

    units: Array
    ends: tuple[Array, ...]  # with the least substitution, and the most
    notes: tuple[Note, ...]


@dataclass(frozen=True, eq=False)
class _Habits:
    """Which items are found in the same orders."""

    has: sparse.csc_array  # orders × items
    chance: Array  # that an order has the item
    alone: Array  # that it has nothing else

    @classmethod
    def of(cls, target: Target) -> "_Habits":
        items = len(target.usual)
        if not target.source.orders:
            return cls(sparse.csc_array((1, items)), np.zeros(items), np.zeros(items))
        has = sample(target.source.orders.baskets.units).tocsc()
        has.sum_duplicates()
        has.data = (has.data > 0).astype(float)
        has.resize((has.shape[0], items))
        only = (has @ np.ones(items) == 1) / has.shape[0]
        return cls(has, has.T @ np.ones(has.shape[0]) / has.shape[0], has.T @ only)

    def beside(self, like: Array) -> tuple[float, Array]:
        """The chance that an order has one of these items, and of each item in those orders."""
        orders = np.minimum(self.has @ like, 1)
        return float(orders.mean()), ratio(self.has.T @ orders, orders.sum())


def replacements(target: Target) -> dict[int, Array]:
    """For each dish whose `replaces` is filled in, the mask of the items that it names."""
    items, found = target.items, {}
    for name, (other, where) in target.city.replaces.items():
        named = items.category_keys == key(other)
        if key(other) in items.index:
            named = np.arange(len(named)) == items.index[key(other)]
        elif not named.any() and key(other) not in ("nothing", "none"):
            known = [*items.items, *items.categories]
            raise InputError(
                f'{where}: "{other}" under "replaces" is no item or category. '
                f'{did_you_mean(other, known)}For an extra, write "nothing".'
            )
        if name in items.index:
            found[items.index[name]] = named & (np.arange(len(named)) != items.index[name])
    return found


def trade(
    target: Target, units: Array, parts: Array, shares: Array, named: dict[int, Array]
) -> Trades:
    """`shares` has the share that each changed item ends with, and NaN for the others."""
    shares, named = shares.copy(), dict(named)
    for new, old in list(named.items()):  # with no share of its own, a new dish takes over
        if not units[new] and np.isnan(shares[new]) and old.any():
            takes = old if old.sum() == 1 else old & (shares == 0)
            for gone in np.flatnonzero(takes & ~(shares > 0)).tolist():
                shares[gone], named[gone] = 0, np.arange(len(units)) == new
    changed = np.flatnonzero(~np.isnan(shares))
    size = np.abs(shares - units / units.sum())[changed]
    changed = changed[np.argsort(-size, kind="stable")]
    rest, habits = np.where(np.isnan(shares), units, 0), _Habits.of(target)

    def rows(item: int, followed: bool = False) -> Array:
        """Where one lost unit goes: with the least, the likely and the most substitution."""
        if item not in named or followed:
            return _substitutes(target, habits, item, rest, parts)
        if not (among := named[item] & np.isnan(shares)).any() and named[item].any():
            return rows(int(np.argmax(named[item] * (units + 1e-9))), followed=True)
        weights = units * among if (units * among).any() else among * 1.0
        return np.tile(ratio(weights, weights.sum()), (3, 1))

    modelled = np.array([rows(item) for item in changed[:MOST_MODELLED]]).reshape(-1, 3, len(units))
    least, likely, most = (_settle(units, shares, changed, modelled[:, end]) for end in range(3))
    notes = map(_in_words, [target] * MOST_NAMED, changed.tolist(), modelled)
    return Trades(likely, (least, most), tuple(notes))


def _substitutes(target: Target, habits: _Habits, item: int, rest: Array, parts: Array) -> Array:
    items, is_new = target.items, not target.usual[item]
    alike = items.alike(item, target.usual)
    own = ratio(alike, alike.max()) if is_new else (np.arange(len(rest)) == item) * 1.0
    chance, beside = habits.beside(own)
    # The baskets show it: what is seldom bought beside the item is bought instead of it.
    near = np.abs(np.log(np.maximum(ratio(items.price, items.price[item], 1), 1e-9))) < np.log(2)
    never = (beside <= NEVER * habits.chance) & (chance * habits.chance * habits.has.shape[0] >= 8)
    shown = (
        (habits.chance - beside) * (rest > 0) * (never | near & (beside < SELDOM * habits.chance))
    )
    if is_new:  # it draws on the dishes like it too
        shown += chance * ratio(rest * own, (rest * own).sum())
    elif chance < 1:
        shown /= 1 - chance
    if target.source.one_item_an_order:
        return np.tile(ratio(rest, rest.sum()), (3, 1))
    # An order that held nothing else must hold something.
    alone = float(ratio(habits.alone @ own, habits.chance @ own))
    spare = habits.alone * (rest > 0) if (habits.alone * rest).any() else rest * parts
    shown = shown / max(shown.sum(), 1)
    shown += max(alone - shown.sum(), 0) * ratio(spare, spare.sum())

    in_category = (
        bool(items.categories[item])
        and (items.category_keys[alike > 0] == items.category_keys[item]).all()
    )
    alike = alike * (rest > 0) * (near | in_category)
    open_to = ratio(alike * (1 if is_new else 1 - beside), alike.sum()) * (1 - shown.sum())
    main = np.average(parts, weights=target.usual * parts)
    likely = max(min(parts[item] / main, 1), 0.5 * in_category)
    sure = 1 if shown.sum() > 0.95 and not is_new else float(ratio(np.array(alone), shown.sum()))
    return np.array([shown * sure, shown + likely * open_to, shown + open_to])


def _settle(units: Array, shares: Array, changed: Array, rows: Array) -> Array:
    """The units at which the changed items have their shares, once each has traded."""
    lost = np.zeros(len(changed))
    lost[: len(rows)] = 1 - rows.sum(axis=1)
    total = (units.sum() - units[changed] @ lost) / max(1 - shares[changed] @ lost, 1e-9)
    after = np.maximum(units - (shares[changed] * total - units[changed])[: len(rows)] @ rows, 0)
    after[changed] = 0
    if not after.any():
        after = np.where(np.isnan(shares), units, 0)
    after *= ratio(total * (1 - shares[changed].sum()), after.sum())  # once a substitute runs out
    after[changed] = shares[changed] * total
    return after


def _in_words(target: Target, item: int, rows: Array) -> Note:
    least, likely, most = rows.sum(axis=1)
    name, order = target.items.items[item], np.argsort(-rows[1], kind="stable")
    others = listed((target.items.items[i] for i in order if rows[1, i] > 0), 3)
    text = f"{name} is taken as an extra, which is simply gained or lost."
    if likely >= 0.005:
        text = f"{likely:.0%} of the change in {name} is taken to be traded with {others}."
    if most - least >= 0.05:
        text += f' The range allows {least:.0%} to {most:.0%}; a "replaces" column settles it.'
    return Note(text, warning=True)
