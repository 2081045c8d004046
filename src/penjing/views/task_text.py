"""The wording that differs between tasks. Views call `task_text(task)`, and never ask which task it is."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from penjing.arrays import Floats
from penjing.column import text_of
from penjing.kernels.records import TOLERANCE
from penjing.messages import tr
from penjing.tasks import TASKS, LeafSummary, Task
from penjing.tasks.regression import MEAN, SQUARES
from penjing.tree.tree import Tree
from penjing.views.document import Table
from penjing.views.format import amount, measured, percent, score_text, short_list, shown
from penjing.views.metric_text import metric_name

MAX_CLASSES_IN_MATRIX = 30
MAX_CLASSES_IN_FORMULA = 4


@dataclass(frozen=True)
class CriterionText:
    """A criterion's names for a node's impurity, the impurity after a split, and the gain; and its rule for choosing.

    `symbol` stands for a node's impurity in a formula.
    """

    symbol: str
    impurity: str
    impurity_after: str
    gain: str
    rule: str


class TaskText(ABC):
    """One task's wording. Each method translates when it is called, so it follows the current language."""

    # The fields of a `Rule` that say how well it fits.
    rule_fit_fields: ClassVar[tuple[str, ...]]
    # The alignment of the text tree's columns, from the prediction on.
    leaf_sides: ClassVar[str]

    # Names.

    @abstractmethod
    def name(self) -> str:
        """The name of the task."""

    @abstractmethod
    def baseline_name(self) -> str:
        """The name of the prediction that uses no column."""

    @abstractmethod
    def criterion(self, criterion: str) -> CriterionText:
        """The wording of one of the task's criteria."""

    # Figures.

    @abstractmethod
    def prediction(self, tree: Tree, prediction: Any) -> str:
        """A decoded prediction: a class, or a number with the digits that the target's spread calls for."""

    @abstractmethod
    def output(self, tree: Tree, value: float) -> str:
        """One of a node's outputs: a class's probability, or the predicted number."""

    @abstractmethod
    def output_name(self, prediction: str) -> str:
        """The heading for the output that an explanation follows, given the text of the row's prediction."""

    @abstractmethod
    def fit(self, tree: Tree, summary: LeafSummary) -> str:
        """How well a prediction fits a node's rows: the share right, or the RMSE. It is empty if there are no rows."""

    @abstractmethod
    def fit_name(self) -> str:
        """The heading for `fit`."""

    @abstractmethod
    def gain(self, value: float, extra_digits: int) -> str:
        """An impurity or a gain, with the digits of a textbook and some more."""

    # The text tree, and scores.

    @abstractmethod
    def leaf_header(self, tree: Tree) -> list[str]:
        """The headings of the text tree's columns, from the prediction on."""

    @abstractmethod
    def leaf_fit_cells(self, tree: Tree, summary: LeafSummary) -> list[str]:
        """The cells that follow a leaf's prediction and rows in the text tree."""

    @abstractmethod
    def shrinkage_note(self) -> str:
        """Why the outputs of a tree with shrinkage differ from those of its training rows."""

    @abstractmethod
    def score_tables(self, scores: Any, baseline: Any) -> list[Table]:
        """The task's `Scores` for a tree, beside those for its baseline."""

    # The worked steps.

    @abstractmethod
    def sums(self, tree: Tree, sums: Floats) -> str:
        """What some rows hold: the weight of each class, or the mean."""

    @abstractmethod
    def sums_name(self) -> str:
        """The heading for `sums`."""

    @abstractmethod
    def node_rows(self, tree: Tree, node: int) -> str:
        """The sentence that gives a node's rows and what they hold."""

    def impurity_formula(self, tree: Tree, node: int) -> str | None:
        """A node's impurity with its figures written in, if that is short enough to show."""
        return None

    def leaf_sentence(self, tree: Tree, node: int) -> str:
        """The sentence that makes a node a leaf."""
        return tr("Leaf: {answer}.", answer=node_prediction_text(tree, node))

    @abstractmethod
    def validation_measure(self, task: Task) -> str:
        """The name of what validation rows measure in pruning."""

    def validates_by_accuracy(self, task: Task) -> bool:
        """Whether that measure is one minus the mean loss. Otherwise it is the mean loss."""
        return False


class _ClassificationText(TaskText):
    """A prediction is a class, and an output is a probability."""

    rule_fit_fields = ("right", "accuracy")
    leaf_sides = "<>>>"

    def name(self) -> str:
        return tr("classification")

    def baseline_name(self) -> str:
        return tr("guessing the majority")

    def criterion(self, criterion: str) -> CriterionText:
        if criterion == "gini":
            rule = tr(
                "Each node takes the split that lowers Gini most: from Gini(D) to the Gini index, Σ |Dv|/|D| Gini(Dv)."
            )
            return CriterionText("Gini(D)", tr("Gini"), tr("Gini index"), tr("fall in Gini"), rule)
        if criterion == "gain_ratio":
            rule = tr(
                "Among the splits whose gain reaches the average, each node takes the highest gain ratio: Gain / IV."
            )
        else:
            rule = tr(
                "Each node takes the split with the highest information gain: Gain = Ent(D) - Σ |Dv|/|D| Ent(Dv)."
            )
        return CriterionText("Ent(D)", tr("entropy"), tr("entropy after"), tr("gain"), rule)

    def prediction(self, tree: Tree, prediction: Any) -> str:
        return shown(prediction)

    def output(self, tree: Tree, value: float) -> str:
        # A sum of contributions that should be 0 may fall just below it.
        return f"{abs(value):.3f}"

    def output_name(self, prediction: str) -> str:
        return f"P({prediction})"

    def fit(self, tree: Tree, summary: LeafSummary) -> str:
        return "" if summary.accuracy is None else percent(summary.accuracy)

    def fit_name(self) -> str:
        return tr("right")

    def gain(self, value: float, extra_digits: int) -> str:
        return f"{value:.{3 + extra_digits}f}"

    def leaf_header(self, tree: Tree) -> list[str]:
        return [tr("answer"), tr("rows"), self.fit_name(), ""]

    def leaf_fit_cells(self, tree: Tree, summary: LeafSummary) -> list[str]:
        return [amount(summary.correct or 0), self.fit(tree, summary)]

    def shrinkage_note(self) -> str:
        return tr(
            "The probabilities are smoothed: a node leans towards its parent, "
            "so they differ from those of its own rows."
        )

    def score_tables(self, scores: Any, baseline: Any) -> list[Table]:
        names = {metric: metric_name(metric) for metric in ("accuracy", "log_loss", "brier", "auc")}
        if scores.cost is not None:
            names["cost"] = tr("cost per row")
        overall = [
            [name, score_text(getattr(scores, key)), score_text(getattr(baseline, key))] for key, name in names.items()
        ]

        predicted = scores.classes if len(scores.classes) <= MAX_CLASSES_IN_MATRIX else []
        header: list[str] = [tr("actual"), tr("precision"), tr("recall"), tr("rows")]
        header += [tr("as {label}", label=shown(label)) for label in predicted]
        by_class = [
            [
                shown(label),
                score_text(scores.precision[label]),
                score_text(scores.recall[label]),
                amount(sum(counts)),
                *map(amount, counts[: len(predicted)]),
            ]
            for label, counts in zip(scores.classes, scores.confusion, strict=True)
        ]
        return [_metrics_table(self, scores.rows, overall), Table(header, by_class, "<" + ">" * (len(header) - 1))]

    def sums(self, tree: Tree, sums: Floats) -> str:
        classes = tree.task.classes
        return short_list(
            tr("{label}: {count}", label=shown(classes[k]), count=amount(sums[k])) for k in sums.nonzero()[0]
        )

    def sums_name(self) -> str:
        return tr("classes")

    def node_rows(self, tree: Tree, node: int) -> str:
        return tr("Rows: {rows} ({counts}).", rows=amount(tree.weights[node]), counts=self.sums(tree, tree.sums[node]))

    def impurity_formula(self, tree: Tree, node: int) -> str | None:
        counts = tree.sums[node]
        shares = [f"{amount(count)}/{amount(tree.weights[node])}" for count in counts[counts != 0]]
        # With costs, the impurity is that of the altered priors and not of these shares.
        if tree.task.costs is not None or len(shares) > MAX_CLASSES_IN_FORMULA:
            return None
        if tree.task.criterion == "gini":
            return " - ".join(["1", *(f"({share})²" for share in shares)])
        return f"-({' + '.join(f'{share} log2 {share}' for share in shares)})"

    def leaf_sentence(self, tree: Tree, node: int) -> str:
        counts = tree.sums[node]
        by_majority = tree.weights[node] > 0 and tree.task.costs is None
        if by_majority and np.count_nonzero(counts >= counts.max() * (1 - TOLERANCE)) > 1:
            return tr("Leaf: {answer}, the earliest of the classes that tie.", answer=node_prediction_text(tree, node))
        return super().leaf_sentence(tree, node)

    def validation_measure(self, task: Task) -> str:
        if task.scoring != task.metric:
            return tr("validation {metric}", metric=metric_name(task.scoring))
        return tr("validation accuracy") if self.validates_by_accuracy(task) else tr("validation cost per row")

    def validates_by_accuracy(self, task: Task) -> bool:
        return task.costs is None and task.scoring == task.metric


class _RegressionText(TaskText):
    """A prediction and an output are both a quantity in the target's units."""

    rule_fit_fields = ("rmse",)
    leaf_sides = ">>>"

    def name(self) -> str:
        return tr("regression")

    def baseline_name(self) -> str:
        return tr("guessing the mean")

    def criterion(self, criterion: str) -> CriterionText:
        rule = tr(
            "Each node takes the split that lowers the variance most: to Σ |Dv|/|D| Var(Dv). A variance divides by n."
        )
        return CriterionText("Var(D)", tr("variance"), tr("variance after"), tr("fall in variance"), rule)

    def prediction(self, tree: Tree, prediction: Any) -> str:
        return quantity_text(tree, prediction)

    def output(self, tree: Tree, value: float) -> str:
        return quantity_text(tree, value)

    def output_name(self, prediction: str) -> str:
        return tr("mean")

    def fit(self, tree: Tree, summary: LeafSummary) -> str:
        return "" if summary.rmse is None else quantity_text(tree, summary.rmse)

    def fit_name(self) -> str:
        return tr("RMSE")

    def gain(self, value: float, extra_digits: int) -> str:
        return text_of(float(f"{value:.{4 + extra_digits}g}"))

    def leaf_header(self, tree: Tree) -> list[str]:
        if tree.estimates is None:
            return [tr("mean"), tr("rows"), tr("sd")]
        # A shrunk prediction is not its rows' mean, so their distance from it is not their standard deviation.
        return [tr("answer"), tr("rows"), self.fit_name()]

    def leaf_fit_cells(self, tree: Tree, summary: LeafSummary) -> list[str]:
        return [self.fit(tree, summary)]

    def shrinkage_note(self) -> str:
        return tr("The means are smoothed: a node leans towards its parent, so they differ from those of its own rows.")

    def score_tables(self, scores: Any, baseline: Any) -> list[Table]:
        overall = [
            [tr("RMSE"), measured(scores.rmse, baseline.rmse), measured(baseline.rmse, baseline.rmse)],
            [tr("MAE"), measured(scores.mae, baseline.rmse), measured(baseline.mae, baseline.rmse)],
            [metric_name("r2"), score_text(scores.r2), score_text(baseline.r2)],
        ]
        return [_metrics_table(self, scores.rows, overall)]

    def sums(self, tree: Tree, sums: Floats) -> str:
        return quantity_text(tree, sums[MEAN])

    def sums_name(self) -> str:
        return tr("mean")

    def node_rows(self, tree: Tree, node: int) -> str:
        mean = self.sums(tree, tree.sums[node])
        return tr("Rows: {rows}, with mean {mean}.", rows=amount(tree.weights[node]), mean=mean)

    def validation_measure(self, task: Task) -> str:
        return tr("validation mean squared error")


def _metrics_table(text: TaskText, weight: float, rows: list[list[str]]) -> Table:
    return Table([tr("{rows} rows", rows=amount(weight)), tr("tree"), text.baseline_name()], rows, "<>>")


_TEXTS: dict[str, TaskText] = {"classification": _ClassificationText(), "regression": _RegressionText()}


def task_text(task: Task | type[Task]) -> TaskText:
    """The wording of a task."""
    return _TEXTS[task.name]


def text_for_metrics(metrics: Collection[str]) -> TaskText:
    """The wording of the task whose main metric is among these keys, such as 'r2'."""
    return next(task_text(task) for task in TASKS if task.metric in metrics)


def quantity_text(tree: Tree, value: float) -> str:
    """An amount of a numeric target, with the digits that its standard deviation calls for."""
    return measured(value, (tree.sums[0, SQUARES] / tree.weights[0]) ** 0.5)


def prediction_text(tree: Tree, prediction: Any) -> str:
    """A decoded prediction: a class, or a number."""
    return task_text(tree.task).prediction(tree, prediction)


def node_prediction_text(tree: Tree, node: int) -> str:
    """What one node predicts."""
    return prediction_text(tree, tree.schema.target.decode(tree.predictions[node]))
