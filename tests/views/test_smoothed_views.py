"""A smoothed tree predicts by its estimates and counts its real rows. test_export_agreement.py runs its exports."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from drawn import Picture
from export_cases import outvoted, smooth
from helpers import quiet
from hypothesis import given, settings
from random_tables import random_problem, seeds

import penjing

pytestmark = quiet


def test_every_view_gives_the_answer_that_is_not_the_majority():
    tree = outvoted()
    leaf = tree.root.children[1]
    assert (tree.predict({"x": [2]})[0], leaf.counts.tolist()) == ("a", [1, 1.25])
    assert [(rule.prediction, rule.right) for rule in tree.rules()] == [("a", 40), ("a", 1), ("b", 4)]
    assert [rule.condition for rule in tree.rules(merge=True, prediction="a")] == ["x in {1, 2}"]
    assert Picture(tree.to_svg()).node_boxes[2].lines == ["b: 55.6%", "weight 2.25", "answer: a"]
    assert str(tree).splitlines()[-2].split()[-5:-1] == ["a", "2.25", "1.25", "55.6%"]
    why = tree.explain({"x": 2})
    assert (why.prediction, why.change.prediction) == ("a", "b")
    assert "probabilities are smoothed" in str(why)
    node = ElementTree.fromstring(tree.to_pmml()).find(f".//{{*}}Node[@id='{leaf.id}']")
    shares = node.findall("{*}ScoreDistribution")
    assert (node.get("score"), [float(share.get("recordCount")) for share in shares]) == ("a", [1, 1.25])
    assert [float(share.get("probability")) for share in shares] == tree.predict_proba({"x": [2]})[0].tolist()


def test_leaves_that_agree_merge_though_their_parent_differs():
    tree = penjing.fit({"x": [1, 1, 2, 2, 2]}, list("abbba"), algorithm="cart")._tree
    tree = penjing.DecisionTree(replace(tree, estimates=np.array([[0.6, 0.4], [0.4, 0.6], [0.3, 0.7]])))
    assert [(rule.condition, rule.prediction, rule.right) for rule in tree.rules(merge=True)] == [("all rows", "b", 3)]


def test_a_leafs_spread_is_about_its_answer():
    # The root's mean is 6, and each row leans a third of the way to it.
    tree = smooth(penjing.fit({"x": [1, 2]}, [0.0, 12.0], algorithm="cart", task="regression"))
    assert [(rule.prediction, rule.rmse) for rule in tree.rules()] == [pytest.approx((2, 2)), pytest.approx((10, 2))]
    picture = Picture(tree.to_svg())
    assert [card.lines for card in picture.node_boxes[1:]] == [["2", "± 2 in 1 row"], ["10", "± 2 in 1 row"]]
    assert any("the smoothed mean ± its RMSE" in text for text in picture.texts)
    header, *_, last = str(tree).splitlines()[1:]
    assert (header.split(), last.split()[-3:]) == (["answer", "rows", "RMSE"], ["10", "1", "2"])


@settings(max_examples=settings.default.max_examples // 4)
@given(seeds)
def test_reasons_and_merged_rules_agree_with_predict(seed):
    problem = random_problem(seed, ("multiway", "one_vs_rest", "subset"), ("fractional", "learned"))
    tree, row = smooth(problem.fit()), {name: cells[:1] for name, cells in problem.new_rows.items()}
    why, (answer,) = tree.explain(row), tree.predict(row)
    figure = answer if problem.regression else tree.predict_proba(row)[0, list(tree.classes).index(answer)]
    assert why.prediction == answer
    assert why.baseline + sum(why.contributions.values()) == pytest.approx(figure)

    def rows_by_answer(rules):
        return {rule.prediction: sum(r.rows for r in rules if r.prediction == rule.prediction) for rule in rules}

    assert rows_by_answer(tree.rules(merge=True)) == pytest.approx(rows_by_answer(tree.rules()))
