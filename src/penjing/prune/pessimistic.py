"""C4.5's pruning: charge each leaf the upper confidence limit of its errors, and try raising each heaviest branch."""

from statistics import NormalDist

import numpy as np

from penjing import progress
from penjing.kernels import raising
from penjing.tables.examples import Examples
from penjing.tree.trace import Outcome, Pruning, Trace, Verdict
from penjing.tree.tree import Tree

MARGIN = 0.1  # The smaller tree wins even if it is charged this many errors more.
ROWS_BETWEEN_PAUSES = 10_000_000
DECIDE = 3  # The task in kernels/raising.py that gives a node its verdict.


def prune_pessimistically(tree: Tree, training: Examples, confidence: float, trace: Trace | None = None) -> Tree:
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
    # With the least effort the kernel pauses after every visit, and so before every verdict.
    effort, verdicts = 1 if trace else ROWS_BETWEEN_PAUSES, []
    while height:
        task, node = frames[height - 1, :2]
        if deciding := trace and task == DECIDE:
            split, first = split_of[node], first_child[node]
            figures = charges[first : first + tree.splits.chosen["branches"][split]].sum(), charges[node], charges[-1]
        state = first_child, split_of, sums, charges, rows, weights
        height, needed = raising.prune_for_a_while(rule, *table, *state, *scratch, frames, height, effort)
        if deciding:
            outcome: Outcome = "kept" if split_of[node] == split else "cut" if split_of[node] < 0 else "raised"
            verdicts.append(Verdict(int(tree.ids[node]), outcome, *map(float, figures)))
        if needed:
            rows, weights = np.resize(rows, 2 * needed), np.resize(weights, 2 * needed)
        progress.report("pruning", 1)
    if trace:
        trace.prunings.append(Pruning("pessimistic", verdicts))
    return tree.relinked(first_child, split_of, sums)
