import pytest
from drawn import (
    HOSTILE,
    fitted,
    hostile_table,
    hostile_tree,
    needs,
    second_best_at_root,
)
from helpers import forced_at_root
from playwright.sync_api import expect
from report_page import cells, node_box

import penjing
from penjing.tree.fit_info import ChosenBy
from penjing.tree.operations import with_chosen_by

pytestmark = [pytest.mark.outside, needs("chromium")]


def test_a_node_shows_its_rule_counts_and_rivals(opened):
    page = opened(forced_at_root(fitted("watermelon-2.0", "id3")))
    expect(page.locator("#node")).to_contain_text("This split was chosen by hand")
    # The gains of the book's section 4.2.1.
    gains = [float(row[-1]) for row in cells(page, "#rivals tr")]
    assert gains == pytest.approx([0.381, 0.289, 0.143, 0.141, 0.109, 0.006], abs=1e-3)
    node_box(page, 1).locator(".box-content").click()
    expect(page.locator("#node .rule")).to_have_text("纹理 = 清晰")
    assert cells(page, "#node .shares:not(#rivals) tr") == [["是", "", "7 · 77.8%"], ["否", "", "2 · 22.2%"]]
    expect(page.locator("#rivals em")).to_have_text(["chosen, tie", "tie", "tie"])


def test_a_split_chosen_by_looking_ahead_is_ranked_and_explained(opened):
    tree = second_best_at_root(fitted("penguins", "cart", max_depth=2))._tree
    page = opened(penjing.DecisionTree(with_chosen_by(tree, tree.ids == 0, ChosenBy.LOOKAHEAD)))
    assert ["chosen" in row[0] for row in cells(page, "#rivals tr")][:3] == [False, True, False]
    expect(page.locator("#rivals em")).to_have_text(["chosen"])
    expect(page.locator("#node")).to_contain_text("for the tree that it leads to")
    node_box(page, 1).locator(".box-content").click()
    expect(page.locator("#node")).not_to_contain_text("leads to")


def test_a_table_gives_the_confusion_matrix_and_each_leafs_score(opened):
    tree = penjing.fit({"x": [1, 2, 8, 9, 9]}, list("aabbb"), algorithm="cart")
    page = opened(tree, table={"x": [0, 1, 2, 3, 7, 8]}, target=list("aaabbc"))
    assert cells(page, "#confusion tbody tr") == [
        ["a", "3", "0", "0", "100.0%", "75.0%"],
        ["b", "1", "1", "0", "50.0%", "50.0%"],
        ["c", "0", "1", "0", "0.0%", "-"],
    ]
    assert cells(page, "#rule-list tr") == [
        ["2", "x > 5", "b", "3 rows", "0.0%", "2 rows", "0.0%"],
        ["1", "x <= 5", "a", "2 rows", "100.0%", "4 rows", "75.0%"],
    ]
    assert cells(page, "#by-gain tr") == [["x", "", "100.0%"]]
    assert [row[0] for row in cells(page, "#by-permutation tr")] == ["x"]
    expect(page.locator("#node")).to_contain_text("Rate of a: 50.0%")
    expect(page.locator("#scores .notice")).to_have_count(0)
    page.get_by_label("Answer").select_option("a")
    expect(page.locator("#rule-list tr")).to_have_count(1)


def test_a_regression_leaf_has_its_rmse_and_training_rows_are_called_so(opened):
    table = {"x": [1, 1, 2, 2], "y": [1.0, 3.0, 10.5, 20.5]}
    page = opened(penjing.fit(table, "y", algorithm="cart"), table=table)
    assert [row[-1] for row in cells(page, "#rule-list tr")] == ["1", "5"]
    expect(page.locator("#scores .notice")).to_contain_text("flatter")


def test_hostile_names_stay_text(opened):
    for text, seen in HOSTILE.items():
        page = opened(hostile_tree(text), table=hostile_table(text))
        assert page.evaluate("[window.a, document.images.length, document.scripts.length]") == [None, 0, 2]
        for part in ("h1", ".legend", "#node", "#fields label", "#rule-list", "#confusion", "#by-gain"):
            assert seen in page.locator(part).text_content()


def test_a_tree_of_one_leaf_has_a_report(opened):
    page = opened(penjing.fit({"x": [1, 2]}, ["a", "b"], algorithm="cart", max_depth=0))
    expect(page.locator(".node-box strong")).to_have_text("a")
    assert cells(page, "#rule-list tr") == [["0", "all rows", "a", "2 rows", "50.0%"]]
