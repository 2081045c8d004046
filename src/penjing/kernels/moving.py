"""Send the slots of split nodes to their children, sum them there, and bring their cells along."""

import cython
from cython import bint, double, uchar, uint
from cython.cimports.libc.math import INFINITY, fabs
from cython.cimports.penjing.kernels.records import (
    ENTROPY,
    NO_BRANCH,
    SORTED,
    SQUARED_ERROR,
    Cells,
    Columns,
    Doubles,
    Index,
    Indices,
    Ints,
    Levels,
    Spans,
    Split,
    SplitRows,
    Sums,
    Values,
    branch_of,
    branch_taken,
    cells_at,
    tolerance,
    x_log_x,
)


def find_branches(
    values: Values,
    rows: Ints,
    weights: Doubles,
    spans: Spans,
    splits: SplitRows,
    levels: Levels,
    first_child: Indices,
    branches: cython.int[::1],
    known: double[::1],
) -> Index:
    """Write each slot's branch, add up the weight that each child gets so, and count the slots with no branch."""
    unplaced: Index = 0
    read = cython.declare(double[256])
    with cython.nogil:
        for node in range(spans.shape[0]):
            split: Split = splits[node, 0]
            for start in range(spans[node, 0], spans[node, 1], 256):
                size = min(256, spans[node, 1] - start)
                # In a loop of their own, the reads that miss the cache overlap.
                for i in range(size):
                    read[i] = values[rows[start + i], split.column]
                for i in range(size):
                    branch = branch_of(cython.address(split), levels, read[i])
                    if branch == NO_BRANCH:
                        branch = branch_taken(splits, node, levels, values, rows[start + i])
                    branches[start + i] = branch
            for slot in range(spans[node, 0], spans[node, 1]):
                if branches[slot] == NO_BRANCH:
                    unplaced += 1
                else:
                    known[first_child[node] + branches[slot]] += weights[slot]
    return unplaced


def heaviest(weights: Doubles, first_child: Indices, branch: cython.int[::1]) -> None:
    """Per node, its heaviest branch. The earliest keeps a tie."""
    with cython.nogil:
        for node in range(branch.shape[0]):
            best = first_child[node]
            for child in range(best + 1, first_child[node + 1]):
                if weights[child] > weights[best] * (1 + tolerance()):
                    best = child
            branch[node] = best - first_child[node]


def count_slots(
    spans: Spans,
    first_child: Indices,
    shares: Doubles,
    branches: cython.int[::1],
    places: uint[::1],
    owned: Index[::1],
    child_spans: Index[:, ::1],
) -> Index:
    """Lay out the children's slots and return how many there are.

    A child first has the `owned` slots that go to it alone, and then, if it has a share, those with no branch.
    A slot's entry in `places` is `place << 1 | branch & 1`, where the place counts within either of those runs.
    """
    total: Index = 0
    with cython.nogil:
        for node in range(spans.shape[0]):
            first = first_child[node]
            sole: cython.int = NO_BRANCH
            for child in range(first, first_child[node + 1]):
                owned[child] = 0
                sole = child - first if shares[child] == 1 else sole
            shared: Index = 0
            for slot in range(spans[node, 0], spans[node, 1]):
                branch = branches[slot] = sole if branches[slot] == NO_BRANCH else branches[slot]
                if branch == NO_BRANCH:
                    places[slot] = shared << 1
                    shared += 1
                else:
                    places[slot] = owned[first + branch] << 1 | branch & 1
                    owned[first + branch] += 1
            for child in range(first, first_child[node + 1]):
                child_spans[child, 0] = total
                total += owned[child] + (shared if shares[child] > 0 else 0)
                child_spans[child, 1] = total
    return total


def move_slots(
    rows: Ints,
    weights: Doubles,
    spans: Spans,
    first_child: Indices,
    shares: Doubles,
    branches: Ints,
    places: Cells,
    owned: Indices,
    child_spans: Spans,
    origins: cython.int[::1],
    new_rows: cython.int[::1],
    new_weights: double[::1],
) -> None:
    """Fill the children's slots as `count_slots` laid them out, noting the slot that each came from.

    `new_weights` is empty where every weight is 1 and stays so.
    """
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
                        to = child_spans[child, 0] + owned[child] + (places[slot] >> 1)
                        origins[to], new_rows[to], new_weights[to] = slot, rows[slot], weights[slot] * shares[child]


def sum_classes(
    classes: Ints,
    rows: Ints,
    weights: Doubles,
    spans: Spans,
    labels: cython.int[::1],
    residuals: double[::1],
    sums: double[:, ::1],
) -> None:
    """Add each node's class weights to zeroed `sums`. Write the slots' labels, and their residuals for two classes."""
    residual = cython.declare(double[2])
    with cython.nogil:
        for node in range(spans.shape[0]):
            for slot in range(spans[node, 0], spans[node, 1]):
                labels[slot] = classes[rows[slot]]
                sums[node, labels[slot]] += weights[slot]
            if sums.shape[1] == 2:
                weight = sums[node, 0] + sums[node, 1]
                residual[0], residual[1] = -sums[node, 1] / weight, sums[node, 0] / weight
                for slot in range(spans[node, 0], spans[node, 1]):
                    residuals[slot] = weights[slot] * residual[labels[slot]]


def sum_numbers(
    targets: Doubles, rows: Ints, weights: Doubles, spans: Spans, residuals: double[::1], sums: double[:, ::1]
) -> None:
    """Write each node's weight, mean and squared deviations to zeroed `sums`, and the slots' residuals."""
    with cython.nogil:
        for node in range(spans.shape[0]):
            weight: double = 0
            total: double = 0
            lost: double = 0  # What rounding took from the total; with it the mean does not depend on row order.
            lowest: double = INFINITY
            highest: double = -INFINITY
            for slot in range(spans[node, 0], spans[node, 1]):
                target = residuals[slot] = targets[rows[slot]]
                term = weights[slot] * target
                summed = total + term
                part = summed - total
                lost += (total - (summed - part)) + (term - part)
                total = summed
                weight += weights[slot]
                lowest, highest = min(lowest, target), max(highest, target)
            if weight > 0:
                mean = min(max((total + lost) / weight, lowest), highest)
                squares: double = 0
                for slot in range(spans[node, 0], spans[node, 1]):
                    deviation = residuals[slot] - mean
                    residuals[slot] = weights[slot] * deviation
                    squares += residuals[slot] * deviation
                sums[node, 0], sums[node, 1], sums[node, 2] = weight, mean, squares


def weigh(criterion: cython.int, sums: Sums, emphasis: Doubles, weights: double[::1], impurities: double[::1]) -> None:
    """Write each node's weight and impurity. The impurity is exactly 0 for a pure or empty node."""
    with cython.nogil:
        for node in range(sums.shape[0]):
            if criterion == SQUARED_ERROR:
                weights[node] = sums[node, 0]
                impurities[node] = sums[node, 2] / sums[node, 0] if sums[node, 0] > 0 else 0
                continue
            weight: double = 0
            mass: double = 0
            impurity: double = 0
            for k in range(sums.shape[1]):
                weight += sums[node, k]
                mass += sums[node, k] * emphasis[k]
            for k in range(sums.shape[1] if mass > 0 else 0):
                share = sums[node, k] * emphasis[k] / mass
                impurity += fabs(x_log_x(share)) if criterion == ENTROPY else share * (1 - share)
            weights[node], impurities[node] = weight, impurity


@cython.cfunc
@cython.inline
@cython.nogil
def part_in_two(
    cells: Cells, at: Index, size: Index, places: Cells, start: Index, left: Index, right: Index, moved: uint[::1]
) -> cython.void:
    """Part sorted entries between two children, with no branch on the data for the processor to mispredict."""
    # Per side, whether the value has risen since that side last took an entry: bit 0 left, bit 1 right.
    risen: uint = 3
    for i in range(at, at + size):
        entry = cells[i]
        place = places[start + (entry >> 1)]
        side = place & 1
        risen |= -(entry & 1)
        moved[right if side else left] = place ^ side | risen >> side & 1
        risen &= 2 - side
        left += 1 - side
        right += side


@cython.cfunc
@cython.inline
@cython.nogil
def part_distinct_in_two(
    cells: Cells, at: Index, size: Index, places: Cells, start: Index, left: Index, right: Index, moved: uint[::1]
) -> cython.void:
    """The same, a third faster, for a column in which every value rises."""
    for i in range(at, at + size):
        place = places[start + (cells[i] >> 1)]
        side: Index = place & 1
        moved[left + (right - left & -side)] = place | 1
        left += 1 - side
        right += side


def move_cells(
    columns: Columns,
    first_column: Index,
    last_column: Index,
    cells: Cells,
    spans: Spans,
    first_child: Indices,
    branches: Ints,
    places: Cells,
    owned: Indices,
    child_spans: Spans,
    origins: Ints,
    wanted: cython.const[uchar][::1],
    cursors: Index[:, ::1],
    moved: uint[::1],
) -> None:
    """Write the cells of the `wanted` children, keeping sorted columns sorted. `cursors` is scratch, 2 per child."""
    n_columns: Index = columns.shape[0]
    with cython.nogil:
        for node in range(spans.shape[0]):
            first: Index = first_child[node]
            last: Index = first_child[node + 1]
            start = spans[node, 0]
            size = spans[node, 1] - start
            needed: bint = False
            child: Index
            slot: Index
            for child in range(first, last):
                needed |= wanted[child]
            in_two: bint = last - first == 2 and owned[first] + owned[first + 1] == size

            for column in range(first_column, last_column if needed else first_column):
                at = cells_at(spans, node, column, n_columns)
                if columns[column].search != SORTED:
                    for child in range(first, last):
                        to = cells_at(child_spans, child, column, n_columns) - child_spans[child, 0]
                        for slot in range(child_spans[child, 0], child_spans[child, wanted[child]]):
                            moved[to + slot] = cells[at - start + origins[slot]]
                elif in_two:
                    left = cells_at(child_spans, first, column, n_columns)
                    right = cells_at(child_spans, first + 1, column, n_columns)
                    if columns[column].has_ties:
                        part_in_two(cells, at, size, places, start, left, right, moved)
                    else:
                        part_distinct_in_two(cells, at, size, places, start, left, right, moved)
                else:
                    for child in range(first, last):
                        cursors[child, 0], cursors[child, 1] = cells_at(child_spans, child, column, n_columns), -1
                    rank: Index = 0
                    for i in range(at, at + size):
                        rank += cells[i] & 1
                        slot = start + (cells[i] >> 1)
                        shared: bint = branches[slot] == NO_BRANCH
                        lowest: Index = first if shared else first + branches[slot]
                        for child in range(lowest, last if shared else lowest + 1):
                            place: Index = (places[slot] >> 1) + (owned[child] if shared else 0)
                            if wanted[child] and place < child_spans[child, 1] - child_spans[child, 0]:
                                moved[cursors[child, 0]] = place << 1 | (rank != cursors[child, 1])
                                cursors[child, 0] += 1
                                cursors[child, 1] = rank
