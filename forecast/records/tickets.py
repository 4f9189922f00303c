"""Which lines belong together."""

from functools import cached_property

import numpy as np

from forecast.arrays import Array, by_blocks, look_up
from forecast.frozen import frozen


@frozen
class Tickets:
    """Ticket t holds the lines from starts[t] to before starts[t + 1]."""

    starts: Array

    @classmethod
    def of(cls, new: Array) -> "Tickets":
        """From the mask of the lines that start one."""
        return cls(np.flatnonzero(np.append(new, True)))

    @classmethod
    def of_lengths(cls, lengths: Array) -> "Tickets":
        return cls(np.append(0, np.cumsum(lengths)))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def first(self) -> Array:
        return self.starts[:-1]

    @cached_property
    def later(self) -> Array:
        """The lines that are not their ticket's first."""
        later = np.ones(self.starts[-1], bool)
        later[self.first] = False
        return later

    @cached_property
    def of_line(self) -> Array:
        numbers = self.later.astype(np.int32)
        np.subtract(1, numbers, out=numbers)
        numbers[:1] = 0
        return np.cumsum(numbers, out=numbers)

    def total(self, values: Array) -> Array:
        def of_block(tickets: slice) -> Array:
            starts = self.starts[tickets.start : tickets.stop + 1]
            return np.add.reduceat(values[starts[0] : starts[-1]], starts[:-1] - starts[0])

        return by_blocks(of_block, len(self))

    def on_lines(self, values: Array) -> Array:
        return look_up(values, self.of_line)

    def any(self, lines: Array) -> Array:
        """For each line, whether some line of its ticket is marked."""
        return self.on_lines(np.logical_or.reduceat(lines, self.first)) if lines.any() else lines
