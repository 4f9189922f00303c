"""Time rivals in turn, so that a noisy machine slows them alike."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

FORECAST = str(Path(sys.executable).with_name("forecast"))
# A child inherits its parent's peak memory, so a small process stands between.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass
class Timing:
    seconds: float
    megabytes: float | None  # peak, for a process of its own
    answer: object

    def __str__(self):
        memory = f", {self.megabytes:,.0f} MB" if self.megabytes else ""
        return f"{self.seconds:.3g} s{memory}"


def once(rival):
    """A rival is a command line, or a function to call here."""
    if callable(rival):
        start = time.perf_counter()
        answer = rival()
        return Timing(time.perf_counter() - start, None, answer)
    with tempfile.TemporaryDirectory() as empty:
        command = [sys.executable, "-S", "-c", MEASURE, *map(os.fspath, rival)]
        run = subprocess.run(command, cwd=empty, capture_output=True, text=True)
    if run.returncode:
        raise SystemExit(run.stderr)
    answer, _, last = run.stdout.rstrip().rpartition("\n")
    seconds, peak = map(float, last.split())
    return Timing(seconds, peak / (1e6 if sys.platform == "darwin" else 1e3), answer)


def race(rounds, *rivals):
    """Each rival's median time, with its peak memory and its answer."""
    runs = zip(*([once(rival) for rival in rivals] for _ in range(rounds)), strict=True)
    return [
        Timing(
            statistics.median(t.seconds for t in own),
            max(t.megabytes or 0 for t in own),
            own[-1].answer,
        )
        for own in runs
    ]
