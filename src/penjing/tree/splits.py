"""Splits as records. kernels/records.pxd defines the fields, and the rule from a value to a branch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.kernels.records import SPLIT

Records = NDArray[Any]
N_RIVALS = 5
N_SURROGATES = 5
# NumPy copies plain bytes many times faster than it copies records field by field.
_BYTES = np.dtype((np.void, SPLIT.itemsize))


def side_by_side(*parts: Records, axis: int = 1) -> Records:
    """Concatenate records into one contiguous array."""
    return np.concatenate([part.view(_BYTES) for part in parts], axis=axis).view(SPLIT)


@dataclass(frozen=True, slots=True)
class Splits:
    """One row per split node, padded with NO_SPLIT.

    `rules` holds the split and then its surrogates; `rivals` the best splits on other columns; and `levels` the
    (code, branch) pairs that both point into.
    """

    rules: Records
    rivals: Records
    levels: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.rules)

    @property
    def chosen(self) -> Records:
        """The splits themselves, as a view."""
        return self.rules[:, 0]

    def branch_counts(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """The number of branches of some rows' splits; 0 for row -1."""
        return np.append(self.chosen["branches"], np.intp(0))[rows]

    @staticmethod
    def join(parts: Sequence["Splits"]) -> "Splits":
        """One table that holds the parts' rows in order."""
        if not parts:
            return Splits(np.empty((0, 1), SPLIT), np.empty((0, N_RIVALS), SPLIT), np.empty((0, 2), np.int32))
        rules = side_by_side(*(part.rules for part in parts), axis=0)
        rivals = side_by_side(*(part.rivals for part in parts), axis=0)
        levels = np.concatenate([part.levels for part in parts])
        if len(levels):
            starts = np.cumsum([0] + [len(part.levels) for part in parts[:-1]])
            shift = np.repeat(starts, [len(part) for part in parts])[:, None]
            for records in (rules, rivals):
                records["first"] += shift
                records["last"] += shift
        return Splits(rules, rivals, levels)
