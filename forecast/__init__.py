"""Forecast a new city's revenue from the orders of one you already have."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from forecast.api import backtest, check, forecast_city, init_city, order_weights
    from forecast.engine.sampling import (
        Discrete,
        Distribution,
        Estimate,
        Normal,
        Uniform,
        importance_sampling,
        monte_carlo,
        self_normalised,
    )
    from forecast.model import City, Figure, InputError, Note
    from forecast.report.csv_files import write_columns, write_left_out
    from forecast.report.workbooks import write_report
    from forecast.results import CityForecast, Forecast
    from forecast.track_record import Backtest
    from forecast.variance import VarianceExperiment, variance_experiment

__version__ = "1.0.0"
__all__ = [
    "Backtest",
    "City",
    "CityForecast",
    "Discrete",
    "Distribution",
    "Estimate",
    "Figure",
    "Forecast",
    "InputError",
    "Normal",
    "Note",
    "Uniform",
    "VarianceExperiment",
    "backtest",
    "check",
    "forecast_city",
    "importance_sampling",
    "init_city",
    "monte_carlo",
    "order_weights",
    "self_normalised",
    "variance_experiment",
    "write_columns",
    "write_left_out",
    "write_report",
]
_HOMES = (
    "model",
    "engine.sampling",
    "variance",
    "api",
    "results",
    "track_record",
    "report.csv_files",
    "report.workbooks",
)


def __getattr__(name: str) -> Any:
    """The public names load on first use, so that `forecast --help` need not wait for pandas."""
    for home in _HOMES if name in __all__ else ():
        if hasattr(module := import_module(f"forecast.{home}"), name):
            return getattr(module, name)
    raise AttributeError(f"module 'forecast' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
