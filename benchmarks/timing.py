"""One rule for timing, the same for every tool."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

SECONDS_PER_TIMING = 3
MOST_RUNS = 200


@dataclass(frozen=True)
class Timed:
    """How long some work took, and the size and test score of the tree that it made."""

    seconds: float
    leaves: int | None = None
    score: float | None = None


@dataclass(frozen=True)
class Race:
    """The same work done by penjing and by a peer."""

    work: str
    peer: str
    ours: Timed
    theirs: Timed

    @property
    def ratio(self) -> float:
        """How many times faster penjing was."""
        return self.theirs.seconds / self.ours.seconds


def time_text(seconds: float) -> str:
    """A time to three digits, in the unit that suits it."""
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def median_seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    """Repeat some work for a few seconds, and give its median time and its last result."""
    times: list[float] = []
    while sum(times) < SECONDS_PER_TIMING and len(times) < MOST_RUNS:
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return statistics.median(times), result


def in_fresh_process(*arguments: object) -> tuple[float, float]:
    """The bytes that some work of `benchmarks.memory` adds at its peak, and its seconds."""
    run = [sys.executable, "-m", "benchmarks.memory", *map(str, arguments)]
    added, seconds = subprocess.run(run, capture_output=True, text=True, check=True).stdout.split()
    return float(added), float(seconds)
