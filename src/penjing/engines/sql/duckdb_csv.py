"""Read CSV files in DuckDB, keeping the same rows as the in-memory reader.

That reader finds the separator and the header in a file's first rows, and the footer in its last. DuckDB copies the
rows to Parquet as text, so that the file is split only once.
"""

import gzip
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import duckdb

from penjing import progress
from penjing.engines.sql.backend import Query, StoredTable
from penjing.engines.sql.duckdb_files import DUCKDB_SQL, FILE_ROW_BITS, has_signature, parquet_scan, path_literal
from penjing.errors import Error, listed
from penjing.messages import tr
from penjing.options import ReadingOptions
from penjing.readers.delimited import private_csv
from penjing.readers.files import TableFile
from penjing.readers.header import ROWS_TO_SURVEY, ExpectedColumns
from penjing.readers.raw import RawTable
from penjing.readers.rows import tables_from

Connection = duckdb.DuckDBPyConnection


def _first_rows(path: Path, options: ReadingOptions, expected: ExpectedColumns) -> RawTable | None:
    """A file's first rows as the in-memory reader finds them, or None unless it is delimited UTF-8 with some rows."""
    file = TableFile(path, replace(options, skip_footer=0), expected)
    top = next(file.chunks(ROWS_TO_SURVEY))
    is_utf8 = (file.encoding or "").replace("_", "-").startswith(("utf-8", "utf8"))
    return top if top.row_numbers and is_utf8 else None


def _csv_scan(path: Path, top: RawTable) -> str:
    """The SQL that reads every row below a file's header, as text."""
    # DuckDB would guess the compression from the file's name.
    is_gzip = has_signature(path, b"\x1f\x8b")
    # DuckDB skips rows and not lines, and a quoted cell above the data may span several lines.
    with (gzip.open if is_gzip else open)(path, "rt", encoding="utf-8-sig", errors="replace", newline="") as file:
        n_skipped = sum(1 for _ in private_csv().reader(islice(file, top.row_numbers[0] - 1), delimiter=top.separator))
    columns = {f"c{j}": "VARCHAR" for j in range(len(top.names))}
    return (
        f"read_csv({path_literal(path)}, columns = {columns}, delim = {DUCKDB_SQL.text(top.separator)}, "
        f"compression = '{'gzip' if is_gzip else 'none'}', skip = {n_skipped}, header = false, auto_detect = false, "
        "quote = '\"', escape = '\"', hive_partitioning = false)"
    )


def _copy_to_parquet(connection: Connection, path: Path, top: RawTable, copy: Path) -> None:
    """Copy a file's rows, except for those that are blank or repeat the header."""
    cells = ", ".join(f"c{j}" for j in range(len(top.names)))
    is_header = " AND ".join(f"coalesce(c{j}, '') = {DUCKDB_SQL.text(name)}" for j, name in enumerate(top.header))
    is_data = f"trim(concat({cells})) <> '' AND NOT ({is_header or 'FALSE'})"
    try:
        connection.sql(f"FROM {_csv_scan(path, top)} WHERE {is_data}").write_parquet(str(copy))
    except duckdb.InvalidInputException as error:
        # DuckDB's message goes on to quote the whole row and to list its own options.
        lines = [line for line in str(error).splitlines() if line and not line.startswith("Original")]
        raise Error(
            tr(
                "DuckDB cannot read {source} ({cause}). It needs UTF-8 rows that are all as wide as the header, "
                "end the same way and are under 2 MB. Correct the file, or set {option.engine:memory}.",
                source=top.source,
                cause="; ".join(lines[:2]),
            )
        ) from None


def _without_footer(connection: Connection, copy: Path, top: RawTable, options: ReadingOptions) -> Query:
    """The rows of a copy that lie above any footer that the in-memory reader finds among the last of them."""
    scan = parquet_scan([copy])
    ((n_rows,),) = connection.execute(f"SELECT count(*) FROM {scan}").fetchall()
    start = max(0, n_rows - ROWS_TO_SURVEY - (options.skip_footer or 0))
    tail = connection.execute(f"FROM {scan} WHERE file_row_number >= {start} ORDER BY file_row_number").fetchall()
    rows = [(top.row_numbers[0] + start + k, [cell or "" for cell in row]) for k, row in enumerate(tail)]
    (kept,) = tables_from(
        iter([(1, top.names), *rows]), top.source, replace(options, header_row=1), ExpectedColumns(), None
    )
    return Query(f"(SELECT *, file_row_number AS i FROM {scan} WHERE file_row_number < {start + kept.n_rows})")


def open_csv(
    connection: Connection,
    paths: list[Path],
    source: str,
    options: ReadingOptions,
    expected: ExpectedColumns,
    scratch: Path,
) -> StoredTable | None:
    """Open CSV files as one table. The result is None for a single file that only the in-memory reader can read."""
    tops: list[RawTable] = []
    for path in paths:
        top = _first_rows(path, options, expected)
        if top is None and len(paths) == 1:
            return None
        if top is None:
            raise Error(
                tr(
                    "{path} is not UTF-8 CSV with some rows, as each of {source} must be unless all are Parquet.",
                    path=str(path),
                    source=source,
                )
            )
        if tops and top.names != tops[0].names:
            raise Error(
                tr(
                    "{path} has the columns {names}, and {first_path} has {first_names}. They must agree.",
                    path=str(path),
                    names=listed(top.names),
                    first_path=str(paths[0]),
                    first_names=listed(tops[0].names),
                )
            )
        tops.append(top)

    def raw_rows(positions: Sequence[int]) -> Query:
        parts, columns = [], ", ".join(f"c{j}" for j in positions)
        for k, (path, top) in enumerate(zip(paths, tops, strict=True)):
            progress.report(tr("reading"), k / len(paths))
            copy = scratch.with_suffix(f".{k}")
            _copy_to_parquet(connection, path, top, copy)
            rows = _without_footer(connection, copy, top, options)
            parts.append(rows.select(f"{columns}, i + {k << FILE_ROW_BITS} AS i").sql)
        return Query(f"({' UNION ALL '.join(parts)})")

    head = replace(tops[0], n_rows=0, rows=(), row_numbers=(), source=source)
    return StoredTable(head, ["text"] * len(head.names), raw_rows)
