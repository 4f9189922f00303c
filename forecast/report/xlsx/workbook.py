"""Pages become a workbook."""

import io
import re
from collections.abc import Sequence
from datetime import date
from math import ceil, isfinite
from tempfile import gettempdir
from textwrap import wrap
from typing import Any

import numpy as np
from lxml.etree import SerialisationError
from openpyxl import Workbook
from openpyxl.cell.cell import Cell as SheetCell
from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.pagebreak import Break
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from forecast import progress
from forecast.names import printable
from forecast.records.basics import InputError
from forecast.report.pages.blocks import NAVY, Cell, Chart, Grid, Page, Text
from forecast.report.pages.formulas import Term
from forecast.report.pages.spelling import in_axis_units, spell
from forecast.report.xlsx import charts
from forecast.report.xlsx.formats import lakh_digits, number_format
from forecast.report.xlsx.formulas import spelled, with_values

# Size, bold, colour and fill.
TEXT_STYLES = {
    "title": (16, True, NAVY, None),
    "answer": (13, True, "000000", "E8F0F8"),
    "heading": (12, True, NAVY, None),
    "body": (11, False, "404040", None),
    "small": (9, False, "606060", None),
    "warning": (11, False, "7F3F00", "FDEBD9"),
}
INPUT_FILL = "FFF9C4"
ROW_HEIGHT = 15  # points
TEXT_WIDTH = 110  # characters that a paragraph may span
WIDEST_PAGE = 215
WIDEST_UPRIGHT = 125  # characters; a wider sheet is printed on its side


class Book:
    """A workbook of pages, which may be adjusted through `sheets` before it is saved."""

    def __init__(self, pages: Sequence[Page], currency: str, keywords: str) -> None:
        self.sheets, self.currency = Workbook(), currency
        self.sheets.remove(self.sheets.worksheets[0])
        self.sheets.properties.creator, self.sheets.properties.keywords = "forecast", keywords
        self._styles: dict[tuple[str, str, int], NamedStyle] = {}
        self._values: dict[str, dict[str, Any]] = {}  # of formulas, by sheet and cell
        # A sheet's name is short and plain; openpyxl numbers any that are then alike.
        sheets = [
            self.sheets.create_sheet(re.sub(r"[\\/*?:\[\]']", " ", printable(page.name))[:28])
            for page in pages
        ]
        if any(isinstance(block, Chart) for page in pages for block in page.blocks):
            self.sheets.create_sheet("Chart data").sheet_state = "hidden"
        for number, (sheet, page) in enumerate(zip(sheets, pages, strict=True), 1):
            progress.doing(f"Writing {page.name}")
            if values := _Writer(self, sheet, page).write():
                self._values[f"xl/worksheets/sheet{number}.xml"] = values

    def content(self) -> bytes:
        saved = io.BytesIO()
        try:
            self.sheets.save(saved)
        except (OSError, SerialisationError):  # openpyxl writes each sheet to a temporary file
            raise InputError(
                f"The workbook cannot be made, since {gettempdir()} is full or cannot be written "
                f"to. Free some space there."
            ) from None
        return with_values(saved.getvalue(), self._values) if self._values else saved.getvalue()

    def style(self, kind: str, role: str = "cell", digits: int = 0) -> NamedStyle:
        """Named styles, made when first used: they are far quicker to apply than their parts."""
        if (known := (kind, role, digits)) not in self._styles:
            self._styles[known] = self._make(*known)
            self.sheets.add_named_style(self._styles[known])
        return self._styles[known]

    def _make(self, kind: str, role: str, digits: int) -> NamedStyle:
        style = NamedStyle(f"forecast {role} {kind} {digits or ''}".strip())
        size, bold, colour, fill = 11, False, "000000", None
        if role == "paragraph":
            size, bold, colour, fill = TEXT_STYLES[kind]
            style.alignment = Alignment(wrap_text=True, vertical="center")
        else:
            wrapped, is_text = role == "header", kind == "text"
            style.alignment = Alignment("left" if is_text else "right", "center", 0, wrapped)
            style.alignment.indent = int(is_text)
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
        return style


class _Writer:
    def __init__(self, book: Book, sheet: Worksheet, page: Page) -> None:
        self.book, self.sheet, self.page = book, sheet, page
        self.grids = [block for block in page.blocks if isinstance(block, Grid)]
        self.widths = _widths(self.grids, book.currency)
        self.row, self.used = 1, 0.0  # the points of the printed page that are filled
        self.addresses: dict[Term, str] = {}
        self.formulas: list[tuple[Any, Term]] = []
        self.upright = sum(self.widths) <= WIDEST_UPRIGHT * (1.3 if page.front else 1)
        self.page_height = sum(self.widths) * (7.6 if self.upright else 3.6)

    def write(self) -> dict[str, Any]:
        """Returns each formula's value, by cell."""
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
        for cell, formula in self.formulas:
            cell.value = "=" + spelled(formula, self.addresses)
        sheet.sheet_view.showGridLines = False
        sheet.sheet_properties.tabColor = NAVY if self.page.front else None
        sheet.page_setup.orientation = "portrait" if self.upright else "landscape"
        sheet.page_setup.paperSize = sheet.PAPERSIZE_A4
        sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
        fits = self.used < 1.2 * self.page_height and not sheet.row_breaks
        sheet.page_setup.fitToHeight = int(fits or self.page.front)
        if sum(self.widths) > WIDEST_PAGE:  # across several pages, each with the first column
            sheet.page_setup.fitToWidth = ceil(sum(self.widths) / WIDEST_PAGE)
            sheet.print_title_cols = "A:A"
        sheet.page_margins.top = sheet.page_margins.left = sheet.page_margins.right = 0.5
        sheet.page_margins.bottom, sheet.page_margins.footer = 0.7, 0.3
        if sheet.oddFooter:
            sheet.oddFooter.center.text = "&A, page &P of &N"
        return {cell.coordinate: formula.value for cell, formula in self.formulas}

    def _put(self, column: int, value: Any, style: NamedStyle) -> Any:
        cell: Any = SheetCell(self.sheet, self.row, column, None, style.as_tuple())
        self.sheet._add_cell(cell)  # type: ignore[attr-defined]
        if isinstance(value, str):
            cell.value = printable(value)
            cell.data_type = "s"  # openpyxl would take "=…" for a formula
            if value.startswith(("=", "+", "-", "@")):
                cell.quotePrefix = True  # and so would Excel, once the cell is edited
        elif isinstance(value, date):
            cell.value = value
        elif value is not None:
            cell.value = value if isfinite(value) else spell(value, "count") or None
        return cell

    def _advance(self, rows: int, height: float | None = None) -> None:
        if height:
            self.sheet.row_dimensions[self.row].height = height
        self.row, self.used = self.row + rows, self.used + (height or rows * ROW_HEIGHT)

    def _paragraph(self, text: Text) -> None:
        self._put(1, text.text, self.book.style(text.style, "paragraph"))
        spanned = int(np.searchsorted(np.cumsum(self.widths), TEXT_WIDTH - 0.5)) + 1
        self.sheet.merged_cells.ranges.add(CellRange(None, 1, self.row, spanned, self.row))
        size, bold = TEXT_STYLES[text.style][:2]
        lines = ceil(
            len(text.text) * size / 11 * (1.05 if bold else 0.96) / sum(self.widths[:spanned])
        )
        self._advance(1, min(lines * size * 1.35 + (12 if bold else 4), 400))

    def _chart(self, spec: Chart) -> None:
        room = self.page_height - self.used % self.page_height
        if (
            self.used and not self.page.front and room < charts.rows_taken(spec) * ROW_HEIGHT
        ):  # so that no chart is cut in two
            self.sheet.row_breaks.append(Break(self.row - 1))
            self.used = 0
        chart = charts.draw(
            in_axis_units(spec, self.book.currency),
            self.book.sheets["Chart data"],
            self.book.currency,
        )
        self.sheet.add_chart(chart, f"A{self.row}")
        self._advance(charts.rows_taken(spec))

    def _grid(self, grid: Grid) -> None:
        lines = 1
        for number, (title, kind) in enumerate(grid.columns):
            side = "text" if kind == "text" else "count"
            self._put(number + 1, title, self.book.style(side, "header"))
            lines = max(lines, len(wrap(title, int(self.widths[number]) - 2)))
        if len(self.grids) == 1 and len(grid.rows) > 12:
            self.sheet.print_title_rows = f"{self.row}:{self.row}"
            if self.row < 6:
                self.sheet.freeze_panes = f"{'AB'[len(grid.columns) > 9]}{self.row + 1}"
        self._advance(1, ROW_HEIGHT * lines + 4)
        for row in grid.rows:
            role = "strong" if isinstance(row[0], str) and row[0] in grid.strong else "cell"
            for number, (value, (_, kind)) in enumerate(zip(row, grid.columns, strict=True), 1):
                self._cell(number, value, kind, role)
            self._advance(1)
        self._advance(1)

    def _cell(self, column: int, value: Any, kind: str, role: str) -> None:
        if not isinstance(value, Cell):
            self._put(
                column,
                value,
                self.book.style(kind, role, lakh_digits(value, kind, self.book.currency)),
            )
            return
        kind = value.kind or kind
        digits = lakh_digits(
            value.value, kind, self.book.currency, value.input or bool(value.formula)
        )
        style = self.book.style(kind, "input" if value.input else role, digits)
        cell = self._put(column, value.value, style)
        self.addresses[value] = cell.coordinate
        if value.formula:
            self.formulas.append((cell, value.formula))


def _widths(grids: Sequence[Grid], currency: str) -> list[float]:
    """A last, empty column makes a narrow sheet wide enough for its paragraphs."""
    count = max((len(grid.columns) for grid in grids), default=0)
    widths = [16.0 if count <= 5 else 11.0] * count
    for grid in grids:
        for number, (header, kind) in enumerate(grid.columns):
            cells = (
                spell(row[number], kind, currency)
                for row in grid.rows[:: 1 if kind == "text" else len(grid.rows) // 12 + 1]
            )
            longest = max(map(len, [*cells, *header.split(), header[: 30 * (kind == "text")]]))
            widths[number] = min(max(widths[number], longest + 3 + (kind != "text")), 46)
    return widths + [TEXT_WIDTH - sum(widths)] * (sum(widths) < TEXT_WIDTH)
