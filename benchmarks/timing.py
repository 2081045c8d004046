"""One rule for timing, the same for every tool."""

import statistics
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
    """The same work done by penjing and by a peer, and the ratio that penjing aims for."""

    work: str
    peer: str
    target: float
    ours: Timed
    theirs: Timed

    @property
    def ratio(self) -> float:
        """How many times faster penjing was."""
        return self.theirs.seconds / self.ours.seconds


def median_seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    """Repeat some work for a few seconds, and give its median time and its last result."""
    times: list[float] = []
    while sum(times) < SECONDS_PER_TIMING and len(times) < MOST_RUNS:
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return statistics.median(times), result
