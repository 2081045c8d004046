"""C4.5's pruning: charge each leaf the upper confidence limit of its errors, and try raising each heaviest branch."""

from statistics import NormalDist

import numpy as np

from penjing import progress
from penjing.kernels import raising
from penjing.tables.examples import Examples
from penjing.tree.tree import Tree

MARGIN = 0.1  # The smaller tree wins even if it is charged this many errors more.
ROWS_BETWEEN_PAUSES = 10_000_000


def prune_pessimistically(tree: Tree, training: Examples, confidence: float) -> Tree:
    """Prune a classification tree, given the rows that it was grown on."""
    slack = tree.objective.slack
    rule = {"confidence": confidence, "z": -NormalDist().inv_cdf(confidence), "margin": MARGIN + slack, "slack": slack}
    costs = np.empty((0, 0)) if tree.objective.costs is None else tree.objective.costs
    table = training.values, training.targets, costs, tree.splits.rules, tree.splits.levels
    n_rows, widest = len(training), max(1, tree.n_children.max())
    first_child, split_of = tree.first_child.copy(), tree.split_of.copy()
    sums, charges = np.zeros((len(tree) + 1, tree.objective.n_classes)), np.zeros(len(tree) + 1)
    rows, weights = np.arange(n_rows, dtype=np.int32), training.weights.copy()
    scratch = np.empty(n_rows, np.int32), np.empty(widest), np.empty(widest, np.intp)
    # A node is on the stack at most once for the pruning and once for a trial.
    frames = np.zeros((2 * len(tree) + 2, 5), np.intp)
    frames[0, 3:], height = n_rows, 1
    while height:
        state = first_child, split_of, sums, charges, rows, weights
        height, needed = raising.prune_for_a_while(rule, *table, *state, *scratch, frames, height, ROWS_BETWEEN_PAUSES)
        if needed:
            rows, weights = np.resize(rows, 2 * needed), np.resize(weights, 2 * needed)
        progress.report("pruning", 1)
    return tree.relinked(first_child, split_of, sums)
