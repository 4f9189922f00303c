"""The Gaussian process gives what statsmodels' Kalman filter gives for the same model."""

import numpy as np
import pytest
from pytest import approx
from statsmodels.tsa.statespace.mlemodel import MLEModel

from forecast.engine.process import QUICK_WEEKS, SLOW_WEEKS, Process, Runs, Series, Term

WEEKS, AHEAD = 60, 10
WALK, SLOW, QUICK, NOISE = 0.02, 0.05, 0.03, 0.04


def kalman(values):
    """The mean and variance of each week ahead, for a random walk and two kinds of swing."""
    model = MLEModel(np.append(values, np.full(AHEAD, np.nan)), k_states=3, k_posdef=3)
    kept = np.array([1, np.exp(-1 / SLOW_WEEKS), np.exp(-1 / QUICK_WEEKS)])
    model["design"], model["obs_cov"] = np.ones((1, 3)), [[NOISE**2]]
    model["transition"], model["selection"] = np.diag(kept), np.eye(3)
    model["state_cov"] = np.diag([WALK**2, *(np.array([SLOW, QUICK]) ** 2 * (1 - kept[1:] ** 2))])
    model.ssm.initialize_known(np.zeros(3), np.diag([100, SLOW**2, QUICK**2]))
    found = model.ssm.filter()
    return found.forecasts[0, WEEKS:], found.forecasts_error_cov[0, 0, WEEKS:] - NOISE**2


@pytest.mark.parametrize("missing", [(), (3, 4, 5, 30, 58)])
def test_the_forecast_and_its_variance(missing):
    rng = np.random.default_rng(len(missing))
    values = 1 + np.cumsum(rng.normal(0, 0.03, WEEKS)) + rng.normal(0, NOISE, WEEKS)
    values[list(missing)] = np.nan
    first, seen = 7 * np.arange(WEEKS + AHEAD), np.flatnonzero(~np.isnan(values))
    process = Process(
        Runs(first, first + 7, WEEKS, 7 * WEEKS), np.array([WALK, 0, SLOW, QUICK, 0, 0, 0, 1])
    )
    level = Term("level", np.ones(len(first)), 100)
    series = Series(seen, values[seen], np.full(len(seen), NOISE**2), [level])
    found = process.posterior(series, process.precision(series))
    mean, variance = kalman(values)
    assert found.mean[WEEKS:] == approx(mean, abs=1e-4)
    # Our walk stands still at today, and so takes one more step from last week to next.
    assert found.covariance.diagonal() == approx(variance + WALK**2, rel=1e-3)


def test_a_total_over_two_weeks_is_an_observation_of_their_mean():
    first = np.array([0, 7, 0, 14])
    kernels = Runs(first, np.array([7, 14, 14, 21]), 3, 14).kernels
    assert kernels[:, 2, 3] == approx((kernels[:, 0, 3] + kernels[:, 1, 3]) / 2)
    assert kernels[:, 2, 2] == approx(kernels[:, :2, :2].mean(axis=(1, 2)))
