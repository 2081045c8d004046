"""Send a table down a finished tree, and bring what the tree says of its rows up to date."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from penjing.grow.choosing import Mask, averaged_columns, choose, ties_at
from penjing.grow.grower import MOST_CANDIDATES
from penjing.grow.memory import MemoryBatch, MemorySource
from penjing.kernels.records import BLANK_SPLIT, NO_BRANCH, TOLERANCE
from penjing.tree.loss import Floats, Indices
from penjing.tree.splits import N_RIVALS, Splits, side_by_side
from penjing.tree.tree import Tree


def _children(tree: Tree, nodes: Indices) -> Indices:
    counts = tree.n_children[nodes]
    return (tree.first_child[nodes] - counts.cumsum() + counts).repeat(counts) + np.arange(counts.sum())


def sums_in(tree: Tree, source: MemorySource, visit: Callable[[Indices, MemoryBatch], None] | None = None) -> Floats:
    """Each node's sums of a source's rows. `visit` is shown the split nodes that have rows, a batch at a time."""
    sums = np.zeros_like(tree.sums)
    most_nodes = max(1, MOST_CANDIDATES // max(source.n_columns, tree.objective.n_classes))
    waiting = [(np.zeros(1, np.intp), source.root())]
    while waiting:
        nodes, division = waiting.pop()
        sums[nodes] = division.children.sums
        reached = ~tree.is_leaf[nodes] & (division.children.weight > 0)
        for members, batch in division.open(reached.nonzero()[0], most_nodes):
            parents = nodes[members]
            if visit:
                visit(parents, batch)
            children = _children(tree, parents)
            waiting.append((children, batch.follow(tree.splits.take(tree.split_of[parents]), tree.shares[children])))
    return sums


def scores_of(batch: MemoryBatch, node: int, split: Splits) -> tuple[float, float]:
    """The gain and the intrinsic value of one split at one node, as the search would have found them."""
    objective, recipe = batch.source.objective, batch.source.recipe
    own = split.rules[:, :1].copy()
    own["missing"] = np.where(own["learned"], own["missing"], NO_BRANCH)
    known, branches = batch.branch_sums(node, replace(split, rules=own))
    sums = np.vstack([known, branches])
    weights, impurities = objective.weigh(sums)
    totals = impurities * objective.mass(sums)
    gain = max(0.0, totals[0] - totals[1:].sum()) / (objective.mass(batch.nodes.sums[[node]])[0] or 1)
    if recipe.criterion != "gain_ratio" or not weights[0]:
        return gain, 0.0
    parts = weights[1:]
    if recipe.manner.missing_in_ratio:
        parts = np.append(parts, batch.nodes.weight[node] - weights[0])
    shares = parts[parts > 0] / parts.sum()
    return gain, float(-(shares * np.log2(shares)).sum())


def _contested(tree: Tree, nodes: Indices, batch: MemoryBatch, members: Indices, averaged: Mask) -> Splits:
    """The splits of some nodes of a batch, with their gains and their rivals on the batch's rows."""
    recipe = batch.source.recipe
    ties = ties_at(batch.nodes, recipe)
    candidates = batch.search(ties)
    best = candidates.splits(members, choose(candidates, ties, averaged, recipe, 1 + N_RIVALS)[1])
    own = tree.splits.take(tree.split_of[nodes])
    rivals = side_by_side(best.rules, best.rivals, np.full((len(nodes), 1), BLANK_SPLIT))
    for row, member in enumerate(members.tolist()):
        split = own.chosen[row : row + 1]
        split["gain"], split["intrinsic_value"] = scores_of(batch, member, own.take(np.array([row])))
        # A better split on its own column is a rival too. One that is no better is itself, or as good as.
        itself = (rivals[row]["column"] == split["column"]) & (rivals[row]["gain"] <= split["gain"] + ties[member])
        rivals[row] = rivals[row][np.argsort(itself, kind="stable")]
    return Splits.beside(own, Splits(best.rules, side_by_side(rivals[:, :N_RIVALS]), best.levels))


def recounted(tree: Tree, source: MemorySource, stale: Mask | None = None) -> tuple[Tree, Mask]:
    """The tree with a source's counts, and the nodes whose counts changed.

    Those, and any marked `stale`, have their gains and rivals worked out again. A node with no rows becomes a leaf.
    """
    averaged = averaged_columns(tree.schema, source.root().children.weight[0], source.recipe)
    fresh: list[tuple[Indices, Splits]] = []

    def differs(new: Floats, old: Floats) -> Mask:
        return np.any(~np.isclose(new, old, rtol=TOLERANCE, atol=0), axis=1)

    def visit(nodes: Indices, batch: MemoryBatch) -> None:
        members = np.flatnonzero(differs(batch.nodes.sums, tree.sums[nodes]) | (stale is not None and stale[nodes]))
        if len(members):
            fresh.append((nodes[members], _contested(tree, nodes[members], batch, members, averaged)))

    sums = sums_in(tree, source, visit)
    split_of, n_rows = np.where(tree.objective.weigh(sums)[0] > 0, tree.split_of, -1), len(tree.splits)
    for nodes, _ in fresh:
        split_of[nodes], n_rows = n_rows + np.arange(len(nodes)), n_rows + len(nodes)
    splits = Splits.join([tree.splits, *(splits for _, splits in fresh)])
    counted = replace(tree, splits=splits).relinked(tree.first_child, split_of, sums)
    return counted, np.isin(counted.ids, tree.ids[differs(sums, tree.sums)])
