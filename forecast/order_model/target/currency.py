"""Whether a target's money and its source's can be the same money."""

from collections.abc import Sequence

import numpy as np

from forecast.names import key, same_currency
from forecast.order_model.source.source import Source
from forecast.order_model.target.catalogue import Catalogue
from forecast.records.basics import InputError, Note, warning
from forecast.records.city import City

FAR = 5.0  # times the source's prices, for several items, or for one with a new symbol
FURTHER = 25.0  # and for one alone


def currency_of(source: Source, target: City) -> tuple[str, list[Note]]:
    own, theirs = target.currency, source.city.currency
    if "exchange_rate" in target.plan:
        return own, []
    if own and theirs and not same_currency(own, theirs):
        raise InputError(
            f"{source.name}'s money is in {theirs}, but {target.title}'s is in {own}. Give "
            f"exchange_rate in {target.title}'s plan: what one {theirs} is worth in {own}."
        )
    if theirs or not own or "currency" in target.plan:
        return theirs or own, []
    text = (
        f"{source.name}'s files name no currency, so they were taken to be in {target.title}'s "
        f"{own}. If they are not, give exchange_rate in the plan."
    )
    return own, [warning(text)]


def refuse_other_money(
    source: Source, target: City, items: Catalogue, own_sales: Sequence[Source]
) -> None:
    ratios = list(items.price_ratio[items.listed & (items.source_price > 0) & (items.price > 0)])
    for own in own_sales:
        if own.items.itemised == source.items.itemised:
            for name, price in zip(own.items.names, own.price_today, strict=True):
                item = items.index.get(key(name))
                if item is not None and price > 0 and items.source_price[item] > 0:
                    ratios.append(price / items.source_price[item])
    times = float(np.median(ratios)) if ratios else 1.0
    limit = FAR if len(ratios) > 1 or (target.currency and not source.city.currency) else FURTHER
    if not 1 / limit < times < limit:
        raise InputError(
            f"{target.title}'s prices are about {times:.3g} times {source.name}'s, so they cannot "
            f"be in one currency. Correct them, or set exchange_rate in {target.title}'s plan: its "
            f"money for one of {source.name}'s."
        )
