"""A target's volume: how many will come once it has settled, and in which months."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.variances import Z90
from forecast.frozen import frozen
from forecast.names import counted
from forecast.records.basics import Note, Setting, warning
from forecast.records.city import City
from forecast.records.days import MONTH, first_of_month, month_edges
from forecast.records.tables import Site
from forecast.records.takings import Takings
from forecast.sales_model.calendar import Calendar
from forecast.sales_model.chain import refuse_unknown_outlets
from forecast.sales_model.history import History, history
from forecast.sales_model.new_outlet.peers import Expectation, Peers
from forecast.sales_model.new_outlet.timing import Timing, planned_factor
from forecast.sales_model.new_outlet.trading import (
    Trading,
    new_outlets,
    planned_count,
    since_opening,
    with_orders,
)
from forecast.sales_model.new_outlet.update import TO_SEE_CLOSURES, NewOutlet, update
from forecast.sales_model.paths import Paths
from forecast.settings import Plan, value_of

PLAIN_MONTH = 30  # trading days, where the source does not show its own
SETTLED_MONTHS = (6, 18)  # from now, between which a trading outlet's settled level is judged
# The settings that bear on volume. Scenarios that agree on them share this work.
OF_VOLUME = (
    "orders_per_day",
    "outlets",
    "opening_date",
    "days_per_month",
    "country",
    "months",
    "loan",
    "loan_months",
    "ramp_up_months",
    "ramp_up_start",
    "growth",
)


@frozen
class Cohort:
    """The planned outlets that open on one day."""

    opens: int
    share: float  # of the outlets
    days: Array  # by month: its trade still to come, in settled days of all the outlets


@frozen
class Volume:
    orders_per_day: Setting | None  # for one outlet, once settled
    origin: str  # plan, chain, sites, source or trading
    expectation: Expectation  # before any trading
    outlets: Setting
    days_per_month: float
    timing: Timing
    cohorts: tuple[Cohort, ...]
    paths: Paths  # without the plan's ramp-up and growth
    each: Sequence[NewOutlet]  # of the paths' outlets
    rush: Array  # by month: what the opening multiplies sales by
    follows: Array  # by month: how its log moves with the log of the settled volume
    covariance: Array  # months × months: of the logs, apart from that
    year_now: float  # from which the plan's growth is still to come
    openings: int  # of the chain's own, that the rush was learned from
    trading: Trading | None = None
    notes: tuple[Note, ...] = ()


def volume_of(
    peers: Peers,
    target: City,
    takings: Takings | None,
    bill: float = 1,
    demand: float = 1,
    own_days: bool = True,
) -> Volume:
    """`takings` are the target's, `bill` what its orders bring, and `demand` its prices' effect.

    With `own_days`, the days that it has been seen to open count over the plan's.
    """
    plan, source, calendar = target.plan, peers.chain.takings, peers.calendar(target)
    opens, own = target.opens, since_opening(takings, target.opens)
    if opens is None and source and not source.question:
        opens = int(first_of_month(source.end - 1, 1))
    own = own and with_orders(own, bill, bool(peers.bill))
    timing, count = Timing.of(plan, opens, own.end if own else 0), planned_count(target)
    expected = peers.expectation(target, count.value)
    outlets = new_outlets(target, expected, timing.opens, own, demand)
    refuse_unknown_outlets(calendar.events, [name for o in outlets for name in (o.name, o.site)])
    days_given = value_of(plan, "days_per_month") or _unseen_days(peers)
    notes = _notes(peers, target, expected, takings, timing)
    past, planned, year_now = None, None, 0.0
    if own:
        if expected.orders_per_day:
            trade = outlets[: len(own.outlets)]
            planned = _as_planned(peers, target, trade, timing, own.end, days_given)
        year_now = float(np.floor(timing.year[timing.month_of(np.array(own.end - 1))]))
        past, remarks = _history(own, plan, outlets, timing, calendar, year_now, days_given)
        notes += remarks
        if own_days and past.is_daily and own.end - own.start >= TO_SEE_CLOSURES:
            days_given = 0

    settles = first_of_month(past.end if past else timing.opens, SETTLED_MONTHS[1] + 1)
    until = int(max(timing.edges[-1], settles))
    found = update(peers.experience, outlets, calendar, until, past, _lifts(peers, plan, bool(own)))
    paths = found.on_days(days_given, calendar, outlets)
    counts = np.array([o.count for o in outlets])
    whole = max(float(found.settled @ counts), 1e-300)
    sums, covariance = paths.covariance(month_edges(int(timing.edges[0]), until), counts)
    per_day, follows, trading = expected.orders_per_day, np.ones(len(sums)), None
    if own:
        per_day, follows, covariance = _settled(whole / counts.sum(), sums, covariance)
        trading = Trading.of(own, outlets, found, planned, timing)
        notes += trading.notes(target.title, counts.sum())
    elif not source:  # the plan's own ranges are all that there is to go by
        covariance = covariance * 0
    by_outlet = paths.sums(timing.edges) * counts
    without_rush = paths.scaled(1 / found.rush).sums(timing.edges) @ counts
    return Volume(
        orders_per_day=per_day,
        origin="trading" if trading else expected.origin,
        expectation=expected,
        outlets=Setting.certain(float(counts.sum())) if trading else count,
        days_per_month=days_given or float(found.days_per_month @ (found.settled * counts) / whole),
        timing=timing,
        cohorts=tuple(_cohorts(outlets, by_outlet, whole)),
        paths=paths,
        each=outlets,
        rush=ratio(by_outlet.sum(axis=1), without_rush, 1),
        follows=follows[: len(timing)],
        covariance=covariance[: len(timing), : len(timing)],
        year_now=year_now,
        openings=peers.experience.openings,
        trading=trading,
        notes=tuple(dict.fromkeys(notes)),
    )


def _cohorts(outlets: Sequence[NewOutlet], orders: Array, settled: float) -> Iterator[Cohort]:
    """`orders` is months × outlets, and `settled` all the outlets' orders in a settled day."""
    dates, counts = np.array([o.opens for o in outlets]), np.array([o.count for o in outlets])
    for day in np.unique(dates):
        own = dates == day
        share = counts[own].sum() / counts.sum()
        yield Cohort(int(day), share, orders[:, own].sum(axis=1) / settled)


def _lifts(peers: Peers, plan: Plan, is_trading: bool) -> bool:
    """A ramp-up in the plan takes the opening curve's place."""
    return "ramp_up_months" not in plan and (is_trading or bool(peers.experience.open_days))


def _history(
    own: Takings,
    plan: Plan,
    outlets: Sequence[NewOutlet],
    timing: Timing,
    calendar: Calendar,
    year_now: float,
    days_given: float,
) -> tuple[History, list[Note]]:
    """Its orders without what the plan expected of them, so that none of that counts twice."""
    opened = np.array([outlet.opens for outlet in outlets])[own.outlet]
    planned = planned_factor(plan, timing, (own.first + own.last) // 2, opened, year_now)
    if days_given:  # a week or a month is for its open days alone
        planned = planned * np.where(own.lengths > 1, days_given / MONTH, 1)
    every = replace(own, outlets=tuple(outlet.name for outlet in outlets))
    sites = [Site(outlet.name, "", outlet.opens, {}) for outlet in outlets[: len(own.outlets)]]
    return history(every, ratio(np.asarray(own.orders), planned), calendar, sites)


def _as_planned(
    peers: Peers,
    target: City,
    outlets: Sequence[NewOutlet],
    timing: Timing,
    end: int,
    days_given: float,
) -> Array:
    """Days since opening × outlets: the orders that were expected before any of them traded."""
    calendar, opened = peers.calendar(target), np.array([outlet.opens for outlet in outlets])
    lifts = _lifts(peers, target.plan, False)
    found = update(peers.experience, outlets, calendar, end + 1, None, lifts)
    paths, days = found.on_days(days_given, calendar, outlets), np.arange(timing.opens, end)
    central = np.pad(paths.central[:-1], ((paths.start - timing.opens, 0), (0, 0)))
    return central * planned_factor(target.plan, timing, days[:, None], opened)


def _unseen_days(peers: Peers) -> float:
    """Trading days in a month, if the source's records cannot show which they are; or else 0."""
    if not peers.experience.open_days:
        return peers.days_per_month or PLAIN_MONTH
    return (peers.days_per_month or 0) if peers.chain.period != "day" else 0


def _settled(middle: float, sums: Array, covariance: Array) -> tuple[Setting, Array, Array]:
    """The settled volume's range; how each month follows it; and what else each month may do."""
    now, weights = int(np.argmax(sums > 0)), np.zeros(len(sums))
    later = slice(now + SETTLED_MONTHS[0], now + SETTLED_MONTHS[1])
    weights[later] = ratio(sums[later], sums[later].sum())
    variance = max(float(weights @ covariance @ weights), 1e-12)
    follows, factor = covariance @ weights / variance, float(np.exp(Z90 * np.sqrt(variance)))
    rest = covariance - np.outer(follows, follows) * variance
    return Setting(middle, middle / factor, middle * factor), follows, rest


def _notes(
    peers: Peers, target: City, expected: Expectation, own: Takings | None, timing: Timing
) -> list[Note]:
    chain = peers.chain
    notes = [*chain.notes, *(note for size in expected.sizes for note in size.notes)]
    if expected.origin and chain.takings and not (chain.model and chain.model.knows_season):
        text = (
            f"{chain.name} has under a year of sales, so the season is unknown. Every month is "
            "taken as alike, with a wider range."
        )
        notes.append(warning(text))
    if not expected.sizes and any(site.facts for site in target.sites):
        text = f"The site's facts were not used: {chain.name}'s sales have no dates."
        notes.append(warning(text))
    if own and own.orders is not None:
        opens = own.end if target.opens is None else target.opens
        piloted = (own.orders > 0) & (own.last < opens)
        if days := own.lengths[piloted].sum():
            text = (
                f"{target.title}'s pilot had {own.orders[piloted].sum() / days:,.1f} orders a day, "
                f"over {counted(days, 'day')}. A pilot's volume is not used."
            )
            if target.opens is None:
                text += " If it has opened, give its opening_date."
            notes.append(warning(text))
    if chain.takings and timing.dated:
        known = chain.takings.start, min(chain.takings.end, timing.opens)
        notes += peers.calendar(target).notes(*known, int(timing.edges[timing.shown]))
    return notes
