"""A chain's sales through time, fitted once for every question that is asked of them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from forecast.arrays import Array
from forecast.frozen import frozen
from forecast.names import counted, did_you_mean, key
from forecast.records.basics import InputError, Note
from forecast.records.city import City
from forecast.records.tables import Event, Site
from forecast.records.takings import Takings, as_one
from forecast.sales_model.calendar import Calendar, country_code
from forecast.sales_model.history import History, bills_history, history, renamed
from forecast.sales_model.model import Model, fit
from forecast.sales_model.openings import Belief
from forecast.sales_model.paths import Paths

FEWEST = {"day": 14, "week": 4, "month": 3}  # periods that a forecast needs


@frozen
class Chain:
    name: str
    takings: Takings | None  # at today's prices, where a log shows how those changed
    calendar: Calendar
    sites: Sequence[Site] = ()
    until: int = 0  # the day up to which it is forecast, if that is over a year ahead
    remarks: tuple[Note, ...] = ()

    @classmethod
    def of(
        cls, city: City, takings: Takings | None, country: str = "", where: str = "--country"
    ) -> "Chain":
        """With no country given, the city's plan may name one."""
        if not country and (stated := city.plan.get("country")):
            country, where = stated.text, stated.where
        outlets = takings.outlets if takings else ()
        refuse_unknown_outlets(city.events, outlets)
        takings, notes = renamed(takings) if takings else (None, [])
        former = set(map(key, outlets)) - set(map(key, takings.outlets if takings else ()))
        sites = [site for site in city.sites if key(site.outlet) not in former]
        calendar = Calendar(country and country_code(country, where), city.events)
        return cls(city.title, takings, calendar, sites, remarks=tuple(notes))

    def cut(self, rows: Array) -> "Chain":
        """As it would be with only these rows of its takings, for a backtest."""
        assert self.takings
        takings = self.takings.take(rows)
        kept = set(map(key, takings.outlets))
        sites = [site for site in self.sites if key(site.outlet) in kept]
        return replace(self, takings=takings, sites=sites, until=0)

    @cached_property
    def counts_orders(self) -> bool:
        return bool(self.takings and self.takings.order_count)

    @cached_property
    def period(self) -> str:
        """The shortest that its records go by."""
        assert self.takings
        lengths = self.takings.lengths
        if np.count_nonzero(lengths == 1) > len(self.takings.outlets) or lengths.max() == 1:
            return "day"
        return "week" if np.median(lengths) < 4 * 7 else "month"

    @cached_property
    def _history(self) -> tuple[History | None, list[Note]]:
        if not self.takings:
            return None, []
        values = self.takings.orders if self.counts_orders else self.takings.amounts
        return history(self.takings, np.asarray(values), self.calendar, self.sites)

    @property
    def history(self) -> History | None:
        """Of orders, if they are counted; or else of sales."""
        return self._history[0]

    @property
    def notes(self) -> list[Note]:
        return [*self.remarks, *self._history[1]]

    @cached_property
    def refusal(self) -> str:
        """Why it cannot be forecast, if it cannot."""
        if not self.takings:
            return (
                f"{self.name}'s sales have no dates. Export them with their dates, or add totals "
                "by day, week or month."
            )
        if self.takings.question:
            return self.takings.question
        periods = len(np.unique(self.takings.first[self.takings.amounts > 0]))
        if self.period == "day" and periods > 1:
            periods = self.takings.end - self.takings.start
        if periods >= FEWEST[self.period]:
            return ""
        return (
            f"{self.name} has {counted(periods, self.period)} of sales, and a forecast needs at "
            f"least {FEWEST[self.period]}. A year shows the season, and a year and a half the "
            "growth."
        )

    @cached_property
    def model(self) -> Model | None:
        return fit(self.history, self.until) if not self.refusal and self.history else None

    @cached_property
    def sales(self) -> Paths:
        """Orders × what each brings, so that a change of price is no change of trade."""
        if not self.model or not self.takings:
            raise InputError(self.refusal)
        if not self.counts_orders or self.takings.sales is None:
            return self.model.paths
        return self.model.paths.times(self.bills.paths)

    @cached_property
    def bills(self) -> Model:
        assert self.takings and self.model
        return fit(bills_history(self.takings, self.calendar), self.model.paths.end, of_bills=True)

    @cached_property
    def growth(self) -> Array:
        """Days ahead × outlets: what growth adds to the log of sales."""
        assert self.model
        if self.sales is self.model.paths:
            return self.model.part("growth")
        return self.model.part("growth") + self.bills.part("growth")

    def todays_bill(self) -> Belief | None:
        """The log of what an order brings now, over a year's seasons and at all the outlets."""
        takings = self.takings
        if not takings or self.refusal or takings.sales is None or takings.orders is None:
            return None
        both = (takings.orders > 0) & ~np.isnan(takings.sales)
        if np.count_nonzero(both) < FEWEST["month"]:
            return None
        whole = as_one(takings.take(both), ("",))
        model = fit(bills_history(whole, self.calendar), of_bills=True)
        return Belief(float(np.log(model.today.mean())), float(np.sqrt(model.paths.own[0, 0, 0])))


def refuse_unknown_outlets(events: Sequence[Event], outlets: Sequence[str]) -> None:
    known = set(map(key, outlets))
    for event in events:
        if event.outlet and key(event.outlet) not in known:
            raise InputError(
                f'{event.where}: there is no outlet "{event.outlet}". '
                f"{did_you_mean(event.outlet, outlets)}Correct it, or leave it blank for all."
            )
