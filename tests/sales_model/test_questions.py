"""An owner's plain questions about time. An outlet has 100 orders a day at 10, unless it says."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from conftest import as_json, old, plan_of, pune, refused, takings
from pytest import approx

import forecast


def steady(day):
    return 100


def between(first, last, orders):
    return lambda day: orders if first <= str(day) <= last else 100


def ahead(options="", **tables):
    return as_json(f"sales {old(**tables)} --no-report {options}")


def year(result):
    return result["chain"]["next_twelve_months"]["estimate"]


def month(result, name):
    return next(own["estimate"] for own in result["chain"]["months"] if own["month"] == name)


def test_a_slump_that_has_lasted_is_the_level():
    sales = takings("2025-01-01", "2026-06-30", A=between("2026-02-01", "2026-06-30", 70))
    assert year(ahead(sales=sales)) == approx(255_500, rel=0.04)


def test_a_lockdown_does_not_come_again():
    result = ahead(
        sales=takings("2024-01-01", "2026-12-31", A=between("2026-03-10", "2026-05-20", 15))
    )
    assert (month(result, "2027-04"), year(result)) == approx((30_000, 365_000), rel=0.04)


def test_the_growth_that_is_stated_is_the_growth_that_is_used():
    sales = takings(
        "2024-01-01", "2026-12-31", A=lambda day: 100 * 1.1 ** ((day - date(2027, 1, 1)).days / 365)
    )
    result = ahead("--months 13", sales=sales)
    assert 0.06 < result["growth"] < 0.11
    assert month(result, "2028-01") / month(result, "2027-01") - 1 == approx(
        result["growth"], abs=0.01
    )
    assert year(ahead("--set growth=0", sales=sales)) == approx(365_000, rel=0.02)


def test_months_and_then_days_with_a_month_missing():
    months = pd.date_range("2025-01-01", "2025-12-01", freq="MS").delete(9)
    early = "".join(f"{own:%b-%y},A,{1000 * own.days_in_month}\n" for own in months)
    result = ahead(
        early=f"month,outlet,net_sales\n{early}", late=takings("2026-01-01", "2026-03-31", A=steady)
    )
    assert (month(result, "2026-10"), year(result)) == approx((31_000, 365_000), rel=0.03)


def test_a_closure_on_days_with_sales_is_an_error():
    old(
        sales=takings("2026-01-01", "2026-03-31", A=steady), events="date,name\n2026-02-03,closed\n"
    )
    assert "events.csv, row 2" in refused("sales old")


@pytest.mark.parametrize(
    ("country", "name", "days"),
    [
        ("GR", "Easter Sunday", ["2024-05-05", "2025-04-20", "2026-04-12"]),
        ("England", "Easter Sunday", ["2024-03-31", "2025-04-20", "2026-04-05"]),
        ("IN", "Maha Shivaratri", ["2024-03-08", "2025-02-26", "2026-02-15"]),
        ("IN", "Holi", ["2024-03-25", "2025-03-14", "2026-03-04"]),
    ],
)
def test_festivals_fall_on_their_own_dates(country, name, days):
    sales = takings("2024-01-01", "2026-12-31", A=lambda day: 200 if str(day) in days else 100)
    best = ahead(f"--country {country}", sales=sales)["events"][0]
    assert (best["name"], best["times_seen"]) == (name, 3)
    assert best["effect"] == approx(1, abs=0.25)


def test_two_names_on_one_day_do_not_both_take_the_credit():
    onam = ["2023-08-29", "2024-09-15", "2025-09-05"]  # the last was the Prophet's Birthday too
    sales = takings("2023-01-01", "2025-12-31", A=lambda day: 200 if str(day) in onam else 100)
    effects = {
        own["name"]: own["effect"] for own in ahead("--country IN-Kerala", sales=sales)["events"]
    }
    assert effects["Onam"] > 0.7
    assert max(effect for name, effect in effects.items() if "Prophet" in name) < 0.15


def test_it_says_when_the_festivals_dates_run_out():
    result = ahead(
        "--country UAE", sales=takings("2099-09-01", "2099-12-31", A=steady).replace("2099", "2025")
    )
    assert "dates are known" not in " ".join(result["notes"])
    result = ahead("--country IN --months 36", sales=takings("2034-09-01", "2034-12-31", A=steady))
    assert "dates are known" in " ".join(result["notes"])


def opened(sales, **more):
    settings = plan_of(
        opening_date="2027-01-01",
        orders_per_day=100,
        food_cost="30%",
        fixed_costs=15000,
        opening_cost=100000,
        **more,
    )
    return pune(
        old(sales=takings("2025-01-01", "2026-12-31", A=steady, B=steady, C=steady)),
        sales=sales,
        plan=settings,
    )


def test_weeks_on_plan_are_no_news():
    city = opened(takings("2027-01-01", "2027-01-21", N=steady))
    assert city["payback_months"]["estimate"] == approx(100_000 / (0.7 * 30_440 - 15_000), rel=0.05)
    assert "on track" in city["notes"]


def test_the_gap_is_split_into_orders_and_bill():
    (january,) = (city := opened(takings("2027-01-01", "2027-01-31", N=lambda day: (110, 6))))[
        "tracking"
    ]
    assert (january["from_orders"], january["from_bill"]) == approx((3_100, -13_640), rel=0.02)
    assert "34% behind" in city["notes"]


def test_outlets_that_have_yet_to_open_bear_no_costs():
    months = opened(takings("2027-01-01", "2027-02-28", N=steady), outlets=3)["months"]
    assert [own["fixed_costs"] for own in months[:3]] == approx([15_000, 15_000, 45_000])


def test_ranges_hold_where_the_level_drifts_and_steps():
    rng, held = np.random.default_rng(0), []
    days = pd.date_range("2024-01-01", "2026-12-31")
    for _ in range(6):
        moves = rng.normal(0, 0.004, (len(days), 6)) + rng.normal(0, 0.002, (len(days), 1))
        moves += rng.normal(0, 0.15, moves.shape) * (rng.random(moves.shape) < 1 / 700)
        sales = 1000 * np.exp(moves.cumsum(axis=0) + rng.normal(0, 0.12, moves.shape))
        table = pd.DataFrame(sales.round(2), days.rename("date")).add_prefix("Shop ")
        lines = table[:"2025"].reset_index().melt("date", var_name="outlet", value_name="net_sales")
        months = forecast.forecast_sales(lines).months
        truth = table["2026":].resample("MS").sum().to_numpy().T.ravel()
        held += list((months["low"] <= truth) & (truth <= months["high"]))
    assert 0.83 < np.mean(held) < 0.97
