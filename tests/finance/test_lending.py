"""The lender's case. An outlet takes 30,000 a month, and makes 6,000 of it."""

import numpy as np
import numpy_financial as npf
import openpyxl
import pytest
from conftest import log, old, plan_of, pune, pune_refused, row_of, run
from pytest import approx

PLAN = {
    "orders_per_day": 100,
    "days_per_month": 30,
    "opening_date": "2027-01-01",
    "food_cost": "30%",
    "cost_rent": 15000,
    "opening_cost": 120000,
}
LOAN = {"loan": 80000, "interest_rate": "9%", "loan_months": 48}


@pytest.fixture(autouse=True)
def source(empty_folder):
    old(orders=log((50, "Pasta,1,10")))


def case(scenarios=None, **more):
    tables = {"scenarios": scenarios} if scenarios else {}
    return pune("old", plan=plan_of(**PLAN | more), **tables)


def line(city, name):
    return np.array([month[name] for month in city["months"]])


@pytest.mark.parametrize("grace", [0, 6])
def test_instalments_are_those_of_numpy_financial(grace):
    city, paying = case(**LOAN, grace_months=grace), np.arange(1, 49 - grace)
    assert line(city, "interest") == approx(
        [600] * grace + list(-npf.ipmt(0.0075, paying, 48 - grace, 80_000))
    )
    assert line(city, "repayment") == approx(
        [0] * grace + list(-npf.ppmt(0.0075, paying, 48 - grace, 80_000))
    )


@pytest.mark.parametrize(
    "more", [{}, LOAN | {"deposit": 30000, "months": 24}, {"cost_rent": 19000}]
)
def test_the_return_is_that_of_numpy_financial(more):
    city = case(tax_rate="20%", **more)
    deposit, loan = more.get("deposit", 0), more.get("loan", 0)
    flows = np.diff([0, loan - 120_000 - deposit, *line(city, "cash")])
    flows[-1] += deposit - loan + line(city, "repayment").sum()
    assert city["irr"]["estimate"] == approx((1 + npf.irr(flows)) ** 12 - 1, rel=1e-6)


def test_cover_and_the_fall_that_it_allows():
    city, service = case(**LOAN, tax_rate="25%"), -12 * npf.pmt(0.0075, 48, 80_000)
    last = city["years"][-1]
    assert last["tax"] == approx(0.25 * (72_000 - 24_000 - last["interest"]))
    assert last["cover"]["estimate"] == approx((72_000 - last["tax"]) / service)
    fallen = case(**LOAN, tax_rate="25%", orders_per_day=100 * (1 - city["sales_cushion"]))
    assert min(year["cover"]["estimate"] for year in fallen["years"]) == approx(1, abs=0.01)
    assert city["lower_sales"]["monthly_profit"] == approx(0.8 * 21_000 - 15_000)


def test_a_loan_without_interest_and_years_with_nothing_to_pay():
    city = case(loan=24000, interest_rate="0%", loan_months=12)
    assert line(city, "repayment")[:13] == approx([2000] * 12 + [0])
    assert [year["cover"] and year["cover"]["estimate"] for year in city["years"]] == [
        approx(3),
        None,
        None,
    ]


def test_a_year_runs_from_the_opening_day_and_pays_its_tax_in_the_month_that_it_ends():
    city = case(**LOAN, opening_date="2027-04-16", tax_rate="25%")
    first = city["years"][0]
    assert first["revenue"]["estimate"] == approx(360_000)
    assert first["cover"]["estimate"] == approx(
        (72_000 - first["tax"]) / (-12 * npf.pmt(0.0075, 48, 80_000))
    )
    assert list(np.flatnonzero(line(city, "tax"))) == [12, 24, 36]
    assert line(city, "tax")[12] == approx(first["tax"])


def test_a_loss_is_carried_on():
    years = case(tax_rate="50%", depreciation_years=0.5, cost_rent=17000)["years"]
    assert [year["tax"] for year in years] == approx([0, 0, 0.5 * (3 * 48_000 - 120_000)])


def test_scenarios_are_judged_by_the_money_made():
    city = case(
        "setting,Grand,Borrowed\ncost_rent,14000,\nopening_cost,200000,\nloan,,50000\ninterest_rate,,10%\n"
    )
    grand, borrowed = (own["against_plan"] for own in city["scenarios"])
    assert (grand["monthly_profit"]["estimate"], grand["money_made"]["estimate"]) == approx(
        (1000, -44_000)
    )
    assert (grand["chance_better"], borrowed["chance_better"]) == (0, 0)
    said = run("city --from old --to pune --no-report").stdout
    assert said.index("The plan") < said.index("Borrowed") < said.index("Grand")


@pytest.mark.parametrize(
    ("more", "part"),
    [
        ({"loan": 1000}, "no interest_rate"),
        (LOAN | {"grace_months": 50}, "grace_months is 50"),
        (LOAN | {"loan_months": 2.5}, "whole number"),
    ],
)
def test_a_loan_that_is_not_clear(more, part):
    said = pune_refused("old", plan=plan_of(**PLAN | more))
    assert part in said
    assert "plan.csv, row" in said


@pytest.mark.parametrize("opens", ["2027-01-01", "2027-03-20"])
def test_the_workbook_agrees_with_the_command_after_a_change(resave, opens):
    case(**LOAN, opening_date=opens)
    run("city --from old --to pune --out r.xlsx")
    book = openpyxl.load_workbook("r.xlsx")
    tried = {
        "Loan, per outlet": 100_000,
        "Interest rate": 0.14,
        "Grace months": 4,
        "Tax rate": 0.3,
        "Rent, per outlet": 16_500,
    }
    for label, value in tried.items():
        row_of(book["What-if"], label)[1].value = value
    book.save("r.xlsx")
    city = case(
        loan=100000,
        interest_rate="14%",
        loan_months=48,
        grace_months=4,
        tax_rate="30%",
        cost_rent=16500,
        opening_date=opens,
    )
    sheet = openpyxl.load_workbook(resave("r.xlsx")[0], data_only=True)["What-if"]
    for label, name in {
        "Cash needed": "cash_needed",
        "Months to get the money back": "payback_months",
    }.items():
        assert row_of(sheet, label)[1].value == approx(city[name]["estimate"])
    for label, name in {
        "Net profit": "net_profit",
        "Debt cover": "cover",
        "Your cash so far": "cash",
    }.items():
        assert [cell.value for cell in row_of(sheet, label)[1:5]] == approx(
            [year[name]["estimate"] for year in city["years"]]
        )
