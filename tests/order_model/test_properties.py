import numpy as np
import pandas as pd
import pytest
import simulated
from pytest import approx

import forecast

pytestmark = pytest.mark.parametrize("seed", range(5))


def world(seed):
    rng = np.random.default_rng(seed)
    orders = simulated.chain(rng, [1, 4, 10][seed % 3], orders=150)
    items = sorted(set(orders["item"]))
    mix = pd.DataFrame({"item": [*items, "New"], "share": rng.dirichlet([8] * (len(items) + 1))})
    menu = mix[["item"]].assign(price=rng.uniform(50, 300, len(mix)))
    return orders.drop(columns=["date"] * (seed % 2)), {"mix": mix, "menu": menu}


def first(source, target, **options):
    return forecast.forecast_city(source, target, **options).forecasts[0]


def test_equal_mixes_give_equal_weights(seed):
    orders, _ = world(seed)
    shares = orders["item"].value_counts(normalize=True).rename("share").reset_index()
    run = forecast.forecast_city(orders, {"mix": shares})
    assert run.forecasts[0].effective_orders == approx(run.source.city.log.orders)
    assert run.forecasts[0].revenue_per_order.estimate == approx(run.source.revenue_per_order)


def test_row_order_changes_nothing(seed):
    orders, target = world(seed)
    shuffled = {name: table.sample(frac=1, random_state=seed) for name, table in target.items()}
    one, other = first(orders, target), first(orders.sample(frac=1, random_state=seed), shuffled)
    assert vars(other.revenue_per_order) == approx(vars(one.revenue_per_order), rel=1e-7)
    assert other.standard_error == approx(one.standard_error, rel=1e-5)
    assert other.comparison.methods["importance"].estimate == approx(
        one.comparison.methods["importance"].estimate
    )


def test_doubling_prices_doubles_the_estimate(seed):
    orders, target = world(seed)
    doubled = target | {"menu": target["menu"].assign(price=target["menu"]["price"] * 2)}
    one, other = first(orders, target), first(orders, doubled)
    assert other.revenue_per_order.estimate == approx(2 * one.revenue_per_order.estimate)
    assert other.revenue_per_order.high == approx(2 * one.revenue_per_order.high)


def test_the_bridge_and_the_items_add_up(seed):
    run = forecast.forecast_city(*world(seed), items_per_order=[None, 2.5][seed % 2])
    (city,) = run.forecasts
    assert run.source.revenue_per_order + sum(city.bridge.values()) == approx(
        city.revenue_per_order.estimate, rel=1e-10
    )
    assert city.items["revenue"].sum() == approx(city.revenue_per_order.estimate)
    assert city.items["source_revenue"].sum() == approx(run.source.revenue_per_order)


def test_wild_targets_stay_near_menu_arithmetic(seed):
    orders, target = world(seed)
    rng = np.random.default_rng(seed)
    for size in (0.5, 1, 4, 40):
        target["mix"]["share"] = rng.dirichlet([0.2] * len(target["mix"])).round(3)
        city = first(orders, target, items_per_order=size)
        assert city.reweighted == approx(city.comparison.methods["exact"].estimate, rel=0.2)


def test_order_weights_meet_their_margins(seed):
    rng = np.random.default_rng(seed)
    orders = pd.DataFrame({"channel": rng.choice(list("ab"), 500), "hour": rng.choice(3, 500)})
    shares = {"channel": {"a": 0.8, "b": 0.2}, "hour": {0: 0.5, 1: 0.5, 2: 0}}
    weights = forecast.order_weights(orders, shares)
    for column, wanted in shares.items():
        assert (weights.groupby(orders[column]).sum() / 500).to_dict() == approx(wanted, abs=1e-8)
