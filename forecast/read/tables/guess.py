"""Roles found from a column's values, where no header is a known word."""

import re

import numpy as np

from forecast.arrays import Array
from forecast.model import InputError
from forecast.names import listed
from forecast.read.cells.numbers import any_numbers, looks_numeric
from forecast.read.cells.table import Column, Table
from forecast.read.roles import LINE_MONEY, MONEY, plain

PREDICTS = 0.6  # the share of the prices' variance that an item must explain
NOT_A_FIGURE = re.compile(
    "(id|no|nr|num|number|code|ref)$|sku|plu|upc|ean|gtin|index|unnamed|serial|table|year|month"
    "|week|day|hour|age|rating|calor|weight|size|stock|tax|vat|cost|profit|margin|points"
)


def guess_roles(table: Table, priced: bool) -> Table:
    """`priced` says that a menu could stand in for the money."""
    if "item" in table and plain(table["item"].header) == "items" and looks_numeric(table["item"]):
        table = table.having(item=None)  # how many items, not which
    if _amount_is_a_count(table):
        table = table.noting(
            f'"{table["total"].header}" was taken as the quantity: it is far below the price.'
        )
        table = table.having(quantity=table["total"], total=None)
    others = table.every("other")
    numeric = [column for column in others if looks_numeric(column)]
    figures = [column for column in numeric if not NOT_A_FIGURE.search(plain(column.header))]
    texts = [column for column in others if column not in numeric and _repeats(column)]
    moneys = table.every(*LINE_MONEY, "with_tax", "order_total")[:1]

    if "item" not in table:
        scores = {
            t: max((_predicts(table, t, m) for m in moneys or figures), default=0) for t in texts
        }
        best = max(scores.values(), default=0)
        # A category predicts the price too, but clearly less well than its items do.
        fit = [
            t
            for t, score in scores.items()
            if score >= PREDICTS and 1 - score <= 2 * (1 - best) + 0.01
        ]
        table = _settle(table, "item", fit, "its values repeat and predict the price")
    if "item" not in table:
        return table
    if not any(role in table for role in MONEY):
        fit = [m for m in figures if _predicts(table, table["item"], m) >= PREDICTS]
        marked = [m for m in figures if any_numbers(table, m).currency]
        decimal = [m for m in fit if m.matches(r"[.,][0-9]").any()]
        fit = marked or decimal or ([] if priced else fit)
        table = _settle(table, "price", fit, "its figures go with the item")
    if "quantity" not in table and (money := table.every(*LINE_MONEY)):
        alone = _explained(table["item"], any_numbers(table, money[0]).values)
        fit = [
            count
            for count in figures
            if count is not money[0]
            and 1 - _explained(table["item"], _per_unit(table, money[0], count))
            < (1 - alone) / 4 - 1e-9
        ]
        table = _settle(table, "quantity", fit, "the money grows with it")
    if "order_id" not in table:
        fit = [column for column in others if _groups_lines(table, column)]
        table = _settle(table, "order_id", fit, "it groups neighbouring lines")
    return table


def _amount_is_a_count(table: Table) -> bool:
    prices = table.every("unit_price", "price")
    if (
        "quantity" in table
        or "total" in table.settled
        or not prices
        or plain(table.first_of("total").header) != "amount"
    ):
        return False
    amount, price = any_numbers(table, table["total"]), any_numbers(table, prices[0]).values
    whole = (np.nan_to_num(amount.distinct) % 1 == 0).all() and not amount.currency
    return bool(
        whole and np.mean(amount.values == 1) >= 0.2 and np.mean(amount.values < price) > 0.7
    )


def _settle(table: Table, role: str, fit: list[Column], why: str) -> Table:
    name = {"price": "money", "order_id": "order number"}.get(role, role)
    if len(fit) > 1:
        raise InputError(
            f"{table.address}: {listed(f'{chr(34)}{c.header}{chr(34)}' for c in fit)} could each "
            f"be "
            f'the {name}. Say which, as in --column "{role}={fit[0].header}".'
        )
    if fit:
        table = table.noting(f'"{fit[0].header}" was taken as the {name}, since {why}.')
    return table.having(**{role: fit[0]}) if fit else table


def _per_unit(table: Table, money: Column, count: Column) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        return any_numbers(table, money).values / any_numbers(table, count).values


def _repeats(column: Column) -> bool:
    return 1 < column.used[1:].sum() < np.count_nonzero(column.codes) and column.blank.mean() < 0.5


def _predicts(table: Table, names: Column, money: Column) -> float:
    per_unit = [_per_unit(table, money, count) for count in table.every("quantity")]
    return max(_explained(names, price) for price in (any_numbers(table, money).values, *per_unit))


def _explained(names: Column, prices: Array) -> float:
    """Adjusted R² of the log prices on the names."""
    sold = np.isfinite(prices) & (prices > 0)
    group, logs = names.codes[sold], np.log(prices[sold])
    counts = np.bincount(group)
    spare = len(logs) - np.count_nonzero(counts)
    if spare < 1 or logs.var() < 1e-12:
        return 0.0
    residuals = logs - (np.bincount(group, logs) / np.maximum(counts, 1))[group]
    return float(1 - residuals @ residuals / spare / logs.var(ddof=1))


def _groups_lines(table: Table, column: Column) -> bool:
    if not re.search("(id|no|nr|num|number|nummer|ref)$", plain(column.header)) or re.search(
        "table|terminal|device|register|till|shift|batch|session|pos", plain(column.header)
    ):
        return False
    same = column.codes[1:] == column.codes[:-1]
    runs, item = len(table) - same.sum(), table["item"].codes
    mixed = same & (item[1:] != item[:-1])
    return bool(mixed.any() and len(table) / 30 < runs <= 1.05 * column.used.sum() and runs > 1)
