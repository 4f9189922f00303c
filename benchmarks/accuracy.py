"""The figures of docs/accuracy.md.

python benchmarks/accuracy.py simulated       known truths
python benchmarks/accuracy.py pairs LOG       one outlet of a real chain from one other
python benchmarks/accuracy.py engine LOG      the backtest's sums against the full engine
python benchmarks/accuracy.py enough LOG      from how many outlets a correction helps
"""

import sys
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd

import forecast
from forecast.order_model import held_out
from forecast.order_model.halves import split
from forecast.records.city import only_outlet

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
import simulated as cities


def simulated():
    for world in (cities.singles, cities.ratios, cities.baskets, cities.sized_baskets, cities.days):
        print(
            f"{world.__name__}: ±1.96 standard errors held {cities.error_coverage(world, 500):.1%}"
        )
    print(
        "90% ranges held {:.1%} (per order) and {:.1%} (monthly)".format(
            *cities.range_coverage(500)
        )
    )
    print("and {:.1%} (a first year) and {:.1%} (cash)".format(*cities.case_coverage(200)))
    for differ in (1, 0):
        for outlets, chains in ((3, 100), (5, 60), (8, 40), (20, 20), (100, 4)):
            scores = cities.chain_scores(outlets, chains, differ, seed=1)[
                ["mean_absolute_error", "range_held"]
            ]
            print(
                f"\n{chains} chains of {outlets} outlets that {'differ' if differ else 'are alike'}"
            )
            print(
                scores.loc[["copy", "mix_corrected", "mix_and_size_corrected"]]
                .T.round(3)
                .to_string()
            )


def as_target(log, sized):
    """An outlet's mix, and its prices only where the source has none."""
    counts = pd.DataFrame({"item": log.items, "units": np.bincount(log.item, log.units)})
    counts["price"] = np.bincount(log.item, log.net) / counts["units"]
    counts["share"] = counts.pop("units") / log.items_sold
    return counts, log.items_sold / log.orders if sized else None


def forecast_outlet(source, log, sized):
    mix, size = as_target(log, sized)
    mix.loc[mix["item"].isin(source.log.items), "price"] = np.nan
    return forecast.forecast_city(source, {"mix": mix}, items_per_order=size, samples=2).forecasts[
        0
    ]


def pairs(path):
    chain = forecast.check(path)
    outlets = [only_outlet(chain, name) for name in chain.log.outlet.names]
    for sized in (True, False):
        rows = []
        for source, target in list(permutations(outlets, 2))[::5]:
            truth = target.log.net_sales / target.log.orders
            got = forecast_outlet(source, target.log, sized).revenue_per_order
            copied = source.log.net_sales / source.log.orders
            misses = abs(copied / truth - 1), abs(got.estimate / truth - 1)
            rows.append((*misses, got.low <= truth <= got.high, np.log(got.high / got.low) / 2))
        print(
            f"{len(rows):,} pairs, {'mix and items per order' if sized else 'mix alone'}: "
            "copying {:.2%}, forecast {:.2%}, range held {:.1%}, half-width {:.3f}".format(
                *np.mean(rows, axis=0)
            )
        )


def engine(path):
    chain = forecast.check(path)
    quick, (groups, _, half, _) = forecast.backtest(chain).outlets, split(chain.log)
    for method, sized in (("mix", False), ("mix_and_size", True)):
        gaps = []
        for name, row in quick.iterrows():
            own = groups.codes == groups.names.index(name)
            others = replace(chain, log=chain.log.take(~own))
            full = forecast_outlet(others, chain.log.take(own & (half == 0)), sized)
            figures = np.array([full.reweighted, full.revenue_per_order.estimate])
            gaps.append((abs(row[method] / full.reweighted - 1), *abs(figures / row["actual"] - 1)))
        gap, miss, corrected = np.transpose(gaps)
        print(
            f"{method}: {gap.mean():.2%} apart, {gap.max():.2%} at most; the engine misses by "
            f"{miss.mean():.2%}, or {corrected.mean():.2%} once corrected"
        )


def enough(path):
    """Random parts of the chain, with the correction allowed however few the outlets."""
    chain, rng = forecast.check(path), np.random.default_rng(0)
    outlet, held_out.TO_CORRECT = chain.log.outlet, 2
    for count in (3, 5, 9, 20):
        parts = (
            np.isin(outlet.codes, rng.choice(len(outlet.names), count, False)) for _ in range(40)
        )
        scores = pd.DataFrame(
            forecast.backtest(replace(chain, log=chain.log.take(part))).methods[
                "mean_absolute_error"
            ]
            for part in parts
        )
        print(f"{count} outlets:", scores[["mix", "mix_corrected"]].mean().round(3).to_dict())


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    {"simulated": simulated, "pairs": pairs, "engine": engine, "enough": enough}[sys.argv[1]](
        *sys.argv[2:]
    )
