"""One target's forecast, from its scenario to its notes."""

from dataclasses import replace

import numpy as np

from forecast import progress
from forecast.city.notes import cautions
from forecast.model import City
from forecast.per_order.bridge import split_table
from forecast.per_order.forecast import forecast_order
from forecast.per_order.held_out import HeldOut
from forecast.plan.basis import basis
from forecast.plan.outlook import outlook
from forecast.results import CityForecast
from forecast.source.source import Source, prepare
from forecast.target.target import describe
from forecast.textbook.comparison import compare


def forecast_target(
    source: Source, city: City, record: HeldOut | None, samples: int, seed: int
) -> CityForecast:
    progress.doing(f"Reweighting to {city.title}")
    pilot = prepare(replace(city, menu={}, mixes=())) if city.log else None
    target = describe(source, city, pilot)
    found = forecast_order(target, record)
    order, items, weights = found.order, target.items, found.order.reweighted.weights
    source_values = source.price_today / source.with_tax * source.recent_size
    values = np.nan_to_num(items.price) / items.with_tax * order.items_per_order
    known = found.evidence.knowledge
    forecast = CityForecast(
        target=city,
        currency=target.currency,
        outlook=outlook(basis(target, found), city.plan, seed),
        standard_error=found.standard_error,
        reweighted=order.value,
        items_per_order=order.items_per_order,
        size_from="plan" if target.size else "pilot" if pilot else "mix",
        known=known.words,
        held_out_miss=record.miss(known) if record and record.can_measure(known) else None,
        effective_orders=float(1 / (weights.fit.weights @ weights.fit.weights))
        if weights
        else None,
        largest_weight=float(weights.fit.weights.max()) if weights else None,
        unseen_share=float(order.shares[items.seen :].sum()),
        misfit=round(weights.misfit, 6) if weights else 0.0,
        allowance=found.allowance,
        allowance_from=found.allowance_from,
        bridge=found.bridge,
        items=found.items,
        splits=split_table(target.splits),
        order_values=found.order_values,
        analogues=found.analogues,
        comparison=compare(source.items.shares, source_values, order.shares, values, samples, seed),
        notes=(),
    )
    return replace(
        forecast,
        notes=(*city.notes, *target.notes, *found.notes, *cautions(target, forecast, order.shares)),
    )
