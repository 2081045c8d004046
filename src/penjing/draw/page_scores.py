"""What the report says of a table that the tree is scored on."""

from typing import Any

import numpy as np

from penjing.draw.cards import percent, rows
from penjing.draw.colours import LINE, PALETTE, WHITE, ink_on, mixed
from penjing.explain.layout import amount, measured, shown
from penjing.explain.reports import MOST_CLASSES_IN_A_MATRIX, figure
from penjing.explain.rulebook import leaf_scores
from penjing.explain.text import quantity_text
from penjing.score.metrics import ClassScores, NumberScores, score_tree
from penjing.tables.examples import Examples
from penjing.tree.loss import Floats
from penjing.tree.tree import Tree

RIGHT, WRONG, EMPTY = PALETTE[0], PALETTE[5], "#f4f6f8"


def arrivals(tree: Tree, examples: Examples) -> tuple[Floats, Floats]:
    """What `leaf_scores` gives, summed over the leaves below each node."""
    totals = np.stack(leaf_scores(tree, examples), axis=1)
    for node in range(len(tree) - 1, 0, -1):
        totals[tree.parents[node]] += totals[node]
    return totals[:, 0], totals[:, 1]


def node_score(tree: Tree, weight: float, score: float) -> dict[str, str]:
    """One node's rows in the table, and the tree's share right or RMSE on them."""
    if not weight:
        return {"rows": "no rows", "fit": ""}
    mean = score / weight
    return {"rows": rows(weight), "fit": quantity_text(tree, mean**0.5) if tree.schema.regression else percent(mean)}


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
