"""The rows of the tables that a user writes."""

from dataclasses import dataclass

from forecast.frozen import frozen
from forecast.records.takings import Takings

CLOSED = "closed"  # the name of an event that is a closure


@dataclass(frozen=True)
class Site:
    outlet: str
    where: str
    opened: int | None  # days since 1970
    facts: dict[str, float | str]  # by header; a blank is left out


@dataclass(frozen=True)
class Event:
    name: str
    first: int  # days since 1970
    last: int
    outlet: str  # "" for all
    where: str


@dataclass(frozen=True)
class MenuItem:
    name: str
    where: str
    price: float | None = None
    category: str = ""
    cost: float | None = None
    average: bool = False  # the price is a mix's average, which gives way to a menu's own
    paid: bool = False  # and of net sales, so discounts are already in it


@dataclass(frozen=True)
class Entry:
    name: str
    value: float
    where: str
    net: float | None = None  # the sales of those units, in an item summary


@dataclass(frozen=True)
class Mix:
    """What one table says about what people order."""

    address: str
    by: str  # item, category, channel or daypart
    measure: str  # share (as a fraction), count, ratio or new_share
    entries: dict[str, Entry]
    of_sales: bool = False  # it counts what a till sold
    prefilled: bool = False  # it is laid out as `init` fills in the source's own shares

    @property
    def is_whole(self) -> bool:
        total = sum(entry.value for entry in self.entries.values())
        return self.measure == "count" or (self.measure == "share" and total > 1 - 1e-9)


@frozen
class Budget:
    months: Takings
    address: str
