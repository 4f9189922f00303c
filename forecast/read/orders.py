"""One table of orders becomes its lines of sale."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from forecast import progress
from forecast.arrays import Array
from forecast.model import InputError, MenuItem
from forecast.names import NO_NAME, key
from forecast.read import limits
from forecast.read.bill import Bill
from forecast.read.cells import Column, Table
from forecast.read.clutter import check_totals
from forecast.read.dates import timestamps
from forecast.read.money import read_money
from forecast.read.numbers import currency_of, numbers
from forecast.read.packed import is_counted, unpack_counted, unpack_spilled
from forecast.read.statuses import is_flag, judge
from forecast.read.tickets import Tickets, fill_blanks, group_lines
from forecast.read.tills import Till

PLATFORMS = "zomato|swiggy|uber ?eats|magicpin|ondc"


@dataclass(frozen=True, eq=False)
class Sales:
    """The table's rows are the lines kept, in order of ticket."""

    table: Table
    tickets: Tickets
    units: Array
    gross: Array
    net: Array
    given_back: Array | None  # refunds from a column, already taken off net
    tax: Array | None
    seconds: Array | None
    date_doubt: str

    def leave_out(self, lines: Array, reason: str) -> "Sales":
        if not lines.any():
            return self
        kept: dict[str, Any] = {
            n: v[~lines] for n, v in vars(self).items() if isinstance(v, np.ndarray)
        }
        sizes = self.tickets.total((~lines).astype(np.int32))
        tickets = Tickets(np.append(0, np.cumsum(sizes[sizes > 0])))
        return replace(self, table=self.table.leave_out(lines, reason), tickets=tickets, **kept)


def read_orders(
    table: Table, till: Till, menu: dict[str, MenuItem], aliases: dict[str, str]
) -> Sales:
    progress.doing(f"Checking {table.place}")
    packed = till.spills or is_counted(table)
    table = fill_blanks(table.having(other=None))
    if packed:
        table = unpack_spilled(table) if till.spills else unpack_counted(table)
    table = table.having(item=item_names(table, aliases), variant=None)
    if "platform" in table and "channel" in table:
        table = table.having(channel=_joined(table, "channel", "platform", _channel), platform=None)
    stamps = timestamps(table, till.month_first or _in_dollars(table))
    order, new = group_lines(table, stamps)
    seconds, doubt = (stamps.seconds, stamps.doubt) if stamps else (None, "")
    table.findings.headers |= table.headers
    table = table.having(timestamp=None, time=None)  # their texts are bulky
    if order is not None:
        table, seconds = table.take(order), None if seconds is None else seconds[order]
    del stamps, order
    tickets = Tickets.of(new)

    verdicts = judge(table, tickets, till)
    void = np.any(list(verdicts.not_sold.values()), axis=0)
    quantity = _quantity(table, void)
    refund = verdicts.refund | (quantity < 0)
    bill = Bill(table, tickets, np.abs(quantity, out=quantity), refund, void, packed)
    item, keys = table["item"].by_key()
    prices = np.array([menu[k].price if k in menu else None for k in keys], float)
    money = read_money(bill, item, prices, till.discount_twice)
    check_totals(table, money.net, ~void)
    _note_currencies(table)

    given_back = _given_back(bill, money.net)
    refunded = verdicts.refunded & ~void
    if given_back is not None:
        refunded &= ~tickets.any(given_back > 0)
    quantity[refund | (money.net < 0)] = 0
    sales = Sales(
        table,
        tickets,
        quantity,
        money.gross,
        money.net if given_back is None else money.net - given_back,
        given_back,
        bill.extras("tax", money.net) if "tax" in table else None,
        seconds,
        doubt,
    )
    kept = np.ones(len(table), bool)
    reasons = {**verdicts.not_sold, "refunded in full": refunded, **verdicts.not_sales}
    for reason, lines in reasons.items():
        if lines.any():
            sales = sales.leave_out(lines[kept], reason)
            kept &= ~lines
    if till.remark:
        table.note(till.remark)
    return sales


def item_names(table: Table, aliases: dict[str, str]) -> Column:
    """Each row's item, with its variant, in the spelling that the aliases give."""
    item = table["item"]
    too_many = 'Is the right column taken as the item? Name it with --column "item=HEADER".'
    limits.refuse_over(int(item.used.sum()), limits.ITEMS, "items", table.place, too_many)
    if "variant" in table:
        item = _joined(table, "item", "variant", lambda a, b: _variety(aliases.get(key(a), a), b))
    names = (" ".join(name.split()) or NO_NAME for name in item.values.to_pylist())
    return Column.of_texts(item.header, [aliases.get(key(n), n) for n in names], item.codes)


def _variety(item: str, variant: str) -> str:
    ordinary = key(variant) in ("", "regular", "default title", "standard")
    return item if ordinary or key(variant) in key(item).split() else f"{item} ({variant})"


def _channel(order_type: str, area: str) -> str:
    return area if re.fullmatch(PLATFORMS, area, re.I) else order_type


def _joined(table: Table, role: str, other: str, join: Callable[[str, str], str]) -> Column:
    first, second = table[role], table[other]
    codes, pairs = pd.factorize(first.codes.astype(np.int64) * len(second.values) + second.codes)
    left, right = np.divmod(pairs, len(second.values))
    texts = map(join, first.values.take(left).to_pylist(), second.values.take(right).to_pylist())
    return Column.of_texts(first.header, list(texts), codes)


def _in_dollars(table: Table) -> bool:
    return any("$" in column.text(0) for column in table.every("amount", "total", "price"))


def _quantity(table: Table, void: Array) -> Array:
    if "quantity" not in table:
        table.note("no column of quantities, so each line counts as one unit.")
        return np.ones(len(table))
    column = table["quantity"]
    read = numbers(table, column, ignoring=void)
    if read.currency:
        raise InputError(
            f'{table.place}: "{column.header}" holds money, not quantities. '
            'Name the right column with --column "quantity=HEADER".'
        )
    if (np.isnan(read.distinct) & column.used).any():
        table.findings.formats.append(f'a blank under "{column.header}" is one unit')
    return np.nan_to_num(read.distinct, nan=1)[column.codes]


def _given_back(bill: Bill, net: Array) -> Array | None:
    """Refunds that stand in a column, on the rows of the sale."""
    table = bill.table
    if "refund" not in table or is_flag(table["refund"]):
        return None
    if "amount" in table:
        table.note(f'"{table["amount"].header}" is taken to be net of "{table["refund"].header}".')
        return None
    values = np.abs(bill.read(table["refund"]).values)
    sold = np.maximum(net, 0)
    if bill.packed or bill.repeats(values, net):
        values = bill.spread(bill.of_orders(values), sold)
    return np.minimum(np.nan_to_num(values), sold)  # the rest was tax or delivery


def _note_currencies(table: Table) -> None:
    for column in table.every("currency"):
        for name in column.distinct()[:5]:
            row = table.first(column.codes == column.values.index(name).as_py())
            table.findings.currencies.setdefault(
                currency_of(name) or name.upper(), table.where(row)
            )
