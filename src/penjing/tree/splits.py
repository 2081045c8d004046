"""Splits as records. kernels/records.pxd defines the fields, and the rule from a value to a branch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats
from penjing.kernels.records import AT_MOST, BELOW, BLANK_SPLIT, GROUPS, PRESENCE, SPLIT, UP_TO_LEVEL

Records = NDArray[Any]
N_RIVALS = 5
N_SURROGATES = 5
CUTS = (AT_MOST, BELOW, UP_TO_LEVEL)
# NumPy copies plain bytes many times faster than it copies records field by field.
_BYTES = np.dtype((np.void, SPLIT.itemsize))


def concatenate_records(*parts: Records, axis: int = 1) -> Records:
    """Concatenate records into one contiguous array."""
    return np.concatenate([part.view(_BYTES) for part in parts], axis=axis).view(SPLIT)


def _padded(records: Records, width: int) -> Records:
    spare = width - records.shape[1]
    return concatenate_records(records, np.full((len(records), spare), BLANK_SPLIT, SPLIT)) if spare else records


def thresholds_of(split: Any, listed: Floats) -> list[float]:
    """A split record's thresholds in rising order, which for an ordered category are codes. Only a cut has any."""
    if split["kind"] not in CUTS:
        return []
    return [float(split["threshold"]), *listed[split["first"] : split["last"], 0].tolist()]


def later_bands(thresholds: Sequence[float]) -> list[tuple[float, int]]:
    """What a cut at these thresholds lists: each one after the lowest, with the band above it."""
    return [(threshold, band) for band, threshold in enumerate(thresholds[1:], 2)]


def groups_of(split: Any, listed: Floats) -> dict[int, int]:
    """The branch of each code that a split into groups lists."""
    return dict(listed[split["first"] : split["last"]].astype(int).tolist())


@dataclass(frozen=True, slots=True)
class Splits:
    """One row per split node, padded with NO_SPLIT.

    `tests` holds the split and then its surrogates; `rivals` the best splits on other columns; and `listed` the
    (value, branch) pairs that both point into.
    """

    tests: Records
    rivals: Records
    listed: Floats

    def __len__(self) -> int:
        return len(self.tests)

    @property
    def chosen(self) -> Records:
        """The splits themselves, as a view."""
        return self.tests[:, 0]

    @property
    def has_surrogates(self) -> bool:
        """Whether there is room for surrogates beside the splits."""
        return self.tests.shape[1] > 1

    def branch_counts(self, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """The number of branches of some rows' splits. Row -1 stands for a leaf, which has 0."""
        return np.append(self.chosen["branches"], np.intp(0))[rows]

    def take(self, rows: NDArray[np.intp]) -> "Splits":
        """A copy of some rows."""
        return Splits(self.tests.take(rows, axis=0), self.rivals.take(rows, axis=0), self.listed)

    @staticmethod
    def _single(pairs: Sequence[tuple[float, int]], **fields: float) -> "Splits":
        tests = np.full((1, 1), BLANK_SPLIT)
        for name, value in {**fields, "last": len(pairs)}.items():
            tests[name] = value
        return Splits(tests, np.full((1, N_RIVALS), BLANK_SPLIT), np.array(pairs, float).reshape(-1, 2))

    @staticmethod
    def cut(column: int, kind: int, thresholds: Sequence[float]) -> "Splits":
        """One split of a column into bands, at one or more rising thresholds. `kind` is one of `CUTS`."""
        later = later_bands(thresholds)
        return Splits._single(later, column=column, kind=kind, threshold=thresholds[0], branches=len(thresholds) + 1)

    @staticmethod
    def grouping(column: int, branch_of: Mapping[int, int]) -> "Splits":
        """One split of a category into groups, given the branch of each code that has one."""
        n_groups = max(branch_of.values()) + 1
        return Splits._single(sorted(branch_of.items()), column=column, kind=GROUPS, branches=n_groups)

    @staticmethod
    def presence(column: int) -> "Splits":
        """One split that parts the rows that have a value in a column from those that have none."""
        return Splits._single([], column=column, kind=PRESENCE, branches=2).sending_missing_to(1)

    def sending_missing_to(self, branch: int) -> "Splits":
        """A single split, with missing values sent down one branch. A branch after its last is added for them."""
        tests = self.tests.copy()
        tests["missing"][0, 0], tests["learned"][0, 0] = branch, True
        tests["branches"][0, 0] = max(tests["branches"][0, 0], branch + 1)
        return Splits(tests, self.rivals, self.listed)

    @staticmethod
    def with_rivals(own: "Splits", others: "Splits") -> "Splits":
        """The tests of `own` with the rivals of `others`, keeping only the values that those list."""
        tests, rivals, kept, n_kept = own.tests.copy(), others.rivals.copy(), [own.listed[:0]], 0
        for records, listed in ((tests, own.listed), (rivals, others.listed)):
            for position in zip(*np.nonzero(records["last"] > records["first"]), strict=True):
                record = records[position]
                kept.append(listed[record["first"] : record["last"]])
                record["first"], record["last"] = n_kept, n_kept + len(kept[-1])
                n_kept += len(kept[-1])
        return Splits(tests, rivals, np.concatenate(kept))

    @staticmethod
    def join(parts: Sequence["Splits"]) -> "Splits":
        """One table that holds the parts' rows in order."""
        if not parts:
            return Splits(np.empty((0, 1), SPLIT), np.empty((0, N_RIVALS), SPLIT), np.empty((0, 2)))
        width = max(part.tests.shape[1] for part in parts)
        tests = concatenate_records(*(_padded(part.tests, width) for part in parts), axis=0)
        rivals = concatenate_records(*(part.rivals for part in parts), axis=0)
        listed = np.concatenate([part.listed for part in parts])
        if len(listed):
            starts = np.cumsum([0] + [len(part.listed) for part in parts[:-1]])
            shift = np.repeat(starts, [len(part) for part in parts])[:, None]
            for records in (tests, rivals):
                records["first"] += shift
                records["last"] += shift
        return Splits(tests, rivals, listed)
