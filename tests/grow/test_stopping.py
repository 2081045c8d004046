import numpy as np
import pytest
from helpers import leaves_of, nodes_of, quiet
from hypothesis import given
from hypothesis import strategies as st
from random_tables import random_problem, seeds

import penjing

TEXTBOOK = ["id3", "c45", "cart"]


@pytest.mark.parametrize("algorithm", [*TEXTBOOK, "j48", "rpart", "auto"])
def test_one_class_or_one_row_is_a_leaf(algorithm):
    assert penjing.fit({"x": [1, 2, 3]}, ["a"] * 3, algorithm=algorithm).n_leaves == 1
    assert penjing.fit({"x": [1]}, ["a"], algorithm=algorithm).predict({"x": [7, None]}).tolist() == ["a", "a"]


@pytest.mark.parametrize("algorithm", TEXTBOOK)
def test_rows_that_no_column_separates_get_the_majority(algorithm):
    tree = penjing.fit({"x": [1, 1, 1], "kind": ["u"] * 3, "empty": [None] * 3}, ["a", "b", "b"], algorithm=algorithm)
    assert (tree.n_leaves, tree.root.prediction) == (1, "b")


@pytest.mark.parametrize("algorithm", TEXTBOOK)
def test_growth_goes_through_a_split_that_gains_nothing(algorithm):
    table = {"empty": [None] * 4, "p": ["0", "0", "1", "1"], "q": [0, 1, 0, 1], "y": ["a", "b", "b", "a"]}
    assert penjing.fit(table, "y", algorithm=algorithm).predict(table).tolist() == table["y"]
    assert penjing.fit(table, "y", algorithm=algorithm, min_gain=1e-6).n_leaves == 1


def test_a_branch_with_no_rows_takes_its_parents_answer():
    tree = penjing.fit({"kind": ["u", "v", "v"]}, ["a", "b", "b"], algorithm="id3", levels={"kind": ["w", "u", "v"]})
    assert (tree.root.children[0].weight, tree.root.children[0].prediction) == (0, "b")
    np.testing.assert_allclose(tree.predict_proba({"kind": ["w"]}), [[1 / 3, 2 / 3]])


def test_very_many_levels_with_no_rows_share_one_branch():
    levels = {"kind": [f"k{i}" for i in range(500)]}
    tree = penjing.fit({"kind": ["k1", "k7", "k7"]}, ["a", "b", "b"], algorithm="id3", levels=levels)
    assert [child.weight for child in tree.root.children] == [1, 2, 0]
    assert tree.apply({"kind": ["k1", "k7", "k300", "unseen"]}).tolist() == [1, 2, 3, 2]


def test_min_gain_is_the_gain_and_never_the_ratio():
    melons = penjing.datasets.load("watermelon-2.0")  # The root gains 0.381, with a ratio of 0.263.
    assert penjing.fit(melons, algorithm="c45", min_gain=0.38).n_leaves > 1
    assert penjing.fit(melons, algorithm="c45", min_gain=0.39).n_leaves == 1


@quiet
@given(seeds, st.integers(1, 9))
def test_max_leaf_nodes_keeps_a_top_of_the_full_tree_within_the_limit(seed, most):
    problem = random_problem(seed, ("multiway", "one_vs_rest", "subset"))
    full, small = problem.fit(), problem.fit(max_leaf_nodes=most)
    assert small.n_leaves <= most
    if problem.options["categorical_splits"] != "multiway":
        assert small.n_leaves == min(most, full.n_leaves)
    pairs = [(small.root, full.root)]
    for ours, theirs in pairs:
        assert ours.condition == theirs.condition
        pairs += zip(ours.children, theirs.children, strict=False)


@quiet
@given(seeds)
def test_size_limits_hold_in_weight(seed):
    tree = random_problem(seed, ("multiway", "subset")).fit(min_samples_leaf=2.5, min_samples_split=7)
    assert all(leaf.weight == 0 or leaf.weight > 2.5 - 1e-6 or not leaf.id for leaf in leaves_of(tree))
    assert all(node.is_leaf or node.weight > 7 - 1e-6 for node in nodes_of(tree))


def test_weights_too_small_for_a_size_limit_get_a_warning():
    with pytest.warns(penjing.DataWarning, match="weigh 1 in all.*min_samples_split"):
        tree = penjing.fit(penjing.datasets.load("penguins"), algorithm="j48", sample_weight=np.full(344, 1 / 344))
    assert tree.n_leaves == 1


def test_one_of_rparts_sizes_sets_the_other():
    penguins = penjing.datasets.load("penguins")
    settings = penjing.fit(penguins, algorithm="rpart", min_samples_split=9)._tree.info.settings
    assert settings["min_samples_leaf"] == 3
    assert penjing.fit(penguins, algorithm="rpart", min_samples_leaf=2)._tree.info.settings["min_samples_split"] == 6


def test_an_ordered_category_is_cut_only_between_neighbours():
    table = {"size": ["S", "M", "M", "L", "XL"], "y": ["a", "b", "b", "a", "a"]}
    options = {"levels": {"size": ["S", "M", "L", "XL"]}, "max_depth": 1}
    assert penjing.fit(table, "y", algorithm="cart", **options).root.children[0].condition == "size = M"
    tree = penjing.fit(table, "y", algorithm="cart", ordered="size", **options)
    assert [child.condition for child in tree.root.children] == ["size in {S, M}", "size in {L, XL}"]
    assert penjing.fit(table, "y", algorithm="id3", ordered="size", **options).n_leaves == 4


def test_many_levels_and_classes_are_grouped_by_what_they_predict():
    rng = np.random.default_rng(0)
    class_of, level = rng.integers(0, 4, 10_000), rng.integers(0, 10_000, 60_000)
    table = {"zip": [f"z{i}" for i in level], "y": class_of[level]}
    tree = penjing.fit(table, "y", algorithm="rpart")
    assert (tree.n_leaves, tree.evaluate(table).accuracy) == (4, 1)


def test_a_size_limit_that_looks_like_a_share_is_warned_of():
    with pytest.warns(penjing.DataWarning, match="min_weight_fraction_leaf"):
        penjing.fit({"x": [1, 2, 3, 4]}, list("aabb"), algorithm="cart", min_samples_leaf=0.05)
