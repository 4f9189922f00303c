import re

import pytest
from conftest import BANGALORE, pune, pune_refused, run, write
from pytest import approx

COSTS = ("orders_per_day,100", "outlets,2", "fixed_costs,300000", "food_cost,30%")


def plan(*rows):
    return "\n".join(["setting,value,low,high", *rows])


def planned(*rows, **tables):
    return pune(mix=BANGALORE, plan=plan(*rows), **tables)


def test_months_and_ramp_up():
    city = planned("Orders per day,100", "outlets,2", "days_per_month,25", "ramp_up_months,2")
    assert city["monthly_revenue"]["estimate"] == approx(962_500)
    assert [month["revenue"] / 962_500 for month in city["months"]] == approx(
        [0.5, 0.75] + [1] * 34
    )
    assert city["first_year_revenue"]["estimate"] == approx(11.25 * 962_500)
    assert city["orders_per_day"]["low"] < 60 < 160 < city["orders_per_day"]["high"]
    assert "your assumption" in city["notes"]


def test_profit_break_even_and_payback():
    city = planned(*COSTS, "commission,10", "opening_cost,465000")
    assert city["monthly_profit"]["estimate"] == approx(1_155_000 * 0.6 - 600_000)
    assert city["break_even_orders"]["estimate"] == approx(300_000 / (192.5 * 0.6 * 30))
    assert city["payback_months"]["estimate"] == approx(10)
    # Break-even is e^-0.144 of the forecast. Two outlets' volume has a half-width of 0.8 × √0.65,
    # and an order 0.08, so that is 0.365 deviations below it.
    assert city["chance_of_break_even"] == approx(0.642, abs=0.01)


def test_payback_counts_the_losses_of_ramping_up():
    city = planned(*COSTS, "opening_cost,100000", "ramp_up_months,1")
    assert city["payback_months"]["estimate"] == approx(1 + (200_000 + 195_750) / 208_500)


def test_a_plan_that_never_pays():
    planned(
        "orders_per_day,10",
        "fixed_costs,300000",
        "food_cost,0.7",
        "commission,0.4",
        "opening_cost,1",
    )
    said = run("city --from example:mysore --to pune").stdout
    assert "out of reach" in said
    assert re.search("money back +never", said)


def test_a_stated_range_comes_back_and_is_named_as_widest():
    city = planned("orders_per_day,100,50,120", "allowance,0")
    assert city["monthly_revenue"] == approx(
        {"estimate": 577_500, "low": 288_750, "high": 693_000}, rel=1e-3
    )
    assert "widest part of the range is orders per day" in city["notes"]
    assert "no range" not in city["notes"]


def test_the_plan_overrides_the_allowance():
    assert planned("allowance,20%")["revenue_per_order"]["high"] == approx(231, rel=1e-3)


def test_menu_costs_and_unknown_costs():
    menu = "item,cost\nTaco,20\nBurrito,40\nQuesadilla,60\nNachos,\n"
    withheld = planned(*COSTS[:3], menu=menu)
    assert withheld["monthly_profit"] is None
    assert "cost of Nachos is unknown" in withheld["notes"]
    food = 2 + 6 + 18 + 0.3 * 0.45 * 250
    assert planned(*COSTS)["monthly_profit"]["estimate"] == approx(6000 * (192.5 - food) - 600_000)
    zeros = "item,cost\nTaco,0\nBurrito,0\nQuesadilla,0\nNachos,0\n"
    assert planned(*COSTS[:3], menu=zeros)["monthly_profit"] is None


def test_commission_by_channel_and_the_sources_own_volume():
    write(
        "data/a.csv",
        "order,date,channel,item,amount\n1,2026-03-14,Delivery,Pie,300\n"
        "2,2026-03-14,Counter,Tea,100\n",
    )
    city = pune(
        "a",
        plan=plan("orders_per_day,10", "fixed_costs,0", "food_cost,0", "Delivery commission,20%"),
    )
    assert city["monthly_profit"]["estimate"] == approx(300 * (200 - 0.2 * 150))
    assert "A has 2.0" in city["notes"]


@pytest.mark.parametrize(
    ("row", "part"),
    [
        ("order_per_day,100", 'Did you mean "orders_per_day"'),
        ("orders_per_day,100,120,150", "low ≤ value ≤ high"),
        ("orders_per_day,lots", "not a number"),
        ("days_per_month,40", "between 1 and 31"),
        ("food_cost,150%", "100%"),
        ("commission_swiggy,20%", "no channel"),
        ("outlets,3", "already set"),
        ("opening_date,soon", "date"),
        ("opening_date,31/02/2027", "date"),
        ("country,Indya", "India"),
        ("months,500", "between 1 and 120"),
    ],
)
def test_bad_settings(row, part):
    said = pune_refused(plan=plan("outlets,2", row))
    assert "plan.csv, row 3" in said
    assert part in said
