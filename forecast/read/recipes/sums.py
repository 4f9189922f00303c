"""The sums that a table's figures obey, such as Total = Subtotal − Discount + Tax."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from forecast.arrays import Array
from forecast.read.recipes.patterns import HALF_UNIT, NEAR
from forecast.read.recipes.profile import MOST, Figure
from forecast.records.basics import CENT

MOST_TERMS = 9
MOST_FIGURES = 60
STARTS = 6  # figures nearest to the whole, from which a sum for it is sought
BEAM = 4  # partial sums from each of those that are carried to the next term
EXCEPTIONS = 0.1  # of the orders, on which a sum may fail
ROUNDED = 50  # a typical bill above which whole figures mean that bills are rounded

Sum = dict[Figure, int]  # signs, with which the figures add up to nothing; the largest is first


def sums_among(figures: Sequence[Figure]) -> list[Sum]:
    """Shortest first. Each is sought by adding, term by term, what leaves the least over."""
    figures = sorted((f for f in figures if f.orders.any()), key=lambda f: -f.size)[:MOST_FIGURES]
    found = [own for n in range(len(figures) - 1) for own in _making(figures[n], figures[n + 1 :])]
    return sorted((own for own in found if any(f.likely for f in own)), key=len)


def _making(whole: Figure, smaller: Sequence[Figure]) -> list[Sum]:
    smaller = [figure for figure in smaller if figure.header != whole.header]
    if not smaller:
        return []
    values = np.array([figure.orders for figure in smaller])
    steps = np.concatenate([values, -values])
    slack, scale = _slack(whole.orders), np.abs(whole.orders) + np.abs(whole.orders).mean()
    headers = np.unique([figure.header for figure in smaller] * 2, return_inverse=True)[1]
    beam: list[tuple[int, ...]] = [()]
    left = whole.orders[None]
    misses: dict[frozenset[int], int] = {}
    for _ in range(min(MOST_TERMS - 1, len(smaller))):
        after = np.abs(left[:, None] - steps)
        costs = np.minimum(after / scale, 1).sum(axis=2)
        for n, taken in enumerate(beam):
            costs[n, np.isin(headers, headers[list(taken)])] = np.inf
        kept: dict[frozenset[int], tuple[int, ...]] = {}
        carried: Counter[int] = Counter()
        cheapest = np.argsort(costs, axis=1)[:, : BEAM if beam[0] else STARTS]
        tried = [
            (costs[n, step], n, step) for n, own in enumerate(cheapest.tolist()) for step in own
        ]
        for cost, n, step in sorted(tried):
            terms, start = frozenset((*beam[n], step)), (*beam[n], step)[0]
            if np.isinf(cost) or carried[start] == BEAM or terms in kept:
                continue
            missed = int(np.count_nonzero(after[n, step] > slack))
            if any(known < terms and missed >= misses[known] for known in misses):
                continue
            if _holds(after[n, step] <= slack, steps[list(terms)], whole.orders, slack):
                misses[terms] = missed
            if missed:
                kept[terms] = (*beam[n], step)
                carried[start] += 1
        if not (beam := list(kept.values())):
            break
        left = whole.orders - np.array([steps[list(taken)].sum(axis=0) for taken in beam])
    best = [terms for terms in misses if not any(terms < longer for longer in misses)]
    count = len(smaller)
    return [
        {whole: 1}
        | {smaller[s % count]: -1 if s < count else 1 for s in sorted(t, key=lambda s: s % count)}
        for t in best
    ]


def _slack(whole: Array) -> Array:
    """Rounding, to the cent on each line or to a whole rupee on the bill."""
    rounded = (whole % 1 == 0).all() and np.median(whole) > ROUNDED
    return (HALF_UNIT if rounded else 3 * CENT) + NEAR / 2 * np.abs(whole)


def _holds(fits: Array, terms: Array, whole: Array, slack: Array) -> bool:
    """Nearly everywhere, and where each of its figures is more than rounding."""
    shows = np.abs(np.vstack([terms, whole])) > slack
    shown, held = shows.sum(axis=1), (shows & fits).sum(axis=1)
    return bool(np.mean(~fits) <= EXCEPTIONS and (held >= np.maximum(MOST * shown, 1)).all())
