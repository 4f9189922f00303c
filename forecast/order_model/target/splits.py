"""A target's channels and dayparts, as shares of its orders."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.calibration import Fit, misfit
from forecast.engine.reweighting import Groups, weigh_groups
from forecast.engine.shrinkage import share_weight
from forecast.frozen import frozen
from forecast.names import did_you_mean, key, listed, nearest, squash
from forecast.order_model.source.channels import kind_of, of_its_kind, stands_for
from forecast.order_model.source.source import Source
from forecast.order_model.target.mix import Stated, state
from forecast.records.basics import InputError
from forecast.records.city import City
from forecast.records.days import DAY
from forecast.records.tables import Entry, Mix
from forecast.settings import DAYPARTS, value_of

DAYPART_WORDS = {"morning": "breakfast", "midday": "lunch", "evening": "dinner", "supper": "dinner"}
DAYPART_WORDS |= {"night": "late", "latenight": "late"}
IMPOSSIBLE = 1e-4  # a misfit that weights should have closed
MISSPELT = 80  # out of 100, for one name to be taken as a slip for another


@frozen
class Split:
    """The source's channels come first, and then any that it lacks."""

    by: str
    names: list[str]
    usual: Array  # the source's shares
    shares: Array  # the target's
    stated: Stated
    groups: Groups  # the source's orders, with the shares that stand in for those

    @property
    def lacking(self) -> list[str]:
        return [self.names[n] for n in np.flatnonzero((self.shares > 0) & (self.usual == 0))]


def splits(source: Source, target: City, mixes: list[Mix]) -> tuple[list[Split], Fit | None]:
    """Each stated split of the orders, and the weights that meet them all."""
    found = []
    if tables := [mix for mix in mixes if mix.by == "channel"]:
        found.append(_by_channel(source, tables))
    if tables := [mix for mix in mixes if mix.by == "daypart"]:
        found.append(_by_daypart(source, target, tables))
    if not source.orders:
        return found, None
    fit = weigh_groups(source.orders.baskets, [split.groups for split in found])
    if len(found) == 2:
        wanted = np.concatenate([split.groups.shares for split in found])
        if misfit(fit.reached, wanted) > IMPOSSIBLE:
            gaps = np.split(wanted - fit.reached, [len(found[0].groups.shares)])
            pair = [split.names[gap.argmax()] for split, gap in zip(found, gaps, strict=True)]
            raise impossible(source, found[0].stated.address, found[1].stated.address, *pair)
    return found, fit


def _believed(stated: Stated, usual: Array) -> Array:
    if not stated.answers:
        return stated.shares
    return usual + share_weight(stated.answers) * (stated.shares - usual)


def _by_channel(source: Source, tables: list[Mix]) -> Split:
    codes, recorded = channels(source)
    known = np.bincount(codes, minlength=len(recorded)) / len(codes)
    names = list(recorded)
    for entry in (entry for mix in tables for entry in mix.entries.values()):
        is_known = squash(entry.name) in map(squash, names)
        if not is_known and not stands_for(entry.name, recorded).any():
            _refuse_unclear(source, entry, recorded)
            names.append(entry.name)
    usual = np.pad(known, (0, len(names) - len(known)))

    def by_member(mix: Mix) -> Mix:
        """What is said of a kind of channel is said of each of the source's."""
        entries: dict[str, Entry] = {}
        for entry in mix.entries.values():
            parts = membership([entry.name], names, usual)[0]
            for n in np.flatnonzero(parts):
                name, value = squash(names[n]), entry.value
                if mix.measure != "ratio":
                    value = value * parts[n] + (entries[name].value if name in entries else 0)
                entries[name] = replace(entry, value=value)
        return replace(mix, entries=entries)

    index = {squash(name): number for number, name in enumerate(names)}
    stated = state(list(map(by_member, tables)), index, names, usual)
    shares = _believed(stated, usual)
    if not usual[stated.fixed].any() and stated.shares[stated.fixed].sum() > 1 - 1e-9:
        shares = stated.shares  # the source says nothing of these
    weighted = shares @ stand_ins(names, known)
    return Split("channel", names, usual, shares, stated, Groups(codes, weighted))


def membership(labels: Sequence[str], names: Sequence[str], shares: Array) -> Array:
    """Labels × names: the part of each label's orders that each name has."""
    masks = np.array([stands_for(label, names) for label in labels]) * (shares + 1e-12)
    return ratio(masks, masks.sum(axis=1, keepdims=True))


def stand_ins(names: Sequence[str], shares: Array) -> Array:
    """Names × the source's channels. One that it lacks is valued as its kind, or as the average."""
    recorded = names[: len(shares)]
    rows = [shares * of_its_kind(name, recorded) for name in names[len(shares) :]]
    rows = [row / row.sum() if row.any() else shares / shares.sum() for row in rows]
    return np.vstack([np.eye(len(shares)), *rows])


def _refuse_unclear(source: Source, entry: Entry, recorded: list[str]) -> None:
    """It may be a slip, or the source's name for it may be one that says nothing of its kind."""
    has_vague = len(recorded) > 1 and not all(map(kind_of, recorded))
    may_be_vague = has_vague and not of_its_kind(entry.name, recorded).any()
    says_new = "new" in re.findall(r"\w+", key(entry.name))
    if not says_new and (may_be_vague or nearest(entry.name, recorded, MISSPELT)):
        raise InputError(
            f'{entry.where}: {source.name} has no channel "{entry.name}". '
            f"{did_you_mean(entry.name, recorded)}"
            f"Use its own names: {listed(recorded, 12)}. If it is none of those, write "
            f'"{entry.name} (new)".'
        )


def _by_daypart(source: Source, target: City, tables: list[Mix]) -> Split:
    address, log = tables[0].address, source.orders.log if source.orders else None
    if log and log.in_utc:
        raise InputError(
            f"{address} is by daypart, but {source.name}'s times are in UTC. Add --time-zone."
        )
    if not log or not log.has_hours:
        raise InputError(
            f"{address} is by daypart, but {source.name}'s log has no times of day. Export it with "
            "them, or delete the table."
        )
    codes, names = dayparts(source, daypart_hours(source, target)), list(DAYPARTS)
    index = {part: number for number, part in enumerate(names)}
    usual = np.bincount(codes, minlength=len(names)) / len(codes)
    index |= {word: index[part] for word, part in DAYPART_WORDS.items()}
    stated = state(tables, index, names, usual)
    shares = _believed(stated, usual)
    split = Split("daypart", names, usual, shares, stated, Groups(codes, shares))
    if split.lacking:
        raise InputError(
            f"{stated.address} gives a share to {listed(split.lacking)}, but {source.name}'s log "
            "has no such orders to learn from. Make that share 0, or use a source that has some."
        )
    return split


def impossible(source: Source, one: str, other: str, first: str, second: str) -> InputError:
    return InputError(
        f"{one} and {other} contradict each other: no weighting of {source.name}'s orders gives "
        f'both "{first}" and "{second}" their shares. Change one, or delete it.'
    )


def daypart_hours(source: Source, target: City) -> dict[str, float]:
    plan = source.city.plan | target.plan
    hours = {part: value_of(plan, f"{part}_from") for part in DAYPARTS}
    starts = np.array(list(hours.values()))
    if (np.diff((starts - starts[0]) % 24) <= 0).any():
        starts_at = listed(f"{part}_from {hour:g}" for part, hour in hours.items())
        raise InputError(
            f"{target.title}'s plan: dayparts must start in order, but it has {starts_at}."
        )
    return hours


def channels(source: Source) -> tuple[Array, list[str]]:
    """Each order's, and their names."""
    if not source.orders or not (channel := source.orders.log.channel):
        return np.zeros(len(source.orders.baskets) if source.orders else 1, int), ["Other"]
    return channel.codes[source.orders.baskets.tickets], list(channel.names)


def dayparts(source: Source, hours: dict[str, float]) -> Array:
    """Each order's."""
    assert source.orders and source.orders.log.time is not None
    starts = np.rint(np.array(list(hours.values())) * 3600)
    time = source.orders.log.time[source.orders.baskets.tickets]
    return np.searchsorted((starts - starts[0]) % DAY, (time - starts[0]) % DAY, "right") - 1
