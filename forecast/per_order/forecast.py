"""One target's revenue per order, with all that explains it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from forecast.model import Note, Setting
from forecast.names import listed
from forecast.per_order.bridge import bridge, item_table, order_values
from forecast.per_order.estimate import PerOrder, estimate
from forecast.per_order.evidence import Evidence, allowance, weigh
from forecast.per_order.held_out import HeldOut
from forecast.per_order.variance_components import components, standard_error
from forecast.source.source import Source
from forecast.target.target import Target


@dataclass(frozen=True, eq=False)
class OrderForecast:
    order: PerOrder
    evidence: Evidence
    value: float
    standard_error: float  # the log's sampling noise alone
    allowance: float  # for one place differing from another: a 90% half-width of the log
    allowance_from: str
    components: dict[str, Setting]  # factors on the value, with their 90% ranges
    bridge: dict[str, float]
    items: pd.DataFrame
    order_values: pd.DataFrame | None
    analogues: pd.DataFrame | None
    notes: tuple[Note, ...]


def forecast_order(target: Target, record: HeldOut | None) -> OrderForecast:
    evidence = weigh(target, record)
    order = estimate(target, evidence)
    if target.pilot and target.has_opened and not target.pilot.items.itemised:
        evidence, order = _as_traded(target, target.pilot, record, evidence, order)
    value = order.value * evidence.correction * order.level
    error = standard_error(target, order.reweighted)
    half_width, origin = allowance(target, record, evidence)
    notes = list(order.notes)
    if record and target.whole and record.is_unlike_all(target, evidence.shares):
        text = (
            f"{target.city.title}'s mix is unlike that of every outlet you have, so their track "
            f"record says less."
        )
        notes.append(Note(text, warning=True))
    if evidence.knowledge.answers and not evidence.knowledge.pilot and evidence.weight < 0.995:
        text = (
            f"With {evidence.knowledge.answers:,.0f} answers, the survey earns "
            f"{evidence.weight:.0%} of the "
            f"weight, and {target.source.name}'s own mix keeps the rest."
        )
        notes.append(Note(text, warning=evidence.weight < 0.9))
    if (unsure := (np.abs(target.items.otherwise - 1) > 0.005) & target.items.decided).any():
        names = listed((target.items.items[i] for i in np.flatnonzero(unsure)), 3)
        text = (
            f"{target.source.name} charges several prices for {names}, so the change on "
            f"{target.city.title}'s menu is unclear. The range allows for that; a menu beside the "
            f"source's log settles it."
        )
        notes.append(Note(text, warning=True))
    return OrderForecast(
        order=order,
        evidence=evidence,
        value=value,
        standard_error=error * value,
        allowance=half_width,
        allowance_from=origin,
        components=components(target, evidence, order, error, half_width),
        bridge=bridge(target, evidence, order),
        items=item_table(target, order),
        order_values=order_values(target, order.reweighted),
        analogues=record.analogues(order.before_response) if record else None,
        notes=tuple(notes),
    )


def _as_traded(
    target: Target, own: Source, record: HeldOut | None, evidence: Evidence, order: PerOrder
) -> tuple[Evidence, PerOrder]:
    """An open outlet's takings already show its menu and its channels, so those count only once."""
    unopened = replace(target, pilot=None)
    before = weigh(unopened, record)
    planned = estimate(unopened, before).value * before.correction
    value = planned * (own.revenue_per_order / planned) ** evidence.weight
    levels = order.levels * value / (order.value * evidence.correction * order.level)
    unsure = tuple(end ** (1 - evidence.weight) for end in order.substitution)
    order = replace(
        order, levels=levels, substitution=unsure, notes=order.notes * (evidence.weight < 0.9)
    )
    return replace(evidence, levels=levels), order
