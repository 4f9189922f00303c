"""Formulas as Excel spells them, and their values saved beside them."""

import io
import zipfile
from collections.abc import Mapping
from typing import Any

from lxml import etree

from forecast.report.pages.formulas import Formula, Term

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"


def spelled(term: Any, addresses: Mapping[Term, str]) -> str:
    if isinstance(term, list):
        return f"{addresses[term[0]]}:{addresses[term[-1]]}"
    if isinstance(term, Formula):
        parts = [spelled(operand, addresses) for operand in term.operands]
        if term.operation.isalpha():
            return f"{term.operation.upper()}({','.join(parts)})"
        return f"({term.operation.join(parts)})"
    if isinstance(term, Term):
        return addresses[term]
    return f'"{term}"' if isinstance(term, str) else f"{term:.15g}"


def with_values(workbook: bytes, values: Mapping[str, Mapping[str, Any]]) -> bytes:
    """openpyxl saves a formula without its value, which Protected View would show as blank.

    `values` is by the sheet's path in the archive, and then by cell.
    """
    content = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook)) as old,
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            part = old.read(name)
            new.writestr(name, _filled(part, values[name]) if name in values else part)
    return content.getvalue()


def _filled(sheet: bytes, values: Mapping[str, Any]) -> bytes:
    root = etree.fromstring(sheet)
    for cell in root.iterfind(f".//{MAIN}c[{MAIN}f]"):
        value = values[cell.get("r")]
        is_text = isinstance(value, str)
        cell.set("t", "str" if is_text else "n")
        cell.find(f"{MAIN}v").text = value if is_text else repr(float(value))
    return bytes(etree.tostring(root))
