"""Work on two cores. numpy and pyarrow let threads run at once."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import TypeVar

Part = TypeVar("Part")
Result = TypeVar("Result")

CORES = 2  # that any laptop has; each further thread holds its own part in memory
WAITING = 2 * CORES  # parts that are begun before they are needed, so that no core runs dry


def side_by_side(
    work: Callable[[Part], Result], parts: Iterable[Part], large: bool
) -> list[Result]:
    """Unless the job is `large`, starting threads would take longer than it does."""
    if not large:
        return list(map(work, parts))
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, parts))


def worked_ahead(
    work: Callable[[Part], Result], parts: Iterator[Part]
) -> Iterator[tuple[Part, Callable[[], Result]]]:
    """Each part of a stream, and a call that gives its result. A lone part needs no thread."""
    waiting: deque[tuple[Part, Callable[[], Result]]]
    waiting = deque((first, partial(work, first)) for first in islice(parts, 1))
    with ThreadPoolExecutor(CORES) as pool:
        for part in parts:
            waiting.append((part, pool.submit(work, part).result))
            if len(waiting) > WAITING:
                yield waiting.popleft()
        yield from waiting


@contextmanager
def meanwhile(*calls: Callable[[], object]) -> Iterator[None]:
    """Give another core a head start on what is needed later. Any error is met again then."""
    with ThreadPoolExecutor(1) as pool:
        for call in calls:
            pool.submit(call)
        yield
