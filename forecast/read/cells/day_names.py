"""One day, or one period, as it is written."""

import re
from datetime import date
from functools import cache

from forecast.read.roles import plain
from forecast.read.words import LOCALES
from forecast.records.days import first_of_month

MONTHS = ["january", "february", "march", "april", "may", "june", "july", "august", "september"]
MONTHS += ["october", "november", "december"]
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
EXCEL_EPOCH = 25_569  # Excel's number for 1 January 1970
UNREAD, NO_DATE = -(10**6), -(10**6) - 1


@cache
def _month_names() -> dict[str, int]:
    from babel.dates import get_month_names  # only other languages need wait for it

    return {
        plain(name): number
        for locale in reversed(LOCALES)
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, locale).items()
    }


def month_named(text: str) -> int | None:
    """For an English month's name that stands alone."""
    word = text.casefold().rstrip(".")
    fitting = (number for number, name in enumerate(MONTHS, 1) if name.startswith(word))
    return next(fitting, None) if len(word) > 2 else None


def _month(words: list[str]) -> int | None:
    english = [number for word in words if (number := month_named(word))]
    unknown = [w for w in words if w not in ("st", "nd", "rd", "th") and w[:3] not in WEEKDAYS]
    if len(english) == len(unknown) == 1:
        return english[0]
    # The last, since "mar" may be a Tuesday that stands before the month.
    named = [number for word in words if (number := _month_names().get(word))] or english
    return named[-1] if named else None


def are_months(texts: list[str]) -> bool:
    """ "Jan-25, Feb-25" are months; "Jan-25, Jan-26, Jan-27" are days that lack a year."""
    pairs = [re.fullmatch(r"([^\W\d]{3,9})[-' ]+(\d\d)", text) for text in texts if text]
    parts = [pair.groups() for pair in pairs if pair]
    names, years = ({part[side] for part in parts} for side in (0, 1))
    return bool(parts) and len(names) >= len(years)


def period_of(text: str, months: bool = False) -> tuple[int, int] | None:
    """The first day and the length of a period written as one: March 2026, Q1 2026 or 2026-W10."""
    text = text[:60].strip()
    parts = re.findall(r"[0-9]+", text)
    if 3 < len(parts) <= 6 and len(ends := re.split(r"\s+(?:[-–]|to)\s+", text)) == 2:
        first, last = (days_of(end) for end in ends)
        lengths = [(b - a + 1, a) for a, b in zip(first, last, strict=True) if b >= a > UNREAD]
        return min(lengths)[::-1] if lengths else None
    if len(parts) > 2 or not parts:
        return None
    year = max(parts, key=len)
    if week := re.search(r"(?:\b|\d)w(?:ee)?k?\W?(\d\d?)\b", text, re.I):
        fourth = _day(year, 1, 4)  # by ISO 8601, it is in week 1
        return (fourth - (fourth + 3) % 7 + 7 * (int(week[1]) - 1), 7) if len(year) == 4 else None
    if quarter := re.search(r"(?:\b|\d)q(?:tr|uarter)?\W?([1-4])\b", text, re.I):
        if "fy" in text.casefold() or len(parts) < 2:  # a financial year may start in any month
            return None
        month, length = 3 * int(quarter[1]) - 2, 3
    elif len(parts) == 1 and re.fullmatch(r"(19|20)\d\d", text):
        month, length = 1, 12
    elif len(parts) == 1 and months and re.fullmatch(r"20\d{4}", text):
        year, month, length = text[:4], int(text[4:]), 1
    elif len(parts) == 1 and (months or len(year) == 4) and (named := _month(_words(text))):
        month, length = named, 1
    elif sorted(map(len, parts)) in ([1, 4], [2, 4]) and len(text) <= 7:
        month, length = int(min(parts, key=len)), 1
    else:
        return None
    day = _day(year, month, 1)
    return None if day == UNREAD else (day, int(first_of_month(day, length)) - day)


def _words(text: str) -> list[str]:
    return list(filter(None, map(plain, re.findall(r"[^\s\d_.,/-]+", text[:60]))))


def days_of(text: str, months: bool = False) -> tuple[int, int]:
    """Days since 1970, read day first and read month first. A period is its first day."""
    words, parts = _words(text), re.findall(r"[0-9]+", text[:60])
    if parts in ([], ["0"]) and not words:
        return NO_DATE, NO_DATE
    if len(parts) != 3 and (period := period_of(text, months)):
        return (period[0],) * 2
    month = _month(words) if len(parts) < 3 else None
    if month and len(parts) == 2:
        day, year = parts[::-1] if len(parts[0]) == 4 else parts
        return (_day(year, month, int(day)),) * 2
    if len(parts) == 1 and len(parts[0]) == 5:
        return (int(parts[0]) - EXCEL_EPOCH,) * 2
    if len(parts) == 1 and len(parts[0]) == 8:
        parts = [parts[0][:4], parts[0][4:6], parts[0][6:]]
    if len(parts) != 3 or month:
        return UNREAD, UNREAD
    if parts[0] == "1899":  # how Excel shows a time with no date
        return NO_DATE, NO_DATE
    if len(parts[0]) == 4:
        return (_day(parts[0], int(parts[1]), int(parts[2])),) * 2
    first, second = int(parts[0]), int(parts[1])
    return _day(parts[2], second, first), _day(parts[2], first, second)


def _day(year: str, month: int, day: int) -> int:
    full = 2000 + int(year) if len(year) == 2 else int(year)
    try:
        return (date(full, month, day) - date(1970, 1, 1)).days if 1970 < full < 2200 else UNREAD
    except (ValueError, OverflowError):
        return UNREAD
