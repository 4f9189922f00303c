"""One target's whole forecast: an order, the volume, and the plan, under each of its scenarios."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from forecast import progress
from forecast.city.notes import cautions
from forecast.model import City, Setting, Takings
from forecast.opening.peers import Peers
from forecast.opening.volume import volume_of
from forecast.per_order.bridge import split_table
from forecast.per_order.forecast import OrderForecast, forecast_order
from forecast.per_order.held_out import HeldOut, track_record
from forecast.plan.basis import basis
from forecast.plan.outlook import outlook
from forecast.results import CityForecast
from forecast.settings import value_of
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

    def forecast_each(self, cities: Sequence[City]) -> tuple[CityForecast, ...]:
        """The first works out what all share, so that the rest can go side by side."""
        with ThreadPoolExecutor(2) as pool:
            # These get a head start. Any error in them is met again below.
            pool.submit(lambda: self.source.orders and self.source.orders.baskets.patterns)
            pool.submit(lambda: self.peers(cities[0]).sizes)
            return self._forecast(cities[0]), *pool.map(self._forecast, cities[1:])

    def _forecast(self, city: City) -> CityForecast:
        progress.doing(f"Forecasting {city.title}")
        counted = (city.log and not city.log.summed) or (
            city.takings and city.takings.revenue_per_order
        )
        pilot = (
            prepare(replace(city, menu={}, mixes=()))
            if counted and self.source.counts_orders
            else None
        )
        takings = joined(city.takings, by_day(city.log) if city.log else None)
        orders: dict[object, tuple[Target, OrderForecast]] = {}

        def under(name: str, settings: dict[str, Setting]) -> CityForecast:
            case = replace(city, plan=city.plan | settings)
            # Its own sales were at the plan's prices, so a scenario's are a change from those.
            own = {n: s for n, s in settings.items() if not (pilot and n == "price_change")}
            priced = replace(city, plan=city.plan | own)
            bearing = tuple(
                sorted(
                    (n, s.value)
                    for n, s in priced.plan.items()
                    if n in OF_AN_ORDER or n.endswith("_from")
                )
            )
            if bearing not in orders:
                target = describe(self.source, priced, pilot)
                orders[bearing] = target, forecast_order(target, self.record)
            target, found = orders[bearing]
            return self._case(
                replace(target, city=case),
                found,
                takings,
                name,
                value_of(priced.plan, "price_change"),
            )

        plain = under("", {})
        return replace(plain, scenarios=tuple(map(under, city.scenarios, city.scenarios.values())))

    def _case(
        self,
        target: Target,
        found: OrderForecast,
        takings: Takings | None,
        scenario: str,
        price_change: float,
    ) -> CityForecast:
        """`price_change` is the one that `found` was worked out with."""
        dearer = (1 + value_of(target.city.plan, "price_change")) / (1 + price_change)
        city, order, known, record = target.city, found.order, found.evidence.knowledge, self.record
        volume = volume_of(self.peers(city), city, takings, found.value)
        weights, itemised = order.reweighted.weights, self.source.items.itemised
        forecast = CityForecast(
            target=city,
            scenario=scenario,
            currency=target.currency,
            outlook=outlook(basis(target, found, price_change), volume, city.plan, self.seed),
            volume=volume,
            standard_error=found.standard_error,
            reweighted=order.value * dearer,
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
            bridge=found.bridge | {"price": found.bridge["price"] + found.value * (dearer - 1)},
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
