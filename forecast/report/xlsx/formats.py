"""Each kind of number, as an Excel format."""

from forecast.report.pages.spelling import KINDS, symbol


def number_format(kind: str, currency: str) -> str:
    decimals, marks = KINDS[kind]
    digits = "#,##0" + ("." + "0" * decimals) * bool(decimals) + "%" * ("%" in marks)
    body = f'"{symbol(currency)}"{digits}' if "$" in marks and currency else digits
    return f"+{body};-{body};{body}" if "+" in marks else f"{body};-{body}"
