"""Lean each node's estimate towards its parent's, so that a few rows never make a tree certain."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from penjing.tree.tree import Tree

# The part of the parent's pull that is spread evenly, which keeps a class that is absent above from dwindling to 0.
EVEN_SHARE = 0.1


def smoothed(tree: Tree, one_row: float, keep: NDArray[np.bool_] | None = None) -> Tree:
    """The tree with estimates: each node's rows, and one more row that is its parent's estimate.

    That row never weighs more than half as much as the node. The nodes in `keep` have their estimates already.
    """
    own = replace(tree, estimates=None).outputs
    estimates = own.copy() if keep is None else np.where(keep[:, None], tree.outputs, own)
    pull = np.minimum(one_row, tree.weights / 2)
    lean = np.divide(pull, tree.weights + pull, out=np.ones(len(tree)), where=tree.weights > 0)[:, None]
    even = 0 if tree.schema.regression else EVEN_SHARE
    for tier in (slice(0, 1), *tree.tiers()):
        above = estimates[tree.parents[tier]] if tier.start else own[:1]
        leaning = own[tier] + lean[tier] * ((1 - even) * above + even / own.shape[1] - own[tier])
        estimates[tier] = leaning if keep is None else np.where(keep[tier, None], estimates[tier], leaning)
    return replace(tree, estimates=estimates)
