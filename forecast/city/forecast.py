"""One target's forecast, from its scenario to its notes."""

from dataclasses import replace

import numpy as np

from forecast import progress
from forecast.city.notes import cautions
from forecast.engine.variances import Z90
from forecast.model import City
from forecast.per_order.bridge import bridge, item_table, order_values, split_table
from forecast.per_order.correction import learned_from
from forecast.per_order.estimate import reweighted
from forecast.per_order.held_out import HeldOut
from forecast.per_order.variance_components import (
    allowance,
    input_variance,
    standard_error,
    thin_variance,
)
from forecast.plan.basis import basis
from forecast.plan.outlook import outlook
from forecast.results import CityForecast
from forecast.source.source import Source
from forecast.target.target import describe
from forecast.textbook.comparison import compare


def forecast_target(
    source: Source, target: City, record: HeldOut | None, samples: int, seed: int
) -> CityForecast:
    progress.doing(f"Reweighting to {target.title}")
    case = describe(source, target)
    result, shares = reweighted(case), case.shares.values
    learned = learned_from(record, case) if record else None
    estimate = result.estimate * (learned.correction if learned else 1)

    error = standard_error(case, result)
    half_width, half_width_from = allowance(case, learned)
    components = {
        "sampling": max(error, np.sqrt(thin_variance(case, result))) / result.estimate,
        "answers": np.sqrt(input_variance(case, result)) / result.estimate,
        "place": half_width / Z90,
    }
    source_values = source.price_today / source.with_tax * source.items_per_order
    values, weights = case.items.before_tax * result.items_per_order, result.weights
    forecast = CityForecast(
        target=target,
        outlook=outlook(basis(case, result, estimate, components), target.plan, seed),
        standard_error=error * estimate / result.estimate,
        reweighted=result.estimate,
        items_per_order=result.items_per_order,
        size_from=case.size_from,
        effective_orders=float(1 / (weights.fit.weights @ weights.fit.weights))
        if weights
        else None,
        largest_weight=float(weights.fit.weights.max()) if weights else None,
        unseen_share=float(shares[case.items.seen :].sum()),
        misfit=round(weights.misfit, 6) if weights else 0.0,
        allowance=half_width,
        allowance_from=half_width_from,
        bridge=bridge(source, result, shares, estimate),
        items=item_table(source, case.items, result, shares),
        splits=split_table(case.splits),
        order_values=order_values(source, result),
        analogues=learned.analogues if learned else None,
        comparison=compare(source.items.shares, source_values, shares, values, samples, seed),
        notes=target.notes,
    )
    notes = cautions(case, forecast, bool(learned and learned.unlike_all))
    return replace(forecast, notes=(*target.notes, *notes))
