from pathlib import Path

import openpyxl
import pytest
from conftest import (
    BANGALORE,
    MYSORE,
    as_json,
    cells,
    estimate,
    log,
    pune,
    refused,
    row_of,
    run,
    text_of,
    write,
)
from pytest import approx

EXAMPLE = "city --from mysore --to bangalore"
REPORT = Path("reports/mysore-to-bangalore.xlsx")
HOSTILE = ["=SUM(1+1)", "+1+1", "@cmd", "Bell\x07\x1b[31m", "{row}", "#N/A"]


def test_the_sheets_of_the_lifelike_example():
    result = as_json("city --from kochi --to chennai")
    book, (city,) = openpyxl.load_workbook(result["report"]), result["forecasts"]
    book.remove(book["Chart data"])
    charts = {sheet.title: len(sheet._charts) for sheet in book}
    assert charts == {
        "Summary": 1, "Months": 1, "Volume": 2,
        "Bridge": 1, "Accounts": 0, "Sensitivity": 1, "What-if": 0, "Comparison": 1,
        "Items": 1, "Order values": 1, "Track record": 1, "Data": 0,
    }  # fmt: skip
    for sheet in book:
        assert any(cell.data_type == "f" for cell in cells(sheet)) == (sheet.title == "What-if")
        assert sheet.freeze_panes
        assert all(c.title and c.y_axis.delete is False for c in sheet._charts)
    answer = row_of(book["Summary"], "Revenue per order")[1]
    assert answer.value == approx(estimate(city))
    assert "₹" in answer.number_format
    assert book["Summary"].page_setup.fitToHeight == 1
    year = row_of(book["Summary"], "First-year revenue")[1]
    assert year.value == approx(city["first_year_revenue"]["estimate"], rel=0.03)  # as rounded
    assert year.number_format.startswith(r'"₹"#\,##\,##\,##0')
    widest = row_of(book["Sensitivity"], "Orders per day")
    swing = [
        city["orders_per_day"][end] / city["orders_per_day"]["estimate"] for end in ("low", "high")
    ]
    left = city["monthly_profit"]["estimate"] + 660_000
    assert [cell.value for cell in widest[3:5]] == approx(
        [left * s - 660_000 for s in swing], rel=0.01
    )
    assert row_of(book["Bridge"], "Chennai")[2].value == approx(estimate(city))
    assert row_of(book["Data"], "Net sales")[1].value == approx(result["source"]["net_sales"])


def test_several_targets_are_ranked():
    write("data/pune/mix.csv", MYSORE)
    write("data/goa/mix.csv", BANGALORE)
    book = openpyxl.load_workbook(
        as_json("city --from example:mysore --to pune --to goa")["report"]
    )
    ranked = [(row[0].value, row[1].value) for row in book["Targets"]["A4:B5"]]
    assert ranked == [("Goa", approx(192.5)), ("Pune", approx(132.5))]
    assert row_of(book["Summary, Goa"], "Revenue per order")[1].value == approx(192.5)
    assert row_of(book["Summary, Pune"], "Revenue per order")[1].value == approx(132.5)


def test_users_text_stays_text(resave):
    write("data/=a.csv", log(*((2, f"{name},1,10") for name in HOSTILE)))
    write("data/=b/mix.csv", "item,ratio\nBell\x07\x1b[31m,2\n")
    said = run("city --from =a --to =b --out r.xlsx").output + run("init c --from =a").output
    assert "\x1b" not in said
    assert "\x07" not in said
    for path in ("r.xlsx", *resave("r.xlsx", "data/c.xlsx")):
        book = openpyxl.load_workbook(path, data_only=True)
        for sheet in {"Items", "What-if", "menu"} & set(book.sheetnames):
            found = {cell.value for cell in cells(book[sheet]) if cell.data_type == "s"}
            assert found >= {"=SUM(1+1)", "+1+1", "@cmd", "Bell  [31m", "{row}", "#N/A"}
    assert estimate(as_json("city --from =a --to c")["forecasts"][0]) == approx(10)


def test_what_if_equals_the_engine(resave):
    costs = "setting,value\norders_per_day,{}\nfixed_costs,200000\nfood_cost,30%\ncommission,5%\n"
    before = pune(mix=BANGALORE, plan=costs.format(100), menu="item,cost\nTaco,30\n")
    run("city --from example:mysore --to pune --out untouched.xlsx")
    lifelike = as_json("city --from kochi --to chennai --out lifelike.xlsx")["forecasts"][0]
    book = openpyxl.load_workbook("untouched.xlsx")
    row_of(book["What-if"], "Nachos")[1].value = 0.95
    row_of(book["What-if"], "Taco")[2].value = 100
    row_of(book["What-if"], "Orders per day")[1].value = 150
    book.save("changed.xlsx")
    mix = "item,ratio\nTaco,0.25\nBurrito,0.5\nQuesadilla,2\nNachos,6.333333333333333\n"
    after = pune(mix=mix, plan=costs.format(150), menu="item,price,cost\nTaco,100,30\n")
    assert estimate(after) == approx(319.5 / 1.5)

    saved = resave("untouched.xlsx", "changed.xlsx", "lifelike.xlsx")
    for path, city in zip(saved, (before, after, lifelike), strict=True):
        sheet = openpyxl.load_workbook(path, data_only=True)["What-if"]
        for label, name in {
            "Revenue per order": "revenue_per_order",
            "Monthly revenue": "monthly_revenue",
            "Monthly profit": "monthly_profit",
            "Orders a day to cover costs": "break_even_orders",
            "First-year revenue": "first_year_revenue",
            "Cash needed": "cash_needed",
        }.items():
            assert row_of(sheet, label)[1].value == approx(city[name]["estimate"], rel=1e-9)


def test_what_if_gives_the_cash_of_another_plan(resave):
    plan = (
        "setting,value\norders_per_day,100\nfixed_costs,{}\nfood_cost,{}\ncommission,{}\n"
        "opening_cost,{}\nramp_up_months,5\nelasticity,-0.5\n"
    )
    pune(plan=plan.format(200_000, 0.3, 0.05, 500_000))
    run("city --from example:mysore --to pune --out r.xlsx")
    book = openpyxl.load_workbook("r.xlsx")
    tried = {
        "Fixed costs, per outlet": 220_000,
        "Food cost, before any change of price": 0.25,
        "Commission, on all sales": 0.1,
        "Opening cost, per outlet": 700_000,
        "Change to all prices": 0.1,
    }
    for label, value in tried.items():
        row_of(book["What-if"], label)[1].value = value
    book.save("r.xlsx")
    city = pune(options="--set price_change=10%", plan=plan.format(220_000, 0.25, 0.1, 700_000))
    sheet = openpyxl.load_workbook(resave("r.xlsx")[0], data_only=True)["What-if"]
    assert row_of(sheet, "Cash needed")[1].value == approx(city["cash_needed"]["estimate"])
    assert row_of(sheet, "Months to get the money back")[1].value == approx(
        city["payback_months"]["estimate"]
    )


@pytest.mark.parametrize(
    "cities",
    [
        "kochi --to chennai",
        "kochi --to chennai --orders-per-day 115",
        "kochi --to chennai --orders-per-day 20",
        "mysore --to bangalore",
    ],
)
def test_saved_values_are_what_libreoffice_calculates(resave, cities):
    run(f"city --from {cities} --out r.xlsx")
    openpyxl.load_workbook("r.xlsx").save("bare.xlsx")  # which drops the saved values
    saved, again = (
        openpyxl.load_workbook(p, data_only=True)["What-if"]
        for p in ("r.xlsx", *resave("bare.xlsx"))
    )
    for cell in cells(again):
        value = approx(cell.value, rel=1e-9, abs=1e-6) if cell.data_type == "n" else cell.value
        assert saved[cell.coordinate].value == value


def test_a_loss_keeps_its_sign_when_shown(resave):
    run("city --from kochi --to chennai --out r.xlsx")
    book = openpyxl.load_workbook("r.xlsx")
    row_of(book["What-if"], "Orders per day")[1].value = 0.0001
    book.move_sheet("What-if", -book.sheetnames.index("What-if"))
    book.save("r.xlsx")
    (page,) = resave("r.xlsx", to="html")
    assert "-₹659,999" in page.read_text("utf-8")


def test_charts_carry_their_data():
    book = openpyxl.load_workbook(as_json("city --from kochi --to chennai")["report"])
    for chart in (chart for sheet in book for chart in sheet._charts):
        assert not chart.legend or chart.legend.overlay is False
        assert all((own.val or own.yVal).numRef.numCache.pt for own in chart.series)


def test_an_edited_list_of_rows_left_out_is_kept():
    write("a.csv", "order_id,item,amount,status\n1,Tea,5,paid\n2,Tea,5,void\n")
    run("check a.csv --left-out out.csv")
    write("a.csv", "order_id,item,amount,status\n1,Tea,5,paid\n3,Bun,5,void\n")
    run("check a.csv --left-out out.csv")
    write("out.csv", Path("out.csv").read_bytes() + b"my note\n")
    assert "not replaced" in refused("check a.csv --left-out out.csv")
    assert b"Bun" in Path("out.csv").read_bytes()


def test_an_untouched_report_is_replaced_and_an_edited_one_is_kept():
    run(EXAMPLE)
    assert as_json(EXAMPLE)["report"] == str(REPORT)
    book = openpyxl.load_workbook(REPORT)
    book["Summary"]["H1"] = "my note"
    book.save(REPORT)
    assert as_json(EXAMPLE)["report"].endswith("bangalore-2.xlsx")
    assert "not replaced" in refused(f"{EXAMPLE} --out {REPORT.as_posix()}")
    assert "my note" in text_of(openpyxl.load_workbook(REPORT)["Summary"])


def test_a_report_never_replaces_an_input():
    run("init pune --from mysore")
    before = Path("data/pune.xlsx").read_bytes()
    assert "not replaced" in refused("city --from example:mysore --to pune --out data/pune.xlsx")
    assert Path("data/pune.xlsx").read_bytes() == before


def test_a_report_is_never_read_back(resave):
    write("data/a/orders.csv", log((3, "Taco,1,80")))
    pune("a", mix="item,share\nTaco,1\n")
    run("city --from a --to pune --out data/a/report.xlsx")
    resave("data/a/report.xlsx")[0].rename("data/a/edited.xlsx")
    result = as_json("check a")
    assert (result["orders"], len(result["tables"])) == (3, 1)


def test_a_report_that_is_open():
    run(EXAMPLE)
    write("reports/~$mysore-to-bangalore.xlsx", "")
    assert "open in Excel" in refused(EXAMPLE)


@pytest.mark.parametrize(
    ("failure", "status"), [(KeyboardInterrupt, 1), (PermissionError(13, "Denied"), 2)]
)
def test_an_interrupted_report_leaves_the_old_one_whole(monkeypatch, failure, status):
    run(EXAMPLE)
    before = REPORT.read_bytes()

    def half(path, content):
        with path.open("wb") as file:
            file.write(content[:100])
        raise failure

    monkeypatch.setattr(Path, "write_bytes", half)
    run(EXAMPLE, status)
    assert list(REPORT.parent.iterdir()) == [REPORT]
    assert REPORT.read_bytes() == before
