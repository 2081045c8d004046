"""Hierarchical shrinkage: pull each node's estimate towards its parent's, so that a few rows never give certainty."""

from dataclasses import replace

import numpy as np

from penjing.arrays import Mask
from penjing.tree.tree import Tree

# This share of the prior is spread evenly over the classes, so that one which is absent above does not shrink to 0.
UNIFORM_SHARE = 0.1


def row_weight_of(total_weight: float, n_rows: int) -> float:
    """The weight that counts as one row: 1, or the mean weight if that is less."""
    return min(1, total_weight / n_rows)


def shrunk(tree: Tree, row_weight: float, keep: Mask | None = None) -> Tree:
    """The tree with estimates, each from the node's own rows and a prior worth one row, which is its parent's estimate.

    The prior never weighs more than half as much as the node. The nodes in `keep` keep the estimates that they have.
    """
    own = replace(tree, estimates=None).outputs
    estimates = own.copy() if keep is None else np.where(keep[:, None], tree.outputs, own)
    prior_weight = np.minimum(row_weight, tree.weights / 2)
    prior_share = np.divide(prior_weight, tree.weights + prior_weight, out=np.ones(len(tree)), where=tree.weights > 0)
    for nodes in (slice(0, 1), *tree.depth_slices()):
        prior = tree.task.flattened(estimates[tree.parents[nodes]] if nodes.start else own[:1], UNIFORM_SHARE)
        pulled = own[nodes] + prior_share[nodes, None] * (prior - own[nodes])
        estimates[nodes] = pulled if keep is None else np.where(keep[nodes, None], estimates[nodes], pulled)
    return replace(tree, estimates=estimates)
