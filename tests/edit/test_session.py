import numpy as np
import pytest
from helpers import quiet, shape
from hypothesis import given, settings
from random_tables import random_problem, seeds

import penjing
from penjing.edit.manual_split import SplitRequest, split_node
from penjing.edit.node_search import candidates_at
from penjing.edit.regrow import regrow
from penjing.edit.session import Session
from penjing.engines.memory.memory_source import MemorySource
from penjing.options import ReadingOptions
from penjing.tables.encoder import Encoder
from penjing.tree import routing

pytestmark = quiet
RANDOM = np.random.default_rng(0)
TABLE = {name: RANDOM.normal(size=4000) for name in "abc"}
TABLE["y"] = TABLE["a"] * TABLE["b"] + TABLE["c"] + RANDOM.normal(size=4000) > 0


def session_on(tree, table, target=None, weights=None):
    schema = tree._tree.schema
    examples = Encoder(schema, range(len(schema.columns)), ReadingOptions()).examples(table, target, weights)
    return Session.open(tree._tree, examples)


@pytest.fixture
def sorted_sources(monkeypatch):
    """The number of rows and of threads of each table that is presorted."""
    made, original = [], MemorySource.__init__

    def init(self, examples, recipe, task, threads, *others, **named):
        made.append((len(examples), threads))
        original(self, examples, recipe, task, threads, *others, **named)

    monkeypatch.setattr(MemorySource, "__init__", init)
    return made


@pytest.mark.parametrize(
    "work",
    [
        candidates_at,
        lambda session, node: split_node(session, node, SplitRequest("b")),
        lambda session, node: regrow(session, node, {}),
    ],
    ids=["rivals", "split", "regrow"],
)
def test_work_at_a_node_sorts_and_routes_only_its_rows(work, sorted_sources, monkeypatch):
    tree = penjing.fit(TABLE, "y", algorithm="cart", max_depth=5)
    session, routed, visits = session_on(tree, TABLE), [], routing.leaf_visits
    node = int(np.flatnonzero(session.tree.depths == 4)[np.argmax(session.tree.risks[session.tree.depths == 4])])

    def counting(tree, values, rows=None):
        routed.append(len(values))
        return visits(tree, values, rows)

    monkeypatch.setattr(routing, "leaf_visits", counting)
    sorted_sources.clear()
    work(session, node)
    assert {n_rows for n_rows, _ in sorted_sources} == set(routed) == {session.tree.weights[node]}
    assert session.tree.weights[node] < 2000


def test_regrow_uses_no_more_threads_than_it_is_given(sorted_sources, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8), raising=False)
    tree = penjing.fit({name: column[:500] for name, column in TABLE.items()}, "y", algorithm="cart", max_depth=2)
    sorted_sources.clear()
    tree.regrow(1, TABLE, n_jobs=1)
    assert {threads for _, threads in sorted_sources} == {1}


@settings(max_examples=settings().max_examples // 3)
@given(seed=seeds)
def test_edits_in_one_session_give_the_trees_of_separate_calls(seed):
    problem, random = random_problem(seed), np.random.default_rng(seed)
    tree = problem.fit(max_depth=2)
    # Half the time the table is not the one that the tree was grown on.
    rows = problem.take(range(0, len(problem.target), 1 + seed % 2))
    scored = {"target": rows.target, "sample_weight": rows.weights}
    session = session_on(tree, rows.columns, rows.target, rows.weights)
    for _ in range(4):
        node, column = int(random.integers(len(session.tree))), str(random.choice(list(rows.columns)))
        node_id, before = int(session.tree.ids[node]), session
        try:
            if random.random() < 0.5:
                session = split_node(session, node, SplitRequest(column))
                tree = tree.split(node_id, rows.columns, column, **scored)
            else:
                session = regrow(session, node, {"max_depth": 4})
                tree = tree.regrow(node_id, rows.columns, max_depth=4, **scored)
        except penjing.Error:
            assert session is before
            continue
        assert shape(penjing.DecisionTree(session.tree)) == shape(tree)
        # `rules` counts the table by routing it, which shares no code with a session's counts.
        recounted = {rule.node: rule.rows for rule in tree.rules(rows.columns, **scored)}
        assert recounted == pytest.approx({rule.node: rule.rows for rule in tree.rules()})


def test_an_edit_leaves_the_earlier_session_usable():
    first = session_on(penjing.fit(TABLE, "y", algorithm="cart", max_depth=2), TABLE)
    split_node(first, 0, SplitRequest("a", 0.0))
    at_zero = split_node(first, 1, SplitRequest("b", 0.0)).tree
    assert first.tree.is_leaf.sum() == at_zero.is_leaf.sum() == 4
    left = TABLE["c"] <= penjing.DecisionTree(at_zero).root.threshold
    assert at_zero.weights[at_zero.children(1)[0]] == (left & (TABLE["b"] <= 0)).sum()


@pytest.mark.parametrize("algorithm", ["rpart", "j48"])
def test_regrow_keeps_a_size_limit_off_if_the_fit_turned_it_off(algorithm):
    table = {"x": [1, 2, 3, 4, 5, 6], "y": list("abbbbb")}
    tree = penjing.fit(table, "y", algorithm=algorithm, min_samples_leaf=0, prune="none")
    assert tree.n_leaves == tree.collapse(0).regrow(0, table).n_leaves == 2
