"""Time some work in a fresh process on one core, and measure the memory that it adds at its peak, on Linux.

The arguments are the name of a function below, and its own. Each prepares the work, and returns it.
"""

import os
import re
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import penjing
from penjing.options import Options
from penjing.tables.training_table import read_examples


def fit(path: str, depth: str, repeats: str) -> Callable[[], object]:
    """Fit `cart` on a saved table, stacked with noisy copies of itself."""
    table, n_copies = np.load(path), int(repeats)
    X, y = np.tile(table["X"], (n_copies, 1)), np.tile(table["y"], n_copies)
    for seed, copy in enumerate(np.split(X, n_copies)[1:]):
        copy += np.random.default_rng(seed).normal(0, 0.1, copy.shape)
    return partial(penjing.fit, X, y, algorithm="cart", max_depth=int(depth) if depth else None, n_jobs=1)


def read(path: str, small: str) -> Callable[[], object]:
    """Read, type and encode a file, as `fit` does. A small file of the same kind is read first, to load the code."""
    read_examples(small, "target", Options())
    return partial(read_examples, path, "target", Options())


def read_in_pandas(path: str, small: str) -> Callable[[], object]:
    """Read a file with pandas, likewise."""
    import pandas

    pandas.read_csv(small)
    return partial(pandas.read_csv, path)


def _bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0])


os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
work = globals()[sys.argv[1]](*sys.argv[2:])
Path("/proc/self/clear_refs").write_text("5")  # Forget the peak so far.
before, started = _bytes("VmRSS"), time.perf_counter()
work()
print(_bytes("VmHWM") - before, time.perf_counter() - started)
