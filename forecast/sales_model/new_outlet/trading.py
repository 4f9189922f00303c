"""Which of a target's outlets are open, and what they have taken."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.process import ANY_LEVEL
from forecast.frozen import frozen
from forecast.names import key
from forecast.records.basics import InputError, Note, Setting, warning
from forecast.records.city import City
from forecast.records.days import MONTH
from forecast.records.takings import LONG_GAP, Takings, gaps
from forecast.sales_model.history import LATE_START
from forecast.sales_model.new_outlet.peers import Expectation
from forecast.sales_model.new_outlet.timing import Timing
from forecast.sales_model.new_outlet.update import NewOutlet, Updated
from forecast.sales_model.openings import Belief

TO_OPEN = "(to open)"  # stands for the planned outlets that have no name


def since_opening(takings: Takings | None, opens: int | None) -> Takings | None:
    """Sales before the opening day are a pilot's."""
    if not takings or opens is None:
        return None
    rows = takings.last >= opens
    if not (takings.amounts[rows] > 0).any():
        return None
    if takings.question:
        raise InputError(takings.question)
    own = takings.take(rows)
    return replace(own, first=np.maximum(own.first, opens))


def planned_count(target: City) -> Setting:
    stated, sites = target.plan.get("outlets"), len(target.sites)
    if stated and sites > 1 and stated.value != sites:
        raise InputError(
            f"{stated.where}: outlets is {stated.value:g}, but the sites table has {sites} rows. "
            "Make them agree."
        )
    return stated or Setting.certain(max(sites, 1))


def new_outlets(
    target: City, expected: Expectation, opens: int, own: Takings | None, demand: float
) -> list[NewOutlet]:
    """Those with sales come first, in the takings' order. The rest open after the last of those."""
    sites = dict(enumerate(target.sites))
    dates = dict.fromkeys(sites, opens)
    if len(sites) > 1:
        dates = {n: max(site.opened or opens, opens) for n, site in sites.items()}
    by_name = {key(site.outlet): n for n, site in sites.items()}
    names, outlets = own.outlets if own else (), []
    trading = set(map(key, names))
    waiting = [
        n for n in sorted(sites, key=dates.__getitem__) if key(sites[n].outlet) not in trading
    ]
    for column, name in enumerate(names):
        assert own and own.orders is not None
        site = by_name.get(key(name))
        if site is None and waiting:  # the till may call an outlet what the sites table does not
            site = waiting.pop(0)
        rows = (own.outlet == column) & (own.orders > 0)
        first = int(own.first[rows].min(initial=own.end))
        day = first if first > own.start + LATE_START else opens
        if site is not None and len(sites) > 1 and sites[site].opened is not None:
            day = min(dates[site], first)
        rate = max(own.orders[rows].sum(), 1e-9) / max(own.lengths[rows].sum(), 1)
        belief = expected.of_site(site or 0, demand) or Belief(np.log(rate), np.sqrt(ANY_LEVEL))
        outlets.append(NewOutlet(name, day, belief, 1, "" if site is None else sites[site].outlet))
    earliest = own.end if own else opens

    def size(site: int) -> Belief:
        """Until some outlet trades, the doubt about size is drawn apart, as the plan states it."""
        belief = expected.of_site(site, demand) or (outlets[0].size if outlets else Belief(0, 0))
        return belief if own else replace(belief, deviation=0)

    outlets += [NewOutlet(sites[n].outlet, max(dates[n], earliest), size(n)) for n in waiting]
    if (more := planned_count(target).value - len(outlets)) > 0:
        if outlets and not own:
            return [replace(outlets[0], count=1 + more)]
        outlets.append(NewOutlet(TO_OPEN, earliest, size(0), more))
    return outlets


def with_orders(own: Takings, bill: float, is_counted: bool) -> Takings:
    """With both sales and orders. What an order brings stands in for whichever is missing."""
    sales, orders = (np.full(len(own), np.nan) if v is None else v for v in (own.sales, own.orders))
    orders = np.nan_to_num(np.where(np.isnan(orders) | (not is_counted), sales / bill, orders))
    return replace(own, sales=np.where(np.isnan(sales), orders * bill, sales), orders=orders)


@frozen
class Trading:
    """Arrays are over the plan's months."""

    takings: Takings
    orders: Array
    sales: Array
    unrecorded: Array  # the orders expected on days of which the export says nothing
    planned: Array | None  # the orders that were expected before opening, on the other days
    days: int  # since opening
    per_day: float  # an outlet's orders, on the days that it was open

    @classmethod
    def of(
        cls,
        own: Takings,
        outlets: Sequence[NewOutlet],
        found: Updated,
        planned: Array | None,
        timing: Timing,
    ) -> "Trading":
        """`planned` is days since opening × the outlets that trade."""
        assert own.sales is not None and own.orders is not None
        recorded, count = _recorded_days(own, outlets, timing.opens), len(own.outlets)
        usual = found.usual[: len(recorded), :count] * found.settled[:count]
        open_days = np.where(
            own.lengths > 1, own.lengths * found.days_per_month[own.outlet] / MONTH, 1
        )

        def by_month(daily: Array) -> Array:
            return timing.by_month(np.nansum(daily, axis=1), timing.opens)

        return cls(
            takings=own,
            orders=by_month(own.by_day(own.orders, timing.opens, own.end)),
            sales=by_month(own.by_day(own.sales, timing.opens, own.end)),
            unrecorded=by_month(usual * ~recorded),
            planned=None if planned is None else by_month(planned * recorded),
            days=len(recorded),
            per_day=float(ratio(own.orders.sum(), open_days[own.orders > 0].sum())),
        )

    def notes(self, city: str, outlets: float) -> list[Note]:
        notes = []
        if self.unrecorded.any():
            text = (
                f"{city}'s sales have a long gap since opening, which is filled with an estimate. "
                "If it opened later, correct opening_date. If it was shut, add a closed event."
            )
            notes.append(warning(text))
        if outlets > len(self.takings.outlets):
            text = (
                f"There are sales for {len(self.takings.outlets)} of the {outlets:,.0f} outlets "
                "planned. The rest are taken to open next. Give their dates in a sites table, or "
                "add their sales."
            )
            notes.append(warning(text))
        return notes


def _recorded_days(own: Takings, outlets: Sequence[NewOutlet], opens: int) -> Array:
    """Days since opening × outlets. A short gap had no sales, and a long one is unknown."""
    days = np.arange(opens, own.end)[:, None]
    is_open = days >= [outlet.opens for outlet in outlets[: len(own.outlets)]]
    has_row = ~np.isnan(own.by_day(np.ones(len(own)), opens, own.end))
    limit = np.ones((1, len(own.outlets)), bool)
    return is_open & (gaps(np.vstack([limit, has_row | ~is_open, limit]))[1:-1] < LONG_GAP)
