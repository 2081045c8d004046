"""The commands train, score and predict inside DuckDB."""

import json

import numpy as np
import pandas as pd
import pytest
from engine_checks import flat
from helpers import run

import penjing


def test_the_commands_work_on_a_file_too_large_for_the_memory_allowed(long_frame, tmp_path):
    long_frame.assign(y=np.where(long_frame["y"], "=yes", "no")).to_parquet(data := tmp_path / "long.parquet")
    fit = "fit", data, "-t", "y", "--algorithm", "cart", "--max-depth", 2, "-o", (model := tmp_path / "tree.json")
    refused = run(*fit, "--memory-limit", "2MB")
    assert refused.returncode == 1
    assert "too large to read into memory" in refused.stderr
    assert "--engine duckdb" in refused.stderr

    fitted = run(*fit, "--engine", "duckdb", "--memory-limit", "200MB").stdout
    assert "Read 20,000 rows" in fitted
    assert "Cut at quantiles, for having more than 256 values: even, skewed, day" in fitted
    tree = penjing.load(model)
    expected, scores = tree.predict(data).tolist(), tree.evaluate(data).to_dict()
    assert f"Training accuracy {np.mean((np.array(expected) == '=yes') == long_frame['y']):.4f}" in fitted
    assert flat(json.loads(run("evaluate", model, data, "--engine", "duckdb", "--json").stdout)) == pytest.approx(
        flat(scores)
    )
    run("predict", model, data, "--engine", "duckdb", "-o", tmp_path / "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet")["prediction"].tolist() == expected
    run("predict", model, data, "--engine", "duckdb", "-o", tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["prediction"].tolist() == [name.replace("=", "'=") for name in expected]
