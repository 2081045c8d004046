"""The source for a table in memory. grow/source.py says what each method is for."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from penjing.grow.buffers import Buffers
from penjing.grow.cells import Cells, lay_out
from penjing.grow.observed import ObservedValues
from penjing.grow.recipes import Recipe
from penjing.grow.searching import Found, FoundCandidates, Searcher, rules_for
from penjing.grow.slots import Branching, Move, Rows, Slots
from penjing.grow.source import Nodes
from penjing.grow.surrogates import low_mean_first, with_surrogates
from penjing.kernels import moving
from penjing.kernels.records import NO_BRANCH
from penjing.tables.examples import Examples
from penjing.threads import over_nodes
from penjing.tree.loss import Floats, Indices, Objective
from penjing.tree.splits import Splits, side_by_side

# When fractional rows multiply, a batch may outgrow the table up to this many cells.
MOST_CELLS = 1 << 23


class MemorySource:
    """A table, sorted once. With `held_out`, those validation rows follow the training rows down each split."""

    def __init__(
        self, examples: Examples, recipe: Recipe, objective: Objective, threads: int, held_out: Examples | None = None
    ) -> None:
        self.schema, self.recipe, self.objective, self.threads = examples.schema, recipe, objective, threads
        self.rows = Rows(examples.values, examples.targets, objective.n_classes, threads)
        self.n_columns, self.buffers = len(self.schema.columns), Buffers()
        cells = self.buffers.empty(examples.values.size, np.uint32)
        self.layout = lay_out(examples.values, self.schema, recipe, threads, cells.reshape(self.n_columns, -1))
        self.searcher = Searcher(examples.values, self.layout, objective, recipe.manner, threads)
        self.rules = rules_for(recipe, objective)
        self.reused = recipe.prune == "cv" or recipe.effort > 0
        self.lightest_row = float(examples.weights.min())
        self.most_slots = max(len(examples), MOST_CELLS // self.n_columns)
        self.held_out = held_out and Rows(held_out.values, held_out.targets, objective.n_classes)
        self._held_root = self.held_out.at_root(held_out.weights) if held_out and self.held_out else None
        self._plant(cells, *self.rows.at_root(examples.weights), self.lightest_row == examples.weights.max() == 1)

    def _plant(self, cells: Cells, slots: Slots, sums: Floats, unit_weights: bool) -> None:
        self._roots = [(cells, slots, sums, unit_weights)]
        manner, by_column = self.recipe.manner, cells.reshape(self.n_columns, -1)
        self.observed = None
        if manner.observed_thresholds:
            self.observed = ObservedValues(self.rows.values, slots.rows, by_column, manner.slack)

    def nodes(self, sums: Floats, held_out: tuple[Slots, Floats] | None) -> Nodes:
        """Nodes with these sums."""
        return Nodes(sums, *self.objective.weigh(sums), held_out and held_out[1])

    def root(self) -> "MemoryDivision":
        """All rows, as the one child of no split. Unless more trees will share it, the sort is handed over for good."""
        cells, slots, sums, unit_weights = self._roots[0] if self.reused else self._roots.pop()
        held = self._held_root
        return MemoryDivision(
            self, self.nodes(sums, held), Splits.join([]), slots, held and held[0], unit_weights, cells
        )

    def subset(self, keep: NDArray[np.bool_]) -> "MemorySource":
        """The same source with only some rows, which shares this one's sort."""
        cells, slots, _, unit_weights = self._roots[0]
        halves = Branching(np.array([0, 2], np.intp), (~keep).astype(np.int32), np.zeros(2), 0)
        move, moved, sums = self.rows.move(slots, halves, halves.known)
        first = np.zeros(1, np.intp)
        source = copy(self)
        kept, cells = self.copied(moved.at(first), self.move_cells(cells, move, first))
        source._plant(cells, kept, sums[:1], unit_weights)
        return source

    def move_cells(self, cells: Cells, move: Move, children: Indices) -> Cells:
        """The cells of some children, after their slots have moved."""
        wanted = np.zeros(len(move.owned), np.uint8)
        wanted[children] = 1
        moved = self.buffers.empty(len(move.origins) * self.n_columns, np.uint32)
        how = move.branches, move.places, move.owned, move.child_spans, move.origins, wanted

        def move_some(some: slice, first: int, last: int) -> None:
            nodes = move.spans[some], move.first_child[some.start :]
            cursors = np.empty((len(wanted), 2), np.intp)
            moving.move_cells(self.layout.columns, first, last, cells, *nodes, *how, cursors, moved)

        over_nodes(move_some, move.spans, self.n_columns, self.threads)
        return moved

    def copied(self, slots: Slots, cells: Cells) -> tuple[Slots, Cells]:
        """A copy of some nodes' slots and cells, which lets those of other nodes be freed."""
        window = slots.window()
        return slots.copied(), cells[window.start * self.n_columns : window.stop * self.n_columns].copy()


@dataclass(slots=True)
class MemoryCandidates(FoundCandidates):
    """What the search found for one batch."""

    source: MemorySource
    found: Found

    def splits(self, nodes: Indices, ranking: Indices) -> Splits:
        """The ranked columns' splits."""
        kept, levels = self.source.searcher.finish(self.found, nodes, ranking)
        if self.source.observed:
            self.source.observed.lower(kept, self.found.records["first"][nodes[:, None], ranking[nodes]])
        return Splits(side_by_side(kept[:, :1]), side_by_side(kept[:, 1:]), levels)


@dataclass(slots=True)
class MemoryBatch:
    """The slots and cells of some open nodes."""

    source: MemorySource
    nodes: Nodes
    slots: Slots
    held_out: Slots | None
    unit_weights: bool
    cells: Cells

    def search(self, ties: Floats) -> MemoryCandidates:
        """Find the candidates."""
        rules = self.source.rules | {"unit_weights": self.unit_weights}
        found = self.source.searcher.search(rules, self.cells, self.slots, self.nodes.sums, ties)
        return MemoryCandidates(self.source, found)

    def divide(self, nodes: Indices, splits: Splits) -> "MemoryDivision":
        """Send the rows of some nodes down their splits."""
        source, slots = self.source, self.slots.at(nodes)
        rows, recipe = source.rows, source.recipe
        branching = rows.branch(slots, splits)
        if recipe.manner.low_mean_first:
            splits = low_mean_first(splits, slots, branching)
            branching = rows.branch(slots, splits)

        fractional = recipe.missing == "fractional"
        if fractional:
            shares = branching.known_shares()
        else:
            shares = branching.all_to(branching.heaviest(branching.known)) if branching.unplaced else branching.known
        if recipe.missing == "surrogate":
            one_row = min(1, source.lightest_row)
            splits = with_surrogates(splits, source.searcher, source.rules, one_row, self.cells, slots, branching)
            branching = rows.branch(slots, splits) if branching.unplaced else branching
        unit_weights = self.unit_weights and not (fractional and branching.unplaced)
        move, moved, sums = rows.move(slots, branching, shares, unit_weights)

        weight, impurity = source.objective.weigh(sums)
        if not fractional:
            splits = Splits(side_by_side(splits.rules), splits.rivals, splits.levels)
            missing = splits.chosen["missing"]
            np.copyto(missing, branching.heaviest(weight), where=missing == NO_BRANCH)
        held_slots = held_sums = None
        if source.held_out and self.held_out:
            waiting = self.held_out.at(nodes)
            _, held_slots, held_sums = source.held_out.move(waiting, source.held_out.branch(waiting, splits), shares)
        children = Nodes(sums, weight, impurity, held_sums)
        return MemoryDivision(source, children, splits, moved, held_slots, unit_weights, self.cells, move)

    def follow(self, splits: Splits, shares: Floats) -> "MemoryDivision":
        """Send every node's rows down a finished split. Fractional rows go by `shares` where no row has a branch."""
        source = self.source
        branching = source.rows.branch(self.slots, splits)
        with np.errstate(invalid="ignore"):
            known = branching.known_shares()
        unit_weights = self.unit_weights and not branching.unplaced
        move, moved, sums = source.rows.move(self.slots, branching, np.where(known >= 0, known, shares), unit_weights)
        return MemoryDivision(source, source.nodes(sums, None), splits, moved, None, unit_weights, self.cells, move)

    def branch_sums(self, node: int, split: Splits) -> tuple[Floats, Floats]:
        """Sum the rows that a split gives a branch, in all and by branch."""
        rows, slots = self.source.rows, self.slots.at(np.array([node])).copied()
        branches = rows.branch(slots, split).branches
        order = branches.argsort(kind="stable")
        ends = branches[order].searchsorted(np.arange(split.chosen["branches"][0] + 1))
        spans = np.array([(ends[0], ends[-1])]), np.stack([ends[:-1], ends[1:]], axis=1)
        known, by_branch = (rows.summed(slots.rows[order], slots.weights[order], these)[1] for these in spans)
        return known[0], by_branch

    def every_cut(self, node: int, column: int, tie: float) -> tuple[Floats, Floats]:
        """List the thresholds of a numeric column, and their gains."""
        source, slots = self.source, self.slots.at(np.array([node])).copied()
        rules = source.rules | {"unit_weights": self.unit_weights}
        cuts, lower_rows = source.searcher.every_cut(rules, slots, self.nodes.sums[[node]], tie, column)
        if source.observed:
            source.observed.lower(cuts, lower_rows)
        return cuts["threshold"].copy(), cuts["gain"].copy()


@dataclass(slots=True)
class MemoryDivision:
    """Children whose slots are in place. Their cells follow by `move` only if they are opened."""

    source: MemorySource
    children: Nodes
    splits: Splits
    slots: Slots
    held_out: Slots | None
    unit_weights: bool
    cells: Cells
    move: Move | None = None

    def open(self, children: Indices, most_nodes: int) -> Iterator[tuple[Indices, MemoryBatch]]:
        """Hand over some children in batches."""
        if not len(children):
            return
        cells = self.source.move_cells(self.cells, self.move, children) if self.move else self.cells
        spans, most_slots = self.slots.spans, self.source.most_slots
        whole = len(children) <= most_nodes and spans[-1, 1] <= most_slots
        while len(children):
            fitting = len(children) if whole else spans[children, 1].searchsorted(spans[children[0], 0] + most_slots)
            count = max(1, min(most_nodes, fitting))
            members, children = children[:count], children[count:]
            slots, held_out = self.slots.at(members), self.held_out and self.held_out.at(members)
            own = (slots, cells) if whole else self.source.copied(slots, cells)
            yield (
                members,
                MemoryBatch(self.source, self.children.take(members), own[0], held_out, self.unit_weights, own[1]),
            )
