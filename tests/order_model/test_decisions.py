"""Menu decisions change the orders that they touch. Every answer is worked by hand."""

import numpy as np
import pandas as pd
import pytest
import simulated
from conftest import estimate, log, pune, pune_refused, write
from pytest import approx

import forecast

MENU = "item,price,category\nBurger,10,Mains\nWrap,6,Mains\nFries,3,Sides\n"


@pytest.fixture
def diner():
    """Every order has a burger or a wrap, and half have fries: 8 + 1.50."""
    mains = ("Burger,1,10", "Wrap,1,6")
    write(
        "data/diner/orders.csv",
        log(*((100, main, *side) for main in mains for side in ((), ("Fries,1,3",)))),
    )
    return "diner"


def test_a_withdrawn_side_is_lost_and_a_withdrawn_main_is_replaced(diner):
    assert estimate(pune(diner, mix="item,ratio\nFries,0\n")) == approx(8)
    city = pune(diner, mix="item,ratio\nBurger,0\n")
    assert estimate(city) == approx(7.5)
    assert "100% of the change in Burger is taken to be traded with Wrap" in city["notes"]


def test_more_sides_cost_no_main(diner):
    city = pune(diner, mix="item,ratio\nFries,1.5\n")
    assert (city["mix"]["Fries"], estimate(city)) == approx((0.75 / 1.75, 8 + 0.75 * 3))


@pytest.mark.parametrize(
    ("replaces", "expected"),
    [
        ("Burger", 9.5 + 0.3 * 2),
        ("mains", 9.5 + 0.3 * 4),
        ("nothing", 9.5 + 0.375 * 12),
        ("", 9.5 + 0.3 * 4),
    ],
)
def test_a_new_dish_takes_from_what_it_replaces(diner, replaces, expected):
    city = pune(
        diner, menu=MENU + "Pie,12,Mains\n", mix=f"item,new share,replaces\nPie,20%,{replaces}\n"
    )
    assert estimate(city) == approx(expected)


def test_a_new_dish_with_no_share_takes_over(diner):
    assert estimate(pune(diner, menu="item,price,replaces\nPie,12,Burger\n")) == approx(10.5)
    assert 'Did you mean "Burger"' in pune_refused(
        diner, menu="item,price,replaces\nPie,12,Burgr\n"
    )


def test_the_range_reaches_from_no_substitution_to_full(diner):
    plan = "setting,value\nallowance,0\n"
    city = pune(diner, menu=MENU + "Dip,1,Sides\n", mix="item,new share\nDip,20%\n", plan=plan)
    assert city["revenue_per_order"]["low"] <= 9.5 - 0.3 * 2
    assert city["revenue_per_order"]["high"] >= 9.5 + 0.375


def test_a_withdrawal_leaves_other_orders_prices_alone():
    """Fries come only with delivered burgers, which are dearer, and stay so."""
    write("data/a.csv", log((100, "Burger,1,10"), (100, "Burger,1,12", "Fries,1,3")))
    assert estimate(pune("a", mix="item,ratio\nFries,0\n")) == approx(11)


def test_free_lines_are_not_units():
    write("data/a.csv", log((30, "Latte,1,4", "Oat,1,0"), (10, "Mocha,1,6", "Oat,1,0")))
    for mix in ("share\nLatte,50%\nMocha,50%", "share\nLatte,25%\nMocha,25%\nOat,50%"):
        city = pune("a", mix=f"item,{mix}\n")
        assert (estimate(city), city["items_per_order"]) == approx((5, 1))


def test_an_unseen_side_is_like_the_other_sides(diner):
    city = pune(diner, mix="item,share,price\nBurger,25%,\nWrap,25%,\nChips,50%,3\n")
    assert estimate(city) == approx(11, rel=0.01)


def test_the_range_widens_with_the_unseen_share():
    ranges = (
        pune(mix=f"item,new share,price\nPie,{share},130\n")["revenue_per_order"]
        for share in ("1%", "40%", "90%")
    )
    widths = [figure["high"] / figure["low"] for figure in ranges]
    assert widths == sorted(set(widths))


def test_periods_can_cancel_what_a_mix_would_do():
    """A pair of dishes is as likely to be cheap as dear, but in cheap months orders are larger."""
    rng, rows = np.random.default_rng(0), []
    for day in range(720):
        cheap = 0.7 if pd.Timestamp(simulated.date_of(day)).month % 2 else 0.3
        for _ in range(10):
            size = 1 + rng.poisson(40 / (10 - 5 * cheap) - 1)
            picks = rng.random(size) < cheap
            rows += [
                (len(rows) + 1, simulated.date_of(day), "AB"[int(p)], 10 - 5 * p) for p in picks
            ]
    orders = pd.DataFrame(rows, columns=["order_id", "date", "item", "amount"])
    mix = pd.DataFrame({"item": ["A", "B"], "share": [0.3, 0.7]})
    (city,) = forecast.forecast_city(orders, mix).forecasts
    assert city.revenue_per_order.estimate == approx(40, rel=0.025)


@pytest.mark.parametrize("seed", range(6))
def test_a_withdrawal_lies_between_deleting_its_lines_and_the_dearest_substitute(seed):
    orders = simulated.chain(np.random.default_rng(seed), 1 + seed, orders=200).drop(columns="date")
    item, count = f"Dish {2 * seed}", len(orders.groupby(["outlet", "order_id"]))
    gone, dearest = orders["item"] == item, orders.groupby("item")["amount"].mean().drop(item).max()
    (city,) = forecast.forecast_city(orders, pd.DataFrame({"item": [item], "ratio": [0]})).forecasts
    least = orders["amount"][~gone].sum() / count
    assert least - 1e-6 <= city.revenue_per_order.estimate <= least + gone.sum() * dearest / count
