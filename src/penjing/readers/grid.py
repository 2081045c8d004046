"""Some of a file's rows, held by columns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from penjing.arrays import Indices, Mask
from penjing.readers.cell_list import Cells, ListedCells
from penjing.readers.cells import Row, filled_positions


@dataclass(frozen=True)
class Grid:
    """Rows, each with its number in the file and the number of cells that it had there, which is 0 for a blank line.

    There is a column for each of the header's names, in which a short row has empty text. One more column, the last,
    has whatever a row held beyond those.
    """

    numbers: Indices
    widths: Indices
    columns: Sequence[Cells]

    @staticmethod
    def of_rows(rows: Sequence[Row], width: int) -> "Grid":
        """A grid of rows that are Python lists, for a header of this many names."""

        def fitted(cells: list[Any]) -> list[Any]:
            beyond = [cells[width + j] for j in filled_positions(cells[width:])]
            return [*cells[:width], *[""] * (width - len(cells)), beyond[0] if beyond else ""]

        columns = list(zip(*(fitted(cells) for _, cells in rows), strict=True)) or [()] * (width + 1)
        numbers, widths = np.array([(number, len(cells)) for number, cells in rows], np.intp).reshape(-1, 2).T
        return Grid(numbers, widths, [ListedCells(list(column)) for column in columns])

    @staticmethod
    def joined(grids: Sequence["Grid"]) -> "Grid":
        """The rows of one or more grids, in turn."""
        if len(grids) == 1:
            return grids[0]
        return Grid(
            np.concatenate([grid.numbers for grid in grids]),
            np.concatenate([grid.widths for grid in grids]),
            [first.followed_by(others) for first, *others in zip(*(grid.columns for grid in grids), strict=True)],
        )

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, rows: Indices | slice) -> "Grid":
        """The rows at some positions."""
        return Grid(self.numbers[rows], self.widths[rows], [column.take(rows) for column in self.columns])

    def keep(self, marked: Mask) -> "Grid":
        """The marked rows."""
        return self if marked.all() else self.take(np.flatnonzero(marked))

    def listed(self) -> list[Row]:
        """The rows as Python lists."""
        rows = zip(self.numbers.tolist(), self.widths.tolist(), zip(*self.columns, strict=True), strict=True)
        return [(number, list(cells[:width])) for number, width, cells in rows]

    def are_empty(self) -> Mask:
        """Mark the rows that have nothing but white space."""
        return self._pass_all(lambda cells: cells.are_blank() for _ in self.columns)

    def are_equal(self, row: Sequence[Any]) -> Mask:
        """Mark the rows that are the same as this one, which has nothing beyond the header's names."""
        tests: list[Callable[..., Mask]] = [
            lambda cells, cell=cell: cells.are_in([cell]) for cell in row[: len(self.columns) - 1]
        ]
        return (self.widths == len(row)) & self._pass_all([*tests, lambda cells: cells.are_blank()])

    def _pass_all(self, tests: Iterable[Callable[[Cells], Mask]]) -> Mask:
        """Mark the rows that pass each column's test. Few rows pass the first, so the later columns cost little."""
        rows = np.arange(len(self))
        for column, test in zip(self.columns, tests, strict=True):
            rows = rows[test(column if len(rows) == len(self) else column.take(rows))]
            if not len(rows):
                break
        return np.bincount(rows, minlength=len(self)) > 0
