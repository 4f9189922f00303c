"""Time forecast beside each baseline, and check that the answers agree.

python benchmarks/run.py [ROW ...]

The rows are csv, quoted, scattered, scale, sales, shapes, example, help, baskets, margins, xlsx.
"""

import json
import os
import shutil
import statistics
import sys
from pathlib import Path

import inputs
import numpy as np
import pandas as pd
import pyarrow as pa
import wide
from timing import FORECAST, once, race

import forecast
from forecast.engine.baskets import Baskets
from forecast.engine.calibration import calibrate
from forecast.engine.patterns import Patterns

HERE = Path(__file__).resolve().parent


def show(work, ours, baseline, theirs):
    ratio = theirs.seconds / ours.seconds
    verdict = f"{ratio:.1f}× as fast" if ratio >= 1 else f"{1 / ratio:.2f}× the time"
    print(f"| {work} | {ours} | {baseline} | {theirs} | {verdict} |", flush=True)


def city(log):
    return wide.city(log, options=["--json"])


def csv():
    _beside_scripts("`city`, 5 million lines", inputs.log_csv(5_000_000))


def quoted():
    _beside_scripts("the same, quoted, with tax and a price rise", inputs.quoted_csv(5_000_000))


def _beside_scripts(work, log):
    peers = {
        "pandas_fold": "pandas: load and fold",
        "pandas_tuned_fold": "pandas, tuned to parse each value once",
        "polars_fold": "polars: load and fold",
        "bare_parse": "pyarrow: parse only",
    }
    commands = ([sys.executable, HERE / "peers.py", peer, log] for peer in peers)
    ours, *others = race(5, city(log), *commands)
    source = json.loads(ours.answer)["source"]
    for (peer, label), theirs in zip(peers.items(), others, strict=True):
        expected = (
            (5_000_000, 0) if peer == "bare_parse" else (source["orders"], source["net_sales"])
        )
        np.testing.assert_allclose([float(x) for x in theirs.answer.split()], expected, rtol=1e-9)
        show(work, ours, label, theirs)


def scattered():
    log = inputs.scattered_ids_csv(5_000_000)
    peer = [sys.executable, HERE / "peers.py", "pandas_tuned_fold", log]
    ours, theirs = race(3, city(log), peer)
    assert json.loads(ours.answer)["source"]["orders"] == int(theirs.answer.split()[0])
    show("the same, with ids out of sequence", ours, "pandas, tuned", theirs)


def sales():
    def command(outlets):
        return [FORECAST, "sales", inputs.totals_csv(outlets), "--country", "IN"]

    python = os.environ.get("FORECAST_PEER_PYTHON", sys.executable)  # one that has statsforecast
    ours, large = race(3, command(500), command(5000))
    theirs = once([python, HERE / "peers.py", "auto_ets", inputs.totals_csv(500)])
    theirs.seconds, total = map(float, theirs.answer.split())
    days = forecast.forecast_sales(inputs.totals_csv(500)).chain_days
    np.testing.assert_allclose(days["estimate"][:28].sum(), total, rtol=0.05)
    show("`sales`, 500 outlets × 3 years", ours, "statsforecast's AutoETS: fitting only", theirs)
    show("`sales`, 5,000 outlets", large, "our 500", ours)


def shapes():
    lines = 1_000_000
    plain = wide.city(inputs.log_csv(lines))
    names = ",".join(f"Case {n}" for n in range(8))
    scenarios = f"setting,{names}\nprice_change,{','.join(f'{n + 1}%' for n in range(8))}\n"

    def with_scenarios(path):
        path.mkdir(exist_ok=True)
        shutil.copy(inputs.mix_csv(), path / "mix.csv")
        (path / "scenarios.csv").write_text(scenarios)

    rivals = {
        "365 daily files": wide.ROWS["365 daily files"](lines),
        "5,000 items": wide.ROWS["5,000 items"](lines),
        "eight more targets": wide.city(
            inputs.log_csv(lines), *(inputs.mix_csv(seed=s) for s in range(9))
        ),
        "eight scenarios of price": wide.city(
            inputs.log_csv(lines), inputs.made("scenarios", with_scenarios)
        ),
    }
    theirs, *others = race(5, plain, *rivals.values())
    for name, ours in zip(rivals, others, strict=True):
        show(f"`city`, 1 million lines: {name}", ours, "one file, 200 items, one target", theirs)


def scale():
    large, small = race(3, city(inputs.log_csv(50_000_000)), city(inputs.log_csv(5_000_000)))
    show("`city`, 50 million lines", large, "our 5 million", small)


def example():
    command = [FORECAST, "city", "--from", "mysore", "--to", "bangalore"]
    ours, theirs = race(15, command, [sys.executable, "-c", "import pandas, openpyxl"])
    show("the reference example", ours, "`import pandas, openpyxl`", theirs)


def help():
    ours, theirs = race(31, [FORECAST, "--help"], [sys.executable, "-c", "import click"])
    show("`forecast --help`", ours, "`import click`", theirs)


def baskets():
    if not shutil.which("Rscript"):
        print("Skipped baskets: it needs R, with the survey package.", file=sys.stderr)
        return
    log = forecast.check(pa.concat_tables(inputs.blocks(620_000)).to_pandas()).log
    log = log.take(np.arange(log.orders) < 200_000)
    orders = Baskets.of(log)
    units = orders.sold / len(orders) * np.random.default_rng(1).lognormal(0, 0.3, 200)
    lines = {"order": log.tickets.of_line + 1, "item": log.item + 1}
    frames = (
        pd.DataFrame({**lines, "units": log.units, "net": log.net}),
        pd.DataFrame({"units": units}),
    )
    files = [inputs.made(f"baskets-{n}.csv", frame.to_csv) for n, frame in enumerate(frames)]

    def weigh():
        return calibrate(Patterns.of_baskets(orders.units.rows), units).weights @ orders.values

    runs = [(race(3, weigh)[0], once(["Rscript", HERE / "rake.R", *files])) for _ in range(3)]
    ours, theirs = runs[-1]
    ours.seconds = statistics.median(run[0].seconds for run in runs)
    theirs.seconds = statistics.median(float(run[1].answer.split()[0]) for run in runs)
    np.testing.assert_allclose(ours.answer, float(theirs.answer.split()[1]), rtol=1e-6)
    show("weighting 200,000 baskets to 200 items", ours, "R `survey::calibrate`", theirs)


def margins():
    rng, orders, shares = np.random.default_rng(0), pd.DataFrame(), {}
    for name, count in {"item": 200, "channel": 3, "daypart": 5}.items():
        groups = [f"{name} {number:03}" for number in range(count)]
        orders[name] = pd.Categorical.from_codes(
            rng.choice(count, 10**6, p=rng.dirichlet([5] * count)), groups
        )
        shares[name] = dict(zip(groups, rng.dirichlet([5] * count), strict=True))
    _margins("one margin", orders[["item"]], {"item": shares["item"]})
    _margins("three margins", orders, shares)


def _margins(work, orders, shares):
    import weightipy
    from ipfn.ipfn import ipfn

    names = list(shares)
    totals = [len(orders) * pd.Series(own) for own in shares.values()]

    def by_weightipy():
        percent = {name: {g: 100 * s for g, s in own.items()} for name, own in shares.items()}
        return weightipy.weight(orders, weightipy.scheme_from_dict(percent))

    def by_ipfn_frame():
        groups = orders.groupby(names, observed=True)
        counts = groups.size().astype(float).rename("total").reset_index()
        fitted = ipfn(counts.copy(), totals, [[name] for name in names]).iteration()
        return (counts.merge(fitted, on=names)["total_y"] / counts["total"]).to_numpy()[
            groups.ngroup()
        ]

    def by_ipfn_array():
        """ipfn sees only the small table of counts; numpy does all that touches an order."""
        shape = [len(own) for own in totals]
        cell = np.ravel_multi_index([orders[name].cat.codes for name in names], shape)
        counts = np.bincount(cell, minlength=np.prod(shape)).reshape(shape).astype(float)
        axes = [[axis] for axis in range(len(shape))]
        fitted = ipfn(counts.copy(), [own.to_numpy() for own in totals], axes).iteration()
        return (fitted / np.maximum(counts, 1)).ravel()[cell]

    peers = {
        "weightipy": by_weightipy,
        "ipfn, on a data frame": by_ipfn_frame,
        "ipfn, on counts binned with numpy": by_ipfn_array,
    }
    ours, *others = race(9, lambda: forecast.order_weights(orders, shares), *peers.values())
    for name, theirs in zip(peers, others, strict=True):
        np.testing.assert_allclose(theirs.answer, ours.answer, rtol=1e-3)
        show(f"weighting 1 million orders, {work}", ours, name, theirs)


def xlsx():
    path = inputs.log_xlsx(300_000)
    ours, theirs = race(
        3,
        lambda: forecast.check(path).log.net_sales,
        lambda: pd.read_excel(path)["Net Sales"].sum(),
    )
    np.testing.assert_allclose(ours.answer, theirs.answer)
    show("reading a 300,000-row .xlsx", ours, "`pandas.read_excel`", theirs)


if __name__ == "__main__":
    rows = {
        row.__name__: row
        for row in (
            csv,
            quoted,
            scattered,
            scale,
            sales,
            shapes,
            example,
            help,
            baskets,
            margins,
            xlsx,
        )
    }
    print("| work | forecast | baseline | its time | result |\n| --- | --- | --- | --- | --- |")
    for name in sys.argv[1:] or rows:
        rows[name]()
