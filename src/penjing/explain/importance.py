"""How much each column does for a tree."""

import numpy as np

from penjing.tree.loss import Floats
from penjing.tree.tree import Tree


def gain_importances(tree: Tree) -> Floats:
    """Each column's share of the fall in impurity from the root to the leaves. All zero if there is none."""
    totals = tree.objective.weigh(tree.sums)[1] * tree.objective.mass(tree.sums)
    falls = (totals - np.bincount(tree.parents[1:], totals[1:], len(tree)))[~tree.is_leaf].clip(0)
    columns = tree.splits.chosen["column"][tree.split_of[~tree.is_leaf]]
    by_column = np.bincount(columns, falls, len(tree.schema.columns)).astype(float)
    return by_column / (by_column.sum() or 1)
