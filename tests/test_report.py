import json
from datetime import date, datetime, time

import numpy as np
import pytest
from drawn import (
    HOSTILE,
    chain,
    fitted,
    forced_at_root,
    hard_case,
    hostile_table,
    hostile_tree,
    needs,
    second_best_at_root,
)
from export_cases import SPECIAL
from helpers import nodes_of, quiet, read_columns
from playwright.sync_api import expect, sync_playwright
from random_tables import random_problem

import penjing

pytestmark = [pytest.mark.outside, needs("chromium")]
PENGUINS = penjing.datasets.load("penguins")

# Types each row into the form, as `fill` would but in one round trip.
SCORE_ROWS = """rows => rows.map(row => {
    for (const label of document.querySelectorAll("#fields label")) {
        const field = label.control, value = row[label.textContent];
        const options = [...field.options ?? []];
        const option = options.find(option => option.text === value) ?? options.at(-1);
        field.value = value === null ? "" : option?.value ?? value;
    }
    document.getElementById("fields").dispatchEvent(new Event("input"));
    const answer = document.getElementById("answer");
    const way = document.querySelector("#steps h3").textContent;
    return [answer.lastChild.textContent, JSON.parse(answer.dataset.outputs), Number(way.split(" ").at(-1))];
})"""
# The texts that stick out of their card or tag.
SPILLING = """() => [...document.querySelectorAll(".card text, .tag text")].filter(text => {
    const inner = text.getBBox(), outer = text.closest(".card, .tag").querySelector("rect").getBBox();
    return inner.width > outer.width;
}).map(text => text.textContent)"""


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path="/usr/bin/chromium")
        yield browser.new_context(offline=True, viewport={"width": 1440, "height": 900}).new_page()
        browser.close()


@pytest.fixture
def opened(tab, tmp_path):
    """Opens a tree's report, and fails the test if the page has an error or asks for anything else."""
    faults, files = [], []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: request.url in files or faults.append(request.url),
    }

    def open_page(tree, suffix=".html", **options):
        path = tmp_path / f"{len(files)}{suffix}"
        files.append(path.as_uri())
        tree.export(path, **options)
        tab.goto(files[-1])
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults


def card(page, node_id):
    return page.locator(f'.card[data-id="{node_id}"]')


def settled_box(page, node_id):
    page.evaluate("() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return card(page, node_id).bounding_box()


def cells(page, selector):
    return page.eval_on_selector_all(selector, "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))")


def assert_form_agrees(page, tree, table):
    rows = [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]
    typed = json.loads(json.dumps(rows, default=lambda moment: moment.isoformat()))
    answers, outputs, leaves = zip(*page.evaluate(SCORE_ROWS, typed), strict=True)
    if tree.classes is None:
        np.testing.assert_allclose(np.ravel(outputs), tree.predict(table), rtol=1e-9, atol=1e-12)
        np.testing.assert_allclose(list(map(float, answers)), tree.predict(table), rtol=1e-3, atol=1e-9)
    else:
        assert list(answers) == tree.predict(table).tolist()
        np.testing.assert_allclose(outputs, tree.predict_proba(table), rtol=1e-9)
    assert list(leaves) == tree.apply(table).tolist()


@quiet
@pytest.mark.parametrize("missing", ["fractional", "learned", "surrogate"])
def test_the_form_agrees_with_predict(missing, opened):
    penguins = read_columns(PENGUINS)
    holes = np.random.default_rng(0).random((len(penguins), 344)) < 0.35
    holed = {
        name: [None if hole or cell == "NA" else cell for cell, hole in zip(column, gaps, strict=True)]
        for (name, column), gaps in zip(penguins.items(), holes, strict=True)
    }
    for options in ({}, {"costs": {"Chinstrap": {"Adelie": 4}}}, {"target": "body_mass_g", "max_depth": 5}):
        tree = penjing.fit(PENGUINS, algorithm="cart", missing=missing, **options)
        assert_form_agrees(opened(tree), tree, {name: column[::3] for name, column in holed.items()})
    for seed in range(6):
        splits = ("one_vs_rest", "subset") if missing == "surrogate" else ("multiway", "one_vs_rest", "subset")
        problem = random_problem(seed, splits, (missing,), limits=False)
        tree = problem.fit()
        assert_form_agrees(opened(tree), tree, problem.new_rows)


@pytest.mark.parametrize(
    "values",
    [
        [date(1969, 12, day) for day in (1, 2, 3, 4)],
        [datetime(2024, 3, 1, 12, 0, second) for second in (1, 2, 3, 4)],
        [time(9, 30, second) for second in (1, 2, 3, 4)],
    ],
    ids=["date", "datetime", "time"],
)
def test_the_form_reads_dates_and_times(values, opened):
    tree = penjing.fit({"x": values}, list("aabb"), algorithm="cart")
    assert_form_agrees(opened(tree), tree, {"x": [*values, None]})


def test_the_form_keeps_thresholds_exact_and_knows_the_marks_for_missing(opened):
    table = {"x": [-np.inf, 0.1, 0.1, 0.7, 0.7, -999]}
    tree = penjing.fit(table, list("caabbb"), algorithm="cart", missing_values=[-999])
    near = [float(np.nextafter(tree.root.threshold, side)) for side in (-1, tree.root.threshold, 1)]
    assert_form_agrees(opened(tree), tree, {"x": [*near, -999, -1e300]})


def test_typing_a_row_lights_its_path(opened):
    page = opened(fitted("penguins", "rpart"))
    page.get_by_role("tab", name="Score a row").click()
    page.get_by_label("flipper_length_mm").fill("190")
    page.get_by_label("bill_length_mm").fill("50")
    expect(page.locator("#answer .chip")).to_have_text("Chinstrap")
    expect(page.locator(".lit strong")).to_have_text(["flipper_length_mm", "bill_length_mm", "Chinstrap"])
    expect(page.locator("#steps li")).to_have_text(["flipper_length_mm < 206.5", "bill_length_mm >= 43.35"])
    page.get_by_label("bill_length_mm").press_sequentially("e")
    expect(page.locator("#result")).to_contain_text("bill_length_mm is not a number")
    page.get_by_role("button", name="Clear").click()
    expect(page.locator(".lit, .dimmed")).to_have_count(0)


def test_the_tree_folds_pans_and_zooms(opened):
    page = opened(fitted("penguins", "rpart"))
    expect(page.locator(".card")).to_have_count(7)
    card(page, 1).locator(".fold").click()
    expect(page.locator(".card")).to_have_count(5)
    card(page, 1).locator(".fold").click()
    expect(page.locator(".card")).to_have_count(7)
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


def test_a_node_shows_its_rule_counts_and_rivals(opened):
    page = opened(forced_at_root(fitted("watermelon-2.0", "id3")))
    expect(page.locator("#node")).to_contain_text("This split was chosen by hand")
    # The gains of the book's section 4.2.1.
    gains = [float(row[-1]) for row in cells(page, "#rivals tr")]
    assert gains == pytest.approx([0.381, 0.289, 0.143, 0.141, 0.109, 0.006], abs=1e-3)
    card(page, 1).locator(".face").click()
    expect(page.locator("#node .rule")).to_have_text("纹理 = 清晰")
    assert cells(page, "#node .shares:not(#rivals) tr") == [["是", "", "7 · 77.8%"], ["否", "", "2 · 22.2%"]]
    expect(page.locator("#rivals em")).to_have_text(["chosen, tie", "tie", "tie"])


def test_a_split_chosen_by_looking_ahead_is_ranked_and_explained(opened):
    page = opened(second_best_at_root(fitted("penguins", "cart", max_depth=2)))
    assert ["chosen" in row[0] for row in cells(page, "#rivals tr")][:3] == [False, True, False]
    expect(page.locator("#rivals em")).to_have_text(["chosen"])
    expect(page.locator("#node")).to_contain_text("for the tree that it leads to")
    card(page, 1).locator(".face").click()
    expect(page.locator("#node")).not_to_contain_text("leads to")


@pytest.mark.parametrize("missing", ["fractional", "learned"])
def test_the_form_agrees_with_a_smoothed_tree(missing, opened):
    for case in ("smoothed_classes", "smoothed_means"):
        tree, _ = SPECIAL[case](missing)
        page = opened(tree)
        assert_form_agrees(page, tree, {"x": ["1", "2", "3", None]})
        expect(page.locator("#result")).to_contain_text("are smoothed")


def test_a_table_gives_the_confusion_matrix_and_each_leafs_score(opened):
    tree = penjing.fit({"x": [1, 2, 8, 9, 9]}, list("aabbb"), algorithm="cart")
    page = opened(tree, table={"x": [0, 1, 2, 3, 7, 8]}, target=list("aaabbc"))
    assert cells(page, "#confusion tbody tr") == [
        ["a", "3", "0", "0", "100%", "75%"],
        ["b", "1", "1", "0", "50%", "50%"],
        ["c", "0", "1", "0", "0%", "-"],
    ]
    assert cells(page, "#rule-list tr") == [
        ["2", "x > 5", "b", "3 rows", "100%", "2 rows", "50%"],
        ["1", "x <= 5", "a", "2 rows", "100%", "4 rows", "75%"],
    ]
    assert cells(page, "#by-gain tr") == [["x", "", "100.0%"]]
    assert [row[0] for row in cells(page, "#by-permutation tr")] == ["x"]
    expect(page.locator("#node")).to_contain_text("Right, by the leaves below: 67%")
    expect(page.locator("#scores .notice")).to_have_count(0)
    page.get_by_label("Answer").select_option("a")
    expect(page.locator("#rule-list tr")).to_have_count(1)


def test_a_regression_leaf_has_its_rmse_and_training_rows_are_called_so(opened):
    table = {"x": [1, 1, 2, 2], "y": [1.0, 3.0, 10.5, 20.5]}
    page = opened(penjing.fit(table, "y", algorithm="cart"), table=table)
    assert [row[-1] for row in cells(page, "#rule-list tr")] == ["1", "5"]
    expect(page.locator("#scores .notice")).to_contain_text("flatter")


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
    leaf = card(page, tree.apply(row)[0])
    expect(leaf).to_be_in_viewport()
    assert leaf.bounding_box()["height"] > 40
    assert page.locator(".card").count() < 200
    leaf.click()
    expect(page.locator("#node h2")).to_contain_text(f"Leaf {tree.apply(row)[0]}")


def test_hostile_names_stay_text(opened):
    for text, seen in HOSTILE.items():
        page = opened(hostile_tree(text), table=hostile_table(text))
        assert page.evaluate("[window.a, document.images.length, document.scripts.length]") == [None, 0, 2]
        for part in ("h1", ".legend", "#node", "#fields label", "#rule-list", "#confusion", "#by-gain"):
            assert seen in page.locator(part).text_content()


def test_a_tree_of_one_leaf_has_a_report(opened):
    page = opened(penjing.fit({"x": [1, 2]}, ["a", "b"], algorithm="cart", max_depth=0))
    expect(page.locator(".card strong")).to_have_text("a")
    assert cells(page, "#rule-list tr") == [["0", "all rows", "a", "2 rows", "50%"]]


def test_a_pictures_text_fits_its_boxes_even_in_the_widest_font(opened):
    wide = {"Maximum household income per month": ["WWW MMM and more", "a rather long level in small letters"] * 2}
    trees = penjing.fit(wide, ["phytophthora-rot", "brown-spot"] * 2, algorithm="id3"), hard_case("cjk-glyphs")[0]
    for tree in (*trees, fitted("concrete", "rpart"), fitted("penguins", "rpart")):
        page = opened(tree, ".svg")
        page.evaluate("document.documentElement.setAttribute('font-family', 'DejaVu Sans')")
        assert page.evaluate(SPILLING) == []
