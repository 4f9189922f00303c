"""Random logs, written in random dialects and layouts, read back to the same totals."""

import csv
import random
from datetime import datetime, timedelta

import openpyxl
import pytest
from pytest import approx

import forecast

MENU = {"Café crème": 3.5, 'Pie, 9"': 12.25, "NA": 80, "Total Recall": 1250, "Tea; hot": 0.75}
HEADERS = {
    "order": ["Order ID", "Bill No.", "Invoice #", "receipt_number", "TransactionId"],
    "date": ["Date", "Order Date", "Timestamp", "Created at"],
    "item": ["Item", "Item Name", "Product", "menu_item"],
    "quantity": ["Qty", "Quantity", "Units sold"],
    "net": ["Net Sales", "Amount", "Line Total"],
    "gross": ["Gross Sales", "Sub Total"],
    "unit": ["Unit Price", "Rate"],
    "discount": ["Discount Amount", "Disc. Amt"],
    "whole": ["Order Total", "Bill Amount"],
    "status": ["Status", "Order Status"],
    "note": ["Notes"],
}
LAYOUTS = [
    ["net"],
    ["net", "discount"],
    ["gross", "discount"],
    ["unit", "discount"],
    ["unit", "net"],
    ["whole"],
    ["unit", "whole"],
]
DATES = [
    "%Y-%m-%d %H:%M:%S",
    "%d/%m/%Y %H:%M",
    "%m/%d/%y %I:%M %p",
    "%d-%b-%Y %H:%M",
    "%d.%m.%Y %H:%M",
    "%I:%M %p, %B %d %Y",
    "%Y-%m-%dT%H:%M:%S+05:30",
    "%a, %d %b %Y %H:%M:%S GMT",
]
MONEY = [
    lambda x: f"{x:.2f}",
    lambda x: f"${x:,.2f}".replace("$-", "-$"),
    lambda x: f"Rs. {x:,.2f}" if x >= 0 else f"({-x:,.2f})",
    lambda x: f"{x:,.2f} €".translate(str.maketrans(",.", ".,")),
    lambda x: f"{x:,.2f}".replace(",", "\xa0").replace(".", ","),
]


def random_lines(rng):
    lines, restarts = [], rng.random() < 0.3
    for number in range(rng.randint(12, 200)):
        time = datetime(2026, 3, 20, 9) + timedelta(days=number // 6, minutes=97 * (number % 6))
        sign, void = -1 if number % 11 == 10 else 1, number % 7 == 6
        order = []
        for item in rng.choices(list(MENU), k=rng.randint(1, 4)):
            quantity = sign * rng.randint(1, 3)
            gross = quantity * MENU[item]
            discount = round(abs(gross) * rng.choice([0, 0, 0.2]), 2)
            order.append(
                {
                    "number": number,
                    "order": 1 + (number % 6 if restarts else number),
                    "date": time,
                    "item": item,
                    "quantity": quantity,
                    "unit": MENU[item],
                    "gross": gross,
                    "discount": discount * (sign > 0),
                    "net": gross - discount * (sign > 0),
                    "status": rng.choice(["Void", "CANCELLED"]) if void else "Paid",
                    "note": rng.choice(["", "", "no onion,\nno salt"]),
                }
            )
        lines += [line | {"whole": sum(line["net"] for line in order)} for line in order]
    return lines


@pytest.mark.parametrize("seed", range(150))
def test_random_logs_read_back(seed, monkeypatch):
    monkeypatch.setattr("forecast.read.files.delimited.BLOCK", 2048)  # so that rows cross blocks
    rng = random.Random(seed)
    lines, money = random_lines(rng), rng.choice(LAYOUTS)
    columns = ["order", "date", "item", "quantity", "status", "note", *money]
    rng.shuffle(columns)
    if rng.random() < 0.3:
        rng.shuffle(lines)
    excel, case = seed % 5 == 0, rng.choice([str, str.upper, str.lower])
    dates, spell = rng.choice(DATES), rng.choice(MONEY)

    def cell(line, column):
        if excel:
            return line[column]
        return (
            format(line[column], dates)
            if column == "date"
            else spell(line[column])
            if column in money
            else line[column]
        )

    header = [case(rng.choice(HEADERS[column])) for column in columns]
    rows = [[cell(line, column) for column in columns] for line in lines]
    for extra in rng.choices([[], [""] * len(columns), header], k=rng.randint(0, 4)):
        rows.insert(rng.randrange(len(rows)), extra)
    rows = [
        *rng.choice(
            [[], [["Sales report"], []], [["From:", "1 March 2026"], ["Outlet:", "North"]]]
        ),
        header,
        *rows,
    ]
    if excel:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path := "log.xlsx")
    else:
        encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
        with open(path := "log.csv", "w", encoding=encoding, newline="") as file:  # noqa: PTH123
            quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
            ending = rng.choice(["\n", "\r\n"])
            csv.writer(
                file, delimiter=rng.choice(",;\t|"), lineterminator=ending, quoting=quoting
            ).writerows(rows)

    city = forecast.check(path)
    kept = [line for line in lines if line["status"] == "Paid"]
    assert city.log.orders == len({line["number"] for line in kept if line["quantity"] > 0})
    assert city.log.items_sold == sum(max(line["quantity"], 0) for line in kept)
    assert city.log.net_sales == approx(sum(line["net"] for line in kept), abs=0.005)
    assert set(city.log.items) == {line["item"] for line in kept}
    assert city.account.rows_used == len(kept)
    assert city.log.to_frame()["timestamp"].max() == max(line["date"] for line in kept)
    for row in city.account.left_out.query("reason == 'voided or cancelled'")["row"]:
        assert rows[row - 1][columns.index("status")] in ("Void", "CANCELLED")
