"""Write a tree as a PMML 4.4 TreeModel, whose predicates say where missing and unseen values go.

PMML's own strategy for fractional rows, weightedConfidence, supports neither regression nor costs, and evaluators do
not apply it below the first missing value. Derived fields therefore compute the outputs of such rows.
"""

import re
from collections.abc import Iterable, Iterator

from penjing.arrays import Floats
from penjing.column import Label, text_of
from penjing.export.blocks import CodeBlocks
from penjing.export.inputs import check_characters, unused_name
from penjing.export.pmml_conditions import PmmlConditions
from penjing.export.pmml_xml import (
    TRUE,
    aggregate,
    apply,
    constant,
    derived_field,
    element,
    element_lines,
    field_ref,
    start_tag,
    text_element,
)
from penjing.export.task_export import ClassRule, cutoff_facts, task_export_for
from penjing.kernels.records import TOLERANCE
from penjing.tree.outputs import output_names
from penjing.tree.tree import Tree

# Without a limit, the indentation of a deep chain would grow with the square of its depth.
MAX_INDENT = 40
_FORBIDDEN_CHARACTERS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

# The names of the derived fields for fractional rows.
_LARGEST_WEIGHT = "largest part"
_HEAVIEST_LEAF = "heaviest leaf"
_WEIGHTED_MEAN = "weighted mean"
_WINNING_SCORE = "winning score"
_WINNING_CLASS = "winning class"


def _first_to_reach(threshold: str, values: list[str]) -> str:
    """The expression for the position of the first value that reaches a threshold."""
    last = constant(float(len(values) - 1))
    positions = [
        apply("if", apply("greaterOrEqual", value, threshold), constant(float(position)), last)
        for position, value in enumerate(values)
    ]
    return aggregate("min", positions)


def _indent(depth: int) -> str:
    return " " * min(depth, MAX_INDENT)


def _end_tags(deepest: int, shallowest: int) -> Iterator[str]:
    """Close the open nodes from one depth up to another."""
    return (_indent(depth) + "</Node>" for depth in range(deepest, shallowest - 1, -1))


class PmmlDocument:
    """Writes one tree's document. The tree's `TaskExport` chooses among the public methods."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self._blocks, self._conditions = tree, CodeBlocks(tree), PmmlConditions(tree)
        self._task_export = task_export_for(tree)
        self._leaves = tree.leaves
        target = tree.schema.target
        self._target_name = self._name(target.name) if target.name in self._conditions.inputs else target.name
        self._target_type = self._task_export.pmml_data_type()
        self._classes = list(map(self._target_value, target.levels))

    def _name(self, wanted: str) -> str:
        return unused_name(wanted, self._tree.schema)

    def _target_value(self, label: Label) -> Label:
        return text_of(label) if self._target_type == "string" else label

    # Derived fields for fractional rows.

    def _weight_name(self, node: int) -> str:
        return self._name(f"part of the row at node {self._tree.ids[node]}")

    def _weight(self, node: int) -> str:
        """The expression for the share of the row that reaches a node."""
        return field_ref(self._weight_name(node)) if node else constant(1.0)

    def _weighted_sum(self, values: Floats) -> str:
        """The expression for the sum over the leaves of a per-node value times the row's weight at the leaf."""
        terms = [apply("*", self._weight(leaf), constant(float(values[leaf]))) for leaf in self._leaves if values[leaf]]
        return aggregate("sum", terms)

    def _weight_fields(self) -> Iterator[str]:
        """The fields for the row's weight at each node, and for the position of its heaviest leaf."""
        tree, expression = self._tree, self._conditions.expression
        for node, routing in self._blocks.routings.items():
            undecided = self._name(f"node {tree.ids[node]} is undecided")
            if routing.fallback is None:
                yield derived_field(undecided, expression(routing.undecided), "boolean")
            for branch, child in enumerate(tree.children(node)):
                otherwise = constant(0.0)
                if routing.fallback is None:
                    share = apply("*", self._weight(node), constant(routing.shares[branch]))
                    otherwise = apply("if", field_ref(undecided), share, otherwise)
                weight = apply("if", expression(routing.condition(branch)), self._weight(node), otherwise)
                yield derived_field(self._weight_name(child), weight)
        weights, largest = list(map(self._weight, self._leaves)), self._name(_LARGEST_WEIGHT)
        yield derived_field(largest, aggregate("max", weights))
        threshold = apply("*", field_ref(largest), constant(1 - TOLERANCE))
        yield derived_field(self._name(_HEAVIEST_LEAF), _first_to_reach(threshold, weights))

    def weighted_mean_field(self) -> str:
        """The field for a fractional row's predicted number."""
        return derived_field(self._name(_WEIGHTED_MEAN), self._weighted_sum(self._tree.predictions))

    def winning_class_fields(self, rule: ClassRule) -> Iterator[str]:
        """The fields for a fractional row's class scores, and for the position of the class that the rule picks."""
        scores = []
        for position, values in enumerate(rule.scores.T):
            name = self._name(f"score of class {position}")
            yield derived_field(name, self._weighted_sum(values))
            scores.append(field_ref(name))
        threshold = apply("-", apply("*", aggregate("max", scores), constant(rule.factor)), constant(rule.slack))
        yield derived_field(self._name(_WINNING_SCORE), threshold)
        winner = _first_to_reach(field_ref(self._name(_WINNING_SCORE)), scores)
        if rule.flagging:
            event, probabilities, lowest = rule.flagging
            is_flagged = apply("greaterOrEqual", self._weighted_sum(probabilities), constant(lowest))
            winner = apply("if", is_flagged, constant(float(event)), winner)
        yield derived_field(self._name(_WINNING_CLASS), winner)

    def _fractional_predicate(self, *, negated: bool = False) -> str:
        operator = "greaterOrEqual" if negated else "lessThan"
        return element("SimplePredicate", field=self._name(_LARGEST_WEIGHT), operator=operator, value=1)

    # Output fields.

    def _output_field(self, name: str, optype: str, data_type: str, *expression: str, **attributes: object) -> str:
        return element(
            "OutputField", *expression, name=self._name(name), optype=optype, dataType=data_type, **attributes
        )

    def _output_fields(self) -> Iterator[str]:
        """The prediction, the leaf's id, each class's probability, and any label."""
        tree, output, fractional = self._tree, self._output_field, self._blocks.fractional
        yield output("prediction", self._task_export.pmml_optype, self._target_type, feature="predictedValue")
        if fractional:
            yield output("leaf", "categorical", "string", self._heaviest_leaf_id(), feature="transformedValue")
        else:
            yield output("leaf", "categorical", "string", feature="entityId")
        for position, name in enumerate(output_names(tree, "probabilities")):
            if fractional:
                probability = self._weighted_sum(tree.outputs[:, position])
                yield output(name, "continuous", "double", probability, feature="transformedValue")
            else:
                yield output(name, "continuous", "double", feature="probability", value=self._classes[position])
        if tree.labels:
            yield output("label", "categorical", "string", self._label_of_leaf(), feature="transformedValue")

    def _label_of_leaf(self) -> str:
        """The expression that maps the output field of the leaf's id to its label, or to the empty string."""
        tree = self._tree
        rows = (
            element("row", text_element("leaf", str(tree.ids[leaf])), text_element("label", tree.node_labels[leaf]))
            for leaf in self._leaves
            if tree.node_labels[leaf] is not None
        )
        key = element("FieldColumnPair", field=self._name("leaf"), column="leaf")
        return element(
            "MapValues", key, element("InlineTable", *rows), outputColumn="label", dataType="string", defaultValue=""
        )

    def _heaviest_leaf_id(self) -> str:
        """The expression that maps the heaviest leaf's position to its id."""
        bins = []
        for position, id_ in enumerate(self._tree.ids[self._leaves].tolist()):
            interval = element("Interval", closure="closedOpen", leftMargin=position, rightMargin=position + 1)
            bins.append(element("DiscretizeBin", interval, binValue=id_))
        return element("Discretize", *bins, field=self._name(_HEAVIEST_LEAF), dataType="string")

    # Nodes.

    def _node_lines(self) -> Iterator[str]:
        """The nested Node elements, written without recursion."""
        open_depth = -1
        for node in self._tree.preorder():
            depth = int(self._tree.depths[node])
            yield from _end_tags(open_depth, depth)
            open_depth = depth
            yield _indent(depth) + self._node_start_tag(node)
            yield from (f"{_indent(depth)} {line}" for line in self._node_content(node))
        yield from _end_tags(open_depth, 0)

    def _node_start_tag(self, node: int) -> str:
        tree = self._tree
        score = self._target_value(tree.schema.target.decode(tree.predictions[node]))
        return start_tag("Node", id=int(tree.ids[node]), score=score, recordCount=float(tree.rows[node]))

    def _node_content(self, node: int) -> Iterator[str]:
        """The lines of a node that come before its children."""
        tree = self._tree
        if tree.forced[node]:
            yield element("Extension", extender="penjing", name="split chosen by", value="a person")
        if node:
            routing, branch = self._blocks.branch_to(node)
            yield self._conditions.predicate(routing.condition(branch))
        else:
            yield TRUE
        for position, label in enumerate(self._classes):
            count, probability = tree.row_sums[node, position], tree.outputs[node, position]
            yield element("ScoreDistribution", value=label, recordCount=count, probability=probability)
        if not node and self._blocks.fractional:
            # The root gets an extra leaf for each class, so that the model's own result is right for a fractional row.
            for position, label in enumerate(self._classes):
                wins = element("SimplePredicate", field=self._name(_WINNING_CLASS), operator="equal", value=position)
                predicate = element("CompoundPredicate", self._fractional_predicate(), wins, booleanOperator="and")
                yield element("Node", predicate, id=f"fractional {position}", score=label)

    # Models.

    def _mining_schema(self, inputs: Iterable[str]) -> list[str]:
        fields = [element("MiningField", name=name, invalidValueTreatment="asIs") for name in inputs]
        fields.append(element("MiningField", name=self._target_name, usageType="target"))
        return element_lines("MiningSchema", fields)

    def tree_model(self, head: list[str]) -> list[str]:
        """The TreeModel element. `head` is the lines that come before its nodes."""
        function = self._task_export.pmml_function
        lines = [*head, *self._node_lines()]
        return element_lines("TreeModel", lines, functionName=function, missingValueStrategy="none")

    def tree_or_weighted_mean_model(self, head: list[str]) -> list[str]:
        """A MiningModel that returns the weighted mean for a fractional row, and the tree's score for any other.

        A node's score must be a constant, so the tree alone cannot return a fractional row's number.
        """
        mean = self._name(_WEIGHTED_MEAN)
        table = element("RegressionTable", element("NumericPredictor", name=mean, coefficient=1), intercept=0)
        mean_model = element_lines("RegressionModel", [*self._mining_schema([mean]), table], functionName="regression")
        tree_model = self.tree_model(self._mining_schema(self._conditions.fields.values()))
        segments = element_lines("Segment", [self._fractional_predicate(negated=True), *tree_model], id="tree")
        segments += element_lines("Segment", [self._fractional_predicate(), *mean_model], id="fractional")
        segmentation = element_lines("Segmentation", segments, multipleModelMethod="sum")
        return element_lines("MiningModel", head + segmentation, functionName="regression")

    def _model(self) -> list[str]:
        fractional = self._blocks.fractional
        derived = list(self._conditions.cleaned_fields())
        if fractional:
            derived += [*self._weight_fields(), *self._task_export.pmml_fractional_fields(self)]
        head = [*self._mining_schema(self._conditions.inputs), *element_lines("Output", self._output_fields())]
        if derived:
            head += element_lines("LocalTransformations", derived)
        return self._task_export.pmml_fractional_model(self, head) if fractional else self.tree_model(head)

    def lines(self) -> list[str]:
        """The lines of the root element."""
        values = (element("Value", value=label) for label in self._classes)
        optype = self._task_export.pmml_optype
        target = element("DataField", *values, name=self._target_name, optype=optype, dataType=self._target_type)
        facts = (element("Extension", extender="penjing", name=k, value=v) for k, v in cutoff_facts(self._tree).items())
        header = element("Header", *facts, element("Application", name="penjing"))
        body = [header, *element_lines("DataDictionary", [*self._conditions.data_fields(), target]), *self._model()]
        return element_lines("PMML", body, xmlns="http://www.dmg.org/PMML-4_4", version="4.4")


def to_pmml(tree: Tree) -> str:
    """Return the text of a PMML document whose outputs are the prediction, the leaf's id and any probabilities."""
    check_characters(tree, _FORBIDDEN_CHARACTERS, "XML")
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *PmmlDocument(tree).lines(), ""])
