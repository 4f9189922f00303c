"""Lines of sale, and where each came from."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from forecast.arrays import Array, compact
from forecast.records.days import DAY, as_date, business_day


@dataclass(frozen=True)
class Origin:
    """Where a run of rows came from."""

    address: str
    start: int  # among all the rows read
    first_row: int  # in the file

    def where(self, row: int | np.integer) -> str:
        number = row - self.start + self.first_row
        return f"{self.address}, row {number}" if number else self.address


@dataclass(frozen=True, eq=False)
class Labels:
    """One of a few names for each ticket, such as its outlet."""

    codes: Array
    names: tuple[str, ...]

    def take(self, rows: Array) -> "Labels":
        used, codes = compact(self.codes[rows], len(self.names))
        return Labels(codes, tuple(self.names[i] for i in used))


@dataclass(frozen=True, eq=False)
class Log:
    """Lines of sale, grouped into tickets. A ticket with a sold unit is an order."""

    items: tuple[str, ...]
    categories: tuple[str, ...]  # of each item; "" if unknown
    tax_rates: Array  # of each item; 0 if unknown
    starts: Array  # ticket t holds lines starts[t] to starts[t + 1]
    item: Array  # for each line, an index into items
    units: Array  # for each line; 0 on a refund
    gross: Array  # for each line, before discounts
    net: Array  # for each line; negative on a refund
    plain: Array | None = None  # for each line, that it names no add-on; if the export says
    time: Array | None = None  # for each ticket, local seconds since 1970
    outlet: Labels | None = None
    channel: Labels | None = None
    rows: Array | None = None  # for each ticket, its first row among all those read
    origins: tuple[Origin, ...] = ()
    itemised: bool = True  # if not, each line is a whole bill
    numbered: bool = True  # if not, each line was taken as an order
    summed: bool = False  # each line adds up a day's sales of an item, and is no order
    in_utc: bool = False  # its times are not local, so they give no hours
    sequence: Array | None = None  # for each ticket of an undated log, its number's rank
    date_question: str = ""  # the question to ask before relying on the order of the days

    def on_lines(self, of_tickets: Array) -> Array:
        return np.repeat(of_tickets, np.diff(self.starts))

    @cached_property
    def sizes(self) -> Array:
        """Units sold on each ticket."""
        return np.add.reduceat(self.units, self.starts[:-1])

    @cached_property
    def has_hours(self) -> bool:
        return self.time is not None and not self.in_utc and bool((self.time % DAY).any())

    @cached_property
    def values(self) -> Array:
        """Net sales of each ticket."""
        return np.add.reduceat(self.net, self.starts[:-1])

    def where(self, ticket: int | np.integer) -> str:
        row = 0 if self.rows is None else int(self.rows[ticket])
        return [origin for origin in self.origins if origin.start <= row][-1].where(row)

    @cached_property
    def day(self) -> Array | None:
        return None if self.time is None else business_day(self.time).astype(np.int32)

    @cached_property
    def orders(self) -> int:
        return int(np.count_nonzero(self.sizes))

    @cached_property
    def items_sold(self) -> float:
        return float(self.units.sum())

    @cached_property
    def net_sales(self) -> float:
        return float(self.net.sum())

    @property
    def revenue_per_order(self) -> float:
        return self.net_sales / self.orders

    @property
    def items_per_order(self) -> float:
        return self.items_sold / self.orders

    @cached_property
    def period(self) -> tuple[date, date] | None:
        return None if self.time is None else (as_date(self.time.min()), as_date(self.time.max()))

    def take(self, tickets: Array) -> "Log":
        """The tickets where the mask is true."""
        lines = self.on_lines(tickets)
        used, item = compact(self.item[lines], len(self.items))
        return replace(
            self,
            items=tuple(self.items[i] for i in used),
            categories=tuple(self.categories[i] for i in used),
            tax_rates=self.tax_rates[used],
            starts=np.append(0, np.cumsum(np.diff(self.starts)[tickets])),
            item=item,
            units=self.units[lines],
            gross=self.gross[lines],
            net=self.net[lines],
            plain=None if self.plain is None else self.plain[lines],
            time=None if self.time is None else self.time[tickets],
            rows=None if self.rows is None else self.rows[tickets],
            sequence=None if self.sequence is None else self.sequence[tickets],
            outlet=self.outlet and self.outlet.take(tickets),
            channel=self.channel and self.channel.take(tickets),
        )

    def to_frame(self) -> pd.DataFrame:
        """One row for each line kept, with the tickets numbered from 1."""
        columns: dict[str, Any] = {"order_id": self.on_lines(np.arange(1, len(self.starts)))}
        if self.time is not None:
            columns["timestamp"] = self.on_lines(self.time).astype("datetime64[s]")
        for name, labels in (("outlet", self.outlet), ("channel", self.channel)):
            if labels:
                columns[name] = pd.Categorical.from_codes(
                    self.on_lines(labels.codes), pd.Index(labels.names)
                )
        columns["item"] = pd.Categorical.from_codes(self.item, pd.Index(self.items))
        return pd.DataFrame({**columns, "quantity": self.units, "amount": self.net})
