from math import log2

import pytest

import penjing

TABLE = {"x": [1, 2, 3, 5, 7, 9], "noise": ["u"] * 6, "y": list("aabbbc")}


def test_a_tree_says_what_it_was_fitted_on():
    tree = penjing.fit(TABLE, "y", algorithm="cart", max_depth=4)
    assert (tree.features, tree.target, tree.task) == (["x", "noise"], "y", "classification")
    assert (tree.settings["algorithm"], tree.settings["criterion"], tree.settings["max_depth"]) == ("cart", "gini", 4)
    assert penjing.fit(TABLE, "x", algorithm="cart", task="regression").task == "regression"


def test_what_a_tree_hands_out_cannot_change_it():
    tree = penjing.fit(TABLE, "y", algorithm="cart")
    for name in ("features", "target", "task", "settings", "nodes"):
        with pytest.raises(AttributeError):
            setattr(tree, name, None)
    tree.settings["algorithm"] = "id3"
    assert tree.settings["algorithm"] == "cart"
    tree.features.clear()
    tree.nodes.clear()
    assert (len(tree.features), len(tree.nodes)) == (2, 5)


def test_nodes_know_their_parent_and_depth_and_come_in_id_order():
    tree = penjing.fit(penjing.datasets.load("penguins"), algorithm="cart").collapse(1)
    ids = [node.id for node in tree.nodes]
    assert ids == sorted(set(ids)) != list(range(len(ids)))
    assert (tree.root.parent, tree.root.depth) == (None, 0)
    assert sum(node.is_leaf for node in tree.nodes) == tree.n_leaves
    for node in tree.nodes:
        assert all((child.parent, child.depth) == (node, node.depth + 1) for child in node.children)


def test_gain_and_impurity_are_the_books():
    # Section 4.2.1: Ent(D) = 0.998 and Gain(D, 纹理) = 0.381. Section 4.4.2: 0.252 with missing values is 色泽's.
    root = penjing.fit(penjing.datasets.load("watermelon-2.0"), algorithm="id3").root
    assert (round(root.impurity, 3), round(root.gain, 3)) == (0.998, 0.381)
    assert root.children[2].gain is None
    incomplete = penjing.fit(penjing.datasets.load("watermelon-2.0-alpha"), algorithm="id3", features=["色泽"])
    assert round(incomplete.root.gain, 3) == 0.252


def test_the_gain_is_not_the_ratio_and_a_regressions_impurity_is_its_variance():
    root = penjing.fit({"x": [1, 2, 3, 5]}, list("abbb"), algorithm="c45").root
    assert root.gain == pytest.approx(0.25 * log2(4) + 0.75 * log2(4 / 3))
    root = penjing.fit({"x": [1, 2, 3, 5]}, [0.5, 0.5, 4.5, 4.5], algorithm="cart").root
    assert (root.impurity, root.gain, root.children[0].impurity) == (4, 4, 0)


def test_a_warning_points_at_the_users_line():
    with pytest.warns(penjing.DataWarning, match="row number") as caught:
        penjing.fit({"id": range(40)}, ["a", "b"] * 20, algorithm="cart")
    assert caught[0].filename == __file__
