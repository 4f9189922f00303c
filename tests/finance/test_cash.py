"""An order at the example's source brings 132.50, so 100 a day bring 397,500 a month."""

import numpy as np
from conftest import estimate, pune, run
from pytest import approx
from simulated import case_coverage

PLAN = (
    "setting,value\norders_per_day,100\nfood_cost,20%\ncost_rent,100000\ncost_wages,150000\n"
    "opening_cost,500000\n"
)


def test_cash_needed_is_the_deepest_point():
    city = pune(plan=PLAN + "ramp_up_months,2\n")
    # 318,000 is left of a full month. The first two have a half and three quarters of that.
    assert city["cash_needed"]["estimate"] == approx(500_000 + 91_000 + 11_500)
    assert city["deepest_month"] == 2
    assert city["payback_months"]["estimate"] == approx(2 + 602_500 / 68_000)
    # A slow start loses 91,000, 64,500, 38,000 and 11,500.
    assert city["slow_start_cash"] == approx(705_000)
    assert (city["months"][0]["cost_rent"], city["months"][0]["food"]) == approx((100_000, 39_750))


def test_years_with_growth():
    city = pune(plan=PLAN + "growth,10%\ncost_growth,4%\nmonths,30\n")
    revenue = np.array([12, 12 * 1.1, 6 * 1.21]) * 397_500
    costs = np.array([12, 12 * 1.04, 6 * 1.04**2]) * 250_000
    assert [year["revenue"]["estimate"] for year in city["years"]] == approx(revenue)
    assert [year["profit"]["estimate"] for year in city["years"]] == approx(0.8 * revenue - costs)
    assert city["monthly_revenue"]["estimate"] == approx(397_500)


def test_scenarios_override_the_plan_and_share_its_draws():
    scenarios = "setting,Dear,Cheap rent,Same\nprice_change,10%,,\ncost_rent,,60000,100000\n"
    city = pune(plan=PLAN, scenarios=scenarios)
    dear, cheap, same = city["scenarios"]
    assert estimate(dear) == approx(145.75)
    assert dear["monthly_profit"]["estimate"] == approx((318_000 + 39_750) * 1.1**-0.6 - 250_000)
    assert cheap["monthly_profit"] == approx(
        {end: v + 40_000 for end, v in city["monthly_profit"].items()}
    )
    assert same["cash_needed"] == city["cash_needed"]
    said = run("city --from example:mysore --to pune").stdout
    assert said.index("Cheap rent") < said.index("Dear") < said.index("The plan")
    assert pune(options="--set price_change=10%")["monthly_profit"] == dear["monthly_profit"]


def test_an_exchange_rate_and_sales_tax():
    assert estimate(pune(plan="setting,value\nexchange_rate,0.01\n")) == approx(1.325)
    assert estimate(
        pune(
            plan="setting,value\nsales_tax,25%\n",
            menu="item,price\nTaco,100\nBurrito,150\nQuesadilla,225\nNachos,312.5\n",
        )
    ) == approx(132.5)


def test_the_ranges_of_a_year_and_of_cash_hold_nine_times_in_ten():
    assert case_coverage(100) == approx([0.9, 0.9], abs=0.03)
