"""Dates and times as written, with day or month first decided once for each column."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from forecast.arrays import Array, in_use, look_up
from forecast.cores import side_by_side
from forecast.frozen import frozen
from forecast.read.cells.day_names import (
    EXCEL_EPOCH,
    NO_DATE,
    UNREAD,
    are_months,
    days_of,
    period_of,
)
from forecast.read.cells.table import Column, Format, Table
from forecast.read.files.sheet import found
from forecast.read.roles import period_named, roles_of
from forecast.records.basics import InputError
from forecast.records.days import DAY, date_of, first_of_month, other_way_round

UTC = r"(?:\dZ|\bUTC)\s*$|^1[0-9]{9}([0-9]{3})?$"
DOTTED_TIME = r"([0-9]{2})\s+([0-9]{1,2})[.h]([0-5][0-9])(?:\.[0-5][0-9])?$"
HOUR = r"^(?P<date>.*?)(?:^|[\sT,_-]+)(?P<hour>[0-9]{1,2})$"
REST = (
    r"^(?P<minute>[0-5][0-9])(?::(?P<second>[0-5][0-9])(?:[.,][0-9]+)?)?[\s\x{202f}]*"
    r"(?:(?P<half>[AaPp])\.?\s?[Mm]\b\.?)?\s*(?:Z|[A-Za-z]{1,4}[Tt]$|[A-Z]{1,4}T\b|UTC|hrs)?\s*"
    r"(?:[+-][0-9]{1,2}:?(?:[0-9]{2})?$)?(?P<date>.*)$"
)
AT_ONCE = 1 << 18  # stamps
QUARTER_HOUR = 900  # seconds; clocks change only on one
SPREAD = 14  # days, by which undoing Excel's swap may lengthen a log
AS_CLOCK = {  # other ways to write a time of day
    r"^([0-9]{1,2})\s*([AaPp][Mm])$": r"\1:00 \2",
    r"^([12][0-9]|0[1-9]|[1-9])[.h]([0-5][0-9])\b": r"\1:\2",
    r"^([01]?[0-9]|2[0-3])$": r"\1:00",
    r"^PT([0-9]+)H([0-9]{2})M.*": r"\1:\2",  # in .ods
}


@frozen
class Stamps:
    seconds: Array  # each row's local time
    timed: bool
    question: str = ""
    in_utc: bool = False
    lengths: Array | None = None  # in days, of each row's period where it is written as one; or 0


def timestamps(
    table: Table, month_first: bool, strict: bool = False
) -> tuple[Table, Stamps | None]:
    """The table's dates have no blanks. If `strict`, day or month first is never guessed."""
    if "timestamp" not in table:
        return table, None
    if "year" in table:
        texts = list(map("{} {}".format, table["timestamp"].texts(), table["year"].texts()))
        both = Column.of_texts(table["timestamp"].header, texts, np.arange(len(table)))
        table = table.having(timestamp=both, year=None)
    column = table["timestamp"]
    texts, which, clock = _take_apart(column.values)
    months = period_named(column.header) in ("month", "period") or are_months(texts)
    used = in_use(which[column.used], len(texts))
    readings = np.zeros((len(texts), 2), np.int64)  # day first, month first
    readings[used] = [days_of(texts[index], months) for index in np.flatnonzero(used)]
    if (readings[used] == NO_DATE).all():
        text = f'"{column.header}" has times but no dates, so it was not applied.'
        return table.noting(text), None
    table.refuse(
        column.rows_with(((readings.max(axis=1) <= UNREAD)[which] | (clock < 0)) & column.used),
        lambda row: (
            f'{column.quoted(row)} under "{column.header}" is not a date. '
            "Write it like 2026-03-14 or 14/03/2026, with its year."
        ),
    )
    if table.typed and _undo_swap(texts, readings, used):
        table = table.noting(
            f'Excel had swapped day and month in part of "{column.header}", which was undone.'
        )
    table, days, question = _choose(table, readings, used, which, month_first, strict)
    seconds = look_up(look_up(days * DAY, which) + clock, column.codes)
    timed = bool(clock[column.used].any())
    if "time" in table and not timed:
        if (of_day := _times(table)) is None:
            header = table["time"].header
            table = table.noting(f'"{header}" holds no times of day, so it was not applied.')
        else:
            seconds, timed = seconds + of_day, True
    marked = (c.text(0) for c in table.every("timestamp", "time"))
    if not timed:
        written = np.array([(period_of(text, months) or (0, 0))[1] for text in texts])
        lengths = written[which][column.codes] if written.any() else None
        return table, Stamps(seconds, timed, question, lengths=lengths)
    if not any(re.search(UTC, text) for text in marked):
        return table, Stamps(seconds, timed, question)
    if not table.time_zone:
        text = (
            f'the times under "{column.header}" are in UTC, so hours and dayparts are withheld. '
            "Add --time-zone, such as Asia/Kolkata."
        )
        return table.noting(text), Stamps(seconds, timed, question, in_utc=True)
    table = table.noting(Format(f"UTC was converted to {table.time_zone}"))
    return table, Stamps(_local(seconds, ZoneInfo(table.time_zone)), timed, question)


def _local(seconds: Array, zone: ZoneInfo) -> Array:
    quarters, at = np.unique(seconds // QUARTER_HOUR, return_inverse=True)
    moments = (datetime.fromtimestamp(QUARTER_HOUR * q, zone) for q in quarters.tolist())
    return (
        seconds + np.array([own.utcoffset() for own in moments], "timedelta64[s]").astype(int)[at]
    )


def looks_like_dates(texts: list[str], months: bool = False) -> bool:
    if not texts or not all(re.search(r"\d", text) for text in texts[:-1] or texts):
        return False
    texts = texts[:-1] if len(texts) > 2 else texts  # the last may be a total's label
    if months and all(max(days_of(text, True)) > UNREAD and not text.isdigit() for text in texts):
        return True
    if not all(re.search(r"\d[-/. ]+\w+[-/., ]+\d|[a-z]{3}", text, re.I) for text in texts):
        return False
    dates, which, _ = _take_apart(pa.array(texts, pa.string()))
    return all(max(days_of(dates[i])) > UNREAD for i in set(which))


def _times(table: Table) -> Array | None:
    column = table["time"]
    spelled = column.values
    for pattern, as_clock in AS_CLOCK.items():
        spelled = pc.replace_substring_regex(spelled, pattern, as_clock)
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
    if found(stamps[:20], DOTTED_TIME).any():
        stamps = pc.replace_substring_regex(stamps, DOTTED_TIME, r"\1 \2:\3")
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
    clock = hours.astype(np.int32).ravel()[3 * left + half.astype(np.int8)[right]]
    clock += (number(minute) * 60 + number(second))[right]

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

    starts = range(0, len(stamps) + 1, AT_ONCE)
    parts, colons = zip(*side_by_side(cut, starts, len(starts) > 1), strict=True)
    pieces, timed = pa.chunked_array(parts).combine_chunks(), np.concatenate(colons)
    codes, last = pieces.indices.to_numpy(), np.cumsum(timed + np.int8(1), dtype=np.int32) - 1
    return pieces.dictionary, codes[last - timed], codes[last], timed


def _undo_swap(texts: list[str], readings: Array, used: Array) -> bool:
    """Excel turns 03/04 into a date its own way round, and leaves 13/04 as text if it cannot."""
    as_text = used & (readings == UNREAD).any(axis=1)
    stored = used & ~as_text
    are_dates = all(texts[i][4:5] == "-" for i in np.flatnonzero(stored))
    if not (as_text.any() and stored.any() and are_dates):
        return False
    days, swapped = readings.max(axis=1), readings.max(axis=1)
    swapped[stored] = other_way_round(days[stored])
    if any(date_of(day).day > 12 for day in days[stored]) or (swapped == days).all():
        return False
    if np.ptp(swapped[used]) >= np.ptp(days[used]) + SPREAD:
        return False
    readings[stored] = swapped[stored, None]
    return True


def _monthly(header: str, readings: Array) -> int | None:
    """The reading in which every date starts a month, if its header or a second year agrees."""
    for side, days in enumerate(readings.T):
        is_likely = "month" in roles_of(header) or len(set(days)) > 12
        if is_likely and (days == first_of_month(days)).all():
            return side
    return None


def _choose(
    table: Table, readings: Array, used: Array, which: Array, habit: bool, strict: bool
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
    elif (monthly := _monthly(column.header, readings[used])) is not None:
        side, sure = monthly, True
    elif strict:
        row = table.first(column.rows_with((readings[:, 0] != readings[:, 1])[which]))
        raise InputError(
            f'{table.where(row)}: "{column.text(row)}" could have the day or the month first. '
            "Write it like 2026-03-14, or add --dates day-first or --dates month-first."
        )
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
    start = date_of(readings[used, side].min())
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
