"""A line on stderr that says what long work is doing, in a terminal only."""

import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

QUIET = 1.0  # seconds before anything shows

_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


def doing(what: str) -> None:
    if listener := _listener.get():
        listener(what)


@contextmanager
def shown() -> Iterator[None]:
    started, width = time.monotonic(), 0

    def show(what: str) -> None:
        nonlocal width
        if time.monotonic() - started > QUIET:
            line = "".join(filter(str.isprintable, f"{what}…"))
            line = line[: shutil.get_terminal_size().columns - 1]
            print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)
            width = len(line)

    token = _listener.set(show if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        _listener.reset(token)
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
