"""The queries that depend on the task, and how their results are read.

The rows that these methods take have their node as `n`, or the tree's prediction for them as `a`.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from penjing.arrays import Floats, Indices
from penjing.engines.sql.backend import Array, Backend, double_literal
from penjing.engines.sql.weighted_rows import WeightedRows
from penjing.export.sql_query import SqlExpressions
from penjing.kernels import Slots
from penjing.score.metrics import baseline_answers, scores_with_baseline
from penjing.tables.examples import Examples
from penjing.tasks import Answers, Scores, Task
from penjing.tasks.regression import MEAN, SQUARES, WEIGHT, NumberScores
from penjing.tree.tree import Tree

_NO_INTEGERS = np.empty(0, np.int32)


@dataclass(frozen=True)
class TaskSql(ABC):
    """How one task's targets are stored, summed and scored inside an engine."""

    # The condition that a row's target is not missing.
    has_target: ClassVar[str]
    # Whether targets are summed as residuals from a centre.
    centred: ClassVar[bool]
    # Whether a node's sums are just its weight per label. Its histograms then give its children's sums, and siblings'
    # histograms add up to their parent's.
    sums_are_counts: ClassVar[bool]
    # The columns that a histogram is grouped by, besides the code. The node comes first.
    histogram_keys: ClassVar[tuple[str, ...]]

    task: Task

    # Storing targets.

    @abstractmethod
    def stored_target(self, backend: Backend) -> str:
        """The SQL for the column `y` of a binned table, in the narrowest type that holds it."""

    @abstractmethod
    def centres(self, sums: Floats) -> Floats:
        """The centre of each node with these sums. It is 0 if targets are not centred."""

    # Summing nodes.

    @abstractmethod
    def node_sums(self, rows: WeightedRows, centres: Floats) -> Floats:
        """The task's sums for each node. There is one centre per node, from which its rows' residuals were taken."""

    @abstractmethod
    def stratum_weights(self, sums: Floats) -> Floats:
        """The weight of each of the task's strata, from one node's sums."""

    @abstractmethod
    def node_losses(self, rows: WeightedRows, answers: Answers) -> tuple[Indices, Floats, Floats]:
        """For some groups of rows: their node, their total loss, and the total of their squared losses.

        Node n gives the nth of the answers, and its prediction is also its centre.
        """

    # Histograms.

    @property
    @abstractmethod
    def sums_per_bin(self) -> int:
        """The most sums that a histogram holds for one node and code."""

    @abstractmethod
    def histogram_terms(self, rows: WeightedRows) -> list[str]:
        """The SQL for the terms that a histogram sums."""

    @abstractmethod
    def histogram_slots(self, columns: Sequence[Array], spans: Indices) -> Slots:
        """Make one slot of each group of a histogram. `columns` has its keys after the node, and then its sums."""

    @abstractmethod
    def slot_targets(self, slots: Slots, span: slice, node_sums: Floats) -> Array:
        """For each of one node's slots, a target that stands for those of its rows."""

    # Scoring.

    @abstractmethod
    def scoring_columns(self, expressions: SqlExpressions) -> list[str]:
        """The SQL for the columns that `scores` needs besides the prediction."""

    @abstractmethod
    def proxy_answers(self, rows: WeightedRows, n_scoring_columns: int) -> tuple[Examples, Answers]:
        """A few proxy rows and their answers, which have the same scores as all the rows, except for the MAE."""

    @abstractmethod
    def scores(self, rows: WeightedRows, tree: Tree) -> tuple[Scores, Scores]:
        """Every metric for a tree, and for its baseline."""

    def _proxy_examples(self, rows: WeightedRows, targets: Array, weights: Array) -> Examples:
        no_features = np.empty((len(targets), 0))
        return Examples(rows.schema, no_features, weights.astype(float), targets=targets.astype(self.task.target_dtype))


class _ClassificationSql(TaskSql):
    has_target = "y >= 0"
    centred = False
    sums_are_counts = True
    histogram_keys = ("n", "y")

    def stored_target(self, backend: Backend) -> str:
        return f"CAST(y AS {backend.code_type(self.task.n_classes)}) AS y"

    def centres(self, sums: Floats) -> Floats:
        return np.zeros(len(sums))

    def _class_weights(self, rows: WeightedRows) -> tuple[Indices, Indices, Floats]:
        nodes, classes, weights = rows.aggregate(f"n, y, {rows.total()}", by="n, y")
        return nodes, classes.astype(np.intp), weights

    def node_sums(self, rows: WeightedRows, centres: Floats) -> Floats:
        nodes, classes, weights = self._class_weights(rows)
        sums = np.zeros((len(centres), self.task.n_sums))
        sums[nodes, classes] = weights
        return sums

    def stratum_weights(self, sums: Floats) -> Floats:
        return sums

    def node_losses(self, rows: WeightedRows, answers: Answers) -> tuple[Indices, Floats, Floats]:
        nodes, classes, weights = self._class_weights(rows)
        loss = self.task.row_loss(classes, answers, nodes)
        return nodes, weights * loss, weights * loss**2

    @property
    def sums_per_bin(self) -> int:
        return self.task.n_classes

    def histogram_terms(self, rows: WeightedRows) -> list[str]:
        return [rows.term()]

    def histogram_slots(self, columns: Sequence[Array], spans: Indices) -> Slots:
        classes, weights = columns
        return Slots(_NO_INTEGERS, weights.astype(float), classes.astype(np.int32), np.empty(0), spans)

    def slot_targets(self, slots: Slots, span: slice, node_sums: Floats) -> Array:
        return slots.labels[span]

    def scoring_columns(self, expressions: SqlExpressions) -> list[str]:
        return [f"{probability} AS q{k}" for k, probability in enumerate(expressions.probabilities)]

    def proxy_answers(self, rows: WeightedRows, n_scoring_columns: int) -> tuple[Examples, Answers]:
        # There is one proxy row for each distinct class, prediction and list of probabilities.
        keys = ", ".join(["y", "a", *(f"q{k}" for k in range(n_scoring_columns))])
        weights, classes, predictions, *outputs = rows.aggregate(f"{rows.total()}, {keys}", by=keys)
        answers = Answers(predictions.astype(np.intp), np.array(outputs, float).reshape(-1, len(classes)).T)
        return self._proxy_examples(rows, classes, weights), answers

    def scores(self, rows: WeightedRows, tree: Tree) -> tuple[Scores, Scores]:
        return scores_with_baseline(tree, *self.proxy_answers(rows, tree.task.n_classes))


class _RegressionSql(TaskSql):
    has_target = "y IS NOT NULL"
    centred = True
    sums_are_counts = False
    histogram_keys = ("n",)

    def stored_target(self, backend: Backend) -> str:
        return "y"

    def centres(self, sums: Floats) -> Floats:
        return sums[:, MEAN]

    def node_sums(self, rows: WeightedRows, centres: Floats) -> Floats:
        columns = f"n, {rows.total()}, {rows.total('d')}, {rows.total('d * d')}, min(y), max(y)"
        nodes, weights, residuals, squares, lowest, highest = rows.aggregate(columns, by="n")
        shifts = residuals / weights
        sums = np.zeros((len(centres), self.task.n_sums))
        sums[nodes, WEIGHT] = weights
        # The extremes make the sums of a node with equal targets exact, so that it is seen to be pure.
        sums[nodes, MEAN] = (centres[nodes] + shifts).clip(lowest, highest)
        sums[nodes, SQUARES] = np.where(lowest < highest, (squares - residuals * shifts).clip(0), 0)
        return sums

    def stratum_weights(self, sums: Floats) -> Floats:
        return sums[[WEIGHT]]

    def node_losses(self, rows: WeightedRows, answers: Answers) -> tuple[Indices, Floats, Floats]:
        nodes, losses, squares = rows.aggregate(f"n, {rows.total('d * d')}, {rows.total('pow(d, 4)')}", by="n")
        return nodes, losses, squares

    @property
    def sums_per_bin(self) -> int:
        return 2

    def histogram_terms(self, rows: WeightedRows) -> list[str]:
        return [rows.term(), rows.term("d")]

    def histogram_slots(self, columns: Sequence[Array], spans: Indices) -> Slots:
        weights, residuals = columns
        return Slots(_NO_INTEGERS, weights.astype(float), _NO_INTEGERS, residuals.astype(float), spans)

    def slot_targets(self, slots: Slots, span: slice, node_sums: Floats) -> Array:
        return node_sums[MEAN] + slots.residuals[span] / slots.weights[span]

    def scoring_columns(self, expressions: SqlExpressions) -> list[str]:
        return []

    def proxy_answers(self, rows: WeightedRows, n_scoring_columns: int) -> tuple[Examples, Answers]:
        columns = f"a, {rows.total()}, {rows.total('(y - a)')}, {rows.total('pow(y - a, 2)')}, min(y), max(y)"
        predictions, weights, errors, squares, lowest, highest = rows.aggregate(columns, by="a")
        # Two rows, one standard deviation either side of a group's mean, have the group's weight, mean and variance.
        means = (predictions + errors / weights).clip(lowest, highest)
        variances = (squares / weights - (errors / weights) ** 2).clip(0)
        deviations = np.where(lowest < highest, np.sqrt(variances), 0)
        targets = np.append(means - deviations, means + deviations)
        answers = Answers(np.tile(predictions, 2), np.tile(predictions, 2)[:, None])
        return self._proxy_examples(rows, targets, np.tile(weights / 2, 2)), answers

    def scores(self, rows: WeightedRows, tree: Tree) -> tuple[Scores, Scores]:
        examples, answers = self.proxy_answers(rows, 0)
        baseline = baseline_answers(tree, len(examples))
        # The proxy rows do not have the absolute error of the real ones, so that is summed in the engine.
        columns = f"{rows.total('abs(y - a)')}, {rows.total(f'abs(y - {double_literal(baseline.predictions[0])})')}"
        ((tree_error, baseline_error),) = rows.backend.fetch_rows(rows.query.select(columns))

        def scores_of(answers: Answers, absolute_error: float) -> NumberScores:
            scores = self.task.scores(examples.targets, examples.weights, answers)
            assert isinstance(scores, NumberScores)
            return replace(scores, mae=absolute_error / scores.rows)

        return scores_of(answers, tree_error), scores_of(baseline, baseline_error)


_TASK_SQL: dict[str, type[TaskSql]] = {"classification": _ClassificationSql, "regression": _RegressionSql}


def sql_for(task: Task) -> TaskSql:
    """The queries for a task."""
    return _TASK_SQL[task.name](task)
