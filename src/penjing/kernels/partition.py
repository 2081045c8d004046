"""Partition the slots of split nodes among their children.

The steps are `find_branches`, `count_slots` and `move_slots`. `move_entries` costs the most, so it runs later, and
only for the children that will be searched.
"""

import cython
import numpy as np
from cython import bint, double, uchar, uint
from cython.cimports.penjing.kernels.records import (
    AT_MOST,
    NO_BRANCH,
    SORTED,
    ColumnSearches,
    Doubles,
    Doubles2D,
    Index,
    Indices,
    Indices2D,
    Ints,
    Split,
    Splits2D,
    UInts,
    Values,
    branch_of,
    branch_taken,
    first_entry,
    tolerance,
)

from penjing.kernels import ChildLayout, NodeSplits, SlotMove, Slots
from penjing.threads import Block

# Item `branch + 2` is 1 only for the left branch, and item `branch + 1` only for the right.
SIDES = cython.declare(double[4], [0, 0, 1, 0])


def find_branches(
    values: Values, slots: Slots, node_splits: NodeSplits, block: Block, branches: cython.int[::1], known: double[::1]
) -> Index:
    """Write each slot's branch, and add its weight to that child's in `known`. Returns how many have no branch."""
    rows: Ints = slots.rows
    weights: Doubles = slots.weights
    spans: Indices2D = slots.spans
    splits: Splits2D = node_splits.splits
    listed: Doubles2D = node_splits.listed
    first_child: Indices = node_splits.first_child
    first_node: Index = block.first_node
    last_node: Index = block.last_node
    unplaced: Index = 0
    read = cython.declare(double[256])
    branch: cython.int
    with cython.nogil:
        for node in range(first_node, last_node):
            split: Split = splits[node, 0]
            is_plain_cut: bint = split.kind == AT_MOST and split.first == split.last and not split.flipped
            for start in range(spans[node, 0], spans[node, 1], 256):
                size = min(256, spans[node, 1] - start)
                # The reads have a loop of their own, so that their cache misses overlap.
                for i in range(size):
                    read[i] = values[rows[start + i], split.column]
                for i in range(size):
                    if is_plain_cut and read[i] == read[i]:
                        branch = read[i] > split.threshold
                    else:
                        branch = branch_of(cython.address(split), listed, read[i])
                    if branch == NO_BRANCH:
                        branch = branch_taken(splits, node, listed, values, rows[start + i])
                    branches[start + i] = branch
            first = first_child[node]
            if split.branches == 2:
                # Sums in registers need not wait for the memory.
                left: double = 0
                right: double = 0
                for slot in range(spans[node, 0], spans[node, 1]):
                    left += weights[slot] * SIDES[branches[slot] + 2]
                    right += weights[slot] * SIDES[branches[slot] + 1]
                    unplaced += branches[slot] == NO_BRANCH
                known[first], known[first + 1] = left, right
                continue
            for slot in range(spans[node, 0], spans[node, 1]):
                if branches[slot] == NO_BRANCH:
                    unplaced += 1
                else:
                    known[first + branches[slot]] += weights[slot]
    return unplaced


def heaviest(weights: Doubles, first_child: Indices, branch: cython.int[::1]) -> None:
    """Write each node's heaviest branch, given its children's weights. A tie goes to the earliest."""
    with cython.nogil:
        for node in range(branch.shape[0]):
            best = first_child[node]
            for child in range(best + 1, first_child[node + 1]):
                if weights[child] > weights[best] * (1 + tolerance()):
                    best = child
            branch[node] = best - first_child[node]


def count_slots(layout: ChildLayout) -> Index:
    """Fill in the layout's `places`, `n_owned` and `child_spans`, and return the children's total number of slots.

    If one child has the whole share, the slots with no branch are given that child's branch.
    """
    spans: Indices2D = layout.spans
    first_child: Indices = layout.first_child
    shares: Doubles = layout.shares
    branches: cython.int[::1] = layout.branches
    places: uint[::1] = layout.places
    n_owned: Index[::1] = layout.n_owned
    child_spans: Index[:, ::1] = layout.child_spans
    total: Index = 0
    with cython.nogil:
        for node in range(spans.shape[0]):
            first = first_child[node]
            sole: cython.int = NO_BRANCH
            for child in range(first, first_child[node + 1]):
                n_owned[child] = 0
                sole = child - first if shares[child] == 1 else sole
            shared: Index = 0
            for slot in range(spans[node, 0], spans[node, 1]):
                branch = branches[slot] = sole if branches[slot] == NO_BRANCH else branches[slot]
                if branch == NO_BRANCH:
                    places[slot] = shared << 1
                    shared += 1
                else:
                    places[slot] = n_owned[first + branch] << 1 | branch & 1
                    n_owned[first + branch] += 1
            for child in range(first, first_child[node + 1]):
                child_spans[child, 0] = total
                total += n_owned[child] + (shared if shares[child] > 0 else 0)
                child_spans[child, 1] = total
    return total


def move_slots(slots: Slots, move: SlotMove, new_rows: cython.int[::1], new_weights: double[::1]) -> None:
    """Write the rows and weights of the children's slots, and fill in `move.origins`.

    `new_weights` may be empty if every weight is 1 and every slot has a branch.
    """
    layout = move.layout
    rows: Ints = slots.rows
    weights: Doubles = slots.weights
    spans: Indices2D = layout.spans
    first_child: Indices = layout.first_child
    shares: Doubles = layout.shares
    branches: Ints = layout.branches
    places: UInts = layout.places
    n_owned: Indices = layout.n_owned
    child_spans: Indices2D = layout.child_spans
    origins: cython.int[::1] = move.origins
    with cython.nogil:
        for node in range(spans.shape[0]):
            for slot in range(spans[node, 0], spans[node, 1]):
                if branches[slot] != NO_BRANCH:
                    to = child_spans[first_child[node] + branches[slot], 0] + (places[slot] >> 1)
                    origins[to], new_rows[to] = slot, rows[slot]
                    if new_weights.shape[0]:
                        new_weights[to] = weights[slot]
                    continue
                for child in range(first_child[node], first_child[node + 1]):
                    if shares[child] > 0:
                        to = child_spans[child, 0] + n_owned[child] + (places[slot] >> 1)
                        origins[to], new_rows[to], new_weights[to] = slot, rows[slot], weights[slot] * shares[child]


@cython.cfunc
@cython.inline
@cython.nogil
def partition_binary(
    entries: UInts, at: Index, size: Index, places: UInts, start: Index, left: Index, right: Index, moved: uint[::1]
) -> cython.void:
    """Partition sorted entries between two children, whose own entries begin at `left` and `right`.

    The side is as good as random, so bit operations replace the jumps that the processor would mispredict.
    """
    # Whether the value has risen since a side last took an entry: bit 0 for the left, and bit 1 for the right.
    risen: uint = 3
    for i in range(at, at + size):
        entry = entries[i]
        place = places[start + (entry >> 1)]
        side = place & 1
        risen |= -(entry & 1)  # A rise sets both bits.
        moved[right if side else left] = place ^ side | risen >> side & 1
        risen &= 2 - side  # Clear this side's bit.
        left += 1 - side
        right += side


@cython.cfunc
@cython.inline
@cython.nogil
def partition_binary_distinct(
    entries: UInts, at: Index, size: Index, places: UInts, start: Index, left: Index, right: Index, moved: uint[::1]
) -> cython.void:
    """The same for a column with no ties, where every entry rises. This is a third faster."""
    for i in range(at, at + size):
        place = places[start + (entries[i] >> 1)]
        side: Index = place & 1
        moved[left + (right - left & -side)] = place | 1
        left += 1 - side
        right += side


def move_entries(
    columns: ColumnSearches,
    entries: UInts,
    move: SlotMove,
    wanted: cython.const[uchar][::1],
    block: Block,
    moved: uint[::1],
) -> None:
    """Write to `moved` the entries of the `wanted` children. The partition is stable, so sorted columns stay sorted."""
    layout = move.layout
    spans: Indices2D = layout.spans
    first_child: Indices = layout.first_child
    branches: Ints = layout.branches
    places: UInts = layout.places
    n_owned: Indices = layout.n_owned
    child_spans: Indices2D = layout.child_spans
    origins: Ints = move.origins
    first_node: Index = block.first_node
    last_node: Index = block.last_node
    first_column: Index = block.first_column
    last_column: Index = block.last_column
    # Per child: where its next entry goes, and the rank of the last value that it took.
    cursors: Index[:, ::1] = np.empty((wanted.shape[0], 2), np.intp)
    n_columns: Index = columns.shape[0]
    with cython.nogil:
        for node in range(first_node, last_node):
            first: Index = first_child[node]
            last: Index = first_child[node + 1]
            start = spans[node, 0]
            size = spans[node, 1] - start
            needed: bint = False
            child: Index
            slot: Index
            for child in range(first, last):
                needed |= wanted[child]
            binary: bint = last - first == 2 and n_owned[first] + n_owned[first + 1] == size

            for column in range(first_column, last_column if needed else first_column):
                at = first_entry(spans, node, column, n_columns)
                if columns[column].method != SORTED:
                    # Codes are in slot order, so each child gathers its own. For an unwanted child the range is empty.
                    for child in range(first, last):
                        to = first_entry(child_spans, child, column, n_columns) - child_spans[child, 0]
                        for slot in range(child_spans[child, 0], child_spans[child, wanted[child]]):
                            moved[to + slot] = entries[at - start + origins[slot]]
                elif binary:
                    left = first_entry(child_spans, first, column, n_columns)
                    right = first_entry(child_spans, first + 1, column, n_columns)
                    if columns[column].has_ties:
                        partition_binary(entries, at, size, places, start, left, right, moved)
                    else:
                        partition_binary_distinct(entries, at, size, places, start, left, right, moved)
                else:
                    # The general case has more than two children, or slots that are copied to several.
                    for child in range(first, last):
                        cursors[child, 0], cursors[child, 1] = first_entry(child_spans, child, column, n_columns), -1
                    rank: Index = 0
                    for i in range(at, at + size):
                        rank += entries[i] & 1
                        slot = start + (entries[i] >> 1)
                        shared: bint = branches[slot] == NO_BRANCH
                        lowest: Index = first if shared else first + branches[slot]
                        for child in range(lowest, last if shared else lowest + 1):
                            place: Index = (places[slot] >> 1) + (n_owned[child] if shared else 0)
                            # A child with no share has no room for the copies, which would lie past its span.
                            if wanted[child] and place < child_spans[child, 1] - child_spans[child, 0]:
                                moved[cursors[child, 0]] = place << 1 | (rank != cursors[child, 1])
                                cursors[child, 0] += 1
                                cursors[child, 1] = rank
