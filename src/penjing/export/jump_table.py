"""Compile a tree to a table of conditional jumps, for a format that has arrays and a loop but no nested conditions."""

import math
from dataclasses import dataclass, field

from penjing.column import Column, Label
from penjing.export.blocks import CodeBlocks
from penjing.tree.conditions import And, Bound, Condition, Interval, IsMissing, NodeRouting, Not, OneOf, Or, Test
from penjing.tree.tree import Tree


@dataclass(frozen=True)
class Jump:
    """One entry of the table. It tests `column`, which is a position among the used columns.

    A row goes to `by_level[code]` if its level's code is there. Otherwise it goes to `if_true` if its value is from
    `low` to `high`, and to `if_false` if not. The jump of a `leaf` leads back to itself.

    For fractional rows, a jump with a `copied_share` also sends a copy of the row with that share of its weight to
    `if_true`. The weight of the row itself is multiplied by `kept_share`.
    """

    if_false: int
    if_true: int = 0
    column: int = 0
    low: float = math.inf
    high: float = -math.inf
    by_level: dict[int, int] = field(default_factory=dict)
    copied_share: float = 0.0
    kept_share: float = 1.0
    leaf: int = 0


def _inclusive(bound: Bound | None, unbounded: float) -> float:
    """The outermost double that a bound includes. `unbounded` is the infinity on the bound's side."""
    if bound is None:
        return unbounded
    return bound.value if bound.included else math.nextafter(bound.value, -unbounded)


class JumpTable:
    """A tree's `jumps`, and the position `start` at which every row begins.

    The table is built from the leaves up. Each private method adds jumps, and returns the position to enter them at.
    """

    def __init__(self, tree: Tree) -> None:
        blocks = CodeBlocks(tree)
        used = [tree.schema.columns[position] for position in tree.used_columns]
        self.jumps: list[Jump] = []
        self._positions = {column.name: position for position, column in enumerate(used)}
        self._codes = {column.name: {level: code for code, level in enumerate(column.levels)} for column in used}
        entries = [0] * len(tree)
        for node in reversed(range(len(tree))):
            if node in blocks.routings:
                entries[node] = self._split(blocks.routings[node], [entries[child] for child in tree.children(node)])
            else:
                entries[node] = self._add(Jump(len(self.jumps), leaf=node))
        self.start, self.fractional = entries[0], blocks.fractional

    def _add(self, jump: Jump) -> int:
        self.jumps.append(jump)
        return len(self.jumps) - 1

    def _split(self, routing: NodeRouting, children: list[int]) -> int:
        """Try the split and then each surrogate, and fall back if none of them picks a branch."""
        entry = self._every_branch(routing, children) if routing.fallback is None else children[routing.fallback]
        for test in reversed(routing.tests):
            entry = self._test(test, children, entry)
        return entry

    def _every_branch(self, routing: NodeRouting, children: list[int]) -> int:
        """Send a copy of a fractional row to each child but the last, which takes the row itself."""
        branches = [(child, share) for child, share in zip(children, routing.shares, strict=True) if share]
        *others, (last_child, last_share) = branches
        entry = self._add(Jump(last_child, kept_share=last_share))
        for child, share in others:
            entry = self._add(Jump(entry, child, copied_share=share))
        return entry

    def _test(self, test: Test, children: list[int], otherwise: int) -> int:
        # The branches that are lists of levels become one look-up, however many of them there are.
        targets: dict[Label, int] = {}
        for condition, child in zip(test.branches, children, strict=True):
            if isinstance(condition, OneOf):
                targets |= dict.fromkeys(condition.levels, child)
            elif condition and child != otherwise:
                otherwise = self._condition(condition, child, otherwise)
        return self._look_up(test.column, targets, otherwise) if targets else otherwise

    def _look_up(self, column: Column, targets: dict[Label, int], otherwise: int) -> int:
        by_level = {self._codes[column.name][level]: target for level, target in targets.items()}
        return self._add(Jump(otherwise, column=self._positions[column.name], by_level=by_level))

    def _condition(self, condition: Condition, if_true: int, if_false: int) -> int:
        match condition:
            case Interval(column, low, high):
                position = self._positions[column.name]
                return self._add(
                    Jump(if_false, if_true, position, _inclusive(low, -math.inf), _inclusive(high, math.inf))
                )
            case OneOf(column, levels):
                return self._look_up(column, dict.fromkeys(levels, if_true), if_false)
            case IsMissing(column):
                # NaN is the only value outside the unbounded interval.
                return self._condition(Interval(column), if_false, if_true)
            case Not(part):
                return self._condition(part, if_false, if_true)
            case And(parts):
                for part in reversed(parts):
                    if_true = self._condition(part, if_true, if_false)
                return if_true
            case Or(parts):
                for part in reversed(parts):
                    if_false = self._condition(part, if_true, if_false)
                return if_false
