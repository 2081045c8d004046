"""The one tree: frozen arrays with a place per node, breadth first."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.kernels import routing
from penjing.kernels.records import AT_MOST, BELOW, NO_BRANCH, NO_SPLIT
from penjing.tree.loss import Floats, Indices, Objective
from penjing.tree.schema import Schema
from penjing.tree.splits import Splits


@dataclass(frozen=True)
class PathStep:
    """One tree on the cost-complexity path: the best for every price from `cp` up to that of the step before.

    Errors are per unit of weight: the error rate, the mean cost, or the mean squared error.
    """

    cp: float
    leaves: int
    training_error: float
    cv_error: float | None = None
    cv_standard_error: float | None = None


@dataclass(frozen=True)
class Origin:
    """How a tree came about: its settings, the path that cross-validation chose from, and its validation score."""

    settings: Mapping[str, str | float | bool] = field(default_factory=dict)
    path: tuple[PathStep, ...] = ()
    validation_score: float | None = None
    validation_weight: float | None = None
    forced: frozenset[int] = frozenset()  # The ids of the nodes whose splits a person chose.
    class_factors: tuple[float, ...] | None = None  # What `class_weight` multiplied each class's rows by.


def breadth_first(first_child: Indices, n_children: Indices) -> tuple[Indices, Indices, Indices]:
    """The nodes that node 0 leads to, in order, and for each its parent's place in that order and its depth."""
    order, parents, depths = np.empty((3, len(n_children)), np.intp)
    count = routing.breadth_first(first_child, n_children, order, parents, depths)
    return order[:count], parents[:count], depths[:count]


@dataclass(frozen=True, eq=False)
class Tree:
    """A node is its place in these arrays, and siblings lie together. `ids` are what users see: they survive pruning.

    `split_of` is a node's row in `splits`, or -1 for a leaf. `sums` are always of real rows. A smoothed tree also has
    `estimates`, which are its `outputs`.
    """

    schema: Schema
    objective: Objective
    splits: Splits
    split_of: Indices
    sums: Floats
    ids: Indices
    origin: Origin = field(default_factory=Origin)
    estimates: Floats | None = None

    def __post_init__(self) -> None:
        for array in (self.split_of, self.sums, self.ids, self.splits.rules, self.splits.rivals, self.splits.levels):
            array.flags.writeable = False
        if self.estimates is not None:
            self.estimates.flags.writeable = False

    def __len__(self) -> int:
        return len(self.ids)

    def relinked(self, first_child: Indices, split_of: Indices, sums: Floats) -> "Tree":
        """The tree that these links give, with the nodes that the root no longer leads to left out."""
        order, _, _ = breadth_first(first_child, self.splits.branch_counts(split_of))
        estimates = None if self.estimates is None else self.estimates[order]
        return replace(self, split_of=split_of[order], sums=sums[order], ids=self.ids[order], estimates=estimates)

    def cut(self, to_leaf: NDArray[np.bool_]) -> "Tree":
        """The tree with the marked nodes made leaves."""
        return self.relinked(self.first_child, np.where(to_leaf, -1, self.split_of), self.sums)

    def noting(self, **facts: Any) -> "Tree":
        """The same tree with more in its origin."""
        return replace(self, origin=replace(self.origin, **facts))

    @cached_property
    def n_children(self) -> Indices:
        """Each node's number of children."""
        return self.splits.branch_counts(self.split_of)

    @cached_property
    def first_child(self) -> Indices:
        """Where each node's children begin."""
        return self.n_children.cumsum() - self.n_children + 1

    def children(self, node: int) -> range:
        """One node's children."""
        return range(self.first_child[node], self.first_child[node] + self.n_children[node])

    @cached_property
    def is_leaf(self) -> NDArray[np.bool_]:
        """Which nodes are leaves."""
        return self.split_of < 0

    @cached_property
    def forced(self) -> NDArray[np.bool_]:
        """Which nodes have a split that a person chose."""
        return np.isin(self.ids, list(self.origin.forced)) & ~self.is_leaf

    @cached_property
    def parents(self) -> Indices:
        """Each node's parent; -1 for the root."""
        return breadth_first(self.first_child, self.n_children)[1]

    @cached_property
    def depths(self) -> Indices:
        """Each node's depth; 0 for the root."""
        return breadth_first(self.first_child, self.n_children)[2]

    def leaves_below(self) -> list[int]:
        """How many leaves each node leads to."""
        counts, parents = self.is_leaf.astype(int).tolist(), self.parents.tolist()
        for node in range(len(self) - 1, 0, -1):
            counts[parents[node]] += counts[node]
        return counts

    def tiers(self) -> Iterator[slice]:
        """The nodes at each depth below the root."""
        starts = self.depths.searchsorted(np.arange(1, self.depths[-1] + 2)).tolist()
        return map(slice, starts, starts[1:])

    def preorder(self, max_depth: int | None = None) -> Iterator[int]:
        """The nodes in the order that they print."""
        stack = [0]
        while stack:
            node = stack.pop()
            yield node
            if max_depth is None or self.depths[node] < max_depth:
                stack.extend(reversed(self.children(node)))

    @cached_property
    def weights(self) -> Floats:
        """Each node's weight of training rows."""
        return self.objective.weigh(self.sums)[0]

    @cached_property
    def shares(self) -> Floats:
        """The part of a fractional row that each node takes from its parent."""
        siblings = np.bincount(self.parents[1:], self.weights[1:], len(self))
        return np.concatenate([[1.0], self.weights[1:] / siblings[self.parents[1:]]])

    @cached_property
    def _informed(self) -> Indices:
        # A branch with no rows takes its parent's answer.
        return np.where(self.weights > 0, np.arange(len(self)), self.parents)

    @cached_property
    def answers(self) -> NDArray[Any]:
        """Each node's prediction: a class's position, or a mean."""
        if self.estimates is not None:
            return self.estimates[:, 0] if self.schema.regression else self.objective.labels(self.estimates)
        return self.objective.answers(self.sums)[self._informed]

    @cached_property
    def outputs(self) -> Floats:
        """Each node's class probabilities; for regression, its mean as one column."""
        if self.estimates is not None:
            return self.estimates
        if self.schema.regression:
            return self.answers[:, None]
        return self.sums[self._informed] / self.weights[self._informed, None]

    @cached_property
    def risks(self) -> Floats:
        """What each node, as a leaf, loses on its training rows."""
        return self.objective.loss(self.sums, self.answers)

    @cached_property
    def used_columns(self) -> list[int]:
        """The columns that routing can read."""
        rules = self.splits.rules.take(self.split_of[~self.is_leaf], axis=0)
        return np.unique(rules["column"][rules["kind"] != NO_SPLIT]).tolist()

    @cached_property
    def plain_cuts(self) -> tuple[Floats, NDArray[np.int32]]:
        """The thresholds and steps of `kernels.routing.hurry`."""
        thresholds = np.zeros(len(self))
        steps = np.repeat(np.arange(len(self), dtype=np.int32)[:, None], 4, axis=1)
        steps[:, 0] = self.used_columns[0] if self.used_columns else 0
        nodes = np.flatnonzero(~self.is_leaf)
        chosen = self.splits.chosen.take(self.split_of[nodes])
        plain = np.isin(chosen["kind"], (AT_MOST, BELOW))
        nodes, chosen = nodes[plain], chosen[plain]
        first, missing = self.first_child[nodes], chosen["missing"]
        at_most = np.nextafter(chosen["threshold"], -np.inf, where=chosen["kind"] == BELOW, out=chosen["threshold"])
        thresholds[nodes] = at_most
        settled = (missing != NO_BRANCH) & (self.splits.rules.shape[1] == 1)
        low, high = first + chosen["flipped"], first + 1 - chosen["flipped"]
        steps[nodes] = np.stack([chosen["column"], low, high, np.where(settled, first + missing, nodes)], axis=1)
        return thresholds, steps
