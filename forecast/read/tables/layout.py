"""Find a sheet's header, and the roles that it names."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from forecast.read import limits
from forecast.read.cells.dates import looks_like_dates
from forecast.read.cells.day_names import month_named
from forecast.read.files.sheet import Sheet
from forecast.read.money_words import money_role
from forecast.read.overrides import Overrides
from forecast.read.roles import (
    DEDUCTIONS,
    DISCOUNTS,
    IRRELEVANT,
    MEASURES,
    MONEY,
    OWN_ROLES,
    ROLES,
    SEVERAL,
    candidates,
    is_personal,
    plain,
    roles_of,
)
from forecast.read.tables.header import header_of
from forecast.read.tills import GENERAL, Till, recognise

SAMPLE = 20  # filled cells, from which a column's kind is judged
# Words in a file's or sheet's name. An earlier kind wins: "menu mix" is a mix.
KINDS = {
    "columns": {"columns"},
    "aliases": {"aliases", "alias"},
    "mix": {"mix", "mixes", "pmix", "probabilities", "probability"},
    "menu": {"menu", "menus", "prices", "pricelist"},
    "plan": {"plan", "plans"},
    "scenarios": {"scenarios", "scenario"},
    "sites": {"sites"},
    "events": {"events"},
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
    ignored: frozenset[int] = frozenset()

    def has(self, *roles: str) -> bool:
        return any(role in self.roles for role in roles)

    @property
    def anchored(self) -> bool:
        """Whether its rows have orders or dates, as a log's do."""
        return self.has("order_id", "timestamp") and self.named not in OWN_ROLES

    @property
    def unassigned(self) -> list[int]:
        vague = ("name", "setting", "type", "daypart")  # "Name", "Type" or "Meal" may be the item
        taken = {c for role, cs in self.roles.items() for c in cs if role not in vague}
        free = [
            c for c, header in enumerate(self.headers) if header and c not in taken | self.ignored
        ]
        if self.named in OWN_ROLES:
            return [column for column in free if [column] not in self.roles.values()]
        return [
            c
            for c in free
            if not (is_personal(h := self.headers[c]) or IRRELEVANT.search(plain(h)))
            or self._may_be_money(c)
        ]

    def _may_be_money(self, column: int) -> bool:
        """Privacy decides what is shown, never what is checked: "Member Discount" is money."""
        body = self.sheet.head[self.header + 1 :]
        cells = [row[column] for row in body if column < len(row) and row[column]]
        figures = [cell for cell in cells if re.fullmatch(r"\D{0,4}[\d.,]{1,14}\D{0,4}", cell)]
        role = money_role(self.headers[column])
        if len(figures) < 0.8 * len(cells) or role == "":
            return False
        is_unnamed_money = is_personal(self.headers[column]) and any(
            re.search(r"[.,]\d\d?\b|^0$", c) for c in figures
        )
        return bool(role or is_unnamed_money)


def lay_out(sheet: Sheet, overrides: Overrides, city: str = "", as_sales: bool = False) -> Layout:
    width = max(map(len, sheet.head))
    limits.refuse_over(width, limits.COLUMNS, "columns", sheet.address, "Delete those not needed.")
    named = "" if as_sales else next(filter(None, map(named_kind, sheet.names)), "")
    header, headers = header_of(sheet, [*overrides.columns.values(), city], bool(named))
    if named in OWN_ROLES:  # its rows are words, which may look as much like headers
        own_rows = (
            n
            for n, row in enumerate(sheet.head[:header])
            if sum(map(bool, row)) > 1 and candidates(row, OWN_ROLES[named])
        )
        if (first := next(own_rows, None)) is not None and not candidates(
            headers, OWN_ROLES[named]
        ):
            header, headers = first, tuple(sheet.head[first])
    is_sales = any({"order_id", "quantity", "amount"} & set(roles_of(text)) for text in headers)
    if named in OWN_ROLES and not is_sales:
        own = {role: [found[0][1]] for role, found in candidates(headers, OWN_ROLES[named]).items()}
        return Layout(sheet, header, headers, own, frozenset(), GENERAL, named, False)
    named = "" if named in OWN_ROLES else named
    till = recognise(headers)
    ranked = _candidates(headers)
    body = sheet.head[header + 1 :]

    def sample(column: int) -> list[str]:
        cells = (row[column] for row in body if column < len(row))
        return list(islice((cell for cell in cells if cell and cell.casefold() != "null"), SAMPLE))

    roles = {role: _shortlist(role, columns, sample) for role, columns in ranked.items()}
    settled = {role for role in till.columns if role in roles or role == "item"}
    if till.check_sums:
        settled -= {*MONEY, *DEDUCTIONS}

    def named_as(role: str) -> list[int]:
        found = (header_index(headers, name) for name in overrides.headers(role))
        return [column for column in found if column is not None]

    ignored, wide = named_as("ignore"), named_as("outlet_sales")
    roles = {role: [c for c in columns if c not in ignored] for role, columns in roles.items()}
    of_city = {} if "order_id" in roles or not city else _city_columns(headers, city, named, roles)
    chosen, by_city = {role: [column] for role, column in of_city.items()}, bool(of_city)
    for role in overrides.columns.keys() - {"ignore", "outlet_sales"}:
        if not overrides.columns[role]:
            roles.pop(role, None)
            settled.add(role)
        elif columns := named_as(role):
            chosen[role] = columns
    if chosen.keys() & set(MONEY) and not by_city:
        roles = {role: columns for role, columns in roles.items() if role not in MONEY}
    if chosen.keys() & set(DISCOUNTS):
        roles = {role: columns for role, columns in roles.items() if role not in DISCOUNTS}
    taken = {column for columns in chosen.values() for column in columns}
    roles = {role: [c for c in cs if c not in taken] for role, cs in roles.items()}
    roles = {role: cs for role, cs in roles.items() if cs} | chosen
    if until := [c for c in roles.get("until", ()) if roles.get("timestamp", [c]) != [c]]:
        roles["timestamp"] = [c for c in roles["timestamp"] if c not in until]

    if wide:
        roles["outlet_sales"] = wide
    layout = Layout(
        sheet,
        header,
        headers,
        roles,
        frozenset({*settled, *chosen}),
        till,
        named,
        by_city,
        frozenset(ignored),
    )
    if roles.get("time") == roles.get("timestamp"):
        roles.pop("time", None)
    if not until:
        roles.pop("until", None)
    periods, years = roles.pop("month", []), roles.pop("year", [])
    if not named and "timestamp" not in roles and "timestamp" not in overrides.columns:
        other = [
            c for c in layout.unassigned if not re.search("modif|updat|expir", plain(headers[c]))
        ]
        candidates_ = (*periods, *roles.get("time", ()), *other)
        serials = [c for c in periods if re.fullmatch(r"(4\d{4})+", "".join(sample(c)))]
        dated = [c for c in candidates_ if looks_like_dates(sample(c), c in periods)]
        if dated := dated or serials:
            roles["timestamp"] = dated[:1]
        elif years and any(map(month_named, headers)):
            roles["year"] = years[:1]
        elif periods and years and not layout.has("item", "order_id"):
            roles |= {"timestamp": periods[:1], "year": years[:1]}
        clocks = (
            c
            for c in other
            if sample(c) and all(re.fullmatch(r"\d\d?:\d\d.{0,6}", t) for t in sample(c))
        )
        if dated and "time" not in roles:
            roles |= {"time": found[:1]} if (found := list(clocks)) else {}
    return replace(layout, ignored=layout.ignored | {*periods, *years})


@cache
def _candidates(headers: tuple[str, ...]) -> dict[str, list[tuple[int, int]]]:
    return candidates(headers, {**ROLES, **recognise(headers).roles})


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
    if role == "order_id":  # a spreadsheet may have rounded one, and left another whole
        ranked = [
            pair for pair in ranked if not any("e+" in t.lower() for t in sample(pair[1])[:5])
        ] or ranked
    filled = [rank for rank, column in ranked if sample(column)]
    if role == "timestamp" and filled:  # "Sold" may be when, or how many
        ranked = [(r, c) for r, c in ranked if any(len(text) > 3 for text in sample(c))]
        filled = [rank for rank, _ in ranked]
    if not filled or role in SEVERAL:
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
