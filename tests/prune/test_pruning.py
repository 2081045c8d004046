from itertools import product

import numpy as np
import pytest
from helpers import leaves_of, nodes_of, quiet, shape
from hypothesis import given
from hypothesis import strategies as st
from random_tables import random_problem, seeds
from sklearn.model_selection import KFold

import penjing

pytestmark = quiet
PENGUINS = penjing.datasets.load("penguins")


def with_validation(seed):
    """A problem, and validation rows that each reach one leaf."""
    problem = random_problem(seed, missing=("learned",))
    rng = np.random.default_rng(seed)
    return problem, [problem.target[i] for i in rng.integers(0, len(problem.target), 20)]


def reference_pruning(tree, rows, targets, mode, regression):
    """The book's rules, on the full tree and by recursion. Returns the leaves' conditions from the root down."""
    leaf_of = tree.apply(rows)

    def below(node):
        return {node.id}.union(*map(below, node.children))

    def loss(node):
        reached = [target for target, leaf in zip(targets, leaf_of, strict=True) if leaf in below(node)]
        return sum((t - node.prediction) ** 2 if regression else t != node.prediction for t in reached)

    def prune(node, path):
        as_leaf = loss(node), [path]
        if node.is_leaf or (mode == "pre" and sum(map(loss, node.children)) >= loss(node) - 1e-9):
            return as_leaf
        losses, paths = zip(*(prune(child, (*path, child.condition)) for child in node.children), strict=True)
        if mode != "pre" and loss(node) < sum(losses) + (1e-9 if mode == "ties" else -1e-9):
            return as_leaf
        return sum(losses), [path for group in paths for path in group]

    return prune(tree.root, ())[1]


def paths_of(node, path=()):
    return [p for child in node.children for p in paths_of(child, (*path, child.condition))] or [path]


@given(seeds, st.sampled_from(["pre", "post", "ties"]))
def test_validation_pruning_follows_the_books_rules(seed, mode):
    problem, targets = with_validation(seed)
    options = {"prune": "pre" if mode == "pre" else "post", "prune_ties": mode == "ties"}
    pruned = problem.fit(validation=(problem.new_rows, targets), **options)
    assert paths_of(pruned.root) == reference_pruning(
        problem.fit(), problem.new_rows, targets, mode, problem.regression
    )


def test_a_fractional_validation_row_counts_by_its_share_in_each_branch():
    table = {"kind": ["u", "u", "u", "v"], "y": ["a", "a", "a", "b"]}
    # Splitting wins the row at v and loses a quarter of each blank row.
    for n_blank, n_leaves in ((3, 2), (4, 1)):
        validation = {"kind": ["v", *[None] * n_blank], "y": ["b", *["a"] * n_blank]}
        assert penjing.fit(table, "y", algorithm="id3", prune="pre", validation=validation).n_leaves == n_leaves
        assert (
            penjing.fit(table, "y", algorithm="id3", prune="post", prune_ties=True, validation=validation).n_leaves
            == n_leaves
        )


def test_a_share_is_held_out_by_class_and_its_score_is_labelled():
    tree = penjing.fit(PENGUINS, algorithm="cart", prune="post", validation=0.25)
    assert tree.root.counts.tolist() == [114, 51, 93]  # Of 152, 68 and 124.
    assert "on 86 rows (used for pruning" in str(tree)
    assert shape(tree) == shape(penjing.fit(PENGUINS, algorithm="cart", prune="post", validation=0.25))
    assert shape(tree) != shape(penjing.fit(PENGUINS, algorithm="cart", prune="post", validation=0.25, random_state=1))


def test_a_validation_class_that_training_lacks_is_always_wrong():
    validation = {"x": [1, 2, 2], "y": ["a", "b", "new"]}
    tree = penjing.fit({"x": [1, 2], "y": ["a", "b"]}, "y", algorithm="cart", prune="pre", validation=validation)
    assert (tree.n_leaves, tree.classes) == (2, ["a", "b"])
    assert "accuracy 0.6667" in str(tree)


def prunings(node, risk):
    """The least risk for each number of leaves, over every way to prune."""
    best = {1: risk[node.id]}
    for parts in product(*(prunings(child, risk).items() for child in node.children)) if node.children else ():
        leaves, total = map(sum, zip(*parts, strict=True))
        best[leaves] = min(best.get(leaves, np.inf), total)
    return best


def risks_of(tree):
    if tree.classes is None:
        return dict(zip(tree._tree.ids.tolist(), tree._tree.sums[:, 2], strict=True))
    return {node.id: node.weight - node.counts.max() for node in nodes_of(tree)}


@given(seeds, st.integers(1, 12))
def test_the_best_k_leaves_are_the_best_of_all_prunings_and_keep_their_ids(seed, most):
    full = random_problem(seed).fit(max_depth=3)
    risk, cut = risks_of(full), full.prune(max_leaf_nodes=most)
    allowed = {leaves: total for leaves, total in prunings(full.root, risk).items() if leaves <= most}
    least = min(allowed.values())
    assert sum(risk[leaf.id] for leaf in leaves_of(cut)) == pytest.approx(least)
    assert cut.n_leaves == min(leaves for leaves, total in allowed.items() if total < least + 1e-9)
    assert all(node.condition == full.node(node.id).condition for node in nodes_of(cut))


@given(seeds, st.sampled_from([0, 0.01, 0.05, 0.2]))
def test_cp_keeps_the_smallest_tree_with_the_least_error_plus_price(seed, cp):
    problem = random_problem(seed)
    full = problem.fit(max_depth=3)
    risk = risks_of(full)
    totals = prunings(full.root, risk)
    charged = {leaves: total + cp * risk[0] * leaves for leaves, total in totals.items()}
    expected = min(leaves for leaves, charge in charged.items() if charge < min(charged.values()) + 1e-9)
    assert problem.fit(max_depth=3, cp=cp).n_leaves == expected
    for step in full.pruning_path():
        assert step.training_error * full.root.weight == pytest.approx(totals[step.leaves], abs=1e-9)
        assert problem.fit(max_depth=3, cp=float(f"{step.cp:.10g}")).n_leaves == step.leaves


@pytest.mark.parametrize("regression", [False, True])
def test_the_cross_validated_path_is_what_refitting_each_fold_gives(regression):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(150, 3)).round(1)
    y = X[:, 0] + X[:, 1] ** 2 + rng.normal(size=150)
    y = y if regression else y > 1
    splits, options = list(KFold(5).split(X)), {"algorithm": "cart", "max_depth": 4}
    tree = penjing.fit(X, y, prune="cv", cv=splits, **options)
    path = tree.pruning_path()

    def root_error(rows):
        return y[rows].var() if regression else min(y[rows].mean(), 1 - y[rows].mean())

    for above, step in zip([None, *path], path, strict=False):
        cp, losses = np.sqrt(step.cp * above.cp) if above else 10, []
        for train, test in splits:
            fold = penjing.fit(X[train], y[train], cp=cp * root_error(slice(None)) / root_error(train), **options)
            losses += ((fold.predict(X[test]) * 1.0 - y[test]) ** 2).tolist()
        assert step.cv_error == pytest.approx(np.mean(losses))
        assert step.cv_standard_error == pytest.approx(np.std(losses) / np.sqrt(len(y)))

    best = min(path, key=lambda step: round(step.cv_error, 9))
    assert tree.n_leaves == best.leaves
    within = next(step for step in path if step.cv_error <= best.cv_error + best.cv_standard_error)
    assert penjing.fit(X, y, prune="cv", cv=KFold(5), cv_rule="1se", **options).n_leaves == within.leaves


def test_index_pairs_count_the_rows_that_were_left_out():
    x, y = np.arange(12.0), [None, None, *"aaaaabbbbb"]
    pairs = [([0, 2, 3, 10, 11], [1, 4, 9])]
    assert penjing.fit({"x": x}, y, algorithm="cart", prune="cv", cv=pairs).pruning_path()[-1].cv_error == 0


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "rpart"])
def test_pessimistic_pruning_serves_any_recipe_and_leaves_true_counts(algorithm):
    rng = np.random.default_rng(0)
    X = rng.integers(0, 5, (600, 4)) * 1.0
    y = (X[:, 0] > 2) ^ (rng.random(600) < 0.15)
    X[rng.random(X.shape) < 0.05] = np.nan
    full, mild, hard = (
        penjing.fit(X, y, algorithm=algorithm, **options)
        for options in ({"prune": "none"}, {"prune": "pessimistic"}, {"prune": "pessimistic", "confidence": 0.001})
    )
    assert 2 <= hard.n_leaves <= mild.n_leaves < full.n_leaves / 2
    assert hard.n_leaves <= 3
    assert sum(leaf.counts for leaf in leaves_of(mild)).tolist() == pytest.approx([(~y).sum(), y.sum()])


def test_pessimistic_pruning_can_pause_anywhere(monkeypatch):
    whole = penjing.fit(PENGUINS, algorithm="c45", prune="pessimistic")
    monkeypatch.setattr("penjing.prune.pessimistic.ROWS_BETWEEN_PAUSES", 1)
    assert shape(penjing.fit(PENGUINS, algorithm="c45", prune="pessimistic")) == shape(whole)
