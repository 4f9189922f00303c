"""The backtest of revenue per order: how far it misses as more becomes known."""

import numpy as np
import pandas as pd

from forecast.arrays import Array, ratio
from forecast.engine.ridge import TO_CORRECT, measured_allowance
from forecast.engine.variances import Z90
from forecast.frozen import frozen
from forecast.names import listed
from forecast.order_model.held_out import FEWEST_ORDERS, HeldOut, Knowledge
from forecast.order_model.order import Lessons, Order, Seen, expect
from forecast.records.basics import Note, warning

FEW = 3  # best sellers whose shares are known
# Each method's label, and the knowledge that its range is made for.
METHODS = {
    "copy": ("Nothing: copy the others", Knowledge()),
    "few_shares": ("The shares of three best sellers", Knowledge()),
    "survey": ("A survey of 100 answers", Knowledge(True, answers=100)),
    "size": ("Items per order alone", Knowledge(size=True)),
    "pilot": ("A pilot of 100 orders", Knowledge(pilot=100)),
    "mix_corrected": ("The whole mix", Knowledge(True)),
    "mix_and_size_corrected": ("The whole mix and items per order", Knowledge(True, True)),
    "menu": ("The whole mix, by menu arithmetic", Knowledge(True)),
    "mix": ("The whole mix, uncorrected", Knowledge(True)),
    "mix_and_size": ("Mix and items per order, uncorrected", Knowledge(True, True)),
}
LADDER = tuple(METHODS)[:7]


@frozen
class Ladder:
    unit: str  # "outlet", or with one outlet a period such as "month"
    halves: str  # how inputs were kept apart from the truth
    outlets: pd.DataFrame  # by name: orders, actual, and each method's forecast
    methods: pd.DataFrame  # by method: mean_absolute_error, bias, range_held, half_width
    notes: tuple[Note, ...]


def ladder(record: HeldOut) -> Ladder:
    sums, usual, given = record.sums, record.usual, record.given

    def uncorrected(shares: Array, size: Array | float | None, paid: Array = usual.paid) -> Order:
        return expect(usual, Seen(shares, size=size), Lessons(0)).order(paid)

    _, net, gross, _ = (whole.sum(axis=0) - whole[record.judged] for whole in sums.whole)
    others = {
        "few_shares": uncorrected(_few_shares(given.shares, usual.shares), usual.size),
        "menu": uncorrected(given.shares, usual.size, usual.paid * ratio(gross, net, 1)),
        "mix": uncorrected(given.shares, None),
        "mix_and_size": uncorrected(given.shares, given.size),
    }
    names = pd.Index([sums.names[i] for i in record.judged], name="name")
    table = {"orders": np.rint(sums.orders[1, record.judged]).astype(int), "actual": record.actual}
    scores = {}
    for method, (_, known) in METHODS.items():
        forecasts = np.atleast_2d((others.get(method) or record.forecast(known)).value)
        errors, thumb = np.log(record.actual / forecasts), record.source.rule_of_thumb
        width = np.hypot(
            known.rule_of_thumb(thumb, 0.5),
            Z90 * thumb.variation * ratio(np.ones(1), np.sqrt(known.pilot)),
        )
        # Each outlet's range is measured on the others; in a large chain, on nine tenths.
        fold = np.arange(len(names)) % min(len(names), 50)
        widths = np.array(
            [measured_allowance(errors[:, fold != n], width.item()) for n in range(fold.max() + 1)]
        )[fold]
        table[method] = forecasts[0]
        scores[method] = {
            "mean_absolute_error": np.abs(forecasts / record.actual - 1).mean(),
            "bias": (forecasts / record.actual - 1).mean(),
            "range_held": (np.abs(errors) <= widths + 1e-9).mean(),
            "half_width": widths.mean(),
        }
    return Ladder(
        sums.unit, sums.halves, pd.DataFrame(table, names), pd.DataFrame(scores).T, _notes(record)
    )


def _few_shares(shares: Array, usual: Array) -> Array:
    stated = np.argsort(np.argsort(-usual, axis=1, kind="stable"), axis=1) < FEW
    rest = ratio(usual * ~stated, (usual * ~stated).sum(axis=1, keepdims=True))
    return shares * stated + rest * (shares * ~stated).sum(axis=1, keepdims=True)


def _notes(record: HeldOut) -> tuple[Note, ...]:
    sums, notes = record.sums, []
    if sums.unit != "outlet":
        text = (
            f"The log has one outlet, so each {sums.unit} was forecast from the others. This shows "
            "less: a new place differs more than another period does."
        )
        notes.append(warning(text))
    if small := np.delete(np.array(sums.names), record.judged).tolist():
        text = f"Too small to judge (under {FEWEST_ORDERS} orders in a half): {listed(small, 20)}."
        notes.append(Note(text))
    if len(record.judged) < TO_CORRECT:
        text = f"A correction needs {TO_CORRECT} {sums.unit}s to learn from, so none was made."
        notes.append(Note(text))
    return tuple(notes)
