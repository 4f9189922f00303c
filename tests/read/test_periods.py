"""Each total has a first and a last day, and nothing typed is dropped."""

import pytest
from conftest import as_json, plan_of, refused, write
from pytest import approx

import forecast
from forecast.records.days import date_of


def periods(text):
    takings = forecast.check(write("sales.csv", text)).takings
    return [
        f"{date_of(first)} {date_of(last)}"
        for first, last in zip(takings.first.tolist(), takings.last.tolist(), strict=True)
    ]


def dated(header, dates):
    return f"{header},net_sales\n" + "".join(f"{date},100\n" for date in dates.split("|"))


@pytest.mark.parametrize(
    ("header", "dates", "first", "last"),
    [
        ("month", "March 2026", "2026-03-01 2026-03-31", "2026-03-01 2026-03-31"),
        ("date", "Jan-25|Feb-25|Mar-25", "2025-01-01 2025-01-31", "2025-03-01 2025-03-31"),
        ("month", "46023|46054", "2026-01-01 2026-01-31", "2026-02-01 2026-02-28"),
        (
            "date",
            "2026-01-15|2026-02-15|2026-03-15",
            "2026-01-01 2026-01-31",
            "2026-03-01 2026-03-31",
        ),
        ("week ending", "2026-03-08|2026-03-15", "2026-03-02 2026-03-08", "2026-03-09 2026-03-15"),
        (
            "date",
            "2026-03-02|2026-03-09|2026-03-23",
            "2026-03-02 2026-03-08",
            "2026-03-23 2026-03-29",
        ),
        ("quarter", "Q4 2025|Q1 2026", "2025-10-01 2025-12-31", "2026-01-01 2026-03-31"),
        (
            "period",  # 4-4-5
            "2026-01-05|2026-02-02|2026-03-02|2026-04-06|2026-05-04|2026-06-01|2026-07-06",
            "2026-01-05 2026-02-01",
            "2026-07-06 2026-08-02",
        ),
    ],
)
def test_first_and_last_days(header, dates, first, last):
    found = periods(dated(header, dates))
    assert (found[0], found[-1]) == (first, last)


@pytest.mark.parametrize(
    "text",
    [
        "Sales FY 2025-26\nOutlet,Nov,Dec,Jan\nFort,100,110,120\n",
        "Year,Jan,Nov,Dec\n2025,,100,110\n2026,120,,\n",
    ],
)
def test_months_across_take_their_year_from_the_title_or_a_column(text):
    assert [own[:7] for own in sorted(periods(text))] == ["2025-11", "2025-12", "2026-01"]


def test_months_across_with_no_year_or_with_words_in_them_are_refused():
    write("sales.csv", "Outlet,Nov,Dec,Jan\nFort,100,110,120\n")
    assert "row 1: the months have no year" in refused("check sales.csv")
    write("sales.csv", "Outlet,Nov-25,Dec-25,Jan-26,Feb-26\nFort,100,tbc,120,130\n")
    assert '"tbc"' in refused("check sales.csv")


def test_uneven_dates_are_asked_about():
    write("sales.csv", dated("date", "2026-01-01|2026-01-11|2026-01-28|2026-02-09|2026-03-20"))
    assert "period=starting" in refused("sales sales.csv")


def test_units_and_words_in_the_cells():
    write("sales.csv", "date,Sales (Rs lakh)\n2026-03-01,1.5\n2026-03-02,Closed\n2026-03-03,2\n")
    assert as_json("check sales.csv")["net_sales"] == approx(350_000)
    write("data/pune/plan.csv", plan_of(opening_cost="1.2 Cr", cost_rent="250k", loan="15 lakh"))
    plan = forecast.read_city("pune").plan
    assert [own.value for own in plan.values()] == [12_000_000, 250_000, 1_500_000]


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("plan", plan_of(outlets=2.5), "whole number"),
        ("events", "date,name,crew\n2026-03-14,Fair,B\n", '"crew" is filled in'),
        ("scenarios", "setting,Dear,dear\nprice_change,5%,8%\n", "two scenarios"),
    ],
)
def test_slips_are_asked_about(name, text, says):
    write(f"data/pune/{name}.csv", text)
    assert says in refused("check pune")


def test_a_total_row_is_no_site_and_remarks_are_no_fact():
    write("data/pune/sites.csv", "outlet,seats,Remarks\nOne,60,ok\nTwo,45,ok\nTotal,105,\n```\n")
    sites = forecast.read_city("pune").sites
    assert {own.outlet: own.facts for own in sites} == {"One": {"seats": 60}, "Two": {"seats": 45}}


def test_one_mistyped_date_is_named():
    days = [f"2026-03-{n:02}" for n in range(1, 29)]
    days[10] = "2062-03-11"
    write("sales.csv", dated("date", "|".join(days)))
    result = as_json("sales sales.csv --no-report")
    assert "row 12" in " ".join(result["notes"])
    assert result["chain"]["days"][0]["day"] == "2026-03-29"
