"""Assemble a tree from splits that are made in any order."""

import numpy as np

from penjing import limits
from penjing.arrays import Floats, Indices
from penjing.errors import Error
from penjing.messages import tr
from penjing.tasks import Task
from penjing.tree.schema import Schema
from penjing.tree.splits import Splits
from penjing.tree.tree import Tree, breadth_first

REJECTED = -1


class TreeBuilder:
    """Collects nodes and splits. A node's number here is the order in which it was added, starting with the roots.

    There is normally one root. Look-ahead grows several subtrees at once, and reads them without calling `build`.
    """

    def __init__(self, schema: Schema, task: Task, root_sums: Floats) -> None:
        self.schema, self.task = schema, task
        self.n_roots = self.n_nodes = len(root_sums)
        self._sums = [root_sums]
        self._splits: list[Splits] = []
        self._split_nodes: list[Indices] = []

    def add_splits(self, nodes: Indices, splits: Splits, child_sums: Floats) -> None:
        """Split some nodes, and add their children in order. The children of a `REJECTED` node stay unlinked."""
        self._split_nodes.append(nodes)
        self._splits.append(splits)
        self._sums.append(child_sums)
        self.n_nodes += len(child_sums)
        if self.n_nodes * child_sums.shape[1] > limits.SUMS:
            raise Error(
                tr(
                    "The tree has passed the limit of {limit:,} for its nodes times its classes. "
                    "Set {option.max_leaf_nodes}, {option.max_depth} or {option.min_samples_leaf}.",
                    limit=limits.SUMS,
                )
            )

    def sums(self) -> Floats:
        """Every node's sums."""
        return np.concatenate(self._sums)

    def parents(self) -> Indices:
        """Every node's parent, or -1 for a root."""
        pairs = zip(self._split_nodes, self._splits, strict=True)
        below = [nodes.repeat(splits.chosen["branches"]) for nodes, splits in pairs]
        return np.concatenate([np.full(self.n_roots, -1, np.intp), *below])

    def split_columns(self) -> tuple[Indices, Indices]:
        """The nodes that are split, and the column that each is split on."""
        columns = [splits.chosen["column"] for splits in self._splits]
        return np.concatenate([np.empty(0, np.intp), *self._split_nodes]), np.concatenate(
            [np.empty(0, np.intp), *columns]
        )

    def build(self) -> tuple[Tree, Indices]:
        """The tree, whose ids count breadth first, and each of its nodes' numbers here. This empties the builder."""
        splits = Splits.join(self._splits)
        # The extra last entry absorbs the writes for rejected splits.
        split_of = np.full(self.n_nodes + 1, -1, np.intp)
        first_child, n_children = np.zeros((2, self.n_nodes + 1), np.intp)
        if self._split_nodes:
            nodes, branches = np.concatenate(self._split_nodes), splits.chosen["branches"]
            split_of[nodes], n_children[nodes] = np.arange(len(nodes)), branches
            first_child[nodes] = branches.cumsum() - branches + 1
        numbers, _, _ = breadth_first(first_child, n_children)
        ids = np.arange(len(numbers))
        # With many classes the sums are most of the memory in use, so each piece is freed as soon as it is copied.
        positions, sums = np.full(self.n_nodes, -1), np.empty((len(numbers) + 1, self.task.n_sums))
        positions[numbers] = ids
        while self._sums:
            piece = self._sums.pop()
            sums[positions[-len(piece) :]], positions = piece, positions[: -len(piece)]
        return Tree(self.schema, self.task, splits, split_of[numbers], sums[:-1], ids), numbers
