"""The `Source` for a table inside an engine. `grow/source.py` describes the protocols.

A batch is a scratch table of its nodes' rows, so each depth of the tree reads an open row a fixed number of times.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from penjing import progress
from penjing.arrays import Floats, Indices
from penjing.engines.missing_policy import is_fractional, missing_shares, with_missing_branch
from penjing.engines.sql.histograms import (
    Histogram,
    HistogramCandidates,
    HistogramSplitter,
    append_by_subtraction,
    build_histograms,
)
from penjing.engines.sql.node_rows import SqlRows
from penjing.engines.sql.routing_table import RoutingTable
from penjing.engines.sql.sql_folds import SqlFilter
from penjing.engines.sql.task_sql import sql_for
from penjing.errors import Error
from penjing.grow.source import NodeStats
from penjing.messages import tr
from penjing.options.recipes import Recipe
from penjing.tasks import Task
from penjing.tree.splits import Splits

# The most sums that a batch may fetch, unless it is a single node.
MAX_BATCH_SUMS = 1 << 22


def batch_slices(sizes: Floats, max_nodes: int) -> Iterator[slice]:
    """Divide nodes into runs of at most `max_nodes`, whose sizes add up to at most `MAX_BATCH_SUMS`."""
    ends, start = sizes.cumsum(), 0
    while start < len(sizes):
        last_that_fits = int(ends.searchsorted(ends[start] - sizes[start] + MAX_BATCH_SUMS, "right"))
        stop = max(start + 1, min(last_that_fits, start + max_nodes))
        yield slice(start, stop)
        start = stop


class SqlSource:
    """A binned table. The validation rows in `held_out`, if there are any, follow its rows down each split."""

    def __init__(self, rows: SqlRows, recipe: Recipe, task: Task, held_out: SqlRows | None) -> None:
        assert rows.packing
        self.rows, self.held_out = rows, held_out
        self.schema, self.recipe, self.task, self.task_sql = rows.schema, recipe, task, sql_for(task)
        self.splitter = HistogramSplitter(rows.schema, rows.packing.bins, recipe, task)
        self.lightest_row: float = rows.backend.fetch_rows(rows.query.select("min(w)"))[0][0] if rows.weighted else 1.0
        self.sums_per_node = sum(bins.n_codes for bins in rows.packing.bins) * self.task_sql.sums_per_bin
        self.max_levels = max(len(column.levels) for column in rows.schema.columns)

    def root(self) -> "SqlPartition":
        """All rows, as a partition with a single child."""
        held_sums = self.held_out.root_sums(self.task_sql) if self.held_out else None
        root = NodeStats.of_root(self.task, self.recipe, self.rows.root_sums(self.task_sql), held_sums)
        return SqlPartition(self, root, Splits.join([]))

    def subset(self, keep: SqlFilter) -> "SqlSource":
        """The same source with only some rows."""
        source = copy(self)
        source.rows = keep(self.rows)
        return source


@dataclass(slots=True)
class SqlBatch:
    """The rows of some open nodes at one depth, and their histograms."""

    source: SqlSource
    nodes: NodeStats
    rows: SqlRows
    held_out: SqlRows | None
    histograms: list[Histogram]
    depth: int
    has_fractions: bool  # Whether a split above has shared some rows among its branches.

    def search(self, ties: Floats, n_ranked: int | None = None) -> HistogramCandidates:
        """Find every column's best split at every node."""
        return self.source.splitter.search(self.histograms, self.nodes, ties)

    def partition(self, nodes: Indices, splits: Splits) -> "SqlPartition":
        """Work out the sums of some nodes' children. The rows are copied only when a child is opened."""
        source, recipe, task_sql = self.source, self.source.recipe, self.source.task_sql
        proxies, slots = source.splitter.proxy_rows(self.histograms, self.nodes.sums, nodes, splits.chosen["column"])
        branching = proxies.branch(slots, splits)
        shares = missing_shares(recipe, branching)
        _, _, sums = proxies.move(slots, branching, shares)
        splits = with_missing_branch(recipe, splits, branching, source.task.weight_and_impurity(sums)[0])

        training_shares = shares
        if not branching.unplaced:
            # No training row will use the shares, and fractional ones would give every row a weight column.
            training_shares = branching.all_to(np.zeros(len(nodes), np.int32))
        routing = RoutingTable.of(source.schema, splits, training_shares)
        children, centres = np.arange(len(sums)), task_sql.centres(sums)
        if not task_sql.sums_are_counts:
            sums = task_sql.node_sums(self.rows.moved(nodes, routing, children, centres), centres)
        held_routing = held_sums = None
        if self.held_out:
            held_routing = RoutingTable.of(source.schema, splits, shares)
            held_sums = task_sql.node_sums(self.held_out.moved(nodes, held_routing, children, centres), centres)
        has_fractions = self.has_fractions or (is_fractional(recipe) and branching.unplaced > 0)
        parents = SplitParents(self, nodes, routing, held_routing, has_fractions=has_fractions)
        stats = replace(self.nodes.of_children(source.task, nodes, splits, sums), held_out=held_sums)
        return SqlPartition(source, stats, splits, parents)

    def branch_sums(self, node: int, split: Splits) -> tuple[Floats, Floats]:
        """Refuse, because a trace needs the rows in memory."""
        raise Error(tr("The worked steps need the rows in memory. Set {option.engine:memory}."))

    def every_cut(self, node: int, column: int, tie: float) -> tuple[Floats, Floats]:
        """Refuse, because a trace needs the rows in memory."""
        raise Error(tr("Listing every cut needs the rows in memory. Set {option.engine:memory}."))


@dataclass(slots=True)
class SplitParents:
    """The nodes of a batch that were split, and how their training and validation rows reach their children."""

    batch: SqlBatch
    nodes: Indices
    routing: RoutingTable
    held_routing: RoutingTable | None
    has_fractions: bool  # Whether these splits, or any above them, share some rows among their branches.


@dataclass(slots=True)
class SqlPartition:
    """Children whose rows are still in their parents' batch. The root has no `parents`."""

    source: SqlSource
    children: NodeStats
    splits: Splits
    parents: SplitParents | None = None
    n_copies: int = 0

    def open(self, children: Indices, max_nodes: int) -> Iterator[tuple[Indices, SqlBatch]]:
        """Move some children's rows into batches, and build their histograms."""
        source, parents = self.source, self.parents
        depth = parents.batch.depth + 1 if parents else 0
        # A node has no more sums in a column than it has rows, but its weight does not bound its fractions of rows.
        max_sums = self.children.weight / source.lightest_row * len(source.schema.columns)
        if parents and parents.has_fractions:
            max_sums = np.full(len(max_sums), np.inf)
        sizes = np.minimum(max_sums[children], source.sums_per_node) + source.max_levels
        for batch in batch_slices(sizes, max_nodes):
            progress.report(tr("depth {depth}", depth=depth + 1), depth / (source.recipe.max_depth or depth + 4))
            if parents is None:
                yield children, self._root_batch()
            else:
                yield self._child_batch(parents, children[batch], max_sums)

    def _root_batch(self) -> SqlBatch:
        source = self.source
        (centre,) = source.task_sql.centres(self.children.sums)
        rows = source.rows.at_root(centre)
        held_out = source.held_out.at_root(centre) if source.held_out else None
        return SqlBatch(source, self.children, rows, held_out, build_histograms(rows, 1), depth=0, has_fractions=False)

    def _child_batch(self, parents: SplitParents, members: Indices, max_sums: Floats) -> tuple[Indices, SqlBatch]:
        """The batch of some children, and the order that they have in it."""
        source, above = self.source, parents.batch
        subtracted = members[:0]
        # Subtraction is exact only for whole counts, and pays only for a node that could fill its histograms.
        if source.task_sql.sums_are_counts and not (source.rows.weighted or parents.has_fractions):
            subtracted = self._heaviest_with_all_siblings(members)
            subtracted = subtracted[max_sums[subtracted] >= source.sums_per_node]
        members = np.append(np.setdiff1d(members, subtracted), subtracted)
        nodes = self.children.take(members)
        centres = source.task_sql.centres(nodes.sums)
        rows = above.rows.moved(parents.nodes, parents.routing, members, centres).materialized()
        held_out = None
        if above.held_out and parents.held_routing:
            held_out = above.held_out.moved(parents.nodes, parents.held_routing, members, centres).materialized()
        histograms = self._histograms(parents, rows, members, len(subtracted))
        return members, SqlBatch(
            source, nodes, rows, held_out, histograms, depth=above.depth + 1, has_fractions=parents.has_fractions
        )

    @property
    def _split_of_child(self) -> Indices:
        return np.arange(len(self.splits)).repeat(self.splits.chosen["branches"])

    def _heaviest_with_all_siblings(self, members: Indices) -> Indices:
        """The heaviest child of each split whose rows all go to some of `members`."""
        split_of, weight = self._split_of_child, self.children.weight
        order = np.lexsort((-weight, split_of))
        heaviest = order[split_of[order].searchsorted(np.arange(len(self.splits)))]
        return np.delete(heaviest, split_of[np.setdiff1d(np.flatnonzero(weight), members)])

    def _histograms(self, parents: SplitParents, rows: SqlRows, members: Indices, n_subtracted: int) -> list[Histogram]:
        """The members' histograms. Those of the last `n_subtracted` are their parent's less their siblings'."""
        n_counted, split_of = len(members) - n_subtracted, self._split_of_child[members]
        counted = build_histograms(rows, n_counted, skip_later_nodes=n_subtracted > 0)
        if not n_subtracted:
            return counted
        subtracted_at_split = np.full(len(self.splits), -1)
        subtracted_at_split[split_of[n_counted:]] = np.arange(n_subtracted)
        parent_of = np.full(len(parents.batch.nodes.sums), -1)
        parent_of[parents.nodes] = subtracted_at_split
        by_column = zip(counted, parents.batch.histograms, self.source.splitter.bins, strict=True)
        return [
            append_by_subtraction(
                of_siblings,
                of_parents,
                sibling_of=subtracted_at_split[split_of[:n_counted]],
                parent_of=parent_of,
                shape=(n_subtracted, bins.n_codes, self.source.task_sql.sums_per_bin),
            )
            for of_siblings, of_parents, bins in by_column
        ]
