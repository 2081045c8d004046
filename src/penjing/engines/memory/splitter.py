"""Find every column's best split at every node of a batch in memory."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats, Indices
from penjing.engines.memory.bounded_search import NO_LEVELS, best_bounded_splits
from penjing.engines.memory.buffers import Buffers
from penjing.engines.memory.layout import ColumnLayout
from penjing.engines.memory.presort import Entries
from penjing.grow.source import NodeStats
from penjing.kernels import CandidateTable, Histograms, SearchNodes, SearchParams, SearchTable, Slots
from penjing.kernels.records import (
    AGREEMENT,
    AT_MOST,
    BLANK_SPLIT,
    ENTROPY,
    FEW_VALUES,
    POISSON,
    POISSON_WITH_EVENTS,
    SORTED,
    SPLIT,
)
from penjing.kernels.split_histogram import best_histogram_splits
from penjing.kernels.split_sorted import best_sorted_splits
from penjing.kernels.thresholds import finish_splits
from penjing.options.recipes import Recipe, SearchRules
from penjing.tasks import Task
from penjing.threads import MAX_STREAMED_WORK, MAX_WORK_PER_CALL, Block, over_blocks
from penjing.tree.splits import Records

_NO_ENTRIES = np.empty(0, np.uint32)
_NO_STEPS = np.empty(0, np.int64)


def search_params(recipe: Recipe, task: Task) -> SearchParams:
    """What the search kernels need to know of a recipe."""
    search = recipe.search
    return SearchParams(
        criterion=POISSON_WITH_EVENTS if task.impurity_code == POISSON and search.needs_events else task.impurity_code,
        learn_missing=recipe.missing == "learned",
        unit_weights=False,
        unaltered_priors=bool((task.altered_priors == 1).all()),
        gain_ratio=recipe.criterion == "gain_ratio",
        missing_in_ratio=search.missing_in_ratio,
        known_rows_only=search.known_rows_only or recipe.missing != "fractional",
        two_branches_suffice=search.two_branches_suffice,
        mdl_correction=search.mdl_correction and task.impurity_code == ENTROPY,
        all_subsets_up_to=search.all_subsets_up_to,
        min_samples_leaf=recipe.min_samples_leaf,
        slack=recipe.slack,
        min_value_gap=search.min_value_gap,
        min_side_share=search.min_side_share / task.n_strata,
        max_side_requirement=search.max_side_requirement,
        min_disagreement=search.min_disagreement,
    )


def entropy_steps(n_rows: int, unit: float) -> NDArray[np.int64]:
    """The rise of n log n from each n to the next, as whole multiples of a unit.

    A sum of integers does not depend on their order. The unit is as small as it can be without a sum overflowing.
    """
    n = np.arange(1.0, n_rows)
    rises = np.log2(n + 1) + n * np.log1p(1 / n) / np.log(2)
    return np.concatenate([[0], np.rint(rises / unit).astype(np.int64)])


class CandidateScores:
    """The scores in a table of candidates, as the grower reads them. Each engine's `Candidates` inherits these."""

    found: CandidateTable

    @property
    def gain(self) -> Floats:
        """The gains, nodes by columns."""
        return self.found.records["gain"]

    @property
    def intrinsic_value(self) -> Floats:
        """The intrinsic values, nodes by columns."""
        return self.found.records["intrinsic_value"]


class Splitter:
    """Runs the search kernels over one table's columns."""

    def __init__(self, values: Floats, layout: ColumnLayout, task: Task, search: SearchRules, threads: int) -> None:
        self.layout, self.threads = layout, threads
        self.strict, self.rounded = search.strict, search.thresholds == "round"
        self._by_entropy = task.impurity_code == ENTROPY
        self.table = SearchTable(
            values=values,
            columns=layout.columns,
            distinct=layout.distinct,
            ranks=layout.ranks,
            altered_priors=task.altered_priors,
            inverses=np.empty(0),
            entropy_terms=np.empty(0),
            entropy_steps=_NO_STEPS,
            # n log n is below 2**5 n, and a sum may take 62 bits.
            entropy_unit=2.0 ** (len(values).bit_length() + 5 - 62),
        )
        level_counts = layout.columns["n_codes"][layout.columns["method"] != FEW_VALUES]
        self.n_categories, self.n_levels = np.count_nonzero(level_counts), int(level_counts.sum())
        self.buffers = Buffers()

    @cached_property
    def _entropy_terms(self) -> Floats:
        """n log n for every count, rounded so that sums of them are exact. Equal counts then give equal gains."""
        counts, unit = np.arange(len(self.table.values) + 1.0), self.table.entropy_unit * 2 ** (62 - 53)
        return np.rint(counts * np.log2(counts.clip(1)) / unit) * unit

    def _table_to_scan(self, spans: Indices) -> SearchTable:
        """The table, with its look-up tables long enough to scan nodes that have these spans."""
        table = self.table
        if len(table.inverses) <= len(table.values) and len(table.inverses) <= (size := int(np.diff(spans).max())):
            size = min(2 * size, len(table.values))
            steps = entropy_steps(size, table.entropy_unit) if self._by_entropy else _NO_STEPS
            self.table = table = table._replace(inverses=1 / np.arange(size + 1.0).clip(1), entropy_steps=steps)
        return table

    def search(
        self,
        params: SearchParams,
        prepared: Entries | Histograms,
        slots: Slots,
        sums: Floats,
        ties: Floats,
        bounds: Floats,
        n_ranked: int | None = None,
    ) -> CandidateTable:
        """Every column's candidate at every node, from the nodes' entries or their histograms.

        With `n_ranked`, a sorted column may get no candidate if so many others are sure to gain more.
        """
        layout, spans = self.layout, slots.spans
        entries, counted = (_NO_ENTRIES, prepared) if isinstance(prepared, Histograms) else (prepared, None)
        table = self.table if counted else self._table_to_scan(spans)
        if params["criterion"] == AGREEMENT:
            # The classes of a surrogate search are the two sides of a split, which have no costs.
            table = table._replace(altered_priors=np.ones(2))
        n_columns = len(layout.columns)
        records = self.buffers.empty(len(spans) * n_columns, SPLIT).reshape(-1, n_columns)
        levels = NO_LEVELS
        if layout.any_coded:
            # A candidate lists at most one level for each of its node's slots.
            room = np.minimum((spans[:, 1] - spans[:, 0]) * self.n_categories, self.n_levels)
            level_starts, levels = room.cumsum() - room, np.empty((room.sum(), 2), np.int32)
        nodes, found = SearchNodes(slots, entries, sums, ties, bounds), CandidateTable(records, levels)

        def search_block(block: Block) -> None:
            if layout.any_sorted and not counted:
                best_sorted_splits(params, table, nodes, block, found)
            if layout.any_coded:
                best_histogram_splits(params, table, nodes, block, found, level_starts, counted)

        if layout.any_coded or not counted:
            over_blocks(
                search_block, spans, n_columns, self.threads, MAX_STREAMED_WORK if counted else MAX_WORK_PER_CALL
            )
        if layout.any_sorted and counted:
            if params["criterion"] == ENTROPY and params["unit_weights"] and params["unaltered_priors"]:
                table = table._replace(entropy_terms=self._entropy_terms)
            best_bounded_splits(
                params, table, nodes, counted, found, n_ranked=n_ranked, skipped=layout.skipped, threads=self.threads
            )
        if len(layout.skipped):
            records[:, layout.skipped] = BLANK_SPLIT
            records["column"][:, layout.skipped] = layout.skipped
        return found

    def finish(self, found: CandidateTable, nodes: Indices, ranking: Indices) -> tuple[Records, Floats]:
        """The ranked candidates of some nodes as finished splits, and the levels that they list."""
        return finish_splits(self.table, found, nodes, ranking, strict=self.strict, rounded=self.rounded)

    def every_cut(
        self, params: SearchParams, slots: Slots, stats: NodeStats, tie: float, column: int
    ) -> tuple[Records, Indices]:
        """Every split that the search may make in a numeric column at one node, and the row just below each one's cut.

        The column is searched as a table of its own. It is sorted afresh, since it may have been coded instead.
        """
        columns = self.layout.columns[[column]]
        columns["method"], columns["has_missing"] = SORTED, True
        table = self._table_to_scan(slots.spans)._replace(
            values=self.table.values[:, column : column + 1], columns=columns
        )
        order = table.values[slots.rows, 0].argsort(kind="stable")
        rows = slots.rows[order]
        ordered = table.values[rows, 0]
        rises = np.append(True, (ordered[1:] != ordered[:-1]) & ~np.isnan(ordered[:-1]))
        node = SearchNodes(slots, (order << 1 | rises).astype(np.uint32), stats.sums, np.array([tie]), stats.bounds)
        gains = np.full(len(rows), -np.inf)
        best = CandidateTable(np.empty((1, 1), SPLIT), NO_LEVELS)
        best_sorted_splits(params, table, node, Block(0, 1, 0, 1), best, gains)

        # To get their thresholds, the cuts are passed off as the candidates of as many nodes.
        above = np.flatnonzero(gains > -np.inf)
        cuts = np.zeros((len(above), 1), SPLIT)
        cuts["kind"], cuts["gain"][:, 0] = AT_MOST, gains[above]
        cuts["first"][:, 0], cuts["last"][:, 0] = rows[above - 1], rows[above]
        nodes, ranking = np.arange(len(cuts)), np.zeros(cuts.shape, np.intp)
        splits, _ = finish_splits(
            table, CandidateTable(cuts, NO_LEVELS), nodes, ranking, strict=self.strict, rounded=self.rounded
        )
        splits["column"] = column
        return splits[:, 0], rows[above - 1].astype(np.intp)
