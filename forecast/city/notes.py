"""What an owner should know before relying on a forecast."""

from collections.abc import Iterator

import numpy as np

from forecast.names import counted, listed
from forecast.order_model.forecast import OrderForecast
from forecast.order_model.held_out import HeldOut
from forecast.order_model.source.source import Source
from forecast.order_model.target.catalogue import new_item_notes
from forecast.order_model.target.splits import daypart_hours
from forecast.order_model.target.target import Target
from forecast.records.basics import HALF_CENT, HALF_POINT, Note, warning
from forecast.results import CityForecast
from forecast.settings import is_cost

FEW_ORDERS, MANY_ORDERS = 100, 1000  # effective orders
THIN = 0.1  # of the source's orders
HEAVY = 0.05  # one order's share of the weight
NOTICEABLE = 0.01  # a share of the mix
OUTWEIGHED = 0.1  # the weight left to the source, under which its own sales have the last word


def cautions(
    case: Target, found: OrderForecast, forecast: CityForecast, record: HeldOut | None
) -> Iterator[Note]:
    source, target = case.source, case.city
    yield from _of_prices(case, forecast)
    yield from _of_the_plan(forecast)
    yield from new_item_notes(source, target, case.items, found.order.shares)
    if found.from_source > OUTWEIGHED:
        yield from map(warning, _of_the_weights(source, forecast))
        yield from found.decided.notes
        yield from _of_the_evidence(case, found, record)
    if source.items.itemised and not (target.mixes or case.own_sales or target.replaces):
        yield Note(
            f"Nothing is said about what people will order, so it keeps {source.name}'s mix."
        )
    if lacking := [name for split in case.splits for name in split.lacking]:
        yield Note(
            f"{source.name}'s sales do not record {listed(lacking)}, so such an order is valued as "
            "one of its kind, or else as an average one."
        )
    if any(split.by == "daypart" for split in case.splits):
        hours = listed(f"{part} at {h:g}" for part, h in daypart_hours(source, target).items())
        yield Note(f"Dayparts start at these hours, which the plan can change: {hours}.")


def _of_the_evidence(case: Target, found: OrderForecast, record: HeldOut | None) -> Iterator[Note]:
    city, source, items = case.city.title, case.source.name, case.items
    if record and case.observed and record.is_unlike_all(found.expected.shares):
        yield warning(
            f"{city}'s mix is unlike that of every outlet you have, so their track record says "
            "less."
        )
    if (weight := float(found.expected.weight)) < 1 - HALF_POINT:
        text = (
            f"With {found.knowledge.answers:,.0f} answers, the survey earns {weight:.0%} of the "
            f"weight, and {source}'s own mix keeps the rest."
        )
        yield Note(text, warning=weight < 1 - OUTWEIGHED)
    is_unclear = items.readings.max(axis=0) > 1 + NOTICEABLE
    if (unsure := is_unclear & items.listed & (items.price_ratio != 1)).any():
        names = listed((items.items[i] for i in np.flatnonzero(unsure)), 3)
        yield warning(
            f"{source} charges several prices for {names}, so the change on {city}'s menu is "
            f"unclear. The range allows for that, and a menu beside {source}'s orders settles it."
        )


def _of_the_weights(source: Source, forecast: CityForecast) -> Iterator[str]:
    city, orders = forecast.target.title, source.orders.log.orders if source.orders else 0
    if forecast.unseen_share > 1 - HALF_POINT:
        yield (
            f"Every item in {city}'s mix is unseen: {source.name} never sold any of them. "
            "This is menu arithmetic."
        )
    elif forecast.unseen_share >= NOTICEABLE:
        new = forecast.items["item"][forecast.items["source_share"] == 0]
        yield (
            f"{forecast.unseen_share:.0%} of {city}'s mix is unseen in {source.name} "
            f"({listed(new, 3)}), and is valued from its prices."
        )
    effective = forecast.effective_orders
    if effective and effective < np.clip(THIN * orders, FEW_ORDERS, MANY_ORDERS):
        rests_on = counted(effective, "effective order")
        yield f"The answer rests on {rests_on}, out of {orders:,} in the log."
    if forecast.largest_weight and forecast.largest_weight > max(HEAVY, 2 / orders):
        yield f"One order carries {forecast.largest_weight:.0%} of the weight."
    if forecast.misfit >= NOTICEABLE:
        yield (
            f"No weighting of {source.name}'s orders quite gives {city}'s mix and order size. "
            f"The misfit, {forecast.misfit:.0%}, is valued at {city}'s prices."
        )


def _of_prices(case: Target, forecast: CityForecast) -> Iterator[Note]:
    outlook, is_stated = forecast.outlook, "elasticity" in forecast.target.plan
    differs = np.abs(case.items.price - case.items.source_price) > HALF_CENT
    if abs(change := (outlook.value("demand") or 1) - 1) >= HALF_POINT:
        text = (
            f"The change of prices is taken to bring {abs(change):.0%} "
            f"{'more' if change > 0 else 'fewer'} orders, by an elasticity of "
            f"{outlook.value('elasticity'):g}."
        )
        if not is_stated:
            text += " That is usual for eating out; set elasticity to try another."
        yield Note(text)
    elif differs.any() and not is_stated and not forecast.volume.trading:
        yield warning(
            "The menu's prices differ, and demand was assumed not to react. Set elasticity in the "
            "plan to change that."
        )


def _of_the_plan(forecast: CityForecast) -> Iterator[Note]:
    plan, outlook = forecast.target.plan, forecast.outlook
    sold, costed = forecast.items[forecast.items["share"] > 0], any(map(is_cost, plan))
    uncosted = sold["item"][sold["cost"].isna()]
    if costed and outlook.value("food") is None and not forecast.items_per_order:
        yield warning("Profit is withheld until the plan gives food_cost.")
    elif costed and outlook.value("food") is None:
        yield warning(
            f"Profit is withheld, since the cost of {listed(uncosted, 4)} is unknown. "
            "Give food_cost in the plan, or a cost on the menu."
        )
    elif not costed and ("food_cost" in plan or "opening_cost" in plan):
        yield warning("Profit and break-even need fixed_costs in the plan.")
    elif "food_cost" in plan and 0 < len(uncosted) < len(sold):
        yield Note(f"The plan's food_cost is used for {listed(uncosted, 4)}.")
    elif "food_cost" in plan and not len(uncosted):
        yield warning("The plan's food_cost is not used, since every item has its own cost.")
    if "ramp_up_start" in plan and "ramp_up_months" not in plan:
        yield warning("ramp_up_start does nothing without ramp_up_months.")
    idle = [name for name in ("loan_months", "grace_months") if name in plan]
    if idle and "loan" not in plan:
        yield warning(f"The plan has {listed(idle)}, but no loan.")
    if outlook.cash_needed and "opening_cost" not in plan:
        yield warning("The plan has no opening_cost, so the cash needed is for losses alone.")
