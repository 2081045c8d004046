"""Find every column's best split at every node of a batch in memory."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.grow.cells import Cells, Layout
from penjing.grow.recipes import Recipe
from penjing.grow.slots import Slots
from penjing.kernels import choosing, counts, cuts
from penjing.kernels.records import AGREEMENT, ENTROPY, FEW_VALUES, SPLIT
from penjing.threads import over_ranges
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


class Searcher:
    """Runs the search kernels over one table's columns."""

    def __init__(self, values: Floats, layout: Layout, objective: Objective, strict: bool, threads: int) -> None:
        self.values, self.layout, self.strict, self.threads = values, layout, strict, threads
        self.emphasis = objective.emphasis
        self.steps, self.unit = entropy_steps(len(values)) if objective.impurity == ENTROPY else (_NO_STEPS, 0.0)
        n_codes = layout.columns["n_codes"]
        self.table_rows = 3 + int(n_codes.max())
        self.listed_levels = np.where(layout.columns["search"] == FEW_VALUES, 0, n_codes).astype(np.intp)

    def search(self, rules: Rules, cells: Cells, slots: Slots, sums: Floats, ties: Floats) -> Found:
        """Every column's candidate at every node."""
        layout, spans = self.layout, slots.spans
        columns, n_columns = layout.columns, len(cells)
        records = np.empty((len(spans), n_columns), SPLIT)
        sizes = spans[:, 1] - spans[:, 0]
        largest, n_slots = sizes.max(), int(sizes.sum())
        emphasis = np.ones(2) if rules["criterion"] == AGREEMENT else self.emphasis
        width = sums.shape[1] if len(slots.labels) else 2
        nodes = cells.reshape(-1), spans, sums, ties
        targets = slots.labels, slots.weights, slots.residuals, emphasis
        levels = _NO_LEVELS
        if layout.any_coded:
            room = np.minimum(self.listed_levels * len(spans), n_slots)
            next_level, levels = room.cumsum() - room, np.empty((room.sum(), 2), np.int32)

        def search_columns(first: int, last: int) -> None:
            if layout.any_sorted:
                scratch = (
                    np.empty(largest, np.uint32),
                    np.empty(largest),
                    np.empty((2, width)),
                    np.empty((2, width), np.int64),
                )
                cuts.best_cuts(
                    rules,
                    columns,
                    first,
                    last,
                    self.values,
                    *nodes,
                    slots.rows,
                    *targets,
                    self.steps,
                    self.unit,
                    *scratch,
                    records,
                )
            if layout.any_coded:
                size = self.table_rows
                table = (
                    np.zeros((size, width)),
                    np.zeros((2, size), np.uint8),
                    np.empty(size, np.int32),
                    np.empty((size, 2)),
                )
                counts.best_groupings(
                    rules, columns, first, last, *nodes, *targets, *table, next_level, levels, records
                )

        over_ranges(search_columns, n_columns, n_columns * (n_slots + len(spans) * width), self.threads)
        return Found(records, levels)

    def finish(self, found: Found, nodes: Indices, ranking: Indices) -> tuple[Records, NDArray[np.int32]]:
        """The ranked candidates of some nodes as whole splits, and the levels that they list."""
        kept, levels = np.empty((len(nodes), ranking.shape[1]), SPLIT), np.empty_like(found.levels)
        table = self.layout.columns, self.values, self.layout.distinct
        n_levels = choosing.finish(found.records, found.levels, nodes, ranking, *table, self.strict, kept, levels)
        return kept, levels[:n_levels].copy()
