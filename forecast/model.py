"""What is known about a city, once its files have been read."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from forecast.arrays import Array, compact, ratio

REPORT_MARK = "forecast-report"  # in the properties of every report, so that none is read back
LEFT_OUT = ("file", "row", "reason", "order_id", "item", "quantity", "amount")
CLOSED = "closed"  # the name of an event that is a closure
CENT = 0.011  # sums of money this close are equal, but for rounding
HALF_CENT = 0.0051  # and so are prices
DAY = 86_400
DAY_ENDS = 4 * 3600  # a sale at 2 a.m. belongs to the evening before


class InputError(Exception):
    """Input that must be fixed. The message gives the file and row, the cause and the remedy."""


class Tabulated:
    """A result that prints briefly, and shows its summary as a table in a notebook."""

    def summary(self) -> pd.DataFrame:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>\n{self.summary().to_string(max_rows=12, max_cols=8)}"

    def _repr_html_(self) -> str:
        return self.summary().to_html(max_rows=60)


@dataclass(frozen=True)
class Note:
    """Something the user should know. A warning stands beside the answer."""

    text: str
    warning: bool = False


def business_day(seconds: Array) -> Array:
    """Days since 1970. Midnight exactly is a date with no time, and stays on its own day."""
    return np.where(seconds % DAY == 0, seconds, seconds - DAY_ENDS) // DAY


def as_date(seconds: float) -> date:
    return date.fromordinal(date(1970, 1, 1).toordinal() + int(seconds) // DAY)


def first_of_month(days: Any, ahead: Any = 0) -> Array:
    """The first day of each day's month, or of a later one. Days are counted from 1970."""
    months = np.asarray(days).astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    return (months + ahead).astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)


def other_way_round(days: Array) -> Array:
    """Days since 1970, with day and month swapped wherever they can be."""
    dates = (as_date(day * DAY) for day in days)
    moves = [(d.replace(month=d.day, day=d.month) - d).days if d.day <= 12 else 0 for d in dates]
    return days + np.array(moves, int)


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
class Takings:
    """Sales by period and outlet. NaN is a period with no record."""

    period: str  # day, week or month
    starts: Array  # each period's first day, as days since 1970; none is skipped
    outlets: tuple[str, ...]
    sales: Array | None  # periods × outlets
    orders: Array | None

    @cached_property
    def ends(self) -> Array:
        """The day after each period's last."""
        if self.period == "month":
            return first_of_month(self.starts, 1)
        return self.starts + (7 if self.period == "week" else 1)

    @property
    def order_count(self) -> float | None:
        return None if self.orders is None else float(np.nansum(self.orders))

    @property
    def net_sales(self) -> float | None:
        return None if self.sales is None else float(np.nansum(self.sales))

    @cached_property
    def revenue_per_order(self) -> float | None:
        """Over the last year."""
        if self.sales is None or self.orders is None:
            return None
        both = ~np.isnan(self.sales + self.orders)
        age = self.starts[both.any(axis=1)].max(initial=0) - self.starts
        kept = both & (age < 365)[:, None]
        return float(ratio(self.sales[kept].sum(), self.orders[kept].sum())) or None

    def take(self, outlets: Array, periods: Array | slice = slice(None)) -> "Takings":
        sales, orders = (
            None if v is None else v[periods][:, outlets] for v in (self.sales, self.orders)
        )
        return Takings(
            self.period,
            self.starts[periods],
            tuple(np.array(self.outlets, object)[outlets]),
            sales,
            orders,
        )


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


@dataclass(frozen=True)
class Setting:
    """A number from the plan, with its 90% range."""

    value: float
    low: float
    high: float
    where: str = ""
    text: str = ""  # of a setting that is not a number

    @classmethod
    def certain(cls, value: float, where: str = "") -> "Setting":
        return cls(value, value, value, where)


@dataclass(frozen=True)
class Figure:
    """An estimate with its 90% range."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Reading:
    """How a table, or several with the same header, was understood."""

    addresses: tuple[str, ...]
    kind: str
    layout: str
    columns: dict[str, str]  # role: header
    formats: tuple[str, ...]
    rows_read: int
    rows_used: int
    unused: tuple[str, ...] = ()  # headers
    items: tuple[str, ...] = ()  # a few, as they were read
    first_day: date | None = None
    last_day: date | None = None


@dataclass(frozen=True, eq=False)
class Account:
    """Where every row and every unit of money in the order logs went."""

    readings: tuple[Reading, ...]
    left_out: pd.DataFrame  # with the columns LEFT_OUT
    gross_sales: float = 0.0
    discounts: float = 0.0
    refunds: float = 0.0
    net_sales: float = 0.0

    @property
    def logs(self) -> list[Reading]:
        return [reading for reading in self.readings if reading.kind in ("log", "bills", "totals")]

    @property
    def rows_read(self) -> int:
        return sum(reading.rows_read for reading in self.logs)

    @property
    def rows_used(self) -> int:
        return sum(reading.rows_used for reading in self.logs)

    @property
    def reasons(self) -> dict[str, int]:
        return {str(reason): int(n) for reason, n in self.left_out["reason"].value_counts().items()}

    @property
    def unexplained(self) -> float:
        """What the ledger leaves over."""
        return self.gross_sales - self.discounts - self.refunds - self.net_sales

    @property
    def first_day(self) -> date | None:
        return min((log.first_day for log in self.logs if log.first_day), default=None)

    @property
    def last_day(self) -> date | None:
        return max((log.last_day for log in self.logs if log.last_day), default=None)


@dataclass(frozen=True, eq=False, repr=False)
class City(Tabulated):
    """A city's tables. Menus, mixes and aliases are keyed by `names.key`."""

    name: str
    account: Account
    log: Log | None = None
    takings: Takings | None = None  # from tables of totals
    sites: tuple[Site, ...] = ()
    events: tuple[Event, ...] = ()
    scenarios: dict[str, dict[str, Setting]] = field(default_factory=dict)
    replaces: dict[str, tuple[str, str]] = field(default_factory=dict)  # by item: what, and where
    menu: dict[str, MenuItem] = field(default_factory=dict)
    mixes: tuple[Mix, ...] = ()
    plan: dict[str, Setting] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    currency: str = ""
    notes: tuple[Note, ...] = ()
    files: tuple[Path, ...] = ()
    headers: frozenset[str] = frozenset()  # of all its tables
    overrides: tuple[tuple[str, str], ...] = ()  # of its columns: (role, header)
    columns_file: Path | None = None  # where that is saved
    example: bool = False
    identity: object = None  # the same for two readings of the same files or frames
    read_again: Callable[..., "City"] | None = None  # given aliases, and the days to keep

    @property
    def title(self) -> str:
        return self.name[:1].upper() + self.name[1:]

    @property
    def opens(self) -> int | None:
        """The first day of trading, if its plan or its sites say."""
        if stated := self.plan.get("opening_date"):
            return int(stated.value)
        return min((site.opened for site in self.sites if site.opened is not None), default=None)

    def summary(self) -> pd.DataFrame:
        """The tables that were read."""
        rows = [(r.addresses[0], r.kind, r.rows_read, r.rows_used) for r in self.account.readings]
        return pd.DataFrame(rows, columns=["table", "kind", "rows_read", "rows_used"])

    def refusal(self, problem: str) -> InputError:
        """An error about what the city lacks. Its first notes say which files were passed over."""
        return InputError(" ".join([problem, *(note.text for note in self.notes[:3])]))
