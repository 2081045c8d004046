"""Partition the rows at some nodes among those nodes' children. kernels/__init__.py has the glossary."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing import limits
from penjing.arrays import Floats, Indices
from penjing.errors import Error
from penjing.kernels import ChildLayout, NodeSplits, SlotMove, Slots, partition
from penjing.messages import tr
from penjing.tasks import Task
from penjing.threads import Block, over_blocks
from penjing.tree.splits import Splits

Ints = NDArray[np.int32]

# Apart from its entries, a slot takes about as much memory as this many columns of entries do.
SLOT_OVERHEAD = 10


def grouped_by(groups: NDArray[Any], n_groups: int) -> tuple[Indices, Indices]:
    """The stable order that brings each group's members together, and each group's (start, stop) in that order."""
    # NumPy sorts integers of one or two bytes in linear time.
    order = groups.astype(np.min_scalar_type(n_groups)).argsort(kind="stable")
    counts = np.bincount(groups, minlength=n_groups)
    return order, np.stack([counts.cumsum() - counts, counts.cumsum()], axis=1)


@dataclass(frozen=True, slots=True)
class Branching:
    """Which branch each slot of some split nodes takes.

    `known` is each child's weight of the slots that have a branch, and `unplaced` counts the slots that have none.
    """

    first_child: Indices
    branches: Ints
    known: Floats
    unplaced: int

    def heaviest(self, weights: Floats) -> Ints:
        """Each node's heaviest branch, given a weight for every child."""
        branch = np.empty(len(self.first_child) - 1, np.int32)
        partition.heaviest(weights, self.first_child, branch)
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
class Partitioner:
    """Sends the rows of an encoded table down splits, and sums their targets at the nodes that they reach."""

    values: Floats
    targets: NDArray[Any]
    task: Task
    threads: int = 1

    def summed(self, rows: Ints, weights: Floats, spans: Indices) -> tuple[Slots, Floats]:
        """The slots of some rows, which `spans` groups into nodes, and those nodes' sums."""
        sums = np.zeros((len(spans), self.task.n_sums))
        labels, residuals, exposures = self.task.slot_arrays(len(rows))

        def sum_block(block: Block) -> None:
            nodes = slice(block.first_node, block.last_node)
            self.task.sum_slots(
                self.targets, Slots(rows, weights, labels, residuals, spans[nodes], exposures), sums[nodes]
            )

        over_blocks(sum_block, spans, 1, self.threads)
        return Slots(rows, weights, labels, residuals, spans, exposures), sums

    def at_root(self, weights: Floats) -> tuple[Slots, Floats]:
        """The slots and the sums of a single node that holds every row."""
        return self.summed(np.arange(len(weights), dtype=np.int32), weights, np.array([[0, len(weights)]], np.intp))

    def branch(self, slots: Slots, splits: Splits) -> Branching:
        """Find the branch of each slot of some nodes. `splits` has one row for each node."""
        first_child = np.zeros(len(splits) + 1, np.intp)
        splits.chosen["branches"].cumsum(out=first_child[1:])
        node_splits = NodeSplits(splits.tests, splits.listed, first_child)
        branches, known = np.zeros(len(slots.rows), np.int32), np.zeros(first_child[-1])

        def branch_block(block: Block) -> int:
            return partition.find_branches(self.values, slots, node_splits, block, branches, known)

        unplaced = sum(over_blocks(branch_block, slots.spans, 1, self.threads))
        return Branching(first_child, branches, known, unplaced)

    def move(
        self, slots: Slots, branching: Branching, shares: Floats, *, unit_weights: bool = False
    ) -> tuple[SlotMove, Slots, Floats]:
        """Move slots to the children, and return the move, the children's slots and their sums.

        A slot with no branch goes to each child with that child's share of its weight. `unit_weights` promises that
        every weight is 1 and will stay so, which saves copying them.
        """
        layout = ChildLayout(
            spans=slots.spans,
            first_child=branching.first_child,
            branches=branching.branches,
            shares=shares,
            places=np.empty(len(slots.rows), np.uint32),
            n_owned=np.empty(len(shares), np.intp),
            child_spans=np.empty((len(shares), 2), np.intp),
        )
        n_slots = partition.count_slots(layout)
        self._check_growth(len(slots.rows), n_slots)
        move = SlotMove(layout, origins=np.empty(n_slots, np.int32))
        rows, weights = np.empty(n_slots, np.int32), np.empty(0 if unit_weights else n_slots)
        partition.move_slots(slots, move, rows, weights)
        moved, sums = self.summed(rows, slots.weights[:n_slots] if unit_weights else weights, layout.child_spans)
        return move, moved, sums

    def _check_growth(self, n_before: int, n_after: int) -> None:
        """Refuse a move in which the copies of fractional rows would exhaust the memory."""
        added = (n_after - n_before) * (self.values.shape[1] + SLOT_OVERHEAD)
        if added > limits.FRACTIONAL_CELLS or n_after > limits.ROWS:
            raise Error(
                tr(
                    "Sending rows with missing values down every branch would make {count:,} copies of rows at once. "
                    "Leave out the columns with very many levels with {option.ignore}, "
                    "or set {option.missing:learned}.",
                    count=n_after,
                )
            )
