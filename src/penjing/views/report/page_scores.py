"""What the report says about the table that a tree is scored on."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from penjing.analysis.rules import leaf_totals
from penjing.arrays import Floats
from penjing.messages import tr
from penjing.score.metrics import score_tree
from penjing.tables.examples import Examples
from penjing.tree.tree import Tree
from penjing.views.picture.row_count import rows_text
from penjing.views.task_drawing import TaskDrawing
from penjing.views.task_text import task_text

# A table is taken for the training table if every node gets its training weight to within this share.
TRAINING_WEIGHT_TOLERANCE = 0.02


@dataclass(frozen=True)
class TableScores:
    """`overall` fills the template's section of scores. `by_node` has each node's rows and fit, for the scripts."""

    overall: dict[str, Any]
    by_node: list[dict[str, str]]


def _subtree_totals(tree: Tree, examples: Examples) -> tuple[Floats, Floats]:
    """For each node, the table's weight and the task's fit total, summed over the leaves below it."""
    totals = np.stack(leaf_totals(tree, examples), axis=1)
    for node in range(len(tree) - 1, 0, -1):
        totals[tree.parents[node]] += totals[node]
    return totals[:, 0], totals[:, 1]


def table_scores(drawing: TaskDrawing, examples: Examples) -> TableScores:
    """Score the whole tree and each of its nodes on some rows."""
    tree = drawing.tree
    weights, fit_totals = _subtree_totals(tree, examples)
    by_node = [
        {
            "rows": rows_text(weight) if weight else tr("no rows"),
            "fit": task_text(tree.task).fit(tree, tree.task.summary(weight, fit_total)),
        }
        for weight, fit_total in zip(weights.tolist(), fit_totals.tolist(), strict=True)
    ]
    scores, baseline = score_tree(tree, examples)
    is_training = len(tree) > 1 and np.allclose(weights, tree.weights, rtol=TRAINING_WEIGHT_TOLERANCE, atol=0)
    overall = drawing.page_scores(scores, baseline) | {"rows": rows_text(scores.rows), "is_training": is_training}
    return TableScores(overall, by_node)
