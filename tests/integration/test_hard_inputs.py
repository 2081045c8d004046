import re
import warnings
from itertools import chain

import numpy as np
import pytest
from helpers import DATA, ROOT, read_json

import penjing


def follows_the_printed_rule(tree, values):
    (threshold,) = {float(re.search(r"x <= (\S+)", str(view))[1]) for view in (tree, tree.rules(), tree.rivals(0))}
    low, high = (child.prediction for child in tree.root.children)
    assert tree.predict({"x": values}).tolist() == [low if value <= threshold else high for value in values]


def value_at_threshold_follows_rule(tree, fit, rows):
    threshold = tree.root.threshold
    follows_the_printed_rule(tree, [np.nextafter(threshold, -1), threshold, np.nextafter(threshold, 1)])


def path_ends_in_predicted_leaf(tree, fit, rows):
    (with_blanks,) = (child for child in tree.root.children if "missing" in child.condition)
    assert {leaf for leaf, x in zip(tree.apply(rows), rows["x"], strict=True) if x is None} == {with_blanks.id}
    assert [tree.explain({"x": x}).path[-1].node for x in rows["x"]] == tree.apply(rows).tolist()


def text_has_no_inf_threshold(tree, fit, rows):
    assert [child.condition for child in tree.root.children] == ["x is not missing", "x is missing"]
    assert [rule.condition for rule in tree.rules()] == ["x is not missing", "x is missing"]


def same_predictions_over_30_fits(tree, fit, rows):
    assert all(fit().predict(rows).tolist() == ["a", "b"] for _ in range(30))


def label_view_has_one_leaf(tree, fit, rows):
    assert [(rule.condition, rule.prediction) for rule in tree.rules(merge=True)] == [("all rows", "a")]
    assert tree.predict_proba({"x": [1, 2]})[:, 0].tolist() == [1, 0.75]


def text_and_report_finish(tree, fit, rows):
    assert len(str(tree).splitlines()) == 2 * 1200 + 1
    assert len(tree.rules()) == tree.to_html().count('"outputs":') == 1200


def older_saved_model_loads(tree, fit, rows):
    assert penjing.load(DATA / "models" / "1" / "plain.json").predict(rows).tolist() == tree.predict(rows).tolist()


CHECKS = {
    "value_at_threshold_follows_rule": value_at_threshold_follows_rule,
    "printed_rule_reproduces_predictions": lambda tree, fit, rows: follows_the_printed_rule(tree, rows["x"]),
    "path_ends_in_predicted_leaf": path_ends_in_predicted_leaf,
    "text_has_no_inf_threshold": text_has_no_inf_threshold,
    "same_predictions_over_30_fits": same_predictions_over_30_fits,
    "label_view_has_one_leaf": label_view_has_one_leaf,
    "all_exports_finish": text_and_report_finish,
    "older_saved_model_loads": older_saved_model_loads,
}
# These tests draw the same cases, or export them and run the export.
CHECKED_ELSEWHERE = {
    "printed_rule_reproduces_predictions": ["test_edge_labels_say_what_runs"],
    "text_has_no_inf_threshold": ["test_edge_labels_say_what_runs"],
    "sql_matches_predict": ["test_hard_inputs"],
    "label_view_has_one_leaf": ["test_leaves_that_agree_are_merged_only_on_request"],
    "dot_renders": ["test_graphviz_draws_hostile_names_as_text"],
    "plot_has_no_missing_glyphs": ["test_chinese_is_drawn_and_not_boxed"],
    "all_exports_finish": ["test_a_deep_chain_draws", "test_hard_inputs"],
}
CASES = read_json(DATA / "cases" / "hard-inputs.json")


def test_every_named_check_has_a_test():
    assert {case["expect"].get("check") for case in CASES} - {None} == {*CHECKS, *CHECKED_ELSEWHERE}
    sources = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "tests").rglob("test_*.py"))
    for name in chain.from_iterable(CHECKED_ELSEWHERE.values()):
        assert f"\ndef {name}(" in sources


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_hard_input(case):
    def typed(columns):
        return {
            name: np.array(cells, case["dtypes"][name]) if "dtypes" in case else cells
            for name, cells in columns.items()
        }

    def fit():
        options = {"task": case["task"], "sample_weight": case.get("sample_weight"), **case.get("params", {})}
        return penjing.fit(typed(case["X"]), case["y"], algorithm="cart", **options)

    expect, rows = case["expect"], typed(case["predict_on"])
    if "error" in expect:
        with pytest.raises(ValueError, match=r"row 0 .* negative"):
            fit()
        return
    if "or_warning" in expect:
        with pytest.warns(penjing.DataWarning, match=r"'ns'.*precision"):
            fit()
        return
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*row number")
        tree = fit()
    if "predict" in expect:
        wanted = pytest.approx(expect["predict"], abs=expect["atol"], rel=0) if "atol" in expect else expect["predict"]
        assert tree.predict(rows).tolist() == wanted
    if "proba" in expect:
        np.testing.assert_allclose(tree.predict_proba(rows), expect["proba"])
    if "n_leaves" in expect:
        assert tree.n_leaves == expect["n_leaves"]
    if expect.get("check") in CHECKS:
        CHECKS[expect["check"]](tree, fit, rows)
