"""Forecast each of a chain's outlets from the others, and learn from the misses.

Where weights meet a mix exactly, the estimate is close to items per order × Σ share × money per
unit. Sums by outlet and item give that for every held-out outlet at once.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast import progress
from forecast.arrays import Array, ratio
from forecast.engine.order_value import items_per_order, money_per_unit
from forecast.engine.ridge import TO_CORRECT, Correction, Ridge, departure, measured_allowance
from forecast.model import InputError, Note, Tabulated
from forecast.names import counted, listed
from forecast.per_order.halves import Sums, sums_by_half
from forecast.source.source import Orders, Source

METHODS = {
    "copy": "Copying the others' average",
    "menu": "Menu arithmetic",
    "mix": "Reweighting, mix alone",
    "mix_and_size": "Reweighting, with items per order",
    "mix_corrected": "Corrected, mix alone",
    "mix_and_size_corrected": "Corrected, with items per order",
}
REWEIGHTED = ("mix", "mix_and_size")
SIZE_GIVEN = ("mix_and_size", "mix_and_size_corrected")
FEWEST_ORDERS = 30  # in each half, for an outlet to be judged
FEWEST_OUTLETS = 3  # for a city's forecast to learn from them
ONE_BY_ONE = 50  # more outlets than this are held out of the correction a tenth at a time
MOST_OUTLETS = 300  # outlets that a correction learns from; its cost grows with their cube


@dataclass(frozen=True, eq=False)
class Fitted:
    """What is learned from a set of outlets, by method."""

    corrections: dict[str, Correction]
    errors: dict[str, Array]  # each method's held-out log errors


@dataclass(frozen=True, eq=False, repr=False)
class Backtest(Tabulated):
    source: Source
    unit: str  # "outlet", or with one outlet a period such as "month"
    halves: str  # how inputs were kept apart from the truth
    outlets: pd.DataFrame  # by name: orders, actual, and each method's forecast
    half_widths: pd.DataFrame  # of each forecast's 90% range, on the log scale
    methods: pd.DataFrame  # by method: mean_absolute_error, bias, range_held, half_width
    notes: tuple[Note, ...]

    def summary(self) -> pd.DataFrame:
        return self.methods

    def verdict(self, method: str = "mix_corrected") -> str:
        error = self.methods["mean_absolute_error"]
        ours, copied = error[method], error["copy"]
        places = 0 if min(ours, copied) >= 0.095 and abs(ours - copied) >= 0.01 else 1
        text = (
            f"Tried on your {counted(len(self.outlets), self.unit)}, this method missed by "
            f"{ours:.{places}%} on average; copying missed by {copied:.{places}%}."
        )
        return text + (" Copying wins here." if copied < ours - 5e-4 else "")


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The scores, and what a forecast learns from them."""

    scores: Backtest
    fitted: Fitted
    sums: Sums
    judged: Array
    column: Array  # in the sums, of each of the source's items


def backtest(source: Source) -> Backtest:
    if not source.orders:
        raise InputError(f"{source.name} has no order log, so there is nothing to backtest on.")
    sums = sums_by_half(source.orders.log)
    if not (record := _run(source, source.orders, sums, 2)):
        raise InputError(
            f"{source.name}'s log is too small to backtest: it needs two {sums.unit}s with at "
            f"least {FEWEST_ORDERS} orders in each half of their {sums.halves}. Export a longer "
            "period."
        )
    return record.scores


def track_record(source: Source) -> HeldOut | None:
    """The backtest that a city's forecast learns from, where there are outlets enough."""
    orders = source.orders
    if not orders or not orders.log.outlet or len(orders.log.outlet.names) < FEWEST_OUTLETS:
        return None
    return _run(source, orders, sums_by_half(orders.log), FEWEST_OUTLETS)


def _run(source: Source, orders: Orders, sums: Sums, fewest: int) -> HeldOut | None:
    big = (sums.orders.min(axis=0) >= FEWEST_ORDERS - 1e-6) & (sums.takings.min(axis=0) > 0)
    judged = np.flatnonzero(big)
    if len(judged) < fewest:
        return None
    if orders.log.date_question:  # the halves depend on the order of the days
        raise InputError(orders.log.date_question)
    trial = _Trial(sums, judged, judged[:0])
    forecasts, widths = dict(trial.forecasts), {method: np.zeros(len(judged)) for method in METHODS}
    forecasts |= {f"{method}_corrected": forecasts[method].copy() for method in REWEIGHTED}
    thumbs = {method: source.rule_of_thumb(method in SIZE_GIVEN) for method in METHODS}
    fold = np.arange(len(judged)) % (len(judged) if len(judged) <= ONE_BY_ONE else 10)
    for number in range(fold.max() + 1):
        progress.doing(f"Backtesting: round {number + 1} of {fold.max() + 1}")
        held = fold == number
        # The held-out outlets are in nobody's pool, so nothing of theirs reaches the correction.
        fitted = _learn(sums, judged[~held], judged[held])
        for method in REWEIGHTED:
            correction = fitted.corrections[method].at(trial.departures[held])
            forecasts[f"{method}_corrected"][held] *= np.exp(correction)
        for method, errors in fitted.errors.items():
            widths[method][held] = measured_allowance(errors, thumbs[method])

    names = pd.Index([sums.names[i] for i in judged], name="name")
    table, half_widths = pd.DataFrame(forecasts, names)[list(METHODS)], pd.DataFrame(widths, names)
    relative = table.div(trial.actual, axis=0)
    methods = pd.DataFrame(
        {
            "mean_absolute_error": (relative - 1).abs().mean(),
            "bias": (relative - 1).mean(),
            "range_held": (np.abs(np.log(relative)) <= half_widths + 1e-9).mean(),
            "half_width": half_widths.mean(),
        }
    )
    table.insert(0, "actual", trial.actual)
    table.insert(0, "orders", np.rint(sums.orders[1, judged]).astype(int))
    small = [sums.names[i] for i in np.flatnonzero(~big)]
    fitted = _learn(sums, judged, judged[:0])
    notes = _notes(sums, small, len(judged))
    scores = Backtest(source, sums.unit, sums.halves, table, half_widths, methods, notes)
    return HeldOut(scores, fitted, sums, judged, sums.column[orders.baskets.items])


class _Trial:
    """Each outlet forecast from all the others but the absent ones."""

    def __init__(self, sums: Sums, outlets: Array, absent: Array) -> None:
        units, net, gross, parts = (
            whole.sum(axis=0) - whole[absent].sum(axis=0) - whole[outlets] for whole in sums.whole
        )
        sold = units > 1e-9
        all_units = units.sum(axis=1, keepdims=True)

        def per_unit(values: Array) -> Array:
            """An item that no other outlet sells takes their mean over all items."""
            overall = ratio(values.sum(axis=1, keepdims=True), all_units)
            return np.divide(values, units, out=np.repeat(overall, units.shape[1], 1), where=sold)

        paid, listed_price, part = per_unit(net), per_unit(gross), per_unit(parts)
        usual = ratio(np.maximum(units, 0), all_units)

        def forecast(own_units: Array) -> tuple[Array, Array, Array]:
            shares = own_units / own_units.sum(axis=1, keepdims=True)
            return shares, money_per_unit(shares, paid), items_per_order(shares, part)

        shares, money, size = forecast(sums.units[0, outlets])
        pooled_orders = np.maximum(parts.sum(axis=1), 1e-12)
        self.departures = departure(shares, usual)
        self.actual = sums.takings[1, outlets] / sums.orders[1, outlets]
        self.forecasts = {
            "copy": np.maximum(net.sum(axis=1) / pooled_orders, 1e-12),
            "menu": money_per_unit(shares, listed_price) * all_units[:, 0] / pooled_orders,
            "mix": money * size,
            "mix_and_size": money * sums.units[0, outlets].sum(axis=1) / sums.orders[0, outlets],
        }

        # The correction learns from whole periods. Between halves, an outlet's chance departures
        # would teach it to distrust any mix, even one that the user knows exactly.
        own_units = sums.whole[0][outlets]
        shares, money, size = forecast(own_units)
        total = own_units.sum(axis=1)
        self.whole_departures = departure(shares, usual)
        self.money_error = np.log(sums.takings[:, outlets].sum(axis=0) / total / money)
        self.size_error = np.log(total / sums.orders[:, outlets].sum(axis=0) / size)


def _learn(sums: Sums, outlets: Array, absent: Array) -> Fitted:
    enough = len(outlets) + len(absent) >= TO_CORRECT
    if len(outlets) > MOST_OUTLETS:
        outlets = outlets[np.linspace(0, len(outlets) - 1, MOST_OUTLETS).astype(int)]
    trial = _Trial(sums, outlets, absent)
    ridge = Ridge(trial.whole_departures, trial.departures)
    corrections = {
        "mix": ridge.learn(trial.size_error * enough, trial.money_error * enough),
        "mix_and_size": ridge.learn(trial.money_error * enough),
    }
    errors = {method: np.log(trial.actual / values) for method, values in trial.forecasts.items()}
    for method in REWEIGHTED:
        errors[f"{method}_corrected"] = errors[method] - corrections[method].left_out
    return Fitted(corrections, errors)


def _notes(sums: Sums, small: list[str], judged: int) -> tuple[Note, ...]:
    notes = []
    if sums.unit != "outlet":
        text = (
            f"The log has one outlet, so each {sums.unit} was forecast from the others. This shows "
            "less: a new place differs more than another period does."
        )
        notes.append(Note(text, warning=True))
    if small:
        text = f"Too small to judge (under {FEWEST_ORDERS} orders in a half): {listed(small, 20)}."
        notes.append(Note(text))
    if judged < TO_CORRECT:
        text = f"A correction needs {TO_CORRECT} {sums.unit}s to learn from, so none was made."
        notes.append(Note(text))
    return tuple(notes)
