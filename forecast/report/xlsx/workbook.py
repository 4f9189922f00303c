"""Pages become a workbook."""

import io
import re
from collections.abc import Sequence
from math import ceil
from tempfile import gettempdir
from textwrap import wrap
from typing import Any

import numpy as np
from lxml.etree import SerialisationError
from openpyxl import Workbook
from openpyxl.cell.cell import Cell as SheetCell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.pagebreak import Break
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from forecast import progress
from forecast.names import printable
from forecast.records.basics import InputError
from forecast.report.pages.blocks import DARK, NAVY, Cell, Chart, Grid, Page, Text
from forecast.report.pages.spelling import in_axis_units, spell
from forecast.report.xlsx import charts
from forecast.report.xlsx.cells import SheetCells, with_cells
from forecast.report.xlsx.formats import lakh_digits, number_format

# Size, bold, colour and fill.
TEXT_STYLES = {
    "title": (16, True, NAVY, None),
    "answer": (13, True, "000000", "E8F0F8"),
    "heading": (12, True, NAVY, None),
    "body": (11, False, DARK, None),
    "small": (9, False, "606060", None),
    "warning": (11, False, "7F3F00", "FDEBD9"),
}
INPUT_FILL = "FFF9C4"
ROW_HEIGHT = 15  # points
WIDEST = 46  # characters in a column
TEXT_WIDTH = 110  # characters that a paragraph may span
WIDEST_PAGE = 215
WIDEST_UPRIGHT = 125  # characters; a wider sheet is printed on its side
# These were found by printing.
FRONT_SHRINKS = 1.3  # times as wide, that a front page may be and still be upright
UPRIGHT_PAGE, SIDEWAYS_PAGE = 7.6, 3.6  # points of A4's height, for each character of its width
SQUEEZED = 1.2  # pages, that are printed as one


class Book:
    """A workbook of pages, which may be adjusted through `sheets` before it is saved."""

    def __init__(self, pages: Sequence[Page], currency: str, keywords: str) -> None:
        self.sheets, self.currency = Workbook(), currency
        self.sheets.remove(self.sheets.worksheets[0])
        self.sheets.properties.creator, self.sheets.properties.keywords = "forecast", keywords
        self._styles: dict[tuple[str, str, int, bool], int] = {}
        self._cells: list[SheetCells] = []
        # A sheet's name is short and plain; openpyxl numbers any that are then alike.
        sheets = [
            self.sheets.create_sheet(re.sub(r"[\\/*?:\[\]']", " ", printable(page.name))[:28])
            for page in pages
        ]
        if any(isinstance(block, Chart) for page in pages for block in page.blocks):
            self.sheets.create_sheet("Chart data").sheet_state = "hidden"
        for sheet, page in zip(sheets, pages, strict=True):
            progress.doing(f"Writing {page.name}")
            self._cells.append(_Writer(self, sheet, page).write())

    def content(self) -> bytes:
        saved = io.BytesIO()
        try:
            self.sheets.save(saved)
        except (OSError, SerialisationError):  # openpyxl writes each sheet to a temporary file
            raise InputError(
                f"The workbook cannot be made, since {gettempdir()} is full or cannot be written "
                "to. Free some space there."
            ) from None
        return with_cells(saved.getvalue(), self._cells)

    def style(self, kind: str, role: str = "cell", digits: int = 0, is_quoted: bool = False) -> int:
        """Its number in the workbook. Text that `is_quoted` stays text when it is edited."""
        if (known := (kind, role, digits, is_quoted)) not in self._styles:
            sample = SheetCell(self.sheets.worksheets[0], 1, 1)
            self._dress(sample, kind, role, digits)
            sample.quotePrefix = is_quoted
            self._styles[known] = sample.style_id
        return self._styles[known]

    def _dress(self, style: Any, kind: str, role: str, digits: int) -> None:
        size, bold, colour, fill = 11, False, "000000", None
        if role == "paragraph":
            size, bold, colour, fill = TEXT_STYLES[kind]
            style.alignment = Alignment(wrap_text=True, vertical="center")
        else:
            wrapped, is_text = role == "header", kind == "text"
            style.alignment = Alignment(
                "left" if is_text else "right", "center", 0, wrapped, indent=int(is_text)
            )
            style.border = Border(bottom=Side("thin", color="D9D9D9"))
            style.number_format = number_format(kind, self.currency, digits)
        if role == "header":
            bold, colour, fill = True, "FFFFFF", NAVY
        if role == "strong":
            bold = True
        if role == "input":
            colour, fill = "0000C0", INPUT_FILL
        style.font = Font("Calibri", size, bold, color=colour)
        style.fill = PatternFill("solid", fill) if fill else PatternFill()


class _Writer:
    def __init__(self, book: Book, sheet: Worksheet, page: Page) -> None:
        self.book, self.sheet, self.page = book, sheet, page
        self.grids = [block for block in page.blocks if isinstance(block, Grid)]
        self.widths = _widths(self.grids, book.currency)
        self.row, self.used = 1, 0.0  # the points of the printed page that are filled
        self.cells = SheetCells()
        self.upright = sum(self.widths) <= WIDEST_UPRIGHT * (FRONT_SHRINKS if page.front else 1)
        self.page_height = sum(self.widths) * (UPRIGHT_PAGE if self.upright else SIDEWAYS_PAGE)

    def write(self) -> SheetCells:
        sheet = self.sheet
        for number, width in enumerate(self.widths, 1):
            sheet.column_dimensions[get_column_letter(number)].width = width
        sheet.freeze_panes = "A2"
        for block in self.page.blocks:
            if isinstance(block, Grid):
                self._grid(block)
            elif isinstance(block, Chart):
                self._chart(block)
            elif block.text:
                self._paragraph(block)
        sheet.sheet_view.showGridLines = False
        sheet.sheet_properties.tabColor = NAVY if self.page.front else None
        sheet.page_setup.orientation = "portrait" if self.upright else "landscape"
        sheet.page_setup.paperSize = sheet.PAPERSIZE_A4
        sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
        fits = self.used < SQUEEZED * self.page_height and not sheet.row_breaks
        sheet.page_setup.fitToHeight = int(fits or self.page.front)
        if sum(self.widths) > WIDEST_PAGE:  # across several pages, each with the first column
            sheet.page_setup.fitToWidth = ceil(sum(self.widths) / WIDEST_PAGE)
            sheet.print_title_cols = "A:A"
        sheet.page_margins.top = sheet.page_margins.left = sheet.page_margins.right = 0.5
        sheet.page_margins.bottom, sheet.page_margins.footer = 0.7, 0.3
        if sheet.oddFooter:
            sheet.oddFooter.center.text = "&A, page &P of &N"
        return self.cells

    def _put(self, value: Any, kind: str, role: str) -> None:
        plain, may_change = value, False
        if isinstance(value, Cell):
            plain = value.value
            may_change = value.input or bool(value.formula)
            kind = value.kind or kind
            role = "input" if value.input else role
        digits = lakh_digits(plain, kind, self.book.currency, may_change)
        is_quoted = isinstance(plain, str) and plain.startswith(("=", "+", "-", "@"))
        self.cells.add(self.row, self.book.style(kind, role, digits, is_quoted), value)

    def _advance(self, rows: int, height: float | None = None) -> None:
        if height:
            self.cells.heights[self.row] = height
        self.row, self.used = self.row + rows, self.used + (height or rows * ROW_HEIGHT)

    def _paragraph(self, text: Text) -> None:
        self._put(text.text, text.style, "paragraph")
        spanned = int(np.searchsorted(np.cumsum(self.widths), TEXT_WIDTH - 0.5)) + 1
        self.sheet.merged_cells.ranges.add(CellRange(None, 1, self.row, spanned, self.row))
        size, bold = TEXT_STYLES[text.style][:2]
        lines = ceil(
            len(text.text) * size / 11 * (1.05 if bold else 0.96) / sum(self.widths[:spanned])
        )
        self._advance(1, min(lines * size * 1.35 + (12 if bold else 4), 400))

    def _chart(self, spec: Chart) -> None:
        room = self.page_height - self.used % self.page_height
        would_be_cut = room < charts.rows_taken(spec) * ROW_HEIGHT
        if would_be_cut and self.used and not self.page.front:
            self.sheet.row_breaks.append(Break(self.row - 1))
            self.used = 0
        currency = self.book.currency
        chart = charts.draw(in_axis_units(spec, currency), self.book.sheets["Chart data"], currency)
        self.sheet.add_chart(chart, f"A{self.row}")
        self._advance(charts.rows_taken(spec))

    def _grid(self, grid: Grid) -> None:
        lines = 1
        for number, (title, kind) in enumerate(grid.columns):
            side = "text" if kind == "text" else "count"
            self._put(title, side, "header")
            lines = max(lines, len(wrap(title, int(self.widths[number]) - 2)))
        if len(self.grids) == 1 and len(grid.rows) > 12:
            self.sheet.print_title_rows = f"{self.row}:{self.row}"
            if self.row < 6:
                self.sheet.freeze_panes = f"{'AB'[len(grid.columns) > 9]}{self.row + 1}"
        self._advance(1, ROW_HEIGHT * lines + 4)
        for row in grid.rows:
            role = "strong" if isinstance(row[0], str) and row[0] in grid.strong else "cell"
            for value, (_, kind) in zip(row, grid.columns, strict=True):
                self._put(value, kind, role)
            self._advance(1)
        self._advance(1)


def _widths(grids: Sequence[Grid], currency: str) -> list[float]:
    """A last, empty column makes a narrow sheet wide enough for its paragraphs."""
    count = max((len(grid.columns) for grid in grids), default=0)
    widths = [16.0 if count <= 5 else 11.0] * count
    for grid in grids:
        for number, (header, kind) in enumerate(grid.columns):
            if kind == "text":
                rows, heading, margin = grid.rows, header[:30], 3
            else:  # figures are alike in length, and their header may wrap
                rows, heading, margin = grid.rows[:: len(grid.rows) // 12 + 1], "", 4
            cells = [spell(row[number], kind, currency) for row in rows]
            longest = max(map(len, [*cells, *header.split(), heading]))
            widths[number] = min(max(widths[number], longest + margin), WIDEST)
    spare = TEXT_WIDTH - sum(widths)
    return [*widths, spare] if spare > 0 else widths
