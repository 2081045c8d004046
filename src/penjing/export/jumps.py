"""A tree as a table of jumps, for a format that has arrays and a loop but no nested conditions.

A row at a jump goes to `yes` if its value is between `low` and `high`, else to where `by_level` sends its level, else
to `no`. A leaf's jump leads to itself. A jump with `shed` also sends that part of the row to `yes`, as a copy.
"""

import math
from dataclasses import dataclass, field
from functools import reduce

from penjing.export.outline import Outline
from penjing.tree.conditions import And, Condition, Fork, Interval, IsMissing, Not, OneOf, Or, Test
from penjing.tree.schema import Column, Label
from penjing.tree.tree import Tree


@dataclass(frozen=True)
class Jump:
    """One row of the table. `column` is a position among the used columns, and a category's value is its code."""

    no: int
    yes: int = 0
    column: int = 0
    low: float = math.inf
    high: float = -math.inf
    by_level: dict[int, int] = field(default_factory=dict)
    shed: float = 0.0
    kept: float = 1.0
    leaf: int = 0


class Jumps:
    """The table, and where every row starts."""

    def __init__(self, tree: Tree) -> None:
        outline, used = Outline(tree), [tree.schema.columns[j] for j in tree.used_columns]
        self.table: list[Jump] = []
        self._positions = {column.name: position for position, column in enumerate(used)}
        self._codes = {column.name: {level: code for code, level in enumerate(column.levels)} for column in used}
        entries = [0] * len(tree)
        for node in reversed(range(len(tree))):
            if node in outline.forks:
                entries[node] = self._fork(outline.forks[node], [entries[child] for child in tree.children(node)])
            else:
                entries[node] = self._add(Jump(len(self.table), leaf=node))
        self.start, self.fractional = entries[0], outline.fractional

    def _add(self, jump: Jump) -> int:
        self.table.append(jump)
        return len(self.table) - 1

    def _fork(self, fork: Fork, children: list[int]) -> int:
        onward = self._spread(fork, children) if fork.fallback is None else children[fork.fallback]
        for test in reversed(fork.tests):
            onward = self._test(test, children, onward)
        return onward

    def _spread(self, fork: Fork, children: list[int]) -> int:
        *others, (last, kept) = ((child, share) for child, share in zip(children, fork.shares, strict=True) if share)
        onward = self._add(Jump(last, kept=kept))
        for child, share in others:
            onward = self._add(Jump(onward, child, shed=share))
        return onward

    def _test(self, test: Test, children: list[int], otherwise: int) -> int:
        # Lists of levels become one look-up, however many branches they have.
        listed: dict[Label, int] = {}
        for picks, child in zip(test.branches, children, strict=True):
            if isinstance(picks, OneOf):
                listed |= dict.fromkeys(picks.levels, child)
            elif picks and child != otherwise:
                otherwise = self._condition(picks, child, otherwise)
        return self._look_up(test.column, listed, otherwise) if listed else otherwise

    def _look_up(self, column: Column, targets: dict[Label, int], no: int) -> int:
        by_level = {self._codes[column.name][level]: target for level, target in targets.items()}
        return self._add(Jump(no, column=self._positions[column.name], by_level=by_level))

    def _condition(self, condition: Condition, yes: int, no: int) -> int:
        match condition:
            case Interval(column, low, high):
                least, most = (
                    outward if end is None else end.value if end.included else math.nextafter(end.value, -outward)
                    for end, outward in ((low, -math.inf), (high, math.inf))
                )
                return self._add(Jump(no, yes, self._positions[column.name], least, most))
            case OneOf(column, levels):
                return self._look_up(column, dict.fromkeys(levels, yes), no)
            case IsMissing(column):
                return self._condition(Interval(column), no, yes)
            case Not(part):
                return self._condition(part, no, yes)
            case And(parts):
                return reduce(lambda rest, part: self._condition(part, rest, no), reversed(parts), yes)
            case Or(parts):
                return reduce(lambda rest, part: self._condition(part, yes, rest), reversed(parts), no)
