"""The loops of reduced-error and cost-complexity pruning. Nodes are in breadth-first order, with parents first."""

import cython
from cython import bint, double, uchar
from cython.cimports.libc.math import INFINITY
from cython.cimports.penjing.kernels.records import Doubles, Index, Indices


def prune_bottom_up(
    parents: Indices,
    as_leaf: Doubles,
    margins: Doubles,
    subtree_loss: double[::1],
    to_leaf: uchar[::1],
    *,
    cumulative: bint,
) -> None:
    """Mark each split whose loss as a leaf, minus its margin, is at most the loss of the leaves below it.

    If `cumulative`, those are the leaves that are left after the pruning further down. `subtree_loss` must be filled
    with NaN, and receives each node's loss.
    """
    with cython.nogil:
        for node in range(parents.shape[0] - 1, -1, -1):
            # A node's children have all added their losses by now, so only a leaf's is still NaN.
            is_leaf: bint = subtree_loss[node] != subtree_loss[node]
            to_leaf[node] = not is_leaf and as_leaf[node] - margins[node] <= subtree_loss[node]
            if is_leaf or (cumulative and to_leaf[node]):
                subtree_loss[node] = as_leaf[node]
            if node:
                so_far = subtree_loss[parents[node]]
                subtree_loss[parents[node]] = subtree_loss[node] + (so_far if so_far == so_far else 0)


@cython.cfunc
@cython.inline
@cython.nogil
def merge(first: Index, second: Index, keys: double[::1], links: Index[:, ::1]) -> Index:
    """Merge two skew heaps, which have their highest key at the root, and return the new root. -1 is an empty heap."""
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
    """Write the price per leaf (alpha) at which weakest-link pruning removes each split. A leaf's is -inf.

    This takes one pass instead of one for each step of the pruning path. A split is removed together with the splits
    below it that are worth more per leaf than it is. So, from the bottom up, each split absorbs the most valuable
    groups of splits below it for as long as that raises its own worth. A heap keeps each subtree's groups in order.

    `groups` is scratch for each group's (decrease in risk, leaves added). `links` is scratch that must be filled with
    -1, for each group's two children in its heap, and the root of the heap of the node's whole subtree.
    """
    with cython.nogil:
        for node in range(risks.shape[0] - 1, -1, -1):
            prices[node] = -INFINITY
            if not n_children[node]:
                continue
            heap: Index = -1
            decrease = risks[node]
            leaves: double = n_children[node] - 1
            for child in range(first_child[node], first_child[node] + n_children[node]):
                decrease -= risks[child]
                heap = merge(heap, links[child, 2], prices, links)
            while heap >= 0 and prices[heap] * leaves > decrease:
                decrease += groups[heap, 0]
                leaves += groups[heap, 1]
                heap = merge(links[heap, 0], links[heap, 1], prices, links)
            groups[node, 0], groups[node, 1], prices[node] = decrease, leaves, decrease / leaves
            links[node, 2] = merge(heap, node, prices, links)
        # A split that was absorbed is removed at the price of its group.
        for node in range(risks.shape[0]):
            for child in range(first_child[node], first_child[node] + n_children[node]):
                prices[child] = min(prices[child], prices[node])
