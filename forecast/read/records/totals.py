"""Tables of totals become one record, in which every total has a first and a last day."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from forecast.arrays import Array
from forecast.frozen import frozen
from forecast.names import key, listed
from forecast.read import limits
from forecast.read.cells.dates import Stamps, timestamps
from forecast.read.cells.numbers import numbers
from forecast.read.cells.table import Column, Format, Table
from forecast.read.money_words import money_role
from forecast.read.overrides import Overrides
from forecast.read.recipes.apply import Money, Rows
from forecast.read.recipes.infer import net_sales
from forecast.read.recipes.patterns import is_steady
from forecast.read.records.periods import MOST, RUN, spans
from forecast.read.records.sites import days_in
from forecast.read.roles import GROUPS, MONEY
from forecast.read.tables.clutter import OUTSIDE, check_totals
from forecast.read.tables.grain import only_actual, with_units_only_for_prices
from forecast.read.tills import GENERAL, Till
from forecast.records.basics import CENT, InputError, Note, warning
from forecast.records.days import DAY, date_of, other_way_round
from forecast.records.strays import strays
from forecast.records.takings import ALL_DAYS, Takings, filled_in, in_common

BREAKDOWNS = ("channel", "category", "daypart", "time", "type", "platform", "till", "part")
MAY_BE_OUTLETS = (
    'its rows under "{0}" are added up as one outlet. If they are outlets, add --column '
    '"outlet={0}".'
)
AGREE = 0.005
GRAINS = (2, 14, 45, 135)  # lengths in days that part days, weeks, months, quarters and years


@frozen
class Totals:
    """The table's rows are the periods kept."""

    table: Table
    first: Array
    last: Array
    sales: Array | None
    orders: Array | None
    part: Array  # tells apart the rows of one period: its hour, channel or category
    money: Money | None = None
    question: str = ""


def read_totals(table: Table, printed: Table, till: Till, said: Overrides) -> Totals:
    figures = [role for role in (*MONEY, "count") if role in table]
    table = table.leave_out(table.blank(*figures or ["other"]), "no figures")
    table = with_units_only_for_prices(only_actual(table))
    for role in ("timestamp", "outlet"):  # a pivot table names each once
        if "outlet" in table and role in table and not table[role].blank[:1].any():
            table = table.having(**{role: table[role].filled_down(table[role].blank)})
    table.refuse(
        table.blank("timestamp"), lambda _: "this row has figures but no date. Fill it in."
    )
    table, stamps = timestamps(table, till.month_first)
    if not stamps:
        raise InputError(f"{table.address}: these totals have no dates. Add a column of them.")
    table, first, last, question = _periods(table, stamps, said.period)
    part = stamps.seconds % DAY
    for column in table.every(*BREAKDOWNS):
        part = pd.factorize(part * len(column.values) + column.codes)[0]
    if "outlet" not in table:
        table = table.noting(*(warning(MAY_BE_OUTLETS.format(c.header)) for c in _unnamed(table)))
    if said.days:
        kept = (first >= said.days[0]) & (first <= said.days[1])
        table = table.leave_out(~kept, OUTSIDE)
        first, last, part = first[kept], last[kept], part[kept]
    money = sales = orders = None
    if len(table) and (table.every(*MONEY) or "count" not in table or "other" in table):
        table, money = net_sales(Rows.of_totals(table), till is GENERAL, "count" not in table)
    if money:
        sales = np.where(table.blank(*MONEY), np.nan, money.net)
    if money and not said.days:
        table = check_totals(table, printed, money.net, np.ones(len(table), bool))
    if "count" in table:
        orders = numbers(table, table["count"], dash=0).values
        table.refuse(orders < 0, lambda _: "a count of orders cannot be negative. Correct it.")
    return Totals(table, first, last, sales, orders, part, money, question)


def _unnamed(table: Table) -> list[Column]:
    """The columns that split a period, of which nothing else is known."""
    known = table.every(*GROUPS, "type", "shift", "till")
    unknown = (column for column in table.every("part") if column not in known)
    return [
        column
        for column in unknown
        if len(column.distinct()) > 1 and not any(map(money_role, column.distinct()))
    ]


def _periods(table: Table, stamps: Stamps, stated: str) -> tuple[Table, Array, Array, str]:
    """Each row's first and last day, and the question to ask if they are not sure."""
    first = stamps.seconds // DAY
    header, last, unsure = table["timestamp"].header, first.copy(), False
    if stamps.question and len(days := np.unique(first)) > 2:
        other = spans(np.sort(other_way_round(days)), header, stated, False)
        if other and (other[1] > other[0]).any():
            raise InputError(stamps.question)
    open_rows = np.ones(len(first), bool)
    if stamps.lengths is not None:
        open_rows, last = stamps.lengths == 0, first + np.maximum(stamps.lengths - 1, 0)
    if "until" in table:
        until = days_in(table, "until", last=True, strict=False)
        table.refuse(until < first, lambda _: "this period ends before it starts. Correct it.")
        open_rows, last = np.isnan(until), np.where(np.isnan(until), last, until).astype(int)
    # An outlet, or a file, may go by its own period. One with few rows goes by the table's.
    group = table.origin(slice(None)) * 2**20 + table.first_of("outlet").codes
    rows, every = np.flatnonzero(open_rows), np.unique(first[open_rows])
    groups = [rows[own] for own in pd.Series(rows).groupby(group[rows]).indices.values()]
    few = [own for own in groups if len(own) < RUN]
    is_daily = len(every) > 1 and bool((np.diff(every) == 1).mean() > 0.5)
    for own in [own for own in groups if len(own) >= RUN] + ([np.concatenate(few)] if few else []):
        days, at = np.unique(first[own], return_inverse=True)
        found: tuple[Array, Array] | None = days, days
        if len(days) >= RUN or not is_daily:
            found = spans(days, header, stated, is_daily)
        unsure |= found is None
        first[own], last[own] = (ends[at] for ends in found or (days, days))
    if (last > first).any():
        shortest, longest = int((last - first).min()) + 1, int((last - first).max()) + 1
        days_long = f"{shortest} to {longest}" if shortest < longest else longest
        table = table.noting(Format(f"each total is for {days_long} days"))
    question = (
        f'{table.address}: the dates under "{header}" are uneven, so the period of each total is '
        'not clear. If each is one day\'s sales, add --column "period=day". If it runs from its '
        'date to the next, add --column "period=starting"; if up to its date, "period=ending".'
    )
    return table, first, last, question if unsure else ""


def join_totals(tables: Sequence[Totals]) -> tuple[Takings | None, list[Note]]:
    """Files may overlap, if they agree. Where periods differ, the shorter ones are used."""
    tables = [t for t in tables if len(t.first) and (t.sales is not None or t.orders is not None)]
    if not tables:
        return None, []
    rows, outlets, notes = _rows(tables)
    rows = _each_once(rows, tables, outlets)
    sales, orders = (
        rows[m].to_numpy() if rows[m].notna().any() else None for m in ("sales", "orders")
    )
    first, last = rows["first"].to_numpy(), rows["last"].to_numpy()
    size = (int(last.max() - first.min()) + 1) * len(outlets)
    remedy = "Check its dates, or use --since."
    limits.refuse_over(size, limits.PERIODS, "days × outlets", tables[0].table.address, remedy)
    question = max(own.question for own in tables)
    whole = Takings(outlets, rows["outlet"].to_numpy(), first, last, sales, orders, question)
    kept = _real(whole, rows, tables, notes)
    # Sales that name no outlet come last, as they may be the others' sum.
    grain = np.searchsorted(GRAINS, whole.lengths, "right")
    grain[(np.array(outlets) == "")[whole.outlet]] += len(GRAINS) + 1
    joined, *coarser = (whole.take(kept & (grain == g)) for g in np.unique(grain[kept]))
    for other in coarser:
        ours, theirs = in_common(joined, other)
        if abs(ours - theirs) > AGREE * theirs:
            text = (
                "Two sets of totals cover the same days, and are never added up. The detailed "
                f"ones come to {ours:,.0f}, and are used. The others come to {theirs:,.0f}."
            )
            notes.append(warning(text))
        joined = filled_in(joined, other)
    aside = 0.0 if sales is None else float(np.nansum(sales[~kept]))
    return replace(joined, set_aside=aside), notes


def _rows(tables: Sequence[Totals]) -> tuple[pd.DataFrame, tuple[str, ...], list[Note]]:
    numbers: dict[str, tuple[int, str]] = {}
    frames, notes, files = [], [], 0
    for number, totals in enumerate(tables):
        column, file = totals.table.first_of("outlet"), totals.table.origin(slice(None))
        names, codes = column.values.to_pylist(), column.codes
        if _is_a_file_for_each_outlet(totals, file):
            names, codes = [_name_of(origin.address) for origin in totals.table.origins], file
            notes.append(warning(f"Each file is taken as one outlet's: {listed(names)}."))
        used = set(np.unique(codes).tolist())
        outlet = [
            numbers.setdefault(key(name), (len(numbers), name))[0] if n in used else 0
            for n, name in enumerate(names)
        ]
        measures = {
            m: np.nan if (v := getattr(totals, m)) is None else v for m in ("sales", "orders")
        }
        columns = {"outlet": np.array(outlet)[codes], "first": totals.first, "last": totals.last}
        columns |= {"file": file + files, "part": totals.part, "row": np.arange(len(file))}
        frames.append(pd.DataFrame(columns | measures).assign(table=number))
        files += len(totals.table.origins)
    return pd.concat(frames, ignore_index=True), tuple(name for _, name in numbers.values()), notes


def _name_of(address: str) -> str:
    return address.partition(', sheet "')[2].rstrip('"') or PurePath(address).name.partition(".")[0]


def _is_a_file_for_each_outlet(totals: Totals, file: Array) -> bool:
    """Files with one header and no outlets, whose sales for the same days are mostly unalike."""
    if "outlet" in totals.table or not file.any() or totals.sales is None:
        return False
    days = pd.Series(totals.sales).groupby([totals.first, file]).sum().groupby(level=0)
    low, high = (own[days.size() > 1].to_numpy() for own in (days.min(), days.max()))
    mostly_differ = len(low) >= RUN and bool(np.mean(high - low > CENT) > MOST)
    return mostly_differ and not is_steady(high - low, low)


def _each_once(
    rows: pd.DataFrame, tables: Sequence[Totals], outlets: Sequence[str]
) -> pd.DataFrame:
    """A period's parts are added up within a file. Between files, it must be the same."""
    period = ["outlet", "first", "last"]
    outlet, first, last = (rows[name].to_numpy() for name in period)
    if not pd.Index((outlet * ALL_DAYS + first) * ALL_DAYS + last).has_duplicates:
        return rows

    def agreed(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
        groups, measures = rows.groupby(by, sort=False), ["sales", "orders"]
        differs = (groups[measures].transform("first") - rows[measures]).abs() > CENT
        if differs.to_numpy().any():
            places = rows[["outlet", "first", "table", "row"]].to_numpy()
            outlet, first, table, row = places[differs.any(axis=1)][0]
            name = f"{outlets[outlet]} on " if outlets[outlet] else ""
            raise InputError(
                f"{tables[table].table.where(row)}: there are two different totals for "
                f"{name}{date_of(first)}. Keep one of the rows, or correct its date."
            )
        return groups.first().reset_index()

    parts = agreed(rows, [*period, "file", "part"]).groupby([*period, "file"], sort=False)
    summed = parts[["sales", "orders"]].sum(min_count=1).join(parts[["table", "row"]].first())
    return agreed(summed.reset_index(), period)


def _real(whole: Takings, rows: pd.DataFrame, tables: Sequence[Totals], notes: list[Note]) -> Array:
    """Without mistyped dates, and without rows of zeros for days that are still to come."""
    sold = np.nan_to_num(whole.amounts) != 0
    far = np.zeros(len(whole), bool)
    for own in pd.Series(whole.outlet[sold]).groupby(whole.outlet[sold]).indices.values():
        at = np.flatnonzero(sold)[own] if not sold.all() else own
        far[at] = strays(whole.first[at])
    if far.any():
        named = (
            f"{tables[table].table.where(row)} ({date_of(first)})"
            for table, row, first in rows[["table", "row", "first"]].to_numpy()[far]
        )
        text = f"Set aside, as dated far from all the rest: {listed(named, 3)}. Correct the date."
        notes.append(warning(text))
    to_come = whole.first > whole.last[sold & ~far].max(initial=0 if sold.any() else whole.end)
    if (to_come & ~far).any():
        day = date_of(whole.first[to_come & ~far].min())
        text = f"The rows from {day} on have no sales, and were taken as still to come."
        notes.append(Note(text))
    return ~far & ~to_come
