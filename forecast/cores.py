"""Work on two cores, as any laptop has. numpy and pyarrow let threads run at once.

One helper thread takes tasks from a queue. Whoever needs a task that it has not begun does that
task itself, so work may be nested and nothing waits for ever.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Generic, TypeVar

Part = TypeVar("Part")
Result = TypeVar("Result")

WAITING = 4  # parts of a stream that are queued before they are needed, so that no core runs dry

_helper = ThreadPoolExecutor(1)


class Task(Generic[Result]):
    """Work that the other core may get on with. Any error is raised where its result is needed."""

    def __init__(self, work: Callable[[], Result], large: bool = True) -> None:
        """Unless it is `large`, handing it over would take longer than it does."""
        # A cancelled task stays in the queue, so its work is taken out, to let go of its arrays.
        self._box = box = [work]
        self._future: Future[Result] = _helper.submit(lambda: box.pop()()) if large else Future()

    def take_over(self) -> None:
        if self._future.cancel():
            self._future = Future()
            try:
                self._future.set_result(self._box.pop()())
            except Exception as error:
                self._future.set_exception(error)

    def result(self, meanwhile: Iterable["Task"] = ()) -> Result:
        self.take_over()
        for other in meanwhile:
            if self._future.done():
                break
            other.take_over()
        return self._future.result()


def side_by_side(
    work: Callable[[Part], Result], parts: Iterable[Part], large: bool
) -> list[Result]:
    if not large:
        return list(map(work, parts))
    tasks = [Task(partial(work, part)) for part in parts]
    for task in tasks:
        task.take_over()
    return [task.result() for task in tasks]


def worked_ahead(
    work: Callable[[Part], Result], parts: Iterator[Part]
) -> Iterator[tuple[Part, Callable[[], Result]]]:
    """Each part of a stream, and a call that gives its result."""
    tasks = ((part, Task(partial(work, part), n > 0)) for n, part in enumerate(parts))
    waiting = deque(islice(tasks, WAITING))
    while waiting:
        part, task = waiting.popleft()
        yield part, partial(task.result, [later for _, later in waiting])
        waiting.extend(islice(tasks, 1))
