"""Users' text stays text in every form, and the commands that write those forms."""

import json
import pickle
from datetime import date
from html.parser import HTMLParser

import numpy as np
import pytest
from helpers import quiet, run
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import penjing
from penjing.views.document import Document, Heading, Table

pytestmark = quiet
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
OUR_TAGS = {
    "html",
    "meta",
    "title",
    "body",
    "div",
    "style",
    "h1",
    "h2",
    "p",
    "table",
    "thead",
    "tbody",
    "tr",
    "th",
    "td",
}
PICTURE_TAGS = {"figure", "svg", "g", "rect", "circle", "path", "text"}
HOSTILE = {
    "<script>alert(1)</script>": "<script>alert(1)</script>",
    "R&amp;D <b": "R&amp;D <b",
    "it's a\\|b\\": "it's a\\|b\\",
    "two\nlines\x1b[2J": r"two\nlines\x1b[2J",
    "[bold red]x[/]": "[bold red]x[/]",
    "# *a* _b_ `c` ~~d~~ ![e](f) $g$": "# *a* _b_ `c` ~~d~~ ![e](f) $g$",
    "{0} {{ 7 }} %s": "{0} {{ 7 }} %s",
    '"><img src=x>': '"><img src=x>',
}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts += [data] if data.strip() else []


@pytest.mark.parametrize("name", HOSTILE, ids=range(len(HOSTILE)))
def test_hostile_names_stay_text_in_every_view(name):
    table = {name: [name, name, "plain", None], f"{name}2": [1, 2, 3, 4], f"{name}3": [name, name, "z", "z"]}
    steps = [penjing.steps(table, f"{name}3", lang=lang, thresholds=True, algorithm="id3") for lang in ("en", "zh")]
    tree = penjing.fit(table, f"{name}3", algorithm="id3", features=[name])
    row = {name: f"{name}new"}
    for view in (
        *steps,
        tree.rules(details=True),
        tree.explain(row),
        tree.rivals(0),
        tree.importances(table),
        tree.evaluate(table),
    ):
        text = str(view)
        assert HOSTILE[name] in text
        assert all(line.isprintable() for line in text.split("\n"))
        for html in (view.to_html(), view._repr_html_(), MARKDOWN.render(view.to_markdown())):
            page = Page(html)
            count = "".join(page.texts[page.tags.count("title") :]).count(HOSTILE[name])
            if "figure" in page.tags:  # The steps' HTML has a picture, and more equations than their text.
                assert view in steps
                assert set(page.tags) <= OUR_TAGS | PICTURE_TAGS
                assert count > text.count(HOSTILE[name])
            else:
                assert set(page.tags) <= OUR_TAGS
                assert count == text.count(HOSTILE[name])


class Echo(Document):
    def __init__(self, text):
        self.text = text

    def _blocks(self):
        return iter([Heading(self.text), self.text, Table([self.text, "x"], [["x", self.text]], "<>")])


@given(
    st.lists(st.sampled_from([*"\\`*_{}[]()<>#+-.!|&~=:;/\"' 1a好", "<a>", "&lt;", "---", "1. ", "    "]), max_size=8)
)
def test_any_text_comes_back_from_markdown_as_it_went_in(pieces):
    if text := "".join(pieces).strip():
        assert Page(MARKDOWN.render(Echo(text).to_markdown())).texts == [text, text, text, "x", "x", text]


def test_markdown_keeps_rules_readable():
    rules = penjing.fit({"body_mass": [1, 3]}, ["a", "b"], algorithm="cart").rules()
    assert rules.to_markdown().splitlines()[:3] == [
        "| node | rows | of all | rate of b | rule |",
        "| ---: | ---: | ---: | ---: | --- |",
        "| 1 | 1 | 50.0% | 0.0% | if body_mass <= 2 then target = a |",
    ]


def test_results_survive_pickling():
    steps = penjing.steps(penjing.datasets.load("cats"))
    tree = steps.tree
    for view in (steps, tree.rules(), tree.rivals(0), tree.importances(), tree.explain(["pointy", None, "present", 9])):
        assert str(pickle.loads(pickle.dumps(view))) == str(view)


@pytest.fixture
def model(tmp_path):
    (tmp_path / "t.csv").write_text("a=b,k,y\n1,[red]x,no\n2,[red]x,no\n8,z,yes\n9,z,yes\n")
    penjing.fit(tmp_path / "t.csv", "y", algorithm="cart").save(tmp_path / "m.json")
    return tmp_path


def test_the_commands_give_json(model):
    def result(*arguments):
        return json.loads(run(*arguments, "--json", cwd=model).stdout)

    assert [r["condition"] for r in result("rules", "m.json", "t.csv", "--prediction", "yes")["rules"]] == ["a=b > 5"]
    assert [r["split"] for r in result("rivals", "m.json", "t.csv")["rivals"]] == ["a=b <= 5", "k = [red]x"]
    assert result("importances", "m.json", "t.csv")["importances"][0]["gain"] == 1
    assert result("explain", "m.json", "t.csv", "--row", 3) == result("explain", "m.json", "--set", "a=b=8")
    assert result("steps", "t.csv", "-t", "y")["nodes"][0]["impurity"] == 1


def test_the_outputs_name_picks_the_form(model):
    steps = penjing.steps(model / "t.csv", "y", lang="zh")
    for name, expected in [("s.html", steps.to_html()), ("s.md", steps.to_markdown())]:
        assert run("steps", "t.csv", "-t", "y", "--lang", "zh", "-o", name, cwd=model).stdout == ""
        assert (model / name).read_text(encoding="utf-8") == expected + "\n"
    assert run("steps", "t.csv", "-t", "y", "--lang", "zh", cwd=model).stdout == f"{steps}\n"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("steps t.csv -t y --algorithm auto", "--algorithm auto searches over many trees"),
        ("steps t.csv -t y -o t.csv --format text", "is also an input"),
        ("rules m.json -o rules.pdf", "does not say what to write"),
        ("explain m.json t.csv", "--row"),
        ("explain m.json t.csv --row 5", "has 4 rows"),
        ("explain m.json --set kk=1", "Did you mean 'k'?"),
        ("explain m.json", "--set"),
    ],
)
def test_a_bad_command_gives_one_message(model, command, message):
    result = run(*command.split(), cwd=model)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert message in result.stderr


def test_every_dict_is_ready_for_json():
    days = [date(2020, 1, day) for day in (1, 3, 5, 7)]
    table = {"day": days, "x": [-float("inf"), 1, 2, 3], "y": days[:1] * 2 + days[3:] * 2}
    steps = penjing.steps(table, "y", algorithm="cart", task="classification", thresholds=True)
    why = steps.tree.explain({"day": days[0], "x": 1})
    for view in (steps, why, steps.tree.rules(), steps.tree.rivals(0), steps.tree.importances(table)):
        assert json.loads(json.dumps(view.to_dict(), allow_nan=False)) == view.to_dict()
    assert (why.to_dict()["prediction"], why.prediction) == ("2020-01-01", days[0])


def test_numpy_values_stay_numbers_in_a_dict():
    class Counts(Document):
        def _contents(self):
            return {"leaves": np.int64(3), "pure": np.False_, "shares": np.array([0.25, 0.75])}

    assert json.dumps(Counts().to_dict()) == '{"leaves": 3, "pure": false, "shares": [0.25, 0.75]}'
