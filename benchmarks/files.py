"""The comparisons that start from a file: reading it, and whole commands."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas
from sklearn.datasets import load_iris

import penjing
from benchmarks import problems
from benchmarks.timing import Race, Timed, in_fresh_process, median_seconds
from penjing.options import Options
from penjing.tables.training_table import read_examples

N_RUNS = 5
PENJING = Path(sys.executable).with_name("penjing")
PANDAS_SCRIPT = "import sys, pandas; pandas.read_csv(sys.argv[1]).to_csv(sys.argv[2], index=False)"
SKLEARN_SCRIPT = """
import pickle, sys
import pandas
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier, export_text
X = pandas.read_csv(sys.argv[1])
y = X.pop("target")
tree = DecisionTreeClassifier().fit(X, y)
print(export_text(tree, feature_names=list(X)), tree.score(X, y), cross_val_score(tree, X, y).mean())
pickle.dump(tree, open(sys.argv[2], "wb"))
"""
_FOLDER = tempfile.TemporaryDirectory(prefix="penjing-bench-")
FOLDER = Path(_FOLDER.name)


@cache
def _mixed(rows: int, suffix: str = ".csv") -> Path:
    frame, path = problems.mixed(rows), FOLDER / f"{rows}{suffix}"
    (frame.to_csv if suffix == ".csv" else frame.to_parquet)(path, index=False)
    return path


def _on_one_core(work: Callable[[], object]) -> Timed:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    try:
        return Timed(median_seconds(work)[0])
    finally:
        os.sched_setaffinity(0, cores)


def _run(command: list[object], *, one_core: bool) -> tuple[float, float]:
    """The seconds until a command first prints, and until it ends."""
    cores = os.sched_getaffinity(0)
    pin = partial(os.sched_setaffinity, 0, [min(cores)] if one_core else cores)
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, preexec_fn=pin) as process:
        process.stdout.read(1)
        printed = time.perf_counter()
        process.stdout.read()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return printed - started, time.perf_counter() - started


def _in_turn(*commands: list[object], one_core: bool = False) -> list[list[float]]:
    """Each command's median times, as `_run` gives them."""
    # An installed package has its byte code, which a checkout may lack.
    compileall.compile_dir(Path(penjing.__file__).parent, quiet=1)
    return np.median([[_run(own, one_core=one_core) for own in commands] for _ in range(N_RUNS)], axis=0).tolist()


def reading() -> Iterator[Race]:
    """Reading, typing and encoding a table, against pandas reading it."""
    for name, suffix, reader in (("CSV", ".csv", pandas.read_csv), ("Parquet", ".parquet", pandas.read_parquet)):
        path = _mixed(1_000_000, suffix)
        readers = partial(read_examples, path, "target", Options()), partial(reader, path)
        yield Race(f"read 1,000,000 x 10 from {name}", "pandas", *map(_on_one_core, readers))


def commands() -> Iterator[Race]:
    """Whole processes."""
    model, written = FOLDER / "model.json", FOLDER / "written.csv"

    def race(work: str, peer: str, ours: list[object], theirs: list[object], *, one_core: bool = False) -> Race:
        return Race(work, peer, *(Timed(ended) for _, ended in _in_turn([PENJING, *ours], theirs, one_core=one_core)))

    load_iris(as_frame=True).frame.to_csv(iris := FOLDER / "iris.csv", index=False)
    fit = ["fit", iris, "-t", "target", "--algorithm", "cart", "-o", model]
    yield race("penjing fit on iris", "scikit-learn script", fit, [sys.executable, "-c", SKLEARN_SCRIPT, iris, written])
    fit = ["fit", _mixed(10_000), "-t", "target", "-o", model]
    yield race("penjing fit on 10,000 x 10, all cores", "penjing, one core", fit, [PENJING, *fit, "--n-jobs", "1"])
    predict = ["predict", model, _mixed(1_000_000), "-o", written]
    script = [sys.executable, "-c", PANDAS_SCRIPT, _mixed(1_000_000), written]
    yield race("penjing predict on 1,000,000 x 10", "pandas reading and writing", predict, script, one_core=True)


def growth() -> Iterator[tuple[str, str]]:
    """What was measured, and its figure, for the reader's memory and for the default command as the table grows."""
    ours, theirs = (in_fresh_process(name, _mixed(1_000_000), _mixed(500))[0] for name in ("read", "read_in_pandas"))
    yield "Peak memory to read 1,000,000 x 10 from CSV, over that of pandas", f"{ours / theirs:.1f}"
    sizes = (1_000, 10_000, 30_000, 100_000, 1_000_000)
    times = _in_turn(*([PENJING, "fit", _mixed(rows), "-t", "target"] for rows in sizes))
    for rows, (printed, ended) in zip(sizes, times, strict=True):
        yield f"`penjing fit` on {rows:,} x 10, all cores", f"{printed:.1f} s to the tree, {ended:.1f} s in all"
