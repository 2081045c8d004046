"""Cost-complexity pruning: put a price on each leaf, and remove the weakest links."""

from typing import Literal

import numpy as np

from penjing.kernels import pruning
from penjing.kernels.records import TOLERANCE
from penjing.tree.loss import Floats
from penjing.tree.trace import Pruning, Trace, Verdict
from penjing.tree.tree import PathStep, Tree


def _prices(tree: Tree, risks: Floats) -> Floats:
    prices = np.empty(len(tree))
    links = np.full((len(tree), 3), -1, np.intp)
    pruning.weakest_links(tree.first_child, tree.n_children, risks, np.empty((len(tree), 2)), links, prices)
    # A fall that is only rounding is none. Zeroing a parent must not leave a child above it.
    if (noise := ~tree.is_leaf & (prices <= TOLERANCE * risks)).any():
        prices[noise] = 0
        for level in tree.tiers() if (prices[1:] > prices[tree.parents[1:]]).any() else ():
            prices[level] = np.minimum(prices[level], prices[tree.parents[level]])
    return prices


def complexities(tree: Tree, root_risk: float | None = None) -> Floats:
    """The `cp` from which each split is pruned away; -inf for a leaf."""
    return _prices(tree, tree.risks) / ((root_risk or tree.risks[0]) or 1)


def prune_at(
    tree: Tree, prices: Floats, price: float, trace: Trace | None = None, unit: Literal["cp", "ccp_alpha"] = "cp"
) -> Tree:
    """Keep the splits that are worth more than the price."""
    cheap = prices <= price * (1 + TOLERANCE)
    if trace:
        # Below a split that goes, there is nothing left to decide.
        judged = np.flatnonzero(~tree.is_leaf & np.append(True, ~cheap[tree.parents[1:]]))
        verdicts = [Verdict(int(tree.ids[n]), "cut" if cheap[n] else "kept", float(prices[n]), price) for n in judged]
        trace.prunings.append(Pruning(unit, verdicts))
    return tree.cut(cheap)


def prune_by_cp(tree: Tree, cp: float, trace: Trace | None = None) -> Tree:
    """Prune with a price in training loss, as a share of the root's."""
    return prune_at(tree, complexities(tree), cp, trace)


def prune_by_alpha(tree: Tree, alpha: float, trace: Trace | None = None) -> Tree:
    """Prune with a price in impurity, with each node counting by its share of the weight."""
    mass = tree.objective.mass(tree.sums)
    prices = _prices(tree, tree.objective.weigh(tree.sums)[1] * mass / mass[0])
    return prune_at(tree, prices, alpha, trace, "ccp_alpha")


def summed_over_leaves(tree: Tree, prices: Floats, amounts: Floats, at: Floats) -> Floats:
    """For each price in `at`, a per-node amount summed over the leaves that pruning at that price leaves."""
    splits = np.flatnonzero(~tree.is_leaf)
    splits = splits[np.argsort(-prices[splits], kind="stable")]
    change = np.bincount(tree.parents[1:], amounts[1:], len(tree))[splits] - amounts[splits]
    n_kept = np.searchsorted(-prices[splits], -at * (1 + TOLERANCE), side="left")
    return np.maximum(amounts[0] + np.concatenate([[0], change.cumsum()])[n_kept], 0)


def path_of(tree: Tree, prices: Floats, least_cp: float = 0) -> list[PathStep]:
    """The trees that pruning passes through, from the root alone to the largest."""
    falling = np.append(-np.sort(-prices[prices > least_cp * (1 + TOLERANCE)]), least_cp)
    cps = falling[np.append(True, falling[1:] * (1 + TOLERANCE) < falling[:-1])]
    leaves = summed_over_leaves(tree, prices, np.ones(len(tree)), cps).astype(int)
    errors = summed_over_leaves(tree, prices, tree.risks, cps) / tree.weights[0]
    return list(map(PathStep, cps.tolist(), leaves.tolist(), errors.tolist()))
