"""How each table was understood, and where every row and every unit of money went."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from forecast.arrays import Array, in_use
from forecast.frozen import frozen
from forecast.names import same_currency
from forecast.read.cells.currencies import currency_of
from forecast.read.cells.numbers import any_numbers, currencies
from forecast.read.cells.table import Format, Table
from forecast.read.orders.lines import Sales
from forecast.read.recipes.apply import Money
from forecast.read.records.totals import AGREE, Totals
from forecast.read.roles import DEDUCTIONS, DISCOUNTS, FIGURES, GROUPS, MEASURES, MONEY
from forecast.read.tables.clutter import REMARK
from forecast.read.tables.layout import Layout
from forecast.records.account import LEFT_OUT, Account, Reading
from forecast.records.basics import InputError, Note, warning
from forecast.records.days import DAY, as_date

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
OF_ITEMS = {"item", "variant", *MONEY, "category", "city", "replaces"}
ROLES_SHOWN = {
    "menu": {*OF_ITEMS, "cost"},
    **dict.fromkeys(("mix", "summary"), OF_ITEMS | {*MEASURES, "quantity", *GROUPS}),
    "plan": {"setting", "value", "low", "high", "city"},
    "aliases": {"alias", "item"},
    "totals": {"timestamp", "outlet", "until", "count", *MONEY, *DEDUCTIONS},
    "budget": {"timestamp", "outlet", "count", *MONEY},
    "sites": {"outlet", "opened"},
    "events": {"timestamp", "until", "name", "outlet"},
    "scenarios": {"setting"},
}
NOT_IN_LOGS = {"item_code", "replaces", "other", "spill", "name", "modifier", "cost", "daypart"}
NOT_IN_LOGS |= {"part", "shift", "alias", "role", "header", *MEASURES, *ROLES_SHOWN["plan"]}
ITEMS_SHOWN, FROM_ROWS = 4, 50


@frozen
class Read:
    """A table that has been read: its rows in use, and a log's sales."""

    kind: str
    layout: Layout
    table: Table
    sales: Sales | None = None
    totals: Totals | None = None
    money: Money | None = None  # of an item summary

    @cached_property
    def ledger(self) -> Array | None:
        """Gross sales, discounts, refunds and net sales, each summed from its own columns."""
        if not (money := self.sales or self.money or (self.totals and self.totals.money)):
            return None
        back = np.flatnonzero(money.net < 0)
        gross, discounts, refunds = (
            0.0 if values is None else values.sum() - values[back].sum()
            for values in (money.gross, money.discounts, money.refunds)
        )
        return np.array([gross, discounts, refunds - money.net[back].sum(), money.net.sum()])


def account(reads: Sequence[Read]) -> Account:
    left_out = (_left_out_rows(read.table) for read in reads if read.sales or read.totals)
    frames = [frame for frame in left_out if len(frame)]
    return Account(
        tuple(map(_reading, reads)),
        pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=LEFT_OUT),
        *_ledger(reads),
    )


def _reading(read: Read) -> Reading:
    table = read.table
    headers = read.sales.headers if read.sales else table.headers
    used = in_use(table.rows, table.rows_read)  # a packed order's row is one, whatever its lines
    shown = ROLES_SHOWN.get(read.kind) or headers.keys() - NOT_IN_LOGS
    seconds = read.sales.seconds if read.sales and len(table) else None
    if read.totals and len(table):
        seconds = np.append(read.totals.first, read.totals.last) * DAY
    sheet, header = read.layout.sheet, table.origins[0].first_row - 1
    formats = [f"header on row {header}" if read.layout.header >= 0 else "no header"]
    formats += [f"encoding {sheet.encoding}"] if sheet.encoding else []
    columns = {role: names for role, names in headers.items() if role in shown}
    known = {*columns.values(), *(c.header for c in table.every(*columns, "part"))}
    unused = tuple(header for header in read.layout.headers if header and header not in known)
    if read.kind in ("sites", "scenarios") or any("for each" in f.text for f in table.findings):
        unused = ()  # each column is the user's own
    item = table.first_of("item").take(slice(FROM_ROWS))
    formats += [f"cells parted by {SEPARATORS[table.separator]}"] if table.separator else []
    formats += [found.text for found in table.findings if isinstance(found, Format)]
    formats += [
        f'"{column.header}" has a decimal comma'
        for column in table.every(*FIGURES)
        if any_numbers(table, column).comma
    ]
    formats += [f"money in {currency}" for currency in _currencies(table)]
    return Reading(
        addresses=tuple(origin.address for origin in table.origins),
        kind=read.kind,
        layout=read.layout.till.name,
        columns=columns,
        unused=unused,
        items=tuple(dict.fromkeys(filter(None, item.texts())))[:ITEMS_SHOWN] if item.header else (),
        formats=tuple(dict.fromkeys(formats)),
        rows_read=table.rows_read,
        rows_used=int(np.count_nonzero(used)),
        first_day=None if seconds is None else as_date(seconds.min()),
        last_day=None if seconds is None else as_date(seconds.max()),
    )


def _currencies(table: Table) -> dict[str, str]:
    """Each currency, and where it is first seen."""
    seen: dict[str, str] = {}
    for column in table.every(*MONEY, *DISCOUNTS, "refund", "cost", "value", "low", "high"):
        seen |= {name: at for name, at in currencies(table, column).items() if name not in seen}
    for column in table.every("currency"):
        for name in column.distinct()[:5]:
            row = table.first(column.codes == column.values.index(name).as_py())
            seen.setdefault(currency_of(name) or name.upper(), table.where(row))
    return seen


def one_currency(reads: Sequence[Read]) -> str:
    seen: dict[str, str] = {}
    for read in reads:
        for currency, where in _currencies(read.table).items():
            if other := next((other for other in seen if not same_currency(currency, other)), None):
                raise InputError(
                    f"{where}: money in {currency}, but {seen[other]} has {other}. "
                    "Two currencies cannot be added up: convert one, or keep them apart."
                )
            seen.setdefault(currency, where)
    shown = (currency_of(read.layout.sheet.currency) for read in reads)
    return next(iter(seen), "") or next(filter(None, shown), "")


def _ledger(reads: Sequence[Read]) -> list[float]:
    """Of the orders; or else of the totals, or of the item summaries."""
    for kind in ("sales", "totals", "money"):
        if own := [
            read.ledger for read in reads if getattr(read, kind) and read.ledger is not None
        ]:
            return list(np.sum(own, axis=0).tolist())
    return []


def unexplained(reads: Sequence[Read]) -> Iterator[Note]:
    for read in (read for read in reads if read.ledger is not None):
        gross, discounts, refunds, net = np.asarray(read.ledger)
        if abs(gross - discounts - refunds - net) > AGREE * abs(net):
            yield warning(
                f"{read.table.address}: its gross sales less discounts and refunds are "
                f"{gross - discounts - refunds:,.2f}, but its net sales are {net:,.2f}. The net "
                "sales are used. Compare them with the till's own report."
            )


def _left_out_rows(table: Table) -> pd.DataFrame:
    """Only cells of the sale itself are shown, and none from a remark, which could be anything."""
    frames = []
    counted = table.rows  # a packed order's row counts as used if any of its lines is
    for reason, part in table.left_out:
        rows, at = np.unique(part.rows, return_index=True)
        part = part.take(at[~np.isin(rows, counted, kind="table")])
        counted = np.concatenate([counted, part.rows])
        origins = pd.DataFrame(part.origins).iloc[part.origin(slice(None))]
        row = part.rows - origins["start"].to_numpy() + origins["first_row"].to_numpy()
        cells = [
            "" if reason == REMARK else part.first_of(*roles).texts()
            for roles in (["order_id"], ["item"], ["quantity"], MONEY)
        ]
        columns = (origins["address"].to_numpy(), row, reason, *cells)
        frames.append(pd.DataFrame(dict(zip(LEFT_OUT, columns, strict=True))))
    if not frames:
        return pd.DataFrame(columns=LEFT_OUT)
    return pd.concat(frames).sort_values(["file", "row"], ignore_index=True)
