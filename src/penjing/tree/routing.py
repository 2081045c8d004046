"""Send encoded rows down a tree. A fractional row reaches several leaves, each with a part of its weight."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.kernels import routing
from penjing.kernels.records import TOLERANCE
from penjing.threads import LEAST_CELLS_PER_THREAD, over_ranges, thread_count
from penjing.tree.loss import Floats, Indices
from penjing.tree.tree import Tree

VISITS_AT_ONCE = 1 << 18
STEPS_PER_ROW = 8  # Roughly, to weigh the work.


def _descend(tree: Tree, values: Floats, n_jobs: int | None) -> tuple[Indices, Indices]:
    """Each row's last single node, and the rows for which that is not a leaf."""
    nodes = np.zeros(len(values), np.intp)
    stopped = []

    def descend(first: int, last: int) -> None:
        rows, reached = values[first:last], nodes[first:last]
        # Laying the cuts out for speed pays only once there are rows enough.
        if 1 < len(tree) < 8 * len(values):
            routing.hurry(rows, *tree.plain_cuts, reached)
        splits = tree.splits
        stopped.append(routing.descend(rows, tree.first_child, tree.split_of, splits.rules, splits.levels, reached))

    if len(values) * STEPS_PER_ROW < LEAST_CELLS_PER_THREAD:
        descend(0, len(values))
    else:
        over_ranges(descend, len(values), len(values) * STEPS_PER_ROW, thread_count(n_jobs))
    return nodes, np.flatnonzero(~tree.is_leaf[nodes]) if any(stopped) else nodes[:0]


def visits(
    tree: Tree, values: Floats, rows: Indices | None = None, leaves_only: bool = True
) -> Iterator[tuple[Indices, Indices, Floats]]:
    """Yield (rows, nodes, weights) in pieces that never part a row's visits. A row's weights at the leaves sum to 1."""
    rows = np.arange(len(values)) if rows is None else rows
    room = len(tree) + min(VISITS_AT_ONCE, len(rows) * len(tree))
    stack, reach = np.empty(len(tree), np.intp), np.empty(len(tree))
    links = tree.first_child, tree.split_of, tree.splits.rules, tree.splits.levels, tree.shares
    while len(rows):
        pairs, weights = np.empty((2, room), np.intp), np.empty(room)
        done, written = routing.spread(values, rows, *links, leaves_only, stack, reach, pairs, weights)
        yield pairs[0, :written], pairs[1, :written], weights[:written]
        rows = rows[done:]


def _starts(rows: Indices) -> Indices:
    return np.flatnonzero(np.diff(rows, prepend=-1))


def _blend(tree: Tree, values: Floats, rows: Indices) -> Floats:
    """The outputs of fractional rows: their leaves', weighted."""
    pieces = []
    for visitors, leaves, weights in visits(tree, values, rows):
        starts = _starts(visitors)
        pieces.append(np.stack([np.add.reduceat(weights * output[leaves], starts) for output in tree.outputs.T], 1))
    return np.concatenate(pieces)


def outputs(tree: Tree, values: Floats, n_jobs: int | None = None) -> Floats:
    """Each row's class probabilities; for regression, its prediction as one column."""
    nodes, fractional = _descend(tree, values, n_jobs)
    result = tree.outputs.take(nodes, axis=0)
    if len(fractional):
        result[fractional] = _blend(tree, values, fractional)
    return result


def answers(tree: Tree, values: Floats, n_jobs: int | None = None) -> NDArray[Any]:
    """Each row's prediction: a class's position, or a number."""
    nodes, fractional = _descend(tree, values, n_jobs)
    result = tree.answers.take(nodes)
    if len(fractional):
        blended = _blend(tree, values, fractional)
        result[fractional] = blended[:, 0] if tree.schema.regression else tree.objective.labels(blended)
    return result


def heaviest_leaves(tree: Tree, values: Floats, n_jobs: int | None = None) -> Indices:
    """Each row's leaf. A fractional row's is the one with most of it, the first printed on a tie."""
    nodes, fractional = _descend(tree, values, n_jobs)
    for rows, leaves, weights in visits(tree, values, fractional) if len(fractional) else ():
        starts = _starts(rows)
        most = np.repeat(np.maximum.reduceat(weights, starts), np.diff(starts, append=len(rows)))
        best = np.flatnonzero(weights >= most * (1 - TOLERANCE))
        best = best[_starts(rows[best])]
        nodes[rows[best]] = leaves[best]
    return nodes
