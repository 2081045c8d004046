import pickle

import numpy as np
import pytest
from helpers import quiet, saved

import penjing

pytestmark = quiet
PENGUINS = penjing.datasets.load("penguins")


def reasons(tree, folder):
    return {node["id"]: node.get("chosen_by") for node in saved(tree, folder)["nodes"] if "split" in node}


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "j48", "rpart"])
def test_a_greedy_algorithm_chooses_every_split_by_its_score(algorithm, tmp_path):
    assert set(reasons(penjing.fit(PENGUINS, algorithm=algorithm), tmp_path).values()) == {"score"}


def test_a_split_that_wins_only_by_the_penalty_on_levels_says_so(tmp_path):
    # The code separates the classes perfectly, but with a level for every other row. x gets one row in ten wrong.
    y = np.arange(200) % 2
    table = {"code": [f"c{row // 4}-{row % 2}" for row in range(200)], "x": np.where(np.arange(200) < 20, 1 - y, y)}
    tree = penjing.fit(table, y, effort=0, prune="none", max_depth=1)
    assert (tree.root.column, reasons(tree, tmp_path)) == ("x", {0: "penalty"})


def test_a_split_that_wins_only_by_what_follows_it_says_so(tmp_path):
    # The class is a XOR b, so neither gains anything alone, and the decoy gains a little.
    random = np.random.default_rng(0)
    a, b = np.arange(400) % 2, np.arange(400) // 2 % 2
    table = {"decoy": np.where(random.random(400) < 0.6, a ^ b, 1 - (a ^ b)), "a": a, "b": b}
    tree = penjing.fit(table, a ^ b, missing="fractional")
    assert tree.root.column == "a"
    assert reasons(tree, tmp_path) == {0: "look-ahead", 1: "score", 2: "score"}


def test_a_split_that_was_scored_on_synthetic_rows_too_says_so(tmp_path):
    tree = penjing.fit({"x": np.arange(60)}, np.arange(60) >= 30)
    assert reasons(tree, tmp_path) == {0: "distillation"}


def test_the_reasons_survive_editing_pruning_saving_and_pickling(tmp_path):
    tree = penjing.fit(PENGUINS, algorithm="cart", max_depth=1).split(1, PENGUINS, "bill_length_mm")
    for same in (tree, tree.prune(3), pickle.loads(pickle.dumps(tree)), tree.regrow(2, PENGUINS)):
        assert reasons(same, tmp_path) == {0: "score", 1: "hand"}


def test_a_pruned_tree_has_its_own_pruning_path_and_not_that_of_the_larger_tree():
    tree = penjing.fit(PENGUINS, algorithm="cart", prune="cv", cv=3)
    assert tree.pruning_path()[-1].leaves > 3
    assert [(step.leaves, step.cv_error) for step in tree.prune(3).pruning_path()] == [(1, None), (2, None), (3, None)]
