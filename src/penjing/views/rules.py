"""One if/then rule per leaf, with how well it fits the training rows or any others."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from penjing.analysis.merging import merge_agreeing_leaves
from penjing.analysis.rules import NodeRule, leaf_rules
from penjing.errors import Error, quoted, suggestion
from penjing.messages import tr
from penjing.options import kinds
from penjing.tables.examples import Examples
from penjing.tables.levels import Matcher
from penjing.tasks import LeafSummary
from penjing.tree.tree import Tree
from penjing.views.condition_text import condition_text
from penjing.views.document import DocumentBlock, TabularDocument, table_of
from penjing.views.format import amount, percent, shown
from penjing.views.one_leaf import one_leaf_lines
from penjing.views.task_text import prediction_text, task_text


@dataclass(frozen=True)
class Rule:
    """A row that meets `condition` reaches the leaf with id `node`, which gives `prediction`.

    `rows` is the weight of those rows, and `coverage` is their share of the table. For classification, `right` is the
    weight that is predicted correctly and `accuracy` is its share. For regression there is `rmse`. `forced` says that
    a person chose a split on the way to the leaf.
    """

    node: int
    condition: str
    prediction: Any
    rows: float
    coverage: float
    right: float | None
    accuracy: float | None
    rmse: float | None
    forced: bool


class Rules(TabularDocument, list[Rule]):
    """A list with a `Rule` for each leaf, in the order that the tree prints."""

    _name = "rules"

    def __init__(self, rules: list[Rule], tree: Tree, total_weight: float, *, on_training_rows: bool) -> None:
        super().__init__(rules)
        self._tree, self._total_weight, self._on_training_rows = tree, total_weight, on_training_rows
        fit_fields = task_text(tree.task).rule_fit_fields
        self._fields = ["node", "condition", "prediction", "rows", "coverage", *fit_fields, "forced"]

    def _records(self) -> list[dict[str, Any]]:
        return [vars(rule) for rule in self]

    def _sentence(self, rule: Rule) -> str:
        parts = {"target": self._tree.schema.target.name, "prediction": prediction_text(self._tree, rule.prediction)}
        if len(self._tree) == 1:
            return tr("always {target} = {prediction}", **parts)
        parts["condition"] = rule.condition
        if rule.forced:
            return tr("if {condition} then {target} = {prediction} (has a split chosen by hand)", **parts)
        return tr("if {condition} then {target} = {prediction}", **parts)

    def _blocks(self) -> Iterator[DocumentBlock]:
        tree, text = self._tree, task_text(self._tree.task)
        if not self:
            yield tr("No leaf gives that answer.")
            return
        summaries = [LeafSummary(rule.rows, rule.right, rule.accuracy, rule.rmse) for rule in self]
        yield table_of(
            (tr("node"), ">", [str(rule.node) for rule in self]),
            (tr("rows"), ">", [amount(rule.rows) for rule in self]),
            (tr("of all"), ">", [percent(rule.coverage) for rule in self]),
            (text.fit_name(), ">", [text.fit(tree, summary) for summary in summaries]),
            (tr("rule"), "<", [self._sentence(rule) for rule in self]),  # It goes last because it may be very long.
        )
        if self._on_training_rows:
            yield tr("Counted on the training rows ({rows}).", rows=amount(self._total_weight))
        else:
            yield tr("Counted on the given rows ({rows}).", rows=amount(self._total_weight))
        yield from one_leaf_lines(tree)


def _class_position(tree: Tree, label: Any) -> int:
    tree.task.require_classes(
        tr("A regression tree has no classes to choose rules by. Leave out the prediction to filter on.")
    )
    classes = tree.task.classes
    position = Matcher(classes).code(label.item() if isinstance(label, np.generic) else label)
    if position is None:
        raise Error(tr("This tree has no class {label}. {hint}", label=quoted(label), hint=suggestion(label, classes)))
    return position


def _condition_with_shares(rule: NodeRule) -> str:
    """A rule in words, followed by the share of a row that passes each column in which its value is missing."""
    condition = condition_text(rule.condition())
    shares = [
        tr("{share} for {column}", share=percent(clause.share), column=shown(name))
        for name, clause in rule.clauses.items()
        if clause.share
    ]
    if not shares:
        return condition
    return str(tr("{condition} (or missing, by share: {shares})", condition=condition, shares=", ".join(shares)))


def list_rules(
    tree: Tree, examples: Examples | None = None, *, prediction: Any = None, merge: bool = False, details: bool = False
) -> Rules:
    """The rules of all the leaves, or of those that predict one class, counted on some rows or on the training rows.

    `merge` joins sibling leaves that agree. `details` makes the rules hold for missing and unseen values too.
    """
    wanted = None if prediction is None else _class_position(tree, prediction)
    merge, details = kinds.Flag().check("merge", merge), kinds.Flag().check("details", details)
    tree = tree if examples is None else tree.reading(examples.values)
    tree = tree.literal if details else tree
    if merge:
        tree = merge_agreeing_leaves(tree)
    total_weight = float(tree.weights[0] if examples is None else examples.weights.sum())
    rules = [
        Rule(
            node=int(tree.ids[found.leaf]),
            condition=_condition_with_shares(found.rule),
            prediction=tree.schema.target.decode(tree.predictions[found.leaf]),
            rows=found.summary.weight,
            coverage=found.summary.weight / total_weight,
            right=found.summary.correct,
            accuracy=found.summary.accuracy,
            rmse=found.summary.rmse,
            forced=found.forced,
        )
        for found in leaf_rules(tree, examples, exact=details)
        if wanted is None or tree.predictions[found.leaf] == wanted
    ]
    return Rules(rules, tree, total_weight, on_training_rows=examples is None)
