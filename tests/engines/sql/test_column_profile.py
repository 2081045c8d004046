"""A profile gives a column the type that all its rows would."""

from datetime import datetime

import numpy as np
import pytest
from engine_checks import assert_read_alike

from penjing.engines.dispatch import connected
from penjing.engines.sql.column_profile import NATIVE_FORMATS
from penjing.options import EngineOptions


@pytest.mark.parametrize(
    "spell",
    [
        lambda k: f"{k * 0.37:.2f}" if k % 11 else ["NA", " 7 ", "$1,200.5", "-", "-999"][k % 5],
        lambda k: f"{k * 0.37:.2f}".replace(".", ","),
        lambda k: f"{k * 3}" if k < 290 else f"{k},5",
        lambda k: f"{k * 3}" if k < 290 else f"0{k}",
        lambda k: f"2024-03-{1 + k % 28:02} {k % 24:02}:{k % 60:02}:00.25" if k % 9 else "2024-01-01",
        lambda k: f"{1 + k % 28}/{1 + k % 12}/2024",
        lambda k: f"town {k % 150}",
    ],
    ids=["points", "commas", "late-commas", "late-codes", "iso", "dates", "words"],
)
def test_a_long_column_is_typed_from_examples_and_from_all_its_odd_cells(tmp_path, monkeypatch, spell):
    monkeypatch.setattr("penjing.engines.sql.column_profile.SHORT_TABLE_ROWS", 100)
    monkeypatch.setattr("penjing.engines.sql.column_profile.MAX_EXAMPLES", 30)
    rows = [f"{spell(k)};{k * k % 97 / 8 + k}e0;{k % 40 + 1}" for k in range(300)]
    (path := tmp_path / "t.csv").write_text("\n".join(["x;y;w", *rows]))
    assert_read_alike(
        path, target="y", sample_weight="w", missing_values=["-999"], max_depth=4, prune="post", validation=path
    )


def test_the_engine_parses_only_the_text_whose_meaning_is_not_in_doubt():
    moment = (datetime(2024, 2, 29, 23, 59, 58, 250_000) - datetime(1970, 1, 1)).total_seconds() * 1e6
    parsed = [{"-1.5e3": -1500, "7": 7}, {"7": 7, "2,25": 2.25}, {"2024-02-29 23:59:58.25": moment}]
    left_to_python = ["007", " 7", "7\n", "NA", "-", "inf", "1234567890123456", "2023-02-29 00:00:00", "2024-02-29"]
    cells = np.array([*{cell for of_format in parsed for cell in of_format}, *left_to_python], object)
    with connected("duckdb", None, EngineOptions()) as backend:
        table = backend.upload({"cell": cells})
        for native, expected in zip(NATIVE_FORMATS, parsed, strict=True):
            query = table.select(f"cell, {native.parse(backend, 'cell')}", f"WHERE {native.applies(backend, 'cell')}")
            assert dict(backend.fetch_rows(query)) == expected
