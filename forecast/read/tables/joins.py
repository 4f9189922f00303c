"""Lines take what they lack (names, prices, dates) from tables that share an id with them."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from forecast.read.cells.table import Column, Format, Table
from forecast.read.roles import MONEY, plain

OF_ORDERS = ("timestamp", "time", "outlet", "channel", "status", "void")
OF_ITEMS = ("item", "category")
FOUND = 0.7  # of the lines' ids, which the other table must have


def joined(lines: Table, others: Sequence[Table]) -> tuple[Table, list[Table]]:
    """The lines, and the tables that added to them."""
    used: list[Table] = []
    for other in (*others, *others):  # a product may lead on to its kind
        if other not in used and (fuller := _join(lines, other)) is not lines:
            lines = fuller
            used.append(other)
    return lines, used


def _join(lines: Table, other: Table) -> Table:
    for role, own, theirs in _keys(lines, other):
        if len(theirs.distinct()) < len(other):  # it must have one row for each
            continue
        rows = pc.index_in(own.values, theirs.values.take(theirs.codes))
        at = np.asarray(rows.fill_null(-1))[own.codes]
        if np.mean(at >= 0) < FOUND:
            continue
        lacking = _lacking(lines, other, role, theirs)
        if not lacking:
            continue
        added = {
            r: Column(c.header, np.where(at < 0, 0, c.codes[at]), c.values)
            for r, c in lacking.items()
        }
        note = Format(f'{", ".join(lacking)} from {other.address}, by "{own.header}"')
        if "item" in added:
            unnamed = own.matches("^(null|none|n/?a|nan)?$") & lines.blank(*MONEY)
            both = Column.of_chunks(added["item"].header, [added["item"].chunk(), own.chunk()])
            added["item"] = both.take(np.arange(len(lines)) + len(lines) * (at < 0))
            return lines.having(**added).noting(note).leave_out(unnamed, "no item or no figures")
        return lines.having(**added).noting(note)
    return lines


def _lacking(lines: Table, other: Table, by: str, key: Column) -> dict[str, Column]:
    """By role, the other table's columns that the lines need."""
    roles = OF_ORDERS if by == "order_id" else OF_ITEMS
    lacking = {role: other[role] for role in roles if role in other and role not in lines}
    if by == "order_id":
        return lacking
    if "item" not in lines and "item" not in other and "name" in other:
        lacking["item"] = other["name"]
    if not lines.every(*MONEY) and (prices := other.every("unit_price", "price")):
        lacking["unit_price"] = prices[0]
    further = [column for column in _ids(other) if column is not key]
    if further and "item" not in lines and "item" not in lacking:
        lacking["item_code"] = further[0]
    return lacking


def _ids(table: Table) -> list[Column]:
    unknown = (c for c in table.every("other") if re.search("(id|code|no)$", plain(c.header)))
    return [*table.every("item_code"), *unknown]


def _keys(lines: Table, other: Table) -> list[tuple[str, Column, Column]]:
    bare = [column for column in other.every("other") if plain(column.header) == "id"]
    if "order_id" in other or "timestamp" in other:
        keys = other.every("order_id") or bare
        return [("order_id", own, key) for own in lines.every("order_id") for key in keys]
    return [
        ("item", own, key)
        for own in _ids(lines)
        for key in _ids(other)
        if plain(own.header) == plain(key.header)
        or (own in lines.every("item_code") and key in (*other.every("item_code"), *bare))
    ]
