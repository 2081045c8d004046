"""DuckDB grows the in-memory engine's trees, on rows that it keeps."""

import pytest
from engine_checks import DUCKDB, EXACT, TRAINING, VALIDATION, assert_same_tree, columns_for
from helpers import REFERENCE, needs_reference, quiet, read_json, reference_table
from hypothesis import given, settings
from random_tables import random_problem, seeds

import penjing
from penjing import progress
from penjing.engines.sql.duckdb_backend import DuckBackend

# Each column costs a query at each depth, so the cases take turns with the kinds of column.
FEATURE_SETS = [["size", "town"], ["size", "paid", "day"], ["town", "count", "seen"]]
STOPS_AND_PRUNERS = [
    {"max_depth": 3},
    {"min_gain": 0.08},
    {"min_samples_split": 60},
    {"min_samples_leaf": 20},
    {"min_weight_fraction_leaf": 0.06},
    {"max_leaf_nodes": 7},
    {"prune": "pre", "validation": VALIDATION},
    {"prune": "post", "validation": VALIDATION, "max_depth": 4},
    {"prune": "post", "validation": VALIDATION, "max_depth": 4, "prune_ties": True},
    {"prune": "cv", "validation": VALIDATION, "max_depth": 4},
    {"prune": "cv", "validation": VALIDATION, "max_depth": 4, "cv_rule": "1se"},
    {"cp": 0.02},
    {"ccp_alpha": 0.02, "max_depth": 4},
]


def assert_grown_alike(table, relation, **options):
    """Fit in DuckDB, check the tree against the in-memory engine's, and return it."""
    ours = penjing.fit(relation, **options, **EXACT, **DUCKDB)
    assert_same_tree(ours, penjing.fit(table, **options))
    return ours


@pytest.mark.parametrize("options", STOPS_AND_PRUNERS, ids=lambda options: "-".join(options))
@pytest.mark.parametrize(("algorithm", "target"), [("c45", "grade"), ("cart", "grade"), ("cart", "amount")])
def test_each_stop_and_pruner_gives_the_tree_grown_in_memory(connection, algorithm, target, options):
    case = STOPS_AND_PRUNERS.index(options)
    columns = columns_for(target, weighted=case % 2 == 1) | {"features": FEATURE_SETS[case % 3]}
    tree = assert_grown_alike(TRAINING, connection.from_df(TRAINING), algorithm=algorithm, **columns, **options)
    assert tree.n_leaves > 1


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "id3", "missing": "learned"},
        {"categorical_splits": "subset", "missing": "fractional"},
        {"class_weight": "balanced", "prune": "post", "validation": VALIDATION},
        {"class_weight": {"mid": 0, "top": 3}},
        {"costs": {"low": {"top": 6}}, "prune": "pre", "validation": VALIDATION},
        {"categorical": ["count", "day", "size"], "ordered": ["count"]},
        {"features": ["town", "size"], "levels": {"town": ["上海", "none", "Rye", "Ely", "O'Fallon"]}},
        {"classes": ["top", "unused", "low", "mid"], "missing_values": [3, "Ely"]},
        {"prune": "post", "validation": VALIDATION.assign(grade=["other", *VALIDATION["grade"][1:]])},
    ],
    ids=lambda options: "-".join(options),
)
def test_other_options_give_the_tree_grown_in_memory(connection, options):
    options = {"algorithm": "cart", "max_depth": 3, **columns_for("grade"), **options}
    theirs = penjing.fit(TRAINING, **options)
    if "validation" in options:
        options["validation"] = connection.from_df(options["validation"])
    assert_same_tree(penjing.fit(connection.from_df(TRAINING), **options, **EXACT), theirs)


@needs_reference
@quiet
@pytest.mark.parametrize("name", sorted(read_json(REFERENCE / "datasets.json")) if REFERENCE.is_dir() else [None])
def test_the_reference_tables_give_the_trees_grown_in_memory(name):
    path, target, declared = reference_table(name)
    recipes = ["cart"] if declared["task"] == "regression" else ["cart", "id3", "c45"]
    assert_grown_alike(path, path, target=target, algorithm=recipes[len(name) % len(recipes)], max_depth=2, **declared)


@quiet
@settings(max_examples=max(1, settings().max_examples // 10))
@given(seeds)
def test_small_tables_full_of_ties_and_gaps_give_the_trees_grown_in_memory(seed):
    problem = random_problem(seed, splits=("multiway", "one_vs_rest", "subset"))
    assert_same_tree(problem.fit(**DUCKDB), problem.fit())


def test_capped_sums_change_the_batches_and_not_the_tree(connection, monkeypatch):
    monkeypatch.setattr("penjing.engines.sql.sql_source.MAX_BATCH_SUMS", 20)
    options = {"algorithm": "cart", "max_depth": 3, "prune": "post", "validation": VALIDATION}
    assert_grown_alike(TRAINING, connection.from_df(TRAINING), **options, **columns_for("grade"))


def test_passes_follow_the_depth_and_each_depth_is_reported(monkeypatch):
    passes, said, tallies = [], [], DuckBackend.histograms
    monkeypatch.setattr(DuckBackend, "histograms", lambda *given: passes.append(1) or tallies(*given))
    token = progress.listener.set(lambda doing, _: said.append(doing))
    tree = penjing.fit(TRAINING, algorithm="cart", max_depth=5, **columns_for("amount"), **DUCKDB)
    progress.listener.reset(token)
    assert tree.n_leaves > 20
    assert len(passes) == 5 + 1  # The last one counts the categories' levels.
    assert [doing for doing in said if "depth" in doing] == [f"depth {depth}" for depth in range(1, 6)]
