"""The one place where a branch becomes an expression. Every view and export only writes these out.

A condition is true or false, never unknown: `Interval` and `OneOf` are false for a missing value.
"""

from dataclasses import dataclass
from typing import Any

from penjing.column import Column, Label
from penjing.kernels.records import AT_MOST, BELOW, EACH_LEVEL, NO_BRANCH, NO_SPLIT, ONE_LEVEL, PRESENCE, UP_TO_LEVEL
from penjing.tree.tree import Tree


@dataclass(frozen=True)
class Bound:
    """One end of an interval, as an encoded value."""

    value: float
    included: bool


@dataclass(frozen=True)
class Interval:
    """The value lies between the bounds. None is no bound."""

    column: Column
    low: Bound | None = None
    high: Bound | None = None

    def contains(self, value: float) -> bool:
        """Whether a value lies between the bounds."""
        low, high = self.low, self.high
        above = low is None or value > low.value or (low.included and value == low.value)
        return above and (high is None or value < high.value or (high.included and value == high.value))

    @property
    def only_value(self) -> int | None:
        """In a column of 0 and 1, the one of those that the interval contains. Otherwise None."""
        return int(self.contains(1)) if self.column.zero_one and self.contains(0) != self.contains(1) else None


@dataclass(frozen=True)
class OneOf:
    """The value is one of these levels."""

    column: Column
    levels: tuple[Label, ...]


@dataclass(frozen=True)
class IsMissing:
    """There is no value."""

    column: Column


@dataclass(frozen=True)
class Not:
    """The part is false."""

    part: "Condition"


@dataclass(frozen=True)
class And:
    """Every part is true."""

    parts: tuple["Condition", ...]


@dataclass(frozen=True)
class Or:
    """Some part is true."""

    parts: tuple["Condition", ...]


Condition = Interval | OneOf | IsMissing | Not | And | Or


@dataclass(frozen=True)
class Test:
    """One split, surrogate or rival: the values that pick each branch, and those that pick none.

    Exactly one of these conditions holds for any row. A branch that only missing values take has None.
    """

    column: Column
    branches: tuple[Condition | None, ...]
    undecided: Condition


@dataclass(frozen=True)
class NodeRouting:
    """How a node routes a row: by the first of its tests that picks a branch, or to `fallback` if none does.

    With no fallback the row goes down every branch, by `shares`. `learned` says that training chose the fallback on
    rows with no value; otherwise it is only the heaviest branch.
    """

    tests: tuple[Test, ...]
    fallback: int | None
    learned: bool
    shares: tuple[float, ...]

    @property
    def cases(self) -> list[tuple[Condition, int]]:
        """Every test's conditions with their branches, in order. The first that holds decides."""
        return [(picks, branch) for test in self.tests for branch, picks in enumerate(test.branches) if picks]

    @property
    def undecided(self) -> Condition:
        """The rows for which no test picks a branch."""
        return And(tuple(test.undecided for test in self.tests)) if len(self.tests) > 1 else self.tests[0].undecided

    def condition(self, branch: int) -> Condition:
        """Exactly the rows that take this branch with their whole weight."""
        alternatives: list[Condition] = []
        undecided: tuple[Condition, ...] = ()
        for test in self.tests:
            if (picks := test.branches[branch]) is not None:
                alternatives.append(And((*undecided, picks)) if undecided else picks)
            undecided += (test.undecided,)
        if branch == self.fallback:
            alternatives.append(And(undecided) if len(undecided) > 1 else undecided[0])
        return Or(tuple(alternatives)) if len(alternatives) > 1 else alternatives[0]


def test_of(tree: Tree, split: Any) -> Test:
    """The test that one of a tree's split records makes."""
    column = tree.schema.columns[split["column"]]
    kind, threshold, levels = split["kind"], float(split["threshold"]), column.levels
    undecided: Condition = IsMissing(column)
    branches: list[Condition | None]
    if kind in (AT_MOST, BELOW):
        low, high = Bound(threshold, bool(kind == BELOW)), Bound(threshold, bool(kind == AT_MOST))
        branches = [Interval(column, high=high), Interval(column, low=low)]
    elif kind == PRESENCE:
        branches = [Not(undecided), None]
    elif kind == ONE_LEVEL:
        level = OneOf(column, (levels[int(threshold)],))
        branches = [level, And((Not(level), Not(undecided)))]
    else:
        groups: list[list[Label]]
        if kind == UP_TO_LEVEL:
            groups = [list(levels[: int(threshold) + 1]), list(levels[int(threshold) + 1 :])]
        elif kind == EACH_LEVEL:
            groups = [[level] for level in levels]
        else:
            groups = [[] for _ in range(split["branches"])]
            listed = dict(tree.splits.levels[split["first"] : split["last"]].tolist())
            for code, branch in listed.items():
                groups[branch].append(levels[code])
            if split["rest"] != NO_BRANCH:
                groups[split["rest"]] += [level for code, level in enumerate(levels) if code not in listed]
        branches = [OneOf(column, tuple(group)) for group in groups]
        undecided = Not(OneOf(column, tuple(level for group in groups for level in group)))
    return Test(column, tuple(branches[::-1] if split["flipped"] else branches), undecided)


def routing_at(tree: Tree, node: int) -> NodeRouting:
    """How a split node routes rows."""
    tests = tree.splits.tests[tree.split_of[node]]
    missing = int(tests[0]["missing"])
    children = tree.children(node)
    return NodeRouting(
        tuple(test_of(tree, split) for split in tests if split["kind"] != NO_SPLIT),
        None if missing == NO_BRANCH else missing,
        bool(tests[0]["learned"]),
        tuple(tree.shares[children.start : children.stop].tolist()),
    )
