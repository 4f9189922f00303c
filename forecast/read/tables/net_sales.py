"""Give a table's figures the roles that its arithmetic supports, or ask."""

from dataclasses import replace
from itertools import combinations, permutations

import numpy as np

from forecast.arrays import Array, ratio
from forecast.names import listed
from forecast.read.cells.numbers import any_numbers
from forecast.read.cells.table import Column, Format, Table
from forecast.read.overrides import Question
from forecast.read.roles import DISCOUNTS, LINE_MONEY, MONEY
from forecast.read.tables import arithmetic
from forecast.read.tables.arithmetic import (
    Figure,
    close,
    equal,
    gap_between,
    is_occasional,
    is_steady,
    multiplies,
)
from forecast.read.tables.sample import Sample

Answers = list[tuple[str, Column]]


def prove_money(
    table: Table, sample: Sample, unknown: list[Figure], counts: list[Figure], priced: bool
) -> Table:
    """`counts` are the unknown figures that could be the quantity, though nothing proves it."""
    if "amount" in table or table.settled & set(MONEY):
        return table
    known = [
        sample.figure(c, role) for role in (*LINE_MONEY, "with_tax") for c in table.every(role)
    ]
    extras = [
        sample.figure(c, role) for role in ("tax", "fee", "discount") for c in table.every(role)
    ]
    table, unknown = _orders_money(table, sample, unknown, known)
    known = [f for f in known if not _is_the_orders(table, sample, f)]
    sums = _sums(table, sample, known, [f for f in unknown if f not in counts])
    others = [*extras, *(f for f in unknown if f not in counts)]
    if not sums:
        return _without_sums(table, sample, [f for f in unknown if f not in counts], priced)

    parts = {f.column: gap for f in others if (gap := _gap(f, sums))}
    for pair in combinations([f for f in others if f.column not in parts][:8], 2):  # tax and a tip
        rest = [s for s in sums if s.column not in (pair[0].column, pair[1].column)]
        if gap := _gap(replace(pair[0], values=pair[0].values + pair[1].values), rest):
            parts |= dict.fromkeys((f.column for f in pair), gap)
    sums = [s for s in sums if s.column not in parts or s.role]
    ladder, rivals = _main(arithmetic.ladders(sums, others))
    net, used = ladder[0], {f.column for f in ladder} | {f.less.column for f in ladder if f.less}
    loose = [f for f in unknown if f.column not in used | parts.keys() and f not in counts]
    discounted = bool(net.less) or any(
        is_occasional(f.values - net.values, f.values) for f in ladder
    )
    in_doubt: Answers = [("ignore", f.column) for f in rivals]
    if (
        "quantity" not in table and counts and len(ladder) == 1
    ):  # a line's deductions go by all its units
        net = replace(net, values=net.values * min(counts, key=lambda f: f.values.mean()).values)
    if not (
        discounted
        or any(role in table for role in DISCOUNTS)
        or (net.role == "total" and len(ladder) == 1)
    ):
        in_doubt += [
            (role, f.column)
            for f in loose
            if f not in rivals and (role := _deduction(f, net, len(ladder)))
        ]
    if len(ladder) == 1 and net.role not in ("total", "gross", "with_tax"):
        in_doubt += [
            ("ignore" if n else "quantity", f.column)
            for n, f in enumerate(sorted(counts, key=lambda f: f.values.mean()))
        ]
    roles = _roles(table, ladder, others, parts)
    if (
        "quantity" in dict(in_doubt)
        and arithmetic.spread(sample.codes(table["item"]), ladder[0].values)[0] < 0.01
    ):
        roles = [("unit_price", net.column)]
    if {"discount", "discount_rate"} & dict(in_doubt).keys():
        roles = [("gross" if role == "amount" else role, column) for role, column in roles]
    if in_doubt:
        _ask(table, sample, roles, in_doubt)
    by_header = all(f.role for f in ladder) and not net.less
    misled = net.per_unit and net.role == "total"  # it stays put as the quantity grows
    hidden_tax = (
        "tax" not in table
        and not any(r in table for r in DISCOUNTS)
        and any(is_steady(f.values - net.values, net.values) for f in ladder)
    )
    if by_header and not (
        misled or hidden_tax or table.every("price")[1:] or table.every("total")[1:]
    ):
        return table.noting(*_identities(ladder, parts))
    return _assigned(table, roles, net).noting(*_identities(ladder, parts))


def _sums(table: Table, sample: Sample, known: list[Figure], unknown: list[Figure]) -> list[Figure]:
    """Each figure that could be a line's money, with prices multiplied by the quantity."""
    quantity = (
        sample.figure(table["quantity"]).values
        if "quantity" in table and "item" in table
        else np.ones(len(sample.rows))
    )
    item = sample.codes(table["item"]) if "item" in table else None
    figures, sums = [*known, *(f for f in unknown if np.mean(f.values > 0) >= 0.8)], []
    for figure in figures:
        several = (quantity != 1) & (figure.values > 0)
        others = [f.values for f in figures if f is not figure]
        is_price = any(multiplies(figure.values, quantity, other) for other in others)
        is_product = any(multiplies(other, quantity, figure.values) for other in others)
        per_unit = is_price or figure.role == "unit_price"
        if not (per_unit or is_product) and item is not None:
            flat = arithmetic.ignores_quantity(item, figure.values, quantity)
            steady = arithmetic.spread(item, figure.values)[0] < 1e-6 and several.sum() >= 2
            per_unit = bool(flat and (figure.role in ("", "price") or (steady and len(known) == 1)))
        each = figure.values if per_unit else ratio(figure.values, quantity)
        twin = any(equal(figure.values, other) for other in others)
        twin |= any(
            equal(figure.values + x.values, other)
            for other in others
            for x in unknown
            if x not in figures
        )
        extras = [x.values for x in unknown if x is not figure][:8]  # such as tax and a tip
        twin |= any(
            equal(other + x + y, figure.values) and is_steady(x, other)
            for other in others
            for x, y in permutations(extras, 2)
        )
        if (
            figure.role
            or is_price
            or is_product
            or twin
            or (item is None and (figure.values % 1).any())
            or (item is not None and arithmetic.explained(item, each) >= 0.6)
        ):
            sums.append(
                replace(figure, values=figure.values * quantity, per_unit=True)
                if per_unit
                else figure
            )
    return sorted(sums, key=lambda figure: figure.values.sum())


def _gap(figure: Figure, sums: list[Figure]) -> tuple[Figure, Figure] | None:
    """The sums that a smaller figure lies between."""
    gap = gap_between(figure, sums)
    return (
        gap
        if gap
        and (
            figure.values.sum() <= gap[1].values.sum()
            or not any(s.column is figure.column for s in sums)
        )
        else None
    )


def _main(ladders: list[list[Figure]]) -> tuple[list[Figure], list[Figure]]:
    """The ladder of sales, and the unknown figures that could as well be the money."""

    def claim(ladder: list[Figure]) -> tuple[bool, bool, bool, float]:
        has_column = any(f.is_column for f in ladder)
        return any(f.role for f in ladder), has_column, len(ladder) > 1, ladder[0].values.sum()

    best, *rest = sorted(ladders, key=claim, reverse=True)
    rivals = []
    for ladder in (ladder for ladder in rest if claim(ladder)[:3] == claim(best)[:3]):
        share = ratio(ladder[0].values, best[0].values, 0.5)
        is_cost = len(best) > 1 and ((share > 0.05) & (share < 1)).mean() > 0.95
        is_part = is_steady(ladder[0].values, best[0].values)
        rivals += (
            []
            if is_cost or is_part or (ladder[0].role and ladder[0].role != best[0].role)
            else [ladder[0]]
        )
    return best, rivals


def _deduction(figure: Figure, net: Figure, rungs: int) -> str:
    """The likeliest role of a figure that may have to come off the money, or "" if it cannot."""
    values, given = figure.values, figure.values > 0
    if not given.any():
        return ""
    share = ratio(values, net.values)[given] * 100
    in_round_rates = np.mean(np.abs(share - np.rint(share)) < 0.1) >= 0.8
    if (
        not in_round_rates
        and not given.all()
        and values.max() <= 100
        and (
            (np.isin(values, np.arange(0, 101, 5)).all() and (values > net.values).any())
            or values.max() < 1
        )
    ):
        return "discount_rate"
    if is_occasional(values, net.values):
        return "discount"
    return "tax" if is_steady(values, net.values) else ""


def _roles(
    table: Table,
    ladder: list[Figure],
    others: list[Figure],
    parts: dict[Column, tuple[Figure, Figure]],
) -> Answers:
    net = ladder[0]
    twins = [f for f in ladder if f.is_column and equal(f.values, net.values)]
    if net.is_column and len(twins) > 1:  # a rare discount may be outside the sample
        net = min(twins, key=lambda f: np.nansum(any_numbers(table, f.column).values))
    taxes = [
        ("tax", f.column) for f in others if f.column in parts and is_steady(f.values, net.values)
    ][:1]
    if net.less:
        return [
            ("unit_price" if net.per_unit else "gross", net.column),
            ("discount", net.less.column),
            *taxes,
        ]
    if net.per_unit:
        return [("unit_price", net.column), *taxes]
    listed_at = [
        f
        for f in ladder
        if f.column is not net.column
        and not f.less
        and is_occasional(f.values - net.values, f.values)
    ]
    gross = [
        ("unit_price" if f.per_unit else "gross", f.column)
        for f in listed_at
        if f.per_unit or f.role == "gross"
    ][:1]
    return [("amount", net.column), *gross, *taxes]


def _assigned(table: Table, roles: Answers, net: Figure) -> Table:
    table = table.having(**dict.fromkeys((*LINE_MONEY, "with_tax")))
    for role, column in roles:
        table = table.claiming(role, column)
    table = replace(table, settled=table.settled | {role for role, _ in roles})
    return table.noting(f"{net.words} was taken as the money, as the table's arithmetic shows.")


def _identities(ladder: list[Figure], parts: dict[Column, tuple[Figure, Figure]]) -> list[Format]:
    held = [
        f"{a.words} = {b.words}"
        for a in ladder
        for b in ladder
        if not a.is_column and b.is_column and equal(a.values, b.values)
    ]
    held += [
        f'"{column.header}" is in the step from {low.words} to {high.words}'
        for column, (high, low) in parts.items()
    ]
    return list(map(Format, held))


def _is_the_orders(table: Table, sample: Sample, figure: Figure) -> bool:
    """The same on all of an order's lines, or on its first alone."""
    if "order_id" not in table or "item" not in table:
        return False
    ids, item, values = sample.codes(table["order_id"]), sample.codes(table["item"]), figure.values
    later = ((ids[1:] == ids[:-1]) | (ids[1:] == 0)) & (item[1:] != item[:-1])
    repeats = ((values[1:] == values[:-1]) | sample.of(figure.column).blank[1:])[later]
    return bool(later.any() and repeats.mean() > 0.95 and (values[:-1][later] > 0).any())


def _orders_money(
    table: Table, sample: Sample, unknown: list[Figure], known: list[Figure]
) -> tuple[Table, list[Figure]]:
    """An unknown figure that an order's lines add up to, but for a discount, is its total."""
    of_orders = [f for f in unknown if _is_the_orders(table, sample, f)]
    rest = [f for f in unknown if f not in of_orders]
    if not of_orders or "order_total" in table:
        return table, rest
    ids = sample.codes(table["order_id"])

    def by_order(values: Array) -> Array:
        return np.bincount(ids, values)[np.unique(ids)]

    quantity = sample.figure(table["quantity"]).values if "quantity" in table else 1
    lines = [by_order(f.values * q) for f in (*known, *rest) for q in (1, quantity)]
    sums = 0
    for figure in of_orders:
        total = by_order(figure.values) / np.maximum(by_order(figure.values > 0), 1)
        if any(equal(total, summed) for summed in lines):
            if (sums := sums + 1) == 2:  # a subtotal and a total that are one, so any tax is inside
                table = table.claiming("order_total", figure.column)
            table = table.noting(Format(f'an order\'s lines add up to "{figure.column.header}"'))
        elif any(np.mean(close(total, s)) > 0.3 and is_occasional(s - total, s) for s in lines):
            table = table.claiming("order_total", figure.column)
        elif (total == 0).any():
            rest.append(figure)  # it may be the order's discount
    return replace(table, settled=table.settled | ({"order_total"} & table.columns.keys())), rest


def _without_sums(table: Table, sample: Sample, unknown: list[Figure], priced: bool) -> Table:
    """No figure goes with the items. One with a currency is the money; any other is a question."""
    if any(role in table for role in MONEY) or priced or not unknown:
        return table
    marked = [f.column for f in unknown if any_numbers(table, sample.of(f.column)).currency]
    if len(marked) == 1:
        return table.claiming("price", marked[0]).noting(
            f'"{marked[0].header}" was taken as the money, by its currency.'
        )
    columns = marked or [
        f.column
        for f in sorted(unknown, key=lambda f: (not (f.values % 1).any(), -f.values.mean()))
    ]
    problem = f"nothing proves which column is the money: {listed(map(sample.shown, columns), 6)}."
    raise Question(
        table.address,
        problem,
        [("price" if "item" in table else "amount", columns[0].header)],
        [c.header for c in columns],
    )


def _ask(table: Table, sample: Sample, roles: Answers, in_doubt: Answers) -> None:
    columns = [column for _, column in in_doubt]
    problem = (
        f"{sample.shown(roles[0][1])} looks like the money, but "
        f"{listed(map(sample.shown, columns), 6)} "
        "could be the money too, or a quantity, discount or tax, and the figures cannot say."
    )
    answers = [(role, column.header) for role, column in (*roles, *in_doubt)]
    raise Question(table.address, problem, answers, [column.header for column in columns])
