"""Lower thresholds to values that the training table holds, as C4.5 does."""

import numpy as np

from penjing.grow.cells import Cells
from penjing.grow.slots import Ints
from penjing.kernels.records import AT_MOST
from penjing.tree.loss import Floats, Indices
from penjing.tree.splits import Records

# How many slacks below the answer a value can lie and still bear on it.
REACH = 10


class ObservedValues:
    """Each column's distinct values at the root, worked out when first needed."""

    def __init__(self, values: Floats, rows: Ints, cells: Cells, slack: float) -> None:
        self.values, self.rows, self.cells, self.slack = values, rows, cells, slack
        self.known: dict[int, tuple[Floats, Ints]] = {}

    def _distinct(self, column: int) -> tuple[Floats, Ints]:
        """The values in order, and the first row that holds each."""
        if column not in self.known:
            entries = self.cells[column]
            first_rows = self.rows[entries[entries & 1 == 1] >> 1]
            self.known[column] = self.values[first_rows, column], first_rows
        return self.known[column]

    def _first_met(self, column: int, top: int) -> float:
        """Among values too close to tell apart, the one that a scan of the rows in order ends on."""
        distinct, first_rows = self._distinct(column)
        near = slice(distinct.searchsorted(distinct[top] - REACH * self.slack), top + 1)
        holder = -np.inf
        for value in distinct[near][first_rows[near].argsort()].tolist():
            holder = value if value - holder > self.slack else holder
        return holder

    def lower(self, splits: Records, lower_rows: Indices) -> None:
        """Lower each cut in place, but never past the value in its row of `lower_rows`, which must stay below it."""
        cuts = np.nonzero(splits["kind"] == AT_MOST)
        columns, thresholds = splits["column"][cuts], splits["threshold"][cuts]
        observed = np.empty(len(columns))
        for column in np.unique(columns).tolist():
            these = np.flatnonzero(columns == column)
            distinct, _ = self._distinct(column)
            tops = distinct.searchsorted(thresholds[these] + self.slack, side="right") - 1
            observed[these] = distinct[tops]
            for i in np.flatnonzero((tops > 0) & (distinct[tops] <= distinct[tops - 1] + self.slack)):
                observed[these[i]] = self._first_met(column, tops[i])
        observed = np.maximum(observed, self.values[lower_rows[cuts], columns])
        splits["threshold"][cuts] = np.where(np.isfinite(observed), observed + 0.0, thresholds)
