import json
import os
import shlex
import shutil
import subprocess
from datetime import date, timedelta
from itertools import product
from pathlib import Path

import pytest
from click.testing import CliRunner

from forecast.cli import main

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does; tests run side by side

MENU = "item,price\nTaco,80\nBurrito,120\nQuesadilla,180\nNachos,250\n"
MYSORE = "item,share\nTaco,0.4\nBurrito,0.3\nQuesadilla,0.15\nNachos,0.15\n"
BANGALORE = "item,share\nTaco,0.1\nBurrito,0.15\nQuesadilla,0.3\nNachos,0.45\n"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def run(command, status=0):
    words = shlex.split(command) if isinstance(command, str) else command
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def as_json(command):
    return json.loads(run(f"{command} --json").stdout)


def refused(command):
    result = run(command, status=2)
    assert not result.stdout
    return result.stderr


def pune(source="example:mysore", options="", **tables):
    """Forecast a city made of these tables: mix="..." becomes data/pune/mix.csv."""
    for name, text in tables.items():
        write(f"data/pune/{name.replace('_', '-')}.csv", text)
    result = as_json(f"city --from {source} --to pune --no-report {options}")
    return result["forecasts"][0] | {"notes": " ".join(result["notes"]), "source": result["source"]}


def pune_refused(source="example:mysore", **tables):
    for name, text in tables.items():
        write(f"data/pune/{name.replace('_', '-')}.csv", text)
    return refused(f"city --from {source} --to pune --no-report")


def estimate(forecast):
    return forecast["revenue_per_order"]["estimate"]


def log(*orders, header="order_id,item,quantity,amount"):
    """A log from (how many orders, line, line, ...), with order numbers put in front."""
    rows, number = [header], 0
    for count, *lines in orders:
        for _ in range(count):
            number += 1
            rows += [f"{number},{line}" for line in lines]
    return "\n".join(rows) + "\n"


def till(days, order, each_day=20, first="2026-01-05"):
    """A log in which `order(day, n)` gives a list of "item,quantity,amount", or nothing.

    A dict at the list's end has further columns.
    """
    rows, more = [], {}
    for day, n in product(range(days), range(each_day)):
        lines = list(order(day, n) or ())
        if lines and isinstance(lines[-1], dict):
            more = dict(lines.pop())
        when = f"{date.fromisoformat(first) + timedelta(day)} {more.get('hour', 12)}:{n:02}"
        extra = "".join(f",{value}" for name, value in more.items() if name != "hour")
        rows += [f"{day * each_day + n + 1},{when},{line}{extra}\n" for line in lines]
    header = ["order_id", "timestamp", "item", "quantity", "net sales", *more]
    return ",".join(name for name in header if name != "hour") + "\n" + "".join(rows)


def takings(first, last, **outlets):
    """Daily totals. Each outlet is a function of the date, that gives orders or (orders, bill)."""
    rows, first = ["date,outlet,orders,net_sales\n"], date.fromisoformat(first)
    for day in (first + timedelta(n) for n in range((date.fromisoformat(last) - first).days + 1)):
        for name, trade in outlets.items():
            orders, bill = sold if isinstance(sold := trade(day), tuple) else (sold, 10)
            rows += [f"{day},{name},{orders},{orders * bill:.2f}\n"] if orders else []
    return "".join(rows)


def plan_of(**settings):
    return "setting,value\n" + "".join(f"{name},{value}\n" for name, value in settings.items())


def old(**tables):
    """Write a source, and give its name."""
    for name, text in tables.items():
        write(f"data/old/{name}.csv", text)
    return "old"


def cells(sheet):
    return [cell for row in sheet.iter_rows() for cell in row if cell.value is not None]


def text_of(sheet):
    return " ".join(str(cell.value) for cell in cells(sheet))


def row_of(sheet, label):
    return next(row for row in sheet.iter_rows() if row[0].value == label)


@pytest.fixture(scope="session")
def resave(tmp_path_factory):
    """Have LibreOffice open workbooks, calculate them, and save them in ./saved."""
    if not (office := shutil.which("soffice")):
        pytest.skip("needs LibreOffice (soffice) to calculate formulas")
    profile = f"-env:UserInstallation={tmp_path_factory.mktemp('office').as_uri()}"

    def convert(*paths, to="xlsx"):
        command = [office, profile, "--headless", "--convert-to", to, "--outdir", "saved", *paths]
        subprocess.run(command, check=True, capture_output=True, timeout=180)
        return [Path("saved", f"{Path(path).stem}.{to}") for path in paths]

    return convert
