"""Exports that overlap hold the same orders twice."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from forecast.arrays import Array
from forecast.names import counted
from forecast.read.cells.table import Column
from forecast.read.orders.lines import Sales
from forecast.read.tills import Till
from forecast.records.basics import InputError, Note, warning
from forecast.records.days import DAY

REASON = "already in another file"


def without_overlap(tables: list[Sales]) -> tuple[list[Sales], list[Note]]:
    """An order is a duplicate if an earlier file has one with its id, time, outlet and lines."""
    addresses = [origin.address for sales in tables for origin in sales.table.origins]
    if len(addresses) < 2:
        return tables, []
    numbers = [own.table.first_of("order_id").take(own.tickets.first).chunk() for own in tables]
    ids = Column.of_chunks("", numbers)
    offsets = np.cumsum([0, *(len(sales.table.origins) for sales in tables)])
    orders = pd.concat(map(_describe, tables, offsets), ignore_index=True)
    orders["numbered"] = ~ids.blank
    orders["stamp"] = _mix(orders["stamp"].to_numpy(), ids.codes)
    orders = orders[orders["stamp"].duplicated(keep=False)].sort_values("file", kind="stable")
    if orders.empty:
        return tables, []
    lines = np.concatenate(list(map(_contents, tables)))
    whole = _mix(orders["stamp"].to_numpy(), lines[orders.index])
    # The same row twice in one file is two sales, and needs two in the other file to match.
    orders["whole"] = _mix(whole, orders.groupby([orders["file"], whole]).cumcount().to_numpy())
    orders["earlier"] = orders.groupby("whole")["file"].transform("first")

    twice = np.zeros(len(ids.codes), bool)
    notes = []
    stamps: dict[Any, pd.Series] = {
        file: own["stamp"].value_counts() for file, own in orders.groupby("file")
    }
    matches = orders[orders["file"] != orders["earlier"]]
    for _, same in matches.groupby(["file", "earlier"]):
        file, earlier = map(int, same[["file", "earlier"]].iloc[0])
        timed, dated, numbered = same[["timed", "dated", "numbered"]].any()
        # Without times of day, two outlets' bills can match by chance, but not most of them.
        if not timed:
            common = stamps[file].index.intersection(stamps[earlier].index)
            possible = np.minimum(stamps[file][common], stamps[earlier][common]).sum()
            if len(same) < possible * (0.5 if numbered else 1):
                continue
        if dated or numbered:
            twice[same.index] = True
        else:
            text = (
                f"{addresses[file]} repeats {counted(len(same), 'row')} of {addresses[earlier]}. "
                "With no order numbers or dates, both count. If one is a copy, delete it."
            )
            notes.append(warning(text))
    changed = orders[~twice[orders.index] & orders["timed"] & orders["numbered"]]
    if count := int(changed.drop_duplicates(["stamp", "file"])["stamp"].duplicated().sum()):
        text = f"{counted(count, 'order')} had the number and time of one in another file, but "
        notes.append(warning(text + "other lines. Both count."))
    parts = np.split(twice, np.cumsum([len(s.tickets.first) for s in tables])[:-1])
    pairs = zip(tables, parts, strict=True)
    return [sales.leave_out(sales.tickets.on_lines(part), REASON) for sales, part in pairs], notes


def _describe(sales: Sales, first_file: int) -> pd.DataFrame:
    table, first = sales.table, sales.tickets.first
    seconds = np.zeros(len(first), np.int64) if sales.seconds is None else sales.seconds
    # Excel drops the seconds when it saves a CSV, so with an id the minute is enough.
    stamp = pd.util.hash_array(seconds // 60 if "order_id" in table else seconds)
    for column in table.every("outlet"):
        stamp = _mix(stamp, _names(column)[column.codes[first]])
    file, dated = table.origin(first) + first_file, sales.seconds is not None
    return pd.DataFrame({"file": file, "stamp": stamp, "dated": dated, "timed": seconds % DAY != 0})


def _contents(sales: Sales) -> Array:
    """A hash of each ticket's lines, in any order."""
    item = sales.table["item"]
    lines = _names(item)[item.codes]
    for figures in (sales.units, sales.net):
        lines = _mix(lines, np.rint(figures * 100).astype(np.int64))
    return sales.tickets.total(lines)


def _names(column: Column) -> Array:
    return pd.util.hash_array(column.keys())


def _mix(hashes: Array, values: Array) -> Array:
    return pd.util.hash_array(hashes * np.uint64(31) + values.astype(np.uint64))


def refuse_platform_twice(tills: Sequence[Till], tables: Sequence[Sales]) -> None:
    """A till that takes a platform's orders has them under its own numbers, so none would match."""
    for source, own in zip(tills, tables, strict=True):
        if not source.platform:
            continue
        platform = source.name.split()[0]
        for till, other in zip(tills, tables, strict=True):
            inside = other.table.first_of("channel").matches(platform)[other.tickets.first]
            if till.platform or not inside.any() or own.seconds is None or other.seconds is None:
                continue
            if np.isin(own.seconds // DAY, other.seconds[inside] // DAY).any():
                raise InputError(
                    f"{other.table.address} already has {platform}'s orders for days that are also "
                    f"in {own.table.address}, so they would count twice. Move the {platform} "
                    "export away."
                )
