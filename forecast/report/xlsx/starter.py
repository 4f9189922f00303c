"""The workbook that `init` writes: a new city, filled in from the source. This is format 1."""

from pathlib import Path

import numpy as np
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from forecast.names import key, squash
from forecast.order_model.source.source import Source
from forecast.order_model.target.splits import channels, daypart_hours, dayparts
from forecast.report.pages.blocks import Cell, Grid, Page, Text
from forecast.report.saving import save
from forecast.report.xlsx.workbook import Book
from forecast.settings import DAYPARTS, SETTINGS, rule

FIRST_ROW = 4  # below the title, the guidance and the header
SPARE_ROWS = 200  # for new items
FIRST = (
    "opening_date",
    "fixed_costs",
    "food_cost",
    "opening_cost",
    "orders_per_day",
    "price_change",
    "deposit",
    "loan",
    "interest_rate",
    "loan_months",
    "grace_months",
    "tax_rate",
)
TRIED = ("price_change", "orders_per_day", "fixed_costs", "opening_cost", "opening_date")


def write_starter(path: Path, name: str, source: Source) -> None:
    name = name[:1].upper() + name[1:]
    order = np.argsort(-source.items.sold, kind="stable")
    rest = [
        setting for setting in SETTINGS if setting not in FIRST and not setting.endswith("_from")
    ]
    settings = [*FIRST, *rest, *(f"commission_{squash(c)}" for c in _names(source))]
    splits = _splits(source)
    if any(page.name == "mix-daypart" for page in splits):
        settings += [f"{part}_from" for part in DAYPARTS]
    by_item = (
        [_menu(name, source, order), _mix(name, source, order)] if source.items.itemised else []
    )
    pages = [_plan(name, source, settings), _sites(name, source), _scenarios(), *by_item, *splits]
    written = Book(pages, source.city.currency, "forecast-city format 1")
    book = written.sheets

    last = FIRST_ROW + len(order) + SPARE_ROWS
    if by_item:
        _validate(
            book["menu"],
            f"B{FIRST_ROW}:B{last} D{FIRST_ROW}:D{last}",
            0,
            1e12,
            "a number, 0 or more",
        )
        _validate(
            book["mix"],
            f"B{FIRST_ROW}:B{last} D{FIRST_ROW}:D{last}",
            0,
            1,
            "a share from 0% to 100%",
        )
        _validate(
            book["mix"], f"C{FIRST_ROW}:C{last}", 0, 1e6, "a ratio: 2 is twice as often, 0 is never"
        )
    for page in splits:
        _validate(book[page.name], f"B{FIRST_ROW}:B{last}", 0, 1, "a share from 0% to 100%")
    for row, setting in enumerate(settings, FIRST_ROW):
        least, most = rule(setting).least, min(rule(setting).most, 1e12)
        wanted = (
            "a percentage" if rule(setting).percent else f"a number from {least:g} to {most:,.0f}"
        )
        if rule(setting).kind == "number":
            _validate(book["plan"], f"B{row}:D{row}", least, most, wanted)
    book["plan"].column_dimensions["E"].width = 75
    save(path, written.content(), lambda _: False, "already exists, and `init` never overwrites.")


def _names(source: Source) -> tuple[str, ...]:
    """The source's channels. Delivery can be planned even where they are not recorded."""
    recorded = log.channel.names if (log := source.city.log) and log.channel else ()
    return recorded if len(recorded) > 1 else ("Delivery",)


def _input(setting: str) -> Cell:
    own = rule(setting)
    number = "share" if own.percent else "sum" if own.money else "number"
    return Cell(kind={"date": "day", "text": "text"}.get(own.kind, number), input=True)


def _sites(name: str, source: Source) -> Page:
    facts = {
        fact: isinstance(value, str)
        for site in source.city.sites
        for fact, value in site.facts.items()
    }
    columns = [
        ("outlet", "text"),
        ("opened", "day"),
        *((f, "text" if words else "number") for f, words in facts.items()),
    ]
    rows = [
        [Cell(name if first and not n else None, input=True) for n in range(len(columns))]
        for first in (True, False, False)
    ]
    guide = (
        "Optional. One row for each outlet that will open, with the same facts as in the source's "
        "own sites table. To choose between sites, give each a workbook and repeat --to."
    )
    return Page("sites", [Text(f"{name}: the sites", "title"), Text(guide), Grid(columns, rows)])


def _scenarios() -> Page:
    columns = [("setting", "text"), *((f"Scenario {letter}", "number") for letter in "ABC")]
    guide = (
        "Optional. Each column is an alternative to the plan, and a blank keeps the plan's value. "
        "Rename the columns, and add any other setting as a row."
    )
    grid = Grid(columns, [[setting, *[_input(setting)] * 3] for setting in TRIED])
    return Page("scenarios", [Text("Alternatives to compare", "title"), Text(guide), grid])


def _plan(name: str, source: Source, settings: list[str]) -> Page:
    own = {
        "items_per_order": source.items.itemised and source.items_per_order,
        "orders_per_day": source.orders_per_day,
    }
    rows = []
    for setting in settings:
        meaning = (
            rule(setting).meaning
            if setting in SETTINGS
            else "A percentage of this channel's net sales."
        )
        meaning += f" {source.name} has {value:,.1f}." if (value := own.get(setting)) else ""
        ranged = rule(setting).kind == "number" and not rule(setting).exact
        rows.append([setting, _input(setting), *[_input(setting) if ranged else None] * 2, meaning])
    columns = [
        ("setting", "text"),
        *((h, "number") for h in ("value", "low", "high")),
        ("meaning", "text"),
    ]
    guide = (
        "Fill in what you know: the first four give profit and cash. For a cost of its own, add a "
        "row such "
        "as cost_rent. Where you are unsure, add a low and a high that you are 90% sure of."
    )
    return Page("plan", [Text(f"{name}: the plan", "title"), Text(guide), Grid(columns, rows)])


def _menu(name: str, source: Source, order: np.ndarray) -> Page:
    currency = f" ({source.city.currency})" if source.city.currency else ""
    rows = []
    for i in order:
        listed = source.city.menu.get(key(source.items.names[i]))
        price = Cell(source.menu_prices[i], input=True)
        cost = Cell(listed and listed.cost, input=True)
        rows.append([source.items.names[i], price, source.items.categories[i] or None, cost])
    columns = [
        ("item", "text"),
        (f"price{currency}", "money"),
        ("category", "text"),
        ("cost", "money"),
    ]
    guide = (
        f"These are {source.name}'s prices today. Change those that will differ. Add a new item at "
        "the bottom, here and on the mix sheet. Cost is what one unit costs you to make, and is "
        "optional."
    )
    return Page("menu", [Text(f"{name}: the menu", "title"), Text(guide), Grid(columns, rows)])


def _mix(name: str, source: Source, order: np.ndarray) -> Page:
    blank = Cell(input=True)
    rows = [
        [
            source.items.names[i],
            blank,
            blank,
            blank,
            Cell(kind="text", input=True),
            source.items.shares[i],
        ]
        for i in order
    ]
    columns = [
        ("item", "text"),
        ("share", "fine share"),
        ("ratio", "number"),
        ("new share", "fine share"),
        ("replaces", "text"),
        ("in the source", "fine share"),
    ]
    guide = (
        "Optional. To change a few items, give each a ratio (2 is twice as often, 0 is withdrawn) "
        "or a new share, and say what it replaces: an item, a category, or nothing. Fill in share "
        "only if you know the whole mix, adding up to 100%."
    )
    return Page(
        "mix", [Text(f"{name}: what people order", "title"), Text(guide), Grid(columns, rows)]
    )


def _splits(source: Source) -> list[Page]:
    groups = {}
    if len(_names(source)) > 1 and source.orders:
        groups["channel"] = channels(source)
    if source.orders and source.orders.log.has_hours:
        groups["daypart"] = dayparts(source, daypart_hours(source, source.city)), list(DAYPARTS)
    shares: dict[str, dict[str, float | None]] = {"channel": dict.fromkeys(_names(source))}
    for by, (codes, names) in groups.items():
        shares[by] = dict(
            zip(names, np.bincount(codes, minlength=len(names)) / len(codes), strict=True)
        )
    pages = []
    for by, own in shares.items():
        rows = [[name, Cell(input=True), share] for name, share in own.items()]
        guide = (
            f"Optional. Give the share of orders for any {by} that you know, and the others share "
            "the rest."
        )
        grid = Grid([(by, "text"), ("share", "share"), ("in the source", "share")], rows)
        pages.append(Page(f"mix-{by}", [Text(f"Orders by {by}", "title"), Text(guide), grid]))
    return pages


def _validate(sheet: Worksheet, cells: str, least: float, most: float, wanted: str) -> None:
    sheet.add_data_validation(
        DataValidation(
            "decimal",
            f"{least:g}",
            f"{most:.0f}",
            operator="between",
            sqref=cells,
            allow_blank=True,
            showErrorMessage=True,
            errorTitle="Not a valid value",
            error=f"Enter {wanted}.",
        )
    )
