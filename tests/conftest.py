import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from forecast.cli import main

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
