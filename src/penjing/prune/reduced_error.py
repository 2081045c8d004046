"""Bottom-up pruning that compares each split's loss with its node's loss as a leaf."""

import numpy as np

from penjing.arrays import Floats, Indices, Mask
from penjing.kernels import pruning
from penjing.kernels.records import TOLERANCE
from penjing.tree.trace import PruneDecision, PruningPass, Trace
from penjing.tree.tree import Tree


def bottom_up(parents: Indices, as_leaf: Floats, margins: Floats, *, cumulative: bool = True) -> tuple[Mask, Floats]:
    """The nodes whose subtrees save no more than their margins, and the loss of each node's subtree.

    If `cumulative`, a subtree's loss is measured after it has been pruned itself. Parents must come before children.
    """
    to_leaf, subtree_loss = np.empty(len(parents), np.uint8), np.full(len(parents), np.nan)
    pruning.prune_bottom_up(parents, as_leaf, margins, subtree_loss, to_leaf, cumulative=cumulative)
    return to_leaf.view(bool), subtree_loss


def _decisions(tree: Tree, to_leaf: Mask, subtree_loss: Floats, as_leaf: Floats) -> list[PruneDecision]:
    """The decision on each split, deepest first."""
    as_split, splits = tree.sum_over_children(subtree_loss), np.flatnonzero(~tree.is_leaf)
    return [
        PruneDecision(
            int(tree.ids[node]), "cut" if to_leaf[node] else "kept", float(as_split[node]), float(as_leaf[node])
        )
        for node in splits[np.argsort(-tree.depths[splits], kind="stable")]
    ]


def post_prune(tree: Tree, losses: Floats, weight: float, trace: Trace | None = None, *, prune_ties: bool) -> Tree:
    """Reduced error pruning: make a node a leaf if that lowers the validation loss, or with `prune_ties` keeps it.

    `losses` is each node's loss as a leaf on the validation rows, and `weight` is their total weight.
    """
    tie = TOLERANCE * losses + np.finfo(float).tiny
    to_leaf, subtree_loss = bottom_up(tree.parents, losses, tie if prune_ties else -tie)
    if trace:
        decisions = _decisions(tree, to_leaf, subtree_loss, losses)
        trace.prunings.append(PruningPass("post", decisions, weight, float(losses[tree.is_leaf].sum())))
    return tree.collapse(to_leaf)


def collapse_useless_subtrees(tree: Tree, margin: float, trace: Trace | None = None) -> Tree:
    """Make a leaf of every node whose whole subtree saves no more than `margin` in training loss."""
    to_leaf, subtree_loss = bottom_up(tree.parents, tree.risks, np.full(len(tree), margin), cumulative=False)
    if trace:
        trace.prunings.append(PruningPass("collapse", _decisions(tree, to_leaf, subtree_loss, tree.risks)))
    return tree.collapse(to_leaf)
