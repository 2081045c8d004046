"""The wording that differs between tasks. Views call `task_text(task)`, and never ask which task it is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from penjing.arrays import Floats
from penjing.kernels.records import TOLERANCE
from penjing.messages import tr
from penjing.tasks import TASKS, LeafSummary, Task
from penjing.tasks.poisson import EVENTS, EXPOSURE
from penjing.tasks.regression import MEAN
from penjing.tree.monotone import held_leaves
from penjing.tree.tree import Tree
from penjing.views.document import Table
from penjing.views.format import (
    amount,
    bar_text,
    measured,
    percent,
    probability_text,
    rows_name,
    rows_text,
    score_text,
    short_list,
    shown,
    significant,
)
from penjing.views.metric_text import metric_name
from penjing.views.rate_scale import RateScale

MAX_CLASSES_IN_MATRIX = 30


@dataclass(frozen=True)
class CriterionText:
    """A criterion's names for a node's impurity, the impurity after a split, and the gain; and its rule for choosing.

    In a formula, `symbol` stands for a node's impurity and `gain_symbol` for a split's gain.
    """

    symbol: str
    gain_symbol: str
    impurity: str
    impurity_after: str
    gain: str
    rule: str


class NodeColumn(NamedTuple):
    """A column of the text tree. `cell` writes a node's figure from its summary. Some are only for leaves."""

    name: str
    side: str
    cell: Callable[[int, LeafSummary], str]
    leaves_only: bool = True


class TaskText(ABC):
    """One task's wording. Each method translates when it is called, so it follows the current language."""

    # The fields of a `Rule` that say how well it fits.
    rule_fit_fields: ClassVar[tuple[str, ...]]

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

    def predicted_name(self, tree: Tree) -> str:
        """The name of what a prediction gives."""
        return tree.schema.target.name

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
        """The figure that sums up a node's rows: the event's rate, the share right, or the RMSE. It may be empty."""

    @abstractmethod
    def fit_name(self, tree: Tree) -> str:
        """The heading for `fit`."""

    @abstractmethod
    def gain(self, value: float, extra_digits: int) -> str:
        """An impurity or a gain, with the digits of a textbook and some more."""

    # The text tree, and scores.

    @abstractmethod
    def node_columns(self, tree: Tree) -> list[NodeColumn]:
        """The text tree's columns, from the prediction on."""

    @abstractmethod
    def shrinkage_note(self) -> str:
        """Why the outputs of a tree with shrinkage differ from those of its training rows."""

    def notes(self, tree: Tree) -> list[str]:
        """What a reader must know of the figures of any tree for this task."""
        return []

    @abstractmethod
    def score_tables(self, scores: Any, baseline: Any, row_weight: float | None) -> list[Table]:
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

    def name(self) -> str:
        return tr("classification")

    def baseline_name(self) -> str:
        return tr("guessing the majority")

    def criterion(self, criterion: str) -> CriterionText:
        if criterion == "gini":
            rule = tr(
                "Each node takes the split that lowers Gini most: from Gini(D) to the Gini index, Σ |Dv|/|D| Gini(Dv)."
            )
            return CriterionText("Gini(D)", "ΔGini", tr("Gini"), tr("Gini index"), tr("fall in Gini"), rule)
        if criterion == "gain_ratio":
            rule = tr(
                "Among the splits whose gain reaches the average, each node takes the highest gain ratio: Gain / IV."
            )
        else:
            rule = tr(
                "Each node takes the split with the highest information gain: Gain = Ent(D) - Σ |Dv|/|D| Ent(Dv)."
            )
        return CriterionText("Ent(D)", "Gain", tr("entropy"), tr("entropy after"), tr("gain"), rule)

    def prediction(self, tree: Tree, prediction: Any) -> str:
        return shown(prediction)

    def output(self, tree: Tree, value: float) -> str:
        return probability_text(value)

    def output_name(self, prediction: str) -> str:
        return f"P({prediction})"

    def fit(self, tree: Tree, summary: LeafSummary) -> str:
        return "" if summary.accuracy is None else percent(summary.accuracy)

    def fit_name(self, tree: Tree) -> str:
        return tr("right")

    def gain(self, value: float, extra_digits: int) -> str:
        return f"{value:.{3 + extra_digits}f}"

    def node_columns(self, tree: Tree) -> list[NodeColumn]:
        return [
            *_answer_and_rows(tree, tr("answer"), "<"),
            NodeColumn(self.fit_name(tree), ">", lambda _, fit: amount(fit.correct or 0)),
            NodeColumn("", ">", lambda _, fit: self.fit(tree, fit)),
        ]

    def shrinkage_note(self) -> str:
        return tr(
            "The probabilities are smoothed: a node leans towards its parent, "
            "so they differ from those of its own rows."
        )

    def score_tables(self, scores: Any, baseline: Any, row_weight: float | None) -> list[Table]:
        names = {metric: metric_name(metric) for metric in ("accuracy", "log_loss", "brier", "auc")}
        if scores.cost is not None:
            names["cost"] = tr("cost per row")
        overall = [
            [name, score_text(getattr(scores, key)), score_text(getattr(baseline, key))] for key, name in names.items()
        ]

        predicted = scores.classes if len(scores.classes) <= MAX_CLASSES_IN_MATRIX else []
        header: list[str] = [tr("actual"), tr("precision"), tr("recall"), rows_name(row_weight)]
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
        return [
            _metrics_table(self, scores.rows, row_weight, overall),
            Table(header, by_class, "<" + ">" * (len(header) - 1)),
        ]

    def sums(self, tree: Tree, sums: Floats) -> str:
        classes = tree.task.classes
        return short_list(
            tr("{label}: {count}", label=shown(classes[k]), count=amount(sums[k])) for k in sums.nonzero()[0]
        )

    def sums_name(self) -> str:
        return tr("classes")

    def node_rows(self, tree: Tree, node: int) -> str:
        parts = {"rows": amount(tree.weights[node]), "counts": self.sums(tree, tree.sums[node])}
        return (
            tr("Weight: {rows} ({counts}).", **parts) if _is_weighted(tree) else tr("Rows: {rows} ({counts}).", **parts)
        )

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


class _EventText(_ClassificationText):
    """One class is the event, and its rate sums up a node."""

    def fit(self, tree: Tree, summary: LeafSummary) -> str:
        return "" if summary.rate is None else percent(summary.rate)

    def fit_name(self, tree: Tree) -> str:
        return tr("rate of {event}", event=event_name(tree))

    def node_columns(self, tree: Tree) -> list[NodeColumn]:
        scale, probabilities = RateScale.of(tree), tree.outputs[:, tree.task.event]
        columns = [
            *_answer_and_rows(tree, tr("answer"), "<"),
            NodeColumn(tr("events"), ">", lambda _, fit: amount(fit.events or 0), leaves_only=False),
            NodeColumn(self.fit_name(tree), ">", lambda _, fit: self.fit(tree, fit), leaves_only=False),
            NodeColumn("", "<", lambda _, fit: bar_text(scale.position(fit.rate)), leaves_only=False),
        ]
        # Where the answers or a constraint turn on a probability that is not the rate, a reader needs to see it.
        is_smoothed_cutoff = tree.cutoff is not None and tree.estimates is not None
        if tree.info.class_factors is not None or is_smoothed_cutoff or held_leaves(tree).any():
            name = self.output_name(event_name(tree))
            columns.append(NodeColumn(name, ">", lambda node, _: event_probability_text(tree, probabilities[node])))
        return columns


class _RegressionText(TaskText):
    """A prediction and an output are both a quantity in the target's units."""

    rule_fit_fields: ClassVar[tuple[str, ...]] = ("rmse",)

    def name(self) -> str:
        return tr("regression")

    def baseline_name(self) -> str:
        return tr("guessing the mean")

    def criterion(self, criterion: str) -> CriterionText:
        rule = tr(
            "Each node takes the split that lowers the variance most: to Σ |Dv|/|D| Var(Dv). A variance divides by n."
        )
        return CriterionText("Var(D)", "ΔVar", tr("variance"), tr("variance after"), tr("fall in variance"), rule)

    def prediction(self, tree: Tree, prediction: Any) -> str:
        return quantity_text(tree, prediction)

    def output(self, tree: Tree, value: float) -> str:
        return quantity_text(tree, value)

    def output_name(self, prediction: str) -> str:
        return tr("mean")

    def fit(self, tree: Tree, summary: LeafSummary) -> str:
        return "" if summary.rmse is None else quantity_text(tree, summary.rmse)

    def fit_name(self, tree: Tree) -> str:
        return tr("RMSE")

    def gain(self, value: float, extra_digits: int) -> str:
        return significant(value, 4 + extra_digits)

    def node_columns(self, tree: Tree) -> list[NodeColumn]:
        # A shrunk prediction is not its rows' mean, so their distance from it is not their standard deviation.
        answer, spread = (tr("mean"), tr("sd")) if tree.estimates is None else (tr("answer"), self.fit_name(tree))
        return [*_answer_and_rows(tree, answer, ">"), NodeColumn(spread, ">", lambda _, fit: self.fit(tree, fit))]

    def shrinkage_note(self) -> str:
        return tr("The means are smoothed: a node leans towards its parent, so they differ from those of its own rows.")

    def score_tables(self, scores: Any, baseline: Any, row_weight: float | None) -> list[Table]:
        overall = [
            [tr("RMSE"), measured(scores.rmse, baseline.rmse), measured(baseline.rmse, baseline.rmse)],
            [tr("MAE"), measured(scores.mae, baseline.rmse), measured(baseline.mae, baseline.rmse)],
            [metric_name("r2"), score_text(scores.r2), score_text(baseline.r2)],
        ]
        return [_metrics_table(self, scores.rows, row_weight, overall)]

    def sums(self, tree: Tree, sums: Floats) -> str:
        return quantity_text(tree, sums[MEAN])

    def sums_name(self) -> str:
        return tr("mean")

    def node_rows(self, tree: Tree, node: int) -> str:
        parts = {"rows": amount(tree.weights[node]), "mean": self.sums(tree, tree.sums[node])}
        if _is_weighted(tree):
            return tr("Weight: {rows}, with mean {mean}.", **parts)
        return tr("Rows: {rows}, with mean {mean}.", **parts)

    def validation_measure(self, task: Task) -> str:
        return tr("validation mean squared error")


class _PoissonText(_RegressionText):
    """A prediction is a rate, with a little shrinkage. A node's own rate is its events over its exposure."""

    rule_fit_fields = ("events", "exposure", "rate")

    def name(self) -> str:
        return tr("Poisson regression")

    def baseline_name(self) -> str:
        return tr("guessing the overall rate")

    def predicted_name(self, tree: Tree) -> str:
        return tr("rate of {target}", target=tree.schema.target.name)

    def criterion(self, criterion: str) -> CriterionText:
        rule = tr(
            "Each node takes the split that lowers the Poisson deviance most. Dev(D) is half its mean: "
            "Σ y ln(y / expected) / |D|, where a row's expected events are its exposure times the node's rate."
        )
        return CriterionText(
            "Dev(D)", "ΔDev", tr("half deviance"), tr("half deviance after"), tr("fall in half deviance"), rule
        )

    def output_name(self, prediction: str) -> str:
        return tr("rate")

    def fit(self, tree: Tree, summary: LeafSummary) -> str:
        return "" if summary.rate is None else quantity_text(tree, summary.rate)

    def fit_name(self, tree: Tree) -> str:
        return tr("rate")

    def node_columns(self, tree: Tree) -> list[NodeColumn]:
        return [
            *_answer_and_rows(tree, tr("answer"), ">"),
            NodeColumn(tr("events"), ">", lambda _, fit: amount(fit.events or 0), leaves_only=False),
            NodeColumn(tr("exposure"), ">", lambda _, fit: amount(fit.exposure or 0), leaves_only=False),
            NodeColumn(self.fit_name(tree), ">", lambda _, fit: self.fit(tree, fit), leaves_only=False),
        ]

    def notes(self, tree: Tree) -> list[str]:
        target, exposure = shown(tree.schema.target.name), tree.schema.exposure
        if exposure is None:
            unit = tr("A rate is {target} per row.", target=target)
        else:
            unit = tr("A rate is {target} per unit of {exposure}.", target=target, exposure=shown(exposure))
        return [unit, tr("An answer is a leaf's rate pulled a little towards the overall rate, so that none is 0.")]

    def score_tables(self, scores: Any, baseline: Any, row_weight: float | None) -> list[Table]:
        overall = [
            [metric_name("d2"), score_text(scores.d2), score_text(baseline.d2)],
            [tr("mean deviance"), score_text(scores.deviance), score_text(baseline.deviance)],
            [tr("expected events"), amount(scores.expected), amount(baseline.expected)],
        ]
        observed = tr(
            "There were {events} events, in an exposure of {exposure}.",
            events=amount(scores.events),
            exposure=amount(scores.exposure),
        )
        return [replace(_metrics_table(self, scores.rows, row_weight, overall), footnote=observed)]

    def sums(self, tree: Tree, sums: Floats) -> str:
        rate = quantity_text(tree, sums[EVENTS] / sums[EXPOSURE])
        return f"{amount(sums[EVENTS])} / {amount(sums[EXPOSURE])} = {rate}"

    def sums_name(self) -> str:
        return tr("events / exposure")

    def node_rows(self, tree: Tree, node: int) -> str:
        parts = {"rows": amount(tree.weights[node]), "rate": self.sums(tree, tree.sums[node])}
        if _is_weighted(tree):
            return tr("Weight: {rows}. Events over exposure: {rate}.", **parts)
        return tr("Rows: {rows}. Events over exposure: {rate}.", **parts)

    def validation_measure(self, task: Task) -> str:
        return tr("validation mean deviance")


def _is_weighted(tree: Tree) -> bool:
    return tree.info.class_factors is not None or tree.info.row_weight is not None


def weights_name(tree: Tree) -> str:
    """The heading for the weights that a tree was grown by, which include its class weights."""
    return tr("weight") if _is_weighted(tree) else tr("rows")


def _answer_and_rows(tree: Tree, name: str, side: str) -> list[NodeColumn]:
    return [
        NodeColumn(name, side, lambda node, _: node_prediction_text(tree, node)),
        NodeColumn(rows_name(tree.info.row_weight), ">", lambda _, fit: amount(fit.weight), leaves_only=False),
    ]


def event_name(tree: Tree) -> str:
    """The event's class as text."""
    assert tree.task.event is not None
    return shown(tree.task.classes[tree.task.event])


def event_probability_text(tree: Tree, probability: float) -> str:
    """A probability of the event, with enough digits to show which side of the cut-off it lies on."""
    return probability_text(probability, tree.cutoff)


def _metrics_table(text: TaskText, weight: float, row_weight: float | None, rows: list[list[str]]) -> Table:
    return Table([rows_text(weight, row_weight), tr("tree"), text.baseline_name()], rows, "<>>")


_TEXTS: dict[str, TaskText] = {
    "classification": _ClassificationText(),
    "regression": _RegressionText(),
    "poisson": _PoissonText(),
}


def task_text(task: Task | type[Task]) -> TaskText:
    """The wording of a task."""
    return _EventText() if isinstance(task, Task) and task.has_event else _TEXTS[task.kind]


def text_for_metrics(metrics: Collection[str]) -> TaskText:
    """The wording of the task whose main metric is among these keys, such as 'r2'."""
    return next(task_text(task) for task in TASKS if task.metric in metrics)


def quantity_text(tree: Tree, value: float) -> str:
    """An amount of a numeric target, with the digits that its spread calls for."""
    return measured(value, tree.task.spread(tree.sums))


def prediction_text(tree: Tree, prediction: Any) -> str:
    """A decoded prediction: a class, or a number."""
    return task_text(tree.task).prediction(tree, prediction)


def node_prediction_text(tree: Tree, node: int) -> str:
    """What one node predicts."""
    return prediction_text(tree, tree.schema.target.decode(tree.predictions[node]))
