"""Dates and times as written, with day or month first decided once for each column."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from forecast.arrays import Array
from forecast.model import DAY, as_date, other_way_round
from forecast.read.cells.table import Format, Table
from forecast.read.files.sheet import found

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
HOUR = r"^(?P<date>.*?)(?:^|[\sT,_-]+)(?P<hour>[0-9]{1,2})$"
REST = (
    r"^(?P<minute>[0-5][0-9])(?::(?P<second>[0-5][0-9])(?:[.,][0-9]+)?)?[\s\x{202f}]*"
    r"(?:(?P<half>[AaPp])\.?\s?[Mm]\b\.?)?\s*(?:Z|[A-Za-z]{1,4}[Tt]$|[A-Z]{1,4}T\b|UTC|hrs)?\s*"
    r"(?:[+-][0-9]{1,2}:?(?:[0-9]{2})?$)?(?P<date>.*)$"
)
AT_ONCE = 1 << 18  # stamps
EXCEL_EPOCH = 25_569  # Excel's number for 1 January 1970
UNREAD, NO_DATE = -(10**6), -(10**6) - 1


@dataclass(frozen=True, eq=False)
class Stamps:
    seconds: Array  # each row's local time
    timed: bool
    question: str = ""


def timestamps(table: Table, month_first: bool) -> tuple[Table, Stamps | None]:
    """The table's dates have no blanks."""
    if "timestamp" not in table:
        return table, None
    column = table["timestamp"]
    texts, which, clock = _take_apart(column.values)
    used = np.zeros(len(texts), bool)
    used[which[column.used]] = True
    readings = np.zeros((len(texts), 2), np.int64)  # day first, month first
    readings[used] = [_days(texts[index]) for index in np.flatnonzero(used)]
    if (readings[used] == NO_DATE).all():
        text = f'"{column.header}" has times but no dates, so it was not applied.'
        return table.noting(text), None
    table.refuse(
        column.rows_with(((readings.max(axis=1) <= UNREAD)[which] | (clock < 0)) & column.used),
        lambda row: (
            f'"{column.text(row)[:40]}" under "{column.header}" is not a date. '
            "Write it like 2026-03-14 or 14/03/2026, with its year."
        ),
    )
    if table.typed and _undo_swap(texts, readings, used):
        table = table.noting(
            f'Excel had swapped day and month in part of "{column.header}", which was undone.'
        )
    table, days, question = _choose(table, readings, used, which, month_first)
    seconds = ((days * DAY)[which] + clock)[column.codes]
    timed = bool(clock[column.used].any())
    if "time" in table and not timed:
        if (of_day := _times(table)) is None:
            header = table["time"].header
            table = table.noting(f'"{header}" holds no times of day, so it was not applied.')
        else:
            seconds, timed = seconds + of_day, True
    return table, Stamps(seconds, timed, question)


def looks_like_dates(texts: list[str]) -> bool:
    dates, which, _ = _take_apart(pa.array(texts, pa.string()))
    spelled = all(re.search(r"\d[-/. ]+\w+[-/., ]+\d|[a-z]{3}", text, re.I) for text in texts)
    return bool(texts) and spelled and all(max(_days(dates[i])) > UNREAD for i in set(which))


def _times(table: Table) -> Array | None:
    column = table["time"]
    spelled = pc.replace_substring_regex(
        column.values, r"^([0-9]{1,2})\s*([AaPp][Mm])$", r"\1:00 \2"
    )
    spelled = pc.replace_substring_regex(
        spelled, r"^([12][0-9]|0[1-9]|[1-9])[.h]([0-5][0-9])\b", r"\1:\2"
    )
    spelled = pc.replace_substring_regex(spelled, r"^([01]?[0-9]|2[0-3])$", r"\1:00")
    _, _, clock = _take_apart(spelled)
    bad = (~found(spelled, r":|^[0-9]*[.,][0-9]+$|^$") | (clock < 0)) & column.used
    if bad[1:][column.used[1:]].all():
        return None
    table.refuse(
        column.rows_with(bad),
        lambda row: (
            f'"{column.text(row)[:40]}" under "{column.header}" is not a time. Write it like 13:45.'
        ),
    )
    return clock[column.codes]


def _take_apart(stamps: pa.Array) -> tuple[list[str], Array, Array]:
    """The distinct dates, each stamp's index among them, and its time in seconds (< 0 if bad).

    Millions of stamps have only thousands of distinct halves around their first colon.
    """
    texts, left, right, timed = _halves(stamps)

    def number(part: pa.Array) -> Array:
        digits = pc.if_else(pc.equal(part, ""), "0", part)
        return np.asarray(digits.cast(pa.int32()).fill_null(-DAY))

    before, hour = pc.extract_regex(texts, HOUR).flatten()
    minute, second, half, after = pc.extract_regex(texts, REST).flatten()
    hour = np.where(number(hour) > 24, -DAY, number(hour))
    # Each left half's hour: as written, before noon, and after.
    hours = np.stack([hour, hour - 12 * (hour == 12), hour + 12 * (hour < 12)], axis=1) * 3600
    half = found(half.fill_null(""), "a") + 2 * found(half.fill_null(""), "p")
    clock = (
        hours.astype(np.int32).ravel()[3 * left + half.astype(np.int8)[right]]
        + (number(minute) * 60 + number(second))[right]
    )

    # An Excel serial holds the day before its point and the time after it; Unix time has both.
    serial = found(texts, r"^([0-9]{5}([.,][0-9]+)?|0?[.,][0-9]+|1[0-9]{9}([0-9]{3})?)$")
    value = pc.replace_substring(pc.if_else(serial, texts, "0"), ",", ".").cast(pa.float64())
    value = np.asarray(value)
    unix = np.where(value > 1e11, value / 1000, value) + EXCEL_EPOCH * DAY
    days, seconds = np.divmod(np.rint(np.where(value > 1e6, unix, value * DAY)).astype(int), DAY)
    alone = pc.if_else(serial, pa.array(days).cast(pa.string()), texts)

    dates = pa.concat_arrays([before, after, alone]).fill_null("").dictionary_encode()
    before, after, alone = np.split(dates.indices.to_numpy(), 3)
    leads = found(dates.dictionary, "[0-9]")[before]
    which = np.where(leads, before, -1)[left]
    np.copyto(which, after[right], where=which < 0)
    untimed = np.flatnonzero(~timed)
    which[untimed], clock[untimed] = alone[left[untimed]], seconds[left[untimed]]
    return dates.dictionary.to_pylist(), which, clock


def _halves(stamps: pa.Array) -> tuple[pa.Array, Array, Array, Array]:
    """The distinct halves, each stamp's two indices among them, and whether it had a colon."""

    def cut(start: int) -> tuple[pa.DictionaryArray, Array]:
        halves = pc.split_pattern(stamps[start : start + AT_ONCE], ":", max_splits=1)
        return halves.flatten().dictionary_encode(), np.asarray(halves.value_lengths()) == 2

    with ThreadPoolExecutor(2) as pool:
        parts, colons = zip(*pool.map(cut, range(0, len(stamps) + 1, AT_ONCE)), strict=True)
    pieces, timed = pa.chunked_array(parts).combine_chunks(), np.concatenate(colons)
    codes, last = pieces.indices.to_numpy(), np.cumsum(timed + np.int8(1), dtype=np.int32) - 1
    return pieces.dictionary, codes[last - timed], codes[last], timed


def _days(text: str) -> tuple[int, int]:
    """Days since 1970, read day first and read month first."""
    words = re.findall(r"[^\W\d_]+", text.lower())
    parts = re.findall(r"[0-9]+", text[:60])
    month = next((MONTHS.index(w[:3]) + 1 for w in words if w[:3] in MONTHS), None)
    if parts in ([], ["0"]) and not words:
        return NO_DATE, NO_DATE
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
    full = int(year) + 2000 * (len(year) == 2)
    try:
        return (date(full, month, day) - date(1970, 1, 1)).days if 1970 < full < 2200 else UNREAD
    except (ValueError, OverflowError):
        return UNREAD


def _undo_swap(texts: list[str], readings: Array, used: Array) -> bool:
    """Excel turns 03/04 into a date its own way round, and leaves 13/04 as text if it cannot."""
    as_text = used & (readings == UNREAD).any(axis=1)
    stored = used & ~as_text
    if (
        not as_text.any()
        or not stored.any()
        or any("-" not in texts[i][4:5] for i in np.flatnonzero(stored))
    ):
        return False
    days, swapped = readings.max(axis=1), readings.max(axis=1)
    swapped[stored] = other_way_round(days[stored])
    if (
        any(as_date(day * DAY).day > 12 for day in days[stored])
        or np.ptp(swapped[used]) >= np.ptp(days[used]) + 14
        or (swapped == days).all()
    ):
        return False
    readings[stored] = swapped[stored, None]
    return True


def _choose(
    table: Table, readings: Array, used: Array, which: Array, habit: bool
) -> tuple[Table, Array, str]:
    """Each date's day, and the question to ask if the other reading would reorder the days."""
    column = table["timestamp"]
    if (readings[used, 0] == readings[used, 1]).all():
        return table, readings[:, 0], ""
    unfit = (readings == UNREAD) & used[:, None]
    sure = bool(table.dates) or unfit.any()
    if table.dates:
        side = int(table.dates == "month-first")
    elif sure:
        side = int(unfit.sum(axis=0).argmin())
    else:  # a log is a run of days, so the reading that spans less is the likelier
        spans = np.ptp(readings[used], axis=0)
        side = int(habit if spans[0] == spans[1] else spans.argmin())
    order = ("day", "month")[side]
    table.refuse(
        column.rows_with(unfit[:, side][which]),
        lambda row: (
            f'"{column.text(row)}" under "{column.header}" cannot be read {order} first, '
            "as the other dates are. Write the column's dates in one way."
        ),
    )
    table = table.noting(Format(f'"{column.header}" has the {order} first'))
    if sure:
        return table, readings[:, side], ""
    start = as_date(readings[used, side].min() * DAY)
    remedy = "--dates day-first or --dates month-first"
    table = table.noting(
        f"every date fits both day first and month first. Taken {order} first, the log starts on "
        f"{start.day} {start:%B %Y}. To settle it, add {remedy}."
    )
    ranks = [np.unique(reading, return_inverse=True)[1] for reading in readings[used].T]
    question = (
        f'{table.address}: every date under "{column.header}" fits both day first and month first, '
        f"and the result depends on which is meant. Add {remedy}."
    )
    return table, readings[:, side], "" if (ranks[0] == ranks[1]).all() else question
