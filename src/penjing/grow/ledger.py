"""The grower's record of what it has made."""

import numpy as np

from penjing import limits
from penjing.errors import Error
from penjing.grow.source import Division, Source
from penjing.tree.loss import Floats, Indices
from penjing.tree.splits import Splits
from penjing.tree.tree import Tree, breadth_first


class Ledger:
    """The nodes and splits made so far, in the order that they were made."""

    def __init__(self, roots: Floats) -> None:
        self.sums, self.n_nodes = [roots], len(roots)
        self.splits: list[Splits] = []
        self.parents: list[Indices] = []

    def record(self, parents: Indices, division: Division) -> None:
        """Add a division's splits and children. A parent of -1 is a split that was turned down."""
        self.parents.append(parents)
        self.splits.append(division.splits)
        self.sums.append(division.children.sums)
        self.n_nodes += len(division.children.sums)
        if self.n_nodes * self.sums[0].shape[1] > limits.SUMS:
            raise Error(
                f"The tree has passed the limit of {limits.SUMS:,} for its nodes times its classes. "
                "Set max_leaf_nodes, max_depth or min_samples_leaf."
            )

    def tree(self, source: Source) -> tuple[Tree, Indices]:
        """The finished tree, whose ids count breadth first whatever order it grew in, and its nodes' places here."""
        splits = Splits.join(self.splits)
        # One place more, for the splits that were turned down.
        split_of = np.full(self.n_nodes + 1, -1, np.intp)
        first_child, n_children = np.zeros((2, self.n_nodes + 1), np.intp)
        if self.parents:
            parents, branches = np.concatenate(self.parents), splits.chosen["branches"]
            split_of[parents], n_children[parents] = np.arange(len(parents)), branches
            first_child[parents] = branches.cumsum() - branches + 1
        order, _, _ = breadth_first(first_child, n_children)
        ids = np.arange(len(order))
        # Piece by piece, since with many classes the sums are most of the memory in use.
        place, sums = np.full(self.n_nodes, -1), np.empty((len(order) + 1, self.sums[0].shape[1]))
        place[order] = ids
        while self.sums:
            piece = self.sums.pop()
            sums[place[-len(piece) :]], place = piece, place[: -len(piece)]
        return Tree(source.schema, source.objective, splits, split_of[order], sums[:-1], ids), order
