"""Cut price lists into spells at one price, and tell a lasting change from a temporary one."""

import numpy as np

from forecast.arrays import Array, ratio
from forecast.frozen import frozen

EVIDENCE = 3  # lines that a price needs, and days that a rise needs
LASTING = 14  # days; a lower price that is briefer is a promotion
SETTLED = 56  # days after which a lower price is no longer in doubt
SEASON = 90  # days; a price that goes back within these was temporary
MOVED = 0.005  # a smaller step, on the log scale, is rounding
QUANTILES = (0.3, 0.5, 0.7)  # the cheap, middling and dear lines
CLEAR = 15  # a step must explain this many points' worth of the variance
NEARLY_ALL = 0.85  # or, in a short series, this share of it
DEPTH = 6  # rounds of splitting
FLAT = 1e-6  # a smaller sum of squares is only rounding


@frozen
class Spells:
    """List by list, and each list's in order of time. A time is list × span + day."""

    of_list: Array
    first: Array  # time
    last: Array
    days: Array  # with a sale
    lines: Array
    low: Array  # the price of a cheap line
    median: Array
    high: Array
    mean: Array
    error: Array  # of the mean, relative to it

    @classmethod
    def of(cls, when: Array, level: Array, levels: Array, span: int) -> "Spells":
        """From each line's time, and its price as an index into the sorted `levels`."""
        when, level = np.divmod(np.sort(when * len(levels) + level), len(levels))
        first = np.flatnonzero(np.diff(when, prepend=-1))
        sold, days = np.diff(first, append=len(when)), when[first]
        opens = np.diff(days // span, prepend=-1) > 0
        new = _segmented(np.log(levels[level[first + (sold - 1) // 2]]), opens)

        spell, begins = np.repeat(np.cumsum(new) - 1, sold), np.flatnonzero(new)
        ends, at = np.append(begins[1:], len(days)), first[begins]
        price = levels[np.sort(spell * len(levels) + level) % len(levels)]
        lines = np.diff(at, append=len(price))
        mean = np.add.reduceat(price, at) / lines
        variance = np.maximum(np.add.reduceat(price**2, at) / lines / mean**2 - 1, 0)
        low, median, high = (price[at + (share * lines).astype(int)] for share in QUANTILES)
        times = days[begins] // span, days[begins], days[ends - 1], ends - begins
        return cls(*times, lines, low, median, high, mean, np.sqrt(variance / lines))

    def judged(self) -> tuple[Array, Array, Array]:
        """For each spell: its factor to the latest regular price, whether it is temporary, and
        the further factor if its list's last price is read the other way.

        A temporary price stays in the log, as a discount would.
        """
        start = np.flatnonzero(np.diff(self.of_list, prepend=-1))
        count = np.diff(start, append=len(self.of_list))
        end, regular, before = start + count - 1, start.copy(), start.copy()
        basis, temporary = np.arange(count.sum()), np.zeros(count.sum(), bool)
        for place in range(1, count.max()):  # every list's second spell, then its third
            lists = np.flatnonzero(count > place)
            spell = start[lists] + place
            step = self._step(regular[lists], spell)
            temporary[spell] = (step != 0) & self._passes(step, regular[lists], spell, end[lists])
            moved = lists[(step != 0) & ~temporary[spell]]
            before[moved], regular[moved] = regular[moved], start[moved] + place
            basis[spell] = regular[lists]

        may_stay = temporary[end] & (self.days[end] >= EVIDENCE)
        to_settle = np.where(self.mean[before] > self.mean[regular], SETTLED, LASTING)
        may_go_back = self.last[end] - self.first[regular] + 1 < to_settle
        other = np.select([may_stay, may_go_back], [end, before], regular)
        factor = self._rise(basis, np.repeat(regular, count))
        return factor, temporary, np.repeat(self._rise(regular, other), count)

    def _passes(self, step: Array, regular: Array, spell: Array, end: Array) -> Array:
        """Whether a step from the regular price is too recent to trust, or is soon undone."""
        recent_cut = self.last[end] - self.last[spell - 1] < LASTING
        recent_rise = (spell == end) & (self.days[spell] < np.minimum(EVIDENCE, self.days[regular]))
        later = np.minimum(spell + np.arange((end - spell).max() + 1)[:, None], end)
        is_soon = self.first[later] - self.first[spell] <= SEASON
        undone = (is_soon & (self._step(regular, later) != step)).any(axis=0)
        return undone | np.where(step < 0, recent_cut, recent_rise)

    def _step(self, old: Array, new: Array) -> Array:
        """1 for a rise, -1 for a cut, and 0 if the price did not move."""
        moves = np.array([own[new] / own[old] for own in (self.low, self.median, self.high)])
        step = np.select([moves.min(axis=0) > 1 + MOVED, moves.max(axis=0) < 1 - MOVED], [1, -1])
        return np.where(np.minimum(self.lines[old], self.lines[new]) < EVIDENCE, 0, step)

    def _rise(self, old: Array, new: Array) -> Array:
        """By medians, which are exact for a plain price, unless the means clearly say otherwise."""
        by_median, by_mean = self.median[new] / self.median[old], self.mean[new] / self.mean[old]
        agree = np.abs(by_median / by_mean - 1) <= 2 * (self.error[old] + self.error[new])
        return np.where(agree & (self.low[old] == self.high[old]), by_median, by_mean)


def _segmented(values: Array, new: Array) -> Array:
    """The points that start a spell, by binary segmentation. `new` marks each series' first."""
    new, points = new.copy(), np.arange(len(values))
    for _ in range(DEPTH):
        cuts, was_cut = _best_cuts(values[points], new[points])
        new[points[cuts]] = True
        points = points[was_cut]  # a spell with no clear step is settled
        if not len(points):
            break
    return new


def _best_cuts(values: Array, new: Array) -> tuple[Array, Array]:
    """The clearest step of each spell that has one, and the mask of those spells' points."""
    first = np.flatnonzero(new)
    count = np.diff(first, append=len(values))
    centred = values - np.repeat(np.add.reduceat(values, first) / count, count)
    before, length = np.arange(len(values)) - np.repeat(first, count), np.repeat(count, count)
    lead = np.cumsum(centred) - centred  # whole spells add up to 0
    gain = ratio(lead**2 * length, before * (length - before))
    best, spread = np.maximum.reduceat(gain, first), np.add.reduceat(centred**2, first)
    clear = (spread > FLAT) & (best * count >= spread * np.minimum(CLEAR, NEARLY_ALL * count))
    cuts = np.flatnonzero(gain == np.repeat(np.where(clear, best, np.nan), count))
    return cuts[np.diff(cuts - before[cuts], prepend=-1) > 0], np.repeat(clear, count)
