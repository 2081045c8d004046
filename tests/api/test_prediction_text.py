"""`predict` writes whole columns at once. Python's `csv` and `json` modules say how each cell should come out."""

import csv
import io
import json

import duckdb
import pytest
from helpers import run

import penjing

TYPED = """SELECT range AS x, [1.0, -0.0, 1e-5, 0.1, 123456789012.5, 1e22, NULL][1 + range % 7]::DOUBLE AS double,
    (range / 3)::FLOAT AS float, nullif(range, 2) AS whole, range % 2 = 0 AS truth, (range / 4)::DECIMAL(9, 2) AS cost,
    DATE '2024-02-28' + range::INT AS day, TIMESTAMP '2024-01-01 09:00' + to_milliseconds(range * 250) AS moment,
    TIME '08:00' + to_milliseconds(range * 500) AS time, to_hours(range * 7) AS span, [range] AS list, NULL::INT AS no,
    [TIMESTAMP '2024-01-01'] AS moments, MAP {'k': range} AS map, TIME '24:00:00' AS midnight,
    '1969-12-31 23:59:19.9999995'::TIMESTAMP_NS AS early,
    ['a', 'b,c', 'say "hi"', 'é中', chr(10), '', '-5', NULL, 'C:\\'][1 + range % 9] AS text FROM range(20)"""


@pytest.fixture
def model(tmp_path):
    penjing.fit({"x": [0, 19]}, ["low", "hi,gh"], algorithm="cart").save(tmp_path / "m.json")
    return tmp_path / "m.json"


@pytest.mark.parametrize("rows_at_once", [3, 100])
def test_typed_columns_are_written_as_python_writes_them(model, tmp_path, monkeypatch, rows_at_once):
    monkeypatch.setattr("penjing.tables.streaming.ROWS_AT_ONCE", rows_at_once)
    table = duckdb.sql(TYPED)
    table.write_parquet(str(path := tmp_path / "t.parquet"))
    names, rows = (
        [*table.columns, "prediction"],
        [[*row, "low" if row[0] < 10 else "hi,gh"] for row in table.fetchall()],
    )
    csv.writer(expected := io.StringIO(), lineterminator="\n").writerows([names, *rows])
    assert run("predict", model, path).stdout == expected.getvalue()
    records = (json.dumps(dict(zip(names, row, strict=True)), default=str) for row in rows)
    assert run("predict", model, path, "--json").stdout == "[\n " + ",\n ".join(records) + "\n]\n"


def test_a_file_with_no_rows_gives_only_the_header(model, tmp_path):
    (tmp_path / "t.csv").write_text("x,z\n")
    assert run("predict", model, tmp_path / "t.csv").stdout == "x,z,prediction\n"
    assert json.loads(run("predict", model, tmp_path / "t.csv", "--json").stdout) == []


def test_a_timestamp_keeps_its_zone(model, tmp_path):
    query = "SELECT 1 AS x, unnest([TIMESTAMPTZ '2022-02-12 15:38:14+08', NULL]) AS t"
    duckdb.sql(query).write_parquet(str(path := tmp_path / "t.parquet"))
    assert run("predict", model, path).stdout == "x,t,prediction\n1,2022-02-12 07:38:14+00:00,low\n1,,low\n"
