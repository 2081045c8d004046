"""The report takes all its words from the catalogue."""

import pytest
from drawn import needs
from playwright.sync_api import expect
from pseudo_language import chinese_table, latin_words, pseudo, pseudo_catalogue
from report_page import node_box

import penjing

pytestmark = [pytest.mark.outside, needs("chromium")]

TABLE = chinese_table()
# An algorithm and the options that a note names are code.
CODE = {"cart", "costs", "details"}


@pytest.mark.parametrize(
    ("target", "columns"),
    [("结果", TABLE), ("结果", ["评分", "用途"]), ("评分", TABLE)],
    ids=["scores", "drift", "means"],
)
@pytest.mark.filterwarnings("ignore::penjing.DataWarning")
def test_no_word_is_left_in_english(target, columns, opened, tmp_path):
    tree = penjing.fit(TABLE, target, algorithm="cart", max_depth=2)
    tree = tree.split(0, TABLE, "用途").with_labels({0: "复核"})
    tree = tree.regrow(0, TABLE, max_depth=3)
    with pseudo_catalogue(tmp_path):
        page = opened(tree, table={name: TABLE[name][:200] for name in columns}, lang="zh")
    expect(page.locator("html")).to_have_attribute("lang", "zh")
    node_box(page, tree.root.children[0].id).locator(".fold").click()
    expect(page.locator(".folded")).to_have_count(1)
    words = latin_words(page.locator("html"))
    page.locator("#rule-list .link").first.click()
    page.get_by_role("tab", name=pseudo("Score a row")).click()
    page.get_by_label("用途").select_option(label=pseudo("(another value)"))
    words |= latin_words(page.locator("html"))
    if target == "结果":
        page.get_by_label("评分").press_sequentially("1e")
        expect(page.locator("#result")).to_have_text(pseudo("评分 is not a number. Correct it, or clear it."))
    assert words <= CODE


def test_a_report_has_only_its_own_translations_and_english_has_none(tmp_path):
    tree = penjing.fit(TABLE, "结果", algorithm="cart", max_depth=1)
    with pseudo_catalogue(tmp_path):
        english, other = tree.to_html(), tree.to_html(lang="zh")
    assert english.count("Unfold all") == 1
    assert pseudo("Unfold all") not in english
    assert pseudo("Unfold all") in other
    assert pseudo("Apply split") not in other


def test_markup_in_a_translation_and_braces_in_a_name_stay_text(opened, tmp_path):
    markup, name = "</script><!--<script><img src=x>", "{column}$&"
    tree = penjing.fit({name: [1, 2]}, ["a", "b"], algorithm="cart")
    with pseudo_catalogue(tmp_path, lambda template: template + markup):
        page = opened(tree, lang="zh")
    page.locator("[aria-controls=row]").click()
    page.locator("#fields input").press_sequentially("1e")
    expect(page.locator("#result")).to_have_text(f"{name} is not a number. Correct it, or clear it.{markup}")
    assert page.evaluate("[document.images.length, document.scripts.length]") == [0, 2]
