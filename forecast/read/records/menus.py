"""Menus, mixes and aliases: tables with one row for each thing."""

from dataclasses import replace

import numpy as np

from forecast.arrays import Array
from forecast.names import key, listed, squash
from forecast.read.cells.item_names import item_names
from forecast.read.cells.numbers import numbers
from forecast.read.cells.table import Table
from forecast.read.recipes.apply import Money, Rows
from forecast.read.recipes.infer import net_sales
from forecast.read.roles import MEASURES, SUMS, plain
from forecast.records.basics import InputError
from forecast.records.tables import Entry, MenuItem, Mix

ROUNDING = 0.02  # shares may miss 100% by this much
UNSEEN = 0.00005  # a smaller miss shows as 100.00%


def read_aliases(table: Table) -> dict[str, str]:
    aliases: dict[str, str] = {}
    for row, (alias, item) in enumerate(table.rows_of("alias", "item")):
        if not alias or not item:
            raise InputError(f"{table.where(row)}: give both the alias and the item it stands for.")
        if key(aliases.setdefault(key(alias), item)) != key(item):
            raise InputError(
                f'{table.where(row)}: "{alias}" is already an alias of "{aliases[key(alias)]}". '
                "Keep one of the two rows."
            )
    return aliases


def follow_aliases(aliases: dict[str, str]) -> dict[str, str]:
    """An alias of an alias names the item at the end of the chain."""
    ends = {}
    for alias, item in aliases.items():
        passed = {alias}
        while key(item) in aliases and key(aliases[key(item)]) != key(item):
            if key(item) in passed:
                raise InputError(f'The aliases of "{item}" go round in a circle. Delete one.')
            passed.add(key(item))
            item = aliases[key(item)]
        ends[alias] = item
    return ends


def read_menu(
    table: Table, aliases: dict[str, str], took: Money | None
) -> tuple[Table, list[MenuItem]]:
    """A mix with sales in it is a menu too: its prices are the averages."""
    names = item_names(table, aliases).texts()
    listed_price = next((role for role in ("unit_price", "price") if role in table), None)
    summed = next((role for role in ("gross", "amount", "total") if role in table), None)
    counted = next((role for role in ("quantity", "count") if role in table), None)
    prices = _figures(table, listed_price or summed, names, True, bool(counted and summed))
    if took and not listed_price:
        prices = took.gross
    average = bool(counted and (summed or "av" in plain(table[listed_price or "item"].header)[:2]))
    if average:
        # A product mix lists an item once for each menu that it is on.
        units = np.nan_to_num(_figures(table, counted, names, signed=bool(summed)))
        money = np.nan_to_num(prices) * (units if listed_price else 1)
        item = np.unique([key(name) for name in names], return_inverse=True)[1]
        sold = np.bincount(item, units)[item]
        prices = np.where(sold > 0, np.bincount(item, money)[item] / np.maximum(sold, 1e-9), np.nan)
    if (listed_price or summed) and not counted and (blank := np.isnan(prices)).any():
        unpriced = listed(names[row] for row in np.flatnonzero(blank))
        table = table.noting(f"no price is given for {unpriced}.")
    costs = _figures(table, "cost", names, money=True)
    if not np.nan_to_num(costs).any():  # tills fill a cost that nobody entered with zeros
        costs = costs * np.nan
    categories = table.first_of("category").texts()
    paid = bool(took and not listed_price and took.discounts is None and summed != "gross")
    items = []
    for row in np.flatnonzero(~table["item"].blank).tolist():
        price, category, cost = _known(prices[row]), categories[row], _known(costs[row])
        if category or (price, cost) != (None, None):
            items.append(
                MenuItem(names[row], table.where(row), price, category, cost, average, paid)
            )
    return table, items


def join_menus(items: list[MenuItem], common: list[MenuItem]) -> dict[str, MenuItem]:
    """A menu that is common to all cities fills in what the city's own tables leave out."""
    menu: dict[str, MenuItem] = {}
    fallbacks = join_menus(common, []).values() if common else ()
    ranked = [*((item, item.average) for item in items), *((item, True) for item in fallbacks)]
    for item, gives_way in sorted(ranked, key=lambda pair: pair[1]):
        known = menu.setdefault(key(item.name), item)
        if known.price is None:
            known = replace(known, price=item.price, paid=item.paid, average=item.average)
        elif item.price is not None and abs(item.price - known.price) > 1e-6 and not gives_way:
            raise InputError(
                f'{item.where}: "{item.name}" has the price {item.price:g} here and '
                f"{known.price:g} at {known.where}. Keep one, or give the two different names."
            )
        cost = item.cost if known.cost is None else known.cost
        menu[key(item.name)] = replace(known, category=known.category or item.category, cost=cost)
    return menu


def read_mixes(
    table: Table, by: str, aliases: dict[str, str], prefilled: bool, sold: Money | None
) -> tuple[Table, list[Mix]]:
    """One mix for each column of shares, counts or ratios that has anything in it."""
    names = (item_names(table, aliases) if by == "item" else table[by]).texts()
    mixes = []
    for measure in MEASURES:
        role = "quantity" if measure == "count" and "count" not in table else measure
        values = _figures(table, role, names, signed=role == "quantity")  # returns may outnumber
        table.refuse(
            table[by].blank & (values > 0) & ("amount" not in table),
            lambda _: f"this row names no {by}. Fill it in, or delete the row.",
        )
        if np.isnan(values).all():
            continue
        if measure in ("share", "new_share"):
            table, values = _as_fractions(table, by, measure, values)
        net = sold.net if sold and measure == "count" else None
        entries = _entries(table, by, measure, names, values, net)
        if measure == "count" and not np.nansum(values):
            raise InputError(
                f"{table.address}: every count is 0. Fill in some, or delete the table."
            )
        if measure == "count" and np.nanmax(values) < 1:
            raise InputError(
                f'{table.address}: every figure under "{table[role].header}" is below 1, so they '
                'are not counts. If they are shares, head the column "share" or "new share".'
            )
        is_whole = by == "item" and role in ("share", "count")
        if is_whole and np.isnan(values).any() and not table.every("price", "new_share"):
            blank = listed(names[row] for row in np.flatnonzero(np.isnan(values)))
            table = table.noting(f"no {measure} is given for {blank}, which counts as 0.")
        of_sales = measure == "count" and (role == "quantity" or net is not None)
        mixes.append(Mix(table.address, by, measure, entries, of_sales, prefilled))
    return table, mixes


def _entries(
    table: Table, by: str, measure: str, names: list[str], values: Array, net: Array | None
) -> dict[str, Entry]:
    """The rows of one name are added up; but it can have only one ratio."""
    entries: dict[str, Entry] = {}
    for row in np.flatnonzero(~np.isnan(values)):
        name = key(names[row]) if by in ("item", "category") else squash(names[row])
        value, money = float(values[row]), None if net is None else net[row]
        if not (known := entries.get(name)):
            entries[name] = Entry(names[row], value, table.where(row), money)
        elif measure != "ratio":
            money = None if money is None else money + known.net
            entries[name] = replace(known, value=known.value + value, net=money)
        elif known.value != value:
            problem = f'"{names[row]}" already has a ratio, at {known.where}. Keep one.'
            raise InputError(f"{table.where(row)}: {problem}")
    return {name: own if own.value >= 0 else replace(own, value=0) for name, own in entries.items()}


def summary_money(table: Table) -> tuple[Table, Money | None]:
    """What each item took, if the table is a summary of sales."""
    counted = table.every("quantity", "count")
    if not counted or not table.every(*SUMS):
        return table, None
    return net_sales(Rows.of_totals(table))


def read_replaces(table: Table, aliases: dict[str, str]) -> dict[str, tuple[str, str]]:
    pairs = zip(item_names(table, aliases).texts(), table.first_of("replaces").texts(), strict=True)
    return {
        key(name): (aliases.get(key(other), other), table.where(row))
        for row, (name, other) in enumerate(pairs)
        if other
    }


def _as_fractions(table: Table, by: str, measure: str, values: Array) -> tuple[Table, Array]:
    column = table[measure]
    marked = numbers(table, column).percent[column.codes]
    bare = np.nansum(values[~marked])
    in_percent = bare > 1 + ROUNDING and (bare > 2 or np.nanmax(values[~marked]) > 1)
    values = np.where(marked | (not in_percent), values, values / 100)
    total = np.nansum(values)
    if abs(total - 1) <= ROUNDING + 1e-9:
        if abs(total - 1) > UNSEEN:
            table = table.noting(f"the shares add up to {total:.2%}, and were rescaled to 100%.")
        return table, values / total
    # Zeros alone withdraw items; channels and the like may be given in part.
    if total > 1 or (by == "item" and total > 0 and measure == "share"):
        raise InputError(
            f"{table.address}: the shares add up to {total * 100:.4g}%, not 100%. Correct them. To "
            'change some and let the rest adjust, put those under "new share" or "ratio" instead.'
        )
    return table, values


def _figures(
    table: Table, role: str | None, names: list[str], money: bool = False, signed: bool = False
) -> Array:
    if role is None or role not in table:
        return np.full(len(table), np.nan)
    column = table[role]
    values = numbers(table, column, money=money).values
    table.refuse(
        (values < 0) & (not signed),
        lambda row: (
            f'"{names[row]}" has a negative {column.header.lower()}, {column.text(row)}. '
            "Make it 0 or more."
        ),
    )
    return values


def _known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
