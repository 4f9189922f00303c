"""`forecast check`: kinds of file, what it shows, what it saves, and its limits."""

import gzip
import re
import zipfile
from io import StringIO
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from conftest import as_json, log, pune, refused, run, text_of, write

import forecast

LOG = "order,date,item,qty,amount\n1,2026-03-13,Crêpe,2,160\n2,2026-03-14,NA,1,250.5\n"
FRAME = pd.read_csv(StringIO(LOG), parse_dates=["date"], keep_default_na=False)
TILL = (
    "order,Customer Name,Phone,item,qty,gross,discount,status\n"
    "1,Private Person,5550100,Taco,2,160,20,paid\n"
    "2,Private Person,5550100,=SUM(1+1),1,250,0,void\n"
    "\n"
    "3,Private Person,5550100,Taco,-1,-70,0,paid\n"
    "Printed for Private Person\n"
)


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("export/log.csv", LOG)
        archive.writestr("__MACOSX/export/._log.csv", b"\0\5")


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.tsv", lambda path: FRAME.to_csv(path, sep="\t", encoding="utf-16")),
        ("a.csv", lambda path: write(path, LOG.replace("\n", "\r").encode("cp1252"))),
        ("a.xls", lambda path: write(path, LOG.replace(",", "\t"))),
        ("a.xls", lambda path: write(path, FRAME.to_html(index=False))),
        (
            "a.xls",
            lambda path: write(
                path,
                "<html><table><tr><td colspan=5>Sales</td></tr>"
                + "".join(f"<tr><td>{row.replace(',', '<td>')}" for row in LOG.split())
                + "<tr><td colspan=5>Printed by the till</table>",
            ),
        ),
        ("a.xlsx", lambda path: FRAME.to_excel(path, startrow=3, startcol=2)),
        (
            "a.parquet",
            lambda path: FRAME.astype({"item": "category", "order": float}).to_parquet(path),
        ),
        ("a.csv.gz", lambda path: write(path, gzip.compress(LOG.encode()))),
        ("a.zip", zipped),
    ],
)
def test_kinds_of_file(name, save):
    save(name)
    city = forecast.check(name)
    assert (city.log.orders, city.log.net_sales, city.log.items) == (2, 410.5, ("Crêpe", "NA"))
    assert str(city.account.last_day) == "2026-03-14"


def test_old_excel_and_open_document(resave):
    FRAME.to_excel("a.xlsx", index=False)
    for kind in ("xls", "ods"):
        assert forecast.check(*resave("a.xlsx", to=kind)).log.net_sales == 410.5


def test_sheets_subfolders_and_files_to_pass_over():
    write("a/2026/march.csv", LOG)
    write("a/.hidden.csv", LOG.replace("160", "1"))
    write("a/~$book.xlsx", b"\0")
    write("a/photo.png", b"\0")
    with pd.ExcelWriter("a/book.xlsx") as book:
        FRAME.assign(order=[3, 4]).to_excel(book, sheet_name="April")
        pd.DataFrame({"Remarks": ["Closed on Monday"]}).to_excel(
            book, sheet_name="Notes", index=False
        )
    result = as_json("check a")
    assert result["orders"] == 4
    assert [note.split(" was not applied")[0][2:] for note in result["notes"][:2]] == [
        "photo.png",
        'book.xlsx, sheet "Notes"',
    ]


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.zip", "a.csv.gz", "a.csv", "a.xls"])
def test_damaged_files(name):
    write(name, b"PK\3\4\0\0\xff" * 9)
    assert name in refused(f"check {name}")


def test_an_error_cell_is_not_a_blank():
    FRAME.assign(qty=["#REF!", 1]).to_excel("a.xlsx", index=False)
    assert "row 2" in refused("check a.xlsx")


@pytest.mark.parametrize(
    ("encoding", "name"), [("utf-8", "Café"), ("cp1252", "Café"), ("utf-8", "₹ special")]
)
def test_an_accent_on_the_last_of_three_megabytes(encoding, name):
    write("a.csv", log((190_000, "Taco,1,80"), (1, f"{name},1,5")).encode(encoding))
    assert name in forecast.check("a.csv").log.items


@pytest.mark.parametrize(
    ("columns", "cells", "expected"),
    [
        ("date", "46095.75", "2026-03-14 18:00"),
        ("date", "20260314", "2026-03-14"),
        ("date", "14th March 2026", "2026-03-14"),
        ("date", '"Mar 14, 2026 12:05 a.m."', "2026-03-14 00:05"),
        ("date", "2026-03-14T23:30:00.123Z", "2026-03-14 23:30"),
        ("date", "2026-03-14 23:30:00 -0800", "2026-03-14 23:30"),
        ("date", "1773511200", "2026-03-14 18:00"),
        ("date,time", "3/14/26,1:05 PM", "2026-03-14 13:05"),
        ("date,time", "14-03-2026,0.75", "2026-03-14 18:00"),
        ("date,time", "14.03.2026,13.45", "2026-03-14 13:45"),
        ("When", "2026/03/14 9:05", "2026-03-14 09:05"),
    ],
)
def test_dates_as_written(columns, cells, expected):
    write("a.csv", f"order,{columns},item,amount\n1,{cells},Taco,80\n")
    assert forecast.check("a.csv").log.to_frame()["timestamp"][0] == pd.Timestamp(expected)


def test_dates_that_fit_both_orders():
    write("a/1.csv", "order,date,item,amount\n1,03/04/2026,Taco,80\n2,03/05/2026,Taco,80\n")
    result = as_json("check a")
    assert result["first_day"] == "2026-03-04"
    assert "month first" in " ".join(result["notes"])
    write("a/2.csv", "order,date,item,amount\n3,13/05/2026,Taco,80\n")
    assert as_json("check a")["first_day"] == "2026-04-03"


def test_the_reconciliation_adds_up_and_names_no_customer():
    write("data/a.csv", TILL)
    result = as_json("check a --left-out out.csv")
    assert (result["rows_read"], result["rows_used"]) == (5, 2)
    assert result["left_out"] == {
        "voided or cancelled": 1,
        "empty row": 1,
        "no item or no figures": 1,
    }
    assert [result[k] for k in ("gross_sales", "discounts", "refunds", "net_sales")] == [
        160,
        20,
        70,
        70,
    ]
    saved = pd.read_csv("out.csv")
    assert (list(saved["row"]), saved["item"][0]) == ([3, 4, 6], "'=SUM(1+1)")
    pune("a", mix="item,share\nTaco,1\n")
    said = run("city --from a --to pune --out r.xlsx").output + run("check a").output
    said += (
        str(result)
        + Path("out.csv").read_text("utf-8")
        + " ".join(map(text_of, openpyxl.load_workbook("r.xlsx")))
    )
    assert "Left out: voided or cancelled" in said
    assert "Private" not in said
    assert "5550100" not in said


def test_left_out_rows_replace_no_input_and_are_not_read_back():
    write("a/log.csv", TILL)
    assert "not replaced" in refused("check a --left-out a/log.csv")
    run("check a --left-out a/out.csv")
    assert as_json("check a --left-out a/out.csv")["rows_read"] == 5


@pytest.mark.parametrize(
    ("path", "given"), [("data/a/log.csv", "a"), ("data/a.csv", "a"), ("log.csv", "log.csv")]
)
def test_a_column_is_settled_once(path, given):
    write(path, "order,item,qty,Price\n1,Taco,2,160\n")
    refused(f"check {given}")
    assert as_json(f"check {given} --column amount=price --save")["net_sales"] == 160
    assert pune(given, mix="item,share\nTaco,1\n")["source"]["net_sales"] == 160
    assert as_json(f"check {given} --column unit_price=Price")["net_sales"] == 320


def test_packed_orders_are_shared_out_by_menu_price():
    write("a/menu.csv", "item,price\nTaco,80\nNachos,240\n")
    write("a/log.csv", 'order,items,total\n1,"2 x Taco, 1 x Nachos",200\n')
    assert list(forecast.check("a").log.net) == pytest.approx([80, 120])


def test_a_tills_menu_and_product_mix():
    write(
        "menu.csv",
        "Food Menu\n\nCode,,Food Name,Cost,Price,Modified "
        "Date\nA1,,Taco,0,80,2023-08-05\n08/14/2025,8:11 AM,,,,1 of 1\n",
    )
    (taco,) = forecast.check("menu.csv").menu.values()
    assert (taco.name, taco.price, taco.cost) == ("Taco", 80, None)
    write(
        "mix.csv",
        "Category,Item,Qty,Net Sales\nFood,Food Total,4,100\nFood,Pie,3,60\nFood,Total "
        "Recall,1,40\nBar,Pie,1,40\n",
    )
    city = forecast.check("mix.csv")
    assert {entry.name: entry.value for entry in city.mixes[0].entries.values()} == {
        "Pie": 4,
        "Total Recall": 1,
    }
    assert (city.menu["pie"].price, city.log) == (25, None)


@pytest.mark.parametrize(
    "text",
    [
        "item,amount" + ",x" * 1000 + "\n",
        f"order,item,amount\n1,{'x' * 10_001},5\n",
        f"order,item,amount\n1,{'x' * 9_000_000},5\n",
        "order,item,amount\n" + "".join(f"{n},item {n},5\n" for n in range(50_001)),
    ],
    ids=["columns", "cell", "huge cell", "items"],
)
def test_limits(text):
    write("a.csv", text)
    assert "limit" in refused("check a.csv")


def test_a_stray_cell_far_from_the_table():
    book = openpyxl.Workbook()
    for row in (["order", "item", "amount"], [1, "Taco", 80]):
        book.active.append(row)
    book.active["XFD1048576"] = "x"
    book.save("a.xlsx")
    with zipfile.ZipFile("a.xlsx") as old, zipfile.ZipFile("b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<dimension [^>]*>", b"", old.read(name)))
    for name in ("a.xlsx", "b.xlsx"):
        result = as_json(f"check {name}")
        assert result["net_sales"] == 80
        assert "XFD1048576" in result["notes"][0]


def test_dates_that_excel_swapped_in_part():
    stored = [pd.Timestamp("2026-11-03"), pd.Timestamp("2026-12-03"), "13/03/2026"]
    pd.DataFrame({"order": [1, 2, 3], "date": stored, "item": "Taco", "amount": 80}).to_excel(
        "a.xlsx"
    )
    result = as_json("check a.xlsx")
    assert (result["first_day"], result["last_day"]) == ("2026-03-11", "2026-03-13")


def test_a_menus_quantity_is_not_a_mix():
    write("menu.csv", "item,qty,price\nMomos,6,120\nTea,1,20\n")
    assert not forecast.check("menu.csv").mixes


def test_a_question_gives_one_command_that_settles_it():
    rows = "".join(f"{n},Dish {n % 4},{(n % 4 + 1) * 50},{n % 2 * 10}\n" for n in range(1, 41))
    write("data/a/log.csv", "k1,k2,k3,k4\n" + rows)
    write("data/pune/plan.csv", "setting,value\noutlets,1\n")
    command = refused("city --from a --to pune").splitlines()[-1].strip()
    run(command.removeprefix("forecast "))
    assert as_json("city --from a --to pune")["source"]["net_sales"] == 5000 - 200


@pytest.mark.parametrize(
    "text",
    [
        "date,outlet,net_sales\n2026-03-14,A,100\n2026-03-14,B,50\n2026-03-15,A,30\n",
        "Monthly sales\n\nmonth,North,South,Total\nJan 2026,100,50,150\nFeb 2026,20,10,30\n"
        "Total,120,60,180\n",
        "bill no,date,bill amount\n1,2026-03-14,100\n2,2026-03-14,80\n",
        "item,quantity sold,net sales\nTea,10,100\nPie,2,80\nTotal,12,180\n",
    ],
)
def test_each_kind_of_record_gives_its_net_sales(text):
    write("a.csv", text)
    assert as_json("check a.csv")["net_sales"] == 180


def test_records_of_the_same_sales_are_never_added():
    write(
        "data/a/lines.csv", "order_id,date,item,amount\n1,2026-03-14,Tea,100\n2,2026-03-15,Pie,80\n"
    )
    write("data/a/daily.csv", "date,net_sales\n2026-03-14,100\n2026-03-15,80\n")
    assert as_json("check a")["net_sales"] == 180
    assert as_json("check a --since 2026-03-15")["net_sales"] == 80


def test_encoding_time_zone_and_unreadable_rows():
    rows = "".join(f"{n},2026-03-14T23:00:00Z,Чай,{v}\n" for n, v in enumerate([60, "lots", 40], 1))
    write("a.csv", ("order_id,date,item,amount\n" + rows).encode("cp1251"))
    assert "row 3" in refused("check a.csv --encoding cp1251")
    result = as_json("check a.csv --encoding cp1251 --time-zone Asia/Kolkata --skip-unreadable")
    assert (result["net_sales"], result["last_day"]) == (100, "2026-03-15")
    assert result["tables"][0]["items"] == ["Чай"]


@pytest.mark.parametrize(
    ("zone", "options"), [("Asia/Kolkata", ""), ("UTC", "--time-zone Asia/Kolkata")]
)
def test_times_stored_with_a_zone_are_local(zone, options):
    times = pd.to_datetime(["2026-03-14 23:00"], utc=True).tz_convert(zone)
    pd.DataFrame({"order_id": [1], "date": times, "item": "Tea", "amount": 5}).to_parquet(
        "a.parquet"
    )
    assert as_json(f"check a.parquet {options}")["last_day"] == "2026-03-15"
