"""Run an export as its user would, and compare what comes back with the tree's own answers."""

import json
import math
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from datetime import date, datetime, time, timedelta
from functools import partial

import duckdb
import numpy as np
import onnx
import onnxruntime
import pyarrow as pa
import pytest
from export_cases import dicts_of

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


def predictions(found):
    """The last column of a query's rows."""
    return [row[-1] for row in found]


def assert_agrees(tree, rows, answers, as_stored=lambda label: label):
    """Each of `answers` is a row's prediction, leaf and probabilities, and then its label if the tree has labels."""
    predicted, leaves, *probabilities = map(list, zip(*answers, strict=True))
    if tree.labels:
        assert [label or None for label in probabilities.pop()] == tree.predict_label(rows).tolist()
    assert leaves == tree.apply(rows).tolist()
    expected = tree.predict(rows)
    if tree.classes is None:
        found, wanted = np.array(predicted)[:, None], expected[:, None]
    else:
        assert predicted == [as_stored(label) for label in expected.tolist()]
        found, wanted = np.array(probabilities).T, tree.predict_proba(rows)
    if (tree._tree.splits.chosen["missing"] >= 0).all():
        np.testing.assert_array_equal(found, wanted)
    else:
        # A fractional row's sum depends on the order of its terms, which for a mean may cancel.
        slack = 1e-15 * np.abs(wanted).max() if tree.classes is None else 0
        np.testing.assert_allclose(found, wanted, rtol=1e-12, atol=slack)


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


def in_sqlite(query, rows, declared=None):
    """Run a query on the rows. `declared` gives the table's columns, which by default have the cells' types."""
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"CREATE TABLE data ({declared or _declared(rows)})")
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


@pytest.fixture(scope="session")
def mariadb_server():
    if not (socket := os.environ.get("PENJING_MARIADB")):
        pytest.skip("PENJING_MARIADB names no server; `.ci/mariadb start` prints a value for it")
    connect = partial(pytest.importorskip("pymysql").connect, unix_socket=socket, user="root", autocommit=True)
    with connect() as connection, connection.cursor() as cursor:
        cursor.execute("CREATE DATABASE IF NOT EXISTS penjing CHARACTER SET utf8mb4")
    return partial(connect, database="penjing")


@pytest.fixture
def mariadb(mariadb_server):
    """A cursor on a connection of its own, so that a test may change the session's settings."""
    with mariadb_server() as connection, connection.cursor() as cursor:
        yield cursor


def _backquoted(name):
    return "`" + name.replace("`", "``") + "`"


def in_mariadb(cursor, query, rows, declared=None):
    """Run a query on the rows. `declared` gives the table's columns, which by default have the cells' types."""
    types = TYPES | {datetime: "datetime(6)", time: "time(6)"}
    declared = declared or ", ".join(f"{_backquoted(name)} {types[type_of(cells)]}" for name, cells in rows.items())
    cursor.execute("DROP TEMPORARY TABLE IF EXISTS data")
    cursor.execute(f"CREATE TEMPORARY TABLE data ({declared})")
    cursor.executemany(
        f"INSERT INTO data VALUES ({', '.join(['%s'] * len(rows))})", list(zip(*rows.values(), strict=True))
    )
    cursor.execute(query)
    return cursor.fetchall()


def only_finite(rows):
    """The rows as MariaDB can hold them, with no NaN and no infinities."""
    largest = {math.inf: sys.float_info.max, -math.inf: -sys.float_info.max}
    return {name: [largest.get(cell, cell) if cell == cell else None for cell in rows[name]] for name in rows}


def check_mariadb(cursor, tree, rows):
    check_sql(partial(in_mariadb, cursor), "mariadb", tree, only_finite(rows))


@pytest.fixture(scope="session")
def clickhouse():
    pytest.importorskip("chdb")
    from chdb.session import Session

    with Session() as session:
        # One thread keeps the rows in order. The other settings raise the limits on a query's size.
        session.query(
            "SET max_threads = 1, max_query_size = 100000000, max_ast_elements = 10000000, "
            "max_expanded_ast_elements = 10000000"
        )
        yield session


def in_clickhouse(session, query, rows, declared=None):
    """Run a query on the rows. `declared` gives the table's columns, which by default are Nullable."""
    types = {float: "Float64", int: "Int64", bool: "Bool", date: "Date32", datetime: "DateTime64(6, 'UTC')"}
    columns = (f"{_backquoted(name)} Nullable({types.get(type_of(cells), 'String')})" for name, cells in rows.items())
    declared = declared or ", ".join(columns).replace("\\", "\\\\")
    values = ", ".join(f"({', '.join(map(_clickhouse_literal, row))})" for row in zip(*rows.values(), strict=True))
    session.query(f"CREATE OR REPLACE TABLE data ({declared}) ENGINE = Memory")
    session.query(f"INSERT INTO data VALUES {values}")
    found = pa.ipc.open_file(session.query(query, "Arrow").bytes()).read_all()
    return list(zip(*(column.to_pylist() for column in found.columns), strict=True))


def _clickhouse_literal(cell):
    if isinstance(cell, str | date | time):
        return "'" + "".join(f"\\x{byte:02x}" for byte in str(cell).encode()) + "'"
    return "NULL" if cell is None else repr(cell)


def check_sql(run, dialect, tree, rows):
    found = run(tree.to_sql(dialect=dialect, leaf=True, proba=tree.classes is not None), rows)
    assert_agrees(tree, rows, [row[len(rows) :] for row in found], iso if dialect == "sqlite" else lambda label: label)


def module_of(tree):
    module = {}
    exec(compile(tree.to_python().encode(), "exported.py", "exec"), module)
    return module


def check_python(tree, rows):
    module = module_of(tree)
    proba = module.get("predict_proba", lambda row: [])
    label = [module["predict_label"]] if tree.labels else []
    answers = [
        (module["predict"](row), module["apply"](row), *proba(row), *(f(row) for f in label)) for row in dicts_of(rows)
    ]
    assert_agrees(tree, rows, answers)


def as_double(cell):
    """A cell in the units that docs/how-to/export.md gives for ONNX and PMML."""
    if isinstance(cell, time):
        cell = datetime.combine(date(1970, 1, 1), cell)
    if isinstance(cell, datetime):
        return float((cell - datetime(1970, 1, 1)) // timedelta(microseconds=1))
    return float((cell - date(1970, 1, 1)).days if isinstance(cell, date) else "nan" if cell is None else cell)


def session_of(tree):
    model = tree.to_onnx()
    onnx.checker.check_model(model, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def check_onnx(tree, rows):
    session = session_of(tree)
    feed = {
        port.name: np.array([cell or "" for cell in rows[port.name]], object)
        if port.type == "tensor(string)"
        else np.array(list(map(as_double, rows[port.name])))
        for port in session.get_inputs()
    }
    columns = [column for output in session.run(None, feed) for column in np.atleast_2d(output.T).tolist()]
    assert_agrees(tree, rows, zip(*columns, strict=True), iso)


@pytest.fixture(scope="session")
def pypmml():
    library = pytest.importorskip("pypmml")
    if not shutil.which("java"):
        pytest.skip("the PMML evaluator needs Java, which is not installed")
    # py4j listens on loopback only.
    library.PMMLContext.getOrCreate(gateway="py4j", java_opts=["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"])
    yield library
    library.PMMLContext.shutdown()


def _for_json(cell):
    if isinstance(cell, date | time):
        return as_double(cell)
    # JSON has no infinity or NaN, and the evaluator reads numbers from text.
    return json.dumps(cell) if isinstance(cell, float) and not math.isfinite(cell) else cell


def check_pmml(library, tree, rows):
    model = library.Model.fromString(tree.to_pmml())
    # A missing cell is left out, because the evaluator reads JSON's null as false in a boolean column.
    records = [{name: _for_json(cell) for name, cell in row.items() if cell is not None} for row in dicts_of(rows)]
    names = model.outputNames
    found = ([record[name] for name in names] for record in json.loads(model.predict(json.dumps(records))))
    assert_agrees(tree, rows, [(prediction, int(leaf), *rest) for prediction, leaf, *rest in found], iso)
