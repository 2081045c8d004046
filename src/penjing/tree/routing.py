"""Send encoded rows down a tree. A fractional row reaches several leaves, each with a part of its weight."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats, Indices
from penjing.kernels import TreeArrays, Visits, traversal
from penjing.kernels.records import NO_BRANCH, TOLERANCE
from penjing.tasks import Answers
from penjing.threads import MIN_WORK_PER_THREAD, over_ranges, thread_count
from penjing.tree.tree import Tree

VISITS_AT_ONCE = 1 << 18
WORK_PER_ROW = 8  # A typical depth, from which to judge whether threads will pay.
# Laying out a tree for the fast path costs in proportion to its nodes, so it needs enough rows to pay for that.
MAX_NODES_PER_ROW = 8


def _arrays(tree: Tree) -> TreeArrays:
    return TreeArrays(tree.first_child, tree.split_of, tree.splits.tests, tree.splits.listed)


def can_share_rows(tree: Tree) -> bool:
    """Whether any split would send a row that it has no branch for down all of its branches."""
    return bool((tree.splits.chosen["missing"][tree.split_of[~tree.is_leaf]] == NO_BRANCH).any())


def _apply(tree: Tree, values: Floats, n_jobs: int | None) -> tuple[Indices, Indices]:
    """The last node that each row reaches whole, and the fractional rows, for which that node is not a leaf."""
    nodes = np.zeros(len(values), np.intp)

    def apply_range(first: int, last: int) -> int:
        rows, reached = values[first:last], nodes[first:last]
        if 1 < len(tree) < MAX_NODES_PER_ROW * len(values):
            thresholds, steps = tree.numeric_splits
            traversal.apply_numeric(rows, thresholds, steps, reached)
        return traversal.apply_splits(_arrays(tree), rows, reached)

    work = len(values) * WORK_PER_ROW
    # Counting the cores is a system call, which a prediction for a few rows should not wait for.
    if work < MIN_WORK_PER_THREAD:
        n_fractional = apply_range(0, len(values))
    else:
        n_fractional = sum(over_ranges(apply_range, len(values), work, thread_count(n_jobs)))
    return nodes, np.flatnonzero(~tree.is_leaf[nodes]) if n_fractional else nodes[:0]


def visits(tree: Tree, values: Floats, rows: Indices | None = None, *, leaves_only: bool = True) -> Iterator[Visits]:
    """Yield the nodes that some rows reach, in pieces of bounded size. All of one row's visits are in the same piece.

    A row's nodes are in preorder, and its shares at the leaves sum to 1.
    """
    rows = np.arange(len(values)) if rows is None else rows
    room = len(tree) + min(VISITS_AT_ONCE, len(rows) * len(tree))
    while len(rows):
        piece = Visits(np.empty(room, np.intp), np.empty(room, np.intp), np.empty(room))
        n_rows, n_visits = traversal.apply_fractional(
            _arrays(tree), tree.shares, values, rows, piece, leaves_only=leaves_only
        )
        yield Visits(piece.rows[:n_visits], piece.nodes[:n_visits], piece.shares[:n_visits])
        rows = rows[n_rows:]


def leaf_visits(tree: Tree, values: Floats, rows: Indices | None = None) -> Iterator[Visits]:
    """The same as `visits` for the leaves, and quicker for a whole table in which no row is fractional."""
    nodes, fractional = _apply(tree, values, n_jobs=1)
    if len(fractional):
        return visits(tree, values, rows)
    rows = np.arange(len(values)) if rows is None else rows
    return iter([Visits(rows, nodes[rows], np.ones(len(rows)))])


def _run_starts(rows: Indices) -> Indices:
    """The positions where the visits of a new row begin."""
    return np.flatnonzero(np.diff(rows, prepend=-1))


def _blended_outputs(tree: Tree, values: Floats, rows: Indices) -> Floats:
    """The outputs of fractional rows, each of which is the weighted average of its leaves' outputs."""
    pieces = []
    for visitors, leaves, shares in visits(tree, values, rows):
        starts = _run_starts(visitors)
        pieces.append(np.stack([np.add.reduceat(shares * output[leaves], starts) for output in tree.outputs.T], 1))
    return np.concatenate(pieces)


def outputs(tree: Tree, values: Floats, n_jobs: int | None = None) -> Floats:
    """Each row's class probabilities, or its predicted number as a single column."""
    nodes, fractional = _apply(tree, values, n_jobs)
    result = tree.outputs.take(nodes, axis=0)
    if len(fractional):
        result[fractional] = _blended_outputs(tree, values, fractional)
    return result


def predictions(tree: Tree, values: Floats, n_jobs: int | None = None) -> NDArray[Any]:
    """Each row's encoded prediction: a class's position, or a number."""
    nodes, fractional = _apply(tree, values, n_jobs)
    result = tree.predictions.take(nodes)
    if len(fractional):
        blended = _blended_outputs(tree, values, fractional)
        result[fractional] = tree.predict_from_outputs(blended)
    return result


def answers(tree: Tree, values: Floats, n_jobs: int | None = None, *, probabilities: bool = True) -> Answers:
    """Each row's prediction and outputs. The outputs may be large, so without `probabilities` they are empty."""
    wanted = outputs(tree, values, n_jobs) if probabilities else np.empty((len(values), 0))
    return Answers(predictions(tree, values, n_jobs), wanted)


def heaviest_leaves(tree: Tree, values: Floats, n_jobs: int | None = None) -> Indices:
    """Each row's leaf. A fractional row gets the leaf with its largest share, or on a tie the first in preorder."""
    nodes, fractional = _apply(tree, values, n_jobs)
    if not len(fractional):
        return nodes
    for rows, leaves, shares in visits(tree, values, fractional):
        starts = _run_starts(rows)
        largest = np.repeat(np.maximum.reduceat(shares, starts), np.diff(starts, append=len(rows)))
        best = np.flatnonzero(shares >= largest * (1 - TOLERANCE))
        best = best[_run_starts(rows[best])]
        nodes[rows[best]] = leaves[best]
    return nodes
