"""The program, as a shell starts it."""

import atexit
import os
import sys
from contextlib import suppress

from forecast.cli import main


def run() -> None:
    status = 1

    @atexit.register  # before any library's own, and so after them all
    def leave() -> None:
        """Python would take every module apart first, which is a twentieth of a short run."""
        with suppress(OSError):
            sys.stderr.flush()
            sys.stdout.flush()
        os._exit(status)

    try:
        main(prog_name="forecast")
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else 1
        raise


if __name__ == "__main__":
    run()
