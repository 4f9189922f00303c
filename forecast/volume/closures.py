"""When an outlet is shut. A regular closure comes again; a refit or a gap in the data does not."""

from dataclasses import dataclass

import numpy as np

from forecast.arrays import Array, ratio
from forecast.engine.smoothing import group_sums, moving_sum
from forecast.volume.history import History
from forecast.volume.periods import EVE, HOLIDAY, Periods

FADE = 60  # days in which the weight of a day's being open halves
GONE = 28  # days without a sale, after which an outlet has shut


@dataclass(frozen=True, eq=False)
class Closures:
    weekdays: Array  # 7 × outlets: the chance of being open
    special: dict[str, Array]  # a factor on that
    yearly: Array  # periods of the year × outlets: shut on that date every year
    shut: Array  # for good

    def shared(self, outlets: Array) -> "Closures":
        """What most of these outlets do, as the closures of one."""
        weekdays = self.weekdays[:, outlets].mean(axis=1, keepdims=True)
        special = {
            name: np.median(factor[outlets], keepdims=True) for name, factor in self.special.items()
        }
        yearly = self.yearly[:, outlets].mean(axis=1, keepdims=True) > 0.5
        return Closures(weekdays, special, yearly, np.zeros(1, bool))

    def chance_open(self, periods: Periods, events: bool = True) -> Array:
        chance = self.weekdays[periods.weekday] * ~self.yearly[periods.season]
        chance *= ~(periods.closed & events)
        for name, own in periods.special.items():
            if name in self.special:
                chance[own.when] *= self.special[name]
        return np.clip((chance - 0.02) / 0.96, 0, 1)  # one odd day off is no habit


def learn_closures(history: History) -> Closures:
    periods, traded = history.periods, history.traded
    since_first = np.maximum.accumulate(traded, axis=0) & ~periods.closed
    weekdays, special = np.ones((7, traded.shape[1]), np.float32), {}
    if periods.kind == "day" and len(periods) >= 14:
        in_gap = moving_sum(moving_sum(traded, 3) == 0, 3) > 0
        recent = 0.5 ** ((history.end - periods.starts) / FADE) * periods.ordinary
        counted = (since_first & ~in_gap) * recent.astype(np.float32)[:, None]
        opened, due = (group_sums(v, periods.weekday, 7) for v in (counted * traded, counted))
        weekdays = ratio(opened, due, 1).astype(np.float32)
        for name, own in periods.special.items():
            if own.is_holiday and name not in (HOLIDAY, EVE):
                due = (weekdays[periods.weekday[own.when]] * (since_first & ~in_gap)[own.when]).sum(
                    axis=0
                )
                opened = traded[own.when].sum(axis=0)
                chain = (opened.sum() + 0.01) / (due.sum() + 0.01)
                special[name] = np.minimum((opened + chain) / (due + 1), 1)

    until_last = np.maximum.accumulate(traded[::-1], axis=0)[::-1]
    yearly = np.zeros((periods.year, traded.shape[1]), bool)
    if len(periods) > periods.year:
        due = since_first * (weekdays[periods.weekday] > 0.9)
        missed, back, opened = (
            group_sums(v & ~traded if n < 2 else v, periods.season, periods.year)
            for n, v in enumerate((due, due & until_last, traded))
        )
        yearly = (missed >= 2) & (back >= 1) & (opened == 0)
    quiet = (~until_last & ~periods.closed & ~yearly[periods.season]).sum(axis=0)
    return Closures(
        weekdays, special, yearly, (quiet >= max(periods.count(GONE), 2)) | ~traded.any(axis=0)
    )
