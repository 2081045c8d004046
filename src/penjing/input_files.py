"""Work out which files a table's name stands for.

A name may be a file, a glob, a folder of Parquet files, or a DuckDB database with an optional `:table`.
"""

import glob
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_DATABASE_SIGNATURE = b"DUCK"
_SIGNATURE_OFFSET = 8
# In a view's SQL, text such as '/', '*' or '.*' is a separator or a pattern for cells, and not a folder or a glob.
_PUNCTUATION = re.compile(r"[/\\.~]*|\.?[*?]")


@dataclass(frozen=True)
class InputFiles:
    """The existing files that a name stands for, in the order in which they are read.

    `pattern` is the glob that found them, or None if the name is a single file. `database_table` is None unless that
    file is a database; it is then the text after the colon, which is empty if the name has none.
    """

    paths: list[Path]
    pattern: str | None = None
    database_table: str | None = None


def _is_database(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            file.seek(_SIGNATURE_OFFSET)
            return file.read(len(_DATABASE_SIGNATURE)) == _DATABASE_SIGNATURE
    except OSError:
        return False  # The reader reports why the file cannot be read.


def _expanded(name: str | os.PathLike[str]) -> str:
    return str(Path(os.path.expanduser(name)))


def database_named(name: str | os.PathLike[str]) -> InputFiles | None:
    """Resolve a name if it stands for a DuckDB database or for a table in one. It never searches a folder."""
    path = _expanded(name)
    database, _, table = (path, "", "") if os.path.isfile(path) else path.rpartition(":")
    return InputFiles([Path(database)], database_table=table) if _is_database(database) else None


def input_files(name: str | os.PathLike[str]) -> InputFiles:
    """Resolve a name. A file that has exactly this name wins, even if the name has a colon or a wildcard."""
    if database := database_named(name):
        return database
    path = _expanded(name)
    if os.path.isfile(path):
        return InputFiles([Path(path)])
    pattern = os.path.join(glob.escape(path), "**", "*.parquet") if os.path.isdir(path) else path
    matches = sorted(glob.glob(pattern, recursive=True))
    return InputFiles([Path(match) for match in matches if os.path.isfile(match)], pattern)


def _files_named(connection: Any, views: set[str]) -> Iterator[Path]:
    """The files and globs that are written out in the SQL of some views, or of the views and macros that they use."""
    import sqlglot

    unvisited = connection.sql(
        "SELECT lower(view_name), sql FROM duckdb_views() WHERE NOT internal UNION ALL "
        "SELECT lower(function_name), macro_definition FROM duckdb_functions() WHERE NOT internal"
    ).fetchall()
    used = set(views)
    while reached := [entry for entry in unvisited if entry[0] in used]:
        unvisited = [entry for entry in unvisited if entry not in reached]
        sql = "\n".join(definition or "" for _, definition in reached)
        tokens = sqlglot.tokenize(sql, read="duckdb")
        used |= {token.text.lower() for token in tokens}
        quoted = {token.text for token in tokens if token.token_type.name in ("STRING", "IDENTIFIER")}
        # DuckDB also reads `FROM loans.csv`, which it stores as `loans."csv"`.
        dotted = set(re.findall(r"\w+(?:\.\w+)+", sql.replace('"', "")))
        for text in quoted | dotted:
            if not _PUNCTUATION.fullmatch(text):
                yield from input_files(text).paths


def _files_opened(connection: Any, schema: str, view: str) -> list[Path]:
    """The files that DuckDB opens to plan a query on a view. This finds a computed name, but not all of a glob."""
    from sqlglot import exp

    connection.execute("CALL enable_logging('FileSystem')")
    connection.execute(f"EXPLAIN FROM {exp.table_(view, db=schema, quoted=True).sql('duckdb')}")
    opened = connection.sql("SELECT DISTINCT path FROM duckdb_logs_parsed('FileSystem')").fetchall()
    return [Path(path) for (path,) in opened]


def files_behind_view(database: Path, name: str) -> Iterator[Path]:
    """The files that a database's view reads, as far as that can be told without running it.

    `name` is as in `InputFiles.database_table`. A table has no such files.
    """
    import duckdb

    try:
        with duckdb.connect(database, read_only=True, config={"autoinstall_known_extensions": False}) as connection:
            views = connection.sql("SELECT schema_name, view_name FROM duckdb_views() WHERE NOT internal").fetchall()
            # The name may follow a schema's name, or be left out if the database has only one table or view.
            named = [(schema, view) for schema, view in views if name in ("", view, f"{schema}.{view}")]
            yield from _files_named(connection, {view.lower() for _, view in named})
            for schema, view in named:
                yield from _files_opened(connection, schema, view)
    except duckdb.Error:
        return  # The reader reports why the database or the view cannot be opened.
