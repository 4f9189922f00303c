"""All of a city's tables become one City."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from forecast.model import City, InputError, MenuItem, Mix, Note, Setting
from forecast.names import listed
from forecast.read.account import Read, account, one_currency
from forecast.read.cells.table import Table
from forecast.read.files.formats import frame_sheet, sheets_of
from forecast.read.files.sheet import Sheet
from forecast.read.locate import Location
from forecast.read.orders.lines import read_orders
from forecast.read.orders.log import join_sales
from forecast.read.orders.overlap import refuse_platform_twice, without_overlap
from forecast.read.overrides import Overrides
from forecast.read.roles import FIGURES, MEASURES
from forecast.read.tables.clutter import check_totals, without_clutter
from forecast.read.tables.kinds import classify, settings_kind, why_skipped
from forecast.read.tables.layout import Layout, lay_out, words
from forecast.read.tables.load import load, one_column_each
from forecast.read.tables.menus import (
    follow_aliases,
    join_menus,
    read_aliases,
    read_menu,
    read_mixes,
    read_replaces,
)
from forecast.read.tables.plan import read_plan


def speaks_of(file: Path, city: str) -> bool:
    """Whether a table that cities share has a column or rows for this one."""
    for sheet in sheets_of(file, str(file)):
        layout = lay_out(sheet, Overrides(), city)
        if layout.by_city:
            return True
        for column in load([layout], Overrides()).every("city") if layout.has("city") else ():
            if words(city) in map(words, column.distinct()):
                return True
    return False


def read_city(at: Location, overrides: Overrides, aliases: dict[str, str]) -> City:
    """`aliases` are the source's, when this city is a target."""
    notes: list[Note] = []
    sheets = [sheet for file in at.files for sheet in sheets_of(file, at.address(file), notes)]
    sheets += [frame_sheet(frame, name) for name, frame in at.frames.items()]
    shared = [sheet for file in at.shared for sheet in sheets_of(file, str(file))]
    overrides = overrides.over(_saved_overrides([*shared, *sheets]))
    layouts = [lay_out(sheet, overrides, at.name) for sheet in (*sheets, *shared)]
    reader = _Reader(at.name, overrides, dict(aliases), shared, notes)
    reader.read(layouts)
    pa.default_memory_pool().release_unused()

    logs = {read: read.sales for read in reader.reads if read.sales and len(read.table)}
    refuse_platform_twice([read.till for read in logs], list(logs.values()))
    kept, overlaps = without_overlap(list(logs.values()))
    after = {
        read: replace(read, table=s.table, sales=s) for read, s in zip(logs, kept, strict=True)
    }
    reads = [after.get(read, read) for read in reader.reads]
    sold = [sales for sales in kept if len(sales.table)]
    if len({sales.seconds is None for sales in sold}) > 1:
        notes.append(Note("Some of the logs have no dates, so no dates were used.", warning=True))
    notes += [*overlaps, *(note for read in reads for note in read.table.notes)]
    return City(
        name=at.name,
        account=account(reads),
        log=join_sales(sold) if sold else None,
        menu=reader.menu(),
        mixes=tuple(reader.mixes),
        plan=reader.common.plan | reader.own.plan,
        aliases=reader.aliases,
        currency=one_currency(reads),
        notes=tuple(dict.fromkeys(notes)),
        files=(*at.files, *at.shared),
        headers=frozenset(header for layout in layouts for header in layout.headers),
        overrides=tuple(overrides.pairs()),
        columns_file=at.home,
        example=at.example,
        replaces=reader.replaces,
        identity=at.identity,
        with_aliases=partial(read_city, at, overrides),
    )


def _saved_overrides(sheets: Iterable[Sheet]) -> Overrides:
    overrides = Overrides()
    for sheet in sheets:
        if "columns" in words(sheet.names[0]) and settings_kind(
            layout := lay_out(sheet, Overrides())
        ):
            table = without_clutter(load([layout], Overrides()))
            pairs = zip(
                table.first_of("role").texts(), table.first_of("header").texts(), strict=True
            )
            overrides = Overrides.of(pairs, sheet.address).over(overrides)
    return overrides


@dataclass
class _Tables:
    menu: list[MenuItem] = field(default_factory=list)
    plan: dict[str, Setting] = field(default_factory=dict)


@dataclass
class _Reader:
    city: str
    overrides: Overrides
    aliases: dict[str, str]
    shared: list[Sheet]
    notes: list[Note]
    own: _Tables = field(default_factory=_Tables)
    common: _Tables = field(default_factory=_Tables)  # to every city in the data folder
    mixes: list[Mix] = field(default_factory=list)
    replaces: dict[str, tuple[str, str]] = field(default_factory=dict)
    reads: list[Read] = field(default_factory=list)

    def menu(self) -> dict[str, MenuItem]:
        return join_menus(self.own.menu, self.common.menu)

    def read(self, layouts: Sequence[Layout]) -> None:
        """Aliases come first, and menus before logs, since each may need the one before."""
        # Exports with one header are read as one, so that each lends its formats to the others.
        groups: dict[object, list[Layout]] = {}
        for layout in layouts:
            if why := why_skipped(layout):
                self._skip(layout.sheet.address, why)
            elif kind := settings_kind(layout):
                self._read_settings(layout, kind)
            elif layout.sheet not in self.shared or self._may_be_ours(layout):
                alone = layout.named or layout.till.spills or layout.sheet in self.shared
                alike = (layout.headers, layout.sheet.typed, layout.sheet.separator)
                groups.setdefault(alike if layout.anchored and not alone else layout, []).append(
                    layout
                )
        self.aliases = follow_aliases(self.aliases)
        for group in sorted(
            groups.values(), key=lambda group: (not group[0].named, group[0].anchored)
        ):
            try:
                self._read_table(group)
                continue
            except InputError:
                if len(group) == 1:
                    raise
            for layout in group:  # their formats may differ after all; if not, one fails again
                self._read_table([layout])

    def _skip(self, address: str, why: str) -> None:
        self.notes.append(Note(f"{address} was not applied: {why}."))

    def _is_common(self, layout: Layout) -> bool:
        return layout.sheet in self.shared and not layout.by_city and not layout.has("city")

    def _may_be_ours(self, layout: Layout) -> bool:
        """Of the data folder's own tables, only a menu can be every city's."""
        return layout.has(*FIGURES, "cost") and (
            not self._is_common(layout) or layout.named == "menu"
        )

    def _load(self, layouts: Sequence[Layout]) -> tuple[Table, int]:
        table, first = load(layouts, self.overrides), layouts[0]
        # In a log a blank is caught later, unless a whole column of figures is blank.
        lost = any(
            first.has(role) and role not in table for role in ("amount", "total", "quantity")
        )
        for layout in layouts if lost or not first.anchored else ():
            if cell := layout.sheet.unsaved_formula():
                raise InputError(
                    f"{layout.sheet.address}: the formula in {cell} has never been calculated. "
                    "Open the workbook in Excel or LibreOffice, and save it."
                )
        return one_column_each(without_clutter(table)), len(table)

    def _own_rows(self, table: Table, layout: Layout, is_log: bool = False) -> Table:
        """A table may hold several cities, as a column of their names. A blank is every city."""
        if "city" not in table:
            return table
        cities, wanted = table["city"], [words(self.city), *[[]] * (not is_log)]
        rows = cities.rows_with(np.array([words(n) in wanted for n in cities.values.to_pylist()]))
        if layout.sheet in self.shared or (rows.any() and not is_log):
            return table.leave_out(~rows, "another city")
        if len(cities.distinct()) > 1 and not is_log:
            raise InputError(
                f"{table.address} holds {listed(cities.distinct())}, but not {self.city}. "
                "Put it in the data folder, and call the city by its name."
            )
        if len(cities.distinct()) > 1:  # in a city's own log, these may be the customers' towns
            text = (
                f'every row counts, whatever its "{cities.header}". To tell them apart as outlets, '
                f'add --column "outlet={cities.header}".'
            )
            return table.noting(Note(text, warning=True))
        return table

    def _read_settings(self, layout: Layout, kind: str) -> None:
        if kind == "columns":
            return
        table, rows = self._load([layout])
        table = self._own_rows(table, layout)
        if kind == "plan":
            tables = self.common if self._is_common(layout) else self.own
            tables.plan = read_plan(table, tables.plan)
        else:
            self.aliases |= read_aliases(table)
        self.reads.append(Read(kind, layout.till.name, rows, table))

    def _read_table(self, layouts: Sequence[Layout]) -> None:
        (table, rows), layout = self._load(layouts), layouts[0]
        if layout.named == "mix" and layout.has(*MEASURES) and not table.every(*FIGURES, "cost"):
            return  # left blank, as `init` writes the optional sheets
        if not len(table):
            self._skip(table.address, "it is empty but for its header")
            return
        table, totals, by = classify(table, layout, bool(self.own.menu or self.common.menu))
        if not by:
            self._skip(table.address, "it has neither money nor quantities of items")
        elif not len(table):
            self._skip(table.address, "it has only totals and remarks")
        elif not len(table := self._own_rows(table, layout, by == "log")):
            return
        elif by == "log":
            sales = read_orders(table, totals, layout.till, self.menu(), self.aliases)
            self.reads.append(Read("log", layout.till.name, rows, sales.table, sales))
        else:
            if by == "item":
                table, menu = read_menu(table, self.aliases)
                (self.common if self._is_common(layout) else self.own).menu += menu
                self.replaces |= read_replaces(table, self.aliases)
            prefilled = all(map(layout.has, ("share", "ratio", "new_share")))
            table, mixes = read_mixes(table, by, self.aliases, prefilled)
            if mixes:
                table = check_totals(table, totals, np.zeros(len(table)), np.ones(len(table), bool))
            self.mixes += [] if self._is_common(layout) else mixes
            self.reads.append(Read("mix" if mixes else "menu", layout.till.name, rows, table))
