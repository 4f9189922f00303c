"""Revenue per order: what was observed moves it first, then what is supposed or decided."""

from dataclasses import dataclass, replace

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine import order_value
from forecast.engine.baskets import Baskets
from forecast.engine.reweighting import Reweighted, Shares, reweight, weigh_groups, without_baskets
from forecast.model import InputError, Note
from forecast.per_order.evidence import Evidence
from forecast.per_order.trades import Trades, replacements, trade
from forecast.settings import value_of
from forecast.target.price_response import price_response
from forecast.target.splits import impossible
from forecast.target.target import Target

CONTRADICTS = 0.02  # a misfit that only the channels or dayparts can have caused


@dataclass(frozen=True, eq=False)
class PerOrder:
    """Arrays are over the catalogue's items."""

    reweighted: Reweighted
    items_per_order: float
    shares: Array
    before_response: Array  # the shares before demand reacts to prices
    paid: Array  # for one unit, before the correction and the pilot
    levels: Array | float  # a pilot's factors on that
    substitution: tuple[float, ...]  # factors on the estimate, with the least and the most
    notes: tuple[Note, ...]

    @property
    def level(self) -> float:
        return float(self.shares @ (self.paid * self.levels) / (self.shares @ self.paid))

    @property
    def value(self) -> float:
        return float(self.items_per_order * order_value.money_per_unit(self.shares, self.paid))


def estimate(target: Target, evidence: Evidence) -> PerOrder:
    changes, start, named = target.changes, evidence.shares, replacements(target)
    wanted, traded = np.full(len(start), np.nan), bool(named)
    if changes:
        wanted = np.where(changes.touched, changes.shares.values, np.nan)
        others = np.where(changes.touched, 0, start)
        is_whole = not others.any() or (changes.by_category and changes.by_item and target.whole)
        traded = not is_whole and (traded or not target.source.one_item_an_order)
        if is_whole:
            start = changes.shares.values
        elif not traded:  # with one item an order, to trade is to reweight
            start = np.nan_to_num(wanted) + others / others.sum() * (1 - np.nansum(wanted))
    stated = target.whole if traded else changes or target.whole
    everything = np.ones(len(start), bool)
    shares = stated.shares if stated else Shares(start, everything, everything, everything * 0)
    elasticity, price_ratio = value_of(target.city.plan, "elasticity"), target.items.price_ratio
    size = target.size or evidence.size_of(start)
    reacted = start if traded else price_response(start, price_ratio, elasticity).shares
    result = _reweighted(target, replace(shares, values=reacted), size, bool(stated))

    units = size * start
    trades = (
        trade(target, units, evidence.parts, wanted, named) if traded else Trades(units, (), ())
    )

    def finished(units: Array) -> tuple[float, Array, Array]:
        units = units + target.extras
        before = units / units.sum()
        return (
            target.size or float(units.sum()),
            price_response(before, price_ratio, elasticity).shares,
            before,
        )

    final = PerOrder(
        result, *finished(trades.units), result.paid, evidence.levels, (), trades.notes
    )
    if not final.value > 1e-9:
        raise InputError(
            f"Everything that {target.city.title} would sell is free. Check its prices."
        )
    ends = (
        size * shares @ result.paid / final.value for size, shares, _ in map(finished, trades.ends)
    )
    return replace(final, substitution=tuple(map(float, ends)))


def _reweighted(target: Target, shares: Shares, size: float, stated: bool) -> Reweighted:
    source, prices = target.source, target.items.repricing
    if not source.orders or not target.base:
        return without_baskets(source.items.paid, shares.values, prices, size)
    baskets, groups = source.orders.baskets, [split.groups for split in target.splits]
    result = reweight(baskets, shares, prices, size, bool(target.size), groups, target.base)
    if groups and stated and result.weights and result.weights.misfit > CONTRADICTS:
        alone = reweight(baskets, shares, prices, size, True, [], weigh_groups(baskets, [])).weights
        if alone and result.weights.misfit > alone.misfit + CONTRADICTS:
            short = int((alone.reached - result.weights.reached).argmax())
            raise _contradiction(target, baskets, short)
    return result


def _contradiction(target: Target, baskets: Baskets, item: int) -> InputError:
    """Names the item that falls most short, and the group of orders that it most needs more of."""
    buys = baskets.units[:, [item]].toarray()[:, 0]
    needs = {
        split: ratio(np.bincount(split.groups.codes, buys, len(split.names)), buys.sum())
        - split.stated.shares
        for split in target.splits
    }
    split, mix = max(needs, key=lambda split: needs[split].max()), target.changes or target.whole
    assert mix
    group = split.names[needs[split].argmax()]
    return impossible(
        target.source, mix.address, split.stated.address, target.items.items[item], group
    )
