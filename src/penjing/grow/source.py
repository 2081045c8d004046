"""What the grower asks of whatever holds the rows. It sees sums and candidates, and never a row."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from penjing.tree.loss import Floats, Indices, Objective
from penjing.tree.schema import Schema
from penjing.tree.splits import Splits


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
