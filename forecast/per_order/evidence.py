"""What has been observed of a target, each part weighed by as much as its size earns."""

from dataclasses import dataclass, replace

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine import order_value
from forecast.engine.variances import Z90, count_variance
from forecast.names import nearest
from forecast.per_order.held_out import HeldOut, Knowledge, pass_through
from forecast.per_order.pilot import Pilot, pilot_of
from forecast.target.target import Target

SPELT_ALIKE = 100  # unseen dishes, best sellers first, whose names are compared with the source's


@dataclass(frozen=True, eq=False)
class Evidence:
    """Arrays are over the catalogue's items."""

    knowledge: Knowledge
    usual: Array  # the source's units for each order
    paid: Array  # for one unit
    parts: Array  # of an order, that one unit makes
    pass_through: float  # how much of a mix's effect on an order's value the periods bear out
    shares: Array  # once the evidence is weighed
    weight: float = 1  # that a survey or a pilot earned
    noise: float = 0  # the variance that it leaves in the log of the estimate
    size: float | None = None  # from a pilot
    levels: Array | float = 1  # what a pilot's items bring, relative to the source's
    correction: float = 1  # learned from the chain's outlets

    def size_of(self, shares: Array) -> float:
        usual = self.usual / self.usual.sum()
        factor = order_value.size_factor(shares, usual, self.parts)
        effect = factor * (shares @ self.paid) / max(usual @ self.paid, 1e-12)
        return self.size or float(
            self.usual.sum() * factor * max(effect, 1e-9) ** (self.pass_through - 1)
        )


def weigh(target: Target, record: HeldOut | None) -> Evidence:
    source, whole = target.source, target.whole
    usual, sized = target.usual / target.usual.sum(), bool(target.size)
    paid = target.items.repricing.of(source.items.paid)
    # Prices are decided, and say nothing of who comes; so a mix is judged at the source's.
    dearer = target.items.price_ratio[: target.items.seen]
    at_source = paid / target.items.padded(dearer, float(source.items.shares @ dearer))
    shares = whole.shares.values if whole else usual
    parts = _parts(target, stated.shares.values if (stated := target.changes or whole) else usual)
    follows = 1.0 if record or not whole else pass_through(source)
    found = Evidence(Knowledge(bool(whole), sized), target.usual, at_source, parts, follows, shares)
    if whole and whole.answers:
        slopes = order_value.share_slopes(usual, at_source, None if sized else parts)
        slopes += record.slopes(target, sized) if record else 0
        prior = record.mix_variance(sized) if record else (source.rule_of_thumb.mix / Z90) ** 2
        weight, noise = order_value.survey_weight(
            shares, usual, whole.by_answer(slopes, usual), whole.answers, prior
        )
        found = replace(
            found,
            knowledge=Knowledge(True, sized, answers=whole.answers),
            weight=float(weight),
            shares=usual + weight * (shares - usual),
            noise=float(weight * noise),
        )
    if record and whole:
        found = replace(found, correction=record.correction(target, found.shares, sized))
    if target.pilot:
        found = _with_pilot(target, record, found, pilot_of(target, target.pilot, paid), paid)
    return replace(found, noise=found.noise + _split_noise(target))


def _with_pilot(
    target: Target, record: HeldOut | None, before: Evidence, pilot: Pilot, paid: Array
) -> Evidence:
    units = (target.size or before.size_of(before.shares)) * before.shares
    expected, own, value = float(units @ paid) * before.correction, units, pilot.value
    if pilot.units is not None:
        own = before.shares * pilot.units.sum() if target.whole else pilot.units
        own = own * (target.size / own.sum() if target.size else 1)
        value *= float(
            own @ (paid * pilot.levels) / (pilot.units @ (paid * pilot.levels))
        )  # the plan and its tables still rule
    prior = (allowance(target, record, before)[0] / Z90) ** 2 + before.noise
    weight = float(order_value.credibility(np.log(value / expected), prior, pilot.noise))
    units = units + weight * (own - units)
    correction = before.correction ** (1 - weight)
    levels = pilot.levels**weight
    levels *= expected * (value / expected) ** weight / correction / float(units @ (paid * levels))
    return replace(
        before,
        knowledge=replace(before.knowledge, pilot=pilot.orders),
        shares=units / units.sum(),
        weight=weight,
        noise=weight * pilot.noise,
        size=float(units.sum()),
        levels=levels,
        correction=correction,
    )


def allowance(target: Target, record: HeldOut | None, evidence: Evidence) -> tuple[float, str]:
    """For one place differing from another: a 90% half-width of the log, and where it is from."""
    known, stated = evidence.knowledge, target.city.plan.get("allowance")
    if stated:
        return float(np.log1p(stated.value)) * (1 - evidence.weight if known.pilot else 1), "plan"
    thumb = known.rule_of_thumb(target.source.rule_of_thumb, evidence.weight)
    if not record or not record.can_measure(known):
        return thumb, "rule of thumb"
    answers = Z90**2 * evidence.noise  # what is measured holds this already
    measured, origin = record.allowance(known, float(np.sqrt(thumb**2 + answers)))
    measured = float(np.sqrt(max(measured**2 - answers, 0)))
    if measured < thumb and target.whole and record.is_unlike_all(target, evidence.shares):
        return thumb, "rule of thumb"
    return measured, origin


def _parts(target: Target, wanted: Array) -> Array:
    """An unseen dish borrows its part of an order from one spelt like it, or from those like it."""
    items, source = target.items, target.source
    parts = items.padded(source.parts, 1 / source.recent_size)
    new = np.flatnonzero((np.arange(len(parts)) >= items.seen) & ~np.isnan(items.price))
    for rank, item in enumerate(() if source.one_item_an_order else new[np.argsort(-wanted[new])]):
        twin = (
            wanted[item]
            and rank < SPELT_ALIKE
            and nearest(items.items[item], source.items.names, 85)
        )
        like = items.alike(item, target.usual)
        parts[item] = parts[items.items.index(twin)] if twin else ratio(like @ parts, like.sum())
    return parts


def _split_noise(target: Target) -> float:
    """From channels or dayparts that were counted in a survey."""
    counted = [split for split in target.splits if split.stated.answers]
    if not counted or not target.source.orders:
        return 0.0
    values = target.source.orders.baskets.values
    variance = 0.0
    for split in counted:
        codes, groups = split.groups.codes, len(split.names)
        means = ratio(
            np.bincount(codes, values, groups), np.bincount(codes, minlength=groups), values.mean()
        )
        slopes = means / (split.stated.shares @ means)
        variance += float(
            count_variance(split.stated.shares, split.usual, slopes, split.stated.answers)
        )
    return float(variance)
