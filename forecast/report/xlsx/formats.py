"""Each kind of number, as an Excel format."""

import re

from forecast.report.pages.spelling import KINDS, LAKH, in_lakhs, lakhs, symbol

OTHERS = {"text": "General", "month": "mmm yyyy", "day": "ddd d mmm yyyy"}
ANY_SIZE = -1  # of a number that may change


def number_format(kind: str, currency: str, digits: int = 0) -> str:
    """Excel groups in threes, so lakhs and crores need the count of the number's digits."""
    if kind in OTHERS:
        return OTHERS[kind]
    decimals, marks = KINDS[kind]
    before = f'"{symbol(currency)}"' if "$" in marks and currency else ""
    after = ("." + "0" * decimals) * bool(decimals) + "%" * ("%" in marks)

    def body(length: int) -> str:
        spaced = (
            re.sub(r"\d", "#", lakhs(10 ** (length - 1))).replace(",", r"\,")
            if length > 5
            else "#,###"
        )
        return f"{before}{spaced[:-1]}0{after}"

    if digits == ANY_SIZE:
        return f"[>={100 * LAKH - 0.5}]{body(9)};[>={LAKH - 0.5}]{body(7)};{body(0)}"
    return (
        f"+{body(digits)};-{body(digits)};{body(0)}"
        if "+" in marks
        else f"{body(digits)};-{body(digits)}"
    )


def lakh_digits(value: object, kind: str, currency: str, may_change: bool = False) -> int:
    """What `number_format` needs to know of the value: 0 if groups of three will do."""
    if not isinstance(value, float | int) or not LAKH - 0.5 <= abs(value) < 1e15:
        return 0
    if not kind.startswith(("sum", "money")) or not in_lakhs(currency):
        return 0
    return ANY_SIZE if may_change else len(f"{abs(value):.{KINDS[kind][0]}f}".partition(".")[0])
