"""Whether a discount, refund or tax that is in none of a table's sums has yet to come off."""

from collections.abc import Sequence
from dataclasses import field, replace

import numpy as np

from forecast.arrays import Array, ratio
from forecast.frozen import frozen
from forecast.read.money_words import is_add_on, says_inside, says_with_tax
from forecast.read.recipes import patterns
from forecast.read.recipes.ladders import GROSS, LISTED, PARTS, PRICE, Ladder, stage
from forecast.read.recipes.profile import Figure, Profile
from forecast.read.recipes.recipe import Part, Term
from forecast.read.roles import plain
from forecast.records.basics import CENT

CLEARLY = 0.4  # by which one reading must fit more of the rows than the other
UNSEEN = 1e-4  # of a sale; nobody gives a smaller discount
TAX_STEP, DISCOUNT_STEP = 0.0025, 0.05  # that their rates go up in
NO_TAX_SHOWN = "was taken as net sales. No other column shows whether it includes tax."


@frozen
class Treatment:
    off: dict[Figure, Term] = field(default_factory=dict)  # what comes off
    inside: tuple[Term, ...] = ()  # what has come off already
    assumed: str = ""


def loose_terms(
    ladder: Ladder, sales: Figure, loose: Sequence[Figure], profile: Profile
) -> list[list[Treatment]]:
    """For each question, the treatments that could be right, likeliest first."""
    given = [figure for figure in loose if figure.orders.any() or figure.role in PARTS]
    by_header: dict[str, list[Figure]] = {}
    for figure in given:
        by_header.setdefault(figure.header, []).append(figure)
    is_price = stage(sales) in LISTED
    unconfirmed = len(ladder.rungs) == 1 and (is_price or not sales.role)
    goes_on = any(f.role in ("amount", "payout", "commission") for f in given)
    has_sum = any(f.role == "discount" and f.term.form != "rate" for f in (*given, *ladder.choices))
    questions = []
    for readings in by_header.values():
        role = readings[0].role
        if role == "discount" and not (has_sum and all(f.term.form == "rate" for f in readings)):
            questions.append(_discount(ladder, sales, readings, goes_on, profile))
        elif role == "refund":
            questions.append(_refund(ladder, sales, readings[0], profile))
        elif role in ("included", "credit"):
            part: Part = "tax" if role == "included" else "discount"
            questions.append([_off(readings[0], part, -1 if role == "included" else 1)])
        elif role == "portion" and is_price and unconfirmed and is_add_on(readings[0].header):
            # It may be on top of the price, or in it already.
            questions.append([_off(readings[0], "discount", 1), Treatment()])
        elif not role and unconfirmed and _is_like_a_discount(readings[0], sales):
            questions.append([_off(readings[0], "discount"), Treatment()])
    if not _has_tax(ladder) and not any(figure.role == "included" for figure in given):
        questions.append(_tax(ladder, sales, [own[0] for own in by_header.values()], profile))
    return questions


def _is_like_a_discount(figure: Figure, sales: Figure) -> bool:
    return figure.term.form == "sum" and patterns.is_occasional(figure.lines, sales.lines)


def _has_tax(ladder: Ladder) -> bool:
    return "tax" in map(ladder.part_of, ladder.choices)


def _off(figure: Figure, part: Part, sign: int = -1) -> Treatment:
    return Treatment({figure: replace(figure.term, part=part, sign=sign)})


def _inside(figure: Figure, part: Part) -> Treatment:
    return Treatment(inside=(replace(figure.term, part=part, sign=-1),))


def _all_off(figures: Sequence[Figure], part: Part) -> dict[Figure, Term]:
    return {figure: replace(figure.term, part=part, sign=-1) for figure in figures}


def _refund(ladder: Ladder, sales: Figure, refund: Figure, profile: Profile) -> list[Treatment]:
    off, inside = _off(refund, "refund"), _inside(refund, "refund")
    comes_off = stage(sales) in LISTED or (sales.role != "amount" and not profile.rows.summed)
    if comes_off and "amount" not in ladder.roles:
        return [off]
    # One till's "Total sales" is after refunds, and another's before them.
    is_vague = sales.role == "total" and len(ladder.rungs) == 1 and not sales.settled
    return [inside, off] if is_vague else [inside]


def _discount(
    ladder: Ladder, sales: Figure, readings: list[Figure], goes_on: bool, profile: Profile
) -> list[Treatment]:
    first = readings[0]
    possible = [figure for figure in readings if _could_come_off(figure, sales)] or readings
    off, inside = [_off(figure, "discount") for figure in possible], _inside(first, "discount")
    if len(readings) > 1:  # money or a rate: it cannot be known, and changes only gross sales
        inside = Treatment()
    stages = {stage(rung) for rung in ladder.rungs}
    if sales.settled:
        return off if stages <= set(LISTED) else [inside]
    if stages <= set(LISTED):  # unless the price is what was paid, and falls with each discount
        return [inside] if stages == {PRICE} and _keeps_prices(sales, first, profile) else off
    has_tax = _has_tax(ladder)
    if PRICE in stages:  # quantity × price is before it, unless the price is what was paid
        verdict = _is_off_already(sales, first, profile)
        if verdict:
            return [inside]
        return off if verdict is False and not has_tax else [*off, inside]
    if "amount" in ladder.roles:
        return [inside]
    if has_tax:  # tax is worked out after discounts; but a platform may take its own off later
        return [*off, inside] if goes_on else [inside]
    if (verdict := _is_off_already(sales, first, profile)) is not None:
        return [inside] if verdict else off
    if GROSS in stages or not sales.role:
        return [*off, inside]
    assumed = (
        f'"{sales.header}" was taken to be after "{first.header}". No other column confirms it.'
    )
    return [replace(inside, assumed=assumed)]


def _could_come_off(discount: Figure, sales: Figure) -> bool:
    """It is seldom more than the sale. Nor is it too small to notice, as a rate taken for money."""
    given = discount.orders > 0
    is_seen = discount.size >= UNSEEN * sales.orders[given].sum()
    return is_seen and bool(np.mean(discount.orders > sales.orders + CENT) < patterns.STRAYS)


def _is_off_already(sales: Figure, discount: Figure, profile: Profile) -> bool | None:
    """By which reading keeps each item at its price, or else makes the discounts round rates."""
    verdict = _keeps_prices(sales, discount, profile)
    if verdict is not None or discount.term.form == "rate":
        return verdict
    return _rounder(discount.orders, sales.orders + discount.orders, sales.orders, DISCOUNT_STEP)


def _keeps_prices(sales: Figure, discount: Figure, profile: Profile) -> bool | None:
    """Whether items are at their usual price with the discount added back, or as they stand."""
    if profile.item is None or discount.term.of_order or sales.term.of_order:
        return None
    given, before = discount.lines > 0, sales.lines + discount.lines
    if discount.term.form == "rate":
        before = ratio(sales.lines, 1 - ratio(discount.lines, sales.lines))
    usual = np.full(profile.item.max() + 1, np.nan)
    usual[profile.item[~given]] = ratio(sales.lines, profile.quantity)[~given]
    if not (known := given & (usual[profile.item] > 0)).any():
        return None
    listed = (usual[profile.item] * profile.quantity)[known]
    fits = [patterns.close(own[known], listed).mean() for own in (before, sales.lines)]
    return bool(fits[0] > fits[1]) if abs(fits[0] - fits[1]) > CLEARLY else None


def _rounder(part: Array, one: Array, other: Array, step: float) -> bool | None:
    """Whether the part is a round rate of the one, or of the other."""
    fits = [patterns.round_rates(part, whole, step) for whole in (one, other)]
    return fits[0] > fits[1] if abs(fits[0] - fits[1]) > CLEARLY else None


def _tax(
    ladder: Ladder, sales: Figure, loose: Sequence[Figure], profile: Profile
) -> list[Treatment]:
    """Whether the sales include tax: by what is stated, then the figures, and then the names."""
    taxes = [f for f in loose if f.role == "tax" and f.orders.any() and not f.term.negative]
    is_alone = len(ladder.rungs) == 1
    if is_alone and not taxes and not sales.role:
        taxes = [f for f in loose if not f.role and patterns.is_steady(f.orders, sales.orders)][:1]
    fees = _fees(loose)
    is_whole_bill, has_net = is_alone and sales.role == "with_tax", "amount" in ladder.roles
    billed = _all_off(fees if is_whole_bill else [], "fee")

    rates = [figure for figure in loose if figure.role == "tax_rate"]
    if rates and not taxes and not has_net and (is_whole_bill or says_with_tax(sales.header)):
        return [
            _assuming(sales, "includes tax, which was taken off.", _all_off(rates, "tax") | billed)
        ]
    if not taxes and not billed:
        is_vague = is_alone and sales.role in ("total", "with_tax") and not sales.settled
        return [_assuming(sales, NO_TAX_SHOWN) if is_vague else Treatment()]
    off, off_with_fees = _all_off(taxes, "tax"), _all_off(taxes, "tax") | _all_off(fees, "fee")
    if sales.settled:
        return [Treatment(off_with_fees if sales.role == "with_tax" else {})]

    is_inside, with_fees = _by_round_rates(sales, taxes, fees, loose)
    if is_inside is None and not has_net and any(says_inside(f.header) for f in taxes):
        is_inside = True
    off = off_with_fees if with_fees or is_whole_bill else off
    inside = _assuming(sales, "includes tax or fees, which were taken off.", off)
    if has_net:  # its name says that it has none, so figures that disagree make a question
        return [inside, Treatment()] if is_inside else [Treatment()]
    if is_inside:
        return [inside]
    if any(map(_is_final, ladder.rungs)):
        return [inside] if is_inside is None else [Treatment(), inside]
    if is_inside is False:
        return [Treatment()]
    outside = _assuming(sales, "was taken to be before tax. No other column confirms it.")
    if stage(sales) in LISTED or profile.item is not None:
        return [outside]
    says_total = plain(sales.header) in ("total", "totalamount")
    return [inside] if says_total and not fees else [outside, inside]


def _fees(loose: Sequence[Figure]) -> list[Figure]:
    """A rate counts unless its fee is also given as a sum, whose header then starts alike."""
    sums = [figure for figure in loose if figure.role == "fee" and figure.orders.any()]
    given = {figure.header.casefold().split()[0] for figure in sums}
    rates = [figure for figure in loose if figure.role == "fee_rate"]
    return sums + [rate for rate in rates if rate.header.casefold().split()[0] not in given]


def _assuming(sales: Figure, what: str, off: dict[Figure, Term] | None = None) -> Treatment:
    return Treatment(off or {}, assumed=f'"{sales.header}" {what}')


def _is_final(rung: Figure) -> bool:
    """Whether it is named as what the customer paid."""
    return rung.role == "with_tax" or (rung.role == "total" and rung.term.of_order)


def _by_round_rates(
    sales: Figure, taxes: list[Figure], fees: list[Figure], loose: Sequence[Figure]
) -> tuple[bool | None, bool]:
    """Whether the tax is inside the sales, if its rates show that; and whether the fees are too."""
    if not taxes:
        return None, False
    discounts = [f for f in loose if f.role == "discount" and stage(sales) in LISTED]
    tax, fee, off = (sum((f.orders for f in own), np.zeros(1)) for own in (taxes, fees, discounts))
    net = sales.orders - off
    if fees and _rounder(tax, net - tax - fee, net - tax, TAX_STEP):
        return True, True
    return _rounder(tax, net - tax, net, TAX_STEP), False
