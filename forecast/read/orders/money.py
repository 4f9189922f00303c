"""Each line's net sales, from whichever columns of money a log has."""

import re
from dataclasses import dataclass, replace

import numpy as np

from forecast.arrays import Array, ratio
from forecast.model import CENT, InputError, Note
from forecast.names import counted
from forecast.read.cells.table import Finding, Format
from forecast.read.orders.bill import SURE, Bill, agree, names_an_order
from forecast.read.orders.discounts import before_discounts, discounts, readings
from forecast.read.roles import DISCOUNTS, plain
from forecast.read.tables.arithmetic import ignores_quantity

SUMS = ("amount", "total", "gross", "order_total", "with_tax")


@dataclass(frozen=True, eq=False)
class Money:
    gross: Array
    net: Array
    findings: tuple[Finding, ...] = ()
    paid: Array | None = (
        None  # each ticket's total with its tax and fees, if that is another column
    )


def read_money(bill: Bill, item: Array, menu: Array, discount_twice: bool) -> Money:
    """`item` numbers each line's item, and `menu` has each item's price or NaN."""
    findings: list[Finding] = []
    money = _gross_and_net(bill, item, menu, discount_twice, findings)
    if money.paid is not None and "tax" in bill.table:
        tax, summed = bill.extras("tax", money.net), bill.tickets.total(money.net)
        fee, taxed = (bill.tickets.total(v) for v in (bill.extras("fee", money.net), tax))
        rest = money.paid - fee
        if agree(summed, rest, taxed != 0) and not agree(summed + taxed, rest, taxed != 0):
            findings.append(Note("its prices include tax, as the totals show. It was taken off."))
            kept = 1 - ratio(tax, money.net)
            money = replace(money, gross=money.gross * kept, net=money.net * kept)
    return replace(money, findings=(*findings, *money.findings))


def _gross_and_net(
    bill: Bill, item: Array, menu: Array, discount_twice: bool, findings: list[Finding]
) -> Money:
    table = bill.table
    lines: dict[str, Array] = {}
    orders: dict[str, Array] = {}
    for role in (role for role in SUMS if role in table):
        values = bill.read(table[role]).values
        if _is_the_orders(bill, role, values, item, menu):
            findings.append(Format(f'"{table[role].header}" is the whole order\'s'))
            _refuse_blank(bill, role, np.where(bill.tickets.any(~np.isnan(values)), 0, np.nan))
            sign = np.where(np.logical_and.reduceat(bill.refund, bill.tickets.first), -1, 0)
            whole = bill.of_orders(values)
            orders[role] = np.where(sign, -np.abs(whole), whole)
        else:
            lines[role] = bill.signed(values)
    listed, unit = _listed(bill, item, menu, lines, orders)
    findings += [Format(f'"{table["price"].header}" is for {unit}')] if unit else []
    if not lines and listed is None:
        if not orders:
            listed = _from_menu(bill, menu[item])
            text = "no column of money, so prices come from the menu and discounts are unknown."
            findings.append(Note(text, warning=True))
        else:
            if np.isnan(menu[item][~bill.void]).any():
                text = "only orders have money, so items not on a menu got their likely part of it."
                findings.append(Note(text))
            weights = _likely_prices(bill, item, menu, next(iter(orders.values())))[item]
            lines = {
                role: bill.spread(o, weights * bill.quantity, False) for role, o in orders.items()
            }
            orders = {}

    gross = lines.get("gross", listed)
    stated = next((role for role in SUMS[:2] if role in lines), "")
    if not stated and gross is None:
        stated = next(iter(lines))
    paid = next(
        (orders[role] for role in ("order_total", "total", "with_tax") if role in orders), None
    )
    if paid is None and "with_tax" in lines and stated != "with_tax":
        paid = bill.tickets.total(np.nan_to_num(lines["with_tax"]))
    if stated:
        return replace(_from_net(bill, stated, lines[stated], gross, orders, findings), paid=paid)

    assert gross is not None
    _refuse_blank(
        bill, next(r for r in ("gross", "unit_price", "price", "item") if r in table), gross
    )
    totals = {**orders, **{role: bill.tickets.total(v) for role, v in lines.items()}}
    totals.pop("gross", None)
    proofs = _before_extras(bill, list(totals.values()), gross)
    if any(role in table for role in DISCOUNTS):
        off, how = discounts(bill, gross, proofs, discount_twice)
        return Money(gross, gross - off, how, paid)
    if not proofs or (paid is not None and agree(paid, bill.tickets.total(gross), paid != 0)):
        return Money(gross, gross, paid=paid)
    # With no column of discounts, a total below the lines' sum shows them; one above holds tax.
    summed = bill.tickets.total(gross)
    net = proofs[0] if agree(proofs[0], summed, summed > 0) or "amount" in totals else proofs[-1]
    short = np.where((net > 0) & (summed - net > 2 * CENT), summed - net, 0)
    return Money(gross, gross - bill.spread(short, gross))


def _from_net(
    bill: Bill,
    role: str,
    net: Array,
    gross: Array | None,
    orders: dict[str, Array],
    findings: list[Finding],
) -> Money:
    """The lines have a total, which is net unless another column proves otherwise."""
    table, header = bill.table, bill.table[role].header
    if gross is not None and not any(r in table for r in DISCOUNTS) and np.isnan(net).any():
        net = np.where(np.isnan(net), gross, net)
    if np.isnan(net).any() and (parts := _parts_of_combos(bill, net)).any():
        text = (
            f'{counted(parts.sum(), "line")} with nothing under "{header}", below a priced line, '
            f"counted as free, like a combo's parts."
        )
        findings.append(Note(text, warning=True))
        net = np.where(parts, 0, net)
    _refuse_blank(bill, role, net)
    if gross is not None and np.isnan(gross).any():
        gross = np.where(np.isnan(gross), net, gross)
    discounted = "discount" in table or "discount_rate" in table
    doubted = role not in table.settled

    if "tax" in table or "fee" in table:
        tax, fee = bill.extras("tax", net), bill.extras("fee", net)
        extras = tax + fee if role in ("with_tax", "order_total") and gross is None else None
        if gross is not None and doubted:
            offs = [0, *(readings(bill, gross).values() if discounted else ())]
            proven = (
                e
                for e in (tax + fee, tax, fee)
                for off in offs
                if agree(net - e, gross - off, e != 0)
            )
            extras = None if agree(net, gross - offs[-1], tax + fee != 0) else next(proven, None)
        if extras is not None:
            findings.append(Note(f'"{header}" includes tax or fees, which were taken off.'))
            net = net - extras
    elif role == "with_tax":
        findings.append(Note(f'"{header}" may include tax, and no column says how much.', True))

    orders = {name: money for name, money in orders.items() if name != "gross"}
    if doubted and any(r in table for r in DISCOUNTS) and (orders or gross is not None):
        given = np.any([np.abs(bill.read(c).values) > 0 for c in table.every(*DISCOUNTS)], axis=0)
        proofs = _before_extras(bill, list(orders.values()), net)
        before = role == "total" and gross is not None and agree(net, gross, given)
        if proofs:
            summed, shown = bill.tickets.total(net), bill.tickets.total(given) > 0
            if shown.any() and not any(agree(summed, proof, shown) for proof in proofs):
                before |= bool((proofs[-1] < summed - 2 * CENT)[shown].all())
        if before:
            findings.append(Note(f'"{header}" is before discounts, as the other columns show.'))
            off, how = discounts(bill, net, proofs)
            return Money(net, net - off, how)
    for column in table.every(*DISCOUNTS)[:1]:
        findings.append(Format(f'"{header}" is already net of "{column.header}"'))
    if gross is None and discounted:
        return Money(before_discounts(bill, net), net)
    return Money(net if gross is None else np.where(net < 0, net, np.maximum(gross, net)), net)


def _parts_of_combos(bill: Bill, net: Array) -> Array:
    """Blank lines below a priced one, if that is named like a combo or many orders have them."""
    blank = np.isnan(net) & bill.tickets.later & bill.tickets.any(net > 0) & ~bill.void
    if np.count_nonzero(bill.tickets.total(blank)) >= SURE:
        return blank
    return blank & bill.tickets.any(
        bill.table["item"].matches(r"\b(combo|meal|set|deal|menu|bundle)\b")
    )


def _before_extras(bill: Bill, totals: list[Array], by: Array) -> list[Array]:
    """What the orders' totals would leave as net sales: as they stand, less tax, less fees too."""
    if not totals:
        return []
    tax, fee = (bill.tickets.total(bill.extras(role, by)) for role in ("tax", "fee"))
    return [totals[0], totals[0] - tax, totals[0] - tax - fee]


def _refuse_blank(bill: Bill, role: str, values: Array) -> None:
    bill.table.refuse(
        np.isnan(values) & ~bill.void,
        lambda _: (
            f'there is no money under "{bill.table[role].header}". '
            "Fill it in, with 0 if the item was free, or delete the row."
        ),
    )


def _is_the_orders(bill: Bill, role: str, values: Array, item: Array, menu: Array) -> bool:
    table, column = bill.table, bill.table[role]
    if bill.packed:
        return column.header != table["item"].header
    if role in table.settled:
        return role == "order_total"
    times = bill.repeats(values, item, bill.quantity)
    if times is None:
        return False
    if names_an_order(column):
        return True
    if np.isnan(values[bill.tickets.later]).any():  # on the first row only, or just missing?
        return times >= SURE or (times > 0 and "total" in plain(column.header))
    if not times:
        return False
    # The same figure on unlike lines: the order's total, unless the items cost the same.
    shared = bill.tickets.any(bill.tickets.later) & ~bill.void
    each = ratio(values, bill.quantity)
    for role_of_price in ("unit_price", "price"):
        if role_of_price in table:
            price = bill.read(table[role_of_price]).values
            if (
                bill.repeats(price * bill.quantity, item) is None
                and bill.repeats(price, item) is None
            ):
                return True
            return not (agree(each, price, shared) or agree(values, price, shared))
    if agree(each, menu[item], shared):
        return False
    ticket = bill.tickets.on_lines(np.arange(len(bill.tickets.first)))
    other = np.zeros(len(menu), np.int64)
    other[item] = np.arange(len(item))
    other[item[~shared]] = np.flatnonzero(~shared)
    elsewhere = shared & (ticket[other[item]] != ticket)
    if agree(each, each[other[item]], elsewhere):
        return False
    if times >= SURE or re.fullmatch("(sub)?total", plain(column.header)):
        return True
    if elsewhere.any() and (each < 1.25 * each[other[item]])[elsewhere].all():
        return False
    if agree(bill.tickets.on_lines(bill.tickets.total(menu[item] * bill.quantity)), values, shared):
        return True
    raise InputError(
        f'{table.where(table.first(shared))}: "{column.header}" is the same on different lines of '
        f"an order, so it could be each line's money or the order's total. Say which: "
        f'--column "{"gross" if role == "gross" else "amount"}={column.header}" or '
        f'--column "order_total={column.header}".'
    )


def _listed(
    bill: Bill, item: Array, menu: Array, lines: dict[str, Array], orders: dict[str, Array]
) -> tuple[Array | None, str]:
    """Each line's price × quantity, if the log has prices; and what a bare price proved to be."""
    table, quantity = bill.table, bill.quantity
    if "unit_price" in table:
        return bill.signed(bill.read(table["unit_price"]).values * quantity), ""
    if "price" not in table:
        return None, ""
    header, price = table["price"].header, bill.read(table["price"]).values
    several = (quantity != 1) & (quantity > 0) & (np.abs(price) > 0) & ~bill.void
    if not several.any():
        return bill.signed(price), ""

    def nearer(as_unit: Array, as_line: Array, known: Array, among: Array) -> bool | None:
        among = among & (np.abs(known) > 0)
        if not among.any():
            return None
        unit, line = (np.abs(np.abs(ratio(v, known)[among]) - 1) for v in (as_unit, as_line))
        return (
            bool(np.median(unit) < np.median(line))
            if min(map(np.median, (unit, line))) < 0.35
            else None
        )

    total, per_unit = bill.tickets.total, None
    for known in lines.values():
        per_unit = nearer(price * quantity, price, known, several) if per_unit is None else per_unit
    for known in orders.values() if per_unit is None else ():
        per_unit = nearer(total(price * quantity), total(price), known, total(several) > 0)
    if per_unit is None:
        per_unit = ignores_quantity(item, np.abs(price), quantity)
    if per_unit is None:
        per_unit = nearer(price, ratio(price, quantity), menu[item], several)
    if per_unit is None and lines:
        return None, ""
    if per_unit is None:
        raise InputError(
            f'{table.where(table.first(several))}: "{header}" could be the price of one unit or '
            f'of the whole line, and the file cannot say. Say which: --column "unit_price={header}"'
            f' or --column "amount={header}".'
        )
    return (
        (bill.signed(price * quantity), "one unit")
        if per_unit
        else (bill.signed(price), "the line")
    )


def _from_menu(bill: Bill, price: Array) -> Array:
    table = bill.table
    table.refuse(
        np.isnan(price) & ~bill.void,
        lambda row: (
            f'"{table["item"].text(row)}" has no price: the log has no column of money, '
            "and no menu beside it lists this item. Add it to a menu (columns item and price), or "
            'name the money with --column "amount=HEADER".'
        ),
    )
    return bill.signed(price * bill.quantity)


def _likely_prices(bill: Bill, item: Array, menu: Array, totals: Array) -> Array:
    """Prices to share out orders' totals by: the menu's, else those that best explain them."""
    unknown, counted = np.isnan(menu), bill.quantity * ~bill.void
    units = np.bincount(item, counted, len(menu))
    prices = np.where(unknown, np.abs(totals).sum() / max(units.sum(), 1), menu)
    if (unknown & (units > 0)).any():
        for _ in range(12):
            shared = bill.spread(np.abs(totals), prices[item] * counted)
            prices = np.where(unknown, ratio(np.bincount(item, shared, len(menu)), units), menu)
    return prices
