"""The values of one column that pass several tests, so that the tests can be said as one."""

from dataclasses import dataclass, replace

from penjing.kernels.records import UNSEEN
from penjing.tree.conditions import And, Bound, Condition, Interval, IsMissing, Not, OneOf, Or, Test
from penjing.tree.schema import Column, Label


@dataclass(frozen=True)
class Region:
    """The values between the bounds that are among `levels`, or with `outside` are not; and perhaps no value at all.

    So with `outside` it holds unseen levels, and with neither `outside` nor levels it holds no known value.
    """

    column: Column
    low: Bound | None = None
    high: Bound | None = None
    levels: frozenset[Label] = frozenset()
    outside: bool = True
    missing: bool = False

    def __and__(self, other: "Region") -> "Region":
        low = max(filter(None, (self.low, other.low)), key=lambda b: (b.value, not b.included), default=None)
        high = min(filter(None, (self.high, other.high)), key=lambda b: (b.value, b.included), default=None)
        missing = self.missing and other.missing
        if low and high and (low.value, not low.included) >= (high.value, high.included):
            return Region(self.column, outside=False, missing=missing)
        if self.outside == other.outside:
            levels = self.levels | other.levels if self.outside else self.levels & other.levels
        else:
            levels = other.levels - self.levels if self.outside else self.levels - other.levels
        return Region(self.column, low, high, levels, self.outside and other.outside, missing)

    def holds(self, value: float) -> bool:
        """Whether an encoded value lies in it."""
        if value != value:
            return self.missing
        if self.column.kind == "category":
            return (value != UNSEEN and self.column.decode(value) in self.levels) != self.outside
        low, high = self.low, self.high
        above = not low or value > low.value or (low.included and value == low.value)
        return self.outside and above and (not high or value < high.value or (high.included and value == high.value))

    def condition(self) -> Condition | None:
        """The same as an expression; None if every row meets it."""
        column, blank = self.column, IsMissing(self.column)
        # A multiway split has a region per level, and searching the column for each would take their square.
        in_order = column.levels if len(self.levels) > 1 else self.levels
        listed = OneOf(column, tuple(level for level in in_order if level in self.levels))
        known: Condition = listed
        if not self.outside:
            if self.missing and not self.levels:
                return blank
        elif self.low or self.high:
            known = Interval(column, self.low, self.high)
        elif not self.levels:
            return None if self.missing else Not(blank)
        elif not self.missing:
            return And((Not(listed), Not(blank)))
        elif len(self.levels) < len(column.levels) < 2 * len(self.levels):
            # The shorter list is of the levels that pass.
            passing = tuple(level for level in column.levels if level not in self.levels)
            return Or((OneOf(column, passing), Not(OneOf(column, column.levels))))
        else:
            return Not(listed)
        return Or((known, blank)) if self.missing else known


def picked(test: Test, branch: int) -> Region:
    """The values for which a test picks this branch."""
    match test.branches[branch]:
        case Interval(column, low, high):
            return Region(column, low, high)
        case OneOf(column, levels):
            return Region(column, levels=frozenset(levels), outside=False)
        case And((Not(OneOf(column, levels)), _)):
            return Region(column, levels=frozenset(levels))
        case picks:  # Any value against none.
            return Region(test.column, outside=picks is not None)


def picked_or_undecided(test: Test, branch: int) -> Region:
    """The same, with the values for which it picks no branch."""
    region = picked(test, branch)
    match test.undecided:
        case Not(OneOf(column, placed)):
            return Region(column, levels=frozenset(placed) - region.levels, missing=True)
        case _:
            return replace(region, missing=True)
