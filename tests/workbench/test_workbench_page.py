"""Whole jobs in Chromium."""

import threading
from pathlib import Path

import pytest
from drawn import needs
from playwright.sync_api import expect
from workbench_client import command, run_script, text_of_tree

import penjing
from penjing import limits, progress
from penjing.workbench import calls

pytestmark = [pytest.mark.outside, needs("chromium")]

LOANS = Path(penjing.datasets.load("loans"))


def test_a_whole_job_gives_the_tree_of_the_same_calls_in_python(visit, tmp_path):
    (table := tmp_path / "applications.csv").write_bytes(LOANS.read_bytes())
    with command() as (_, url):
        page = visit(url)
        with page.expect_file_chooser() as chooser:
            page.press("Upload a table…")
        chooser.value.set_files(table)
        page.choose("Target", "outcome")
        page.locator("[data-role=holdout]").set_input_files(LOANS.with_name("loans-test.csv"))
        expect(page.get_by_text("loans-test.csv, 3,000 rows")).to_be_visible()
        page.press("Start")
        page.press("Grow branch…")
        page.press("Grow")

        page.press("score")
        page.type_in("Cut 1", "600")
        page.press("Add a cut")
        page.type_in("Cut 2", "700")
        page.choose("Missing values", "With A")
        expect(page.locator(".preview tbody tr")).to_have_count(3)
        page.press("Apply split")
        expected = penjing.fit(table, "outcome", max_depth=0).regrow(0, table, algorithm="auto")
        expected = expected.split(0, table, "score", [600, 700], missing=0)

        middle = expected.root.children[1].id
        page.pick_node(middle)
        page.press("purpose")
        page.press("One group")
        levels = page.locator(".level").all_text_contents()
        page.named(f"Group of {levels[0]}").get_by_role("radio", name="New group").click()
        page.named(f"Group of {levels[2]}").get_by_role("radio", name="B").click()
        page.settle()
        page.press("Apply split")
        expected = expected.split(middle, table, "purpose", groups=[[levels[1], *levels[3:]], [levels[0], levels[2]]])

        page.press("Collapse")
        expect(page.locator("#leaves")).to_have_text("3")
        page.press("Undo")
        page.pick_node(0)
        page.press("Grow branch…")
        page.choose("Algorithm", "cart")
        page.get_by_label("Maximum depth").fill("3")
        page.press("Grow")
        page.press("Cut-off", "tab")
        page.locator("input[aria-label=Cut-off]").fill("12%")
        page.press("Set")
        expected = expected.regrow(0, table, algorithm="cart", max_depth=3).with_cutoff(0.12)

        page.reload()
        expect(page.locator("#holdout-score")).to_have_text(f"{expected.evaluate('loans-test').auc:.4f}")
        page.press("Download…")
        tree, script = page.saved("Saved tree (JSON)", tmp_path), page.saved("Script that rebuilds it", tmp_path)
    assert tree.read_text(encoding="utf-8") == text_of_tree(expected)
    assert text_of_tree(run_script(script.read_bytes(), tmp_path)["tree"]) == text_of_tree(expected)


def test_a_regression_is_grown_steered_and_pruned_with_the_keyboard_alone(bench, serve, visit, tmp_path):
    client = bench()
    page = visit(serve(client))
    page.tab_to("Built-in table")
    page.keyboard.type("concrete")
    page.keys("Tab", "Enter")
    page.tab_to("Start")
    page.keys("Enter")
    page.tab_to("cement")
    page.keys("Enter")
    page.tab_to("Move cut 1")
    before = float(page.named("Cut 1").input_value())
    page.keys("PageDown", "ArrowLeft")
    moved = float(page.named("Cut 1").input_value())
    page.tab_to("Apply split")
    page.keys("Enter")
    assert client.tree.root.threshold == moved < before

    page.keys("ArrowDown", "ArrowRight")
    page.tab_to("Grow one level")
    page.keys("Enter", "Enter")
    assert [own.is_leaf for own in client.tree.root.children] == [True, False]
    assert client.tree.n_leaves == 5
    page.tab_to("Segments")
    page.keys("ArrowRight", "ArrowRight", "Enter")
    page.tab_to("Prune to 3 leaves")
    page.keys("Enter")
    assert client.tree.n_leaves == 3
    page.keys("Control+z", "Control+z", "Control+Shift+Z")
    assert client.tree.n_leaves == 5
    page.tab_to("Download…", "Shift+Tab")
    page.keys("Enter")
    with page.expect_download() as download:
        page.keys("Enter")
    assert download.value.path().read_text(encoding="utf-8") == text_of_tree(client.tree)
    page.keys("Escape")
    expect(page.get_by_role("button", name="Download…")).to_be_focused()


def test_cuts_are_dragged_added_and_removed_and_each_change_is_previewed(bench, serve, visit):
    client = bench("loans")
    page = visit(serve(client))
    page.press("score")
    first_band, plot = page.locator(".preview tbody tr").first, page.locator(".bins").bounding_box()
    page.named("Move cut 1").hover()
    page.mouse.down()
    page.mouse.move(plot["x"] + 0.6 * plot["width"], plot["y"], steps=5)
    page.mouse.up()
    dragged = page.named("Cut 1").input_value()
    expect(first_band).to_contain_text(f"≤ {dragged}")
    assert page.named("Move cut 1").bounding_box()["x"] == pytest.approx(plot["x"] + 0.6 * plot["width"], abs=14)
    page.mouse.click(plot["x"] + 0.2 * plot["width"], plot["y"] + 30)
    expect(page.locator(".preview tbody tr")).to_have_count(3)
    expect(page.named("Cut 2")).to_have_value(dragged)
    page.press("Remove cut 1")
    page.type_in("Cut 1", "9999")
    page.choose("Missing values", "With A")
    expect(page.locator(".preview")).to_contain_text("sends all the node's rows one way")
    page.get_by_role("button", name="Apply split").click(force=True)
    expect(page.get_by_role("alert")).to_contain_text("sends all the node's rows one way")
    assert client.tree.n_leaves == 1


def test_hostile_names_and_levels_stay_text(bench, serve, visit, tmp_path):
    name, target = '<img src=x onerror="window.hit=1">', "</script><b>y</b>"
    levels = ["<script>window.hit=1</script>", "'''); hit = 1 #", '"><svg onload=window.hit=1>']
    rows = [(name, target), *((levels[row % 3], levels[row % 3 > 0]) for row in range(120))]
    file = tmp_path / '<i>\'"""table.csv'
    file.write_text("".join(",".join('"' + cell.replace('"', '""') + '"' for cell in row) + "\n" for row in rows))
    page = visit(serve(bench()))

    def check(*texts):
        page.settle()
        for text in texts:
            expect(page.locator(".app")).to_contain_text(text)
        assert page.locator(".app :is(img, script, svg[onload])").count() == 0
        assert page.evaluate("window.hit") is None

    page.locator("[data-role=table]").set_input_files(file)
    page.choose("Target", target)
    check(file.name, name, target, levels[0])
    page.press("Start")
    page.press(name)
    check(*levels)
    page.press("Apply split")
    page.type_in("Name", levels[2])
    for tab in ("Segments", "Gains", "Size", "Cut-off", "Rows", "History"):
        page.press(tab, "tab")
        check(name)
    variables = run_script(page.saved("Download as a Python script", tmp_path).read_bytes(), tmp_path)
    assert "hit" not in variables
    assert (variables["tree"].root.column, variables["tree"].labels) == (name, {0: levels[2]})


def test_a_bad_or_oversized_file_shows_its_message_and_changes_nothing(bench, serve, visit, tmp_path):
    page = visit(serve(bench("loans", start=False)))
    with open(tmp_path / "large.csv", "wb") as file:
        file.truncate(limits.UPLOAD_BYTES + 1)
    (tmp_path / "empty.csv").touch()
    for name, message in {"large.csv": "large.csv is larger than the limit of 1 GiB", "empty.csv": "empty.csv"}.items():
        page.locator("[data-role=table]").set_input_files(tmp_path / name)
        expect(page.get_by_role("alert")).to_contain_text(message)
        expect(page.locator("p.name")).to_have_text("loans")


def test_long_work_shows_progress_outlasts_a_reload_and_can_be_cancelled(bench, serve, visit, monkeypatch):
    client, release, regrow = bench("penguins"), threading.Event(), calls.regrow

    def slow(*arguments):
        while not release.wait(0.02):
            progress.report("counting penguins", 0.5)
        return regrow(*arguments)

    monkeypatch.setattr(calls, "regrow", slow)
    page = visit(serve(client))
    for cancels in (True, False):
        page.get_by_role("button", name="Grow one level").click()
        expect(page.get_by_role("dialog")).to_contain_text("Counting penguins…")
        page.reload()
        expect(page.get_by_role("dialog").get_by_role("progressbar")).to_have_attribute("value", "0.5")
        page.press("Cancel") if cancels else release.set()
        expect(page.get_by_role("dialog")).to_have_count(0)
        expect(page.locator("#leaves")).to_have_text("1" if cancels else "2")


def test_the_page_fits_1280_by_720_in_either_theme(bench, serve, visit):
    page = visit(serve(bench("loans", validation=0.3)))
    page.press("purpose")
    page.press("Segments", "tab")
    for part in ("#holdout-score", "#viewport", "[role=tabpanel]", ".editor footer .primary"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]") == [1280, 720]
    expect(page.locator("aside")).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("aside")).not_to_have_css("background-color", "rgb(255, 255, 255)")
    page.press("Switch theme")
    expect(page.locator("aside")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_a_typed_name_is_kept_and_a_double_click_makes_one_edit(bench, serve, visit):
    client = bench("penguins")
    page = visit(serve(client))
    page.get_by_role("button", name="Grow one level").dblclick(delay=150)
    page.settle()
    page.pick_node(1)
    page.named("Name").fill("Small")
    page.pick_node(2)
    assert (client.tree.n_leaves, client.tree.labels) == (2, {1: "Small"})


def test_unfinished_work_is_restored_and_is_discarded_only_when_that_is_confirmed(bench, serve, visit):
    for table in ("penguins", "concrete"):
        earlier = bench(table)
        earlier.grow_one_level(node=0)
        earlier.handler.close()
    page = visit(serve(bench()))
    for answer, n_left in (("Keep it", 2), ("Discard it", 1)):
        page.locator(".offers li", has_text="concrete").get_by_role("button", name="Discard…").click()
        page.press(answer)
        expect(page.locator(".offers li")).to_have_count(n_left)
    page.press("Restore")
    expect(page.locator("h1")).to_have_text("penguins")
    expect(page.locator("#leaves")).to_have_text("2")
