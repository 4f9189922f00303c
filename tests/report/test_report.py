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
        "Summary": 0, "Bridge": 1, "Plan": 1, "Sensitivity": 1, "What-if": 0, "Comparison": 1,
        "Items": 1, "Order values": 1, "Track record": 1, "Data": 0,
    }  # fmt: skip
    for sheet in book:
        assert any(cell.data_type == "f" for cell in cells(sheet)) == (sheet.title == "What-if")
        assert sheet.freeze_panes
        assert all(c.title and c.y_axis.delete is False for c in sheet._charts)
    answer = row_of(book["Summary"], "Revenue per order")[1]
    assert answer.value == approx(estimate(city))
    assert "₹" in answer.number_format
    assert sum(row.height or 15 for row in book["Summary"].row_dimensions.values()) < 450
    assert row_of(book["Bridge"], "Chennai")[2].value == approx(estimate(city))
    assert row_of(book["Data"], "Net sales")[1].value == approx(result["source"]["net_sales"])


def test_several_targets_are_ranked():
    write("data/pune/mix.csv", MYSORE)
    write("data/goa/mix.csv", BANGALORE)
    book = openpyxl.load_workbook(
        as_json("city --from example:mysore --to pune --to goa")["report"]
    )
    assert [cell.value for cell in row_of(book["Summary"], "Goa")[1:3]] == approx([1, 192.5])
    assert [cell.value for cell in row_of(book["Summary"], "Pune")[1:3]] == approx([2, 132.5])
    assert [cell.value for cell in row_of(book["Items"], "Nachos")[1:6]] == approx(
        [0.15, 0.15, 0.45, 0.15, 0.45]
    )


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
            "Orders a day to break even": "break_even_orders",
        }.items():
            assert row_of(sheet, label)[1].value == approx(city[name]["estimate"], rel=1e-9)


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
