"""Nothing typed is dropped: a filled column is used, is remarks, or is asked about."""

from forecast.names import listed
from forecast.read.cells.table import Column, Table
from forecast.read.roles import GROUPS, MEASURES, MONEY, REMARKS, plain
from forecast.records.basics import InputError

COLUMNS = {
    "plan": ("setting", "value", "low", "high", "city"),
    "events": ("timestamp", "until", "name", "outlet"),
    "aliases": ("alias", "item", "city"),
    "mix": ("item", "variant", *GROUPS, *MEASURES, *MONEY, "cost", "replaces", "city", "item_code"),
}
SHOWN = {
    "mix": ("item", "share", "count", "ratio", "new share"),
    "events": ("date", "until", "name", "outlet"),
}
PROSE = 3  # words in a usual cell, from which a column is remarks whatever it is called


def refuse_unused(table: Table, kind: str) -> None:
    used = table.every(*COLUMNS[kind])
    for column in table.every(*table.columns):
        if column not in used and not column.blank.all() and not _is_remarks(column, table):
            raise InputError(
                f'{table.address}: the column "{column.header}" is filled in, but means nothing in '
                f"this table, whose columns are {listed(SHOWN.get(kind, COLUMNS[kind]), 9)}. "
                'Rename it, move what it says into those columns, or head it "notes".'
            )


def _is_remarks(column: Column, table: Table) -> bool:
    texts = column.distinct()
    is_numbering = texts == [str(n + 1) for n in range(len(table))]
    is_prose = sum(len(text.split()) for text in texts) >= PROSE * len(texts)
    return is_numbering or is_prose or bool(REMARKS.search(plain(column.header)))
