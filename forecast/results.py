"""What a forecast returns."""

from dataclasses import dataclass

import pandas as pd

from forecast.model import City, Figure, Note, Tabulated
from forecast.per_order.ladder import Ladder
from forecast.plan.outlook import Outlook
from forecast.source.source import Source
from forecast.textbook.comparison import Comparison


@dataclass(frozen=True, eq=False, repr=False)
class CityForecast(Tabulated):
    target: City
    currency: str
    outlook: Outlook
    known: str  # what had been observed of it, in words
    held_out_miss: float | None  # of revenue per order at the source's outlets, knowing as much
    standard_error: float  # the log's sampling noise alone
    reweighted: float  # revenue per order before the learned correction
    items_per_order: float
    size_from: str  # "plan", "pilot" or "mix"
    effective_orders: float | None
    largest_weight: float | None  # one order's share of all the weight
    unseen_share: float
    misfit: float
    allowance: float  # for one place differing from another: a 90% half-width of the log
    allowance_from: str  # "plan", "measured", "blended" or "rule of thumb"
    bridge: dict[str, float]  # the steps from the source's revenue per order to this one
    items: pd.DataFrame
    splits: pd.DataFrame  # channels and dayparts
    order_values: pd.DataFrame | None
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

    def summary(self) -> pd.DataFrame:
        """Each figure that the inputs give, with its 90% range."""
        figures = {name: vars(f) for name, f in vars(self.outlook).items() if isinstance(f, Figure)}
        return pd.DataFrame(figures).T.rename_axis("figure")


@dataclass(frozen=True, eq=False, repr=False)
class Backtest(Tabulated, Ladder):
    source: Source

    def summary(self) -> pd.DataFrame:
        return self.methods


@dataclass(frozen=True, eq=False, repr=False)
class Forecast(Tabulated):
    source: Source
    forecasts: tuple[CityForecast, ...]
    track_record: Backtest | None
    notes: tuple[Note, ...]  # about the source, and the run as a whole
    currency: str
    seed: int

    def summary(self) -> pd.DataFrame:
        return pd.concat({city.city: city.summary() for city in self.forecasts}, names=["city"])
