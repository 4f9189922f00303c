"""Work on two cores. numpy and pyarrow let threads run at once."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Part = TypeVar("Part")
Result = TypeVar("Result")

CORES = 2  # that any laptop has; each further thread holds its own part in memory


def side_by_side(
    work: Callable[[Part], Result], parts: Iterable[Part], large: bool
) -> list[Result]:
    """Unless the job is `large`, starting threads would take longer than it does."""
    if not large:
        return list(map(work, parts))
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, parts))
