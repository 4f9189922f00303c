import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import as_json, log, refused, run, write
from lxml import html

NAMES = ["=SUM(1+1)", "<script>document.title='x'</script>", "</svg><img src=x>", "$a$ & {{ b }}"]


def test_in_a_browser_users_text_stays_text():
    if not (browser := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    write("data/a.csv", log(*((2, f"{name},1,10") for name in NAMES)))
    write("data/b/plan.csv", "setting,value\norders_per_day,10\n")
    run("city --from a --to b --out case.html")
    as_root = ["--no-sandbox"] * (hasattr(os, "getuid") and not os.getuid())
    command = [
        browser,
        "--headless",
        *as_root,
        "--disable-background-networking",
        f"--user-data-dir={Path.cwd()}/profile",
    ]
    shown = subprocess.run(
        [*command, "--dump-dom", Path("case.html").absolute().as_uri()],
        capture_output=True,
        check=True,
        timeout=120,
    )
    page = html.fromstring(shown.stdout.decode())
    assert page.findtext(".//title") == "B, forecast from A"
    assert not page.xpath("//script | //img | //link | //*[@src]")
    assert {cell.text for cell in page.iter("td")} >= set(NAMES)
    assert {"=SUM(1+1)", "$a$ & {{ b }}"} <= {label.text for label in page.iter("text")}


@pytest.mark.parametrize("command", ["sales kochi", "backtest kochi", "variance --experiments 50"])
def test_every_report_can_be_a_page(command):
    run(f"{command} --out r.html")
    page = html.parse("r.html")
    assert page.xpath("//h1")
    assert page.xpath("//table")
    assert page.xpath("//figure/svg")


def test_a_page_is_never_read_back_and_an_edited_one_is_kept():
    write("data/a/orders.csv", log((3, "Taco,1,80")))
    command = "city --from a --to a --out data/a/case.html"
    run(command)
    run(command)
    assert len(as_json("check a")["tables"]) == 1
    write("data/a/case.html", Path("data/a/case.html").read_bytes().replace(b"80.00", b"90.00"))
    assert "not replaced" in refused(command)
