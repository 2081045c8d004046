"""Run a kernel on several cores, each with its own range of nodes, columns or rows.

Work is measured in simple steps, such as reading one column's entry for one slot.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple, TypeVar

from penjing.arrays import Indices

T = TypeVar("T")

MIN_WORK_PER_THREAD = 40_000  # Less than this is not worth waking a thread for.
MAX_WORK_PER_CALL = 10_000_000  # Ctrl-C must wait for a kernel to return, so no call gets more than this.
# A kernel that streams through whole rows takes quicker steps, and would read the rows again for each range of columns.
MAX_STREAMED_WORK = 250_000_000
NODE_OVERHEAD = 8  # The fixed cost of a node, as a number of slots.
MIN_WORK_PER_SLOT = 8  # A kernel that reads few columns still does about this much for each slot.


class Block(NamedTuple):
    """The nodes and columns that one call of a kernel covers. As in `range`, the last of each is excluded."""

    first_node: int
    last_node: int
    first_column: int
    last_column: int


def thread_count(n_jobs: int | None) -> int:
    """How many threads `n_jobs` stands for. As in scikit-learn, -1 is every core and -2 is all but one."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if n_jobs is None:
        return cores
    return min(n_jobs, 4 * cores) if n_jobs > 0 else max(1, cores + 1 + n_jobs)


@cache
def _pool(size: int, process: int) -> ThreadPoolExecutor:
    # The process is part of the cache's key, because a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(size, thread_name_prefix="penjing")


def over_blocks(
    run: Callable[[Block], T], spans: Indices, n_columns: int, threads: int, max_work: int = MAX_WORK_PER_CALL
) -> list[T]:
    """Call `run` on blocks that together cover every column of the nodes with these spans, and list its results.

    Dividing the work by nodes keeps the threads out of each other's memory. But it is uneven if one node holds many of
    the slots, so the work is then divided by columns.
    """
    n_nodes, work_per_slot = len(spans), max(n_columns, MIN_WORK_PER_SLOT)
    if (spans[-1, 1] - spans[0, 0]) * work_per_slot < 2 * MIN_WORK_PER_THREAD:
        return [run(Block(0, n_nodes, 0, n_columns))]
    sizes = spans[:, 1] - spans[:, 0] + NODE_OVERHEAD
    ends = sizes.cumsum()
    total = int(ends[-1])
    middles = ends - sizes // 2

    def run_columns(first: int, last: int) -> T:
        return run(Block(0, n_nodes, first, last))

    def run_slots(first: int, last: int) -> T:
        # A node goes to the range that holds its middle slot.
        first_node, last_node = middles.searchsorted([first, last]).tolist()
        return run(Block(first_node, last_node, 0, n_columns))

    if n_columns > 1 and sizes.max() * 16 > total:
        return over_ranges(run_columns, n_columns, total * n_columns, threads, max_work)
    return over_ranges(run_slots, total, total * work_per_slot, threads, max_work)


def over_ranges(
    run: Callable[[int, int], T], count: int, work: int, threads: int, max_work: int = MAX_WORK_PER_CALL
) -> list[T]:
    """Call `run(first, last)` on ranges that cover `range(count)`, and list its results. `work` is their total."""
    n_busy = max(1, min(threads, count, work // MIN_WORK_PER_THREAD))
    if n_busy == 1 and 0 < work <= max_work:
        return [run(0, count)]
    n_ranges = min(count, n_busy * (1 + work // (n_busy * max_work)))
    ranges = [(count * i // n_ranges, count * (i + 1) // n_ranges) for i in range(n_ranges)]
    results = []
    for start in range(0, n_ranges, n_busy):
        # This thread takes the first range of each round, so the pool needs one thread fewer.
        (own_first, own_last), *others = ranges[start : start + n_busy]
        futures = [_pool(threads - 1, os.getpid()).submit(run, first, last) for first, last in others]
        results.append(run(own_first, own_last))
        results.extend(future.result() for future in futures)
    return results
