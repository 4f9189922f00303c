import shutil
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from conftest import as_json, estimate, log, refused, row_of, run, write
from pytest import approx

FORMAT_1 = Path(__file__).parents[1] / "format-1"


def next_command(init):
    return run(init).stdout.splitlines()[-1].strip().removeprefix("forecast ")


def test_unedited_it_is_the_source_at_todays_prices():
    write("data/a/orders.csv", log((3, "Tea,1,10"), (1, "Tea,1,5", "Cake,2,100"), (3, "Cake,1,50")))
    write("data/a/menu.csv", "item,price\nCake,60\n")
    (city,) = as_json(next_command("init 'New Town' --from a"))["forecasts"]
    assert city["reweighted"] == approx((35 + 5 * 60) / 7)


def test_the_next_command_works_for_examples_and_options():
    command = next_command("init pune --from kochi --from-outlet fort --data 'my data'")
    assert "example:kochi" in command
    result = as_json(command)
    assert result["forecasts"][0]["effective_orders"] == approx(
        result["source"]["orders"] - 1
    )  # one was at a festival


def test_it_never_overwrites():
    run("init pune --from mysore")
    assert "never overwrites" in refused("init Pune --from mysore")
    assert "cannot be a city" in refused("init ../pune --from mysore")


def test_every_sheet_has_guidance_and_validation():
    run("init pune --from kochi")
    book = openpyxl.load_workbook("data/pune.xlsx")
    assert " ".join(book.sheetnames) == "plan sites scenarios menu mix mix-channel mix-daypart"
    assert all(len(sheet["A2"].value) > 40 for sheet in book)
    assert all(book[name].data_validations.count for name in ("plan", "menu", "mix", "mix-channel"))


def test_dates_sites_and_scenarios_are_filled_in_and_read_back():
    command = next_command("init pune --from kochi")
    untouched = as_json(command)["forecasts"][0]
    book = openpyxl.load_workbook("data/pune.xlsx")
    row_of(book["plan"], "opening_date")[1].value = datetime(2026, 5, 4)
    row_of(book["sites"], "Pune")[2].value = 85
    row_of(book["scenarios"], "price_change")[2].value = 0.1
    book.save("data/pune.xlsx")
    (city,) = as_json(command)["forecasts"]
    assert (untouched["orders_per_day"]["from"], untouched["scenarios"]) == ("chain", [])
    assert (city["orders_per_day"]["from"], city["months"][0]["starts"]) == ("sites", "2026-05-01")
    assert [own["name"] for own in city["scenarios"]] == ["Scenario B"]
    assert estimate(city["scenarios"][0]) == approx(1.1 * estimate(untouched))


def test_a_source_with_only_totals():
    days = "".join(f"2026-03-{day},500,10\n" for day in range(13, 31))
    write("data/a/sales.csv", "date,net_sales,orders\n" + days)
    (city,) = as_json(next_command("init pune --from a"))["forecasts"]
    assert (estimate(city), city["orders_per_day"]["estimate"]) == approx((50, 10), rel=1e-3)


def test_edited_with_formulas_and_saved_it_reads_back(resave):
    command = next_command("init pune --from mysore")
    book = openpyxl.load_workbook("data/pune.xlsx")
    row_of(book["menu"], "Nachos")[1].value = "=250*1.2"
    row_of(book["mix"], "Nachos")[2].value = "=1+1"
    row_of(book["plan"], "orders_per_day")[1].value = "=4*25"
    book["menu"].append(["Pie", 100])
    book["mix"].append(["Pie", None, None, 0.1])
    book.save("data/pune.xlsx")
    assert "never been calculated" in refused(command)
    for kind in ("xlsx", "ods", "xls"):
        (saved,) = resave("data/pune.xlsx", to=kind)
        (city,) = as_json(f"city --from example:mysore --to {saved.as_posix()}")["forecasts"]
        assert city["monthly_revenue"]["estimate"] == approx(3000 * (90 + 10 + 95 * 0.6 / 0.85))


@pytest.mark.parametrize("target", ["pune.xlsx", "pune"])
def test_format_1_still_opens(target):
    """These files stand for what users have stored. Never regenerate them."""
    shutil.copytree(FORMAT_1, "stored")
    (city,) = as_json(f"city --from stored/source --to stored/{target}")["forecasts"]
    per_order = 0.5 * 300 + 0.1 * 100 + 0.4 * 80
    assert estimate(city) == approx(per_order)
    margin = 0.7 * per_order - 0.2 * 0.5 * per_order
    assert city["monthly_profit"]["estimate"] == approx(2 * (margin * 100 * 26 - 200_000))
    assert city["monthly_revenue"]["low"] < 0.82 * city["monthly_revenue"]["estimate"]


def test_a_stored_loan_and_budget_still_open():
    shutil.copytree(FORMAT_1, "data")
    (city,) = as_json("city --from source --to nashik")["forecasts"]
    revenue = 122.5 * 100 * 30 * 12
    assert city["budget"]["total"] == approx(revenue)
    profit = revenue * (1 - 0.3 - 0.05) - 1_200_000
    assert city["years"][0]["tax"] == approx(0.25 * (profit - 72_000 - 300_000))


def test_a_currency_code_in_the_plan_is_its_symbol():
    write("data/a.csv", log((30, "Tea,1,₹100")))
    write("data/b/plan.csv", "setting,value\ncurrency,inr\norders_per_day,100\n")
    assert "₹3,00,000" in run("city --from a --to b").stdout
    assert "not a currency" in refused("city --from a --to b --set currency=beads")


def test_a_dish_named_like_a_total_survives_the_round_trip():
    write("data/a.csv", log((2, "Total Recall,1,30"), (1, "Tea,1,10"), (1, "Bun,1,20")))
    (city,) = as_json(next_command("init pune --from a"))["forecasts"]
    assert city["mix"] == approx({"Total Recall": 0.5, "Tea": 0.25, "Bun": 0.25})
