"""Spread a kernel over cores, by ranges of columns or rows."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

# Less work than this is not worth waking a thread for; more would keep Ctrl-C waiting.
LEAST_CELLS_PER_THREAD = 40_000
MOST_CELLS_PER_CALL = 10_000_000


def thread_count(n_jobs: int | None) -> int:
    """How many threads `n_jobs` stands for. As in scikit-learn, -1 is every core and -2 all but one."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return cores if n_jobs is None else min(n_jobs, 4 * cores) if n_jobs > 0 else max(1, cores + 1 + n_jobs)


@cache
def _pool(size: int, process: int) -> ThreadPoolExecutor:
    # Keyed by process, since a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(size, thread_name_prefix="penjing")


def over_ranges(work: Callable[[int, int], object], count: int, cells: int, threads: int) -> None:
    """Call `work(first, last)` on ranges that cover `range(count)`, which holds `cells` of work in all."""
    busy = max(1, min(threads, count, cells // LEAST_CELLS_PER_THREAD))
    pieces = min(count, busy * (1 + cells // (busy * MOST_CELLS_PER_CALL)))
    for start in range(0, pieces, busy):
        ranges = [(count * i // pieces, count * (i + 1) // pieces) for i in range(start, min(start + busy, pieces))]
        others = [_pool(threads - 1, os.getpid()).submit(work, *bounds) for bounds in ranges[1:]]
        work(*ranges[0])
        for other in others:
            other.result()
