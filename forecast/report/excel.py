"""Pages become a workbook."""

from collections.abc import Sequence
from math import ceil, isfinite
from textwrap import wrap
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.pagebreak import Break
from openpyxl.worksheet.worksheet import Worksheet

from forecast import progress
from forecast.names import printable
from forecast.report import charts
from forecast.report.pages import Cell, Grid, Page, Text, number_format, spell

# Size, bold, colour and fill.
TEXT_STYLES = {
    "title": (16, True, charts.NAVY, None),
    "answer": (13, True, "000000", "E8F0F8"),
    "heading": (12, True, charts.NAVY, None),
    "body": (11, False, "404040", None),
    "warning": (11, False, "7F3F00", "FDEBD9"),
}
INPUT_FILL = "FFF9C4"
CHART_ROWS = 20
TEXT_WIDTH = 110  # characters that a paragraph may span


def workbook(pages: Sequence[Page], currency: str) -> Workbook:
    book = Workbook()
    book.remove(book.active)
    book.properties.creator = "forecast"
    styles = _Styles(book, currency)
    for page in pages:
        progress.doing(f"Writing {page.name}")
        _Writer(book.create_sheet(page.name), page, styles).write()
    return book


class _Styles:
    """Named styles, made when first used: they are far quicker to apply than their parts."""

    def __init__(self, book: Workbook, currency: str) -> None:
        self.book, self.currency = book, currency
        self.made: set[str] = set()

    def name(self, kind: str, role: str = "cell") -> str:
        name = f"forecast {role} {kind}"
        if name not in self.made:
            self.made.add(name)
            self.book.add_named_style(self._make(NamedStyle(name), kind, role))
        return name

    def _make(self, style: NamedStyle, kind: str, role: str) -> NamedStyle:
        size, bold, colour, fill = 11, False, "000000", None
        if role == "paragraph":
            size, bold, colour, fill = TEXT_STYLES[kind]
            style.alignment = Alignment(wrap_text=True, vertical="center")
        else:
            side = "left" if kind == "text" else "right"
            style.alignment = Alignment(side, "center", wrap_text=role == "header", indent=1)
            style.border = Border(bottom=Side("thin", color="D9D9D9"))
            style.number_format = (
                "General" if kind == "text" else number_format(kind, self.currency)
            )
        if role == "header":
            bold, colour, fill = True, "FFFFFF", charts.NAVY
        if role == "input":
            colour, fill = "0000C0", INPUT_FILL
        style.font = Font("Calibri", size, bold, color=colour)
        style.fill = PatternFill("solid", fill) if fill else PatternFill()
        return style


class _Writer:
    def __init__(self, sheet: Worksheet, page: Page, styles: _Styles) -> None:
        self.sheet, self.page, self.styles = sheet, page, styles
        self.grids = [block for block in page.blocks if isinstance(block, Grid)]
        self.widths = _widths(self.grids, styles.currency)
        self.row, self.charted = 1, False
        self.names: dict[str, object] = {}
        self.formulas: list[tuple[Any, str]] = []

    def write(self) -> None:
        sheet = self.sheet
        # A long table has its chart beside it, and a short one below, where it is seen at once.
        self.beside = any(len(grid.rows) > 12 and grid.charts for grid in self.grids)
        self.span = len(self.widths) + (sum(self.widths) < TEXT_WIDTH)
        self.widths += [max(TEXT_WIDTH - sum(self.widths), 2)] * (self.span - len(self.widths))
        self.tables_end = max((len(grid.columns) for grid in self.grids), default=0)
        if self.beside:  # a narrow gap, then room for the chart
            self.widths[self.tables_end :] = [
                2,
                max(TEXT_WIDTH - sum(self.widths[: self.tables_end]), 10),
            ]
            self.span = len(self.widths)
        for number, width in enumerate(self.widths, 1):
            sheet.column_dimensions[get_column_letter(number)].width = width
        sheet.freeze_panes = "A2"
        for block in self.page.blocks:
            if isinstance(block, Grid):
                self._grid(block)
            elif block.text:
                self._paragraph(block)
        for cell, formula in self.formulas:
            cell.value = "=" + formula.format(row=cell.row, **self.names)
        sheet.sheet_view.showGridLines = False
        tall = self.row > 34 and not self.beside
        sheet.page_setup.orientation = "portrait" if tall else "landscape"
        sheet.page_setup.paperSize = sheet.PAPERSIZE_A4
        sheet.sheet_properties.pageSetUpPr.fitToPage = True
        sheet.page_setup.fitToHeight = int(self.row < 60 and not sheet.row_breaks.count)
        sheet.page_margins.top = sheet.page_margins.left = sheet.page_margins.right = 0.5
        sheet.page_margins.bottom, sheet.page_margins.footer = 0.7, 0.3
        sheet.oddFooter.center.text = "&A, page &P of &N"

    def _put(self, column: int, value: Any, style: str) -> Any:
        cell = self.sheet.cell(self.row, column)
        cell.style = style
        if isinstance(value, str):
            cell.value = printable(value)
            cell.data_type = "s"  # openpyxl would take "=…" for a formula
            if value.startswith(("=", "+", "-", "@")):
                cell.quotePrefix = True  # and so would Excel, once the cell is edited
        elif value is not None:
            cell.value = value if isfinite(value) else spell(value, "count") or None
        return cell

    def _paragraph(self, text: Text) -> None:
        if text.style == "heading" and self.charted:  # a page each, so that no chart is cut in two
            self.sheet.row_breaks.append(Break(self.row - 1))
        self.row += text.style == "heading" and self.sheet.cell(self.row - 1, 1).value is not None
        self._put(1, text.text, self.styles.name(text.style, "paragraph"))
        self.sheet.merge_cells(
            start_row=self.row, end_row=self.row, start_column=1, end_column=self.span
        )
        size, bold = TEXT_STYLES[text.style][:2]
        lines = ceil(len(text.text) * size / 11 * (1 if bold else 0.94) / sum(self.widths))
        self.sheet.row_dimensions[self.row].height = min(
            lines * size * 1.35 + (10 if bold else 4), 400
        )
        self.row += 1

    def _grid(self, grid: Grid) -> None:
        header = self.row
        for number, (title, kind) in enumerate(grid.columns, 1):
            self._put(
                number, title, self.styles.name("text" if kind == "text" else "count", "header")
            )
        lines = max(
            len(wrap(title, int(w) - 2))
            for (title, _), w in zip(grid.columns, self.widths, strict=False)
        )
        self.sheet.row_dimensions[header].height = 15 * max(lines, 1) + 4
        self.names |= {
            f"{grid.name}_first": header + 1,
            f"{grid.name}_last": header + len(grid.rows),
        }
        for row in grid.rows:
            self.row += 1
            for number, (value, (_, kind)) in enumerate(zip(row, grid.columns, strict=True), 1):
                self._cell(number, value, kind)
        if len(self.grids) == 1 and (self.beside or len(grid.rows) > 12):
            self.sheet.freeze_panes = f"A{header + 1}"
            self.sheet.print_title_rows = f"{header}:{header}"
        self.row += 2
        column, top = (self.tables_end + 2, header + 1) if self.beside else (1, self.row)
        for spec in grid.charts if grid.rows else ():
            chart = charts.draw(self.sheet, spec, grid, header, self.styles.currency)
            self.sheet.add_chart(chart, f"{get_column_letter(column)}{top}")
            top += CHART_ROWS
            self.row, self.charted = max(self.row, top), True

    def _cell(self, column: int, value: Any, kind: str) -> None:
        if not isinstance(value, Cell):
            self._put(column, value, self.styles.name(kind))
            return
        style = self.styles.name(value.kind or kind, "input" if value.input else "cell")
        cell = self._put(column, value.value, style)
        if value.name:
            self.names[value.name] = f"${cell.column_letter}${cell.row}"
        if value.formula:
            self.formulas.append((cell, value.formula))


def _widths(grids: Sequence[Grid], currency: str) -> list[float]:
    count = max((len(grid.columns) for grid in grids), default=0)
    widths = [17.0 if count <= 5 else 13.0] * count
    for grid in grids:
        for number, (header, kind) in enumerate(grid.columns):
            cells = (spell(row[number], kind, currency) for row in grid.rows[:300])
            longest = max(map(len, [*cells, *header.split(), header[: 30 * (kind == "text")]]))
            widths[number] = min(max(widths[number], longest + 4), 48)
    return widths
