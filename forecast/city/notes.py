"""What an owner should know before relying on a forecast."""

import numpy as np

from forecast.arrays import Array
from forecast.model import HALF_CENT, Note
from forecast.names import counted, listed
from forecast.results import CityForecast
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
        texts.append(f"Nothing is said about what {city} orders, so it keeps {source.name}'s mix.")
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
    if (np.abs(sold["price"] - sold["source_price"]) > HALF_CENT).any():
        if "elasticity" not in plan:
            text = (
                "Prices differ, and demand was assumed not to react. Set elasticity in the plan to "
                "change that."
            )
        else:
            text = (
                "Demand reacts to the new prices with an elasticity of "
                f"{plan['elasticity'].value:g}."
            )
            if outlook.orders_per_day is not None:
                text += (
                    f" Your {plan['orders_per_day'].value:,.0f} orders a day become "
                    f"{outlook.orders_per_day:,.0f}."
                )
        notes.append(Note(text, warning=True))
    uncosted = sold["item"][sold["cost"].isna()]
    if "fixed_costs" in plan and outlook.margin is None:
        text = (
            f"Profit is withheld, since the cost of {listed(uncosted, 4)} is unknown. "
            "Give food_cost in the plan, or a cost on the menu."
        )
        notes.append(Note(text, warning=True))
    elif "fixed_costs" not in plan and ("food_cost" in plan or "opening_cost" in plan):
        notes.append(Note("Profit and break-even need fixed_costs in the plan.", warning=True))
    elif "food_cost" in plan and 0 < len(uncosted) < len(sold):
        notes.append(Note(f"The plan's food_cost is used for {listed(uncosted, 4)}."))
    return notes
