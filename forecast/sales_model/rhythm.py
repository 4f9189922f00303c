"""For those who run an outlet: busy weekdays and hours, portions, and what a day is worth."""

from dataclasses import replace

import numpy as np
import pandas as pd

from forecast.arrays import Array, ratio
from forecast.names import key
from forecast.records.days import DAY, DAY_ENDS, HOUR, YEAR
from forecast.records.log import Log
from forecast.sales_model.calendar import WEEKDAYS, day_of_year, month_of_year, weekday
from forecast.sales_model.model import Model

STRAY_HOUR = 0.001  # of the orders; an hour with fewer is taken as outside opening hours
LATELY = 84  # days of the log, from which hours and portions are taken
LIKE_ANY_DAY = 20  # units of an item, after which its own weekdays count for half


def busy_weekdays(daily: Array, start: int) -> pd.DataFrame:
    day = weekday(start + np.arange(len(daily)))
    average = ratio(np.bincount(day, daily, 7), np.bincount(day, minlength=7))
    return pd.DataFrame(
        {"weekday": WEEKDAYS, "average": average, "share": ratio(average, average.sum())}
    )


def _lately(log: Log, outlets: list[str]) -> Array:
    """The recent tickets: of these outlets, if they have any."""
    assert log.day is not None
    recent = log.day > log.day.max() - LATELY
    if not outlets or not log.outlet:
        return recent
    is_named = np.isin(list(map(key, log.outlet.names)), list(map(key, outlets)))
    own = recent & is_named[log.outlet.codes]
    return own if own.any() else recent


def busy_hours(log: Log | None, outlets: list[str]) -> pd.DataFrame | None:
    if not log or log.time is None or log.day is None or not log.has_hours:
        return None
    recent = _lately(log, outlets)
    hour = (log.time[recent] - DAY_ENDS) % DAY // HOUR  # from the start of the business day
    orders = np.bincount(hour, log.sizes[recent] > 0, 24)
    sales = np.bincount(hour, log.values[recent], 24)
    used = np.flatnonzero(orders > STRAY_HOUR * orders.sum())
    shares = {
        "hour": (np.arange(24) + DAY_ENDS // HOUR) % 24,
        "orders": ratio(orders, orders.sum()),
        "sales": ratio(sales, sales.sum()),
    }
    return pd.DataFrame(shares).iloc[used[0] : used[-1] + 1].reset_index(drop=True)


def portions(log: Log | None, outlets: list[str], sales: Array, start: int) -> pd.DataFrame | None:
    """Items × days: each day's forecast sales, in the units that lately went with that weekday."""
    if not log or log.day is None or not log.itemised:
        return None
    log = log.take(_lately(log, outlets))
    assert log.day is not None
    day = weekday(log.day)
    (units,) = log.by_item(day, 7, log.units)
    overall = ratio(units.sum(axis=0), log.net.sum())
    usual = np.outer(np.bincount(day, log.values, 7), overall)
    per_sale = overall * (units + LIKE_ANY_DAY) / (usual + LIKE_ANY_DAY)
    days = start + np.arange(len(sales))
    made, items = per_sale[weekday(days)] * sales[:, None], pd.Index(log.items, name="item")
    table = pd.DataFrame(made.T, items, days.astype("datetime64[D]"))
    best_first = np.argsort(-units.sum(axis=0), kind="stable")
    return table.iloc[best_first[: np.count_nonzero(units.any(axis=0))]]


def season_table(model: Model) -> pd.DataFrame | None:
    """What a day in each month is worth, against the year's average."""
    if not model.knows_season:
        return None
    days = model.paths.start + np.arange(YEAR)
    month, daily = month_of_year(days), np.exp(model.season[day_of_year(days)])
    effect = np.bincount(month, daily) / np.bincount(month) / daily.mean() - 1
    return pd.DataFrame({"month": np.arange(12) + 1, "effect": effect})


def event_table(model: Model) -> pd.DataFrame:
    """What each holiday or event adds to a day's sales. No two names take the same credit."""
    past = model.history
    named, outlets = past.calendar.named(past.days), model.mature
    effects, closures = model.effects.typical(outlets, 1), model.open_days.typical(outlets, 1)
    daily = replace(effects, weekdays=effects.weekdays * 0).on(past.days, past.calendar, [""])[:, 0]
    own = {name: effects.chain.get(("name", name.casefold()), 0) for name in named}
    by_names = np.sum([np.zeros(len(daily)), *(own[name] * named[name] for name in named)], axis=0)
    # Sales cannot tell apart the names that have always fallen together.
    together: dict[bytes, list[str]] = {}
    for name in sorted(named, key=len):
        together.setdefault(named[name].tobytes(), []).append(name)
    rows = []
    for names in together.values():
        name, days = names[0], named[names[0]]
        if past.is_daily:
            effect = sum(own[name] for name in names) + np.median((daily - by_names)[days])
        else:
            effect = sum(model.size_of(f"event {name}") for name in names)
        is_closed = past.is_daily and closures.named.get(name.casefold(), [1])[0] < 0.5
        label = " and ".join([name, *(other for other in names if name not in other)])
        rows.append((label, -1.0 if is_closed else float(np.expm1(effect)), int(days.sum())))
    for name in past.calendar.local_events:
        if name.casefold() in effects.local:
            seen = past.calendar.at_outlets(name, past.days, past.outlets).any(axis=1).sum()
            rows.append((name, float(np.expm1(effects.local[name.casefold()])), int(seen)))
    rows.sort(key=lambda row: -row[1])
    return pd.DataFrame(rows, columns=["name", "effect", "times_seen"])
