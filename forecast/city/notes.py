"""What an owner should know before relying on a forecast."""

import numpy as np

from forecast.names import counted, listed
from forecast.order_model.forecast import OrderForecast
from forecast.order_model.held_out import HeldOut
from forecast.order_model.source.source import Source
from forecast.order_model.target.catalogue import new_item_notes
from forecast.order_model.target.splits import daypart_hours
from forecast.order_model.target.target import Target
from forecast.records.basics import HALF_CENT, HALF_POINT, Note
from forecast.results import CityForecast
from forecast.settings import is_cost, loan_term

FEW_ORDERS, MANY_ORDERS = 100, 1000  # effective orders
THIN = 0.1  # of the source's orders
HEAVY = 0.05  # one order's share of the weight
NOTICEABLE = 0.01  # a share of the mix
OUTWEIGHED = 0.1  # the weight left to the source, under which its own sales have the last word


def cautions(
    case: Target, found: OrderForecast, forecast: CityForecast, record: HeldOut | None
) -> list[Note]:
    source, target, left = case.source, case.city, found.from_source
    has_mix = bool(target.mixes or case.own_sales or target.replaces or not source.items.itemised)
    notes = [
        *_plan_notes(case, forecast),
        *new_item_notes(source, target, case.items, found.order.shares),
    ]
    if left > OUTWEIGHED:
        notes += [
            *(Note(text, warning=True) for text in _warnings(source, forecast)),
            *found.decided.notes,
            *_evidence_notes(case, found, record),
        ]
    if not has_mix:
        notes.append(
            Note(f"Nothing is said about what people will order, so it keeps {source.name}'s mix.")
        )
    if lacking := [name for split in case.splits for name in split.lacking]:
        notes.append(
            Note(
                f"{source.name}'s sales do not record {listed(lacking)}, so such an order is "
                "valued as one of its kind, or else as an average one."
            )
        )
    if any(split.by == "daypart" for split in case.splits):
        hours = listed(f"{part} at {h:g}" for part, h in daypart_hours(source, target).items())
        notes.append(Note(f"Dayparts start at these hours, which the plan can change: {hours}."))
    return notes


def _evidence_notes(case: Target, found: OrderForecast, record: HeldOut | None) -> list[Note]:
    city = case.city.title
    source = case.source.name
    items = case.items
    weight = float(found.expected.weight)
    notes = []
    if record and case.observed and record.is_unlike_all(found.expected.shares):
        notes.append(
            Note(
                f"{city}'s mix is unlike that of every outlet you have, so their track record says "
                "less.",
                True,
            )
        )
    if weight < 1 - HALF_POINT:
        text = (
            f"With {found.knowledge.answers:,.0f} answers, the survey earns {weight:.0%} of the "
            f"weight, and {source}'s own mix keeps the rest."
        )
        notes.append(Note(text, warning=weight < 1 - OUTWEIGHED))
    is_unclear = items.readings.max(axis=0) > 1 + NOTICEABLE
    if (unsure := is_unclear & items.listed & (items.price_ratio != 1)).any():
        names = listed((items.items[i] for i in np.flatnonzero(unsure)), 3)
        text = (
            f"{source} charges several prices for {names}, so the change on {city}'s menu is "
            f"unclear. The range allows for that, and a menu beside {source}'s orders settles it."
        )
        notes.append(Note(text, warning=True))
    return notes


def _warnings(source: Source, forecast: CityForecast) -> list[str]:
    city = forecast.target.title
    orders = source.orders.log.orders if source.orders else 0
    texts = []
    if forecast.unseen_share > 1 - HALF_POINT:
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
    enough = np.clip(THIN * orders, FEW_ORDERS, MANY_ORDERS)
    if forecast.effective_orders and forecast.effective_orders < enough:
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


def _price_notes(case: Target, forecast: CityForecast) -> list[Note]:
    plan, outlook, items = forecast.target.plan, forecast.outlook, case.items
    change = (outlook.value("demand") or 1) - 1
    if abs(change) >= HALF_POINT:
        text = (
            f"The change of prices is taken to bring {abs(change):.0%} "
            f"{'more' if change > 0 else 'fewer'} orders, by an elasticity of "
            f"{outlook.value('elasticity'):g}."
        )
        if "elasticity" not in plan:
            text += " That is usual for eating out; set elasticity to try another."
        return [Note(text)]
    differs = np.abs(items.price - items.source_price) > HALF_CENT
    if differs.any() and "elasticity" not in plan and not forecast.volume.trading:
        return [
            Note(
                "The menu's prices differ, and demand was assumed not to react. Set elasticity in "
                "the plan to change that.",
                True,
            )
        ]
    return []


def _plan_notes(case: Target, forecast: CityForecast) -> list[Note]:
    plan, items, outlook = forecast.target.plan, forecast.items, forecast.outlook
    sold = items[items["share"] > 0]
    costed = any(map(is_cost, plan))
    notes = _price_notes(case, forecast)
    uncosted = sold["item"][sold["cost"].isna()]
    if costed and outlook.value("food") is None and not forecast.items_per_order:
        notes.append(Note("Profit is withheld until the plan gives food_cost.", warning=True))
    elif costed and outlook.value("food") is None:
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
    idle = [name for name in ("loan_months", "grace_months") if name in plan]
    if idle and "loan" not in plan and not loan_term(plan):
        notes.append(Note(f"The plan has {listed(idle)}, but no loan.", warning=True))
    if outlook.cash_needed and "opening_cost" not in plan:
        notes.append(
            Note("The plan has no opening_cost, so the cash needed is for losses alone.", True)
        )
    return notes
