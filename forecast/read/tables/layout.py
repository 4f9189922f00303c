"""Find a sheet's header, and the roles that it names."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from forecast.read import limits
from forecast.read.cells.dates import looks_like_dates
from forecast.read.files.sheet import Sheet
from forecast.read.overrides import Overrides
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
from forecast.read.tables.tills import Till, recognise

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
    settled: frozenset[str]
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


def lay_out(sheet: Sheet, overrides: Overrides, city: str = "") -> Layout:
    width = max(map(len, sheet.head))
    limits.refuse_over(width, limits.COLUMNS, "columns", sheet.address, "Delete those not needed.")
    header, _ = find_header(sheet.head, [*overrides.columns.values(), city])
    headers = tuple(sheet.head[header])
    till = recognise(headers)
    ranked = candidates(headers, {**ROLES, **till.roles})
    named = next(filter(None, map(named_kind, sheet.names)), "")
    body = sheet.head[header + 1 :]

    def sample(column: int) -> list[str]:
        return [row[column] for row in body if column < len(row) and row[column]]

    roles = {role: _shortlist(role, columns, sample) for role, columns in ranked.items()}
    settled = {role for role in till.roles if role in roles}
    chosen = {} if "order_id" in roles or not city else _city_columns(headers, city, named, roles)
    by_city = bool(chosen)
    for role, wanted in overrides.columns.items():
        if not wanted:
            roles.pop(role, None)
        elif (column := header_index(headers, wanted)) is not None:
            chosen[role] = column
    if chosen.keys() & set(MONEY) and not by_city:
        roles = {role: columns for role, columns in roles.items() if role not in MONEY}
    if chosen.keys() & set(DISCOUNTS):
        roles = {role: columns for role, columns in roles.items() if role not in DISCOUNTS}
    roles = {role: [c for c in cs if c not in chosen.values()] for role, cs in roles.items()}
    roles = {role: cs for role, cs in roles.items() if cs} | {r: [c] for r, c in chosen.items()}

    layout = Layout(
        sheet, header, headers, roles, frozenset({*settled, *chosen}), till, named, by_city
    )
    if not named and "timestamp" not in roles and "timestamp" not in overrides.columns:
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
