"""The textbook's two questions at a node: should it be split at all, and on which column?"""

import numpy as np
from numpy.typing import NDArray

from penjing.grow.recipes import Recipe
from penjing.grow.source import Candidates, Nodes
from penjing.kernels import choosing
from penjing.kernels.records import TOLERANCE
from penjing.tree.loss import Floats, Indices, Objective
from penjing.tree.schema import Schema

Mask = NDArray[np.bool_]
NO_SCORE = -1.0
# So many levels offer about as much luck as a numeric column's thresholds do.
FREE_LEVELS = 6
UNPAID = 1e-3
# A point of R² is worth less than a point of accuracy, and a regression needs more leaves to earn it.
REGRESSION_SHARE = 0.25
# A tree that will size itself grows on to this part of a leaf's price, so that there are larger sizes to choose.
SPARE_DEPTH = 1 / 4


def least_weight_to_split(recipe: Recipe, lightest_row: float) -> float:
    """A node lighter than one row is never split, which keeps trees with fractional rows small."""
    least = max(recipe.min_samples_split, 2 * recipe.min_samples_leaf, min(1, lightest_row))
    return least * (1 - TOLERANCE) - recipe.manner.slack


def leaf_price(root: Floats, objective: Objective, recipe: Recipe) -> float:
    """The loss that a leaf must save to be worth reading, for a tree with these sums at its root.

    It falls with the square root of the rows, as does the least gain in score that they can show.
    """
    weight = float(objective.weigh(root)[0][0])
    if not objective.n_classes:
        at_stake = REGRESSION_SHARE * objective.risks(root)[0]
    elif objective.costs is None:
        at_stake = weight
    else:
        at_stake = root[0] @ objective.costs.sum(axis=1) / (objective.n_classes - 1)
    return recipe.manner.leaf_price * float(at_stake) / (weight / recipe.manner.one_row) ** 0.5


def least_risk_to_split(root: Floats, objective: Objective, recipe: Recipe) -> float:
    """A node that loses no more than the price of a leaf would be pruned back to one."""
    if recipe.cp is not None:
        return recipe.cp * float(objective.risks(root)[0])
    return SPARE_DEPTH * leaf_price(root, objective, recipe) if recipe.prune == "cv" else 0


def ties_at(nodes: Nodes, recipe: Recipe) -> Floats:
    """Per node, how close two scores must be to tie."""
    return np.maximum(TOLERANCE * nodes.impurity, recipe.manner.slack)


def averaged_columns(schema: Schema, weight: float, recipe: Recipe) -> Mask:
    """The columns whose gains make up the average."""
    many = recipe.manner.many_valued_share * weight * (1 - TOLERANCE) or np.inf
    few_valued = np.array([len(column.levels) < many for column in schema.columns])
    return few_valued if few_valued.any() else ~few_valued


def average_gains(candidates: Candidates, averaged: Mask) -> Floats:
    """Per node, the mean gain of the columns that can split it; NaN if there are none."""
    counted = (candidates.gain >= 0) & averaged
    with np.errstate(invalid="ignore"):
        return candidates.gain.sum(axis=1, where=counted) / counted.sum(axis=1)


def gain_ratios(candidates: Candidates, averaged: Mask, slack: Floats) -> tuple[Floats, Mask]:
    """Each candidate's gain ratio, and whether its gain reaches the node's average.

    Gain alone favours columns with many levels, and the ratio alone favours those with few.
    """
    gain = candidates.gain
    usable = gain >= 0
    average = average_gains(candidates, averaged)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.where(candidates.intrinsic_value > 0, gain / candidates.intrinsic_value, 0)
    return np.where(usable, ratio, NO_SCORE), usable & (gain >= (average - slack)[:, None])


def rank(scores: Floats, ties: Floats, places: int) -> Indices:
    """Per node, the best columns in order, padded with -1. The earliest keeps a tie."""
    ranking = np.empty((len(scores), places), np.intp)
    choosing.rank(scores, ties, ranking)
    return ranking


def spare_levels(schema: Schema, recipe: Recipe) -> Floats:
    """For each column whose levels may be grouped in any way, a row's weight for each level that it pays for."""
    if not recipe.manner.charge_levels or recipe.categorical_splits != "subset":
        return np.zeros(len(schema.columns))
    levels = np.array([0 if column.ordered else len(column.levels) for column in schema.columns])
    return (levels - FREE_LEVELS).clip(0) * float(recipe.manner.one_row)


def chance_shares(nodes: Nodes, spare: Floats) -> Floats:
    """Nodes by columns: about what share of a node's impurity a grouping removes even if the levels say nothing."""
    return (spare / nodes.weight[:, None]).clip(max=1)


def choose(
    candidates: Candidates, ties: Floats, averaged: Mask, recipe: Recipe, places: int, charges: Floats | None = None
) -> tuple[Indices, Indices]:
    """The nodes that have a split worth making, and every node's ranking of the columns."""
    every = np.arange(len(ties))
    if recipe.criterion == "gain_ratio":
        scores, eligible = gain_ratios(candidates, averaged, np.maximum(ties, recipe.manner.average_slack))
        # Those below the average are still ranked, as rivals, behind all that reach it.
        head_start = 1 + scores.max(axis=1, keepdims=True)
        ranking = rank(scores + eligible * head_start, ties, places)
        worth = eligible[every, ranking[:, 0]]
    else:
        scores = candidates.gain
        if charges is not None:
            # A column that cannot pay comes last, and is still better than no split.
            scores = np.where(scores > 0, np.maximum(scores - charges, scores * UNPAID), scores)
        ranking = rank(scores, ties, places)
        worth = ranking[:, 0] >= 0
    if recipe.min_gain:
        worth &= candidates.gain[every, ranking[:, 0]] >= recipe.min_gain - ties
    if recipe.manner.needs_gain:
        worth &= scores[every, ranking[:, 0]] > ties
    return worth.nonzero()[0], ranking
