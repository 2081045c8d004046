import duckdb
import numpy as np
import pandas as pd
import pytest
from helpers import run
from table_files import CLEAN, assert_like_clean

import penjing
from penjing.options import Options, ReadingOptions
from penjing.readers.files import TableFile
from penjing.readers.header import ExpectedColumns
from penjing.tables.training_table import read_examples


def test_parquet_gives_the_tree_of_the_clean_file(tmp_path):
    frame = pd.read_csv(CLEAN, dtype={"code": str}, keep_default_na=False, na_values=[""], parse_dates=["joined"])
    frame["joined"] = frame["joined"].dt.tz_localize("UTC")
    frame.to_parquet(tmp_path / "a[1].parquet")
    assert_like_clean(tmp_path / "a[1].parquet")


@pytest.mark.parametrize("n_rows", [0, 3, 4, 9])
def test_parquet_is_read_in_chunks_that_keep_every_row_in_order(n_rows, tmp_path):
    pd.DataFrame({"x": np.arange(n_rows)}).to_parquet(tmp_path / "x.parquet")
    chunks = list(TableFile(tmp_path / "x.parquet", ReadingOptions(), ExpectedColumns()).chunks(4))
    assert [chunk.n_rows for chunk in chunks] == {0: [0], 3: [3], 4: [4], 9: [4, 4, 1]}[n_rows]
    assert [x for chunk in chunks for x in chunk.column(0).data] == list(range(n_rows))


def test_the_predict_command_reads_parquet(tmp_path):
    penjing.fit({"x": [1, 2]}, ["a", "b"], algorithm="cart").save(tmp_path / "m.json")
    pd.DataFrame({"x": [2, 1]}).to_parquet(tmp_path / "x.parquet")
    assert run("predict", tmp_path / "m.json", tmp_path / "x.parquet").stdout == "x,prediction\n2,b\n1,a\n"


@pytest.mark.parametrize("n_rows", [30, 30_000])
def test_integers_with_nulls_and_decimals_are_numbers_however_many_there_are(n_rows, tmp_path):
    query = (
        f"SELECT nullif(range, 3) AS whole, (range / 10)::DECIMAL(9, 1) AS amount, range % 2 AS y FROM range({n_rows})"
    )
    duckdb.sql(query).write_parquet(str(path := tmp_path / "t.parquet"))
    examples, _ = read_examples(path, "y", Options(features=["whole", "amount"]))
    expected = np.arange(n_rows)
    np.testing.assert_array_equal(examples.values.T, [np.where(expected == 3, np.nan, expected), expected / 10])
