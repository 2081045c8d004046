import re
import sys

import numpy as np
import pytest
from helpers import forced_at_root, leaves_of, quiet, read_columns
from hypothesis import given, settings
from random_tables import AGES, any_problem, random_problem, retraceable_problem, rows_of, seeds

import penjing
from penjing import datasets
from penjing.analysis.merging import merge_agreeing_leaves
from penjing.analysis.rules import node_rules
from penjing.tree.conditions import And, Interval, IsMissing, Not, OneOf, Or
from penjing.views.condition_text import rule_text

pytestmark = quiet


def test_tests_on_one_column_are_merged():
    assert str(penjing.fit(AGES, "y", algorithm="cart").rules()).splitlines() == [
        "node  rows  of all  rate of b         rule",
        "   1     2   33.3%       0.0%         if age <= 30 then y = a",
        "   3     2   33.3%     100.0% ██████  if 30 < age <= 45 then y = b",
        "   4     2   33.3%       0.0%         if age > 45 then y = a",
        "",
        "Counted on the training rows (6).",
    ]


def test_levels_ruled_out_one_by_one_are_listed_together():
    tree = penjing.fit({"k": list("aaabbc")}, list("pppqqr"), algorithm="cart")
    assert [rule.condition for rule in tree.rules()] == ["k = a", "k = b", "k not in {a, b}"]


def test_rules_are_counted_on_any_table():
    table = {"age": [10, 20, 30, 44], "truth": ["a", "b", "other", "b"], "w": [3, 1, 1, 5]}
    rules = penjing.fit(AGES, "y", algorithm="cart").rules(table, "truth", sample_weight="w")
    assert [(r.rows, r.coverage, r.right, r.accuracy) for r in rules] == [
        (5, 0.5, 3, 0.6),
        (5, 0.5, 5, 1),
        (0, 0, 0, None),
    ]


def test_a_regression_rule_has_its_mean_and_error():
    tree = penjing.fit({"x": [1, 1, 5, 5]}, [1.5, 3.5, 10.5, 10.5], algorithm="cart")
    assert [(rule.prediction, rule.rmse) for rule in tree.rules()] == [(2.5, 1), (10.5, 0)]
    assert [rule.rmse for rule in tree.rules({"x": [0]}, [5.5])] == [3, None]


def test_a_filter_keeps_one_class_even_if_it_is_false():
    tree = penjing.fit({"age": AGES["age"]}, [y == "b" for y in AGES["y"]], algorithm="cart")
    for label in (False, np.False_, "False"):
        assert [rule.condition for rule in tree.rules(prediction=label)] == ["age <= 30", "age > 45"]


def test_siblings_that_agree_merge_in_the_view_and_not_in_the_model():
    tree = penjing.fit({"x": [1] * 4 + [2] * 4}, list("aaaaaaab"), algorithm="cart")
    assert [(rule.node, rule.rows, rule.right) for rule in tree.rules(merge=True)] == [(0, 8, 7)]
    assert "always target = a" in str(tree.rules(merge=True))
    assert tree.predict_proba({"x": [1, 2]})[:, 0].tolist() == [1, 0.75]
    melons = penjing.fit(datasets.load("watermelon-2.0"), algorithm="id3").rules(merge=True)
    assert "纹理 = 清晰 and 根蒂 = 稍蜷 and 色泽 in {青绿, 浅白}" in [rule.condition for rule in melons]


def test_details_say_where_missing_values_go():
    def conditions(missing):
        table = {"x": [1, 2, 7, 8, 9], "z": [7, 6, 3, 2, 1], "y": list("aabbb")}
        return [r.condition for r in penjing.fit(table, "y", algorithm="cart", missing=missing).rules(details=True)]

    assert conditions("learned") == ["x <= 4.5", "x > 4.5 or missing"]
    assert conditions("fractional")[0] == "x <= 4.5 (or missing, by share: 40.0% for x)"
    assert conditions("surrogate")[0] == "x <= 4.5 or (x is missing and z > 4.5)"


def reads_true(condition, row):
    """A printed rule, read as Python, for a row that has every value."""
    code = re.sub(r" or missing( or unseen)?", "", condition).replace("all rows", "True").replace(" = ", " == ")
    code = re.sub(r"c\d is missing( or unseen)?", "False", re.sub(r"c\d is not missing", "True", code))
    return eval(code, {level: level for level in "abcde"} | row)


@settings(max_examples=settings.default.max_examples // 2)
@given(seeds)
def test_a_full_training_row_meets_the_printed_rule_of_its_leaf_and_no_other(seed):
    problem = any_problem(seed)
    tree = problem.fit()
    rules, few = tree.rules(), tree.rules(merge=True)
    for row in (row for row in rows_of(problem.columns) if None not in row.values()):
        assert [rule.node for rule in rules if reads_true(rule.condition, row)] == tree.apply(row).tolist()
        assert [rule.prediction for rule in few if reads_true(rule.condition, row)] == tree.predict(row).tolist()


def meets(condition, row):
    match condition:
        case Interval(column, low, high):
            x = row[column.name]
            above = x is not None and (not low or x > low.value or (low.included and x == low.value))
            return above and (not high or x < high.value or (high.included and x == high.value))
        case OneOf(column, levels):
            return row[column.name] in levels
        case IsMissing(column):
            return row[column.name] is None
        case Not(part):
            return not meets(part, row)
        case And(parts) | Or(parts):
            return (all if isinstance(condition, And) else any)(meets(part, row) for part in parts)


@settings(max_examples=settings.default.max_examples // 2)
@given(seeds)
def test_detailed_rules_hold_for_missing_and_unseen_values(seed):
    problem = random_problem(seed, ("one_vs_rest", "subset"), ("surrogate", "learned"))
    tree = problem.fit()
    inner = tree._tree
    asked = {
        int(node): [part for clause in rule.clauses.values() for part in clause.conditions()]
        for node, rule, is_leaf in zip(inner.ids, node_rules(inner, exact=True), inner.is_leaf, strict=True)
        if is_leaf
    }
    for row, leaf in zip(rows_of(problem.new_rows), tree.apply(problem.new_rows), strict=True):
        assert [node for node, parts in asked.items() if meets(And(parts), row)] == [leaf]


@settings(max_examples=settings.default.max_examples // 2)
@given(seeds)
def test_counting_the_training_table_again_gives_the_trees_own_counts(seed):
    problem = retraceable_problem(seed)
    tree = problem.fit()
    for merge in (False, True):
        own, again = (
            tree.rules(merge=merge),
            tree.rules(problem.columns, problem.target, merge=merge, sample_weight=problem.weights),
        )
        assert sum(rule.coverage for rule in again) == pytest.approx(1)
        for mine, theirs in zip(own, again, strict=True):
            assert vars(theirs) == pytest.approx(vars(mine), abs=1e-7)


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_rules_become_a_frame(library):
    import narwhals as nw

    frame = penjing.fit(AGES, "y", algorithm="cart").rules().to_frame(library)
    assert type(frame).__module__.startswith(library)
    columns = nw.from_native(frame).to_dict(as_series=False)
    assert list(columns) == [
        "node",
        "condition",
        "prediction",
        "rows",
        "coverage",
        "right",
        "accuracy",
        "forced",
        "events",
        "rate",
    ]
    assert columns["condition"] == ["age <= 30", "30 < age <= 45", "age > 45"]


def test_a_class_that_no_leaf_gives_has_no_rules():
    rules = penjing.fit(AGES, "y", algorithm="cart", max_depth=0).rules(prediction="b")
    assert (rules, str(rules), rules.to_frame().shape) == ([], "No leaf gives that answer.", (0, 10))


def test_bad_requests_are_refused():
    tree = penjing.fit(datasets.load("penguins"), algorithm="rpart")
    with pytest.raises(penjing.Error, match=r"'gento', which is not a class. Did you mean 'Gentoo'"):
        tree.rules(prediction="gento")
    with pytest.raises(penjing.Error, match=r"names \['Gentoo'"):
        tree.rules(prediction=["Gentoo", ["Adelie"]])
    with pytest.raises(penjing.Error, match="regression tree has no classes"):
        penjing.fit({"x": [1, 2]}, [0.5, 1.5], algorithm="cart").rules(prediction=0.5)
    with pytest.raises(penjing.Error, match="none is given"):
        tree.rules(target="species")
    with pytest.raises(penjing.Error, match="merge must be True or False"):
        tree.rules(merge="no")


def test_a_frame_library_that_is_absent_is_named(monkeypatch):
    rules = penjing.fit([[1], [2]], ["a", "b"], algorithm="cart").rules()
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(penjing.Error, match=r"^This frame needs pandas"):
        rules.to_frame()


def test_every_view_marks_a_split_that_a_person_chose():
    table = {"x": [1] * 4 + [2] * 4, "y": list("aaaaaaab")}
    tree = forced_at_root(penjing.fit(table, "y", algorithm="cart"))
    for view in (tree, tree.rules(merge=True), tree.explain({"x": 1}), tree.rivals(0), tree.importances()):
        assert "chosen by hand" in str(view)
    assert len(merge_agreeing_leaves(tree._tree)) == 3


def test_a_chain_5000_deep_has_rules_and_reasons():
    tree = penjing.fit({"x": np.arange(5001)}, np.arange(5001) % 2, algorithm="cart")
    rules = tree.rules(merge=True, details=True)
    assert tree.depth == 5000
    assert rules[2500].condition == "2499.5 < x <= 2500.5"
    assert rule_text(tree._tree, len(tree._tree) - 1) == "x > 4999.5"
    explanation = tree.explain({"x": 5000})
    assert (len(explanation.path), explanation.change.values) == (5000, {"x": 4999.5})


def test_rules_follow_a_pruned_trees_ids():
    tree = penjing.fit(datasets.load("penguins"), algorithm="cart").prune(4)
    assert {rule.node for rule in tree.rules()} == {leaf.id for leaf in leaves_of(tree)}
    assert sum(rule.rows for rule in tree.rules()) == len(read_columns(datasets.load("penguins"))["species"])
