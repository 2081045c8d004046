"""Build a batch's histograms in the engine, and search them with the kernels that search rows in memory."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats, Indices
from penjing.engines.memory.layout import ColumnLayout, coded_layout
from penjing.engines.memory.partition import Partitioner
from penjing.engines.memory.splitter import CandidateScores, Splitter, search_params
from penjing.engines.sql.bins import Bins
from penjing.engines.sql.node_rows import SqlRows
from penjing.engines.sql.routing_table import proxy_rows
from penjing.engines.sql.task_sql import sql_for
from penjing.grow.source import NodeStats
from penjing.kernels import CandidateTable, Slots
from penjing.kernels.records import AT_MOST, BELOW, GROUPS
from penjing.options.recipes import Recipe
from penjing.tasks import Task
from penjing.tree.schema import Schema
from penjing.tree.splits import Splits, concatenate_records


@dataclass(frozen=True, slots=True)
class Histogram:
    """One column's sums, in the form that the kernels read. Each group of rows is one slot, which has one code."""

    codes: NDArray[np.uint32]
    slots: Slots


def _spans(nodes: Indices, n_nodes: int) -> Indices:
    """The start and stop of each node's run in a sorted array of nodes."""
    bounds = nodes.searchsorted(np.arange(n_nodes + 1))
    return np.stack([bounds[:-1], bounds[1:]], axis=1)


def _next_moments(moments: Floats) -> Floats:
    return np.ceil(np.nextafter(moments, np.inf))


def build_histograms(rows: SqlRows, n_nodes: int, *, skip_later_nodes: bool = False) -> list[Histogram]:
    """Every column's histogram of the first `n_nodes` nodes. Rows at other nodes need `skip_later_nodes`."""
    assert rows.packing
    task_sql = rows.task_sql
    keys, terms = task_sql.histogram_keys, task_sql.histogram_terms(rows)
    where = f"n < {n_nodes}" if skip_later_nodes else ""
    histograms = []
    for codes, nodes, *columns in rows.backend.histograms(rows.query, rows.packing.fields, keys, terms, where):
        order = nodes.argsort(kind="stable")
        slots = task_sql.histogram_slots([column[order] for column in columns], _spans(nodes[order], n_nodes))
        histograms.append(Histogram(codes[order].astype(np.uint32), slots))
    return histograms


def append_by_subtraction(
    siblings: Histogram, parents: Histogram, *, sibling_of: Indices, parent_of: Indices, shape: tuple[int, int, int]
) -> Histogram:
    """Add nodes to the histogram `siblings`, each with the counts of its parent less those of its siblings.

    `sibling_of` and `parent_of` give the new node that each node of those two histograms is related to, or -1. `shape`
    is the number of new nodes, of codes and of labels.
    """
    counts = np.zeros(math.prod(shape))
    for histogram, related_to, sign in ((parents, parent_of, 1), (siblings, sibling_of, -1)):
        slots = histogram.slots
        nodes = related_to.repeat(np.diff(slots.spans)[:, 0])
        used = nodes >= 0
        entries = np.ravel_multi_index((nodes[used], histogram.codes[used], slots.labels[used]), shape)
        counts += sign * np.bincount(entries, slots.weights[used], len(counts))
    filled = np.flatnonzero(counts)
    nodes, codes, labels = np.unravel_index(filled, shape)
    slots = siblings.slots._replace(
        weights=np.append(siblings.slots.weights, counts[filled]),
        labels=np.append(siblings.slots.labels, labels).astype(np.int32),
        spans=np.concatenate([siblings.slots.spans, _spans(nodes, shape[0]) + len(siblings.codes)]),
    )
    return Histogram(np.append(siblings.codes, codes).astype(np.uint32), slots)


@dataclass(frozen=True, slots=True)
class HistogramCandidates(CandidateScores):
    """Every column's best split at every node of one batch."""

    splitter: "HistogramSplitter"
    found: CandidateTable

    def splits(self, nodes: Indices, ranking: Indices) -> Splits:
        """The splits on the ranked columns. In a column that is cut at quantiles, a threshold is one of those cuts."""
        splitter = self.splitter
        records, listed = splitter.for_table.finish(self.found, nodes, ranking)
        candidates = self.found.records[nodes[:, None], ranking[nodes]]
        inexact = np.isin(records["kind"], (AT_MOST, BELOW)) & ~splitter.exact[records["column"]]
        # Empty bins may lie between the two sides of a split, and the cut in the middle of those is taken.
        middle_bins = (candidates["first"] + candidates["last"] - 1)[inexact] // 2
        bounds = splitter.layout.distinct[records["column"][inexact], middle_bins]
        # A test with `<` is on a date or a time, and needs the first one beyond the bin.
        records["threshold"][inexact] = np.where(records["kind"][inexact] == BELOW, _next_moments(bounds), bounds)
        return Splits(concatenate_records(records[:, :1]), concatenate_records(records[:, 1:]), listed)


class HistogramSplitter:
    """Finds splits in histograms. Each column has its own slots, so it is searched as a table of one column."""

    def __init__(self, schema: Schema, bins: Sequence[Bins], recipe: Recipe, task: Task) -> None:
        self.task, self.bins = task, bins
        self.exact = np.array([column_bins.exact for column_bins in bins])
        self.layout = coded_layout(schema, recipe, task, [column_bins.upper_bounds for column_bins in bins])
        self.params = search_params(recipe, task)

        def splitter_for(layout: ColumnLayout) -> Splitter:
            return Splitter(np.empty((0, len(layout.columns))), layout, task, recipe.search, 1)

        self.for_table = splitter_for(self.layout)
        self.for_columns = [splitter_for(self.layout.of_column(j)) for j in range(len(bins))]

    def search(self, histograms: Sequence[Histogram], nodes: NodeStats, ties: Floats) -> HistogramCandidates:
        """Find every column's best split at every node."""
        by_column = [
            splitter.search(self.params, histogram.codes, histogram.slots, nodes.sums, ties, nodes.bounds)
            for splitter, histogram in zip(self.for_columns, histograms, strict=True)
        ]
        records = concatenate_records(*(found.records for found in by_column))
        records["column"] = np.arange(len(by_column))
        # A split into groups points into its column's list of levels, and those lists are now joined.
        n_levels = np.array([len(found.levels) for found in by_column])
        offsets = np.where(records["kind"] == GROUPS, n_levels.cumsum() - n_levels, 0)
        records["first"] += offsets
        records["last"] += offsets
        levels = np.concatenate([found.levels for found in by_column])
        return HistogramCandidates(self, CandidateTable(records, levels))

    def proxy_rows(
        self, histograms: Sequence[Histogram], sums: Floats, nodes: Indices, columns: Indices
    ) -> tuple[Partitioner, Slots]:
        """Make proxy rows of one column's slots at each node. A split on that column routes them as the real rows."""
        task_sql = sql_for(self.task)
        values, targets, weights = [], [], []
        for node, column in zip(nodes.tolist(), columns.tolist(), strict=True):
            histogram = histograms[column]
            span = slice(*histogram.slots.spans[node])
            codes = histogram.codes[span]
            bounds = np.full(len(codes), np.nan)
            bounds[codes > 0] = self.bins[column].upper_bounds[codes[codes > 0] - 1]
            values.append(bounds)
            targets.append(task_sql.slot_targets(histogram.slots, span, sums[node]))
            weights.append(histogram.slots.weights[span])
        return proxy_rows(
            self.task,
            len(histograms),
            values=np.concatenate(values),
            targets=np.concatenate(targets),
            weights=np.concatenate(weights),
            rows_per_node=np.array([len(of_node) for of_node in values]),
        )
