"""`penjing.Node`, a read-only view of one node of a fitted tree."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.errors import quoted
from penjing.kernels.records import AT_MOST, BELOW
from penjing.messages import tr
from penjing.tree.conditions import routing_at
from penjing.tree.splits import thresholds_of
from penjing.tree.tree import Tree
from penjing.views.condition_text import PLAIN, branch_text


@dataclass(frozen=True, repr=False)
class Node:
    """One node of a fitted tree, from `tree.root`, `tree.node(id)` or `tree.nodes`."""

    _tree: Tree
    _position: int

    # Its place in the tree.

    @property
    def id(self) -> int:
        """The node's number, which pruning does not change. The root is 0."""
        return int(self._tree.ids[self._position])

    @property
    def is_leaf(self) -> bool:
        """Whether the node has no children."""
        return bool(self._tree.is_leaf[self._position])

    @property
    def depth(self) -> int:
        """The number of splits between the root and this node."""
        return int(self._tree.depths[self._position])

    @property
    def parent(self) -> "Node | None":
        """The node above this one, or None for the root."""
        if self._position == 0:
            return None
        return Node(self._tree, int(self._tree.parents[self._position]))

    @property
    def children(self) -> list["Node"]:
        """The nodes directly below this one, in the order that they print."""
        return [Node(self._tree, child) for child in self._tree.children(self._position)]

    @property
    def condition(self) -> str | None:
        """The condition, in words, that sends a row here from the parent. It is None for the root."""
        if self._position == 0:
            return None
        parent = self._tree.parents[self._position]
        branch = self._position - self._tree.first_child[parent]
        return branch_text(routing_at(self._tree, parent), branch, wording=PLAIN)

    @property
    def label(self) -> str | None:
        """The text that `with_labels` gave to this node or to its nearest labelled ancestor, or None."""
        return self._tree.node_labels[self._position]

    # Its split.

    @property
    def _split(self) -> Any:
        return self._tree.splits.chosen[self._tree.split_of[self._position]]

    @property
    def column(self) -> str | None:
        """The column that the node splits on, or None for a leaf."""
        return None if self.is_leaf else self._tree.schema.columns[self._split["column"]].name

    @property
    def threshold(self) -> Any:
        """The number, date or time at which the node splits, or None if it has no such split, or has several."""
        is_single = not self.is_leaf and self._split["kind"] in (AT_MOST, BELOW) and len(self.thresholds) == 1
        return self.thresholds[0] if is_single else None

    @property
    def thresholds(self) -> list[Any]:
        """Every threshold of the node's split, in rising order. It is empty if the split is not at thresholds.

        For an ordered category, a threshold is the last level of a band.
        """
        if self.is_leaf:
            return []
        column = self._tree.schema.columns[self._split["column"]]
        return list(map(column.decode, thresholds_of(self._split, self._tree.splits.listed)))

    @property
    def gain(self) -> float | None:
        """The impurity decrease of the node's split, as `rivals` gives it, or None for a leaf.

        It is not scaled by the node's share of the table, and it is the gain even if splits were chosen by gain ratio.
        It allows for missing values, and in `j48` for the number of thresholds that were tried.
        """
        return None if self.is_leaf else float(self._split["gain"])

    @property
    def p_value(self) -> float | None:
        """The adjusted p-value of a split that CHAID tested, or else None. `rivals` has its statistic too."""
        test = self._tree.significance(self._position)
        return None if test is None else test.p_value

    # Its training rows.

    @property
    def prediction(self) -> Any:
        """The class or number that the node predicts."""
        return self._tree.schema.target.decode(self._tree.predictions[self._position])

    @property
    def weight(self) -> float:
        """The total weight of the node's training rows, with any class weights."""
        return float(self._tree.weights[self._position])

    @property
    def counts(self) -> NDArray[np.float64] | None:
        """The weight of each class, in the order of the tree's `classes`. It is None for regression."""
        return self._tree.task.class_counts(self._tree.sums[self._position])

    @property
    def impurity(self) -> float:
        """The Gini impurity, entropy in bits, variance or half mean deviance of the node's training rows."""
        return float(self._tree.impurities[self._position])

    def __repr__(self) -> str:
        parts = {"id": self.id, "condition": self.condition or tr("all rows")}
        if self.is_leaf:
            return tr("<Node {id}: {condition}, predicts {prediction}>", prediction=quoted(self.prediction), **parts)
        return tr("<Node {id}: {condition}, splits on {column}>", column=quoted(self.column), **parts)
