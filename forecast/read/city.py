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
from forecast.records.basics import Note, warning
from forecast.records.city import City, Files
from forecast.settings import Plan

SIGNS = {"plan": ("setting", "value"), "menu": ("item", "price"), "sales": ("item", "quantity")}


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
    headers = {header for layout in layouts for header in layout.headers}
    for read in reader.reads:  # measures that were named in rows have become columns
        headers |= {column.header for column in read.table.every(*read.table.columns)}

    reads, sold, totals, compared = each_sale_once(reader.reads)
    takings, periods = join_totals(totals)
    if len({sales.seconds is None for sales in sold}) > 1:
        notes.append(warning("Some of the logs have no dates, so no dates were used."))
    notes += [*compared, *periods, *unexplained(reads)]
    notes += [note for read in reads for note in read.table.notes]
    plan = reader.common.plan | reader.own.plan
    log, sites = join_sales(sold) if sold else None, reader.sites
    outlets = set(map(key, takings.outlets if takings else ()))
    outlets |= set(map(key, log.outlet.names if log and log.outlet else ()))
    if settled.days and any(outlets):  # an outlet may have no sales between those days
        sites = [site for site in sites if key(site.outlet) in outlets]

    def read_again(aliases: dict[str, str], days: tuple[float, float] | None) -> City:
        return read_city(at, replace(overrides, days=days or overrides.days), aliases)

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
            headers=frozenset(headers),
            overrides=tuple(settled.pairs()),
            columns_file=at.home,
            budget_file=at.budget_file,
            example=at.example,
            identity=at.identity,
            read_again=read_again,
        ),
    )


def _stated_currency(plan: Plan) -> str:
    return plan["currency"].text if "currency" in plan else ""


def _saved(sheets: Iterable[Sheet]) -> Overrides:
    overrides = Overrides()
    for sheet in (sheet for sheet in sheets if "columns" in words(sheet.names[0])):
        if settings_kind(layout := lay_out(sheet, Overrides())):
            table = without_clutter(load([layout], Overrides()))
            pairs = table.rows_of("role", "header")
            overrides = Overrides.of(pairs, sheet.address).over(overrides)
    return overrides


def _visible(layouts: Sequence[Layout], notes: list[Note]) -> list[Layout]:
    """A hidden sheet is passed over, unless it holds the only sales, menu or plan."""

    def kind(layout: Layout) -> str:
        if layout.anchored and not layout.named:
            return "sales"
        fitting = (kind for kind, roles in SIGNS.items() if all(map(layout.has, roles)))
        return layout.named or next(fitting, "")

    lacking = SIGNS.keys() - {kind(layout) for layout in layouts if not layout.sheet.hidden}
    hidden = [own for own in layouts if own.sheet.hidden and kind(own) not in lacking]
    notes += [Note(f"{own.sheet.address} was not applied: it is hidden.") for own in hidden]
    return [own for own in layouts if own not in hidden]
