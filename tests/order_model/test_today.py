"""Today's prices and today's menu, against answers worked by hand."""

import pandas as pd
import pytest
from conftest import estimate, log, pune, pune_refused, write
from pytest import approx
from simulated import date_of

import forecast

NOTHING = {"plan": pd.DataFrame({"setting": ["outlets"], "value": [1]})}


def orders(days, each_day, line):
    """`line(day, number)` gives an order's one line as {column: value}, or None."""
    rows = (
        {"order_id": day * each_day + n + 1, "date": date_of(day), "item": "Thali"} | made
        for day in range(days)
        for n in range(each_day)
        if (made := line(day, n))
    )
    return pd.DataFrame(rows)


def per_order(source, target=NOTHING, **options):
    return forecast.forecast_city(source, target, **options).forecasts[0].revenue_per_order


def menu(**prices):
    return {"menu": pd.DataFrame({"item": list(prices), "price": list(prices.values())})}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (lambda d, n: {"amount": 300 if d == 199 else 200}, 200.5),  # one dear night
        (lambda d, n: {"amount": (5 if d >= 150 else 4) + [0, 0, 0.5, 1][n]}, 5.375),  # add-ons
        (
            lambda d, n: {
                "amount": (100 + 20 * (n % 2)) * (1.1 if d >= 150 else 1),
                "channel": "AB"[n % 2],
            },
            121,
        ),
        (
            lambda d, n: {"amount": 120 if n and d >= 100 else 100, "outlet": "AB"[bool(n)]},
            115,
        ),  # one outlet's rise
        (
            lambda d, n: {
                "qty": (q := 0.2 + (d * 4 + n) % 8 / 9),
                "amount": round(q * (12 if d >= 150 else 10), 2),
            },
            12 * (0.2 + 3.5 / 9),
        ),
        (
            lambda d, n: (
                (n or d < 50) and {"amount": 12 if d >= 150 else 10, "outlet": "AB"[bool(n)]}
            ),
            12,
        ),  # A shut before it
    ],
)
def test_prices_are_followed_within_each_list(line, expected):
    assert per_order(orders(200, 4, line)).estimate == approx(expected, rel=2e-3)


def test_a_dearer_outlet_opening_is_not_a_rise():
    log = orders(
        200,
        6,
        lambda d, n: (not n or d >= 100) and {"amount": 12 if n else 10, "outlet": "AB"[bool(n)]},
    )
    assert per_order(log, from_outlet="A").estimate == approx(10)
    assert forecast.forecast_city(log, NOTHING).forecasts[0].bridge["price"] == 0


def test_a_log_that_ends_in_what_may_be_a_promotion():
    log = orders(200, 4, lambda d, n: {"amount": 140 if d >= 180 else 200})
    unsure = per_order(log)
    assert unsure.low < 140 < 200 < unsure.high
    settled = per_order({"orders": log} | menu(Thali=200))
    assert settled.estimate == approx(200)
    assert settled.low > 180


@pytest.mark.parametrize(
    ("line", "own", "paid"),
    [
        (
            lambda d, n: {"amount": 12 if n else 10, "channel": "Delivery" if n else "Counter"},
            10,
            11.5,
        ),
        (lambda d, n: {"amount": [4, 5, 5.5, 6][n]}, 4, 5.125),
        (lambda d, n: {"amount": [100, 100, 100, 80][n]}, 100, 95),
    ],
)
def test_the_sources_own_menu_changes_nothing_and_a_tenth_more_is_a_tenth(line, own, paid):
    log = orders(30, 4, line)
    for source in (log, {"orders": log} | menu(Thali=own)):
        assert per_order(source, menu(Thali=own)).estimate == approx(paid)
        assert per_order(source, menu(Thali=own * 1.1)).estimate == approx(paid * 1.1)


def test_tax_in_a_targets_menu_is_inferred_aloud_and_can_be_overruled():
    write(
        "data/a.csv",
        log((9, "Tea,1,10,2"), (9, "Pie,1,20,4"), header="order_id,item,qty,net sales,tax"),
    )
    city = pune("a", menu="item,price\nTea,12\nPie,24\n")
    assert estimate(city) == approx(15)
    assert "taken to include tax" in city["notes"]
    assert "sales_tax" in pune_refused("a", menu="item,price\nTea,12\nPie,30\n")
    assert estimate(
        pune("a", menu="item,price\nTea,12\nPie,24\n", plan="setting,value\nsales_tax,0\n")
    ) == approx(18)
    assert estimate(
        pune("a", menu="item,price\nTea,22\n", plan="setting,value\nsales_tax,10%\n")
    ) == approx(20)


def test_a_dropped_dish_stays_dropped_but_can_be_brought_back():
    log = orders(
        300, 8, lambda d, n: {"item": "Wrap", "amount": 6} if d < 230 and n < 4 else {"amount": 10}
    )
    assert per_order(log).estimate == approx(10)
    assert per_order(log, pd.DataFrame({"item": ["Wrap"], "new share": [0.5]})).estimate == approx(
        8
    )


def test_a_season_is_not_a_trend():
    log = orders(728, 4, lambda d, n: {"qty": (q := 2 if d % 364 >= 182 else 1), "amount": 10 * q})
    assert per_order(log).estimate == approx(15)


def test_since_and_until():
    log = orders(60, 4, lambda d, n: {"qty": 1 + d // 20, "amount": 10 + 10 * (d // 20)})
    assert per_order(log, since="2025-01-21", until="2025-02-09").estimate == approx(20)


def test_an_absurd_order_is_named_and_a_catering_order_stays():
    write(
        "data/a.csv", log((1000, "Burger,1,10"), (1, "Burger,10000,100000"), (1, "Burger,150,1500"))
    )
    city = pune("a", plan="setting,value\noutlets,1\n")
    assert estimate(city) == approx(11_500 / 1001)
    assert "a.csv, row 1002" in city["notes"]
    assert city["revenue_per_order"]["high"] < 15
