"""Rows at nodes, and how they move to the nodes' children. kernels/__init__.py has the glossary."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing import limits
from penjing.errors import Error
from penjing.kernels import moving
from penjing.threads import over_nodes
from penjing.tree.loss import Floats, Indices
from penjing.tree.splits import Splits

Ints = NDArray[np.int32]


@dataclass(frozen=True, slots=True)
class Slots:
    """Each slot's row, weight, class and residual, and each node's span of slots."""

    rows: Ints
    weights: Floats
    labels: Ints
    residuals: Floats
    spans: Indices

    def at(self, nodes: Indices) -> "Slots":
        """The same slots, with only some nodes' spans."""
        return Slots(self.rows, self.weights, self.labels, self.residuals, self.spans.take(nodes, axis=0))

    def window(self) -> slice:
        """The slots from the first span's start to the last one's stop."""
        return slice(self.spans[0, 0], self.spans[-1, 1])

    def copied(self) -> "Slots":
        """A copy of the window alone, which lets the rest be freed."""
        window = self.window()
        arrays: list[Any] = [array[window].copy() for array in (self.rows, self.weights, self.labels, self.residuals)]
        return Slots(arrays[0], arrays[1], arrays[2], arrays[3], self.spans - window.start)


@dataclass(frozen=True, slots=True)
class Branching:
    """The branch of each slot of some split nodes, the weight that so reaches each child, and the slots left over."""

    first_child: Indices
    branches: Ints
    known: Floats
    unplaced: int

    def heaviest(self, weights: Floats) -> Ints:
        """Per node, the branch with the most of some weight."""
        branch = np.empty(len(self.first_child) - 1, np.int32)
        moving.heaviest(weights, self.first_child, branch)
        return branch

    def known_shares(self) -> Floats:
        """Each child's share of its parent's rows that have a branch."""
        starts = self.first_child[:-1]
        return self.known / np.add.reduceat(self.known, starts).repeat(self.first_child[1:] - starts)

    def all_to(self, branch: Ints) -> Floats:
        """Shares that give everything to one branch of each node."""
        shares = np.zeros(len(self.known))
        shares[self.first_child[:-1] + branch] = 1
        return shares


@dataclass(frozen=True, slots=True)
class Move:
    """How slots went to the children, for `kernels.moving.move_cells` to do the same with their cells."""

    spans: Indices
    first_child: Indices
    branches: Ints
    places: NDArray[np.uint32]
    owned: Indices
    child_spans: Indices
    origins: Ints


@dataclass(frozen=True, slots=True)
class Rows:
    """An encoded table that slots point into. `targets` holds class positions, or numbers if there are no classes."""

    values: Floats
    targets: NDArray[Any]
    n_classes: int
    threads: int = 1

    def summed(self, rows: Ints, weights: Floats, spans: Indices) -> tuple[Slots, Floats]:
        """Make slots of some rows, and sum each node's."""
        sums = np.zeros((len(spans), self.n_classes or 3))
        labels = np.empty(len(rows) if self.n_classes else 0, np.int32)
        residuals = np.empty(len(rows) if self.n_classes in (0, 2) else 0)

        def sum_some(some: slice, *_: int) -> None:
            if self.n_classes:
                moving.sum_classes(self.targets, rows, weights, spans[some], labels, residuals, sums[some])
            else:
                moving.sum_numbers(self.targets, rows, weights, spans[some], residuals, sums[some])

        over_nodes(sum_some, spans, 1, self.threads)
        return Slots(rows, weights, labels, residuals, spans), sums

    def at_root(self, weights: Floats) -> tuple[Slots, Floats]:
        """Every row at one node."""
        return self.summed(np.arange(len(weights), dtype=np.int32), weights, np.array([[0, len(weights)]], np.intp))

    def branch(self, slots: Slots, splits: Splits) -> Branching:
        """Find the branch of each slot of some nodes, one split to a node."""
        first_child = np.zeros(len(splits) + 1, np.intp)
        splits.chosen["branches"].cumsum(out=first_child[1:])
        branches, known = np.zeros(len(slots.rows), np.int32), np.zeros(first_child[-1])
        unplaced = []

        def branch_some(some: slice, *_: int) -> None:
            nodes = slots.spans[some], splits.rules[some], splits.levels, first_child[some.start :]
            unplaced.append(moving.find_branches(self.values, slots.rows, slots.weights, *nodes, branches, known))

        over_nodes(branch_some, slots.spans, 1, self.threads)
        return Branching(first_child, branches, known, sum(unplaced))

    def move(
        self, slots: Slots, branching: Branching, shares: Floats, unit_weights: bool = False
    ) -> tuple[Move, Slots, Floats]:
        """Send slots to the children, and sum them there. A slot with no branch goes to each child by its share."""
        first_child, branches = branching.first_child, branching.branches
        places = np.empty(len(branches), np.uint32)
        owned, spans = np.empty(len(shares), np.intp), np.empty((len(shares), 2), np.intp)
        count = moving.count_slots(slots.spans, first_child, shares, branches, places, owned, spans)
        if (count - len(branches)) * (self.values.shape[1] + 10) > limits.SPREAD_CELLS or count > limits.ROWS:
            raise Error(
                f"Sending rows with missing values down every branch would make {count:,} copies of rows at once. "
                "Leave out the columns with very many levels with `ignore`, or set missing='learned'."
            )
        origins, rows, weights = (
            np.empty(count, np.int32),
            np.empty(count, np.int32),
            np.empty(0 if unit_weights else count),
        )
        layout = slots.spans, first_child, shares, branches, places, owned, spans
        moving.move_slots(slots.rows, slots.weights, *layout, origins, rows, weights)
        weights = slots.weights[:count] if unit_weights else weights
        return Move(slots.spans, first_child, branches, places, owned, spans, origins), *self.summed(
            rows, weights, spans
        )
