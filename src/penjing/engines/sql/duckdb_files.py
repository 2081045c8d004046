"""Name files in DuckDB's SQL, and tell their formats by their first bytes."""

import glob
from collections.abc import Sequence
from pathlib import Path

from penjing.errors import Error, cause_of
from penjing.export.dialects import dialect_named
from penjing.messages import tr

DUCKDB_SQL = dialect_named("duckdb")
# A row's number among several files has its file's index above this many bits.
FILE_ROW_BITS = 40


def path_literal(path: Path) -> str:
    """A path as a string in SQL. DuckDB takes every path for a glob, so wildcards in it are escaped."""
    return DUCKDB_SQL.text(glob.escape(str(path.absolute())))


def parquet_scan(paths: Sequence[Path], *, is_dataset: bool = False) -> str:
    """The SQL that reads Parquet files.

    The files of a dataset are matched by column name, and folders such as `year=2024` add columns to them.
    """
    option = "union_by_name = true" if is_dataset else "hive_partitioning = false"
    return f"read_parquet([{', '.join(map(path_literal, paths))}], {option})"


def has_signature(path: Path, signature: bytes) -> bool:
    """Whether a file starts with these bytes."""
    try:
        with path.open("rb") as file:
            return file.read(len(signature)) == signature
    except OSError as error:
        raise Error(tr("Cannot read {path}: {cause}.", path=str(path), cause=cause_of(error))) from None
