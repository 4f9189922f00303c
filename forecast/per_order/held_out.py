"""Forecast each of a chain's outlets from the others, at any state of knowledge about it.

Where weights meet a mix exactly, the estimate is close to items per order × Σ share × money per
unit. Sums by outlet and item give that for every held-out outlet at once.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from forecast import progress
from forecast.arrays import Array, ratio
from forecast.engine import order_value
from forecast.engine.ridge import (
    TO_CORRECT,
    TO_TRUST,
    Correction,
    Ridge,
    departure,
    measured_allowance,
)
from forecast.engine.variances import Thumb
from forecast.model import InputError
from forecast.per_order.halves import Sums, sums_by_half
from forecast.source.source import Source
from forecast.target.target import Target

FEWEST_ORDERS = 30  # in each half, for an outlet to be judged
FEWEST_OUTLETS = 3  # for a city's forecast to learn from them
ONE_BY_ONE = 50  # more outlets than this are held out of the correction a tenth at a time
MOST_OUTLETS = 300  # that a correction learns from; its cost grows with their cube
TRIALS = 800  # surveys or pilots that are drawn, among all the outlets
DRIFT = 0.04  # the half-width by which a place differs from its own pilot, however large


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
        known = [mix] * self.mix + ["its items per order"] * self.size
        known += [f"a pilot of {self.pilot:,} orders"] * bool(self.pilot)
        return " and ".join(known) or "nothing"

    def rule_of_thumb(self, thumb: Thumb, weight: float = 1) -> float:
        """`weight` is what its survey or pilot earned."""
        mix_left = 1 - weight if self.answers and not self.pilot else not self.mix
        width = np.linalg.norm([thumb.price, thumb.size * (not self.size), thumb.mix * mix_left])
        return DRIFT if self.pilot else float(width)


@dataclass(frozen=True, eq=False)
class Pools:
    """For each outlet, what all the others show. Arrays are outlets, or outlets × items."""

    usual: Array
    paid: Array
    listed: Array  # before discounts
    size: Array
    parts: Array  # the same for all

    @classmethod
    def of(cls, sums: Sums, outlets: Array, absent: Array) -> "Pools":
        units, net, gross, orders = (
            whole.sum(axis=0) - whole[absent].sum(axis=0) - whole[outlets] for whole in sums.whole
        )
        total = units.sum(axis=1, keepdims=True)

        def per_unit(values: Array) -> Array:
            """An item that no other outlet sells takes their mean over all items."""
            overall = ratio(values.sum(axis=1, keepdims=True), total)
            return np.divide(
                values, units, out=np.repeat(overall, units.shape[1], 1), where=units > 1e-9
            )

        usual = ratio(np.maximum(units, 0), total)
        return cls(usual, per_unit(net), per_unit(gross), ratio(total[:, 0], orders, 1), sums.parts)

    def money(self, shares: Array) -> Array:
        return order_value.money_per_unit(shares, self.paid)

    def size_of(self, shares: Array) -> Array:
        return self.size * order_value.size_factor(shares, self.usual, self.parts)

    @cached_property
    def copied(self) -> Array:
        return self.money(self.usual) * self.size


def _errors(sums: Sums, outlets: Array, pools: Pools) -> tuple[Array, Array, Array]:
    """Each outlet's whole mix, and the log errors of its order size and its money per unit.

    Whole periods are used. Between halves, chance would teach a correction to distrust any mix.
    """
    units, net, _, orders = (whole[outlets] for whole in sums.whole)
    total = units.sum(axis=1)
    shares = units / total[:, None]
    money = net.sum(axis=1) / total / pools.money(shares)
    return shares, np.log(total / orders / pools.size_of(shares)), np.log(money)


def _learn(sums: Sums, outlets: Array, absent: Array) -> tuple[Correction, Correction]:
    """The corrections for the mix alone, and with items per order given."""
    enough = len(outlets) + len(absent) >= TO_CORRECT
    if len(outlets) > MOST_OUTLETS:
        outlets = outlets[np.linspace(0, len(outlets) - 1, MOST_OUTLETS).astype(int)]
    pools = Pools.of(sums, outlets, absent)
    shares, size, money = _errors(sums, outlets, pools)
    ridge = Ridge(departure(shares, pools.usual))
    return ridge.learn(size * enough, money * enough), ridge.learn(money * enough)


@dataclass(frozen=True, eq=False)
class HeldOut:
    source: Source
    sums: Sums
    judged: Array  # the outlets that are large enough
    _forecasts: dict[Knowledge, Array] = field(default_factory=dict)

    @cached_property
    def pools(self) -> Pools:
        return Pools.of(self.sums, self.judged, self.judged[:0])

    @cached_property
    def actual(self) -> Array:
        return self.sums.net[1, self.judged].sum(axis=1) / self.sums.orders[1, self.judged]

    @cached_property
    def given(self) -> tuple[Array, Array]:
        """Each outlet's mix and items per order, from the half that is not scored."""
        units = self.sums.units[0, self.judged]
        return units / units.sum(axis=1)[:, None], units.sum(axis=1) / self.sums.orders[
            0, self.judged
        ]

    @cached_property
    def _corrections(self) -> tuple[Correction, ...]:
        return _learn(self.sums, self.judged, self.judged[:0])

    @cached_property
    def _left_out(self) -> tuple[Correction, ...]:
        """The same with a row for each outlet, learned with nothing of that outlet's."""
        count = len(self.judged)
        fold = np.arange(count) % (count if count <= ONE_BY_ONE else 10)
        progress.doing("Backtesting")
        learned = [
            _learn(self.sums, self.judged[fold != n], self.judged[fold == n])
            for n in range(fold.max() + 1)
        ]
        return tuple(
            Correction.stacked([own[n] for n in fold]) for own in zip(*learned, strict=True)
        )

    def from_mix(self, shares: Array, sized: bool, corrected: bool = True) -> Array:
        value = self.pools.money(shares) * (self.given[1] if sized else self.pools.size_of(shares))
        change = self._left_out[sized].at(departure(shares, self.pools.usual)) if corrected else 0
        return value * np.exp(change)

    def forecasts(self, known: Knowledge) -> Array:
        """Trials × outlets: a survey or a pilot is drawn many times from each outlet's orders."""
        if known not in self._forecasts:
            self._forecasts[known] = np.atleast_2d(self._forecast(known))
        return self._forecasts[known]

    def _forecast(self, known: Knowledge) -> Array:
        pools, rng = self.pools, np.random.default_rng(0)
        trials = max(TRIALS // len(self.judged), 1)
        if known.pilot:
            before = self.forecasts(replace(known, pilot=0))[0]
            prior = _of_others(np.log(self.actual / before) ** 2)
            drawn = self.sums.pilots(self.judged, known.pilot, trials, rng)
            gap = np.log(np.maximum(drawn, 1e-9) / before)
            noise = self.source.rule_of_thumb.variation**2 / known.pilot
            return before * np.exp(order_value.credibility(gap, prior, noise) * gap)
        shares = self.given[0] if known.mix else pools.usual
        if known.answers:
            count = int(np.clip(known.answers, 1, 1e9))
            drawn = rng.multinomial(count, shares, (trials, len(shares))) / count
            slopes = order_value.share_slopes(
                pools.usual, pools.paid, None if known.size else pools.parts
            )
            slopes += self._left_out[known.size].per_share(pools.usual)
            prior = _of_others(self._mix_effects(known.size) ** 2)
            weight = order_value.survey_weight(drawn, pools.usual, slopes, count, prior)[0]
            shares = pools.usual + weight[..., None] * (drawn - pools.usual)
        return self.from_mix(shares, known.size, known.mix)

    def errors(self, known: Knowledge) -> Array:
        return np.log(self.actual / self.forecasts(known))

    def miss(self, known: Knowledge) -> float:
        return float(np.abs(self.forecasts(known) / self.actual - 1).mean())

    def can_measure(self, known: Knowledge) -> bool:
        """A pilot larger than the outlets' own halves cannot be tried on them."""
        return bool(known.pilot <= np.median(self.sums.orders[0, self.judged]))

    def allowance(self, known: Knowledge, thumb: float) -> tuple[float, str]:
        origin = "measured" if len(self.judged) >= TO_TRUST else "blended"
        return measured_allowance(self.errors(known), thumb), origin

    def _mix_effects(self, sized: bool) -> Array:
        return np.log(
            self.forecasts(Knowledge(True, sized))[0] / self.forecasts(Knowledge(False, sized))[0]
        )

    def mix_variance(self, sized: bool) -> float:
        """Of what a whole mix adds to the log of a forecast."""
        return float(np.mean(self._mix_effects(sized) ** 2))

    @cached_property
    def _columns(self) -> Array:
        """Each of the source's items' column in the sums."""
        return np.array([self.sums.column[name] for name in self.source.items.names])

    def _summed(self, shares: Array) -> Array:
        return np.bincount(self._columns, shares[: len(self._columns)], self.sums.units.shape[2])

    def slopes(self, target: Target, sized: bool) -> Array:
        usual = self._summed(target.usual / target.usual.sum())
        return target.items.padded(self._corrections[sized].per_share(usual)[self._columns])

    def correction(self, target: Target, shares: Array, sized: bool) -> float:
        """A factor. Unseen items are priced from the menu, and nothing was learned about them."""
        seen, usual = self._summed(shares), self._summed(target.usual / target.usual.sum())
        change = self._corrections[sized].at(departure(ratio(seen, seen.sum()), usual))
        return float(np.exp(change * seen.sum()))

    def is_unlike_all(self, target: Target, shares: Array) -> bool:
        """Whether, by Hellinger's distance, it is far lonelier than the loneliest outlet."""
        seen, units = self._summed(shares), self.sums.whole[0][self.judged]
        roots = np.sqrt(units / units.sum(axis=1, keepdims=True))
        distance = np.sqrt(np.maximum(1 - roots @ np.sqrt(ratio(seen, seen.sum())), 0))
        some = roots[:MOST_OUTLETS]
        apart = np.sqrt(np.maximum(1 - some @ roots.T, 0)) + np.eye(len(some), len(roots))
        return bool(seen.sum() < 0.75 or distance.min() > max(1.5 * apart.min(axis=1).max(), 0.05))

    def analogues(self, shares: Array) -> pd.DataFrame:
        units, net, _, orders = (whole[self.judged] for whole in self.sums.whole)
        mixes = units / units.sum(axis=1, keepdims=True)
        table = {
            "outlet": [self.sums.names[i] for i in self.judged],
            "mix_in_common": np.minimum(mixes, self._summed(shares)).sum(axis=1),
            "revenue_per_order": net.sum(axis=1) / orders,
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
    sums = sums_by_half(source.orders.repriced)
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
    pools = record.pools
    shares, size_error, _ = _errors(record.sums, record.judged, pools)
    effect = np.log(pools.money(shares) * pools.size_of(shares) / pools.copied)
    effect, size_error = effect - effect.mean(), size_error - size_error.mean()
    # The slope is shrunk to 0, from which it is expected to differ by about a half.
    slope = effect @ size_error / (effect @ effect + size_error.var() / 0.5**2 + 1e-12)
    return float(np.clip(1 + slope, 0, 1))
