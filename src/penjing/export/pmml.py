"""A tree as a PMML 4.4 TreeModel, whose predicates say where missing and unseen values go.

PMML's own strategy for fractional rows, weightedConfidence, knows neither regression nor costs, and evaluators do not
apply it below the first missing value. So derived fields work out such a row's answers.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from penjing.export.inputs import check_texts, unused_name
from penjing.export.outline import Contest, Outline
from penjing.export.pmml_terms import Terms, apply, constant, data_type, derived, element, field, of_all, opening
from penjing.kernels.records import TOLERANCE
from penjing.tree.loss import Floats
from penjing.tree.schema import text_of
from penjing.tree.tree import Tree

DEEPEST_INDENT = 40
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _within(tag: str, lines: Iterable[str], **attributes: object) -> list[str]:
    return [opening(tag, **attributes), *(" " + line for line in lines), f"</{tag}>"]


def _first_to_reach(values: list[str], bar: str) -> str:
    """The position of the first value that reaches the bar."""
    last = constant(float(len(values) - 1))
    places = [apply("if", apply("greaterOrEqual", v, bar), constant(float(k)), last) for k, v in enumerate(values)]
    return of_all("min", places)


class _Document:
    def __init__(self, tree: Tree) -> None:
        self.tree, self.outline, self.terms = tree, Outline(tree), Terms(tree)
        self.leaves = [node for node in tree.preorder() if tree.is_leaf[node]]
        target, native = tree.schema.target, tree.schema.classes
        self.target = target.name if target.name not in self.terms.inputs else self.name(target.name)
        # An evaluator's integers may have only 32 bits.
        typed = native.dtype.kind in "bf" or (native.dtype.kind == "i" and abs(native).max() < 2**31)
        self.classes: list[Any] = native.tolist() if typed else list(map(text_of, target.levels))
        self.target_type = "double" if tree.schema.regression else data_type(self.classes[0])
        self.optype = "continuous" if tree.schema.regression else "categorical"

    def name(self, wanted: str) -> str:
        return unused_name(wanted, self.tree.schema)

    def reach(self, node: int) -> str:
        return field(self.name(f"part of the row at node {self.tree.ids[node]}")) if node else constant(1.0)

    def blend(self, values: Floats) -> str:
        terms = [apply("*", self.reach(leaf), constant(float(values[leaf]))) for leaf in self.leaves if values[leaf]]
        return of_all("sum", terms)

    def fractional_fields(self) -> Iterator[str]:
        """The part of the row at each node, and what follows from those at the leaves."""
        tree, holds = self.tree, self.terms.expression
        for node, fork in self.outline.forks.items():
            undecided = self.name(f"node {tree.ids[node]} is undecided")
            if fork.fallback is None:
                yield derived(undecided, holds(fork.undecided), "boolean")
            for branch, child in enumerate(tree.children(node)):
                part = constant(0.0)
                if fork.fallback is None:
                    part = apply(
                        "if", field(undecided), apply("*", self.reach(node), constant(fork.shares[branch])), part
                    )
                part = apply("if", holds(fork.condition(branch)), self.reach(node), part)
                yield derived(self.name(f"part of the row at node {tree.ids[child]}"), part)
        weights, most = list(map(self.reach, self.leaves)), self.name("largest part")
        yield derived(most, of_all("max", weights))
        yield derived(
            self.name("heaviest leaf"), _first_to_reach(weights, apply("*", field(most), constant(1 - TOLERANCE)))
        )
        if tree.schema.regression:
            yield derived(self.name("weighted mean"), self.blend(tree.answers))
            return
        contest = Contest.of(tree)
        scores = [self.name(f"score of class {k}") for k in range(len(self.classes))]
        yield from (derived(name, self.blend(values)) for name, values in zip(scores, contest.scores.T, strict=True))
        best = of_all("max", list(map(field, scores)))
        yield derived(
            self.name("winning score"), apply("-", apply("*", best, constant(contest.factor)), constant(contest.slack))
        )
        yield derived(
            self.name("winning class"), _first_to_reach(list(map(field, scores)), field(self.name("winning score")))
        )

    def is_fractional(self, wanted: bool = True) -> str:
        operator = "lessThan" if wanted else "greaterOrEqual"
        return element("SimplePredicate", field=self.name("largest part"), operator=operator, value=1)

    def outputs(self) -> Iterator[str]:
        tree, fractional = self.tree, self.outline.fractional

        def output(name: str, kind: str, feature: str, worked_out: str = "", **more: object) -> str:
            how = {"feature": "transformedValue"} if worked_out else {"feature": feature, **more}
            optype = "continuous" if kind == "double" and (name != "prediction" or not self.classes) else "categorical"
            return element(
                "OutputField", *filter(None, [worked_out]), name=self.name(name), optype=optype, dataType=kind, **how
            )

        yield output("prediction", self.target_type, "predictedValue")
        yield output("leaf", "string", "entityId", self.heaviest_leaf() if fractional else "")
        for k, label in enumerate(tree.schema.target.levels):
            blended = self.blend(tree.outputs[:, k]) if fractional else ""
            yield output(f"probability_{text_of(label)}", "double", "probability", blended, value=self.classes[k])

    def heaviest_leaf(self) -> str:
        bins = (
            element(
                "DiscretizeBin",
                element("Interval", closure="closedOpen", leftMargin=k, rightMargin=k + 1),
                binValue=id_,
            )
            for k, id_ in enumerate(self.tree.ids[self.leaves].tolist())
        )
        return element("Discretize", *bins, field=self.name("heaviest leaf"), dataType="string")

    def nodes(self) -> Iterator[str]:
        tree, open_depth = self.tree, -1
        for node in tree.preorder():
            depth = int(tree.depths[node])
            yield from self._closings(open_depth, depth)
            open_depth = depth
            start, *content = self._node(node)
            indent = " " * min(depth, DEEPEST_INDENT)
            yield indent + start
            yield from (f"{indent} {line}" for line in content)
        yield from self._closings(open_depth, 0)

    @staticmethod
    def _closings(deepest: int, shallowest: int) -> Iterator[str]:
        return (" " * min(depth, DEEPEST_INDENT) + "</Node>" for depth in range(deepest, shallowest - 1, -1))

    def _node(self, node: int) -> Iterator[str]:
        tree, answer = self.tree, self.tree.answers[node]
        score = float(answer) if tree.schema.regression else self.classes[answer]
        yield opening("Node", id=int(tree.ids[node]), score=score, recordCount=float(tree.weights[node]))
        if tree.forced[node]:
            yield element("Extension", extender="penjing", name="split chosen by", value="a person")
        if node:
            fork, branch = self.outline.way_to(node)
            yield self.terms.predicate(fork.condition(branch))
        else:
            yield element("True")
        for label, count, share in zip(self.classes, tree.sums[node], tree.outputs[node], strict=False):
            yield element("ScoreDistribution", value=label, recordCount=count, probability=share)
        if not node and self.outline.fractional:
            # So that the model's own result, and not only its outputs, is right for a fractional row.
            for k, label in enumerate(self.classes):
                wins = element("SimplePredicate", field=self.name("winning class"), operator="equal", value=k)
                both = element("CompoundPredicate", self.is_fractional(), wins, booleanOperator="and")
                yield element("Node", both, id=f"fractional {k}", score=label)

    def mining_schema(self, active: Iterable[str]) -> list[str]:
        fields = [element("MiningField", name=name, invalidValueTreatment="asIs") for name in active]
        return _within("MiningSchema", [*fields, element("MiningField", name=self.target, usageType="target")])

    def tree_model(self, head: list[str]) -> list[str]:
        function = self.tree.schema.task
        return _within("TreeModel", [*head, *self.nodes()], functionName=function, missingValueStrategy="none")

    def model(self) -> list[str]:
        fields = [*self.terms.cleaned_fields(), *(self.fractional_fields() if self.outline.fractional else ())]
        head = [*self.mining_schema(self.terms.inputs), *_within("Output", self.outputs())]
        head += _within("LocalTransformations", fields) if fields else []
        if not (self.outline.fractional and self.tree.schema.regression):
            return self.tree_model(head)
        # A node's score is a constant, so a fractional row's number needs a model of its own beside the tree.
        mean = self.name("weighted mean")
        table = element("RegressionTable", element("NumericPredictor", name=mean, coefficient=1), intercept=0)
        blend = _within("RegressionModel", [*self.mining_schema([mean]), table], functionName="regression")
        whole = self.tree_model(self.mining_schema(self.terms.fields.values()))
        segments = _within("Segment", [self.is_fractional(False), *whole], id="tree")
        segments += _within("Segment", [self.is_fractional(), *blend], id="fractional")
        segmentation = _within("Segmentation", segments, multipleModelMethod="sum")
        return _within("MiningModel", head + segmentation, functionName="regression")

    def lines(self) -> list[str]:
        values = (element("Value", value=label) for label in self.classes)
        target = element("DataField", *values, name=self.target, optype=self.optype, dataType=self.target_type)
        header = element("Header", element("Application", name="penjing"))
        body = [header, *_within("DataDictionary", [*self.terms.data_fields(), target]), *self.model()]
        return _within("PMML", body, xmlns="http://www.dmg.org/PMML-4_4", version="4.4")


def to_pmml(tree: Tree) -> str:
    """The document's text."""
    check_texts(tree, _NOT_XML, "XML")
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *_Document(tree).lines(), ""])
