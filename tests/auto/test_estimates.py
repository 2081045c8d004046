"""The default tree's probabilities and means add up to those of its training rows."""

import numpy as np
import pandas as pd
import pytest
from helpers import quiet
from hypothesis import given, settings
from random_tables import random_problem, seeds

import penjing

pytestmark = quiet


@settings(max_examples=40)
@given(seeds)
def test_on_any_table_they_reconcile_and_no_leaf_answers_against_all_its_rows(seed):
    problem = random_problem(seed, splits=("subset", "one_vs_rest", "multiway"), missing=("learned",))
    tree = problem.fit(algorithm="auto", effort=seed % 2, max_leaf_nodes=(None, 3, 12)[seed % 3])
    weights = np.array(problem.weights)
    rows = pd.DataFrame({"y": problem.target, "leaf": tree.apply(problem.columns)})
    rows["answer"] = tree.predict(problem.columns)
    leaves = [own for _, own in rows[weights > 0].groupby("leaf")]
    if problem.regression:
        scale = np.abs(rows["y"]).max()
        assert weights @ rows["answer"] == pytest.approx(weights @ rows["y"], abs=1e-9 * scale * weights.sum())
        for own in leaves:
            assert own["y"].min() - 1e-9 * scale <= own["answer"].iloc[0] <= own["y"].max() + 1e-9 * scale
    else:
        totals = [weights[rows["y"] == label].sum() for label in tree.classes]
        assert weights @ tree.predict_proba(problem.columns) == pytest.approx(totals, rel=0.02, abs=0.01)
        assert all((own["y"] == own["answer"]).any() for own in leaves)


def test_a_large_leaf_is_within_a_point_of_its_own_rate_and_a_pruned_tree_reconciles_too():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6000, 4))
    y = rng.random(6000) < np.where(X[:, 0] < 0.5, 0.03, np.where(X[:, 1] < 0, 0.15, 0.4))
    whole = penjing.fit(X, y)
    for tree in (whole, whole.prune(3), whole.prune(2)):
        rows = pd.DataFrame({"y": y, "rate": tree.predict_proba(X)[:, 1]})
        assert rows["rate"].mean() == pytest.approx(y.mean(), rel=0.002)
        large = rows.groupby(tree.apply(X)).filter(lambda own: len(own) >= 1000).groupby("rate")["y"].mean()
        assert len(large) and large.to_numpy() == pytest.approx(large.index, abs=0.01)


@pytest.mark.parametrize(
    "options", [{"effort": 1}, {"effort": 1, "max_leaf_nodes": 10}, {"costs": {True: {False: 1e6}}}]
)
@pytest.mark.parametrize("seed", [3, 17, 18])
def test_a_handful_of_events_is_neither_inflated_nor_outvoted(seed, options):
    X = np.random.default_rng(seed).normal(size=(300, 3))
    y = X[:, 0] > np.sort(X[:, 0])[-4]
    y[0] = True
    tree = penjing.fit(X, y, **{"effort": 0} | options)
    for each in (tree, tree.prune(2)):
        assert each.predict_proba(X)[:, 1].sum() == pytest.approx(y.sum(), rel=0.005)
    for node in tree.nodes:
        assert node.counts[tree.classes.index(node.prediction)] > 0
        assert node.is_leaf or node.counts.all()


def test_one_leaf_predicts_the_tables_own_mean():
    rng = np.random.default_rng(0)
    X, claims = rng.normal(size=(400, 3)), rng.poisson(0.1, 400) * rng.lognormal(size=400)
    assert penjing.fit(X, claims, max_leaf_nodes=1).root.prediction == pytest.approx(claims.mean())
    assert penjing.fit(X, claims > 0, max_leaf_nodes=1).predict_proba(X[:1])[0, 1] == pytest.approx((claims > 0).mean())


def test_classes_that_do_not_overlap_get_probabilities_near_certainty():
    rng = np.random.default_rng(0)
    X = rng.random((400, 4))
    y = (X[:, 0] > 0.5) ^ (X[:, 1] > 0.5)
    assert np.median(penjing.fit(X, y).predict_proba(X)[np.arange(400), y.astype(int)]) > 0.95


@pytest.mark.parametrize("options", [{"effort": 0}, {"effort": 1}, {"engine": "duckdb"}], ids=str)
def test_outliers_get_no_leaves_of_their_own_unless_that_is_allowed(options):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(3000, 3)), columns=list("abc"))
    table["price"] = np.exp(1.5 * table["a"] + 0.2 * rng.normal(size=3000))

    def smallest(**more):
        return min(rule.rows for rule in penjing.fit(table, "price", **options, **more).rules())

    assert smallest() >= 5 > smallest(min_samples_leaf=1, max_leaf_nodes=20)
