"""Totals by day, week or month."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast.arrays import Array
from forecast.model import (
    CENT,
    DAY,
    InputError,
    Note,
    Takings,
    as_date,
    first_of_month,
    other_way_round,
)
from forecast.names import key
from forecast.read import limits
from forecast.read.cells.dates import timestamps
from forecast.read.cells.numbers import numbers
from forecast.read.cells.table import Table
from forecast.read.roles import MONEY
from forecast.read.tables.clutter import OUTSIDE, check_totals

BREAKDOWNS = ("channel", "category", "daypart", "time", "type", "platform", "till")


@dataclass(frozen=True, eq=False)
class Totals:
    """The table's rows are the periods kept."""

    table: Table
    day: Array
    sales: Array | None
    orders: Array | None
    part: Array  # tells apart the rows of one period: its hour, channel or category


def read_totals(table: Table, printed: Table, days_kept: tuple[float, float] | None) -> Totals:
    money = next((role for role in MONEY if role in table), "")
    counted_by = "count" if "count" in table else None
    table = table.leave_out(table.blank(*filter(None, (money, counted_by))), "no figures")
    for role in ("timestamp", "outlet"):  # a pivot table names each once
        if (
            role in table
            and table[role].blank.any()
            and not table[role].blank[0]
            and "outlet" in table
        ):
            table = table.having(**{role: table[role].filled_down(table[role].blank)})
    table.refuse(
        table.blank("timestamp"), lambda _: "this row has figures but no date. Fill it in."
    )
    table, stamps = timestamps(table, False)
    if not stamps:
        raise InputError(f"{table.address}: these totals have no dates. Add a column of them.")
    day = stamps.seconds // DAY
    if (
        stamps.question
        and len(days := np.unique(day)) > 2
        and _period(other_way_round(days)) != "day"
    ):
        raise InputError(stamps.question)
    sales = orders = None
    if money:
        sales = numbers(table, table[money], money=True, dash=0).values
        for role in {"gross": ("discount", "refund"), "with_tax": ("tax", "fee")}.get(money, ()):
            for column in table.every(role):
                sales = sales - np.abs(np.nan_to_num(numbers(table, column, True, 0).values))
    if counted_by:
        orders = numbers(table, table[counted_by], dash=0).values
        table.refuse(orders < 0, lambda _: "a count of orders cannot be negative. Correct it.")
    part = stamps.seconds % DAY
    for column in table.every(*BREAKDOWNS):
        part = pd.factorize(part * len(column.values) + column.codes)[0]
    if sales is not None and money in printed:
        table = check_totals(table, printed, np.nan_to_num(sales), np.ones(len(table), bool))
    kept = (
        np.ones(len(table), bool)
        if not days_kept
        else (day >= days_kept[0]) & (day <= days_kept[1])
    )
    sales, orders = (None if values is None else values[kept] for values in (sales, orders))
    return Totals(table.leave_out(~kept, OUTSIDE), day[kept], sales, orders, part[kept])


def _period(days: Array) -> str:
    """Of distinct days, in order."""
    firsts, lasts = (
        (days == first_of_month(days)).all(),
        (days + 1 == first_of_month(days, 1)).all(),
    )
    if len(days) > 1 and (firsts or lasts):
        return "month"
    return "week" if len(days) > 2 and not (np.diff(days) % 7).any() else "day"


def join_totals(tables: Sequence[Totals]) -> tuple[Takings | None, list[Note]]:
    """Files may overlap, if they agree. Of records by different periods, the longest is used."""
    by_period: dict[str, list[Totals]] = {}
    for totals in (totals for totals in tables if len(totals.day)):
        by_period.setdefault(_period(np.unique(totals.day)), []).append(totals)
    if not by_period:
        return None, []
    found = {period: _takings(period, own) for period, own in by_period.items()}
    best = max(
        found, key=lambda p: (min(np.ptp(found[p].starts), 700) // 35, p == "day", p == "week")
    )
    notes = [
        Note(
            f"{own[0].table.address} was not applied: the totals by {best} cover at least as long."
        )
        for period, own in by_period.items()
        if period != best
    ]
    return found[best], notes


def _takings(period: str, tables: Sequence[Totals]) -> Takings:
    names: dict[str, str] = {}
    frames = []
    for number, totals in enumerate(tables):
        column = totals.table.first_of("outlet")
        spelled = [names.setdefault(key(name), name) for name in column.values.to_pylist()]
        order = {name: n for n, name in enumerate(names.values())}
        columns = {
            "day": first_of_month(totals.day) if period == "month" else totals.day,
            "outlet": np.array([order[name] for name in spelled])[column.codes],
            "part": totals.part,
            "table": number,
            "row": np.arange(len(totals.day)),
            **{m: v for m in ("sales", "orders") if (v := getattr(totals, m)) is not None},
        }
        frames.append(pd.DataFrame(columns))
    rows = pd.concat(frames, ignore_index=True)
    used = np.unique(rows["outlet"])
    rows = rows[rows["outlet"] > 0] if len(used) > 1 and used[0] == 0 and len(tables) > 1 else rows
    used, outlet = np.unique(rows["outlet"], return_inverse=True)
    day = rows["day"].to_numpy()
    starts = np.arange(day.min(), day.max() + 1, 7 if period == "week" else 1)
    starts = np.unique(first_of_month(starts)) if period == "month" else starts
    limits.refuse_over(
        len(starts) * len(used),
        limits.PERIODS,
        "outlet-periods",
        tables[0].table.address,
        "Check its dates, or use --since.",
    )
    cell = np.searchsorted(starts, day, "right") * len(used) - len(used) + outlet
    outlets = tuple(np.array(list(names.values()), object)[used])

    def placed(measure: str) -> Array | None:
        if measure not in rows:
            return None
        values = rows[measure].to_numpy()
        kept = ~np.isnan(values)
        if np.bincount(cell[kept]).max(initial=0) > 1:
            own = rows[kept].groupby(["day", "outlet", "part"])[measure]
            if (differs := np.abs(own.transform("first") - values[kept]) > CENT).any():
                at = rows.loc[differs.idxmax()]
                name = outlets[int(np.searchsorted(used, at["outlet"]))]
                raise InputError(
                    f"{tables[int(at['table'])].table.where(int(at['row']))}: there are two "
                    f"different totals "
                    f"for {f'{name} on ' * bool(name)}{as_date(at['day'] * DAY)}. Keep one of the "
                    f"rows."
                )
            kept[kept] = own.cumcount().to_numpy() == 0
        total, count = (
            np.bincount(cell[kept], v, len(starts) * len(used)) for v in (values[kept], None)
        )
        return np.where(count, total, np.nan).reshape(len(starts), len(used))

    return Takings(period, starts, outlets, placed("sales"), placed("orders"))
