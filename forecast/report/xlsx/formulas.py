"""Formulas as Excel spells them, and their values saved beside them."""

import io
import zipfile
from collections.abc import Mapping
from typing import Any

from lxml import etree

from forecast.report.pages.formulas import Formula, Term

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
BINDING = {">": 1, "<": 1, "+": 2, "-": 2, "*": 3, "/": 3, "^": 4}


def spelled(term: Any, addresses: Mapping[Term, str], within: float = 0) -> str:
    """`within` is how tightly the operation around it binds."""
    if isinstance(term, list):
        return f"{addresses[term[0]]}:{addresses[term[-1]]}"
    if not isinstance(term, Term):
        return f'"{term}"' if isinstance(term, str) else f"{term:.15g}"
    if not isinstance(term, Formula):
        return addresses[term]
    if term.operation not in BINDING:
        return f"{term.operation.upper()}({','.join(spelled(own, addresses) for own in term.operands)})"
    binds, (left, right) = BINDING[term.operation], term.operands
    text = spelled(left, addresses, binds) + term.operation + spelled(right, addresses, binds + 0.5)
    return f"({text})" if binds < within else text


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
