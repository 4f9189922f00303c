"""What the public functions return."""

import pandas as pd

from forecast.evaluate.orders import Ladder
from forecast.finance.budget import Standing
from forecast.finance.outlook import Outlook
from forecast.frozen import frozen
from forecast.order_model.source.source import Source
from forecast.records.basics import Figure, Note, Setting, Tabulated
from forecast.records.city import City
from forecast.sales_model.ahead import Ahead
from forecast.sales_model.new_outlet.volume import Volume
from forecast.textbook.comparison import Comparison


@frozen
class CityForecast(Tabulated):
    target: City
    scenario: str  # "" for the plan as it stands
    currency: str
    outlook: Outlook
    volume: Volume
    standard_error: float  # the log's sampling noise alone
    reweighted: float  # revenue per order before the learned correction and a pilot's prices
    items_per_order: float | None
    size_from: str  # "plan", "pilot" or "mix"
    pilot_revenue_per_order: float | None
    known: str  # what had been observed of it, in words
    held_out_miss: float | None  # of revenue per order at the source's outlets, knowing as much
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
    comparison: Comparison | None
    scenarios: tuple["CityForecast", ...] = ()
    notes: tuple[Note, ...] = ()

    @property
    def city(self) -> str:
        return self.target.name

    @property
    def title(self) -> str:
        return f"{self.target.title}: {self.scenario}" if self.scenario else self.target.title

    @property
    def revenue_per_order(self) -> Figure | None:
        """None if the source counts no orders."""
        return self.outlook.revenue_per_order

    @property
    def monthly_revenue(self) -> Figure | None:
        return self.outlook.monthly_revenue

    @property
    def correction(self) -> float:
        return (self.outlook.value("revenue_per_order") or 0) / self.reweighted

    @property
    def mix(self) -> dict[str, float] | None:
        return (
            dict(zip(self.items["item"], self.items["share"], strict=True))
            if self.items_per_order
            else None
        )

    def summary(self) -> pd.DataFrame:
        """Each figure that the inputs give, with its 90% range."""
        figures = {name: vars(f) for name, f in vars(self.outlook).items() if isinstance(f, Figure)}
        return pd.DataFrame(figures).T.rename_axis("figure")


@frozen
class Backtest(Tabulated, Ladder):
    """`outlets` and `methods` are of revenue per order, and empty if there are no orders to try."""

    source: Source
    sales: pd.DataFrame | None = None  # by method: the average miss of days, and of months
    volume: pd.DataFrame | None = None  # of an outlet's monthly sales, by what is known of it
    openings: pd.DataFrame | None = None  # by weeks of trading

    def summary(self) -> pd.DataFrame:
        parts = (self.methods, self.volume, self.sales, self.openings)
        return next(part for part in parts if part is not None and len(part))


@frozen
class Forecast(Tabulated):
    source: Source
    forecasts: tuple[CityForecast, ...]
    track_record: Backtest | None
    notes: tuple[Note, ...]  # about the source, and the run as a whole
    currency: str
    seed: int

    @property
    def cases(self) -> list[CityForecast]:
        """Every target, each followed by its scenarios."""
        return [case for city in self.forecasts for case in (city, *city.scenarios)]

    def summary(self) -> pd.DataFrame:
        return pd.concat({case.title: case.summary() for case in self.cases}, names=["city"])


@frozen
class SalesForecast(Tabulated, Ahead):
    source: Source
    track_record: pd.DataFrame  # by method: the average miss of days, and of months
    replays: int
    decided: dict[str, Setting]
    without_decisions: Figure | None  # the next twelve months
    budget: Standing | None

    def summary(self) -> pd.DataFrame:
        """The chain's months."""
        return self.chain_months.set_index("month")
