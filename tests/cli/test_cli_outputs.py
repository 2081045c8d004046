"""No command writes over a file that it reads."""

import os
import subprocess
import sys

import duckdb
import pytest
from helpers import run

import penjing

TEXT = "x,y\n" + "".join(f"{x * x},{'ab'[x > 5]}\n" for x in range(12))
DUCKDB = ["--engine", "duckdb"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A model, and one table under every kind of name. The suffixes are those that commands accept for outputs."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("t.csv", "u.csv", "t.html"):
        (tmp_path / name).write_text(TEXT)
    os.symlink("t.csv", "symbolic.csv")
    os.link("t.csv", "hard.csv")
    os.makedirs("parts/deep")
    with duckdb.connect("bank.duckdb") as connection:
        connection.execute("CREATE TABLE t AS FROM 't.csv'")
        connection.execute("COPY t TO 'parts/deep/a.parquet'")
    penjing.fit("t.csv", "y", algorithm="cart").save("m.json")
    os.link("m.json", "m.sql")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_refused(folder, *arguments):
    before = contents(folder)
    result = run(*arguments)
    assert (result.returncode, result.stdout) == (1, "")
    assert "is also an input" in result.stderr
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("data", "output"),
    [
        ("t.csv", "./t.csv"),
        ("~/t.csv", "t.csv"),
        ("t.csv", "~/t.csv"),
        ("t.csv", "symbolic.csv"),
        ("symbolic.csv", "t.csv"),
        ("t.csv", "hard.csv"),
        ("bank.duckdb", "bank.duckdb"),
        ("bank.duckdb:t", "bank.duckdb"),
        ("~/bank.duckdb:t", "bank.duckdb"),
        ("[tu].csv", "u.csv"),
        ("~/*.csv", "u.csv"),
        ("parts/**/*.parquet", "parts/deep/a.parquet"),
        ("parts", "parts/deep/a.parquet"),
    ],
)
def test_a_table_is_protected_under_every_kind_of_name(data, output, folder):
    assert_refused(folder, "predict", "m.json", data, *DUCKDB, "-o", output)
    assert_refused(folder, "fit", data, "-t", "y", *DUCKDB, "-o", output)
    assert_refused(folder, "fit", "cats", "--validation", data, *DUCKDB, "-o", output)


@pytest.mark.parametrize(
    "command",
    [
        "rules m.json t.html",
        "explain m.json t.html --row 1",
        "rivals m.json t.html",
        "importances m.json t.html",
        "steps t.html -t y",
        "steps u.csv -t y --prune post --validation t.html",
        "edit m.json t.html --regrow 0",
        "edit m.json u.csv --regrow 0 --prune post --validation t.html",
        "export m.json --table t.html",
    ],
)
def test_every_command_protects_its_tables(command, folder):
    assert_refused(folder, *command.split(), "-o", "~/t.html")


@pytest.mark.parametrize(
    "command",
    [
        "predict m.json t.csv -o m.json",
        "rules ~/m.json -o m.json",
        "explain m.json --set x=1 -o m.json",
        "rivals m.json -o m.json",
        "importances m.json -o m.json",
        "export m.json -o m.sql",
    ],
)
def test_a_model_is_never_replaced_by_something_else(command, folder):
    assert_refused(folder, *command.split())


@pytest.mark.parametrize("command", ["prune m.json --max-leaf-nodes 1", "edit m.json --collapse 0"])
def test_prune_and_edit_update_a_model_in_place(command, folder):
    assert run(*command.split(), "-o", "m.json").returncode == 0
    assert penjing.load("m.json").n_leaves == 1


def test_an_output_that_replaces_no_input_is_written(folder):
    # First a new file that the glob would match, and then an existing file that it does not.
    for data in ["[tuv].csv", "[tu].csv"]:
        assert run("fit", data, "-t", "y", *DUCKDB, "--algorithm", "cart", "--no-score", "-o", "v.csv").returncode == 0
        assert penjing.load("v.csv").root.weight == 24


@pytest.mark.parametrize(
    ("query", "output"),
    [
        ("FROM 'u.csv'", "u.csv"),
        ("FROM u.csv", "u.csv"),
        ("FROM read_csv(['t.csv', 'u.csv']) WHERE y != '/'", "u.csv"),
        ("FROM read_parquet('parts/*/*.parquet') WHERE x < 50", "parts/deep/a.parquet"),
        ("FROM Inner_View", "u.csv"),
        ("FROM reader()", "u.csv"),
        ("FROM read_csv('u' || '.csv')", "u.csv"),
        ("FROM read_parquet('pa' || 'rts/deep/a.parquet')", "parts/deep/a.parquet"),
    ],
)
def test_a_file_behind_a_view_is_protected(query, output, folder):
    with duckdb.connect("bank.duckdb") as connection:
        connection.execute("CREATE VIEW inner_view AS FROM 'u.csv'; CREATE MACRO reader() AS TABLE FROM 'u.csv'")
        connection.execute(f"CREATE SCHEMA old; CREATE VIEW old.v AS {query}")
    assert_refused(folder, "predict", "m.json", "bank.duckdb:old.v", *DUCKDB, "-o", output)
    # The table reads none of those files.
    assert run("predict", "m.json", "bank.duckdb:t", *DUCKDB, "-o", "u.csv").returncode == 0


@pytest.mark.parametrize("text", ["*", ".*", "?", "/"])
def test_punctuation_in_a_view_is_not_taken_for_files(text, folder):
    with duckdb.connect("bank.duckdb") as connection:
        connection.execute(f"CREATE VIEW v AS SELECT x, replace(y, '{text}', '') AS y FROM t")
    for output in ("u.csv", ".hidden", "v"):
        (folder / output).touch()
        assert run("predict", "m.json", "bank.duckdb:v", *DUCKDB, "-o", output).returncode == 0
        assert (folder / output).read_text().startswith("x,y,prediction")


@pytest.mark.parametrize("output", ["bank.duckdb", "bank.duckdb:t", "bank.duckdb:scored"])
def test_a_database_is_never_an_output(output, folder):
    before, result = contents(folder), run("predict", "m.json", "t.csv", "-o", output)
    assert (result.returncode, contents(folder)) == (1, before)
    assert "only reads DuckDB databases" in result.stderr


@pytest.mark.parametrize("data", ["bank.duckdb", "bank.duckdb:t"])
def test_a_database_without_the_engine_names_the_flag(data, folder):
    assert "--engine duckdb" in run("fit", data, "-t", "y").stderr


def test_a_command_with_no_engine_gives_another_way_to_read_a_database(folder):
    assert "copy the table to Parquet" in run("rules", "m.json", "bank.duckdb:t").stderr


def test_a_file_behind_standard_input_is_protected(folder):
    with open("t.csv") as table:
        command = [sys.executable, "-m", "penjing", "fit", "-", "-t", "y", "-o", "t.csv"]
        result = subprocess.run(command, stdin=table, capture_output=True, text=True, check=False)
    assert "is also an input" in result.stderr
    assert (folder / "t.csv").read_text() == TEXT
