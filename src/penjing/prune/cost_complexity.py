"""Cost-complexity pruning: put a price on each leaf, and remove the weakest links."""

from typing import Literal

import numpy as np

from penjing.arrays import Floats
from penjing.kernels import pruning
from penjing.kernels.records import TOLERANCE
from penjing.tree.fit_info import PathStep
from penjing.tree.trace import PruneDecision, PruningPass, Trace
from penjing.tree.tree import Tree


def _critical_prices(tree: Tree, risks: Floats) -> Floats:
    """For each split, the price per leaf from which it is pruned away, given each node's risk as a leaf."""
    prices = np.empty(len(tree))
    links = np.full((len(tree), 3), -1, np.intp)
    pruning.weakest_links(tree.first_child, tree.n_children, risks, np.empty((len(tree), 2)), links, prices)
    # A saving that is only rounding error counts as none. No child's price may then stay above its parent's.
    if (noise := ~tree.is_leaf & (prices <= TOLERANCE * risks)).any():
        prices[noise] = 0
        if (prices[1:] > prices[tree.parents[1:]]).any():
            for nodes in tree.depth_slices():
                prices[nodes] = np.minimum(prices[nodes], prices[tree.parents[nodes]])
    return prices


def complexities(tree: Tree, root_risk: float | None = None) -> Floats:
    """The `cp` from which each split is pruned away, or -inf for a leaf."""
    return _critical_prices(tree, tree.risks) / ((root_risk or tree.risks[0]) or 1)


def prune_at(
    tree: Tree, prices: Floats, price: float, trace: Trace | None = None, unit: Literal["cp", "ccp_alpha"] = "cp"
) -> Tree:
    """Keep the splits whose critical price is above `price`."""
    pruned = prices <= price * (1 + TOLERANCE)
    if trace:
        # Below a split that is pruned, there is nothing left to decide.
        judged = np.flatnonzero(~tree.is_leaf & np.append(True, ~pruned[tree.parents[1:]]))
        decisions = [
            PruneDecision(int(tree.ids[node]), "cut" if pruned[node] else "kept", float(prices[node]), price)
            for node in judged
        ]
        trace.prunings.append(PruningPass(unit, decisions))
    return tree.collapse(pruned)


def prune_by_cp(tree: Tree, cp: float, trace: Trace | None = None) -> Tree:
    """Prune as rpart does, with a price in training loss as a share of the root's."""
    return prune_at(tree, complexities(tree), cp, trace)


def prune_by_alpha(tree: Tree, alpha: float, trace: Trace | None = None) -> Tree:
    """Prune as scikit-learn does, with a price in impurity, where each node counts by its share of the weight."""
    risks = tree.task.total_impurity(tree.sums) / tree.task.effective_weight(tree.sums[:1])[0]
    return prune_at(tree, _critical_prices(tree, risks), alpha, trace, "ccp_alpha")


def summed_over_leaves(tree: Tree, prices: Floats, amounts: Floats, at: Floats) -> Floats:
    """For each price in `at`, a per-node amount summed over the leaves of the tree pruned at that price."""
    splits = np.flatnonzero(~tree.is_leaf)
    splits = splits[np.argsort(-prices[splits], kind="stable")]
    change = tree.sum_over_children(amounts)[splits] - amounts[splits]
    n_kept = np.searchsorted(-prices[splits], -at * (1 + TOLERANCE), side="left")
    return np.maximum(amounts[0] + np.concatenate([[0], change.cumsum()])[n_kept], 0)


def path_of(tree: Tree, prices: Floats, min_cp: float = 0) -> list[PathStep]:
    """The pruning path: the trees that pruning passes through, from the root alone to the largest."""
    falling = np.append(-np.sort(-prices[prices > min_cp * (1 + TOLERANCE)]), min_cp)
    cps = falling[np.append(True, falling[1:] * (1 + TOLERANCE) < falling[:-1])]
    leaves = summed_over_leaves(tree, prices, np.ones(len(tree)), cps).astype(int)
    errors = summed_over_leaves(tree, prices, tree.risks, cps) / tree.weights[0]
    return list(map(PathStep, cps.tolist(), leaves.tolist(), errors.tolist()))
