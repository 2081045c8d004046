"""Scores are documents like every other result, and still behave as the dataclasses, lists and dicts that they are."""

import json
import pickle
from dataclasses import FrozenInstanceError, asdict
from html import unescape

import pytest
from helpers import quiet
from markdown_it import MarkdownIt

import penjing
from penjing.views.scores import Evaluation

pytestmark = quiet
CLASSES = {"x": [1, 1, 1, 1, 2, 2, 2, 2], "y": list("aaabbbbb")}
NUMBERS = {"x": [1, 1, 2, 2], "y": [0.5, 2.5, 8.5, 10.5]}


@pytest.fixture(scope="module")
def results():
    classes, numbers = (penjing.fit(table, "y", algorithm="cart") for table in (CLASSES, NUMBERS))
    return {
        "classes": classes.evaluate(CLASSES),
        "numbers": numbers.evaluate(NUMBERS),
        "folds": penjing.cross_validate(CLASSES, "y", algorithm="cart", cv=2),
        "comparison": penjing.compare(CLASSES, "y", ["id3", "cart"], cv=2),
        "path": classes.pruning_path(),
    }


@pytest.mark.parametrize("name", ["classes", "numbers", "folds", "comparison", "path"])
def test_every_form_has_the_same_words_and_figures(results, name):
    result = results[name]
    assert str(result) == repr(result) == result.to_text()
    assert result.to_html().startswith("<!DOCTYPE html>")
    for html in (result.to_html(), result._repr_html_(), MarkdownIt().enable("table").render(result.to_markdown())):
        assert "<table>" in html
        assert [word for word in str(result).split() if word not in unescape(html)] == []
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False)) == result.to_dict()
    copy = pickle.loads(pickle.dumps(result))
    assert (copy, str(copy)) == (result, str(result))


def test_a_regression_evaluation_prints_beside_guessing_the_mean(results):
    # Each row is 1 from its leaf's mean, and 5 or 3 from the overall mean.
    assert str(results["numbers"]).splitlines()[:4] == [
        "4 rows    tree  guessing the mean",
        "RMSE         1              4.123",
        "MAE          1                  4",
        "R²      0.9412             0.0000",
    ]


def test_an_evaluation_has_only_its_own_tasks_metrics(results):
    classes, numbers = results["classes"], results["numbers"]
    assert isinstance(classes, Evaluation)
    assert isinstance(numbers, Evaluation)
    assert (classes.accuracy, classes.score, classes.baseline.accuracy) == (7 / 8, 7 / 8, 5 / 8)
    assert list(numbers.to_dict()) == list(asdict(numbers)) == ["rows", "rmse", "mae", "r2", "baseline"]
    with pytest.raises(AttributeError, match=r"regression tree has no attribute 'accuracy'.*rmse, mae, r2"):
        _ = numbers.accuracy
    assert not hasattr(classes, "r2")
    assert not hasattr(classes.baseline, "r2")
    with pytest.raises(FrozenInstanceError):
        classes.accuracy = 1


def test_folds_print_with_their_note_directly_below(results):
    *_, guessing, note = str(results["folds"]).split("\n\n")[0].splitlines()
    assert guessing.startswith("guessing the majority")
    assert note == "Means over 2 folds, each scored on rows that its tree did not see."
    assert results["folds"].to_dict() == asdict(results["folds"])


def test_a_comparison_is_a_dict_and_a_pruning_path_is_a_list(results):
    comparison, path = results["comparison"], results["path"]
    assert isinstance(comparison, dict)
    tests = {"id3": None, "cart": asdict(comparison.tests["cart"])}
    assert comparison.to_dict() == {name: asdict(comparison[name]) | {"test": test} for name, test in tests.items()}
    assert isinstance(path, list)
    assert path.to_dict() == {"path": [asdict(step) for step in path]}
    assert [(step.leaves, step.training_error) for step in path] == [(1, 3 / 8), (2, 1 / 8)]
