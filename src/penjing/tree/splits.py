"""Splits as records. kernels/records.pxd defines the fields, and the rule from a value to a branch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.kernels.records import BLANK_SPLIT, SPLIT

Records = NDArray[Any]
N_RIVALS = 5
N_SURROGATES = 5
# NumPy copies plain bytes many times faster than it copies records field by field.
_BYTES = np.dtype((np.void, SPLIT.itemsize))


def concatenate_records(*parts: Records, axis: int = 1) -> Records:
    """Concatenate records into one contiguous array."""
    return np.concatenate([part.view(_BYTES) for part in parts], axis=axis).view(SPLIT)


def _padded(records: Records, width: int) -> Records:
    spare = width - records.shape[1]
    return concatenate_records(records, np.full((len(records), spare), BLANK_SPLIT, SPLIT)) if spare else records


@dataclass(frozen=True, slots=True)
class Splits:
    """One row per split node, padded with NO_SPLIT.

    `tests` holds the split and then its surrogates; `rivals` the best splits on other columns; and `levels` the
    (code, branch) pairs that both point into.
    """

    tests: Records
    rivals: Records
    levels: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.tests)

    @property
    def chosen(self) -> Records:
        """The splits themselves, as a view."""
        return self.tests[:, 0]

    def branch_counts(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """The number of branches of some rows' splits. Row -1 stands for a leaf, which has 0."""
        return np.append(self.chosen["branches"], np.intp(0))[rows]

    def take(self, rows: NDArray[np.intp]) -> "Splits":
        """A copy of some rows."""
        return Splits(self.tests.take(rows, axis=0), self.rivals.take(rows, axis=0), self.levels)

    @staticmethod
    def with_rivals(own: "Splits", others: "Splits") -> "Splits":
        """The tests of `own` with the rivals of `others`, keeping only the levels that those list."""
        tests, rivals, levels, n_levels = own.tests.copy(), others.rivals.copy(), [own.levels[:0]], 0
        for records, listed in ((tests, own.levels), (rivals, others.levels)):
            for position in zip(*np.nonzero(records["last"] > records["first"]), strict=True):
                record = records[position]
                levels.append(listed[record["first"] : record["last"]])
                record["first"], record["last"] = n_levels, n_levels + len(levels[-1])
                n_levels += len(levels[-1])
        return Splits(tests, rivals, np.concatenate(levels))

    @staticmethod
    def join(parts: Sequence["Splits"]) -> "Splits":
        """One table that holds the parts' rows in order."""
        if not parts:
            return Splits(np.empty((0, 1), SPLIT), np.empty((0, N_RIVALS), SPLIT), np.empty((0, 2), np.int32))
        width = max(part.tests.shape[1] for part in parts)
        tests = concatenate_records(*(_padded(part.tests, width) for part in parts), axis=0)
        rivals = concatenate_records(*(part.rivals for part in parts), axis=0)
        levels = np.concatenate([part.levels for part in parts])
        if len(levels):
            starts = np.cumsum([0] + [len(part.levels) for part in parts[:-1]])
            shift = np.repeat(starts, [len(part) for part in parts])[:, None]
            for records in (tests, rivals):
                records["first"] += shift
                records["last"] += shift
        return Splits(tests, rivals, levels)
