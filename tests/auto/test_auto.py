from decimal import ROUND_CEILING, Decimal

import numpy as np
import pytest
from helpers import quiet
from hypothesis import given, settings
from random_tables import random_problem, seeds
from sklearn.datasets import make_friedman1
from sklearn.tree import DecisionTreeRegressor

import penjing

pytestmark = quiet
PENGUINS = penjing.datasets.load("penguins")


def rows_by_node(tree, rows):
    """Each node with the rows that reach it, from `apply` alone."""
    leaves, nodes, reach = tree.apply(rows), [tree.root], {}
    for node in nodes:
        nodes += node.children
    for node in reversed(nodes):
        reach[node.id] = np.any([reach[child.id] for child in node.children] or [leaves == node.id], axis=0)
    return [(node, reach[node.id]) for node in nodes]


def places_needed(lower, upper):
    """The fewest decimal places (negative for tens) of any number from lower to just below upper."""
    lower, upper = Decimal(repr(float(lower))), Decimal(repr(float(upper)))
    return next(p for p in range(-20, 20) if lower.scaleb(p).to_integral(ROUND_CEILING).scaleb(-p) < upper)


@pytest.fixture(scope="module")
def penguins():
    return penjing.fit(PENGUINS)


@settings(max_examples=40)
@given(seeds)
def test_on_any_table_counts_are_real_and_limits_hold(seed):
    problem = random_problem(seed, splits=("subset", "one_vs_rest", "multiway"), missing=("learned",))
    most = (None, 2, 5)[seed % 3]
    tree = problem.fit(algorithm="auto", effort=1, max_leaf_nodes=most)
    weights, limits = np.array(problem.weights), problem.options
    assert tree.n_leaves <= (most or np.inf) and tree.depth <= limits.get("max_depth", np.inf)
    for node, here in rows_by_node(tree, problem.columns):
        assert node.weight == pytest.approx(weights[here].sum())
        if node.children:
            assert node.weight >= limits.get("min_samples_split", 0) - 1e-6
            filled = [child.weight for child in node.children if child.weight]
            assert len(filled) >= 2 and min(filled) >= limits.get("min_samples_leaf", 0) - 1e-6
    if not problem.regression:
        proba = tree.predict_proba(problem.new_rows)
        assert ((proba > 0) & (proba < 1)).all() and np.allclose(proba.sum(axis=1), 1)


@pytest.mark.parametrize("effort", [0, 1])
@pytest.mark.parametrize("unit", [1e-9, 1, 1e7])
def test_thresholds_are_the_roundest_that_split_the_rows_the_same_way(effort, unit):
    X, y = make_friedman1(150, 5, random_state=0)
    X = (X - 0.3) * unit
    tree = penjing.fit(X, y, max_leaf_nodes=12, effort=effort)
    assert tree.n_leaves == 12
    for node, here in rows_by_node(tree, X):
        if node.children:
            values = X[here, int(node.column[1:])]
            places = places_needed(values[values <= node.threshold].max(), values[values > node.threshold].min())
            assert Decimal(repr(node.threshold)).scaleb(places) % 1 == 0


def test_three_rows_never_make_it_certain():
    tree = penjing.fit({"x": [1, 2, 3, 7, 8, 9]}, list("aaabbb"))
    assert tree.n_leaves == 2 and tree.root.children[0].counts.tolist() == [3, 0]
    # Three rows of its own, and one that is its parent's half and half.
    assert tree.predict_proba({"x": [1]})[0] == pytest.approx([3.5 / 4, 0.5 / 4])


def test_looking_ahead_finds_a_pair_of_columns_that_gain_nothing_alone():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(2000, 2))
    y = X[:, 0] ^ X[:, 1]
    table = {"hint": np.where(rng.random(2000) < 0.6, y, 1 - y), "a": X[:, 0], "b": X[:, 1]}
    greedy, searched = (penjing.fit(table, y, max_leaf_nodes=4, effort=effort) for effort in (0, 1))
    assert greedy.root.column == "hint" and (greedy.predict(table) == y).mean() < 0.9
    assert (searched.predict(table) == y).all()


def test_it_beats_a_greedy_tree_of_any_size_on_new_rows():
    X, y = make_friedman1(3200, noise=1, random_state=1)
    sizes = (8, 16, 32, 64, None)
    greedy = (DecisionTreeRegressor(max_leaf_nodes=k, random_state=0).fit(X[:200], y[:200]) for k in sizes)
    best = max(tree.score(X[200:], y[200:]) for tree in greedy)
    assert penjing.fit(X[:200], y[:200]).evaluate(X[200:], y[200:]).r2 > best + 0.02


@pytest.mark.parametrize("target", [lambda rng: rng.integers(2, size=300), lambda rng: rng.normal(size=300)])
def test_noise_gets_no_tree(target):
    rng = np.random.default_rng(0)
    assert penjing.fit(rng.normal(size=(300, 6)), target(rng), effort=1).n_leaves <= 2


@pytest.mark.parametrize("effort", [0, 1])
def test_a_column_with_many_levels_does_not_win_by_luck(effort):
    rng = np.random.default_rng(0)
    x = rng.normal(size=600)
    table = {"id": [f"i{n}" for n in range(600)], "zip": [f"z{n}" for n in rng.integers(150, size=600)], "x": x}
    tree = penjing.fit(table, x + rng.normal(size=600) > 0, effort=effort)
    assert tree.root.column == "x" and abs(tree.root.threshold) < 0.5 and tree.importances()["id"] == 0


@pytest.mark.parametrize("unequal", [{"costs": {True: {False: 9}}}, {"class_weight": {True: 9}}, "sample_weight"])
def test_unequal_mistakes_move_the_cut_to_where_they_balance(unequal):
    rng = np.random.default_rng(0)
    X = rng.random((2000, 3))
    y = rng.random(2000) < np.select([X[:, 0] < 0.3, X[:, 0] < 0.7], [0.01, 0.3], 0.9)  # Else the cut is at 0.7.
    options = {unequal: 1 + 8.0 * y} if unequal == "sample_weight" else unequal
    tree = penjing.fit(X, y, max_leaf_nodes=2, effort=1, **options)
    assert tree.root.threshold == pytest.approx(0.3, abs=0.03)
    if "costs" in options:  # The probabilities stay true.
        assert tree.predict_proba(X)[:, 1].mean() == pytest.approx(y.mean(), abs=0.03)


def test_the_seed_alone_decides_the_tree(penguins):
    assert penjing.fit(PENGUINS, n_jobs=1).to_text(details=True) == penguins.to_text(details=True)


def test_the_path_shows_score_against_size_and_another_can_be_taken(penguins):
    path = penguins.pruning_path()
    assert path[0].leaves == 1 and path[0].cv_error == pytest.approx(1 - 152 / 344, abs=0.01)
    (own,) = [step for step in path if step.leaves == penguins.n_leaves]
    assert own.training_error == pytest.approx(1 - penguins.evaluate(PENGUINS).accuracy)
    other = penjing.fit(PENGUINS, cp=path[2].cp)
    assert other.n_leaves == path[2].leaves
    assert 1 - other.evaluate(PENGUINS).accuracy == pytest.approx(path[2].training_error)


def test_gains_are_those_of_the_real_rows(penguins):
    root = penguins.root

    def gini(node):
        return 1 - ((node.counts / node.weight) ** 2).sum()

    fall = gini(root) - sum(child.weight / root.weight * gini(child) for child in root.children)
    assert [rival.gain for rival in penguins.rivals(0) if rival.chosen] == pytest.approx([fall])


def test_estimates_survive_saving_and_pruning(penguins, tmp_path):
    penguins.save(tmp_path / "m.json")
    loaded = penjing.load(tmp_path / "m.json")
    assert (loaded.predict_proba(PENGUINS) == penguins.predict_proba(PENGUINS)).all()
    assert 0 < loaded.prune(3).predict_proba(PENGUINS).min() < 0.05


@pytest.mark.parametrize("options", [{"algorithm": "cart"}, {"prune": "pessimistic"}, {"prune": "none"}])
def test_effort_is_refused_where_nothing_searches(options):
    with pytest.raises(penjing.Error, match="`effort` is for algorithm='auto'"):
        penjing.fit(PENGUINS, effort=2, **options)


def test_guessing_the_majority_is_not_fooled_by_class_weights():
    table, y = {"x": list(range(100))}, [0] * 15 + [1] * 85
    tree = penjing.fit(table, y, algorithm="cart", class_weight="balanced")
    assert tree.evaluate(table, y).baseline.accuracy == 0.85


def test_the_root_is_not_given_to_a_weak_column_for_a_tiny_saving():
    rng = np.random.default_rng(0)
    x, z = rng.normal(size=200), rng.normal(size=200)
    root = penjing.fit({"x": x, "z": z}, (x > 0) * 3 + z * 0.3, effort=1).root
    assert (root.column, root.threshold) == ("x", 0)
