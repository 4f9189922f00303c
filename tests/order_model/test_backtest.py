import numpy as np
import openpyxl
import pandas as pd
import pytest
import simulated
from conftest import as_json, log, refused, run, text_of, write
from pytest import approx

import forecast
from forecast.engine.ridge import Ridge
from forecast.evaluate.orders import METHODS

CHAIN = simulated.chain(np.random.default_rng(3), 20)
ODD = CHAIN["date"].dt.isocalendar().week % 2 == 1
HELD = CHAIN["outlet"] == "Outlet 4"


def forecasts(orders):
    return forecast.backtest(orders).outlets.loc["Outlet 4"]


def mix_of(orders):
    return orders["item"].value_counts(normalize=True).rename("share").reset_index()


def test_scored_weeks_and_own_prices_do_not_reach_a_forecast():
    changed = CHAIN.copy()
    changed.loc[HELD, "amount"] *= 3
    changed.loc[HELD & ODD, ["item", "quantity"]] = "Dish 11", 2
    before, after = forecasts(CHAIN), forecasts(changed)
    assert after["actual"] == approx(3 * before["actual"])
    blind = [method for method in METHODS if method not in ("survey", "pilot")]
    # All outlets' tiers are fitted together, so one's rounding to cents reaches the others'.
    assert after[blind].to_dict() == approx(before[blind].to_dict(), rel=1e-7)
    # How far surveys are trusted is one figure from the others' forecasts, which learn from it.
    assert after["survey"] == approx(before["survey"], rel=0.01)
    changed = CHAIN.copy()
    changed.loc[HELD & ODD, "amount"] *= 1.5
    assert forecasts(changed)["pilot"] == approx(before["pilot"], rel=0.01)


def test_the_sums_agree_with_pandas_and_the_full_engine():
    row, others, given = forecasts(CHAIN), CHAIN[~HELD], CHAIN[HELD & ~ODD]
    assert row["actual"] == approx(CHAIN[HELD & ODD].groupby("order_id")["amount"].sum().mean())
    assert row["copy"] == approx(others.groupby(["outlet", "order_id"])["amount"].sum().mean())
    for method, size in (("mix", None), ("mix_and_size", len(given) / given["order_id"].nunique())):
        (city,) = forecast.forecast_city(others, mix_of(given), items_per_order=size).forecasts
        assert row[method] == approx(city.reweighted, rel=0.01)
        assert row[f"{method}_corrected"] / row[method] == approx(city.correction, rel=2e-3)


def test_the_ridge_solves_its_normal_equations(monkeypatch):
    monkeypatch.setattr("forecast.engine.ridge.PENALTIES", np.array([0.5]))
    rng = np.random.default_rng(0)
    x, errors = rng.normal(size=(12, 5)), rng.normal(size=12)
    penalty = 0.5 * (x**2).sum() / 12 * np.eye(5)
    assert Ridge(x).learn(errors).slopes == approx(np.linalg.solve(x.T @ x + penalty, x.T @ errors))


def test_the_range_and_the_record_go_with_what_is_known():
    methods = forecast.backtest(CHAIN).methods
    one_ratio = pd.DataFrame({"item": ["Dish 0"], "ratio": [1.5]})
    for method, target, size in (
        ("copy", one_ratio, None),
        ("size", one_ratio, 3),
        ("mix_corrected", mix_of(CHAIN[HELD]), None),
    ):
        (city,) = forecast.forecast_city(CHAIN, target, items_per_order=size).forecasts
        assert city.held_out_miss == approx(methods["mean_absolute_error"][method])
        assert city.allowance == approx(methods["half_width"][method], rel=0.25)
        assert (city.correction == approx(1)) == (method != "mix_corrected")


def test_the_correction_helps_where_there_is_something_to_learn():
    error = simulated.chain_scores(20, 6, differ=1)["mean_absolute_error"]
    assert error["mix_corrected"] < 0.9 * min(error["mix"], error["copy"])


def test_a_city_uses_the_record_and_keeps_a_stated_price_change():
    target = {"mix": mix_of(CHAIN[HELD])}
    (city,) = forecast.forecast_city(CHAIN, target).forecasts
    assert (city.allowance_from, city.analogues["outlet"].iloc[0]) == ("measured", "Outlet 4")
    assert city.bridge["correction"] == approx(city.revenue_per_order.estimate - city.reweighted)
    target["menu"] = pd.DataFrame({"item": ["Dish 0"], "price": [900]})
    target["plan"] = pd.DataFrame({"setting": ["elasticity"], "value": [-1]})
    assert forecast.forecast_city(CHAIN, target).forecasts[0].correction == approx(city.correction)
    assert city.correction != approx(1, abs=0.005)


def test_a_target_unlike_every_outlet():
    result = forecast.forecast_city(CHAIN, pd.DataFrame({"item": ["Dish 11"], "share": [1]}))
    (city,), own = result.forecasts, result.track_record.outlets
    assert any("unlike" in note.text for note in city.notes)
    assert 1 < city.correction < 1.1 * (own["actual"] / own["mix"]).max()


def test_nothing_is_learned_where_the_sum_is_exact():
    rng = np.random.default_rng(0)
    item = rng.choice(4, 4000, p=simulated.SOURCE)
    orders = simulated.lines(
        np.arange(4000) + 1, item, simulated.PRICES[item], outlet=rng.integers(20, size=4000)
    )
    (city,) = forecast.forecast_city(orders, simulated.mix(simulated.TARGET)).forecasts
    assert city.revenue_per_order.estimate == approx(192.5)


def test_the_command():
    small = CHAIN[HELD].head(20).assign(outlet="Kiosk")
    pd.concat([CHAIN, small]).to_csv("chain.csv", index=False)
    result = as_json("backtest chain.csv")
    assert len(result["outlets"]) == 20
    assert "Kiosk" in " ".join(result["notes"])
    misses = [o["forecasts"]["copy"] / o["actual"] - 1 for o in result["outlets"]]
    assert result["methods"]["copy"]["mean_absolute_error"] == approx(np.mean(np.abs(misses)))
    assert result["methods"]["copy"]["bias"] == approx(np.mean(misses))
    book = openpyxl.load_workbook(result["report"])
    assert "worst forecasts" in text_of(book["Summary"])
    assert book["Outlets"]._charts


def test_it_says_when_copying_wins():
    simulated.chain(np.random.default_rng(1), 20, differ=0).to_csv("chain.csv", index=False)
    assert "Copying wins" in run("backtest chain.csv --no-report").stdout


@pytest.mark.parametrize(
    ("outlets", "days", "unit", "halves"),
    [
        (3, 10, "outlet", "days"),
        (3, 0, "outlet", "orders"),
        (1, 112, "month", "weeks"),
        (1, 28, "week", "days"),
        (1, 5, "day", "orders"),
        (1, 0, "part", "orders"),
    ],
)
def test_short_logs_and_single_outlets(outlets, days, unit, halves):
    orders = simulated.chain(np.random.default_rng(0), outlets, orders=900)
    orders["date"] = simulated.date_of(5 + orders["order_id"] % max(days, 1))
    record = forecast.backtest(orders if days else orders.drop(columns="date"))
    assert (record.unit, record.halves) == (unit, halves)
    assert any("shows less" in note.text for note in record.notes) == (outlets == 1)


def test_a_log_too_small():
    write("a.csv", log((10, "Taco,1,80")))
    assert "too small" in refused("backtest a.csv")
