"""One if/then rule per leaf, with how well it fits the training rows or any others."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from penjing.analysis.merging import merge_agreeing_leaves
from penjing.analysis.rules import NodeRule, below_forced_split, node_rules
from penjing.analysis.tally import training_tally, unsorted_tally
from penjing.messages import enumeration, tr
from penjing.options import kinds
from penjing.tables.examples import Rows
from penjing.tables.levels import Matcher, class_position
from penjing.tasks import LeafSummary
from penjing.tree.tree import Tree
from penjing.views.condition_text import FULL, PLAIN, Wording, condition_text
from penjing.views.document import DocumentBlock, Shaded, TabularDocument, table_of
from penjing.views.format import amount, percent, rows_name, shown
from penjing.views.rate_scale import RateScale
from penjing.views.task_text import prediction_text, task_text
from penjing.views.tree_notes import counted_line, tree_notes, unstated_routes_line


@dataclass(frozen=True)
class Rule:
    """A row that meets `condition` reaches the leaf with id `node`, which gives `prediction`.

    `rows` is the weight of those rows, and `coverage` is their share of the table. For classification, `right` is the
    weight that is predicted correctly and `accuracy` is its share. For regression there is `rmse`. `forced` says that
    a person chose a split on the way to the leaf. A tree with an event has its `events` and `rate`, and a tree with
    labels has the leaf's `label`. A tree of rates has `events`, `exposure` and `rate`.
    On rows with no target, every figure that needs one is None.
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
    events: float | None = None
    rate: float | None = None
    label: str | None = None
    exposure: float | None = None


class Rules(TabularDocument, list[Rule]):
    """A list with a `Rule` for each leaf, in the order that the tree prints."""

    _name = "rules"

    def __init__(
        self, rules: list[Rule], tree: Tree, row_weight: float | None, found: dict[int, NodeRule], notes: list[str]
    ) -> None:
        """`found` has the leaves' rules as data, by node id. `notes` say how the rows were counted."""
        super().__init__(rules)
        self._tree, self._row_weight, self._found, self._notes = tree, row_weight, found, notes
        self._fields = ["node", "condition", "prediction", "rows", "coverage", *task_text(tree.task).rule_fit_fields]
        self._fields += ["forced"] + ["events", "rate"] * tree.task.has_event + ["label"] * bool(tree.labels)

    def _records(self) -> list[dict[str, Any]]:
        return [vars(rule) for rule in self]

    def _sentence(self, rule: Rule) -> str:
        tree = self._tree
        parts = {
            "target": task_text(tree.task).predicted_name(tree),
            "prediction": prediction_text(tree, rule.prediction),
        }
        if len(tree) == 1:
            return tr("always {target} = {prediction}", **parts)
        parts["condition"] = _condition_with_shares(self._found[rule.node], FULL)
        if rule.forced:
            return tr("if {condition} then {target} = {prediction} (has a split chosen by hand)", **parts)
        return tr("if {condition} then {target} = {prediction}", **parts)

    def _blocks(self) -> Iterator[DocumentBlock]:
        tree, text = self._tree, task_text(self._tree.task)
        if not self:
            yield tr("No leaf gives that answer.")
            return
        summaries = [
            LeafSummary(rule.rows, rule.right, rule.accuracy, rule.rmse, rule.events, rule.exposure) for rule in self
        ]
        fits = [text.fit(tree, summary) for summary in summaries]
        if tree.task.has_event:
            scale = RateScale.of(tree)
            fits = [fit and Shaded.of(fit, scale.position(rule.rate)) for fit, rule in zip(fits, self, strict=True)]
        yield table_of(
            (tr("node"), ">", [str(rule.node) for rule in self]),
            (rows_name(self._row_weight), ">", [amount(rule.rows) for rule in self]),
            (tr("of all"), ">", [percent(rule.coverage) for rule in self]),
            (tr("events"), ">", ["" if rule.exposure is None else amount(rule.events or 0) for rule in self]),
            (tr("exposure"), ">", ["" if rule.exposure is None else amount(rule.exposure) for rule in self]),
            (text.fit_name(tree), ">", fits),
            (tr("label"), "<", [rule.label or "" for rule in self]),
            (tr("rule"), "<", [self._sentence(rule) for rule in self]),  # It goes last because it may be very long.
        )
        yield from self._notes
        yield from tree_notes(tree)


def _class_position(tree: Tree, label: Any) -> int:
    tree.task.require_classes(
        tr("A regression tree has no classes to choose rules by. Leave out the prediction to filter on.")
    )
    return class_position(Matcher(tree.task.classes), label, "prediction")


def _condition_with_shares(rule: NodeRule, wording: Wording) -> str:
    """A rule in words, followed by the share of a row that passes each column in which its value is missing."""
    condition = condition_text(rule.condition(), wording)
    shares = [
        tr("{share} for {column}", share=percent(clause.share), column=shown(name))
        for name, clause in rule.clauses.items()
        if clause.share
    ]
    if not shares:
        return condition
    return str(tr("{condition} (or missing, by share: {shares})", condition=condition, shares=enumeration(shares)))


def list_rules(
    tree: Tree, rows: Rows | None = None, *, prediction: Any = None, merge: bool = False, details: bool = False
) -> Rules:
    """The rules of all the leaves, or of those that predict one class, counted on some rows or on the training rows.

    `merge` joins sibling leaves that agree. `details` makes the rules hold for missing and unseen values too.
    """
    wanted = None if prediction is None else _class_position(tree, prediction)
    merge, details = kinds.Flag().check("merge", merge), kinds.Flag().check("details", details)
    tree = tree if rows is None else tree.reading(rows.values)
    tree = tree.literal if details else tree
    if merge:
        tree = merge_agreeing_leaves(tree)
    tally = training_tally(tree) if rows is None else unsorted_tally(tree, rows)
    found, summaries, forced = node_rules(tree, exact=details), tally.summaries(tree), below_forced_split(tree)
    leaves = [leaf for leaf in tree.leaves if wanted is None or tree.predictions[leaf] == wanted]
    rules = [
        Rule(
            node=int(tree.ids[leaf]),
            condition=_condition_with_shares(found[leaf], PLAIN),
            prediction=tree.schema.target.decode(tree.predictions[leaf]),
            rows=summaries[leaf].weight,
            coverage=summaries[leaf].weight / summaries[0].weight,
            right=summaries[leaf].correct,
            accuracy=summaries[leaf].accuracy,
            rmse=summaries[leaf].rmse,
            forced=forced[leaf],
            events=summaries[leaf].events,
            exposure=summaries[leaf].exposure,
            rate=summaries[leaf].rate,
            label=tree.node_labels[leaf],
        )
        for leaf in leaves
    ]
    notes = [counted_line(tree, tally, on_training_rows=rows is None)]
    if rows is not None and not details and (routes := unstated_routes_line(tree, tally)):
        notes.append(routes)
    return Rules(rules, tree, tally.row_weight, {int(tree.ids[leaf]): found[leaf] for leaf in leaves}, notes)
