"""Find a sheet's header, and the roles that it names."""

import re
from collections.abc import Callable, Sequence
from dataclasses import field, replace
from functools import cache
from itertools import islice

from forecast.frozen import frozen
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

MOST = 0.8  # of its cells are figures, in a column of money
SAMPLE = 20  # filled cells, from which a column's kind is judged
EXCEL_DATE, CLOCK = r"4\d{4}", r"\d\d?:\d\d.{0,6}"
A_COUNT = re.compile(r".{0,3}|\d{4}|\d{1,3},\d{3}")  # and so no date
NOT_OF_A_SALE = re.compile("modif|updat|expir")  # in the header of a date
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
    own = set(words(name))
    return next((kind for kind, signs in KINDS.items() if signs & own), "")


@frozen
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
    said: Overrides = field(default_factory=Overrides)

    def has(self, *roles: str) -> bool:
        return any(role in self.roles for role in roles)

    def sample(self, column: int) -> list[str]:
        """The column's first filled cells."""
        body = islice(self.sheet.head, self.header + 1, None)
        cells = (row[column] for row in body if column < len(row))
        return list(islice((cell for cell in cells if cell and cell.casefold() != "null"), SAMPLE))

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
        return [column for column in free if self._may_matter(column) or self._may_be_money(column)]

    def _may_matter(self, column: int) -> bool:
        header = self.headers[column]
        return not (is_personal(header) or IRRELEVANT.search(plain(header)))

    def _may_be_money(self, column: int) -> bool:
        """Privacy decides what is shown, never what is checked: "Member Discount" is money."""
        body = self.sheet.head[self.header + 1 :]
        cells = [row[column] for row in body if column < len(row) and row[column]]
        figures = [cell for cell in cells if re.fullmatch(r"\D{0,4}[\d.,]{1,14}\D{0,4}", cell)]
        role = money_role(self.headers[column])
        if len(figures) < MOST * len(cells) or role == "":
            return False
        has_cents = any(re.search(r"[.,]\d\d?\b|^0$", cell) for cell in figures)
        return bool(role or (has_cents and is_personal(self.headers[column])))


def lay_out_each(sheets: Sequence[Sheet], overrides: Overrides, city: str) -> list[Layout]:
    """Exports that share their head, and whose names say the same, are laid out once."""
    known: dict[tuple[int, str], Layout] = {}
    layouts = []
    for sheet in sheets:
        alike = id(sheet.head), _kind_named(sheet)
        if alike not in known:
            known[alike] = lay_out(sheet, overrides, city)
        layouts.append(replace(known[alike], sheet=sheet))
    return layouts


def _kind_named(sheet: Sheet) -> str:
    return next(filter(None, map(named_kind, sheet.names)), "")


def lay_out(sheet: Sheet, overrides: Overrides, city: str = "", as_sales: bool = False) -> Layout:
    width = max(map(len, sheet.head))
    limits.refuse_over(width, limits.COLUMNS, "columns", sheet.address, "Delete those not needed.")
    named = "" if as_sales else _kind_named(sheet)
    header, headers = header_of(sheet, [*overrides.columns.values(), city], bool(named))
    if named in OWN_ROLES:
        header, headers = _own_header(sheet, named, header, headers)
        if not any({"order_id", "quantity", "amount"} & set(roles_of(text)) for text in headers):
            fitting = candidates(headers, OWN_ROLES[named])
            own = {role: [ranked[0][1]] for role, ranked in fitting.items()}
            return Layout(sheet, header, headers, own, frozenset(), GENERAL, named, False)
        named = ""  # it is sales, whatever it is called
    bare = Layout(sheet, header, headers, {}, frozenset(), recognise(headers), named, False)
    return _with_dates(_as_said(_by_headers(bare), overrides, city), overrides)


def _own_header(
    sheet: Sheet, named: str, header: int, headers: tuple[str, ...]
) -> tuple[int, tuple[str, ...]]:
    """The rows of a plan or the like are words, which may look as much like headers."""
    if not candidates(headers, OWN_ROLES[named]):
        for number, row in enumerate(sheet.head[:header]):
            if sum(map(bool, row)) > 1 and candidates(row, OWN_ROLES[named]):
                return number, tuple(row)
    return header, headers


def _by_headers(layout: Layout) -> Layout:
    ranked = _candidates(layout.headers)
    roles = {role: _shortlist(role, columns, layout.sample) for role, columns in ranked.items()}
    settled = {role for role in layout.till.columns if role in roles or role == "item"}
    if layout.till.check_sums:
        settled -= {*MONEY, *DEDUCTIONS}
    return replace(layout, roles=roles, settled=frozenset(settled))


def _as_said(layout: Layout, overrides: Overrides, city: str) -> Layout:
    """The columns that the user names, and those that name the city, come before the rest."""

    def named_as(role: str) -> list[int]:
        found = (header_index(layout.headers, name) for name in overrides.headers(role))
        return [column for column in found if column is not None]

    ignored, settled = named_as("ignore"), set(layout.settled)
    roles = {role: [c for c in cs if c not in ignored] for role, cs in layout.roles.items()}
    of_city = {}
    if "order_id" not in roles:
        of_city = _city_columns(layout.headers, city, layout.named, roles)
    chosen = {role: [column] for role, column in of_city.items()}
    for role, header in overrides.columns.items():
        if role in ("ignore", "outlet_sales"):
            continue
        if not header:
            roles.pop(role, None)
            settled.add(role)
        elif columns := named_as(role):
            chosen[role] = columns
    if chosen.keys() & set(MONEY) and not of_city:
        roles = {role: columns for role, columns in roles.items() if role not in MONEY}
    if chosen.keys() & set(DISCOUNTS):
        roles = {role: columns for role, columns in roles.items() if role not in DISCOUNTS}
    taken = {column for columns in chosen.values() for column in columns}
    roles = {role: [c for c in cs if c not in taken] for role, cs in roles.items()}
    roles = {role: cs for role, cs in roles.items() if cs} | chosen
    if wide := named_as("outlet_sales"):
        roles["outlet_sales"] = wide
    return replace(
        layout,
        roles=roles,
        settled=frozenset({*settled, *chosen}),
        by_city=bool(of_city),
        ignored=frozenset(ignored),
        said=overrides,
    )


def _with_dates(layout: Layout, overrides: Overrides) -> Layout:
    """Each column of time gets one role. If no header names a date, the cells may show one."""
    roles = dict(layout.roles)
    if until := [c for c in roles.get("until", ()) if roles.get("timestamp", [c]) != [c]]:
        roles["timestamp"] = [c for c in roles["timestamp"] if c not in until]
    else:
        roles.pop("until", None)
    if roles.get("time") == roles.get("timestamp"):
        roles.pop("time", None)
    periods, years = roles.pop("month", []), roles.pop("year", [])
    layout = replace(layout, roles=roles)
    if not layout.named and "timestamp" not in roles and "timestamp" not in overrides.columns:
        roles = roles | _dates_by_cells(layout, periods, years)
    return replace(layout, roles=roles, ignored=layout.ignored | {*periods, *years})


def _dates_by_cells(layout: Layout, periods: list[int], years: list[int]) -> dict[str, list[int]]:
    def all_like(pattern: str, column: int) -> bool:
        cells = layout.sample(column)
        return bool(cells) and all(re.fullmatch(pattern, cell) for cell in cells)

    other = [c for c in layout.unassigned if not NOT_OF_A_SALE.search(plain(layout.headers[c]))]
    possible = (*periods, *layout.roles.get("time", ()), *other)
    dated = [c for c in possible if looks_like_dates(layout.sample(c), months=c in periods)]
    if dated := dated or [c for c in periods if all_like(EXCEL_DATE, c)]:
        clocks = [] if layout.has("time") else [c for c in other if all_like(CLOCK, c)]
        return {"timestamp": dated[:1], "time": clocks[:1]} if clocks else {"timestamp": dated[:1]}
    if years and any(map(month_named, layout.headers)):
        return {"year": years[:1]}
    if periods and years and not layout.has("item", "order_id"):
        return {"timestamp": periods[:1], "year": years[:1]}
    return {}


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
        whole = [(r, c) for r, c in ranked if "e+" not in " ".join(sample(c)[:5]).lower()]
        ranked = whole or ranked
    filled = [rank for rank, column in ranked if sample(column)]
    if role in ("timestamp", "until") and filled:  # "Sold" and "Till" may be dates or numbers
        ranked = [(r, c) for r, c in ranked if not all(map(A_COUNT.fullmatch, sample(c)))]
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
