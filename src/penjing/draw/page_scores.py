"""What the report says of a table that the tree is scored on."""

from typing import Any

import numpy as np

from penjing.draw.cards import Deck, percent, rows
from penjing.draw.colours import LINE, PALETTE, WHITE, ink_on, mixed
from penjing.explain.layout import amount, measured, shown
from penjing.explain.reports import MOST_CLASSES_IN_A_MATRIX, figure
from penjing.score.metrics import ClassScores, NumberScores, score_tree
from penjing.tables.examples import Examples
from penjing.tree import routing
from penjing.tree.loss import Floats
from penjing.tree.tree import Tree

RIGHT, WRONG, EMPTY = PALETTE[0], PALETTE[5], "#f4f6f8"


def arrivals(tree: Tree, examples: Examples) -> tuple[Floats, Floats]:
    """The weight of rows that reach each node, and the errors or squared errors of its answer on them."""
    weights, errors = np.zeros((2, len(tree)))
    for visitors, nodes, shares in routing.visits(tree, examples.values, leaves_only=False):
        targets, answers, arriving = (
            examples.targets[visitors],
            tree.answers[nodes],
            shares * examples.weights[visitors],
        )
        misses = (targets - answers) ** 2 if tree.schema.regression else targets != answers
        weights += np.bincount(nodes, arriving, len(tree))
        errors += np.bincount(nodes, arriving * misses, len(tree))
    return weights, errors


def node_score(deck: Deck, weight: float, error: float) -> dict[str, str]:
    """One node's rows in the table, and its share right or its RMSE."""
    if not weight:
        return {"rows": "no rows", "fit": ""}
    fit = deck.number((error / weight) ** 0.5) if deck.tree.schema.regression else percent(1 - error / weight)
    return {"rows": rows(weight), "fit": fit}


def _cell(count: float, total: float, right: bool) -> tuple[str, str, str]:
    """A cell of the confusion matrix, shaded by its share of the actual class: its text, fill and ink."""
    if not count:
        return "0", EMPTY, LINE
    fill = mixed(WHITE, RIGHT if right else WRONG, 0.12 + 0.88 * count / total)
    return amount(count), fill, ink_on(fill)


def _classes(own: ClassScores, guess: ClassScores) -> dict[str, Any]:
    names = {"accuracy": "Accuracy", "auc": "AUC", "log_loss": "Log loss"}
    names |= {} if own.cost is None else {"cost": "Cost per row"}
    predicted = list(map(shown, own.classes)) if len(own.classes) <= MOST_CLASSES_IN_A_MATRIX else []
    by_class = []
    for actual, (label, counts) in enumerate(zip(own.classes, own.confusion, strict=True)):
        cells = [_cell(counts[said], sum(counts), said == actual) for said in range(len(predicted))]
        shares = ("-" if share is None else percent(share) for share in (own.recall[label], own.precision[label]))
        by_class.append((shown(label), cells, *shares))
    headlines = [(name, figure(getattr(own, key)), figure(getattr(guess, key))) for key, name in names.items()]
    return {"headlines": headlines, "predicted": predicted, "by_class": by_class}


def _numbers(own: NumberScores, guess: NumberScores) -> dict[str, Any]:
    errors = ("RMSE", own.rmse, guess.rmse), ("MAE", own.mae, guess.mae)
    headlines = [(name, *(measured(error, guess.rmse) for error in pair)) for name, *pair in errors]
    return {"headlines": [("R²", figure(own.r2), figure(guess.r2)), *headlines]}


def overall(tree: Tree, examples: Examples) -> dict[str, Any]:
    """The tree's scores beside those of guessing, and for classes the confusion matrix."""
    scores: Any = score_tree(tree, examples)
    return (_numbers if tree.schema.regression else _classes)(*scores) | {"rows": rows(scores[0].rows)}
