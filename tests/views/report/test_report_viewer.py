import numpy as np
import pytest
from drawn import (
    chain,
    fitted,
    hard_case,
    needs,
)
from helpers import nodes_of
from playwright.sync_api import expect
from report_page import node_box

import penjing

pytestmark = [pytest.mark.outside, needs("chromium")]

# The texts that stick out of their node box or edge label.
SPILLING = """() => [...document.querySelectorAll(".card text, .tag text")].filter(text => {
    const inner = text.getBBox(), outer = text.closest(".card, .tag").querySelector("rect").getBBox();
    return inner.width > outer.width;
}).map(text => text.textContent)"""


def settled_box(page, node_id):
    page.evaluate("() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return node_box(page, node_id).bounding_box()


def test_the_tree_folds_pans_and_zooms(opened):
    page = opened(fitted("penguins", "rpart"))
    expect(page.locator(".node-box")).to_have_count(7)
    node_box(page, 1).locator(".fold").click()
    expect(page.locator(".node-box")).to_have_count(5)
    node_box(page, 1).locator(".fold").click()
    expect(page.locator(".node-box")).to_have_count(7)
    before = settled_box(page, 0)
    page.mouse.move(60, 200)
    page.mouse.down()
    page.mouse.move(100, 230, steps=2)
    page.mouse.up()
    after = settled_box(page, 0)
    assert (after["x"] - before["x"], after["y"] - before["y"]) == pytest.approx((40, 30), abs=0.1)
    page.get_by_role("button", name="Zoom out").click()
    assert settled_box(page, 0)["width"] == pytest.approx(before["width"] / 1.4, abs=0.1)
    page.mouse.move(500, 400)
    page.mouse.wheel(0, -60)
    assert settled_box(page, 0)["width"] > before["width"] / 1.3


@pytest.mark.parametrize("shape", ["bush", "chain"])
def test_5000_nodes_stay_usable(shape, opened):
    rng = np.random.default_rng(0)
    noise = {"x": rng.random(2600), "z": rng.random(2600)}
    tree = chain(2500) if shape == "chain" else penjing.fit(noise, rng.random(2600), algorithm="cart")
    page, nodes = opened(tree), nodes_of(tree)
    assert len(nodes) > 5000
    page.get_by_role("button", name="Unfold all").click()
    expect(page.locator("#count")).to_have_text(f"{len(nodes):,} of {len(nodes):,} nodes")
    row = {"x": 1700} if shape == "chain" else {"x": 0.3, "z": 0.6}
    page.get_by_role("tab", name="Score a row").click()
    for name, value in row.items():
        page.get_by_label(name, exact=True).fill(str(value))
    leaf = node_box(page, tree.apply(row)[0])
    expect(leaf).to_be_in_viewport()
    assert leaf.bounding_box()["height"] > 40
    assert page.locator(".node-box").count() < 200
    leaf.click()
    expect(page.locator("#node h2")).to_contain_text(f"Leaf {tree.apply(row)[0]}")


def test_a_pictures_text_fits_its_boxes_even_in_the_widest_font(opened):
    wide = {"Maximum household income per month": ["WWW MMM and more", "a rather long level in small letters"] * 2}
    trees = penjing.fit(wide, ["phytophthora-rot", "brown-spot"] * 2, algorithm="id3"), hard_case("cjk-glyphs")[0]
    for tree in (*trees, fitted("concrete", "rpart"), fitted("penguins", "rpart")):
        page = opened(tree, ".svg")
        page.evaluate("document.documentElement.setAttribute('font-family', 'DejaVu Sans')")
        assert page.evaluate(SPILLING) == []
