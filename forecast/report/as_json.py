"""Results as the objects that --json prints."""

import json
from dataclasses import asdict
from math import isfinite
from typing import Any

import pandas as pd

from forecast.model import City
from forecast.per_order.ladder import METHODS
from forecast.report.pages.city.case import volume
from forecast.report.pages.sentences import all_notes, trust
from forecast.report.pages.track_record import verdict
from forecast.results import Backtest, CityForecast, Forecast, SalesForecast
from forecast.source.takings import recorded
from forecast.textbook.variance import TRUE_VALUE, VarianceExperiment

Json = dict[str, Any]
FIGURES = (
    "monthly_revenue",
    "first_year_revenue",
    "monthly_profit",
    "break_even_orders",
    "cash_needed",
    "payback_months",
)
ENDS = ("estimate", "low", "high")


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
        **{
            name: round(getattr(account, name), 6) + 0.0
            if abs(account.net_sales - (whole.net_sales or 0)) < 1
            else None
            for name in ("gross_sales", "discounts", "refunds", "unexplained")
        },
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
    source, whole = run.source, recorded(run.source.city)
    parts = [
        line
        for city in run.forecasts
        for line in (*trust(run, city), city.outlook.widest, volume(run, city))
        if line
    ]
    return {
        "source": {
            "name": source.city.name,
            "orders": whole.orders,
            "items_sold": whole.items_sold,
            "net_sales": whole.net_sales,
            "revenue_per_order": source.revenue_per_order if source.counts_orders else None,
            "items_per_order": source.items_per_order if source.items.itemised else None,
            "orders_per_day": source.orders_per_day,
            "simulated": whole.net_sales is None and whole.items_sold is None and not whole.orders,
        },
        "currency": run.currency or None,
        "forecasts": [_forecast(city) for city in run.forecasts],
        "notes": [*(note.text for note in all_notes(run)), *dict.fromkeys(parts)],
    }


def _records(table: pd.DataFrame | None, by_index: bool = False) -> Any:
    return (
        None if table is None else table.to_dict("index") if by_index else table.to_dict("records")
    )


def _case(city: CityForecast) -> Json:
    """What a scenario has too."""
    outlook, order, volume = city.outlook, city.revenue_per_order, city.outlook.orders_per_day

    def of_year(year: Json, name: str) -> Json | None:
        return (
            dict(zip(ENDS, (year[name + end] for end in ("", "_low", "_high")), strict=True))
            if name in year
            else None
        )

    return {
        "revenue_per_order": order and asdict(order) | {"standard_error": city.standard_error},
        "orders_per_day": volume and asdict(volume) | {"from": city.volume.origin},
        **{name: (figure := getattr(outlook, name)) and asdict(figure) for name in FIGURES},
        "chance_of_break_even": outlook.chance_of_break_even,
        "chance_of_payback": outlook.chance_of_payback,
        "deepest_month": outlook.deepest_month,
        "slow_start_cash": outlook.slow_start_cash,
        "years": (years := _records(outlook.years))
        and [
            {"year": y["year"], "months": y["months"]}
            | {n: of_year(y, n) for n in ("revenue", "profit", "cash")}
            for y in years
        ],
    }


def _forecast(city: CityForecast) -> Json:
    outlook, counted = city.outlook, bool(city.revenue_per_order)
    return {
        "city": city.city,
        "items_per_order": city.items_per_order,
        "effective_orders": city.effective_orders,
        "largest_weight": city.largest_weight,
        "unseen_share": city.unseen_share,
        "misfit": city.misfit,
        **_case(city),
        "reweighted": city.reweighted if counted else None,
        "pilot_revenue_per_order": city.pilot_revenue_per_order,
        "allowance": {"half_width": city.allowance, "from": city.allowance_from},
        "months": _records(outlook.months),
        "tracking": _records(outlook.tracking),
        "scenarios": [{"name": case.scenario} | _case(case) for case in city.scenarios],
        "bridge": city.bridge if counted else None,
        "analogues": _records(city.analogues),
        "mix": city.mix,
        "comparison": city.comparison
        and {name: asdict(m) for name, m in city.comparison.methods.items() if name != "source"},
    }


def sales_json(run: SalesForecast) -> Json:
    def spans(table: pd.DataFrame | None, when: str, parts: int) -> list[Any]:
        if table is None:
            return [None] * parts
        table = table.drop(columns="outlet", errors="ignore")
        table[when] = table[when].to_numpy().astype(f"datetime64[{when[0].upper()}]").astype(str)
        rows, length = _records(table), len(table) // max(parts, 1)
        return [rows[n * length : (n + 1) * length] for n in range(parts)]

    count = len(run.outlets)
    outlets = zip(
        run.outlets.to_dict("index").items(),
        spans(run.days, "day", count),
        spans(run.months, "month", count),
        strict=True,
    )
    return {
        "measure": run.measure,
        "currency": run.source.city.currency or None,
        "outlets": [
            {
                "name": name,
                "opened": own["opened"],
                "days": days,
                "months": months,
                "total": {end: own[end] for end in ENDS},
            }
            for (name, own), days, months in outlets
        ],
        "chain": {
            "days": spans(run.chain_days, "day", 1)[0],
            "months": spans(run.chain_months, "month", 1)[0],
            "total": asdict(run.total),
            "next_twelve_months": asdict(run.next_year),
            "last_twelve_months": run.last_year,
        },
        "track_record": _records(run.track_record, by_index=True) if run.replays else None,
        "season": _records(run.season),
        "events": _records(run.events),
        "weekdays": _records(run.weekdays),
        "hours": _records(run.hours),
        "notes": [note.text for note in run.notes],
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
        "volume": _records(record.volume, by_index=True),
        "openings": _records(record.openings, by_index=True),
        "sales": _records(record.sales, by_index=True),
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
