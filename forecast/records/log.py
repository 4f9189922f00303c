"""Lines of sale, and where each came from."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from forecast.arrays import Array, by_blocks, compact, sum_blocks
from forecast.frozen import frozen
from forecast.records.days import DAY, as_date, business_day
from forecast.records.tickets import Tickets


@dataclass(frozen=True)
class Origin:
    """Where a run of rows came from."""

    address: str
    start: int  # among all the rows read
    first_row: int  # in the file

    def where(self, row: int | np.integer) -> str:
        number = row - self.start + self.first_row
        return f"{self.address}, row {number}" if number else self.address


@frozen
class Labels:
    """One of a few names for each ticket, such as its outlet."""

    codes: Array
    names: tuple[str, ...]

    def take(self, rows: Array) -> "Labels":
        used, codes = compact(self.codes[rows], len(self.names))
        return Labels(codes, tuple(self.names[i] for i in used))


@frozen
class Log:
    """Lines of sale, grouped into tickets. A ticket with a sold unit is an order."""

    items: tuple[str, ...]
    categories: tuple[str, ...]  # of each item; "" if unknown
    tax_rates: Array  # of each item; 0 if unknown
    tickets: Tickets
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

    def by_item(self, group: Array, groups: int, *measures: Array) -> Array:
        """Measures × groups × items: sums over the lines, given each ticket's group."""
        cells = groups * len(self.items)

        def of_block(lines: slice) -> Array:
            cell = group.take(self.tickets.of_line[lines]).astype(np.intp) * len(self.items)
            cell += self.item[lines]
            return np.array([np.bincount(cell, values[lines], cells) for values in measures])

        return sum_blocks(of_block, len(self.item), cells).reshape(len(measures), groups, -1)

    def repriced(self, factor: Array) -> "Log":
        """With each line's money multiplied. `factor` is used up, to save memory."""
        net = by_blocks(lambda lines: self.net[lines] * factor[lines], len(factor))
        gross = net if self.gross is self.net else np.multiply(factor, self.gross, out=factor)
        log = replace(self, net=net, gross=gross)
        vars(log).update(sizes=self.sizes, day=self.day)  # which need not be worked out again
        return log

    @cached_property
    def sizes(self) -> Array:
        """Units sold on each ticket."""
        return self.tickets.total(self.units)

    @cached_property
    def has_hours(self) -> bool:
        return self.time is not None and not self.in_utc and bool((self.time % DAY).any())

    @cached_property
    def values(self) -> Array:
        """Net sales of each ticket."""
        return self.tickets.total(self.net)

    def where(self, ticket: int | np.integer) -> str:
        row = 0 if self.rows is None else int(self.rows[ticket])
        return [origin for origin in self.origins if origin.start <= row][-1].where(row)

    @cached_property
    def day(self) -> Array | None:
        if (time := self.time) is None:
            return None
        return by_blocks(lambda tickets: business_day(time[tickets]).astype(np.int32), len(time))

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
        lines = self.tickets.on_lines(tickets)
        used, item = compact(self.item[lines], len(self.items))
        return replace(
            self,
            items=tuple(self.items[i] for i in used),
            categories=tuple(self.categories[i] for i in used),
            tax_rates=self.tax_rates[used],
            tickets=Tickets.of_lengths(np.diff(self.tickets.starts)[tickets]),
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
        columns: dict[str, Any] = {"order_id": self.tickets.of_line + np.int64(1)}
        if self.time is not None:
            columns["timestamp"] = self.tickets.on_lines(self.time).astype("datetime64[s]")
        for name, labels in (("outlet", self.outlet), ("channel", self.channel)):
            if labels:
                columns[name] = pd.Categorical.from_codes(
                    self.tickets.on_lines(labels.codes), pd.Index(labels.names)
                )
        columns["item"] = pd.Categorical.from_codes(self.item, pd.Index(self.items))
        return pd.DataFrame({**columns, "quantity": self.units, "amount": self.net})
