"""Numbers as a sentence or a table shows them."""

from math import isinf, isnan
from typing import Any

from forecast.report.pages.blocks import Cell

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
