"""The report's rates, segments, charts and drift, and the decisions in its form."""

import pytest
from drawn import HOSTILE, chain, hostile_table, hostile_tree, needs
from playwright.sync_api import expect
from report_page import cells, node_box
from risk_tables import FEATURES, LATER, risk_tree

pytestmark = [pytest.mark.outside, needs("chromium")]


def test_the_segments_and_their_charts(opened):
    tree = risk_tree()
    page = opened(tree, table=LATER)
    groups = (LATER["outcome"] == "bad").groupby(tree.apply(LATER))
    expected = {str(node): [str(len(rows)), str(rows.sum()), f"{rows.mean():.1%}"] for node, rows in groups}
    _, *rows = cells(page, "#segments > .wide:first-of-type tr")
    assert {row[0]: [row[1], row[3], row[4]] for row in rows} == expected
    titles = ["Gains for bad", "Lift for bad", "ROC curve for bad", "Calibration for bad"]
    assert page.locator("#charts svg > title").all_text_contents() == titles
    assert page.locator("#charts svg").last.locator(".series circle").count() == tree.n_leaves


def test_regression_has_segments_and_calibration(opened):
    page = opened(risk_tree("amount"))
    assert cells(page, "#segments tr")[0] == ["node", "rows", "share", "mean", "median", "middle 80%", "rule"]
    assert page.locator("#charts svg > title").all_text_contents() == ["Calibration for amount"]


def test_rows_with_no_target_give_the_drift(opened):
    tree = risk_tree()
    page = opened(tree, table=LATER[FEATURES])
    expect(page.locator("#drift")).to_contain_text(f"Population stability index {tree.drift(LATER).psi:.4f}")
    assert page.locator("#scores").count() == 0
    header, first, *_ = cells(page, "#rules tr")
    assert (header[-1], first[-1]) == ("In the table", f"{(tree.apply(LATER) == int(first[0])).sum()} rows")


@pytest.mark.parametrize(
    "tree", [risk_tree(max_depth=None, max_leaf_nodes=16, min_samples_leaf=5), chain(15)], ids=["bushy", "chain"]
)
def test_16_leaves_open_whole_and_stay_so(opened, tree):
    page = opened(tree)
    expect(page.locator("#count")).to_have_text("31 of 31 nodes")
    expect(page.locator(".node-box")).to_have_count(31)
    page.get_by_role("tab", name="Score a row").click()
    page.get_by_label("x", exact=True).fill("1")
    expect(page.locator(".highlighted").first).to_be_attached()
    expect(page.locator("#count")).to_have_text("31 of 31 nodes")


def test_a_box_is_shaded_by_its_rate(opened):
    tree = risk_tree()
    riskiest, *_, safest = tree.segments()
    page = opened(tree, colors=["#ffffff", "#000000"])
    shades = []
    for segment in (riskiest, safest):
        headline = node_box(page, segment.node).locator(".headline")
        expect(headline).to_have_text(f"bad: {segment.rate:.1%}")
        shades.append(int(headline.evaluate("box => getComputedStyle(box).backgroundColor.match(/\\d+/)[0]")))
    assert shades[0] < 80 and shades[1] > 230


@pytest.mark.parametrize(
    ("cutoff", "target", "event"), [(0.05, "outcome", "bad"), (0.9, "outcome", "good"), (0.9, "grade", "a")]
)
def test_the_form_follows_the_cutoff_and_gives_the_label(opened, cutoff, target, event):
    plain = risk_tree(target, "fractional")
    tree, blank = plain.with_cutoff(cutoff, event=event).with_labels({0: "<i>Refer</i>"}), {"x": [None], "z": [None]}
    assert tree.predict(blank) != plain.predict(blank)
    page = opened(tree)
    page.get_by_role("tab", name="Score a row").click()
    expect(page.locator("#answer .chip")).to_have_text(tree.predict(blank)[0])
    expect(page.locator("#result .label")).to_have_text("Label: <i>Refer</i>")


@pytest.mark.parametrize(("text", "seen"), HOSTILE.items(), ids=range(len(HOSTILE)))
def test_hostile_names_stay_text_in_the_segments_and_charts(opened, text, seen):
    tree = hostile_tree(text).with_cutoff(0.5, event=text).with_labels({0: text})
    page = opened(tree, table=hostile_table(text), title=text)
    assert page.locator("h1").text_content() == seen
    assert seen in cells(page, "#segments tr")[1]
    assert page.locator("#charts svg > title").first.text_content() == f"Gains for {seen}"
