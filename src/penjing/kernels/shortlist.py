"""Make the shortlists of some sorted columns at some nodes. The package's docstring says what those are.

A cut beside a stand-in is an edge of a bin that is not open, so it cannot be the best. An open bin that holds only one
value has no cut inside it, and gets a stand-in of its own.
"""

import cython
import numpy as np
from cython import bint, double, uchar, uint
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.stdlib import qsort
from cython.cimports.libc.string import memset
from cython.cimports.penjing.kernels.records import (
    AGREEMENT,
    POISSON,
    SQUARED_ERROR,
    Codes,
    Doubles,
    Doubles2D,
    Doubles3D,
    Flags,
    Index,
    Indices,
    Indices2D,
    Ints,
    Ints2D,
    SearchParams,
    Values,
    prefetch,
)

from penjing.kernels import Histograms, SearchNodes, Shortlist
from penjing.threads import Block

Pick = cython.struct(value=double, slot=cython.int, row=cython.int)
FEW = cython.declare(cython.const[Index], 12)  # This many picks are sorted by insertion alone.


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def compare_picks(a: cython.p_const_void, b: cython.p_const_void) -> cython.int:
    """Order two picks for qsort."""
    first, second = cython.cast(cython.p_double, a)[0], cython.cast(cython.p_double, b)[0]
    return (first > second) - (first < second)


@cython.cfunc
@cython.nogil
def sort_picks(
    picks: cython.pointer[Pick], size: Index, ends: cython.p_int, ordered: cython.pointer[Pick]
) -> cython.void:
    """Write one bin's picks to `ordered`. `ends` is scratch space for one more than their number.

    The values of one bin are spread about evenly, so dealing them into as many buckets leaves little to sort.
    """
    low: double = INFINITY
    high: double = -INFINITY
    for i in range(size if size > FEW else 0):
        low, high = min(low, picks[i].value), max(high, picks[i].value)
    scale: double = (size - 1) / (high - low)
    if size <= FEW or not 0 < scale < INFINITY:
        for i in range(size):
            ordered[i] = picks[i]
        if size > FEW and low < high:
            qsort(ordered, size, cython.sizeof(Pick), compare_picks)
    else:
        memset(ends, 0, (size + 1) * cython.sizeof(cython.int))
        for i in range(size):
            ends[cython.cast(Index, (picks[i].value - low) * scale) + 1] += 1
        fullest: cython.int = 0
        for bucket in range(size):
            fullest = max(fullest, ends[bucket + 1])
            ends[bucket + 1] += ends[bucket]
        for i in range(size):
            bucket = cython.cast(Index, (picks[i].value - low) * scale)
            ordered[ends[bucket]] = picks[i]
            ends[bucket] += 1
        start: Index = 0
        for bucket in range(size if fullest > FEW else 0):
            unsorted: bint = False
            for i in range(start + 1, ends[bucket] if ends[bucket] - start > FEW else start):
                unsorted |= ordered[i - 1].value > ordered[i].value
            if unsorted:
                qsort(ordered + start, ends[bucket] - start, cython.sizeof(Pick), compare_picks)
            start = ends[bucket]
    for i in range(1, size):
        pick, place = ordered[i], i
        while place and ordered[place - 1].value > pick.value:
            ordered[place] = ordered[place - 1]
            place -= 1
        ordered[place] = pick


@cython.cfunc
@cython.nogil
def find_picked(
    codes: cython.p_const_ushort,
    offsets: cython.pointer[Index],
    size: Index,
    shift: cython.int,
    is_picked: cython.p_uchar,
    found: cython.p_uchar,
) -> Index:
    """List which of a few slots are in a picked bin of one column, and return how many are."""
    count: Index = 0
    for i in range(size):
        found[count] = i
        count += is_picked[codes[offsets[i]] >> shift]
    return count


def size_shortlists(
    histograms: Histograms, bounds: Doubles2D, floors: Doubles2D, block: Block, sizes: Index[:, ::1]
) -> None:
    """Write the most slots that each shortlist of a block may have, or 0 if no bin reaches the column's floor."""
    starts: Indices = histograms.layout.starts
    is_mixed: Flags = histograms.layout.is_mixed
    counts: Ints2D = histograms.counts
    width: Index = histograms.sums.shape[2]
    first_node: Index = block.first_node
    last_node: Index = block.last_node
    first_column: Index = block.first_column
    last_column: Index = block.last_column
    with cython.nogil:
        for node in range(first_node, last_node):
            for column in range(first_column, last_column):
                size: Index = 0
                floor = floors[node, column]
                for bin_index in range(starts[column] + 1, starts[column + 1]):
                    if bounds[node, bin_index] > floor:
                        size += width + (counts[node, bin_index] if is_mixed[bin_index] else width)
                sizes[node, column] = size + 2 * width if size else 0


def fill_shortlists(
    params: SearchParams,
    values: Values,
    nodes: SearchNodes,
    histograms: Histograms,
    bounds: Doubles2D,
    floors: Doubles2D,
    places: Indices2D,
    shortlist: Shortlist,
) -> None:
    """Write a shortlist for each (node, column) in `places`, which are in order. Its span's start must be set."""
    codes: Codes = histograms.layout.codes
    starts: Indices = histograms.layout.starts
    shifts: Flags = histograms.layout.shifts
    examples: Ints = histograms.layout.examples
    is_mixed: Flags = histograms.layout.is_mixed
    sums: Doubles3D = histograms.sums
    counts: Ints2D = histograms.counts
    node_sums: Doubles2D = nodes.sums
    rows: Ints = nodes.slots.rows
    weights: Doubles = nodes.slots.weights
    labels: Ints = nodes.slots.labels
    residuals: Doubles = nodes.slots.residuals
    exposures: Doubles = nodes.slots.exposures
    spans: Indices2D = nodes.slots.spans
    new_values: double[:, ::1] = shortlist.values
    new_rows: cython.int[::1] = shortlist.slots.rows
    new_weights: double[::1] = shortlist.slots.weights
    new_labels: cython.int[::1] = shortlist.slots.labels
    new_residuals: double[::1] = shortlist.slots.residuals
    new_exposures: double[::1] = shortlist.slots.exposures
    new_spans: Index[:, ::1] = shortlist.slots.spans
    new_entries: uint[::1] = shortlist.entries

    width: Index = sums.shape[2]
    regression: bint = params.criterion >= SQUARED_ERROR
    stretch: double[::1] = np.zeros(width)
    # Per bin: whether its slots are picked, and where the next of them goes.
    is_picked: uchar[::1] = np.zeros(counts.shape[1], np.uint8)
    cursors: Index[::1] = np.empty(counts.shape[1], np.intp)
    has_picks: uchar[::1] = np.zeros(places.shape[0], np.uint8)
    room: Index = np.diff(shortlist.slots.spans).max() + 1
    scratch: double[:, ::1] = np.empty((2, 2 * room))
    picks = cython.cast(cython.pointer[Pick], cython.address(scratch[0, 0]))
    ordered = cython.cast(cython.pointer[Pick], cython.address(scratch[1, 0]))
    ends: cython.int[::1] = np.empty(room, np.int32)
    offsets = cython.declare(Index[64])
    found = cython.declare(uchar[64])
    class_residuals = cython.declare(double[2], [-1, 1])
    to: Index
    slot: Index
    before: Index
    last: Index

    with cython.nogil:
        first: Index = 0
        while first < places.shape[0]:
            node, last = places[first, 0], first
            while last < places.shape[0] and places[last, 0] == node:
                last += 1
            if width == 2 and params.criterion != AGREEMENT:
                class_residuals[0] = -node_sums[node, 1] / (node_sums[node, 0] + node_sums[node, 1])
                class_residuals[1] = node_sums[node, 0] / (node_sums[node, 0] + node_sums[node, 1])

            # Write the stand-ins, and leave room between them for the bins that are picked. Missing values come last.
            for place in range(first, last):
                column, to = places[place, 1], new_spans[place, 0]
                floor, missing, end = floors[node, column], starts[column], starts[column + 1]
                example: Index = -1  # A row in the stretch, if it has begun.
                alone: bint = False  # Whether the stretch is a bin that must not be joined to the next.
                for step in range(missing + 1, end + 2):
                    bin_index = step if step < end else missing
                    if step < end and not counts[node, bin_index]:
                        continue
                    is_open: bint = step >= end or bounds[node, bin_index] > floor
                    if example >= 0 and (is_open or alone):
                        before = to
                        for k in range(1 if regression else width):
                            # Slots that weigh nothing, as in the search for surrogates, still mark a place to cut.
                            if stretch[k] > 0 or (k == width - 1 and to == before):
                                new_values[to, 0], new_rows[to] = values[example, column], example
                                new_entries[to] = to - new_spans[place, 0] << 1 | (to == before)
                                new_weights[to] = stretch[k]
                                if not regression:
                                    new_labels[to] = k
                                if regression or width == 2:
                                    new_residuals[to] = stretch[1] if regression else stretch[k] * class_residuals[k]
                                if params.criterion >= POISSON:
                                    new_exposures[to] = stretch[2]
                                to += 1
                        for k in range(width):
                            stretch[k] = 0
                        example = -1
                    is_picked[bin_index] = is_open and is_mixed[bin_index]
                    if is_picked[bin_index]:
                        cursors[bin_index], has_picks[place] = to, True
                        to += counts[node, bin_index]
                    elif step <= end and counts[node, bin_index]:
                        example, alone = examples[bin_index], is_open
                        for k in range(width):
                            stretch[k] += sums[node, bin_index, k]
                new_spans[place, 1] = to

            # Pick the slots. Their numbers are kept in `new_entries` meanwhile.
            stop, rows_per_place = spans[node, 1], 1 + 64 // (last - first)
            for start in range(spans[node, 0], stop, 64):
                size: Index = min(64, stop - start)
                for i in range(size):
                    offsets[i] = rows[start + i] * codes.shape[1]
                ahead: Index = start + size
                for place in range(first, last):
                    # The next slots' codes are asked for a few at a time, or the processor would drop the requests.
                    while ahead < min(start + 64 + (place + 1 - first) * rows_per_place, start + 128, stop):
                        prefetch(cython.address(codes[rows[ahead], places[first, 1]]))
                        prefetch(cython.address(codes[rows[ahead], places[last - 1, 1]]))
                        ahead += 1
                    if not has_picks[place]:
                        continue
                    column = places[place, 1]
                    own, shift = cython.address(codes[0, column]), shifts[column]
                    for j in range(
                        find_picked(own, offsets, size, shift, cython.address(is_picked[starts[column]]), found)
                    ):
                        bin_index = starts[column] + (own[offsets[found[j]]] >> shift)
                        to = cursors[bin_index]
                        cursors[bin_index] = to + 1
                        new_entries[to], new_rows[to] = start + found[j], rows[start + found[j]]

            # Sort each bin, and fill in its slots.
            for place in range(first, last):
                column = places[place, 1]
                for bin_index in range(starts[column], starts[column + 1] if has_picks[place] else 0):
                    if not (is_picked[bin_index] and counts[node, bin_index]):
                        continue
                    size = counts[node, bin_index]
                    before = cursors[bin_index] - size
                    for i in range(size):
                        to = min(before + i + 24, new_spans[place, 1] - 1)
                        prefetch(cython.address(values[new_rows[to], column]))
                        slot = new_entries[before + i]
                        prefetch(
                            cython.address(residuals[slot])
                            if regression
                            else cython.cast(cython.p_const_double, cython.address(labels[slot]))
                        )
                        picks[i] = Pick(values[new_rows[before + i], column], slot, new_rows[before + i])
                    sort_picks(picks, size, cython.address(ends[0]), ordered)
                    for i in range(size):
                        to, slot = before + i, ordered[i].slot
                        rises: bint = i == 0 or ordered[i].value > ordered[i - 1].value
                        new_entries[to] = to - new_spans[place, 0] << 1 | rises
                        new_values[to, 0], new_rows[to] = ordered[i].value, ordered[i].row
                        new_weights[to] = 1 if params.unit_weights else weights[slot]
                        if regression:
                            new_residuals[to] = residuals[slot]
                        else:
                            new_labels[to] = labels[slot]
                        if width == 2:
                            new_residuals[to] = new_weights[to] * class_residuals[labels[slot]]
                        if params.criterion >= POISSON:
                            new_exposures[to] = exposures[slot]
            first = last
