"""The pruners that compare each split with the leaves below it."""

import numpy as np

from penjing.kernels import pruning
from penjing.kernels.records import TOLERANCE
from penjing.score.metrics import node_losses
from penjing.tables.examples import Examples
from penjing.tree.loss import Floats
from penjing.tree.tree import Tree


def _cut(tree: Tree, as_leaf: Floats, margins: Floats, greedy: bool) -> Tree:
    to_leaf = np.empty(len(tree), np.uint8)
    pruning.prune_upwards(tree.parents, as_leaf, margins, greedy, np.full(len(tree), np.nan), to_leaf)
    return tree.cut(to_leaf.view(bool))


def post_prune(tree: Tree, validation: Examples, prune_ties: bool) -> Tree:
    """From the bottom up, make a node a leaf if that lowers the validation loss, or with `prune_ties` keeps it."""
    losses, _ = node_losses(tree, validation)
    draw = TOLERANCE * losses + np.finfo(float).tiny
    return _cut(tree, losses, draw if prune_ties else -draw, greedy=True)


def collapse(tree: Tree, margin: float) -> Tree:
    """Make a leaf of every node whose subtree saves no more than `margin` in training loss."""
    return _cut(tree, tree.risks, np.full(len(tree), margin), greedy=False)
