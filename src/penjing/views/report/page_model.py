"""A tree as the JSON values that the report's scripts read.

Every figure that the page shows is sent as finished text. The numbers that scoring a row needs are sent unrounded.
"""

from collections.abc import Sequence

import numpy as np

from penjing.analysis.rules import below_forced_split
from penjing.kernels.records import TOLERANCE
from penjing.messages import tr, trc
from penjing.tree.conditions import routing_at
from penjing.tree.tree import Tree
from penjing.views.condition_text import FULL, branch_text, rule_text
from penjing.views.format import percent, shown
from penjing.views.report.page_routing import RoutingWriter, field_rules
from penjing.views.rivals import Rivals, rival_notes
from penjing.views.significance_text import p_text
from penjing.views.task_drawing import TaskDrawing
from penjing.views.task_text import node_prediction_text
from penjing.views.tree_text import smoothing_line
from penjing.views.viewer.viewer_model import JsonObject, viewer_model


def _node_fields(drawing: TaskDrawing, node: int) -> JsonObject:
    tree = drawing.tree
    fields: JsonObject = {
        "rows": drawing.rows(node),
        "fit": drawing.fit(node) if tree.rows[node] else "",
        "predictionText": node_prediction_text(tree, node),
        "rule": rule_text(tree, node),
    }
    if tree.is_leaf[node]:
        fields |= {"prediction": tree.predictions[node].item(), "outputs": tree.outputs[node].tolist()}
    if (label_text := drawing.label(node)) is not None:
        fields["labelText"] = shown(label_text)
    return fields | drawing.page_node_fields(node)


def _rival_fields(tree: Tree, node: int) -> JsonObject:
    """A split's rivals, and the reason that it was chosen if that was not its score."""
    rivals = Rivals(tree, node)
    scores = [f"{rival.score:.4g}" for rival in rivals]
    criterion = tr("gain ratio") if tree.task.criterion == "gain_ratio" else trc("by any criterion", "gain")
    if rivals._by_significance:
        scores, criterion = list(map(p_text, rivals._tests)), tr("adjusted p-value")
    notes = rival_notes(rivals, forced=bool(tree.forced[node]))
    return {
        "rivals": [
            {"split": split, "score": rival.score, "scoreText": score, "note": note}
            for rival, split, score, note in zip(rivals, rivals._split_texts(), scores, notes, strict=True)
        ],
        "criterion": criterion,
        "reason": rivals.reason,
    }


def _nodes(drawing: TaskDrawing) -> list[JsonObject]:
    """What the report knows of each node besides how to draw it, in the tree's own breadth-first order."""
    tree = drawing.tree
    writer, below_forced = RoutingWriter(tree), below_forced_split(tree)
    nodes = [_node_fields(drawing, 0) | {"belowForcedSplit": False}]
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        routing = routing_at(tree, node)
        nodes[node] |= {"routing": writer.write(routing)} | _rival_fields(tree, node)
        for branch, child in enumerate(tree.children(node)):
            branch_fields = {
                "condition": branch_text(routing, branch),
                "fullCondition": branch_text(routing, branch, details=True, wording=FULL),
                "shareText": percent(routing.shares[branch]),
                "belowForcedSplit": below_forced[child],
            }
            nodes.append(_node_fields(drawing, child) | branch_fields)
    return nodes


def page_model(drawing: TaskDrawing, table_scores: Sequence[JsonObject] | None) -> JsonObject:
    """The nodes, and what else the scripts need. `table_scores` has each node's scores on a table, if there is one."""
    tree, nodes = drawing.tree, _nodes(drawing)
    if table_scores is not None:
        for fields, scores in zip(nodes, table_scores, strict=True):
            fields["onTable"] = scores
    model = viewer_model(drawing)
    return (
        model
        | {
            "nodes": [drawn | fields for drawn, fields in zip(model["nodes"], nodes, strict=True)],
            "columns": [shown(column.name) for column in tree.schema.columns],
            "fieldRules": field_rules(tree),
            "tolerance": TOLERANCE,
            "smoothingNote": smoothing_line(tree),
            "tableFitName": drawing.table_fit_name(),
        }
        | drawing.page_fields()
    )
