"""One table of orders becomes its lines of sale."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from forecast import progress
from forecast.arrays import Array, look_up, ratio
from forecast.frozen import frozen
from forecast.names import listed
from forecast.read.cells.dates import timestamps
from forecast.read.cells.item_names import item_names, joined
from forecast.read.cells.numbers import any_numbers, numbers
from forecast.read.cells.table import Column, Finding, Format, Table
from forecast.read.orders.packed import is_counted, unpack_counted, unpack_spilled
from forecast.read.orders.tickets import fill_blanks, group_lines
from forecast.read.orders.verdicts import judge
from forecast.read.overrides import Option, Overrides, Question
from forecast.read.recipes.apply import Rows
from forecast.read.recipes.infer import AGREE, net_sales
from forecast.read.roles import MONEY
from forecast.read.tables.clutter import OUTSIDE, check_totals
from forecast.read.tables.grain import is_summed, with_units_only_for_prices
from forecast.read.tables.kinds import NotSales
from forecast.read.tills import GENERAL, Till
from forecast.read.words import PLATFORMS
from forecast.records.basics import CENT, InputError, Note, warning
from forecast.records.days import business_day
from forecast.records.tables import MenuItem
from forecast.records.tickets import Tickets


@frozen
class Sales:
    """The table's rows are the lines kept, in order of ticket."""

    table: Table
    tickets: Tickets
    units: Array
    gross: Array
    net: Array
    discounts: Array | None
    refunds: Array | None  # that stand in a column
    tax: Array | None
    seconds: Array | None  # for each ticket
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
        day = business_day(self.seconds)
        return self.leave_out(self.tickets.on_lines((day < days[0]) | (day > days[1])), OUTSIDE)

    def leave_out(self, lines: Array, reason: str) -> "Sales":
        if not lines.any():
            return self
        sizes = self.tickets.total((~lines).astype(np.int32))
        kept: dict[str, Any] = {
            name: own[sizes > 0 if name == "seconds" else ~lines]
            for name, own in vars(self).items()
            if isinstance(own, np.ndarray)
        }
        tickets = Tickets.of_lengths(sizes[sizes > 0])
        return replace(self, table=self.table.leave_out(lines, reason), tickets=tickets, **kept)


def read_orders(
    table: Table,
    totals: Table,
    till: Till,
    menu: dict[str, MenuItem],
    aliases: dict[str, str],
    said: Overrides,
) -> Sales:
    progress.doing(f"Checking {table.address}")
    if is_bills := "item" not in table:
        table = with_units_only_for_prices(table).having(item=table.first_of())
    packed = till.spills or is_counted(table)
    unnumbered = table.rows[table["order_id"].blank] if is_bills and "order_id" in table else None
    table = fill_blanks(_with_branches(table), numbers_too=not is_bills)
    if packed:
        table = unpack_spilled(table) if till.spills else unpack_counted(table)
    table = _with_platforms(table.having(item=item_names(table, aliases), variant=None))
    table, stamps = timestamps(table, till.month_first or _in_dollars(table))
    order, new = group_lines(table, stamps)
    tickets = Tickets.of(new)
    seconds, question = None, ""
    if stamps:
        seconds = stamps.seconds[tickets.first if order is None else order[tickets.first]]
        question = stamps.question
    headers = {role: names for role, names in table.headers.items() if names}
    in_utc = bool(stamps and stamps.in_utc)
    summed = not (stamps and stamps.timed) and "order_id" not in table and is_summed(table)
    table = table.having(timestamp=None, time=None)  # their texts are bulky
    if order is not None:
        table = table.take(order)
    del stamps, order, new

    verdicts = judge(table, tickets, till, said)
    void = reduce(or_, verdicts.not_sold.values())
    quantity = _quantity(table, void)
    charge = reduce(or_, verdicts.not_sales.values())
    refund = verdicts.refund | (quantity < 0)
    item, keys = table["item"].by_key()
    prices = np.array([menu[k].price if k in menu else None for k in keys], float)
    if not is_bills and not table.every(*MONEY) and (menu or "other" not in table):
        table = _priced_from_menu(table, prices, item, void)
    if till is GENERAL and "returned" in table and "refund" not in table:
        table = _with_returns(table, quantity)
    rows = Rows(table, tickets, np.abs(quantity, out=quantity), refund, void, charge, packed=packed)
    rows = rows if is_bills else replace(rows, item=item, menu=prices)
    table, money = net_sales(rows, may_ask=till is GENERAL)
    if money is None:
        raise _no_money(table, is_bills)
    headers |= {role: names for role, names in table.headers.items() if names}
    table = _with_unknown_statuses(table, verdicts.unknown, money.net, charge, till)
    if not is_bills:
        table = table.noting(*_assumed(table, summed))
    if till.remark:
        table = table.noting(till.remark)
    table = check_totals(table, totals, money.net, ~void).having(other=None)
    refunded = verdicts.refunded & ~void
    if money.refunds is not None:  # it may be marked as refunded, and be so only in part
        refunded &= ~tickets.any((money.refunds > 0) & (money.net > CENT))
    if unnumbered is not None:  # a platform lists its own charges among the orders
        verdicts.not_sales["not an order"] = np.isin(table.rows, unnumbered) & (money.gross == 0)
    if is_bills:
        refund = refund | (tickets.later & (money.net <= 0))
        quantity[:] = 1
    quantity[refund | (money.net < 0)] = 0
    sums = money.gross, money.net, money.discounts, money.refunds, money.tax
    sales = Sales(table, tickets, quantity, *sums, seconds, question, headers, in_utc, summed)
    kept = np.ones(len(table), bool)
    reasons = {**verdicts.not_sold, "refunded in full": refunded, **verdicts.not_sales}
    for reason, lines in reasons.items():
        if lines.any():
            sales = sales.leave_out(lines[kept], reason)
            kept &= ~lines
    return sales


def _assumed(table: Table, summed: bool) -> Iterator[Finding]:
    """What stood in for the columns and cells that the table lacks."""
    if "order_id" not in table and not summed:
        yield warning(
            "no column of order numbers, so each line counts as one order. "
            'If there is one, name it with --column "order_id=HEADER".'
        )
    if "quantity" not in table:
        yield Note("no column of quantities, so each line counts as one unit.")
    elif table["quantity"].blank.any():
        yield Format(f'a blank under "{table["quantity"].header}" is one unit')


def _with_branches(table: Table) -> Table:
    """A platform gives every branch the brand's name."""
    if "branch" not in table:
        return table
    outlet = table["branch"]
    if "outlet" in table and len(table["outlet"].distinct()) > 1:
        outlet = joined(table, "outlet", "branch", lambda brand, area: f"{brand}, {area}")
    return table.having(outlet=outlet, branch=None)


def _with_platforms(table: Table) -> Table:
    """An order through Swiggy or the like has that as its channel."""
    if "platform" not in table:
        return table
    if "channel" not in table:
        if not table["platform"].matches(PLATFORMS).any():
            return table
        direct = Column.of_texts(table["platform"].header, ["Direct"], np.zeros(len(table), int))
        table = table.having(channel=direct)
    return table.having(channel=joined(table, "channel", "platform", _channel), platform=None)


def _with_returns(table: Table, quantity: Array) -> Table:
    """One unit returned of four is a refund of 25% of the line."""
    column = table["returned"]
    units = np.abs(np.nan_to_num(any_numbers(table, column).values))
    shares, codes = np.unique(np.minimum(ratio(units, np.abs(quantity)), 1), return_inverse=True)
    texts = (f"{100 * share:.8f}%" for share in shares)
    return table.having(returned=None, untaxed_refund=Column.of_texts(column.header, texts, codes))


def _priced_from_menu(table: Table, prices: Array, item: Array, void: Array) -> Table:
    table.refuse(
        np.isnan(prices[item]) & ~void,
        lambda row: (
            f'"{table["item"].text(row)}" has no price: the log has no column of money, '
            "and no menu beside it lists this item. Add it to a menu (columns item and price), or "
            'name the money with --column "amount=HEADER".'
        ),
    )
    # With no decimal mark in it, no file's own can change its meaning.
    texts = ["" if np.isnan(price) else f"{price * 1e8:.0f}e-8" for price in prices]
    column = Column.of_texts("the menu's price", texts, item)
    text = "no column of money, so prices come from the menu and discounts are unknown."
    table = replace(table, settled=table.settled | {"unit_price"})
    return table.having(unit_price=column).noting(warning(text))


def _no_money(table: Table, is_bills: bool) -> InputError:
    remedy = "" if is_bills else "Put a menu (columns item and price) beside it, or "
    return NotSales(
        f"{table.address}: it has no prices, and no column of money. "
        f'{remedy}{"name" if remedy else "Name"} the money with --column "amount=HEADER".'
    )


def _with_unknown_statuses(
    table: Table, unknown: dict[str, Array], net: Array, charge: Array, till: Till
) -> Table:
    if not unknown:
        return table
    net = net * ~charge
    words = listed(f'"{word}"' for word in unknown)
    whole, doubted = float(net.sum()), float(net[np.any(list(unknown.values()), axis=0)].sum())
    most = 1 - AGREE if len(unknown) == 1 else 1  # a word that nearly every sale has means "sold"
    if till is not GENERAL or not AGREE * whole < abs(doubted) < most * whole + CENT:
        return table.noting(warning(f"lines with the status {words} count as sales."))
    options = [Option(f"net sales of {whole:,.2f}, with those rows", [("sold", "|".join(unknown))])]
    for gone in [list(unknown), *([word] for word in unknown if len(unknown) > 1)][:5]:
        rest = whole - float(net[np.any([unknown[word] for word in gone], axis=0)].sum())
        words_by_role = {"not_sold": gone, "sold": [word for word in unknown if word not in gone]}
        answers = [(role, "|".join(own)) for role, own in words_by_role.items() if own]
        if rest > CENT:
            options.append(Option(f"net sales of {rest:,.2f}, without {listed(gone)}", answers))
    raise Question(table.address, f"rows with the status {words} may or may not be sales.", options)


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
    return look_up(np.nan_to_num(read.distinct, nan=1), column.codes)
