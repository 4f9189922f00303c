"""Apply a recipe to every row. Nothing is guessed here."""

from collections.abc import Callable
from functools import cached_property, reduce
from typing import cast

import numpy as np

from forecast.arrays import Array, by_blocks, look_up, ratio
from forecast.frozen import frozen
from forecast.names import counted
from forecast.read.cells.numbers import numbers
from forecast.read.cells.table import Column, Table
from forecast.read.recipes.recipe import Recipe, Term
from forecast.records.basics import CENT, Note, warning
from forecast.records.tickets import Tickets

SURE = 3  # orders that must show a pattern before it is more than chance
COMBO = r"\b(combo|meal|set|deal|menu|bundle)\b"
SHARING_ROUNDS = 12  # by then the prices that explain orders' totals have settled


@frozen
class Rows:
    """A table of sales, whose rows are in order of ticket. A total is a ticket of one row."""

    table: Table
    tickets: Tickets
    quantity: Array  # never negative
    refund: Array
    void: Array
    charge: Array  # tips, fees and gift cards, which take no part of an order's discount or tax
    item: Array | None = None
    menu: Array | None = None  # each item's price, or NaN
    packed: bool = False  # every line was cut from its order's row
    summed: bool = False  # each row adds up many sales

    @classmethod
    def of_totals(cls, table: Table) -> "Rows":
        none, units = np.zeros(len(table), bool), np.ones(len(table))
        if counted := table.every("quantity") or ("item" in table and table.every("count")):
            units = np.abs(np.nan_to_num(numbers(table, counted[0]).values))
        return cls(table, Tickets(np.arange(len(table) + 1)), units, none, none, none, summed=True)

    @cached_property
    def columns(self) -> dict[str, Column]:
        """By header. Items packed in a cell lend their header to their money."""
        keys = ("item", "quantity")
        roles = sorted(self.table.columns, key=lambda role: role not in keys)
        return {column.header: column for column in self.table.every(*roles)}

    def share_out(self, of_orders: Array, by: Array) -> Array:
        weights = np.abs(by) + 1e-9 * ~self.void
        return weights * self.tickets.on_lines(ratio(of_orders, self.tickets.total(weights)))


@frozen
class Money:
    """For each row, before tax. Each is summed from its own columns, so the ledger can fail."""

    gross: Array
    net: Array
    discounts: Array | None
    refunds: Array | None  # that stand in a column, and not on rows of their own
    tax: Array | None
    notes: tuple[Note, ...] = ()


def apply(recipe: Recipe, rows: Rows) -> Money:
    start, notes = _sales(recipe, rows)

    def total(terms: tuple[Term, ...], *parts: str, base: Array = start) -> Array | None:
        own = [(term.sign, _deduction(term, rows, base)) for term in terms if term.part in parts]
        signed = [values if sign < 0 else -values for sign, values in own]
        return reduce(np.add, signed) if signed else None

    gross = net = start
    if (discounts := total(recipe.terms, "discount")) is not None:
        taken_off = discounts
        rows.table.refuse(
            (np.abs(discounts) > np.abs(start) + CENT) & (start != 0),
            lambda row: (
                f"the discount, {abs(taken_off[row]):,.2f}, is more than the line's "
                f"{abs(start[row]):,.2f}. Correct it; or, if it is the whole order's, name its "
                'column with --column "order_discount=HEADER".'
            ),
        )
        net = net - discounts
    sums, rates = (
        tuple(term for term in recipe.terms if (term.form == "rate") == is_rate)
        for is_rate in (False, True)
    )
    inside = total(sums, "tax", "fee", base=net)
    taxed = net if inside is None else net - inside
    on_top = total(rates, "tax", "fee", base=taxed)
    if on_top is not None:  # 20% on top is a sixth of the sum
        if (fees := total(tuple(t for t in rates if t.taxed), "fee", base=taxed)) is not None:
            on_top = on_top + fees * ratio(on_top - fees, taxed)
        inside = _plus(inside, taxed * ratio(on_top, taxed + on_top))
    if inside is not None:
        kept = 1 - ratio(inside, net)
        gross, net = gross * kept, net - inside
        discounts = None if discounts is None else discounts * kept
    tax = total(recipe.taxes, "tax", base=net)
    if (refunds := total(recipe.terms, "refund", base=net)) is not None:
        if any(term.taxed and term.part == "refund" for term in recipe.terms):
            refunds = _of_the_sale(refunds, net, tax)
        net = net - refunds

    if recipe.listed or recipe.taken_off:
        listed = None if recipe.listed is None else _signed(_values(recipe.listed, rows), rows)
        base = start if listed is None else np.where(np.isnan(listed), start, listed)
        earlier = [total(recipe.taken_off, part, base=base) for part in ("discount", "refund")]
        if listed is None and earlier[0] is not None and recipe.taken_off[0].form == "rate":
            earlier[0] = ratio(start, 1 - ratio(earlier[0], start), start) - start
        if listed is not None and not recipe.taken_off:  # no column shows the discounts
            earlier[0] = np.where(start < 0, 0, np.maximum(base - start, 0))
            listed = None
        before = base - start if listed is not None else _plus(*earlier)
        gross = cast(Array, _plus(gross, before))
        discounts, refunds = _plus(discounts, earlier[0]), _plus(refunds, earlier[1])
    return Money(gross, net, discounts, refunds, tax, notes)


def _plus(one: Array | None, other: Array | None) -> Array | None:
    if one is None or other is None:
        return other if one is None else one
    return by_blocks(lambda rows: one[rows] + other[rows], len(one))


def _values(
    term: Term, rows: Rows, strict: bool = False, each: Callable[[Array], Array] = np.asarray
) -> Array:
    """The term's cells as sums of money, or as rates. A blank is NaN.

    `each` is applied first, to the distinct values, which are far fewer.
    """
    column = rows.columns[term.header]
    ignoring = rows.void if strict else None
    read = numbers(rows.table, column, money=True, dash=0, ignoring=ignoring, lenient=not strict)
    distinct = -read.distinct if term.negative else read.distinct
    if term.form == "rate":
        in_hundreds = np.nanmax(np.abs(distinct[column.used & ~read.percent]), initial=0) > 1
        distinct = np.where(read.percent | (not in_hundreds), distinct, distinct / 100)
    values = look_up(each(distinct), column.codes)
    return np.multiply(values, rows.quantity, out=values) if term.form == "unit" else values


def _signed(values: Array, rows: Rows) -> Array:
    """Negative on a refund, and nothing on a void."""
    if rows.refund.any():
        values = np.where(rows.refund, -np.abs(values), values)
    return np.where(rows.void, 0, values) if rows.void.any() else values


def _sales(recipe: Recipe, rows: Rows) -> tuple[Array, tuple[Note, ...]]:
    """Each row's sales, before anything comes off."""
    terms = [term for term in recipe.terms if term.part == "sales"]
    notes: list[Note] = []
    parts: list[Array] = []
    for term in terms:
        values = _values(term, rows, strict=True)
        if term.of_order:
            whole = np.fmax.reduceat(np.abs(values), rows.tickets.first)
            whole = np.where(np.fmax.reduceat(values, rows.tickets.first) < 0, -whole, whole)
            by = np.nan_to_num(parts[0]) if parts else _likely_sales(rows, whole, notes)
            values = rows.share_out(whole, by)
        parts.append(values if term.sign > 0 else -values)
    sales = parts[0]
    if len(parts) > 1:
        sales = np.where(np.isnan(parts).all(axis=0), np.nan, np.nansum(parts, axis=0))
    sales = _signed(sales, rows)
    if np.isnan(sales).any():
        sales = _without_blanks(sales, recipe, rows, notes)
    return sales, tuple(notes)


def _without_blanks(sales: Array, recipe: Recipe, rows: Rows, notes: list[Note]) -> Array:
    header = recipe.terms[0].header
    if rows.summed:
        return np.nan_to_num(sales)
    if recipe.listed and not recipe.taken_off:
        sales = np.where(np.isnan(sales), _signed(_values(recipe.listed, rows), rows), sales)
    free = np.isnan(sales) & rows.tickets.later & rows.tickets.any(sales > 0)
    if np.count_nonzero(rows.tickets.total(free)) < SURE:
        free &= rows.tickets.any(rows.table.first_of("item").matches(COMBO))
    if free.any():
        text = (
            f'{counted(free.sum(), "line")} with nothing under "{header}", below a priced line, '
            "counted as free, like a combo's parts."
        )
        notes.append(warning(text))
    rows.table.refuse(
        np.isnan(sales) & ~free,
        lambda _: (
            f'there is no money under "{header}". '
            "Fill it in, with 0 if the item was free, or delete the row."
        ),
    )
    return np.nan_to_num(sales)


def _likely_sales(rows: Rows, totals: Array, notes: list[Note]) -> Array:
    """What to share out orders' totals by: the menu's prices, else those that best explain them."""
    units = rows.quantity * ~rows.void
    if rows.item is None or rows.menu is None:
        return units
    item, totals = rows.item, np.abs(np.nan_to_num(totals))
    unknown, sold = np.isnan(rows.menu), np.bincount(item, units, len(rows.menu))
    prices = np.where(unknown, totals.sum() / max(sold.sum(), 1), rows.menu)
    if (unknown & (sold > 0)).any():
        notes.append(Note("only orders have money, so each item got its likely part of it."))
        for _ in range(SHARING_ROUNDS):
            shared = rows.share_out(totals, prices[item] * units)
            prices = np.where(unknown, ratio(np.bincount(item, shared, len(sold)), sold), prices)
    return prices[item] * units


def _deduction(term: Term, rows: Rows, sales: Array) -> Array:
    """A discount, refund, tax or fee on each row, with the sign of the row's sales."""
    either_way = term.part == "fee" or term.negative  # as rounding, or a reversal, does
    is_strict = term.part in ("discount", "refund")
    values = _values(term, rows, is_strict, lambda v: np.nan_to_num(v if either_way else abs(v)))
    is_rate = np.full(1, term.form == "rate")
    if term.form != "rate":
        column = rows.columns[term.header]
        percent = numbers(rows.table, column, lenient=True).percent
        is_rate = column.rows_with(percent) if percent.any() else is_rate
    if term.of_order:
        own = np.abs(sales) * ~rows.charge
        whole, sold = values[rows.tickets.first], rows.tickets.total(own)
        whole = np.where(whole != 0, whole, np.maximum.reduceat(values, rows.tickets.first))
        if is_rate.any():
            of_orders = np.broadcast_to(is_rate, len(own))[rows.tickets.first]
            whole = np.where(of_orders, whole * sold, whole)
        if term.part == "discount":  # more than the items cost has come off delivery
            whole = np.minimum(whole, sold)
        values = rows.share_out(whole, own)
    elif is_rate.any():
        values = np.where(is_rate, values * np.abs(sales), values)
    if (back := sales < 0).any():
        values[back] = -np.abs(values[back])
    if rows.void.any():
        values[rows.void] = 0
    return values


def _of_the_sale(refunds: Array, net: Array, tax: Array | None) -> Array:
    """The customer got back the tax too, and perhaps the delivery."""
    sold = np.maximum(net, 0)
    if tax is not None:
        refunds = refunds * ratio(sold, sold + np.abs(tax), 1)
    return np.where(sold > 0, np.minimum(refunds, sold), refunds * (net == 0))
