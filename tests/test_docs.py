"""The manual's commands and code run, and say what it says."""

import re
from pathlib import Path

import openpyxl
from conftest import row_of, run, write

from forecast.cli import main
from forecast.settings import SETTINGS


def page(name):
    return (Path(__file__).parents[1] / "docs" / name).read_text("utf-8")


def test_the_tutorial():
    text, said = page("tutorial.md"), ""
    edits = re.findall(r"^\| (?!sheet|-)(\S+) \| (.+) \| (.+) \| (.+) \|$", text, re.M)
    for language, block in re.findall(r"```(sh|text|csv)\n(.*?)```", text, re.S):
        if language == "text":
            assert set(block.splitlines()) <= set(said.splitlines())
        elif language == "csv":
            write("data/pune/sales.csv", block)
        else:
            said = run(block.removeprefix("forecast ")).stdout
        if " init " in block:
            book = openpyxl.load_workbook("data/pune.xlsx")
            for sheet, row, column, value in edits:
                if row not in (cell.value for cell in book[sheet]["A"]):
                    book[sheet].append([row])
                at = [cell.value for cell in book[sheet][3]].index(column)
                row_of(book[sheet], row)[at].value = value
            book.save("data/pune.xlsx")
    assert Path("reports/kochi-to-pune.xlsx").exists()


def test_the_api_page(capsys):
    for block in re.findall(r"```python\n(.*?)```", page("api.md"), re.S):
        exec(block, {})
    assert "153.235" in capsys.readouterr().out  # 0.3 × 250 + 95 × 0.7 ÷ 0.85


def test_every_option_and_setting_is_documented():
    for name, command in main.commands.items():
        assert f"forecast {name}" in page("commands.md")
        for option in (o for p in command.params for o in p.opts if o.startswith("--")):
            assert option in page("commands.md")
    for setting in SETTINGS:
        assert f"`{setting}`" in page("cities.md")
