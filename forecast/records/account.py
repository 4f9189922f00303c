"""How each table was read, and where its rows and its money went."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from forecast.frozen import frozen

LEFT_OUT = ("file", "row", "reason", "order_id", "item", "quantity", "amount")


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


@frozen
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
