"""The one tree: frozen arrays with one position per node, in breadth-first order."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats, Indices, Mask
from penjing.errors import Error, quoted
from penjing.kernels import traversal
from penjing.kernels.records import AT_MOST, BELOW, NO_BRANCH, NO_SPLIT, TOLERANCE
from penjing.messages import tr
from penjing.tasks import Answers, Task
from penjing.tree.fit_info import ChosenBy, FitInfo
from penjing.tree.schema import Schema
from penjing.tree.significance import Significance
from penjing.tree.split_scores import impurity_decreases
from penjing.tree.splits import Splits


def breadth_first(first_child: Indices, n_children: Indices) -> tuple[Indices, Indices, Indices]:
    """The nodes that node 0 leads to in breadth-first order, each one's parent in that order, and each one's depth."""
    order, parents, depths = np.empty((3, len(n_children)), np.intp)
    count = traversal.breadth_first(first_child, n_children, order, parents, depths)
    return order[:count], parents[:count], depths[:count]


@dataclass(frozen=True, eq=False)
class Tree:
    """A node is a position in these arrays, and siblings are adjacent. Users see `ids`, which survive pruning.

    `split_of` is a node's row in `splits`, or -1 for a leaf. `sums` include any class weights, but never synthetic
    rows. If shrinkage or monotone constraints move the outputs that the sums would give, `estimates` replace them. A
    regression tree may have the `quantiles` of each node's training targets, which `analysis/quantiles.py` defines. If
    the sample weights were not counts, `row_weights` may have the `Rows.row_weight` of each node's rows.

    A person may set a `cutoff`, the probability from which the event is the answer, and give `labels` by node id.
    """

    schema: Schema
    task: Task
    splits: Splits
    split_of: Indices
    sums: Floats
    ids: Indices
    info: FitInfo = field(default_factory=FitInfo)
    estimates: Floats | None = None
    quantiles: Floats | None = None
    row_weights: Floats | None = None
    cutoff: float | None = None
    labels: Mapping[int, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for array in (self.split_of, self.sums, self.ids, self.splits.tests, self.splits.rivals, self.splits.listed):
            array.flags.writeable = False
        if self.estimates is not None:
            self.estimates.flags.writeable = False

    def __len__(self) -> int:
        return len(self.ids)

    def relinked(self, first_child: Indices, split_of: Indices, sums: Floats) -> "Tree":
        """The tree with these links and sums, without the nodes that the root no longer leads to."""
        order, _, _ = breadth_first(first_child, self.splits.branch_counts(split_of))
        ids = self.ids[order]
        remaining = set(ids.tolist()) if self.labels else ()
        return replace(
            self,
            split_of=split_of[order],
            sums=sums[order],
            ids=ids,
            estimates=None if self.estimates is None else self.estimates[order],
            # These two describe the same rows as the sums, so they do not outlast them.
            quantiles=self.quantiles[order] if self.quantiles is not None and sums is self.sums else None,
            row_weights=self.row_weights[order] if self.row_weights is not None and sums is self.sums else None,
            labels={node_id: text for node_id, text in self.labels.items() if node_id in remaining},
        )

    def collapse(self, to_leaf: Mask) -> "Tree":
        """The tree with the marked nodes made leaves."""
        return self.relinked(self.first_child, np.where(to_leaf, -1, self.split_of), self.sums)

    def with_info(self, **fields: Any) -> "Tree":
        """The same tree with some fields of its `info` replaced."""
        return replace(self, info=replace(self.info, **fields))

    def with_task(self, task: Task) -> "Tree":
        """The same tree with another scoring, or another event."""
        return self if task is self.task else replace(self, task=task)

    def with_zero_one_columns(self, positions: Collection[int]) -> "Tree":
        """The same tree, in which splits on just these columns are read as `= 0` and `= 1`."""
        columns = tuple(replace(column, zero_one=j in positions) for j, column in enumerate(self.schema.columns))
        return replace(self, schema=replace(self.schema, columns=columns))

    @property
    def literal(self) -> "Tree":
        """The same tree, in which every threshold is read as a threshold. Views that give every detail show this."""
        return self.with_zero_one_columns(()) if any(column.zero_one for column in self.schema.columns) else self

    def reading(self, values: Floats) -> "Tree":
        """The same tree, in which a column is read as `= 0` and `= 1` only if these rows have no other value in it."""
        marked = [j for j, column in enumerate(self.schema.columns) if column.zero_one]
        still = [j for j in marked if np.isin(np.nan_to_num(values[:, j]), (0, 1)).all()]
        return self if still == marked else self.with_zero_one_columns(still)

    # Structure.

    @cached_property
    def _positions(self) -> dict[int, int]:
        return {node_id: node for node, node_id in enumerate(self.ids.tolist())}

    def position_of(self, node_id: object) -> int:
        """The node that has the id which a user gave."""
        if isinstance(node_id, str):
            raise Error(tr("A node's id is a whole number, and {id} is text.", id=quoted(node_id)))
        if not isinstance(node_id, int | np.integer) or node_id not in self._positions:
            raise Error(
                tr(
                    "This tree has no node {id}. `to_text(details=True)` and `show --details` give the ids.",
                    id=quoted(node_id),
                )
            )
        return self._positions[int(node_id)]

    @cached_property
    def n_children(self) -> Indices:
        """Each node's number of children."""
        return self.splits.branch_counts(self.split_of)

    @cached_property
    def first_child(self) -> Indices:
        """The position of each node's first child."""
        return self.n_children.cumsum() - self.n_children + 1

    def children(self, node: int) -> range:
        """One node's children."""
        return range(self.first_child[node], self.first_child[node] + self.n_children[node])

    def children_of(self, nodes: Indices) -> Indices:
        """The children of several nodes, one node's after another's."""
        counts = self.n_children[nodes]
        return (self.first_child[nodes] - counts.cumsum() + counts).repeat(counts) + np.arange(counts.sum())

    @cached_property
    def is_leaf(self) -> Mask:
        """Which nodes are leaves."""
        return self.split_of < 0

    @cached_property
    def parents(self) -> Indices:
        """Each node's parent, or -1 for the root."""
        return breadth_first(self.first_child, self.n_children)[1]

    @cached_property
    def depths(self) -> Indices:
        """Each node's depth, which is 0 for the root."""
        return breadth_first(self.first_child, self.n_children)[2]

    def depth_slices(self) -> Iterator[slice]:
        """The nodes at depth 1, at depth 2, and so on."""
        starts = self.depths.searchsorted(np.arange(1, self.depths[-1] + 2)).tolist()
        return map(slice, starts, starts[1:])

    def preorder(self, max_depth: int | None = None, start: int = 0) -> Iterator[int]:
        """The node `start` and its descendants, in the order that they print."""
        stack = [start]
        while stack:
            node = stack.pop()
            yield node
            if max_depth is None or self.depths[node] < max_depth:
                stack.extend(reversed(self.children(node)))

    def leaves_under(self, node: int) -> Iterator[int]:
        """The leaves that a node leads to, in the order that they print."""
        return (below for below in self.preorder(start=node) if self.is_leaf[below])

    @cached_property
    def leaves(self) -> list[int]:
        """The leaves, in the order that they print."""
        return list(self.leaves_under(0))

    def sum_over_children(self, amounts: NDArray[Any]) -> Floats:
        """For each node, the sum of a per-node amount over its children."""
        return np.bincount(self.parents[1:], amounts[1:], len(self)).astype(float, copy=False)

    def _over_leaves(self, combine: np.ufunc, amounts: NDArray[Any], identity: float) -> Floats:
        combined = np.where(self.is_leaf, amounts, identity)
        for nodes in reversed(list(self.depth_slices())):
            combine.at(combined, self.parents[nodes], combined[nodes])
        return combined

    def sum_over_leaves(self, amounts: Floats) -> Floats:
        """For each node, the sum of a per-node amount over the leaves that it leads to."""
        return self._over_leaves(np.add, amounts, 0.0)

    def range_over_leaves(self, amounts: NDArray[Any]) -> tuple[Floats, Floats]:
        """The same for the least and the greatest amount. NaN is passed over."""
        return self._over_leaves(np.fmin, amounts, np.nan), self._over_leaves(np.fmax, amounts, np.nan)

    def leaves_below(self) -> list[int]:
        """How many leaves each node leads to."""
        return self.sum_over_leaves(np.ones(len(self))).astype(int).tolist()

    # How each split was chosen.

    @cached_property
    def chosen_by(self) -> NDArray[np.int16]:
        """Each node's `ChosenBy`, which is UNKNOWN for a leaf."""
        return np.append(self.splits.chosen["chosen_by"], np.int16(ChosenBy.UNKNOWN))[self.split_of]

    @cached_property
    def forced(self) -> Mask:
        """Which nodes have a split that a person chose."""
        return self.chosen_by == ChosenBy.HAND

    def significance(self, node: int) -> Significance | None:
        """The test of a node's split, if it has a split that was tested."""
        return None if self.is_leaf[node] else Significance.of(self.splits.chosen[self.split_of[node]])

    @cached_property
    def has_p_values(self) -> bool:
        """Whether any split was tested, as CHAID's are."""
        return bool(self.splits.chosen["df"][self.split_of[~self.is_leaf]].any())

    @cached_property
    def node_labels(self) -> NDArray[np.object_]:
        """Each node's label, or else that of its nearest labelled ancestor, or else None."""
        labels = np.full(len(self), None, object)
        if self.labels:
            for node, (node_id, parent) in enumerate(zip(self.ids.tolist(), self.parents.tolist(), strict=True)):
                labels[node] = self.labels.get(node_id, labels[parent])
        return labels

    # What follows from the sums.

    @cached_property
    def weights(self) -> Floats:
        """Each node's weight of training rows."""
        return self.task.weight_and_impurity(self.sums)[0]

    @cached_property
    def row_sums(self) -> Floats:
        """The sums without class weights. Views show these, because they are true of the user's rows."""
        return self.task.without_class_weights(self.sums, self.info.class_factors)

    @cached_property
    def rows(self) -> Floats:
        """Each node's number of training rows, in which a row counts as its sample weight."""
        return self.task.weight_and_impurity(self.row_sums)[0]

    @cached_property
    def rates(self) -> Floats:
        """The event's share of each node's training rows, or NaN if it has none. The tree must have an event."""
        with np.errstate(invalid="ignore"):
            return self.row_sums[:, self.task.event] / self.rows

    @cached_property
    def impurities(self) -> Floats:
        """Each node's impurity by the tree's criterion."""
        return self.task.weight_and_impurity(self.sums)[1]

    @cached_property
    def impurity_decreases(self) -> Floats:
        """Each split's fall in total impurity, as `impurity_decreases` defines it. It is 0 for a leaf."""
        return np.where(self.is_leaf, 0, impurity_decreases(self.task, self.sums, self.sums[1:], self.parents[1:]))

    @cached_property
    def shares(self) -> Floats:
        """The share of a fractional row that each node takes from its parent."""
        return np.concatenate([[1.0], self.weights[1:] / self.sum_over_children(self.weights)[self.parents[1:]]])

    @cached_property
    def nearest_with_rows(self) -> Indices:
        """Each node itself, or its parent if it has no rows, since it then takes its parent's prediction."""
        return np.where(self.weights > 0, np.arange(len(self)), self.parents)

    @cached_property
    def predictions(self) -> NDArray[Any]:
        """Each node's encoded prediction: a class's position, or a number."""
        if self.estimates is not None or self.cutoff is not None:
            return self.predict_from_outputs(self.outputs)
        return self.task.predict(self.sums)[self.nearest_with_rows]

    @property
    def lowest_flagged(self) -> float | None:
        """The least probability that reaches the cut-off, allowing for rounding error. None if there is no cut-off."""
        return None if self.cutoff is None else self.cutoff * (1 - TOLERANCE)

    def predict_from_outputs(self, outputs: Floats) -> NDArray[Any]:
        """The encoded prediction for each row of outputs."""
        if self.lowest_flagged is None or self.task.event is None:
            return self.task.predict_from_outputs(outputs)
        is_flagged = outputs[:, self.task.event] >= self.lowest_flagged
        return np.where(is_flagged, self.task.event, self.task.predict_other_than_event(outputs))

    @cached_property
    def outputs(self) -> Floats:
        """Each node's class probabilities, or its predicted number as a single column."""
        if self.estimates is not None:
            return self.estimates
        return self.task.outputs(self.sums[self.nearest_with_rows])

    @cached_property
    def has_one_answer(self) -> bool:
        """Whether the tree has splits, and yet every leaf gives the same prediction."""
        return len(self) > 1 and not np.ptp(self.predictions[self.is_leaf])

    @property
    def answers(self) -> Answers:
        """Each node's prediction and outputs."""
        return Answers(self.predictions, self.outputs)

    @cached_property
    def risks(self) -> Floats:
        """Each node's loss on its training rows if it were a leaf. A cut-off does not change what is pruned."""
        answers = self.answers if self.cutoff is None else replace(self, cutoff=None).answers
        return self.task.loss(self.sums, answers)

    # What routing needs.

    @cached_property
    def used_columns(self) -> list[int]:
        """The columns that the splits and their surrogates test."""
        tests = self.splits.tests.take(self.split_of[~self.is_leaf], axis=0)
        return np.unique(tests["column"][tests["kind"] != NO_SPLIT]).tolist()

    @cached_property
    def numeric_splits(self) -> tuple[Floats, NDArray[np.int32]]:
        """The splits at one threshold, laid out for the fast path of routing.

        Each node has a threshold for `<=`, and four steps: its column, and where low, high and missing values go. A
        step that the fast path cannot take leads back to the node itself.
        """
        thresholds = np.zeros(len(self))
        steps = np.repeat(np.arange(len(self), dtype=np.int32)[:, None], 4, axis=1)
        steps[:, 0] = self.used_columns[0] if self.used_columns else 0
        nodes = np.flatnonzero(~self.is_leaf)
        chosen = self.splits.chosen.take(self.split_of[nodes])
        numeric = np.isin(chosen["kind"], (AT_MOST, BELOW)) & (chosen["first"] == chosen["last"])
        nodes, chosen = nodes[numeric], chosen[numeric]
        first, missing = self.first_child[nodes], chosen["missing"]
        at_most = np.nextafter(chosen["threshold"], -np.inf, where=chosen["kind"] == BELOW, out=chosen["threshold"])
        thresholds[nodes] = at_most
        one_way = (missing != NO_BRANCH) & (not self.splits.has_surrogates)
        low, high = first + chosen["flipped"], first + 1 - chosen["flipped"]
        steps[nodes] = np.stack([chosen["column"], low, high, np.where(one_way, first + missing, nodes)], axis=1)
        return thresholds, steps
