"""DuckDB types a table as the in-memory engine does, and refuses what that refuses."""

import gzip
import warnings

import duckdb
import numpy as np
import pandas as pd
import pytest
from engine_checks import EXACT, assert_same_tree, columns_for, mixed_frame
from helpers import DATA

import penjing
from penjing.engines import digests

FRAME = mixed_frame(300, seed=0)
SMALL = {"algorithm": "cart", "max_depth": 2, "n_jobs": 1}


def outcome(table, **options):
    """A fit's tree and warnings."""
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        return penjing.fit(table, **SMALL | options), [str(warning.message) for warning in said]


def assert_read_alike(table, stored=None, **options):
    ours, our_warnings = outcome(stored or table, engine="duckdb", **options, **EXACT)
    theirs, their_warnings = outcome(table, **options)
    assert_same_tree(ours, theirs)
    return our_warnings, their_warnings


@pytest.mark.parametrize("path", sorted((DATA / "cases" / "files").iterdir()), ids=lambda path: path.name)
def test_untidy_files_are_read_as_in_memory(path):
    target = (DATA / "cases" / "files" / "clean.csv").read_text(encoding="utf-8").splitlines()[0].split(",")[-1]
    ours, theirs = assert_read_alike(path, target=target)
    assert len(ours) == len(theirs)


def test_parquet_csv_globs_folders_and_databases_hold_the_same_table(tmp_path):
    (folder := tmp_path / "it's [here]").mkdir()
    FRAME.to_parquet(whole := tmp_path / "a[1].parquet")
    FRAME.to_csv(tmp_path / "whole.csv", index=False)
    (tmp_path / "whole.csv.gz").write_bytes(gzip.compress((tmp_path / "whole.csv").read_bytes()))
    for k, part in enumerate((FRAME[:100], FRAME[100:])):
        part.to_parquet(folder / f"{k}.parquet")
        part.to_csv(tmp_path / f"part{k}.csv", index=False)
    with duckdb.connect(tmp_path / "bank.duckdb") as database:
        database.from_df(FRAME).create("loans")
        database.execute('CREATE SCHEMA old; CREATE VIEW old."a""b" AS FROM main.loans')
    for stored in (
        whole,
        folder,
        f"{tmp_path}/it*/*.parquet",
        f"{tmp_path}/bank.duckdb:loans",
        f'{tmp_path}/bank.duckdb:old.a"b',
    ):
        assert_read_alike(whole, stored, **columns_for("grade"))
    for stored in (f"{tmp_path}/part*.csv", tmp_path / "whole.csv.gz"):
        assert_read_alike(tmp_path / "whole.csv", stored, **columns_for("amount", weighted=True))

    FRAME[:5].iloc[:, ::-1].to_csv(tmp_path / "part2.csv", index=False)
    for name, message in [
        ("bank.duckdb", "Name one after a colon"),
        ("bank.duckdb:loan", "Did you mean 'loans'"),
        ("none*.csv", "No file matches"),
        ("part*.csv", "They must agree"),
        ("absent.csv", "Cannot read"),
    ]:
        with pytest.raises(penjing.Error, match=message):
            penjing.fit(f"{tmp_path}/{name}", "grade", engine="duckdb")


def test_totals_repeated_headers_and_rows_with_no_target_are_left_out(tmp_path):
    rows = [f"{'ab'[k % 2]},{k % 7},{['1.5', '2.5', 'NA', '', '4'][k % 5]}" for k in range(40)]
    (path := tmp_path / "t.csv").write_text("\n".join(["kind,n,y", *rows[:9], "kind,n,y", *rows[9:], "Total,99,77"]))
    ours, theirs = assert_read_alike(path, target="y")
    assert "totals row" in ours[0]
    assert ours[1] == theirs[1] == "16 rows with no value for the target 'y' are left out."
    assert_read_alike(path, target="y", skip_footer=5)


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
    monkeypatch.setattr(digests, "FEW_ROWS", 100)
    monkeypatch.setattr(digests, "MANY_CELLS", 30)
    rows = [f"{spell(k)};{k * k % 97 / 8 + k}e0;{k % 40 + 1}" for k in range(300)]
    (path := tmp_path / "t.csv").write_text("\n".join(["x;y;w", *rows]))
    assert_read_alike(
        path, target="y", sample_weight="w", missing_values=["-999"], max_depth=4, prune="post", validation=path
    )


def test_duckdbs_own_types_are_taken_as_they_are_from_parquet(tmp_path):
    with duckdb.connect() as connection:
        connection.execute("SET TimeZone = 'Asia/Tokyo'")
        relation = connection.sql(
            """SELECT (range % 7 / 4)::DECIMAL(5, 2) AS "a ""b", TIME '08:00' + INTERVAL (range % 5) HOUR AS "select",
            TIMESTAMPTZ '2024-01-01 00:00+00' + INTERVAL (range % 9) HOUR AS i, INTERVAL (range % 4) DAY AS c0,
            CASE WHEN range % 3 = 0 THEN 'nan'::FLOAT ELSE range % 11 END AS w, NULL::INT AS n, [1] AS list,
            (['z', 'a'][1 + range % 2])::ENUM('z', 'm', 'a') AS size,
            (range * range % 13 % 3)::UBIGINT AS y FROM range(90)"""
        )
        relation.write_parquet(str(path := tmp_path / "t.parquet"))
        assert_read_alike(path, relation, target="y", ignore=["list", "size"], max_depth=4)
        assert penjing.fit(relation, "size", features=["y"], **SMALL).classes == ["z", "m", "a"]
        wholes = relation.select("y::DECIMAL(9, 0) AS y, y::HUGEINT AS x")
        assert repr(penjing.fit(wholes, "y", categorical=["x"], **SMALL).classes) == "[0, 1]"
        with pytest.raises(penjing.Error, match="'list' holds lists"):
            penjing.fit(relation, "y")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"target": "Grad"}, "Did you mean 'grade'"),
        ({}, {"target": None}, "Say which column"),
        ({}, {"target": list(FRAME["grade"])}, "`target` must name a column"),
        ({}, {"sample_weight": np.ones(300)}, "`sample_weight` must name a column"),
        ({}, {"features": ["grade"]}, "is also the target"),
        ({}, {"classes": ["low"]}, "`classes` does not list"),
        ({}, {"prune": "post", "validation": 1e-6}, "leaves no rows to validate on"),
        ({}, {"prune": "post", "validation": FRAME.assign(grade="?!")}, "No validation row has a class"),
        ({"weight": -1.0}, {"sample_weight": "weight"}, "a row of the relation is negative"),
        ({"weight": [np.nan, *np.ones(299)]}, {"sample_weight": "weight"}, "is missing"),
        ({"weight": 0}, {"sample_weight": "weight"}, "Every weight"),
        ({"grade": np.nan}, {}, "No row of the relation has a value"),
        ({"grade": [np.inf, *np.arange(299) / 2]}, {}, "must be finite"),
        ({"size": ["oops", *map(str, np.arange(299) / 2)]}, {}, "1 cell is not: 'oops'"),
    ],
)
def test_bad_input_is_named(change, options, message):
    with duckdb.connect() as connection, pytest.raises(penjing.Error, match=message):
        penjing.fit(connection.from_df(FRAME.assign(**change)), **{"target": "grade"} | options)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n", "no rows"),
        ("x,y\n" + "1,a\n" * 900 + '"2,b\n3,a\n', "cannot read"),
        ("x,y\n" + "1,a\n" * 900 + "2,b,c\n", "cannot read"),
    ],
    ids=["empty", "open-quote", "long-row"],
)
def test_a_broken_csv_file_loses_no_rows_in_silence(tmp_path, text, message):
    (path := tmp_path / "t.csv").write_text(text)
    with pytest.raises(penjing.Error, match=message):
        penjing.fit(path, "y", engine="duckdb")


def test_a_csv_file_too_large_for_memory_is_refused_before_it_is_read(tmp_path):
    pd.DataFrame(np.arange(60_000).reshape(-1, 3) % 7).add_prefix("x").to_csv(
        path := tmp_path / "t.csv.gz", index=False
    )
    with pytest.raises(penjing.Error, match=r"too large to read into memory.*engine='duckdb'"):
        penjing.fit(path, "x0", memory_limit="2MB")
    assert penjing.fit(path, "x0", memory_limit="0.5GiB", **SMALL).root.weight == 20_000


@pytest.mark.parametrize(
    "top",
    [
        '"amount\n(EUR)",z,y\n',
        '"A title\n\non three lines"\n\nx,z,y\n',
        '\ufeff"a\nb","c\nd",y\n\n',
        'Sales of 5" disks\nx,z,y\n',
        'x in ",z,y\n',
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_no_row_is_lost_to_a_tall_header_or_to_a_file_named_otherwise_than_it_is_packed(tmp_path, top, end, pack):
    path = tmp_path / ("rows.csv.gz" if pack is bytes else "rows.csv")
    path.write_bytes(pack((top + "1,0,a\n2,0,a\n3,0,b\n4,0,b\n5,0,b\n").replace("\n", end).encode()))
    assert outcome(path, target="y", engine="duckdb")[0].root.counts.tolist() == [2, 3]


@pytest.mark.parametrize("kind", ["DATE", "TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP_NS"])
def test_infinite_dates_lie_beyond_all_others_in_training_as_in_predicting(kind):
    cells = "('-infinity', 'early'), ('2020-01-01', 'now'), ('infinity', 'late'), (NULL, 'now')"
    relation = duckdb.sql(f"SELECT CAST(x AS {kind}) AS x, y FROM (VALUES {cells}) t(x, y)")
    tree, _ = outcome(relation, target="y")
    assert tree.evaluate(relation).accuracy == 1
    assert tree.predict(relation).select("prediction").fetchall() == [("early",), ("now",), ("late",), ("now",)]


def test_a_relation_with_durations_is_answered():
    relation = duckdb.sql("SELECT to_hours(i) AS wait, i < 2 AS y FROM range(4) t(i)")
    answered = outcome(relation, target="y")[0].predict(relation)
    assert answered.columns == [*relation.columns, "prediction"]
    assert answered.select("prediction").fetchall() == [(True,), (True,), (False,), (False,)]


def test_guessing_is_scored_by_the_training_shares_whatever_the_tree_smooths_or_weighs():
    frame = pd.DataFrame({"x": range(4), "y": list("abbb")})
    entropy = -(0.25 * np.log(0.25) + 0.75 * np.log(0.75))
    for options in ({"effort": 0}, {"algorithm": "cart", "class_weight": "balanced"}):
        scores = penjing.fit(frame, "y", **options).evaluate(duckdb.from_df(frame))
        assert scores.baseline.log_loss == pytest.approx(entropy)
