import re

import pytest
from drawn import PENGUIN, Picture, chain, fitted, hard_case
from helpers import needs_reference, nodes_of, quiet, reference_table
from hypothesis import given, settings
from random_tables import random_problem, seeds

import penjing


@quiet
@settings(max_examples=max(1, settings.default.max_examples * 4 // 15))
@given(seeds)
def test_nothing_overlaps_and_a_row_lights_the_way_to_its_leaf(seed):
    problem = random_problem(seed, ("multiway", "one_vs_rest", "subset"), ("fractional", "learned"))
    tree, row = problem.fit(), {name: cells[:1] for name, cells in problem.new_rows.items()}
    picture = Picture(tree.to_svg(tree.depth, direction=("down", "right")[seed % 2], row=row, details=True))
    assert len(picture.node_boxes) == len(nodes_of(tree))
    assert not picture.overlapping()
    assert f"node {tree.apply(row)[0]}" in [box.lines[-1] for box in picture.node_boxes if not box.dimmed]


def test_a_row_dims_all_but_its_path_and_shows_its_values():
    picture = Picture(fitted("penguins", "rpart").to_svg(row=PENGUIN))
    assert [(box.lines[0], box.lines[-1]) for box in picture.node_boxes if not box.dimmed] == [
        ("flipper_length_mm", "this row: 190"),
        ("bill_length_mm", "this row: 50"),
        ("Chinstrap", "this row"),
    ]


def test_a_depth_limit_says_what_it_hides():
    picture = Picture(fitted("watermelon-2.0", "id3").to_svg(max_depth=1))
    assert [box.lines for box in picture.node_boxes[1:]] == [
        ["mixed", "是: 77.8%", "9 rows", "6 leaves hidden", "from 0.0% to 100.0%"],
        ["mixed", "是: 20.0%", "5 rows", "2 leaves hidden", "from 0.0% to 100.0%"],
        ["否", "是: 0.0%", "3 rows"],
    ]
    assert "10 of 14 nodes hidden" in picture.texts[1]


@needs_reference
@pytest.mark.parametrize(("name", "algorithm"), [("soybean", "j48"), ("adult", "c45"), ("concrete", "cart")])
def test_a_large_tree_comes_fit_for_a_slide(name, algorithm):
    path, target, declared = reference_table(name)
    picture = Picture(penjing.fit(path, target, algorithm=algorithm, **declared).to_svg())
    assert picture.size[0] <= 1.1 * 1600 and picture.size[1] <= 1.2 * 900
    assert len(picture.node_boxes) > 10
    assert "nodes hidden" in picture.texts[1]
    assert not picture.overlapping()


def test_long_names_are_wrapped_and_long_lists_counted():
    name, levels = "very long " * 40, [f"level {n}" for n in range(60)]
    table = {name: levels * 2, "y": ["a"] * 30 + ["b"] * 30 + ["a"] * 30 + ["b"] * 30}
    subsets = penjing.fit(table, "y", algorithm="rpart")
    picture = Picture(subsets.to_svg())
    assert picture.node_boxes[0].lines[2].endswith("…")
    words = " ".join(picture.edge_labels[0].lines)
    assert words.count("level") + int(re.search(r"and (\d+) more", words)[1]) == 30
    assert " ".join(Picture(subsets.to_svg(details=True)).edge_labels[0].lines).count("level") == 30
    multiway = penjing.fit(table, "y", algorithm="id3")
    assert Picture(multiway.to_svg()).node_boxes[-1].lines == ["51 branches", "102 rows", "51 leaves hidden"]
    assert len(Picture(multiway.to_svg(1)).node_boxes) == 61


def test_leaves_that_agree_are_merged_only_on_request():
    tree, _ = hard_case("same-class-split")
    assert [box.lines[0] for box in Picture(tree.to_svg()).node_boxes[1:]] == ["b: 0.0%", "b: 25.0%"]
    assert [box.lines for box in Picture(tree.to_svg(merge=True)).node_boxes] == [["b: 12.5%", "8 rows", "answer: a"]]


@quiet
def test_a_deep_chain_draws():
    tree, _ = hard_case("deep-tree-export")
    assert tree.to_dot().count(" -> ") == 2 * tree.depth > 2000
    assert len(Picture(tree.to_svg(tree.depth)).node_boxes) == 2 * tree.depth + 1
    assert "of 10,001 nodes hidden" in chain(5000).to_svg()
    with pytest.raises(penjing.Error, match="too large for a PNG"):
        tree.to_png(tree.depth)


def test_a_row_to_light_may_be_a_flat_list():
    tree = penjing.fit([[1, 5], [2, 5], [3, 5], [4, 5]], list("aabb"), algorithm="cart")
    assert tree.to_svg(row=[1, 5]) == tree.to_svg(row=[[1, 5]]) != tree.to_svg()


def test_a_row_that_is_shared_among_leaves_shows_each_share():
    tree = penjing.fit({"x": [1, 2, 3]}, list("abb"), algorithm="cart", missing="fractional")
    leaves = Picture(tree.to_svg(row={"x": None})).node_boxes[1:]
    assert [box.lines[-1] for box in leaves] == ["33.3% of this row", "66.7% of this row"]
