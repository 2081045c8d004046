"""What exports promise beyond agreeing with the tree: their options, their text, their limits and their refusals."""

import csv
import io
import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, date, datetime, timedelta, timezone
from xml.etree import ElementTree

import duckdb
import export_cases as cases
import export_runs as runs
import numpy as np
import pandas as pd
import pytest
import sqlglot
from export_runs import postgres  # noqa: F401
from helpers import nodes_of, quiet
from helpers import run as command
from spark_session import on_spark, spark  # noqa: F401

import penjing
from penjing.export.dialects import DIALECTS
from penjing.export.sql import Expressions

pytestmark = quiet
PMML = "{http://www.dmg.org/PMML-4_4}"


def stump(values, name="x", **options):
    return penjing.fit({name: values}, ["low", "high"], algorithm="cart", **options)


def predictions(found):
    return [row[-1] for row in found]


def test_a_small_tree_is_one_plain_case():
    assert stump([0.1, 0.7]).to_sql("bank.loans", "sqlite") == (
        "SELECT\n"
        "  *,\n"
        "  CASE\n"
        "    WHEN CAST(NULLIF(`x`, '') AS REAL) > 0.4 THEN 'high'\n"
        "    ELSE 'low'\n"
        "  END AS `prediction`\n"
        "FROM `bank`.`loans`\n"
    )


def test_the_select_keeps_the_tables_columns_and_adds_what_is_asked_for():
    with duckdb.connect() as connection:
        connection.execute("CREATE TABLE data AS SELECT 'r1' AS id, 0.7 AS x")
        found = connection.sql(stump([0.1, 0.7]).to_sql(leaf=True, proba=True))
        assert found.columns == ["id", "x", "prediction", "leaf", "probability_high", "probability_low"]
        assert found.fetchall()[0][2:] == ("high", 2, 1, 0)


def test_an_output_does_not_take_a_training_columns_name():
    assert 'AS "leaf_2"' in stump([1, 2], "Leaf").to_sql(leaf=True)


@pytest.mark.parametrize("missing", ["learned", "fractional"])
def test_the_bare_expression_works_anywhere_in_a_query(missing):
    tree, rows = cases.SPECIAL["costs"](missing)
    expected = [(tree.predict(rows).tolist().count("a"),)]
    for dialect, run in ("duckdb", runs.in_duckdb), ("sqlite", runs.in_sqlite):
        assert run(f"SELECT COUNT(*) FROM data WHERE {tree.to_sql(dialect=dialect, bare=True)} = 'a'", rows) == expected


def test_the_class_position_is_that_of_the_prediction():
    tree, rows = cases.SPECIAL["costs"]("fractional")
    found = runs.in_sqlite(f"SELECT {Expressions(tree._tree, 'sqlite').class_position} FROM data", rows)
    assert [tree.classes[k] for (k,) in found] == tree.predict(rows).tolist()


def test_a_tables_name_is_only_a_name():
    name = 'a.b"; DROP TABLE kept; --'
    with duckdb.connect() as connection:
        connection.sql("SELECT 0.7 AS x").to_table("kept")
        connection.register(name, pd.DataFrame({"x": [0.1]}))
        assert predictions(connection.execute(stump([0.1, 0.7]).to_sql([name])).fetchall()) == ["low"]
        assert connection.table("kept").shape == (1, 1)


def test_sqlite_reports_a_column_that_is_not_there():
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        runs.in_sqlite(stump([0.1, 0.7]).to_sql(dialect="sqlite"), {"y": [1.0]})


def test_sqlite_reads_an_imported_csv_files_numbers_as_numbers():
    query = stump([2, 16]).to_sql(dialect="sqlite")
    assert predictions(runs.in_sqlite(query, {"x": ["10", "9", ""]})) == ["high", "low", "low"]


def test_sqlite_reads_every_double_as_it_was_written():
    rng = np.random.default_rng(0)
    values = [*rng.random(5000).tolist(), *(rng.normal(size=2000) * 10.0 ** rng.integers(-320, 307, 2000)).tolist()]
    number = Expressions(stump([1, 2])._tree, "sqlite").dialect.number
    with closing(sqlite3.connect(":memory:")) as connection:
        assert [value for value in values if connection.execute(f"SELECT {number(value)}").fetchone() != (value,)] == []


def test_a_float32_column_is_compared_as_a_double():
    # As a float32, 0.4 is 0.4000000059.
    query = stump([0.1, 0.7]).to_sql()
    assert predictions(duckdb.sql(f"WITH data AS (SELECT 0.4::FLOAT AS x) {query}").fetchall()) == ["high"]


@pytest.mark.parametrize(("levels", "cells"), [(["007", "012"], [7, 12]), (["FALSE", "TRUE"], [False, True])])
def test_codes_match_a_column_that_the_database_has_typed(levels, cells):
    tree = stump(levels, categorical=["x"])
    for dialect, run in ("duckdb", runs.in_duckdb), ("sqlite", runs.in_sqlite):
        assert predictions(run(tree.to_sql(dialect=dialect), {"x": cells})) == ["low", "high"]
    assert [runs.module_of(tree)["predict"]({"x": cell}) for cell in cells] == ["low", "high"]


@pytest.mark.parametrize("levels", [("no", "Yes"), ("f", "t"), ("FALSE", "TRUE"), ("1", "2"), ("1.5", "2")])
def test_duckdb_agrees_on_a_csv_file_that_it_types_itself(levels, tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("x,y\n{},p\n{},q\n,r\n".format(*levels))
    query = penjing.fit(path, "y", algorithm="cart", categorical=["x"]).to_sql()
    assert predictions(duckdb.read_csv(path, header=True).query("data", query).fetchall()) == ["p", "q", "r"]


NOON = stump([datetime(2021, 5, 14, 11, tzinfo=UTC), datetime(2021, 5, 14, 13, tzinfo=UTC)])
ZONED = ["2021-05-14 20:00:00+08:00", "2021-05-14 07:00:00.000001-05:00"]
BOTH = f"WITH data AS (SELECT CAST('{ZONED[0]}' AS {{0}}) AS x UNION ALL SELECT CAST('{ZONED[1]}' AS {{0}})) "


def test_zoned_moments_are_compared_in_utc():
    with duckdb.connect() as connection:
        connection.execute("SET TimeZone = 'Asia/Tokyo'")
        found = connection.sql(BOTH.format("TIMESTAMPTZ") + NOON.to_sql()).select("prediction").fetchall()
    assert predictions(found) == ["low", "high"]
    assert predictions(runs.in_sqlite(NOON.to_sql(dialect="sqlite"), {"x": ZONED})) == ["low", "high"]
    assert [runs.module_of(NOON)["predict"]({"x": cell}) for cell in ZONED] == ["low", "high"]


@pytest.mark.outside
def test_postgres_ignores_the_sessions_zone(postgres):  # noqa: F811
    with postgres.transaction(force_rollback=True):
        postgres.execute("SET LOCAL TimeZone = 'Asia/Tokyo'")
        for kind, expected in ("TIMESTAMPTZ", ["low", "high"]), ("TIMESTAMP", ["high", "low"]):
            assert predictions(postgres.execute(BOTH.format(kind) + NOON.to_sql(dialect="postgres"))) == expected


@on_spark
def test_spark_ignores_the_sessions_zone(spark):  # noqa: F811
    session = spark.newSession()
    session.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    for kind, expected in ("TIMESTAMP_LTZ", ["low", "high"]), ("TIMESTAMP_NTZ", ["high", "low"]):
        assert predictions(session.sql(BOTH.format(kind) + NOON.to_sql(dialect="spark")).collect()) == expected


@on_spark
def test_spark_does_not_fill_in_variables_in_levels(spark):  # noqa: F811
    levels = ["${spark.app.name}", "\\${spark.app.name}"]
    tree = penjing.fit({"x": levels}, levels, algorithm="cart")
    assert predictions(runs.in_spark(spark, tree.to_sql(dialect="spark"), {"x": levels})) == levels


@pytest.mark.parametrize("dialect", DIALECTS)
def test_sqlglot_reads_back_every_dialect(dialect):
    pools = {"x": [1.0, 2.0], "city's": ["it's", "b"], "day": [date(2020, 1, 1), date(2021, 1, 1)]}
    tree = penjing.fit(
        {name: [*pool, None] for name, pool in pools.items()},
        list("abb"),
        algorithm="rpart",
        cp=0,
        min_samples_split=2,
        min_samples_leaf=1,
    )
    for exported in tree, stump([1, 2], missing="fractional"):
        (query,) = sqlglot.parse(exported.to_sql(dialect=dialect, leaf=True), read=dialect)
        assert query.named_selects == ["*", "prediction", "leaf"]


@pytest.mark.parametrize(("depth", "missing"), [(5000, "learned"), (1200, "fractional")])
def test_a_deep_chain_exports_and_runs(depth, missing):
    tree, rows = cases.chain(depth, missing)
    runs.check_python(tree, rows)
    runs.check_onnx(tree, rows)
    assert predictions(runs.in_sqlite(tree.to_sql(dialect="sqlite"), rows)) == tree.predict(rows).tolist()
    ids = {node.get("id") for node in ElementTree.fromstring(tree.to_pmml()).iter(f"{PMML}Node")}
    assert ids >= {str(node.id) for node in nodes_of(tree)}


@pytest.mark.parametrize(
    ("export", "message"),
    [
        (lambda: stump([1, 2]).to_sql(dialect="postgress"), "Did you mean 'postgres'"),
        (lambda: stump([1, 2]).to_sql(table="a..b"), "table must be a name"),
        (lambda: stump([1, 2]).to_sql(table=None), "table must be a name"),
        (lambda: stump([1, 2]).to_sql(table="a\0b"), "table must be a name"),
        (lambda: stump([1, 2]).to_sql(leaf="no"), "leaf must be True or False"),
        (lambda: stump([1, 2]).to_sql(bare=True, leaf=True), "one value"),
        (lambda: penjing.fit({"x": [1, 2]}, [0.5, 1.5], algorithm="cart").to_sql(proba=True), "no class probabilities"),
        (lambda: stump(["a\0b", "c"]).to_sql(), r"SQL cannot hold the character '\\x00'"),
        (lambda: stump(["a\x07", "c"]).to_pmml(), r"XML cannot hold the character '\\x07'"),
        (lambda: stump(["a\ud800", "c"]).to_onnx(), "ONNX cannot hold the character"),
        (lambda: stump([1, 2], "${x}").to_sql(dialect="spark"), "for a variable"),
        (lambda: penjing.fit({"a": [1, 2], "A": [1, 1]}, ["p", "q"], algorithm="cart").to_sql(), "'a' and 'A' apart"),
        (lambda: stump(["École", "b"], ignore_case=True).to_sql(dialect="sqlite"), "cannot ignore the case"),
        (lambda: stump(["Straße", "b"], ignore_case=True).to_pmml(), "cannot ignore the case"),
        (lambda: stump([2**60, 2**60 + 1], categorical=["x"]).to_onnx(), "Make the column text"),
        (lambda: stump([2**60, 2**60 + 1], categorical=["x"]).to_pmml(), "Make the column text"),
        (lambda: cases.chain(1200, "fractional")[0].to_sql(leaf=True), "Leave out `leaf`"),
    ],
)
def test_what_cannot_be_exact_is_refused_with_the_reason(export, message):
    with pytest.raises(penjing.Error, match=message):
        export()


def test_the_python_module_runs_with_no_packages(tmp_path):
    (tmp_path / "model.py").write_text(stump(["低", "高"]).to_python(), encoding="utf-8")
    code = "import sys; sys.path.insert(0, '.'); import model; print(model.predict({'x': '\\u9ad8'}), model.CLASSES)"
    done = subprocess.run([sys.executable, "-I", "-S", "-c", code], cwd=tmp_path, capture_output=True, check=True)
    assert done.stdout.decode().strip() == "high ['high', 'low']"


def test_the_python_module_takes_rows_from_csv_and_pandas(tmp_path):
    text = "x,day,city,y\n1,2020-01-01,Oslo,a\nNA,2020-01-05,Oslo,b\n3,,Lima,c\n3,2020-01-09,,d\n1,2020-01-09,Oslo,e\n"
    (tmp_path / "rows.csv").write_text(text)
    predict = runs.module_of(penjing.fit(tmp_path / "rows.csv", "y", algorithm="cart"))["predict"]
    frame = pd.read_csv(io.StringIO(text), parse_dates=["day"]).convert_dtypes()
    assert [predict(row) for row in csv.DictReader(io.StringIO(text))] == list("abcde")
    assert [predict(row) for _, row in frame.iterrows()] == list("abcde")


def test_the_python_module_keeps_any_label():
    labels = [datetime(2020, 1, 1, hour, tzinfo=timezone(timedelta(hours=8))) for hour in (1, 2)]
    tree = penjing.fit({"x": ["a\0", "\ud800"]}, labels, algorithm="cart", task="classification")
    assert [runs.module_of(tree)["predict"]({"x": cell}) for cell in ("a\0", "\ud800")] == labels


def test_the_onnx_model_describes_its_inputs():
    session = runs.session_of(cases.SPECIAL["costs"]("learned")[0])
    assert [(port.name, port.type) for port in session.get_inputs()] == [
        ("x", "tensor(double)"),
        ("city", "tensor(string)"),
    ]
    assert [port.name for port in session.get_outputs()] == ["prediction", "leaf", "probabilities"]
    metadata = session.get_modelmeta().custom_metadata_map
    assert (metadata["missing_number"], json.loads(metadata["classes"])) == ("NaN", ["a", "b", "c"])
    assert "empty string" in metadata["missing_text"]


@pytest.mark.parametrize("missing", ["learned", "fractional"])
def test_onnx_takes_no_rows_or_one_blank_row(missing):
    tree, _ = cases.SPECIAL["costs"](missing)
    runs.check_onnx(tree, {"x": [None], "city": [None]})
    found = runs.session_of(tree).run(None, {"x": np.zeros(0), "city": np.zeros(0, object)})
    assert [array.shape for array in found] == [(0,), (0,), (0, 3)]


def test_the_pmml_document_has_the_trees_nodes():
    model = ElementTree.fromstring(stump([0.1, 0.7]).to_pmml()).find(f"{PMML}TreeModel")
    assert model.get("missingValueStrategy") == "none"
    nodes = [(node.get("id"), node.get("score"), node.get("recordCount")) for node in model.iter(f"{PMML}Node")]
    assert nodes == [("0", "high", "2"), ("1", "low", "1"), ("2", "high", "1")]


def test_a_forced_split_is_marked():
    plain = stump([0.1, 0.7])
    forced = penjing.DecisionTree(plain._tree.noting(forced=frozenset({0})))
    for export in "to_sql", "to_python", "to_pmml", "to_onnx":
        assert "person" in str(getattr(forced, export)())
        assert "person" not in str(getattr(plain, export)())


def test_the_command_writes_sql_for_a_table_that_is_only_a_name(tmp_path):
    stump([1, 2]).save(tmp_path / "m.json")
    # One is a built-in table, one is nearly so, and one is the output's own name.
    for table in ("penguins", "penguin", "t.sql"):
        flags = "--table", table, "--dialect", "sqlite", "--leaf", "--proba"
        assert command("export", "m.json", "-o", "t.sql", *flags, cwd=tmp_path).stderr == ""
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.executescript(f"ATTACH ':memory:' AS t; CREATE TABLE {table} AS SELECT 2 AS x")
            assert connection.execute((tmp_path / "t.sql").read_text()).fetchall() == [(2, "high", 2, 1, 0)]
    command("export", "m.json", "-o", "t.sql", "--bare", cwd=tmp_path)
    assert duckdb.sql(f"SELECT {(tmp_path / 't.sql').read_text()} FROM (SELECT 1 AS x)").fetchall() == [("low",)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("t.sql --set x=1", "A .sql file has no option --set. It takes --table, --dialect, --leaf, --proba, --bare."),
        ("t.py --table penguin", "A .py file has no option --table. Leave it out."),
        ("t.html --table penguin", "Did you mean 'penguins'?"),
    ],
)
def test_the_command_refuses_a_flag_in_its_own_words(arguments, message, tmp_path):
    stump([1, 2]).save(tmp_path / "m.json")
    assert message in command("export", "m.json", "-o", *arguments.split(), cwd=tmp_path).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["m.json"]
