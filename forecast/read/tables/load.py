"""Sheets with one header become a table of the columns that are needed."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from forecast.cores import side_by_side
from forecast.read import limits
from forecast.read.cells.table import Column, Table
from forecast.read.files.formats import readable
from forecast.read.files.sheet import UNCALCULATED, Chunks
from forecast.read.overrides import Option, Overrides, Question
from forecast.read.roles import DEDUCTIONS, MONEY, SEVERAL
from forecast.read.tables.layout import Layout
from forecast.read.tills import GENERAL
from forecast.records.log import Origin

NULL = "NULL"  # what a database writes for a blank
FEW_FILES = 8  # are read in turn, so that each can show its progress
FEW_ROWS = 50_000  # take only milliseconds


def load(layouts: Sequence[Layout], overrides: Overrides) -> Table:
    """One table from sheets with the same header."""
    first = layouts[0]
    roles = {role: list(columns) for role, columns in first.roles.items()}
    for layout in layouts[1:]:
        for role, columns in layout.roles.items():
            roles[role] = list(dict.fromkeys([*roles.get(role, ()), *columns]))
    if first.till is GENERAL:
        roles["other"] = first.unassigned
    wanted = sorted({column for columns in roles.values() for column in columns} or {0})

    def cells(layout: Layout) -> dict[int, Chunks]:
        with readable(layout.sheet.address):
            return layout.sheet.load(layout.header, None if first.till.spills else wanted)

    chunks: dict[int, Chunks] = {}
    origins, rows = [], 0
    each = side_by_side(cells, layouts, len(layouts) > FEW_FILES)
    for layout in layouts:
        loaded = each.pop(0)
        size, sheet = sum(map(len, loaded[wanted[0]])), layout.sheet
        origins.append(Origin(sheet.address, rows, sheet.first_row + layout.header + 1))
        for column, parts in loaded.items():
            chunks.setdefault(column, []).extend(parts)
        rows += size
        del loaded
    if first.till.spills:
        roles["spill"] = [column for column in chunks if column > roles["item"][0]]

    keys = {c for role in ("order_id", "timestamp", "time") for c in roles.get(role, ())}

    def build(index: int) -> Column:
        header = first.headers[index] if index < len(first.headers) else ""
        # Nearly every order has a time of its own, so merging times would only be slow.
        is_merged = index not in roles.get("timestamp", ())
        column = Column.of_chunks(header, chunks.pop(index), is_merged)
        if rows > FEW_ROWS:
            pa.default_memory_pool().release_unused()
        return column.without(NULL) if index in keys else column

    needed = sorted({index for indices in roles.values() for index in indices})
    built = dict(zip(needed, side_by_side(build, needed, rows > FEW_ROWS), strict=True))
    filled = {
        role: tuple(built[c] for c in cs if built[c].codes.any()) for role, cs in roles.items()
    }
    table = Table(
        tuple(origins),
        np.arange(rows, dtype=np.int32),
        {role: columns for role, columns in filled.items() if columns},
        first.settled,
        first.sheet.typed,
        first.sheet.separator,
        overrides.dates,
        overrides.decimal,
        overrides.time_zone,
        rows,
    )
    for own in table.every(*table.columns):
        matters = own not in table.every("other") or not first.has("amount", "value")
        if matters and first.sheet.typed:
            _refuse_uncalculated(table, own)
    for used in table.every(*(role for role in table.columns if role != "other")):
        _refuse_long_cells(table, used)
    return table


def _refuse_uncalculated(table: Table, column: Column) -> None:
    table.refuse(
        column.rows_with(np.asarray(pc.equal(column.values, UNCALCULATED))),
        lambda _: (
            f'the formula under "{column.header}" has never been calculated. Open the workbook in '
            "Excel or LibreOffice, and save it."
        ),
    )


def _refuse_long_cells(table: Table, column: Column) -> None:
    table.refuse(
        column.rows_with(np.asarray(pc.binary_length(column.values)) > limits.CELL),
        lambda _: (
            f'the cell under "{column.header}" is longer than the limit of '
            f"{limits.CELL:,} bytes. Shorten it."
        ),
    )


def one_column_each(table: Table, *roles: str) -> Table:
    """Asks about two different columns with an equal claim to one of these roles."""
    for role in roles:
        for first, other in pairwise(table.every(role)):
            if not first.values.take(first.codes).equals(other.values.take(other.codes)):
                both, name = f'"{first.header}" and "{other.header}"', role.replace("_", " ")
                problem = f"both {both} could be the {name}, and they differ."
                options = [Option(f'"{c.header}"', [(role, c.header)]) for c in (first, other)]
                raise Question(table.address, problem, options)
    several = {*SEVERAL, *MONEY, *DEDUCTIONS, "other", "part", "spill", "outlet_sales"} - set(roles)
    return table.having(**{r: cs[0] for r, cs in table.columns.items() if r not in several})
