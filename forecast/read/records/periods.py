"""The first and last day of each total: from its header, how it is written, and the gaps."""

import re

import numpy as np

from forecast.arrays import Array
from forecast.read.roles import period_named
from forecast.records.days import first_of_month

RUN = 3  # evenly spaced dates that show a period, where the header does not
MISSING = 1.6  # times the usual gap, from which a period is missing
MONTHS = {"month": 1, "quarter": 3, "year": 12}
ENDING = re.compile(r"\bend|\bw\W?e\b|\bto\b|\buntil\b|\bthrough\b", re.IGNORECASE)
SHORT_MONTH = 21  # days; a month's total may be dated a week early or late
MOST = 0.8  # of the gaps, that make a pattern


def spans(days: Array, header: str, stated: str, filled: bool) -> tuple[Array, Array] | None:
    """Of one outlet's distinct dates, in order. None if nothing settles them.

    `stated` is the user's word for the period. `filled` says that other outlets have sales between.
    """
    ending = stated == "ending" or bool(ENDING.search(header.replace("_", " ")))
    unit = stated if stated in ("day", "week", *MONTHS) else period_named(header)
    gaps = np.diff(days)
    if stated == "day" or (not stated and len(gaps) and (gaps == 1).mean() > 0.5):
        return _days_among_months(days, stated)
    if stated not in ("week", "starting", "ending") and (months := _months(days, unit)):
        return _calendar(days, months, ending)
    if stated in ("starting", "ending") or unit == "period" or _in_weeks(gaps, unit):
        return _up_to_the_next(days, ending)
    if unit == "week":
        return (days - 6, days) if ending else (days, days + 6)
    if filled or len(days) < RUN or gaps.min() <= 2:
        return _days_among_months(days, stated)
    return None


def _month_numbers(days: Array) -> Array:
    return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)


def _months(days: Array, unit: str) -> int | None:
    """The months in each period, if the dates go by the calendar."""
    steps, gaps = np.diff(_month_numbers(days)), np.diff(days)
    is_edge = (days == first_of_month(days)).all() or (days + 1 == first_of_month(days, 1)).all()
    in_weeks = len(gaps) > 1 and not (gaps % 7).any()
    if in_weeks or not steps.all() or unit == "week":
        return None
    are_far_apart = len(days) >= RUN and gaps.min() >= SHORT_MONTH
    if len(steps) and (is_edge or unit in MONTHS or are_far_apart):
        step = int(np.gcd.reduce(steps))
        if step in (3, 6, 12) and (len(steps) > 1 or unit != "month"):
            return step
        return MONTHS.get(unit, 1)
    return MONTHS.get(unit)


def _calendar(days: Array, months: int, ending: bool) -> tuple[Array, Array]:
    back: int | Array
    if ending or (days + 1 == first_of_month(days, 1)).all():
        back = months - 1
    else:  # a quarter may be dated by its first day, or by any day in it
        back = 0 if (days == first_of_month(days)).all() else _month_numbers(days) % months
    return first_of_month(days, -back), first_of_month(days, months - back) - 1


def _in_weeks(gaps: Array, unit: str) -> bool:
    """Whole weeks apart, or about a week apart."""
    if not len(gaps):
        return False
    if not (gaps % 7).any():
        return len(gaps) >= RUN - 1 or gaps[0] == 7
    return bool(unit != "day" and len(gaps) >= RUN and (np.abs(gaps - 7) <= 2).mean() > MOST)


def _up_to_the_next(days: Array, ending: bool) -> tuple[Array, Array]:
    """Each total runs up to its neighbour, unless a whole period is missing between them."""
    gaps = np.diff(days)
    usual = int(np.median(gaps)) if len(gaps) else 7
    usual = 7 if (gaps == 7).mean() > 1 / 3 or not len(gaps) else usual
    lengths = np.where(gaps > MISSING * usual, usual, gaps)
    # In a pattern such as 4-4-5, the period at the end is as long as its like.
    repeats = len(lengths) >= 6 and (lengths[3:] == lengths[:-3]).mean() > MOST
    if ending:
        return days - np.append(lengths[2] if repeats else usual, lengths) + 1, days
    return days, days + np.append(lengths, lengths[-3] if repeats else usual) - 1


def _days_among_months(days: Array, stated: str) -> tuple[Array, Array]:
    """Older records are often by the month: a run of firsts, with nothing between them."""
    is_month = (days == first_of_month(days)) & (np.append(days[1:], 0) >= first_of_month(days, 1))
    if stated or is_month.sum() < RUN:
        return days, days
    return days, np.where(is_month, first_of_month(days, 1) - 1, days)
