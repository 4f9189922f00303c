"""What a table is: a log, a menu or mix, a plan, aliases, or nothing of ours."""

import re

from forecast.model import LEFT_OUT, InputError
from forecast.names import key
from forecast.read import limits
from forecast.read.cells.numbers import looks_numeric
from forecast.read.cells.table import Column, Table
from forecast.read.roles import GROUPS, MEASURES, MONEY, is_personal
from forecast.read.tables.clutter import without_totals
from forecast.read.tables.guess import guess_roles
from forecast.read.tables.layout import KINDS, Layout, named_kind, words

SETTINGS_ROLES = {
    "plan": ("setting", "value"),
    "aliases": ("alias", "item"),
    "columns": ("role", "header"),
}


def settings_kind(layout: Layout) -> str:
    """ "plan", "aliases" or "columns", or "" for any other table."""
    if layout.has("order_id"):
        return ""
    for kind, roles in SETTINGS_ROLES.items():
        fits = all(map(layout.has, roles))
        if fits and (layout.named == kind or not layout.has("name", "timestamp")):
            return kind
        if layout.named == kind and set(words(layout.sheet.names[0])) <= KINDS[kind]:
            raise InputError(
                f"{layout.sheet.address}: this table needs a header row with the columns "
                f"{' and '.join(roles)}."
            )
    return ""


def why_skipped(layout: Layout) -> str:
    """The reason, if its header alone shows that a table is not to be applied."""
    about_staff = any(map(is_personal, layout.headers)) or layout.has("role")
    if layout.headers == LEFT_OUT:
        return "it lists left-out rows"
    if (
        about_staff
        and layout.has("name")
        and not (layout.named or layout.anchored or layout.has("item", "quantity"))
    ):
        return "it is a list of people"
    return layout.till.skipped


def classify(table: Table, layout: Layout, priced: bool) -> tuple[Table, Table, str]:
    """The table, its totals, and "log", the role that a menu or mix is by, or ""."""
    named = layout.named in ("menu", "mix")
    if "item" not in table and "order_id" not in table:
        by = next((role for role in GROUPS if role in table), "")
        counted = table.every(*MEASURES, *["quantity"] * named)
        if by and counted and "name" not in table:
            return *without_totals(table, by), by
    if "item" not in table:
        table = _find_item(table, layout, priced)
    if "item" not in table:
        if table.every(*MONEY, *MEASURES, "quantity") or _looks_like_sales(table, layout):
            raise InputError(_no_item(table, layout))
        return table, table, ""

    table, totals = without_totals(table, "item")
    if _is_log(table, layout):
        return guess_roles(table, priced), totals, "log"
    if not table.every(*MONEY, *MEASURES, "quantity", "cost", "category", "replaces"):
        if named and not layout.has(*MONEY, *MEASURES, "cost"):
            raise InputError(_nothing_said(table, layout))
        return table, totals, ""
    if layout.named == "menu" and not table.every("amount", "total", "gross"):
        table = table.having(quantity=None)  # on a menu, it is a portion or the stock
    if "modifier" in table and (plain := table["modifier"].blank).any():
        table = table.leave_out(~plain, "modifier, already in its item")
    return table, totals, "item"


def _find_item(table: Table, layout: Layout, priced: bool) -> Table:
    figures = table.every(*MONEY, *MEASURES, "quantity")
    listing = not layout.anchored and table.every(*MEASURES, "price", "unit_price")
    if figures and (listing or layout.named in ("menu", "mix")):
        if "name" in table:
            return table.having(item=table["name"])
        if len(labels := _unique_texts(table)) == 1:
            table = table.noting(f'"{labels[0].header}" was taken as the item.')
            return table.having(item=labels[0])
    if figures or layout.anchored or not any(map(_is_about_people, layout.headers)):
        return guess_roles(table, priced)
    return table


def _is_log(table: Table, layout: Layout) -> bool:
    sales, dated = bool(table.every("quantity", "amount", "total")), "timestamp" in table
    named = layout.named in ("menu", "mix")
    if "order_id" in table:  # a menu's "Order" may be only its sequence
        return sales or dated or not named or not _lists_items(table)
    if layout.named == "mix" or (table.every(*MEASURES) and "quantity" not in table):
        return False
    if named:
        return sales and dated and not _lists_items(table)
    return dated or not _lists_items(table)


def _lists_items(table: Table) -> bool:
    """One row for each item; or nearly, since a price list may have an item twice by mistake."""
    if len(table) > 2 * limits.ITEMS:
        return False
    columns = table.every("item", "variant", "modifier", "category", "city")
    distinct = len(set(zip(*(map(key, column.texts()) for column in columns), strict=True)))
    lenient = len(table) >= 20 or not table.every("quantity", "amount", "total", "order_id")
    return distinct >= len(table) * (0.75 if lenient else 1)


def _unique_texts(table: Table) -> list[Column]:
    texts = [column for column in table.every("other") if not looks_numeric(column)]
    return [column for column in texts if len(column.distinct()) >= 0.9 * len(table)]


def _is_about_people(header: str) -> bool:
    return is_personal(header) or key(header) == "name"


def _is_headless(layout: Layout) -> bool:
    rows = [row for row in layout.sheet.head if sum(map(bool, row)) > 1]
    figures = [
        sum(bool(re.fullmatch(r"\D{0,3}[\d.,]+\W{0,2}", cell)) for cell in row) for row in rows
    ]
    return len(rows) > 1 and min(figures) >= 2 - bool(layout.named)


def _looks_like_sales(table: Table, layout: Layout) -> bool:
    own_name = named_kind(layout.sheet.names[0]) in ("menu", "mix")
    numeric = [column for column in table.every("other") if looks_numeric(column)]
    priced = any(column.matches(r"[₹$£€]|[0-9][.,][0-9]{2}$").any() for column in numeric)
    about_people = any(map(_is_about_people, layout.headers)) and not layout.has("order_id")
    return _is_headless(layout) or (own_name and bool(numeric)) or (priced and not about_people)


def _no_item(table: Table, layout: Layout) -> str:
    if _is_headless(layout):
        return (
            f"{table.address}: no header row was found. Add a first row that names the columns, "
            "such as order_id, item, quantity, amount."
        )
    return (
        f"{table.address}: no column says which item each row is about. Export the till's "
        f"item-level "
        'report, or name the column with --column "item=HEADER". If the table is not meant to be '
        "read, move it elsewhere."
    )


def _nothing_said(table: Table, layout: Layout) -> str:
    wanted = "price" if layout.named == "menu" else "share, count or ratio"
    return (
        f"{table.address}: no column gives the {wanted}. Rename it, or name it with "
        f'--column "{wanted.split(",")[0]}=HEADER". If there is a column for each city, put the '
        "table in the data folder and call the city by its name."
    )
