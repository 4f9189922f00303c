"""One target's forecast, from its scenario to its notes."""

from dataclasses import replace

import numpy as np

from forecast import progress
from forecast.basis import basis
from forecast.cautions import cautions
from forecast.comparison import compare
from forecast.doubts import allowance, input_variance, standard_error, thin_variance
from forecast.engine.uncertainty import Z90
from forecast.explain import bridge, item_table, order_values, split_table
from forecast.lessons import apply_lessons
from forecast.model import City
from forecast.outlook import outlook
from forecast.results import CityForecast
from forecast.scenario import reweighted, scenario
from forecast.source import Source
from forecast.track_record import Backtest


def forecast_target(
    source: Source, target: City, record: Backtest | None, samples: int, seed: int
) -> CityForecast:
    progress.doing(f"Reweighting to {target.title}")
    case = scenario(source, target)
    result, shares = reweighted(case), case.shares.values
    learned = apply_lessons(record, case) if record else None
    estimate = result.estimate * (learned.correction if learned else 1)

    error = standard_error(case, result)
    half_width, half_width_from = allowance(case, learned)
    doubts = {
        "sampling": max(error, np.sqrt(thin_variance(case, result))) / result.estimate,
        "answers": np.sqrt(input_variance(case, result)) / result.estimate,
        "place": half_width / Z90,
    }
    source_values = source.price_today / source.with_tax * source.items_per_order
    values, weights = case.items.before_tax * result.items_per_order, result.fit.weights
    forecast = CityForecast(
        target=target,
        outlook=outlook(basis(case, result, estimate, doubts), target.plan, seed),
        standard_error=error * estimate / result.estimate,
        reweighted=result.estimate,
        items_per_order=result.items_per_order,
        size_from=case.size_from,
        effective_orders=float(1 / (weights @ weights)),
        largest_weight=float(weights.max()),
        unseen_share=float(shares[case.items.seen :].sum()),
        misfit=round(result.misfit, 6),
        allowance=half_width,
        allowance_from=half_width_from,
        bridge=bridge(source, result, shares, estimate),
        items=item_table(source, case.items, result, shares),
        splits=split_table(case.splits),
        order_values=order_values(source, result),
        analogues=learned.analogues if learned else None,
        comparison=compare(source.baskets.shares, source_values, shares, values, samples, seed),
        notes=target.notes,
    )
    notes = cautions(case, forecast, bool(learned and learned.unlike_all))
    return replace(forecast, notes=(*target.notes, *notes))
