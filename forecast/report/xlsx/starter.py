"""The workbook that `init` writes: a new city, filled in from the source. This is format 1."""

from pathlib import Path

import numpy as np
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from forecast.names import key, squash
from forecast.report.pages.blocks import Cell, Grid, Page, Text
from forecast.report.saving import save
from forecast.report.xlsx.workbook import Book
from forecast.settings import DAYPARTS, SETTINGS, rule
from forecast.source.source import Source
from forecast.target.splits import channels, dayparts

FIRST_ROW = 4  # below the title, the guidance and the header
SPARE_ROWS = 200  # for new items


def write_starter(path: Path, name: str, source: Source) -> None:
    name = name[:1].upper() + name[1:]
    order = np.argsort(-source.items.sold, kind="stable")
    settings = [setting for setting in SETTINGS if not setting.endswith("_from")]
    settings += [f"commission_{squash(c)}" for c in _names(source)] * (len(_names(source)) > 1)
    splits = _splits(source)
    settings += [f"{part}_from" for part in DAYPARTS] * any(p.name == "mix-daypart" for p in splits)
    pages = [
        _plan(name, source, settings),
        _menu(name, source, order),
        _mix(name, source, order),
        *splits,
    ]
    written = Book(pages, source.city.currency, "forecast-city format 1")
    book = written.sheets

    last = FIRST_ROW + len(order) + SPARE_ROWS
    _validate(
        book["menu"], f"B{FIRST_ROW}:B{last} D{FIRST_ROW}:D{last}", 0, 1e12, "a number, 0 or more"
    )
    _validate(
        book["mix"], f"B{FIRST_ROW}:B{last} D{FIRST_ROW}:D{last}", 0, 1, "a share from 0% to 100%"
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
        _validate(book["plan"], f"B{row}:D{row}", least, most, wanted)
    book["plan"].column_dimensions["E"].width = 75
    save(path, written.content(), lambda _: False, "already exists, and `init` never overwrites.")


def _names(source: Source) -> tuple[str, ...]:
    return log.channel.names if (log := source.city.log) and log.channel else ()


def _plan(name: str, source: Source, settings: list[str]) -> Page:
    own = {"items_per_order": source.items_per_order, "orders_per_day": source.orders_per_day}
    rows = []
    for setting in settings:
        money = setting in ("fixed_costs", "opening_cost")
        kind = "share" if rule(setting).percent else "sum" if money else "number"
        meaning = (
            rule(setting).meaning
            if setting in SETTINGS
            else "A percentage of this channel's net sales."
        )
        meaning += f" {source.name} has {value:,.1f}." if (value := own.get(setting)) else ""
        rows.append([setting, *[Cell(kind=kind, input=True)] * 3, meaning])
    columns = [
        ("setting", "text"),
        *((h, "number") for h in ("value", "low", "high")),
        ("meaning", "text"),
    ]
    guide = (
        "Fill in what you know. Monthly revenue needs orders_per_day; break-even needs fixed_costs "
        "and food_cost. Where you are unsure, add a low and a high that you are 90% sure of."
    )
    return Page("plan", [Text(f"{name}: the plan", "title"), Text(guide), Grid(columns, rows)])


def _menu(name: str, source: Source, order: np.ndarray) -> Page:
    currency = f" ({source.city.currency})" if source.city.currency else ""
    rows = []
    for i in order:
        listed = source.city.menu.get(key(source.items.names[i]))
        price, cost = (
            Cell(source.price_today[i], input=True),
            Cell(listed and listed.cost, input=True),
        )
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
        "or a "
        "new share, and say what it replaces: an item, a category, or nothing. Fill in share only "
        "if "
        "you know the whole mix, adding up to 100%."
    )
    return Page(
        "mix", [Text(f"{name}: what people order", "title"), Text(guide), Grid(columns, rows)]
    )


def _splits(source: Source) -> list[Page]:
    groups = {}
    if len(_names(source)) > 1:
        groups["channel"] = channels(source, source.city, "")
    if (log := source.city.log) and log.has_hours:
        groups["daypart"] = dayparts(source, source.city, "")
    pages = []
    for by, (codes, names, _) in groups.items():
        shares = np.bincount(codes, minlength=len(names)) / len(codes)
        rows = [[name, Cell(input=True), share] for name, share in zip(names, shares, strict=True)]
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
