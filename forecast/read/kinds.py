"""What a table is: a log, a menu or mix, a plan, aliases, or nothing of ours."""

import re

from forecast.model import InputError
from forecast.names import key
from forecast.read.cells import Column, Table
from forecast.read.clutter import without_totals
from forecast.read.guess import guess_roles
from forecast.read.log import LEFT_OUT
from forecast.read.numbers import looks_numeric
from forecast.read.roles import MEASURES, MONEY, is_personal
from forecast.read.tables import KINDS, Layout, named_kind, words

SETTINGS_ROLES = {
    "plan": ("setting", "value"),
    "aliases": ("alias", "item"),
    "columns": ("role", "header"),
}
GROUPS = ("category", "channel", "daypart")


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
                f"{layout.sheet.place}: this table needs a header row with the columns "
                f"{' and '.join(roles)}."
            )
    return ""


def is_our_output(layout: Layout) -> bool:
    return layout.headers == LEFT_OUT


def classify(table: Table, layout: Layout, priced: bool) -> tuple[Table, str]:
    """The table without its totals, and "log", the role that a menu or mix is by, or ""."""
    measured = any(role in table for role in MEASURES)
    sold = any(role in table for role in (*MONEY, "quantity"))
    anchored = "order_id" in table or "timestamp" in table
    named = layout.named in ("menu", "mix")
    if "item" not in table:
        listing = named or (
            not anchored and (measured or "price" in table or "unit_price" in table)
        )
        by = next((role for role in GROUPS if role in table), None)
        if "name" in table and listing and (sold or measured):
            table = table.having(item=table["name"])
        elif by and "order_id" not in table and (measured or (named and "quantity" in table)):
            return without_totals(table, by), by
        elif listing and (sold or measured) and len(labels := _unique_texts(table)) == 1:
            table.note(f'"{labels[0].header}" was taken as the item.')
            table = table.having(item=labels[0])
        elif sold or anchored or not any(map(_is_about_people, layout.headers)):
            table = guess_roles(table, priced)
    if "item" not in table:
        if sold or measured or _looks_like_sales(table, layout):
            raise InputError(_no_item(table, layout))
        return table, ""

    table = without_totals(table, "item")
    columns = table.every("item", "variant", "modifier", "city")
    once = len(table) <= 100_000 and len(table) == len(
        set(zip(*([key(text) for text in column.texts()] for column in columns), strict=True))
    )
    transactions = "quantity" in table or "amount" in table or "total" in table or not once
    if "order_id" in table:
        is_log = transactions or "timestamp" in table or not named
    elif layout.named == "mix" or (measured and "quantity" not in table):
        is_log = False
    elif named:
        is_log = (
            "timestamp" in table
            and not once
            and any(r in table for r in ("quantity", "amount", "total"))
        )
    else:
        is_log = anchored or not once
    if is_log:
        return guess_roles(table, priced), "log"
    if not (sold or measured or "cost" in table or "category" in table):
        if named and not layout.has(*MONEY, *MEASURES, "cost"):
            raise InputError(_nothing_said(table, layout))
        return table, ""
    if "modifier" in table and (plain := table["modifier"].blank).any():
        table = table.leave_out(~plain, "modifier, already in its item")
    return table, "item"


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
            f"{table.place}: no header row was found. Add a first row that names the columns, "
            "such as order_id, item, quantity, amount."
        )
    return (
        f"{table.place}: no column says which item each row is about. Export the till's item-level "
        'report, or name the column with --column "item=HEADER". If the table is not meant to be '
        "read, move it elsewhere."
    )


def _nothing_said(table: Table, layout: Layout) -> str:
    wanted = "price" if layout.named == "menu" else "share, count or ratio"
    return (
        f"{table.place}: no column gives the {wanted}. Rename it, or name it with "
        f'--column "{wanted.split(",")[0]}=HEADER". If there is a column for each city, put the '
        "table in the data folder and call the city by its name."
    )
