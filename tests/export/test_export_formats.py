"""Writing a file by its suffix, from Python and from the command line."""

import sqlite3
from contextlib import closing

import duckdb
import pytest
from export_cases import stump
from helpers import quiet
from helpers import run as command

import penjing
from penjing.export.formats import check_options

pytestmark = quiet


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


def test_an_unknown_option_is_quoted_in_python_and_can_be_respelled():
    with pytest.raises(penjing.Error) as caught:
        check_options(stump([1, 2]), ".sql", ["leaf", "max_depth"])
    message = caught.value.message
    assert message == "A .sql file has no option 'max_depth'. It takes 'table', 'dialect', 'leaf', 'proba', 'bare'."
    assert message.respelled(lambda option: option.name.upper()) == (
        "A .sql file has no option MAX_DEPTH. It takes TABLE, DIALECT, LEAF, PROBA, BARE."
    )
