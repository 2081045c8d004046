"""The results of scoring a tree: an evaluation on some rows, and a pruning path."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from penjing.column import Label, text_of
from penjing.messages import tr
from penjing.score.trial import MIN_ROWS_TO_SCORE
from penjing.tasks import Scores, Task
from penjing.tasks.classification import Classification, ClassScores
from penjing.tasks.poisson import Poisson, RateScores
from penjing.tasks.regression import NumberScores, Regression
from penjing.tree.fit_info import PathStep
from penjing.views.document import Document, DocumentBlock, table_of
from penjing.views.metric_text import loss_name
from penjing.views.task_text import task_text


class Metrics:
    """The metrics of every task, weighted by row. Reading one that belongs to another task raises `AttributeError`.

    Attributes
    ----------
    rows, score
        The total weight of the rows, and the main metric: the accuracy, R² or D².
    accuracy, log_loss, brier, auc, cost
        For classification. `cost` is the mean cost per row, or None if the tree has no costs.
    classes, precision, recall, confusion
        For classification. `confusion[actual][predicted]` follows `classes`.
    rmse, mae, r2
        For regression.
    events, exposure, expected, deviance, d2
        For rates. `expected` is the events that the predicted rates give, and `deviance` is the mean per row.
    """

    # These are declared for type checkers and editors. Each task's `Scores` holds the values.
    rows: float
    score: float | None
    accuracy: float
    log_loss: float
    brier: float
    auc: float | None
    cost: float | None
    classes: list[Label]
    precision: dict[Label, float | None]
    recall: dict[Label, float | None]
    confusion: list[list[float]]
    rmse: float
    mae: float
    r2: float | None
    events: float
    exposure: float
    expected: float
    deviance: float
    d2: float | None


def _metric_values(metrics: Metrics) -> dict[str, Any]:
    """The metrics by name, with the classes written as the saved file writes them."""
    values = {name: value for name, value in vars(metrics).items() if name != "baseline" and name[0] != "_"}
    for name, value in values.items():
        if isinstance(value, Mapping):
            values[name] = {text_of(label): share for label, share in value.items()}
        elif name == "classes":
            values[name] = [label if isinstance(label, int) else text_of(label) for label in value]
    return values


class Evaluation(Document, Metrics):
    """A tree's `Metrics` on some rows. `baseline` has the same for always guessing the majority or mean of training."""

    _task: ClassVar[type[Task]]
    _row_weight: float | None = None
    _is_training = False
    baseline: Metrics

    # A type checker must not see this method, or it would accept any misspelt metric.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            message = tr(
                "The evaluation of a {task} tree has no attribute {name!r}. Its metrics are: {metrics}.",
                task=self._task.kind,
                name=name,
                metrics=", ".join(_metric_values(self)),
            )
            raise AttributeError(message, name=name, obj=self)

    def _contents(self) -> dict[str, Any]:
        return _metric_values(self) | {"baseline": _metric_values(self.baseline)}

    def _blocks(self) -> Iterator[DocumentBlock]:
        yield from task_text(self._task).score_tables(self, self.baseline, self._row_weight)
        if self._is_training:
            yield training_rows_text()


@dataclass(frozen=True, repr=False)
class _ClassEvaluation(Evaluation, ClassScores):
    baseline: Metrics
    _task = Classification


@dataclass(frozen=True, repr=False)
class _NumberEvaluation(Evaluation, NumberScores):
    baseline: Metrics
    _task = Regression


@dataclass(frozen=True, repr=False)
class _RateEvaluation(Evaluation, RateScores):
    baseline: Metrics
    _task = Poisson


_EVALUATIONS: dict[type, type[Evaluation]] = {
    ClassScores: _ClassEvaluation,
    NumberScores: _NumberEvaluation,
    RateScores: _RateEvaluation,
}


def evaluation(scores: Scores, baseline: Scores, row_weight: float | None, is_training: bool) -> Evaluation:
    """Put a tree's scores beside those of its baseline.

    `row_weight` is that of the rows that were scored, and `is_training` says that they look like the training rows.
    """
    result = _EVALUATIONS[type(scores)](**vars(scores) | {"baseline": baseline})
    # These are not fields, because `asdict` is to give only the metrics.
    vars(result).update(_row_weight=row_weight, _is_training=is_training)
    return result


def training_rows_text() -> str:
    """Why an `Evaluation` on the training rows should not be trusted."""
    return tr("These look like the rows that the tree was grown on, so the scores flatter it.")


def too_few_rows_text() -> str:
    """Why a `Trial` that has `too_few_rows` should not be trusted."""
    return tr(
        "With fewer than {count} rows, a score on held-out rows is mostly chance.",
        count=MIN_ROWS_TO_SCORE,
    )


class PruningPath(Document, list[PathStep]):
    """The steps of cost-complexity pruning, from the root alone to the largest tree.

    An error is the mean loss under the scoring that the path was made with.
    """

    def __init__(self, steps: Iterable[PathStep] = (), task: Task | None = None) -> None:
        super().__init__(steps)
        self._task = task

    def _contents(self) -> dict[str, Any]:
        return {"path": [asdict(step) for step in self]}

    def _blocks(self) -> Iterator[DocumentBlock]:
        def error_text(error: float | None) -> str:
            return "" if error is None else f"{error:.4g}"

        yield table_of(
            # With this many digits, a printed cp that is given back as the option selects the same step.
            ("cp", "<", [f"{step.cp:.10g}" for step in self]),
            (tr("leaves"), ">", [f"{step.leaves:,}" for step in self]),
            (tr("training error"), ">", [error_text(step.training_error) for step in self]),
            (tr("cv error"), ">", [error_text(step.cv_error) for step in self]),
            (tr("standard error"), ">", [error_text(step.cv_standard_error) for step in self]),
        )
        if self._task is not None:
            yield tr("An error here is the {loss}.", loss=loss_name(self._task))
