"""Refuse a file that is too large to read into memory, before it is read."""

import glob
import math
import os
from pathlib import Path
from typing import Any

from penjing.errors import Error
from penjing.messages import tr
from penjing.options import EngineOptions, kinds
from penjing.readers.unpacking import READ_ERRORS, content_of

# A smaller file is read without an estimate, unless `memory_limit` is set.
MIN_BYTES_TO_ESTIMATE = 1 << 22
# Generous estimates of the in-memory engine's peak use.
BYTES_PER_TEXT_CELL = 110
BYTES_PER_TYPED_CELL = 60
# The cells of a text file are counted in this much of its start.
BYTES_TO_SAMPLE = 1 << 22
PIECES = 64


def _bytes_needed(connection: Any, path: str) -> float:
    """Estimate the memory that it takes to read a file and fit a tree on it. It is 0 if that cannot be told."""
    with content_of(Path(path), path) as content:
        if content.format == "Parquet" and content.packing is None:
            table = connection.read_parquet(glob.escape(os.path.abspath(path)), hive_partitioning=False)
            return len(table) * len(table.columns) * BYTES_PER_TYPED_CELL
        if content.format != "text":
            return 0
        # A decompressor takes in as many bytes as it is asked for, so the sample is read in small pieces.
        text = b"".join(content.stream.read(BYTES_TO_SAMPLE // PIECES) for _ in range(PIECES))
        share_read = 1 if len(text) < BYTES_TO_SAMPLE else content.file.tell() / os.path.getsize(path)
    n_cells = max(text.count(separator) for separator in (b",", b";", b"\t", b"|")) + text.count(b"\n")
    return (n_cells * BYTES_PER_TEXT_CELL + len(text)) / share_read


def _default_limit(connection: Any) -> float:
    """DuckDB's own limit in bytes, which is four fifths of what the machine, or the container, allows."""
    ((size,),) = connection.sql("SELECT current_setting('memory_limit')").fetchall()
    # A size that is not understood is DuckDB's way to say that it found no limit.
    return kinds.MemorySize().normalise(size) or math.inf


def check_fits_in_memory(table: Any, options: EngineOptions) -> None:
    """Refuse a file that would not fit in `memory_limit`, or else in the machine's memory. Other tables pass."""
    if not isinstance(table, str | os.PathLike) or not os.path.isfile(path := os.path.expanduser(table)):
        return
    if os.path.getsize(path) <= (0 if options.memory_limit else MIN_BYTES_TO_ESTIMATE):
        return

    import duckdb

    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        available = options.memory_limit or _default_limit(connection)
        try:
            needed = _bytes_needed(connection, path)
        except (*READ_ERRORS, Error, duckdb.Error):
            return  # The reader will say what is wrong with the file.
    if needed <= available:
        return
    if options.engine == "duckdb":
        advice = tr("DuckDB reads only Parquet and delimited text in place, so convert it to one of those.")
    else:
        advice = tr("Set {option.engine:duckdb}, which works within {option.memory_limit} however large the file is.")
    raise Error(
        tr(
            "{path} is too large to read into memory: that needs about {needed:.3g} GB, and there is room for "
            "{available:.3g} GB. {advice}",
            path=os.fspath(table),
            needed=needed / 1e9,
            available=available / 1e9,
            advice=advice,
        )
    )
