"""What a reader who is sent the report finds in it."""

import errno
import os
import re
import shutil
import stat
import subprocess
from datetime import date
from pathlib import Path

import openpyxl
import pytest
from conftest import as_json, log, old, plan_of, pune, refused, row_of, run, takings, text_of, write
from lxml import html
from pytest import approx

PLAN = {"orders_per_day": 100, "days_per_month": 30, "food_cost": "30%", "opening_cost": 50000}


def page(command):
    run(f"{command} --out r.html")
    return html.parse("r.html").getroot()


def chromium(*options):
    if not (browser := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    as_root = ["--no-sandbox"] if hasattr(os, "getuid") and not os.getuid() else []
    command = [
        browser,
        "--headless",
        *as_root,
        "--disable-background-networking",
        f"--user-data-dir={Path.cwd()}/profile",
    ]
    return subprocess.run(
        [*command, *options], capture_output=True, check=True, timeout=120
    ).stdout.decode()


def test_the_plan_leads_and_its_scenarios_keep_their_ranges():
    pune(plan=plan_of(**PLAN, fixed_costs=200000), scenarios="setting,Busy\norders_per_day,200\n")
    result = as_json("city --from example:mysore --to pune")
    book, (city,) = openpyxl.load_workbook(result["report"], data_only=True), result["forecasts"]
    assert book.sheetnames[:2] == ["Summary", "Accounts"]
    assert row_of(book["Accounts"], "Revenue")[1].value == approx(
        city["first_year_revenue"]["estimate"]
    )
    assert row_of(book["What-if"], "Orders per day")[1].value == 100
    busy = [cell.value for cell in row_of(book["Scenarios"], "Orders a day for each outlet")[1:4]]
    assert busy == approx(
        [city["scenarios"][0]["orders_per_day"][end] for end in ("estimate", "low", "high")]
    )


def test_many_costs_do_not_cut_off_profit_and_cash():
    pune(plan=plan_of(**PLAN, **{f"cost_{name}": 100 for name in "abcdefghijklmn"}))
    (months,) = page("city --from example:mysore --to pune").xpath(
        "//details[starts-with(summary, 'Months')]"
    )
    assert {"Operating profit", "Your cash so far"} <= {header.text for header in months.iter("th")}


def test_a_sales_page_has_every_outlet_and_month_and_one_year():
    old(
        sales=takings(
            "2026-01-01", "2026-03-10", **{f"Shop {n}": lambda day: 100 for n in range(40)}
        )
    )
    shown = page("sales old --months 18")
    (months,) = shown.xpath("//details[starts-with(summary, 'Months')]")
    assert (len(months.xpath(".//tr")), len(months.xpath(".//th"))) == (41, 20)
    assert "workbook" not in shown.text_content()
    *rows, total = ([cell.text for cell in row] for row in shown.xpath("//section[1]//tr[td]"))
    assert (rows[0][0], rows[-1][0], total[0]) == (
        "Rest of Mar 2026",
        "To 10 Mar 2027",
        "Twelve months",
    )
    assert sum(int(row[1].replace(",", "")) for row in rows) == approx(
        int(total[1].replace(",", "")), abs=13
    )


def test_axes_are_plain_and_rupees_go_by_lakhs():
    assert not any(
        "\\" in (label.text or "") for label in page("variance --experiments 50").iter("text")
    )
    labels = {
        label.text for label in page("city --from kochi --to chennai").xpath("//section//text")
    }
    assert labels & {"₹ lakh", "₹ crore"}


def test_it_is_dated_and_keeps_its_senders_folders_to_itself():
    path = write("private/ravi/orders.csv", log((3, "Taco,1,80"))).absolute()
    text = page(f"city --from '{path}' --to '{path}'").text_content()
    assert f"Made on {date.today().day} {date.today():%B %Y}" in text
    assert "orders.csv" in text
    assert "private" not in text


def test_a_fact_left_blank_is_blank():
    outlets = {f"S{n}": lambda day, n=n: (20 + 10 * n) * (1 + n % 2) for n in range(20)}
    sites = "".join(f"S{n},{20 + 10 * n},{'' if n in (8, 9, 10) else n % 2}\n" for n in range(20))
    source = old(
        sales=takings("2026-01-01", "2026-03-31", **outlets), sites=f"outlet,seats,terrace\n{sites}"
    )
    pune(source, sites="outlet,seats,terrace\nNew,110,1\n")
    said = text_of(openpyxl.load_workbook(as_json("city --from old --to pune")["report"])["Volume"])
    assert "S9 (seats 110)" in said
    assert "nan" not in said


def test_the_terminal_has_at_most_three_notes():
    mix = "item,new share,price\nPie,20%,300\nQuesadila,1%,9\n"
    pune(
        mix=mix,
        menu="item,price\nTaco,90\nBun,5\n",
        plan=plan_of(fixed_costs=1, ramp_up_start="10%"),
    )
    said = run("city --from example:mysore --to pune")
    assert (said.stdout.count("Warning:"), said.stderr) == (3, "")
    assert "more warnings" in said.stdout


def test_the_case_prints_to_two_pages_and_fits_a_phone():
    page("city --from kochi --to chennai")
    chromium("--print-to-pdf=r.pdf", "--no-pdf-header-footer", Path("r.html").absolute().as_uri())
    assert len(re.findall(rb"/Type /Page\b", Path("r.pdf").read_bytes())) == 2
    measure = """
        const page = frames[0].document, months = page.querySelector('details .grid');
        page.querySelectorAll('details').forEach(part => part.open = true);
        months.scrollTo(300, 300);
        const offset = (cell, side) => Math.round(
            cell.getBoundingClientRect()[side] - months.getBoundingClientRect()[side]);
        const header = months.querySelector('th:last-child'), label = months.querySelector('td');
        const wraps = getComputedStyle(page.querySelector('p span')).whiteSpace;
        document.title = [page.documentElement.scrollWidth <= 390, months.scrollTop,
            offset(header, 'top'), offset(label, 'left'), months.tabIndex, wraps];
    """
    frame = write(
        "phone.html", f'<iframe src="r.html" width="390" height="700" onload="{measure}"></iframe>'
    )
    shown = chromium("--allow-file-access-from-files", "--dump-dom", frame.absolute().as_uri())
    assert html.fromstring(shown).findtext(".//title") == "true,300,0,0,0,nowrap"


def test_the_workbooks_front_prints_to_two_pages(resave):
    book = openpyxl.load_workbook(as_json("city --from kochi --to chennai")["report"])
    for sheet in book.worksheets[2:]:
        sheet.sheet_state = "hidden"
    book.save("front.xlsx")
    assert len(re.findall(rb"/Type ?/Page\b", resave("front.xlsx", to="pdf")[0].read_bytes())) == 2


@pytest.mark.parametrize("full", ["pathlib.Path.write_bytes", "openpyxl.Workbook.save"])
def test_a_full_disk(monkeypatch, full):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(full, fail)
    assert "Free some space" in refused("city --from mysore --to bangalore")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_replaced_report_keeps_its_permissions_and_stale_files_go():
    run("city --from mysore --to bangalore --out r.xlsx")
    Path("r.xlsx").chmod(0o640)
    os.utime(write(".r.xlsx.4242.tmp", "half"), (0, 0))
    run("city --from mysore --to bangalore --out r.xlsx")
    assert stat.S_IMODE(Path("r.xlsx").stat().st_mode) == 0o640
    assert os.listdir() == ["r.xlsx"]  # noqa: PTH208
