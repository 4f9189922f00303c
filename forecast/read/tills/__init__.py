"""Known tills and delivery platforms. Each is a TOML file here that says what its columns are."""

import re
import tomllib
from dataclasses import field
from functools import cache
from pathlib import Path

from forecast.frozen import frozen
from forecast.read.roles import DEDUCTIONS, MONEY, plain


@frozen
class Till:
    """In a header, * is any text, and A|B is A, or else B. A list is all of its headers."""

    name: str
    signs: list[str] = field(default_factory=list)  # headers that together identify the export
    columns: dict[str, str | list[str]] = field(default_factory=dict)  # by role
    sold: str = ""  # if set, the only status that is a sale
    unsold: list[str] = field(default_factory=list)  # statuses that are sales at other tills
    check_sums: bool = False  # its columns are named, but its sums decide what comes off
    spills: bool = False  # each further item of an order is an extra, unnamed column
    month_first: bool = False  # its habit, where the dates themselves cannot say
    platform: bool = False  # its orders are only some of an outlet's
    restated: bool = False  # its workbook's other sheets restate this one
    remark: str = ""
    skipped: str = ""  # why such a file is not applied

    @property
    def roles(self) -> dict[str, tuple[str, ...]]:
        """Patterns, to stand in place of the general ones. Only its own money counts."""
        others = (role for role in (*MONEY, *DEDUCTIONS) if role != "tax" and self.columns)
        return dict.fromkeys(others, ()) | {
            role: _patterns(headers) for role, headers in self.columns.items()
        }


GENERAL = Till("general")


def _patterns(headers: str | list[str]) -> tuple[str, ...]:
    def pattern(header: str) -> str:
        return ".*".join(map(plain, header.split("*")))

    if isinstance(headers, str):
        return tuple(map(pattern, headers.split("|")))
    return ("|".join(map(pattern, headers)),) if headers else ()


@cache
def tills() -> list[Till]:
    """The most particular first."""
    files = sorted(Path(__file__).parent.glob("*.toml"))
    known = [Till(**tomllib.loads(file.read_text("utf-8"))) for file in files]
    return sorted(known, key=lambda till: -len(till.signs))


@cache
def recognise(headers: tuple[str, ...]) -> Till:
    spellings = "\n".join(map(plain, headers))
    for till in tills():
        signs = ("|".join(_patterns(sign)) for sign in till.signs)
        if all(re.search(f"^({sign})$", spellings, re.MULTILINE) for sign in signs):
            return till
    return GENERAL
