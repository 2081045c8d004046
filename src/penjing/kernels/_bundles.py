"""The named groups of arrays that kernels take. This module is plain Python, and the package exports its classes.

A kernel copies the fields that it needs into typed locals before it releases the GIL, so a bundle costs its loops
nothing. The package's docstring has the glossary.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats, Indices

# Rows at nodes.


class Slots(NamedTuple):
    """Each slot's row, weight, class, residual and exposure, and each node's span of slots.

    `labels`, `residuals` or `exposures` is empty if the task's split search never reads it.
    """

    rows: NDArray[np.int32]
    weights: Floats
    labels: NDArray[np.int32]
    residuals: Floats
    spans: Indices
    exposures: Floats = np.empty(0)

    def at(self, nodes: Indices) -> "Slots":
        """The same slots, with only some nodes' spans."""
        return Slots(
            self.rows, self.weights, self.labels, self.residuals, self.spans.take(nodes, axis=0), self.exposures
        )

    def window(self) -> slice:
        """The slots from the first span's start to the last one's stop."""
        return slice(self.spans[0, 0], self.spans[-1, 1])

    def copied(self) -> "Slots":
        """A copy of the window alone, which lets the other nodes' slots be freed."""
        window = self.window()
        return Slots(
            self.rows[window].copy(),
            self.weights[window].copy(),
            self.labels[window].copy(),
            self.residuals[window].copy(),
            self.spans - window.start,
            self.exposures[window].copy(),
        )


# The split search.


class SearchParams(TypedDict):
    """The struct of this name in records.pxd, which describes the fields. Cython converts the one to the other."""

    criterion: int
    learn_missing: bool
    unit_weights: bool
    unaltered_priors: bool
    gain_ratio: bool
    missing_in_ratio: bool
    known_rows_only: bool
    two_branches_suffice: bool
    mdl_correction: bool
    all_subsets_up_to: int
    min_samples_leaf: float
    slack: float
    min_value_gap: float
    min_side_share: float
    max_side_requirement: float
    min_disagreement: float


class SearchTable(NamedTuple):
    """What the split search knows of a table. It is the same at every node."""

    values: Floats
    columns: NDArray[Any]  # One COLUMN_SEARCH record per column.
    distinct: Floats  # Columns by codes: the number that each code of a FEW_VALUES column stands for.
    ranks: NDArray[np.uint8]  # Columns by rows: the entry of each value in a FEW_VALUES column.
    altered_priors: Floats
    inverses: Floats  # 1 / n for every count n up to the size of a node.
    entropy_steps: NDArray[np.int64]  # The rise of n log n from each n to the next, in units of `entropy_unit`.
    entropy_unit: float
    entropy_terms: Floats  # n log n for every count n, in a search whose weights are all counts. Otherwise it is empty.


class SearchNodes(NamedTuple):
    """The nodes to search. Two gains at a node are equal if they differ by no more than its number in `ties`.

    Under monotone constraints, `bounds` has the least and the greatest mean that each node's children may have.
    Otherwise it is empty.
    """

    slots: Slots
    entries: NDArray[np.uint32]
    sums: Floats
    ties: Floats
    bounds: Floats


class CandidateTable(NamedTuple):
    """Each column's best split at each node, and the (code, branch) pairs that those list.

    A numeric candidate has no threshold yet. Its `first` and `last` give the values on either side of the cut: as rows
    of the table for a sorted column, and as codes for a coded one.
    """

    records: NDArray[Any]
    levels: NDArray[np.int32]


# The search of large nodes.


class BinLayout(NamedTuple):
    """Where the codes of a binned table fall in a node's histograms, at one resolution.

    A cell's bin is `starts[column] + (code >> shifts[column])`, and the first bin of each column is for missing values.
    """

    codes: NDArray[np.uint16]  # Rows by columns.
    starts: Indices  # One more item at the end gives the number of bins.
    shifts: NDArray[np.uint8]
    examples: NDArray[np.int32]  # Per bin: a row of the table that falls in it.
    is_mixed: NDArray[np.uint8]  # Per bin: whether it holds more than one value.


class Histograms(NamedTuple):
    """Every column's histogram at each of some nodes.

    A bin's `sums` are its weight per class. For regression they are its weight, and the sums of its residuals and of
    their absolute values. For rates they are its weight, its events and its exposure.
    """

    layout: BinLayout
    sums: Floats  # Nodes by bins by sums.
    counts: NDArray[np.int32]  # Nodes by bins: the number of slots.


class Shortlist(NamedTuple):
    """A table of one column, in which each node stands for one column at one node of the real table."""

    values: Floats
    slots: Slots  # They are in order of value, and their rows are those of the real table.
    entries: NDArray[np.uint32]


# Partitioning.


class NodeSplits(NamedTuple):
    """One row of `splits` per node, holding its split and then its surrogates."""

    splits: NDArray[Any]
    listed: Floats
    first_child: Indices  # The children are numbered from 0. One more item at the end gives their total.


class ChildLayout(NamedTuple):
    """Where the slots of some split nodes go among their children's slots. `count_slots` fills the last three fields.

    A child's span starts with the slots that go to it alone. If its share is positive, a copy of every slot that has
    no branch follows those.
    """

    spans: Indices
    first_child: Indices
    branches: NDArray[np.int32]  # Per slot: its branch, or NO_BRANCH.
    shares: Floats  # Per child: its share of a slot that has no branch.
    places: NDArray[np.uint32]  # Per slot: `place << 1 | branch & 1`, with the place counted within either part.
    n_owned: Indices  # Per child: the number of slots that go to it alone.
    child_spans: Indices


class SlotMove(NamedTuple):
    """How slots were moved to the children, so that their entries can be moved in the same way later."""

    layout: ChildLayout
    origins: NDArray[np.int32]  # Per child slot: the parent's slot that it came from.


# A fitted tree.


class TreeArrays(NamedTuple):
    """What it takes to send a row down a tree. `split_of` is a node's row in `splits`, or -1 for a leaf."""

    first_child: Indices
    split_of: Indices
    splits: NDArray[Any]
    listed: Floats


class Visits(NamedTuple):
    """Pairs of a row and a node that it reaches, with the share of the row that does."""

    rows: Indices
    nodes: Indices
    shares: Floats


# Pessimistic pruning.


class PessimisticParams(TypedDict):
    """The struct of this name in pessimistic.py, which describes the fields."""

    confidence: float
    z: float
    margin: float
    slack: float


class PruningTable(NamedTuple):
    """The training rows. `costs[actual, predicted]` is empty if every mistake costs 1."""

    values: Floats
    classes: NDArray[np.int32]
    costs: Floats


@dataclass(slots=True)
class PruningState:
    """Pessimistic pruning in progress: everything that must last from one call of `prune_steps` to the next."""

    tree: TreeArrays  # Its links are changed in place.
    # Per node, and then once more for the branch that is being tried in its parent's place.
    sums: Floats
    estimated_errors: Floats
    # The slots of the nodes on the stack.
    rows: NDArray[np.int32]
    weights: Floats
    # The stack of steps that are still to be taken. Pruning is finished when its height is 0.
    frames: Indices
    height: int
    # Scratch space for one node: per slot, per branch and per branch.
    branches: NDArray[np.int32]
    branch_weights: Floats
    cursors: Indices
