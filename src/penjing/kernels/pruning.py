"""The loops of pruning that visit every node. Nodes come breadth first, so a parent is before its children."""

import cython
from cython import bint, double, uchar
from cython.cimports.libc.math import INFINITY
from cython.cimports.penjing.kernels.records import Doubles, Index, Indices


def prune_upwards(
    parents: Indices, as_leaf: Doubles, margins: Doubles, greedy: bint, below: double[::1], cut: uchar[::1]
) -> None:
    """Mark each split whose loss as a leaf, less its margin, is at most that of the leaves below it.

    If greedy, those are the leaves left by the cuts made so far. `below` comes in as NaN.
    """
    with cython.nogil:
        for node in range(parents.shape[0] - 1, -1, -1):
            is_leaf: bint = below[node] != below[node]
            cut[node] = not is_leaf and as_leaf[node] - margins[node] <= below[node]
            if is_leaf or (greedy and cut[node]):
                below[node] = as_leaf[node]
            if node:
                parent = parents[node]
                below[parent] = below[node] + (below[parent] if below[parent] == below[parent] else 0)


@cython.cfunc
@cython.inline
@cython.nogil
def merge(first: Index, second: Index, keys: double[::1], links: Index[:, ::1]) -> Index:
    """Merge two skew heaps with the highest key on top. -1 is the empty heap."""
    root: Index = -1
    tail: Index = -1
    while first >= 0 or second >= 0:
        if first < 0 or (second >= 0 and keys[second] > keys[first]):
            first, second = second, first
        if tail < 0:
            root = first
        else:
            links[tail, 0] = first
        if second < 0:
            break
        tail, first = first, links[first, 1]
        links[tail, 1] = links[tail, 0]
    return root


def weakest_links(
    first_child: Indices,
    n_children: Indices,
    risks: Doubles,
    groups: double[:, ::1],
    links: Index[:, ::1],
    prices: double[::1],
) -> None:
    """Write the price per leaf at which weakest-link pruning removes each split; -inf for a leaf.

    A split and the splits below it that are worth more per leaf go together. So, from the bottom up, each split takes
    in the best groups below it while that raises its worth. `groups` holds each one's (fall in risk, leaves added),
    and `links`, which comes in as -1, each one's two children in a heap and the heap of its whole subtree.
    """
    with cython.nogil:
        for node in range(risks.shape[0] - 1, -1, -1):
            prices[node] = -INFINITY
            if not n_children[node]:
                continue
            heap: Index = -1
            fall = risks[node]
            leaves: double = n_children[node] - 1
            for child in range(first_child[node], first_child[node] + n_children[node]):
                fall -= risks[child]
                heap = merge(heap, links[child, 2], prices, links)
            while heap >= 0 and prices[heap] * leaves > fall:
                fall += groups[heap, 0]
                leaves += groups[heap, 1]
                heap = merge(links[heap, 0], links[heap, 1], prices, links)
            groups[node, 0], groups[node, 1], prices[node] = fall, leaves, fall / leaves
            links[node, 2] = merge(heap, node, prices, links)
        for node in range(risks.shape[0]):
            for child in range(first_child[node], first_child[node] + n_children[node]):
                prices[child] = min(prices[child], prices[node])
