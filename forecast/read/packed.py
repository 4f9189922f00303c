"""Orders whose items are packed into one row become a line for each item."""

import re
from collections.abc import Callable

import numpy as np

from forecast.model import Array
from forecast.read.cells import Column, Table, found

COUNTED = r"([0-9]+)\s?[x×]\s+"  # 2 x Taco, 1 x Nachos, Loaded
SPILLED = re.compile(r"(.*?)_[^_]*_([0-9]+)_([0-9.]+)(?:\+.*)?", re.S)  # Taco_NA_3_240+Spicy


def is_counted(table: Table) -> bool:
    item = table["item"]
    filled = item.used[1:]
    return bool(filled.any() and found(item.values, f"^{COUNTED}")[1:][filled].mean() > 0.9)


def unpack_counted(table: Table) -> Table:
    def split(text: str) -> list[tuple[str, ...]]:
        parts = re.split(rf"(?:^|[,;\n]\s*){COUNTED}", text)
        lines = list(zip(parts[2::2], parts[1::2], strict=True))
        return [(parts[0], "1"), *lines] if parts[0] or not lines else [*lines]

    table.findings.formats.append(f'"{table["item"].header}" packs the items of an order')
    return _unpack(table, [table["item"]], split, ("item", "quantity"))


def unpack_spilled(table: Table) -> Table:
    cells = table.every("item", "spill")
    for column in cells:
        bad = np.array([bool(t) and not SPILLED.fullmatch(t) for t in column.values.to_pylist()])
        table.refuse(
            column.rows_with(bad),
            lambda _: "an item is not written as name_reward_quantity_price. Export it again.",
        )

    def split(text: str) -> list[tuple[str, ...]]:
        return [match.groups()] if (match := SPILLED.fullmatch(text)) else []

    table.refuse(table.blank("item", "spill"), lambda _: "this order has no items. Delete the row.")
    return _unpack(table.having(spill=None), cells, split, ("item", "quantity", "gross"))


def _unpack(
    table: Table,
    cells: list[Column],
    split: Callable[[str], list[tuple[str, ...]]],
    roles: tuple[str, ...],
) -> Table:
    """Each distinct cell is split once, into the texts of these roles for each of its lines."""
    pieces: list[tuple[str, ...]] = []
    rows: list[Array] = []
    picks: list[Array] = []
    for column in cells:
        lines = [split(text) for text in column.values.to_pylist()]
        counts = np.array([len(of_cell) for of_cell in lines])
        starts, sizes = len(pieces) + np.cumsum(counts) - counts, counts[column.codes]
        pieces += [line for of_cell in lines for line in of_cell]
        rows.append(np.repeat(np.arange(len(table)), sizes))
        before = np.cumsum(sizes) - sizes
        picks.append((starts[column.codes] - before)[rows[-1]] + np.arange(len(rows[-1])))
    row, pick = np.concatenate(rows), np.concatenate(picks)
    order = np.argsort(row, kind="stable")
    if "order_id" not in table:
        numbers = np.arange(len(table))
        table = table.having(order_id=Column.of_texts("(row)", map(str, numbers + 1), numbers))
    header = table["item"].header
    unpacked = {
        role: Column.of_texts(header, [piece[i] for piece in pieces], pick[order])
        for i, role in enumerate(roles)
    }
    return table.take(row[order]).having(**unpacked)
