"""Each of a city's tables is read as its kind."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from forecast.names import counted, listed
from forecast.read.account import Read
from forecast.read.cells.table import Table, Unreadable
from forecast.read.files.sheet import Sheet
from forecast.read.orders.lines import read_orders
from forecast.read.overrides import Overrides
from forecast.read.records import menus
from forecast.read.records.plan import read_plan, read_scenarios, refuse_misspelt_costs
from forecast.read.records.sites import read_events, read_sites
from forecast.read.records.totals import read_totals
from forecast.read.records.unused import refuse_unused
from forecast.read.roles import FIGURES, MEASURES, MONEY
from forecast.read.tables.clutter import check_totals, without_clutter
from forecast.read.tables.joins import joined
from forecast.read.tables.kinds import Classified, NotSales, classify, settings_kind, why_skipped
from forecast.read.tables.layout import Layout, words
from forecast.read.tables.load import load
from forecast.records.basics import InputError, Note, Setting, warning
from forecast.records.tables import Event, MenuItem, Mix, Site

RETURNS = {"returns", "refunds", "returned", "devoluciones", "retours", "retouren"}
KINDS_OF_FAULT = 8  # in one table, that are looked for before they are reported
NAMED = 30  # unreadable rows, in one message
T = TypeVar("T")


@dataclass
class _Tables:
    menu: list[MenuItem] = field(default_factory=list)
    plan: dict[str, Setting] = field(default_factory=dict)


@dataclass
class Reader:
    city: str
    overrides: Overrides
    aliases: dict[str, str]
    shared: list[Sheet]
    notes: list[Note]
    own: _Tables = field(default_factory=_Tables)
    common: _Tables = field(default_factory=_Tables)  # to every city in the data folder
    mixes: list[Mix] = field(default_factory=list)
    replaces: dict[str, tuple[str, str]] = field(default_factory=dict)
    sites: list[Site] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    scenarios: dict[str, dict[str, Setting]] = field(default_factory=dict)
    reads: list[Read] = field(default_factory=list)

    def menu(self) -> dict[str, MenuItem]:
        return menus.join_menus(self.own.menu, self.common.menu)

    def read(self, layouts: Sequence[Layout]) -> None:
        """Aliases come first, and menus before logs, since each may need the one before."""
        alike: dict[object, list[Layout]] = {}
        restating = {own.sheet.names[1:] for own in layouts if own.till.restated} - {()}
        for layout in layouts:
            if layout.sheet.names[1:] in restating and not layout.till.restated:
                self._skip(layout.sheet.address, "it restates the orders, or lists charges")
            elif why := why_skipped(layout):
                self._skip(layout.sheet.address, why)
            elif kind := settings_kind(layout):
                self._read_settings(layout, kind)
            elif layout.sheet not in self.shared or self._may_be_ours(layout):
                alike.setdefault(self._likeness(layout), []).append(layout)
        refuse_misspelt_costs(self.common.plan | self.own.plan, self.scenarios.values())
        self.aliases = menus.follow_aliases(self.aliases)
        groups = sorted(alike.values(), key=lambda own: (not own[0].named, own[0].anchored))
        fuller, lookups = self._joined(groups)
        for group in groups:
            if group[0] in lookups and not group[0].has(*MONEY):
                continue
            try:
                self._read_table(group, fuller.pop(group[0], None), len(groups) > 1)
            except NotSales as error:  # a workbook of sales often has sheets on the side
                book = group[0].sheet.names[1:]
                others = (own[0] for own in groups if own is not group and own[0].anchored)
                if not book or all(other.sheet.names[1:] != book for other in others):
                    raise
                self.notes.append(warning(f"Not applied: {error}"))
            except InputError:
                if len(group) == 1:
                    raise
                for layout in group:  # their formats may differ after all; if not, one fails again
                    self._read_table([layout], None, True)

    def _likeness(self, layout: Layout) -> object:
        """Exports with one header are read as one, so that each lends its formats to the others."""
        is_special = layout.named or layout.till.spills or _is_returns(layout)
        if is_special or layout.sheet in self.shared or not layout.anchored:
            return layout
        return layout.headers, layout.sheet.typed, layout.sheet.separator

    def _joined(self, groups: list[list[Layout]]) -> tuple[dict[Layout, Table], set[Layout]]:
        """The tables of lines that others add to, and those others."""
        fuller, lookups = {}, set()
        for group in groups:
            first = group[0]
            is_whole = first.has(*MONEY) and first.has("item") and first.has("timestamp")
            if (
                is_whole
                or first.named
                or not (first.anchored and first.has("order_id", "quantity"))
            ):
                continue
            others = [own for own in groups if not (own[0].has("item") and own[0].anchored)]
            if tables := {self._load(own): own[0] for own in others if own is not group}:
                table, used = joined(self._load(group), list(tables))
                if table.every("item", "item_code", "quantity") and used:
                    fuller[first] = table
                    lookups |= {tables[other] for other in used}
        return fuller, lookups

    def _skip(self, address: str, why: str, warns: bool = False) -> None:
        self.notes.append(Note(f"{address} was not applied: {why}.", warns))

    def _is_common(self, layout: Layout) -> bool:
        return layout.sheet in self.shared and not layout.by_city and not layout.has("city")

    def _may_be_ours(self, layout: Layout) -> bool:
        """Of the data folder's own tables, only a menu can be every city's."""
        is_for_us = layout.named == "menu" or not self._is_common(layout)
        return is_for_us and layout.has(*FIGURES, "cost")

    def _load(self, layouts: Sequence[Layout]) -> Table:
        return without_clutter(load(layouts, self.overrides))

    def _own_rows(self, table: Table, layout: Layout, is_sales: bool = False) -> Table:
        """A table may hold several cities, as a column of their names. A blank is every city."""
        if "city" not in table:
            return table
        cities = table["city"]
        wanted = [words(self.city)] if is_sales else [words(self.city), []]
        rows = cities.rows_with(np.array([words(n) in wanted for n in cities.values.to_pylist()]))
        if layout.sheet in self.shared or (rows.any() and not is_sales):
            return table.leave_out(~rows, "another city")
        if len(cities.distinct()) < 2:
            return table
        if not is_sales:
            raise InputError(
                f"{table.address} holds {listed(cities.distinct())}, but not {self.city}. "
                "Put it in the data folder, and call the city by its name."
            )
        text = (  # in a city's own log, these may be the customers' towns
            f'every row counts, whatever its "{cities.header}". To tell them apart as outlets, '
            f'add --column "outlet={cities.header}".'
        )
        return table if "outlet" in table else table.noting(warning(text))

    def _read_settings(self, layout: Layout, kind: str) -> None:
        if kind == "columns":
            return
        table = self._own_rows(self._load([layout]), layout)
        if kind in ("plan", "events", "aliases") and not layout.by_city:
            refuse_unused(table, kind)
        if kind == "plan":
            tables = self.common if self._is_common(layout) else self.own
            tables.plan = read_plan(table, tables.plan)
        elif kind == "aliases":
            self.aliases |= menus.read_aliases(table)
        elif kind == "scenarios":
            self.scenarios = read_scenarios(table, self.scenarios)
        elif kind == "sites":
            self.sites += read_sites(table)
        else:
            self.events += read_events(table)
        self.reads.append(Read(kind, layout, table))

    def _read_table(
        self, layouts: Sequence[Layout], table: Table | None, has_company: bool
    ) -> None:
        layout, table = layouts[0], table or self._load(layouts)
        is_unfilled = layout.has(*MEASURES) and not table.every(*FIGURES, "cost", "replaces")
        if layout.named == "mix" and is_unfilled:
            return  # left blank, as `init` writes the optional sheets
        if not len(table):
            self._skip(table.address, "it is empty but for its header")
            return
        if has_company and _is_returns(layout) and not _has_negatives(table):
            why = f"it lists {counted(len(table), 'return')}, which the sales may already hold"
            self._skip(table.address, why, warns=True)
            return
        found = classify(table, layout)
        del table
        if not found.kind:
            self._skip(found.table.address, "it has neither money nor quantities of items")
        elif not len(found.table):
            self._skip(found.table.address, "it has only totals and remarks")
        else:
            own = self._own_rows(found.table, layout, found.kind in ("log", "bills", "totals"))
            if len(own):
                self._read_kind(replace(found, table=own), layout)

    def _read_kind(self, found: Classified, layout: Layout) -> None:
        kind, printed, till, said = found.kind, found.totals, layout.till, self.overrides
        if kind == "totals":
            totals = self._readable(found.table, lambda own: read_totals(own, printed, till, said))
            self.reads.append(Read(kind, layout, totals.table, totals=totals))
        elif kind in ("log", "bills"):
            known = printed, till, self.menu(), self.aliases, said
            sales = self._readable(found.table, lambda own: read_orders(own, *known))
            sales = sales.within(said.days)
            self.reads.append(Read(kind, layout, sales.table, sales))
        else:
            self._read_menu_or_mix(found, layout)

    def _read_menu_or_mix(self, found: Classified, layout: Layout) -> None:
        """One table may be both, and a summary of sales always is."""
        table, money = found.table, None
        if found.kind == "item":
            table, money = menus.summary_money(table)
            table, items = menus.read_menu(table, self.aliases, money)
            (self.common if self._is_common(layout) else self.own).menu += items
            self.replaces |= menus.read_replaces(table, self.aliases)
        has_every_measure = all(map(layout.has, ("share", "ratio", "new_share")))
        prefilled = has_every_measure and "in the source" not in layout.headers
        table, mixes = menus.read_mixes(table, found.kind, self.aliases, prefilled, money)
        kind = "menu"
        if mixes:
            if not (money or layout.by_city or "quantity" in table):
                refuse_unused(table, "mix")
            every_row = np.ones(len(table), bool)
            table = check_totals(table, found.totals, np.zeros(len(table)), every_row)
            kind = "summary" if any(mix.of_sales for mix in mixes) else "mix"
        if not self._is_common(layout):
            self.mixes += mixes
        self.reads.append(Read(kind, layout, table, money=money))

    def _readable(self, table: Table, read: Callable[[Table], T]) -> T:
        """Rows that cannot be read are all found, and then reported at once or left out."""
        faults: list[Unreadable] = []
        rest = table
        while len(rest) > len(table) / 2 and len(faults) < KINDS_OF_FAULT:
            try:
                result = read(rest)
            except Unreadable as fault:
                faults.append(fault)
                rest = rest.leave_out(np.isin(rest.rows, fault.rows), "unreadable")
            except InputError:
                if not faults or self.overrides.skip_unreadable:
                    raise
                break
            else:
                if not faults or self.overrides.skip_unreadable:
                    return result
                break
        bad = np.flatnonzero(~np.isin(table.rows, rest.rows))
        lines = [str(fault) for fault in faults]
        if len(bad) > len(faults):
            rows = [table.where(row).removeprefix(f"{table.address}, ") for row in bad[:NAMED]]
            more = ", …" if len(bad) > NAMED else ""
            lines.append(f"In all, {len(bad):,} rows cannot be read: {', '.join(rows)}{more}.")
        if len(rest) > len(table) / 2:
            lines.append("To leave such rows out, and have them counted, add --skip-unreadable.")
        raise InputError("\n".join(lines))


def _is_returns(layout: Layout) -> bool:
    name = words(layout.sheet.names[0])
    return bool(RETURNS & set(name)) and name[0] != "sales"


def _has_negatives(table: Table) -> bool:
    return any(column.matches("[-(]").any() for column in table.every("quantity", *MONEY))
