"""Two records of the same sales are compared, and never added."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from forecast.arrays import Array
from forecast.read.account import Read
from forecast.read.orders.lines import Sales
from forecast.read.orders.overlap import refuse_platform_twice, without_overlap
from forecast.read.recipes.patterns import MOST_TAX
from forecast.read.records.totals import AGREE, Totals
from forecast.records.basics import Note
from forecast.records.days import business_day

IN_LINES = "already in the item lines"
MOSTLY = 0.8
ENOUGH = 3  # days that agree, to outweigh order numbers that do not


def each_sale_once(
    reads: Sequence[Read],
) -> tuple[list[Read], list[Sales], list[Totals], list[Note]]:
    """The tables as they then stand, the sales of the log, the totals, and the comparisons."""
    logs = {read: read.sales for read in reads if read.sales and len(read.table)}
    refuse_platform_twice([read.layout.till for read in logs], list(logs.values()))
    kept, notes = without_overlap(list(logs.values()))
    logs = dict(zip(logs, kept, strict=True))
    totals = [read.totals for read in reads if read.totals]
    finer: list[Read] = []
    live = [read for read in logs if len(logs[read].table)]
    if len(live) < 2:
        live = []  # there is nothing to compare
    for read in sorted(live, key=lambda read: _coarseness(read, logs[read])):
        others = [own for own in finer if _seller(own) == _seller(read)]
        orders = _orders(logs[read])
        theirs = pd.concat([_orders(logs[own]) for own in others]) if others else None
        beside_lines = read.kind == "bills" and any(own.kind == "log" for own in others)
        if theirs is not None and (beside_lines or _restates(orders, theirs)):
            logs[read], beyond, note = _beside(logs[read], orders, theirs)
            totals += beyond
            notes.append(note)
        else:
            finer.append(read)
    after = [replace(r, table=logs[r].table, sales=logs[r]) if r in logs else r for r in reads]
    return after, [sales for sales in logs.values() if len(sales.table)], totals, notes


def _seller(read: Read) -> str:
    """Each platform's orders are its own, and none of the till's."""
    return read.layout.till.name.split()[0] if read.layout.till.platform else ""


def _coarseness(read: Read, sales: Sales) -> tuple[bool, float, float]:
    return read.kind == "bills", len(sales.tickets.first) / len(sales.table), sales.net.sum()


def _orders(sales: Sales) -> pd.DataFrame:
    """A row for each ticket. Without dates, the day is -1."""
    table, first = sales.table, sales.tickets.first
    ids, outlets = table.first_of("order_id"), table.first_of("outlet")
    return pd.DataFrame(
        {
            "id": ids.values.take(ids.codes[first]).to_pandas().str.lstrip("#0"),
            "outlet": outlets.keys()[outlets.codes[first]],
            "day": -1 if sales.seconds is None else business_day(sales.seconds),
            "net": sales.tickets.total(sales.net),
        }
    )


def _keys(one: pd.DataFrame, other: pd.DataFrame, *keys: str) -> list[str]:
    """Those that both have."""
    lacking = {"id": "", "outlet": "", "day": -1}
    return [key for key in keys if all((own[key] != lacking[key]).any() for own in (one, other))]


def _restates(one: pd.DataFrame, other: pd.DataFrame) -> bool:
    """Whether the same orders, or the same days, bring the same money but for tax."""
    keys = _keys(one, other, "id", "day", "outlet")

    def agree(by: list[str], least: int) -> bool:
        sums = [own.groupby(by)["net"].sum() for own in (one, other)]
        ratios = (sums[0] / sums[1]).dropna().to_numpy()
        if len(ratios) < least:
            return False
        usual = np.median(ratios) if len(ratios) >= ENOUGH else 1
        alike = np.mean(np.abs(ratios - usual) < 2 * AGREE) >= MOSTLY
        return bool(alike and 1 / (1 + MOST_TAX) <= usual <= 1 + MOST_TAX)

    if "id" in keys and agree(keys, 2):
        return True
    return "day" in keys and agree([k for k in keys if k != "id"], ENOUGH if "id" in keys else 1)


def _is_among(one: pd.DataFrame, other: pd.DataFrame, by: list[str]) -> Array:
    return np.asarray(pd.MultiIndex.from_frame(one[by]).isin(pd.MultiIndex.from_frame(other[by])))


def _beside(
    bills: Sales, own: pd.DataFrame, lines: pd.DataFrame
) -> tuple[Sales, list[Totals], Note]:
    """Bills with no lines keep their money. Those of other days or outlets count as totals."""
    covered, totals = np.ones(len(own), bool), []
    has_others = _keys(own, lines, "outlet") and set(own["outlet"]) - set(lines["outlet"])
    if has_others and not _restates(own.assign(outlet=""), lines):  # or it is spelt another way
        covered = _is_among(own, lines, ["outlet"])
    if dated := bool(_keys(own, lines, "day")):
        covered = covered & own["day"].between(lines["day"].min(), lines["day"].max()).to_numpy()
    by = _keys(own, lines, "id")
    matched = _is_among(own, lines, by) & (own["id"] != "").to_numpy() if by else covered & False
    lacking = covered & ~matched & (matched[covered].sum() > covered.sum() / 2)
    if not dated:
        lacking |= ~covered
    compared = own[covered & ~lacking]
    shared = _keys(compared, lines, "outlet") if covered.any() and not covered.all() else []
    logged = lines[_is_among(lines, compared, shared)] if shared else lines
    if dated and len(compared):
        logged = logged[logged["day"].between(compared["day"].min(), compared["day"].max())]
    stated, summed = float(compared["net"].sum()), float(logged["net"].sum())
    differ = bool(len(compared)) and abs(stated - summed) > AGREE * abs(summed)
    is_sample = differ and stated > (1 + MOST_TAX) * summed
    if dated and bills.seconds is not None:
        rows = np.flatnonzero(bills.tickets.on_lines(~covered | is_sample))
        day, orders = (
            business_day(bills.seconds[bills.tickets.of_line[rows]]),
            (bills.units > 0) & ~bills.tickets.later,
        )
        totals = [
            Totals(bills.table.take(rows), day, day, bills.net[rows], orders[rows] * 1.0, rows)
        ]
    address = bills.table.address
    text = f"{address} has the same sales bill by bill, which are not added to the item lines."
    if not len(compared):
        text = f"{address} has bills of other days or outlets, which count as totals."
    elif differ:
        text += f" Its {stated:,.2f} differs from their {summed:,.2f}."
    else:
        text += " The two agree."
    twice, kept = bills.tickets.on_lines(covered & ~lacking), bills.tickets.on_lines(lacking)
    rest = bills.leave_out(twice, IN_LINES).leave_out(~kept[~twice], "counted only in sales by day")
    return rest, totals, Note(text, differ)
