"""What the report says about the table that a tree is scored on."""

from typing import Any

from penjing.analysis.tally import Tally
from penjing.messages import tr
from penjing.score.metrics import score_tree
from penjing.tables.examples import Examples
from penjing.tree.tree import Tree
from penjing.views.picture.row_count import short_rows_text
from penjing.views.task_drawing import TaskDrawing
from penjing.views.task_text import task_text


def node_scores(tree: Tree, tally: Tally) -> list[dict[str, str]]:
    """Each node's rows and fit on a table, for the scripts. Rows with no target have no fit."""
    return [
        {
            "rows": short_rows_text(summary.weight, tally.row_weight) if summary.weight else tr("no rows"),
            "fit": task_text(tree.task).fit(tree, summary),
        }
        for summary in tally.summaries(tree)
    ]


def overall_scores(drawing: TaskDrawing, examples: Examples, tally: Tally) -> dict[str, Any]:
    """The values for the template's section of scores."""
    scores, baseline = score_tree(drawing.tree, examples)
    return drawing.page_scores(scores, baseline) | {
        "rows": short_rows_text(scores.rows, tally.row_weight),
        "is_training": tally.looks_like_training(drawing.tree),
    }
