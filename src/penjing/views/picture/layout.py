"""Give every node box, edge label and branch its coordinates, top down or left to right.

One axis runs *along* the tree, from the root to the leaves. The other runs *across* it, from a node to its siblings.
Each depth has a layer of its own, and branches bend only between layers, so they never cross a box or a label.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from penjing.views.picture.drawn_node import DrawnNode
from penjing.views.picture.tidy_tree import node_centres

# Sizes are in pixels.
SIBLING_GAP, LABEL_GAP, MIN_LAYER_GAP, MAX_LAYER_GAP = 14, 7, 34, 80
TIGHT = 0.45  # A tight layout has this share of the gaps between layers.

Point = tuple[float, float]
Rectangle = tuple[float, float, float, float]  # Left, top, width and height.


@dataclass(frozen=True)
class NodePlacement:
    """Where a node is drawn. `branch` holds its start, the four points of a Bézier curve, and its end."""

    box: Rectangle
    label: Rectangle
    branch: tuple[Point, ...]


@dataclass(frozen=True)
class TreeLayout:
    """Each drawn node's placement, and the width and height of the whole tree."""

    placements: list[NodePlacement]
    size: Point
    top_down: bool


class _Layer(NamedTuple):
    """Where one depth's edge labels and node boxes lie along the tree."""

    labels_start: float
    boxes_start: float
    end: float


def _layers(nodes: Sequence[DrawnNode], centres: Sequence[float], along: int, spacing: float) -> list[_Layer]:
    by_depth = defaultdict(list)
    for node, centre in zip(nodes, centres, strict=True):
        by_depth[node.depth].append((node.label.size[along], node.box.size[along], abs(centre - centres[node.parent])))
    layers = [_Layer(0.0, 0.0, nodes[0].box.size[along])]
    for depth in range(1, len(by_depth)):
        label_length, box_length, sideways = map(max, zip(*by_depth[depth], strict=True))
        # A branch that moves far sideways needs more room to bend.
        labels_start = layers[-1].end + spacing * min(MIN_LAYER_GAP + sideways / 9, MAX_LAYER_GAP)
        boxes_start = labels_start + label_length + LABEL_GAP
        layers.append(_Layer(labels_start, boxes_start, boxes_start + box_length))
    return layers


def _outlets(nodes: Sequence[DrawnNode], centres: Sequence[float]) -> list[float]:
    """Where across the tree each node's branch leaves its parent. Siblings leave side by side, as in a Sankey chart."""
    total, used = [0.0] * len(nodes), [0.0] * len(nodes)
    for node in nodes[1:]:
        total[node.parent] += node.outlet_width
    outlets = [centres[0]]
    for node in nodes[1:]:
        outlets.append(centres[node.parent] - total[node.parent] / 2 + used[node.parent] + node.outlet_width / 2)
        used[node.parent] += node.outlet_width
    return outlets


def lay_out(nodes: Sequence[DrawnNode], *, top_down: bool, tight: bool = False) -> TreeLayout:
    """Place nodes that are listed in breadth-first order."""
    across, along = (0, 1) if top_down else (1, 0)
    breadths = [max(node.box.size[across], node.label.size[across]) for node in nodes]
    centres = node_centres([node.parent for node in nodes], breadths, SIBLING_GAP)
    layers = _layers(nodes, centres, along, TIGHT if tight else 1)

    def point(sideways: float, onwards: float) -> Point:
        return (sideways, onwards) if top_down else (onwards, sideways)

    placements = []
    for node, centre, outlet in zip(nodes, centres, _outlets(nodes, centres), strict=True):
        layer, label_size = layers[node.depth], node.label.size
        # From left to right, a layer's boxes get one width, so that they line up and their bars can be compared.
        box_size = node.box.size if top_down else (layer.end - layer.boxes_start, node.box.size[1])
        branch: tuple[Point, ...] = ()
        if node.depth:
            above = layers[node.depth - 1]
            halfway = (above.end + layer.labels_start) / 2
            branch = (
                point(outlet, above.boxes_start + nodes[node.parent].box.size[along]),
                point(outlet, above.end),
                point(outlet, halfway),
                point(centre, halfway),
                point(centre, layer.labels_start),
                point(centre, layer.boxes_start),
            )
        box_corner = point(centre - box_size[across] / 2, layer.boxes_start)
        label_corner = point(centre - label_size[across] / 2, layer.boxes_start - LABEL_GAP - label_size[along])
        placements.append(NodePlacement((*box_corner, *box_size), (*label_corner, *label_size), branch))
    tree_breadth = max(centre + breadth / 2 for centre, breadth in zip(centres, breadths, strict=True))
    return TreeLayout(placements, point(tree_breadth, layers[-1].end), top_down)
