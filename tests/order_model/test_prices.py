import pandas as pd
from conftest import estimate, log, pune, refused, write
from pytest import approx
from simulated import date_of

import forecast

TACOS = "item,share\nTaco,1\n"


def daily(prices, menu=None):
    """The forecast for a log of tacos, from each day's list of amounts."""
    rows = [(date_of(day), amount) for day, amounts in enumerate(prices) for amount in amounts]
    orders = pd.DataFrame(rows, columns=["date", "amount"]).assign(
        item="Taco", order_id=range(1, len(rows) + 1)
    )
    source = {"orders": orders} | (
        {"menu": pd.DataFrame({"item": ["Taco"], "price": [menu]})} if menu else {}
    )
    run = forecast.forecast_city(source, pd.DataFrame({"item": ["Taco"], "share": [1]}))
    return run.forecasts[0].revenue_per_order.estimate, " ".join(
        note.text for note in run.notes if note.warning
    )


def test_last_years_price_is_not_a_discount():
    assert daily([[80] * 4] * 50 + [[100] * 4] * 10)[0] == approx(100)


def test_discounts_carry_over_a_rise_as_proportions():
    assert daily([[80, 80, 80, 40]] * 50 + [[100, 100, 100, 50]] * 10)[0] == approx(87.5)


def test_two_rises_and_a_lasting_cut():
    assert daily([[80] * 3] * 20 + [[90] * 3] * 20 + [[120] * 3] * 5)[0] == approx(120)
    assert daily([[100] * 3] * 40 + [[90] * 3] * 20)[0] == approx(90)


def test_promotions_and_weekend_prices_are_not_changes():
    assert daily([[100] * 3] * 20 + [[50] * 3] * 20 + [[100] * 3] * 10)[0] == approx(80)
    assert daily([[100] * 3] * 45 + [[50] * 3] * 5)[0] == approx(95)
    assert daily(([[100] * 3] * 5 + [[170] * 3] * 2) * 8)[0] == approx(120)


def test_a_rise_after_the_log_counts_and_is_said():
    value, warnings = daily([[80, 80, 80, 40]] * 20, menu=100)
    assert value == approx(87.5)
    assert "disagree" in warnings


def test_a_menu_price_that_is_often_paid_is_no_rise():
    assert daily([[90, 90, 90, 100]] * 20, menu=100) == (approx(92.5), "")


def test_with_no_usual_price_the_menu_then_the_mean_is_the_base():
    write("data/a/orders.csv", log((1, "Taco,1,70"), (1, "Taco,1,80"), (1, "Taco,1,90")))
    assert estimate(pune("a", menu="item,price\nTaco,200\n")) == approx(200)
    write("data/a/menu.csv", "item,price\nTaco,100\n")
    assert estimate(pune("a")) == approx(160)


def test_a_menu_that_includes_tax_is_no_rise():
    write("data/a/orders.csv", log((9, "Taco,1,100,5"), header="order_id,item,qty,net sales,tax"))
    write("data/a/menu.csv", "item,price\nTaco,105\n")
    assert estimate(pune("a", mix=TACOS)) == approx(100)
    city = pune("a", mix="item,share\nTaco,0.5\nPie,0.5\n", menu="item,price\nTaco,210\nPie,315\n")
    assert estimate(city) == approx(250)
    assert city["comparison"]["exact"]["estimate"] == approx(250)


def test_refunds_carry_over_with_their_item():
    write("data/a.csv", log((10, "Taco,1,80"), (10, "Nachos,1,250"), (1, "Taco,-1,-80")))
    assert estimate(pune("a", mix=TACOS)) == approx(72)


def test_a_free_item_can_be_given_a_price():
    write("data/a.csv", log((5, "Taco,1,80", "Water,1,0")))
    assert estimate(pune("a", menu="item,price\nWater,20\n")) == approx(100)


def test_ambiguous_dates_are_asked_about_only_when_they_matter():
    header = "order_id,date,item,amount"
    write("data/a.csv", log((5, "01/02/2026,Taco,80"), (5, "02/01/2026,Taco,80"), header=header))
    assert estimate(pune("a", mix=TACOS)) == approx(80)
    write("data/a.csv", log((5, "01/02/2026,Taco,80"), (5, "02/01/2026,Taco,100"), header=header))
    assert "--dates" in refused("city --from a --to pune")
    assert estimate(pune("a", "--dates month-first")) == approx(100)
    assert estimate(pune("a", "--dates day-first")) == approx(80)
