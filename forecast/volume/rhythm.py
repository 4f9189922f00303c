"""For those who run an outlet: busy weekdays and hours, portions, and what a day is worth."""

from dataclasses import replace

import numpy as np
import pandas as pd

from forecast.arrays import Array, ratio
from forecast.model import DAY, Log
from forecast.names import key
from forecast.volume.calendar import WEEKDAYS, weekday
from forecast.volume.model import Model
from forecast.volume.periods import EVE, HOLIDAY

LATELY = 84  # days of the log, from which hours and portions are taken
LIKE_ANY_DAY = 20  # units of an item, after which its own weekdays count for half


def busy_weekdays(daily: Array, start: int) -> pd.DataFrame:
    day = weekday(start + np.arange(len(daily)))
    average = ratio(np.bincount(day, daily, 7), np.bincount(day, minlength=7))
    return pd.DataFrame(
        {"weekday": WEEKDAYS, "average": average, "share": ratio(average, average.sum())}
    )


def _lately(log: Log, outlets: list[str]) -> Log:
    assert log.day is not None
    kept = log.day > log.day.max() - LATELY
    if outlets and log.outlet:
        own = (
            kept
            & np.isin(list(map(key, log.outlet.names)), list(map(key, outlets)))[log.outlet.codes]
        )
        kept = own if own.any() else kept
    return log.take(kept)


def busy_hours(log: Log | None, outlets: list[str]) -> pd.DataFrame | None:
    if not log or log.time is None or log.day is None or not log.has_hours:
        return None
    log = _lately(log, outlets)
    assert log.time is not None
    hour = (log.time % DAY // 3600 - 4) % 24  # from the start of the business day
    table = {
        "orders": np.bincount(hour, log.sizes > 0, 24),
        "sales": np.bincount(hour, log.values, 24),
    }
    used = np.flatnonzero(table["orders"] > 0.001 * log.orders)
    shares = pd.DataFrame(
        {"hour": (np.arange(24) + 4) % 24} | {n: ratio(v, v.sum()) for n, v in table.items()}
    )
    return shares.iloc[used[0] : used[-1] + 1].reset_index(drop=True)


def portions(log: Log | None, outlets: list[str], sales: Array, start: int) -> pd.DataFrame | None:
    """Items × days: each day's forecast sales, in the units that lately went with that weekday."""
    if not log or log.day is None or not log.itemised:
        return None
    log = _lately(log, outlets)
    assert log.day is not None
    day, items = weekday(log.day.astype(np.int64)), len(log.items)
    units = np.bincount(log.on_lines(day) * items + log.item, log.units, 7 * items).reshape(
        7, items
    )
    usual = np.outer(np.bincount(day, log.values, 7), ratio(units.sum(axis=0), log.net.sum()))
    per_sale = (
        ratio(units.sum(axis=0), log.net.sum()) * (units + LIKE_ANY_DAY) / (usual + LIKE_ANY_DAY)
    )
    days = start + np.arange(len(sales))
    table = pd.DataFrame(
        (per_sale[weekday(days)] * sales[:, None]).T,
        pd.Index(log.items, name="item"),
        days.astype("datetime64[D]"),
    )
    return table.iloc[
        np.argsort(-units.sum(axis=0), kind="stable")[: np.count_nonzero(units.any(axis=0))]
    ]


def effects(model: Model, outlets: Array) -> tuple[pd.DataFrame | None, pd.DataFrame]:
    """What each month, and each holiday or event, adds to a day's sales."""
    outlets = outlets if len(outlets) else np.arange(len(model.usual))
    pattern, closures = model.pattern.shared(outlets), model.closures.shared(outlets)
    end, periods = model.history.end, model.history.periods
    year = periods.between(end, end + 365)
    daily = np.exp(year.by_day(pattern.season[year.season, 0], end, end + 365))
    month = (
        np.arange(end, end + 365).astype("datetime64[D]").astype("datetime64[M]").astype(int)
    ) % 12
    season = pd.DataFrame(
        {
            "month": np.arange(12) + 1,
            "effect": np.bincount(month, daily) / np.bincount(month) / daily.mean() - 1,
        }
    )

    # A holiday's effect includes that of any holiday, and the season on its date, but no event's.
    holidays = {
        name: v
        for name, v in pattern.special.items()
        if name not in periods.special or periods.special[name].is_holiday
    }
    plain = replace(pattern, special=holidays).on(periods)[:, 0]
    plain -= pattern.weekdays[periods.weekday, 0] + pattern.month_days[periods.month_day, 0]
    rows = []
    for name, own in periods.special.items():
        if name not in (HOLIDAY, EVE) and (name in pattern.special or name in closures.special):
            effect = pattern.special.get(name, np.zeros(1))[0]
            near = np.convolve(own.when, np.ones(29))[14:-14] > 0
            if own.is_holiday and periods.kind == "day" and (near & ~own.when).any():
                effect = np.mean(plain[own.when]) - np.median(plain[near & ~own.when])
            is_closed = closures.special.get(name, np.ones(1))[0] < 0.5
            rows.append((name, -1.0 if is_closed else float(np.expm1(effect)), int(own.when.sum())))
    events = pd.DataFrame(
        sorted(rows, key=lambda row: -row[1]), columns=["name", "effect", "times_seen"]
    )
    return season if pattern.season_known else None, events
