"""Choose the nodes that a picture shows: all of them down to a depth, or the most important ones that fit a slide."""

import heapq
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np

from penjing.analysis.merging import merge_agreeing_leaves
from penjing.arrays import Floats
from penjing.errors import Error
from penjing.kernels.records import UNSEEN
from penjing.messages import tr
from penjing.options import StyleOptions, kinds
from penjing.options.choices import Direction
from penjing.tree import routing
from penjing.tree.conditions import routing_at
from penjing.tree.tree import Tree
from penjing.views.format import cell_text, percent
from penjing.views.picture.drawn_node import DrawnNode
from penjing.views.picture.edge_label import EdgeLabel, edge_label
from penjing.views.picture.layout import TreeLayout, lay_out
from penjing.views.picture.legend import LegendEntry, branch_legend
from penjing.views.picture.node_box import NodeBox, grouped_branches_box, node_box, split_column
from penjing.views.picture.row_count import short_rows_text
from penjing.views.task_drawing import TaskDrawing, drawing_for
from penjing.views.task_text import prediction_text

# The area of a 1600 by 900 slide that the heading, the legend and the margins leave for the tree.
SLIDE_WIDTH, SLIDE_HEIGHT = 1540, 740
# A tree with up to this many leaves is always drawn whole.
MAX_WHOLE_LEAVES = 16
# Another may be this many times larger than that area if it can then be drawn whole.
WHOLE_TREE_OVERFLOW = 1.2
# It may be this many times larger to open a split that has at least `HEAVY_SHARE` of the rows.
HEAVY_SPLIT_OVERFLOW, HEAVY_SHARE = 1.1, 0.25
# A slide opens at most this many splits, and draws at most this many boxes below one split.
MAX_SPLITS, MAX_BRANCHES = 60, 10
# This many splits on a highlighted row's path are opened even if they do not fit.
MAX_PATH_SPLITS = 12
# For each value of `direction`, the values of `top_down` to try, the preferred one first.
DIRECTIONS = {"auto": (True, False), "down": (True,), "right": (False,)}


@dataclass(frozen=True)
class Scene:
    """Everything that a picture shows. `nodes` are in breadth-first order.

    `row_prediction` is set if a row's path is highlighted. `merged` says that some leaves were merged for drawing.
    `is_slide` says that the page has a slide's shape, and that the tree shrinks to fit it.
    """

    drawing: TaskDrawing
    nodes: list[DrawnNode]
    layout: TreeLayout
    branch_legend: list[LegendEntry]
    n_hidden: int
    row_prediction: str | None
    merged: bool
    is_slide: bool


def _row_shares(tree: Tree, row: Floats) -> dict[int, float]:
    """The share of one row that reaches each node on its path."""
    _, nodes, shares = next(routing.visits(tree, row, leaves_only=False))
    return dict(zip(nodes.tolist(), shares.tolist(), strict=True))


class _NodeMaker:
    """Makes the drawn nodes for any set of open splits. Many sets are tried, so boxes and labels are cached."""

    def __init__(self, drawing: TaskDrawing, row: Floats | None, *, details: bool, max_branches: int | None) -> None:
        self.drawing, self.row, self.details, self.max_branches = drawing, row, details, max_branches
        self.tree = tree = drawing.tree
        self.leaves_below = tree.leaves_below()
        self.row_shares = {} if row is None else _row_shares(tree, row)
        self.routing = cache(lambda node: routing_at(tree, node))
        self.box, self.label = cache(self._box), cache(self._label)

    def _row_note(self, node: int, *, is_open: bool) -> str | None:
        """At an open split, the highlighted row's value. At the end of its path, how much of the row arrives."""
        if self.row is None or node not in self.row_shares:
            return None
        if not is_open:
            share = self.row_shares[node]
            return tr("this row") if share == 1 else tr("{share} of this row", share=percent(share))
        position = split_column(self.tree, node)
        column, value = self.tree.schema.columns[position], self.row[0, position]
        if np.isnan(value):
            return tr("this row: missing")
        if column.kind == "category" and value == UNSEEN:
            return tr("this row: unseen")
        return tr("this row: {value}", value=cell_text(column.decode(value)))

    def _box(self, node: int, *, is_open: bool) -> NodeBox:
        hidden_leaves = 0 if is_open or self.tree.is_leaf[node] else self.leaves_below[node]
        row_note = self._row_note(node, is_open=is_open)
        return node_box(self.drawing, node, hidden_leaves=hidden_leaves, row_note=row_note, details=self.details)

    def _label(self, node: int) -> EdgeLabel:
        parent = int(self.tree.parents[node])
        return edge_label(self.routing(parent), int(node - self.tree.first_child[parent]), details=self.details)

    def partition_children(self, node: int) -> tuple[list[int], list[int]]:
        """The children that get a box each, and those that share one. The row's and the heaviest get their own."""
        children = list(self.tree.children(node))
        if self.max_branches is None or len(children) <= self.max_branches:
            return children, []
        children.sort(key=lambda child: (-self.row_shares.get(child, 0), -self.tree.rows[child]))
        return sorted(children[: self.max_branches - 1]), children[self.max_branches - 1 :]

    def _group_parts(self, node: int, grouped: list[int]) -> tuple[NodeBox, EdgeLabel]:
        """The box and the label for some of a node's children together."""
        box = grouped_branches_box(
            n_branches=len(grouped),
            rows=short_rows_text(self.tree.rows[grouped].sum(), self.tree.info.row_weight),
            n_leaves=sum(self.leaves_below[child] for child in grouped),
        )
        return box, EdgeLabel((tr("other levels"),), any(self.label(child).takes_missing for child in grouped))

    def _is_dimmed(self, nodes: list[int]) -> bool:
        return self.row is not None and self.row_shares.keys().isdisjoint(nodes)

    def drawn_nodes(self, opened: Collection[int]) -> tuple[list[DrawnNode], int]:
        """The drawn nodes when these splits are open, and how many of the tree's nodes have no box of their own."""
        rows = self.tree.rows
        drawn = [DrawnNode(0, 0, self.box(0, is_open=0 in opened), EdgeLabel(), share=1)]
        queue = [(0, 0)]  # Each node that has a box, with its position in `drawn`.
        for node, position in queue:
            if node not in opened:
                continue
            separate, grouped = self.partition_children(node)
            depth = drawn[position].depth + 1
            for child in separate:
                queue.append((child, len(drawn)))
                box, share = self.box(child, is_open=child in opened), rows[child] / rows[0]
                drawn.append(DrawnNode(position, depth, box, self.label(child), share, self._is_dimmed([child])))
            if grouped:
                box, label = self._group_parts(node, grouped)
                share = rows[grouped].sum() / rows[0]
                drawn.append(DrawnNode(position, depth, box, label, share, self._is_dimmed(grouped)))
        return drawn, len(self.tree) - len(queue)


def _times_a_slide(layout: TreeLayout) -> float:
    return max(layout.size[0] / SLIDE_WIDTH, layout.size[1] / SLIDE_HEIGHT)


def _overflow(maker: _NodeMaker, opened: Collection[int], *, top_down: bool) -> float:
    """How many times larger than a slide the tree is when these splits are open."""
    return _times_a_slide(lay_out(maker.drawn_nodes(opened)[0], top_down=top_down))


def _layout_for_slide(nodes: list[DrawnNode], *, top_down: bool) -> TreeLayout:
    """The usual layout, or a tight one if that lets the tree be drawn larger."""
    layouts = (lay_out(nodes, top_down=top_down, tight=tight) for tight in (False, True))
    return min(layouts, key=lambda layout: max(1, _times_a_slide(layout)))


def _splits_by_priority(maker: _NodeMaker) -> Iterator[int]:
    """The splits in best-first order: those on the row's path, and then those with the most total impurity."""
    tree = maker.tree
    impurities = tree.task.total_impurity(tree.sums)
    frontier = [(0.0, 0.0, 0)]
    while frontier:
        _, _, node = heapq.heappop(frontier)
        if tree.is_leaf[node]:
            continue
        yield node
        for child in maker.partition_children(node)[0]:
            heapq.heappush(frontier, (-maker.row_shares.get(child, 0), -impurities[child], child))


def _splits_for_slide(maker: _NodeMaker, *, top_down: bool) -> set[int]:
    """Open splits in order of priority, skipping each one that would make the tree too large for a slide."""
    tree = maker.tree
    candidates = list(islice(_splits_by_priority(maker), MAX_SPLITS))
    if len(candidates) < MAX_SPLITS and _overflow(maker, set(candidates), top_down=top_down) <= WHOLE_TREE_OVERFLOW:
        return set(candidates)
    opened = {node for node in candidates[:MAX_PATH_SPLITS] if node == 0 or node in maker.row_shares}
    limit = max(1, _overflow(maker, opened, top_down=top_down))
    for node in candidates:
        if tree.parents[node] not in opened:
            continue
        overflow = _overflow(maker, opened | {node}, top_down=top_down)
        is_heavy = tree.rows[node] >= HEAVY_SHARE * tree.rows[0]
        if overflow <= limit or (is_heavy and overflow <= HEAVY_SPLIT_OVERFLOW):
            opened.add(node)
            limit = max(limit, overflow)
    return opened


def build_scene(
    tree: Tree,
    *,
    max_depth: int | None,
    direction: str,
    row: Floats | None,
    merge: bool,
    details: bool,
    style: StyleOptions,
) -> Scene:
    """Check the picture's options, and choose and place its nodes. `row` is one encoded row to highlight."""
    directions = DIRECTIONS[kinds.Choice.of(Direction).check("direction", direction)]
    if row is not None and len(row) != 1:
        raise Error(tr("A picture lights the path of one row, and {option.row} has {count:,}.", count=len(row)))
    details = kinds.Flag().check("details", details)
    tree = tree if row is None else tree.reading(row)
    tree = tree.literal if details else tree
    drawn_tree = merge_agreeing_leaves(tree) if kinds.Flag().check("merge", merge) else tree
    if max_depth is not None:
        max_depth = kinds.Whole().check("max_depth", max_depth)
    is_slide = max_depth is None
    must_choose = is_slide and drawn_tree.is_leaf.sum() > MAX_WHOLE_LEAVES
    drawing = drawing_for(drawn_tree, style)
    maker = _NodeMaker(drawing, row, details=details, max_branches=MAX_BRANCHES if must_choose else None)
    if must_choose:
        opened = {top_down: _splits_for_slide(maker, top_down=top_down) for top_down in directions}
    else:
        is_open = ~drawn_tree.is_leaf & (drawn_tree.depths < (np.inf if max_depth is None else max_depth))
        opened = {top_down: set(np.flatnonzero(is_open).tolist()) for top_down in directions}

    # Prefer the direction that overflows less. If both fit, prefer the one that opens more splits.
    fits = 1 if is_slide and not must_choose else WHOLE_TREE_OVERFLOW
    ranks = {
        top_down: (max(_overflow(maker, splits, top_down=top_down), fits), -len(splits))
        for top_down, splits in opened.items()
    }
    top_down = min(ranks, key=ranks.__getitem__)
    nodes, n_hidden = maker.drawn_nodes(opened[top_down])
    row_prediction = None
    if row is not None:
        row_prediction = prediction_text(tree, tree.schema.target.decode(routing.predictions(tree, row)[0]))
    return Scene(
        drawing=maker.drawing,
        nodes=nodes,
        layout=(_layout_for_slide if is_slide else lay_out)(nodes, top_down=top_down),
        branch_legend=branch_legend([maker.routing(node) for node in opened[top_down]], details=details),
        n_hidden=n_hidden,
        row_prediction=row_prediction,
        merged=len(drawn_tree) < len(tree),
        is_slide=is_slide,
    )
