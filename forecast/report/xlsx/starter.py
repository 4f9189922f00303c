"""The workbook that `init` writes: a new city, filled in from the source. This is format 1."""

from pathlib import Path

import numpy as np
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from forecast.names import key, squash
from forecast.order_model.source.source import Source
from forecast.order_model.target.splits import channels, daypart_hours, dayparts
from forecast.report.pages.blocks import (
    Cell,
    Grid,
    Parts,
    pages,
    title,
)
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
BLANK = Cell(input=True)
MEANING_WIDTH = 75  # characters
LARGEST = 1e12  # that a cell accepts
A_SHARE = (0, 1, "a share from 0% to 100%")
BY_ITEM = {  # by sheet and columns: the least, the most, and what is wanted
    ("menu", "BD"): (0, LARGEST, "a number, 0 or more"),
    ("mix", "BD"): A_SHARE,
    ("mix", "C"): (0, 1e6, "a ratio: 2 is twice as often, 0 is never"),
}


def write_starter(path: Path, name: str, source: Source) -> None:
    name, order = name[:1].upper() + name[1:], np.argsort(-source.items.sold, kind="stable")
    rest = (own for own in SETTINGS if own not in FIRST and not own.endswith("_from"))
    settings = [*FIRST, *rest, *(f"commission_{squash(c)}" for c in _names(source))]
    splits = _splits(source)
    if "mix-daypart" in splits:
        settings += [f"{part}_from" for part in DAYPARTS]
    contents = {"plan": _plan(name, source, settings), "sites": _sites(name, source)}
    contents["scenarios"] = _scenarios()
    valid: dict[tuple[str, str], tuple[float, float, str]]
    valid = dict.fromkeys(((sheet, "B") for sheet in splits), A_SHARE)
    if source.items.itemised:
        contents |= {"menu": _menu(name, source, order), "mix": _mix(name, source, order)}
        valid |= BY_ITEM
    book = Book(pages({**contents, **splits}), source.city.currency, "forecast-city format 1")

    last = FIRST_ROW + len(order) + SPARE_ROWS
    for (sheet, columns), limits in valid.items():
        cells = " ".join(f"{column}{FIRST_ROW}:{column}{last}" for column in columns)
        _validate(book.sheets[sheet], cells, *limits)
    for row, own in enumerate(map(rule, settings), FIRST_ROW):
        least, most = own.least, min(own.most, LARGEST)
        wanted = "a percentage" if own.percent else f"a number from {least:g} to {most:,.0f}"
        if own.kind == "number":
            _validate(book.sheets["plan"], f"B{row}:D{row}", least, most, wanted)
    book.sheets["plan"].column_dimensions["E"].width = MEANING_WIDTH
    save(path, book.content(), lambda _: False, "already exists, and `init` never overwrites.")


def _names(source: Source) -> tuple[str, ...]:
    """The source's channels. Delivery can be planned even where they are not recorded."""
    recorded = log.channel.names if (log := source.city.log) and log.channel else ()
    return recorded if len(recorded) > 1 else ("Delivery",)


def _input(setting: str) -> Cell:
    own = rule(setting)
    number = "share" if own.percent else "sum" if own.money else "number"
    return Cell(kind={"date": "day", "text": "text"}.get(own.kind, number), input=True)


def _sites(name: str, source: Source) -> Parts:
    yield title(f"{name}: the sites")
    yield (
        "Optional. One row for each outlet that will open, with the same facts as in the source's "
        "own sites table. To choose between sites, give each a workbook and repeat --to."
    )
    facts = (pair for site in source.city.sites for pair in site.facts.items())
    kinds = {fact: "text" if isinstance(value, str) else "number" for fact, value in facts}
    columns = [("outlet", "text"), ("opened", "day"), *kinds.items()]
    rest = [BLANK] * (len(columns) - 1)
    yield Grid(columns, [[Cell(outlet, input=True), *rest] for outlet in (name, None, None)])


def _scenarios() -> Parts:
    yield title("Alternatives to compare")
    yield (
        "Optional. Each column is an alternative to the plan, and a blank keeps the plan's value. "
        "Rename the columns, and add any other setting as a row."
    )
    columns = [("setting", "text"), *((f"Scenario {letter}", "number") for letter in "ABC")]
    yield Grid(columns, [[setting, *[_input(setting)] * 3] for setting in TRIED])


def _plan(name: str, source: Source, settings: list[str]) -> Parts:
    yield title(f"{name}: the plan")
    yield (
        "Fill in what you know: the first four give profit and cash. For a cost of its own, add a "
        "row such as cost_rent. Where you are unsure, add a low and a high that you are 90% sure "
        "of."
    )
    own = {"orders_per_day": source.orders_per_day}
    if source.items.itemised:
        own["items_per_order"] = source.items_per_order
    rows = []
    for setting in settings:
        meaning = "A percentage of this channel's net sales."
        if setting in SETTINGS:
            meaning = rule(setting).meaning
        if value := own.get(setting):
            meaning += f" {source.name} has {value:,.1f}."
        end = (
            _input(setting) if rule(setting).kind == "number" and not rule(setting).exact else None
        )
        rows.append([setting, _input(setting), end, end, meaning])
    figures = ((header, "number") for header in ("value", "low", "high"))
    yield Grid([("setting", "text"), *figures, ("meaning", "text")], rows)


def _menu(name: str, source: Source, order: np.ndarray) -> Parts:
    yield title(f"{name}: the menu")
    yield (
        f"These are {source.name}'s prices today. Change those that will differ. Add a new item at "
        "the bottom, here and on the mix sheet. Cost is what one unit costs you to make, and is "
        "optional."
    )
    rows = []
    for i in order:
        listed = source.city.menu.get(key(source.items.names[i]))
        price = Cell(source.menu_prices[i], input=True)
        cost = Cell(listed and listed.cost, input=True)
        rows.append([source.items.names[i], price, source.items.categories[i] or None, cost])
    header = f"price ({source.city.currency})" if source.city.currency else "price"
    yield Grid([("item", "text"), (header, "money"), ("category", "text"), ("cost", "money")], rows)


def _mix(name: str, source: Source, order: np.ndarray) -> Parts:
    yield title(f"{name}: what people order")
    yield (
        "Optional. To change a few items, give each a ratio (2 is twice as often, 0 is withdrawn) "
        "or a new share, and say what it replaces: an item, a category, or nothing. Fill in share "
        "only if you know the whole mix, adding up to 100%."
    )
    inputs = {
        "share": "fine share",
        "ratio": "number",
        "new share": "fine share",
        "replaces": "text",
    }
    rows = [[source.items.names[i], *[BLANK] * len(inputs), source.items.shares[i]] for i in order]
    yield Grid([("item", "text"), *inputs.items(), ("in the source", "fine share")], rows)


def _splits(source: Source) -> dict[str, Parts]:
    def shares(codes: np.ndarray, names: list[str]) -> dict[str, float | None]:
        return dict(zip(names, np.bincount(codes, minlength=len(names)) / len(codes), strict=True))

    found = {"channel": dict.fromkeys(_names(source))}
    if len(_names(source)) > 1 and source.orders:
        found["channel"] = shares(*channels(source))
    if source.orders and source.orders.log.has_hours:
        hours = daypart_hours(source, source.city)
        found["daypart"] = shares(dayparts(source, hours), list(DAYPARTS))
    return {f"mix-{by}": _split(by, own) for by, own in found.items()}


def _split(by: str, shares: dict[str, float | None]) -> Parts:
    yield title(f"Orders by {by}")
    yield (
        f"Optional. Give the share of orders for any {by} that you know, and the others share "
        "the rest."
    )
    rows = [[name, BLANK, share] for name, share in shares.items()]
    yield Grid([(by, "text"), ("share", "share"), ("in the source", "share")], rows)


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
