"""Each kind of number, as an Excel format."""

import re

from forecast.report.pages.spelling import KINDS, LAKH, in_lakhs, lakhs, symbol

OTHERS = {"text": "General", "month": "mmm yyyy", "day": "ddd d mmm yyyy", "date": "d mmmm yyyy"}


def number_format(kind: str, currency: str, digits: int = 0) -> str:
    """Excel groups in threes, so lakhs and crores need the count of the number's digits.

    A negative count is of a number that may change, and is grouped in threes if it shrinks.
    """
    if kind in OTHERS:
        return OTHERS[kind]
    decimals, marks = KINDS[kind]
    before = f'"{symbol(currency)}"' if "$" in marks and currency else ""
    plus, percent = (mark if mark in marks else "" for mark in "+%")
    after = f".{'0' * decimals}{percent}" if decimals else percent

    def body(length: int) -> str:
        spaced = "#,###"
        if length > 5:
            spaced = re.sub(r"\d", "#", lakhs(10 ** (length - 1))).replace(",", r"\,")
        return f"{before}{spaced[:-1]}0{after}"

    if digits < 0:
        length = -digits
        least = 10 ** (length - 1 - length % 2)  # that has as many commas
        return f"[>={least}]{body(length)};[<0]-{body(0)};{body(0)}"
    return f"{plus}{body(digits)};-{body(digits)};{body(0)}"


def lakh_digits(value: object, kind: str, currency: str, may_change: bool = False) -> int:
    """What `number_format` needs to know of the value: 0 if groups of three will do."""
    if not isinstance(value, float | int) or not LAKH - 0.5 <= abs(value) < 1e15:
        return 0
    if not kind.startswith(("sum", "money")) or not in_lakhs(currency):
        return 0
    return len(f"{abs(value):.{KINDS[kind][0]}f}".partition(".")[0]) * (-1 if may_change else 1)
