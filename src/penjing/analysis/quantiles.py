"""The median of a numeric target at each node, and the range that holds 80% of its rows.

A quantile is the target at which the rows, in rising order, reach that share of their weight. If they reach it exactly,
it is halfway to the next target. NumPy calls this the averaged inverted CDF, and it is the default in SAS.
"""

import numpy as np

from penjing.arrays import Floats
from penjing.kernels import quantiles
from penjing.kernels.records import TOLERANCE
from penjing.tables.examples import Examples
from penjing.tree.routing import leaf_visits
from penjing.tree.tree import Tree

QUANTILES = (0.1, 0.5, 0.9)
# Each quantile is the mean of the targets at two marks, which are shares of the weight just below and just above it.
MARKS = np.outer(QUANTILES, (1 - TOLERANCE, 1 + TOLERANCE)).ravel()


def between_marks(targets: Floats) -> Floats:
    """Each node's quantiles, from its targets at the `MARKS`."""
    return (targets[:, ::2] + targets[:, 1::2]) / 2


def node_quantiles(tree: Tree, examples: Examples, totals: Floats) -> Floats:
    """Each node's `QUANTILES`, or NaN if no row reaches it. `totals` has the weight of the rows at each node."""
    marks, found = np.outer(totals, MARKS), np.full((len(tree), len(MARKS)), np.nan)
    passed, n_found = np.zeros(len(tree)), np.zeros(len(tree), np.intp)
    for rows, leaves, shares in leaf_visits(tree, examples.values, examples.targets.argsort()):
        weights, targets = examples.weights[rows] * shares, examples.targets[rows]
        quantiles.accumulate(tree.parents, leaves, weights, targets, marks, passed, n_found, found)
    return between_marks(found)
