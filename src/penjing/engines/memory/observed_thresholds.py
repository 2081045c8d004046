"""Lower thresholds to values that occur in the training table, as C4.5 does."""

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats, Indices
from penjing.engines.memory.partition import Ints
from penjing.engines.memory.presort import Entries
from penjing.kernels.records import AT_MOST
from penjing.tree.splits import Records

# A value that lies more than this many slacks below a threshold is taken to have no effect on it.
MAX_SLACKS_BELOW = 10


class ObservedValues:
    """Each column's distinct values in a table, which are listed when they are first needed.

    Values within `slack` of each other count as equal. `presorted` saves sorting them again, if the table has been
    presorted: it holds the root's rows, and its entries as columns by slots.
    """

    def __init__(self, values: Floats, slack: float, presorted: tuple[Ints, Entries] | None = None) -> None:
        self._values, self._slack, self._presorted = values, slack, presorted
        self._listed: dict[int, tuple[Floats, NDArray[np.integer]]] = {}

    def _first_rows(self, column: int) -> NDArray[np.integer]:
        """The first row that holds each of a column's values, in order of value."""
        if self._presorted is None:
            return np.unique(self._values[:, column], return_index=True)[1]
        rows, entries = self._presorted
        rises = entries[column] & 1 == 1
        return rows[entries[column][rises] >> 1]

    def _distinct(self, column: int) -> tuple[Floats, NDArray[np.integer]]:
        """A column's values in order, and the first row that holds each."""
        if column not in self._listed:
            first_rows = self._first_rows(column)
            self._listed[column] = self._values[first_rows, column], first_rows
        return self._listed[column]

    def _among_near_ties(self, column: int, top: int) -> float:
        """Choose between the distinct value at position `top` and those just below it, as J48 does.

        J48 reads the rows in order, and replaces the highest value so far only with one that exceeds it by the slack.
        """
        distinct, first_rows = self._distinct(column)
        near = slice(distinct.searchsorted(distinct[top] - MAX_SLACKS_BELOW * self._slack), top + 1)
        highest = -np.inf
        for value in distinct[near][first_rows[near].argsort()].tolist():
            if value - highest > self._slack:
                highest = value
        return highest

    def lower(self, splits: Records, lower_rows: Indices, values: Floats) -> None:
        """Lower each numeric split's threshold, in place, to the highest observed value that is not above it.

        `lower_rows` has each split's row of `values` just below the cut. No threshold is lowered past that row's value.
        """
        numeric = np.nonzero(splits["kind"] == AT_MOST)
        columns, thresholds = splits["column"][numeric], splits["threshold"][numeric]
        observed = np.empty(len(columns))
        for column in np.unique(columns).tolist():
            on_column = np.flatnonzero(columns == column)
            distinct, _ = self._distinct(column)
            tops = distinct.searchsorted(thresholds[on_column] + self._slack, side="right") - 1
            observed[on_column] = distinct[tops]
            for i in np.flatnonzero((tops > 0) & (distinct[tops] <= distinct[tops - 1] + self._slack)):
                observed[on_column[i]] = self._among_near_ties(column, tops[i])
        observed = np.maximum(observed, values[lower_rows[numeric], columns])
        # Adding 0.0 turns -0.0 into 0.0.
        splits["threshold"][numeric] = np.where(np.isfinite(observed), observed + 0.0, thresholds)
