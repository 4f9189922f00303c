"""A report with its measures down the side and its days across is turned the usual way round."""

import re
from dataclasses import replace
from itertools import takewhile

import pyarrow as pa

from forecast.read.cells.dates import looks_like_dates
from forecast.read.files.formats import grid_sheet
from forecast.read.files.sheet import Sheet
from forecast.read.money_words import money_role
from forecast.read.roles import SUMS

YEAR = r"\b(?:19|20)\d\d\b"


def measures_across(sheet: Sheet) -> Sheet:
    labels = {row[0] for row in sheet.head if row and not row[0][-1:].isdigit()}  # no ids or dates
    if not any(money_role(label) in SUMS for label in labels):
        return sheet
    for number, row in enumerate(sheet.head):
        if len(row) < 3 or not re.search(r"\d", row[1]):
            continue
        body = list(takewhile(any, sheet.head[number + 1 : number + 60]))
        roles = [money_role(own[0]) for own in body if own[0].casefold() != "total"]
        is_measures = any(role in SUMS for role in roles) and roles.count(None) <= len(roles) / 2
        each_once = len({own[0] for own in body}) == len(body)
        if is_measures and each_once and len(dates := _dates(row)) > 1:
            columns = [
                ["Date", *dates],
                *([*own, *[""] * len(row)][: len(dates) + 1] for own in body),
            ]
            turned = grid_sheet(sheet.address, sheet.names, [pa.array(own) for own in columns])
            return replace(turned, typed=sheet.typed, currency=sheet.currency, hidden=sheet.hidden)
    return sheet


def _dates(row: list[str]) -> list[str]:
    """A day such as "Mon, Mar 16" takes its year from the corner, which gives the whole period."""
    dates = list(takewhile(bool, row[1:]))
    if (years := re.findall(YEAR, row[0])) and not re.search(YEAR, dates[0]):
        year, past_january = int(years[0]), False
        for number, text in enumerate(dates):
            is_january = bool(re.search(r"\bjan", text, re.I))
            year, past_january = year + (is_january and past_january), not is_january
            dates[number] = f"{text} {year}" if re.search(r"\d", text) else text
    return dates if looks_like_dates(dates, months=True) else []
