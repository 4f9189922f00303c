"""Quick, seeded versions of the simulations. Bounds are three binomial deviations wide."""

import pytest
import simulated


@pytest.mark.parametrize(
    "world",
    [
        simulated.singles,
        simulated.ratios,
        simulated.baskets,
        simulated.sized_baskets,
        simulated.days,
    ],
)
def test_standard_errors_cover_the_truth(world):
    assert 0.9 <= simulated.error_coverage(world, 200) <= 0.995


def test_ranges_hold_nine_times_in_ten():
    for held in simulated.range_coverage(200):
        assert 0.84 <= held <= 0.96


@pytest.mark.parametrize(("outlets", "chains"), [(3, 40), (8, 20), (20, 8), (100, 2)])
def test_measured_ranges_hold_on_simulated_chains(outlets, chains):
    held = simulated.chain_scores(outlets, chains, differ=1)["range_held"]
    assert held["mix_corrected"] >= 0.85
    assert held["mix_and_size_corrected"] >= 0.85


@pytest.mark.parametrize(("outlets", "chains"), [(3, 3), (8, 12), (20, 4), (100, 1)])
def test_correction_costs_little_where_outlets_do_not_differ(outlets, chains):
    error = simulated.chain_scores(outlets, chains, differ=0)["mean_absolute_error"]
    assert error["mix_corrected"] <= error["mix"] + 0.005
    assert error["mix_and_size_corrected"] <= error["mix_and_size"] + 0.005
