"""What is observed counts for as much as its size earns."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import simulated
from conftest import estimate, log, pune, pune_refused, write
from pytest import approx

import forecast


def burgers(pairs, burger=10, fries=3):
    return log((pairs, f"Burger,1,{burger}"), (pairs, f"Burger,1,{burger}", f"Fries,1,{fries}"))


def width(city):
    return city["revenue_per_order"]["high"] / city["revenue_per_order"]["low"]


def test_a_growing_pilot_converges_on_its_own_average():
    write("data/a.csv", burgers(300))
    cities = [pune("a", orders=burgers(pairs, 11, 4)) for pairs in (1, 10, 100, 2500)]
    assert all(
        11.5 < estimate(a) < estimate(b) < 13 and width(a) > width(b) for a, b in pairwise(cities)
    )
    assert estimate(cities[-1]) == approx(13, rel=1e-3)
    assert width(cities[-1]) < 1.1


def test_the_menu_reprices_a_pilot_and_a_withdrawal_applies_to_it():
    write("data/a.csv", burgers(300))
    assert estimate(
        pune("a", orders=burgers(2500, 11, 4), menu="item,price\nBurger,15\n")
    ) == approx(17, rel=1e-3)
    assert estimate(pune("a", mix="item,ratio\nFries,0\n")) == approx(15, rel=1e-3)


def test_less_information_never_narrows_the_range():
    orders = simulated.chain(np.random.default_rng(0), 1, orders=2000)
    summary = orders.groupby("item", as_index=False).agg(
        qty=("quantity", "sum"), net_sales=("amount", "sum")
    )
    plan = pd.DataFrame({"setting": ["items_per_order"], "value": [len(orders) / 2000]})
    target = pd.DataFrame({"setting": ["outlets"], "value": [1]})
    whole, *lesser = (
        forecast.forecast_city(source, {"plan": target}).forecasts[0].revenue_per_order
        for source in (
            orders,
            {"sales": summary, "plan": plan},
            orders.groupby(["order_id", "date"], as_index=False)["amount"].sum(),
        )
    )
    for figure in lesser:
        assert figure.estimate == approx(whole.estimate)
        assert figure.high >= whole.high


def test_an_item_summary_needs_items_per_order_and_shows_its_own_totals():
    write("data/a/summary.csv", "Item,Qty sold,Net sales\nCurry,200,2000\nPapadum,200,200\n")
    assert "items_per_order" in pune_refused("a", plan="setting,value\noutlets,1\n")
    write("data/a/plan.csv", "setting,value\nitems_per_order,4\n")
    city = pune("a")
    assert estimate(city) == approx(22)
    assert [
        city["source"][name] for name in ("orders", "items_sold", "net_sales", "simulated")
    ] == [None, 400, 2200, False]


def test_another_currency_needs_an_exchange_rate():
    assert "exchange_rate" in pune_refused(menu="item,price\nTaco,$1\n")
    city = pune(plan="setting,value\nexchange_rate,0.01\n")
    assert estimate(city) == approx(0.4 * 1 + 0.01 * (132.5 - 32))
    assert city["bridge"]["exchange rate"] == approx(-132.5 * 0.99)
    write("data/a.csv", log((5, "Taco,1,80"), (5, "Pie,1,200")))
    write("data/pune/plan.csv", "setting,value\noutlets,1\n")
    assert "exchange_rate" in pune_refused("a", menu="item,price\nTaco,2\nPie,5\n")
    assert "taken to be in Pune's $" in pune("a", menu="item,price\nTaco,$90\n")["notes"]


def test_a_city_that_was_read_behaves_as_its_path_does():
    header = "order_id,outlet,item,quantity,amount"
    write("data/a/orders.csv", log((30, "North,Tea,1,10"), (2, "South,Cake,1,50"), header=header))
    write("data/a/aliases.csv", "alias,item\nChai,Tea\n")
    write("data/b/mix.csv", "item,share\nChai,1\n")
    read = forecast.read_city
    for source, target in (("a", "a"), (read("a"), "a"), ("a", read("a")), (read("a"), read("a"))):
        assert (
            forecast.forecast_city(source, target, to_outlet="South").source.revenue_per_order == 10
        )
    assert forecast.forecast_city(read("a"), read("b")).forecasts[0].mix["Tea"] == 1


@pytest.mark.parametrize(
    "arguments",
    [
        {"targets": 3},
        {"targets": None},
        {"targets": {"mix": [1]}},
        {"samples": "9"},
        {"seed": 0.5},
        {"orders_per_day": "many"},
        {"columns": ["item"]},
        {"since": "soon"},
        {"from_outlet": 3},
    ],
)
def test_bad_arguments(arguments):
    with pytest.raises(forecast.InputError):
        forecast.forecast_city(**{"source": "mysore", "targets": "bangalore"} | arguments)
