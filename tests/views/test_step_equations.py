"""The equations, the tables of levels and the pictures of the worked steps."""

import html
import math
import re
from decimal import Decimal
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import quiet, read_columns
from hypothesis import given, settings
from random_tables import any_problem, seeds

import penjing
from penjing import datasets

pytestmark = quiet
PRUNED = {
    "algorithm": "id3",
    "features": ["脐部", "色泽", "根蒂", "敲声", "纹理", "触感"],
    "validation": datasets.load("watermelon-2.0-validation"),
}


def equations(lines):
    return [line for line in lines if re.match(r"(Gain|Gain_ratio|Gini_index|IV|Δ\w+)\(", line)]


def in_text(steps):
    return equations(str(steps).splitlines())


def on_page(steps):
    return equations(map(html.unescape, re.findall("<p>(.*)</p>", steps.to_html())))


def check_on_a_calculator(equation):
    *_, working, result = equation.replace(",", "").split(" = ")
    value = eval(re.sub(r"log2 ([\d./e+-]+)", r"* log2(\1)", working).replace("×", "*"), {"log2": math.log2})
    last_place = 10.0 ** Decimal(result).as_tuple().exponent
    # A large variance has four significant digits, so its last ones may be zeros that only fill places.
    assert value == pytest.approx(float(result), abs=0.50001 * last_place, rel=5e-4 * (last_place >= 1)), equation


def root(name, **options):
    return penjing.steps(name, max_depth=1, **options)


def test_the_gain_is_written_as_the_book_writes_it():
    steps = root("watermelon-2.0", algorithm="id3")
    best = "Gain(D, 纹理) = 0.998 - (9/17 × 0.764 + 5/17 × 0.722 + 3/17 × 0.000) = 0.381"
    assert in_text(steps) == equations(steps.to_markdown().splitlines()) == [best]
    assert [(line[8:10], line[-5:]) for line in on_page(steps)] == [
        *[
            ("色泽", "0.108"),
            ("根蒂", "0.143"),
            ("敲声", "0.141"),
            ("纹理", "0.381"),
            ("脐部", "0.289"),
            ("触感", "0.006"),
        ]
    ]


def test_the_gain_ratio_the_gini_index_and_the_variance_are_written_out():
    assert in_text(root("watermelon-2.0", algorithm="c45"))[1:] == [
        "IV(纹理) = -(9/17 log2 9/17 + 5/17 log2 5/17 + 3/17 log2 3/17) = 1.447",
        "Gain_ratio(D, 纹理) = 0.381 / 1.447 = 0.263",
    ]
    assert in_text(root("watermelon-2.0", algorithm="cart")) == [
        "Gini_index(D, 纹理 = 清晰) = 9/17 × 0.346 + 8/17 × 0.219 = 0.286",
        "ΔGini(D, 纹理 = 清晰) = 0.498 - 0.286 = 0.212",
    ]
    numbers = root({"x": [1, 2, 3, 4], "y": [1.0, 3, 8, 12]}, target="y", task="regression")
    assert in_text(numbers) == ["ΔVar(D, x <= 2.5) = 18.5 - (2/4 × 1 + 2/4 × 4) = 16"]


def test_missing_values_bring_in_the_books_factor():
    assert on_page(root("watermelon-2.0-alpha", algorithm="id3"))[0] == (
        "Gain(D, 色泽) = ρ × Gain(D~, 色泽) = 14/17 × (0.985 - (4/14 × 1.000 + 6/14 × 0.918 + 4/14 × 0.000)) = 0.252"
    )


def test_an_equation_that_would_be_false_is_left_out():
    with_penalty = [line.partition(" = ")[0] for line in on_page(root("watermelon-3.0", algorithm="j48"))]
    assert {"Gain(D, 纹理)", "Gain_ratio(D, 含糖率 <= 0.103)"} <= set(with_penalty)
    assert "Gain(D, 含糖率 <= 0.103)" not in with_penalty
    assert in_text(root("watermelon-2.0", algorithm="id3", costs={"是": {"否": 5}})) == []
    assert on_page(root("loans", algorithm="chaid")) == []


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("penguins", {"algorithm": "j48"}),
        ("penguins", {"algorithm": "rpart", "class_weight": "balanced"}),
        ("loans", {"algorithm": "cart", "costs": {"bad": {"good": 8}}}),
        ("concrete", {}),
        ("loans", {"target": "late_payments", "criterion": "poisson", "algorithm": "cart"}),
    ],
)
def test_every_equation_holds_as_it_is_printed(name, options):
    lines = on_page(penjing.steps(name, max_depth=2, **options))
    assert len(lines) > 10
    for line in lines:
        check_on_a_calculator(line)


@settings(max_examples=settings.default.max_examples // 3)
@given(seeds)
def test_any_tables_equations_hold_and_no_level_beats_the_one_that_the_search_found(seed):
    problem = any_problem(seed)
    levels = {name: levels for name, levels in problem.levels.items() if levels}
    options = {"levels": levels} | problem.options | {"sample_weight": problem.weights}
    steps = penjing.steps(problem.columns, problem.target, thresholds=True, **options)
    lines, nodes = in_text(steps), steps.to_dict()["nodes"]
    for line in lines:
        check_on_a_calculator(line)
    if "costs" not in options:
        assert sum(bool(re.match(r"Gain\(|Δ", line)) for line in lines) == sum(bool(n["candidates"]) for n in nodes)
    if not options.get("min_samples_leaf"):
        for split in (split for node in nodes for split in node["candidates"]):
            assert all(level["gain"] <= split["gain"] + 1e-9 for level in split["levels"])


def gini(labels):
    return 1 - sum((labels.count(label) / len(labels)) ** 2 for label in set(labels))


def index_of(sides, impurity):
    return sum(len(side) * impurity(side) for side in sides) / sum(map(len, sides))


@pytest.mark.parametrize(
    ("name", "target", "missing"),
    [
        ("watermelon-2.0", "好瓜", "learned"),
        ("watermelon-2.0-alpha", "好瓜", "learned"),
        ("watermelon-2.0-alpha", "好瓜", "fractional"),
        ("watermelon-3.0", "密度", "learned"),
    ],
)
def test_every_levels_score_is_that_of_brute_force(name, target, missing):
    cells = read_columns(datasets.load(name))
    impurity, labels = (gini, cells[target]) if target == "好瓜" else (np.var, list(map(float, cells[target])))
    features = list(datasets.load(name).levels)
    steps = root(name, target=target, features=features, algorithm="cart", missing=missing, thresholds=True)
    for split in steps.to_dict()["nodes"][0]["candidates"]:
        rows = list(zip(cells[split["column"]], labels, strict=True))
        blank = [label for cell, label in rows if cell is None and missing == "learned"]
        assert [level["level"] for level in split["levels"]] == list(datasets.load(name).levels[split["column"]])
        for level in split["levels"]:
            own = [label for cell, label in rows if cell == level["level"]]
            rest = [label for cell, label in rows if cell not in (level["level"], None)]
            index = min(index_of([own + blank, rest], impurity), index_of([own, rest + blank], impurity))
            known = own + rest + blank
            assert (level["impurity_after"], level["gain"]) == pytest.approx(
                (index, len(known) / 17 * (impurity(known) - index))
            )


def test_the_levels_are_listed_on_request_with_their_gini_indices():
    text = root("watermelon-2.0", algorithm="cart", thresholds=True).to_markdown()
    assert "| 清晰 | 0.286 | 0.212 | best |\n| 稍糊 | 0.437 | 0.061 |  |\n| 模糊 | 0.403 | 0.095 |  |" in text
    assert "against the rest" not in str(root("watermelon-2.0", algorithm="cart"))
    assert "against the rest" not in str(root("watermelon-2.0", algorithm="id3", thresholds=True))
    limited = root("watermelon-2.0", algorithm="cart", thresholds=True, min_samples_leaf=3).to_markdown()
    assert "| 硬挺 | 0.439 | 0.059 | not allowed |" in limited


def pictures(page):
    """The pieces of text in each picture."""
    return [list(ElementTree.fromstring(svg).itertext()) for svg in re.findall("<svg.*?</svg>", page, re.DOTALL)]


@pytest.mark.parametrize(("prune", "leaves"), [("pre", [3]), ("post", [11, 7])])
def test_html_draws_the_finished_tree_and_the_grown_one_if_it_was_cut(prune, leaves):
    steps = penjing.steps("watermelon-2.0-train", prune=prune, **PRUNED)
    for page in (steps.to_html(), steps._repr_html_()):
        assert [int(re.search(r"(\d+) leaves", texts[0])[1]) for texts in pictures(page)] == leaves
        assert steps.tree.to_svg(steps.tree.depth, show="id") in page
    assert "svg" not in str(steps) + steps.to_markdown()


def test_a_large_tree_is_folded_to_fit():
    steps = penjing.steps("concrete", features=["age", "water"], max_depth=7, min_samples_leaf=5)
    (texts,) = pictures(steps.to_html())
    assert "nodes hidden" in texts[0]


def test_a_picture_is_in_the_language_of_its_steps():
    steps = penjing.steps("cats", lang="zh")
    assert steps.tree.to_svg(steps.tree.depth, show="id", lang="zh") in steps.to_html()


def test_users_text_stays_text_in_the_equations_and_the_pictures():
    table = {"<i>x</i>": ["</svg><b>", "&lt;"] * 2, "<u>y": ["<script>", "{{ 7 * 7 }}"] * 2}
    steps = penjing.steps(table, "<u>y", algorithm="cart", thresholds=True)
    assert not re.search("<(i|b|u|script)>", steps.to_html())
    assert {"<i>x</i>", "<u>y", "<script>", "{{ 7 * 7 }}"} <= set(pictures(steps.to_html())[0])
    assert on_page(steps)[0].startswith("Gini_index(D, <i>x</i> = ")


@pytest.mark.parametrize(
    "options", [{"algorithm": "id3"}, {"algorithm": "c45"}, {"algorithm": "id3", "criterion": "gini"}]
)
def test_each_nodes_impurity_holds_as_printed_when_rows_are_fractional(options):
    lines = re.findall(r"^(?:Ent|Gini)\(D\) = .*", str(penjing.steps("watermelon-2.0-alpha", **options)), re.MULTILINE)
    assert len(lines) > 5 and all(line.count(" = ") == 2 for line in lines)
    for line in lines:
        check_on_a_calculator(line.replace("²", "**2"))
