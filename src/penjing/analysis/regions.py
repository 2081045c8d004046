"""Sets of one column's values. Intersecting them turns several tests on a column into one condition."""

import math
from dataclasses import dataclass, replace

from penjing.column import Column, Label
from penjing.kernels.records import UNSEEN
from penjing.tree.conditions import And, Bound, Condition, Interval, IsMissing, Not, OneOf, Or, Test


@dataclass(frozen=True)
class Region:
    """A set of one column's values.

    If `complement` is set, it holds the values between the bounds that are not in `levels`, unseen levels included.
    Otherwise it holds only `levels`, which may be empty. `missing` says whether it also holds the missing value.
    """

    column: Column
    low: Bound | None = None
    high: Bound | None = None
    levels: frozenset[Label] = frozenset()
    complement: bool = True
    missing: bool = False

    def __and__(self, other: "Region") -> "Region":
        low = max(filter(None, (self.low, other.low)), key=lambda b: (b.value, not b.included), default=None)
        high = min(filter(None, (self.high, other.high)), key=lambda b: (b.value, b.included), default=None)
        missing = self.missing and other.missing
        if low and high and (low.value, not low.included) >= (high.value, high.included):
            return Region(self.column, complement=False, missing=missing)
        if self.complement == other.complement:
            levels = self.levels | other.levels if self.complement else self.levels & other.levels
        else:
            levels = other.levels - self.levels if self.complement else self.levels - other.levels
        return Region(self.column, low, high, levels, self.complement and other.complement, missing)

    def contains(self, value: float) -> bool:
        """Whether an encoded value lies in the region."""
        if math.isnan(value):
            return self.missing
        if self.column.kind == "category":
            return (value != UNSEEN and self.column.decode(value) in self.levels) != self.complement
        low, high = self.low, self.high
        above = not low or value > low.value or (low.included and value == low.value)
        return self.complement and above and (not high or value < high.value or (high.included and value == high.value))

    def condition(self) -> Condition | None:
        """The region as a condition, or None if every row meets it."""
        column, is_missing = self.column, IsMissing(self.column)
        # A multiway split has a region for each level, so scanning the column's levels for each would be quadratic.
        in_order = column.levels if len(self.levels) > 1 else self.levels
        listed = OneOf(column, tuple(level for level in in_order if level in self.levels))
        known: Condition = listed
        if not self.complement:
            if self.missing and not self.levels:
                return is_missing
        elif self.low or self.high:
            known = Interval(column, self.low, self.high)
        elif not self.levels:
            return None if self.missing else Not(is_missing)
        elif not self.missing:
            return And((Not(listed), Not(is_missing)))
        elif len(self.levels) < len(column.levels) < 2 * len(self.levels):
            # Fewer levels pass than fail, so list those that pass.
            passing = tuple(level for level in column.levels if level not in self.levels)
            return Or((OneOf(column, passing), Not(OneOf(column, column.levels))))
        else:
            return Not(listed)
        return Or((known, is_missing)) if self.missing else known


def branch_region(test: Test, branch: int) -> Region:
    """The values for which a test picks this branch."""
    match test.branches[branch]:
        case Interval(column, low, high):
            return Region(column, low, high)
        case OneOf(column, levels):
            return Region(column, levels=frozenset(levels), complement=False)
        case And((Not(OneOf(column, levels)), _)):
            return Region(column, levels=frozenset(levels))
        case picks:  # The test only asks whether there is a value.
            return Region(test.column, complement=picks is not None)


def branch_or_undecided_region(test: Test, branch: int) -> Region:
    """The values for which a test picks this branch or picks none."""
    region = branch_region(test, branch)
    match test.undecided:
        case Not(OneOf(column, placed)):
            return Region(column, levels=frozenset(placed) - region.levels, missing=True)
        case _:
            return replace(region, missing=True)
