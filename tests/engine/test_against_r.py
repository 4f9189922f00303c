"""The expected values come from tests/r/survey.R."""

from pathlib import Path

import pandas as pd
from pytest import approx

import forecast

R = Path(__file__).parent / "r"
EXPECTED = pd.read_csv(R / "expected.csv", index_col="case")
MIX = {"mix": pd.DataFrame({"item": list("abcd"), "share": [0.25, 0.25, 0.2, 0.3]})}
SINGLES = pd.read_csv(R / "singles.csv")


def agrees(case, source, target, error_within=1e-5, **options):
    (city,) = forecast.forecast_city(source, target, **options).forecasts
    assert city.revenue_per_order.estimate == approx(EXPECTED.estimate[case], rel=1e-8)
    assert city.effective_orders == approx(EXPECTED.effective[case], rel=1e-7)
    assert city.standard_error == approx(EXPECTED.error[case], rel=error_within)


def test_post_stratification():
    agrees("post-stratified", SINGLES.drop(columns="date"), MIX)


def test_post_stratification_with_days_as_clusters():
    agrees("post-stratified by day", SINGLES, MIX)


def test_items_with_channels_agree_with_rake():
    channels = pd.DataFrame({"channel": ["delivery"], "share": [0.5]})
    # rake's own error takes out one margin after the other, which only approximates the joint fit.
    agrees("raked", SINGLES.drop(columns="date"), MIX | {"mix-channel": channels}, 0.03)


def test_baskets_agree_with_calibrate():
    agrees("calibrated from its own weights", R / "baskets.csv", MIX, items_per_order=3)
    # From equal weights, survey's residuals are of an unweighted regression: near ours, not equal.
    agrees("calibrated", R / "baskets.csv", MIX, 0.15, items_per_order=3)
