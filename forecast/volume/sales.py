"""The next months of the outlets that exist."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast import progress
from forecast.arrays import Array, ratio
from forecast.model import DAY, Figure, Note, as_date, first_of_month
from forecast.names import counted, listed
from forecast.source.outlets import outlet_number
from forecast.volume.chain import Chain
from forecast.volume.model import Model
from forecast.volume.replay import Replay, Windows, replay
from forecast.volume.rhythm import busy_hours, busy_weekdays, effects, portions


@dataclass(frozen=True, eq=False)
class Ahead:
    """The frames have estimate, low and high; and `orders` where those are counted."""

    measure: str  # net_sales, or orders if there is no money
    period: str
    outlets: pd.DataFrame  # by name: opened, the total, and the same months a year before
    days: pd.DataFrame | None  # a row for each outlet and day
    months: pd.DataFrame
    chain_days: pd.DataFrame | None
    chain_months: pd.DataFrame
    total: Figure
    history: pd.DataFrame  # the chain's whole months
    last_year: float | None  # the chain's last 365 days
    next_year: Figure  # and the next 365
    track_record: pd.DataFrame  # by method: the average miss of days, and of months
    replays: int
    growth: float | None
    season: pd.DataFrame | None  # what each month is worth
    events: pd.DataFrame  # and each holiday or event
    weekdays: pd.DataFrame | None
    hours: pd.DataFrame | None
    portions: pd.DataFrame | None
    notes: tuple[Note, ...]


def forecast_sales(chain: Chain, months: int, wanted: Sequence[str]) -> Ahead:
    progress.doing(f"Learning {chain.name}'s weekdays and seasons")
    measure = "sales" if chain.takings and chain.takings.sales is not None else "orders"
    model = chain.needed(measure)
    history, names = (
        model.history,
        np.array([name or chain.name for name in model.history.outlets], object),
    )
    shown = np.array(
        [outlet_number(chain.name, name, list(names)) for name in wanted] or range(len(names))
    )
    shown = np.array([n for n in dict.fromkeys(shown.tolist()) if not model.closures.shut[n]], int)
    progress.doing("Replaying the forecast from earlier dates")
    tried = replay(history)

    start = history.end
    edges = np.unique(np.append(start, first_of_month(start - 1, np.arange(1, months + 2))))
    end, length = int(edges[-1]), int(edges[-1] - start)
    rates, chance = model.by_day(max(end, start + 365))
    expected = rates * chance
    orders = None
    if measure == "sales" and (counted_by := chain.model("orders")):
        orders = counted_by.by_day(end)[0] * chance[:length] * counted_by.history.known.any(axis=0)

    def figures(kind: str, days: Array) -> dict[str, Array]:
        first, rows = days[:-1] - start, slice(days[-1] - start)
        windows = Windows.of(model, expected[rows], chance[rows], first, days)
        low, high = tried.ranges(kind, windows)
        if kind == "days":  # a day that may be closed may be nothing, and if open is a whole day
            low[:, :-1] *= chance[rows] >= 0.95
            high[:, :-1] /= np.maximum(chance[rows], 0.05)
        found = {"estimate": windows.sales, "low": low, "high": high}
        if orders is not None and days[-1] == end:
            count = np.add.reduceat(orders, first)
            found["orders"] = np.column_stack([count, count.sum(axis=1)])
            found["revenue_per_order"] = ratio(windows.sales, found["orders"], np.nan)
        return found

    def frames(kind: str, days: Array, label: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        found, when = figures(kind, days), days[:-1].astype("datetime64[D]")
        when = when.astype("datetime64[M]").astype("datetime64[D]") if kind == "months" else when
        outlet = pd.Categorical.from_codes(
            np.repeat(np.arange(len(shown)), len(when)), pd.Index(names[shown])
        )
        own = {"outlet": outlet, label: np.tile(when, len(shown))} | {
            n: v[:, shown].T.ravel() for n, v in found.items()
        }
        return pd.DataFrame(own), pd.DataFrame(
            {label: when} | {n: v[:, -1] for n, v in found.items()}
        )

    days = (
        frames("days", np.arange(start, end + 1), "day")
        if history.periods.kind == "day"
        else (None, None)
    )
    by_month, totals = frames("months", edges, "month"), figures("total", edges[[0, -1]])
    year, past = figures("total", np.array([start, start + 365])), _past(chain, measure)
    whole_year = len(past) >= 365 - 7
    opened = [None if np.isnan(day) else as_date(day * DAY) for day in history.opened[shown]]
    outlets = {"opened": opened} | {name: values[0, shown] for name, values in totals.items()}
    outlets |= {
        "next_year": year["estimate"][0, shown],
        "last_year": past[-365:, shown].sum(axis=0) if whole_year else np.nan,
    }
    season, events = effects(model, np.flatnonzero(~model.closures.shut))
    weekly = expected[:, shown].sum(axis=1) if history.periods.kind == "day" else None
    log = chain.source.orders.repriced if chain.source.orders else None
    return Ahead(
        measure="net_sales" if measure == "sales" else measure,
        period=history.periods.kind,
        outlets=pd.DataFrame(outlets, pd.Index(names[shown], name="outlet")),
        days=days[0],
        months=by_month[0],
        chain_days=days[1],
        chain_months=by_month[1],
        total=_chain_figure(totals),
        history=_whole_months(past.sum(axis=1), start),
        last_year=float(past[-365:].sum()) if whole_year else None,
        next_year=_chain_figure(year),
        track_record=tried.methods,
        replays=tried.replays,
        growth=float(np.expm1(model.pattern.growth)) if model.pattern.growth else None,
        season=season,
        events=events,
        weekdays=None if weekly is None else busy_weekdays(weekly[:364], start),
        hours=busy_hours(log, list(wanted)),
        portions=portions(log, list(wanted), weekly[:14], start)
        if weekly is not None and measure == "sales"
        else None,
        notes=(*chain.notes(measure), *_notes(chain, model, tried, names, end)),
    )


def _chain_figure(figures: dict[str, Array]) -> Figure:
    return Figure(*(float(figures[name][0, -1]) for name in ("estimate", "low", "high")))


def _past(chain: Chain, measure: str) -> Array:
    """Days × outlets, as the sales were."""
    takings = chain.source.takings
    assert takings
    lengths = takings.ends - takings.starts
    return np.repeat(np.nan_to_num(getattr(takings, measure)) / lengths[:, None], lengths, axis=0)


def _whole_months(daily: Array, end: int) -> pd.DataFrame:
    days = np.arange(end - len(daily), end)
    starts, month = np.unique(first_of_month(days), return_inverse=True)
    whole = np.bincount(month) == first_of_month(starts, 1) - starts
    table = pd.DataFrame(
        {"month": starts.astype("datetime64[D]"), "actual": np.bincount(month, daily)}
    )
    return table[whole].reset_index(drop=True)


def _notes(chain: Chain, model: Model, tried: Replay, names: Array, end: int) -> list[Note]:
    history, notes = model.history, []
    if not model.pattern.season_known:
        span = counted((history.end - history.periods.edges[0]) / 7, "week")
        notes.append(
            Note(
                f"With {span} of sales, the season is unknown, and the ranges are wider for it.",
                True,
            )
        )
    if model.closures.shut.any():
        notes.append(
            Note(f"Taken as shut, and so not forecast: {listed(names[model.closures.shut])}.", True)
        )
    if (young := history.opened > history.end - 180).any():
        notes.append(
            Note(f"Still settling after opening, which is allowed for: {listed(names[young])}.")
        )
    if not chain.calendar.country and history.periods.kind == "day":
        notes.append(Note("Festivals that move, such as Diwali, Eid and Easter, need --country."))
    if not tried.replays:
        notes.append(
            Note("There is too little history to replay, so the ranges are a rule of thumb.", True)
        )
    ahead = history.periods.between(history.end, end).special
    if unseen := [
        e.name
        for e in chain.calendar.events
        if e.name in ahead and e.name not in model.pattern.special
    ]:
        text = (
            f"Never seen in the past sales, and so given no effect: "
            f"{listed(dict.fromkeys(unseen))}."
        )
        notes.append(Note(text, True))
    return notes
