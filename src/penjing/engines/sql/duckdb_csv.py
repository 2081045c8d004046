"""Give DuckDB the rows of delimited text. The in-memory reader splits a file in chunks, which are copied to Parquet."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from penjing import progress
from penjing.engines.sql.backend import Query, StoredTable
from penjing.engines.sql.duckdb_files import FILE_ROW_BITS, parquet_scan
from penjing.errors import Error, held_warnings, listed, warn
from penjing.messages import tr, trn
from penjing.options import ReadingOptions
from penjing.readers.files import TableFile
from penjing.readers.header import ExpectedColumns
from penjing.readers.raw import RawTable
from penjing.readers.unpacking import content_of

# Each chunk becomes a row group, which DuckDB holds in memory whole.
CELLS_AT_ONCE = 1_000_000


class _TextFile:
    """Delimited text, which is read once for its `head` and again for its rows. Each warning is given once."""

    def __init__(self, path: Path, options: ReadingOptions, expected: ExpectedColumns) -> None:
        self.file, self._warned = TableFile(path, options, expected), set[str]()

    def head(self) -> RawTable | None:
        """The file's names and no rows, or None if it is not delimited text."""
        with content_of(self.file.path, self.file.source) as content:
            if content.format != "text":
                return None
        with held_warnings() as messages:
            top = next(self.file.chunks(1))
        if not top.is_delimited:
            return None
        self._warn(messages)
        return replace(top, n_rows=0, row_numbers=())

    def write_parquet(self, positions: Sequence[int], width: int, path: Path) -> None:
        """Write the columns at some positions, of the `width` in all, as text."""
        schema, n_rows = pa.schema([(f"c{j}", pa.large_string()) for j in positions]), 0
        with (
            held_warnings() as messages,
            ParquetWriter(path, schema, use_dictionary=False, write_statistics=False) as writer,
        ):
            for chunk in self.file.chunks(1 + CELLS_AT_ONCE // width):
                columns = [chunk.written(j).cast(pa.large_string()) for j in positions]
                writer.write_table(pa.Table.from_arrays(columns, schema=schema))
                n_rows += chunk.n_rows
                progress.report(trn("{count:,} row", "{count:,} rows", n_rows), 0)
        self._warn(messages)

    def _warn(self, messages: list[str]) -> None:
        for message in messages:
            if message not in self._warned:
                warn(message)
        self._warned.update(messages)


def open_csv(
    paths: list[Path], source: str, options: ReadingOptions, expected: ExpectedColumns, scratch: Path
) -> StoredTable | None:
    """Open files of delimited text as one table. The result is None for a single file of another format."""
    files, first = [_TextFile(path, options, expected) for path in paths], None
    for path, file in zip(paths, files, strict=True):
        if (head := file.head()) is None and len(paths) == 1:
            return None
        if head is None:
            raise Error(
                tr(
                    "{path} is not delimited text, as each of {source} must be unless all are Parquet.",
                    path=str(path),
                    source=source,
                )
            )
        first = first or head
        if head.names != first.names:
            raise Error(
                tr(
                    "{path} has the columns {names}, and {first_path} has {first_names}. They must agree.",
                    path=str(path),
                    names=listed(head.names),
                    first_path=str(paths[0]),
                    first_names=listed(first.names),
                )
            )
    assert first is not None

    def raw_rows(positions: Sequence[int]) -> Query:
        parts, columns = [], ", ".join(f"nullif(c{j}, '') AS c{j}" for j in positions)
        for k, file in enumerate(files):
            copy = scratch.with_suffix(f".{k}")
            file.write_parquet(positions, len(first.names), copy)
            parts.append(f"SELECT {columns}, file_row_number + {k << FILE_ROW_BITS} AS i FROM {parquet_scan([copy])}")
        return Query(f"({' UNION ALL '.join(parts)})")

    return StoredTable(replace(first, source=source), ["text"] * len(first.names), raw_rows)
