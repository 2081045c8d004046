"""`LabelledData` for rows in memory. grow/source.py says what each method is for."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats
from penjing.engines.memory.memory_source import MemorySource
from penjing.options.recipes import Recipe
from penjing.score.folds import Fold, folds, held_out
from penjing.score.metrics import node_losses
from penjing.tables.examples import Examples
from penjing.tasks import Task
from penjing.tree import routing
from penjing.tree.schema import Schema
from penjing.tree.tree import Tree


@dataclass(frozen=True)
class MemoryData:
    """Encoded rows in memory. A filter of these rows is a boolean mask."""

    examples: Examples
    default_holdout: float | None = None
    settings: Mapping[str, str | float] = field(default_factory=dict)

    @property
    def schema(self) -> Schema:
        """The features and the target."""
        return self.examples.schema

    def __len__(self) -> int:
        return len(self.examples)

    def totals(self) -> Floats:
        """The weight of each class, or of all rows."""
        task = self.schema.task
        return np.bincount(task.strata(self.examples.targets), self.examples.weights, task.n_strata).astype(float)

    def hold_out(self, share: float, seed: int) -> Fold:
        """Hold out the same share of every class."""
        held = held_out(self.examples, share, seed)
        return ~held, held

    def folds(self, cv: Any, seed: int) -> list[Fold]:
        """Draw the folds. `cv` is their number, a scikit-learn splitter, or pairs of row indices."""
        return folds(self.examples, cv, seed)

    def take(self, keep: NDArray[np.bool_]) -> "MemoryData":
        """Only the marked rows."""
        return MemoryData(self.examples.take(keep))

    def weighted(self, factors: Floats) -> "MemoryData":
        """The rows with a factor on each class's weights."""
        weights = self.examples.weights * factors[self.examples.targets]
        return MemoryData(replace(self.examples, weights=weights).take(weights > 0))

    def source(self, recipe: Recipe, task: Task, threads: int, held_out: "MemoryData | None") -> MemorySource:
        """Presort the columns. Cross-validated pruning grows several trees, which then share the one sort."""
        held_rows = None if held_out is None else held_out.examples
        return MemorySource(self.examples, recipe, task, threads, held_rows, reusable=recipe.prune == "cv")

    def node_losses(self, tree: Tree) -> tuple[Floats, Floats]:
        """The sum of the rows' losses at each node if it were a leaf, and the sum of their squares."""
        return node_losses(tree, self.examples)

    def predicted(self, tree: Tree, n_jobs: int | None) -> tuple[Examples, NDArray[Any]]:
        """The rows, and the tree's prediction for each."""
        return self.examples, routing.predictions(tree, self.examples.values, n_jobs)

    def in_memory(self) -> Examples:
        """The rows themselves."""
        return self.examples
