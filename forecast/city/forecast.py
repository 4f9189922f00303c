"""One target's whole forecast: an order, the volume, and the plan, under each of its scenarios."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from forecast import progress
from forecast.city.notes import cautions
from forecast.model import City
from forecast.names import listed
from forecast.opening.volume import Peers, volume_of
from forecast.per_order.bridge import split_table
from forecast.per_order.forecast import OrderForecast, forecast_order
from forecast.per_order.held_out import HeldOut, track_record
from forecast.plan.basis import basis
from forecast.plan.outlook import outlook
from forecast.results import CityForecast
from forecast.source.source import Source, prepare
from forecast.source.takings import by_day, joined
from forecast.target.target import Target, describe
from forecast.textbook.comparison import Comparison, compare
from forecast.volume.chain import Chain

# The settings that bear on what an order brings. Scenarios that agree on them share that work.
OF_AN_ORDER = (
    "items_per_order",
    "elasticity",
    "allowance",
    "price_change",
    "exchange_rate",
    "sales_tax",
)


def _bearing(city: City) -> list[tuple[str, float]]:
    own = (name for name in sorted(city.plan) if name in OF_AN_ORDER or name.endswith("_from"))
    return [(name, city.plan[name].value) for name in own]


@dataclass(frozen=True, eq=False)
class Forecaster:
    source: Source
    samples: int
    seed: int
    _peers: dict[str, Peers] = field(default_factory=dict)

    @cached_property
    def record(self) -> HeldOut | None:
        return track_record(self.source)

    def peers(self, target: City) -> Peers:
        """A source whose plan names no country is taken to be in the target's."""
        stated = None if "country" in self.source.city.plan else target.plan.get("country")
        country, where = (stated.text, stated.where) if stated else ("", "")
        if country not in self._peers:
            self._peers[country] = Peers(Chain.of(self.source, country, where))
        return self._peers[country]

    def forecast(self, cities: Sequence[City]) -> tuple[CityForecast, ...]:
        progress.doing(f"Forecasting {listed(city.title for city in cities)}")
        pilots = [self._pilot(city) for city in cities]
        cases = [(n, name) for n, city in enumerate(cities) for name in ("", *city.scenarios)]
        plans = {
            (n, name): replace(cities[n], plan=cities[n].plan | cities[n].scenarios.get(name, {}))
            for n, name in cases
        }
        bearing = {case: (case[0], *_bearing(plans[case])) for case in cases}
        distinct = {bearing[case]: case for case in reversed(cases)}

        def order(case: tuple[int, str]) -> tuple[Target, OrderForecast]:
            target = describe(self.source, plans[case], pilots[case[0]])
            return target, forecast_order(target, self.record)

        # The first works out what all share. The weighting of the rest can then go side by side.
        first, *rest = sorted(distinct.values(), key=cases.index)
        with ThreadPoolExecutor(2) as pool:
            pool.submit(lambda: self.peers(cities[0]).sizes)  # an error is met again below
            found = {first: order(first)}
            found |= zip(rest, pool.map(order, rest), strict=True)

        def whole(n: int, name: str) -> CityForecast:
            target, own = found[distinct[bearing[n, name]]]
            return self._case(replace(target, city=plans[n, name]), own, name)

        return tuple(
            replace(whole(n, ""), scenarios=tuple(whole(n, name) for name in city.scenarios))
            for n, city in enumerate(cities)
        )

    def _pilot(self, city: City) -> Source | None:
        counted = (city.log and not city.log.summed) or (
            city.takings and city.takings.revenue_per_order
        )
        return (
            prepare(replace(city, menu={}, mixes=()))
            if counted and self.source.counts_orders
            else None
        )

    def _case(self, target: Target, found: OrderForecast, scenario: str) -> CityForecast:
        city, order, known, record = target.city, found.order, found.evidence.knowledge, self.record
        own = joined(city.takings, by_day(city.log) if city.log else None)
        volume = volume_of(self.peers(city), city, own, found.value)
        weights, itemised = order.reweighted.weights, self.source.items.itemised
        forecast = CityForecast(
            target=city,
            scenario=scenario,
            currency=target.currency,
            outlook=outlook(basis(target, found), volume, city.plan, self.seed),
            volume=volume,
            standard_error=found.standard_error,
            reweighted=order.value,
            items_per_order=order.items_per_order if itemised else None,
            size_from="plan" if target.size else "pilot" if target.pilot else "mix",
            pilot_revenue_per_order=target.pilot.revenue_per_order if target.pilot else None,
            known=known.words,
            held_out_miss=record.miss(known) if record and record.can_measure(known) else None,
            effective_orders=weights.fit.effective if weights else None,
            largest_weight=weights.fit.largest if weights else None,
            unseen_share=float(order.shares[target.items.seen :].sum()),
            misfit=round(weights.misfit, 6) if weights else 0.0,
            allowance=found.allowance,
            allowance_from=found.allowance_from,
            bridge=found.bridge,
            items=found.items,
            splits=split_table(target.splits),
            order_values=found.order_values,
            analogues=found.analogues,
            comparison=self._comparison(target, found) if itemised and not scenario else None,
        )
        notes = (
            *city.notes,
            *target.notes,
            *found.notes,
            *cautions(target, forecast, order.shares),
            *volume.notes,
        )
        return replace(forecast, notes=notes)

    def _comparison(self, target: Target, found: OrderForecast) -> Comparison:
        source, items, order = self.source, target.items, found.order
        source_values = source.price_today / source.with_tax * source.recent_size
        values = np.nan_to_num(items.price) / items.with_tax * order.items_per_order
        return compare(
            source.items.shares, source_values, order.shares, values, self.samples, self.seed
        )
