import numpy as np
import pytest
from brute_force import Learner, Row
from helpers import quiet, saved, shape
from hypothesis import given
from random_tables import in_histograms, random_problem, seeds, skewed

import penjing

pytestmark = quiet

LEARNER_OPTIONS = "criterion categorical_splits missing max_depth min_gain min_samples_split min_samples_leaf".split()  # noqa: SIM905


def as_dicts(columns):
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def learner_and_rows(problem):
    options = {name: value for name, value in problem.options.items() if name in LEARNER_OPTIONS}
    rows = list(map(Row, as_dicts(problem.columns), problem.target, problem.weights))
    return Learner(problem.levels, problem.options.get("classes"), **options), rows


def assert_same_tree(problem):
    learner, rows = learner_and_rows(problem)
    root, tree = learner.grow(rows), problem.fit()
    pairs = [(tree.root, root)]
    for ours, theirs in pairs:
        assert ours.weight == pytest.approx(theirs.weight)
        assert (ours.column, ours.threshold) == (
            theirs.split and theirs.split.column,
            theirs.split and theirs.split.threshold,
        )
        pairs += zip(ours.children, theirs.children, strict=True)
    expected = [learner.predict(root, values) for values in as_dicts(problem.new_rows)]
    np.testing.assert_allclose(problem.outputs(tree), expected, atol=1e-12)


@given(seeds)
def test_the_tree_and_its_predictions_are_those_of_trying_every_split(seed):
    assert_same_tree(random_problem(seed))


@given(seeds)
def test_so_are_they_when_numbers_are_counted_and_work_is_cut_into_the_smallest_pieces(seed):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("penjing.engines.memory.layout.MIN_ROWS_PER_VALUE", 1)
        patch.setattr("penjing.grow.source._MAX_BATCH_ENTRIES", 9)
        patch.setattr("penjing.engines.memory.memory_source.MAX_ENTRIES", 1)
        patch.setattr("penjing.threads.MIN_WORK_PER_THREAD", 1)
        patch.setattr("penjing.tree.routing.VISITS_AT_ONCE", 1)
        assert_same_tree(random_problem(seed))


@given(seeds)
def test_so_are_they_when_nodes_are_searched_through_histograms(seed):
    with in_histograms(seed):
        assert_same_tree(random_problem(seed))


@given(seeds)
def test_so_are_they_when_the_columns_in_those_histograms_are_skewed(seed):
    with in_histograms(seed):
        assert_same_tree(skewed(random_problem(seed)))


@given(seed=seeds)
def test_a_subset_split_gains_as_much_as_the_best_of_all_subsets(seed, tmp_path_factory):
    problem = random_problem(seed, splits=("subset",), limits=False)
    learner, rows = learner_and_rows(problem)
    expected = learner.grow(rows).split
    split = saved(problem.fit(), tmp_path_factory.getbasetemp())["nodes"][0].get("split")
    assert (split is None) == (expected is None)
    if split and problem.options["criterion"] != "gain_ratio":
        assert (split["column"], split["gain"]) == (expected.column, pytest.approx(expected.gain, abs=1e-8))


@given(seeds)
def test_surrogates_are_the_same_whether_numbers_are_sorted_or_counted(seed):
    problem = random_problem(seed, splits=("subset", "one_vs_rest"), missing=("surrogate",))
    by_sorting = problem.fit()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("penjing.engines.memory.layout.MIN_ROWS_PER_VALUE", 1)
        assert problem.fit().to_text(details=True) == by_sorting.to_text(details=True)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("seed", range(20))
def test_costs_choose_the_splits_that_class_weights_of_their_row_sums_choose(seed, n_classes):
    rng = np.random.default_rng(seed)
    table = {"x": rng.integers(0, 30, 80), "kind": rng.choice(list("abcd"), 80), "y": rng.integers(0, n_classes, 80)}
    costs = {a: {p: int(rng.integers(1, 9)) for p in range(n_classes) if p != a} for a in range(n_classes)}
    at_stake = {actual: sum(row.values()) for actual, row in costs.items()}
    by_costs = penjing.fit(table, "y", algorithm="cart", costs=costs)
    by_weights = penjing.fit(table, "y", algorithm="cart", class_weight=at_stake)
    assert [node[:2] for node in shape(by_costs)] == [node[:2] for node in shape(by_weights)]
