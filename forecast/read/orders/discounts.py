"""A discount may be a line's or an order's, and money or a rate."""

import re

import numpy as np

from forecast.arrays import Array
from forecast.model import CENT, InputError, Note
from forecast.read.cells.numbers import Numbers
from forecast.read.cells.table import Finding, Format
from forecast.read.orders.bill import SURE, Bill, agree
from forecast.read.roles import plain

Discounts = tuple[Array, tuple[Finding, ...]]  # what comes off each line, and how that is known


def discounts(bill: Bill, gross: Array, proofs: list[Array], twice: bool = False) -> Discounts:
    """What comes off each line. `proofs` are what each order's net sales may be, if known."""
    off = np.zeros(len(gross))
    how: tuple[Finding, ...] = ()
    if "discount" in bill.table or "discount_rate" in bill.table:
        off, how = _choose(bill, gross, readings(bill, gross), proofs)
    for column in bill.table.every("order_discount"):
        read = bill.read(column)
        values = np.abs(read.values)
        if bill.repeats(values, gross) is None:  # the till has shared it out already
            off = off + np.nan_to_num(values) * np.sign(gross)
            continue
        rate = read.percent[column.codes[bill.tickets.first]]
        whole = bill.of_orders(values) * np.where(rate, np.abs(bill.tickets.total(gross)), 1)
        taken = np.abs(bill.tickets.total(off))
        if "discount" in bill.table and (twice or agree(taken, whole, taken > 0)):
            whole = np.maximum(whole - taken, 0)
        # More than the items cost has come off delivery, which is not a sale.
        whole = np.minimum(whole, np.abs(bill.tickets.total(gross - off)))
        off = off + bill.spread(whole, gross - off) * np.sign(gross)
    bill.table.refuse(
        np.abs(off) > np.abs(gross) + CENT,
        lambda row: (
            f"the discount, {abs(off[row]):,.2f}, is more than the line's "
            f"{abs(gross[row]):,.2f}. Correct it; or, if it is the whole order's, name its column "
            'with --column "order_discount=HEADER".'
        ),
    )
    return off, how


def before_discounts(bill: Bill, net: Array) -> Array:
    """Gross sales, from net sales and a discount that nothing else explains."""
    role, read, distinct, rate = _column(bill)
    codes = read.column.codes
    if role == "discount_rate" or read.percent.any():
        rate = np.where(read.percent | (role == "discount_rate"), rate, 0)
        return net / np.where(rate < 1, 1 - rate, 1)[codes]
    if distinct.max() < 1 and not read.currency:  # money or a rate: it cannot be known
        return net
    off = distinct[codes]
    if bill.packed or (bill.repeats(off, net) or 0) >= SURE:
        off = bill.spread(bill.of_orders(off), net)
    off *= net >= 0
    return np.add(off, net, out=off)


def _column(bill: Bill) -> tuple[str, Numbers, Array, Array]:
    """The discount's role and cells, and each distinct cell as money and as a rate."""
    role = "discount" if "discount" in bill.table else "discount_rate"
    read = bill.read(bill.table[role])
    distinct = np.nan_to_num(np.abs(read.distinct))
    top = distinct[read.column.used & ~read.percent].max(initial=0)
    return role, read, distinct, np.where(read.percent | (top <= 1), distinct, distinct / 100)


def readings(bill: Bill, gross: Array) -> dict[str, Array]:
    """Each role that the discount column could have, with what would then come off each line.

    The first is the one to take where nothing else can tell.
    """
    role, read, distinct, rate = _column(bill)
    column, top = read.column, distinct[read.column.used].max()
    if role == "discount_rate":
        return {role: rate[column.codes] * gross}
    money = distinct[column.codes] * np.sign(gross)
    if read.percent.any():
        return {role: np.where(read.percent[column.codes], rate[column.codes] * gross, money)}
    if role in bill.table.settled and not bill.packed:
        return {role: money}
    options = {role: money}
    if bill.packed or bill.repeats(np.abs(read.values), gross):
        whole = bill.spread(bill.of_orders(np.abs(read.values)), gross) * np.sign(gross)
        options = {"order_discount": whole} | ({} if bill.packed else options)
    if (
        0 < top <= 100
        and not read.currency
        and not re.search("amount|amt|value", plain(column.header))
    ):
        options["discount_rate"] = rate[column.codes] * gross
    return options


def _choose(bill: Bill, gross: Array, options: dict[str, Array], proofs: list[Array]) -> Discounts:
    table, usual = bill.table, next(iter(options))
    if len(options) == 1:
        return options[usual], ()
    header = table["discount"].header
    meaning = {
        "discount": "money off each line",
        "order_discount": "money off the whole order",
        "discount_rate": "a rate",
    }
    shown = bill.tickets.total(np.abs(options[usual])) > 0
    for role, off in options.items():
        if any(agree(bill.tickets.total(gross - off), proof, shown) for proof in proofs):
            return off, (Format(f'"{header}" is {meaning[role]}, as the totals prove'),)
    values = np.abs(bill.read(table["discount"]).values)
    rival = ""
    if "discount_rate" in options and np.nanmax(values) < 1 + table.typed * 1e-9:
        rival = "discount_rate"
    elif usual == "order_discount" and (bill.repeats(values, gross) or 0) < SURE:
        rival = "" if np.isnan(values[bill.tickets.later]).all() else "discount"
    if rival:
        raise InputError(
            f'{table.address}: the discount under "{header}" could be {meaning[usual]} or '
            f'{meaning[rival]}. Say which: --column "{usual}={header}" or '
            f'--column "{rival}={header}".'
        )
    once = Note(f'"{header}" is the same on all of an order\'s lines, so it was taken off once.')
    return options[usual], (once,) if usual == "order_discount" else ()
