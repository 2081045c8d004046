"""A figure is rounded once, and reads the same on the page as in every other view."""

import json
import math
import re

import numpy as np
import pytest
from drawn import Picture, needs, weighted_leaf
from playwright.sync_api import expect
from report_page import cells, node_box

from penjing.views.format import measured, percent


def with_neighbours(values):
    return [near for x in values for near in (math.nextafter(x, -math.inf), x, math.nextafter(x, math.inf))]


def page_nodes(tree):
    return json.loads(re.search(r'id="model">(.*?)</script>', tree.to_html())[1])["nodes"]


def test_3_of_1000_reads_the_same_in_every_view():
    tree = weighted_leaf(997, 3)
    leaf = page_nodes(tree)[1]
    views = {
        "text": next(line for line in str(tree).splitlines() if "x <= 1.5" in line),
        "rules": next(line for line in str(tree.rules()).splitlines() if "x <= 1.5" in line),
        "svg": Picture(tree.to_svg()).node_boxes[1].lines[0],
        "dot": next(line for line in tree.to_dot().splitlines() if line.startswith("  n1 [")),
        "report's box": leaf["headline"],
        "report's rules": leaf["fit"],
        "report's classes": leaf["classCounts"][1][1],
    }
    # The rules give the leaf's share of all rows first.
    assert {name: re.findall(r"[\d.]+%", text)[-1] for name, text in views.items()} == dict.fromkeys(views, "0.3%")


@pytest.mark.outside
@needs("chromium")
def test_a_share_of_5_247_percent_is_not_rounded_up(opened):
    page = opened(weighted_leaf(94_753, 5247))
    node_box(page, 1).locator(".box-content").click()
    assert [row[-1] for row in cells(page, "#node .shares tr")] == ["94,753 · 94.8%", "5,247 · 5.2%"]
    page.get_by_role("tab", name="Score a row").click()
    page.get_by_label("x", exact=True).fill("1")
    expect(page.locator("#result td:last-child")).to_have_text(["94.8%", "5.2%"])


@pytest.mark.outside
@needs("chromium")
def test_the_script_writes_shares_as_python_does(opened):
    page = opened(weighted_leaf(997, 3))
    # 6.25 and 18.75 are exact ties, and go to the even digit.
    known = {0.0625: "6.2%", 0.1875: "18.8%", 0.0004: "<0.1%", 0.9996: ">99.9%", 0.0: "0.0%", 1.0: "100.0%"}
    assert page.evaluate("shares => shares.map(percent)", list(known)) == list(known.values())
    # These include every half-way case.
    shares = [0.0, *with_neighbours([*(k / 2000 for k in range(1, 2001)), 1e-300, 1e-9, 1 - 1e-9])]
    assert page.evaluate("text => JSON.parse(text).map(percent)", json.dumps(shares)) == list(map(percent, shares))


@pytest.mark.outside
@needs("chromium")
def test_the_script_writes_quantities_as_python_does(opened):
    page = opened(weighted_leaf(997, 3))
    ties = [1.0625, 1.1875, 1000.5, 1001.5, 12345.0, 12355.0, 1.0005, 2.675, 9.9995]
    notation_changes = [1e-4, 9.99996e-5, 1.5e-7, 1.25e-10, 9.9999e15, 1e16, 1.5e21, 1.5e100]
    random = np.random.default_rng(0)
    others = (random.normal(size=200) * 10.0 ** random.integers(-12, 20, 200)).tolist()
    values = [0.0, *with_neighbours([*ties, *(-tie for tie in ties), *notation_changes]), *others]
    cases = [(value, scale) for value in values for scale in (0, 1e-20, 0.003, 1, 10, 5e4)]
    written = page.evaluate("text => JSON.parse(text).map(pair => measured(...pair))", json.dumps(cases))
    assert written == [measured(value, scale) for value, scale in cases]
