"""Every column of figures, in each way that it could be read, on a sample of whole orders."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import product

import numpy as np

from forecast.arrays import Array, ratio
from forecast.frozen import frozen
from forecast.read.cells.numbers import Numbers, numbers
from forecast.read.cells.statuses import is_flag
from forecast.read.cells.table import Column
from forecast.read.money_words import is_exempt, money_role
from forecast.read.recipes import patterns
from forecast.read.recipes.apply import SURE, Rows
from forecast.read.recipes.recipe import Form, Term
from forecast.read.roles import BILL, DEDUCTIONS, DISCOUNTS, MONEY, plain
from forecast.read.tables.sample import Sample
from forecast.records.tickets import Tickets

RUN = 150  # neighbouring orders, from a table's start, middle and end
RARE = 30  # orders added to the sample for a column that is nothing in nearly all of it
FIRST_TEXTS = 50  # of a column, among which a rate would have a 0
LONGEST = 200  # lines of an order that is worth sampling
# These thresholds were judged from real exports, and not fitted.
MOST = 0.8  # of the lines
PRICED = 0.6  # the share of a column's variance that the items explain, if it is money
NEAR_MENU = 0.35  # of the menu's price, by which what is paid may differ from it
OFFERS, SEEN = 6, 10  # a column of rates has at most so many, on at least so many lines
OF_AN_ORDER = f"(total)?({BILL}|grand)"
# Roles that differ only in how the column is read.
AS_READ = {"order_discount": "discount", "discount_rate": "discount", "unit_discount": "discount"}
AS_READ |= {"order_subtotal": "gross", "order_total": "with_tax", "unit_price": "price"}
AS_READ |= {"untaxed_refund": "refund"}


@frozen
class Figure:
    """One reading of a column."""

    term: Term
    role: str  # as its header says, or "" if it does not
    lines: Array
    orders: Array
    likely: bool = True  # if not, it counts only where a sum proves it
    settled: bool = False  # the user or a known till has said what it is
    is_money: bool = False  # by its currency, its decimals, or going with the items

    @property
    def header(self) -> str:
        return self.term.header

    @cached_property
    def size(self) -> float:
        return float(self.orders.sum())


@frozen
class Profile:
    rows: Rows
    picked: Array  # the table's rows that are sampled
    tickets: Tickets  # of those

    @classmethod
    def of(cls, rows: Rows) -> "Profile":
        first, count = rows.tickets.first, len(rows.tickets.first)
        starts = np.linspace(0, max(count - RUN, 0), 3).astype(int)
        orders = [np.unique(starts[:, None] + np.arange(min(RUN, count)))]
        for column in rows.table.every(*DEDUCTIONS, "other") if count > 3 * RUN else ():
            if len(column.values) < len(column.codes) / 10:
                given = np.nan_to_num(numbers(rows.table, column, lenient=True).distinct) != 0
                if given.any() and given[column.codes[first[orders[0]]]].sum() < RARE / 3:
                    found = np.flatnonzero(given[column.codes])[:RARE]
                    orders.append(np.searchsorted(first, found, "right") - 1)
        every = np.unique(np.concatenate(orders))
        spans = [np.arange(*rows.tickets.starts[t : t + 2])[:LONGEST] for t in every]
        sold = [span[~rows.void[span]] for span in spans]
        sold = [span for span in sold if len(span)] or spans
        simple = [s for s in sold if not (rows.refund[s] | rows.charge[s]).any()] or sold
        return cls(
            rows, np.concatenate(simple), Tickets.of_lengths(np.array(list(map(len, simple))))
        )

    @cached_property
    def quantity(self) -> Array:
        return self.rows.quantity[self.picked]

    @cached_property
    def item(self) -> Array | None:
        return None if self.rows.item is None else self.rows.item[self.picked].astype(np.int64)

    def figures(self) -> list[Figure]:
        figures: list[Figure] = []
        named = list(self._named())
        if any(is_exempt(column.header) for column, _, _ in named):  # then the taxable is a part
            named = [
                (column, "portion" if _is_taxable(column) and not settled else role, settled)
                for column, role, settled in named
            ]
        # Rates come last, since they are rates of other figures.
        for column, role, settled in sorted(named, key=lambda own: _may_be_a_rate(*own[:2])):
            if settled or column not in self.rows.table.every("other"):
                read = numbers(self.rows.table, column, True, 0, lenient=True)
                read = replace(read, column=column.take(self.picked))
            else:  # an unknown column may have millions of texts
                read = numbers(self.rows.table, column.only(self.picked), True, 0, lenient=True)
            if _is_tax_rate(read, role):
                figures += self._rate(read, role if role == "included" else "tax_rate")
            elif role == "fee_rate":
                figures += self._rate(read, role)
            else:
                readings = self._readings(read, role, settled, figures)
                is_rate = role == "fee" and not readings  # no column shows what it is a share of
                figures += self._rate(read, "fee_rate") if is_rate else readings
        return figures

    def _rate(self, read: Numbers, role: str) -> list[Figure]:
        """It is no money until it is known what it is a rate of, and so is in no sum."""
        if not (np.nan_to_num(read.values) > 0).any():
            return []
        term, nothing = Term(read.column.header, form="rate"), np.zeros(len(self.picked))
        return [Figure(term, role, nothing, self.tickets.total(nothing))]

    def _named(self) -> Iterator[tuple[Column, str, bool]]:
        """Each column that may be money, its role, and whether that is settled."""
        table, seen = self.rows.table, set()
        roles = [role for role in (*MONEY, *DEDUCTIONS, "cost") if role in table]
        for role in sorted(roles, key=lambda role: role not in table.settled):
            for column in table.every(role):
                if column not in seen and not (role == "refund" and is_flag(column)):
                    seen.add(column)
                    yield column, role, role in table.settled
        sample = Sample(table)
        for column in table.every("other"):
            named = money_role(column.header)
            if named == "" or column in seen or not sample.is_numeric(column):
                continue
            if named in DISCOUNTS and table.settled & set(DISCOUNTS):
                continue
            is_binary = np.count_nonzero(column.used) <= 3 and set(column.distinct()) <= {"0", "1"}
            is_switch = is_binary and (not named or len(table) >= SEEN)
            if not is_switch and (named or not (sample.is_id(column) or sample.is_private(column))):
                yield column, named or "", False

    def _readings(
        self, read: Numbers, role: str, settled: bool, others: list[Figure]
    ) -> list[Figure]:
        values, header = read.values, read.column.header
        if np.isnan(values).all() and role not in MONEY:
            return []
        usual = np.nansum(values if role in MONEY else read.distinct)
        negative = bool(usual < 0) and (role not in MONEY or np.nanmax(values) <= 0)
        negative &= not self.rows.refund[self.picked].all()
        values = -values if negative else values
        is_money = read.currency or self._is_like_money(np.nan_to_num(values))
        readings = []
        filled, taxed = np.nan_to_num(values), role == "refund" and not self.rows.summed
        scopes, forms = (
            self._scopes(header, values, role, settled),
            self._forms(read, values, role, settled),
        )
        for of_order, form in product(scopes, forms):
            if form == "unit" and of_order:
                continue
            term = Term(header, of_order=of_order, form=form, negative=negative, taxed=taxed)
            for lines in self._as_money(filled, read, form, others):
                orders = self.tickets.total(lines)
                if of_order and form == "sum":
                    orders = np.nan_to_num(np.fmax.reduceat(values, self.tickets.first))
                marks = scopes[of_order] and forms[form], settled, is_money
                readings.append(Figure(term, AS_READ.get(role, role), lines, orders, *marks))
        return readings

    def _as_money(
        self, values: Array, read: Numbers, form: str, others: list[Figure]
    ) -> list[Array]:
        if form == "unit":
            return [values * self.quantity]
        percent = read.percent[read.column.codes]
        if form == "sum" and not percent.any():
            return [values]
        in_hundreds = values[~percent].max(initial=0) > 1
        rates = np.where(percent | (not in_hundreds), values, values / 100)
        wholes = [f for f in others if f.role in ("price", "gross", "total", "amount") and f.likely]
        wholes = wholes or [f for f in others if f.term.form == "unit" and f.likely]
        bases = sorted(wholes, key=lambda f: (f.role not in ("price", "gross"), -f.size))[:1]
        return [np.where(percent | (form == "rate"), rates * base.lines, values) for base in bases]

    def _is_like_money(self, values: Array) -> bool:
        if np.mean(values > 0) <= MOST:
            return False
        if self.item is None:
            return bool((values % 1).any())
        each = (values, ratio(values, self.quantity))
        return any(patterns.explained(self.item, own) >= PRICED for own in each)

    def _forms(self, read: Numbers, values: Array, role: str, settled: bool) -> dict[Form, bool]:
        """Whether it is a sum, a price for one unit or a rate: each with whether that is likely."""
        known: dict[str, Form] = {"unit_discount": "unit", "discount_rate": "rate"}
        if role in known or (settled and role != "price"):
            return {"unit" if role == "unit_price" else known.get(role, "sum"): True}
        given = np.abs(values[np.nan_to_num(values) != 0])
        several = bool(((self.quantity != 1) & (np.nan_to_num(values) != 0)).any())
        forms: dict[Form, bool] = {"sum": True}
        if role in ("discount", "order_discount", "") and 0 < given.max(initial=0) <= 100:
            is_sum = read.currency or re.search("amount|amt|value", plain(read.column.header))
            if not is_sum and (role or len(given) < len(values)) and not read.percent.any():
                are_offers = (
                    len(given) >= SEEN and len(set(given)) <= OFFERS and not (given % 5).any()
                )
                forms["rate"] = bool(role) and bool(given.max() < 1 or are_offers)
        if not several:
            return {"unit": True} if role == "unit_price" else forms
        if role not in ("", *MONEY) or (not role and len(given) < MOST * len(values)):
            return {**forms, "unit": False} if role in ("discount", "cost", "") else forms
        flat = self._is_for_one_unit(np.abs(np.nan_to_num(values)))
        if role == "unit_price":
            return {"unit": True, "sum": flat is False}
        if role in ("price", ""):
            return {**forms, "unit": flat is True or (flat is None and bool(role)), "sum": not flat}
        if not flat or self.item is None:
            return forms
        if not patterns.repeated(self.item, values) >= patterns.NEARLY_ALL:
            return forms
        says_price = re.match("price|prix", plain(read.column.header))
        return {"unit": True, **forms, "sum": not says_price}

    def _is_for_one_unit(self, values: Array) -> bool | None:
        if self.item is None or self.rows.menu is None:
            return None
        if (flat := patterns.ignores_quantity(self.item, values, self.quantity)) is not None:
            return flat
        menu = self.rows.menu[self.item]
        if not (known := (menu > 0) & (self.quantity != 1) & (self.quantity > 0)).any():
            return None
        unit, line = (
            np.median(np.abs(values[known] / (menu * q)[known] - 1)) for q in (1, self.quantity)
        )
        return bool(unit < line) if min(unit, line) < NEAR_MENU else None

    def _scopes(self, header: str, values: Array, role: str, settled: bool) -> dict[bool, bool]:
        """Whether it is the order's or the line's: each with whether that is likely."""
        later = self.tickets.later
        if self.rows.packed:
            return {header != self.rows.table["item"].header: True}
        if not self.rows.tickets.later.any() or role in ("unit_price", "discount_rate"):
            return {False: True}
        if settled and role in (*MONEY, "discount"):
            return {role.startswith("order_"): True}
        says_order = role.startswith("order_") or bool(re.match(OF_AN_ORDER, plain(header)))
        if np.isnan(values[later]).all() and later.any() and role not in MONEY:
            return {True: True}
        if role == "discount" and self._is_on_first_lines(np.nan_to_num(values) != 0):
            return {True: True}
        if (times := self._repeats(values)) is None:
            return {False: True}
        if says_order or not times:
            return {says_order and (times > 0 or self.item is not None): True}
        if role in ("", *MONEY) and (priced := self._goes_with_items(values)) is not None:
            return {not priced: True, priced: False}
        if times >= SURE:
            return {True: True, False: False}
        if np.isnan(values[later]).all():
            return {"total" in plain(header): True}
        says_total = role in ("tax", "fee", "refund") or plain(header) in ("total", "subtotal")
        return {True: role != "price", False: not says_total}

    def _is_on_first_lines(self, given: Array) -> bool:
        """Whether, in several orders of several lines, only the first line has a figure."""
        later = self.tickets.later
        return bool(not given[later].any() and np.count_nonzero(given[:-1] & later[1:]) >= SURE)

    def _repeats(self, values: Array) -> int | None:
        """How often unlike lines of an order show one figure. None if an order's lines differ."""
        later, blank = self.tickets.later, np.isnan(values)
        if blank[later].all() and not blank[self.tickets.first].any():
            return int(np.count_nonzero(later[1:] & ~later[:-1]))
        same = values[1:] == values[:-1]
        pairs = later[1:] & ((np.nan_to_num(values[1:]) != 0) | (np.nan_to_num(values[:-1]) != 0))
        if np.count_nonzero(pairs & ~same) > patterns.STRAYS * np.count_nonzero(pairs):
            return None
        if self.item is not None:
            pairs &= (np.diff(self.item) != 0) | (np.diff(self.quantity) != 0)
        return int(np.count_nonzero(pairs & same))

    def _goes_with_items(self, values: Array) -> bool | None:
        """Items may cost the same. Then each has that price on the menu, or on its own orders."""
        if self.item is None or self.rows.menu is None:
            return None
        shared = self.tickets.any(self.tickets.later)
        for each in (ratio(values, self.quantity), values):
            alone = self.rows.menu.copy()
            alone[self.item[~shared]] = each[~shared]
            known = shared & (alone[self.item] > 0)
            if known.any() and patterns.close(each, alone[self.item])[known].mean() >= MOST:
                return True
        return False if known.any() else None


def _may_be_a_rate(column: Column, role: str) -> bool:
    return role in DEDUCTIONS or (not role and "0" in column.values[:FIRST_TEXTS].to_pylist())


def _is_taxable(column: Column) -> bool:
    return "taxable" in plain(column.header)


def _is_tax_rate(read: Numbers, role: str) -> bool:
    """By its header, or by a per cent sign in every cell."""
    if role not in ("tax", "tax_rate", "included"):
        return False
    percent = read.percent[read.column.codes][np.nan_to_num(read.values) != 0]
    return money_role(read.column.header) == "tax_rate" or bool(percent.any() and percent.all())
