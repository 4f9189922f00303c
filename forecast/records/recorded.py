"""A city's log and its totals as one record, in which no sale counts twice."""

import numpy as np

from forecast.arrays import in_use, ratio, sum_by
from forecast.frozen import frozen
from forecast.records.basics import Note, warning
from forecast.records.city import City
from forecast.records.days import YEAR
from forecast.records.log import Log
from forecast.records.takings import Takings, aligned, filled_in, in_common

AGREE = 0.005  # two records this close say the same
WHOLE = 0.1  # a log this close to the totals is all of the sales, and no sample of them
SAMPLE = 0.5  # and one that is under this share of them is clearly a sample


def by_day(log: Log) -> Takings | None:
    if log.day is None:
        return None
    names, start = log.outlet.names if log.outlet else ("",), int(log.day.min())
    cell = (log.day - start) * np.int64(len(names))
    cell += log.outlet.codes if log.outlet else 0
    sales, orders = (sum_by(cell, own, cell.max() + 1) for own in (log.values, log.sizes > 0))
    used = np.flatnonzero(in_use(cell, len(sales)))
    day, outlet = np.divmod(used, len(names))
    counted = None if log.summed else orders[used]
    return Takings(names, outlet, start + day, start + day, sales[used], counted, log.date_question)


def all_takings(totals: Takings | None, log: Log | None) -> Takings | None:
    """The finer record, with what the other has beyond it. A mere sample of bills adds nothing."""
    logged = by_day(log) if log else None
    if not totals or not logged:
        return totals or logged
    if _is_sample(logged, totals):
        return totals
    if totals.lengths.max() == 1 and totals.sales is not None:
        return filled_in(totals, logged)
    return filled_in(logged, totals)


def _is_sample(logged: Takings, totals: Takings) -> bool:
    summed, stated = in_common(logged, totals)
    if stated:
        return abs(stated - summed) > WHOLE * stated
    # The log covers no whole period of the totals, so those are spread over their days.
    logged, totals = aligned(logged, totals)
    own = logged.sales if totals.sales is not None else logged.orders
    if own is None:
        return False
    spread = totals.by_day(totals.amounts, logged.start, logged.end)
    theirs = spread[logged.first - logged.start, logged.outlet]
    return bool(own[~np.isnan(theirs)].sum() < SAMPLE * np.nansum(theirs))


@frozen
class Recorded:
    """What all of a city's records come to. None is unknown."""

    orders: float | None
    items_sold: float | None
    net_sales: float | None
    notes: tuple[Note, ...] = ()


def recorded(city: City) -> Recorded:
    log, totals, notes = city.log, city.takings, []
    summaries = (mix for mix in city.mixes if mix.of_sales and mix.by == "item")
    summary = [entry for mix in summaries for entry in mix.entries.values()]
    units = sum(entry.value for entry in summary) if summary else None
    money = sum(entry.net or 0 for entry in summary) or None
    orders, net = (totals.order_count, totals.net_sales) if totals else (None, None)
    if log:
        orders, net = None if log.summed else log.orders, log.net_sales
        units = log.items_sold if log.itemised else units
    if log and totals and (logged := by_day(log)):
        notes += _compared(city.title, *in_common(logged, totals))
        if not _is_sample(logged, totals):
            both = filled_in(logged, totals)
            orders, net = both.order_count, both.net_sales
    if net is not None and totals:
        net += totals.set_aside
    if money and net and abs(money - net) > AGREE * net:
        text = (
            f"{city.title}'s item summary comes to {money:,.2f}, and its other sales to "
            f"{net:,.2f}. They are never added up."
        )
        notes.append(Note(text))
    return Recorded(orders, units, money if net is None else net, tuple(notes))


def _compared(city: str, summed: float, stated: float) -> list[Note]:
    if not stated:
        return []
    text = f"{city}'s totals and its orders are never added up. Where both have the same days,"
    if abs(stated - summed) <= AGREE * stated:
        return [Note(f"{text} they agree.")]
    text += f" the totals have {stated:,.0f}, and the orders {summed:,.0f}."
    if summed < SAMPLE * stated:
        return [Note(f"{text} So the orders are taken as a sample.")]
    return [warning(text)]


def orders_per_day(takings: Takings | None) -> float | None:
    """For one outlet, on the days that it traded in the last year."""
    if not takings or takings.orders is None:
        return None
    rows = (takings.first >= takings.end - YEAR) & (takings.orders > 0)
    return float(ratio(takings.orders[rows].sum(), takings.lengths[rows].sum())) or None
