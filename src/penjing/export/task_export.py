"""All that differs between tasks in the exports.

Each format knows how to write a predicted number and a predicted class, and the class for the tree's task picks what
applies. A new task that predicts a number needs only an entry in `_EXPORTS`.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats
from penjing.column import text_of
from penjing.export import python_syntax, python_templates
from penjing.export.inputs import value_type_of
from penjing.kernels.records import TOLERANCE
from penjing.tasks.classification import Classification
from penjing.tree.tree import Tree

if TYPE_CHECKING:
    from penjing.export.onnx_graph import TensorSpec
    from penjing.export.onnx_model import FractionalRows, OnnxModel
    from penjing.export.pmml import PmmlDocument
    from penjing.export.sql_query import SqlExpressions


class Flagging(NamedTuple):
    """A cut-off: a row gets the class `event` if the weighted sum of its leaves' `probabilities` reaches `lowest`."""

    event: int
    probabilities: Floats
    lowest: float


@dataclass(frozen=True)
class ClassRule:
    """`Tree.predict_from_outputs` in a form that needs only weighted sums, to pick the class of a fractional row.

    `scores` has a row for each node and a column for each class. A row's scores are the weighted sum of its leaves'
    scores, and the first class whose score reaches `best * factor - slack` wins, unless `flagging` gives the event.
    """

    scores: Floats
    factor: float
    slack: float
    flagging: Flagging | None = None

    @staticmethod
    def of(tree: Tree) -> "ClassRule":
        """The rule of a classification tree. A score is the class's probability, or minus its expected cost."""
        task = tree.task
        if task.costs is None:
            rule = ClassRule(tree.outputs, 1 - TOLERANCE, float(task.slack))
        else:
            rule = ClassRule(-(tree.outputs @ task.costs), 1 + TOLERANCE, 0.0)
        if tree.lowest_flagged is None or task.event is None:
            return rule
        # Below the cut-off the event must not win, so it gets a score that is well below every other.
        scores = rule.scores.copy()
        scores[:, task.event] = 2 * min(scores.min(), 0) - 1
        return replace(
            rule, scores=scores, flagging=Flagging(task.event, tree.outputs[:, task.event], tree.lowest_flagged)
        )


def cutoff_facts(tree: Tree) -> dict[str, str]:
    """The event and the cut-off, for a file's metadata. There are none unless the tree has a cut-off."""
    if tree.cutoff is None or tree.task.event is None:
        return {}
    return {"event": text_of(tree.task.classes[tree.task.event]), "cutoff": text_of(tree.cutoff)}


class TaskExport(ABC):
    """The parts of each format that depend on a tree's task."""

    pmml_function: str  # The `functionName` of the model.
    pmml_optype: str  # The `optype` of the target.

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    @abstractmethod
    def sql_prediction(self, sql: "SqlExpressions") -> str:
        """The SQL expression that equals `predict`."""

    @abstractmethod
    def python_functions(self, *, fractional: bool) -> list[str]:
        """The source of `predict`, and of `predict_proba` if the task has it."""

    @abstractmethod
    def python_constants(self, *, fractional: bool) -> Iterable[str]:
        """The assignments that follow `PREDICTIONS` in the module, which its functions need."""

    @abstractmethod
    def pmml_data_type(self) -> str:
        """The `dataType` of the target."""

    @abstractmethod
    def pmml_fractional_fields(self, document: "PmmlDocument") -> Iterable[str]:
        """The derived fields that compute a fractional row's prediction."""

    @abstractmethod
    def pmml_fractional_model(self, document: "PmmlDocument", head: list[str]) -> list[str]:
        """The lines of the model that returns that prediction. `head` is its schema, outputs and derived fields."""

    @abstractmethod
    def onnx_fractional_prediction(self, rows: "FractionalRows") -> str:
        """The tensor of encoded predictions for rows that may be fractional."""

    @abstractmethod
    def onnx_outputs(self, model: "OnnxModel") -> dict[str, "TensorSpec"]:
        """The model's output tensors, under the names that they should get."""

    @abstractmethod
    def onnx_metadata(self) -> dict[str, str]:
        """The entries of the model's metadata that describe the task's outputs."""


class _ClassificationExport(TaskExport):
    pmml_function = "classification"
    pmml_optype = "categorical"

    @property
    def _class_array(self) -> NDArray[Any]:
        return cast(Classification, self.tree.task).class_array

    def sql_prediction(self, sql: "SqlExpressions") -> str:
        target = self.tree.schema.target
        value_type = value_type_of(target)
        literals = [sql.dialect.literal(label, value_type) for label in target.levels]
        return sql.predicted_class(ClassRule.of(self.tree), literals)

    def python_functions(self, *, fractional: bool) -> list[str]:
        if fractional:
            return [python_templates.fractional_class(has_cutoff=self.tree.cutoff is not None)]
        return [python_templates.PREDICT, python_templates.PREDICT_PROBA]

    def python_constants(self, *, fractional: bool) -> Iterator[str]:
        tree = self.tree
        yield python_syntax.dict_by_leaf("PROBABILITIES", tree, tree.outputs[tree.is_leaf].tolist())
        yield f"CLASSES = {python_syntax.literal(list(tree.schema.target.levels))}"
        if not fractional:
            return
        rule = ClassRule.of(tree)
        yield python_templates.LEAF_TOLERANCE
        if rule.flagging:
            yield f"EVENT, CUTOFF = {rule.flagging.event}, {rule.flagging.lowest!r}"
        if rule.scores is tree.outputs:
            yield "SCORES = PROBABILITIES"
        else:
            yield "# A row gets the class with the highest weighted sum of these."
            yield python_syntax.dict_by_leaf("SCORES", tree, rule.scores[tree.is_leaf].tolist())
        yield f"TIE_FACTOR, TIE_SLACK = {rule.factor!r}, {rule.slack!r}"

    def pmml_data_type(self) -> str:
        classes = self._class_array
        # An evaluator's integers may have only 32 bits.
        if classes.dtype.kind == "i" and abs(classes).max() < 2**31:
            return "integer"
        return {"b": "boolean", "f": "double"}.get(classes.dtype.kind, "string")

    def pmml_fractional_fields(self, document: "PmmlDocument") -> Iterable[str]:
        return document.winning_class_fields(ClassRule.of(self.tree))

    def pmml_fractional_model(self, document: "PmmlDocument", head: list[str]) -> list[str]:
        return document.tree_model(head)

    def onnx_fractional_prediction(self, rows: "FractionalRows") -> str:
        return rows.predicted_class(ClassRule.of(self.tree))

    def onnx_outputs(self, model: "OnnxModel") -> dict[str, "TensorSpec"]:
        classes = self._class_array
        # Classes for which ONNX has no type, such as dates, become text.
        if classes.dtype == object:
            classes = np.array(list(map(text_of, classes)), object)
        return model.class_outputs(classes)

    def onnx_metadata(self) -> dict[str, str]:
        return {"classes": json.dumps(list(map(text_of, self.tree.schema.target.levels)))} | cutoff_facts(self.tree)


class _RegressionExport(TaskExport):
    pmml_function = "regression"
    pmml_optype = "continuous"

    def sql_prediction(self, sql: "SqlExpressions") -> str:
        return sql.output(0)

    def python_functions(self, *, fractional: bool) -> list[str]:
        return [python_templates.FRACTIONAL_NUMBER if fractional else python_templates.PREDICT]

    def python_constants(self, *, fractional: bool) -> list[str]:
        return [python_templates.LEAF_TOLERANCE] if fractional else []

    def pmml_data_type(self) -> str:
        return "double"

    def pmml_fractional_fields(self, document: "PmmlDocument") -> Iterable[str]:
        return [document.weighted_mean_field()]

    def pmml_fractional_model(self, document: "PmmlDocument", head: list[str]) -> list[str]:
        return document.tree_or_weighted_mean_model(head)

    def onnx_fractional_prediction(self, rows: "FractionalRows") -> str:
        return rows.predicted_number()

    def onnx_outputs(self, model: "OnnxModel") -> dict[str, "TensorSpec"]:
        return model.number_outputs()

    def onnx_metadata(self) -> dict[str, str]:
        return {}


_EXPORTS: dict[str, type[TaskExport]] = {"classification": _ClassificationExport, "regression": _RegressionExport}


def task_export_for(tree: Tree) -> TaskExport:
    """The task-specific parts of a tree's exports."""
    return _EXPORTS[tree.task.name](tree)
