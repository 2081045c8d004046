"""Lay a tree out as code whose nesting grows with the logarithm of its leaves, however deep it is.

Each split has one `onward` child, whose tests follow its siblings' in the same block. Only the others are nested.
So code may recurse over nested blocks, though never over nodes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from penjing.kernels.records import TOLERANCE
from penjing.tree.conditions import Fork, fork_at
from penjing.tree.loss import Floats
from penjing.tree.tree import Tree


class Outline:
    """A tree's forks by node, and its blocks."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.forks: dict[int, Fork] = {node: fork_at(tree, node) for node in range(len(tree)) if not tree.is_leaf[node]}
        self.fractional = any(fork.fallback is None for fork in self.forks.values())

    @cached_property
    def onward(self) -> dict[int, int]:
        """Each split's child that needs most nesting. On a tie it is the fallback, which then needs no condition."""
        nesting, onward = [0] * len(self.tree), {}
        for node, fork in reversed(self.forks.items()):
            children = self.tree.children(node)
            *others, onward[node] = sorted(
                children, key=lambda child: (nesting[child], child - children.start == fork.fallback)
            )
            nesting[node] = max(nesting[onward[node]], nesting[others[-1]] + 1)
        return onward

    def block(self, node: int) -> Iterator[int]:
        """The nodes of the block that starts here. The last is a leaf."""
        yield node
        while node in self.forks:
            yield (node := self.onward[node])

    def aside(self, node: int) -> list[int]:
        """A split's children other than the onward one."""
        return [child for child in self.tree.children(node) if child != self.onward[node]]

    def way_to(self, child: int) -> tuple[Fork, int]:
        """The fork above a node, and the node's branch of it."""
        parent = int(self.tree.parents[child])
        return self.forks[parent], child - int(self.tree.first_child[parent])


@dataclass(frozen=True)
class Contest:
    """`Objective.labels` in a form that needs only sums, to choose a fractional row's class.

    The row's scores are its leaves', weighted. The first class to reach `best * factor - slack` wins.
    """

    scores: Floats
    factor: float
    slack: float

    @staticmethod
    def of(tree: Tree) -> "Contest":
        """A class's score is its probability, or minus the cost of predicting it."""
        if tree.objective.costs is None:
            return Contest(tree.outputs, 1 - TOLERANCE, float(tree.objective.slack))
        return Contest(-(tree.outputs @ tree.objective.costs), 1 + TOLERANCE, 0.0)
