"""Send rows down a finished tree, and recompute its nodes' sums, gains and rivals."""

from collections.abc import Callable

import numpy as np

from penjing.arrays import Floats, Indices, Mask
from penjing.engines.memory.memory_source import MemoryBatch, MemorySource
from penjing.engines.memory.split_tests import score_split, significance_of
from penjing.grow.chaid import MostSignificant
from penjing.grow.selection import BestScore
from penjing.grow.source import max_batch_nodes
from penjing.kernels.records import BLANK_SPLIT, NO_SPLIT, TOLERANCE
from penjing.tree.operations import with_sums
from penjing.tree.significance import UNTESTED
from penjing.tree.split_scores import tie_tolerances
from penjing.tree.splits import N_RIVALS, Splits, concatenate_records
from penjing.tree.tree import Tree


def sums_differ(new: Floats, old: Floats) -> Mask:
    """Which nodes' sums differ by more than rounding."""
    return np.any(~np.isclose(new, old, rtol=TOLERANCE, atol=0), axis=1)


def node_sums(
    tree: Tree, source: MemorySource, start: int = 0, visit: Callable[[Indices, MemoryBatch], None] | None = None
) -> Floats:
    """The tree's sums, with those from node `start` down replaced by the sums of a source's rows.

    `visit` is shown the split nodes that have rows, a batch at a time. Nodes below one with no rows keep their sums.
    """
    sums, max_nodes = tree.sums.copy(), max_batch_nodes(tree.schema)
    waiting = [(np.array([start], np.intp), source.root())]
    while waiting:
        nodes, partition = waiting.pop()
        sums[nodes] = partition.children.sums
        reached = ~tree.is_leaf[nodes] & (partition.children.weight > 0)
        for members, batch in partition.open(reached.nonzero()[0], max_nodes):
            parents = nodes[members]
            if visit:
                visit(parents, batch)
            children = tree.children_of(parents)
            waiting.append((children, batch.follow(tree.splits.take(tree.split_of[parents]), tree.shares[children])))
    return sums


def _rescored(tree: Tree, nodes: Indices, batch: MemoryBatch, members: Indices, selector: BestScore) -> Splits:
    """The splits of some nodes, which are these members of a batch, with their gains and rivals on the batch's rows."""
    ties = tie_tolerances(tree.task, batch.nodes.impurity)
    candidates = selector.search(batch, ties, 1 + N_RIVALS)
    best = candidates.splits(members, selector.ranked(candidates, ties, 1 + N_RIVALS)[1])
    own = tree.splits.take(tree.split_of[nodes])
    rivals = concatenate_records(best.tests, best.rivals, np.full((len(nodes), 1), BLANK_SPLIT))
    for row, member in enumerate(members.tolist()):
        split = own.chosen[row : row + 1]
        split["gain"], split["intrinsic_value"] = score_split(batch, member, own.take(np.array([row])))
        no_better = rivals[row]["gain"] <= split["gain"] + ties[member]
        UNTESTED.store_in(split)
        if isinstance(selector, MostSignificant):
            _, adjusted = significance_of(batch, member, own.take(np.array([row])), selector.tester)
            adjusted.store_in(split)
            no_better = rivals[row]["log_p_value"] >= split["log_p_value"] * (1 + TOLERANCE) - TOLERANCE
        # The best split on the node's own column is a rival only if it is better than the node's split.
        own_column = (rivals[row]["column"] == split["column"]) & (rivals[row]["kind"] != NO_SPLIT)
        rivals[row] = rivals[row][np.argsort(own_column & no_better, kind="stable")]
    return Splits.with_rivals(own, Splits(best.tests, concatenate_records(rivals[:, :N_RIVALS]), best.listed))


def recounted(
    tree: Tree, source: MemorySource, selector: BestScore, start: int = 0, stale: Mask | None = None
) -> tuple[Tree, Mask]:
    """The tree with a source's sums from node `start` down, and the nodes whose sums changed.

    Those nodes, and any marked `stale`, have their gains and rivals recomputed. A node with no rows becomes a leaf.
    """
    rescored: list[tuple[Indices, Splits]] = []

    def rescore(nodes: Indices, batch: MemoryBatch) -> None:
        outdated = sums_differ(batch.nodes.sums, tree.sums[nodes])
        members = np.flatnonzero(outdated if stale is None else outdated | stale[nodes])
        if len(members):
            rescored.append((nodes[members], _rescored(tree, nodes[members], batch, members, selector)))

    sums = node_sums(tree, source, start, rescore)
    counted = with_sums(tree, sums, rescored)
    return counted, np.isin(counted.ids, tree.ids[sums_differ(sums, tree.sums)])
