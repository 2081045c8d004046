"""The workbench keeps to the language that it was made in, and takes all its words from the catalogue."""

import ast
import io
import json
import re
import threading
import tokenize

import pandas as pd
import pytest
from drawn import needs
from playwright.sync_api import expect
from pseudo_language import chinese_table, latin_words, pseudo, pseudo_catalogue
from workbench_client import Refused, run_script, text_of_tree

from penjing import progress
from penjing.export.dialects import TESTED_DIALECTS
from penjing.messages import language
from penjing.options.recipes import RECIPES
from penjing.readers.built_in import BUILT_IN
from penjing.workbench import calls

TABLE = chinese_table()
# The names of formats, keys, options and their values, and built-in tables are the same in every language.
FORMATS = ["csv", "utf", "GiB", "CSV", "Markdown", "SVG", "PNG", "PDF", "DOT", "Python", "ONNX", "PMML", "SQL"]
NAMES = {*FORMATS, "Ctrl", "Shift", "details", "dmy", "mdy", "ymd", "id", *RECIPES, *TESTED_DIALECTS}
BUILT_IN_NAMES = set(re.findall("[A-Za-z]+", " ".join(BUILT_IN)))


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    with pseudo_catalogue(tmp_path_factory.mktemp("locale")):
        yield


@pytest.fixture
def bench_in(bench, catalogue):
    """Opens a workbench in a language. The test itself goes on in English."""

    def open_bench(lang, *arguments, **named):
        with language(lang):
            return bench(*arguments, **named)

    return open_bench


def steered(client):
    client.cut(0, "评分", 600, 700)
    client.grow_one_level(node=0)
    client.grow(node=0, algorithm="cart", limits={"max_depth": "3"})
    client.prune(leaves=5)
    client.name_node(node=1, text="复核")
    client.collapse(node=1)
    client.set_cutoff(text="10%")
    return client


@pytest.mark.outside
@needs("chromium")
def test_no_word_is_left_in_english(bench_in, serve, visit, tmp_path, monkeypatch):
    pd.DataFrame(TABLE).to_csv(file := tmp_path / "贷款.csv", index=False)
    earlier = bench_in("en", file, "结果")
    earlier.grow_one_level(node=0)
    earlier.handler.close()
    page, release, regrow = visit(serve(bench_in("zh"))), threading.Event(), calls.regrow

    def check(*buttons, role="button", names=NAMES):
        for name in buttons:
            page.press(pseudo(name), role)
            assert latin_words(page.locator(".app")) <= names, name

    assert (page.title(), page.locator("html").get_attribute("lang")) == (pseudo("penjing workbench"), "zh")
    check("Discard…", "Keep it", names=NAMES | BUILT_IN_NAMES)
    page.locator("[data-role=table]").set_input_files(file)
    page.choose(pseudo("Target"), "结果")
    page.choose(pseudo("Type of 用途"), pseudo("Ordered category"))
    check("Order…", names=NAMES | BUILT_IN_NAMES)
    expect(page.named(pseudo("Levels"))).to_have_value("买房\n买车\n经商")
    page.keys("Escape")
    page.choose(pseudo("Type of 用途"), pseudo("Category"))

    check("Start", "评分")
    expect(page.get_by_role("button", name=pseudo("‹ Columns"))).to_be_focused()
    check("Add a cut", "Remove cut 2")
    expect(page.get_by_role("button", name=pseudo("Add a cut"))).to_be_focused()
    check("Apply split", "用途", "One group", "A group each", "‹ Columns", "Grow branch…")

    def slow(*arguments):
        while not release.wait(0.02):
            progress.report("", 0.5)
        return regrow(*arguments)

    monkeypatch.setattr(calls, "regrow", slow)
    page.get_by_role("button", name=pseudo("Grow"), exact=True).click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    assert latin_words(page.locator(".app")) <= NAMES
    release.set()
    page.settle()

    check("Segments", "Gains", "Size", "Rows", "History", "Cut-off", role="tab")
    page.locator("[data-key=cutoff][size]").fill("很多")
    check("Set")
    expect(page.get_by_role("alert")).to_contain_text("很多")
    check("Dismiss", "Download…", "Close")
    check("Set-up", names=NAMES | BUILT_IN_NAMES)


def test_errors_and_progress_are_in_the_handlers_language_whatever_the_callers(bench_in, monkeypatch):
    english, other = bench_in("en", TABLE, "结果"), bench_in("zh", TABLE, "结果")
    refusal = "The upload was interrupted. Choose the file again."
    # The first is answered in the caller's thread, and the second in a job's.
    for kind in ("add_piece", "take_upload"):
        with language("zh"), pytest.raises(Refused, match=refusal):
            english.send(kind, upload=1, role="table")
        with pytest.raises(Refused, match=pseudo(refusal)):
            other.send(kind, upload=1, role="table")
    release = threading.Event()
    monkeypatch.setattr(calls.Call, "run", lambda _, session: release.wait() and session)
    reply = other.begin("collapse", node=0)
    while not reply.fields["activity"]:
        reply = other.begin("wait", job=reply.fields["job"])
    other.begin("cancel", job=reply.fields["job"])
    release.set()
    assert reply.fields["activity"] == pseudo("growing")


@pytest.mark.parametrize(("written", "read"), [("en", "zh"), ("zh", "en")])
def test_a_journal_is_offered_and_restored_in_another_language(written, read, bench_in):
    first = steered(bench_in(written, TABLE, "结果"))
    first.handler.close()
    second = bench_in(read, TABLE, "结果", start=False)
    (offer,) = second.page["offers"]
    second.restore(work=offer["work"])
    worded = pseudo if read == "zh" else str
    assert offer["text"].startswith(worded("the table, 7 steps"))
    assert offer["lastStep"] == worded("Set the cut-off to 0.1")
    assert second.steps[1] == worded("Split node 0: 评分, cut at 600; 700")
    assert second.page["tree"] == steered(bench_in(read, TABLE, "结果")).page["tree"]


def test_a_journal_with_one_text_for_each_step_is_still_restored(bench_in, state_folder):
    first = bench_in("en", TABLE, "结果")
    first.grow_one_level(node=0)
    first.handler.close()
    (path,) = state_folder.glob("*/journal.json")
    record = json.loads(path.read_text())
    record["steps"][0][0] = "Grow one level below node 0"
    path.write_text(json.dumps(record))
    second = bench_in("zh", TABLE, "结果", start=False)
    second.restore(work=second.page["offers"][0]["work"])
    assert (second.steps[1], second.tree.n_leaves) == ("Grow one level below node 0", 2)


def test_documents_are_translated_and_programs_are_not(bench_in):
    english, other = (steered(bench_in(lang, TABLE, "结果", validation=0.3)) for lang in ("en", "zh"))
    for name in ("tree.json", "predict.py", "tree.onnx", "tree.pmml", *(f"{own}.sql" for own in TESTED_DIALECTS)):
        assert english.file(name) == other.file(name), name
    for name in ("report.html", "tree.txt", "tree.svg", "segments.md", "rules.md"):
        assert pseudo("rows") in other.file(name).decode(), name

    script = other.file("build.py")
    assert text_of_tree(run_script(script, table=TABLE)["tree"]) == text_of_tree(english.tree)
    comments = [own.string for own in tokenize.tokenize(io.BytesIO(script).readline) if own.type == tokenize.COMMENT]
    assert re.findall("[A-Za-z]+", " ".join([ast.get_docstring(ast.parse(script)), *comments])) == ["table"]


@pytest.mark.parametrize("labels", [[], ["label"]])
def test_the_segments_start_with_the_node_its_rule_and_any_label(labels, bench_in):
    client = bench_in("zh", TABLE, "结果")
    client.grow_one_level(node=0)
    if labels:
        client.name_node(node=1, text="复核")
    expected = list(map(pseudo, ["node", "rule", *labels, "rows"]))
    assert client.segments_tab()["table"]["header"][: len(expected)] == expected
