"""Which engine a table is for, and what each cannot do. Nothing here loads an engine until one is asked for."""

import glob
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from penjing.engines.backend import Backend
from penjing.errors import Error
from penjing.grow import recipes
from penjing.options import EngineOptions, Options

# A smaller file is read without a look at how much memory it needs.
LEAST_BYTES_TO_WEIGH = 1 << 22
# What the in-memory engine needs at its peak: an estimate, on the high side.
BYTES_PER_TEXT_CELL = 110
BYTES_PER_TYPED_CELL = 60
BYTES_TO_SAMPLE = 1 << 20


def home_of(table: Any) -> str:
    """The engine that holds a table already; 'memory' for a file, or for a table in Python."""
    library = type(table).__module__.partition(".")[0].lstrip("_")
    return {"duckdb": "duckdb", "pyspark": "spark"}.get(library, "memory")


def engine_for(table: Any, options: EngineOptions) -> str:
    """The engine that the options name, or else the table's own."""
    home = home_of(table)
    engine = options.engine or home
    if engine == "spark" != home:
        raise Error("engine='spark' needs a Spark DataFrame, in Python. For a large file, set engine='duckdb'.")
    if home == "spark" != engine:
        raise Error(f"A Spark DataFrame stays in Spark. For engine='{engine}', pass `frame.toPandas()` in its place.")
    if engine == "spark" and options.memory_limit is not None:
        raise Error("memory_limit does not reach Spark. Leave it out, and set spark.executor.memory.")
    return engine


def refusal(options: Options) -> str | None:
    """Why sums alone cannot serve these options, and what can; None if they can."""
    recipe = recipes.RECIPES[options.algorithm]
    manner = recipe.manner
    if manner.observed_thresholds or manner.low_mean_first:
        like = "c45" if recipe.criterion == "gain_ratio" else "cart"
        return f"algorithm='{options.algorithm}' needs the rows in memory. Use algorithm='{like}'"
    if (options.missing or recipe.missing) == "surrogate":
        return "missing='surrogate' needs the rows in memory. Use missing='learned'"
    if recipes.pruning_of(options) == "pessimistic":
        return "prune='pessimistic' needs the rows in memory. Use prune='post' with `validation`"
    if options.effort:
        return f"effort={options.effort} needs the rows in memory. Use effort=0"
    if not isinstance(options.cv, int | None):
        return "Inside an engine rows have no positions for `cv` to list. Give a number of folds"
    return None


def check(options: Options) -> None:
    """Refuse, before any reading, what DuckDB and Spark cannot do."""
    if reason := refusal(options):
        raise Error(f"{reason}, or set engine='memory'.")


@contextmanager
def connected(engine: str, table: Any, options: EngineOptions) -> Iterator[Backend]:
    """An engine's back end, whose scratch tables are removed however the work ends."""
    backend: Backend
    if engine == "spark":
        from penjing.engines.spark import SparkBackend

        backend = SparkBackend(table.sparkSession)
    else:
        from penjing.engines.duck import DuckBackend

        backend = DuckBackend(options.memory_limit, options.n_jobs if isinstance(options, Options) else None)
    try:
        yield backend
    except BaseException as error:
        backend.close(error)
        raise
    backend.close()


def _bytes_in_memory(connection: Any, path: str) -> float:
    """About what it takes to read a file and fit on it."""

    with open(path, "rb") as file:
        start = file.read(BYTES_TO_SAMPLE)
    if start[:4] == b"PAR1":
        table = connection.read_parquet(glob.escape(os.path.abspath(path)), hive_partitioning=False)
        return len(table) * len(table.columns) * BYTES_PER_TYPED_CELL
    text = zlib.decompressobj(wbits=31).decompress(start) if start[:2] == b"\x1f\x8b" else start
    cells = max(text.count(separator) for separator in (b",", b";", b"\t", b"|")) + text.count(b"\n")
    return (cells * BYTES_PER_TEXT_CELL + len(text)) * os.path.getsize(path) / len(start)


def check_room(table: Any, options: EngineOptions) -> None:
    """Refuse a file that would not fit in memory, or in `memory_limit`, before it is read."""
    if not isinstance(table, str | os.PathLike) or not os.path.isfile(path := os.path.expanduser(table)):
        return
    if os.path.getsize(path) <= (0 if options.memory_limit else LEAST_BYTES_TO_WEIGH):
        return

    import duckdb

    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
            needed = _bytes_in_memory(connection, path)
            # DuckDB's own default is four fifths of what the machine, or the container, allows.
            ((room,),) = connection.sql("SELECT parse_formatted_bytes(current_setting('memory_limit'))").fetchall()
    except (OSError, zlib.error, duckdb.Error):
        return  # The reader will say what is wrong with the file.
    if needed > (room := options.memory_limit or room):
        way_out = (
            "DuckDB reads only Parquet and UTF-8 CSV in place, so convert it to one of those."
            if options.engine == "duckdb"
            else "Set engine='duckdb', which works within `memory_limit` however large the file is."
        )
        raise Error(
            f"{os.fspath(table)} is too large to read into memory: that needs about {needed / 1e9:.3g} GB, and there "
            f"is room for {room / 1e9:.3g} GB. {way_out}"
        )
