"""From sheets to tables: find the header, give the columns roles, and load those needed."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from forecast.model import InputError
from forecast.read import limits
from forecast.read.cells import Chunks, Column, Origin, Sheet, Table
from forecast.read.dates import looks_like_dates
from forecast.read.files import readable
from forecast.read.hints import Hints
from forecast.read.roles import (
    DISCOUNTS,
    MEASURES,
    MONEY,
    ROLES,
    SEVERAL,
    candidates,
    find_header,
    is_personal,
    plain,
)
from forecast.read.tills import Till, recognise

# Words in a file's or sheet's name. An earlier kind wins: "menu mix" is a mix.
KINDS = {
    "columns": {"columns"},
    "aliases": {"aliases", "alias"},
    "mix": {"mix", "mixes", "pmix", "probabilities", "probability"},
    "menu": {"menu", "menus", "prices", "pricelist"},
    "plan": {"plan", "plans"},
}


def words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def named_kind(name: str) -> str:
    return next((kind for kind, signs in KINDS.items() if signs & set(words(name))), "")


@dataclass(frozen=True, eq=False)
class Layout:
    sheet: Sheet
    header: int
    headers: tuple[str, ...]
    roles: dict[str, list[int]]  # the columns that could fill each role, best first
    told: frozenset[str]
    till: Till
    named: str  # the kind that its name claims, or ""
    by_city: bool  # it has a column of this city's own

    def has(self, *roles: str) -> bool:
        return any(role in self.roles for role in roles)

    @property
    def anchored(self) -> bool:
        """Whether its rows have orders or dates, as a log's do."""
        return self.has("order_id", "timestamp")

    @property
    def unassigned(self) -> list[int]:
        vague = ("name", "setting", "type", "daypart")  # "Name", "Type" or "Meal" may be the item
        taken = {c for role, cs in self.roles.items() for c in cs if role not in vague}
        free = (c for c, header in enumerate(self.headers) if header and c not in taken)
        return [column for column in free if not is_personal(self.headers[column])]


def lay_out(sheet: Sheet, hints: Hints, city: str = "") -> Layout:
    width = max(map(len, sheet.head))
    limits.refuse_over(width, limits.COLUMNS, "columns", sheet.place, "Delete those not needed.")
    header, _ = find_header(sheet.head, [*hints.columns.values(), city])
    headers = tuple(sheet.head[header])
    till = recognise(headers)
    ranked = candidates(headers, {**ROLES, **till.roles})
    named = next(filter(None, map(named_kind, sheet.names)), "")
    body = sheet.head[header + 1 :]

    def sample(column: int) -> list[str]:
        return [row[column] for row in body if column < len(row) and row[column]]

    roles = {role: _shortlist(role, columns, sample) for role, columns in ranked.items()}
    told = {role for role in till.roles if role in roles}
    said = {} if "order_id" in roles or not city else _city_columns(headers, city, named, roles)
    by_city = bool(said)
    for role, wanted in hints.columns.items():
        if not wanted:
            roles.pop(role, None)
        elif (column := header_index(headers, wanted)) is not None:
            said[role] = column
    if said.keys() & set(MONEY) and not by_city:
        roles = {role: columns for role, columns in roles.items() if role not in MONEY}
    if said.keys() & set(DISCOUNTS):
        roles = {role: columns for role, columns in roles.items() if role not in DISCOUNTS}
    roles = {role: [c for c in cs if c not in said.values()] for role, cs in roles.items()}
    roles = {role: cs for role, cs in roles.items() if cs} | {r: [c] for r, c in said.items()}

    layout = Layout(sheet, header, headers, roles, frozenset({*told, *said}), till, named, by_city)
    if not named and "timestamp" not in roles and "timestamp" not in hints.columns:
        other = (
            c for c in layout.unassigned if not re.search("modif|updat|expir", plain(headers[c]))
        )
        if dated := [
            c for c in (*roles.get("time", ()), *other) if looks_like_dates(sample(c)[:20])
        ]:
            roles["timestamp"] = dated[:1]
    return layout


def header_index(headers: Sequence[str], wanted: str) -> int | None:
    for spell in (str, str.casefold, plain):
        spelled = [spell(header) for header in headers]
        if spell(wanted) and spell(wanted) in spelled:
            return spelled.index(spell(wanted))
    return None


def _shortlist(
    role: str, ranked: list[tuple[int, int]], sample: Callable[[int], list[str]]
) -> list[int]:
    """Down to the best rank that has anything in it: tills export columns that they never fill."""
    filled = [rank for rank, column in ranked if sample(column)]
    if not filled or (role in SEVERAL and role != "tax"):
        return [column for _, column in ranked]
    return [column for rank, column in ranked if rank <= filled[0]]


def _city_columns(
    headers: Sequence[str], city: str, named: str, roles: dict[str, list[int]]
) -> dict[str, int]:
    """Columns such as "Pune" or "Pune price", in a table with a column for each city."""
    own, columns = words(city), {}
    for column, header in enumerate(headers):
        if not own or not set(own) <= set(words(header)) or candidates([header]):
            continue
        rest = " ".join(word for word in words(header) if word not in own)
        usual = "price" if named == "menu" and "price" not in roles else "share"
        fits = candidates([rest]) if rest else {"value" if named == "plan" else usual: []}
        for role in (*MEASURES, "price", "cost", "value", "low", "high"):
            if role in fits:
                columns[role] = column
    return columns


def load(layouts: Sequence[Layout], hints: Hints) -> Table:
    """One table from sheets with the same header."""
    first = layouts[0]
    roles = {role: list(columns) for role, columns in first.roles.items()}
    for layout in layouts[1:]:
        for role, columns in layout.roles.items():
            roles[role] = list(dict.fromkeys([*roles.get(role, ()), *columns]))
    complete = first.has(*MONEY) and all(map(first.has, ("item", "quantity", "order_id")))
    if not complete and not first.till.spills:
        roles["other"] = first.unassigned
    wanted = sorted({column for columns in roles.values() for column in columns} or {0})

    def cells(layout: Layout) -> dict[int, Chunks]:
        with readable(layout.sheet.place):
            return layout.sheet.load(layout.header, None if first.till.spills else wanted)

    chunks: dict[int, Chunks] = {}
    origins, rows = [], 0
    for layout in layouts:
        loaded = cells(layout)
        size = sum(map(len, loaded[wanted[0]]))
        origins.append(Origin(layout.sheet.place, rows, layout.sheet.first_row + layout.header + 1))
        for column, parts in loaded.items():
            chunks.setdefault(column, []).extend(parts)
        rows += size
        del loaded
    if first.till.spills:
        roles["spill"] = [column for column in chunks if column > roles["item"][0]]

    def build(index: int) -> Column:
        header = first.headers[index] if index < len(first.headers) else ""
        # Nearly every order has a time of its own, so merging times would only be slow.
        column = Column.of_chunks(
            header, chunks.pop(index), index not in roles.get("timestamp", ())
        )
        pa.default_memory_pool().release_unused()
        return column

    with ThreadPoolExecutor(2) as pool:
        needed = sorted({index for indices in roles.values() for index in indices})
        built = dict(zip(needed, pool.map(build, needed), strict=True))
    filled = {
        role: tuple(built[c] for c in cs if built[c].codes.any()) for role, cs in roles.items()
    }
    table = Table(
        tuple(origins),
        np.arange(rows, dtype=np.int32),
        {role: columns for role, columns in filled.items() if columns},
        first.told,
        first.sheet.typed,
        first.sheet.separator,
        hints.dates,
        hints.decimal,
    )
    for used in table.every(*(role for role in table.columns if role != "other")):
        _refuse_long_cells(table, used)
    return table


def _refuse_long_cells(table: Table, column: Column) -> None:
    table.refuse(
        column.rows_with(np.asarray(pc.binary_length(column.values)) > limits.CELL),
        lambda _: (
            f'the cell under "{column.header}" is longer than the limit of '
            f"{limits.CELL:,} bytes. Shorten it."
        ),
    )


def one_column_each(table: Table) -> Table:
    """Refuses two different columns with an equal claim to the item, the quantity or the money."""
    for role in ("item", "quantity", *MONEY, *MEASURES):
        for first, other in pairwise(table.every(role)):
            if not first.values.take(first.codes).equals(other.values.take(other.codes)):
                raise InputError(
                    f'{table.place}: both "{first.header}" and "{other.header}" could be the '
                    f"{role.replace('_', ' ')}, and they differ. Delete or rename one, or choose "
                    f'with --column "{"amount" if role == "total" else role}={first.header}".'
                )
    single = {r: cs[0] for r, cs in table.columns.items() if r not in {*SEVERAL, "other", "spill"}}
    return table.having(**single)
