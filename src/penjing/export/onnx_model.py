"""Write a tree as an ONNX model.

ONNX's own tree operators have no surrogates and no fractional rows, so the model is a loop over a jump table.
"""

import json
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats
from penjing.errors import Error
from penjing.export.inputs import UNITS, check_characters, unused_name, used_inputs, value_type_of
from penjing.export.jump_table import JumpTable
from penjing.export.onnx_graph import (
    DOUBLE,
    INT64,
    STRING,
    OnnxGraph,
    TensorSpec,
    element_type_of,
    fresh_names,
    serialised,
    string_array,
)
from penjing.export.onnx_inputs import encode_input
from penjing.export.onnx_routing import VisitTensors, route_rows
from penjing.export.task_export import ClassRule, task_export_for
from penjing.kernels.records import TOLERANCE
from penjing.messages import tr
from penjing.tree.tree import Tree

ROWS = "rows"  # The symbol for the number of rows in a tensor's shape.
_OUTPUT_NAMES = ("prediction", "leaf", "probabilities", "label")
_FORBIDDEN_CHARACTERS = re.compile("[\ud800-\udfff]")


def _scaled(op: OnnxGraph, values: str, factor: float) -> str:
    """Multiply a tensor by a factor that is very close to 1."""
    # onnxruntime optimises away a multiplication by a factor that would be 1 as a float32.
    return op("Add", values, op("Mul", values, factor - 1))


class FractionalRows:
    """Combines the visits of rows that may be fractional into the tensors of their heaviest `leaves` and `outputs`."""

    def __init__(self, op: OnnxGraph, tree: Tree, visits: VisitTensors, shape: str) -> None:
        self._op, self._tree, self._visits, self._shape = op, tree, visits, shape
        self._largest_weights = op(
            "ScatterElements", op("Expand", 0.0, shape), visits.rows, visits.weights, reduction="max"
        )
        self.leaves = self._heaviest_leaves()
        self.outputs = self._weighted_sums(tree.outputs)

    def _heaviest_leaves(self) -> str:
        """The position of each row's heaviest leaf. A tie goes to the leaf that prints first."""
        op, n_nodes = self._op, len(self._tree)
        rows, leaves, weights = self._visits
        thresholds = _scaled(op, op("Gather", self._largest_weights, rows), 1 - TOLERANCE)
        is_heaviest = op("GreaterOrEqual", weights, thresholds)
        preorder = np.array(list(self._tree.preorder()))
        ranks = op("Where", is_heaviest, op("Gather", preorder.argsort(), leaves), n_nodes)
        first_ranks = op("ScatterElements", op("Expand", n_nodes, self._shape), rows, ranks, reduction="min")
        return op("Gather", preorder, first_ranks)

    def _weighted_sums(self, values: Floats) -> str:
        """For each row, the sum over its leaves of their rows of `values` times its weight there."""
        op, width = self._op, values.shape[1]
        rows, leaves, weights = self._visits
        terms = op("Mul", op("Gather", values, leaves), op("Unsqueeze", weights, [1]))
        zeros = op("Expand", 0.0, op("Concat", self._shape, [width], axis=0))
        indices = op("Expand", op("Unsqueeze", rows, [1]), [1, width])
        return op("ScatterElements", zeros, indices, terms, reduction="add")

    def predicted_number(self) -> str:
        """The tensor of each row's weighted mean."""
        return self._op("Reshape", self.outputs, [-1])

    def predicted_class(self, rule: ClassRule) -> str:
        """The tensor of the position of each row's class. A row that reaches only one leaf takes that leaf's class."""
        op, tree, n_classes = self._op, self._tree, self._tree.task.n_classes
        scores = self.outputs if rule.scores is tree.outputs else self._weighted_sums(rule.scores)
        thresholds = op("Sub", _scaled(op, op("ReduceMax", scores, [1]), rule.factor), rule.slack)
        candidates = op("Where", op("GreaterOrEqual", scores, thresholds), np.arange(n_classes), n_classes)
        winners = op("ReduceMin", candidates, [1], keepdims=0)
        if rule.flagging:
            probabilities = op("Gather", self.outputs, rule.flagging.event, axis=1)
            winners = op(
                "Where", op("GreaterOrEqual", probabilities, rule.flagging.lowest), rule.flagging.event, winners
            )
        is_whole = op("Equal", self._largest_weights, 1.0)
        return op("Where", is_whole, op("Gather", tree.predictions, self.leaves), winners)


class OnnxModel:
    """Builds one tree's graph. The tree's `TaskExport` chooses its outputs."""

    def __init__(self, tree: Tree) -> None:
        schema, table = tree.schema, JumpTable(tree)
        self._tree, self._task_export = tree, task_export_for(tree)
        self._output_names = {name: unused_name(name, schema) for name in _OUTPUT_NAMES}
        self._op = op = OnnxGraph(fresh_names([*schema.inputs, *self._output_names.values()]))
        shape = op("Shape", schema.columns[0].name)
        visits = route_rows(op, table, [encode_input(op, source) for source in used_inputs(tree).values()], shape)
        if table.fractional:
            rows = FractionalRows(op, tree, visits, shape)
            leaves, self._outputs = rows.leaves, rows.outputs
            self._predictions = self._task_export.onnx_fractional_prediction(rows)
        else:
            # Each row has one visit, and the visits are still in the order of the rows.
            leaves = visits.positions
            self._predictions = op("Gather", tree.predictions, leaves)
            self._outputs = op("Gather", tree.outputs, leaves)
        self._leaves, self._leaf_ids = leaves, TensorSpec(op("Gather", tree.ids, leaves), INT64, [ROWS])

    def number_outputs(self) -> dict[str, TensorSpec]:
        """The outputs of a model that predicts a number."""
        return {"prediction": TensorSpec(self._predictions, DOUBLE, [ROWS]), "leaf": self._leaf_ids}

    def class_outputs(self, classes: NDArray[Any]) -> dict[str, TensorSpec]:
        """The outputs of a model that predicts one of these classes."""
        return {
            "prediction": TensorSpec(self._op("Gather", classes, self._predictions), element_type_of(classes), [ROWS]),
            "leaf": self._leaf_ids,
            "probabilities": TensorSpec(self._outputs, DOUBLE, [ROWS, len(classes)]),
        }

    def _label_outputs(self) -> dict[str, TensorSpec]:
        """The output of a tree that has labels. As in the inputs, the empty string stands for no text."""
        if not self._tree.labels:
            return {}
        labels = string_array(label or "" for label in self._tree.node_labels)
        return {"label": TensorSpec(self._op("Gather", labels, self._leaves), STRING, [ROWS])}

    def _metadata(self) -> dict[str, str]:
        tree, schema = self._tree, self._tree.schema
        metadata = {
            "missing_text": "the empty string; never None, which onnxruntime turns into the word 'None'",
            "missing_number": "NaN",
            "inputs": json.dumps({column.name: UNITS[value_type_of(column)] for column in schema.columns}),
            "target": schema.target.name,
            **self._task_export.onnx_metadata(),
        }
        if tree.forced.any():
            metadata["splits_chosen_by_a_person"] = json.dumps(tree.ids[tree.forced].tolist())
        return metadata

    def to_bytes(self) -> bytes:
        """Name the outputs, and return the model's file."""
        inputs = [
            TensorSpec(column.name, STRING if value_type_of(column) == "text" else DOUBLE, [ROWS])
            for column in self._tree.schema.columns
        ]
        outputs = []
        for wanted, tensor in (self._task_export.onnx_outputs(self) | self._label_outputs()).items():
            name = self._output_names[wanted]
            self._op.add("Identity", [tensor.name], [name])
            outputs.append(tensor._replace(name=name))
        return serialised(self._op.build("decision tree", inputs, outputs), self._metadata())


def to_onnx(tree: Tree) -> bytes:
    """Return a model file whose outputs are the prediction, the leaf's id and any probabilities."""
    check_characters(tree, _FORBIDDEN_CHARACTERS, "ONNX")
    if not all(column.name for column in tree.schema.columns):
        raise Error(tr("A column has an empty name, which an ONNX input cannot. Name it, and fit again."))
    return OnnxModel(tree).to_bytes()
