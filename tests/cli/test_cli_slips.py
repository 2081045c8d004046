"""Commands that would quietly do something other than what was meant."""

import pytest
from helpers import run

import penjing


def test_saving_a_tree_under_a_pictures_name_warns(tmp_path):
    fit = ["fit", "cats", "--algorithm", "id3", "--no-score", "-o"]
    assert "tree.png will hold a saved tree, which is JSON" in run(*fit, "tree.png", cwd=tmp_path).stderr
    assert run(*fit, "tree.json", cwd=tmp_path).stderr == ""


def test_an_edit_that_removes_a_labelled_node_warns(tmp_path):
    tree = penjing.fit("penguins", algorithm="cart", max_depth=2)
    tree.with_labels({0: "Accept", 3: "Decline"}).save(tmp_path / "m.json")
    for command in ("edit m.json --collapse 1", "prune m.json --max-leaf-nodes 2"):
        assert "The nodes with the labels 'Decline' are gone" in run(*command.split(), cwd=tmp_path).stderr
    for command in ("edit m.json --collapse 2", "edit m.json --label 3=Refer"):
        assert "Warning" not in run(*command.split(), cwd=tmp_path).stderr


def test_a_setting_that_is_named_after_another_algorithm_is_refused():
    refused = run("compare", "cats", "--cv", "2", "--setting", "C4.5")
    assert "this would run --algorithm auto. Add --algorithm c45 to the setting" in refused.stderr
    assert run("compare", "cats", "--cv", "2", "--setting", "C4.5: --algorithm c45").returncode == 0


def test_comparing_accuracy_on_a_rare_event_points_to_the_auc_and_the_verdict_follows_the_p_value():
    settings = ["--algorithm", "cart", "--setting", "stump: --max-depth 1", "--setting", "small: --max-depth 3"]
    by_accuracy, by_auc = (run("compare", "loans", *settings, *more).stdout for more in ([], ["--scoring", "auc"]))
    assert "set --scoring auc" in by_accuracy and "no difference is significant" in by_accuracy
    assert "set --scoring auc" not in by_auc and "At the 5% level, the difference is significant for 'small'." in by_auc


def test_regrowing_on_a_row_number_that_auto_left_out_warns():
    table = {"id": list(range(1, 21)), "x": [0, 1] * 10, "y": ["a"] * 10 + ["b"] * 10}
    with pytest.warns(penjing.DataWarning, match="so it is left out"):
        tree = penjing.fit(table, "y", max_depth=0)
    with pytest.warns(penjing.DataWarning, match="'id' looks like a row number"):
        assert tree.regrow(0, table, algorithm="id3").root.column == "id"
