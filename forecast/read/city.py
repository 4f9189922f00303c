"""All of a city's tables become one City."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from forecast.names import key
from forecast.read.account import account, one_currency, unexplained
from forecast.read.files.delimited import Opening
from forecast.read.files.formats import frame_sheet, sheets_of
from forecast.read.files.sheet import Sheet
from forecast.read.locate import Location
from forecast.read.orders.log import join_sales
from forecast.read.overrides import Overrides
from forecast.read.reader import Reader
from forecast.read.reconcile import each_sale_once
from forecast.read.records.budget import budget_sheets, read_budget
from forecast.read.records.totals import join_totals
from forecast.read.tables.clutter import without_clutter
from forecast.read.tables.kinds import settings_kind
from forecast.read.tables.layout import Layout, lay_out, lay_out_each, words
from forecast.read.tables.load import load
from forecast.read.tables.shapes import measures_across
from forecast.records.basics import Note
from forecast.records.city import City, Files
from forecast.settings import Plan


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
    saved = [f for f in (*at.shared, *at.files) if "columns" in words(f.name)]
    encoding = overrides.encoding or _saved(s for f in saved for s in sheets_of(f, str(f))).encoding

    texts = Opening(encoding)

    def opened(files: Iterable[Path], notes: list[Note] | None) -> Iterator[Sheet]:
        for file in files:
            yield from sheets_of(file, at.address(file), notes, None if file in saved else texts)

    frames = (frame_sheet(frame, name) for name, frame in at.frames.items())
    sheets = list(map(measures_across, [*opened(at.files, notes), *frames]))
    shared = list(opened(at.shared, None))
    settled = overrides.over(_saved([*shared, *sheets]))
    budgets, sheets = budget_sheets(sheets, at.name)
    budget, budget_reads = read_budget(budgets, settled)
    layouts = _visible(lay_out_each([*sheets, *shared], settled, at.name), notes)
    reader = Reader(at.name, settled, dict(aliases), shared, notes)
    reader.read(layouts)
    pa.default_memory_pool().release_unused()

    reads, sold, totals, compared = each_sale_once(reader.reads)
    takings, periods = join_totals(totals)
    if len({sales.seconds is None for sales in sold}) > 1:
        notes.append(Note("Some of the logs have no dates, so no dates were used.", warning=True))
    notes += [
        *compared,
        *periods,
        *unexplained(reads),
        *(note for read in reads for note in read.table.notes),
    ]
    plan = reader.common.plan | reader.own.plan
    log, sites = join_sales(sold) if sold else None, reader.sites
    if settled.days:  # an outlet may have no sales between them
        named = (
            *(takings.outlets if takings else ()),
            *(log.outlet.names if log and log.outlet else ()),
        )
        sites = [
            site for site in sites if key(site.outlet) in set(map(key, named)) or not any(named)
        ]
    return City(
        name=at.name,
        account=account([*reads, *budget_reads]),
        log=log,
        takings=takings,
        sites=tuple(sites),
        events=tuple(reader.events),
        scenarios=reader.scenarios,
        replaces=reader.replaces,
        menu=reader.menu(),
        mixes=tuple(reader.mixes),
        plan=plan,
        aliases=reader.aliases,
        currency=one_currency([*reads, *budget_reads]) or _stated_currency(plan),
        notes=tuple(dict.fromkeys(notes)),
        budget=budget,
        files=Files(
            paths=(*at.files, *at.shared),
            headers=frozenset(header for layout in layouts for header in layout.headers),
            overrides=tuple(settled.pairs()),
            columns_file=at.home,
            budget_file=at.budget_file,
            example=at.example,
            identity=at.identity,
            read_again=lambda aliases, days: read_city(
                at, replace(overrides, days=days or overrides.days), aliases
            ),
        ),
    )


def _stated_currency(plan: Plan) -> str:
    return plan["currency"].text if "currency" in plan else ""


def _saved(sheets: Iterable[Sheet]) -> Overrides:
    overrides = Overrides()
    for sheet in (sheet for sheet in sheets if "columns" in words(sheet.names[0])):
        if settings_kind(layout := lay_out(sheet, Overrides())):
            table = without_clutter(load([layout], Overrides()))
            pairs = zip(
                table.first_of("role").texts(), table.first_of("header").texts(), strict=True
            )
            overrides = Overrides.of(pairs, sheet.address).over(overrides)
    return overrides


def _visible(layouts: Sequence[Layout], notes: list[Note]) -> list[Layout]:
    """A hidden sheet is passed over, unless it holds the only sales, menu or plan."""

    def kind(layout: Layout) -> str:
        if layout.anchored and not layout.named:
            return "sales"
        roles = {
            "plan": ("setting", "value"),
            "menu": ("item", "price"),
            "sales": ("item", "quantity"),
        }
        return layout.named or next((k for k, r in roles.items() if all(map(layout.has, r))), "")

    shown = {kind(layout) for layout in layouts if not layout.sheet.hidden}
    kept = [
        own
        for own in layouts
        if not own.sheet.hidden or kind(own) in {"sales", "menu", "plan"} - shown
    ]
    notes += [
        Note(f"{own.sheet.address} was not applied: it is hidden.")
        for own in layouts
        if own not in kept
    ]
    return kept
