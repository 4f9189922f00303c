"""Two records of the same sales are compared, and never added."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from forecast.model import Note, business_day
from forecast.read.account import Read
from forecast.read.orders.lines import Sales
from forecast.read.orders.overlap import refuse_platform_twice, without_overlap
from forecast.read.records.totals import Totals

IN_LINES = "already in the item lines"


def each_sale_once(
    reads: Sequence[Read],
) -> tuple[list[Read], list[Sales], list[Totals], list[Note]]:
    """The tables as they then stand, the sales of the log, the totals, and the comparisons."""
    logs = {read: read.sales for read in reads if read.sales and len(read.table)}
    refuse_platform_twice([read.layout.till.name for read in logs], list(logs.values()))
    kept, notes = without_overlap(list(logs.values()))
    logs = dict(zip(logs, kept, strict=True))
    totals = [read.totals for read in reads if read.totals]
    lines = [sales for read, sales in logs.items() if read.kind == "log" and len(sales.table)]
    for read, bills in logs.items():
        if read.kind == "bills" and lines and len(bills.table):
            logs[read], beyond, note = _beside_lines(bills, lines)
            totals += beyond
            notes.append(note)
    after = [replace(r, table=logs[r].table, sales=logs[r]) if r in logs else r for r in reads]
    return after, [sales for sales in logs.values() if len(sales.table)], totals, notes


def _beside_lines(bills: Sales, lines: Sequence[Sales]) -> tuple[Sales, list[Totals], Note]:
    """Bills with no lines keep their money; those of other days only say how much was sold."""
    ids = bills.table.first_of("order_id")
    theirs = [own.table["order_id"] for own in lines if "order_id" in own.table]
    known = pa.concat_arrays(
        [pa.array([], pa.string()), *(c.values.filter(c.used) for c in theirs)]
    )
    matched = np.asarray(pc.is_in(ids.values, known))[ids.codes] & ~ids.blank
    covered, totals = np.ones(len(matched), bool), []
    if bills.seconds is not None and all(own.seconds is not None for own in lines):
        day = business_day(bills.seconds)
        logged = np.concatenate(
            [business_day(own.seconds) for own in lines if own.seconds is not None]
        )
        covered = (day >= logged.min()) & (day <= logged.max())
        if not covered.all():
            part = np.arange(len(day)) + 1
            orders = (bills.units > 0) & ~bills.tickets.later
            totals = [Totals(bills.table, day, bills.net, orders * 1.0, part)]
    lacking = covered & ~matched & (matched[covered].sum() > covered.sum() / 2)
    stated, summed = (
        float(bills.net[covered & ~lacking].sum()),
        sum(float(own.net.sum()) for own in lines),
    )
    text = f"{bills.table.address} has a row for each bill, which are not added to the item lines. "
    differ = covered.any() and abs(stated - summed) > 0.005 * abs(summed)
    text += (
        f"Its {stated:,.2f} differs from their {summed:,.2f}."
        if differ
        else "The two agree." * bool(covered.any())
    )
    rest = bills.leave_out(covered & ~lacking, IN_LINES)
    rest = rest.leave_out(~lacking[~covered | lacking], "counted only in sales by day")
    return rest, totals, Note(text.strip(), bool(differ))
