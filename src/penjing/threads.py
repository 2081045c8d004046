"""Spread a kernel over cores, by ranges of columns or rows."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
from numpy.typing import NDArray

# Less work than this is not worth waking a thread for; more would keep Ctrl-C waiting.
LEAST_CELLS_PER_THREAD = 40_000
MOST_CELLS_PER_CALL = 10_000_000
# What a node costs besides its slots, in slots.
NODE_OVERHEAD = 8


def thread_count(n_jobs: int | None) -> int:
    """How many threads `n_jobs` stands for. As in scikit-learn, -1 is every core and -2 all but one."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return cores if n_jobs is None else min(n_jobs, 4 * cores) if n_jobs > 0 else max(1, cores + 1 + n_jobs)


@cache
def _pool(size: int, process: int) -> ThreadPoolExecutor:
    # Keyed by process, since a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(size, thread_name_prefix="penjing")


def over_nodes(
    work: Callable[[slice, int, int], object], spans: NDArray[np.intp], n_columns: int, threads: int
) -> None:
    """Call `work(nodes, first_column, last_column)` on pieces that cover some nodes' columns.

    Whole nodes keep threads out of each other's memory, but only many small ones can be shared out evenly.
    """
    if (spans[-1, 1] - spans[0, 0]) * max(n_columns, NODE_OVERHEAD) < 2 * LEAST_CELLS_PER_THREAD:
        work(slice(None), 0, n_columns)
        return
    sizes = spans[:, 1] - spans[:, 0] + NODE_OVERHEAD
    ends = sizes.cumsum()
    total = int(ends[-1])
    if n_columns > 1 and sizes.max() * 16 > total:
        over_ranges(lambda first, last: work(slice(None), first, last), n_columns, total * n_columns, threads)
    else:
        middles = ends - sizes // 2
        cells = total * max(n_columns, NODE_OVERHEAD)
        over_ranges(lambda *ends: work(slice(*middles.searchsorted(ends)), 0, n_columns), total, cells, threads)


def over_ranges(work: Callable[[int, int], object], count: int, cells: int, threads: int) -> None:
    """Call `work(first, last)` on ranges that cover `range(count)`, which holds `cells` of work in all."""
    busy = max(1, min(threads, count, cells // LEAST_CELLS_PER_THREAD))
    if busy == 1 and 0 < cells <= MOST_CELLS_PER_CALL:
        work(0, count)
        return
    pieces = min(count, busy * (1 + cells // (busy * MOST_CELLS_PER_CALL)))
    for start in range(0, pieces, busy):
        ranges = [(count * i // pieces, count * (i + 1) // pieces) for i in range(start, min(start + busy, pieces))]
        others = [_pool(threads - 1, os.getpid()).submit(work, *bounds) for bounds in ranges[1:]]
        work(*ranges[0])
        for other in others:
            other.result()
