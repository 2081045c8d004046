"""The `Source` for a table in memory. grow/source.py says what each method is for."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from penjing.arrays import Floats, Indices, Mask
from penjing.engines.memory.binned_table import BinnedTable, are_large, can_be_binned
from penjing.engines.memory.buffers import Buffers
from penjing.engines.memory.layout import column_layout
from penjing.engines.memory.observed_thresholds import ObservedValues
from penjing.engines.memory.partition import Branching, Partitioner
from penjing.engines.memory.presort import Entries, presort_nodes
from penjing.engines.memory.splitter import CandidateScores, Splitter, search_params
from penjing.engines.memory.surrogates import low_mean_first, surrogate_params, with_surrogates
from penjing.engines.missing_policy import is_fractional, missing_shares, with_missing_branch
from penjing.grow.source import NodeStats
from penjing.kernels import CandidateTable, Histograms, SearchParams, SlotMove, Slots, partition
from penjing.options.recipes import Recipe
from penjing.tables.examples import Examples
from penjing.tasks import Task
from penjing.threads import Block, over_blocks
from penjing.tree.splits import Splits, concatenate_records

# Copies of fractional rows may make a batch larger than the table, as long as it has no more entries than this.
MAX_ENTRIES = 1 << 23


@dataclass(frozen=True)
class WholeTable:
    """What a source of only some rows must know of the whole table, to find the splits that training would find.

    The lightest row scales the size limits of surrogates, and observed thresholds may be any row's values.
    """

    lightest_row: float
    observed: ObservedValues | None

    @staticmethod
    def of(examples: Examples, recipe: Recipe) -> "WholeTable":
        """Describe a table. This is cheap, because a column is sorted only when a threshold in it is first needed."""
        observed = ObservedValues(examples.values, recipe.slack) if recipe.search.thresholds == "observed" else None
        return WholeTable(float(examples.weights.min()), observed)


def _entries_in(prepared: Entries | Histograms | None) -> Entries | None:
    return None if isinstance(prepared, Histograms) else prepared


class _RootNode(NamedTuple):
    """All of a source's rows, before any split."""

    slots: Slots
    sums: Floats
    entries: Entries | None
    unit_weights: bool


class MemorySource:
    """A table whose columns are sorted once, or if it is large, binned once and then sorted in its small nodes.

    The validation rows in `held_out` follow the training rows down each split. Only a `reusable` source can grow more
    than one tree. If the rows are those of one node, `part_of` describes the table that they come from.
    """

    def __init__(
        self,
        examples: Examples,
        recipe: Recipe,
        task: Task,
        threads: int,
        held_out: Examples | None = None,
        *,
        reusable: bool = False,
        part_of: WholeTable | None = None,
    ) -> None:
        self.schema, self.recipe, self.task, self.threads = examples.schema, recipe, task, threads
        self.values, self.n_columns, self.reusable = examples.values, len(examples.schema.columns), reusable
        self._examples = examples
        self.max_slots = max(len(examples), MAX_ENTRIES // self.n_columns)
        self.buffers = Buffers()
        self.layout = column_layout(self.values, self.schema, recipe, task, threads)
        self.splitter = Splitter(self.values, self.layout, task, recipe.search, threads)
        self.params = search_params(recipe, task)
        self.partitioner = Partitioner(self.values, examples.targets, task, threads)

        self.held_out: Partitioner | None = None
        self._held_slots: Slots | None = None
        self._held_sums: Floats | None = None
        if held_out:
            self.held_out = Partitioner(held_out.values, held_out.targets, task)
            self._held_slots, self._held_sums = self.held_out.at_root(held_out.weights)

        slots, sums = self.partitioner.at_root(examples.weights)
        self.lightest_row = float(examples.weights.min())
        self.is_binned = can_be_binned(self.layout.columns, len(examples), recipe, task) and self.are_large(slots.spans)
        # A source that only follows given splits never needs the codes. Subsets share them through this cache.
        self.binned = cache(partial(BinnedTable, self.splitter.table, threads))
        # For the same reason, the rows of one node are not sorted until they are searched.
        entries = None if self.is_binned or part_of is not None else self.presorted(slots)
        root = _RootNode(slots, sums, entries, unit_weights=self.lightest_row == examples.weights.max() == 1)
        self._root: _RootNode | None = root
        self.observed = self._observed_at(root) if part_of is None else part_of.observed
        if part_of is not None:
            self.lightest_row = min(self.lightest_row, part_of.lightest_row)

    def are_large(self, spans: Indices) -> bool:
        """Whether nodes with these spans are searched faster through histograms than in sorted order."""
        return are_large(self.layout.columns, self.params, spans, self.task.n_sums)

    def presorted(self, slots: Slots) -> Entries:
        """The entries of some nodes, made from the table."""
        entries = self.buffers.empty(len(slots.rows) * self.n_columns, np.uint32)
        presort_nodes(self.values, self.layout, slots, self.threads, entries)
        return entries

    def _observed_at(self, root: _RootNode) -> ObservedValues | None:
        """The values of the root's rows, if the recipe puts thresholds on them."""
        if self.recipe.search.thresholds != "observed":
            return None
        assert root.entries is not None
        presorted = root.slots.rows, root.entries.reshape(self.n_columns, -1)
        return ObservedValues(self.values, self.recipe.slack, presorted)

    def root(self) -> "MemoryPartition":
        """All rows, as a partition with a single child."""
        root = self._root
        assert root is not None, "Only a reusable source can grow a second tree."
        if not self.reusable:
            # Let go of the root's entries, so that their memory can be reused once the root is split.
            self._root = None
        stats = NodeStats.of_root(self.task, self.recipe, root.sums, self._held_sums)
        return MemoryPartition(
            self, stats, Splits.join([]), root.slots, self._held_slots, root.unit_weights, root.entries
        )

    def subset(self, keep: Mask | Indices) -> "MemorySource":
        """The same source with only some rows. They are one branch of a split, and need no new sort or codes."""
        root = self._root
        assert root is not None, "Only a reusable source has subsets once it has grown a tree."
        if keep.dtype != bool:
            slots, _ = self.partitioner.at_root(self._examples.weights_of(keep.astype(np.intp)))
            root = root._replace(slots=slots, unit_weights=False)
        kept_or_not = Branching(np.array([0, 2], np.intp), (keep == 0).astype(np.int32), known=np.zeros(2), unplaced=0)
        move, moved, sums = self.partitioner.move(root.slots, kept_or_not, shares=np.zeros(2))
        kept = np.zeros(1, np.intp)
        entries = None if root.entries is None else self.move_entries(root.entries, move, kept)
        slots, entries = self.copied(moved.at(kept), entries)
        source = copy(self)
        source._root = _RootNode(slots, sums[:1], entries, root.unit_weights)
        source.observed = source._observed_at(source._root)
        return source

    def move_entries(self, entries: Entries, move: SlotMove, children: Indices) -> Entries:
        """The entries of some children, whose slots have been moved. Those of the other children are left unwritten."""
        wanted = np.zeros(len(move.layout.child_spans), np.uint8)
        wanted[children] = 1
        moved = self.buffers.empty(len(move.origins) * self.n_columns, np.uint32)

        def move_block(block: Block) -> None:
            partition.move_entries(self.layout.columns, entries, move, wanted, block, moved)

        over_blocks(move_block, move.layout.spans, self.n_columns, self.threads)
        return moved

    def copied(self, slots: Slots, entries: Entries | None) -> tuple[Slots, Entries | None]:
        """A copy of some nodes' slots and entries, which lets those of the other nodes be freed."""
        if entries is None:
            return slots.copied(), None
        window = slots.window()
        return slots.copied(), entries[window.start * self.n_columns : window.stop * self.n_columns].copy()


@dataclass(slots=True)
class MemoryCandidates(CandidateScores):
    """Every column's best split at every node of a batch."""

    source: MemorySource
    found: CandidateTable

    def splits(self, nodes: Indices, ranking: Indices) -> Splits:
        """For some nodes, the splits on the ranked columns."""
        source = self.source
        ranked, listed = source.splitter.finish(self.found, nodes, ranking)
        if source.observed:
            lower_rows = self.found.records["first"][nodes[:, None], ranking[nodes]]
            source.observed.lower(ranked, lower_rows, source.values)
        return Splits(concatenate_records(ranked[:, :1]), concatenate_records(ranked[:, 1:]), listed)


@dataclass(slots=True)
class MemoryBatch:
    """The slots of some nodes that may yet be split. `unit_weights` says that every slot weighs 1.

    `prepared` is what the search reads. In a binned table it is not made until then, unless the parents' can help.
    """

    source: MemorySource
    nodes: NodeStats
    slots: Slots
    held_out: Slots | None
    unit_weights: bool
    prepared: Entries | Histograms | None

    def _params(self) -> SearchParams:
        return self.source.params | {"unit_weights": self.unit_weights}

    def search(self, ties: Floats, n_ranked: int | None = None) -> MemoryCandidates:
        """Find every column's best split at every node."""
        source, nodes, params = self.source, self.nodes, self._params()
        if self.prepared is None and source.is_binned and source.are_large(self.slots.spans):
            self.prepared = source.binned().counted(params, self.slots, source.task.n_sums)
        elif self.prepared is None:
            self.prepared = source.presorted(self.slots)
        found = source.splitter.search(params, self.prepared, self.slots, nodes.sums, ties, nodes.bounds, n_ranked)
        return MemoryCandidates(source, found)

    def partition(self, nodes: Indices, splits: Splits) -> "MemoryPartition":
        """Send the rows of some nodes down their splits, and complete those splits' rules for missing values."""
        source, slots = self.source, self.slots.at(nodes)
        partitioner, recipe = source.partitioner, source.recipe
        branching = partitioner.branch(slots, splits)
        if recipe.search.low_mean_first:
            splits = low_mean_first(splits, slots, branching)
            branching = partitioner.branch(slots, splits)

        fractional = is_fractional(recipe)
        # If no row needs them, the shares are never read, and any array of their size will do.
        shares = missing_shares(recipe, branching) if fractional or branching.unplaced else branching.known
        if recipe.missing == "surrogate":
            params = surrogate_params(source.params, source.lightest_row)
            if self.prepared is None and not source.is_binned:
                self.prepared = source.presorted(self.slots)
            entries = _entries_in(self.prepared)
            searched = source.binned() if entries is None else entries
            splits = with_surrogates(splits, source.splitter, params, searched, slots, branching)
            if branching.unplaced:
                branching = partitioner.branch(slots, splits)
        unit_weights = self.unit_weights and not (fractional and branching.unplaced)
        move, moved, sums = partitioner.move(slots, branching, shares, unit_weights=unit_weights)

        children = self.nodes.of_children(source.task, nodes, splits, sums)
        splits = with_missing_branch(recipe, splits, branching, children.weight)
        held_slots = None
        if source.held_out is not None and self.held_out is not None:
            waiting = self.held_out.at(nodes)
            _, held_slots, held_sums = source.held_out.move(waiting, source.held_out.branch(waiting, splits), shares)
            children = replace(children, held_out=held_sums)
        return MemoryPartition(source, children, splits, moved, held_slots, unit_weights, self.prepared, move, nodes)

    def follow(self, splits: Splits, shares: Floats) -> "MemoryPartition":
        """Send every node's rows down a finished split.

        Fractional rows are shared in proportion to the rows that have a branch, or by `shares` if a node has none.
        """
        source = self.source
        branching = source.partitioner.branch(self.slots, splits)
        with np.errstate(invalid="ignore"):
            known_shares = branching.known_shares()
        shares = np.where(known_shares >= 0, known_shares, shares)
        unit_weights = self.unit_weights and not branching.unplaced
        move, moved, sums = source.partitioner.move(self.slots, branching, shares, unit_weights=unit_weights)
        nodes = np.arange(len(splits))
        children = self.nodes.of_children(source.task, nodes, splits, sums)
        return MemoryPartition(source, children, splits, moved, None, unit_weights, self.prepared, move, nodes)

    def branch_sums(self, node: int, split: Splits) -> tuple[Floats, Floats]:
        """The sums of a node's rows that a split gives a branch, in total and by branch."""
        # One node is one block of work, so callers that have many splits spread those over the threads.
        partitioner, slots = replace(self.source.partitioner, threads=1), self.slots.at(np.array([node]))
        slots = slots if slots.window() == slice(0, len(slots.rows)) else slots.copied()
        branching = partitioner.branch(slots, split)
        shares = np.zeros(len(branching.known))
        if len(slots.labels) and not branching.unplaced:
            # Classes can be counted where the rows lie, which is several times faster than moving them.
            n_classes = partitioner.task.n_classes
            cells = branching.branches * np.intp(n_classes) + slots.labels
            counts = np.bincount(cells, None if self.unit_weights else slots.weights, len(shares) * n_classes)
            return self.nodes.sums[node], counts.reshape(-1, n_classes).astype(float)
        _, placed, by_branch = partitioner.move(slots, branching, shares, unit_weights=self.unit_weights)
        if not branching.unplaced:
            return self.nodes.sums[node], by_branch
        _, total = partitioner.summed(placed.rows, placed.weights, np.array([[0, len(placed.rows)]], np.intp))
        return total[0], by_branch

    def every_cut(self, node: int, column: int, tie: float) -> tuple[Floats, Floats]:
        """The thresholds that the search tries in a numeric column at a node, and their gains."""
        source, slots = self.source, self.slots.at(np.array([node])).copied()
        cuts, lower_rows = source.splitter.every_cut(
            self._params(), slots, self.nodes.take(np.array([node])), tie, column
        )
        if source.observed:
            source.observed.lower(cuts, lower_rows, source.values)
        return cuts["threshold"].copy(), cuts["gain"].copy()


@dataclass(slots=True)
class MemoryPartition:
    """The children of some splits, with their slots in place.

    `prepared` is still that of the batch in which `parents` are the split nodes, unless there is no `move`. Only the
    children that are opened get their own.
    """

    source: MemorySource
    children: NodeStats
    splits: Splits
    slots: Slots
    held_out: Slots | None
    unit_weights: bool
    prepared: Entries | Histograms | None
    move: SlotMove | None = None
    parents: Indices | None = None

    @property
    def n_copies(self) -> int:
        """How many more slots the children have than their parents."""
        if self.move is None:
            return len(self.slots.rows)
        spans = self.move.layout.spans
        return 0 if self.unit_weights else len(self.move.origins) - int((spans[:, 1] - spans[:, 0]).sum())

    def open(self, children: Indices, max_nodes: int) -> Iterator[tuple[Indices, MemoryBatch]]:
        """Hand over some children in batches, each within the limits on nodes and on slots."""
        if not len(children):
            return
        source, spans, max_slots = self.source, self.slots.spans, self.source.max_slots
        entries = _entries_in(self.prepared)
        if entries is not None and self.move is not None:
            entries = source.move_entries(entries, self.move, children)
        elif entries is None and not source.are_large(spans[children]):
            # These nodes are about to be sorted, and small batches need less room to move their entries in.
            max_slots = MAX_ENTRIES // source.n_columns
        if len(children) <= max_nodes and spans[-1, 1] <= max_slots:
            slots = self.slots.at(children)
            yield children, self._batch(children, slots, self._counted(children, slots) if entries is None else entries)
            return
        while len(children):
            n_fitting = spans[children, 1].searchsorted(spans[children[0], 0] + max_slots)
            count = max(1, min(max_nodes, n_fitting))
            members, children = children[:count], children[count:]
            own_slots, own_entries = source.copied(self.slots.at(members), entries)
            yield members, self._batch(members, own_slots, own_entries)

    def _counted(self, children: Indices, slots: Slots) -> Histograms | None:
        """The histograms of some large children, if their parents have histograms to subtract from."""
        source, above = self.source, self.prepared
        if not (isinstance(above, Histograms) and self.unit_weights and source.are_large(slots.spans)):
            return None
        assert self.move is not None and self.parents is not None
        first_child, spans = self.move.layout.first_child, self.slots.spans
        left_out = spans[:, 1] - spans[:, 0]
        left_out[children] = 0
        ranges = children.searchsorted(first_child)
        families = np.stack([self.parents, ranges[:-1], ranges[1:]], axis=1)
        is_whole = np.add.reduceat(left_out, first_child[:-1]) == 0
        params = source.params | {"unit_weights": True}
        return source.binned().counted(params, slots, source.task.n_sums, above, families[is_whole])

    def _batch(self, members: Indices, slots: Slots, prepared: Entries | Histograms | None) -> MemoryBatch:
        held_out = None if self.held_out is None else self.held_out.at(members)
        return MemoryBatch(self.source, self.children.take(members), slots, held_out, self.unit_weights, prepared)
