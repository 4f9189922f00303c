"""Numbers and dates as a sentence or a table shows them."""

import re
from dataclasses import replace
from datetime import date
from functools import cache
from math import floor, isfinite, isinf, log10
from typing import Any

from forecast.names import same_currency
from forecast.records.basics import Figure
from forecast.report.pages.blocks import Cell, Chart, Text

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
DATES = {"month": "{0:%b %Y}", "day": "{0:%a} {0.day} {0:%b %Y}", "date": "{0.day} {0:%B %Y}"}
LAKH = 100_000
LARGEST = 1e15  # that is written in full, as in Excel
SAME = 0.0005  # a smaller change shows as 0.0%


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
    return re.sub(r"(\d)(?=(\d\d)*\d{3}$)", r"\1,", str(whole))


def spell(value: Any, kind: str, currency: str = "") -> str:
    """A value as a sentence or the terminal shows it."""
    if isinstance(value, Cell):
        return spell(value.value, value.kind or kind, currency)
    if value is None or value != value:
        return ""
    if isinstance(value, str) or kind == "text":
        return str(value)
    if kind in DATES:
        return DATES[kind].format(value)
    if isinf(value):
        return "never"
    decimals, marks = KINDS[kind]
    shown = round(value * (100 if "%" in marks else 1), decimals)
    digits = f"{abs(shown):,.{decimals}f}" if abs(shown) < LARGEST else f"{abs(shown):.2e}"
    if "$" in marks and LAKH <= abs(shown) < LARGEST and in_lakhs(currency):
        digits = lakhs(int(abs(shown))) + "".join(digits.partition(".")[1:])
    text = (symbol(currency) if "$" in marks else "") + digits + ("%" if "%" in marks else "")
    if shown < 0:
        return f"-{text}"
    return f"+{text}" if shown > 0 and "+" in marks else text


def roughly(value: float) -> float:
    """A forecast sum has three digits that mean anything, at best."""
    return float(f"{value:.3g}") if abs(value) >= 1000 else value


def about(value: float, currency: str) -> str:
    return spell(roughly(value), "sum", currency)


def count_kind(value: float) -> str:
    return "tenths" if abs(value) < 20 else "count"


def rounded(figure: Figure) -> Figure:
    """To what its range supports: two or three digits of the range's width, and no more."""
    width, size = figure.high - figure.low, max(map(abs, vars(figure).values()))
    if not isfinite(width) or size < 1000:
        return figure
    step = floor(log10(max(width / 10, size / 1000)))
    # An estimate or an end that is far smaller than the width keeps two digits of its own.
    return Figure(
        *(round(v, -min(step, floor(log10(abs(v) + 1)) - 1)) for v in vars(figure).values())
    )


def ranged(figure: Figure, kind: str, currency: str = "", unit: str = "") -> str:
    kind = count_kind(figure.estimate) if kind == "count" else kind
    shown = rounded(figure) if kind in ("sum", "sum change", "count") else figure
    estimate, low, high = (spell(v, kind, currency) for v in vars(shown).values())
    return f"{estimate}{unit}" + (f" (likely range {low} to {high})" if low != high else "")


def more_or_less(change: float) -> str:
    if abs(change) < SAME:
        return "the same as"
    return f"{abs(change):.1%} {'more' if change > 0 else 'less'} than"


def made_today(has_ranges: bool = True) -> Text:
    text = f"Made on {spell(date.today(), 'date')}."
    if has_ranges:
        text += " Nine times in ten, a result should fall between its low and its high."
    return Text(text, "small")


def in_axis_units(chart: Chart, currency: str) -> Chart:
    """With sums in lakhs or millions, so that each tick is short and exact in any program."""
    if chart.y_kind not in KINDS or chart.kind in ("waterfall", "parity"):
        return chart
    marks = KINDS[chart.y_kind][1]
    values = (v for plot in chart.plots for v in plot.values if v is not None and isfinite(v))
    largest, sign = max(map(abs, values), default=0), symbol(currency) if "$" in marks else ""
    units = {1e6: "million", 1e3: "thousand"}
    if sign and in_lakhs(currency):
        units = {1e7: "crore", 1e5: "lakh"}
    size, name = next((own for own in units.items() if largest >= 2 * own[0]), (1, ""))
    if "%" in marks:
        size, name = 0.01, "%"
    plots = [replace(plot, values=[v and v / size for v in plot.values]) for plot in chart.plots]
    title = ", ".join(filter(None, (chart.y_title, f"{sign.strip()} {name}".strip())))
    return replace(chart, plots=plots, y_kind="", y_title=title)


def odds(chance: float) -> str:
    return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"
