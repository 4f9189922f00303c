"""A dish that is withdrawn, new, or sold more or less often trades units with its substitutes."""

from __future__ import annotations

from functools import partial

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.parts import sample
from forecast.engine.shrinkage import credibility
from forecast.frozen import frozen
from forecast.matrices import Matrix, widened
from forecast.names import did_you_mean, key, listed
from forecast.order_model.order import TINY, Usual, size_of
from forecast.order_model.target.mix import share_out, too_much
from forecast.order_model.target.target import Target
from forecast.records.basics import HALF_POINT, InputError, Note, warning

WITHIN_CATEGORY = 0.5  # of what the orders leave open, that is taken to trade in a category
SIDE = 0.1  # of a main's part of an order, under which an item is no part of it
PRICE_REACH = 1.0  # the squared log of two prices' ratio, at which one is 1/e as good a substitute
MOST_NAMED = 3  # dishes whose trades are put into words
MOST_MODELLED = 300  # of the largest changes; the smaller ones are taken to trade in full
UNSURE = 0.05  # of a change, between the least and the most that may be traded, to be worth a word


@frozen
class Decided:
    """Units for each order, after the changes."""

    units: Array
    ends: tuple[Array, ...] = ()  # with the least substitution, and the most
    changed: Array | None = None  # the mask of the items that were named
    notes: tuple[Note, ...] = ()


@frozen
class _Habits:
    """Which items are found in the same orders."""

    has: Matrix  # orders × items
    chance: Array  # that an order has the item
    alone: Array  # that it has nothing else

    @classmethod
    def of(cls, target: Target) -> _Habits:
        items = len(target.usual)
        if not target.source.orders:
            return cls(np.zeros((1, items)), np.zeros(items), np.zeros(items))
        units = sample(target.source.orders.baskets.units.rows)
        has = (widened(units, items) > 0).astype(float)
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


def decide(target: Target, units: Array, parts: Array, only_what_holds: bool = False) -> Decided:
    """A new share and a withdrawal hold against a pilot. Any other ratio gives way."""
    supposed, named = target.supposed, replacements(target)
    shares, wanted = supposed.shares.copy(), supposed.ratios * target.usual
    if target.size:
        wanted = wanted * target.size / target.usual.sum()
    if only_what_holds:
        wanted = np.where(wanted == 0, 0, np.nan)
    for new, old in list(named.items()):  # with no share of its own, a new dish takes over
        if not target.usual[new] and np.isnan(shares[new]) and old.any():
            takes = old if old.sum() == 1 else old & ((shares == 0) | (wanted == 0))
            for gone in np.flatnonzero(takes & ~(shares > 0) & ~(wanted > 0)).tolist():
                shares[gone], wanted[gone], named[gone] = np.nan, 0, np.arange(len(units)) == new
    is_changed = ~np.isnan(shares) | ~np.isnan(wanted)
    if not is_changed.any():
        return Decided(units)
    rest = np.where(is_changed, 0, units)
    if not rest.any() and not any(among[~is_changed].any() for among in named.values()):
        return _all_stated(supposed.address, units, parts, shares, wanted)
    change = np.abs(np.where(np.isnan(shares), wanted, shares * units.sum()) - units)
    changed = np.argsort(-np.where(is_changed, change, -1), kind="stable")[: is_changed.sum()]
    habits = _Habits.of(target)

    def rows(item: int, followed: bool = False) -> Array:
        """Where one lost unit goes: with the least, the likely and the most substitution."""
        if item not in named or followed:
            return _substitutes(target, habits, item, rest, parts)
        if not (among := named[item] & ~is_changed).any() and named[item].any():
            return rows(int(np.argmax(named[item] * (units + 1e-9))), followed=True)
        weights = units * among if (units * among).any() else among * 1.0
        return np.tile(ratio(weights, weights.sum()), (3, 1))

    modelled = np.array([rows(item) for item in changed[:MOST_MODELLED]])
    least, likely, most = (
        _settle(units, shares, wanted, changed, modelled[:, end]) for end in range(3)
    )
    if (likely < -1e-9).any():
        raise too_much(supposed.address, likely[changed].sum() / likely.sum())
    notes = tuple(map(partial(_in_words, target), changed[:MOST_NAMED], modelled))
    ends = np.maximum(least, 0), np.maximum(most, 0)
    return Decided(np.maximum(likely, 0), ends, is_changed, notes)


def _all_stated(address: str, units: Array, parts: Array, shares: Array, wanted: Array) -> Decided:
    """With nothing left to give way, ratios are rescaled to make up the mix."""
    by_ratio = np.nan_to_num(wanted)
    total = float(np.nansum(wanted) / units.sum() + np.nansum(shares))
    mix = share_out(address, shares, ~np.isnan(shares), by_ratio)
    notes = []
    if by_ratio.any() and abs(total - 1) > HALF_POINT / 10:
        notes = [
            warning(f"{address}: the ratios add up to {total:.1%}, and were rescaled to 100%.")
        ]
    size = size_of(Usual(units / units.sum(), np.ones(len(units)), units.sum(), parts), mix)
    return Decided(mix * size, (), np.ones(len(units), bool), tuple(notes))


def _substitutes(target: Target, habits: _Habits, item: int, rest: Array, parts: Array) -> Array:
    items, source, is_new = target.items, target.source, not target.usual[item]
    mates, is_extra = rest * items.mates(item), bool(items.is_extra[item])
    # It stays within its category. Failing that, a main trades with no extra, nor an extra at all.
    mains = rest * ~target.items.is_extra if items.categories[item] else rest
    pool = next((own for own in (mates, mains) if own.any()), rest)
    has_baskets = bool(source.orders and source.orders.log.numbered) or not source.one_item_an_order
    if is_new and is_extra and has_baskets and not mates.any():
        return np.zeros((3, len(rest)))
    if source.one_item_an_order:
        return np.tile(ratio(pool, pool.sum()), (3, 1))
    alike = items.alike(item, target.usual)
    own = ratio(alike, alike.max()) if is_new else (np.arange(len(rest)) == item) * 1.0

    # The orders show it: what is seldom bought beside the item is bought instead of it.
    chance, beside = habits.beside(own)
    otherwise = ratio(habits.chance - chance * beside, 1 - chance)
    gap = np.maximum(otherwise - beside, 0) * (pool > 0)
    if is_extra and not mates.any():
        gap[:] = 0
    noise = ratio(otherwise * (1 - np.minimum(otherwise, 1)), chance * habits.has.shape[0])
    shown = gap * ratio(gap, otherwise) * credibility(gap, 0, noise)
    at_a_time = ratio(target.usual, habits.chance, 1)  # three papadums give way to one curry
    as_many = np.minimum(at_a_time / max(at_a_time[item], TINY), 1)
    shown = shown * as_many
    if is_new:  # it draws on the dishes like it too
        shown = shown * (1 - chance) + chance * ratio(pool * own, (pool * own).sum())
    shown = shown / max(shown.sum(), 1)
    # An order that held nothing else must hold something.
    alone = float(ratio(habits.alone @ own, habits.chance @ own))
    spare = habits.alone * (pool > 0) if (habits.alone * pool).any() else pool * (parts + TINY)
    shown += max(alone - shown.sum(), 0) * ratio(spare, spare.sum())

    # Of what they leave open, a main is likely to trade and a side is not.
    near = np.exp(-items.apart(item) / PRICE_REACH)
    if mates.any() or is_extra:
        near[:] = 1 if mates.any() else 0
    alike, apart = alike * (pool > 0), 1 if is_new else 1 - beside
    open_to = (1 - shown.sum()) * ratio(alike * near * as_many * apart, alike.sum())
    as_main = parts[item] / np.average(parts, weights=target.usual * parts)
    likely = np.interp(as_main, (SIDE, 1 - SIDE), (0, 1))
    if is_extra:
        likely = WITHIN_CATEGORY
    elif mates.any():
        likely = max(likely, WITHIN_CATEGORY)
    is_shown_whole = shown.sum() > 1 - UNSURE and not is_new
    least = shown if is_shown_whole else shown * ratio(alone, shown.sum())
    return np.array([least, shown + likely * open_to, shown + open_to])


def _settle(units: Array, shares: Array, wanted: Array, changed: Array, rows: Array) -> Array:
    """The units once each changed item has its share, or its wanted units, and has traded."""
    lost = np.zeros(len(changed))
    lost[: len(rows)] = 1 - rows.sum(axis=1)
    share, fixed = np.nan_to_num(shares[changed]), np.nan_to_num(wanted[changed])
    total = (units.sum() + (fixed - units[changed]) @ lost) / max(1 - share @ lost, 1e-9)
    own = fixed + share * total
    after = np.maximum(units - (own - units[changed])[: len(rows)] @ rows, 0)
    others = ~np.isin(np.arange(len(units)), changed)
    after = (after if (after * others).any() else units) * others
    after *= ratio(total - own.sum(), after.sum())  # once a substitute runs out
    after[changed] = own
    return after


def _in_words(target: Target, item: int, rows: Array) -> Note:
    least, likely, most = rows.sum(axis=1)
    name, order = target.items.items[item], np.argsort(-rows[1], kind="stable")
    others = listed((target.items.items[i] for i in order if rows[1, i] > 0), 3)
    text = f"{name} is taken as an extra, which is simply gained or lost."
    if likely >= HALF_POINT:
        text = f"{likely:.0%} of the change in {name} is taken to be traded with {others}."
    if most - least >= UNSURE:
        text += f' The range allows {least:.0%} to {most:.0%}; a "replaces" column settles it.'
    return Note(text, warning=bool(most - least >= UNSURE))
