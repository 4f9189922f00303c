"""Results as the objects that --json prints."""

import json
from dataclasses import asdict
from math import isfinite
from typing import Any

from forecast.model import City
from forecast.per_order.ladder import METHODS
from forecast.report.pages.sentences import all_notes, trust, volume
from forecast.report.pages.track_record import verdict
from forecast.results import Backtest, CityForecast, Forecast
from forecast.source.takings import recorded
from forecast.textbook.variance import TRUE_VALUE, VarianceExperiment

Json = dict[str, Any]
FIGURES = (
    "monthly_revenue",
    "first_year_revenue",
    "monthly_profit",
    "break_even_orders",
    "payback_months",
)


def dumps(result: Json) -> str:
    def finite(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: finite(inner) for name, inner in value.items()}
        if isinstance(value, list | tuple):
            return [finite(inner) for inner in value]
        if isinstance(value, float):  # fifteen digits would show the arithmetic's own noise
            return float(f"{value:.13g}") if isfinite(value) else None
        return value

    return json.dumps(finite(result), indent=2, default=str)


def check_json(city: City) -> Json:
    account, whole = city.account, recorded(city)
    return {
        "rows_read": account.rows_read,
        "rows_used": account.rows_used,
        "left_out": account.reasons,
        "orders": whole.orders,
        "items_sold": whole.items_sold,
        "gross_sales": round(account.gross_sales, 6),
        "discounts": round(account.discounts, 6) + 0.0,
        "refunds": round(account.refunds, 6),
        "net_sales": whole.net_sales and round(whole.net_sales, 6),
        "currency": city.currency or None,
        "first_day": account.first_day,
        "last_day": account.last_day,
        "tables": [
            {"places" if name == "addresses" else name: v for name, v in asdict(reading).items()}
            for reading in account.readings
        ],
        "notes": [note.text for note in city.notes],
    }


def city_json(run: Forecast) -> Json:
    source, log = run.source, run.source.city.log
    parts = [line for city in run.forecasts for line in (*trust(run, city), volume(run, city))]
    return {
        "source": {
            "name": source.city.name,
            "orders": log and log.orders,
            "items_sold": log and log.items_sold,
            "net_sales": log and log.net_sales,
            "revenue_per_order": source.revenue_per_order,
            "items_per_order": source.items_per_order,
            "orders_per_day": source.orders_per_day,
            "simulated": not log,
        },
        "currency": run.currency or None,
        "forecasts": [_forecast(city) for city in run.forecasts],
        "notes": [*(note.text for note in all_notes(run)), *dict.fromkeys(parts)],
    }


def _forecast(city: CityForecast) -> Json:
    outlook, pilot = city.outlook, city.target.log
    return {
        "city": city.city,
        "items_per_order": city.items_per_order,
        "effective_orders": city.effective_orders,
        "largest_weight": city.largest_weight,
        "unseen_share": city.unseen_share,
        "misfit": city.misfit,
        "revenue_per_order": {
            **asdict(city.revenue_per_order),
            "standard_error": city.standard_error,
        },
        "reweighted": city.reweighted,
        "pilot_revenue_per_order": pilot and pilot.revenue_per_order,
        "allowance": {"half_width": city.allowance, "from": city.allowance_from},
        **{name: (figure := getattr(outlook, name)) and asdict(figure) for name in FIGURES},
        "chance_of_break_even": outlook.chance_of_break_even,
        "months": None if outlook.months is None else outlook.months.to_dict("records"),
        "bridge": city.bridge,
        "analogues": None if city.analogues is None else city.analogues.to_dict("records"),
        "mix": city.mix,
        "comparison": {
            name: asdict(m) for name, m in city.comparison.methods.items() if name != "source"
        },
    }


def backtest_json(record: Backtest) -> Json:
    return {
        "unit": record.unit,
        "outlets": [
            {
                "name": name,
                "orders": row["orders"],
                "actual": row["actual"],
                "forecasts": {m: row[m] for m in METHODS},
            }
            for name, row in record.outlets.to_dict("index").items()
        ],
        "methods": record.methods.to_dict("index"),
        "notes": [*(note.text for note in record.notes), *verdict(record)],
    }


def variance_json(experiment: VarianceExperiment) -> Json:
    methods = ("monte_carlo", "importance")
    return {
        "true_value": TRUE_VALUE,
        "rows": [
            {"samples": row["samples"]}
            | {m: {"mean": row[f"{m}_mean"], "variance": row[f"{m}_variance"]} for m in methods}
            for row in experiment.rows.to_dict("records")
        ],
        "exact_variance": {m: getattr(experiment, f"{m}_variance") for m in methods},
        "poor_proposal": experiment.poor,
        "notes": [note.text for note in experiment.notes],
    }
