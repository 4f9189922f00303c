"""The estimate of a target's revenue per order, and each source order's influence on it.

Arrays over items list the source's items first, then the unseen ones.
"""

import hashlib
from collections.abc import Sequence

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.baskets import Baskets
from forecast.engine.calibration import MET, Fit, calibrate, misfit, rake
from forecast.engine.patterns import Patterns, indicators
from forecast.frozen import frozen
from forecast.matrices import beside


@frozen
class Groups:
    """Shares of the orders that the groups (channels, dayparts) must hold."""

    codes: Array
    shares: Array


@frozen
class Shares:
    """A target's mix, and how it would have moved had the source's own shares been different."""

    values: Array
    follows: Array  # the item's share is proportional to its share in the source
    free: Array  # the item takes up whatever the rest of its group leave
    group: Array


@frozen
class Prices:
    """A line of item i is worth its net sales × factor[i] + its units × flat[i] in the target."""

    factor: Array
    flat: Array

    def of(self, paid: Array) -> Array:
        """What one unit brings in the target, from what it brings in the source."""
        return self.flat + np.pad(paid, (0, len(self.flat) - len(paid))) * self.factor


@frozen
class Weights:
    fit: Fit
    reached: Array  # each of the source's items' share of the weighted units
    misfit: float
    order_values: Array  # each source order at the target's prices
    influence: Array  # each source order's, on the estimate


@frozen
class Reweighted:
    estimate: float
    items_per_order: float
    paid: Array  # for one unit of each item; estimate = items_per_order × Σ share × paid
    basket_effect: float  # what the weighted orders pay, relative to their items' means
    weights: Weights | None  # None for a source with no baskets


def weigh_groups(baskets: Baskets, splits: Sequence[Groups]) -> Fit:
    return rake(len(baskets), [m.codes for m in splits], [m.shares for m in splits])


def without_baskets(paid: Array, shares: Array, prices: Prices, size: float) -> Reweighted:
    """Menu arithmetic, which is all that item totals allow."""
    paid = prices.of(paid)
    money = float(shares @ paid)
    return Reweighted(size * money, size, paid, 1.0, None)


def reweight(
    baskets: Baskets,
    shares: Shares,
    prices: Prices,
    size: float,
    size_given: bool,
    splits: Sequence[Groups],
    base: Fit,
) -> Reweighted:
    """`base` meets the splits alone, and gave the source's shares that `shares` follow."""
    seen, mix = len(baskets.items), shares.values
    base_units = baskets.units.by_item(base.weights)
    overall = 1 / base_units.sum()

    # In the fit, seen items stand in for the unseen, so that orders keep their full size.
    seen_share = mix[:seen].sum()
    goal = size * (mix[:seen] / seen_share if seen_share else base_units * overall)
    # Scenarios that differ only in prices have the same weights.
    aims = (goal.round(13), *(part for split in splits for part in (split.shares, split.codes)))
    aim = hashlib.sha1(b"".join(part.tobytes() for part in aims)).digest()
    fit = baskets.fits.get(aim) or _fit(baskets, goal, splits)
    baskets.fits.clear()
    baskets.fits[aim] = fit
    reached = fit.reached[:seen]

    paid = prices.of(baskets.paid)
    values = baskets.money.by_order(prices.factor[:seen])
    if prices.flat[:seen].any():
        values += baskets.units.by_order(prices.flat[:seen])
    surplus = values - baskets.units.by_order(paid[:seen])
    # What weights cannot reach is priced: the weights only say how baskets change what is paid.
    weighted, wanted = reached @ paid[:seen], size * mix[:seen] @ paid[:seen]
    effect = float(1 + fit.weights @ surplus / weighted) if weighted else 1.0
    paid[:seen] *= effect
    estimate = float(size * mix @ paid)

    scale = wanted / weighted if weighted else 0.0
    slopes, influence = fit.regress(surplus * scale)
    unreached = (size * mix[:seen] - scale * reached) * prices.factor[:seen] / baskets.sold
    if misfit(reached, goal) > MET:
        influence += baskets.money.by_order(unreached)
        influence -= baskets.units.by_order(unreached * baskets.paid)
    unit_slopes = paid.copy()
    if seen_share:
        unit_slopes[:seen] += slopes[:seen] / seen_share + paid[:seen] * (1 / effect - 1)
    share_slopes = size * unit_slopes
    if not size_given:  # for its noise, a unit in an order of n units is 1/n of an order
        part = np.full(len(mix), overall)
        in_orders = baskets.units.by_item(base.weights / baskets.sizes)
        part[:seen] = ratio(in_orders, base_units, overall)
        part_slope = -(size**2) * (mix @ unit_slopes)
        share_slopes = share_slopes + part_slope * part
        pull = ratio(mix[:seen], base_units) + (1 - seen_share) * overall
        moved = baskets.units.by_order(pull) / baskets.sizes
        moved -= baskets.units.by_order(pull * part[:seen])
        influence += base.regress(part_slope * moved)[1]
    share_slopes -= mix @ share_slopes
    if shares.follows.any():
        influence += _influence_through_shares(baskets, shares, share_slopes, base)

    return Reweighted(
        estimate=estimate,
        items_per_order=size,
        paid=paid,
        basket_effect=effect,
        weights=Weights(fit, reached / reached.sum(), misfit(reached, goal), values, influence),
    )


def _fit(baskets: Baskets, goal: Array, splits: Sequence[Groups]) -> Fit:
    if not splits:
        return calibrate(baskets.units.patterns, goal)
    sizes = [len(split.shares) for split in splits]
    groups = indicators(len(baskets), [split.codes for split in splits], sizes)
    patterns = Patterns.of_baskets(beside(baskets.units.rows, groups))
    return calibrate(patterns, np.concatenate([goal, *(m.shares for m in splits)]), sum(sizes))


def _influence_through_shares(
    baskets: Baskets, shares: Shares, slopes: Array, reference: Fit
) -> Array:
    """Ratios and categories lean on the source's shares, which the log only estimates."""
    seen = len(baskets.items)
    free = shares.values * shares.free
    displaced = ratio(np.bincount(shares.group, free * slopes), np.bincount(shares.group, free))
    by_log_share = (shares.follows * shares.values * (slopes - displaced[shares.group]))[:seen]
    units = baskets.units.by_item(reference.weights)
    by_unit = ratio(by_log_share, units) - by_log_share.sum() / units.sum()
    return reference.regress(baskets.units.by_order(by_unit))[1]
