"""The sample for rows in memory. grow/source.py says what each method is for."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.grow.memory import MemorySource
from penjing.grow.recipes import Recipe
from penjing.grow.source import Sample
from penjing.score.folds import Fold, folds, held_out
from penjing.score.metrics import node_losses
from penjing.tables.examples import Examples
from penjing.tree import routing
from penjing.tree.loss import Floats, Objective
from penjing.tree.schema import Schema
from penjing.tree.tree import Tree


@dataclass(frozen=True)
class MemorySample:
    """Examples, whose parts are masks."""

    examples: Examples
    sizing_share: float | None = None
    settings: Mapping[str, str | float] = field(default_factory=dict)

    @property
    def schema(self) -> Schema:
        """The columns."""
        return self.examples.schema

    def __len__(self) -> int:
        return len(self.examples)

    def totals(self) -> Floats:
        """The weight of each class, or of all rows."""
        if self.schema.regression:
            return self.examples.weights.sum(keepdims=True)
        return np.bincount(self.examples.targets, self.examples.weights, len(self.schema.target.levels)).astype(float)

    def hold_out(self, share: float, seed: int) -> Fold:
        """Hold out the same share of every class."""
        held = held_out(self.examples, share, seed)
        return ~held, held

    def folds(self, cv: Any, seed: int) -> list[Fold]:
        """The folds of a number, a splitter or index pairs."""
        return folds(self.examples, cv, seed)

    def take(self, keep: NDArray[np.bool_]) -> "MemorySample":
        """Only the marked rows."""
        return MemorySample(self.examples.take(keep))

    def weighted(self, factors: Floats) -> "MemorySample":
        """The rows with a factor on each class's weights."""
        weights = self.examples.weights * factors[self.examples.targets]
        return MemorySample(replace(self.examples, weights=weights).take(weights > 0))

    def source(
        self, recipe: Recipe, objective: Objective, threads: int, held_out: "MemorySample | None"
    ) -> MemorySource:
        """Sort the rows."""
        return MemorySource(self.examples, recipe, objective, threads, None if held_out is None else held_out.examples)

    def node_losses(self, tree: Tree) -> tuple[Floats, Floats]:
        """Each node's losses, and their squares."""
        return node_losses(tree, self.examples)

    def answered(self, tree: Tree, n_jobs: int | None) -> tuple[Examples, NDArray[Any]]:
        """The rows, and the tree's answer to each."""
        return self.examples, routing.answers(tree, self.examples.values, n_jobs)

    def in_memory(self) -> Examples:
        """The rows."""
        return self.examples


def as_sample(rows: Sample | Examples) -> Sample:
    """Examples as a sample. A sample stays as it is."""
    return MemorySample(rows) if isinstance(rows, Examples) else rows
