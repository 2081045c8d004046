"""Distillation: invent rows between real ones, and have a forest label them, so that a tree has more to learn from."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing import progress
from penjing.grow.choosing import Mask
from penjing.grow.memory import MemorySource
from penjing.grow.recipes import Recipe
from penjing.search.forest import grow_forest, places_in, votes
from penjing.search.plans import Plan
from penjing.tables.examples import Examples
from penjing.tree.loss import Floats, Indices, Objective
from penjing.tree.tree import Tree

REAL_SHARE = 0.1  # Of the weight that the tree learns from.
REACH = 0.1  # How far off a partner may lie, as a share of the rows.
JITTER = 0.3  # The spread of an invented number, as a share of the distance between the partners.
# An invented row's class that is less likely than the first of these which keeps to so many classes a row is given
# that weight, by chance, or none.
LEAST_PROBABILITIES, CLASSES_PER_ROW = (0.15, 0.25, 0.35, 0.5), 2


def _partners(rows: Indices, trees: Sequence[Tree], values: Floats, random: np.random.Generator) -> Indices:
    """For each of some rows, one that a tree puts near it."""
    n_rows, partners = len(values), np.empty_like(rows)
    reach = max(2, int(REACH * n_rows))
    for turn, tree in enumerate(trees):
        order, these = places_in(tree, values, random), rows[turn :: len(trees)]
        steps = random.integers(1, reach + 1, len(these)) * random.choice((-1, 1), len(these))
        places = np.abs(order.argsort()[these] + steps)
        partners[turn :: len(trees)] = order[np.minimum(places, 2 * (n_rows - 1) - places)]
    return partners


def _crossed(first: Floats, second: Floats, numbers: Mask, random: np.random.Generator) -> Floats:
    """Rows that take each value from one of two partners, with their numbers moved a little."""
    values = np.where(random.random(first.shape) < 0.5, first, second)
    with np.errstate(invalid="ignore", over="ignore"):
        moved = values + (second - first) * random.normal(0, JITTER, first.shape)
    return np.where(numbers & np.isfinite(moved), moved, values)


class Teacher:
    """A forest in parts, each grown on some of the rows, and invented rows with each part's labels.

    So the part of one fold can teach a tree that knows nothing of that fold's test rows.
    """

    def __init__(self, real: Examples, parts: Sequence[Mask], recipe: Recipe, plan: Plan, threads: int) -> None:
        self.real, self.parts, self.random = real, parts, np.random.default_rng(recipe.random_state)
        n_classes = len(real.schema.target.levels)
        # A forest grown in full is deaf to class weights, so they are taken off for it and put back on its labels.
        self.factors, weights = np.ones(1), real.weights
        if n_classes:
            counts = np.bincount(real.targets, minlength=n_classes)
            self.factors = np.bincount(real.targets, real.weights, n_classes) / counts.clip(1)
            weights = weights / self.factors[real.targets]
        plain = Recipe(
            algorithm=recipe.algorithm,
            criterion="gini" if n_classes else recipe.criterion,
            categorical_splits="subset",
            missing="learned",
            effort=recipe.effort,
            manner=replace(recipe.manner, round_thresholds=False, one_row=min(1, float(weights.mean()))),
        )
        source = MemorySource(replace(real, weights=weights), plain, Objective(plain.criterion, n_classes), threads)
        n_trees = -(-plan.n_trees // len(parts))
        forests = [grow_forest(source, rows, n_trees, self.random) for rows in progress.each(parts, "part")]

        # Evenly along the weights, so that each row is drawn as often as it counts.
        ends = weights.cumsum()
        drawn = ends.searchsorted((np.arange(plan.n_invented) + 0.5) * ends[-1] / plan.n_invented)
        self.parents = drawn, _partners(drawn, [trees[0] for trees in forests[-10:]], real.values, self.random)
        numbers = np.array([column.kind == "number" for column in real.schema.columns])
        self.values = _crossed(real.values[drawn], real.values[self.parents[1]], numbers, self.random)
        self.votes = [votes(trees, self.values, threads) for trees in forests]

    def lesson(self, part: int | None = None) -> Examples:
        """Real and invented rows, weighing as much as the real ones do: one part's, or with None the whole forest's."""
        if part is None:
            return self._blend(self.real, self.values, np.mean(self.votes, axis=0))
        rows = self.parts[part]
        known = rows[self.parents[0]] & rows[self.parents[1]]
        return self._blend(self.real.take(rows), self.values[known], self.votes[part][known])

    def _blend(self, real: Examples, values: Floats, outputs: Floats) -> Examples:
        if not len(values):
            return real
        targets: NDArray[Any]
        if real.schema.regression:
            targets, weights = outputs[:, 0], np.ones(len(values))
        else:
            # A row for each likely class says how sure the forest is, and so lets costs be weighed.
            fitting = (
                p for p in LEAST_PROBABILITIES if (outputs / p).clip(max=1).sum() <= CLASSES_PER_ROW * len(values)
            )
            least = next(fitting, LEAST_PROBABILITIES[-1])
            rows, targets = np.nonzero(outputs > least * self.random.random(outputs.shape))
            values, weights = values[rows], outputs[rows, targets].clip(least) * self.factors[targets]
        weights *= (1 - REAL_SHARE) * real.weights.sum() / weights.sum()
        return Examples(
            real.schema,
            np.concatenate([real.values, values]),
            np.concatenate([real.targets, targets.astype(real.targets.dtype)]),
            np.concatenate([REAL_SHARE * real.weights, weights]),
        )
