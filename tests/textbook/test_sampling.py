import numpy as np
import openpyxl
import pytest
from conftest import as_json, refused, run
from pytest import approx

from forecast import Discrete, Normal, Uniform, importance_sampling, monte_carlo, self_normalised

PRICES = np.array([80, 120, 180, 250])
MYSORE, BANGALORE = Discrete([0.4, 0.3, 0.15, 0.15]), Discrete([0.1, 0.15, 0.3, 0.45])


def test_reference_variances():
    for result, variance in [
        (monte_carlo(PRICES.take, BANGALORE, 400_000), 3588.75),
        (importance_sampling(PRICES.take, BANGALORE, MYSORE, 400_000), 67998.75),
        (self_normalised(PRICES.take, BANGALORE, MYSORE, 400_000), 5267.81),
    ]:
        assert result.estimate == approx(192.5, abs=4 * result.standard_error)
        assert result.variance == approx(variance, rel=0.015)


def test_a_far_tail():
    result = importance_sampling(lambda x: x > 6, Normal(0, 1), Normal(6, 1), 100_000)
    assert result.estimate == approx(9.8659e-10, rel=0.03)


def test_self_normalised_needs_no_constant_however_small():
    class Tiny(Normal):
        def log_density(self, x):
            return super().log_density(x) - 5000

    assert self_normalised(np.square, Tiny(0, 1), Normal(0, 2), 100_000).estimate == approx(
        1, abs=0.02
    )


def test_the_function_need_not_be_defined_outside_the_target():
    result = importance_sampling(np.sqrt, Uniform(0, 1), Normal(0.5, 1), 200_000)
    assert result.estimate == approx(2 / 3, abs=0.01)


def test_seeds():
    draws = [monte_carlo(np.abs, Normal(0, 1), 10, seed).estimate for seed in (1, 1, 2)]
    assert draws[0] == draws[1] != draws[2]


def test_variance_experiment():
    result = as_json("variance")
    assert [row["samples"] for row in result["rows"]] == [1, 5, 10, 100, 1000]
    assert result["exact_variance"] == approx(
        {"monte_carlo": 4.0001, "importance": 0.35767}, rel=2e-5
    )
    for row in result["rows"]:
        for method, variance in (("monte_carlo", 4.0001), ("importance", 0.35767)):
            assert row[method]["variance"] == approx(variance / row["samples"], rel=0.08)
            assert row[method]["mean"] == approx(
                1, abs=4 * (variance / row["samples"] / 1e4) ** 0.5
            )
    assert not result["poor_proposal"]


def test_poor_proposals_are_called_poor():
    result = as_json("variance --proposal normal:9,1 --samples 5 10 --experiments 100")
    assert [row["samples"] for row in result["rows"]] == [5, 10]
    assert result["exact_variance"]["importance"] == approx(4e8, rel=0.15)
    for proposal in ("normal:9,1", "uniform:4,6", "normal:500,0.01"):
        assert "poor" in run(f"variance --proposal {proposal} --samples 3 --out v.xlsx").stdout


def test_variance_workbook_has_three_charts():
    run("variance --experiments 50 --out v.xlsx")
    assert sum(len(sheet._charts) for sheet in openpyxl.load_workbook("v.xlsx")) == 3


@pytest.mark.parametrize(
    "option", ["--proposal normal:5,0", "--proposal cauchy", "--samples 0", "--samples 99999999999"]
)
def test_bad_experiments(option):
    assert refused(f"variance {option}").startswith("Error: ")
