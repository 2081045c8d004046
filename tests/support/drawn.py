"""Trees for the tests of pictures and the report, and a parser that reads an SVG picture back."""

import shutil
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from xml.etree.ElementTree import fromstring

import pytest
from helpers import DATA, read_json

import penjing

SVG = "{http://www.w3.org/2000/svg}"
PENGUIN = {
    "flipper_length_mm": 190,
    "bill_length_mm": 50,
    "island": None,
    "bill_depth_mm": 18,
    "body_mass_g": 3700,
    "sex": "male",
}
# Names that could be taken for markup, each with the text that a reader should see.
HOSTILE = {
    "</script><script>a=1": "</script><script>a=1",
    "<img src=x id=b>": "<img src=x id=b>",
    "R&amp;D <!-- ]]>": "R&amp;D <!-- ]]>",
    "it's 3\" \\N \\": "it's 3\" \\N \\",
    "two\nlines\x00": "two\\nlines\\x00",
    "[b]{{ 7*7 }}[/b]": "[b]{{ 7*7 }}[/b]",
    "$a_$ __proto__": "$a_$ __proto__",
}


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@cache
def fitted(name, algorithm, **options):
    return penjing.fit(penjing.datasets.load(name), algorithm=algorithm, **options)


def hostile_table(text):
    """The text is a column, a level, the target and a class."""
    return {text: [text, text, "plain", "plain"], text + "y": [text, text, "other", "other"]}


def hostile_tree(text):
    return penjing.fit(hostile_table(text), text + "y", algorithm="id3")


def hard_case(name):
    (case,) = (case for case in read_json(DATA / "cases" / "hard-inputs.json") if case["id"] == name)
    return penjing.fit(case["X"], case["y"], algorithm="cart", task=case["task"]), case


def weighted_leaf(right, wrong):
    """A tree whose first leaf holds these weights of its own class and of the other."""
    weights = [right, wrong, 10]
    return penjing.fit({"x": [1, 1, 2]}, list("abb"), algorithm="cart", sample_weight=weights)


@cache
def chain(depth):
    x = [float(n) for n in range(depth + 1)]
    return penjing.fit({"x": x}, ["ab"[n % 2] for n in range(depth + 1)], algorithm="cart", features=["x"])


def second_best_at_root(tree):
    """As if looking ahead had preferred the root's first rival. It must have as many branches as the root's split."""
    rules, rivals = tree._tree.splits.tests.copy(), tree._tree.splits.rivals.copy()
    rules[0, 0], rivals[0, 0] = rivals[0, 0].copy(), rules[0, 0].copy()
    return penjing.DecisionTree(replace(tree._tree, splits=replace(tree._tree.splits, tests=rules, rivals=rivals)))


@dataclass
class Box:
    kind: str
    lines: list
    left: float
    top: float
    width: float
    height: float
    dimmed: bool

    def overlaps(self, other):
        sideways = self.left < other.left + other.width and other.left < self.left + self.width
        return sideways and self.top < other.top + other.height and other.top < self.top + self.height


class Picture:
    def __init__(self, svg):
        self.root = fromstring(svg)
        self.size = float(self.root.get("width")), float(self.root.get("height"))
        self.texts = [text.text for text in self.root.iter(f"{SVG}text")]
        self.widths = [float(path.get("stroke-width", 1)) for path in self.root.iter(f"{SVG}path")]
        self.node_boxes, self.edge_labels = self._boxes("card"), self._boxes("tag")

    def overlapping(self):
        return [(a, b) for a, b in combinations(self.node_boxes + self.edge_labels, 2) if a.overlaps(b)]

    def _boxes(self, css_class):
        return [
            Box(
                group.get("class").split()[-1],
                [text.text for text in group.iter(f"{SVG}text")],
                *(float(group.find(f"{SVG}rect").get(name)) for name in ("x", "y", "width", "height")),
                "opacity" in group.attrib,
            )
            for group in self.root.iter(f"{SVG}g")
            if group.get("class", "").startswith(css_class)
        ]
