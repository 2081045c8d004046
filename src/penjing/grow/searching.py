"""Find every column's best split at every node of a batch in memory."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.grow.buffers import Buffers
from penjing.grow.cells import Cells, Layout
from penjing.grow.recipes import Manner, Recipe
from penjing.grow.slots import Slots
from penjing.kernels import choosing, counts, cuts
from penjing.kernels.records import AGREEMENT, AT_MOST, ENTROPY, FEW_VALUES, SORTED, SPLIT
from penjing.threads import over_nodes
from penjing.tree.loss import Floats, Indices, Objective
from penjing.tree.splits import Records

Rules = dict[str, Any]
_NO_STEPS = np.empty(0, np.int64)
_NO_LEVELS = np.empty((0, 2), np.int32)


def rules_for(recipe: Recipe, objective: Objective) -> Rules:
    """The recipe as the `Rules` of kernels/records.pxd."""
    manner = recipe.manner
    return {
        "criterion": objective.impurity,
        "learn_missing": recipe.missing == "learned",
        "unit_weights": False,
        "plain_classes": bool((objective.emphasis == 1).all()),
        "wants_ratio": recipe.criterion == "gain_ratio",
        "missing_in_ratio": manner.missing_in_ratio,
        "shares_count": recipe.missing == "fractional" and not manner.known_rows_only,
        "two_branches_suffice": manner.two_branches_suffice,
        "charge_cuts": manner.charge_cuts and objective.impurity == ENTROPY,
        "all_subsets_up_to": manner.all_subsets_up_to,
        "min_leaf": recipe.min_samples_leaf,
        "slack": manner.slack,
        "cut_gap": manner.cut_gap,
        "side_share": manner.side_share / max(objective.n_classes, 1),
        "side_cap": manner.side_cap,
        "min_disagreement": manner.min_disagreement,
    }


def entropy_steps(n_rows: int) -> tuple[NDArray[np.int64], float]:
    """The rises of n log n, as whole multiples of a unit: sums of those do not depend on their order."""
    unit = 2.0 ** (n_rows.bit_length() + 5 - 62)
    n = np.arange(1.0, n_rows)
    rises = np.log2(n + 1) + n * np.log1p(1 / n) / np.log(2)
    return np.concatenate([[0], np.rint(rises / unit).astype(np.int64)]), unit


@dataclass(frozen=True, slots=True)
class Found:
    """Nodes by columns of candidates, whose thresholds are not yet worked out, and the levels that they list."""

    records: Records
    levels: NDArray[np.int32]


class FoundCandidates:
    """The scores of what a search found, as the grower reads them."""

    found: Found

    @property
    def gain(self) -> Floats:
        """Nodes by columns."""
        return self.found.records["gain"]

    @property
    def intrinsic_value(self) -> Floats:
        """Nodes by columns."""
        return self.found.records["intrinsic_value"]


class Searcher:
    """Runs the search kernels over one table's columns."""

    def __init__(self, values: Floats, layout: Layout, objective: Objective, manner: Manner, threads: int) -> None:
        self.values, self.layout, self.threads = values, layout, threads
        self.placing = manner.strict_cuts, manner.round_thresholds
        self.emphasis = objective.emphasis
        self.steps, self.unit = entropy_steps(len(values)) if objective.impurity == ENTROPY else (_NO_STEPS, 0.0)
        self.inverses = 1 / np.arange(len(values) + 1.0).clip(1)
        n_codes = layout.columns["n_codes"]
        self.table_rows = 3 + int(n_codes.max())
        levels = n_codes[layout.columns["search"] != FEW_VALUES]
        self.n_categories, self.n_levels = np.count_nonzero(levels), int(levels.sum())
        self.buffers = Buffers()

    def search(self, rules: Rules, cells: Cells, slots: Slots, sums: Floats, ties: Floats) -> Found:
        """Every column's candidate at every node."""
        layout, spans = self.layout, slots.spans
        n_columns = len(layout.columns)
        records = self.buffers.empty(len(spans) * n_columns, SPLIT).reshape(-1, n_columns)
        sizes = spans[:, 1] - spans[:, 0]
        largest = sizes.max()
        emphasis = np.ones(2) if rules["criterion"] == AGREEMENT else self.emphasis
        width = sums.shape[1] if len(slots.labels) else 2
        targets = slots.labels, slots.weights, slots.residuals, emphasis
        levels = _NO_LEVELS
        if layout.any_coded:
            room = np.minimum(sizes * self.n_categories, self.n_levels)
            level_starts, levels = room.cumsum() - room, np.empty((room.sum(), 2), np.int32)

        def search_some(some: slice, first: int, last: int) -> None:
            columns, nodes = (rules, layout.columns, first, last), (cells, spans[some], sums[some], ties[some])
            if layout.any_sorted:
                tables = self.inverses, self.steps, self.unit
                runs = np.empty(largest, np.uint32), np.empty(largest)
                sides = np.empty((2, width)), np.empty((2, width), np.int64)
                cuts.best_cuts(
                    *columns, self.values, *nodes, slots.rows, *targets, *tables, *runs, *sides, records[some]
                )
            if layout.any_coded:
                table = np.zeros((self.table_rows, width)), np.zeros((2, self.table_rows), np.uint8)
                orders = np.empty(self.table_rows, np.int32), np.empty((self.table_rows, 2))
                counts.best_groupings(
                    *columns, *nodes, *targets, *table, *orders, level_starts[some], levels, records[some]
                )

        over_nodes(search_some, spans, n_columns, self.threads)
        return Found(records, levels)

    def finish(self, found: Found, nodes: Indices, ranking: Indices) -> tuple[Records, NDArray[np.int32]]:
        """The ranked candidates of some nodes as whole splits, and the levels that they list."""
        kept, levels = np.empty((len(nodes), ranking.shape[1]), SPLIT), np.empty_like(found.levels)
        table = self.layout.columns, self.values, self.layout.distinct
        n_levels = choosing.finish(
            found.records, found.levels, nodes, ranking, *table, *self.placing, np.empty(kept.shape), kept, levels
        )
        return kept, levels[:n_levels].copy()

    def every_cut(self, rules: Rules, slots: Slots, sums: Floats, tie: float, column: int) -> tuple[Records, Indices]:
        """All the cuts that the search may make in a numeric column at one node, and the row just below each.

        The node's values are sorted afresh, since a column with few of them has no sorted cells.
        """
        values, size = self.values[:, column : column + 1], len(slots.rows)
        order = values[slots.rows, 0].argsort(kind="stable")
        rows = slots.rows[order]
        ordered = values[rows, 0]
        rises = np.append(True, (ordered[1:] != ordered[:-1]) & ~np.isnan(ordered[:-1]))
        described = self.layout.columns[[column]]
        described["search"], described["has_missing"] = SORTED, True
        node = (order << 1 | rises).astype(np.uint32), slots.spans, sums, np.array([tie])
        targets = slots.rows, slots.labels, slots.weights, slots.residuals, self.emphasis
        tables = self.inverses, self.steps, self.unit
        runs = np.empty(size, np.uint32), np.empty(size)
        sides = np.empty((2, sums.shape[1])), np.empty((2, sums.shape[1]), np.int64)
        best, gains = np.empty((1, 1), SPLIT), np.full(size, -np.inf)
        cuts.best_cuts(rules, described, 0, 1, values, *node, *targets, *tables, *runs, *sides, best, gains)

        above = np.flatnonzero(gains > -np.inf)
        found = np.zeros((len(above), 1), SPLIT)
        found["kind"], found["gain"][:, 0] = AT_MOST, gains[above]
        found["first"][:, 0], found["last"][:, 0] = rows[above - 1], rows[above]
        every, kept = (np.arange(len(found)), np.zeros(found.shape, np.intp)), np.empty_like(found)
        table = described, values, self.layout.distinct
        choosing.finish(found, _NO_LEVELS, *every, *table, *self.placing, np.empty(kept.shape), kept, _NO_LEVELS)
        kept["column"] = column
        return kept[:, 0], rows[above - 1].astype(np.intp)
