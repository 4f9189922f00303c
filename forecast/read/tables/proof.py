"""Roles that a sales table's values prove, where its headers do not say."""

import re
from dataclasses import replace
from itertools import permutations

import numpy as np

from forecast.arrays import Array, ratio
from forecast.frozen import frozen
from forecast.read.cells.dates import looks_like_dates
from forecast.read.cells.numbers import any_numbers
from forecast.read.cells.statuses import UNMISTAKABLE, kinds_of
from forecast.read.cells.table import Column, Format, Table
from forecast.read.money_words import money_role
from forecast.read.overrides import Option, Question
from forecast.read.recipes.patterns import NEARLY_ALL, explained, multiplies, repeated, spread
from forecast.read.roles import BILL, LINE_MONEY, MONEY, SUMS, is_personal, plain
from forecast.read.tables.grain import names_measures
from forecast.read.tables.sample import Sample
from forecast.read.words import PLATFORMS

# These thresholds were judged from real exports, and not fitted.
PREDICTS = 0.6  # the share of the prices' variance that an item must explain
STEADY = 0.5  # of an item's repeats, that must be at a price that it has had before
CLOSELY = 0.95  # the same, to prove a quantity that does not look like one
EXACTLY = 0.999  # and to prove an item where the rows may be daily totals
STEADIER = 3  # times, that dividing by a quantity must make the money
FEW_UNITS = 5  # on a typical line, for a column to look like a quantity
SINGLES = 0.12  # of its lines are 1, at least
OFTEN_ONE, BELOW_PRICE = 0.2, 0.7  # of the lines, for "Amount" to mean how many
LONG_ORDER = 30  # lines on average, from which a group is a day or an outlet
SPLIT = 1.05  # runs of lines for each order, since a few are interleaved
MOST_TILLS, MOST_WORDS = 50, 40  # distinct values in a column of tills, and of statuses
SHARED = 1.2  # tills that use each order number, on average
MOST_UNITS = 500  # on a typical line; a column of larger figures is no quantity
NAMES = {"order_id": "order number"}
UNCLEAR = re.compile("particulars|narration|name|navn|namn")  # as often a customer as a dish


@frozen
class _Figure:
    column: Column
    role: str  # as its header says, or ""
    values: Array


def with_named_money(table: Table) -> Table:
    """If no header is a usual one for sales, those with a word for them will do."""
    if table.every(*MONEY):
        return table
    sample = Sample(table)
    for column in table.every("other"):
        if (role := money_role(column.header)) in MONEY and sample.is_numeric(column):
            table = table.claiming(str(role), column)
    return table


def _is_unclear(table: Table) -> bool:
    """A "Description" is an item beside a quantity or a price, and else a remark on a bill."""
    name, is_log = plain(table["item"].header), bool(table.every("order_id", "timestamp"))
    if name.startswith("descri"):
        return is_log and not table.every("quantity", "unit_price", "price")
    return is_log and bool(UNCLEAR.fullmatch(name))


def prove_item(table: Table) -> Table:
    """An item keeps its price."""
    sample = Sample(table)
    for column in table.every("item"):
        may_be_a_sum = re.fullmatch("items|foods?|drinks?", plain(column.header))
        if may_be_a_sum and "item" not in table.settled and sample.is_numeric(column):
            others = tuple(own for own in table.every("item") if own is not column)
            table = replace(table, columns=table.columns | {"item": others})
            table = table.claiming("other", column)
    if "item" in table and "item" not in table.settled:
        if sample.is_private(table["item"]):
            table = table.having(item=None)
        elif _is_unclear(table):  # it must be proved, as any other column would
            table = table.claiming("other", table["item"]).having(item=None)
    if "item" in table:
        return table
    figures = _figures(table, sample, *LINE_MONEY, "with_tax", "quantity")
    counts = [f for f in figures if _is_count(f)]
    prices = [f.values for f in figures if f.role != "quantity"]
    prices += [ratio(f.values, c.values) for f in figures for c in counts if f is not c]
    scores = {}
    for column in table.every("other"):
        own = sample.of(column)
        repeats = 1 < len(own.distinct()) < np.count_nonzero(own.codes) and own.blank.mean() < 0.5
        is_words = repeats and not sample.is_numeric(column) and not sample.is_private(column)
        if is_words and not _groups_lines(table, sample, column) and not names_measures(own):
            names = sample.codes(column)
            steady = [price for price in prices if repeated(names, price) >= STEADY]
            scores[column] = max((explained(names, price) for price in steady), default=0)
    best = max(scores.values(), default=0)
    is_orders = table.every("order_id", "quantity") or counts or "timestamp" not in table
    if not is_orders and best < EXACTLY:
        return table  # an outlet's days are alike too
    # A category predicts the price too, but less well, and with fewer names.
    least = max(PREDICTS, best - (1 - best) - 0.01)
    fit = [column for column, score in scores.items() if score >= least]
    most = max((len(sample.of(column).values) for column in fit), default=0)
    fit = [column for column in fit if len(sample.of(column).values) == most]
    texts = [sample.of(column).texts() for column in fit]  # a copy is no rival
    fit = [column for n, column in enumerate(fit) if texts[n] not in texts[:n]]
    fit = [column for column in fit if not sample.is_id(column)] or fit[:1]
    fit = [column for column in fit if "name" in plain(column.header)][:1] or fit
    if not fit and "item_code" in table:
        return table.having(item=table["item_code"])
    return _settle(table, "item", fit, "its values repeat and predict the price")


def prove_roles(table: Table) -> Table:
    sample = Sample(table)
    table = _by_words(_amount_is_a_count(table), sample)
    if "order_id" not in table and "order_id" not in table.settled:
        fit = [c for c in table.every("other") if _groups_lines(table, sample, c)]
        finest = max((len(sample.of(column).values) for column in fit), default=0)
        fit = [column for column in fit if len(sample.of(column).values) == finest][:1]
        table = _settle(table, "order_id", fit, "it groups an order's lines")
    table = _tills(table, sample)
    if "item" in table and "quantity" not in table and "quantity" not in table.settled:
        table = _settle(table, "quantity", _quantities(table, sample), "the money grows with it")
        _ask_about_counts(table, sample)
    return table


def _ask_about_counts(table: Table, sample: Sample) -> None:
    """Prices with no quantity, beside a column that could be one."""
    figures = _figures(table, sample)
    has_price = bool(table.every("unit_price", "price"))
    counts = [f for f in figures if _is_count(f) or (has_price and _may_be_many(f))]
    counts.sort(key=lambda figure: figure.values.mean())
    if "quantity" in table or not counts or table.every(*SUMS):
        return
    options = [Option(f'"{f.column.header}"', [("quantity", f.column.header)]) for f in counts[:3]]
    options.append(Option("one unit on each line", [("quantity", "")]))
    raise Question(table.address, "nothing proves which column is the quantity.", options)


def _figures(table: Table, sample: Sample, *roles: str) -> list[_Figure]:
    """The columns of these roles, and those of unknown figures."""
    unknown = (c for c in table.every("other") if sample.is_numeric(c) and not sample.is_private(c))
    named = [(column, role) for role in roles for column in table.every(role)]
    named += [(c, money_role(c.header) or "") for c in unknown if not sample.is_id(c)]
    return [_Figure(column, role, sample.figures(column)) for column, role in named]


def _is_count(figure: _Figure) -> bool:
    """Small, and more often 1 than a table's number or a rating would be."""
    values = figure.values[figure.values > 0]
    if figure.role or len(values) < NEARLY_ALL * len(figure.values) or not len(values):
        return figure.role == "quantity"
    is_small = np.mean(values % 1 == 0) > 0.5 and np.median(values) <= FEW_UNITS
    return bool(is_small and SINGLES <= np.mean(values == 1) < 1)


def _may_be_many(figure: _Figure) -> bool:
    """Whole numbers that vary, under a header that says nothing."""
    values, is_unnamed = figure.values, money_role(figure.column.header) is None
    is_whole = _is_positive(figure) and not (values % 1).any()
    return bool(is_unnamed and is_whole and np.ptp(values) and np.median(values) <= MOST_UNITS)


def _quantities(table: Table, sample: Sample) -> list[Column]:
    figures, item = _figures(table, sample, *LINE_MONEY, "with_tax"), sample.codes(table["item"])
    proofs = {}
    for count in figures:
        if count.role or not _is_positive(count) or np.median(count.values) > MOST_UNITS:
            continue
        if (count.values == 1).all() or spread(item, count.values)[0] < 1e-9:
            continue  # one figure for each item would be a price
        others = [f for f in figures if f is not count]
        proof = any(_steadies(count, money, item) for money in others), _is_factor(count, others)
        if any(proof):
            proofs[count.column] = proof
    return [max(proofs, key=proofs.__getitem__)] if proofs else []


def _is_positive(figure: _Figure) -> bool:
    return bool(np.mean(figure.values > 0) > NEARLY_ALL)


def _is_factor(count: _Figure, others: list[_Figure]) -> bool:
    """Whether some price × this count is some sum of money."""
    is_count = _is_count(count)
    if not is_count and np.count_nonzero(count.values != 1) < 2:
        return False
    return any(
        multiplies(price.values, count.values, money.values)
        for price, money in permutations(others, 2)
        if is_count or np.median(count.values) <= np.median(price.values)
    )


def _steadies(count: _Figure, money: _Figure, item: Array) -> bool:
    """Whether the money ÷ this count is far steadier for each item than the money itself is."""
    if not _is_positive(money) or money.values.sum() <= count.values.sum():
        return False
    each = ratio(money.values, count.values)
    if not spread(item, each)[0] < spread(item, money.values)[0] / STEADIER - 1e-9:
        return False
    is_whole = not (count.values % 1).any()
    return _is_count(count) or (is_whole and explained(item, each) > CLOSELY)


def _groups_lines(table: Table, sample: Sample, column: Column) -> bool:
    """An order's lines stand together, or share a time."""
    own = sample.of(column)
    if own.blank.mean() > NEARLY_ALL or not sample.is_id(column):
        return False
    names_an_order = re.search(f"({BILL})(id|no|number)$", plain(column.header))
    if sample.is_private(column) and not names_an_order:
        return False  # a customer's phone number groups lines too
    if is_personal(column.header) or looks_like_dates(own.distinct()[:20]):
        return False
    codes, rows = sample.codes(column)[~own.blank], len(own.codes)
    distinct, runs = _distinct(codes), 1 + np.count_nonzero(np.diff(codes))
    if "item" not in table and distinct == rows and "timestamp" in table:  # a row for each bill
        return "count" not in table and _distinct(sample.codes(table["timestamp"])) < distinct
    if rows >= LONG_ORDER * runs or distinct in (1, rows):
        return False
    if runs <= SPLIT * distinct:
        return "timestamp" in table or bool(runs < rows)
    if "timestamp" not in table:
        return False
    when = [sample.codes(stamps)[~own.blank] for stamps in table.every("timestamp", "time")]
    pairs = _distinct(codes, *when)
    are_together = runs <= SPLIT * pairs and runs < NEARLY_ALL * len(codes)
    restarts = are_together and sample.is_numeric(column)
    return bool(restarts or pairs == distinct >= NEARLY_ALL * _distinct(*when))


def _distinct(*codes: Array) -> int:
    """How many different combinations the rows have."""
    return len(set(zip(*(own.tolist() for own in codes), strict=True)))


def _tills(table: Table, sample: Sample) -> Table:
    """A column that tells apart orders with one number: each of its values has its own numbers."""
    if "order_id" not in table:
        return table
    ids, found = sample.codes(table["order_id"]), []
    stamps = [sample.codes(column) for column in table.every("timestamp", "time")]
    for column in table.every("till", "other"):
        own, named = sample.codes(column), column in table.every("till")
        if not 1 < _distinct(own) <= MOST_TILLS or (own == 0).any() or not (named or stamps):
            continue
        if _distinct(ids, own) < SHARED * _distinct(ids):
            continue
        # Without a known header, it must also explain why one number has several times.
        orders = _distinct(ids, *stamps)
        if named or _distinct(ids, own, *stamps) == orders < NEARLY_ALL * len(ids):
            found.append(column)
    found = sorted(found, key=lambda column: _distinct(ids, sample.codes(column)))[:1]
    notes = (Format(f'"{c.header}" tells apart orders with one number') for c in found)
    return table.having(till=found[0] if found else None).noting(*notes)


def _by_words(table: Table, sample: Sample) -> Table:
    """Columns of statuses and of platforms are known by the words in them."""
    for column in table.every("other"):
        if len(column.values) > MOST_WORDS or sample.is_numeric(column):
            continue
        if column.matches(UNMISTAKABLE).any():
            if not np.any(kinds_of(column), axis=0)[column.used].all():
                options = [
                    Option("leaving those rows out", [("status", column.header)]),
                    Option("counting every row", [("ignore", column.header)]),
                ]
                problem = (
                    f'"{column.header}" marks some rows as cancelled, but may not be a status.'
                )
                raise Question(table.address, problem, options)
            table = table.claiming("status", column)
            table = table.noting(f'"{column.header}" was taken as a status, by the words in it.')
        elif _tells_returns_from_sales(column):
            table = table.claiming("type", column)
        elif "platform" not in table and column.matches(f"^({PLATFORMS})$").any():
            table = table.having(platform=column)
    return table


def _tells_returns_from_sales(column: Column) -> bool:
    _, _, refund, _, sold = (kind[1:][column.used[1:]] for kind in kinds_of(column))
    return bool(refund.any() and sold.any() and (refund | sold).all())


def _amount_is_a_count(table: Table) -> Table:
    prices = table.every("unit_price", "price")
    if "quantity" in table or "total" in table.settled or not prices:
        return table
    if not re.fullmatch("amount|jumlah", plain(table.first_of("total").header)):
        return table
    amount, price = any_numbers(table, table["total"]), any_numbers(table, prices[0]).values
    whole = (np.nan_to_num(amount.distinct) % 1 == 0).all() and not amount.currency
    often_one = np.mean(amount.values == 1) >= OFTEN_ONE
    if not (whole and often_one and np.mean(amount.values < price) > BELOW_PRICE):
        return table
    note = f'"{table["total"].header}" was taken as the quantity: it is far below the price.'
    return table.having(quantity=table["total"], total=None).noting(note)


def _settle(table: Table, role: str, fit: list[Column], why: str) -> Table:
    name = NAMES.get(role, role)
    if len(fit) > 1:
        options = [Option(f'"{column.header}"', [(role, column.header)]) for column in fit]
        raise Question(table.address, f"several columns could each be the {name}.", options)
    if not fit:
        return table
    note = f'"{fit[0].header}" was taken as the {name}, since {why}.'
    return table.claiming(role, fit[0]).noting(note)
