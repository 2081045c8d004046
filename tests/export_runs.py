"""Run an export as its user would, and compare what comes back with the tree's own answers."""

import os
import sqlite3
from contextlib import closing
from datetime import date, datetime, time

import duckdb
import numpy as np
import pyarrow as pa
import pytest

TYPES = {
    float: "double precision",
    int: "bigint",
    bool: "boolean",
    str: "text",
    date: "date",
    datetime: "timestamp",
    time: "time",
}


def type_of(cells):
    return next((type(cell) for cell in cells if cell is not None), str)


def assert_agrees(tree, rows, answers, as_stored=lambda label: label):
    """Each of `answers` is a row's prediction, leaf and probabilities."""
    predictions, leaves, *probabilities = map(list, zip(*answers, strict=True))
    assert leaves == tree.apply(rows).tolist()
    expected = tree.predict(rows)
    if tree.classes is None:
        found, wanted = np.array(predictions)[:, None], expected[:, None]
    else:
        assert predictions == [as_stored(label) for label in expected.tolist()]
        found, wanted = np.array(probabilities).T, tree.predict_proba(rows)
    # Only a fractional row's sum may differ, by the order of its terms.
    of_leaves = tree._tree.outputs[[tree._places[leaf] for leaf in leaves]]
    whole = (wanted == of_leaves).all(axis=1) & (tree._tree.splits.chosen["missing"] >= 0).all()
    np.testing.assert_array_equal(found[whole], wanted[whole])
    np.testing.assert_allclose(found, wanted, rtol=1e-12, atol=1e-15 * np.abs(wanted).max() * (tree.classes is None))


def _quote(name):
    return '"' + name.replace('"', '""') + '"'


def _declared(rows):
    return ", ".join(f"{_quote(name)} {TYPES[type_of(cells)]}" for name, cells in rows.items())


def _arrow(rows):
    return pa.table(
        {
            name: pa.array(cells, None if any(c is not None for c in cells) else pa.string())
            for name, cells in rows.items()
        }
    )


def iso(cell):
    return str(cell) if isinstance(cell, date | time) else cell


def in_duckdb(query, rows):
    with duckdb.connect(config={"threads": 1}) as connection:
        return connection.register("data", _arrow(rows)).execute(query).fetchall()


def in_sqlite(query, rows):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"CREATE TABLE data ({_declared(rows)})")
        cells = zip(*(map(iso, cells) for cells in rows.values()), strict=True)
        connection.executemany(f"INSERT INTO data VALUES ({', '.join('?' * len(rows))})", cells)
        return connection.execute(query).fetchall()


@pytest.fixture(scope="session")
def postgres():
    if not (address := os.environ.get("PENJING_POSTGRES")):
        pytest.skip("PENJING_POSTGRES names no database; `.ci/postgres start` prints a value for it")
    with pytest.importorskip("psycopg").connect(address, autocommit=True) as connection:
        yield connection


def in_postgres(connection, query, rows):
    with connection.transaction(force_rollback=True), connection.cursor() as cursor:
        cursor.execute(f"SET LOCAL jit = off; CREATE TEMPORARY TABLE data ({_declared(rows)})")
        with cursor.copy("COPY data FROM STDIN") as copy:
            for row in zip(*rows.values(), strict=True):
                copy.write_row(row)
        return cursor.execute(query).fetchall()


def in_spark(session, query, rows):
    # Spark has no type for a time of day.
    rows = {name: list(map(iso, cells)) if type_of(cells) is time else cells for name, cells in rows.items()}
    session.createDataFrame(_arrow(rows)).createOrReplaceTempView("data")
    return list(zip(*(column.to_pylist() for column in session.sql(query).toArrow().columns), strict=True))


def check_sql(run, dialect, tree, rows):
    found = run(tree.to_sql(dialect=dialect, leaf=True, proba=tree.classes is not None), rows)
    assert_agrees(tree, rows, [row[len(rows) :] for row in found], iso if dialect == "sqlite" else lambda label: label)
