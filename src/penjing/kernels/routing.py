"""Walk a fitted tree: its nodes, and rows down it."""

import cython
from cython import bint, double
from cython.cimports.penjing.kernels.records import (
    NO_BRANCH,
    Doubles,
    Index,
    Indices,
    Levels,
    SplitRows,
    Values,
    branch_taken,
)

ABREAST = cython.declare(cython.const[Index], 8)


def breadth_first(
    first_child: Indices, n_children: Indices, order: Index[::1], parents: Index[::1], depths: Index[::1]
) -> Index:
    """List the nodes under node 0 breadth first, with each one's depth and its parent's place. Returns how many."""
    count: Index = 1
    order[0], parents[0], depths[0] = 0, -1, 0
    with cython.nogil:
        place: Index = 0
        while place < count:
            for child in range(first_child[order[place]], first_child[order[place]] + n_children[order[place]]):
                order[count], parents[count], depths[count] = child, place, depths[place] + 1
                count += 1
            place += 1
    return count


def hurry(values: Values, thresholds: Doubles, steps: Levels, nodes: Index[::1]) -> None:
    """Take rows from the root through plain cuts, several abreast so that their memory reads overlap.

    `steps[node]` is (column, child at or below the threshold, child above it, child if missing).
    Any other node is its own child, and a row waits there.
    """
    here = cython.declare(cython.int[8])
    n_rows: Index = values.shape[0]
    with cython.nogil:
        for first in range(0, n_rows - n_rows % ABREAST, 8):
            for j in range(ABREAST):
                here[j] = 0
            moved: cython.int = 1
            while moved:
                moved = 0
                for j in range(ABREAST):
                    node = here[j]
                    value = values[first + j, steps[node, 0]]
                    here[j] = steps[node, 1 + (not value <= thresholds[node]) + (value != value)]
                    moved |= here[j] ^ node
            for j in range(ABREAST):
                nodes[first + j] = here[j]


def descend(
    values: Values, first_child: Indices, split_of: Indices, splits: SplitRows, levels: Levels, nodes: Index[::1]
) -> Index:
    """Take each row on from its node to a leaf, or to a split that sends it several ways. Returns how many stop so."""
    stopped: Index = 0
    with cython.nogil:
        for row in range(values.shape[0]):
            node = nodes[row]
            while split_of[node] >= 0:
                branch = branch_taken(splits, split_of[node], levels, values, row)
                if branch == NO_BRANCH:
                    stopped += 1
                    break
                node = first_child[node] + branch
            nodes[row] = node
    return stopped


def spread(
    values: Values,
    rows: Indices,
    first_child: Indices,
    split_of: Indices,
    splits: SplitRows,
    levels: Levels,
    shares: Doubles,
    leaves_only: bint,
    stack: Index[::1],
    reach: double[::1],
    visits: Index[:, ::1],
    weights: double[::1],
) -> tuple[Index, Index]:
    """Write (row, node) to `visits` and its weight, for the nodes that each row reaches, in the order they print.

    Stops before a row that might not fit, and returns the rows done and the visits written.
    `stack` and `reach` are scratch with a place per node.
    """
    done: Index = 0
    written: Index = 0
    with cython.nogil:
        while done < rows.shape[0] and written + split_of.shape[0] <= weights.shape[0]:
            row = rows[done]
            stack[0], reach[0] = 0, 1
            height: Index = 1
            while height:
                height -= 1
                node = stack[height]
                if split_of[node] < 0 or not leaves_only:
                    visits[0, written], visits[1, written], weights[written] = row, node, reach[node]
                    written += 1
                if split_of[node] < 0:
                    continue
                branch = branch_taken(splits, split_of[node], levels, values, row)
                if branch != NO_BRANCH:
                    stack[height], reach[first_child[node] + branch] = first_child[node] + branch, reach[node]
                    height += 1
                    continue
                for child in range(
                    first_child[node] + splits[split_of[node], 0].branches - 1, first_child[node] - 1, -1
                ):
                    if shares[child] > 0:
                        stack[height], reach[child] = child, reach[node] * shares[child]
                        height += 1
            done += 1
    return done, written
