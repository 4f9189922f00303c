"""What an .xlsx holds beside its values, put into the cells before the quick reader sees them.

That reader gives a percentage as a bare fraction and an uncalculated formula as a blank, stops at
Excel's newer errors, and allots memory to the whole rectangle out to the farthest cell.
"""

import io
import re
import zipfile
from html import unescape

import numpy as np

from forecast.frozen import frozen
from forecast.read import limits
from forecast.read.files.sheet import ERROR, UNCALCULATED
from forecast.records.basics import REPORT_MARK

CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"([^>]*?)(?:/>|>(.*?)</c>)', re.DOTALL)
BUILT_IN_PERCENT = (b"9", b"10")
ROOMY = 2_000_000  # cells; a smaller rectangle does no harm
FAR = 500  # empty rows or columns, past which a few cells are strays
FEW = 20


@frozen
class Prepared:
    content: bytes
    is_report: bool = False
    currency: str = ""  # as its cells' formats show it
    strays: tuple[str, ...] = ()  # far cells with something in them, which were left out


def prepared(address: str, content: bytes) -> Prepared:
    archive = zipfile.ZipFile(io.BytesIO(content))
    size = sum(member.file_size for member in archive.infolist())
    limits.refuse_over(size, limits.WORKBOOK_BYTES, "bytes unpacked", address, "Save it as CSV.")
    names = archive.namelist()
    if "docProps/core.xml" in names and REPORT_MARK.encode() in archive.read("docProps/core.xml"):
        return Prepared(content, is_report=True)
    percent, symbols = _formats(archive.read("xl/styles.xml") if "xl/styles.xml" in names else b"")
    changed, currency, strays = {}, "", []
    for name in (name for name in names if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)):
        old = archive.read(name)
        sheet, far = _without_strays(address, old)
        strays += far
        used = (s for style, s in symbols.items() if re.search(b' s="%s"[^>/]*><v>' % style, sheet))
        currency = currency or next(used, "")
        styles = {style for style in percent if b' s="%s"' % style in sheet}
        if styles or b't="e"' in sheet or re.search(b"<f[ >]", sheet):
            sheet = CELL.sub(lambda cell: _as_shown(cell, styles), sheet)  # noqa: B023
        if sheet != old:
            changed[name] = sheet
    if changed:
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as new:
            for name in names:
                new.writestr(name, changed.get(name) or archive.read(name))
        content = copy.getvalue()
    return Prepared(content, False, currency, tuple(strays))


def _formats(styles: bytes) -> tuple[set[bytes], dict[bytes, str]]:
    """The styles that show percentages, and the symbol of each that shows money."""
    codes = {}
    for tag in re.findall(rb"<numFmt [^>]*>", styles):
        parts = dict(re.findall(rb'(\w+)="([^"]*)"', tag))
        codes[parts.get(b"numFmtId")] = unescape(parts.get(b"formatCode", b"").decode())
    listed = styles.partition(b"<cellXfs")[2].partition(b"</cellXfs>")[0]
    percent, symbols = set(), {}
    for style, tag in enumerate(re.findall(rb"<xf\b[^>]*>", listed)):
        number = (re.findall(rb'numFmtId="(\d+)"', tag) or [b"0"])[0]
        code = codes.get(number, "")
        if number in BUILT_IN_PERCENT or "%" in re.sub(r'"[^"]*"|\\.', "", code):
            percent.add(b"%d" % style)
        elif "0" in code and (shown := re.search(r'\[\$([^-\]]+)|"\s*([^"]+?)\s*"|([£€₹¥])', code)):
            symbols[b"%d" % style] = shown[shown.lastindex or 0]
    return percent, symbols


def _as_shown(cell: re.Match[bytes], percent: set[bytes]) -> bytes:
    marks, inside = dict(re.findall(rb'(\w+)="([^"]*)"', cell[3])), cell[4] or b""
    kind, value = marks.get(b"t", b"n"), re.search(rb"<v>([^<]+)", inside)
    if kind == b"e":
        text = ERROR
    elif kind == b"n" and not value and inside.startswith(b"<f"):
        text = UNCALCULATED
    elif kind == b"n" and value and marks.get(b"s") in percent:
        text = f"{100 * float(value[1]):.15g}%"
    else:
        return cell[0]
    return b'<c r="%s%s" t="inlineStr"><is><t>%s</t></is></c>' % (cell[1], cell[2], text.encode())


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**n for n, letter in enumerate(letters[::-1]))


def _most_cells(sheet: bytes) -> float:
    """A quick bound on the used rectangle. A sheet that was streamed does not state its own."""
    if corner := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet[:4096]):
        return _column(corner[1]) * int(corner[2])
    rows = map(int, re.findall(rb'<row r="(\d+)"', sheet))
    columns = {b"Z", *re.findall(rb'<c r="([A-Z][A-Z]+)', sheet)}
    return max(map(_column, columns)) * max(rows, default=np.inf)


def _without_strays(address: str, sheet: bytes) -> tuple[bytes, list[str]]:
    harmless = max(ROOMY, len(sheet) // 4)
    if _most_cells(sheet) <= harmless:
        return sheet, []
    filled = re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*>', sheet)
    numbers = {letters: _column(letters) for letters in {letters for letters, _ in filled}}
    at = np.array([(int(row), numbers[letters]) for letters, row in filled]).reshape(-1, 2)
    if not len(at) or at.max(axis=0).prod() <= harmless:
        return sheet, []
    edges = []
    for positions in np.sort(at, axis=0).T:
        gaps = np.flatnonzero(np.diff(positions[-FEW:]) > FAR)
        edges.append(positions[-FEW:][gaps[0] if len(gaps) else -1])
    remedy = "Delete the stray cells far below or beside the table."
    limits.refuse_over(edges[0] * edges[1], limits.WORKBOOK_CELLS, "cells", address, remedy)
    strays = []

    def kept(cell: re.Match[bytes]) -> bytes:
        if int(cell[2]) <= edges[0] and _column(cell[1]) <= edges[1]:
            return cell[0]
        if re.sub(rb"<[^>]*>", b"", cell[4] or b"").strip():
            strays.append((cell[1] + cell[2]).decode())
        return b""

    return re.sub(rb"<dimension [^>]*>", b"", CELL.sub(kept, sheet), count=1), strays
