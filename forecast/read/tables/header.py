"""The row, or the two rows, that name a sheet's columns."""

import re
from collections.abc import Iterable
from itertools import compress, zip_longest

from forecast.read.cells.dates import looks_like_dates
from forecast.read.cells.day_names import month_named
from forecast.read.files.sheet import HEAD, Sheet
from forecast.read.roles import CLEAR, find_header, roles_of
from forecast.records.basics import InputError

TITLES = 20  # rows that may stand above a header of months
PERIODS = 3  # columns, from which a row of months is a header
FIGURE = re.compile(r"\d{1,3}([.,]\d\d?)?")  # that cannot be a year, a month or a day
NUMBER_OR_DATE = re.compile(r"(\W{0,2}|Rs\.? ?)\d[\d.,:/ -]*\W{0,2}")


def header_of(sheet: Sheet, wanted: list[str], named: bool) -> tuple[int, tuple[str, ...]]:
    """The header's last row, and its names. With no header, the row is -1."""
    head = sheet.head
    row, score = find_header(head, wanted)
    rows = [row] if score >= CLEAR else range(min(TITLES, len(head)))
    if not named and (periods := _row_of_periods(sheet, rows)):
        return periods

    def figures(number: int) -> list[bool]:
        cells = head[number] if 0 <= number < len(head) else []
        return [bool(NUMBER_OR_DATE.fullmatch(cell)) for cell in cells]

    filled = [number for number, cells in enumerate(head) if sum(map(bool, cells)) > 1]
    if len(head) >= HEAD and not filled and not named:
        raise InputError(
            f"{sheet.address}: no header was found in the first {HEAD} rows. Delete the rows "
            "above it."
        )
    if not named and len(filled) > 1 and all(sum(figures(n)) >= 2 for n in filled[:5]):
        first = head[filled[0]]
        if not any(map(roles_of, first)) and not looks_like_dates(first[1:4], months=True):
            return filled[0] - 1, tuple(f"column {n + 1}" for n in range(max(map(len, head))))
    names = head[row]
    below = head[row + 1] if row + 1 < len(head) else []
    under = [cell for cell in compress(below, figures(row + 2)) if cell]
    say_more = all(roles_of(cell) or cell[0] in "([" for cell in under)
    if under and say_more and below != names and not any(figures(row + 1)):
        return row + 1, _stacked(names, below)
    above = head[row - 1] if row and row - 1 in filled and not any(figures(row - 1)) else []
    alone = [top for top, name in zip(above, names, strict=False) if top and not name]
    if alone and all(map(roles_of, alone)):
        return row, _stacked(above, names)
    return row, tuple(names)


def _stacked(above: list[str], below: list[str]) -> tuple[str, ...]:
    """A header on two rows: each name is whichever of the two, or both, says most."""
    pairs = zip_longest(above, below, fillvalue="")
    spellings = ((f"{top} {under}".strip(), under, top) for top, under in pairs)
    return tuple(next((name for name in names if roles_of(name)), names[0]) for names in spellings)


def _row_of_periods(sheet: Sheet, rows: Iterable[int]) -> tuple[int, tuple[str, ...]] | None:
    """The first of these rows that names a month or a day for most of the columns."""
    enough = max(PERIODS, (max(sum(map(bool, cells)) for cells in sheet.head) + 1) / 2)
    for row in rows:
        cells = sheet.head[row]
        filled = [cell for cell in cells if cell]
        if len(filled) < enough:
            continue
        if len({month_named(cell) for cell in filled} - {None}) >= enough:
            return row, _with_years(cells, sheet, row)
        numbered = {
            cell for cell in filled if re.search(r"\d", cell) and not FIGURE.fullmatch(cell)
        }
        if len(numbered) < enough:
            continue
        if sum(looks_like_dates([cell], months=True) for cell in numbered) >= enough:
            return row, tuple(cells)
    return None


def _with_years(cells: list[str], sheet: Sheet, row: int) -> tuple[str, ...]:
    """Months with no year take the title's, as in "Budget 2027" or "FY 2026-27"."""
    if any("year" in roles_of(cell) for cell in cells):
        return tuple(cells)
    title = " ".join([*sheet.names, *(cell for above in sheet.head[:row] for cell in above)])
    years = sorted({int(year) for year in re.findall(r"(?<![\d/-])20\d\d(?!\d)", title)})
    months = [month for cell in cells if (month := month_named(cell))]
    wraps = months != sorted(months)
    is_span = len(years) == 2 or re.search(r"20\d\d ?[-–/] ?\d\d(?![\d/-])", title)
    if not years or years[-1] - years[0] > wraps or (wraps and not is_span):
        raise InputError(
            f"{sheet.address}, row {row + sheet.first_row}: the months have no year, and the title "
            "does not settle it. Write them like Apr 2027."
        )
    year, latest, names = years[0], 0, []
    for cell in cells:
        if month := month_named(cell):
            year, latest = year + (month <= latest), month
        names.append(f"{cell} {year}" if month else cell)
    return tuple(names)
