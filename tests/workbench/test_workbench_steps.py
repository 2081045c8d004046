"""The workbench's edits give the trees that Python's do, and its script rebuilds them."""

import io
import threading
import zipfile

import numpy as np
import pandas as pd
import pytest
from helpers import quiet
from hypothesis import given, settings
from random_tables import random_problem, seeds
from workbench_client import Client, Refused, run_script, text_of_tree

import penjing
from penjing import progress
from penjing.workbench import calls
from penjing.workbench.drafting import opened
from penjing.workbench.handler import Handler

LOANS = pd.read_csv(penjing.datasets.load("loans"))


def random_edit(client, random):
    node = int(random.choice([node.id for node in client.tree.nodes]))
    match random.integers(9):
        case 0 | 1 | 2:
            view = client.column_view(node=node, column=int(random.integers(len(client.tree.features))))
            form = view.get("own") or view["best"]
            if stops := view.get("histogram", {}).get("stops"):
                form["cuts"] = [stops[at]["text"] for at in random.integers(len(stops), size=random.integers(1, 3))]
            form["missing"] = [None, 0, "own", form["missing"]][random.integers(4)]
            previewed = client.preview(node=node, form=form)
            client.split(node=node, form=form)
            assert len(previewed["children"]) == len(client.tree.node(node).children)
        case 3:
            client.grow_one_level(node=node)
        case 4:
            algorithm = str(random.choice(list(client.page["tree"]["algorithms"])))
            client.grow(node=node, algorithm=algorithm, limits={"max_depth": "4", "min_samples_leaf": "1"})
        case 5:
            client.collapse(node=node)
        case 6:
            client.prune(leaves=int(random.choice([size["leaves"] for size in client.size_tab()["sizes"]])))
        case 7:
            client.name_node(node=node, text="Refer")
        case 8:
            client.go_to_step(position=int(random.integers(len(client.steps))))


@quiet
@settings(max_examples=settings().max_examples // 3)
@given(seed=seeds)
def test_the_script_rebuilds_the_tree_of_any_edits(seed):
    problem, random = random_problem(seed), np.random.default_rng(seed)
    model = problem.fit(max_depth=2) if seed % 3 == 0 else None
    share = 0.3 if seed % 2 and len(problem.target) > 5 else None
    client = Client(Handler(opened(problem.columns, problem.target, model, share), start=True))
    for _ in range(8):
        before = client.tree
        try:
            random_edit(client, random)
        except Refused as refusal:
            assert "fault in penjing" not in str(refusal)
            assert client.tree is before
    rebuilt = run_script(client.file("build.py"), table=problem.columns, target=problem.target, tree=model)["tree"]
    client.handler.close()
    assert text_of_tree(rebuilt) == text_of_tree(client.tree)


@pytest.mark.parametrize(
    ("table", "algorithm"),
    [("loans", "auto"), ("penguins", "c45"), ("penguins", "rpart"), ("concrete", "rpart"), ("loans", "chaid")],
)
def test_the_script_rebuilds_a_tree_that_is_grown_and_then_edited(table, algorithm, bench):
    client = bench(table, validation=0.25)
    client.grow(node=0, algorithm=algorithm, limits={})
    client.collapse(node=next(own.id for own in client.tree.root.children if not own.is_leaf))
    client.grow_one_level(node=0)
    client.grow(node=0, algorithm="cart", limits={"max_leaf_nodes": "3"})
    client.grow_one_level(node=0)
    assert client.tree.n_leaves > 3
    assert text_of_tree(run_script(client.file("build.py"))["tree"]) == client.file("tree.json").decode()


def test_one_level_is_the_top_ranked_split_and_is_not_marked_as_made_by_hand(bench):
    client = bench("loans")
    best = client.ranking(node=0)["columns"][0]
    client.grow_one_level(node=0)
    assert (client.tree.root.children[0].condition, client.tree.depth) == (best["split"], 1)
    assert "by hand" not in str(client.tree)


def test_undo_and_redo_have_no_limit(bench):
    client = bench("penguins")
    trees = [text_of_tree(client.tree)]
    for number in range(120):
        client.name_node(node=0, text=f"Name {number}")
        trees.append(text_of_tree(client.tree))
    for position in (0, 120, 57):
        client.go_to_step(position=position)
        assert text_of_tree(client.tree) == trees[position]
    client.grow_one_level(node=0)
    assert client.steps[-2:] == ["Name node 0: Name 56", "Grow one level below node 0"]


def test_the_size_curve_has_the_scores_of_prune_and_stays_whole_after_pruning(bench):
    client = bench("loans", validation="loans-test")
    client.grow(node=0, algorithm="cart", limits={"max_depth": "6"})
    whole, sizes = client.tree, client.size_tab()["sizes"]
    assert sizes[-1]["leaves"] == whole.n_leaves
    for size in sizes[:-1:4]:
        pruned = whole.prune(size["leaves"])
        assert size["scores"] == [f"{pruned.evaluate(table).auc:.4f}" for table in ("loans", "loans-test")]
    client.prune(leaves=sizes[1]["leaves"])
    client.prune(leaves=sizes[3]["leaves"])
    assert text_of_tree(client.tree) == text_of_tree(whole.prune(sizes[3]["leaves"]))
    assert len(client.steps) == 3
    assert [size["isCurrent"] for size in client.size_tab()["sizes"]] == [n == 3 for n in range(len(sizes))]


@pytest.mark.parametrize(("table", "metric"), [("loans", "auc"), ("penguins", "accuracy"), ("concrete", "r2")])
def test_the_scores_in_the_bar_are_those_of_evaluate(table, metric, bench):
    client = bench(table, validation=0.3)
    client.grow(node=0, algorithm="cart", limits={"max_depth": "3"})
    in_training = run_script(client.file("build.py"))["in_training"]
    assert in_training.mean() == pytest.approx(0.7, abs=0.002)
    scores = [getattr(client.tree.evaluate(table, sample_weight=own), metric) for own in (in_training, 1 - in_training)]
    assert client.page["tree"]["history"][-1]["scores"] == [f"{score:.4f}" for score in scores]


def test_a_tree_of_rates_can_be_opened_and_steered(bench):
    random = np.random.default_rng(0)
    table = {"age": random.integers(18, 80, 800), "years": random.uniform(0.5, 2, 800)}
    table["claims"] = random.poisson(table["years"] * np.where(table["age"] < 30, 0.9, 0.2))
    model = penjing.fit(table, "claims", exposure="years", algorithm="cart", max_depth=1)
    client = bench(table, tree=model, validation=table)
    client.cut(0, "age", 29, 50)
    assert text_of_tree(client.tree) == text_of_tree(model.split(0, table, "age", [29, 50]))
    assert client.page["tree"]["history"][-1]["scores"] == [f"{client.tree.evaluate(table).d2:.4f}"] * 2
    rate = table["claims"].sum() / table["years"].sum()
    assert [float(row[3]) for row in client.node_view(node=0)["figures"]] == pytest.approx([rate] * 2, abs=1e-3)


def test_a_node_shows_its_own_rows_in_training_and_in_the_hold_out(bench):
    client = bench("loans", validation="loans-test")
    client.cut(0, "score", 600, missing=1)
    node = client.tree.root.children[0].id
    client.grow_one_level(node=node)
    expected = []
    for table in (LOANS, pd.read_csv(penjing.datasets.load("loans-test"))):
        rows = table[table.score <= 600]
        expected.append([f"{len(rows):,}", f"{len(rows) / len(table):.1%}", f"{(rows.outcome == 'bad').mean():.1%}"])
    assert [row[1:4] for row in client.node_view(node=node)["figures"]] == expected
    assert client.page["tree"]["model"]["nodes"][1]["notes"][-1] == f"hold-out: {expected[1][2]} of {expected[1][0]}"
    client.download_rows(node=node, held_out=False)
    wanted = LOANS[LOANS.score <= 600].reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(client.data)), wanted, check_dtype=False)


def test_the_ranking_is_that_of_rivals(bench):
    client = bench("loans")
    rivals = client.tree.rivals(0, "loans")
    ranked = client.ranking(node=0)["columns"][: len(rivals)]
    assert [own["name"] for own in ranked] == [rival.column for rival in rivals]
    assert [float(own["gain"]) for own in ranked] == pytest.approx([rival.gain for rival in rivals], rel=5e-3)
    assert [float(own["p"]) for own in ranked] == pytest.approx([rival.p_value for rival in rivals], rel=5e-3)


@pytest.mark.parametrize("table", ["loans", "penguins", "concrete"])
def test_every_download_and_tab_works(table, bench):
    client = bench(table, validation=0.3)
    for _ in range(2):
        files = {
            own["file"]: client.file(own["file"])
            for group in client.page["tree"]["downloads"]
            for own in group["files"]
        }
        assert len(client.segments_tab()["nodes"]) == client.tree.n_leaves
        assert len(client.gains_tab()["charts"]) == (1 if table == "concrete" else 4)
        assert files["tree.svg"].decode() == client.tree.to_svg()
        assert files["postgres.sql"].decode() == client.tree.to_sql(dialect="postgres")
        assert zipfile.is_zipfile(io.BytesIO(files["segments.xlsx"]))
        client.grow_one_level(node=0)
    assert {"." + name.split(".")[1] for name in files} >= set(penjing.export.formats.FORMATS)


@pytest.mark.parametrize(
    ("kind", "fields", "message"),
    [
        ("set_cutoff", {"text": "1.5"}, "Cut-off"),
        ("set_cutoff", {"text": "high"}, "high"),
        ("grow", {"node": 0, "algorithm": "cart", "limits": {"max_depth": "deep"}}, "Maximum depth"),
        ("grow", {"node": 0, "algorithm": "cart", "limits": {"min_samples_leaf": "5000"}}, "no split worth keeping"),
        ("split", {"node": 0, "form": {"column": 0, "cuts": ["1e9"]}}, "one way"),
        ("split", {"node": 0, "form": {"column": 99}}, "no column 99"),
        ("collapse", {"node": 7}, "no node 7"),
        ("collapse", {"node": "0"}, "cannot be read"),
        ("download", {"file": "../tree.json"}, "no download"),
        ("unknown", {}, "cannot answer"),
    ],
)
def test_a_refused_message_says_why_and_changes_nothing(kind, fields, message, bench):
    client = bench("loans")
    before = client.page
    with pytest.raises(Refused, match=message):
        client.send(kind, **fields)
    assert client.show() == before


def test_a_page_that_is_out_of_date_changes_nothing(bench):
    first = bench("penguins")
    second = Client(first.handler)
    first.grow_one_level(node=0)
    assert second.begin("collapse", node=0).fields == {"stale": True}
    assert first.tree.n_leaves == 2


def test_long_work_reports_progress_and_a_cancelled_change_is_never_made(bench, monkeypatch):
    client, release, regrow, threads = bench("penguins"), threading.Event(), calls.regrow, []

    def slow(*arguments):
        threads.append(threading.current_thread())
        grown = regrow(*arguments)
        progress.report("nearly there", 0.9)
        release.wait()
        return grown

    monkeypatch.setattr(calls, "regrow", slow)
    report = client.begin("grow", node=0, algorithm="cart", limits={}).fields
    while report["activity"] != "nearly there":
        report = client.begin("wait", job=report["job"]).fields
    assert report["done"] == 0.9
    assert client.reply_to("show").fields["running"] == report["job"]
    assert client.begin("cancel", job=report["job"]).fields == {"cancelled": True}
    release.set()
    threads[0].join()
    assert client.tree.n_leaves == 1


def test_changing_the_users_array_does_not_change_the_work(bench):
    X = np.asfortranarray(np.arange(200.0).reshape(100, 2))
    client = bench(X, np.arange(100) // 50)
    X[:] = 0
    client.grow_one_level(node=0)
    assert [own.weight for own in client.tree.root.children] == [50, 50]


def test_a_pure_node_has_no_split_that_gains(bench):
    client = bench({"x": np.arange(90) / 7, "y": ["a"] * 60 + ["b"] * 30}, "y")
    client.grow_one_level(node=0)
    assert client.ranking(node=1)["columns"] == [{"column": 0, "name": "x", "inUse": False}]
