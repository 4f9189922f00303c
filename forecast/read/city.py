"""All of a city's tables become one City."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from forecast.model import Account, City, InputError, MenuItem, Mix, Note, Reading, Setting, as_date
from forecast.names import listed
from forecast.read.cells import Sheet, Table
from forecast.read.clutter import check_totals, without_clutter
from forecast.read.files import frame_sheet, sheets_of
from forecast.read.hints import Hints
from forecast.read.kinds import SETTINGS_ROLES, classify, is_our_output, settings_kind
from forecast.read.locate import Location
from forecast.read.log import LEFT_OUT, join_sales, left_out_rows, money_account
from forecast.read.menus import follow_aliases, join_menus, read_aliases, read_menu, read_mixes
from forecast.read.numbers import same_currency
from forecast.read.orders import Sales, read_orders
from forecast.read.overlap import without_overlap
from forecast.read.plan import read_plan
from forecast.read.roles import MEASURES, MONEY
from forecast.read.tables import Layout, lay_out, load, one_column_each, words

ROLES_SHOWN = {
    "menu": ("item", "variant", *MONEY, "category", "cost", "city"),
    "mix": (
        "item",
        "variant",
        "category",
        "channel",
        "daypart",
        *MEASURES,
        "quantity",
        *MONEY,
        "city",
    ),
    "plan": ("setting", "value", "low", "high", "city"),
    "aliases": SETTINGS_ROLES["aliases"],
}
NOT_IN_LOGS = {"other", "name", "modifier", "cost", "city", "daypart", *MEASURES}.union(
    ROLES_SHOWN["plan"], SETTINGS_ROLES["columns"], {"alias"}
)


def read_city(location: Location, hints: Hints, aliases: dict[str, str]) -> City:
    """`aliases` are the source's, when this city is a target."""
    reader = _Reader(location, hints, dict(aliases))
    return reader.read()


def saved_hints(sheets: Iterable[Sheet]) -> Hints:
    hints = Hints()
    for sheet in sheets:
        if "columns" in words(sheet.names[0]) and settings_kind(layout := lay_out(sheet, Hints())):
            table = without_clutter(load([layout], Hints()))
            headers = table["header"].texts() if "header" in table else [""] * len(table)
            roles = table["role"].texts() if len(table) else []
            hints = Hints.of(zip(roles, headers, strict=True), sheet.place).over(hints)
    return hints


@dataclass
class _Reader:
    location: Location
    hints: Hints
    aliases: dict[str, str]
    notes: list[Note] = field(default_factory=list)
    menu_items: list[MenuItem] = field(default_factory=list)
    common_items: list[MenuItem] = field(default_factory=list)  # from a menu for every city
    mixes: list[Mix] = field(default_factory=list)
    plan: dict[str, Setting] = field(default_factory=dict)
    tables: list[tuple[Table, Layout, str, int]] = field(default_factory=list)  # kind, rows read
    shared: list[Sheet] = field(default_factory=list)

    def read(self) -> City:
        at = self.location
        sheets = [sheet for f in at.files for sheet in sheets_of(f, at.place(f), self.notes)]
        sheets += [frame_sheet(frame, name) for name, frame in at.frames.items()]
        self.shared = [sheet for file in at.shared for sheet in sheets_of(file, str(file))]
        self.hints = self.hints.over(saved_hints([*self.shared, *sheets]))
        layouts = [lay_out(sheet, self.hints, at.name) for sheet in (*sheets, *self.shared)]
        for layout in filter(is_our_output, layouts):
            self.notes.append(
                Note(f"{layout.sheet.place} was not applied: it lists left-out rows.")
            )
        kinds = {layout: settings_kind(layout) for layout in layouts if not is_our_output(layout)}
        for layout, kind in kinds.items():
            if kind in ("aliases", "plan"):
                self._read_settings(layout, kind)
        self.aliases = follow_aliases(self.aliases)

        # Exports with one header are read as one, so that each lends its formats to the others.
        groups: dict[object, list[Layout]] = {}
        for layout in (layout for layout, kind in kinds.items() if not kind):
            alike = layout.has("order_id", "timestamp") and not (layout.named or layout.till.spills)
            together = (layout.headers, layout.sheet.typed, layout.sheet.separator)
            groups.setdefault(together if alike else layout, []).append(layout)
        # Menus come first: a log may need their prices.
        ordered = sorted(
            groups.values(), key=lambda g: (not g[0].named, g[0].has("order_id", "timestamp"))
        )
        logs = [log for group in ordered for log in self._read_group(group)]
        pa.default_memory_pool().release_unused()
        return self._city(logs, {header for layout in layouts for header in layout.headers})

    def _table(self, layouts: Sequence[Layout]) -> tuple[Table, int]:
        table = load(layouts, self.hints)
        # In a log a blank is caught later, unless a whole column of figures is blank.
        lost = any(layouts[0].has(r) and r not in table for r in ("amount", "total", "quantity"))
        for layout in layouts if lost or not layouts[0].has("order_id", "timestamp") else ():
            if cell := layout.sheet.unsaved_formula():
                raise InputError(
                    f"{layout.sheet.place}: the formula in {cell} has never been calculated. "
                    "Open the workbook in Excel or LibreOffice, and save it."
                )
        return one_column_each(without_clutter(table)), len(table)

    def _for_this_city(self, table: Table, layout: Layout) -> Table:
        """A table may hold several cities, as a column of their names. A blank is every city."""
        if "city" not in table:
            return table
        cities = table["city"]
        ours = [
            words(name) in ([], words(self.location.name)) for name in cities.values.to_pylist()
        ]
        rows = cities.rows_with(np.array(ours))
        if rows.any() or layout.sheet in self.shared:
            return table.leave_out(~rows, "another city")
        if len(cities.distinct()) > 1:
            raise InputError(
                f"{table.place} holds {listed(cities.distinct())}, but not {self.location.name}. "
                "Put it in the data folder, and call the city by its name."
            )
        return table

    def _read_settings(self, layout: Layout, kind: str) -> None:
        table, rows = self._table([layout])
        table = self._for_this_city(table, layout)
        if kind == "plan" and "setting" in table:
            read_plan(table, self.plan)
        elif kind == "aliases" and "alias" in table and "item" in table:
            self.aliases |= read_aliases(table)
        self.tables.append((table, layout, kind, rows))

    def _read_group(self, layouts: Sequence[Layout]) -> list[tuple[Sales, Layout, int]]:
        try:
            return self._read_table(layouts)
        except InputError:
            if len(layouts) == 1:
                raise
        # The files may differ in their formats after all. If not, one of them fails again.
        return [log for layout in layouts for log in self._read_table([layout])]

    def _read_table(self, layouts: Sequence[Layout]) -> list[tuple[Sales, Layout, int]]:
        layout = layouts[0]
        shared = layout.sheet in self.shared
        if shared and not layout.has(*MONEY, *MEASURES, "quantity", "cost"):
            return []  # its columns are other cities'
        table, rows = self._table(layouts)
        said = table.every(*MEASURES, *MONEY, "quantity", "cost")
        if layout.named == "mix" and layout.has(*MEASURES) and not said:
            return []  # left blank, as `init` writes the optional sheets
        menu = join_menus(self.menu_items, self.common_items)
        table, by = classify(table, layout, bool(menu)) if len(table) else (table, "")
        if not len(table) and layout.has("order_id", "timestamp") and layout.has("item", *MONEY):
            self.notes.append(Note(f"{table.place} is empty: it has a header, but no orders."))
        elif not by:
            text = "it has neither money nor quantities of items"
            self.notes.append(Note(f"{table.place} was not applied: {text}."))
        elif by == "log":
            return [(read_orders(table, layout.till, menu, self.aliases), layout, rows)]
        elif by and len(table := self._for_this_city(table, layout)):
            if by == "item":
                common = shared and not layout.by_city and "city" not in table
                (self.common_items if common else self.menu_items).extend(
                    read_menu(table, self.aliases)
                )
            mixes = read_mixes(table, by, self.aliases)
            self.mixes += mixes
            if mixes:
                check_totals(table, np.zeros(len(table)), np.ones(len(table), bool))
            self.tables.append((table, layout, "mix" if mixes else "menu", rows))
        return []

    def _city(self, logs: list[tuple[Sales, Layout, int]], headers: set[str]) -> City:
        readings = [_reading(*entry) for entry in self.tables]
        sold, notes = without_overlap([sales for sales, _, _ in logs if len(sales.table)])
        remaining = iter(sold)
        every = [next(remaining) if len(sales.table) else sales for sales, _, _ in logs]
        left_out = [left_out_rows(sales.table) for sales in every]
        for sales, (_, layout, rows), gone in zip(every, logs, left_out, strict=True):
            readings.append(_reading(sales.table, layout, "log", rows, rows - len(gone), sales))
        sold = [sales for sales in sold if len(sales.table)]
        log = join_sales(sold) if sold else None
        if log and log.time is None and any(sales.seconds is not None for sales in sold):
            notes.append(Note("Some of the logs have no dates, so no dates were used.", True))

        tables = [*(sales.table for sales in every), *(entry[0] for entry in self.tables)]
        notes += [note for table in tables for note in table.findings.notes]
        frames = [frame for frame in left_out if len(frame)]
        gone = pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=LEFT_OUT)
        return City(
            name=self.location.name,
            account=Account(tuple(readings), gone, *money_account(sold)),
            log=log,
            menu=join_menus(self.menu_items, self.common_items),
            mixes=tuple(self.mixes),
            plan=self.plan,
            aliases=self.aliases,
            currency=_currency(tables),
            notes=tuple(dict.fromkeys([*self.notes, *notes])),
            files=(*self.location.files, *self.location.shared),
            headers=frozenset(headers),
            said=tuple(self.hints.pairs()),
            columns_file=self.location.home,
            example=self.location.example,
        )


def _reading(
    table: Table,
    layout: Layout,
    kind: str,
    read: int,
    used: int | None = None,
    sales: Sales | None = None,
) -> Reading:
    headers = table.findings.headers or {
        r: [c.header for c in cs] for r, cs in table.columns.items()
    }
    roles = ROLES_SHOWN.get(kind) or [role for role in headers if role not in NOT_IN_LOGS]
    seconds = sales.seconds if sales and len(table) else None
    separator = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}.get(table.separator)
    formats = [f"header on row {table.origins[0].first_row - 1}", *table.findings.formats]
    formats += [f"cells parted by {separator}"] if separator else []
    formats += [f"money in {currency}" for currency in table.findings.currencies]
    return Reading(
        places=tuple(origin.place for origin in table.origins),
        kind=kind,
        layout=layout.till.name,
        columns={role: ", ".join(headers[role]) for role in roles if role in headers},
        formats=tuple(dict.fromkeys(formats)),
        rows_read=read,
        rows_used=len(table) if used is None else used,
        first_day=None if seconds is None else as_date(seconds.min()),
        last_day=None if seconds is None else as_date(seconds.max()),
    )


def _currency(tables: list[Table]) -> str:
    seen = [pair for table in tables for pair in table.findings.currencies.items()]
    for number, (currency, where) in enumerate(seen):
        for other, elsewhere in seen[:number]:
            if not same_currency(currency, other):
                raise InputError(
                    f"{where}: money in {currency}, but {elsewhere} has {other}. "
                    "Two currencies cannot be added up: convert one, or keep them apart."
                )
    return seen[0][0] if seen else ""
