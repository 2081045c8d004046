import html

import numpy as np
import pytest
from drawn import HOSTILE, SVG, Picture, fitted, hard_case, hostile_tree, weighted_leaf
from helpers import forced_at_root

import penjing


def test_the_picture_is_figure_4_8_of_the_book():
    picture = Picture(fitted("watermelon-3.0", "id3").to_svg())
    assert [box.lines for box in picture.node_boxes] == [
        ["纹理", "是: 47.1%", "17 rows"],
        ["密度", "是: 77.8%", "9 rows"],
        ["触感", "是: 20.0%", "5 rows"],
        ["否", "是: 0.0%", "3 rows"],
        ["否", "是: 0.0%", "2 rows"],
        ["是", "是: 100.0%", "7 rows"],
        ["否", "是: 0.0%", "4 rows"],
        ["是", "是: 100.0%", "1 row"],
    ]
    assert [label.lines[0] for label in picture.edge_labels] == [
        "清晰",
        "稍糊",
        "模糊",
        "≤ 0.3815",
        "> 0.3815",
        "硬滑",
        "软粘",
    ]
    assert np.corrcoef(picture.widths, [9, 5, 3, 2, 7, 4, 1])[0, 1] > 0.9999


@pytest.mark.parametrize(
    ("name", "details", "mentioned"),
    [("watermelon-2.0", False, False), ("watermelon-2.0", True, True), ("watermelon-2.0-alpha", False, True)],
)
def test_missing_values_are_mentioned_only_where_the_table_had_any(name, details, mentioned):
    tree = fitted(name, "id3")
    for view in (tree.to_svg, tree.to_dot):
        assert ("missing values are shared among the branches" in view(details=details)) == mentioned


def test_a_regression_leaf_has_its_mean_and_spread():
    tree = penjing.fit({"x": [1, 1, 2, 2]}, [1.0, 3.0, 10.5, 20.5], algorithm="cart")
    assert [box.lines for box in Picture(tree.to_svg()).node_boxes[1:]] == [
        ["2", "± 1 in 2 rows"],
        ["15.5", "± 5 in 2 rows"],
    ]


@pytest.mark.parametrize(("blank", "marked"), [("a", "≤ 5"), ("b", "> 5")])
def test_the_mark_is_on_the_branch_that_missing_values_take(blank, marked):
    tree = penjing.fit({"x": [1, 2, None, 8, 9]}, ["a", "a", blank, "b", "b"], algorithm="cart")
    assert [label.lines for label in Picture(tree.to_svg()).edge_labels if "?" in label.lines] == [[marked, "?"]]


@pytest.mark.parametrize(
    ("name", "labels"),
    [("printed-threshold", ["≤ 0.5025", "> 0.5025"]), ("inf-threshold-text", ["not missing", "missing"])],
)
def test_edge_labels_say_what_runs(name, labels):
    assert [label.lines[0] for label in Picture(hard_case(name)[0].to_svg()).edge_labels] == labels


def test_a_forced_split_is_marked():
    tree = fitted("penguins", "rpart")
    for view in ("to_svg", "to_dot"):
        assert [getattr(t, view)().count("chosen by hand") for t in (tree, forced_at_root(tree))] == [0, 1]


@pytest.mark.parametrize(("text", "seen"), HOSTILE.items(), ids=range(len(HOSTILE)))
def test_hostile_names_stay_text_in_svg(text, seen):
    picture = Picture(hostile_tree(text).to_svg())
    assert {element.tag.removeprefix(SVG) for element in picture.root.iter()} == {
        "svg",
        "title",
        "g",
        "rect",
        "text",
        "path",
    }
    assert picture.texts[0] == seen + "y"
    assert "".join(picture.node_boxes[0].lines[:-2]).replace(" ", "") == seen.replace(" ", "")


@pytest.mark.parametrize(
    ("right", "wrong", "note"),
    [
        (997, 3, "b: 0.3%"),
        (9997, 3, "b: <0.1%"),
        (94_753, 5247, "b: 5.2%"),
    ],
)
def test_a_leaf_shows_its_rate_to_one_decimal(right, wrong, note):
    tree = weighted_leaf(right, wrong)
    assert Picture(tree.to_svg()).node_boxes[1].lines == [note, f"{right + wrong:,} rows", "answer: a"]
    assert html.escape(note) in tree.to_dot()


def test_a_weight_is_rounded_once():
    # The float 12.35 is 12.34999..., but ten times it is exactly 123.5.
    assert Picture(weighted_leaf(12.35, 0).to_svg()).node_boxes[1].lines == ["a", "b: 0.0%", "weight 12.3"]
