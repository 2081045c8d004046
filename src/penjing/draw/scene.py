"""Choose what a picture shows: all down to a depth, or as much of what matters most as fits a slide."""

import heapq
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from typing import Any

import numpy as np

from penjing.draw import colours
from penjing.draw.cards import Card, Deck, percent, rows
from penjing.draw.geometry import Item, Layout, lay_out
from penjing.draw.tags import Tag, tag_of
from penjing.errors import Error, counted
from penjing.explain.layout import shown
from penjing.explain.rules import merged
from penjing.kernels.records import UNSEEN
from penjing.options import kinds
from penjing.tree import routing
from penjing.tree.conditions import Fork, fork_at
from penjing.tree.loss import Floats
from penjing.tree.tree import Tree

# What a 1600 by 900 slide has left beside the heading, the legend and the margins.
ROOM = 1540, 740
# Better to run over by this much than to hide the last few nodes.
STRETCH = 1.2
# And by this much than to hide a split that has such a share of the rows.
HEAVY_STRETCH, HEAVY = 1.1, 0.25
MOST_SPLITS, MOST_BRANCHES, LONGEST_PATH = 60, 10, 12
# For each direction, whether the layouts to try run top down.
DIRECTIONS = {"auto": (True, False), "down": (True,), "right": (False,)}


@dataclass(frozen=True)
class Scene:
    """All that a picture holds. `forks` are those of the splits on show, and `nodes` are the nodes on show."""

    deck: Deck
    items: list[Item]
    layout: Layout
    nodes: list[int]
    forks: list[Fork]
    row_answer: str | None
    merged: bool


class _Stage:
    """Makes the items for any choice of open splits."""

    def __init__(self, tree: Tree, row: Floats | None, details: bool, most_branches: int | None) -> None:
        self.tree, self.row, self.most_branches = tree, row, most_branches
        self.deck = Deck(tree, details)
        self.leaves = tree.leaves_below()
        self.fork = cache(lambda node: fork_at(tree, node))
        self.card, self.tag = cache(self._card), cache(self._tag)

    @cached_property
    def reach(self) -> dict[int, float]:
        """The part of the row that gets to each node on its path."""
        if self.row is None:
            return {}
        _, nodes, shares = next(routing.visits(self.tree, self.row, leaves_only=False))
        return dict(zip(nodes.tolist(), shares.tolist(), strict=True))

    def _remark(self, node: int, is_open: bool) -> str | None:
        if self.row is None or node not in self.reach:
            return None
        if not is_open:
            return "this row" if self.reach[node] == 1 else f"{percent(self.reach[node])} of this row"
        position = self.deck.column(node)
        column, value = self.tree.schema.columns[position], self.row[0, position]
        unseen = column.kind == "category" and value == UNSEEN
        return f"this row: {'missing' if np.isnan(value) else 'unseen' if unseen else shown(column.decode(value))}"

    def _card(self, node: int, is_open: bool) -> Card:
        hidden = 0 if is_open or self.tree.is_leaf[node] else self.leaves[node]
        return self.deck.card(node, hidden, self._remark(node, is_open))

    def _tag(self, node: int) -> Tag:
        parent = int(self.tree.parents[node])
        return tag_of(self.fork(parent), int(node - self.tree.first_child[parent]), self.deck.details)

    def branches(self, node: int) -> tuple[list[int], list[int]]:
        """The children to draw, and those to count. Of very many, the row's and the heaviest are drawn."""
        children = list(self.tree.children(node))
        if self.most_branches is None or len(children) <= self.most_branches:
            return children, []
        children.sort(key=lambda child: (-self.reach.get(child, 0), -self.tree.weights[child]))
        return sorted(children[: self.most_branches - 1]), children[self.most_branches - 1 :]

    def splits_by_merit(self) -> Iterator[int]:
        """The splits, parents first: those on the row's path, then those with most impurity left to explain."""
        tree = self.tree
        unexplained = tree.objective.weigh(tree.sums)[1] * tree.objective.mass(tree.sums)
        waiting = [(0.0, 0.0, 0)]
        while waiting:
            if not tree.is_leaf[node := heapq.heappop(waiting)[2]]:
                yield node
                for child in self.branches(node)[0]:
                    heapq.heappush(waiting, (-self.reach.get(child, 0), -unexplained[child], child))

    def _rest(self, parent: int, depth: int, others: list[int]) -> Item:
        """One item for the branches that are only counted."""
        tree, weight = self.tree, self.tree.weights[others].sum()
        hidden = counted(sum(self.leaves[other] for other in others), "leaf", "leaves")
        card = Card("folded", (f"{len(others):,} branches",), (rows(weight), f"{hidden} hidden"), colours.OTHER)
        above = int(tree.parents[others[0]])
        fallback = self.fork(above).fallback
        tag = Tag(("other levels",), fallback is not None and tree.children(above)[fallback] in others)
        dimmed = bool(self.reach) and self.reach.keys().isdisjoint(others)
        return Item(parent, depth, card, tag, weight / tree.weights[0], dimmed)

    def items(self, opened: Collection[int]) -> tuple[list[Item], list[int]]:
        """The items with these splits open, breadth first, and the nodes among them."""
        tree = self.tree
        items = [Item(0, 0, self.card(0, 0 in opened), Tag(), 1)]
        places = [(0, 0)]
        for node, place in places:
            if node not in opened:
                continue
            drawn, others = self.branches(node)
            depth = items[place].depth + 1
            for child in drawn:
                places.append((child, len(items)))
                share, dimmed = tree.weights[child] / tree.weights[0], bool(self.reach) and child not in self.reach
                items.append(Item(place, depth, self.card(child, child in opened), self.tag(child), share, dimmed))
            if others:
                items.append(self._rest(place, depth, others))
        return items, [node for node, _ in places]

    def overflow(self, opened: Collection[int], down: bool) -> float:
        """How many times too large for a slide the picture would be."""
        width, height = lay_out(self.items(opened)[0], down).size
        return max(width / ROOM[0], height / ROOM[1])

    def fitting(self, down: bool) -> set[int]:
        """The splits to open on a slide."""
        candidates = list(islice(self.splits_by_merit(), MOST_SPLITS))
        if len(candidates) < MOST_SPLITS and self.overflow(set(candidates), down) <= STRETCH:
            return set(candidates)
        opened = {node for node in candidates[:LONGEST_PATH] if node in self.reach or not node}
        limit = max(1, self.overflow(opened, down))
        for node in candidates:
            if self.tree.parents[node] in opened:
                overflow, heavy = (
                    self.overflow(opened | {node}, down),
                    self.tree.weights[node] >= HEAVY * self.tree.weights[0],
                )
                if overflow <= limit or (heavy and overflow <= HEAVY_STRETCH):
                    opened.add(node)
                    limit = max(limit, overflow)
        return opened


def scene_of(tree: Tree, max_depth: Any, direction: Any, row: Floats | None, merge: Any, details: Any) -> Scene:
    """The scene for the picture's options. `row` is one encoded row, whose path is lit."""
    ways = DIRECTIONS[kinds.Choice(*DIRECTIONS).check("direction", direction)]
    if row is not None and len(row) != 1:
        raise Error(f"A picture lights the path of one row, and `row` has {len(row):,}.")
    drawn = merged(tree) if kinds.Flag().check("merge", merge) else tree
    stage = _Stage(drawn, row, kinds.Flag().check("details", details), MOST_BRANCHES if max_depth is None else None)
    if max_depth is None:
        choices = {down: stage.fitting(down) for down in ways}
    else:
        shallow = ~drawn.is_leaf & (drawn.depths < kinds.Whole().check("max_depth", max_depth))
        choices = {down: set(np.flatnonzero(shallow).tolist()) for down in ways}
    # Whichever way fits better, then whichever shows more, then top down.
    down = min(ways, key=lambda down: (max(stage.overflow(choices[down], down), STRETCH), -len(choices[down])))
    items, nodes = stage.items(choices[down])
    answer = None if row is None else stage.deck.answer(routing.answers(tree, row)[0])
    forks = list(map(stage.fork, choices[down]))
    return Scene(stage.deck, items, lay_out(items, down), nodes, forks, answer, len(drawn) < len(tree))
