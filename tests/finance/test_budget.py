"""A budget stays put. Fort takes 1,000 a day, and Mall 2,000."""

from pathlib import Path

import openpyxl
import pytest
from conftest import as_json, old, plan_of, pune, refused, row_of, run, takings, write
from pytest import approx

import forecast

SALES = takings("2025-01-01", "2026-02-14", Fort=lambda day: 100, Mall=lambda day: 200)
LONG = "month,outlet,net_sales\n" + "".join(
    f"2026-0{n},Fort,28000\n2026-0{n},Mall,84000\n" for n in (1, 2, 3)
)
ACROSS = "Fort,28k,28k,28k,84k\nMall,84k,84k,84k,252k\nTotal,112k,112k,112k,336k\n"


def standing(**tables):
    return as_json(f"sales {old(sales=SALES, **tables)} --no-report")["budget"]


@pytest.mark.parametrize(
    "budget",
    [
        LONG,
        LONG.replace(",", ";").replace("net_sales", "Target").replace("Fort", "FORT"),
        "Our budget\n\nOutlet,Jan-26,Feb-26,Mar-26,Total\n" + ACROSS,
        "# Exported: 2025-12-07\n\nOutlet,2026-01,2026-02,2026-03,Total\n" + ACROSS,
        "Budget 2026\nOutlet,Jan,Feb,Mar,Total\n" + ACROSS,
        LONG.replace("2026-01", "46023").replace("2026-02", "46054").replace("2026-03", "46082"),
        "Month,Fort,Mall\nJanuary 2026,28000,84000\nFebruary 2026,28000,84000\nMarch "
        "2026,28000,84000\n",
        "Month,Outlet,Last year,Budget\n"
        + LONG.partition("\n")[2].replace(",28000", ",1,28000").replace(",84000", ",2,84000"),
    ],
)
def test_a_budget_however_it_is_laid_out(budget):
    found = standing(budget=budget)
    assert found["total"] == approx(336_000)
    assert found["to_date"] == approx({"budget": 168_000, "actual": 135_000})
    assert found["outcome"]["estimate"] == approx(270_000, rel=0.01)
    assert found["chance_of_meeting"] == 0
    assert [own["outlet"].lower() for own in found["outlets"]] == ["mall", "fort"]


def test_a_budget_for_the_whole_chain_and_what_is_more_than_chance():
    (close,) = standing(budget="month,net_sales\n2026-01,93200\n")["outlets"]
    (far,) = standing(budget="month,net_sales\n2026-01,120000\n")["outlets"]
    assert (close["variance"], close["beyond_chance"]) == (approx(-200), False)
    assert (far["variance"], far["beyond_chance"]) == (approx(-27_000), True)


def test_a_budget_is_never_sales():
    old(sales=SALES, budget=LONG)
    assert as_json("check old")["net_sales"] == approx(410 * 3000)


def test_a_budget_for_an_outlet_that_does_not_exist():
    old(sales=SALES, budget=LONG.replace("Mall", "Malll"))
    assert 'Did you mean "Mall"' in refused("sales old")


def test_a_saved_budget_can_be_edited_and_is_never_overwritten(resave):
    old(sales=SALES)
    assert as_json("sales old --save-budget --no-report")["budget_file"] == str(
        Path("data/old-budget.xlsx")
    )
    book = openpyxl.load_workbook("data/old-budget.xlsx")
    assert [cell.value for cell in row_of(book["last year"], "Mall")[1:3]] == [56_000, 62_000]
    february = row_of(book["budget"], "Fort")[1]
    assert february.value == approx(28_000, rel=0.01)  # its sales so far, and the rest
    february.value = 50_000
    book.save("edited.xlsx")
    before = resave("edited.xlsx")[0].replace("data/old-budget.xlsx").read_bytes()
    found = as_json("sales old --no-report")["budget"]
    assert found["months"][0]["budget"] == 50_000
    assert (
        found["total"]
        == row_of(
            openpyxl.load_workbook("data/old-budget.xlsx", data_only=True)["budget"], "Total"
        )[-1].value
    )
    assert "never overwritten" in refused("sales old --save-budget")
    assert Path("data/old-budget.xlsx").read_bytes() == before


def test_a_new_outlet_is_held_to_the_budget_that_was_saved_before_it_opened():
    settings = {"opening_date": "2026-04-16", "days_per_month": 30}
    pune(old(sales=SALES), "--save-budget", plan=plan_of(**settings, orders_per_day=100))
    sales = takings("2026-04-16", "2026-04-25", Kiosk=lambda day: 80)
    city = pune("old", plan=plan_of(**settings, orders_per_day=50), sales=sales)
    assert city["budget"]["to_date"] == approx({"budget": 10_000, "actual": 8_000}, rel=0.01)
    assert city["tracking"][0]["planned_revenue"] == approx(city["budget"]["to_date"]["budget"])
    assert "20% behind" in run("city --from old --to pune --no-report").stdout.splitlines()[0]


def test_from_python():
    write("data/old/sales.csv", SALES)
    run_ahead = forecast.forecast_sales("old", settings={"price_change": "10%", "elasticity": 0})
    assert run_ahead.next_year.estimate == approx(1.1 * run_ahead.without_decisions.estimate)
    assert forecast.write_budget(run_ahead) == [Path("data/old-budget.xlsx")]
    assert forecast.forecast_sales("old").budget.chance_of_meeting < 0.1
    with pytest.raises(forecast.InputError, match="take only"):
        forecast.forecast_sales("old", settings={"loan": 1})
