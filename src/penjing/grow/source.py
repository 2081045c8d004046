"""What training asks of whatever holds the rows. The grower sees sums and candidates, and never a row."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, Self, TypeAlias

from numpy.typing import NDArray

from penjing.grow.recipes import Recipe
from penjing.tables.examples import Examples
from penjing.tree.loss import Floats, Indices, Objective
from penjing.tree.schema import Schema
from penjing.tree.splits import Splits
from penjing.tree.tree import Tree

# Some of the rows, as only their holder can read it: a mask in memory, a condition in SQL.
Part: TypeAlias = Any


@dataclass(frozen=True, slots=True)
class Nodes:
    """What is known of some nodes. `held_out` holds the sums of the validation rows, when pre-pruning."""

    sums: Floats
    weight: Floats
    impurity: Floats
    held_out: Floats | None

    def take(self, which: Indices) -> "Nodes":
        """Some of these nodes."""
        held_out = None if self.held_out is None else self.held_out[which]
        return Nodes(self.sums.take(which, axis=0), self.weight[which], self.impurity[which], held_out)


class Candidates(Protocol):
    """Every column's best split at every node of a batch."""

    @property
    def gain(self) -> Floats:
        """Nodes by columns; negative where the column cannot split the node."""

    @property
    def intrinsic_value(self) -> Floats:
        """Nodes by columns, if the criterion is the gain ratio."""

    def splits(self, nodes: Indices, ranking: Indices) -> Splits:
        """For some nodes, the splits on the ranked columns: the first is chosen and the others are its rivals."""


class Batch(Protocol):
    """The rows of some open nodes. A batch never changes, so it can be divided more than once."""

    nodes: Nodes

    def search(self, ties: Floats) -> Candidates:
        """Find the candidates. Within a column, gains that differ by no more than the node's tie are equal."""

    def divide(self, nodes: Indices, splits: Splits) -> "Division":
        """Send the rows of some nodes down their splits."""

    def branch_sums(self, node: int, split: Splits) -> tuple[Floats, Floats]:
        """For a trace: the sums of a node's rows that a split gives a branch, in all and by branch."""

    def every_cut(self, node: int, column: int, tie: float) -> tuple[Floats, Floats]:
        """For a trace: the thresholds that the search tries in a numeric column at a node, and their gains."""


class Division(Protocol):
    """The children of some splits, with their parent's children together."""

    children: Nodes
    splits: Splits  # Now with their surrogates, and with a branch for missing values.

    def open(self, children: Indices, most_nodes: int) -> Iterator[tuple[Indices, Batch]]:
        """Hand over some children to be grown further, in batches of a size that keeps memory bounded."""


class Source(Protocol):
    """A table to grow a tree on."""

    schema: Schema
    objective: Objective
    lightest_row: float

    def root(self) -> Division:
        """All rows, as the one child of no split."""

    def subset(self, keep: Part, /) -> "Source":
        """The same source with only some rows."""


class Sample(Protocol):
    """Rows with their targets and weights, wherever they are. This is all that training knows of a table."""

    @property
    def schema(self) -> Schema:
        """The columns. Rows to score list any new classes after the tree's own."""

    @property
    def sizing_share(self) -> float | None:
        """Where folds cost too much to be a recipe's default, the share of the rows to hold out in their place."""

    @property
    def settings(self) -> Mapping[str, str | float]:
        """What a tree should record of how its rows were read."""

    def __len__(self) -> int: ...

    def totals(self) -> Floats:
        """The weight of each class; for regression, of all rows, as one number."""

    def hold_out(self, share: float, seed: int) -> tuple[Part, Part]:
        """Draw the rows to train on and the rows to hold out."""

    def folds(self, cv: Any, seed: int) -> list[tuple[Part, Part]]:
        """Draw each fold's training rows and test rows."""

    def take(self, keep: Part) -> Self:
        """Only some rows."""

    def weighted(self, factors: Floats) -> Self:
        """The rows with a factor on each class's weights, less those that then weigh nothing."""

    def source(self, recipe: Recipe, objective: Objective, threads: int, held_out: Self | None) -> Source:
        """Lay the rows out for growing. The rows of `held_out` follow them down each split."""

    def node_losses(self, tree: Tree) -> tuple[Floats, Floats]:
        """Route the rows, and sum at each node what it would lose as a leaf, and the squares of those losses."""

    def answered(self, tree: Tree, n_jobs: int | None) -> tuple[Examples, NDArray[Any]]:
        """Targets and weights with the tree's answers: the rows' own, or fewer that give the same accuracy or R²."""

    def in_memory(self) -> Examples:
        """The rows themselves, for the rules that sums cannot serve."""
