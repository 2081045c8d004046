"""Pictures for a committee: rates, whole trees on a 16:9 page, titles, colours, figures and PDF."""

import io
import re
import sys

import numpy as np
import pypdf
import pytest
from command_line import run
from drawn import SVG, Picture, chain, fitted
from helpers import needs_reference, reference_table
from risk_tables import TRAINING, risk_tree

import penjing


def assert_whole_on_a_slide(tree, **options):
    picture = Picture(tree.to_svg(**options))
    width, height = picture.size
    assert width * 9 == height * 16
    assert len(picture.node_boxes) == len(tree.nodes)
    assert not picture.overlapping()
    group, legend = picture.root.findall(f"{SVG}g")
    left, top, scale = map(float, re.findall(r"[\d.]+", group.get("transform")))
    heading_end = max(float(text.get("y")) for text in picture.root.findall(f"{SVG}text"))
    legend_top = float(re.findall(r"[\d.]+", legend.get("transform"))[1])
    for box in picture.node_boxes + picture.edge_labels:
        assert 0 < left + scale * box.left < left + scale * (box.left + box.width) < width
        assert heading_end < top + scale * box.top < top + scale * (box.top + box.height) < legend_top
    return scale


@pytest.mark.parametrize("direction", ["auto", "down", "right"])
def test_up_to_16_leaves_are_drawn_whole_on_a_slide(direction):
    wide = penjing.fit(
        {"level": [f"a long level, {n}" for n in range(16)]}, list("ab" * 8), algorithm="id3", features=["level"]
    )
    bushy = risk_tree(max_depth=None, max_leaf_nodes=16, min_samples_leaf=5)
    assert [tree.n_leaves for tree in (wide, bushy, chain(15))] == [16] * 3
    for tree in (wide, bushy, chain(15), risk_tree(max_depth=0), risk_tree("amount"), risk_tree("grade")):
        assert_whole_on_a_slide(tree, direction=direction, title="A long title " * 30, show="id")


@needs_reference
def test_a_tree_for_adult_stays_readable():
    path, target, declared = reference_table("adult")
    assert assert_whole_on_a_slide(penjing.fit(path, target, algorithm="cart", max_leaf_nodes=16, **declared)) > 0.6


def fills(tree, **options):
    """The colour behind each node's headline, or of its title's band."""
    cards = [g for g in Picture(tree.to_svg(**options)).root.iter(f"{SVG}g") if g.get("class", "").startswith("card")]
    return [card.findall(f"{SVG}rect")[1].get("fill") for card in cards]


def test_every_node_shows_its_rate_and_a_higher_rate_is_darker():
    tree = risk_tree()
    rates = [(TRAINING["outcome"][tree.select(node.id, TRAINING)] == "bad").mean() for node in tree.nodes]
    for box, rate in zip(Picture(tree.to_svg()).node_boxes, rates, strict=True):
        assert f"bad: {rate:.1%}" in box.lines
    lightness = np.array([sum(bytes.fromhex(fill[1:])) for fill in fills(tree)])[np.argsort(rates)]
    assert (np.diff(lightness) <= 0).all()


def test_a_rate_of_1_percent_does_not_look_like_18():
    counts = {"x": [1, 1, 2, 2], "y": ["bad", "good"] * 2, "n": [1, 99, 18, 82]}
    tree = penjing.fit(counts, "y", sample_weight="n", algorithm="cart")
    low, high = (sum(bytes.fromhex(fill[1:])) for fill in fills(tree)[1:])
    assert low - high > 300
    picture = Picture(tree.to_svg())
    assert [box.lines for box in picture.node_boxes[1:]] == [["bad: 1.0%", "100 rows"], ["bad: 18.0%", "100 rows"]]
    assert "Every leaf answers good." in picture.texts


def test_a_folded_box_does_not_give_one_answer_for_leaves_that_differ():
    assert Picture(fitted("penguins", "rpart").to_svg(0)).node_boxes[0].lines[0] == "mixed"
    means = penjing.fit({"x": [1, 2]}, [1500.0, 2_000_000.0], algorithm="cart", task="regression")
    assert Picture(means.to_svg(0)).node_boxes[0].lines[0] == "1,500 to 2,000,000"


def test_show_adds_the_figures_of_the_book():
    # Zhou's section 4.2.1 gives Ent(D) = 0.998 and Gain(D, 纹理) = 0.381.
    svg = fitted("watermelon-2.0", "id3").to_svg(show=["id", "gain", "impurity", "counts"])
    assert Picture(svg).node_boxes[0].lines[3:] == ["是: 8", "否: 9", "entropy 0.998", "gain 0.381", "node 0"]


def test_a_title_replaces_the_heading_and_stays_text():
    tree, title = risk_tree(), "<b>Risk & reward</b>"
    assert Picture(tree.to_svg(title=title)).texts[0] == title
    for view in (tree.to_dot(title=title), tree.to_html(title=title)):
        assert "&lt;b&gt;Risk &amp; reward" in view and title not in view


def test_colours_are_a_scale_or_one_for_each_class():
    pure = penjing.fit({"x": [1, 2, 3]}, ["ok", "ok", "fault"], algorithm="cart")
    for colors in (["#0F0", "#ff0000"], {"fault": "#ff0000", "ok": "#00ff00"}):
        assert fills(pure, colors=colors)[1:] == ["#00ff00", "#ff0000"]
    assert fills(pure, colors="#123456")[2] == "#123456"
    three = penjing.fit({"x": list("pqr")}, list("abc"), algorithm="id3", features=["x"])
    assert fills(three, colors=["#111111", "#222222", "#333333"])[1:] == ["#111111", "#222222", "#333333"]
    assert fills(three, colors={"b": "#222222"})[1:] == [fills(three)[1], "#222222", fills(three)[3]]


def test_the_export_command_takes_the_same_options(tmp_path):
    risk_tree().save(tmp_path / "m.json")
    flags = ["--title", "Risk", "--colors", "bad=#003a70,good=#fff", "--show", "counts,id"]
    assert run("export", "m.json", "-o", "t.svg", *flags, cwd=tmp_path).returncode == 0
    expected = risk_tree().to_svg(title="Risk", colors=["#ffffff", "#003a70"], show=["counts", "id"])
    assert (tmp_path / "t.svg").read_text(encoding="utf-8") == expected


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("outcome", {"colors": ['red" onload="x']}, "colors must be colours"),
        ("outcome", {"colors": {"Bad": "#fff"}}, "not a class. Did you mean 'bad'"),
        ("grade", {"colors": ["#fff"]}, "has 3 classes"),
        ("amount", {"colors": {"high": "#fff"}}, "list from low to high"),
        ("amount", {"show": "counts"}, "no classes to count"),
        ("outcome", {"show": ["gini"]}, "show takes any of 'counts'"),
        ("outcome", {"title": 5}, "title must be text"),
        ("outcome", {"colours": ["#fff"]}, "Did you mean 'colors'"),
    ],
)
def test_bad_options_are_named(target, options, message):
    with pytest.raises(penjing.Error, match=message):
        risk_tree(target).to_svg(**options)


def test_a_shortened_list_starts_with_the_commonest_levels():
    levels = [f"town {n:02}" for n in range(40)]
    table = {"town": levels + ["town 19"] * 3 + ["town 07"] * 2}
    tree = penjing.fit(table, [int(town[-2:]) < 20 for town in table["town"]], algorithm="rpart")
    assert "town 19, town 07, town 00" in "\n".join(
        " ".join(label.lines) for label in Picture(tree.to_svg()).edge_labels
    )
    assert "{town 19, town 07, town 00" in str(tree)


def test_large_thresholds_have_separators_and_years_have_none():
    for values, label in (([50_000, 55_000], "≤ 52,500"), ([2000, 2010], "≤ 2005")):
        assert Picture(penjing.fit({"x": values}, ["a", "b"], algorithm="cart").to_svg()).edge_labels[0].lines == [
            label
        ]


def test_a_pdf_is_one_16_by_9_page_whose_text_can_be_read():
    (page,) = pypdf.PdfReader(io.BytesIO(risk_tree().to_pdf(title="Credit policy"))).pages
    assert page.mediabox.width / page.mediabox.height == pytest.approx(16 / 9)
    assert "Credit policy" in page.extract_text() and "900 rows" in page.extract_text()


def test_pdf_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "svg2pdf_py", None)
    with pytest.raises(penjing.Error, match=r"\[pdf\]"):
        risk_tree().to_pdf()


def test_a_long_name_in_camel_case_breaks_between_its_words():
    tree = penjing.fit({"CompanySizeNumberOfStaff": [1, 2]}, ["a", "b"], algorithm="cart")
    assert Picture(tree.to_svg()).node_boxes[0].lines[:2] == ["CompanySize", "NumberOfStaff"]


@pytest.mark.parametrize("start", ["tested_", "a very long start that both of the classes share, and then "])
def test_class_names_are_not_shortened_until_they_read_alike(start):
    tree = penjing.fit(
        {"x": [1, 2, 3]}, [start + end for end in ("negative", "negative", "positive")], algorithm="cart"
    )
    root = Picture(tree.to_svg(show="counts")).node_boxes[0]
    assert root.lines == ["x", f"{start}positive: 33.3%", "3 rows", f"{start}negative: 2", f"{start}positive: 1"]
