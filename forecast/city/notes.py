"""What an owner should know before relying on a forecast."""

import numpy as np

from forecast.arrays import Array
from forecast.model import HALF_CENT, Note
from forecast.names import counted, listed
from forecast.plan.projection import is_fixed_cost
from forecast.results import CityForecast
from forecast.settings import value_of
from forecast.source.source import Source
from forecast.target.catalogue import new_item_notes
from forecast.target.mix import rescaling_notes
from forecast.target.splits import daypart_hours
from forecast.target.target import Target

FEW_ORDERS = 100  # effective orders
THIN = 0.1  # of the source's orders
HEAVY = 0.05  # one order's share of the weight
NOTICEABLE = 0.01  # a share of the mix


def cautions(case: Target, forecast: CityForecast, shares: Array) -> list[Note]:
    source, target, mix = case.source, case.city, case.changes or case.whole
    has_mix = bool(mix or case.splits or case.pilot or target.replaces or not source.items.itemised)
    stated = [*((mix.by_item, mix.by_category) if mix else ()), *(s.stated for s in case.splits)]
    notes = [
        *(Note(text, warning=True) for text in _warnings(source, forecast, has_mix)),
        *_plan_notes(forecast),
        *rescaling_notes(*stated),
        *new_item_notes(source, target, case.items, shares),
    ]
    if unrecorded := [
        name for split in case.splits for name, share in split.unrecorded.items() if share
    ]:
        notes.append(
            Note(
                f"{source.name}'s sales do not record {listed(unrecorded)}, so such an order is "
                f"valued as an average one."
            )
        )
    if any(split.by == "daypart" for split in case.splits):
        hours = listed(f"{part} at {h:g}" for part, h in daypart_hours(source, target).items())
        notes.append(Note(f"Dayparts start at these hours, which the plan can change: {hours}."))
    return notes


def _warnings(source: Source, forecast: CityForecast, has_mix: bool) -> list[str]:
    city, orders, texts = (
        forecast.target.title,
        source.orders.log.orders if source.orders else 0,
        [],
    )
    if not has_mix:
        texts.append(
            f"Nothing is said about what people will order, so it keeps {source.name}'s mix."
        )
    if forecast.unseen_share > 0.995:
        texts.append(
            f"Every item in {city}'s mix is unseen: {source.name} never sold any of them. "
            "This is menu arithmetic."
        )
    elif forecast.unseen_share >= NOTICEABLE:
        new = forecast.items.query("source_share == 0")["item"]
        texts.append(
            f"{forecast.unseen_share:.0%} of {city}'s mix is unseen in {source.name} "
            f"({listed(new, 3)}), and is valued from its prices."
        )
    if forecast.effective_orders and forecast.effective_orders < max(
        FEW_ORDERS, min(THIN * orders, 1000)
    ):
        texts.append(
            f"The answer rests on {counted(forecast.effective_orders, 'effective order')}, out of "
            f"{orders:,} in the log."
        )
    if forecast.largest_weight and forecast.largest_weight > max(HEAVY, 2 / orders):
        texts.append(f"One order carries {forecast.largest_weight:.0%} of the weight.")
    if forecast.misfit >= NOTICEABLE:
        texts.append(
            f"No weighting of {source.name}'s orders quite gives {city}'s mix and order size. "
            f"The misfit, {forecast.misfit:.0%}, is valued at {city}'s prices."
        )
    return texts


def _plan_notes(forecast: CityForecast) -> list[Note]:
    plan, items, outlook, notes = forecast.target.plan, forecast.items, forecast.outlook, []
    sold = items[items["share"] > 0]
    if (
        np.abs(sold["price"] / value_of(plan, "exchange_rate") - sold["source_price"]) > HALF_CENT
    ).any() and not forecast.volume.trading:
        text = (
            "Prices differ, and demand was assumed not to react. Set elasticity in the plan to "
            "change that."
        )
        if "elasticity" in plan:
            text = (
                f"Demand reacts to the new prices with an elasticity of "
                f"{plan['elasticity'].value:g}"
            )
            change = outlook.central.order.demand.item() - 1
            text += (
                f", which brings {abs(change):.0%} {'more' if change > 0 else 'fewer'} orders."
                if abs(change) >= 0.005
                else "."
            )
        notes.append(Note(text, warning=True))
    costed = any(map(is_fixed_cost, plan))
    uncosted = sold["item"][sold["cost"].isna()]
    if costed and outlook.margin is None and not forecast.items_per_order:
        notes.append(Note("Profit is withheld until the plan gives food_cost.", warning=True))
    elif costed and outlook.margin is None:
        text = (
            f"Profit is withheld, since the cost of {listed(uncosted, 4)} is unknown. "
            "Give food_cost in the plan, or a cost on the menu."
        )
        notes.append(Note(text, warning=True))
    elif not costed and ("food_cost" in plan or "opening_cost" in plan):
        notes.append(Note("Profit and break-even need fixed_costs in the plan.", warning=True))
    elif "food_cost" in plan and 0 < len(uncosted) < len(sold):
        notes.append(Note(f"The plan's food_cost is used for {listed(uncosted, 4)}."))
    elif "food_cost" in plan and not len(uncosted):
        notes.append(
            Note("The plan's food_cost is not used, since every item has its own cost.", True)
        )
    if "ramp_up_start" in plan and "ramp_up_months" not in plan:
        notes.append(Note("ramp_up_start does nothing without ramp_up_months.", warning=True))
    if outlook.cash_needed and "opening_cost" not in plan:
        notes.append(
            Note("The plan has no opening_cost, so the cash needed is for losses alone.", True)
        )
    return notes
