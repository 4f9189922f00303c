"""A CSV file is cut into blocks, and a run of exports is worked out once. Neither may show."""

import csv
import io
import random

import pytest
from conftest import as_json, refused, write
from pytest import approx

import forecast

HEADER = ["order_id", "date", "item", "quantity", "amount", "notes"]
NOTES = ["", "no onion", "ring\nthe bell", 'say "hi"\r\n\r\nand wait', "flat 2, lane 3\nback door"]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr("forecast.read.files.delimited.BLOCK", 512)


def sales(count, start=0, day=14):
    """Each line is an order of 10."""
    return [[start + n, f"{day}/03/2026", "Café", 1, "10.00", ""] for n in range(1, count + 1)]


def text_of(rows, **style):
    text = io.StringIO()
    csv.writer(text, **style).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("seed", range(12))
def test_a_block_may_end_inside_a_quoted_cell(seed):
    rng, rows = random.Random(seed), sales(300)
    for row in rows:
        row[-1:] = rng.choice([[note] for note in NOTES] + [[]])  # the last makes a short row
    rows[280][4] = "ten"
    text = text_of([HEADER, *rows], lineterminator=rng.choice(["\n", "\r\n"]))
    text = text.replace("no onion", 'a 9" base')  # a quote that opens nothing
    write("log.csv", text.encode(rng.choice(["utf-8", "utf-16", "cp1252"])))
    assert refused("check log.csv").startswith('Error: log.csv, row 282: "ten"')
    city = forecast.check("log.csv", skip_unreadable=True)
    assert (city.log.orders, city.log.net_sales, city.log.items) == (299, 2990, ("Café",))


@pytest.mark.parametrize("ending", ["\r", "\n", "\r\n"])
def test_the_last_line_needs_no_ending(ending):
    write("log.csv", text_of([HEADER, *sales(300)], lineterminator=ending).rstrip())
    assert as_json("check log.csv")["net_sales"] == 3000


@pytest.mark.parametrize("row", [250, 300])
def test_a_quote_left_open_in_a_late_block_is_named(row):
    lines = text_of([HEADER, *sales(300)]).splitlines()
    lines[row] += '"wait'
    write("log.csv", "\n".join(lines))
    assert refused("check log.csv").startswith(f"Error: log.csv, row {row + 1}: a quote")


def test_a_bad_character_in_a_late_block_is_named():
    lines = text_of([HEADER, *sales(300)]).encode().splitlines()
    lines[250] = lines[250].replace("é".encode(), b"\xe9")
    write("log.csv", b"\n".join(lines))
    assert "log.csv, row 251: the text is not all utf-8" in refused(
        "check log.csv --encoding utf-8"
    )


def test_exports_that_differ_from_the_one_before_are_worked_out_afresh():
    swapped = [[*row[:3], row[4], row[3], row[5]] for row in [HEADER, *sales(250, 3000, 17)]]
    exports = [
        text_of([["Sales of 14 March"], HEADER, *sales(250)]),
        text_of([["Sales of 15 March"], HEADER, *sales(3, 1000, 15)]),
        text_of([["Closed on 16 March"], HEADER]),
        text_of([["Sales of 17 March"], *swapped]),
        text_of([HEADER, *sales(250, 4000, 18)], delimiter=";"),
    ]
    for number, text in enumerate(exports):
        write(f"logs/{number}.csv", text.encode("cp1252" if number == 1 else "utf-8"))
    city = forecast.check("logs")
    assert (city.log.orders, city.log.items_sold, city.log.items) == (753, 753, ("Café",))
    assert city.log.net_sales == approx(7530)

    write("logs/1.csv", exports[1].replace("1002,15/03/2026", "1002,soon"))
    assert '1.csv, row 4: "soon"' in refused("check logs")
