"""What a lender asks: the owner's return, how far sales may fall, and a bad start."""

from dataclasses import replace

import numpy as np

from forecast.arrays import Array
from forecast.finance.accounts import settled_profit
from forecast.finance.projection import Case, Course, project, stacked_line
from forecast.frozen import frozen

USUAL_COVER = 1.25  # the floor that banks commonly set
STRESS = 0.2  # the fall in sales that is tried
SLOW_MONTHS, SLOW_START = 6, 0.5  # a slow start climbs for so long, from this share; assumed
RATES = np.sinh(np.linspace(-4, 6, 51)) / 50  # a month, as logs, among which a return is sought
HALVINGS = 26  # of the gap between two of those, which leaves it right to eight places
FALLS = np.linspace(-3, 1, 401)  # in sales, between which cover is as good as a straight line


@frozen
class Stressed:
    """The case with sales lower by `fall` in every month to come."""

    fall: float
    monthly_profit: float
    cash_needed: float
    payback_months: float
    lowest_cover: float | None


def money_made(course: Course) -> Array:
    """Months × draws: the owner's cash, with the deposit back and the loan and tax paid."""
    at, months = course.settled.figures, course.accounts.months
    cash, repaid, earned, paid = (
        stacked_line(months[name]) for name in ("cash", "repayment", "earned", "tax_paid")
    )
    opened = np.cumsum(course.settled.case.months.opening)[:, None] * at["outlets"]
    owed = opened * at["loan"] - np.cumsum(repaid, axis=0)
    return cash + opened * at["deposit"] - owed - np.maximum(at["tax_rate"] * earned - paid, 0)


def yearly_return(course: Course, made: Array) -> Array:
    """On the owner's cash over the months shown, compounded monthly. `made` is at their end."""
    months, shown = course.accounts.months, course.settled.case.volume.timing.shown
    flow, cash = (stacked_line(months[name][:shown]) for name in ("flow", "cash"))
    flows = np.zeros((shown + 1, len(made)))
    flows[:-1] = np.diff(cash, axis=0, prepend=0) - flow  # what is paid on opening
    flows[1:] += flow
    flows[-1] += made - cash[-1]
    flows = flows[int(np.abs(flows).any(axis=1).argmax()) :]
    # With a loan to repay at the end there may be two answers. The higher is the meaningful one.
    is_worth = np.exp(-np.outer(RATES, np.arange(len(flows)))) @ flows > 0
    highest = len(RATES) - 1 - is_worth[::-1].argmax(axis=0)
    low, high = RATES[highest], RATES[np.minimum(highest + 1, len(RATES) - 1)]
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        discount, worth = np.exp(-middle), np.zeros(len(made))
        for own in flows[::-1]:
            worth *= discount
            worth += own
        low, high = np.where(worth > 0, middle, low), np.where(worth > 0, high, middle)
    yearly = np.where(is_worth[-1], np.inf, np.expm1(12 * (low + high) / 2))
    return np.where(is_worth.any(axis=0), yearly, -1)


def _with_sales_down(central: Course, falls: Array) -> Course:
    figures = dict(central.settled.figures)
    figures["monthly_revenue"] = figures["monthly_revenue"] * (1 - falls)
    return replace(central, settled=replace(central.settled, figures=figures))


def lowest_cover(course: Course) -> Array:
    """Of the years that are not yet over. It is infinite with nothing to pay."""
    timing = course.settled.case.volume.timing
    open_years = (timing.years_shown @ course.shape).any(axis=1)
    cover = stacked_line(course.accounts.years["cover"])
    return np.fmin.reduce(cover[open_years], axis=0, initial=np.inf)


def sales_cushion(central: Course) -> float | None:
    """How far sales may fall before some year's cover is under 1; negative if they must rise."""
    if not np.isfinite(lowest_cover(central)).all():
        return None
    cover = lowest_cover(_with_sales_down(central, FALLS))
    return float(np.interp(-1, -cover, FALLS)) if cover[0] >= 1 and cover[0] > cover[-1] else None


def stressed(central: Course) -> Stressed:
    course = _with_sales_down(central, np.array([STRESS]))
    profit = settled_profit(course.settled.figures, course.settled.case.costs)
    cover = lowest_cover(course).item()
    found = course.accounts
    return Stressed(
        STRESS,
        profit.item(),
        found.cash_needed.item(),
        found.payback.item(),
        cover if np.isfinite(cover) else None,
    )


def slow_start_cash(case: Case) -> float:
    """With no opening rush, and a ramp-up at least as slow as half a year from half the volume."""
    at = case.central()
    planned = np.where(at["ramp_up_months"] > 0, at["ramp_up_start"], 1)
    at["ramp_up_start"] = np.minimum(planned, SLOW_START)
    at["ramp_up_months"] = np.maximum(2 * at["ramp_up_months"], SLOW_MONTHS)
    without_rush = 1 / np.maximum(case.volume.rush, 1)[:, None]
    return Course.of(project(case, at), without_rush).accounts.cash_needed.item()
