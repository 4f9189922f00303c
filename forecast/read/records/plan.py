"""The plan's settings, each with an optional 90% range; and the scenarios that override it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import compress

import numpy as np

from forecast.names import did_you_mean, key, nearest, squash
from forecast.read.cells.currencies import currency_of
from forecast.read.cells.numbers import numbers
from forecast.read.cells.table import Column, Table
from forecast.read.records.sites import days_in
from forecast.records.basics import InputError, Setting
from forecast.records.log import Origin
from forecast.settings import SETTINGS, checked, is_cost, rule

SPELLINGS = {
    **{squash(name): name for name in SETTINGS},
    "fixedcost": "fixed_costs",
    "openingcosts": "opening_cost",
    "foodcosts": "food_cost",
    "loanamount": "loan",
    "loanterm": "loan_months",
    "interest": "interest_rate",
    "cannibalization": "cannibalisation",
    "securitydeposit": "deposit",
    "rampup": "ramp_up_months",
    "priceelasticity": "elasticity",
}
ENDS = ("value", "low", "high")


def read_plan(table: Table, earlier: dict[str, Setting]) -> dict[str, Setting]:
    """The earlier settings, and the table's."""
    plan, table = dict(earlier), table.take(~table.blank(*ENDS))
    texts = table.first_of("setting").texts()
    names = [setting_name(text, table.where(row)) for row, text in enumerate(texts)]
    is_number = np.array([rule(name).kind == "number" for name in names], bool)
    figures = _figures(table.take(is_number), list(compress(names, is_number)))
    for row, name in enumerate(names):
        where = table.where(row)
        if is_number[row]:
            _refuse_slips(name, where, *(table.first_of(end).text(row) for end in ENDS))
            given = _ranged(name, where, *figures[is_number[:row].sum()])
        else:
            given = _worded(name, table.take(np.array([row])))
        if given and name in plan:
            raise InputError(f"{where}: {name} is already set, at {plan[name].where}. Keep one.")
        plan |= {name: checked(name, given)} if given else {}
    return plan


def read_scenarios(
    table: Table, earlier: dict[str, dict[str, Setting]]
) -> dict[str, dict[str, Setting]]:
    """The earlier scenarios, and the table's."""
    for row, text in enumerate(table.first_of("setting").texts()):
        if text:
            setting_name(text, table.where(row))
    plans = dict(earlier)
    for column in table.every("other"):
        if re.fullmatch(r"(meaning|note|remark|comment)s?", key(column.header)):
            continue
        if key(column.header) in map(key, plans):
            raise InputError(
                f'{table.address}: two scenarios are called "{column.header}". Rename one.'
            )
        if plan := read_plan(table.having(value=column), {}):
            plans[column.header] = plan
    return plans


def refuse_misspelt_costs(plan: dict[str, Setting], changes: Iterable[dict[str, Setting]]) -> None:
    """A near miss for one of the plan's costs would be added to it, and not take its place."""
    costs = [name for name in plan if name.startswith("cost_")]
    for name, given in (pair for own in changes for pair in own.items()):
        is_new = name.startswith("cost_") and name not in (*plan, *SETTINGS)
        if is_new and (meant := nearest(name[5:], [own[5:] for own in costs])):
            raise InputError(
                f'{given.where}: the plan has no "{name}". Did you mean "cost_{meant}"? If it '
                "is another cost, put it in the plan too, as 0."
            )


def read_settings(given: Mapping[str, object], dates: str, decimal: str) -> dict[str, Setting]:
    """Settings from the command line or a call, read as a plan's cells would be."""
    plan: dict[str, Setting] = {}
    for name, value in given.items():
        text, row = f"{value:.15g}" if isinstance(value, float) else str(value), np.zeros(1, int)
        origin = Origin(f"--set {name}", 0, 0)
        table = Table((origin,), row, {}, frozenset(), False, "", dates, decimal).having(
            setting=Column.of_texts(name, [name], row), value=Column.of_texts(name, [text], row)
        )
        if not (found := read_plan(table, {})):
            raise InputError(f"--set {name}: give it a value, as in orders_per_day=120.")
        plan |= found
    return plan


def _figures(table: Table, names: list[str]) -> np.ndarray:
    """Rows × value, low and high."""
    figures = np.full((len(table), len(ENDS)), np.nan)
    for end, role in enumerate(ENDS):
        if role in table and len(table):
            cells = numbers(table, _hours_as_numbers(table[role]), money=True)
            values, rules = cells.values, list(map(rule, names))
            # 30 means 30%, and 1 means 1%; but a first month may be 1.3 times the usual.
            least = np.array([3 if name == "ramp_up_start" else 1 for name in names])
            whole = np.array([r.percent for r in rules]) & (np.abs(values) >= least)
            is_bare = whole & ~cells.percent[cells.column.codes]
            figures[:, end] = np.where(is_bare, values / 100, values)
    return figures


def _worded(name: str, row: Table) -> Setting | None:
    if not (text := row.first_of("value").text(0)):
        return None
    day = days_in(row, "value")[0] if rule(name).kind == "date" else 0
    text = _currency(text, row.where(0)) if name == "currency" else text
    return replace(Setting.certain(day, row.where(0)), text=text)


def _currency(text: str, where: str) -> str:
    """As a file's cells would give it, so that INR is the same money as ₹."""
    if not (currency := currency_of(text)):
        raise InputError(f'{where}: "{text}" is not a currency. Write it like INR, USD or £.')
    return currency


def _refuse_slips(name: str, where: str, value: str, low: str, high: str) -> None:
    if re.fullmatch(r"0\d\d", low):
        raise InputError(
            f"{where}: {name} is {value}, with a low of {low}. If the comma is part of the number, "
            "leave it out."
        )
    texts = [text for text in (value, low, high) if text]
    its_unit = "year" if name == "interest_rate" else name.partition("_per_")[0]
    for text in texts:
        unit = re.search(r"\b(day|month|year)s?\W*$", text, re.I)
        if unit and unit[1].lower() not in its_unit:
            raise InputError(f'{where}: "{text}" cannot be {name}. {rule(name).meaning}')
    percentages = sum("%" in text for text in texts)
    if percentages and not rule(name).percent and not name.startswith("cost_"):
        raise InputError(f"{where}: {name} cannot be a percentage. {rule(name).meaning}")
    if is_cost(name) and 0 < percentages < len(texts):
        raise InputError(
            f"{where}: {name} is partly a percentage and partly money. Use one, or give two costs."
        )


def _ranged(name: str, where: str, value: float, low: float, high: float) -> Setting | None:
    if np.isnan([value, low, high]).all():
        return None
    if np.isnan(value) and np.isnan(value := (low + high) / 2):
        raise InputError(f"{where}: {name} needs a value, or both a low and a high.")
    low, high = (value if np.isnan(end) else end for end in (low, high))
    if name == "elasticity":  # people give it with either sign; demand falls as prices rise
        value, (low, high) = -abs(value), sorted((-abs(low), -abs(high)))
    return Setting(float(value), float(low), float(high), where)


def setting_name(text: str, where: str) -> str:
    spelled = re.sub("(%|pct|percent|percentage)$", "", squash(text))
    if spelled in SPELLINGS:
        return SPELLINGS[spelled]
    if channel := re.fullmatch("commission(?:rate)?(.*)|(.+)commission", spelled):
        return f"commission_{channel[1] or channel[2] or ''}".rstrip("_")
    if cost := re.fullmatch(r"cost[\s_:-]+(.+)", key(text)):
        return f"cost_{cost[1].replace(' ', '_')}"
    hint = did_you_mean(text.replace(" ", "_"), [*SETTINGS, "commission_delivery", "cost_rent"])
    hint = hint.strip() or f"The settings are {', '.join(SETTINGS)}, and cost_NAME."
    raise InputError(f'{where}: "{text}" is not a setting. {hint}')


def _hours_as_numbers(column: Column) -> Column:
    def number(text: str) -> str:
        clock = re.fullmatch(r"(?:1899-12-3. )?(\d\d?)(?::(\d\d)(?::00)?)? ?([ap]m)?", text, re.I)
        if not clock or not (clock[2] or clock[3]):
            return text
        hour = int(clock[1]) % 12 + 12 * (clock[3].lower() == "pm") if clock[3] else int(clock[1])
        return f"{(hour * 60 + int(clock[2] or 0)) * 10**6 // 60}e-6"

    return Column.of_texts(column.header, map(number, column.values.to_pylist()), column.codes)
