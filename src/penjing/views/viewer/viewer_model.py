"""A tree as the JSON values that page/viewer.js draws. Only sizes and positions on the screen are rounded."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from penjing.tree.conditions import routing_at
from penjing.views.picture import colours
from penjing.views.picture.drawn_node import DrawnNode
from penjing.views.picture.edge_label import EdgeLabel, edge_label
from penjing.views.picture.legend import branch_legend
from penjing.views.picture.node_box import node_box
from penjing.views.picture.scene import MAX_WHOLE_LEAVES
from penjing.views.task_drawing import TaskDrawing

JsonObject = dict[str, Any]


def _appearance(drawn: DrawnNode) -> JsonObject:
    """What it takes to draw a node's box, its edge label and its branch as the picture does."""
    box, label = drawn.box, drawn.label
    return {
        "kind": box.kind,
        "title": box.title,
        "headline": box.headline,
        "notes": box.notes,
        "size": np.round(box.size).tolist(),
        "colour": box.colour,
        "lineColour": colours.line_colour(box.colour),
        "textColour": colours.text_colour(box.colour),
        "bar": [(round(start, 3), round(end, 3), colour) for start, end, colour in box.bar],
        "marker": box.marker,
        "label": {"lines": label.lines, "takesMissing": label.takes_missing, "size": np.round(label.size).tolist()},
        "branchColour": drawn.branch_colour,
        "branchWidth": round(drawn.branch_width, 1),
        "outletWidth": round(drawn.outlet_width, 1),
    }


def viewer_model(drawing: TaskDrawing, more_notes: Sequence[Sequence[str]] | None = None) -> JsonObject:
    """The nodes in the tree's own breadth-first order, and the legend. `more_notes` has extra lines for each box."""
    tree = drawing.tree
    routings = [routing_at(tree, node) for node in np.flatnonzero(~tree.is_leaf).tolist()]
    labels = [EdgeLabel(), *(edge_label(own, branch) for own in routings for branch in range(len(own.shares)))]
    nodes = []
    for node, (label, n_leaves) in enumerate(zip(labels, tree.leaves_below(), strict=True)):
        parent, weight, box = int(tree.parents[node]), float(tree.rows[node]), node_box(drawing, node)
        if more_notes is not None:
            box = replace(box, notes=(*box.notes, *more_notes[node]))
        drawn = DrawnNode(parent, int(tree.depths[node]), box, label, weight / tree.rows[0])
        place = {"id": int(tree.ids[node]), "parent": parent, "weight": weight, "leafCount": n_leaves}
        nodes.append(place | _appearance(drawn))
    return {
        "nodes": nodes,
        "opensWhole": bool(tree.is_leaf.sum() <= MAX_WHOLE_LEAVES),
        "dimmedColour": colours.TRACK,
        "legend": [
            {"text": entry.text, "swatches": entry.swatches, "hasMark": entry.has_missing_mark}
            for entry in drawing.colour_legend() + branch_legend(routings)
        ],
    }
