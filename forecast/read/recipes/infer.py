"""Work out every recipe that the figures allow. If their net sales differ, ask."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product

import numpy as np

from forecast.arrays import Array, ratio
from forecast.frozen import frozen
from forecast.read.cells.table import Format, Table
from forecast.read.money_words import is_exempt
from forecast.read.overrides import Option, Question
from forecast.read.recipes import patterns
from forecast.read.recipes.apply import Money, Rows, apply
from forecast.read.recipes.ladders import (
    LISTED,
    MOST_READINGS,
    PARTS,
    PRICE,
    STAGES,
    Ladder,
    ladders,
    stage,
)
from forecast.read.recipes.loose import loose_terms
from forecast.read.recipes.profile import MOST, Figure, Profile
from forecast.read.recipes.recipe import Recipe, Term
from forecast.records.basics import CENT, HALF_CENT, HALF_POINT, InputError, Note

AGREE = 0.005  # two totals within this of each other need no question
PRICE_STEP = 0.05  # that most menus' prices go up in
NEAR = 0.35  # a stated total within this of quantity × price is the same sale's


@frozen
class Candidate:
    recipe: Recipe
    start: Figure
    ladder: Ladder
    orders: Array  # its net sales, on the sample

    @property
    def is_named(self) -> bool:
        return any(rung.role in STAGES and rung.role != "payout" for rung in self.ladder.rungs)

    @property
    def is_confirmed(self) -> bool:
        return len(self.ladder.rungs) > 1

    @property
    def roles(self) -> set[str]:
        return self.ladder.roles

    @property
    def is_price(self) -> bool:
        """Quantity × price, which no other column confirms."""
        return stage(self.start) == PRICE and not self.is_confirmed

    @property
    def is_a_lines_sum(self) -> bool:
        return bool(self.roles & {"amount", "total", "gross"}) and not self.start.term.of_order


def net_sales(
    rows: Rows, may_ask: bool = True, must_have: bool = True
) -> tuple[Table, Money | None]:
    """The table, with how its money was read, and that money. None if it has none.

    Unless it `must_have` money, figures that nothing shows to be money are passed over.
    """
    profile = Profile.of(rows)
    figures = profile.figures()
    if not (recipes := candidates(figures, profile)):
        return rows.table, None
    recipes = [_with_fees_taxed_or_not(recipe, rows) for recipe in recipes]
    recipe = recipes[0]
    start = (figure for figure in figures if figure.header == recipe.terms[0].header)
    sure = recipe.confirmed or any(figure.role or figure.is_money for figure in start)
    if not (sure or must_have):
        return rows.table, None
    money = apply(recipe, rows)
    if may_ask and (len(recipes) > 1 or not sure):
        _ask_unless_agreed(recipes, rows, figures, money, sure)
    how = f"net sales = {recipe.words}"
    named = {figure.header for figure in figures if figure.role}
    findings: list[Note | Format] = [Format(how), *money.notes]
    if term := next((term for term in recipe.terms if term.header not in named), None):
        what = "the money" if term.part == "sales" else f"a {term.part}"
        findings.append(Note(f'"{term.header}" was taken as {what}, by its figures: {how}.'))
    if recipe.assumed:
        findings.append(Note(recipe.assumed))
    table = rows.table
    for term in (*recipe.terms, *recipe.taken_off):  # so that `check` shows them as used
        if (column := rows.columns[term.header]) in table.every("other"):
            table = table.claiming("total" if term.part == "sales" else term.part, column)
    return table.noting(*findings), money


def _with_fees_taxed_or_not(recipe: Recipe, rows: Rows) -> Recipe:
    """Some countries tax a service charge. The right reading leaves the rounder prices."""
    if not {"tax", "fee"} <= {term.part for term in recipe.terms if term.form == "rate"}:
        return recipe
    terms = (replace(term, taxed=True) if term.part == "fee" else term for term in recipe.terms)

    def round_prices(reading: Recipe) -> float:
        net = apply(reading, rows).net
        return float(np.mean(np.abs(net - PRICE_STEP * np.rint(net / PRICE_STEP)) < HALF_CENT))

    return max(recipe, replace(recipe, terms=tuple(terms)), key=round_prices)


def _ask_unless_agreed(
    recipes: Sequence[Recipe], rows: Rows, figures: Sequence[Figure], first: Money, sure: bool
) -> None:
    counted = ~rows.void & ~rows.charge
    totals = {recipes[0]: float(first.net[counted].sum())}
    for recipe in recipes[1:]:
        try:
            total = float(apply(recipe, rows).net[counted].sum())
        except InputError:  # the figures contradict it
            continue
        if all(abs(total - other) > AGREE * abs(other) for other in totals.values()):
            totals[recipe] = total
    if len(totals) == 1 and sure:
        return
    deductions = list(dict.fromkeys(f.header for f in figures if f.role in ("discount", "refund")))
    options = [
        Option(f"net sales of {total:,.2f}, from {recipe.words}", recipe.answers(deductions))
        for recipe, total in totals.items()
    ]
    problem = "its net sales could be read in more than one way, and the figures cannot say which."
    if len(options) == 1:
        problem = "nothing proves which column is the money."
    raise Question(rows.table.address, problem, options)


def candidates(figures: Sequence[Figure], profile: Profile) -> list[Recipe]:
    """The recipes that survive, likeliest first."""
    if stated := [f for f in figures if f.settled and f.role in STAGES and f.likely]:
        return [own.recipe for own in _as_stated(stated, figures, profile)]
    linked, loose = ladders(figures)
    alone = [Ladder({f: {}}) for f in loose if f.role in STAGES or (not f.role and f.size > 0)]
    found: list[Candidate] = []
    for ladder in (*linked, *alone, *(_portions(loose) if profile.item is None else ())):
        others = [*loose, *_parts_of_others(ladder, linked)]
        for start, terms in ladder.readings():
            found += _completed(ladder, start, terms, others, profile)
    possible = [own for own in found if np.mean(own.orders < -CENT) < patterns.STRAYS]
    found = _credible(possible or found)
    kept = [own for own in found if not any(_beats(other, own) for other in found)] or found
    kept.sort(key=lambda own: (not own.is_named, not own.is_confirmed, "amount" not in own.roles))
    return [_with_hidden_discounts(own, found) for own in kept][:MOST_READINGS]


def _parts_of_others(ladder: Ladder, linked: Sequence[Ladder]) -> list[Figure]:
    """A discount in the steps to a payout has yet to come off a subtotal that is on none."""
    parts = (part for other in linked if other is not ladder for part in other.choices)
    return [part for part in parts if part.role == "discount" and part not in ladder.choices]


def _as_stated(
    stated: Sequence[Figure], figures: Sequence[Figure], profile: Profile
) -> Iterator[Candidate]:
    """The user or a known till has named the money, so only what comes off it is left to find."""
    order = ("amount", "total", "gross", "price", "with_tax")
    role = min((figure.role for figure in stated), key=order.index)
    by_header: dict[str, list[Figure]] = {}
    for figure in stated:
        if figure.role == role or (role, figure.role) == ("gross", "price"):
            by_header.setdefault(figure.header, []).append(figure)
    listed = next((f.term for f in stated if f.role in ("gross", "price")), None)
    loose = [f for f in figures if f.likely and f.role in PARTS]
    for start, *others in product(*by_header.values()):
        terms = {figure: figure.term for figure in others if figure.role == start.role}
        for own in _completed(Ladder({start: {}}), start, terms, loose, profile):
            before = listed if role in ("amount", "total") else None
            yield replace(own, recipe=replace(own.recipe, listed=before))


def _portions(loose: Sequence[Figure]) -> list[Ladder]:
    """Cash and card, or food and drink, add up to sales where no column does it for them."""
    portions = [figure for figure in loose if figure.role == "portion"]
    if not portions or any(figure.role in STAGES for figure in loose):
        return []
    first, *others = portions
    unknown = [
        f for f in loose if not f.role and (f.is_money or f.size > patterns.OFTEN * first.size)
    ]
    is_before_tax = any(is_exempt(figure.header) for figure in portions)
    whole = replace(first, role="amount" if is_before_tax else "total")
    choices = [others, [*others, *unknown]] if unknown else [others]
    return [_Added({whole: {}}, added=tuple(added)) for added in choices]


@dataclass(eq=False)
class _Added(Ladder):
    added: tuple[Figure, ...] = ()

    def readings(self) -> Iterator[tuple[Figure, dict[Figure, Term]]]:
        yield next(iter(self.rungs)), {figure: figure.term for figure in self.added}


def _completed(
    ladder: Ladder,
    start: Figure,
    terms: dict[Figure, Term],
    loose: Sequence[Figure],
    profile: Profile,
) -> Iterator[Candidate]:
    """With each way to treat the discounts, refunds and taxes that are in none of its sums."""
    net = start.orders + sum(term.sign * figure.orders for figure, term in terms.items())
    listed, taken_off = ladder.before_discounts(start)
    others = [figure for figure in loose if figure.header != start.header and figure not in terms]
    options = loose_terms(ladder, replace(start, orders=net), others, profile)
    taxes = [f for f in ladder.choices if ladder.part_of(f) == "tax"]
    taxes = taxes or list({f.header: f for f in others[::-1] if f.role == "tax"}.values())
    taxes = taxes or [figure for figure in others if figure.role == "tax_rate"]
    for chosen in islice(product(*options), MOST_READINGS):
        more = {figure: term for own in chosen for figure, term in own.off.items()}
        inside = [replace(f.term, part=ladder.part_of(f) or "sales", sign=-1) for f in taken_off]
        if not listed:
            inside += [term for own in chosen for term in own.inside]
        recipe = Recipe(
            (start.term, *(terms | more).values()),
            listed.term if listed else None,
            tuple(inside),
            tuple(replace(figure.term, part="tax", sign=-1) for figure in taxes),
            len(ladder.rungs) > 1,
            " ".join(own.assumed for own in chosen if own.assumed),
        )
        off = sum(t.sign * f.orders for f, t in more.items() if t.part != "refund")
        yield Candidate(recipe, start, ladder, net + off)


def _credible(found: Sequence[Candidate]) -> list[Candidate]:
    """A figure with no name and in no sum is no rival, unless it is a step from one that has."""
    strong = [own for own in found if own.is_named] or [own for own in found if own.is_confirmed]
    strong = strong or [own for own in found if own.start.is_money]
    if not strong:
        return sorted(found, key=lambda own: -own.start.size)

    def is_rival(own: Candidate) -> bool:
        echoes = any(patterns.close(own.orders, other.orders).mean() > 0.5 for other in strong)
        is_money = own.is_confirmed or own.start.is_money or echoes
        if own.roles <= {"payout", "cost"} or not is_money:
            return False
        return any(_is_a_step_from(own, other) for other in strong)

    return [own for own in found if own in strong or is_rival(own)]


def _is_a_step_from(own: Candidate, other: Candidate) -> bool:
    """By a discount or a tax; or else it is confirmed, and is the larger."""
    gap = other.orders - own.orders
    if patterns.is_occasional(gap, other.orders) or (own.is_confirmed and gap.sum() < 0):
        return True
    is_steady = patterns.is_steady(gap, own.orders)
    return is_steady and patterns.round_rates(gap, own.orders, HALF_POINT) > MOST


def _beats(one: Candidate, other: Candidate) -> bool:
    """Whether one makes the other needless, though no column shows the step between them."""
    if one.ladder is other.ladder or one.start.header == other.start.header:
        return False
    gap, is_known = other.orders - one.orders, one.is_named or one.is_confirmed
    is_far_below = gap.sum() > one.orders.sum()  # which no tax, fee or discount explains
    if patterns.equal(one.orders, other.orders) or (one.is_price and is_far_below):
        return False
    if patterns.is_steady(gap, one.orders):  # the other has tax in it
        only_seems_so = one.is_price and "amount" in other.roles and one.recipe.taken_off
        return (is_known or not other.is_named) and not only_seems_so
    if patterns.is_steady(-gap, other.orders):
        return False
    if patterns.is_occasional(gap, other.orders):  # the other is before a discount, or has a fee
        has_add_ons = one.is_price and other.is_a_lines_sum
        return (is_known or stage(other.start) in LISTED or not other.is_named) and not has_add_ons
    if patterns.is_occasional(-gap, one.orders):
        return other.is_price and one.is_a_lines_sum
    near = np.median(np.abs(ratio(other.orders, one.orders, 1) - 1)) < NEAR
    if one.start.role == "amount" and len(one.recipe.terms) == 1 and "amount" not in other.roles:
        return bool(other.is_price or (gap.sum() > 0 and near) or not other.is_confirmed)
    if other.start.term.of_order or other.roles == {"with_tax"}:  # it has tax and fees in it
        return is_known and gap.sum() > 0 and not one.start.term.of_order
    if other.is_price:
        return bool(near and one.roles & {"total", "gross"} and not one.start.term.of_order)
    is_vague = not other.is_confirmed and not other.roles & {"amount", "gross"}
    return one.is_confirmed and is_vague and bool(gap.sum() > 0 or not near)


def _with_hidden_discounts(own: Candidate, found: Sequence[Candidate]) -> Recipe:
    """Prices that are sometimes above the amount show discounts that have no column."""
    recipe = own.recipe
    if recipe.listed or len(recipe.terms) > 1:
        return recipe
    for price in (rung for other in found for rung in other.ladder.rungs if stage(rung) in LISTED):
        is_above = patterns.is_occasional(price.orders - own.orders, price.orders)
        is_same = price is not own.start and patterns.equal(price.orders, own.orders)
        if (is_above or is_same) and price.term.of_order == own.start.term.of_order:
            return replace(recipe, listed=price.term)
    return recipe
