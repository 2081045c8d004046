"""Arrange a tree in blocks of code whose nesting grows with the logarithm of its leaves, however deep the tree is.

Each split has one tail child, whose tests follow its siblings' in the same block, as an `else if` does. Only the other
children start nested blocks. An export may therefore recurse over blocks, though it must never recurse over nodes.
"""

from collections.abc import Iterator
from functools import cached_property

from penjing.tree.conditions import NodeRouting, routing_at
from penjing.tree.tree import Tree


class CodeBlocks:
    """A tree's blocks, and the routing of each split node. `fractional` says whether any row can be fractional."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.routings: dict[int, NodeRouting] = {
            node: routing_at(tree, node) for node in range(len(tree)) if not tree.is_leaf[node]
        }
        self.fractional = any(routing.fallback is None for routing in self.routings.values())

    @cached_property
    def tail_child(self) -> dict[int, int]:
        """For each split node, the child that needs the deepest nesting.

        A tie goes to the fallback branch, which then needs no condition of its own.
        """
        nesting, tail_child = [0] * len(self.tree), {}
        for node, routing in reversed(self.routings.items()):
            children = self.tree.children(node)
            *nested, tail_child[node] = sorted(
                children, key=lambda child: (nesting[child], child - children.start == routing.fallback)
            )
            nesting[node] = max(nesting[tail_child[node]], nesting[nested[-1]] + 1)
        return tail_child

    def block(self, node: int) -> Iterator[int]:
        """The nodes of the block that starts at this node. The last one is a leaf."""
        yield node
        while node in self.routings:
            node = self.tail_child[node]
            yield node

    def nested_children(self, node: int) -> list[int]:
        """A split node's children other than its tail child."""
        return [child for child in self.tree.children(node) if child != self.tail_child[node]]

    def branch_to(self, child: int) -> tuple[NodeRouting, int]:
        """The routing of a node's parent, and the number of the branch that leads to the node."""
        parent = int(self.tree.parents[child])
        return self.routings[parent], child - int(self.tree.first_child[parent])
