"""`forecast city`, as users run it."""

import subprocess
import sys
from io import StringIO

import pandas as pd
import pytest
from conftest import (
    BANGALORE,
    MENU,
    MYSORE,
    as_json,
    estimate,
    log,
    pune,
    pune_refused,
    refused,
    run,
    write,
)
from pytest import approx

import forecast

EXAMPLE = "city --from mysore --to bangalore"
BASKETS = log((30, "Tea,1,10"), (20, "Tea,2,20", "Cake,1,50"), (10, "Cake,1,50"))


def test_the_example_runs_from_any_folder():
    said = subprocess.run(
        [sys.executable, "-X", "utf8", "-m", "forecast", *EXAMPLE.split()],
        capture_output=True,
        encoding="utf-8",
        check=True,
    ).stdout
    for part in (
        "₹192.50",
        "₹132.50",
        "45.3% more",
        "example data",
        "Direct simulation",
        "mysore-to-bangalore.xlsx",
    ):
        assert part in said


def test_the_reference_figures():
    result = as_json(EXAMPLE)
    (city,) = result["forecasts"]
    assert result["source"]["revenue_per_order"] == 132.5
    assert estimate(city) == approx(192.5)
    assert city["effective_orders"] == approx(
        2000 / (0.4 * 0.25**2 + 0.3 * 0.5**2 + 0.15 * 4 + 0.15 * 9)
    )
    assert city["monthly_revenue"] is None
    assert city["revenue_per_order"]["high"] == approx(192.5 * 1.083287, rel=1e-5)  # e^0.08
    for method, variance in {
        "direct": 3588.75,
        "importance": 67998.75,
        "self_normalised": 5267.81,
    }.items():
        assert city["comparison"][method]["exact_variance"] == approx(variance, abs=0.01)
        assert city["comparison"][method]["standard_error"] ** 2 * 10_000 == approx(
            variance, rel=0.06
        )
    assert as_json(EXAMPLE) == result
    assert as_json(f"{EXAMPLE} --seed 1")["forecasts"][0]["comparison"] != city["comparison"]


@pytest.mark.parametrize("excel", [False, True])
def test_two_menus_and_two_tables_with_no_log(excel):
    for city, mix in (("a", MYSORE), ("b", BANGALORE)):
        tables = {"menu": MENU, "probabilities": mix.replace("share", "probability")}
        paths = [write(f"data/{city}/{name}.csv", text) for name, text in tables.items()]
        if excel:
            with pd.ExcelWriter(f"data/{city}.xlsx") as book:
                for path in paths:
                    pd.read_csv(path).to_excel(book, sheet_name=path.stem, index=False)
                    path.unlink()
    result = as_json("city --from A --to b")
    assert (result["source"]["revenue_per_order"], estimate(result["forecasts"][0])) == approx(
        (132.5, 192.5)
    )
    assert "simulated" in run("city --from a --to b").stdout


@pytest.mark.parametrize(
    "mix",
    [
        "item,Mysore,Bangalore\nTaco,40,10\nBurrito,30,15\nQuesadilla,15,30\nNachos,15,45\n",
        "item,mysore share,bangalore "
        "share\nTaco,.4,.1\nBurrito,.3,.15\nQuesadilla,.15,.3\nNachos,.15,.45\n",
        "city,item,share\n"
        + "".join(
            f"{c},{row}\n"
            for c, t in (("Mysore", MYSORE), ("Bangalore", BANGALORE))
            for row in t.split()[1:]
        ),
    ],
)
def test_one_table_for_several_cities(mix):
    write("data/mix.csv", mix)
    write("data/menu.csv", MENU)
    result = as_json(EXAMPLE)
    assert (result["source"]["revenue_per_order"], estimate(result["forecasts"][0])) == approx(
        (132.5, 192.5)
    )
    assert "example" not in " ".join(result["notes"])


def test_a_users_log_is_never_mixed_with_the_example():
    write("data/Mysore/export.csv", log((2, "Taco,1,80"), (1, "Nachos,1,250")))
    write("data/examples/mysore/orders.csv", log((50, "Taco,1,80")))
    assert "example:bangalore" in refused(EXAMPLE)
    assert as_json("city --from mysore --to example:bangalore")["source"]["orders"] == 3


def test_shares_come_from_the_log_not_the_table():
    write(
        "data/a/orders.csv",
        log(
            (45, "Taco,1,80"), (32, "Burrito,1,120"), (13, "Quesadilla,1,180"), (10, "Nachos,1,250")
        ),
    )
    write("data/a/mix.csv", MYSORE)
    city = pune("a", mix=BANGALORE)
    assert estimate(city) == approx(192.5)
    assert "disagree" in city["notes"]


def test_percentages_letter_case_and_rounding():
    city = pune(mix="Item, Share\n TACO ,10%\nburrito,15%\nQuesadilla,30%\nnachos,44.9%\n")
    assert estimate(city) == approx((8 + 18 + 54 + 0.449 * 250) / 0.999)
    assert "rescaled" in city["notes"]


def test_items_per_order_follows_the_mix_unless_given():
    write("data/a.csv", BASKETS)
    write("data/b.csv", log((300, "Burger,1,10"), (300, "Burger,1,10", "Fries,1,3")))
    city = pune("b", mix="item,share\nBurger,0.5\nFries,0.5\n")  # every order has one burger
    assert (city["items_per_order"], estimate(city)) == approx((2, 13), rel=0.005)
    write("data/pune/mix.csv", "item,share\nTea,0.5\nCake,0.5\n")
    assert estimate(pune("a", plan="setting,value\nitems_per_order,2\n")) == approx(60)
    assert estimate(pune("a", "--items-per-order 2.5")) == approx(75)


def test_what_weights_cannot_reach_is_priced():
    city = pune(options="--items-per-order 3", mix=BANGALORE)
    assert estimate(city) == approx(3 * 192.5)
    assert "misfit" in city["notes"]


def test_unseen_items_get_the_typical_realisation():
    write("data/a/orders.csv", log((8, "Taco,1,100"), (2, "Taco,1,50")))
    city = pune("a", mix="item,share,price\nTaco,0.75,\nChurros,0.25,200\n")
    assert (estimate(city), city["unseen_share"]) == approx((0.75 * 90 + 0.25 * 180, 0.25))
    assert "unseen" in city["notes"]


def test_a_product_mix_of_unseen_items_takes_its_own_prices():
    write(
        "pmix.csv",
        "Sales Category,Item Name,Avg Price,Quantity\nFood,Food "
        "Total,15,4e6\nFood,Soup,10,3e6\nFood,Pie,30,1e6\n",
    )
    said = run("city --from example:mysore --to pmix.csv").stdout
    assert "₹15.00" in said
    assert "Every item" in said


def test_a_heavy_order_is_flagged():
    write("data/a.csv", log((200, "Taco,1,80"), (1, "Nachos,1,250")))
    city = pune("a", mix="item,share\nTaco,0.5\nNachos,0.5\n")
    assert (estimate(city), city["largest_weight"]) == approx((165, 0.5))
    assert "One order carries 50%" in city["notes"]
    assert "4 effective orders" in city["notes"]


def test_outlet_to_outlet():
    header = "order_id,outlet,item,quantity,amount"
    write(
        "data/a.csv",
        log(
            (3, "North,Tea,1,10"), (1, "North,Cake,1,50"), (2000, "South,Cake,1,70"), header=header
        ),
    )
    for options in ("--from-outlet north --to-outlet SOUTH", "--to-outlet south"):
        result = as_json(f"city --from a --to a {options}")
        assert (result["source"]["orders"], estimate(result["forecasts"][0])) == approx(
            (4, 70), rel=1e-3
        )
    assert 'Did you mean "North"' in refused("city --from a --to a --from-outlet Nort")


def test_several_targets_keep_their_order_and_read_the_source_once(monkeypatch):
    from forecast.read import city

    read, original = [], city.read_city
    monkeypatch.setattr(
        city, "read_city", lambda at, *rest: read.append(at.name) or original(at, *rest)
    )
    write("data/pune/mix.csv", MYSORE)
    result = as_json("city --from example:mysore --to pune --to example:bangalore")
    assert [estimate(city) for city in result["forecasts"]] == approx([132.5, 192.5])
    assert read == ["mysore", "pune", "bangalore"]


def test_the_api_takes_data_frames():
    orders, mix = (
        pd.read_csv(StringIO(text)) for text in (BASKETS, "item,share\nTea,50\nCake,50\n")
    )
    result = forecast.forecast_city(orders, mix, items_per_order=2, orders_per_day=10)
    assert result.forecasts[0].monthly_revenue.estimate == approx(60 * 10 * 30)
    assert result.forecasts[0].items.set_index("item")["weight"].to_dict() == approx(
        {"Cake": 5 / 3, "Tea": 5 / 7}
    )
    assert forecast.check(orders).log.to_frame()["amount"].sum() == 2200
    assert all(getattr(forecast, name) for name in forecast.__all__)


@pytest.mark.parametrize(
    ("tables", "parts"),
    [
        (
            {"mix": "item,share\nTaco,0.55\nNachoes,0.45\n"},
            ["mix.csv, row 3", "45%", 'mean "Nachos"'],
        ),
        ({"mix": "item,share\nTaco,1.2\nNachos,-0.2\n"}, ["row 3", "Nachos", "negative"]),
        ({"mix": "item,share\nTaco,0.4\nNachos,0.4\n"}, ["mix.csv", "80%"]),
        ({"mix": "item,share\nTaco,40\nNachos,40\n"}, ["mix.csv", "80%"]),
        ({"mix": "item,share\n\nTaco,half\nNachos,0.5\n"}, ["row 3", "half"]),
        ({"mix": "item,liking\nTaco,0.5\nNachos,0.5\n"}, ["mix.csv", "share"]),
        ({"mix": "Taco,0.5\nNachos,0.5\n"}, ["mix.csv", "header"]),
        ({"menu": "item,price\nTaco,80\ntaco,90\n"}, ["menu.csv, row 3", "row 2", "90"]),
        ({"menu": "item,price\nTaco,€2\n"}, ["€", "₹"]),
        ({"orders": "order_id,item,amount\n"}, ["empty"]),
        ({"mix": ""}, ["empty"]),
    ],
)
def test_bad_targets(tables, parts):
    said = pune_refused(**tables)
    assert all(part in said for part in parts), said


def test_bad_sources_and_options():
    write("data/delhi/orders.csv", "order_id,item,amount\n")
    assert "empty" in refused("city --from delhi --to example:bangalore")
    assert "delhi" in refused("city --from agra --to delhi")
    for option in (
        "--items-per-order 0",
        "--items-per-order nan",
        "--orders-per-day inf",
        "--samples 0",
        "--seed -1",
        "--out r.csv",
        "--column x",
        "--column colour=x",
        "--column item=Nope",
    ):
        assert "Error" in refused(f"{EXAMPLE} {option}")


def test_one_log_and_one_plan_for_several_cities():
    rows = (3, "Agra,Tea,1,10"), (1, "Agra,Cake,1,50"), (2000, "Pune,Cake,1,70")
    write("data/orders.csv", log(*rows, header="order_id,city,item,quantity,amount"))
    write("data/plan.csv", "setting,value\norders_per_day,10\noutlets,5\n")
    city = pune("agra", plan="setting,value\noutlets,2\n")
    assert (city["source"]["orders"], city["monthly_revenue"]["estimate"]) == approx(
        (4, 70 * 600), rel=1e-3
    )
