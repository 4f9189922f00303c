"""What the source's outlets say of any new one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forecast.arrays import Array, ratio
from forecast.opening.size import Sizes
from forecast.volume.chain import Chain
from forecast.volume.model import Model
from forecast.volume.openings import USUALLY


@dataclass(frozen=True, eq=False)
class Peers:
    chain: Chain

    @cached_property
    def measure(self) -> str:
        return "orders" if self.chain.takings and self.chain.takings.orders is not None else "sales"

    @cached_property
    def model(self) -> Model | None:
        return self.chain.model(self.measure)

    @cached_property
    def sizes(self) -> Sizes | None:
        sites = self.chain.source.city.sites
        if self.model:
            return Sizes.of(self.model, sites)
        if not (past := self.chain.history(self.measure)) or not past.known.any():
            return None
        rates = ratio((np.exp(past.logs) * past.known).sum(axis=0), past.known.sum(axis=0))
        return Sizes(
            [n for n, rate in zip(past.outlets, rates, strict=True) if rate],
            np.log(rates[rates > 0]),
            sites,
        )

    @property
    def against(self) -> Array:
        return self.model.openings.against if self.model else USUALLY

    @cached_property
    def order_value(self) -> float:
        """What turns the chain's measure into orders."""
        source = self.chain.source
        return (
            1.0
            if self.measure == "orders"
            else float(source.recent_size * source.items.shares @ source.items.paid)
        )
