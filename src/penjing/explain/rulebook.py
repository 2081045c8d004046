"""One if/then rule per leaf, with how it does on the training rows or on any others."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from penjing.errors import Error, quoted, suggestion
from penjing.explain.document import Block, Listing, table_of
from penjing.explain.layout import amount, percent, shown
from penjing.explain.rules import Path, merged, paths
from penjing.explain.text import answer_text, quantity_text
from penjing.explain.wording import FORCED
from penjing.tables.examples import Examples
from penjing.tables.levels import Matcher
from penjing.tables.raw import plain
from penjing.tree import routing
from penjing.tree.loss import Floats
from penjing.tree.tree import Tree


@dataclass(frozen=True)
class Rule:
    """If a row meets `condition`, it reaches the leaf `node`, which gives `prediction`.

    `rows` is the weight that does so, and `coverage` its share of the table. A class has the weight that is `right` and
    its share, `accuracy`; a number has `rmse`. `forced` says that a person chose a split on the way.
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


class Rules(Listing, list[Rule]):
    """A tree's rules, in the order that its leaves print."""

    _name = "rules"

    def __init__(self, rules: list[Rule], tree: Tree, scored_on: str) -> None:
        super().__init__(rules)
        self._tree, self._scored_on = tree, scored_on
        absent = ("right", "accuracy") if tree.schema.regression else ("rmse",)
        self._fields = [field.name for field in fields(Rule) if field.name not in absent]

    def _records(self) -> list[dict[str, Any]]:
        return [vars(rule) for rule in self]

    def _sentence(self, rule: Rule) -> str:
        answer = f"{self._tree.schema.target.name} = {answer_text(self._tree, rule.prediction)}"
        sentence = f"if {rule.condition} then {answer}" if len(self._tree) > 1 else f"always {answer}"
        return sentence + f" (has a split {FORCED})" * rule.forced

    def _blocks(self) -> Iterator[Block]:
        tree = self._tree
        if not self:
            yield "No leaf gives that answer."
            return
        yield table_of(
            ("node", ">", [str(rule.node) for rule in self]),
            ("rows", ">", [amount(rule.rows) for rule in self]),
            ("of all", ">", [percent(rule.coverage) for rule in self]),
            ("right", ">", ["" if rule.accuracy is None else percent(rule.accuracy) for rule in self]),
            ("RMSE", ">", ["" if rule.rmse is None else quantity_text(tree, rule.rmse) for rule in self]),
            ("rule", "<", [self._sentence(rule) for rule in self]),  # Last, since it may be very long.
        )
        yield f"Counted on {self._scored_on}."


def leaf_scores(tree: Tree, examples: Examples | None) -> tuple[Floats, Floats]:
    """For each leaf, the weight that reaches it; and the weight that it gets right, or its squared error."""
    if examples is None:
        return tree.weights, tree.risks if tree.schema.regression else tree.sums[np.arange(len(tree)), tree.answers]
    reached, scores = np.zeros((2, len(tree)))
    for rows, leaves, shares in routing.visits(tree, examples.values):
        weights, targets, answers = shares * examples.weights[rows], examples.targets[rows], tree.answers[leaves]
        by_row = (targets - answers) ** 2 if tree.schema.regression else targets == answers
        reached += np.bincount(leaves, weights, len(tree))
        scores += np.bincount(leaves, weights * by_row, len(tree))
    return reached, scores


def _class_position(tree: Tree, label: Any) -> int:
    classes = tree.schema.target.levels
    if tree.schema.regression:
        raise Error("A regression tree has no classes to choose rules by. Leave out the prediction to filter on.")
    position = (
        Matcher(classes).code(plain(label)) if np.ndim(label) == 0 and not isinstance(label, set | dict) else None
    )
    if position is None:
        raise Error(f"This tree has no class {quoted(label)}. {suggestion(label, classes)}")
    return position


def _condition(path: Path) -> str:
    shares = [f"{percent(clause.share)} for {shown(name)}" for name, clause in path.clauses.items() if clause.share]
    return (path.text() or "all rows") + (f" (or missing, by share: {', '.join(shares)})" if shares else "")


def rules_of(
    tree: Tree, examples: Examples | None = None, prediction: Any = None, merge: bool = False, details: bool = False
) -> Rules:
    """The rules of the leaves, or of those that give one class. `details` makes them hold for missing values too."""
    wanted = None if prediction is None else _class_position(tree, prediction)
    tree = merged(tree) if merge else tree
    regression, ways = tree.schema.regression, paths(tree, exact=details)
    reached, scores = leaf_scores(tree, examples)
    total = float(tree.weights[0] if examples is None else examples.weights.sum())
    below_forced = [False]
    for parent in tree.parents[1:].tolist():
        below_forced.append(below_forced[parent] or bool(tree.forced[parent]))
    rules = []
    for leaf in tree.preorder():
        if not tree.is_leaf[leaf] or wanted not in (None, tree.answers[leaf]):
            continue
        weight, score = float(reached[leaf]), float(scores[leaf])
        rules.append(
            Rule(
                node=int(tree.ids[leaf]),
                condition=_condition(ways[leaf]),
                prediction=tree.schema.target.decode(tree.answers[leaf]),
                rows=weight,
                coverage=weight / total,
                right=None if regression else score,
                accuracy=score / weight if weight and not regression else None,
                rmse=(score / weight) ** 0.5 if weight and regression else None,
                forced=below_forced[leaf],
            )
        )
    return Rules(rules, tree, f"the {'training' if examples is None else 'given'} rows ({amount(total)})")
