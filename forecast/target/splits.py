"""A target's channels and dayparts, as shares of its orders."""

from dataclasses import dataclass

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.calibration import Fit, misfit
from forecast.engine.reweighting import Groups, weigh_groups
from forecast.model import DAY, City, InputError, Mix
from forecast.names import listed, nearest, squash
from forecast.settings import DAYPARTS
from forecast.source.source import Source
from forecast.target.mix import Stated, state

DAYPART_WORDS = {"morning": "breakfast", "midday": "lunch", "evening": "dinner", "supper": "dinner"}
DAYPART_WORDS |= {"night": "late", "latenight": "late"}
IMPOSSIBLE = 1e-4  # a misfit that weights should have closed


@dataclass(frozen=True, eq=False)
class Split:
    by: str
    names: list[str]
    usual: Array  # the source's shares
    stated: Stated
    groups: Groups
    unrecorded: dict[str, float]  # channels that the source lacks, valued as an average order


def splits(source: Source, target: City, mixes: list[Mix]) -> tuple[list[Split], Fit | None]:
    """Each stated split of the orders, and the weights that meet them all."""
    found = []
    for by in ("channel", "daypart"):
        if not (tables := [mix for mix in mixes if mix.by == by]):
            continue
        groups = channels if by == "channel" else dayparts
        codes, names, index = groups(source, target, tables[0].address)
        recorded = len(names)
        for name, entry in (pair for mix in tables for pair in mix.entries.items()):
            if (
                by == "channel"
                and name not in index
                and not nearest(entry.name, names[:recorded], 80)
            ):
                index[name], names = len(names), [*names, entry.name]
        usual = np.bincount(codes, minlength=len(names)) / len(codes)
        stated = state(tables, index, names, usual)
        if missing := [
            names[i] for i in np.flatnonzero((stated.shares > 0) & (usual == 0)) if i < recorded
        ]:
            raise InputError(
                f"{stated.address} gives a share to {listed(missing)}, but {source.name}'s log has "
                "no such orders to learn from. Make that share 0, or use a source that has some."
            )
        own = stated.shares * (np.arange(len(names)) < recorded)
        unrecorded = dict(zip(names[recorded:], stated.shares[recorded:].tolist(), strict=True))
        found.append(
            Split(by, names, usual, stated, Groups(codes, ratio(own, own.sum(), usual)), unrecorded)
        )
    if not source.orders:
        return found, None
    fit = weigh_groups(source.orders.baskets, [split.groups for split in found])
    if len(found) == 2:
        wanted = np.concatenate([split.groups.shares for split in found])
        if misfit(fit.reached, wanted) > IMPOSSIBLE:
            gaps = np.split(wanted - fit.reached, [len(found[0].names)])
            pair = [split.names[gap.argmax()] for split, gap in zip(found, gaps, strict=True)]
            raise impossible(source, found[0].stated.address, found[1].stated.address, *pair)
    return found, fit


def impossible(source: Source, one: str, other: str, first: str, second: str) -> InputError:
    return InputError(
        f"{one} and {other} contradict each other: no weighting of {source.name}'s orders gives "
        f'both "{first}" and "{second}" their shares. Change one, or delete it.'
    )


def daypart_hours(source: Source, target: City) -> dict[str, float]:
    plan = source.city.plan | target.plan
    return {p: plan[f"{p}_from"].value if f"{p}_from" in plan else h for p, h in DAYPARTS.items()}


def channels(source: Source, target: City, address: str) -> tuple[Array, list[str], dict[str, int]]:
    if not source.orders or not (channel := source.orders.log.channel):
        return np.zeros(len(source.orders.baskets) if source.orders else 1, int), ["Other"], {}
    index = {squash(name): number for number, name in enumerate(channel.names)}
    return channel.codes[source.orders.baskets.tickets], list(channel.names), index


def dayparts(source: Source, target: City, address: str) -> tuple[Array, list[str], dict[str, int]]:
    if source.orders and source.orders.log.in_utc:
        raise InputError(
            f"{address} is by daypart, but {source.name}'s times are in UTC. Add --time-zone."
        )
    if (
        not source.orders
        or (time := source.orders.log.time) is None
        or not source.orders.log.has_hours
    ):
        raise InputError(
            f"{address} is by daypart, but {source.name}'s log has no times of day. "
            "Export it with them, or delete the table."
        )
    hours = daypart_hours(source, target)
    starts = np.rint(np.array(list(hours.values())) * 3600)
    since_first = (starts - starts[0]) % DAY
    if (np.diff(since_first) <= 0).any():
        starts_at = listed(f"{part}_from {hour:g}" for part, hour in hours.items())
        raise InputError(
            f"{target.title}'s plan: dayparts must start in order, but it has {starts_at}."
        )
    codes = (
        np.searchsorted(
            since_first, (time[source.orders.baskets.tickets] - starts[0]) % DAY, "right"
        )
        - 1
    )
    index = {part: number for number, part in enumerate(hours)}
    return codes, list(hours), index | {word: index[part] for word, part in DAYPART_WORDS.items()}
