"""The parts of the analyses that differ between tasks."""

from abc import ABC, abstractmethod
from statistics import NormalDist
from typing import Any, ClassVar, NamedTuple

import numpy as np

from penjing.arrays import Floats
from penjing.score.intervals import wilson_interval
from penjing.tables.examples import Examples
from penjing.tasks import Task
from penjing.tasks.poisson import EVENTS, EXPOSURE, deviance
from penjing.tasks.regression import MEAN, SQUARES
from penjing.tree.routing import leaf_visits
from penjing.tree.tree import Tree

CONFIDENCE = 0.95


class Estimates(NamedTuple):
    """For each of some leaves, the event's rate or the target's mean, and its confidence interval. NaN is unknown."""

    value: Floats
    low: Floats
    high: Floats


class TaskAnalysis(ABC):
    """What the analyses need to know of one task."""

    # Whether adding two nodes' sums gives the sums of all their rows, so that sibling leaves can be pooled.
    has_additive_sums: ClassVar[bool]
    # Whether the target has a median and other quantiles.
    has_quantiles: ClassVar[bool]

    @abstractmethod
    def leaf_sums(self, tree: Tree, examples: Examples, weights: Floats) -> Floats:
        """The task's sums of some rows at each leaf, given the weight of them that reaches each."""

    @abstractmethod
    def estimates(self, task: Task, sums: Floats, rows: Floats, sample_sizes: Floats) -> Estimates:
        """The estimates for leaves that have these sums, of so many rows, which are worth so many independent ones."""

    @abstractmethod
    def explained_output(self, prediction: Any) -> int:
        """The column of the outputs that an explanation follows, for a row with this encoded prediction."""

    @abstractmethod
    def probability(self, output: float) -> float | None:
        """That output if it is a probability, and otherwise None."""


class _ClassificationAnalysis(TaskAnalysis):
    has_additive_sums = True
    has_quantiles = False

    def leaf_sums(self, tree: Tree, examples: Examples, weights: Floats) -> Floats:
        n_classes = examples.schema.task.n_classes
        sums = np.zeros(len(tree) * n_classes)
        for rows, leaves, shares in leaf_visits(tree, examples.values):
            np.add.at(sums, leaves * n_classes + examples.targets[rows], shares * examples.weights[rows])
        return sums.reshape(-1, n_classes)

    def estimates(self, task: Task, sums: Floats, rows: Floats, sample_sizes: Floats) -> Estimates:
        with np.errstate(divide="ignore", invalid="ignore"):
            rates = sums[:, task.event] / sums.sum(axis=1)
            return Estimates(rates, *wilson_interval(rates, sample_sizes, NormalDist().inv_cdf((1 + CONFIDENCE) / 2)))

    def explained_output(self, prediction: Any) -> int:
        return int(prediction)

    def probability(self, output: float) -> float:
        return output


class _RegressionAnalysis(TaskAnalysis):
    has_additive_sums = False
    has_quantiles = True

    def leaf_sums(self, tree: Tree, examples: Examples, weights: Floats) -> Floats:
        def total_about(centres: Floats, power: int) -> Floats:
            totals = np.zeros(len(tree))
            for rows, leaves, shares in leaf_visits(tree, examples.values):
                terms = shares * examples.weights[rows] * (examples.targets[rows] - centres[leaves]) ** power
                totals += np.bincount(leaves, terms, len(tree))
            return totals

        means = tree.predictions + total_about(tree.predictions, 1) / np.where(weights > 0, weights, 1)
        return np.stack([weights, means, total_about(means, 2)], axis=1)

    def estimates(self, task: Task, sums: Floats, rows: Floats, sample_sizes: Floats) -> Estimates:
        from scipy.special import stdtrit

        means = np.where(rows > 0, sums[:, MEAN], np.nan)
        freedom = np.where(sample_sizes >= 2, sample_sizes - 1, np.nan)
        margins = stdtrit(freedom, (1 + CONFIDENCE) / 2) * np.sqrt(sums[:, SQUARES] / (rows * freedom))
        return Estimates(means, means - margins, means + margins)

    def explained_output(self, prediction: Any) -> int:
        return 0

    def probability(self, output: float) -> None:
        return None


class _PoissonAnalysis(_RegressionAnalysis):
    has_quantiles = False

    def leaf_sums(self, tree: Tree, examples: Examples, weights: Floats) -> Floats:
        (events, exposures), totals = examples.targets.T, np.zeros((3, len(tree)))
        for rows, leaves, shares in leaf_visits(tree, examples.values):
            losses = tree.task.row_loss(examples.targets[rows], tree.answers, leaves)
            for total, amounts in zip(totals, (events[rows], losses, exposures[rows]), strict=True):
                total += np.bincount(leaves, shares * examples.weights[rows] * amounts, len(tree))
        # The deviance from a leaf's own rate is that from its prediction, less that of its events as a whole.
        totals[1] = (totals[1] - deviance(totals[0], totals[2] * tree.predictions)).clip(0)
        return np.column_stack([weights, *totals])

    def estimates(self, task: Task, sums: Floats, rows: Floats, sample_sizes: Floats) -> Estimates:
        from scipy.special import gammaincinv

        # Garwood's exact interval, for the events and exposure of the independent rows that the weights are worth.
        with np.errstate(divide="ignore", invalid="ignore"):
            events, exposure = (sums[:, part] * (sample_sizes / rows) for part in (EVENTS, EXPOSURE))
            low = np.where(events > 0, gammaincinv(events, (1 - CONFIDENCE) / 2), 0)
            return Estimates(
                events / exposure, low / exposure, gammaincinv(events + 1, (1 + CONFIDENCE) / 2) / exposure
            )


_ANALYSES = {
    "classification": _ClassificationAnalysis(),
    "regression": _RegressionAnalysis(),
    "poisson": _PoissonAnalysis(),
}


def task_analysis(task: Task) -> TaskAnalysis:
    """The analyses' view of a task."""
    return _ANALYSES[task.kind]
