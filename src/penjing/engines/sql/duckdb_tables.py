"""Open the tables that DuckDB reads in place: relations, Parquet and CSV files, and tables in a database file.

A user's own connection and database are only ever read. The rows of a relation or a view are first copied to Parquet in
the scratch folder, so that a costly query runs only once.
"""

import glob
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import duckdb

from penjing.engines.sql.backend import Query, StoredKind, StoredTable, TableDescription, empty_table
from penjing.engines.sql.duckdb_csv import open_csv
from penjing.engines.sql.duckdb_files import DUCKDB_SQL, FILE_ROW_BITS, has_signature, parquet_scan
from penjing.errors import Error, listed, quoted, suggestion
from penjing.input_files import input_files
from penjing.messages import tr
from penjing.options import ReadingOptions
from penjing.readers.header import ExpectedColumns
from penjing.readers.raw import RawTable

Connection = duckdb.DuckDBPyConnection

_AS_BIGINT = "CAST({0} AS BIGINT)"
_AS_DOUBLE = "CASE WHEN NOT isnan(CAST({0} AS DOUBLE)) THEN CAST({0} AS DOUBLE) END"
# An infinite date becomes the first or last day that Python has, so it lies on the same side of any cut as in SQL.
_AS_MICROSECONDS = (
    "CASE WHEN isfinite({0}) THEN epoch_us({0}) WHEN {0} > DATE '1970-01-01' THEN epoch_us(DATE '9999-12-31') "
    "WHEN {0} IS NOT NULL THEN epoch_us(DATE '0001-01-01') END"
)
# The column at a position, counting from 1. DuckDB 2.0 moves a cast of a bare column into a CSV file's reader, which
# then parses the text as the new type: 'true' is no BIGINT, and a DECIMAL is not rounded. `coalesce` prevents that.
_COLUMN = "coalesce(#{0}, NULL)"
# By the start of a type's name: its stored kind, and the SQL that converts the column `{0}` to that kind.
_CONVERSIONS: dict[tuple[str, ...], tuple[StoredKind, str]] = {
    ("tinyint", "smallint", "integer", "bigint", "utinyint", "usmallint", "uinteger"): ("whole", _AS_BIGINT),
    ("ubigint",): ("whole", "{0}"),
    ("float", "double", "decimal", "hugeint", "uhugeint"): ("float", _AS_DOUBLE),
    ("boolean",): ("boolean", _AS_BIGINT),
    ("date",): ("date", _AS_MICROSECONDS),
    ("timestamp",): ("datetime", _AS_MICROSECONDS),
    ("time",): ("time", "epoch_us(CAST({0} AS TIME))"),
    ("interval",): ("float", "epoch({0})"),
    ("list", "array", "struct", "map", "union"): ("nested", "{0}"),
}


def _conversion(column_type: Any) -> tuple[StoredKind, str]:
    """A type's stored kind, and the SQL that converts to it. An unknown type is taken as text."""
    if column_type.id == "decimal":
        digits = dict(column_type.children)
        if digits["scale"] == 0 and digits["precision"] <= 18:
            return "whole", _AS_BIGINT
    for prefixes, conversion in _CONVERSIONS.items():
        if column_type.id.startswith(prefixes):
            return conversion
    return "text", "CAST({0} AS VARCHAR)"


def describe_relation(relation: duckdb.DuckDBPyRelation) -> TableDescription:
    """The names and kinds of a relation's columns."""
    types = relation.types
    return TableDescription(
        head=empty_table(relation.columns, tr("the relation"), "DuckDB"),
        kinds=[_conversion(column_type)[0] for column_type in types],
        durations={j: _conversion(types[j])[1] for j in range(len(types)) if types[j].id == "interval"},
    )


def _typed_table(relation: duckdb.DuckDBPyRelation, head: RawTable, select: Callable[[str], Query]) -> StoredTable:
    """A table with a relation's types. `select` gives raw rows from a list of expressions over `#1`, `#2` and so on."""
    types: list[Any] = relation.types
    kinds, conversions = zip(*map(_conversion, types), strict=True)
    enum_levels = {j: column_type.children[0][1] for j, column_type in enumerate(types) if column_type.id == "enum"}

    def raw_rows(positions: Sequence[int]) -> Query:
        return select(", ".join(f"{conversions[j].format(_COLUMN.format(j + 1))} AS c{j}" for j in positions))

    return StoredTable(head, kinds, raw_rows, enum_levels, relation)


def _copied(rows: duckdb.DuckDBPyRelation, scratch: Path) -> Query:
    """Bring rows from another connection by way of a Parquet file, and number them."""
    rows.write_parquet(str(scratch))
    return Query(f"(SELECT *, file_row_number AS i FROM {parquet_scan([scratch])})")


def _open_relation(relation: duckdb.DuckDBPyRelation, scratch: Path) -> StoredTable:
    head = describe_relation(relation).head
    return _typed_table(relation, head, lambda columns: _copied(relation.select(columns), scratch))


def _open_parquet(connection: Connection, paths: list[Path], source: str, *, is_dataset: bool) -> StoredTable:
    scan = parquet_scan(paths, is_dataset=is_dataset)
    relation = connection.sql(f"FROM {scan}")
    head = empty_table(relation.columns, source, "Parquet")
    row_number = f"CAST(file_index AS BIGINT) * {1 << FILE_ROW_BITS} + file_row_number"
    if {"file_index", "file_row_number"} & {name.lower() for name in head.names}:
        row_number = "row_number() OVER ()"  # The user's columns hide DuckDB's virtual ones.
    return _typed_table(relation, head, lambda columns: Query(f"(SELECT {columns}, {row_number} AS i FROM {scan})"))


def _open_database(connection: Connection, path: Path, wanted: str, source: str, scratch: Path) -> StoredTable:
    """Open the table or view named `wanted` in a database file. The name may be empty if there is only one."""
    alias = scratch.name
    connection.execute(f"ATTACH {DUCKDB_SQL.text(str(path))} AS {alias} (READ_ONLY)")
    found = connection.execute(
        "SELECT table_schema, table_name, table_type FROM information_schema.tables WHERE table_catalog = ? "
        "ORDER BY ALL",
        [alias],
    ).fetchall()
    tables = {name if schema == "main" else f"{schema}.{name}": (schema, name, kind) for schema, name, kind in found}
    if not tables:
        raise Error(tr("{path} has no tables.", path=str(path)))
    first = next(iter(tables))
    if not wanted and len(tables) > 1:
        raise Error(
            tr(
                "{path} has the tables {tables}. Name one after a colon, as in {path}:{first}.",
                path=str(path),
                tables=listed(tables),
                first=first,
            )
        )
    if wanted and wanted not in tables:
        hint = suggestion(wanted, tables)
        raise Error(tr("No table named {name} in {path}. {hint}", name=quoted(wanted), path=str(path), hint=hint))
    *place, kind = tables[wanted or first]
    table = ".".join([alias, *map(DUCKDB_SQL.identifier, place)])
    if kind == "VIEW":
        # The names in a view's query are sure to be found only while its database is the current one.
        connection = connection.cursor()
        connection.execute(f"USE {alias}; SET enable_progress_bar = false")
    relation = connection.sql(f"FROM {table}")

    def select(columns: str) -> Query:
        if kind == "VIEW":
            return _copied(connection.sql(f"SELECT {columns} FROM {table}"), scratch)
        return Query(f"(SELECT {columns}, row_number() OVER () AS i FROM {table})")

    return _typed_table(relation, empty_table(relation.columns, source, "DuckDB"), select)


def open_table(
    connection: Connection, scratch: Path, table: Any, options: ReadingOptions, expected: ExpectedColumns
) -> StoredTable | None:
    """Open a table, or return None if DuckDB cannot read it in place. Any copies of it are named after `scratch`."""
    if isinstance(table, duckdb.DuckDBPyRelation):
        return _open_relation(table, scratch)
    if not isinstance(table, str | Path):
        return None
    source, files = str(table), input_files(table)
    if files.database_table is not None:
        return _open_database(connection, files.paths[0], files.database_table, source, scratch)
    if not files.paths:
        if files.pattern and glob.has_magic(files.pattern):
            raise Error(tr("No file matches {pattern}.", pattern=files.pattern))
        return None  # The in-memory reader says that the file does not exist.
    if has_signature(files.paths[0], b"PAR1"):
        return _open_parquet(connection, files.paths, source, is_dataset=files.pattern is not None)
    return open_csv(files.paths, source, options, expected, scratch)
