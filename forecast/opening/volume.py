"""A target's volume: how many will come once it has settled, and in which months."""

from dataclasses import dataclass, replace

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.variances import Z90
from forecast.model import City, InputError, Note, Setting, Takings, first_of_month
from forecast.names import counted, listed
from forecast.opening.peers import Peers
from forecast.opening.schedule import Schedule, calendar_of, schedule
from forecast.opening.size import ANY_CHAIN, Size, mature
from forecast.opening.trading import Trading, trading
from forecast.settings import value_of
from forecast.volume.openings import GENERAL, Belief, curve, likeliest_fade
from forecast.volume.periods import MONTH
from forecast.volume.replay import UNKNOWN_SEASON

CITY_LUCK = 0.3  # of a new outlet's variance, that the others in its city have too
ANY_MONTH = 0.08  # how far a month strays, where the source does not show it
LEAST_MONTHS = 36  # are worked out, however few are shown, so that payback does not depend on that


@dataclass(frozen=True, eq=False)
class Cohort:
    """The planned outlets that open on one day. Arrays are over the months."""

    count: float  # as a share of the outlets
    volume: float  # and of their orders
    first: int  # month
    part: Array  # of the month that it has opened for
    days: Array  # trading days still to come, each weighed by the season
    fading: Array  # the share of an opening's lift that is left


@dataclass(frozen=True, eq=False)
class Volume:
    orders_per_day: (
        Setting | None
    )  # for one outlet, once settled; in money if orders are not counted
    origin: str  # plan, chain, sites, source or trading
    outlets: Setting
    days_per_month: float
    starts: Array | None  # of each month
    opens: int | None
    cohorts: tuple[Cohort, ...]
    lift: Setting  # on the log scale
    trade_off: float  # how it moves with the log of the volume
    noise: float  # of a month
    drift: Array  # the deviation that builds up, by month
    sizes: tuple[Size, ...]  # of the planned sites
    among: (
        tuple[int, int] | None
    )  # the chain's outlets that the plan's figure is above, of how many
    openings: int  # of the chain's own, that the lift was learned from
    schedule: Schedule
    trading: Trading | None = None
    before: "Volume | None" = None  # what was expected without the trading
    notes: tuple[Note, ...] = ()


def volume_of(peers: Peers, target: City, own: Takings | None, value: float) -> Volume:
    """`own` has the target's sales, and `value` is what its orders are expected to bring."""
    plan, model, dated = target.plan, peers.model, target.opens is not None
    last = peers.chain.takings.ends[-1] - 1 if peers.chain.takings else None
    default = None if last is None or peers.chain.date_question else int(first_of_month(last, 1))
    opens = target.opens if dated else default
    months = max(
        int(value_of(plan, "months")),
        LEAST_MONTHS,
        int(plan["ramp_up_months"].high) + 12 if "ramp_up_months" in plan else 0,
    )
    if own and opens is not None and dated:
        months = max(months, int((own.ends[-1] - opens) / MONTH) + 2)
    edges = first_of_month(opens or 0, np.arange(months + 1))
    days = schedule(model, calendar_of(peers.chain, target), opens or 0, int(edges[-1]))
    sizes = _sizes(peers, target)
    per_day, origin, among = _orders_per_day(peers, target, sizes, days)

    lift = model.openings.own if model and "ramp_up_months" not in plan else Belief(0, 0)
    noise = (
        float(np.median(model.monthly_noise[mature(model)]))
        if model
        else ANY_MONTH * (last is not None)
    )
    unknown = UNKNOWN_SEASON * (last is not None and not (model and model.pattern.season_known))
    volume = Volume(
        orders_per_day=per_day,
        origin=origin,
        outlets=_outlets(target),
        days_per_month=plan["days_per_month"].value
        if "days_per_month" in plan
        else days.days_per_month,
        starts=None if opens is None else edges[:-1],
        opens=opens,
        cohorts=_cohorts(target, sizes, days, edges, 0, likeliest_fade(peers.against).item()),
        lift=_ranged(lift),
        trade_off=0,
        noise=float(np.hypot(noise, unknown)),
        drift=noise * np.sqrt(np.arange(months) / 6),
        sizes=sizes,
        among=among,
        openings=model.openings.count if model else 0,
        schedule=days,
        notes=_notes(peers, target, sizes, origin, own, dated, opens),
    )
    if not own or own.period == "none" or not dated:
        return volume
    return _updated(volume, peers, target, own, value, edges, noise or ANY_MONTH)


def _updated(
    volume: Volume,
    peers: Peers,
    target: City,
    own: Takings,
    value: float,
    edges: Array,
    noise: float,
) -> Volume:
    days, plan, expected = volume.schedule, target.plan, volume.orders_per_day
    month = np.searchsorted(edges, days.first + np.arange(len(days.busy)), "right") - 1
    ramp = ramp_up(
        np.array(value_of(plan, "ramp_up_months")), np.array(value_of(plan, "ramp_up_start")), month
    )
    lift = (
        Belief(0, GENERAL.deviation / 2)
        if "ramp_up_months" in plan
        else peers.model.openings.general
        if peers.model
        else GENERAL
    )
    size = None
    if expected and expected.value:
        size = Belief(
            np.log(expected.value),
            max(np.log(expected.high / max(expected.low, expected.value / 5)) / 2 / Z90, 0.02),
        )
    if not (found := trading(own, value, days, ramp, size, lift, noise, peers.against)):
        return volume
    middle, half = np.exp(found.size.expected), Z90 * found.size.deviation
    passed = len(found.orders)
    ahead = np.maximum(edges[1:] - days.first - passed, 0) / MONTH
    return replace(
        volume,
        orders_per_day=Setting(middle, middle / np.exp(half), middle * np.exp(half)),
        origin="trading",
        outlets=volume.outlets
        if "outlets" in plan or target.sites
        else Setting.certain(found.outlets),
        cohorts=_cohorts(target, volume.sizes, days, edges, passed, found.fade),
        lift=_ranged(found.lift),
        trade_off=found.trade_off,
        drift=noise * np.sqrt(ahead / 6),
        trading=found,
        before=volume,
    )


def ramp_up(months: Array, start: Array, month: Array) -> Array:
    """The share of full volume, in equal steps from the start."""
    return np.where(month < months, start + (1 - start) * month / np.maximum(months, 1e-9), 1)


def _ranged(belief: Belief) -> Setting:
    half = Z90 * belief.deviation
    return Setting(belief.expected, belief.expected - half, belief.expected + half)


def _outlets(target: City) -> Setting:
    stated, sites = target.plan.get("outlets"), len(target.sites)
    if stated and sites > 1 and stated.value != sites:
        raise InputError(
            f"{stated.where}: outlets is {stated.value:g}, but the sites table has {sites} rows. "
            f"Make them agree."
        )
    return stated or Setting.certain(max(sites, 1))


def _sizes(peers: Peers, target: City) -> tuple[Size, ...]:
    if not peers.sizes:
        return ()
    return tuple(map(peers.sizes.of_site, target.sites)) or (peers.sizes.plain,)


def _orders_per_day(
    peers: Peers, target: City, sizes: tuple[Size, ...], days: Schedule
) -> tuple[Setting | None, str, tuple[int, int] | None]:
    stated, source = target.plan.get("orders_per_day"), peers.chain.source
    if stated and not source.counts_orders:
        raise InputError(
            f"{stated.where}: {source.name}'s totals count no orders, so what an order brings is "
            f"unknown. "
            "Add a column of orders to them, or leave orders_per_day blank."
        )
    if not sizes and not stated:
        return None, "", None
    # The chain's sizes are for each day of the calendar, and these for each day that is open.
    to_orders = (MONTH / days.days_per_month if days.follows_calendar else 1) / peers.order_value
    each = np.exp([size.log for size in sizes] or [0.0]) * to_orders
    widths = np.array([size.half_width for size in sizes] or [ANY_CHAIN])
    parts = each / each.sum() * widths
    apart = (parts**2).sum() * len(each) / max(_outlets(target).value, len(each))
    factor = np.exp(np.sqrt(CITY_LUCK * parts.sum() ** 2 + (1 - CITY_LUCK) * apart))
    if not stated:
        origin = "sites" if any(size.origin == "sites" for size in sizes) else sizes[0].origin
        return Setting(each.mean(), each.mean() / factor, each.mean() * factor), origin, None
    among = None
    if peers.sizes and len(logs := peers.sizes.logs) > 1:
        among = int((np.exp(logs) * to_orders < stated.value).sum()), len(logs)
    ranged = (
        stated
        if stated.low < stated.high
        else replace(stated, low=stated.value / factor, high=stated.value * factor)
    )
    return ranged, "plan", among


def _cohorts(
    target: City, sizes: tuple[Size, ...], days: Schedule, edges: Array, passed: int, fade: float
) -> tuple[Cohort, ...]:
    dates = np.array(
        [max(site.opened or days.first, days.first) for site in target.sites] or [days.first]
    )
    dates = dates * 0 + days.first if len(dates) == 1 else dates
    weights = (
        np.exp([size.log for size in sizes]) if len(sizes) == len(dates) else np.ones(len(dates))
    )
    day = days.first + np.arange(len(days.busy))
    month, lengths = np.searchsorted(edges, day, "right") - 1, np.diff(edges)
    worth = days.busy * days.chance
    if "days_per_month" in target.plan or not days.follows_calendar:
        count = (
            target.plan["days_per_month"].value
            if "days_per_month" in target.plan
            else days.days_per_month
        )
        worth = days.seasonal * days.not_closed * count / lengths[month]
    cohorts = []
    for date in np.unique(dates):
        since, own = day >= date, dates == date
        ahead = since & (day >= days.first + passed)
        opened, to_come, fading = (
            np.bincount(month, v, len(lengths))
            for v in (since, worth * ahead, curve(day - date + 0.5, fade) * ahead)
        )
        first = min(int(np.searchsorted(edges, date, "right")) - 1, len(lengths) - 1)
        fading = ratio(fading, np.bincount(month, ahead, len(lengths)))
        cohorts.append(
            Cohort(
                own.mean(),
                weights[own].sum() / weights.sum(),
                first,
                opened / lengths,
                to_come,
                fading,
            )
        )
    return tuple(cohorts)


def _notes(
    peers: Peers,
    target: City,
    sizes: tuple[Size, ...],
    origin: str,
    own: Takings | None,
    dated: bool,
    opens: int | None,
) -> tuple[Note, ...]:
    source, model = peers.chain.source, peers.model
    notes = [*peers.chain.notes(peers.measure), *(note for size in sizes for note in size.notes)]
    if origin and peers.chain.takings and not (model and model.pattern.season_known):
        text = (
            f"{source.name} has under a year of sales, so the season is unknown. Every month is "
            f"taken as alike, with a wider range."
        )
        notes.append(Note(text, warning=True))
    if not sizes and any(site.facts for site in target.sites):
        notes.append(
            Note(f"The site's facts were not used: {source.name}'s sales have no dates.", True)
        )
    if own and own.orders is not None and own.period != "none":
        piloted = own.orders[own.ends <= opens] if dated and opens is not None else own.orders
        if periods := int((piloted > 0).sum()):
            text = (
                f"{target.title}'s pilot had {np.nansum(piloted) / periods:,.1f} orders a "
                f"{own.period}, over "
                f"{counted(periods, own.period)}. A pilot's volume is not used."
            )
            notes.append(
                Note(text + " If it has opened, give its opening_date." * (not dated), True)
            )
    known = {name.casefold() for name in model.pattern.special} if model else set()
    if unseen := [e.name for e in target.events if e.name.casefold() not in {*known, "closed"}]:
        notes.append(
            Note(
                f"Never seen in {source.name}'s sales, and so given no effect: "
                f"{listed(dict.fromkeys(unseen))}.",
                True,
            )
        )
    return tuple(dict.fromkeys(notes))
