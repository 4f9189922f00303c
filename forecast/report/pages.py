"""What every output is made of: pages of text, grids and charts."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isinf, isnan
from typing import Any

# Each kind of number: its decimals, and whether it is money, a percentage, or signed.
KINDS = {
    "money": (2, "$"),
    "sum": (0, "$"),
    "money change": (2, "+$"),
    "sum change": (0, "+$"),
    "share": (1, "%"),
    "fine share": (2, "%"),
    "chance": (0, "%"),
    "change": (1, "+%"),
    "count": (0, ""),
    "tenths": (1, ""),
    "number": (2, ""),
    "fine": (4, ""),
    "tiny": (6, ""),
}


@dataclass(frozen=True)
class Text:
    text: str
    style: str = "body"  # title, answer, heading, body or warning


@dataclass(frozen=True)
class Cell:
    """A value with a kind of its own. Formulas refer to named cells as {name}, and to {row}."""

    value: Any = None
    kind: str = ""
    formula: str = ""
    name: str = ""
    input: bool = False


@dataclass(frozen=True)
class Chart:
    kind: str  # columns, bars, waterfall, tornado, lines, log lines, log-log lines or parity
    title: str
    x_title: str
    y_title: str
    series: Sequence[int]  # the grid's columns
    x: int = 0
    rows: int | None = None  # only the first so many


@dataclass(frozen=True)
class Grid:
    columns: Sequence[tuple[str, str]]  # header, and "text" or a kind of number
    rows: Sequence[Sequence[Any]]
    charts: Sequence[Chart] = ()
    name: str = ""  # formulas refer to its rows as {name_first} and {name_last}


@dataclass(frozen=True)
class Page:
    name: str
    blocks: Sequence[Text | Grid]


def symbol(currency: str) -> str:
    letters = "".join(c for c in currency if c.isprintable() and c not in '"\\')[:4]
    return f"{letters} " if letters[-1:].isalpha() else letters


def spell(value: Any, kind: str, currency: str = "") -> str:
    """A value as a sentence or the terminal shows it."""
    if isinstance(value, Cell):
        return spell(value.value, value.kind or kind, currency)
    if value is None or isinstance(value, str) or kind == "text":
        return "" if value is None else str(value)
    if isnan(value) or isinf(value):
        return "" if isnan(value) else "never"
    decimals, marks = KINDS[kind]
    shown = round(value * (100 if "%" in marks else 1), decimals)
    sign = "-" if shown < 0 else "+" if shown > 0 and "+" in marks else ""
    digits = f"{abs(shown):,.{decimals}f}" if abs(shown) < 1e15 else f"{abs(shown):.2e}"
    return sign + symbol(currency) * ("$" in marks) + digits + "%" * ("%" in marks)


def number_format(kind: str, currency: str) -> str:
    """The same, as Excel's format."""
    decimals, marks = KINDS[kind]
    digits = "#,##0" + ("." + "0" * decimals) * bool(decimals) + "%" * ("%" in marks)
    body = f'"{symbol(currency)}"{digits}' if "$" in marks and currency else digits
    return f"+{body};-{body};{body}" if "+" in marks else f"{body};-{body}"
