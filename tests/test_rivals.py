from dataclasses import replace

import numpy as np
import pytest
from drawn import forced_at_root, second_best_at_root
from helpers import DATA, nodes_of, quiet, read_json
from hypothesis import given, settings
from random_tables import seeds
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from test_rules import AGES, retraceable_problem

import penjing
from penjing import datasets
from penjing.search.curves import gain_curve

pytestmark = quiet
BOOK = read_json(DATA / "textbook.json")
MELONS = datasets.load("watermelon-2.0")


def test_the_books_three_way_tie_is_marked_even_after_saving(tmp_path):
    penjing.fit(MELONS, algorithm="id3").save(tmp_path / "m.json")
    rivals = penjing.load(tmp_path / "m.json").rivals(1)
    assert {r.column: r.score for r in rivals} == {
        column: pytest.approx(entry["exact"]) for column, entry in BOOK["2.0"]["gain_in_纹理=清晰"].items()
    }
    assert str(rivals).splitlines() == [
        "Node 1 (纹理 = 清晰), on the training rows",
        "",
        "rank  split            gain  note",
        "   1  根蒂, by level  0.458  chosen, tie",
        "   1  脐部, by level  0.458  tie",
        "   1  触感, by level  0.458  tie",
        "   4  敲声, by level  0.331",
        "   5  色泽, by level  0.043",
    ]


def test_a_table_scores_every_column():
    table = datasets.load("watermelon-3.0")
    tree = penjing.fit(table, algorithm="c45")
    rivals = tree.rivals(0, table)
    assert (len(tree.rivals(0)), len(rivals)) == (6, 8)
    assert [r.column for r in rivals if not r.below_average] == ["含糖率", "密度", "纹理", "脐部"]
    for rival in rivals[2:]:
        assert rival.score == pytest.approx(BOOK["2.0"]["gain_ratio_root"][rival.column]["exact"])
    assert rivals.to_frame()["chosen"].tolist() == [True] + [False] * 7


def test_a_higher_ratio_that_lost_is_said_to_be_below_the_average_gain():
    table = {"wide": list("abcdefgh"), "rare": list("pqqqqqqq"), "y": list("yynnnnnn")}
    rivals = penjing.fit(table, "y", algorithm="c45").rivals(0)
    assert rivals[1].score > rivals[0].score
    assert [(r.column, r.below_average) for r in rivals] == [("wide", None), ("rare", True)]


@settings(max_examples=60)
@given(seeds)
def test_the_training_table_gives_the_rivals_that_the_tree_kept(seed):
    problem = retraceable_problem(seed)
    tree = problem.fit()
    for node in [node for node in nodes_of(tree) if not node.is_leaf][:5]:
        kept, again = (
            tree.rivals(node.id),
            tree.rivals(node.id, problem.columns, problem.target, sample_weight=problem.weights),
        )
        assert [(r.split, r.chosen) for r in again] == [(r.split, r.chosen) for r in kept]
        assert [r.score for r in again] == pytest.approx([r.score for r in kept], abs=1e-9)
        assert kept[0].chosen
        assert "leads to" not in str(kept)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "gain_ratio"])
def test_a_split_chosen_by_looking_ahead_takes_its_place_by_score(criterion):
    table = {"best": list("ppppqqqq"), "next": list("pppqqqqq"), "last": list("ppqqqqqq"), "y": list("aaaabbbb")}
    greedy = penjing.fit(table, "y", algorithm="cart", criterion=criterion)
    tree = second_best_at_root(greedy)
    assert [(r.rank, r.column, r.chosen, r.below_average) for r in tree.rivals(0)] == [
        (1, "best", False, None),
        (2, "next", True, None),
        (3, "last", False, None),
    ]
    views = tree.rivals(0), tree.rivals(0, table), greedy.rivals(0), forced_at_root(tree).rivals(0)
    assert ["for the tree that it leads to" in str(view) for view in views] == [True, True, False, False]


def test_a_rival_on_the_splits_own_column_and_threshold_is_not_the_split():
    tree = penjing.fit({"x": [1, 2, None, 8, 9]}, list("aaabb"), algorithm="cart")._tree
    rivals = tree.splits.rivals.copy()
    rivals[0, 0] = tree.splits.chosen[0]
    rivals["missing"][0, 0], rivals["gain"][0, 0] = 1, 0.49
    found = penjing.DecisionTree(replace(tree, splits=replace(tree.splits, rivals=rivals))).rivals(0)
    assert [(r.split, r.chosen) for r in found] == [("x > 5 or missing", False), ("x <= 5 or missing", True)]


@pytest.mark.parametrize("algorithm", ["j48", "rpart"])
def test_the_tools_recipes_find_their_own_root_again(algorithm):
    table = datasets.load("penguins")
    tree = penjing.fit(table, algorithm=algorithm)
    assert [(r.column, r.chosen, r.score) for r in tree.rivals(0, table)] == [
        (r.column, r.chosen, pytest.approx(r.score)) for r in tree.rivals(0)
    ]


def test_new_levels_count_as_missing_and_new_classes_have_no_say():
    tree = penjing.fit({"k": list("aabb"), "y": list("ppqq")}, "y", algorithm="id3")
    (rival,) = tree.rivals(0, {"k": ["a", "b", "new", "new", "a"], "y": ["p", "q", "p", "q", "other"]})
    assert rival.gain == pytest.approx(0.5)


def test_other_rows_may_prefer_another_split():
    rivals = penjing.fit(AGES, "y", algorithm="cart").rivals(0, {"age": [1, 3], "y": ["a", "b"]})
    assert [(r.split, r.chosen) for r in rivals] == [("age <= 2", False)]
    assert str(rivals).endswith("is not among these: age <= 30.")


def test_a_leaf_has_rivals_only_with_a_table():
    tree = penjing.fit(AGES, "y", algorithm="cart", max_depth=1)
    assert [rival.split for rival in tree.rivals(2, AGES)] == ["age <= 45"]
    assert "No column separates" in str(tree.rivals(2, {"age": [50], "y": ["a"]}))
    with pytest.raises(penjing.Error, match=r"Node 2 is a leaf.*Give a table"):
        tree.rivals(2)
    with pytest.raises(penjing.Error, match=r"No row .* reaches node 2"):
        tree.rivals(2, {"age": [1], "y": ["a"]})
    with pytest.raises(penjing.Error, match="no node 9"):
        tree.rivals(9)


def test_the_gain_curve_has_the_books_thresholds():
    table = datasets.load("watermelon-3.0")
    tree = penjing.fit(table, algorithm="id3")
    thresholds, gains = gain_curve(tree._tree, tree._encoder({}).examples(table), 6)
    assert thresholds.tolist() == BOOK["3.0"]["密度"]["candidate_thresholds"]
    assert gains.max() == pytest.approx(BOOK["3.0"]["密度"]["gain"]["exact"])


@pytest.mark.parametrize("peer", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_importances_by_gain_are_scikit_learns(peer):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(500, 4)).astype(np.float32).astype(float)
    y = x[:, 2] + x[:, 0] / 2 + rng.normal(size=500) / 2
    y = y > 0 if peer is DecisionTreeClassifier else y
    found = penjing.fit(x, y, algorithm="cart", max_depth=3).importances()
    assert [found[f"x{j}"] for j in range(4)] == pytest.approx(peer(max_depth=3).fit(x, y).feature_importances_)
    assert list(found)[:2] == ["x2", "x0"]


def test_shuffling_the_column_that_decides_costs_half_the_accuracy_and_leaves_the_table_alone():
    x = np.random.default_rng(0).normal(size=(4000, 2))
    y, before = x[:, 1] > 0, x.copy()
    tree = penjing.fit(x, y, algorithm="cart")
    found = tree.importances(x, y)
    assert found == {"x1": pytest.approx(0.5, abs=0.02), "x0": 0}
    assert found == tree.importances(x, y) != tree.importances(x, y, random_state=1)
    assert list(found.to_frame()) == ["column", "gain", "permutation", "spread", "forced"]
    assert (x == before).all()


def test_importances_of_a_leaf_are_zero_and_bad_requests_are_refused():
    assert penjing.fit(AGES, "y", algorithm="cart", max_depth=0).importances(AGES) == {"age": 0}
    tree = penjing.fit({"x": [1, 2]}, [0.5, 1.5], algorithm="cart")
    with pytest.raises(penjing.Error, match="no R² to lose"):
        tree.importances({"x": [1, 2]}, [1.5, 1.5])
    with pytest.raises(penjing.Error, match="n_repeats must be"):
        tree.importances(n_repeats=0)
