"""Shrinkage: pull each node's outputs towards a prior, so that a few rows never give certainty.

The estimates reconcile: over its training rows, a tree predicts as many rows of each class as they had, or their mean.
"""

from dataclasses import replace

import numpy as np

from penjing.arrays import Floats, Indices, Mask
from penjing.score.intervals import wilson_interval
from penjing.tables.examples import Examples
from penjing.tasks import Task
from penjing.tree import routing
from penjing.tree.tree import Tree

# The forest's share of an estimate is a half at this many rows. It falls with their square, to under 1% at 1,000.
FOREST_ROWS = 100
MAX_FOREST_SHARE = 0.9
# The forest's share is lowered if it would move a node's rate by more than this many standard errors, which gives the
# 90% Wilson interval. Reconciling the estimates may then move the rate further.
MAX_STANDARD_ERRORS = 1.645
# A prior gets at most this much of the share at which it could tie with the node's own answer.
SHORT_OF_A_TIE = 0.9
# At least this share of a prior is spread evenly over the classes, so that no probability is 0.
UNIFORM_SHARE = 1e-3


def row_weight_of(total_weight: float, n_rows: int) -> float:
    """The weight that counts as one row: 1, or the mean weight if that is less."""
    return min(1, total_weight / n_rows)


def _own_outputs(tree: Tree) -> Floats:
    return replace(tree, estimates=None).outputs


def _forest_shares(n_rows: Floats) -> Floats:
    return np.minimum(MAX_FOREST_SHARE, 1 / (1 + (n_rows / FOREST_ROWS) ** 2))


def _plausible_shares(own: Floats, forest: Floats, n_rows: Floats) -> Floats:
    """The greatest share of the forest's probabilities that keeps each of a node's rates inside its Wilson interval."""
    nearest = forest.clip(*wilson_interval(own, np.maximum(n_rows, 1)[:, None], MAX_STANDARD_ERRORS))
    is_outside = np.abs(nearest - own) < np.abs(forest - own)
    return np.divide(np.abs(nearest - own), np.abs(forest - own), out=np.ones_like(own), where=is_outside).min(axis=1)


def _reconciled(priors: Floats, weights: Floats, totals: Floats, starts: Indices, groups: Indices) -> Floats:
    """Adjust some priors so that, with these weights, each group of them adds up to its `totals` per class.

    The groups begin at `starts`. A class that has too much is scaled down. What that frees goes to the others,
    in proportion to what they lack.
    """
    given = np.add.reduceat(weights[:, None] * priors, starts)
    # A node that another algorithm grew may give a class no probability at all.
    kept = priors * np.divide(totals, given, out=np.ones_like(given), where=totals < given)[groups]
    lacking = (totals - given).clip(0)
    lacking /= lacking.sum(axis=1, keepdims=True).clip(np.finfo(float).tiny)
    adjusted = kept + (1 - kept.sum(axis=1, keepdims=True)).clip(0) * lacking[groups]
    return adjusted / adjusted.sum(axis=1, keepdims=True)


def _safe_shares(task: Task, own: Floats) -> Floats:
    """The greatest share of any prior with which each node still answers with a class that it has rows of."""
    if task.costs is None:
        margins, worst = own.max(axis=1), 1.0
    else:
        expected = own @ task.costs
        margins = np.where(own == 0, expected, np.inf).min(axis=1) - expected.min(axis=1)
        worst = task.costs.max(axis=0)[expected.argmin(axis=1)]
    at_risk = ~own.all(axis=1) & (margins > 0)
    return np.divide(SHORT_OF_A_TIE * margins, margins + worst, out=np.ones(len(own)), where=at_risk)


def _affordable_shares(tree: Tree, shares: Floats) -> Floats:
    """The shares, lowered until no node gives its prior more of a class's rows than its children give theirs."""
    shares = shares.copy()
    for nodes in reversed(list(tree.depth_slices())):
        parents, starts, _ = _families(tree, nodes)
        given, counts = np.add.reduceat(shares[nodes, None] * tree.sums[nodes], starts), tree.sums[parents]
        limits = np.divide(given, counts, out=np.ones_like(given), where=counts > 0).min(axis=1)
        shares[parents] = np.minimum(shares[parents], limits)
    return shares


def _families(tree: Tree, nodes: slice) -> tuple[Indices, Indices, Indices]:
    """For the nodes at one depth: their parents, where each one's children start, and each node's parent among them."""
    is_first = tree.first_child[tree.parents[nodes]] == np.arange(nodes.start, nodes.stop)
    return tree.parents[nodes][is_first], is_first.nonzero()[0], is_first.cumsum() - 1


def shrunk_probabilities(tree: Tree, row_weight: float, forest: Floats | None, keep: Mask | None) -> Floats:
    """Each node's probabilities, from its own rows and a prior. The nodes in `keep` keep those that they have.

    The prior is the parent's estimate, and is worth one row. With `forest`, the nodes' probabilities on rows that a
    forest labelled, it is worth more. Children's estimates add up to their parent's, so a pruned tree reconciles too.
    """
    own, n_classes, weights = _own_outputs(tree), tree.task.n_classes, tree.weights
    estimates = own.copy() if keep is None else np.where(keep[:, None], tree.outputs, own)
    n_rows = weights / row_weight
    shares = one_row = 1 / (1 + np.maximum(n_rows, 2))
    if forest is not None:
        shares = np.maximum(one_row, np.minimum(_forest_shares(n_rows), _plausible_shares(own, forest, n_rows)))
    shares = np.minimum(shares, _safe_shares(tree.task, own))
    if (shares != one_row).any():
        shares = _affordable_shares(tree, shares)
    if not estimates[0].all():
        estimates[0] += UNIFORM_SHARE * shares[0] * (1 / n_classes - estimates[0])
    for nodes in tree.depth_slices():
        parents, starts, groups = _families(tree, nodes)
        share, priors = shares[nodes, None], estimates[tree.parents[nodes]]
        if forest is not None:
            priors = forest[nodes] + one_row[nodes, None] * (priors - forest[nodes])
        prior_weights, from_rows = weights[nodes] * shares[nodes], (1 - share) * own[nodes]
        # The children's priors must supply whatever of the parent's estimate their own rows do not.
        expected = weights[parents, None] * estimates[parents]
        totals = expected - np.add.reduceat(weights[nodes, None] * from_rows, starts)
        room = np.add.reduceat(prior_weights, starts)[:, None]
        totals = np.maximum(totals, UNIFORM_SHARE * np.minimum(room / n_classes, expected))
        totals *= room / totals.sum(axis=1, keepdims=True)
        pulled = from_rows + share * _reconciled(priors, prior_weights, totals, starts, groups)
        pulled = np.where(weights[nodes, None] > 0, pulled, priors)
        estimates[nodes] = pulled if keep is None else np.where(keep[nodes, None], estimates[nodes], pulled)
    return estimates


def _target_ranges(tree: Tree, rows: Examples) -> tuple[Floats, Floats]:
    """The lowest and the highest target at each node. A node with no rows has no bounds."""
    lowest, highest = np.full((2, len(tree)), np.nan)
    for visitors, nodes, _ in routing.visits(tree, rows.values, leaves_only=False):
        np.fmin.at(lowest, nodes, rows.targets[visitors])
        np.fmax.at(highest, nodes, rows.targets[visitors])
    return lowest, highest


def shrunk_means(tree: Tree, row_weight: float, forest: Floats, rows: Examples) -> Floats:
    """Each node's mean, moved towards its mean on rows that a forest labelled, but not beyond its own rows' range."""
    means, (lowest, highest) = _own_outputs(tree)[:, 0], _target_ranges(tree, rows)
    moves = _forest_shares(tree.weights / row_weight) * (forest[:, 0] - means)
    moves = np.fmin(np.fmax(moves, lowest - means), highest - means)
    # The leaves' moves must cancel out, so those in the direction that has more are scaled down.
    totals = (tree.weights * moves)[tree.is_leaf]
    up, down = totals[totals > 0].sum(), -totals[totals < 0].sum()
    moves *= min(up, down) / np.where(moves > 0, up or 1, down or 1)
    return (means + moves)[:, None]
