"""A sheet's cells, written straight into the workbook that openpyxl has laid out.

openpyxl saves a formula without its value, which Protected View would show as blank; and it takes
twenty times as long over each cell.
"""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from html import escape
from math import isfinite
from typing import Any

import pandas as pd
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import to_excel

from forecast.names import printable
from forecast.report.pages.blocks import Cell
from forecast.report.pages.formulas import Formula, Term
from forecast.report.pages.spelling import spell

BINDING = {">": 1, "<": 1, "+": 2, "-": 2, "*": 3, "/": 3, "^": 4}
LONGEST_TEXT = 32_767  # that Excel allows in a cell


@dataclass
class SheetCells:
    rows: dict[int, list[tuple[str, int, Any]]] = field(default_factory=dict)  # where, style, value
    heights: dict[int, float] = field(default_factory=dict)
    addresses: dict[Term, str] = field(default_factory=dict)

    def add(self, row: int, style: int, value: Any) -> None:
        """In the row's next column."""
        cells = self.rows.setdefault(row, [])
        cells.append((f"{get_column_letter(len(cells) + 1)}{row}", style, value))
        if isinstance(value, Cell):
            self.addresses[value] = cells[-1][0]

    def within(self, sheet: str) -> str:
        """The XML of an empty sheet, with these cells in it."""
        rows = []
        for number, cells in self.rows.items():
            height = ""
            if number in self.heights:
                height = f' ht="{self.heights[number]}" customHeight="1"'
            own = (f'<c r="{at}" s="{style}"{self._content(v)}</c>' for at, style, v in cells)
            rows.append(f'<row r="{number}"{height}>{"".join(own)}</row>')
        corner = f"{get_column_letter(max(map(len, self.rows.values())))}{max(self.rows)}"
        sheet = sheet.replace('"A1:A1"', f'"A1:{corner}"')
        before, after = re.split(r"<sheetData ?/>|<sheetData></sheetData>", sheet)
        return f"{before}<sheetData>{''.join(rows)}</sheetData>{after}"

    def _content(self, value: Any) -> str:
        written = ""
        if isinstance(value, Cell):
            if value.formula:
                written = f"<f>{escape(spelled(value.formula, self.addresses), False)}</f>"
            value = value.value
        if isinstance(value, float) and not isfinite(value):
            value = spell(value, "count") or None
        if isinstance(value, str):
            text = escape(printable(value)[:LONGEST_TEXT], False)
            if written:
                return f' t="str">{written}<v>{text}</v>'
            return f' t="inlineStr"><is><t xml:space="preserve">{text}</t></is>'
        if value is None or value is pd.NaT:
            return f">{written}"
        return f">{written}<v>{to_excel(value) if isinstance(value, date) else value:.16g}</v>"


def spelled(term: Any, addresses: Mapping[Term, str], within: float = 0) -> str:
    """`within` is how tightly the operation around it binds."""
    if isinstance(term, list):
        return f"{addresses[term[0]]}:{addresses[term[-1]]}"
    if not isinstance(term, Term):
        return f'"{term}"' if isinstance(term, str) else f"{term:.15g}"
    if not isinstance(term, Formula):
        return addresses[term]
    if term.operation not in BINDING:
        operands = ",".join(spelled(own, addresses) for own in term.operands)
        return f"{term.operation.upper()}({operands})"
    binds, (left, right) = BINDING[term.operation], term.operands
    text = spelled(left, addresses, binds) + term.operation + spelled(right, addresses, binds + 0.5)
    return f"({text})" if binds < within else text


def with_cells(workbook: bytes, sheets: Sequence[SheetCells]) -> bytes:
    """`sheets` are the workbook's first."""
    content = io.BytesIO()
    paths = {f"xl/worksheets/sheet{n}.xml": own for n, own in enumerate(sheets, 1)}
    with (
        zipfile.ZipFile(io.BytesIO(workbook)) as old,
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            part = old.read(name)
            new.writestr(name, paths[name].within(part.decode()) if name in paths else part)
    return content.getvalue()
