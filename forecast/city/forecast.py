"""One target's whole forecast: an order, the volume, and the accounts, under each scenario."""

from collections.abc import Sequence
from dataclasses import field, replace
from functools import cached_property

import numpy as np

from forecast import progress
from forecast.city.notes import cautions
from forecast.city.tracking import followed
from forecast.cores import Task, side_by_side
from forecast.finance.basis import Basis, basis, once_trading
from forecast.finance.outlook import Simulated, against_plan, outlook
from forecast.finance.projection import Case
from forecast.frozen import frozen
from forecast.order_model.bridge import bridge, item_table, order_values, split_table
from forecast.order_model.forecast import OrderForecast, forecast_order
from forecast.order_model.held_out import HeldOut, track_record
from forecast.order_model.ranges import components, standard_error
from forecast.order_model.source.source import Source
from forecast.order_model.target.target import Target, describe, own_sales
from forecast.records.city import City
from forecast.records.recorded import all_takings
from forecast.records.takings import Takings
from forecast.results import CityForecast
from forecast.sales_model.chain import Chain
from forecast.sales_model.new_outlet.peers import Peers
from forecast.sales_model.new_outlet.volume import OF_VOLUME, Volume, volume_of
from forecast.settings import DAYPARTS, Plan, refuse_unclear_loan, value_of
from forecast.textbook.comparison import Comparison, compare

# The settings that bear on what an order brings. Scenarios that agree on them share that work.
OF_AN_ORDER = (
    "items_per_order",
    "elasticity",
    "allowance",
    "exchange_rate",
    "sales_tax",
    "opening_date",
    *(f"{part}_from" for part in DAYPARTS),
)


@frozen
class Forecaster:
    source: Source
    samples: int
    seed: int
    changes: Plan  # to every target's plan
    _peers: dict[str, Peers] = field(default_factory=dict)

    @cached_property
    def record(self) -> HeldOut | None:
        return track_record(self.source)

    def peers(self, plan: Plan) -> Peers:
        """A source whose plan names no country is taken to be in the target's."""
        source = self.source
        stated = None if "country" in self.source.city.plan else plan.get("country")
        country, where = (stated.text, stated.where) if stated else ("", "")
        if country not in self._peers:
            chain = Chain.of(source.city, source.takings_today, country, where)
            bill = source.bill if source.counts_orders else 0
            self._peers[country] = Peers(chain, bill, value_of(source.city.plan, "days_per_month"))
        return self._peers[country]

    def forecast_each(self, cities: Sequence[City]) -> tuple[CityForecast, ...]:
        """The first works out what all share, so that the rest can go side by side."""
        peers = self.peers({**cities[0].plan, **self.changes})
        Task(lambda: peers.sizes)  # a head start; any error in it is met again below
        first = _Cases(self, cities[0]).all()
        return first, *side_by_side(
            lambda own: _Cases(self, own).all(), cities[1:], len(cities) > 2
        )


@frozen
class _Cases:
    """One target's plan and its scenarios."""

    shared: Forecaster
    city: City
    _orders: dict[object, tuple[Target, OrderForecast, float]] = field(default_factory=dict)
    _volumes: dict[object, Volume] = field(default_factory=dict)

    @cached_property
    def takings(self) -> Takings | None:
        return all_takings(self.city.takings, self.city.log)

    def all(self) -> CityForecast:
        progress.doing(f"Forecasting {self.city.title}")
        plan, run = self._case("", {})
        scenarios = []
        for name, changes in self.city.scenarios.items():
            own, own_run = self._case(name, changes)
            compared = replace(own.outlook, against_plan=against_plan(own_run, run))
            scenarios.append(replace(own, outlook=compared))
        return replace(plan, scenarios=tuple(scenarios))

    def _order(self, city: City) -> tuple[Target, OrderForecast, float]:
        """With its standard error."""
        source, plan = self.shared.source, city.plan
        rates = frozenset(name for name in plan if name.startswith("commission_"))
        bearing = (rates, *(plan[name].value if name in plan else None for name in OF_AN_ORDER))
        if bearing not in self._orders:
            pilot, trading = own_sales(city) if source.counts_orders else (None, None)
            # A pilot's own prices stand, unless the plan itself has decided on others.
            is_priced = "price_change" in {**self.city.plan, **self.shared.changes}
            decided = {n: own for n, own in plan.items() if is_priced or n != "price_change"}
            target = describe(source, replace(city, plan=decided), pilot, trading)
            traded_at = 1 + value_of(self.city.plan, "price_change")
            found = forecast_order(target, self.shared.record, traded_at)
            self._orders[bearing] = target, found, standard_error(target, found.reweighted)
        target, found, error = self._orders[bearing]
        return replace(target, city=city), found, error

    def _volume(self, city: City, order: Basis) -> Volume:
        plan, price = city.plan, order.traded_at
        bill, demand = order.revenue_per_order * price, 1.0
        if self.takings:  # its sales are set against what was expected at the plan's prices
            elasticity = order.elasticity.value
            demand = order.demand(np.array([elasticity]))[1].item()
            demand *= (price / order.orders_known_at) ** elasticity
        bearing = (self.takings and (bill, demand), *(plan.get(name) for name in OF_VOLUME))
        if bearing not in self._volumes:
            own_days = plan.get("days_per_month") == self.city.plan.get("days_per_month")
            self._volumes[bearing] = volume_of(
                self.shared.peers(plan), city, self.takings, bill, demand, own_days
            )
        return self._volumes[bearing]

    def _case(self, scenario: str, changes: Plan) -> tuple[CityForecast, Simulated]:
        layers = (self.city.plan, self.shared.changes, changes)
        source, record = self.shared.source, self.shared.record
        city = replace(self.city, plan={**self.city.plan, **self.shared.changes, **changes})
        refuse_unclear_loan(city.plan)
        target, found, error = self._order(city)
        order = basis(target, found, components(target, found, error), layers)
        volume = self._volume(city, order)
        case = Case(once_trading(order) if volume.trading else order, volume, city.plan)
        run = Simulated.of(case, self.shared.seed)
        figures, dearer = outlook(run), 1 + value_of(city.plan, "price_change")
        weights, itemised, known = found.reweighted.weights, source.items.itemised, found.knowledge
        values = analogues = comparison = None
        if not scenario:
            bill = float(found.before_trading.value) * order.traded_at
            figures = followed(figures, run, city, bill)
            values = order_values(target, found.reweighted, dearer)
            analogues = record.analogues(found.order.shares) if record else None
            comparison = self._comparison(target, found, dearer) if itemised else None
        latest = target.trading or target.pilot
        forecast = CityForecast(
            target=city,
            scenario=scenario,
            currency=target.currency,
            outlook=figures,
            volume=volume,
            standard_error=error * found.value * dearer,
            reweighted=float(found.planned.value / found.expected.correction) * dearer,
            items_per_order=float(found.order.size) if itemised else None,
            size_from=_size_from(target),
            pilot_revenue_per_order=latest.revenue_per_order if latest else None,
            known=known.words,
            held_out_miss=record.miss(known) if record and record.can_measure(known) else None,
            effective_orders=weights.fit.effective if weights else None,
            largest_weight=weights.fit.largest if weights else None,
            unseen_share=float(found.order.shares[target.items.seen :].sum()),
            misfit=round(weights.misfit, 6) if weights else 0.0,
            allowance=found.allowance,
            allowance_from=found.allowance_from,
            bridge=bridge(target, found, dearer),
            items=item_table(target, found, dearer),
            splits=split_table(target.splits),
            order_values=values,
            analogues=analogues,
            comparison=comparison,
        )
        notes = (*city.notes, *target.notes, *cautions(target, found, forecast, record))
        notes += (*volume.notes, *(figures.budget.notes if figures.budget else ()))
        return replace(forecast, notes=notes), run

    def _comparison(self, target: Target, found: OrderForecast, dearer: float) -> Comparison:
        source, order = target.source, found.order
        values = np.nan_to_num(target.items.price) * dearer * order.size
        usual, drawn = source.price_today * source.size, (self.shared.samples, self.shared.seed)
        return compare(source.items.shares, usual, order.shares, values, *drawn)


def _size_from(target: Target) -> str:
    """What settled the items per order. Its own trading counts as a pilot."""
    if target.size and not target.trading:
        return "plan"
    return "pilot" if target.own_sales else "mix"
