"""What the source's outlets, and the plan, say of a new outlet's size."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from forecast.engine.variances import Z90
from forecast.frozen import frozen
from forecast.records.basics import InputError, Setting
from forecast.records.city import City
from forecast.records.days import MONTH
from forecast.records.tables import CLOSED
from forecast.sales_model.calendar import Calendar, country_code
from forecast.sales_model.chain import Chain
from forecast.sales_model.new_outlet.size import ANY_CHAIN, Size, Sizes
from forecast.sales_model.new_outlet.update import CITY_LUCK, USUAL_DAYS, Experience
from forecast.sales_model.openings import Belief
from forecast.settings import value_of

SUREST = 0.02  # the deviation of a stated figure, so that trading can still move it
FURTHEST = 5  # times below its value, that a stated range is taken to reach


@frozen
class Expectation:
    """For one outlet once settled, on an open day. It is in money if orders are not counted."""

    orders_per_day: Setting | None
    origin: str  # plan, chain, sites or source
    sizes: tuple[Size, ...] = ()  # of the planned sites
    among: tuple[int, int] | None = None  # the chain's outlets that the plan is above, of how many

    def of_site(self, number: int, demand: float) -> Belief | None:
        """On the log scale."""
        if not (given := self.orders_per_day) or not given.value:
            return None
        width = np.log(given.high / max(given.low, given.value / FURTHEST)) / 2
        logs = np.array([size.log for size in self.sizes] or [0.0])
        relative = (logs - np.log(np.exp(logs).mean()))[min(number, len(logs) - 1)]
        deviation = max(float(width) / Z90, SUREST)
        return Belief(float(np.log(given.value * demand) + relative), deviation)


@frozen
class Peers:
    chain: Chain
    bill: float = 1  # what an order brings today; 0 if orders are not counted anywhere
    days_per_month: float | None = None  # as the source's own plan has it

    @cached_property
    def sizes(self) -> Sizes | None:
        return Sizes.of(self.chain)

    @cached_property
    def experience(self) -> Experience:
        return Experience.of(self.chain.model)

    def calendar(self, target: City) -> Calendar:
        """The target's own, with the source's festivals but not its closures."""
        own, stated = self.chain.calendar, target.plan.get("country")
        events = [event for event in own.events if not event.outlet and event.name != CLOSED]
        several = len(target.sites) > 1 or bool(target.takings and len(target.takings.outlets) > 1)
        events += [event if several else replace(event, outlet="") for event in target.events]
        country = country_code(stated.text, stated.where) if stated else own.country
        return Calendar(country, tuple(events))

    def open_days(self, plan: Mapping[str, Setting]) -> float:
        """The source's in a month. Weeks and months do not show them, so a plan may."""
        if self.chain.takings and self.chain.period != "day":
            return self.days_per_month or value_of(plan, "days_per_month") or MONTH
        if not (model := self.chain.model):
            return MONTH  # its sizes are for open days already
        days = model.paths.start + np.arange(USUAL_DAYS)
        habits = model.open_days.typical(model.mature, 1)
        return float(MONTH * habits.on(days, replace(self.chain.calendar, events=()), [""]).mean())

    def expectation(self, target: City, outlets: float) -> Expectation:
        stated = target.plan.get("orders_per_day")
        if stated and not self.bill:
            raise InputError(
                f"{stated.where}: {self.chain.name}'s totals count no orders, so what an order "
                "brings is unknown. Add a column of orders to them, or leave orders_per_day blank."
            )
        if not self.sizes and not stated:
            return Expectation(None, "")
        sizes: tuple[Size, ...] = ()
        if self.sizes:
            sizes = tuple(map(self.sizes.of_site, target.sites)) or (self.sizes.plain,)
        # The chain's sizes are for each day of the calendar, and these for each day that is open.
        to_orders = MONTH / max(self.open_days(target.plan), 1e-9)
        if not self.chain.counts_orders:
            to_orders /= self.bill or 1
        each = np.exp([size.log for size in sizes] or [0.0]) * to_orders
        parts = each / each.sum() * np.array([size.half_width for size in sizes] or [ANY_CHAIN])
        apart = (parts**2).sum() * len(each) / max(outlets, len(each))
        factor = float(np.exp(np.sqrt(CITY_LUCK * parts.sum() ** 2 + (1 - CITY_LUCK) * apart)))
        if not stated:
            origin = "sites" if any(size.origin == "sites" for size in sizes) else sizes[0].origin
            middle = float(each.mean())
            return Expectation(Setting(middle, middle / factor, middle * factor), origin, sizes)
        among = None
        if self.sizes and len(logs := self.sizes.logs) > 1:
            among = int((np.exp(logs) * to_orders < stated.value).sum()), len(logs)
        if stated.low == stated.high:
            stated = replace(stated, low=stated.value / factor, high=stated.value * factor)
        return Expectation(stated, "plan", sizes, among)
