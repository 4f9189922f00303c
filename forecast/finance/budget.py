"""Sales against a budget: so far, and where the budget's months will end."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd

from forecast.arrays import Array, ratio
from forecast.engine.draws import figure
from forecast.engine.variances import Z90
from forecast.frozen import frozen
from forecast.names import did_you_mean, key
from forecast.records.basics import HALF_CENT, Figure, InputError, Note, warning
from forecast.records.days import YEAR, date_of, first_of_month, month_edges, sums_between
from forecast.records.tables import Budget
from forecast.records.takings import LONG_GAP, Takings, gaps
from forecast.sales_model.paths import Paths


@frozen
class Standing:
    total: float
    budget_to_date: float
    actual_to_date: float
    outcome: Figure  # the sales so far, and the forecast for the rest of its months
    chance_of_meeting: float
    month: date | None  # the latest with sales
    months: pd.DataFrame  # month, outlet, budget, its share to_date, orders_to_date, actual
    outlets: pd.DataFrame  # by name, worst first: that month and to date, and what is beyond chance
    notes: tuple[Note, ...]


def members(budget: Budget, city: str, names: Sequence[Sequence[str]], is_planned: bool) -> Array:
    """Outlets × the budget's rows of them. An outlet has one name or several."""
    own = budget.months.outlets
    is_alone = len(names) == 1 and (is_planned or not any(names[0]))
    found = np.array([[key(row) in map(key, outlet) for row in own] for outlet in names])
    if len(own) == 1 and (is_alone or (not found.any() and key(own[0]) in ("", key(city)))):
        return np.ones((len(names), 1), bool)
    known = [name for outlet in names for name in outlet if name]
    for row in np.array(own, object)[~found.any(axis=0)]:
        raise InputError(
            f'{budget.address}: the budget has an outlet "{row}", but {city} has none of that '
            f"name. {did_you_mean(row, known)}Correct it, or delete its row."
        )
    return found


def standing(
    budget: Budget,
    of_row: Array,
    actual: Takings | None,
    paths: Paths,
    ahead: tuple[Array, Array, Array],
) -> Standing:
    """`of_row` is from `members`, and `actual` has the first of those outlets.

    `ahead` has the edges of the months forecast; months × outlets of the sales still to come; and
    draws × months of those of the budget's outlets.
    """
    rows, (edges_ahead, to_come, draws) = budget.months, ahead
    edges = month_edges(int(first_of_month(rows.start)), int(first_of_month(rows.end - 1, 1)))
    if edges[-1] > edges_ahead[-1]:
        raise InputError(
            f"{budget.address}: the budget runs past {date_of(edges_ahead[-1] - 1)}, which is as "
            "far as the forecast goes. Delete its later months."
        )
    start, end = int(edges[0]), int(edges[-1])
    planned = rows.by_day(rows.amounts, start, end)
    is_budgeted, is_past = ~np.isnan(planned), np.arange(start, end)[:, None] < paths.start
    taken, unknown = _taken(actual, of_row, start, end)
    is_known = is_budgeted & is_past & ~unknown

    def by_month(daily: Array) -> Array:
        return sums_between(np.nan_to_num(daily), edges - start)

    whole = by_month(planned)
    so_far = by_month(planned * is_known)
    sold = by_month(taken * is_known)
    orders = np.nan * whole
    if rows.orders is not None:
        orders = by_month(rows.by_day(rows.orders, start, end) * is_known)
    missing = float(by_month(planned * (is_past & unknown)).sum())
    month = np.searchsorted(edges, edges_ahead[:-1], "right") - 1
    inside = (month >= 0) & (month < len(whole))
    by_row = (to_come @ of_row)[inside]
    left = by_row * (by_month(is_budgeted) > 0)[month[inside]]
    outcomes = sold.sum() + missing + draws[:, inside] @ ratio(left.sum(axis=1), by_row.sum(axis=1))

    days, starts = by_month(is_known), edges[:-1].astype("datetime64[D]").astype(object)
    latest = int(np.flatnonzero(days.any(axis=1)).max(initial=0))
    outlets = pd.DataFrame(
        {"total": whole.sum(axis=0), "outcome": sold.sum(axis=0) + left.sum(axis=0)},
        pd.Index(rows.outlets, name="outlet"),
    )
    for prefix, months in (("month_", slice(latest, latest + 1)), ("", slice(None))):
        wanted, got = so_far[months].sum(axis=0), sold[months].sum(axis=0)
        reach = _chance(paths, of_row, int(days[months].sum(axis=0).max()))
        outlets[f"{prefix}budget"] = wanted
        outlets[f"{prefix}actual"] = got
        outlets[f"{prefix}variance"] = got - wanted
        outlets[f"{prefix}beyond_chance"] = (got > wanted * reach) | (got < wanted / reach)
    actuals = np.where(days > 0, sold, np.nan)
    columns = {"budget": whole, "to_date": so_far, "orders_to_date": orders, "actual": actuals}
    each, names = np.tile(starts, len(rows.outlets)), np.repeat(rows.outlets, len(starts))
    table = {"month": each, "outlet": names} | {n: own.T.ravel() for n, own in columns.items()}
    text = (
        "Some of the budget's past has no record of sales. It is left out of the comparison, and "
        f"counted at its budget of {missing:,.0f}."
    )
    return Standing(
        total=float(whole.sum()),
        budget_to_date=float(so_far.sum()),
        actual_to_date=float(sold.sum()),
        outcome=figure(sold.sum() + missing + left.sum(), outcomes),
        chance_of_meeting=float(np.mean(outcomes >= whole.sum() - HALF_CENT)),
        month=starts[latest] if days.any() else None,
        months=pd.DataFrame(table)[by_month(is_budgeted).T.ravel() > 0],
        outlets=outlets.sort_values("variance", kind="stable"),
        notes=(warning(text),) if missing else (),
    )


def _taken(actual: Takings | None, of_row: Array, start: int, end: int) -> tuple[Array, Array]:
    """Days × the budget's rows: the sales, and where they are unknown.

    An outlet took nothing before it opened or after it shut. A long gap between is unknown.
    """
    if not actual:
        nothing = np.zeros((end - start, of_row.shape[1]))
        return nothing, nothing > 0
    first, of_row = min(start, actual.start), of_row[: len(actual.outlets)] * 1.0
    daily = actual.by_day(actual.amounts, first, max(end, actual.end))
    gap = gaps(~np.isnan(daily))
    before_records = np.arange(len(daily))[:, None] <= actual.start - first - LONG_GAP // 2
    unknown = (np.isfinite(gap) & (gap >= LONG_GAP)) | before_records
    days = slice(start - first, end - first)
    return np.nan_to_num(daily[days]) @ of_row, unknown[days] @ of_row > 0


def _chance(paths: Paths, of_row: Array, days: int) -> Array:
    """The factor by which so many days' sales stray, either way, nine times in ten."""
    edges = paths.start + np.array([0, min(max(days, 1), YEAR)])
    if of_row.shape[1] == 1:
        return np.exp(Z90 * np.sqrt(paths.covariance(edges, of_row[:, 0] * 1.0)[1][0]))
    middle, _, high = paths.ranges(edges)
    return ratio(high[0] @ of_row, middle[0] @ of_row, 1)
