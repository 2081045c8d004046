"""DuckDB counts rows at a tree's leaves as memory does."""

import pytest
from engine_checks import DUCKDB, EXACT, TRAINING, VALIDATION, assert_counted_alike, columns_for, flat

import penjing


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("missing", ["learned", "surrogate", "fractional"])
@pytest.mark.parametrize("target", ["grade", "amount"])
def test_segments_and_drift_of_a_relation(connection, target, missing, weighted):
    assert_counted_alike(connection.from_df, target, missing, weighted=weighted)


def test_a_file_is_counted_without_being_read_into_memory(monkeypatch):
    tree = penjing.fit(penjing.datasets.load("loans"), algorithm="cart", max_depth=3).with_cutoff(0.1)
    test, new = (penjing.datasets.load(name).path for name in ("loans-test", "loans-new"))
    expected = tree.segments(test), tree.drift(new)
    monkeypatch.delattr("penjing.api.evidence.tally_of")
    assert [str(tree.segments(test, engine="duckdb")), str(tree.drift(new, engine="duckdb"))] == list(
        map(str, expected)
    )


def test_a_tree_that_was_grown_in_duckdb_knows_its_missing_values_and_levels():
    options = {"algorithm": "cart", "max_depth": 3, **columns_for("grade", weighted=True)}
    ours, theirs = penjing.fit(TRAINING, **options, **DUCKDB, **EXACT), penjing.fit(TRAINING, **options)
    assert (ours._tree.info.weighted, ours._tree.info.row_weight) == (True, pytest.approx(theirs._tree.info.row_weight))
    assert flat(ours.drift(VALIDATION).to_dict()) == pytest.approx(flat(theirs.drift(VALIDATION).to_dict()))
    for own, other in zip(ours._tree.schema.columns, theirs._tree.schema.columns, strict=True):
        assert own.rows_by_level == pytest.approx(other.rows_by_level)


@pytest.mark.parametrize("missing", ["learned", "fractional"])
def test_a_relation_gets_its_selection_and_its_labels_as_columns(connection, missing):
    tree = penjing.fit(TRAINING, algorithm="cart", max_depth=3, missing=missing, **columns_for("grade"))
    tree, relation = tree.with_labels({1: "it's"}), connection.from_df(VALIDATION)
    assert [row[-1] for row in tree.select(1, relation).fetchall()] == tree.select(1, VALIDATION).tolist()
    assert [row[-1] for row in tree.predict_label(relation).fetchall()] == tree.predict_label(VALIDATION).tolist()
