"""Give each cell of a table a code, and count the codes of some nodes' slots in histograms.

A sorted column is divided at its knots into segments, and each segment evenly into the same number of codes. The first
segment's codes are kept for missing values. Any codes that rise with the value give the same tree, and even ones only
give it sooner.
"""

import cython
import numpy as np
from cython import bint, double, uchar, ushort
from cython.cimports.libc.math import fabs
from cython.cimports.penjing.kernels.records import (
    FEW_VALUES,
    POISSON,
    SORTED,
    SQUARED_ERROR,
    Codes,
    ColumnSearches,
    Doubles,
    Doubles2D,
    Doubles3D,
    Flags,
    Flags2D,
    Index,
    Indices,
    Indices2D,
    Ints,
    Ints2D,
    SearchParams,
    Values,
    level_entry,
    prefetch,
)

from penjing.kernels import Histograms, SearchTable, Slots
from penjing.threads import Block

ROWS_AHEAD = cython.declare(cython.const[Index], 16)  # How early a row's codes are asked for.
N_KNOTS = cython.declare(cython.const[Index], 16)


@cython.cfunc
@cython.inline
@cython.nogil
def encode_numbers(
    values: cython.p_double,
    size: Index,
    knots: cython.p_const_double,
    scales: cython.p_const_double,
    per_segment: Index,
    codes: cython.p_ushort,
) -> cython.void:
    """Write the codes of up to 256 values. Each step takes all of them, so that none waits for its own last step."""
    segments = cython.declare(uchar[256])
    last: double = per_segment - 1
    for i in range(size):
        segment: Index = 8 * (knots[8] <= values[i])
        segments[i] = segment + 4 * (knots[segment + 4] <= values[i])
    for i in range(size):
        segment = segments[i]
        segment += 2 * (knots[segment + 2] <= values[i])
        segments[i] = min(segment + (knots[segment + 1] <= values[i]), N_KNOTS - 2)
    for i in range(size):
        segment = segments[i]
        offset: double = (values[i] - knots[segment]) * scales[segment]
        # An infinite distance times a scale of 0 is NaN, which this turns into 0.
        offset = offset if offset > 0 else 0
        code: Index = (segment + 1) * per_segment + cython.cast(Index, offset if offset < last else last)
        codes[i] = code if values[i] == values[i] else 0


def encode_rows(
    table: SearchTable,
    knots: Doubles2D,
    scales: Doubles2D,
    first_row: Index,
    last_row: Index,
    codes: ushort[:, ::1],
    examples: cython.int[:, ::1],
    is_mixed: uchar[:, ::1],
) -> None:
    """Write some rows' codes. `scales` has each segment's number of codes per unit of its column.

    For each code of each sorted column, `examples` receives a row that has it, in place of -1, and the zeroed
    `is_mixed` says whether other rows have it with another value.
    """
    values: Values = table.values
    columns: ColumnSearches = table.columns
    ranks: Flags2D = table.ranks
    per_segment: Index = examples.shape[1] // N_KNOTS
    own = cython.declare(ushort[256])
    read = cython.declare(double[256])
    with cython.nogil:
        # Take 256 rows at a time, so that a table stored by rows is read from memory only once.
        for start in range(first_row, last_row, 256):
            size: Index = min(256, last_row - start)
            for column in range(columns.shape[0]):
                if columns[column].method == FEW_VALUES:
                    for i in range(size):
                        codes[start + i, column] = ranks[column, start + i]
                    continue
                for i in range(size):
                    read[i] = values[start + i, column]
                if columns[column].method != SORTED:
                    for i in range(size):
                        codes[start + i, column] = level_entry(read[i])
                    continue
                at_knots, at_scales = cython.address(knots[column, 0]), cython.address(scales[column, 0])
                encode_numbers(read, size, at_knots, at_scales, per_segment, own)
                mixed, example = cython.address(is_mixed[column, 0]), cython.address(examples[column, 0])
                for i in range(size):
                    code: Index = own[i]
                    codes[start + i, column] = code
                    if mixed[code]:
                        continue
                    if example[code] < 0:
                        example[code] = start + i
                    elif code:
                        mixed[code] = values[example[code], column] != read[i]


def count_bins(params: SearchParams, slots: Slots, block: Block, histograms: Histograms) -> None:
    """Add the slots of a block to its zeroed histograms."""
    codes: Codes = histograms.layout.codes
    starts: Indices = histograms.layout.starts
    shifts: Flags = histograms.layout.shifts
    all_sums: double[:, ::1] = histograms.sums.reshape(len(histograms.sums), -1)
    all_counts: cython.int[:, ::1] = histograms.counts
    rows: Ints = slots.rows
    weights: Doubles = slots.weights
    labels: Ints = slots.labels
    residuals: Doubles = slots.residuals
    exposures: Doubles = slots.exposures
    spans: Indices2D = slots.spans
    first_node: Index = block.first_node
    last_node: Index = block.last_node
    first_column: Index = block.first_column
    last_column: Index = block.last_column
    width: Index = histograms.sums.shape[2]
    regression: bint = params.criterion >= SQUARED_ERROR
    rates: bint = params.criterion >= POISSON
    with cython.nogil:
        for node in range(first_node, last_node):
            sums, counts = cython.address(all_sums[node, 0]), cython.address(all_counts[node, 0])
            stop = spans[node, 1]
            # The histograms of 32 columns fit in the cache.
            for first in range(first_column, last_column, 32):
                size: Index = min(32, last_column - first)
                own_starts, own_shifts = cython.address(starts[first]), cython.address(shifts[first])
                for slot in range(spans[node, 0], stop):
                    ahead = cython.address(codes[rows[min(slot + ROWS_AHEAD, stop - 1)], first])
                    prefetch(ahead)
                    prefetch(ahead + size - 1)
                    row, weight = cython.address(codes[rows[slot], first]), weights[slot]
                    if regression:
                        residual = residuals[slot]
                        third = exposures[slot] if rates else fabs(residual)
                        for j in range(size):
                            at = sums + 3 * (own_starts[j] + (row[j] >> own_shifts[j]))
                            at[0] += weight
                            at[1] += residual
                            at[2] += third
                    else:
                        at = sums + labels[slot]
                        for j in range(size):
                            at[width * (own_starts[j] + (row[j] >> own_shifts[j]))] += weight
                    for j in range(0 if params.unit_weights else size):
                        counts[own_starts[j] + (row[j] >> own_shifts[j])] += 1
            # Where every slot weighs 1, the weights are the counts.
            for bin_index in range(starts[first_column], starts[last_column if params.unit_weights else first_column]):
                total: double = 0
                for k in range(1 if regression else width):
                    total += sums[width * bin_index + k]
                counts[bin_index] = cython.cast(cython.int, total)


def subtract_siblings(parents: Histograms, families: Indices2D, children: Histograms) -> None:
    """Fill in some children's zeroed histograms, as their parents' less their siblings'. The sums must be whole.

    Each row of `families` has a parent, the child to fill in, and the range of all that parent's children. A child's
    bin may cover several of its parent's.
    """
    parent_starts: Indices = parents.layout.starts
    parent_sums: Doubles3D = parents.sums
    parent_counts: Ints2D = parents.counts
    starts: Indices = children.layout.starts
    coarser: Flags = np.subtract(children.layout.shifts, parents.layout.shifts)
    sums: double[:, :, ::1] = children.sums
    counts: cython.int[:, ::1] = children.counts
    with cython.nogil:
        for family in range(families.shape[0]):
            parent, child = families[family, 0], families[family, 1]
            for column in range(coarser.shape[0]):
                for above in range(parent_starts[column], parent_starts[column + 1]):
                    below = starts[column] + (above - parent_starts[column] >> coarser[column])
                    counts[child, below] += parent_counts[parent, above]
                    for k in range(sums.shape[2]):
                        sums[child, below, k] += parent_sums[parent, above, k]
            for sibling in range(families[family, 2], families[family, 3]):
                for bin_index in range(sums.shape[1] if sibling != child else 0):
                    counts[child, bin_index] -= counts[sibling, bin_index]
                    for k in range(sums.shape[2]):
                        sums[child, bin_index, k] -= sums[sibling, bin_index, k]
