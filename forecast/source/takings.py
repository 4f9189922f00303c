"""A city's sales by period, from its log and its totals, which are never added up."""

from dataclasses import dataclass, replace

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.change_points import spells
from forecast.model import CENT, DAY, City, Entry, Log, MenuItem, Mix, Note, Takings, as_date
from forecast.names import key, listed
from forecast.records.strays import strays

RISE = 0.02  # in the log of revenue per order
AGREE = 0.1  # two records within this of each other are both complete


def by_day(log: Log) -> Takings | None:
    if log.day is None:
        return None
    names = log.outlet.names if log.outlet else ("",)
    days, day = np.arange(log.day.min(), log.day.max() + 1), log.day - log.day.min()
    cell = day.astype(np.int64) * len(names) + (log.outlet.codes if log.outlet else 0)
    sales, orders, tickets = (
        np.bincount(cell, values, len(days) * len(names)).reshape(-1, len(names))
        for values in (log.values, log.sizes > 0, None)
    )
    return Takings(
        "day",
        days,
        names,
        np.where(tickets, sales, np.nan),
        None if log.summed else np.where(tickets, orders, np.nan),
    )


def as_one_period(log: Log) -> Takings:
    """Undated bills, which give revenue per order and nothing about time."""
    return Takings(
        "none", np.zeros(1, int), ("",), np.array([[log.net_sales]]), np.array([[log.orders * 1.0]])
    )


def as_summary(city: City, log: Log) -> City:
    """A day's sales of each item are totals and an item summary, and no orders."""
    address = log.origins[0].address
    rows = list(
        zip(
            log.items,
            log.categories,
            np.bincount(log.item, log.units),
            np.bincount(log.item, log.net),
            strict=True,
        )
    )
    entries = {key(name): Entry(name, units, address, net) for name, _, units, net in rows if units}
    menu = {
        key(name): MenuItem(name, address, net / units, category, None, True, True)
        for name, category, units, net in rows
        if units
    }
    mixes = (Mix(address, "item", "count", entries, of_sales=True), *city.mixes)
    return replace(
        city,
        log=None,
        takings=joined(city.takings, by_day(log)),
        mixes=mixes,
        menu=menu | city.menu,
    )


def joined(totals: Takings | None, logged: Takings | None) -> Takings | None:
    """Totals come first, since a log may be a sample. It adds what they lack, if it is whole."""
    if not totals or not logged:
        return totals or logged
    if totals.period != "day":
        longer = np.ptp(totals.starts) > np.ptp(logged.starts)
        return totals if longer or not _is_whole(*_in_common(totals, logged)) else logged
    if (totals.outlets == ("",)) != (logged.outlets == ("",)) and len(
        totals.outlets + logged.outlets
    ) > 2:
        return totals if len(totals.starts) > len(logged.starts) else logged
    if len(totals.outlets) == len(logged.outlets) == 1:
        logged = Takings("day", logged.starts, totals.outlets, logged.sales, logged.orders)
    if not _is_whole(*_in_common(totals, logged)):
        return totals
    outlets = tuple({key(name): name for name in (*logged.outlets, *totals.outlets)}.values())
    starts = np.arange(
        min(totals.starts[0], logged.starts[0]), max(totals.starts[-1], logged.starts[-1]) + 1
    )

    def both(measure: str) -> Array | None:
        first, second = (_placed(t, measure, starts, outlets) for t in (totals, logged))
        return (
            None if getattr(totals, measure) is None else np.where(np.isnan(first), second, first)
        )

    return Takings("day", starts, outlets, both("sales"), both("orders"))


def _placed(takings: Takings, measure: str, starts: Array, outlets: tuple[str, ...]) -> Array:
    placed, keys = np.full((len(starts), len(outlets)), np.nan), [key(name) for name in outlets]
    if (values := getattr(takings, measure)) is not None:
        placed[
            np.ix_(takings.starts - starts[0], [keys.index(key(n)) for n in takings.outlets])
        ] = values
    return placed


def _in_common(totals: Takings, logged: Takings) -> tuple[float, float]:
    """What each record says of the outlets and whole periods that both cover."""
    measure = "sales" if totals.sales is not None else "orders"
    own, theirs = getattr(totals, measure), np.nan_to_num(getattr(logged, measure))
    number = {key(name): n for n, name in enumerate(logged.outlets)}
    pairs = [(n, number[key(name)]) for n, name in enumerate(totals.outlets) if key(name) in number]
    if pairs:
        own, theirs = own[:, [a for a, _ in pairs]], theirs[:, [b for _, b in pairs]]
    elif "" not in (*totals.outlets, *logged.outlets):
        return 0.0, 0.0
    inside = (totals.starts >= logged.starts[0]) & (totals.ends <= logged.starts[-1] + 1)
    inside &= ~np.isnan(own).all(axis=1)
    running = np.append(0, np.cumsum(theirs.sum(axis=1)))
    first, end = (
        np.searchsorted(logged.starts, days[inside]) for days in (totals.starts, totals.ends)
    )
    return float(np.nansum(own[inside])), float((running[end] - running[first]).sum())


def _is_whole(stated: float, logged: float) -> bool:
    return abs(stated - logged) <= AGREE * stated


@dataclass(frozen=True)
class Recorded:
    """What all of a city's records come to, with no sale counted twice. None is unknown."""

    orders: float | None
    items_sold: float | None
    net_sales: float | None
    notes: tuple[Note, ...] = ()


def recorded(city: City) -> Recorded:
    log, totals, notes = city.log, city.takings, []
    summary = [
        e for mix in city.mixes if mix.of_sales and mix.by == "item" for e in mix.entries.values()
    ]
    units = sum(entry.value for entry in summary) if summary else None
    money = sum(entry.net or 0 for entry in summary) or None
    orders, net = (totals.order_count, totals.net_sales) if totals else (None, None)
    if log:
        orders, net = None if log.summed else log.orders, log.net_sales
        units = log.items_sold if log.itemised else units
    if log and totals and (logged := by_day(log)):
        stated, summed = _in_common(totals, logged)
        if stated:
            verdict = (
                "they agree"
                if abs(stated - summed) <= 0.005 * stated
                else f"the totals have {stated:,.0f}, and the orders {summed:,.0f}"
            )
            sample = summed < stated / 2
            text = (
                f"{city.title}'s totals and its orders are never added up. Where both have the "
                f"same days, {verdict}."
            )
            notes.append(
                Note(
                    text + " So the orders are taken as a sample." * sample,
                    not sample and verdict != "they agree",
                )
            )
        if (
            _is_whole(stated, summed) and totals.net_sales
        ):  # the totals add the days that the log lacks
            net, orders = (
                log.net_sales + totals.net_sales - stated,
                orders if totals.net_sales - stated < CENT else None,
            )
    if money and net and abs(money - net) > 0.005 * net:
        notes.append(
            Note(
                f"{city.title}'s item summary comes to {money:,.2f}, and its other sales to "
                f"{net:,.2f}. They are never added up."
            )
        )
    return Recorded(orders, units, money if net is None else net, tuple(notes))


def without_strays(totals: Takings) -> tuple[Takings, list[Note]]:
    filled = ~np.isnan(totals.sales if totals.sales is not None else totals.orders)  # type: ignore[arg-type]
    period = np.nonzero(filled)[0]
    if not len(period) or not (far := strays(totals.starts[period])).any():
        return totals, []
    days = listed(str(as_date(day * DAY)) for day in np.unique(totals.starts[period[far]]))
    kept = slice(period[~far].min(), period[~far].max() + 1)
    note = Note(f"Set aside, as dated far from all the rest: the totals for {days}.", True)
    return totals.take(np.flatnonzero(filled[kept].any(axis=0)), kept), [note]


def at_todays_prices(totals: Takings) -> Takings:
    """Where orders are counted, a lasting step up in what they bring is a price rise."""
    if totals.sales is None or totals.orders is None:
        return totals
    size = 7 if totals.period == "day" else 1
    block = np.arange(len(totals.starts)) // size
    both = (totals.sales > 0) & (totals.orders > 0)
    sales, orders = (
        np.add.reduceat(np.where(both, v, 0), np.flatnonzero(np.diff(block, prepend=-1)))
        for v in (totals.sales, totals.orders)
    )
    outlet, week = np.nonzero(orders.T)
    if not len(week):
        return totals
    logs = np.log(sales[week, outlet] / orders[week, outlet])
    spell = np.cumsum(spells(logs, np.diff(outlet, prepend=-1) > 0)) - 1
    first, lasted = np.flatnonzero(np.diff(spell, prepend=-1)), np.bincount(spell)
    level, factor = np.bincount(spell, logs) / lasted, np.ones(sales.shape)
    for n in np.flatnonzero((np.diff(outlet[first]) == 0) & (np.diff(level) > RISE)) + 1:
        later = level[n:][outlet[first[n:]] == outlet[first[n]]]
        if (kept := later.min() - level[n - 1]) > RISE and (lasted[n] >= 3 or len(later) > 1):
            factor[: week[first[n]], outlet[first[n]]] *= np.exp(kept)
    return replace(totals, sales=totals.sales * factor[block])


def orders_per_day(takings: Takings | None) -> float | None:
    """For one outlet, on the days that it traded in the last year."""
    if not takings or takings.orders is None or takings.period == "none":
        return None
    recent = takings.starts > takings.starts[-1] - 365
    orders, days = np.nan_to_num(takings.orders[recent]), (takings.ends - takings.starts)[recent]
    return float(ratio(orders.sum(), (days @ (orders > 0)).sum())) or None
