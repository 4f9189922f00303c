"""One table of orders becomes its lines of sale."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from forecast import progress
from forecast.arrays import Array, ratio
from forecast.model import InputError, MenuItem, Note, business_day
from forecast.read.cells.dates import timestamps
from forecast.read.cells.numbers import numbers
from forecast.read.cells.table import Column, Finding, Format, Table
from forecast.read.orders.bill import Bill
from forecast.read.orders.money import read_money
from forecast.read.orders.packed import is_counted, unpack_counted, unpack_spilled
from forecast.read.orders.tickets import Tickets, fill_blanks, group_lines
from forecast.read.orders.verdicts import is_flag, judge
from forecast.read.roles import PLATFORMS
from forecast.read.tables.clutter import OUTSIDE, check_totals
from forecast.read.tables.items import item_names, joined
from forecast.read.tables.kinds import is_summed
from forecast.read.tables.tills import Till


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
    date_question: str
    headers: dict[str, str]  # by role
    in_utc: bool
    summed: bool  # each row adds up many sales of an item

    def within(self, days: tuple[float, float] | None) -> "Sales":
        if not days:
            return self
        if self.seconds is None:
            raise InputError(
                f"{self.table.address} has no dates, so --since and --until cannot apply."
            )
        day = business_day(self.seconds[self.tickets.first])
        return self.leave_out(self.tickets.on_lines((day < days[0]) | (day > days[1])), OUTSIDE)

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
    table: Table, totals: Table, till: Till, menu: dict[str, MenuItem], aliases: dict[str, str]
) -> Sales:
    progress.doing(f"Checking {table.address}")
    if is_bills := "item" not in table:
        table = table.having(item=table.first_of(), quantity=None)
        if "order_total" in table and not table.every("amount", "total", "gross"):
            table = table.having(total=table["order_total"], order_total=None)
    packed = till.spills or is_counted(table)
    table = fill_blanks(table.having(other=None))
    if packed:
        table = unpack_spilled(table) if till.spills else unpack_counted(table)
    table = table.having(item=item_names(table, aliases), variant=None)
    if (
        "platform" in table
        and "channel" not in table
        and table["platform"].matches(PLATFORMS).any()
    ):
        table = table.having(
            channel=Column.of_texts(table["platform"].header, ["Direct"], np.zeros(len(table), int))
        )
    if "platform" in table and "channel" in table:
        table = table.having(channel=joined(table, "channel", "platform", _channel), platform=None)
    table, stamps = timestamps(table, till.month_first or _in_dollars(table))
    order, new = group_lines(table, stamps)
    seconds, question = (stamps.seconds, stamps.question) if stamps else (None, "")
    headers = {role: names for role, names in table.headers.items() if names}
    in_utc, summed = (
        bool(stamps and stamps.in_utc),
        not (stamps and stamps.timed) and "order_id" not in table and is_summed(table),
    )
    table = table.having(timestamp=None, time=None)  # their texts are bulky
    if order is not None:
        table, seconds = table.take(order), None if seconds is None else seconds[order]
    del stamps, order
    tickets = Tickets.of(new)

    verdicts = judge(table, tickets, till)
    void = np.any(list(verdicts.not_sold.values()), axis=0)
    quantity = _quantity(table, void)
    charge = np.any(list(verdicts.not_sales.values()), axis=0)
    refund = verdicts.refund | (quantity < 0)
    bill = Bill(table, tickets, np.abs(quantity, out=quantity), refund, void, charge, packed)
    item, keys = table["item"].by_key()
    prices = np.array([menu[k].price if k in menu else None for k in keys], float)
    money = read_money(bill, item, prices, till.discount_twice)
    table = table.noting(*(() if is_bills else _assumed(table)), *verdicts.notes, *money.findings)
    table = check_totals(table, totals, money.net, ~void)
    table = table.noting(*filter(None, [till.remark]))

    tax = bill.extras("tax", money.net) if "tax" in table else None
    given_back = _given_back(bill, money.net, tax)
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
        tax,
        seconds,
        question,
        headers,
        in_utc,
        summed,
    )
    kept = np.ones(len(table), bool)
    reasons = {**verdicts.not_sold, "refunded in full": refunded, **verdicts.not_sales}
    for reason, lines in reasons.items():
        if lines.any():
            sales = sales.leave_out(lines[kept], reason)
            kept &= ~lines
    return sales


def _assumed(table: Table) -> Iterator[Finding]:
    """What stood in for the columns and cells that the table lacks."""
    if "order_id" not in table:
        text = (
            "no column of order numbers, so each line counts as one order. "
            'If there is one, name it with --column "order_id=HEADER".'
        )
        yield Note(text, warning=True)
    if "quantity" not in table:
        yield Note("no column of quantities, so each line counts as one unit.")
    elif table["quantity"].blank.any():
        yield Format(f'a blank under "{table["quantity"].header}" is one unit')
    if "amount" in table and "refund" in table and not is_flag(table["refund"]):
        net, refund = table["amount"].header, table["refund"].header
        yield Note(f'"{net}" is taken to be net of "{refund}".')


def _channel(order_type: str, area: str) -> str:
    return area if re.fullmatch(PLATFORMS, area, re.I) else order_type


def _in_dollars(table: Table) -> bool:
    return any("$" in column.text(0) for column in table.every("amount", "total", "price"))


def _quantity(table: Table, void: Array) -> Array:
    if "quantity" not in table:
        return np.ones(len(table))
    column = table["quantity"]
    read = numbers(table, column, ignoring=void)
    if read.currency:
        raise InputError(
            f'{table.address}: "{column.header}" holds money, not quantities. '
            'Name the right column with --column "quantity=HEADER".'
        )
    return np.nan_to_num(read.distinct, nan=1)[column.codes]


def _given_back(bill: Bill, net: Array, tax: Array | None) -> Array | None:
    """Refunds that stand in a column, on the rows of the sale."""
    table = bill.table
    if "refund" not in table or is_flag(table["refund"]) or "amount" in table:
        return None
    values = np.abs(bill.read(table["refund"]).values)
    sold = np.maximum(net, 0)
    if bill.packed or bill.repeats(values, net):
        values = bill.spread(bill.of_orders(values), sold)
    if tax is not None:  # the customer got the tax back too
        values = values * ratio(sold, sold + np.abs(tax), 1)
    return np.minimum(np.nan_to_num(values), sold)  # the rest was delivery
