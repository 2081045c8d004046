import io
import re
import subprocess
from itertools import combinations

import numpy as np
import pytest
import resvg_py
from drawn import HOSTILE, SVG, Picture, chain, fitted, forced_at_root, hard_case, hostile_tree, needs
from helpers import ROOT, needs_reference, nodes_of, quiet, reference_table, run
from hypothesis import given, settings
from PIL import Image
from random_tables import random_problem, seeds

import penjing

PENGUIN = {"flipper_length_mm": 190, "bill_length_mm": 50, "island": None, "bill_depth_mm": 18, "body_mass_g": 3700}
PENGUIN["sex"] = "male"


def assert_nothing_overlaps(picture):
    assert not [(a, b) for a, b in combinations(picture.cards + picture.tags, 2) if a.overlaps(b)]


def test_the_picture_is_figure_4_8_of_the_book():
    picture = Picture(fitted("watermelon-3.0", "id3").to_svg())
    assert [card.lines for card in picture.cards] == [
        ["纹理", "17 rows"],
        ["密度", "9 rows"],
        ["触感", "5 rows"],
        ["否", "100% of 3 rows"],
        ["否", "100% of 2 rows"],
        ["是", "100% of 7 rows"],
        ["否", "100% of 4 rows"],
        ["是", "100% of 1 row"],
    ]
    assert [tag.lines[0] for tag in picture.tags] == ["清晰", "稍糊", "模糊", "≤ 0.3815", "> 0.3815", "硬滑", "软粘"]
    assert np.corrcoef(picture.widths, [9, 5, 3, 2, 7, 4, 1])[0, 1] > 0.9999
    assert "missing values are shared among the branches" in picture.texts


def test_a_regression_leaf_has_its_mean_and_spread():
    tree = penjing.fit({"x": [1, 1, 2, 2]}, [1.0, 3.0, 10.5, 20.5], algorithm="cart")
    assert [card.lines for card in Picture(tree.to_svg()).cards[1:]] == [
        ["2", "± 1 in 2 rows"],
        ["15.5", "± 5 in 2 rows"],
    ]


@pytest.mark.parametrize(("blank", "marked"), [("a", "≤ 5"), ("b", "> 5")])
def test_the_mark_is_on_the_branch_that_missing_values_take(blank, marked):
    tree = penjing.fit({"x": [1, 2, None, 8, 9]}, ["a", "a", blank, "b", "b"], algorithm="cart")
    assert [tag.lines for tag in Picture(tree.to_svg()).tags if "?" in tag.lines] == [[marked, "?"]]


@pytest.mark.parametrize(
    ("name", "tags"),
    [("printed-threshold", ["≤ 0.5025", "> 0.5025"]), ("inf-threshold-text", ["not missing", "missing"])],
)
def test_tags_say_what_runs(name, tags):
    assert [tag.lines[0] for tag in Picture(hard_case(name)[0].to_svg()).tags] == tags


@quiet
@settings(max_examples=40)
@given(seeds)
def test_nothing_overlaps_and_a_row_lights_the_way_to_its_leaf(seed):
    problem = random_problem(seed, ("multiway", "one_vs_rest", "subset"), ("fractional", "learned"))
    tree, row = problem.fit(), {name: cells[:1] for name, cells in problem.new_rows.items()}
    picture = Picture(tree.to_svg(tree.depth, direction=("down", "right")[seed % 2], row=row, details=True))
    assert len(picture.cards) == len(nodes_of(tree))
    assert_nothing_overlaps(picture)
    assert f"node {tree.apply(row)[0]}" in [card.lines[-1] for card in picture.cards if not card.dimmed]


def test_a_row_dims_all_but_its_path_and_shows_its_values():
    picture = Picture(fitted("penguins", "rpart").to_svg(row=PENGUIN))
    assert [(card.lines[0], card.lines[-1]) for card in picture.cards if not card.dimmed] == [
        ("flipper_length_mm", "this row: 190"),
        ("bill_length_mm", "this row: 50"),
        ("Chinstrap", "this row"),
    ]


def test_a_depth_limit_says_what_it_hides():
    picture = Picture(fitted("watermelon-2.0", "id3").to_svg(max_depth=1))
    assert [card.lines[-1] for card in picture.cards[1:]] == ["6 leaves hidden", "2 leaves hidden", "100% of 3 rows"]
    assert "10 of 14 nodes hidden" in picture.texts[1]


@needs_reference
@pytest.mark.parametrize(("name", "algorithm"), [("soybean", "j48"), ("adult", "c45"), ("concrete", "cart")])
def test_a_large_tree_comes_fit_for_a_slide(name, algorithm):
    path, target, declared = reference_table(name)
    picture = Picture(penjing.fit(path, target, algorithm=algorithm, **declared).to_svg())
    assert picture.size[0] <= 1.1 * 1600 and picture.size[1] <= 1.2 * 900
    assert len(picture.cards) > 10
    assert "nodes hidden" in picture.texts[1]
    assert_nothing_overlaps(picture)


def test_long_names_are_wrapped_and_long_lists_counted():
    name, levels = "very long " * 40, [f"level {n}" for n in range(60)]
    table = {name: levels * 2, "y": ["a"] * 30 + ["b"] * 30 + ["a"] * 30 + ["b"] * 30}
    subsets = penjing.fit(table, "y", algorithm="rpart")
    picture = Picture(subsets.to_svg())
    assert picture.cards[0].lines[2].endswith("…")
    words = " ".join(picture.tags[0].lines)
    assert words.count("level") + int(re.search(r"and (\d+) more", words)[1]) == 30
    assert " ".join(Picture(subsets.to_svg(details=True)).tags[0].lines).count("level") == 30
    multiway = penjing.fit(table, "y", algorithm="id3")
    assert Picture(multiway.to_svg()).cards[-1].lines == ["51 branches", "102 rows", "51 leaves hidden"]
    assert len(Picture(multiway.to_svg(1)).cards) == 61


def test_leaves_that_agree_are_merged_only_on_request():
    tree, _ = hard_case("same-class-split")
    assert [card.lines[1] for card in Picture(tree.to_svg()).cards[1:]] == ["100% of 4 rows", "75% of 4 rows"]
    assert [card.lines for card in Picture(tree.to_svg(merge=True)).cards] == [["a", "88% of 8 rows"]]


def test_a_forced_split_is_marked():
    tree = fitted("penguins", "rpart")
    for view in ("to_svg", "to_dot"):
        assert [getattr(t, view)().count("chosen by hand") for t in (tree, forced_at_root(tree))] == [0, 1]


@quiet
def test_a_deep_chain_draws():
    tree, _ = hard_case("deep-tree-export")
    assert tree.to_dot().count(" -> ") == 2 * tree.depth > 2000
    assert len(Picture(tree.to_svg(tree.depth)).cards) == 2 * tree.depth + 1
    assert "of 10,001 nodes hidden" in chain(5000).to_svg()
    with pytest.raises(penjing.Error, match="too large for a PNG"):
        tree.to_png(tree.depth)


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
    assert "".join(picture.cards[0].lines[:-1]).replace(" ", "") == seen.replace(" ", "")


def by_graphviz(tree):
    done = subprocess.run(["dot", "-Tsvg"], input=tree.to_dot().encode(), capture_output=True, check=True)
    assert not done.stderr
    root = Picture(done.stdout.replace(b'pt"', b'"'))
    return "".join(root.texts).replace(" ", "").replace("\xa0", "")


@pytest.mark.outside
@needs("dot")
def test_graphviz_draws_hostile_names_as_text():
    for text, seen in HOSTILE.items():
        assert by_graphviz(hostile_tree(text)).count(seen.replace(" ", "")) >= 4
    for name in ("dot-html-chars", "dot-quotes", "cjk-glyphs"):
        tree, case = hard_case(name)
        drawn = by_graphviz(tree)
        assert all(text.replace(" ", "") in drawn for text in [*case["X"], *case["y"]])


@pytest.mark.outside
def test_chinese_is_drawn_and_not_boxed():
    # Empty boxes would make these two the same picture.
    tree, case = hard_case("cjk-glyphs")
    other = penjing.fit({"身長": case["X"]["年齢"]}, case["y"], algorithm="cart")
    try:
        first, second = (Image.open(io.BytesIO(drawn.to_png())) for drawn in (tree, other))
    except penjing.DataWarning:
        pytest.skip("no CJK font is installed")
    assert first.size == second.size == tuple(2 * length for length in Picture(tree.to_svg()).size)
    assert first.tobytes() != second.tobytes()


def test_a_png_with_no_font_says_so(monkeypatch):
    render = resvg_py.svg_to_bytes
    monkeypatch.setattr(resvg_py, "svg_to_bytes", lambda **given: render(**given, skip_system_fonts=True))
    with pytest.warns(penjing.DataWarning, match="Install Noto Sans CJK"):
        hard_case("cjk-glyphs")[0].to_png()


def test_jupyter_shows_the_picture():
    tree = fitted("penguins", "rpart")
    assert "flipper_length_mm" in Picture(tree._repr_svg_()).texts


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_depth": -1}, "max_depth must be a whole number"),
        ({"direction": "up"}, "direction must be one of 'auto', 'down', 'right'"),
        ({"row": [PENGUIN, PENGUIN]}, "one row, and `row` has 2"),
        ({"row": {"island": "Dream"}}, "No column named 'bill_length_mm'"),
        ({"table": "x.csv"}, r"A \.svg file has no option 'table'"),
    ],
)
def test_bad_options_are_named_and_leave_the_file_alone(options, message, tmp_path):
    (tmp_path / "t.svg").write_text("old")
    with pytest.raises(penjing.Error, match=message):
        fitted("penguins", "rpart").export(tmp_path / "t.svg", **options)
    assert (tmp_path / "t.svg").read_text() == "old"


@pytest.mark.parametrize(
    ("name", "start"), [("t.svg", b"<svg"), ("t.PNG", b"\x89PNG"), ("t.dot", b"digraph"), ("t.html", b"<!doctype")]
)
def test_export_picks_by_suffix(name, start, tmp_path):
    fitted("penguins", "rpart").export(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_the_export_command(tmp_path):
    tree = fitted("penguins", "rpart")
    tree.save(tmp_path / "m.json")
    cells = [f"--set={name}={value}" for name, value in PENGUIN.items() if value]
    done = run("export", "m.json", "-o", "t.svg", "--direction", "right", "--max-depth", 1, *cells, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (0, "Saved to t.svg\n", "")
    assert (tmp_path / "t.svg").read_text(encoding="utf-8") == tree.to_svg(1, direction="right", row=PENGUIN)
    refused = run("export", "m.json", "-o", "t.gif", cwd=tmp_path)
    assert refused.returncode == 1
    assert "t.gif" in refused.stderr and "'.svg'" in refused.stderr
    assert not (tmp_path / "t.gif").exists()


def test_the_readmes_picture_is_current():
    # To renew it, export this tree over the file.
    assert (ROOT / "docs/images/penguins.svg").read_text(encoding="utf-8") == fitted("penguins", "rpart").to_svg()


def test_a_row_to_light_may_be_a_flat_list():
    tree = penjing.fit([[1, 5], [2, 5], [3, 5], [4, 5]], list("aabb"), algorithm="cart")
    assert tree.to_svg(row=[1, 5]) == tree.to_svg(row=[[1, 5]]) != tree.to_svg()
