"""The plan: a table of settings, each with an optional 90% range."""

import re

import numpy as np

from forecast.model import InputError, Setting
from forecast.names import did_you_mean, squash
from forecast.read.cells.numbers import numbers
from forecast.read.cells.table import Column, Table
from forecast.settings import SETTINGS, checked, rule

SPELLINGS = {
    **{squash(name): name for name in SETTINGS},
    "fixedcost": "fixed_costs",
    "openingcosts": "opening_cost",
    "foodcosts": "food_cost",
    "rampup": "ramp_up_months",
    "priceelasticity": "elasticity",
}


def read_plan(table: Table, earlier: dict[str, Setting]) -> dict[str, Setting]:
    """The earlier settings, and the table's."""
    plan = dict(earlier)
    given = [role for role in ("value", "low", "high") if role in table]
    table = table.leave_out(table.blank(*given), "no value")
    if not len(table):
        return plan
    table = table.having(**{role: _hours_as_numbers(table[role]) for role in given})
    read = {role: numbers(table, table[role], money=True) for role in given}
    for row, text in enumerate(table.first_of("setting").texts()):
        where = table.where(row)
        name = _setting_name(text, where)
        figures = dict.fromkeys(("value", "low", "high"), np.nan)
        for role, cells in read.items():
            code = cells.column.codes[row]
            figures[role] = cells.distinct[code]
            # 30 means 30%. So does 1 mean 1%, except for a first month at full volume.
            whole = figures[role] > 1 or (figures[role] == 1 and name != "ramp_up_start")
            if rule(name).percent and whole and not cells.percent[code]:
                figures[role] /= 100
        value, low, high = figures.values()
        if np.isnan([value, low, high]).all():
            continue
        if np.isnan(value) and np.isnan(value := (low + high) / 2):
            raise InputError(f"{where}: {name} needs a value, or both a low and a high.")
        low, high = (value if np.isnan(end) else end for end in (low, high))
        if name == "elasticity":  # people give it with either sign; demand falls as prices rise
            value, (low, high) = -abs(value), sorted((-abs(low), -abs(high)))
        if name in plan:
            raise InputError(f"{where}: {name} is already set, at {plan[name].where}. Keep one.")
        plan[name] = checked(name, Setting(float(value), float(low), float(high), where))
    return plan


def _setting_name(text: str, where: str) -> str:
    spelled = re.sub("(%|pct|percent|percentage)$", "", squash(text))
    if spelled in SPELLINGS:
        return SPELLINGS[spelled]
    if channel := re.fullmatch("commission(?:rate)?(.*)|(.+)commission", spelled):
        return f"commission_{channel[1] or channel[2] or ''}".rstrip("_")
    hint = did_you_mean(text.replace(" ", "_"), [*SETTINGS, "commission_delivery"])
    hint = hint.strip() or f"The settings are {', '.join(SETTINGS)}."
    raise InputError(f'{where}: "{text}" is not a setting. {hint}')


def _hours_as_numbers(column: Column) -> Column:
    def number(text: str) -> str:
        clock = re.fullmatch(r"(?:1899-12-3. )?(\d\d?)(?::(\d\d)(?::00)?)? ?([ap]m)?", text, re.I)
        if not clock or not (clock[2] or clock[3]):
            return text
        hour = int(clock[1]) % 12 + 12 * (clock[3].lower() == "pm") if clock[3] else int(clock[1])
        return f"{(hour * 60 + int(clock[2] or 0)) * 10**6 // 60}e-6"

    return Column.of_texts(column.header, map(number, column.values.to_pylist()), column.codes)
