"""Sizes past which a file is refused. Each is well above a large chain's year."""

from forecast.records.basics import InputError

ROWS = 200_000_000  # in one file
COLUMNS = 1_000
ITEMS = 50_000  # the engine packs an item's number into 16 bits
CELL = 10_000  # bytes, in a column that is used
TEXT_BYTES = 30 * 10**9  # a CSV, unpacked: it is streamed
WORKBOOK_BYTES = 2 * 10**9  # a workbook, unpacked: it is held whole
WORKBOOK_CELLS = 200_000_000  # in the rectangle that a sheet uses
PERIODS = 30_000_000  # days × outlets
FILES = 20_000  # in one zip


def refuse_over(size: int, limit: int, what: str, address: str, remedy: str) -> None:
    if size > limit:
        raise InputError(f"{address}: more than the limit of {limit:,} {what}. {remedy}")
