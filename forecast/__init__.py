"""Forecast a new city's revenue from the orders of one you already have."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from forecast.api.arguments import ReadOptions
    from forecast.api.functions import (
        backtest,
        check,
        forecast_city,
        forecast_sales,
        init_city,
        order_weights,
        read_city,
    )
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
    from forecast.finance.outlook import Outlook
    from forecast.order_model.source.source import Source
    from forecast.records.account import Account
    from forecast.records.basics import InputError, Note
    from forecast.records.city import City
    from forecast.records.log import Log
    from forecast.records.takings import Takings
    from forecast.report.csv_files import write_columns, write_left_out
    from forecast.report.reports import write_report
    from forecast.report.xlsx.budget import write_budget
    from forecast.results import Backtest, CityForecast, Forecast, SalesForecast
    from forecast.sales_model.new_outlet.volume import Volume
    from forecast.textbook.variance import VarianceExperiment, variance_experiment

__version__ = "1.0.0"
__all__ = [
    "Account",
    "Backtest",
    "City",
    "CityForecast",
    "Discrete",
    "Distribution",
    "Estimate",
    "Figure",
    "Forecast",
    "InputError",
    "Log",
    "Normal",
    "Note",
    "Outlook",
    "ReadOptions",
    "SalesForecast",
    "Source",
    "Takings",
    "Uniform",
    "VarianceExperiment",
    "Volume",
    "backtest",
    "check",
    "forecast_city",
    "forecast_sales",
    "importance_sampling",
    "init_city",
    "monte_carlo",
    "order_weights",
    "read_city",
    "self_normalised",
    "variance_experiment",
    "write_budget",
    "write_columns",
    "write_left_out",
    "write_report",
]
_HOMES = (
    "records.basics",
    "records.account",
    "records.log",
    "records.takings",
    "records.city",
    "engine.sampling",
    "textbook.variance",
    "api.functions",
    "results",
    "sales_model.new_outlet.volume",
    "finance.outlook",
    "report.xlsx.budget",
    "report.csv_files",
    "report.reports",
)


if not TYPE_CHECKING:  # or a type checker would take any misspelt name

    def __getattr__(name: str) -> object:
        """Public names load on first use, so that `forecast --help` need not wait for pandas."""
        for home in _HOMES if name in __all__ else ():
            if hasattr(module := import_module(f"forecast.{home}"), name):
                return getattr(module, name)
        raise AttributeError(f"module 'forecast' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
