"""What a chain's own outlets teach, when each is forecast from the others.

Sums by outlet and item stand in for their orders, so that all are forecast at once.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from forecast import progress
from forecast.arrays import Array, ratio
from forecast.engine.ridge import (
    TO_CORRECT,
    TO_TRUST,
    Correction,
    Ridge,
    departure,
    measured_allowance,
)
from forecast.engine.variances import Thumb
from forecast.frozen import frozen
from forecast.order_model.halves import Sums, sums_by_half
from forecast.order_model.order import TINY, Lessons, Order, Seen, Usual, expect
from forecast.order_model.source.source import Source
from forecast.records.basics import InputError

FEWEST_ORDERS = 30  # in each half, for an outlet to be judged
FEWEST_OUTLETS = 3  # for a city's forecast to learn from them
ONE_BY_ONE, FOLDS = 50, 10  # more outlets than that are held out a tenth at a time
MOST_OUTLETS = 300  # that a correction learns from; its cost grows with their cube
TRIALS = 800  # surveys or pilots that are drawn, among all the outlets
DRIFT = 0.04  # the half-width by which a place differs from its own pilot, however large
LONELY = 1.5  # times the distance of the loneliest outlet, from which a mix is unlike them all
SLOPE_PRIOR = 0.5  # the deviation of how far other periods undo what a mix does; assumed
FAMILIAR = 0.75  # of a mix, at least, must be dishes that the outlets sell; assumed
ALIKE = 0.05  # a Hellinger distance that is never lonely; assumed


@dataclass(frozen=True)
class Knowledge:
    """What is known of a place. Shares that are only supposed count as nothing."""

    mix: bool = False
    size: bool = False
    answers: float = 0  # if the mix is from a survey
    pilot: int = 0  # orders

    @property
    def words(self) -> str:
        mix = f"a survey of {self.answers:,.0f} answers" if self.answers else "its whole mix"
        parts = {
            mix: self.mix,
            "its items per order": self.size,
            f"{self.pilot:,} of its own orders": self.pilot,
        }
        return " and ".join(words for words, is_known in parts.items() if is_known) or "nothing"

    def rule_of_thumb(self, thumb: Thumb, weight: float = 1) -> float:
        """`weight` is what its survey earned."""
        if self.pilot:
            return DRIFT
        mix = 0 if self.mix else thumb.mix
        if self.answers:
            mix = thumb.mix * (1 - weight)
        return float(np.linalg.norm([thumb.price, 0 if self.size else thumb.size, mix]))


def _others(sums: Sums, outlets: Array, absent: Array) -> Usual:
    """For each outlet, what all the others show."""
    units, net, _, orders = sums.whole
    units, net, orders = (
        own.sum(axis=0) - own[absent].sum(axis=0) - own[outlets] for own in (units, net, orders)
    )
    total = units.sum(axis=1, keepdims=True)
    paid = np.where(units > 1e-9, ratio(net, units), ratio(net.sum(axis=1, keepdims=True), total))
    shares, size = ratio(np.maximum(units, 0), total), ratio(total[:, 0], orders, 1)
    return Usual(shares, paid, size, sums.parts)


def _errors(sums: Sums, outlets: Array, usual: Usual) -> tuple[Array, Array, Array]:
    """Each outlet's whole mix, and the log errors of its order size and its money per unit.

    Whole periods are used. Between halves, chance would teach a correction to distrust any mix.
    """
    units, net, _, orders = (whole[outlets] for whole in sums.whole)
    actual = Order(units / orders[:, None], net / orders[:, None])
    expected = expect(usual, Seen(actual.shares), Lessons(0)).order(usual.paid)
    size = np.log(actual.size / expected.size)
    return actual.shares, size, np.log(actual.value / expected.value) - size


def _learn(sums: Sums, outlets: Array, absent: Array) -> tuple[Correction, Correction]:
    """The corrections for the mix alone, and with items per order given."""
    enough = len(outlets) + len(absent) >= TO_CORRECT
    if len(outlets) > MOST_OUTLETS:
        outlets = outlets[np.linspace(0, len(outlets) - 1, MOST_OUTLETS).astype(int)]
    usual = _others(sums, outlets, absent)
    shares, size, money = _errors(sums, outlets, usual)
    ridge = Ridge(departure(shares, usual.shares))
    if not enough:
        size = money = np.zeros(len(outlets))
    return ridge.learn(size, money), ridge.learn(money)


@frozen
class HeldOut:
    source: Source
    sums: Sums
    judged: Array  # the outlets that are large enough
    _forecasts: dict[Knowledge, Order] = field(default_factory=dict)

    @cached_property
    def usual(self) -> Usual:
        """At the others' own prices."""
        usual = _others(self.sums, self.judged, self.judged[:0])
        net = self.sums.whole[1].sum(axis=1)
        charged = net * self.sums.tiers
        tier = (charged.sum() - charged) / (net.sum() - net)
        return replace(usual, paid=usual.paid * tier[self.judged, None])

    @cached_property
    def actual(self) -> Array:
        charged = self.sums.net[1].sum(axis=1) * self.sums.tiers
        return charged[self.judged] / self.sums.orders[1, self.judged]

    @cached_property
    def given(self) -> Order:
        """Each outlet's average order, in the half that is not scored."""
        orders = self.sums.orders[0, self.judged, None]
        units, net = self.sums.units[0, self.judged], self.sums.net[0, self.judged]
        return Order(units / orders, net / orders)

    @cached_property
    def _corrections(self) -> tuple[Correction, ...]:
        return _learn(self.sums, self.judged, self.judged[:0])

    @cached_property
    def _left_out(self) -> tuple[Correction, ...]:
        """The same with a row for each outlet, learned with nothing of that outlet's."""
        count = len(self.judged)
        fold = np.arange(count) % (count if count <= ONE_BY_ONE else FOLDS)
        progress.doing("Backtesting")
        learned = [
            _learn(self.sums, self.judged[fold != n], self.judged[fold == n])
            for n in range(fold.max() + 1)
        ]
        return tuple(
            Correction.stacked([own[n] for n in fold]) for own in zip(*learned, strict=True)
        )

    def forecast(self, known: Knowledge) -> Order:
        """A survey or a pilot is drawn many times from each outlet's orders: trials × outlets."""
        if known not in self._forecasts:
            self._forecasts[known] = self._forecast(known)
        return self._forecasts[known]

    def _forecast(self, known: Knowledge) -> Order:
        rng, trials = np.random.default_rng(0), max(TRIALS // len(self.judged), 1)
        if known.pilot:
            before = self.forecast(replace(known, pilot=0))
            variance = _of_others(np.atleast_2d(np.log(self.actual / before.value))[0] ** 2)
            drawn = before.worth(self.sums.pilots(self.judged, known.pilot, trials, rng))
            noise = self.source.rule_of_thumb.variation**2 / known.pilot
            return before.updated(drawn, variance, noise)[0]
        shares, variance = self.given.shares if known.mix else None, np.zeros(1)
        if known.answers:
            count = int(np.clip(known.answers, 1, 1e9))
            shares = rng.multinomial(count, self.given.shares, (trials, len(self.judged))) / count
            variance = _of_others(self._mix_effects(known.size) ** 2)
        seen = Seen(shares, known.answers, self.given.size if known.size else None)
        lessons = Lessons(variance, self._left_out[known.size] if known.mix else None)
        return expect(self.usual, seen, lessons).order(self.usual.paid)

    def miss(self, known: Knowledge) -> float:
        return float(np.abs(self.forecast(known).value / self.actual - 1).mean())

    def can_measure(self, known: Knowledge) -> bool:
        """A pilot larger than the outlets' own halves cannot be tried on them."""
        return bool(known.pilot <= np.median(self.sums.orders[0, self.judged]))

    def allowance(self, known: Knowledge, thumb: float) -> tuple[float, str]:
        origin = "measured" if len(self.judged) >= TO_TRUST else "blended"
        return measured_allowance(np.log(self.actual / self.forecast(known).value), thumb), origin

    def _mix_effects(self, sized: bool) -> Array:
        knowing, blind = (self.forecast(Knowledge(mix, sized)) for mix in (True, False))
        return np.log(knowing.value / blind.value)

    @cached_property
    def _columns(self) -> Array:
        """Each of the source's items' column in the sums."""
        return np.array([self.sums.column[name] for name in self.source.items.names])

    def _summed(self, shares: Array) -> Array:
        return np.bincount(self._columns, shares[: len(self._columns)], self.sums.units.shape[2])

    def lessons(self, items: int, sized: bool) -> Lessons:
        """For a catalogue of so many items, with the source's first. Rare ones teach nothing."""
        own, alone = self._corrections[sized], np.bincount(self._columns)[self._columns] == 1
        slopes = np.pad(own.slopes[self._columns] * alone, (0, items - len(self._columns)))
        return Lessons(float(np.mean(self._mix_effects(sized) ** 2)), replace(own, slopes=slopes))

    def is_unlike_all(self, shares: Array) -> bool:
        """Whether, by Hellinger's distance, it is far lonelier than the loneliest outlet."""
        seen, units = self._summed(shares), self.sums.whole[0][self.judged]
        roots = np.sqrt(units / units.sum(axis=1, keepdims=True))
        distance = np.sqrt(np.maximum(1 - roots @ np.sqrt(ratio(seen, seen.sum())), 0))
        some = roots[:MOST_OUTLETS]
        apart = np.sqrt(np.maximum(1 - some @ roots.T, 0)) + np.eye(len(some), len(roots))
        loneliest = apart.min(axis=1).max()
        return bool(seen.sum() < FAMILIAR or distance.min() > max(LONELY * loneliest, ALIKE))

    def analogues(self, shares: Array) -> pd.DataFrame:
        units, net, _, orders = (whole[self.judged] for whole in self.sums.whole)
        mixes = units / units.sum(axis=1, keepdims=True)
        table = {
            "outlet": [self.sums.names[i] for i in self.judged],
            "mix_in_common": np.minimum(mixes, self._summed(shares)).sum(axis=1),
            "revenue_per_order": net.sum(axis=1) * self.sums.tiers[self.judged] / orders,
            "items_per_order": units.sum(axis=1) / orders,
            "orders": np.rint(orders).astype(int),
        }
        return pd.DataFrame(table).nlargest(3, "mix_in_common").reset_index(drop=True)


def _of_others(values: Array) -> Array:
    return (values.sum() - values) / (len(values) - 1)


def hold_out(source: Source, fewest: int) -> HeldOut | None:
    """By outlet; or, with one outlet, by period. None if there are too few of a useful size."""
    if not source.orders:
        return None
    sums = sums_by_half(source.orders.repriced, source.prices.outlet_tiers)
    large = (sums.orders.min(axis=0) >= FEWEST_ORDERS) & (sums.net.sum(axis=2).min(axis=0) > 0)
    return HeldOut(source, sums, np.flatnonzero(large)) if large.sum() >= fewest else None


def track_record(source: Source) -> HeldOut | None:
    """What a city's forecast learns from, where there are outlets enough."""
    log = source.orders.repriced if source.orders else None
    if not log or not log.outlet or len(log.outlet.names) < FEWEST_OUTLETS:
        return None
    record = hold_out(source, FEWEST_OUTLETS)
    if record and log.date_question:  # the halves depend on the order of the days
        raise InputError(log.date_question)
    return record


def pass_through(source: Source) -> float:
    """How much of a mix's effect on an order's value is left, by the source's own periods.

    A period with a cheaper mix may have more items in an order than its baskets alone foretell.
    """
    dated = source.orders and source.orders.days is not None
    if not dated or source.one_item_an_order or not (record := hold_out(source, TO_CORRECT)):
        return 1.0
    usual = record.usual
    shares, size_error, _ = _errors(record.sums, record.judged, usual)
    by_mix, copied = (
        expect(usual, seen, Lessons(0)).order(usual.paid) for seen in (Seen(shares), Seen())
    )
    effect = np.log(by_mix.value / copied.value)
    effect, size_error = effect - effect.mean(), size_error - size_error.mean()
    slope = effect @ size_error / (effect @ effect + size_error.var() / SLOPE_PRIOR**2 + TINY)
    return float(np.clip(1 + slope, 0, 1))
