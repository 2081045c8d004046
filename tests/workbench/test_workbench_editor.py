"""What the split editor shows is true of the rows, and a form makes the split that it describes."""

from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency
from workbench_client import run_script, text_of_tree

import penjing

LOANS = pd.read_csv(penjing.datasets.load("loans"))
IS_BAD = LOANS.outcome == "bad"
RANDOM = np.random.default_rng(0)
COLUMNS = {
    "fractions": RANDOM.random(300),
    "whole": RANDOM.integers(0, 12, 300),
    "tiny": RANDOM.random(300) * 1e-12,
    "far from zero": 1e15 + RANDOM.integers(0, 50, 300),
    "huge": RANDOM.uniform(-1, 1, 300) * 1.7e308,
    "nearly constant": np.r_[np.zeros(299), 5.0],
    "with infinity": np.r_[RANDOM.random(290), np.full(10, np.inf)],
    "dates": [date(2020, 1, 1) + timedelta(int(days)) for days in RANDOM.integers(0, 900, 300)],
    "moments": [datetime(2020, 1, 1) + timedelta(minutes=int(n)) for n in RANDOM.integers(0, 9000, 300)],
    "times": [(datetime.min + timedelta(minutes=int(n))).time() for n in RANDOM.integers(0, 1440, 300)],
    "ordered": pd.Categorical(RANDOM.choice(["low", "mid", "high"], 300), ["low", "mid", "high"], ordered=True),
}


def number(text):
    return float(text.replace(",", ""))


def test_a_histograms_bars_count_the_rows_and_events_in_their_range(bench):
    client = bench("loans")
    view = client.column_view(node=0, column=client.column("income"))
    bars = view["histogram"]["bars"]
    assert sum(number(bar["rows"]) for bar in bars) == LOANS.income.count()
    assert number(view["missing"]["rows"]) == LOANS.income.isna().sum()
    for bar in bars:
        ends = list(map(number, bar["text"].split(" to ")))
        inside = LOANS.income.between(ends[0], ends[-1])
        assert (number(bar["rows"]), bar["value"]) == (inside.sum(), f"{IS_BAD[inside].mean():.1%}")


@pytest.mark.parametrize("algorithm", ["cart", "rpart"])
@pytest.mark.parametrize("name", COLUMNS)
def test_a_cut_that_is_dragged_to_a_stop_parts_the_rows_and_is_drawn_there(name, algorithm, bench):
    table = pd.DataFrame({"x": COLUMNS[name], "y": ["a", "b", "b"] * 100})
    model = penjing.fit(table, "y", algorithm=algorithm, max_depth=0)
    client = bench(table, tree=model)
    histogram = client.column_view(node=0, column=0)["histogram"]
    assert sum(number(bar["rows"]) for bar in histogram["bars"]) == 300
    for stop in (histogram["stops"][0], histogram["stops"][-1]):
        shown = client.preview(node=0, form={"column": 0, "cuts": [stop["text"]]})
        assert shown["cuts"] == [stop]
        below = number(shown["children"][0]["training"]["rows"])
        left_of = [
            sum(number(bar["rows"]) for bar in histogram["bars"] if bar[end] <= stop["at"]) for end in ("end", "start")
        ]
        assert left_of[0] <= below <= left_of[1]
    client.cut(0, "x", stop["text"])
    assert text_of_tree(run_script(client.file("build.py"), table=table, tree=model)["tree"]) == text_of_tree(
        client.tree
    )


def test_the_preview_has_the_childrens_figures_and_changes_nothing(bench):
    client = bench("loans", validation="loans-test")
    shown = client.preview(
        node=0, form={"column": client.column("income"), "cuts": ["70000", " 40000", "70000.0"], "missing": "own"}
    )
    assert [cut["text"] for cut in shown["cuts"]] == ["40000", "70000"]
    test = pd.read_csv(penjing.datasets.load("loans-test"))
    bands, test_bands = (pd.cut(own.income, [0, 40000, 70000, 1e9], labels=False).fillna(3) for own in (LOANS, test))
    for band, child in enumerate(shown["children"]):
        own, held = IS_BAD[bands == band], test.outcome[test_bands == band] == "bad"
        assert (child["training"]["rows"], child["training"]["value"]) == (f"{len(own):,}", f"{own.mean():.1%}")
        assert child["holdout"] == f"{held.mean():.1%} of {len(held):,}"
    assert chi2_contingency(pd.crosstab(bands, IS_BAD)).pvalue < float(shown["score"].split()[-1]) < 1e-3
    assert client.tree.n_leaves == 1


@pytest.mark.parametrize(
    ("cuts", "problem"), [(["12,5"], "Type one value, such as 637"), (["5"], "one way"), ([], "Add a cut")]
)
def test_the_preview_says_why_a_split_cannot_be_made(cuts, problem, bench):
    client = bench("loans")
    assert problem in client.preview(node=0, form={"column": client.column("score"), "cuts": cuts})["problem"]


@pytest.mark.parametrize("algorithm", ["auto", "cart", "rpart", "c45", "chaid"])
def test_the_editor_opens_on_the_nodes_own_split_and_applying_that_keeps_its_children(algorithm, bench):
    model = penjing.fit("penguins", algorithm=algorithm)
    for node in (node for node in model.nodes if not node.is_leaf):
        client = bench("penguins", tree=model)
        client.split(node=node.id, form=client.column_view(node=node.id, column=client.column(node.column))["own"])
        old, new = (
            sorted(own.weight for own in tree.node(node.id).children if own.weight) for tree in (model, client.tree)
        )
        assert new == pytest.approx(old, abs=1.01)


def test_levels_are_listed_by_rate_and_those_absent_from_the_node_get_no_branch(bench):
    client = bench("loans")
    column = client.column("purpose")
    levels = client.column_view(node=0, column=column)["levels"]
    assert [own["text"] for own in levels] == list(
        IS_BAD.groupby(LOANS.purpose).mean().sort_values(ascending=False).index
    )
    codes = [own["code"] for own in levels]
    client.split(node=0, form={"column": column, "groups": [codes[:2], codes[2:]]})
    node = client.tree.root.children[0].id
    client.split(node=node, form={"column": column, "groups": [codes[:1], codes[1:2]]})
    assert [own.condition for own in client.tree.node(node).children] == [
        f"purpose = {own['text']}" for own in levels[:2]
    ]


def test_rare_levels_move_as_one(bench):
    table = {
        "code": [f"c{row % 150}" for row in range(1500)] + [f"r{row}" for row in range(150)],
        "y": ["a", "b", "b"] * 550,
    }
    client = bench(table, "y")
    *listed, rarer = client.column_view(node=0, column=0)["levels"]
    assert (len(listed), rarer["text"], rarer["rows"]) == (200, "100 rarer levels", "100")
    client.split(node=0, form={"column": 0, "groups": [[own["code"] for own in listed], [rarer["code"]]]})
    assert [own.weight for own in client.tree.root.children] == [1550, 100]


def test_a_column_can_be_split_by_whether_it_has_a_value(bench):
    table = {"x": [1.0, 2.0, 3.0, None] * 10, "y": ["a", "a", "a", "b"] * 10}
    client = bench(table, "y")
    client.split(node=0, form=client.column_view(node=0, column=0)["best"])
    assert [(own.weight, own.prediction) for own in client.tree.root.children] == [(30, "a"), (10, "b")]


def test_an_ordered_split_reopens_with_its_missing_branch_and_is_named_by_its_ends(bench):
    grades = pd.Categorical([*"ABCDEFGH", None] * 10, list("ABCDEFGH"), ordered=True)
    client = bench(pd.DataFrame({"grade": grades, "y": list("aaaaabbbb") * 10}), "y")
    client.cut(0, "grade", "E", missing=0)
    own = client.column_view(node=0, column=0)["own"]
    assert (own["cuts"], own["missing"]) == (["E"], 0)
    assert [child["condition"] for child in client.preview(node=0, form=own)["children"]] == ["up to E", "F, G, H"]


def test_the_preview_says_which_names_and_subtrees_are_kept_and_which_are_dropped(bench):
    client = bench("loans")
    client.cut(0, "score", 600, 700)
    client.name_node(node=1, text="Decline")
    client.grow_one_level(node=3)
    form = {"column": client.column("score"), "cuts": ["610", "700"], "keep_subtrees": True}
    assert [child["keeps"] for child in client.preview(node=0, form=form)["children"]] == ["Decline", None, "2 leaves"]
    assert client.warnings == []
    client.preview(node=0, form=form | {"keep_subtrees": False})
    assert client.warnings == ["This drops nodes 1 (Decline), 3 (2 leaves)."]


def test_the_preview_counts_hold_out_rows_whose_level_has_no_branch(bench):
    table = {"term": ["short", "long"] * 20, "y": ["a", "b"] * 20}
    client = bench(table, "y", validation={"term": ["short", "long", "new", None] * 3, "y": ["a", "b"] * 6})
    client.preview(node=0, form=client.column_view(node=0, column=0)["best"])
    assert client.warnings == ["3 hold-out rows have other levels, and go where missing values do."]
