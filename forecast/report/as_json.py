"""Results as the objects that --json prints."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from math import isfinite, nan
from typing import Any

import numpy as np
import pandas as pd

from forecast.evaluate.orders import METHODS
from forecast.finance.budget import Standing
from forecast.records.basics import ENDS
from forecast.records.city import City
from forecast.records.recorded import recorded
from forecast.report.pages.city.case import on_track, volume
from forecast.report.pages.sentences import all_notes, trust
from forecast.report.pages.track_record import verdict
from forecast.results import Backtest, CityForecast, Forecast, SalesForecast
from forecast.textbook.variance import TRUE_VALUE, VarianceExperiment

Json = dict[str, Any]
FIGURES = (
    "monthly_revenue",
    "first_year_revenue",
    "monthly_profit",
    "break_even_orders",
    "cash_needed",
    "payback_months",
    "group_monthly_profit",
    "irr",
)


def pieces(value: Any, indent: str = "\n") -> Iterator[str]:
    """Its text, a piece at a time, since a chain's days may run to a hundred megabytes."""
    inner = indent + "  "
    if isinstance(value, pd.DataFrame):
        yield value.to_json(orient="records", double_precision=6)
    elif isinstance(value, dict) and value:
        for number, (name, own) in enumerate(value.items()):
            yield f"{',' if number else '{'}{inner}{json.dumps(str(name))}: "
            yield from pieces(own, inner)
        yield indent + "}"
    elif isinstance(value, list | tuple) and value:
        for number, own in enumerate(value):
            yield ("," if number else "[") + inner
            yield from pieces(own, inner)
        yield indent + "]"
    elif isinstance(value, float):  # fifteen digits would show the arithmetic's own noise
        yield repr(float(f"{value:.13g}")) if isfinite(value) else "null"
    else:
        yield json.dumps(value, default=str)


def check_json(city: City) -> Json:
    account, whole = city.account, recorded(city)
    lines = ("gross_sales", "discounts", "refunds", "unexplained")
    ledger = {name: round(getattr(account, name), 6) + 0.0 for name in lines}  # + 0.0 undoes -0.0
    is_whole = abs(account.net_sales - (whole.net_sales or 0)) < 1
    return {
        "rows_read": account.rows_read,
        "rows_used": account.rows_used,
        "left_out": account.reasons,
        "orders": whole.orders,
        "items_sold": whole.items_sold,
        **(ledger if is_whole else dict.fromkeys(ledger)),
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
        for line in (*trust(run, city), city.outlook.widest, volume(run, city), on_track(run, city))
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


def _records(table: pd.DataFrame | None) -> Any:
    return None if table is None else table.to_dict("records")


def _by_index(table: pd.DataFrame | None) -> Any:
    return None if table is None else table.to_dict("index")


def _year(row: Json) -> Json:
    year: Json = {"interest": None, "tax": None}
    year |= {name: value for name, value in row.items() if not name.endswith(("_low", "_high"))}
    for name in ("revenue", "profit", "cash", "net_profit", "cover"):
        figure = {end: row.get(name if end == "estimate" else f"{name}_{end}") for end in ENDS}
        year[name] = figure if isfinite(row.get(name, nan)) else None
    return year


def _case(city: CityForecast) -> Json:
    """What a scenario has too."""
    outlook, order, volume = city.outlook, city.revenue_per_order, city.outlook.orders_per_day
    return {
        "revenue_per_order": order and asdict(order) | {"standard_error": city.standard_error},
        "orders_per_day": volume and asdict(volume) | {"from": city.volume.origin},
        **{name: (figure := getattr(outlook, name)) and asdict(figure) for name in FIGURES},
        "chance_of_break_even": outlook.chance_of_break_even,
        "chance_of_payback": outlook.chance_of_payback,
        "deepest_month": outlook.deepest_month,
        "slow_start_cash": outlook.slow_start_cash,
        "sales_cushion": outlook.sales_cushion,
        "lower_sales": outlook.stressed and asdict(outlook.stressed),
        "years": (years := _records(outlook.years)) and list(map(_year, years)),
    } | ({"against_plan": asdict(outlook.against_plan)} if outlook.against_plan else {})


def _budget(standing: Standing | None) -> Json | None:
    if not standing:
        return None
    months = standing.months.assign(month=[f"{month:%Y-%m}" for month in standing.months["month"]])
    return {
        "total": standing.total,
        "to_date": {"budget": standing.budget_to_date, "actual": standing.actual_to_date},
        "outcome": asdict(standing.outcome),
        "chance_of_meeting": standing.chance_of_meeting,
        "months": months.drop(columns="orders_to_date"),
        "outlets": standing.outlets.reset_index(),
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
        "budget": _budget(outlook.budget),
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
        length = len(table) // max(parts, 1)
        dates = table[when].to_numpy()[:length].astype(f"datetime64[{when[0].upper()}]").astype(str)
        table[when] = pd.Categorical.from_codes(
            np.arange(len(table)) % max(length, 1), pd.Index(dates)
        )
        return [table.iloc[n * length : (n + 1) * length] for n in range(parts)]

    count = len(run.outlets)
    days, months = spans(run.days, "day", count), spans(run.months, "month", count)
    outlets = [
        {"name": name, "opened": own["opened"], "days": days[n], "months": months[n]}
        | {"total": {end: own[end] for end in ENDS}}
        for n, (name, own) in enumerate(run.outlets.to_dict("index").items())
    ]
    return {
        "measure": run.measure,
        "currency": run.source.city.currency or None,
        "outlets": outlets,
        "chain": {
            "days": spans(run.chain_days, "day", 1)[0],
            "months": spans(run.chain_months, "month", 1)[0],
            "total": asdict(run.total),
            "next_twelve_months": asdict(run.next_year),
            "last_twelve_months": run.last_year,
            "without_decisions": run.without_decisions and asdict(run.without_decisions),
        },
        "growth": run.growth,
        "budget": _budget(run.budget),
        "track_record": _by_index(run.track_record) if run.replays else None,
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
        "volume": _by_index(record.volume),
        "openings": _by_index(record.openings),
        "sales": _by_index(record.sales),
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
