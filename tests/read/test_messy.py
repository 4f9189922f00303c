"""One more messy file is one more test: put it in tests/messy, with a row in expected.csv.

A row with no totals must be refused. `says` is part of the error, or of a note. All are made up.
"""

import csv
from pathlib import Path

import pytest
from pytest import approx

import forecast

MESSY = Path(__file__).parent / "messy"
CASES = list(csv.DictReader((MESSY / "expected.csv").read_text("utf-8").splitlines()))


def test_every_file_is_expected():
    assert {path.name for path in MESSY.iterdir()} == {"expected.csv", *(c["name"] for c in CASES)}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_totals(case):
    path = MESSY / case["name"]
    if not case["orders"]:
        with pytest.raises(forecast.InputError) as error:
            forecast.check(path)
        assert case["says"] in str(error.value).replace(str(path), "")
        return
    city = forecast.check(path)
    expected = [float(case[total]) for total in ("orders", "items_sold", "net_sales")]
    assert [city.log.orders, city.log.items_sold, city.log.net_sales] == approx(expected)
    assert case["says"] in " ".join(note.text for note in city.notes)
    assert city.account.net_sales == approx(city.log.net_sales)
    assert city.account.rows_used + len(city.account.left_out) == city.account.rows_read
    if "printed total" not in case["says"]:
        assert not any("printed total" in note.text for note in city.notes)
