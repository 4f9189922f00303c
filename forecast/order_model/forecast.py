"""One target's order, from what is known in its order of precedence.

1. The source as it trades today.
2. A whole mix or a survey, and then what the plan supposes or decides.
3. A pilot.
4. Trading.

A change to all prices is a decision on top of these, and is left to the accounts.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.baskets import Baskets
from forecast.engine.parts import as_far_as_shown
from forecast.engine.reweighting import Reweighted, Shares, reweight, weigh_groups, without_baskets
from forecast.engine.ridge import TO_TRUST
from forecast.engine.variances import Z90
from forecast.frozen import frozen
from forecast.names import nearest
from forecast.order_model.cells import Cells, Learned, learn, planned_cells
from forecast.order_model.decisions import Decided, decide
from forecast.order_model.held_out import HeldOut, Knowledge, pass_through
from forecast.order_model.order import Expectation, Lessons, Order, Seen, Usual, expect
from forecast.order_model.target.catalogue import SAME_DISH, SPELT_ALIKE
from forecast.order_model.target.splits import impossible
from forecast.order_model.target.target import Target
from forecast.records.basics import InputError
from forecast.settings import value_of

CONTRADICTS = 0.02  # a misfit that only the channels or dayparts can have caused


@frozen
class OrderForecast:
    """At the target's menu prices. Arrays are over the catalogue's items."""

    expected: Expectation  # from the source and any observed mix
    reweighted: Reweighted
    decided: Decided
    planned: Order  # before any sales of its own
    before_trading: Order
    cells: Cells
    learned: tuple[Learned, ...]  # from its pilot, and then from its trading
    knowledge: Knowledge
    allowance: float  # for one place differing from another: a 90% half-width of the log
    allowance_from: str

    @cached_property
    def order(self) -> Order:
        return self.cells.whole

    @property
    def value(self) -> float:
        return float(self.order.value)

    @property
    def from_source(self) -> float:
        """The weight that its own sales leave to everything else."""
        return float(np.prod([1 - own.weight for own in self.learned]))


def forecast_order(target: Target, record: HeldOut | None, traded_at: float = 1) -> OrderForecast:
    """Any trading was at prices `traded_at` times the menu's."""
    parts, seen = _parts(target), target.observed
    known = Knowledge(bool(seen), bool(target.size), seen.stated.answers if seen else 0)
    expected = _expected(target, record, parts)
    decided = decide(target, expected.size * expected.shares, parts)
    reweighted = _reweighted(target, expected, decided)
    planned = priced(target, decided.units, reweighted.paid * expected.correction)
    if not planned.value > 1e-9:
        title = target.city.title
        raise InputError(f"Everything that {title} would sell is free. Check its prices.")

    weights = reweighted.weights.fit.weights if reweighted.weights else None
    cells, before_trading, learned = planned_cells(target, weights, planned), planned, []
    width, origin = _allowance(target, record, known, expected, float(expected.noise))
    variance = (width / Z90) ** 2 + float(expected.noise)
    for own in target.own_sales:
        found = learn(target, cells, own, variance, 1 if own is target.pilot else traded_at)
        cells, known = found.cells, replace(known, pilot=known.pilot + found.orders)
        if own is target.pilot:
            before_trading = _held(target, cells.whole, planned, reweighted.paid, parts)
            cells = cells.scaled_to(before_trading)
        narrowed, origin = _allowance(target, record, known, expected, found.noise)
        if origin == "plan":
            narrowed *= 1 - found.weight
        width += found.covered * (narrowed - width)
        variance = (width / Z90) ** 2 + found.noise
        learned.append(found)
    return OrderForecast(
        expected,
        reweighted,
        decided,
        planned,
        before_trading,
        cells,
        tuple(learned),
        known,
        width,
        origin,
    )


def _expected(target: Target, record: HeldOut | None, parts: Array) -> Expectation:
    source, items, mix = target.source, target.items, target.observed
    # Prices are decided, and say nothing of who comes; so a mix is judged at the source's.
    dearer = items.price_ratio[: items.seen]
    dearer = items.padded(dearer, float(source.items.shares @ dearer))
    paid = items.repricing.of(source.items.paid) / dearer
    if mix and source.orders and not (record and len(record.sums.names) >= TO_TRUST):
        parts = as_far_as_shown(parts, source.orders.baskets.units.rows)
    usual = Usual(target.usual / target.usual.sum(), paid, target.usual.sum(), parts)
    if not mix:
        return expect(usual, Seen(size=target.size), Lessons(0))
    if record:
        lessons = record.lessons(len(items.items), bool(target.size))
    else:
        lessons = Lessons((source.rule_of_thumb.mix / Z90) ** 2, None, pass_through(source))
    seen = Seen(mix.stated.shares, mix.stated.answers, target.size, mix.group)
    return expect(usual, seen, lessons)


def priced(target: Target, units: Array, paid: Array) -> Order:
    """Once guests have reacted to the menu's prices, if the plan says that they do."""
    units = units + target.extras
    reacted = units * target.items.price_ratio ** value_of(target.city.plan, "elasticity")
    units = reacted * (target.size or units.sum()) / reacted.sum()
    return Order(units, units * paid)


def _held(target: Target, order: Order, planned: Order, paid: Array, parts: Array) -> Order:
    """New shares, withdrawals and items per order hold until the outlet trades."""
    units = decide(target, order.units, parts, only_what_holds=True).units
    units = units * (target.size / units.sum() if target.size else 1)
    paid = ratio(order.money, order.units, ratio(planned.money, planned.units, paid))
    return Order(units, units * paid)


def _allowance(
    target: Target, record: HeldOut | None, known: Knowledge, expected: Expectation, noise: float
) -> tuple[float, str]:
    if stated := target.city.plan.get("allowance"):
        return float(np.log1p(stated.value)), "plan"
    thumb = known.rule_of_thumb(target.source.rule_of_thumb, float(expected.weight))
    if not record or not record.can_measure(known):
        return thumb, "rule of thumb"
    answers = Z90**2 * noise  # what is measured holds this already
    measured, origin = record.allowance(known, float(np.sqrt(thumb**2 + answers)))
    measured = float(np.sqrt(max(measured**2 - answers, 0)))
    if measured < thumb and target.observed and record.is_unlike_all(expected.shares):
        return thumb, "rule of thumb"
    return measured, origin


def _parts(target: Target) -> Array:
    """An unseen dish borrows its part of an order from one spelt like it, or from those like it."""
    items, source = target.items, target.source
    is_unsaid = np.isnan(target.supposed.shares) & np.isnan(target.supposed.ratios)
    keeps_mix = is_unsaid.all() and not target.observed and not target.city.replaces
    if source.one_item_an_order or keeps_mix:
        return np.full(len(items.items), 1 / source.size)
    parts = items.padded(source.parts, 1 / source.size)
    wanted = np.nan_to_num(target.supposed.shares)
    wanted += target.observed.stated.shares if target.observed else 0
    new = np.flatnonzero((np.arange(len(parts)) >= items.seen) & ~np.isnan(items.price))
    for rank, item in enumerate(new[np.argsort(-wanted[new])]):
        like = items.alike(item, target.usual)
        parts[item] = ratio(like @ parts, like.sum())
        matters = wanted[item] and rank < SPELT_ALIKE
        if matters and (twin := nearest(items.items[item], source.items.names, SAME_DISH)):
            parts[item] = parts[items.items.index(twin)]
    return parts


def _reweighted(target: Target, expected: Expectation, decided: Decided) -> Reweighted:
    """The source's orders, weighted to the mix. A decision changes orders, and is not weighted to.

    With one item an order, or a word on every item, the two are the same.
    """
    source, prices, mix = target.source, target.items.repricing, target.observed
    units, everything = expected.size * expected.shares, np.ones(len(target.usual), bool)
    follows, free = ~mix.stated.fixed if mix and mix.by_item else everything, everything
    if decided.changed is not None and (source.one_item_an_order or decided.changed.all()):
        units, follows = decided.units, follows & np.isnan(target.supposed.shares)
        free = everything if decided.changed.all() else ~decided.changed
    reacted = units * target.items.price_ratio ** value_of(target.city.plan, "elasticity")
    group = mix.group if mix and not mix.by_item else np.zeros(len(units), int)
    shares = Shares(reacted / reacted.sum(), follows, free, group)
    size = target.size or float(units.sum())
    if not source.orders or not target.base:
        return without_baskets(source.items.paid, shares.values, prices, size)
    baskets, groups = source.orders.baskets, [split.groups for split in target.splits]
    size = 1 if source.one_item_an_order and not target.size else size
    result = reweight(baskets, shares, prices, size, bool(target.size), groups, target.base)
    address = mix.stated.address if mix else target.supposed.address
    if groups and address and result.weights and result.weights.misfit > CONTRADICTS:
        alone = reweight(baskets, shares, prices, size, True, [], weigh_groups(baskets, [])).weights
        if alone and result.weights.misfit > alone.misfit + CONTRADICTS:
            shortest = int((alone.reached - result.weights.reached).argmax())
            raise _contradiction(target, baskets, shortest, address)
    return result


def _contradiction(target: Target, baskets: Baskets, item: int, address: str) -> InputError:
    """Names the item that falls most short, and the group of orders that it most needs more of."""
    buys = baskets.units.by_order(1.0 * (np.arange(len(baskets.items)) == item))
    needs = {
        split: ratio(np.bincount(split.groups.codes, buys, len(split.groups.shares)), buys.sum())
        - split.groups.shares
        for split in target.splits
    }
    split = max(needs, key=lambda split: needs[split].max())
    pair = target.items.items[item], split.names[needs[split].argmax()]
    return impossible(target.source, address, split.stated.address, *pair)
