"""Time the DuckDB and Spark engines, on Linux, and rewrite the figures in docs/how-to/large-tables.md.

With a number, such as 50, every table has that many times fewer rows, and the figures are only printed. After it may
come `beyond` or `race`, to run one part. The full run writes 4 GB to the temporary folder, and removes it.
"""

import multiprocessing
import os
import platform
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

import penjing
from benchmarks.figures import rewrite

NAMES = [f"x{j}" for j in range(20)]
LARGE_ROWS, EXACT_ROWS, RACE_ROWS, TEST_ROWS = 50_000_000, 5_000_000, 2_000_000, 1_000_000
ROWS_AT_ONCE = 250_000
MEMORY_LIMIT = "1200MB"
TREE = {"algorithm": "cart", "max_depth": 8}


def _pieces(n_rows: int, seed: int) -> Iterator[dict[str, Any]]:
    """Normal float32 columns. Ten of them decide the class, with some noise. A shorter table starts a longer one."""
    for start in range(0, n_rows, ROWS_AT_ONCE):
        x = np.random.default_rng([seed, start]).standard_normal((21, min(ROWS_AT_ONCE, n_rows - start)), np.float32)
        signal = x[0] + np.sin(2 * x[1]) + x[2] * (x[3] > 0) + abs(x[4]) - 0.8 + x[5] * x[6] / 2 + x[7:10].sum(0) / 4
        yield dict(zip(NAMES, x, strict=False)) | {"y": (signal + x[20] / 2 > 0).astype(np.int32)}


def _table(n_rows: int, seed: int) -> dict[str, Any]:
    pieces = list(_pieces(n_rows, seed))
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}


def _write(path: Path, n_rows: int, seed: int = 0) -> str:
    import pyarrow.parquet

    schema = pyarrow.table(_table(1, seed)).schema
    with pyarrow.parquet.ParquetWriter(path, schema, compression="none", use_dictionary=False) as writer:
        for piece in _pieces(n_rows, seed):
            writer.write_table(pyarrow.table(piece))
    return str(path)


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def _fit_and_weigh(path: str) -> tuple[penjing.DecisionTree, float, int]:
    tree, seconds = _timed(lambda: penjing.fit(path, "y", engine="duckdb", memory_limit=MEMORY_LIMIT, **TREE))
    return tree, seconds, 1024 * int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0])


def beyond(folder: Path, divisor: int) -> list[str]:
    """A table larger than the memory allowed, beside an exact tree on a tenth of it."""
    n_rows, test = LARGE_ROWS // divisor, _table(TEST_ROWS // divisor, seed=1)
    path = _write(folder / "large.parquet", n_rows)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        tree, seconds, peak = fresh.submit(_fit_and_weigh, path).result()
    size = os.path.getsize(path)
    os.remove(path)
    exact = penjing.fit(_table(EXACT_ROWS // divisor, seed=0), "y", **TREE)
    ours, theirs = (float(np.mean(fitted.predict(test) == test["y"])) for fitted in (tree, exact))
    lead = 100 * (ours - theirs)
    return [
        f"| {n_rows:,} x 20 from {size / 1e9:.1f} GB of Parquet, `memory_limit='{MEMORY_LIMIT}'` | Measured |",
        "| --- | --- |",
        f"| Time | {seconds:.0f} s |",
        f"| Peak resident memory of the whole process | **{peak / 1e9:.2f} GB** |",
        f"| Accuracy, beside {theirs:.4f} for the exact tree on {EXACT_ROWS // divisor:,} rows | {ours:.4f}, "
        f"**{lead:+.2f} points** |",
    ]


def race(folder: Path, divisor: int) -> list[str]:
    """DuckDB, our Spark source and MLlib, each from the same Parquet file."""
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import VectorAssembler
    from pyspark.sql import SparkSession

    n_rows, test = RACE_ROWS // divisor, _table(TEST_ROWS // divisor, seed=1)
    path, small = _write(folder / "race.parquet", n_rows), _write(folder / "small.parquet", 2_000)
    test_path = _write(folder / "test.parquet", TEST_ROWS // divisor, seed=1)
    penjing.fit(small, "y", engine="duckdb", max_depth=2)
    duck, duck_seconds = _timed(lambda: penjing.fit(path, "y", engine="duckdb", **TREE))

    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    settings = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1", "spark.driver.memory": "4g"}
    settings |= {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false", "spark.log.level": "ERROR"}
    settings |= {"spark.local.dir": str(folder), "spark.sql.warehouse.dir": str(folder / "warehouse")}
    with SparkSession.builder.master("local[*]").config(map=settings).getOrCreate() as spark:

        def vectors(file: str) -> Any:
            return VectorAssembler(inputCols=NAMES, outputCol="features").transform(spark.read.parquet(file))

        def mllib(file: str, depth: int) -> Any:
            return DecisionTreeClassifier(labelCol="y", maxDepth=depth, maxBins=256).fit(vectors(file))

        def ours(file: str, depth: int) -> penjing.DecisionTree:
            return penjing.fit(spark.read.parquet(file), "y", algorithm="cart", max_depth=depth)

        for warm_up in (mllib, ours):
            warm_up(small, 2)
        model, mllib_seconds = _timed(lambda: mllib(path, TREE["max_depth"]))
        tree, spark_seconds = _timed(lambda: ours(path, TREE["max_depth"]))
        mllib_score = model.transform(vectors(test_path)).where("prediction = y").count() / len(test["y"])

    duck_score, spark_score = (np.mean(fitted.predict(test) == test["y"]) for fitted in (duck, tree))
    faster, longer = mllib_seconds / duck_seconds, spark_seconds / mllib_seconds
    return [
        f"| {n_rows:,} x 20 | Time | Accuracy | Against MLlib |",
        "| --- | --- | --- | --- |",
        f"| MLlib's DecisionTreeClassifier | {mllib_seconds:.1f} s | {mllib_score:.4f} | |",
        f"| penjing in DuckDB | {duck_seconds:.1f} s | {duck_score:.4f} | **{faster:.1f} times faster** |",
        f"| penjing in Spark | {spark_seconds:.1f} s | {spark_score:.4f} | **{longer:.2f} times its time** |",
    ]


def _machine() -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    tools = f"Python {platform.python_version()}, DuckDB {version('duckdb')}, PySpark {version('pyspark')}"
    return f"Measured on {names[0]}, {os.cpu_count()} cores, {tools}."


def main(arguments: list[str]) -> None:
    """Print each table as it comes."""
    parts = {"race": race, "beyond": beyond}
    divisor, *names = arguments or ["1"]
    if not divisor.isdigit() or not 1 <= int(divisor) <= 10_000 or set(names) - set(parts):
        sys.exit(__doc__)
    if shutil.disk_usage(tempfile.gettempdir()).free < (needed := 200 * LARGE_ROWS / int(divisor)):
        sys.exit(f"This needs {needed / 1e9:.0f} GB free in {tempfile.gettempdir()}. Set TMPDIR to a larger disk.")
    tables = [_machine()]
    with tempfile.TemporaryDirectory(prefix="penjing-bench-") as folder:
        for name in names or parts:
            tables.append("\n".join(parts[name](Path(folder), int(divisor))))
            print(tables[-1], end="\n\n", flush=True)
    if not arguments:
        rewrite("how-to/large-tables.md", "\n\n".join(tables))


if __name__ == "__main__":
    main(sys.argv[1:])
