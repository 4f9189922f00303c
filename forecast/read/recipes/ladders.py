"""Sums link a table's totals into ladders. Net sales is the rung with every discount and no tax.

Each step between two rungs is made of parts. For each part there is one question: is net sales on
the side that has it (as with drinks, or a commission), or on the side without (a discount, a tax)?
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, product
from typing import cast

import numpy as np

from forecast.frozen import frozen
from forecast.read.recipes.patterns import NEARLY_ALL, equal, is_occasional, is_steady
from forecast.read.recipes.profile import Figure
from forecast.read.recipes.recipe import Part, Term
from forecast.read.recipes.sums import Sum, sums_among

PARTS = (
    *("discount", "refund", "tax", "tax_rate", "fee", "fee_rate"),
    *("commission", "charge", "void", "included", "credit"),
)
# The order in which a bill is worked out.
PRICE, GROSS, NET, TOTAL, PAID, PAYOUT = range(6)
STAGES = {
    "price": PRICE,
    "gross": GROSS,
    "amount": NET,
    "total": TOTAL,
    "with_tax": PAID,
    "payout": PAYOUT,
}
LISTED = (PRICE, GROSS)  # before any discount
OWNERS = {"commission", "charge", "cost", "payout"}  # parts that are the owner's to pay or keep
LARGE = 0.35  # of the sales: a part that is always there and more than this may be a cost
MOST_READINGS = 8
SOME_SALES = re.compile(r"(?!total|net|gross)[a-z]+[\W_]+(sales|revenue)", re.I)  # "Tea sales"
# Of the largest figure. These were judged from real exports.
NO_PART, NO_TOTAL = 0.6, 0.3  # a part is never more than the first, nor a total under the second

Choice = Part | None  # what a part comes off as, or None if net sales has it


@dataclass(eq=False)
class Ladder:
    """`rungs` says how many of each part a rung has, more than the first rung."""

    rungs: dict[Figure, dict[Figure, int]]
    choices: dict[Figure, list[Choice]] = field(default_factory=dict)  # the likeliest first

    @property
    def roles(self) -> set[str]:
        return {rung.role for rung in self.rungs}

    def readings(self) -> Iterator[tuple[Figure, dict[Figure, Term]]]:
        """Each way to net sales: the nearest rung, and the terms that it still needs."""
        for chosen in islice(product(*self.choices.values()), MOST_READINGS):
            ways = []
            for rung, has in self.rungs.items():
                terms = {}
                for part, choice in zip(self.choices, chosen, strict=True):
                    counts = [own.get(part, 0) for own in self.rungs.values()]
                    if sign := (min(counts) if choice else max(counts)) - has.get(part, 0):
                        terms[part] = replace(part.term, part=choice or "sales", sign=sign)
                ways.append((rung, terms))
            yield min(ways, key=_awkwardness)

    def part_of(self, figure: Figure) -> Choice:
        return self.choices[figure][0]

    def before_discounts(self, rung: Figure) -> tuple[Figure | None, list[Figure]]:
        """The rung that only discounts and refunds part from this one, and those."""
        best: tuple[Figure | None, list[Figure]] = None, []
        for other, has in self.rungs.items():
            gap = {part: has.get(part, 0) - self.rungs[rung].get(part, 0) for part in self.choices}
            parts = [part for part, count in gap.items() if count]
            only = all(gap[p] > 0 and self.part_of(p) in ("discount", "refund") for p in parts)
            if only and len(parts) > len(best[1]) and other.term.of_order == rung.term.of_order:
                best = other, parts
        return best


def _awkwardness(way: tuple[Figure, dict[Figure, Term]]) -> tuple[object, ...]:
    """A line's own money is best, then the fewest terms, and then a column called net."""
    rung, terms = way
    on_wrong_base = any(t.form == "rate" for t in terms.values()) and stage(rung) not in LISTED
    is_price = rung.term.form == "unit"
    return on_wrong_base, rung.term.of_order, len(terms), is_price, rung.role != "amount", rung.size


def stage(figure: Figure) -> int | None:
    return PRICE if figure.term.form == "unit" else STAGES.get(figure.role)


def ladders(figures: Sequence[Figure]) -> tuple[list[Ladder], list[Figure]]:
    """The ladders of two rungs or more, and the likely figures that are in none."""
    figures = _each_once(_without_false_names(figures))
    sums = sums_among(figures)
    # A column that adds up taxes, or charges, would count them twice.
    in_steps = {part for own in sums if (step := _step(own)) for part in step[2]}
    subtotals = [next(iter(own)) for own in sums if _is_subtotal(own, in_steps)]
    if subtotals:
        figures = [figure for figure in figures if figure not in subtotals]
        sums = sums_among(figures)
    found: list[Ladder] = []
    read: dict[str, Figure] = {}
    steps = [step for own in sums if (step := _step(own))]
    twins = [(high, low) for high, low, parts in steps if not parts]
    steps.sort(key=lambda s: (len(s[2]), sum(not f.likely for f in (*s[:2], *s[2]))))
    for high, low, parts in steps:
        members = (high, low, *parts)
        if any(read.get(f.header, f) is not f for f in members):
            continue
        if any(own.rungs.keys() & parts or own.choices.keys() & {high, low} for own in found):
            continue  # no figure is both a rung and a part
        if _link(found, high, low, parts, twins):
            read |= {figure.header: figure for figure in members}
    return found, [f for f in figures if f.likely and f.header not in read]


def _without_false_names(figures: Sequence[Figure]) -> list[Figure]:
    """No discount or tax is most of the money, and no total is mostly nothing."""
    sizes = [f.size for f in figures if f.likely and (f.role in (*STAGES, "portion") or f.is_money)]

    def is_false(figure: Figure) -> bool:
        always = np.mean(figure.orders > 0) > NEARLY_ALL
        if figure.role in PARTS:
            return bool(always and figure.size > NO_PART * max(sizes, default=np.inf))
        is_total = figure.role in STAGES and figure.term.form == "sum"
        return is_total and figure.size < NO_TOTAL * max(sizes)

    def renamed(figure: Figure) -> Figure:
        is_sales = figure.role in STAGES and SOME_SALES.match(figure.header)
        return replace(figure, role="portion" if is_sales else "")

    return [renamed(f) if sizes and not f.settled and is_false(f) else f for f in figures]


def _each_once(figures: Sequence[Figure]) -> list[Figure]:
    """A discount may be stated again as a rate. Equal taxes, like CGST and SGST, both count."""
    kept: list[Figure] = []
    for figure in sorted(figures, key=lambda f: (f.term.form == "rate", not f.likely)):
        minor = figure.role == "discount" or (not figure.role and (figure.orders == 0).any())
        twins = [f for f in kept if f.header != figure.header and f.role in ("discount", "")]
        given = figure.orders != 0
        twins = [
            twin for twin in twins if minor and equal(twin.orders[given], figure.orders[given])
        ]
        if any(equal(twin.orders, figure.orders) for twin in twins):
            figures = [f for f in figures if f.header != figure.header]
        kept += [figure] if figure in figures else []
    return [figure for figure in kept if figure in figures]


def _is_subtotal(own: Sum, in_steps: set[Figure]) -> bool:
    whole, *parts = own
    is_part = whole.role in PARTS or (not whole.role and whole in in_steps)
    is_plain_sum = all(f.likely for f in own) and all(own[f] < 0 for f in parts)
    return is_part and is_plain_sum and len(parts) > 1


def _step(own: Sum) -> tuple[Figure, Figure, dict[Figure, int]] | None:
    """The two rungs of a sum, and the parts that the higher has more of."""
    high, *rest = own
    low = next((f for f in rest if own[f] < 0 and f.role not in PARTS), None)
    if low is None or high.role in PARTS:
        return None
    return high, low, {figure: -own[figure] for figure in rest if figure is not low}


def _link(
    found: list[Ladder],
    high: Figure,
    low: Figure,
    parts: dict[Figure, int],
    twins: list[tuple[Figure, Figure]],
) -> bool:
    above, below = (
        next((own for own in found if rung in own.rungs), None) or Ladder({rung: {}})
        for rung in (high, low)
    )
    if above is below:
        return False
    shift = _added(_added(below.rungs[low], parts), above.rungs[high], -1)
    below.rungs |= {rung: _added(has, shift) for rung, has in above.rungs.items()}
    below.choices |= above.choices

    def stages(rung: Figure) -> set[int]:
        same = {rung, *(figure for pair in twins if rung in pair for figure in pair)}
        return {own for figure in same if (own := stage(figure)) is not None}

    for part, sign in parts.items():
        upper, lower = (high, low) if sign > 0 else (low, high)
        step = _Step(upper, lower, stages(upper), stages(lower), list(parts))
        below.choices.setdefault(part, step.choices(part))
    found[:] = [own for own in found if own not in (above, below)] + [below]
    return True


def _added(one: dict[Figure, int], other: dict[Figure, int], times: int = 1) -> dict[Figure, int]:
    return {part: one.get(part, 0) + times * other.get(part, 0) for part in (*one, *other)}


@frozen
class _Step:
    """`upper` has the part in question and `lower` lacks it. Stages include their equals'."""

    upper: Figure
    lower: Figure
    upper_stages: set[int]
    lower_stages: set[int]
    parts: list[Figure]

    def is_steady(self, part: Figure) -> bool:
        others = [p.orders for p in self.parts if p is not part]
        bases = [rung.orders - o for rung in (self.lower, self.upper) for o in (0, *others)]
        return any(is_steady(part.orders, base) for base in bases)

    def choices(self, part: Figure) -> list[Choice]:
        """What the part may come off as, likeliest first. None is that net sales has it."""
        steady = self.is_steady(part)
        occasional = is_occasional(part.orders, self.upper.orders)
        occasional = occasional or is_occasional(part.lines, self.upper.lines)
        lower, upper = (min(own, default=None) for own in (self.lower_stages, self.upper_stages))
        # The earlier rung shows whether the part was added to the bill, or taken from it.
        added, taken = _is_earlier(lower, upper), _is_earlier(upper, lower)
        roles = {own.role for own in self.parts}
        is_owners = part.term.negative or roles & OWNERS or not (part.role or steady or occasional)
        is_paid_out = is_owners and self.lower.role in ("payout", "cost")
        is_paid_out = is_paid_out or (part.term.negative and "commission" in roles)
        may_be_cost = not occasional and part.size > LARGE * self.upper.size
        by_figures: Part = "fee" if added else "discount"
        if steady:
            by_figures = "tax"

        # First by its name.
        if part.role == "void":
            return ["discount"]
        if is_paid_out and part.role not in ("discount", "refund"):
            return [None]
        if part.role in ("discount", "refund", "tax", "fee"):
            named = cast(Part, part.role)
            is_doubtful = may_be_cost or (named == "fee" and part.term.negative)
            return [None, named] if is_doubtful else [named]
        if part.role == "commission":
            return [None, "fee"] if added and lower in LISTED else [None]
        if part.role == "charge":  # the customer's if it was added, and else the owner's
            if added:
                return ["fee"]
            return (
                [None] if taken and lower == NET and not (occasional or steady) else [None, "fee"]
            )
        if part.term.negative and occasional and taken:
            return ["discount"]
        if part.role:  # drinks, cash or a cost, unless it behaves like something else
            could_come_off = part.role != "portion" or upper in LISTED or lower is not None
            return [None, by_figures] if steady or (occasional and could_come_off) else [None]

        # And then by how it behaves.
        if added:  # to prices, it may be add-ons
            is_taxed = any(own.role == "tax" or self.is_steady(own) for own in self.parts)
            is_after_net = is_taxed or NET in self.lower_stages or upper == PAID
            return [by_figures] if is_after_net else [by_figures, None]
        if steady:  # from prices, it may be a commission
            return ["tax", None] if taken and upper in (*LISTED, NET) and lower != NET else ["tax"]
        if occasional:
            return [None, "discount"] if lower is None and upper in (NET, TOTAL) else ["discount"]
        if lower is None and (may_be_cost or upper in (NET, TOTAL, PAID)):
            return [None]  # the two are a cost and a profit, or food and drink
        return ["discount"] if lower == NET else ["discount", None]


def _is_earlier(one: int | None, other: int | None) -> bool:
    return one is not None and one < (PAYOUT if other is None else other)
