"""The settings of `auto` that depend on the task."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats, Indices
from penjing.tables.examples import Examples
from penjing.tasks import Task

# A synthetic row's unlikely classes are kept at random, with the weight of a cut-off. The lowest of these cut-offs
# that gives at most CLASSES_PER_ROW classes per row on average is used.
PROBABILITY_CUTOFFS = (0.15, 0.25, 0.35, 0.5)
CLASSES_PER_ROW = 2


class TaskTuning(ABC):
    """How `auto` penalises leaves, and how it turns a forest's outputs into training rows."""

    leaf_penalty: float  # The `leaf_penalty` of the recipe.
    column_share: float  # The share of the columns that the forest draws at each node.
    rows_per_synthetic_row: int  # About how many training rows `soft_targets` makes of each synthetic row.
    shrinks_distilled: bool  # Whether estimates from the forest's outputs need shrinkage too.

    @abstractmethod
    def stratum_factors(self, real: Examples) -> Floats:
        """For each stratum, the factor that is taken off its weights for the forest, and put back on the labels."""

    @abstractmethod
    def soft_targets(self, outputs: Floats, random: np.random.Generator) -> tuple[Indices, NDArray[Any], Floats]:
        """Training rows that stand for the forest's outputs: each one's synthetic row, target and weight."""


class _ClassificationTuning(TaskTuning):
    leaf_penalty = 0.015
    column_share = 1 / 3
    rows_per_synthetic_row = CLASSES_PER_ROW
    shrinks_distilled = True

    def stratum_factors(self, real: Examples) -> Floats:
        # Fully grown trees have pure leaves, so class weights would barely affect the forest.
        n_classes = real.schema.task.n_classes
        counts = np.bincount(real.targets, minlength=n_classes)
        return np.bincount(real.targets, real.weights, n_classes) / counts.clip(1)

    def soft_targets(self, outputs: Floats, random: np.random.Generator) -> tuple[Indices, NDArray[Any], Floats]:
        # One row for each likely class keeps the forest's probabilities, which costs need.
        affordable = (
            p for p in PROBABILITY_CUTOFFS if (outputs / p).clip(max=1).sum() <= CLASSES_PER_ROW * len(outputs)
        )
        cutoff = next(affordable, PROBABILITY_CUTOFFS[-1])
        rows, classes = np.nonzero(outputs > cutoff * random.random(outputs.shape))
        return rows, classes, outputs[rows, classes].clip(cutoff)


class _RegressionTuning(TaskTuning):
    # A point of R² is worth less than a point of accuracy, and takes more leaves to earn.
    leaf_penalty = _ClassificationTuning.leaf_penalty / 4
    column_share = 0.7
    rows_per_synthetic_row = 1
    shrinks_distilled = False  # The forest's means are smooth already.

    def stratum_factors(self, real: Examples) -> Floats:
        return np.ones(1)

    def soft_targets(self, outputs: Floats, random: np.random.Generator) -> tuple[Indices, NDArray[Any], Floats]:
        return np.arange(len(outputs)), outputs[:, 0], np.ones(len(outputs))


_TUNINGS = {"classification": _ClassificationTuning(), "regression": _RegressionTuning()}


def tuning_for(task: Task) -> TaskTuning:
    """The settings for a task."""
    return _TUNINGS[task.name]
