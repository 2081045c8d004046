"""What training asks of an engine. `engines/memory` and `engines/sql` each implement these protocols."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, Self, TypeAlias

import numpy as np

from penjing.arrays import Floats, Indices
from penjing.options.recipes import Recipe
from penjing.tables.examples import Examples
from penjing.tasks import Answers, Task
from penjing.tree.monotone import child_bounds
from penjing.tree.schema import Schema
from penjing.tree.splits import Splits
from penjing.tree.tree import Tree

# Picks some rows, or a part of each row's count, in a form that only their engine reads.
RowFilter: TypeAlias = Any
# The filters for the training rows and for the test rows.
FoldFilters = tuple[RowFilter, RowFilter]

# The most entries that a batch's table of candidates, or of sums, may have.
_MAX_BATCH_ENTRIES = 1 << 20
NO_BOUNDS = np.empty((0, 2))


def max_batch_nodes(schema: Schema) -> int:
    """How many nodes one batch may hold, so that its candidates and sums stay small."""
    return max(1, _MAX_BATCH_ENTRIES // max(len(schema.columns), len(schema.target.levels)))


@dataclass(frozen=True, slots=True)
class NodeStats:
    """The statistics of some nodes. When pre-pruning, `held_out` has the sums of their validation rows.

    Under monotone constraints each node has its `bounds`, as in `tree/monotone.py`. Otherwise that array is empty.
    """

    sums: Floats
    weight: Floats
    impurity: Floats
    held_out: Floats | None
    bounds: Floats = field(default_factory=lambda: NO_BOUNDS)

    @staticmethod
    def of_root(task: Task, recipe: Recipe, sums: Floats, held_out: Floats | None) -> "NodeStats":
        """The statistics of the root, from its sums."""
        bounds = np.array([recipe.bounds]) if task.directions else NO_BOUNDS
        return NodeStats(sums, *task.weight_and_impurity(sums), held_out, bounds)

    def of_children(self, task: Task, nodes: Indices, splits: Splits, sums: Floats) -> "NodeStats":
        """The statistics of the children that have these sums, once some of these nodes have these splits."""
        children = NodeStats(sums, *task.weight_and_impurity(sums), None)
        if not task.directions:
            return children
        # A branch with no rows takes its parent's mean.
        of_parents = self.sums[nodes].repeat(splits.chosen["branches"], axis=0)
        means = task.means(np.where(children.weight[:, None] > 0, sums, of_parents))
        return replace(children, bounds=child_bounds(task, splits.chosen, self.bounds[nodes], means, children.weight))

    def take(self, nodes: Indices) -> "NodeStats":
        """The statistics of only these nodes."""
        held_out = None if self.held_out is None else self.held_out[nodes]
        bounds = self.bounds[nodes] if len(self.bounds) else NO_BOUNDS
        return NodeStats(self.sums.take(nodes, axis=0), self.weight[nodes], self.impurity[nodes], held_out, bounds)


class Candidates(Protocol):
    """Every column's best split at every node of a batch."""

    @property
    def gain(self) -> Floats:
        """Nodes by columns. It is negative where the column cannot split the node."""

    @property
    def intrinsic_value(self) -> Floats:
        """Nodes by columns, if the criterion is the gain ratio."""

    def splits(self, nodes: Indices, ranking: Indices) -> Splits:
        """For some nodes, the splits on the ranked columns. The first is chosen and the others are its rivals."""


class Batch(Protocol):
    """The rows of some nodes that may yet be split. A batch never changes, so it can be partitioned many times."""

    nodes: NodeStats

    def search(self, ties: Floats, n_ranked: int | None = None) -> Candidates:
        """Find the candidates. Within a column, gains that differ by no more than the node's tie are equal.

        With `n_ranked`, a numeric column need not get a candidate if so many other numeric columns gain more.
        """

    def partition(self, nodes: Indices, splits: Splits) -> "Partition":
        """Send the rows of some nodes down their splits."""

    def branch_sums(self, node: int, split: Splits) -> tuple[Floats, Floats]:
        """For a trace: the sums of a node's rows that a split gives a branch, in total and by branch."""

    def every_cut(self, node: int, column: int, tie: float) -> tuple[Floats, Floats]:
        """For a trace: the thresholds that the search tries in a numeric column at a node, and their gains."""


class Partition(Protocol):
    """The children of some splits, with siblings adjacent."""

    children: NodeStats
    splits: Splits  # These now have their surrogates, and a branch for missing values.

    @property
    def n_copies(self) -> int:
        """How many more rows the children hold in memory than their parents did. At the root, that is all its rows."""

    def open(self, children: Indices, max_nodes: int) -> Iterator[tuple[Indices, Batch]]:
        """Hand over some children to be grown further, in batches small enough to keep memory bounded."""


class Source(Protocol):
    """A table that is prepared for growing trees by one recipe."""

    schema: Schema
    task: Task
    lightest_row: float

    def root(self) -> Partition:
        """All rows, as a partition with a single child."""

    def subset(self, keep: RowFilter, /) -> "Source":
        """The same source with only some rows."""


class LabelledData(Protocol):
    """Rows with their targets and weights, in any engine. This is all that training knows of a table."""

    @property
    def schema(self) -> Schema:
        """The columns. Rows to score list any new classes after the tree's own."""

    @property
    def default_holdout(self) -> float | None:
        """Where folds cost too much to be a recipe's default, the share of the rows to hold out instead."""

    @property
    def settings(self) -> Mapping[str, str | float]:
        """What a tree should record of how its rows were read."""

    def __len__(self) -> int: ...

    @property
    def n_counted(self) -> int:
        """The number of rows that these stand for. If the user's weights are whole numbers, it is their sum."""

    def totals(self) -> Floats:
        """The weight of each of the task's strata: of each class, or of all rows as one number."""

    def holds_only_zero_and_one(self, column: int) -> bool:
        """Whether a numeric column has both of those values, and no other."""

    def value_weights(self, column: int) -> tuple[Floats, Floats]:
        """A numeric column's distinct values in rising order, or the upper bounds of its bins, and their weights."""

    def row_weight(self) -> float | None:
        """None if the weights count rows. Otherwise the weight that is worth one row, as in `Rows`."""

    def hold_out(self, share: float, seed: int) -> FoldFilters:
        """Draw the rows to train on and the rows to hold out."""

    def folds(self, cv: Any, seed: int) -> list[FoldFilters]:
        """Draw each fold's training rows and test rows."""

    def take(self, keep: RowFilter) -> Self:
        """Only some rows."""

    def weighted(self, factors: Floats) -> Self:
        """The rows with a factor on each class's weights, without those that then weigh nothing."""

    def source(self, recipe: Recipe, task: Task, threads: int, held_out: Self | None) -> Source:
        """Prepare the rows for growing. The rows of `held_out` follow them down each split."""

    def node_losses(self, tree: Tree) -> tuple[Floats, Floats]:
        """Route the rows, and sum at each node the losses that it would have as a leaf, and their squares."""

    def predicted(self, tree: Tree, n_jobs: int | None, *, probabilities: bool) -> tuple[Examples, Answers]:
        """Targets and weights with the tree's answers: for every row, or for fewer that give the same scores."""

    def described(self, tree: Tree) -> Tree:
        """A tree that was counted on these rows, with what views need to know of them besides its sums.

        That is each column's missing share and rows per level, the `row_weight`, and any quantiles of the target.
        """

    def in_memory(self) -> Examples:
        """The rows themselves, for the methods that cannot work from sums."""
