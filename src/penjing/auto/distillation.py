"""Distillation: make synthetic rows near real ones and have a forest label them, so a tree has more to learn from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from penjing import progress
from penjing.arrays import Floats, Indices, Mask
from penjing.auto.budget import Budget
from penjing.auto.forest import grow_forest, leaf_order, mean_outputs
from penjing.auto.shrinkage import row_weight_of
from penjing.auto.task_tuning import tuning_for
from penjing.engines.memory.memory_source import MemorySource
from penjing.messages import tr
from penjing.options.recipes import Recipe
from penjing.tables.examples import Examples
from penjing.tasks.base import PROBABILITY_METRICS
from penjing.tree.tree import Tree

REAL_SHARE = 0.1  # The real rows' share of the weight that the tree learns from.
PARTNER_RANGE = 0.1  # How far apart two partners may be in a tree's leaf order, as a share of the rows.
PARTNER_TREES = 10  # The most trees whose leaf orders are used.
JITTER = 0.3  # The standard deviation of a synthetic number, as a share of the distance between the partners.
# The trees that measure the table's noise, the most rows that they use, and the share of those that tests them.
PILOT_TREES, PILOT_ROWS, PILOT_SHARE = 4, 1000, 0.25
# The rows in a leaf of the forest if those trees explain nothing, unless that leaves room for too few leaves.
MAX_FOREST_LEAF, MIN_FOREST_LEAVES = 8, 40


def _partners(rows: Indices, trees: Sequence[Tree], values: Floats, random: np.random.Generator) -> Indices:
    """For each of some rows, a row that one of the trees puts near it."""
    n_rows, partners = len(values), np.empty_like(rows)
    max_step = max(2, int(PARTNER_RANGE * n_rows))
    for turn, tree in enumerate(trees):
        order, these = leaf_order(tree, values, random), rows[turn :: len(trees)]
        steps = random.integers(1, max_step + 1, len(these)) * random.choice((-1, 1), len(these))
        # A step past either end is reflected back.
        positions = np.abs(order.argsort()[these] + steps)
        partners[turn :: len(trees)] = order[np.minimum(positions, 2 * (n_rows - 1) - positions)]
    return partners


def _crossover(first: Floats, second: Floats, is_number: Mask, random: np.random.Generator) -> Floats:
    """Rows that take each value from one of two partners, with noise added to the numbers."""
    values = np.where(random.random(first.shape) < 0.5, first, second)
    with np.errstate(invalid="ignore", over="ignore"):
        moved = values + (second - first) * random.normal(0, JITTER, first.shape)
    return np.where(is_number & np.isfinite(moved), moved, values)


def _snap_to_observed(values: Floats, observed: Floats) -> None:
    """Move each of a column's synthetic values to the nearest one that a real row has, in place.

    A 0.3 in a column of 0 and 1 would allow splits that no real row supports, and change sides when they are rounded.
    """
    distinct, is_finite = np.unique(observed[np.isfinite(observed)]), np.isfinite(values)
    values[is_finite] = distinct[(distinct[:-1] / 2 + distinct[1:] / 2).searchsorted(values[is_finite])]


def _forest_source(rows: Examples, recipe: Recipe, threads: int, min_leaf: int = 0) -> MemorySource:
    """A source for the forest's trees, which ignore the user's limits and costs."""
    unlimited = Recipe(
        algorithm=recipe.algorithm,
        criterion=rows.schema.task.criterion,
        categorical_splits="subset",
        missing="learned",
        min_samples_leaf=min_leaf,
        search=replace(recipe.search, thresholds="midpoint"),
        selection=recipe.selection,
        row_weight=row_weight_of(float(rows.weights.sum()), len(rows)),
    )
    return MemorySource(rows, unlimited, rows.schema.task, threads, reusable=True)


def _min_leaf(rows: Examples, source: MemorySource, random: np.random.Generator) -> int:
    """The leaf size at which a forest gives good probabilities, judged by how well a few fully grown trees do.

    Where the classes overlap, pure leaves give noisy probabilities. Where they do not, larger leaves blur the boundary.
    """
    order, n_rows = random.permutation(len(rows)), min(len(rows), PILOT_ROWS)
    held = order < PILOT_SHARE * n_rows
    trees, test = grow_forest(source, ~held & (order < n_rows), PILOT_TREES, random), rows.at(held)
    actual = np.eye(source.task.n_classes)[test.targets]
    error = np.square(mean_outputs(trees, test.values, source.threads) - actual).sum()
    unexplained = min(1, error / (np.square(trees[0].outputs[0] - actual).sum() or 1))
    return int(min(MAX_FOREST_LEAF * unexplained**2, len(rows) / MIN_FOREST_LEAVES))


class Teacher:
    """Synthetic rows, labelled by a forest that is grown in parts, each on some of the real rows.

    The part that was grown on one fold's training rows can then teach a tree that never sees that fold's test rows.
    """

    def __init__(self, real: Examples, parts: Sequence[Mask], recipe: Recipe, budget: Budget, threads: int) -> None:
        self.real, self.parts, self.random = real, parts, np.random.default_rng(recipe.random_state)
        self.task = real.schema.task
        weights = real.weights / tuning_for(self.task).stratum_factors(real)[self.task.strata(real.targets)]
        unweighted = replace(real, weights=weights)
        source = _forest_source(unweighted, recipe, threads)
        if recipe.scoring in PROBABILITY_METRICS and (min_leaf := _min_leaf(unweighted, source, self.random)) > 1:
            source = _forest_source(unweighted, recipe, threads, min_leaf)
        n_trees = -(-budget.n_trees // len(parts))
        forests = [grow_forest(source, rows, n_trees, self.random) for rows in progress.each(parts, tr("part"))]

        # Systematic sampling along the weights draws each row as often as it counts.
        ends = weights.cumsum()
        drawn = ends.searchsorted((np.arange(budget.n_synthetic) + 0.5) * ends[-1] / budget.n_synthetic)
        partners = _partners(drawn, [trees[0] for trees in forests[-PARTNER_TREES:]], real.values, self.random)
        is_number = np.array([column.kind == "number" for column in real.schema.columns])
        self.parents = drawn, partners
        self.values = _crossover(real.values[drawn], real.values[partners], is_number, self.random)
        for column in np.flatnonzero(is_number).tolist():
            _snap_to_observed(self.values[:, column], real.values[:, column])
        self.outputs = [mean_outputs(trees, self.values, threads) for trees in forests]

    def training_set(self, part: int | None = None) -> Examples:
        """Real and synthetic rows with the total weight of the real ones, from one part or from the whole forest."""
        if part is None:
            return self._combined(self.real, self.values, np.mean(self.outputs, axis=0))
        rows = self.parts[part]
        from_part = rows[self.parents[0]] & rows[self.parents[1]]
        return self._combined(self.real.take(rows), self.values[from_part], self.outputs[part][from_part])

    def _combined(self, real: Examples, values: Floats, outputs: Floats) -> Examples:
        if not len(values):
            return real
        rows, targets, weights = tuning_for(self.task).soft_targets(outputs, self.random)
        # A forest is biased towards the rarer classes, so each class's labels are rescaled to its real weight.
        strata, n_strata = self.task.strata(targets), self.task.n_strata
        real_totals = np.bincount(self.task.strata(real.targets), real.weights, n_strata)
        weights *= (1 - REAL_SHARE) * real_totals[strata] / np.bincount(strata, weights, n_strata)[strata]
        return Examples(
            real.schema,
            np.concatenate([real.values, values[rows]]),
            np.concatenate([REAL_SHARE * real.weights, weights]),
            targets=np.concatenate([real.targets, targets.astype(real.targets.dtype)]),
        )
