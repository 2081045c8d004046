"""DuckDB grows the in-memory engine's trees, on rows that it keeps."""

import json
import signal
import tempfile
import threading

import duckdb
import numpy as np
import pandas as pd
import pytest
from engine_checks import EXACT, assert_same_tree, columns_for, flat, mixed_frame
from helpers import REFERENCE, needs_reference, nodes_of, quiet, read_json, reference_table, run
from hypothesis import given, settings
from random_tables import random_problem, seeds

import penjing
from penjing import progress
from penjing.engines import source
from penjing.engines.backend import Query
from penjing.engines.choosing import connected
from penjing.engines.duck import DuckBackend
from penjing.kernels.choosing import roundest
from penjing.options import EngineOptions

TRAINING, VALIDATION = mixed_frame(400, seed=0), mixed_frame(200, seed=1)
DUCKDB = {"engine": "duckdb", "n_jobs": 1}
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


@pytest.fixture
def connection():
    with duckdb.connect(config={"threads": 1}) as opened:
        yield opened


def both(table, relation, **options):
    """The engine's tree, checked against the in-memory engine's."""
    ours = penjing.fit(relation, **options, **EXACT, **DUCKDB)
    assert_same_tree(ours, penjing.fit(table, **options))
    return ours


@pytest.mark.parametrize("options", STOPS_AND_PRUNERS, ids=lambda options: "-".join(options))
@pytest.mark.parametrize(("algorithm", "target"), [("c45", "grade"), ("cart", "grade"), ("cart", "amount")])
def test_each_stop_and_pruner_gives_the_tree_grown_in_memory(connection, algorithm, target, options):
    columns = columns_for(target, weighted=STOPS_AND_PRUNERS.index(options) % 2)
    assert both(TRAINING, connection.from_df(TRAINING), algorithm=algorithm, **columns, **options).n_leaves > 1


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
    both(path, path, target=target, algorithm=recipes[len(name) % len(recipes)], max_depth=3, **declared)


@quiet
@settings(max_examples=25)
@given(seeds)
def test_small_tables_full_of_ties_and_gaps_give_the_trees_grown_in_memory(seed):
    problem = random_problem(seed, splits=("multiway", "one_vs_rest", "subset"))
    assert_same_tree(problem.fit(**DUCKDB), problem.fit())


def test_capped_sums_change_the_batches_and_not_the_tree(connection, monkeypatch):
    monkeypatch.setattr(source, "MOST_SUMS", 20)
    options = {"algorithm": "cart", "max_depth": 3, "prune": "post", "validation": VALIDATION}
    both(TRAINING, connection.from_df(TRAINING), **options, **columns_for("grade"))


def test_passes_follow_the_depth_and_each_level_is_reported(monkeypatch):
    passes, said, tallies = [], [], DuckBackend.tallies
    monkeypatch.setattr(DuckBackend, "tallies", lambda *given: passes.append(1) or tallies(*given))
    token = progress.listener.set(lambda doing, _: said.append(doing))
    tree = penjing.fit(TRAINING, algorithm="cart", max_depth=5, **columns_for("amount"), **DUCKDB)
    progress.listener.reset(token)
    assert tree.n_leaves > 20
    assert len(passes) == 5
    assert [doing for doing in said if "level" in doing] == [f"level {depth}" for depth in range(1, 6)]


@pytest.fixture(scope="module")
def long_frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"even": rng.normal(size=20_000), "skewed": rng.lognormal(0, 4, 20_000)})
    frame["rare"] = np.where(rng.random(20_000) < 0.995, 0, rng.normal(size=20_000))
    frame["few"], frame["day"] = rng.integers(0, 16, 20_000), rng.integers(0, 999, 20_000).astype("M8[D]")
    frame.loc[:50, "even"], frame.loc[60:90, "even"], frame.loc[100:400, "skewed"] = np.inf, -np.inf, np.nan
    signal = frame["even"].clip(-2, 2) + (frame["skewed"] > 30) + frame["rare"] * 9 + frame["day"].dt.year % 2
    return frame.assign(y=signal + frame["few"] / 9 + rng.normal(0, 0.3, 20_000) > 1.5)


def test_quantile_cuts_are_named_and_send_rows_where_the_counts_say(connection, long_frame, tmp_path):
    options = {"algorithm": "cart", "max_depth": 6}
    tree = penjing.fit(connection.from_df(long_frame), "y", max_bins=16, **options)
    tree.save(tmp_path / "tree.json")
    assert "more than 16 values: even, skewed, rare, day" in str(penjing.load(tmp_path / "tree.json"))
    reached = pd.Series(tree.apply(long_frame)).value_counts().to_dict()
    assert reached == {node.id: node.weight for node in nodes_of(tree) if node.is_leaf}
    assert 5 < len({node.threshold for node in nodes_of(tree) if node.column == "even"}) <= 15
    exact = penjing.fit(long_frame, "y", **options)
    assert (
        np.mean(tree.predict(long_frame) == long_frame["y"])
        > np.mean(exact.predict(long_frame) == long_frame["y"]) - 0.02
    )
    assert_same_tree(penjing.fit(connection.from_df(long_frame.iloc[::-1].copy()), "y", max_bins=16, **options), tree)


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [
        (0.1234, 0.1391, 0.13),
        (-3, 2, 0),
        (-27.5, -11, -20),
        (199, 200, 199),
        (1, np.inf, 1),
        (0.1, np.nextafter(0.1, 1), 0.1),
    ],
)
def test_a_cut_is_the_roundest_number_in_its_gap(low, high, cut):
    assert roundest(low, high, low) == cut


@pytest.mark.parametrize("target", ["grade", "amount"])
def test_auto_is_sized_on_a_seeded_fifth_of_the_rows(connection, target):
    relation, options = connection.from_df(mixed_frame(1500, seed=0)), {"max_depth": 6, **columns_for(target)}
    tree, again, other = (penjing.fit(relation, random_state=seed, **options) for seed in (0, 0, 1))
    assert_same_tree(tree, again)
    assert str(tree) != str(other)
    assert tree.root.weight + tree._tree.origin.validation_weight == 1500
    assert 1150 < tree.root.weight < 1250
    best = min(tree.pruning_path(), key=lambda step: step.cv_error)
    assert best.leaves == tree.n_leaves < max(step.leaves for step in tree.pruning_path())
    if target == "grade":  # The export's score, beside the one from moving the rows down the tree.
        assert tree._tree.origin.validation_score == pytest.approx(1 - best.cv_error)


def test_folds_run_in_the_engine(connection):
    relation, options = connection.from_df(TRAINING), {"max_depth": 2, "cv": 2, **columns_for("amount")}
    assert penjing.fit(relation, prune="cv", **options).root.weight == 400
    ours, theirs = penjing.compare(relation, **options), penjing.cross_validate(TRAINING, algorithm="cart", **options)
    assert set(ours) == {"cart", "auto"}
    assert ours["cart"].score == pytest.approx(theirs.score, abs=0.1)


@pytest.mark.parametrize(("algorithm", "target"), [("c45", "grade"), ("rpart", "grade"), ("cart", "amount")])
def test_a_relation_is_answered_and_scored_as_its_rows_are_in_memory(connection, algorithm, target):
    tree = penjing.fit(TRAINING, algorithm=algorithm, max_depth=3, **columns_for(target))
    relation = connection.from_df(VALIDATION)
    answered = tree.apply(tree.predict(relation))
    assert answered.columns == [*VALIDATION, "prediction", "leaf"]
    assert answered.df()["prediction"].tolist() == pytest.approx(tree.predict(VALIDATION).tolist())
    assert answered.df()["leaf"].tolist() == tree.apply(VALIDATION).tolist()
    if tree.classes:
        np.testing.assert_allclose(tree.predict_proba(relation).df().iloc[:, -3:], tree.predict_proba(VALIDATION))
    ours, theirs = (tree.evaluate(rows, sample_weight="weight").to_dict() for rows in (relation, VALIDATION))
    assert flat(ours) == pytest.approx(flat(theirs), rel=1e-3 if algorithm == "c45" else 1e-6)


def test_a_relation_that_cannot_be_answered_says_why(connection):
    tree, relation = (
        penjing.fit({"age": [1, 2], "y": ["a", "b"]}, "y", algorithm="cart"),
        connection.sql("SELECT '1' AS age"),
    )
    with pytest.raises(penjing.Error, match="'age' held number values in training"):
        tree.predict(relation)
    with pytest.raises(penjing.Error, match="No column named 'age' in the relation"):
        tree.predict(relation.select("age AS years"))
    with pytest.warns(penjing.DataWarning, match="prediction_2"):
        assert tree.predict(connection.sql("SELECT 2 AS age, 0 AS Prediction")).fetchall() == [(2, 0, "b")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithm": "j48"}, "Use algorithm='c45', or set engine='memory'"),
        ({"algorithm": "rpart"}, "Use algorithm='cart'"),
        ({"missing": "surrogate"}, "Use missing='learned'"),
        ({"prune": "pessimistic"}, "Use prune='post'"),
        ({"cv": [([0], [1])]}, "Give a number of folds"),
        ({"engine": "spark"}, "needs a Spark DataFrame"),
        ({"memory_limit": "plenty"}, "such as '2GB'"),
        ({"max_bins": 1}, "2 or more"),
    ],
)
def test_what_sums_cannot_do_is_refused_before_any_reading(options, message):
    with pytest.raises(penjing.Error, match=message):
        penjing.fit("not-there.parquet", "y", **DUCKDB | options)


@pytest.mark.parametrize("ending", [None, KeyboardInterrupt, MemoryError])
def test_nothing_is_left_behind_however_a_fit_ends(tmp_path, monkeypatch, ending):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with duckdb.connect(tmp_path / "own.duckdb") as writer:
        writer.from_df(TRAINING).create("loans")
    before, used = (tmp_path / "own.duckdb").read_bytes(), []

    def listen(doing, _):
        if doing == "level 2":
            used.extend(scratch.glob("*/*"))
            if ending:
                raise ending

    token = progress.listener.set(listen)
    with duckdb.connect(tmp_path / "own.duckdb", read_only=True) as own:
        try:
            penjing.fit(own.table("loans"), max_depth=2, **columns_for("grade"))
        except (KeyboardInterrupt, MemoryError) as error:
            assert type(error) is ending
        finally:
            progress.listener.reset(token)
        assert own.sql("SHOW ALL TABLES").select("name").fetchall() == [("loans",)]
    assert used
    assert not list(scratch.iterdir())
    assert (tmp_path / "own.duckdb").read_bytes() == before


def test_ctrl_c_during_a_query_is_a_keyboard_interrupt(tmp_path, monkeypatch, request):
    # Whatever started the tests may ignore SIGINT.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(KeyboardInterrupt), connected("duckdb", None, EngineOptions()) as backend:
        threading.Timer(0.1, signal.pthread_kill, [threading.main_thread().ident, signal.SIGINT]).start()
        backend.rows(Query("(SELECT sum(hash(range)) FROM range(3000000000))"))
    assert not list(tmp_path.iterdir())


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


def test_too_little_memory_for_duckdb_is_an_error_with_a_way_out(long_frame):
    with pytest.raises(penjing.Error, match="Raise memory_limit"):
        penjing.fit(long_frame, "y", memory_limit="1MB", **DUCKDB)
