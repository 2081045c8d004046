"""Large nodes are searched through histograms. The sorted scan, which the oracles test, says what they must find."""

import numpy as np
import pytest
from helpers import quiet
from hypothesis import given, settings
from random_tables import in_histograms, seeds

import penjing
from penjing.engines.memory import binned_table, bounded_search

pytestmark = quiet

COLUMNS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "skewed": lambda rng, n: np.exp(6 * rng.normal(size=n)),
    "mostly zero": lambda rng, n: rng.exponential(size=n) * (rng.random(n) < 0.2),
    "ties": lambda rng, n: rng.integers(0, 150, n).astype(float),
    "few values": lambda rng, n: rng.integers(0, 3, n).astype(float),
    "far apart": lambda rng, n: rng.random(n) + 1e12 * rng.integers(0, 2, n),
    "tiny": lambda rng, n: rng.integers(-50, 50, n) * 5e-324,
    "extreme": lambda rng, n: (
        rng.choice([-np.inf, -1.7e308, -0.0, 0.0, 1.0, 1.7e308, np.inf], n) * rng.uniform(0.9, 1, n)
    ),
    "constant": lambda rng, n: np.full(n, 3.0),
    "in order": lambda rng, n: np.arange(n) / 2,
    "levels": lambda rng, n: rng.integers(0, 9, n).astype(float),
}
LEARNERS = [
    {"algorithm": "cart"},
    {"algorithm": "cart", "missing": "fractional", "max_depth": 4},
    {"algorithm": "cart", "missing": "surrogate"},
    {"algorithm": "cart", "min_samples_leaf": 40},
    {"algorithm": "cart", "max_leaf_nodes": 12},
    {"algorithm": "cart", "prune": "cv", "cv": 3},
    {"algorithm": "rpart", "cp": 0.001},
    {"algorithm": "auto", "effort": 0, "cv": 2},
]
FOR_CLASSES = [
    {"algorithm": "cart", "criterion": "entropy"},
    {"algorithm": "c45", "max_depth": 4},
    {"algorithm": "cart", "class_weight": "balanced"},
    {"algorithm": "cart", "costs": {0: {1: 5}}},
    {"algorithm": "cart", "costs": {0: {1: 5}}, "criterion": "entropy"},
]


def medium_problem(seed):
    """A table, its target and some options. Most columns are noise, and they may outnumber a split's rivals."""
    rng = np.random.default_rng(seed)

    def pick(choices):
        return choices[rng.integers(len(choices))]

    n_rows, table, signal = pick([300, 1500]), {}, 0
    for j in range(pick([2, 9, 14])):
        kind = pick(list(COLUMNS))
        values = COLUMNS[kind](rng, n_rows)
        signal += pick([0, 0, 1]) * (values > pick(values))
        table[f"{kind} {j}"] = np.where(rng.random(n_rows) < pick([0, 0, 0.1, 0.6]), np.nan, values)
    table["copy"] = pick(list(table.values()))
    noisy = signal + rng.normal(size=n_rows)
    task = pick(["two classes", "rare event", "five classes", "number", "rate"])
    options = {"max_depth": 6, **pick(LEARNERS if task in ("number", "rate") else LEARNERS + FOR_CLASSES)}
    options |= {"categorical": [name for name in table if name.startswith("levels")], "features": list(table)}
    options["sample_weight"] = pick([None, None, rng.integers(1, 4, n_rows), np.exp(rng.normal(size=n_rows))])
    if task == "rate":
        exposure = rng.uniform(0.1, 2, n_rows)
        return table, rng.poisson(exposure * np.exp(noisy / 2 - 1)), options | {"exposure": exposure}
    if task == "number":
        return table, pick([noisy, np.exp(3 * noisy), 1e9 + noisy.round()]), options | {"task": "regression"}
    shares = {"two classes": [0.5], "rare event": [0.98], "five classes": [0.1, 0.3, 0.6, 0.9]}[task]
    return table, np.quantile(noisy, shares).searchsorted(noisy), options


def assert_same_splits(one, other):
    for part in ("tests", "rivals"):
        ours, theirs = (
            getattr(tree._tree.splits, part)[tree._tree.split_of[~tree._tree.is_leaf]] for tree in (one, other)
        )
        for field in ("column", "kind", "threshold", "missing", "flipped"):
            assert ours[field].tolist() == theirs[field].tolist()
        np.testing.assert_allclose(ours["gain"], theirs["gain"], rtol=1e-6, atol=1e-9 * one._tree.impurities.max())
    assert one.to_text() == other.to_text()


@given(seeds)
def test_splits_rivals_and_surrogates_are_those_of_the_sorted_scan(seed):
    table, target, options = medium_problem(seed)
    with in_histograms(seed), pytest.MonkeyPatch.context() as patch:
        by_histograms = penjing.fit(table, target, **options)
        patch.setattr(binned_table, "MIN_ROWS", len(target) + 1)
        assert_same_splits(by_histograms, penjing.fit(table, target, **options))


@settings(max_examples=20)
@given(seeds)
def test_threads_change_no_digit(seed):
    table, target, options = medium_problem(seed)
    with in_histograms(seed), pytest.MonkeyPatch.context() as patch:
        patch.setattr("penjing.threads.MIN_WORK_PER_THREAD", 1)
        one, three = (penjing.fit(table, target, n_jobs=n_jobs, **options)._tree for n_jobs in (1, 3))
    assert one.sums.tolist() == three.sums.tolist()
    for field in ("column", "threshold", "gain"):
        assert one.splits.rivals[field].tolist() == three.splits.rivals[field].tolist()


@pytest.mark.parametrize("kind", ["normal", "mostly zero", "ties", "skewed"])
def test_a_large_table_has_only_a_small_share_of_its_cells_sorted(kind, monkeypatch):
    rng = np.random.default_rng(0)
    table = np.stack([COLUMNS[kind](rng, binned_table.MIN_ROWS) for _ in range(10)], axis=1)
    target = (table[:, 0] > np.quantile(table[:, 0], 0.85)) ^ (rng.random(len(table)) < 0.2)
    sizes, scanned = [], bounded_search._scanned

    def recording(params, table, shortlist, sums, ties):
        sizes.append(np.diff(shortlist.slots.spans).sum())
        return scanned(params, table, shortlist, sums, ties)

    monkeypatch.setattr(bounded_search, "_scanned", recording)
    by_histograms = penjing.fit(table, target, algorithm="cart", max_depth=1)
    assert 0 < sum(sizes) < table.size / 10
    monkeypatch.setattr(binned_table, "MIN_ROWS", len(table) + 1)
    assert_same_splits(by_histograms, penjing.fit(table, target, algorithm="cart", max_depth=1))


@pytest.mark.parametrize("zeros", [[0.0, -0.0], [-0.0, 0.0]])
def test_a_threshold_of_zero_has_no_sign(zeros):
    tree = penjing.fit({"x": [*zeros, np.inf], "y": list("aab")}, "y", algorithm="cart")
    assert str(tree.root.threshold) == "0.0"


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_columns_in_the_same_order_tie_even_in_a_large_node_that_is_nearly_pure(criterion, n_classes):
    x = np.random.default_rng(0).normal(size=300_000)
    target = np.zeros(len(x), int)
    target[:n_classes] = np.arange(n_classes)
    table = np.stack([x, np.exp(x), -x, x**3, np.tanh(x / 4), -np.exp(x)], axis=1)
    tree = penjing.fit(table, target, algorithm="cart", criterion=criterion, max_depth=1)._tree
    assert [*tree.splits.chosen["column"], *tree.splits.rivals["column"][0]] == [0, 1, 2, 3, 4, 5]
