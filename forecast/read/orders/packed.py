"""Orders whose items are packed into one row become a line for each item."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from forecast.arrays import Array
from forecast.read.cells.table import Column, Format, Table
from forecast.read.files.sheet import encode, found

COUNT = r"[0-9]+\s?[x×]\s+"
COUNTED = r"(?s)^(?:(?P<quantity>[0-9]+)\s?[x×]\s+)?(?P<item>.*)$"  # 2 x Taco, 1 x Nachos, Loaded
# Taco_NA_3_240+Spicy
SPILLED = r"(?s)^(?P<item>.*?)_[^_]*_(?P<quantity>[0-9]+)_(?P<gross>[0-9.]+)(?:\+.*)?$"


def is_counted(table: Table) -> bool:
    item = table["item"]
    filled = item.used[1:]
    return bool(filled.any() and found(item.values, f"^{COUNT}")[1:][filled].mean() > 0.9)


def unpack_counted(table: Table) -> Table:
    """A name may hold a comma, so only one that is followed by a count parts two items."""
    item = table["item"]
    marked = pc.replace_substring_regex(item.values, rf"[,;\n]\s*({COUNT})", "\x1f\\1")
    lines = pc.split_pattern(marked, "\x1f").take(item.codes)
    table = table.noting(Format(f'"{item.header}" packs the items of an order'))
    pieces = Column.of_chunks(item.header, [encode(lines.flatten())])
    return _unpack(table, np.asarray(pc.list_parent_indices(lines)), pieces, COUNTED)


def unpack_spilled(table: Table) -> Table:
    """Each further item stands in a further column."""
    table.refuse(table.blank("item", "spill"), lambda _: "this order has no items. Delete the row.")
    cells = table.every("item", "spill")
    rows = np.concatenate([np.flatnonzero(~column.blank) for column in cells])
    pieces = Column.of_chunks(cells[0].header, [c.take(~c.blank).chunk() for c in cells])
    order = np.argsort(rows, kind="stable")
    return _unpack(table.having(spill=None), rows[order], pieces.take(order), SPILLED)


def _unpack(table: Table, rows: Array, pieces: Column, pattern: str) -> Table:
    """Line i is pieces[i], from the table's row rows[i]. The pattern's groups are roles."""
    if "order_id" not in table:
        numbers = pa.array(np.arange(1, len(table) + 1))
        table = table.having(order_id=Column.of_chunks("(row)", [encode(numbers)]))
    table, parts = table.take(rows), pc.extract_regex(pieces.values, pattern)
    table.refuse(
        pieces.rows_with(np.asarray(parts.is_null()) & pieces.used),
        lambda _: "an item is not written as name_reward_quantity_price. Export it again.",
    )
    roles = zip(parts.type, parts.flatten(), strict=True)
    return table.having(
        **{role.name: Column.of_texts(pieces.header, texts, pieces.codes) for role, texts in roles}
    )
