"""Sharing work between two cores changes no result."""

import json
import subprocess
import sys
import threading
import time
import weakref

import numpy as np
import pandas as pd
import pytest
from conftest import as_json, write

from forecast.cores import Task, side_by_side


def test_small_blocks_of_sparse_matrices_give_the_same_forecast(monkeypatch):
    def figures():
        result = as_json("city --from example:kochi --to example:chennai --no-report")
        return pd.json_normalize(result["forecasts"]).select_dtypes("number").to_numpy(float)

    whole = figures()
    monkeypatch.setattr("forecast.arrays.BLOCK", 300)
    monkeypatch.setattr("forecast.engine.patterns.ROWS", 100)
    monkeypatch.setattr("forecast.matrices.SMALL", 0)
    assert whole.size > 30
    np.testing.assert_allclose(figures(), whole, rtol=1e-7, atol=1e-9)


def test_nested_work_finishes_in_order():
    def row(n):
        return side_by_side(lambda m: n * m, range(20), True)

    assert side_by_side(row, range(20), True) == np.outer(range(20), range(20)).tolist()


def test_the_first_parts_error_is_raised_though_a_later_one_fails_sooner():
    def fail(number):
        time.sleep(0.05 if number == 0 else 0)
        raise ValueError(number)

    with pytest.raises(ValueError, match="0"):
        side_by_side(fail, range(4), True)


def test_the_program_prints_everything_and_gives_its_status():
    def started(*words):
        command = [sys.executable, "-m", "forecast", *words]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)

    write("log.csv", "order_id,item,quantity,amount\n1,Taco,2,200\n")
    done, refusal = started("check", "log.csv", "--json"), started("check", "nothing.csv")
    assert (done.returncode, json.loads(done.stdout)["net_sales"]) == (0, 200)
    assert (refusal.returncode, refusal.stdout) == (2, "")
    assert 'no city or file "nothing.csv"' in refusal.stderr


def test_work_that_was_taken_over_is_let_go_while_the_helper_is_busy():
    release = threading.Event()
    busy = Task(release.wait)
    lines = np.ones(10)
    watched = weakref.ref(lines)
    try:
        assert Task(lines.sum).result() == 10
        del lines
        assert watched() is None
    finally:
        release.set()
        busy.result()
