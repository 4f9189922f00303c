"""Whether a discount, refund or tax that is in none of a table's sums has yet to come off."""

from collections.abc import Sequence
from dataclasses import field, replace

import numpy as np

from forecast.arrays import Array, ratio
from forecast.frozen import frozen
from forecast.read.money_words import is_add_on, says_inside, says_with_tax
from forecast.read.recipes import patterns
from forecast.read.recipes.ladders import PARTS, Ladder, stage
from forecast.read.recipes.profile import Figure, Profile
from forecast.read.recipes.recipe import Part, Term
from forecast.read.roles import plain

CLEARLY = 0.4  # by which one reading must fit more of the rows than the other
TAX_STEP, DISCOUNT_STEP = 0.0025, 0.05  # that their rates go up in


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
    is_price = stage(sales) in (0, 1)
    unconfirmed = len(ladder.rungs) == 1 and (is_price or not sales.role)
    goes_on = any(f.role in ("amount", "payout", "commission") for f in given)
    has_sum = any(f.role == "discount" and f.term.form != "rate" for f in (*given, *ladder.choices))
    questions = []
    for readings in by_header.values():
        role = readings[0].role
        if role == "discount" and not (has_sum and all(f.term.form == "rate" for f in readings)):
            questions.append(_discount(ladder, sales, readings, goes_on, profile))
        elif role == "refund":
            questions.append([_refund(ladder, sales, readings[0], profile)])
        elif role in ("included", "credit"):
            part: Part = "tax" if role == "included" else "discount"
            questions.append([_off(readings[0], part, -1 if role == "included" else 1)])
        elif role == "portion" and is_price and unconfirmed and is_add_on(readings[0].header):
            # It may be on top of the price, or in it already.
            questions.append([_off(readings[0], "discount", 1), Treatment()])
        elif (
            not role
            and unconfirmed
            and readings[0].term.form == "sum"
            and patterns.is_occasional(readings[0].lines, sales.lines)
        ):
            questions.append([_off(readings[0], "discount"), Treatment()])
    if not any(f.role == "included" for f in given) and "tax" not in map(
        ladder.part_of, ladder.choices
    ):
        questions.append(_tax(ladder, sales, [own[0] for own in by_header.values()], profile))
    return questions


def _off(figure: Figure, part: Part, sign: int = -1) -> Treatment:
    return Treatment({figure: replace(figure.term, part=part, sign=sign)})


def _inside(figure: Figure, part: Part, assumed: str = "") -> Treatment:
    return Treatment(inside=(replace(figure.term, part=part, sign=-1),), assumed=assumed)


def _all_off(figures: Sequence[Figure], part: Part) -> dict[Figure, Term]:
    return {figure: replace(figure.term, part=part, sign=-1) for figure in figures}


def _refund(ladder: Ladder, sales: Figure, refund: Figure, profile: Profile) -> Treatment:
    comes_off = stage(sales) in (0, 1) or (sales.role != "amount" and not profile.rows.summed)
    if comes_off and "amount" not in ladder.roles:
        return _off(refund, "refund")
    is_vague = sales.role == "total" and len(ladder.rungs) == 1 and not sales.settled
    assumed = _taken_after(sales, refund) if is_vague and refund.size else ""
    return _inside(refund, "refund", assumed)


def _discount(
    ladder: Ladder, sales: Figure, readings: list[Figure], goes_on: bool, profile: Profile
) -> list[Treatment]:
    first = readings[0]
    possible = [f for f in readings if np.mean(f.orders > sales.orders + 0.01) < 0.02] or readings
    off, inside = [_off(figure, "discount") for figure in possible], _inside(first, "discount")
    if len(readings) > 1:  # money or a rate: it cannot be known, and changes only gross sales
        inside = Treatment()
    stages = {stage(rung) for rung in ladder.rungs}
    if sales.settled:
        return off if stages <= {0, 1} else [inside]
    if stages <= {0, 1}:
        return off
    has_tax = "tax" in map(ladder.part_of, ladder.choices)
    if 0 in stages:  # quantity × price is before it, unless the price is what was paid
        verdict = _is_off_already(sales, first, profile)
        return [inside] if verdict else off if verdict is False and not has_tax else [*off, inside]
    if "amount" in ladder.roles:
        return [inside]
    if has_tax:  # tax is worked out after discounts; but a platform may take its own off later
        return [*off, inside] if goes_on else [inside]
    if (verdict := _is_off_already(sales, first, profile)) is not None:
        return [inside] if verdict else off
    if 1 in stages or not sales.role:
        return [*off, inside]
    return [replace(inside, assumed=_taken_after(sales, first))]


def _taken_after(sales: Figure, part: Figure) -> str:
    return f'"{sales.header}" was taken to be after "{part.header}". No other column confirms it.'


def _is_off_already(sales: Figure, discount: Figure, profile: Profile) -> bool | None:
    """By which reading keeps each item at its price, or else makes the discounts round rates."""
    if profile.item is not None and not discount.term.of_order and not sales.term.of_order:
        given = discount.lines > 0
        before = sales.lines + discount.lines
        if discount.term.form == "rate":
            before = ratio(sales.lines, 1 - ratio(discount.lines, sales.lines))
        usual = np.full(profile.item.max() + 1, np.nan)
        usual[profile.item[~given]] = ratio(sales.lines, profile.quantity)[~given]
        if (known := given & (usual[profile.item] > 0)).any():
            listed = (usual[profile.item] * profile.quantity)[known]
            fits = [patterns.close(own[known], listed).mean() for own in (before, sales.lines)]
            if abs(fits[0] - fits[1]) > CLEARLY:
                return bool(fits[0] > fits[1])
    if discount.term.form == "rate":
        return None
    return _rounder(discount.orders, sales.orders + discount.orders, sales.orders, DISCOUNT_STEP)


def _rounder(part: Array, one: Array, other: Array, step: float) -> bool | None:
    """Whether the part is a round rate of the one, or of the other."""
    fits = [patterns.round_rates(part, whole, step) for whole in (one, other)]
    return fits[0] > fits[1] if abs(fits[0] - fits[1]) > CLEARLY else None


def _tax(
    ladder: Ladder, sales: Figure, loose: Sequence[Figure], profile: Profile
) -> list[Treatment]:
    taxes = [f for f in loose if f.role == "tax" and f.orders.any() and not f.term.negative]
    if not taxes and not sales.role and len(ladder.rungs) == 1:
        taxes = [f for f in loose if not f.role and patterns.is_steady(f.orders, sales.orders)][:1]
    fees = [figure for figure in loose if figure.role == "fee" and figure.orders.any()]
    is_final = any(
        rung.role == "with_tax" or (rung.role == "total" and rung.term.of_order)
        for rung in ladder.rungs
    )
    is_whole_bill = sales.role == "with_tax" and len(ladder.rungs) == 1
    rates = [figure for figure in loose if figure.role == "tax_rate"]
    has_net = "amount" in ladder.roles
    if rates and not taxes and not has_net and (is_whole_bill or says_with_tax(sales.header)):
        off = _all_off(rates, "tax") | _all_off(fees if is_whole_bill else [], "fee")
        return [Treatment(off, assumed=f'"{sales.header}" includes tax, which was taken off.')]
    if not taxes and not (fees and is_whole_bill):
        if sales.role in ("total", "with_tax") and len(ladder.rungs) == 1 and not sales.settled:
            return [
                Treatment(
                    assumed=f'"{sales.header}" was taken as net sales. No other column '
                    "shows whether it includes tax."
                )
            ]
        return [Treatment()]
    off = _all_off(taxes, "tax")
    with_fees = off | _all_off(fees, "fee")
    if sales.settled:
        return [Treatment(with_fees) if sales.role == "with_tax" else Treatment()]
    tax, fee = (sum((f.orders for f in own), np.zeros(1)) for own in (taxes, fees))
    discounts = sum(f.orders for f in loose if f.role == "discount" and stage(sales) in (0, 1))
    net = sales.orders - discounts
    verdict: bool | None
    if fees and taxes and _rounder(tax, net - tax - fee, net - tax, TAX_STEP):
        verdict, off = True, with_fees
    else:
        verdict = _rounder(tax, net - tax, net, TAX_STEP) if taxes else None
    if verdict is None and not has_net and any(says_inside(f.header) for f in taxes):
        verdict = True
    if is_whole_bill:
        off = with_fees
    inside = Treatment(off, assumed=f'"{sales.header}" includes tax or fees, which were taken off.')
    if has_net:
        return [inside, Treatment()] if verdict else [Treatment()]
    if verdict is not None and (verdict or not is_final):
        return [inside if verdict else Treatment()]
    if is_final:
        return [inside] if verdict is None else [Treatment(), inside]
    outside = Treatment(
        assumed=f'"{sales.header}" was taken to be before tax. No other column confirms it.'
    )
    if stage(sales) in (0, 1) or profile.item is not None:
        return [outside]
    says_total = plain(sales.header) in ("total", "totalamount")
    return [inside] if says_total and not fees else [outside, inside]
