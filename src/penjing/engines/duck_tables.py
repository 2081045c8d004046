"""The tables that DuckDB reads for itself: relations, Parquet and CSV files, and tables in a database file.

A user's own connection and database are only ever read. A relation's rows and a CSV file's text are first copied to
Parquet in the scratch folder, so that a costly query runs once and text is split once.
"""

import csv
import glob
import gzip
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb

from penjing import progress
from penjing.engines.backend import CellKind, Query, Stored, head_of
from penjing.errors import Error, listed, quoted, suggestion
from penjing.export.dialects import dialect_named
from penjing.options import ReadingOptions
from penjing.tables.files import TableFile
from penjing.tables.grid import ROWS_TO_SURVEY, Needs, tables_from
from penjing.tables.raw import RawTable

Connection = duckdb.DuckDBPyConnection
_SQL = dialect_named("duckdb")
_FILE_ROW = "CAST(file_index AS BIGINT) * 1099511627776 + file_row_number"

_FLOAT: tuple[CellKind, str] = "float", "CASE WHEN NOT isnan(CAST({0} AS DOUBLE)) THEN CAST({0} AS DOUBLE) END"
# An infinite date is the first or the last day that Python has, and so lies on the side of a cut that SQL puts it on.
_MOMENT = (
    "CASE WHEN isfinite({0}) THEN epoch_us({0}) WHEN {0} > DATE '1970-01-01' THEN epoch_us(DATE '9999-12-31') "
    "WHEN {0} IS NOT NULL THEN epoch_us(DATE '0001-01-01') END"
)
# By the start of a type's name: its kind of cell, and the SQL for it. Any other type is taken as text.
_CELLS: dict[tuple[str, ...], tuple[CellKind, str]] = {
    ("tinyint", "smallint", "integer", "bigint", "utinyint", "usmallint", "uinteger"): ("whole", "CAST({0} AS BIGINT)"),
    ("ubigint",): ("whole", "{0}"),
    ("float", "double", "decimal", "hugeint", "uhugeint"): _FLOAT,
    ("boolean",): ("boolean", "CAST({0} AS BIGINT)"),
    ("date",): ("date", _MOMENT),
    ("timestamp",): ("datetime", _MOMENT),
    ("time",): ("time", "epoch_us(CAST({0} AS TIME))"),
    ("interval",): ("float", "epoch({0})"),
    ("list", "array", "struct", "map", "union"): ("nested", "{0}"),
}


def _cell(kind: Any) -> tuple[CellKind, str]:
    if kind.id == "decimal" and not dict(kind.children)["scale"] and dict(kind.children)["precision"] <= 18:
        return "whole", "CAST({0} AS BIGINT)"
    return next(
        (cell for starts, cell in _CELLS.items() if kind.id.startswith(starts)), ("text", "CAST({0} AS VARCHAR)")
    )


def described(relation: Any) -> tuple[RawTable, list[CellKind]]:
    """A relation's head, and the kind of cell in each column."""
    return head_of(relation.columns, "the relation", "DuckDB"), [_cell(kind)[0] for kind in relation.types]


def seconds(relation: Any) -> dict[int, str]:
    """For each column of durations, the SQL that makes numbers of them."""
    return {j: _cell(kind)[1] for j, kind in enumerate(relation.types) if kind.id == "interval"}


def _typed(relation: duckdb.DuckDBPyRelation, head: RawTable, cells: Callable[[str], Query]) -> Stored:
    """A table with a relation's types. `cells` gets the SQL for some of its cells, over its columns by position."""
    kinds, spellings = zip(*map(_cell, relation.types), strict=True)
    declared: Any = {j: kind.children[0][1] for j, kind in enumerate(relation.types) if kind.id == "enum"}

    def read(positions: Sequence[int]) -> Query:
        return cells(", ".join(f"{spellings[j].format(f'#{j + 1}')} AS c{j}" for j in positions))

    return Stored(head, kinds, read, declared, relation)


def _read_parquet(paths: Sequence[Path], more: str = "") -> str:
    return f"read_parquet([{', '.join(_SQL.text(glob.escape(str(path.absolute()))) for path in paths)}]{more})"


def _from_relation(relation: duckdb.DuckDBPyRelation, scratch: Path) -> Stored:
    def cells(columns: str) -> Query:
        relation.select(columns).write_parquet(str(scratch))
        return Query(f"(SELECT *, file_row_number AS i FROM {_read_parquet([scratch], ', hive_partitioning = false')})")

    return _typed(relation, described(relation)[0], cells)


def _from_parquet(connection: Connection, paths: list[Path], source: str, many: bool) -> Stored:
    files = _read_parquet(paths, ", union_by_name = true" if many else ", hive_partitioning = false")
    relation = connection.sql(f"FROM {files}")
    head = head_of(relation.columns, source, "Parquet")
    numbered = (
        "row_number() OVER ()" if {"file_index", "file_row_number"} & set(map(str.lower, head.names)) else _FILE_ROW
    )
    return _typed(relation, head, lambda columns: Query(f"(SELECT {columns}, {numbered} AS i FROM {files})"))


def _from_database(connection: Connection, path: Path, wanted: str, source: str, alias: str) -> Stored:
    connection.execute(f"ATTACH {_SQL.text(str(path))} AS {alias} (READ_ONLY)")
    found = connection.execute(
        "SELECT table_schema, table_name FROM information_schema.tables WHERE table_catalog = ? ORDER BY ALL", [alias]
    ).fetchall()
    tables = {name if schema == "main" else f"{schema}.{name}": (schema, name) for schema, name in found}
    if not tables:
        raise Error(f"{path} has no tables.")
    if not wanted and len(tables) > 1:
        raise Error(
            f"{path} has the tables {listed(tables)}. Name one after a colon, as in {path}:{next(iter(tables))}."
        )
    if wanted and wanted not in tables:
        raise Error(f"No table named {quoted(wanted)} in {path}. {suggestion(wanted, tables)}")
    table = ".".join([alias, *map(_SQL.identifier, tables[wanted or next(iter(tables))])])
    relation = connection.sql(f"FROM {table}")
    head = head_of(relation.columns, source, "DuckDB")
    return _typed(relation, head, lambda columns: Query(f"(SELECT {columns}, row_number() OVER () AS i FROM {table})"))


def _top_of_csv(path: Path, options: ReadingOptions, needs: Needs) -> RawTable | None:
    """A file's first rows, as the in-memory reader finds them; None unless it is delimited UTF-8 with some rows."""
    file = TableFile(path, replace(options, skip_footer=0), needs)
    top = next(file.pieces(ROWS_TO_SURVEY))
    return top if top.row_numbers and (file.encoding or "").replace("_", "-").startswith(("utf-8", "utf8")) else None


def _layout(path: Path, top: RawTable) -> str:
    """How a file is packed and where its rows start. DuckDB would go by its name, and counts rows and not lines."""
    zipped = _magic(path)[:2] == b"\x1f\x8b"
    with (gzip.open if zipped else open)(path, "rt", encoding="utf-8-sig", errors="replace", newline="") as file:
        above = sum(1 for _ in csv.reader(islice(file, top.row_numbers[0] - 1), delimiter=top.separator))
    return f"compression = '{'gzip' if zipped else 'none'}', skip = {above}"


def _copy_csv(connection: Connection, path: Path, top: RawTable, options: ReadingOptions, copy: Path) -> Query:
    """Copy a file's rows as text, and select those that the in-memory reader would keep."""
    cells = [f"c{j}" for j in range(len(top.names))]
    repeats_header = " AND ".join(f"coalesce(c{j}, '') = {_SQL.text(name)}" for j, name in enumerate(top.header))
    read = (
        f"read_csv({_SQL.text(glob.escape(str(path.absolute())))}, columns = {dict.fromkeys(cells, 'VARCHAR')}, "
        f"delim = {_SQL.text(top.separator)}, {_layout(path, top)}, header = false, auto_detect = false, "
        "quote = '\"', escape = '\"', hive_partitioning = false)"
    )
    kept = f"trim(concat({', '.join(cells)})) <> '' AND NOT ({repeats_header or 'FALSE'})"
    try:
        connection.sql(f"FROM {read} WHERE {kept}").write_parquet(str(copy))
    except duckdb.InvalidInputException as error:
        cause = "; ".join([line for line in str(error).splitlines() if line and not line.startswith("Original")][:2])
        raise Error(
            f"DuckDB cannot read {top.source} ({cause}). It needs UTF-8 rows that are all as wide as the header, "
            "end the same way and are under 2 MB. Correct the file, or set engine='memory'."
        ) from None

    copied = _read_parquet([copy], ", hive_partitioning = false")
    ((n_rows,),) = connection.execute(f"SELECT count(*) FROM {copied}").fetchall()
    start = max(0, n_rows - ROWS_TO_SURVEY - (options.skip_footer or 0))
    tail = connection.execute(f"FROM {copied} WHERE file_row_number >= {start} ORDER BY file_row_number").fetchall()
    rows = [(top.row_numbers[0] + start + k, [cell or "" for cell in row]) for k, row in enumerate(tail)]
    (end,) = tables_from(iter([(1, top.names), *rows]), top.source, replace(options, header_row=1), Needs(), None)
    return Query(f"(SELECT *, file_row_number AS i FROM {copied} WHERE file_row_number < {start + end.n_rows})")


def _from_csv(
    connection: Connection, paths: list[Path], source: str, options: ReadingOptions, needs: Needs, scratch: Path
) -> Stored | None:
    tops = [_top_of_csv(path, options, needs) for path in paths]
    if (first := tops[0]) is None and len(paths) == 1:
        return None
    for path, top in zip(paths, tops, strict=True):
        if top is None or first is None:
            raise Error(f"{path} is not UTF-8 CSV with some rows, as each of {source} must be unless all are Parquet.")
        if top.names != first.names:
            raise Error(
                f"{path} has the columns {listed(top.names)}, and {paths[0]} has {listed(first.names)}. "
                "They must agree."
            )
    assert first

    def cells(positions: Sequence[int]) -> Query:
        parts, columns = [], ", ".join(f"c{j}" for j in positions)
        for k, (path, top) in enumerate(zip(paths, tops, strict=True)):
            assert top
            progress.report("reading", k / len(paths))
            copied = _copy_csv(connection, path, top, options, scratch.with_suffix(f".{k}"))
            parts.append(copied.select(f"{columns}, i + {k << 40} AS i").sql)
        return Query(f"({' UNION ALL '.join(parts)})")

    head = replace(first, n_rows=0, rows=(), row_numbers=(), source=source)
    return Stored(head, ["text"] * len(head.names), cells)


def _magic(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(12)
    except OSError as error:
        raise Error(f"Cannot read {path}: {error.strerror}.") from None


def stored(connection: Connection, scratch: Path, table: Any, options: ReadingOptions, needs: Needs) -> Stored | None:
    """A table that DuckDB can read for itself, with `scratch` as a name for its copies; None for any other."""
    if isinstance(table, duckdb.DuckDBPyRelation):
        return _from_relation(table, scratch)
    if not isinstance(table, str | Path):
        return None
    source, path = str(table), Path(table).expanduser()
    before, _, wanted = (str(path), "", "") if os.path.isfile(path) else str(path).rpartition(":")
    if os.path.isfile(before) and _magic(Path(before))[8:] == b"DUCK":
        return _from_database(connection, Path(before), wanted, source, scratch.name)
    many = not os.path.isfile(path)
    pattern = os.path.join(glob.escape(str(path)), "**", "*.parquet") if os.path.isdir(path) else str(path)
    paths = (
        [Path(name) for name in sorted(glob.glob(pattern, recursive=True)) if os.path.isfile(name)] if many else [path]
    )
    if not paths:
        if glob.has_magic(pattern):
            raise Error(f"No file matches {pattern}.")
        return None
    if _magic(paths[0])[:4] == b"PAR1":
        return _from_parquet(connection, paths, source, many)
    return _from_csv(connection, paths, source, options, needs, scratch)
