"""Measure one fit's peak memory, on Linux. Arguments: a saved table, a depth, and how many noisy copies to stack."""

import re
import sys
import time
from pathlib import Path

import numpy as np

import penjing


def _bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0])


table, depth, repeats = np.load(sys.argv[1]), int(sys.argv[2]) if sys.argv[2] else None, int(sys.argv[3])
X, y = np.tile(table["X"], (repeats, 1)), np.tile(table["y"], repeats)
for seed, copy in enumerate(np.split(X, repeats)[1:]):
    copy += np.random.default_rng(seed).normal(0, 0.1, copy.shape)
Path("/proc/self/clear_refs").write_text("5")  # Forget the peak so far.
before, started = _bytes("VmRSS"), time.perf_counter()
penjing.fit(X, y, algorithm="cart", max_depth=depth, n_jobs=1)
print((_bytes("VmHWM") - before) / X.nbytes, time.perf_counter() - started)
