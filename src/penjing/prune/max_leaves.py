"""Prune a tree to its best few leaves, by dynamic programming over the number of leaves in each subtree."""

import numpy as np

from penjing.arrays import Floats, Indices
from penjing.kernels.records import TOLERANCE
from penjing.tree.tree import Tree


def _combine(first: Floats, second: Floats, limit: int) -> tuple[Floats, Indices]:
    """The least loss of two subtrees for each number of extra leaves, and how many of those the second gets."""
    best = np.full(min(limit, len(first) + len(second) - 1), np.inf)
    given = np.zeros(len(best), np.intp)
    swapped = len(second) > len(first)
    long, short = (second, first) if swapped else (first, second)
    for extra, loss in enumerate(short[: len(best)].tolist()):
        tried = long[: len(best) - extra] + loss
        better = np.flatnonzero(tried < best[extra : extra + len(tried)] * (1 - TOLERANCE))
        best[extra + better], given[extra + better] = tried[better], better if swapped else extra
    return best, given


def best_leaves(tree: Tree, max_leaves: int) -> Tree:
    """The subtree of at most this many leaves with the least training loss. A tie goes to the smallest."""
    # How many leaves each node could add, after those that the splits above it have made.
    spare = np.full(len(tree), max_leaves - 1)
    for nodes in tree.depth_slices():
        spare[nodes] = spare[tree.parents[nodes]] - (tree.n_children[tree.parents[nodes]] - 1)

    # losses[node][n] is the least loss of its subtree with n leaves added.
    losses: dict[int, Floats] = {}
    allocations: dict[int, list[Indices]] = {}
    for node in np.flatnonzero(~tree.is_leaf & (spare >= tree.n_children - 1))[::-1].tolist():
        added = tree.n_children[node] - 1
        below, allocations[node] = np.zeros(1), []
        for child in tree.children(node):
            below, given = _combine(below, losses.pop(child, tree.risks[child : child + 1]), spare[node] - added + 1)
            allocations[node].append(given)
        losses[node] = np.concatenate([tree.risks[node : node + 1], np.full(added - 1, np.inf), below])

    at_root = losses.get(0, tree.risks[:1])
    to_leaf = np.ones(len(tree), bool)
    stack = [(0, int(np.argmax(at_root <= at_root.min() + TOLERANCE * at_root[0])))]
    while stack:
        node, extra = stack.pop()
        if extra:
            to_leaf[node] = False
            extra -= tree.n_children[node] - 1
            for child, given in zip(reversed(tree.children(node)), reversed(allocations[node]), strict=True):
                stack.append((child, given[extra]))
                extra -= given[extra]
    return tree.collapse(to_leaf)
