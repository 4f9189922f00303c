"""What must hold for any seeded, simulated restaurant."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import forecast

pytestmark = pytest.mark.parametrize("seed", range(3))
DISHES = np.array(["Soup", "Salad", "Pasta", "Fish", "Tart", "Wine"])


def restaurant(seed, first="2026-01-05", days=60, dearer=1.0):
    """Its orders, with discounts and a markup on delivery; and its menu."""
    rng = np.random.default_rng(seed)
    prices = rng.integers(4, 25, len(DISHES)) * dearer
    order = np.repeat(np.arange(30 * days), 1 + rng.poisson(1.2, 30 * days))
    dish = rng.choice(len(DISHES), len(order), p=rng.dirichlet([6] * len(DISHES)))
    delivered = (rng.random(30 * days) < 0.3)[order]
    gross = prices[dish] * np.where(delivered, 1.25, 1)
    discount = gross * 0.2 * (rng.random(len(order)) < 0.1)
    orders = {
        "order_id": order + 1,
        "date": pd.Timestamp(first) + pd.to_timedelta(order // 30, "D"),
        "channel": np.where(delivered, "Delivery", "Dine-in"),
        "item": DISHES[dish],
        "discount": discount,
        "net sales": gross - discount,
    }
    return pd.DataFrame(orders), pd.DataFrame({"item": DISHES, "price": prices})


def bill(source, target, **options):
    return forecast.forecast_city(source, target, **options).forecasts[0].revenue_per_order


def average(orders):
    return orders["net sales"].sum() / orders["order_id"].nunique()


def test_the_sources_own_menu_and_mix_change_nothing(seed):
    orders, menu = restaurant(seed)
    mix = orders["item"].value_counts(normalize=True).rename("share").reset_index()
    for source in (orders, {"orders": orders, "menu": menu}):
        assert bill(source, {"menu": menu, "mix": mix}).estimate == approx(average(orders))


def test_scaling_all_money_scales_the_answer(seed):
    mix = pd.DataFrame({"item": ["Fish", "Pie"], "ratio": [0, None], "new share": [None, 0.1]})

    def scaled(factor):
        orders, menu = restaurant(seed, dearer=factor)
        menu.loc[len(menu)] = "Pie", 13 * factor
        return bill(orders, {"menu": menu.assign(price=menu["price"] * 1.1), "mix": mix})

    one, other = scaled(1), scaled(100)
    assert list(vars(other).values()) == approx([100 * value for value in vars(one).values()])


def test_the_answer_is_continuous_in_every_price(seed):
    """It is tried at other dishes' prices, and at half and twice those, where rules once broke."""
    orders, menu = restaurant(seed, days=20)
    source, prices = forecast.read_city(orders), menu["price"].to_numpy()
    mix = pd.DataFrame({"item": ["Fish", "Pie"], "ratio": [0, None], "new share": [None, 0.1]})
    for dish, price in (
        ("Pie", prices[0]),
        ("Pie", 2 * prices[2]),
        ("Pasta", prices[3] / 2),
        ("Soup", 1.25 * prices[0]),
    ):
        under, at, over = (
            bill(
                source,
                {
                    "menu": pd.Series({"Pie": 13, dish: price + cent}, name="price")
                    .rename_axis("item")
                    .reset_index(),
                    "mix": mix,
                },
            ).estimate
            for cent in (-0.01, 0, 0.01)
        )
        assert (under, over) == approx((at, at), abs=0.02)


def test_enough_trading_gives_its_own_average_whatever_the_plan_says(seed):
    (orders, menu), (own, _) = restaurant(seed), restaurant(seed + 10, "2026-04-01", 80)
    target = {
        "orders": own,
        "menu": menu,
        "mix": pd.DataFrame({"item": ["Fish", "Wine"], "ratio": [0, 2]}),
        "mix-channel": pd.DataFrame({"channel": ["Delivery"], "share": [0.8]}),
        "plan": pd.DataFrame(
            {
                "setting": ["opening_date", "items_per_order", "price_change"],
                "value": ["2026-04-01", "5", "30%"],
            }
        ),
    }
    assert bill(orders, target).estimate == approx(average(own), rel=0.01)
