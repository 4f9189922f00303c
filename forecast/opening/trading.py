"""What a target's own sales since opening say of its volume."""

from dataclasses import dataclass

import numpy as np

from forecast.arrays import Array, ratio
from forecast.model import Takings
from forecast.opening.schedule import Schedule
from forecast.volume.openings import (
    PERSISTENT,
    Belief,
    curve,
    evidence_against,
    likeliest_fade,
    settle,
)
from forecast.volume.periods import MONTH

DAY_TO_DAY = 0.2  # the deviation of a day's log sales, before the target's own days show it


@dataclass(frozen=True, eq=False)
class Trading:
    """Arrays are over the days since opening. A week's or a month's sales are spread over it."""

    orders: Array
    sales: Array
    outlets: int
    size: Belief  # of an outlet's orders a day, once settled
    lift: Belief  # given that size
    trade_off: float
    fade: float
    per_day: float  # an outlet's orders, on the days that it was open


def trading(
    takings: Takings,
    value: float,
    days: Schedule,
    ramp: Array,
    size: Belief | None,
    lift: Belief,
    noise: float,
    against: Array,
) -> Trading | None:
    """`value` is an order's, and `ramp` the share of full volume that the plan expects each day."""
    since = (takings.ends > days.first) & (takings.ends <= days.first + len(days.busy))
    since &= (takings.starts >= days.first) | (takings.period != "day")
    sales, orders = (None if v is None else v[since] for v in (takings.sales, takings.orders))
    orders = sales / value if orders is None and sales is not None else orders
    if orders is None or not (orders > 0).any():
        return None
    sales = orders * value if sales is None else sales
    first, end = np.maximum(takings.starts[since] - days.first, 0), takings.ends[since] - days.first

    def summed(daily: Array) -> Array:
        running = np.append(0, np.cumsum(daily))
        return running[end] - running[first]

    outlets, lengths = (orders > 0).sum(axis=1), end - first
    each = ratio(np.nansum(orders, axis=1), outlets)
    open_days = np.ones(len(days.busy)) if takings.period == "day" else days.chance
    expected = summed(days.busy * ramp * open_days)
    known = (each > 0) & (expected > 0)
    logs = np.log(ratio(each, expected), out=np.zeros(len(each)), where=known)
    middle = np.median(logs[known])
    if known.sum() > 2 and logs[-1] < middle - 0.7:  # the export stops part way through it
        known[-1] = False
    apart = 1.48 * np.median(np.abs(logs[known] - middle))
    daily = np.sqrt((known.sum() * apart**2 + 2 * DAY_TO_DAY**2) / (known.sum() + 2))
    logs = np.clip(logs, middle - 3 * daily, middle + 3 * daily)
    logs += np.log(
        np.mean(np.exp(logs[known] - logs[known].mean()))
    )  # orders add up, not their logs
    months = known * lengths / MONTH
    seen, age = (logs[:, None], months[:, None]), (first + end)[:, None] / 2
    strays = np.array(
        [
            np.hypot(
                PERSISTENT * noise * min(1, np.sqrt(months.sum() * 2)),
                daily * np.sqrt(lengths.mean() / MONTH),
            )
        ]
    )
    fade = likeliest_fade(against + evidence_against(*seen, age, strays)).item()
    found = settle(*seen, curve(age, fade), strays, lift, size)
    deviation, trade_off = found.level_deviation.item(), found.trade_off.item()
    apart = np.sqrt(max(found.lift_deviation.item() ** 2 - (trade_off * deviation) ** 2, 0))

    def by_day(values: Array) -> Array:
        return np.append(
            np.zeros(first[0]), np.repeat(np.nansum(values, axis=1) / lengths, lengths)
        )

    return Trading(
        by_day(orders),
        by_day(sales),
        int((orders > 0).any(axis=0).sum()),
        Belief(found.level.item(), deviation),
        Belief(found.lift.item(), float(apart)),
        trade_off,
        fade,
        float(each.sum() / summed(open_days)[each > 0].sum()),
    )
