"""The next months of the outlets that exist."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date

import numpy as np
import pandas as pd

from forecast.arrays import Array, ratio
from forecast.engine.draws import ends
from forecast.engine.variances import Z90
from forecast.frozen import frozen
from forecast.names import counted, listed
from forecast.records.basics import ENDS, Figure, Note, Setting, warning
from forecast.records.city import outlet_number
from forecast.records.days import (
    WHOLE_WEEKS,
    YEAR,
    date_of,
    first_of_month,
    month_edges,
    sums_between,
)
from forecast.records.log import Log
from forecast.records.tables import CLOSED
from forecast.records.takings import Takings, gaps
from forecast.sales_model.calendar import day_of_year
from forecast.sales_model.chain import Chain
from forecast.sales_model.history import MOST_DAYS
from forecast.sales_model.model import Model
from forecast.sales_model.paths import Paths
from forecast.sales_model.rhythm import (
    busy_hours,
    busy_weekdays,
    event_table,
    portions,
    season_table,
)
from forecast.settings import USUAL_ELASTICITY, value_of

YOUNG = 180  # days, for which an outlet is said to be settling
LONG_BREAK = 45  # days; longer than one month's missing total
PORTION_DAYS = 14


@frozen
class Ahead:
    """The frames have estimate, low and high; and `orders` where those are counted."""

    measure: str  # net_sales, or orders if there is no money
    period: str
    start: date  # the first day forecast
    outlets: pd.DataFrame  # by name: opened, the total, and the last and next twelve months
    days: pd.DataFrame | None  # a row for each outlet and day
    months: pd.DataFrame
    chain_days: pd.DataFrame | None
    chain_months: pd.DataFrame
    total: Figure
    history: pd.DataFrame  # the chain's whole months
    outlet_history: pd.DataFrame  # outlets × months, of which the last may be a part
    year_months: pd.DataFrame  # the chain's next 365 days, by month
    last_year: float | None  # the chain's last 365 days
    next_year: Figure  # and the next 365
    growth: float  # in those, at the same outlets
    season: pd.DataFrame | None  # what each month is worth
    events: pd.DataFrame  # and each holiday or event
    weekdays: pd.DataFrame | None
    hours: pd.DataFrame | None
    portions: pd.DataFrame | None
    notes: tuple[Note, ...]


@frozen
class Expected:
    """A chain's paths, under any decisions."""

    sales: Paths
    orders: Paths | None  # if they are counted beside the money
    growth: Array  # days × outlets, on the log scale

    @classmethod
    def of(cls, chain: Chain, decided: Mapping[str, Setting]) -> "Expected":
        sales, growth = chain.sales, chain.growth
        assert chain.model
        orders = None if sales is chain.model.paths else chain.model.paths
        trade = np.ones((1, 1))
        if stated := decided.get("growth"):
            years = (np.arange(len(growth))[:, None] + 0.5) / YEAR
            own, growth = growth, np.broadcast_to(np.log1p(stated.value) * years, growth.shape)
            trade = np.exp(growth - own)
        elasticity = decided.get("elasticity", USUAL_ELASTICITY)
        price = 1 + value_of(decided, "price_change")
        trade = trade * price**elasticity.value
        unsure = abs(np.log(price)) * (elasticity.high - elasticity.low) / (2 * Z90)
        if chain.takings and chain.takings.sales is None:
            price = 1
        return cls(sales.scaled(trade * price, unsure), orders and orders.scaled(trade), growth)

    def year(self) -> Figure:
        return self.sales.total(month_edges(self.sales.start, self.sales.start + YEAR))


def ahead(
    chain: Chain,
    expected: Expected,
    end: int,
    wanted: Sequence[str],
    actual: Takings,
    log: Log | None,
) -> Ahead:
    """`actual` has the sales as they were, and `log` any orders at today's prices."""
    model, sales = chain.model, expected.sales
    assert model
    names = np.array([name or chain.name for name in model.history.outlets], object)
    picked = [outlet_number(chain.name, name, list(names)) for name in wanted] or range(len(names))
    shown = np.array([n for n in dict.fromkeys(picked) if not model.open_days.shut[n]], int)
    start, is_daily = sales.start, model.history.is_daily
    edges, every_day = month_edges(start, end), np.arange(start, end + 1)

    def figures(three: Iterable[Array], edges: Array, summed: bool = False) -> dict[str, Array]:
        found = {name: values[: len(edges) - 1] for name, values in zip(ENDS, three, strict=True)}
        if expected.orders:
            orders = expected.orders.sums(edges)
            found["orders"] = orders.sum(axis=1) if summed else orders
            found["revenue_per_order"] = ratio(found["estimate"], found["orders"], np.nan)
        return found

    def by_outlet(label: str, when: Array, found: dict[str, Array]) -> pd.DataFrame:
        codes = np.repeat(np.arange(len(shown)), len(when))
        outlet = pd.Categorical.from_codes(codes, pd.Index(names[shown]))
        columns = {"outlet": outlet, label: np.tile(when, len(shown))}
        columns |= {name: values[:, shown].T.ravel() for name, values in found.items()}
        return pd.DataFrame(columns, copy=False)

    def of_chain(edges: Array) -> pd.DataFrame:
        joint = (sales.sums(edges).sum(axis=1), *ends(sales.draw(edges, 0)))
        return pd.DataFrame({"month": _months(edges)} | figures(joint, edges, True))

    days = chain_days = None
    if is_daily:
        dates = every_day[:-1].astype("datetime64[D]")
        days = by_outlet("day", dates, figures(sales.days(), every_day))
        chain_days = pd.DataFrame({"day": dates} | figures(sales.chain_days(), every_day, True))
    year, whole = month_edges(start, start + YEAR), edges[[0, -1]]
    past = _past(actual, model.history.outlets, start)
    last_year = np.nansum(past[-YEAR:], axis=0) if len(past) >= YEAR - 7 else None
    next_year, low, high = (own[0] for own in sales.ranges(year[[0, -1]]))
    past_edges = month_edges(start - len(past), start)
    past_months = sums_between(np.nan_to_num(past), past_edges - past_edges[0])
    outlets = {
        "opened": [None if np.isnan(day) else date_of(day) for day in model.history.opened[shown]],
        **{name: own[0, shown] for name, own in figures(sales.ranges(whole), whole).items()},
        "next_year": next_year[shown],
        "next_year_low": low[shown],
        "next_year_high": high[shown],
        "last_year": np.nan if last_year is None else last_year[shown],
    }
    daily, has_money = sales.central[:WHOLE_WEEKS, shown].sum(axis=1), actual.sales is not None
    gains = np.expm1(expected.growth[YEAR] - expected.growth[0])
    return Ahead(
        measure="net_sales" if has_money else "orders",
        period=chain.period,
        start=date_of(start),
        outlets=pd.DataFrame(outlets, pd.Index(names[shown], name="outlet")),
        days=days,
        months=by_outlet("month", _months(edges), figures(sales.ranges(edges), edges)),
        chain_days=chain_days,
        chain_months=of_chain(edges),
        total=sales.total(edges),
        history=_whole_months(past_edges, past_months.sum(axis=1)),
        outlet_history=pd.DataFrame(past_months.T[shown], names[shown], _months(past_edges)),
        year_months=of_chain(year),
        last_year=None if last_year is None else float(last_year.sum()),
        next_year=expected.year(),
        growth=float(ratio(gains @ next_year, next_year.sum())),
        season=season_table(model),
        events=event_table(model),
        weekdays=busy_weekdays(daily, start) if is_daily else None,
        hours=busy_hours(log, list(wanted)),
        portions=portions(log, list(wanted), daily[:PORTION_DAYS], start) if is_daily else None,
        notes=(*chain.notes, *_notes(chain, model, names, end)),
    )


def _months(edges: Array) -> Array:
    return first_of_month(edges[:-1]).astype("datetime64[D]")


def _past(actual: Takings, outlets: Sequence[str], end: int) -> Array:
    """Days × outlets, as the sales were. NaN is a day with no record."""
    actual = actual.among(outlets)
    return actual.by_day(actual.amounts, max(actual.start, end - MOST_DAYS), end)


def _whole_months(edges: Array, sums: Array) -> pd.DataFrame:
    whole = (edges[:-1] == first_of_month(edges[:-1])) & (edges[1:] == first_of_month(edges[1:]))
    return pd.DataFrame({"month": edges[:-1][whole].astype("datetime64[D]"), "actual": sums[whole]})


def _unexplained_gap(model: Model) -> Array:
    """The last year's longest run of days with no sales anywhere, unless it is a known closure."""
    past = model.history
    lengths = gaps(past.traded.sum(axis=1, keepdims=True) > 0)[:, 0]
    is_listed = past.calendar.at_outlets(CLOSED, past.days, past.outlets).any(axis=1)
    is_yearly = model.open_days.yearly[day_of_year(past.days)].any(axis=1)
    is_long = np.isfinite(lengths) & (lengths >= LONG_BREAK) & (past.days >= past.end - YEAR)
    gap = is_long & ~is_listed & ~is_yearly
    return gap & (lengths == lengths[gap].max(initial=0))


def _notes(chain: Chain, model: Model, names: Array, end: int) -> Iterator[Note]:
    past, calendar = model.history, chain.calendar
    if not model.knows_season:
        weeks = counted((past.end - past.start) / 7, "week")
        yield warning(
            f"With {weeks} of sales, the season is unknown, and the ranges are wider for it."
        )
    if model.open_days.shut.any():
        yield warning(f"Taken as shut, and so not forecast: {listed(names[model.open_days.shut])}.")
    if (gap := _unexplained_gap(model)).any():
        first, last = (date_of(day) for day in past.days[gap][[0, -1]])
        yield warning(
            f"There are no sales from {first} to {last}, which is not expected again. If you close "
            "then every year, give the next dates as a closed event."
        )
    if (young := past.opened > past.end - YOUNG).any():
        yield Note(f"Still settling after opening, which is allowed for: {listed(names[young])}.")
    if not calendar.country and past.is_daily:
        yield Note("Festivals that move, such as Diwali, Eid and Easter, need --country.")
    yield from calendar.notes(past.start, past.end, end)
