"""Find quantiles of the target at every node, in one pass over rows that are sorted by it."""

import cython
from cython import double
from cython.cimports.penjing.kernels.records import Doubles, Doubles2D, Index, Indices


def accumulate(
    parents: Indices,
    leaves: Indices,
    weights: Doubles,
    targets: Doubles,
    marks: Doubles2D,
    passed: double[::1],
    n_found: Index[::1],
    found: double[:, ::1],
) -> None:
    """Add each row's weight to its leaf and that leaf's ancestors, and note the target at which each mark is reached.

    `marks` has rising weights for each node. `passed` and `n_found` carry the state from one piece of rows to the next.
    """
    n_marks: Index = marks.shape[1]
    with cython.nogil:
        for row in range(leaves.shape[0]):
            node: Index = leaves[row]
            while node >= 0:
                passed[node] += weights[row]
                while n_found[node] < n_marks and passed[node] >= marks[node, n_found[node]]:
                    found[node, n_found[node]] = targets[row]
                    n_found[node] += 1
                node = parents[node]
