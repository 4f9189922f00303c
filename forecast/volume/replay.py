"""The forecast, made from earlier dates: how far it missed, and so how wide its ranges are."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast.arrays import Array, ratio
from forecast.engine.variances import Z90
from forecast.volume.history import History
from forecast.volume.model import Model, fit
from forecast.volume.openings import curve
from forecast.volume.periods import MONTH

MONTHS_BACK = (1, 3, 6, 9, 12, 18, 24)
LEAST_HISTORY = 56  # days, that a replay needs before it
DISTANCES = (1, 3, 6)  # months ahead, at which one band of the ranges ends
SHARED = 0.4  # of an outlet's variance, that the chain's others have too
UNKNOWN_SEASON = 0.1  # the deviation of a month, on the log scale
PRIOR_MONTHS = 6  # of replayed months, that the range before any replay counts for
UNSETTLED = 0.15  # how far a new outlet's settling strays from the curve, on the log scale
METHODS = {
    "forecast": "This forecast",
    "four_weeks": "The last four weeks",
    "last_year": "Last year plus growth",
}


@dataclass(frozen=True, eq=False)
class Windows:
    """Sums over runs of days. The last column is the chain's."""

    sales: Array  # windows × (outlets + 1)
    deviation: Array  # of their logs, before any replay
    months_ahead: Array

    @classmethod
    def of(
        cls, model: Model, expected: Array, open_days: Array, first: Array, days: Array
    ) -> "Windows":
        """Window w starts at row first[w] of `expected`, and covers days[w] to days[w + 1]."""
        if len(first) < len(expected):
            expected, open_days = (
                np.add.reduceat(expected, first),
                np.add.reduceat(open_days, first),
            )
        history, middle = model.history, (days[1:] + days[:-1])[:, None] / 2
        ahead, months = (
            (middle - history.end) / MONTH,
            np.maximum(np.diff(days)[:, None] / MONTH, 1),
        )
        variance = (model.monthly_noise**2 + 0.015**2) * (1 / months + ahead / 3)
        if history.periods.kind == "day":
            variance += model.pattern.noise**2 * np.maximum(
                1 / np.maximum(open_days, 1) - 1 / MONTH, 0
            )
        if (new := np.flatnonzero(model.openings.lifts)).size:
            now, then = (
                curve(day - history.opened[new], model.openings.fades[new])
                for day in (history.end, middle)
            )
            # An outlet's own fading is unsure for longer than the usual curve lasts.
            unsure = UNSETTLED * np.sqrt(now) * (1 - ratio(then, now))
            variance[:, new] += (model.openings.deviations[new] * (now - then)) ** 2 + unsure**2
            variance[:, new] += (model.monthly_noise[new] * now) ** 2
        shared = (model.pattern.steady_growth * ahead / 24) ** 2
        shared += (
            (not model.pattern.season_known)
            * UNKNOWN_SEASON**2
            * np.minimum(ahead, 1)
            / np.sqrt(months)
        )
        total = expected.sum(axis=1, keepdims=True)
        parts = ratio(expected, total) * np.sqrt(variance)
        chain = SHARED * parts.sum(axis=1) ** 2 + (1 - SHARED) * (parts**2).sum(axis=1)
        deviation = np.sqrt(np.column_stack([variance, chain]) + shared)
        return cls(np.column_stack([expected, total]), deviation, ahead[:, 0])


@dataclass(frozen=True, eq=False)
class Misses:
    """Replayed errors, in units of the deviation that was expected of each."""

    sizes: Array
    months_ahead: Array
    evidence: float  # about how many independent months they amount to

    def stretch(self, months_ahead: Array) -> Array:
        """The factor on the deviations, at each distance, that holds nine times in ten."""

        def measured(sizes: Array, prior: float) -> float:
            weight = self.evidence * len(sizes) / max(len(self.sizes), 1)
            found = np.quantile(sizes, 0.9) / Z90 * (1 + 1 / (weight + 1)) if len(sizes) else prior
            return float(
                np.sqrt((weight * found**2 + PRIOR_MONTHS * prior**2) / (weight + PRIOR_MONTHS))
            )

        overall, band = measured(self.sizes, 1), np.searchsorted(DISTANCES, self.months_ahead)
        by_band = [measured(self.sizes[band == n], overall) for n in range(len(DISTANCES) + 1)]
        middles = (np.array([0, *DISTANCES]) + np.array([*DISTANCES, 12])) / 2
        return np.interp(months_ahead, middles, by_band)


@dataclass(frozen=True, eq=False)
class Replay:
    misses: dict[
        str, tuple[Misses, Misses]
    ]  # of days, months and totals: the outlets', the chain's
    methods: pd.DataFrame  # by method: the average miss of the next 28 days, and of months
    replays: int

    def ranges(self, kind: str, windows: Windows) -> tuple[Array, Array]:
        outlets, chain = (
            misses.stretch(windows.months_ahead)[:, None] for misses in self.misses[kind]
        )
        half = Z90 * np.column_stack(
            [windows.deviation[:, :-1] * outlets, windows.deviation[:, -1:] * chain]
        )
        factor = np.exp(np.minimum(half, 5))
        return windows.sales / factor, windows.sales * factor


@dataclass(frozen=True, eq=False)
class _Tried:
    errors: dict[str, tuple[Array, Array]]  # windows × (outlets + 1), NaN if unscored; months ahead
    sums: dict[str, Array]  # by method: the absolute errors and the sales, of days and of months


def replay(history: History) -> Replay:
    periods = history.periods
    least = max(periods.count(LEAST_HISTORY), 3)
    cuts = [
        cut for back in MONTHS_BACK if (cut := len(periods) - periods.count(back * MONTH)) >= least
    ]
    with ThreadPoolExecutor(2) as pool:
        tried = list(
            pool.map(lambda cut: _try(history, cut), [c for c in cuts if history.known[:c].any()])
        )

    def misses(kind: str, columns: slice, outlets: int) -> Misses:
        parts = [(own.errors[kind][0][:, columns], own.errors[kind][1]) for own in tried]
        sizes = np.concatenate([np.zeros(0), *(errors[~np.isnan(errors)] for errors, _ in parts)])
        ahead = np.concatenate(
            [np.zeros(0), *(at[np.nonzero(~np.isnan(errors))[0]] for errors, at in parts)]
        )
        months = (
            len(tried) / 2
            if kind == "total"
            else (len(periods) - min(cuts, default=len(periods))) / periods.count(MONTH)
        )
        return Misses(
            np.abs(sizes),
            ahead,
            months * np.sqrt(outlets) * (4 if kind == "days" else 1) * bool(len(sizes)),
        )

    with_last_year = [own for own in tried if "last_year" in own.sums]
    compared = with_last_year if len(with_last_year) >= 2 else tried
    sums = {
        m: np.sum([own.sums[m] for own in compared], axis=0)
        for m in METHODS
        if compared and all(m in own.sums for own in compared)
    }
    table = pd.DataFrame(
        {m: ratio(s[:, 0], s[:, 1], np.nan) for m, s in sums.items()}, ["days", "months"]
    ).T
    return Replay(
        {
            kind: (misses(kind, slice(-1), len(history.outlets)), misses(kind, slice(-1, None), 1))
            for kind in ("days", "months", "total")
        },
        table,
        len(compared),
    )


def _try(history: History, cut: int) -> _Tried:
    periods, size = history.periods, history.periods.count(MONTH)
    model = fit(history.before(cut))
    count = min((len(periods) - cut) // size, 12) * size
    rows = slice(cut, cut + count)
    ahead = periods.between(int(periods.edges[cut]), int(periods.edges[cut + count]))
    rates, chance = model.rates(ahead)
    lengths = ahead.lengths[:, None].astype(np.float32)
    actual, expected = np.nan_to_num(history.totals[rows]), rates * chance * lengths
    # A refit, a gap in the export or a part month is nobody's error.
    first = np.arange(0, count, size)
    due, traded = (
        np.add.reduceat(v, first, dtype=np.float32) for v in (chance, history.known[rows])
    )
    whole = (
        (traded >= (0.6 if periods.kind == "day" else 1) * due)
        & (due > 0)
        & (model.history.known.sum(axis=0) >= min(size, 14))
    )
    scored = np.repeat(whole, size, axis=0) & ~history.unusable[rows]
    actual, expected = actual * scored, expected * scored

    errors = {}
    for kind, starts in (("days", np.arange(0, count)), ("months", first), ("total", first[:1])):
        kept = slice(None, None, 3 if kind == "days" else 1)  # every third day shows as much
        windows = Windows.of(
            model, expected, chance * scored, starts, ahead.edges[np.append(starts, count)]
        )
        summed = actual if kind == "days" else np.add.reduceat(actual, starts)
        summed = np.column_stack([summed, summed.sum(axis=1)])[kept]
        both = (summed > 0) & (windows.sales[kept] > 0)
        logs = np.log(
            ratio(summed, windows.sales[kept]), out=np.full(summed.shape, np.nan), where=both
        )
        errors[kind] = logs / windows.deviation[kept], windows.months_ahead[kept]

    soon, sums = slice(periods.count(28) * (periods.kind == "day")), {}
    for method, values in {"forecast": expected, **_simple_methods(history, cut, lengths)}.items():
        gap = values * scored - actual
        sums[method] = np.array(
            [
                [np.abs(gap[soon]).sum(), actual[soon].sum()],
                [np.abs(np.add.reduceat(gap, first)).sum(), actual.sum()],
            ]
        )
    return _Tried(errors, sums)


def _simple_methods(history: History, cut: int, lengths: Array) -> dict[str, Array]:
    periods, ahead = history.periods, np.arange(len(lengths))
    lag, quarter = periods.last_year, periods.count(91)
    start = max(cut - lag - quarter, 0)
    rates = np.nan_to_num(history.totals[start:cut] / periods.lengths[start:cut, None])
    step, weeks = (
        (7, rates[-28:]) if periods.kind == "day" else (1, rates[-max(periods.count(28), 1) :])
    )
    four_weeks = weeks.reshape(-1, step, rates.shape[1]).mean(axis=0)[ahead % step]
    if len(rates) < lag + quarter:
        return {"four_weeks": four_weeks * lengths}
    grown = ratio(rates[-quarter:].sum(axis=0), rates[:quarter].sum(axis=0))
    last_year = rates[-lag:][ahead % lag] * grown
    usable = (grown > 0.5) & (grown < 2)  # or it was not trading then
    return {
        "four_weeks": four_weeks * lengths,
        "last_year": np.where(usable, last_year, four_weeks) * lengths,
    }
