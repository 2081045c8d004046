from dataclasses import replace

import numpy as np
import pytest
from helpers import quiet
from hypothesis import given
from random_tables import random_problem, seeds

import penjing
from penjing.tree.builder import REJECTED, TreeBuilder
from penjing.tree.operations import bypass_one_way_splits, graft, with_ancestors

# x <= 2.5 gives a; otherwise x <= 4.5 gives b, and the rest c.
CHAIN = penjing.fit({"x": [1, 2, 3, 4, 5, 6]}, list("aabbcc"), algorithm="cart")._tree


def conditions(tree):
    return {rule.node: rule.condition for rule in penjing.DecisionTree(tree).rules()}


def test_a_graft_replaces_what_is_below_a_node_and_numbers_the_new_nodes():
    stump = penjing.fit({"x": [1, 2, 2]}, list("abc"), algorithm="cart")._tree
    assert conditions(graft(CHAIN, 1, stump, 10)) == {
        10: "x <= 1.5",
        11: "1.5 < x <= 2.5",
        3: "2.5 < x <= 4.5",
        4: "x > 4.5",
    }


def test_a_split_that_sends_all_rows_one_way_gives_way_to_that_branch():
    sums = CHAIN.sums.copy()
    sums[[0, 1], 0] = 0
    assert conditions(bypass_one_way_splits(replace(CHAIN, sums=sums))) == {3: "x <= 4.5", 4: "x > 4.5"}


def test_ancestors_are_marked_and_siblings_are_not():
    assert with_ancestors(CHAIN, CHAIN.ids == 3).tolist() == [True, False, True, True, False]


def test_a_builder_numbers_breadth_first_and_leaves_out_a_rejected_split():
    builder = TreeBuilder(CHAIN.schema, CHAIN.task, CHAIN.sums[:1])
    root, lower = (CHAIN.splits.take(CHAIN.split_of[[node]]) for node in (0, 2))
    builder.add_splits(np.array([0]), root, CHAIN.sums[1:3])
    builder.add_splits(np.array([REJECTED]), root, np.ones((2, 3)))
    builder.add_splits(np.array([2]), lower, CHAIN.sums[3:])
    tree, numbers = builder.build()
    assert numbers.tolist() == [0, 1, 2, 5, 6]
    assert tree.sums.tolist() == [[2, 2, 2], [2, 0, 0], [0, 2, 2], [0, 2, 0], [0, 0, 2]]


@quiet
@given(seed=seeds)
def test_the_gain_of_a_finished_split_is_the_one_that_the_search_found(seed):
    # With a learned branch for missing values every row counts, so the gain follows from the tree's sums alone.
    tree = random_problem(seed, missing=("learned",)).fit()._tree
    splits = ~tree.is_leaf
    from_sums = tree.impurity_decreases[splits] / tree.task.effective_weight(tree.sums)[splits]
    assert from_sums == pytest.approx(tree.splits.chosen["gain"][tree.split_of[splits]], abs=1e-9)
