"""Numbers and dates as a sentence or a table shows them."""

import re
from functools import cache
from math import isinf, isnan
from typing import Any

from forecast.model import Figure
from forecast.names import same_currency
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
    "rough change": (0, "+%"),
    "count": (0, ""),
    "tenths": (1, ""),
    "number": (2, ""),
    "fine": (4, ""),
    "tiny": (6, ""),
}
DATES = {"month": "{0:%b %Y}", "day": "{0:%a} {0.day} {0:%b %Y}"}
LAKH = 100_000


@cache
def symbol(currency: str) -> str:
    if re.fullmatch("[A-Z]{3}", currency):
        from babel.numbers import get_currency_symbol  # slow to import, and seldom needed

        currency = get_currency_symbol(currency, "en")
    letters = "".join(c for c in currency if c.isprintable() and c not in '"\\')[:4]
    return f"{letters} " if letters[-1:].isalpha() else letters


@cache
def in_lakhs(currency: str) -> bool:
    return bool(currency) and same_currency(currency, "₹")


def lakhs(whole: int) -> str:
    from babel.numbers import format_decimal

    return format_decimal(whole, locale="en_IN")


def spell(value: Any, kind: str, currency: str = "") -> str:
    """A value as a sentence or the terminal shows it."""
    if isinstance(value, Cell):
        return spell(value.value, value.kind or kind, currency)
    if value is None or isinstance(value, str) or kind == "text":
        return "" if value is None else str(value)
    if kind in DATES:
        return DATES[kind].format(value)
    if isnan(value) or isinf(value):
        return "" if isnan(value) else "never"
    decimals, marks = KINDS[kind]
    shown = round(value * (100 if "%" in marks else 1), decimals)
    sign = "-" if shown < 0 else "+" if shown > 0 and "+" in marks else ""
    digits = f"{abs(shown):,.{decimals}f}" if abs(shown) < 1e15 else f"{abs(shown):.2e}"
    if "$" in marks and LAKH <= abs(shown) < 1e15 and in_lakhs(currency):
        digits = lakhs(int(abs(shown))) + "".join(digits.partition(".")[1:])
    return sign + symbol(currency) * ("$" in marks) + digits + "%" * ("%" in marks)


def roughly(value: float) -> float:
    """A forecast sum has three digits that mean anything, at best."""
    return float(f"{value:.3g}") if abs(value) >= 1000 else value


def about(value: float, currency: str) -> str:
    return spell(roughly(value), "sum", currency)


def count_kind(value: float) -> str:
    return "tenths" if abs(value) < 20 else "count"


def ranged(figure: Figure, kind: str, currency: str = "", unit: str = "") -> str:
    kind = count_kind(figure.estimate) if kind == "count" else kind
    values = (v if kind == "money" else roughly(v) for v in vars(figure).values())
    estimate, low, high = (spell(v, kind, currency) for v in values)
    return f"{estimate}{unit}" + f" (90% range {low} to {high})" * (low != high)


def odds(chance: float) -> str:
    return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"
