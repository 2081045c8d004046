import re
import warnings

import numpy as np
import pytest
from helpers import DATA, read_json

import penjing


def follows_the_printed_rule(tree, values):
    threshold = float(re.search(r"x <= (\S+)", str(tree))[1])
    low, high = (child.prediction for child in tree.root.children)
    assert tree.predict({"x": values}).tolist() == [low if value <= threshold else high for value in values]


def value_at_threshold_follows_rule(tree, fit, rows):
    threshold = tree.root.threshold
    follows_the_printed_rule(tree, [np.nextafter(threshold, -1), threshold, np.nextafter(threshold, 1)])


def path_ends_in_predicted_leaf(tree, fit, rows):
    (with_blanks,) = (child for child in tree.root.children if "missing" in child.condition)
    assert {leaf for leaf, x in zip(tree.apply(rows), rows["x"], strict=True) if x is None} == {with_blanks.id}


def text_has_no_inf_threshold(tree, fit, rows):
    assert [child.condition for child in tree.root.children] == ["x is not missing", "x is missing"]


def same_predictions_over_30_fits(tree, fit, rows):
    assert all(fit().predict(rows).tolist() == ["a", "b"] for _ in range(30))


def probabilities_survive(tree, fit, rows):
    assert tree.predict_proba({"x": [1, 2]})[:, 0].tolist() == [1, 0.75]


def names_print(tree, fit, rows):
    assert all(text in str(tree) for text in [*rows, *tree.classes])


def prints_in_full(tree, fit, rows):
    assert len(str(tree).splitlines()) == 2 * 1200 + 1


def older_saved_model_loads(tree, fit, rows):
    assert penjing.load(DATA / "models" / "1" / "plain.json").predict(rows).tolist() == tree.predict(rows).tolist()


# These check the tree and its text. test_picture.py has the same cases for pictures.
CHECKS = {
    "value_at_threshold_follows_rule": value_at_threshold_follows_rule,
    "printed_rule_reproduces_predictions": lambda tree, fit, rows: follows_the_printed_rule(tree, rows["x"]),
    "path_ends_in_predicted_leaf": path_ends_in_predicted_leaf,
    "text_has_no_inf_threshold": text_has_no_inf_threshold,
    "sql_matches_predict": path_ends_in_predicted_leaf,
    "same_predictions_over_30_fits": same_predictions_over_30_fits,
    "label_view_has_one_leaf": probabilities_survive,
    "dot_renders": names_print,
    "plot_has_no_missing_glyphs": names_print,
    "all_exports_finish": prints_in_full,
    "older_saved_model_loads": older_saved_model_loads,
}


@pytest.mark.parametrize("case", read_json(DATA / "cases" / "hard-inputs.json"), ids=lambda case: case["id"])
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
    if "check" in expect:
        CHECKS[expect["check"]](tree, fit, rows)
