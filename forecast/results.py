"""What a forecast returns."""

from dataclasses import dataclass

import pandas as pd

from forecast.comparison import Comparison
from forecast.model import City, Figure, Note
from forecast.outlook import Outlook
from forecast.source import Source
from forecast.track_record import Backtest


@dataclass(frozen=True, eq=False)
class CityForecast:
    target: City
    outlook: Outlook
    standard_error: float  # the log's sampling noise alone
    reweighted: float  # revenue per order before the learned correction
    items_per_order: float
    size_from: str  # "plan", "pilot" or "mix"
    effective_orders: float
    largest_weight: float  # one order's share of all the weight
    unseen_share: float
    misfit: float
    allowance: float  # for one place differing from another: a 90% half-width of the log
    allowance_from: str  # "plan", "measured", "blended" or "rule of thumb"
    bridge: dict[str, float]  # the steps from the source's revenue per order to this one
    items: pd.DataFrame
    splits: pd.DataFrame  # channels and dayparts
    order_values: pd.DataFrame
    analogues: pd.DataFrame | None
    comparison: Comparison
    notes: tuple[Note, ...]

    @property
    def city(self) -> str:
        return self.target.name

    @property
    def revenue_per_order(self) -> Figure:
        return self.outlook.revenue_per_order

    @property
    def monthly_revenue(self) -> Figure | None:
        return self.outlook.monthly_revenue

    @property
    def correction(self) -> float:
        return self.revenue_per_order.estimate / self.reweighted

    @property
    def is_corrected(self) -> bool:
        """Whether the learned correction is large enough to show."""
        return abs(self.correction - 1) >= 5e-5

    @property
    def mix(self) -> dict[str, float]:
        return dict(zip(self.items["item"], self.items["share"], strict=True))


@dataclass(frozen=True, eq=False)
class Forecast:
    source: Source
    forecasts: tuple[CityForecast, ...]
    track_record: Backtest | None
    notes: tuple[Note, ...]  # about the source, and the run as a whole
    currency: str
    seed: int
