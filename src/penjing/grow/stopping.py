"""The stopping rules, which say when a node stays a leaf."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from penjing.arrays import Floats, Mask
from penjing.grow.source import NodeStats
from penjing.kernels.records import TOLERANCE
from penjing.options.recipes import Recipe
from penjing.tasks import Task
from penjing.tree.split_scores import tie_tolerances
from penjing.tree.trace import StopReason
from penjing.tree.tree import Tree

# A tree that cross-validation will size grows until a leaf saves only this share of its price, so that there are
# larger trees to choose from.
OVERGROWTH = 1 / 4


def _needed_weight(limit: float, recipe: Recipe) -> float:
    """The least weight that meets a size limit, allowing for rounding as the kernels' `min_branch_weight` does."""
    return limit * (1 - TOLERANCE) - recipe.slack


def min_branch_weight(recipe: Recipe) -> float:
    """The least weight of a branch that has any rows."""
    return _needed_weight(recipe.min_samples_leaf, recipe)


def min_weight_to_split(recipe: Recipe, lightest_row: float) -> float:
    """The least weight of a node that may be split. One lighter than a row never is, to keep fractional trees small."""
    return _needed_weight(max(recipe.min_samples_split, 2 * recipe.min_samples_leaf, min(1, lightest_row)), recipe)


def below_min_gain(recipe: Recipe, gains: Floats, ties: Floats) -> Mask:
    """Which gains fall short of `min_gain` by more than a tie."""
    return gains < recipe.min_gain - ties


def leaf_price(root: Floats, task: Task, recipe: Recipe) -> float:
    """The loss that a leaf must save to be worth reading, in a tree with these sums at its root.

    As a share of the score it falls with the square root of the rows, like the standard error of that score.
    """
    n_rows = float(task.weight_and_impurity(root)[0][0]) / recipe.row_weight
    return recipe.leaf_penalty * task.loss_scale(root) / n_rows**0.5


@dataclass(frozen=True)
class StoppingRules:
    """The rules that close a node before its splits are searched.

    A node whose risk is at most `min_risk` cannot save the price of a leaf, so pruning would undo any split of it.
    """

    task: Task
    max_depth: int | None
    min_weight: float
    min_risk: float

    @staticmethod
    def of(recipe: Recipe, task: Task, root: Floats, lightest_row: float) -> "StoppingRules":
        """A recipe's rules for a tree with these sums at its root."""
        min_risk = 0.0
        if recipe.cp is not None:
            min_risk = recipe.cp * float(task.risks(root)[0])
        elif recipe.prune == "cv":
            min_risk = OVERGROWTH * leaf_price(root, task, recipe)
        return StoppingRules(task, recipe.max_depth, min_weight_to_split(recipe, lightest_row), min_risk)

    def checks(self, nodes: NodeStats, depth: int | np.ndarray) -> Iterator[tuple[StopReason, Mask | bool]]:
        """Each rule, with the nodes that it closes."""
        yield "pure", nodes.impurity <= 0
        if self.max_depth is not None:
            yield "max_depth", depth == self.max_depth
        yield "light", nodes.weight < self.min_weight
        if self.min_risk:
            yield "cp", self.task.risks(nodes.sums) <= self.min_risk

    def closed(self, nodes: NodeStats, depth: int) -> Mask:
        """The nodes that any rule closes."""
        closed = np.zeros(len(nodes.weight), bool)
        for _, by_rule in self.checks(nodes, depth):
            closed |= by_rule
        return closed


def violations(tree: Tree, recipe: Recipe) -> Mask:
    """The splits of pure nodes, and those that break the limits on size or gain, in a tree counted on other rows."""
    weights, effective = tree.weights, tree.task.effective_weight(tree.sums)
    light_branch = tree.sum_over_children((weights > 0) & (weights < min_branch_weight(recipe)))
    gains = np.divide(tree.impurity_decreases, effective, out=np.full(len(tree), np.inf), where=effective > 0)
    weak = below_min_gain(recipe, gains, tie_tolerances(tree.task, tree.impurities))
    light = (light_branch > 0) | (weights < min_weight_to_split(recipe, 0))
    return ~tree.is_leaf & ((tree.impurities <= 0) | light | weak)
