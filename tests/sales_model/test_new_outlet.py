import numpy as np
import pandas as pd
import pytest
from conftest import as_json, pune, pune_refused, takings, write
from pytest import approx

import forecast


def chain(sizes, first="2025-01-01", last="2026-12-31", busy=lambda day: 1):
    days = pd.date_range(first, last)
    rows = [(day, f"Shop {n}", size * busy(day)) for n, size in enumerate(sizes) for day in days]
    table = pd.DataFrame(rows, columns=["date", "outlet", "orders"])
    return table.assign(net_sales=table["orders"] * 10)


def plan(**settings):
    return pd.DataFrame({"setting": list(settings), "value": list(map(str, settings.values()))})


def one(source, **target):
    return forecast.forecast_city(source, target).forecasts[0]


def test_with_nothing_known_it_is_like_the_others_and_one_odd_outlet_does_not_wreck_it():
    write("data/a.csv", chain([80, 100, 125, 100, 5000], "2026-10-01").to_csv(index=False))
    city = pune("a", plan="setting,value\noutlets,1\n")
    assert city["orders_per_day"]["from"] == "chain"
    assert 100 <= city["orders_per_day"]["estimate"] < 120
    assert (city["months"][0]["starts"], len(city["months"]), city["mix"]) == (
        "2027-01-01",
        36,
        None,
    )


def test_orders_are_never_taken_for_money():
    write("data/a.csv", chain([80], "2026-10-01").drop(columns="net_sales").to_csv(index=False))
    assert "no money" in pune_refused("a", plan="setting,value\noutlets,1\n")
    assert as_json("sales a")["measure"] == "orders"


def test_the_season_falls_on_the_calendars_months():
    source = chain([100] * 3, busy=lambda day: 1.5 if day.month in (6, 7, 8) else 1)
    months = one(source, plan=plan(opening_date="2027-03-17")).outlook.months
    # 15 days of March, and then April, and July at one and a half times.
    assert months["revenue"][[0, 1, 4]].tolist() == approx([15_000, 30_000, 46_500], rel=0.04)


def test_the_plans_figure_is_placed_among_the_outlets():
    write("data/a.csv", chain([80, 100, 125, 150], "2026-10-01").to_csv(index=False))
    city = pune("a", "--orders-per-day 130", plan="setting,value\noutlets,1\n")
    assert (city["orders_per_day"]["estimate"], city["orders_per_day"]["from"]) == (130, "plan")
    assert "above 3 of your 4" in city["notes"]


def test_ten_outlets_are_not_ten_times_as_uncertain():
    source = chain([60, 100, 125, 150], "2026-10-01")
    alone, ten = (one(source, plan=plan(outlets=n)).monthly_revenue for n in (1, 10))
    assert ten.estimate == approx(10 * alone.estimate)
    assert 3.2 < (ten.high - ten.low) / (alone.high - alone.low) < 8


@pytest.fixture
def seated():
    rng = np.random.default_rng(0)
    seats = rng.integers(20, 120, 30)
    sites = pd.DataFrame(
        {
            "outlet": [f"Shop {n}" for n in range(30)],
            "seats": seats,
            "door": rng.choice(["red", "blue"], 30),
        }
    )
    return {"sales": chain(2 * seats * rng.lognormal(0, 0.05, 30), "2026-10-01"), "sites": sites}


def site(**facts):
    return pd.DataFrame([{"outlet": "New", **facts}])


def test_site_facts_are_used_as_far_as_they_help(seated):
    usual, huge, useless = (
        one(seated, sites=site(**facts))
        for facts in ({"seats": 90, "door": "red"}, {"seats": 600}, {"door": "red"})
    )
    figure = usual.outlook.orders_per_day
    assert figure.estimate == approx(180, rel=0.06)
    assert (
        figure.high / figure.low
        < 1.4
        < huge.outlook.orders_per_day.high / huge.outlook.orders_per_day.low
    )
    assert useless.volume.origin == "chain"
    assert "may only restate" in " ".join(note.text for note in usual.notes)


def test_bad_sites_and_scenarios(seated):
    for name, table in seated.items():
        write(f"data/a/{name}.csv", table.to_csv(index=False))
    said = pune_refused("a", sites="outlet,seets\nNew,40\n")
    assert "row 2" in said
    assert 'Did you mean "seats"' in said
    assert "scenarios.csv, row 2" in pune_refused(
        "a", sites="outlet\nNew\n", scenarios="setting,Dear\nprize,1\n"
    )
    write("data/a/sites.csv", "outlet,seats\nShopp 1,40\n")
    assert 'Did you mean "Shop 1"' in pune_refused("a", scenarios="setting,Dear\nprice_change,1\n")


def test_trading_overrules_the_plan_and_a_pilot_does_not():
    source, own = chain([100] * 3), chain([200], "2027-01-01", "2027-09-30")
    trading = one(source, sales=own, plan=plan(opening_date="2027-01-01", orders_per_day=100))
    assert trading.outlook.orders_per_day.estimate == approx(200, rel=0.03)
    assert trading.outlook.first_year_revenue.estimate == approx(365 * 2000, rel=0.02)
    assert trading.outlook.tracking.loc[0, ["revenue", "planned_revenue"]].tolist() == approx(
        [62_000, 31_000], rel=0.01
    )
    pilot = one(source, sales=own, plan=plan(opening_date="2027-11-01", orders_per_day=100))
    assert pilot.outlook.orders_per_day.estimate == 100


def test_takings_already_hold_the_menu_and_a_scenario_moves_from_them():
    own = chain([200], "2026-03-01", "2026-03-21").assign(net_sales=200 * 400)
    mix = pd.DataFrame({"item": ["Filter Coffee"], "ratio": [0]})
    scenarios = pd.DataFrame({"setting": ["price_change"], "Dearer": ["21%"]})
    settings = plan(opening_date="2026-03-01", price_change="10%")
    city = one("example:kochi", sales=own, mix=mix, plan=settings, scenarios=scenarios)
    assert city.revenue_per_order.estimate == approx(400, rel=0.002)
    assert city.scenarios[0].revenue_per_order.estimate == approx(440, rel=0.002)


def test_a_rush_that_is_over_is_not_expected_to_fade_further():
    first = pd.Timestamp("2026-10-09")
    new = chain([100], first, busy=lambda day: 2 ** np.exp(-(day - first).days / 14))
    table = pd.concat([chain([80, 100, 130]), new.assign(outlet="New")])
    days = forecast.forecast_sales(table, outlets="New").days
    assert days["estimate"].mean() == approx(1000, rel=0.03)


def test_the_opening_curve_is_the_chains_own_and_may_climb():
    def opened(n, first, start):
        days = pd.Timestamp(first)
        own = chain([100], first, busy=lambda day: start ** np.exp(-(day - days).days / 90))
        return own.assign(outlet=f"New {n}")

    firsts = ["2025-05-01", "2025-07-15", "2025-10-01", "2026-01-10", "2026-03-01"]
    for start, least, most in ((1.6, 1.15, 1.6), (0.6, 0.6, 0.88)):
        source = pd.concat(
            [chain([100] * 6), *(opened(n, first, start) for n, first in enumerate(firsts))]
        )
        revenue = one(source, plan=plan(outlets=1)).outlook.months["revenue"]
        assert least < revenue[0] / revenue[24] < most


def test_the_backtest_scores_volume_openings_and_sales():
    record = as_json("backtest kochi --no-report")
    assert (
        record["volume"]["site_facts"]["mean_absolute_error"]
        < record["volume"]["nothing"]["mean_absolute_error"]
    )
    assert record["openings"]["4"]["forecast"] < record["openings"]["4"]["simple"]
    assert record["sales"]["forecast"]["months"] < record["sales"]["four_weeks"]["months"]


def test_totals_alone_can_be_backtested():
    write("totals.csv", takings("2025-01-01", "2025-12-31", north=lambda day: 50 + day.weekday()))
    record = as_json("backtest totals.csv --no-report")
    assert (record["outlets"], record["methods"]) == ([], {})
    assert record["sales"]["forecast"]["days"] < 0.02
