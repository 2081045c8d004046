"""Turn the values of some nodes' slots into entries.

A column is sorted in three steps: `pack_keys`, NumPy's sort, and `unpack_keys`. Each key is an integer that holds the
high bits of a value and the number of its slot, because sorting those is three times as fast as an argsort. A
block's keys are laid out as its entries would be if it had only the chosen columns.
"""

import cython
import numpy as np
from cython import double, uint, ulonglong
from cython.cimports.libc.stdlib import qsort
from cython.cimports.libc.string import memcpy
from cython.cimports.penjing.kernels.records import (
    FEW_VALUES,
    SORTED,
    ColumnSearch,
    ColumnSearches,
    Flags2D,
    Index,
    Indices,
    Indices2D,
    Ints,
    Values,
    first_entry,
    level_entry,
    prefetch,
)

from penjing.threads import Block

MISSING_KEY = cython.declare(ulonglong, 0xFFFFFFFFFFFFFFFF)
ROWS_AHEAD = cython.declare(cython.const[Index], 8)  # How early a row's values are asked for.
# The size of a column's hash table. It is a power of two, and far above the 255 codes that its bytes can hold.
HASH_SIZE = cython.declare(cython.const[Index], 2048)


@cython.cfunc
@cython.inline
@cython.nogil
def sort_key(value: double) -> ulonglong:
    """An integer that sorts as the value does, with NaN last."""
    bits: ulonglong = 0
    value += 0.0  # Turns -0.0 into 0.0.
    memcpy(cython.address(bits), cython.address(value), 8)
    # A negative number has all its bits flipped, and a positive one only its sign.
    flip: ulonglong = -(bits >> 63) | cython.cast(ulonglong, 1) << 63
    return MISSING_KEY if value != value else bits ^ flip


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def compare_keys(a: cython.p_const_void, b: cython.p_const_void) -> cython.int:
    """Order two keys for qsort."""
    first, second = cython.cast(cython.p_ulonglong, a)[0], cython.cast(cython.p_ulonglong, b)[0]
    return (first > second) - (first < second)


def pack_keys(
    values: Values, rows: Ints, spans: Indices2D, chosen: Indices, slot_bits: cython.int, keys: ulonglong[::1]
) -> None:
    """Write the key of each value in the chosen columns, with the number of its slot in place of its low bits."""
    n_chosen: Index = chosen.shape[0]
    at: Index = 0
    with cython.nogil:
        for node in range(spans.shape[0]):
            start = spans[node, 0]
            size = spans[node, 1] - start
            for slot in range(size):
                row: Index = rows[start + slot]
                ahead: Index = rows[start + min(slot + ROWS_AHEAD, size - 1)]
                for j in range(0, n_chosen, 8):
                    prefetch(cython.address(values[ahead, chosen[j]]))
                for j in range(n_chosen):
                    keys[at + j * size + slot] = sort_key(values[row, chosen[j]]) >> slot_bits << slot_bits | slot
            at += size * n_chosen


def unpack_keys(
    values: Values,
    rows: Ints,
    spans: Indices2D,
    chosen: Indices,
    slot_bits: cython.int,
    keys: ulonglong[::1],
    columns: ColumnSearch[::1],
    entries: uint[::1],
) -> None:
    """Turn sorted keys into entries, and note in `columns` any ties and missing values."""
    mask: ulonglong = (cython.cast(ulonglong, 1) << slot_bits) - 1
    end: Index = 0
    with cython.nogil:
        for node in range(spans.shape[0]):
            first_slot = spans[node, 0]
            for j in range(chosen.shape[0] if spans[node, 1] > first_slot else 0):
                column = chosen[j]
                start: Index = end
                end = start + spans[node, 1] - first_slot
                to = first_entry(spans, node, column, columns.shape[0]) - start
                has_ties: cython.bint = False
                while start < end:
                    stop: Index = start + 1
                    while stop < end and keys[stop] ^ keys[start] <= mask:
                        stop += 1
                    if stop - start > 1:
                        # These values share their high bits, so sort them again by those that the slot displaced.
                        in_order: cython.bint = True
                        for i in range(start, stop):
                            slot: Index = keys[i] & mask
                            keys[i] = (sort_key(values[rows[first_slot + slot], column]) & mask) << slot_bits | slot
                            in_order = in_order and (i == start or keys[i - 1] < keys[i])
                        if not in_order:
                            qsort(cython.address(keys[start]), stop - start, 8, compare_keys)
                        for i in range(start + 1, stop):
                            entries[to + i] = (keys[i] & mask) << 1 | (keys[i] ^ keys[i - 1] > mask)
                            has_ties |= not entries[to + i] & 1
                    entries[to + start] = (keys[start] & mask) << 1 | 1
                    start = stop
                # Other threads may be at other nodes of this column, so a flag is only ever set.
                if has_ties:
                    columns[column].has_ties = True
                highest = values[rows[first_slot + (entries[to + end - 1] >> 1)], column]
                if highest != highest:
                    columns[column].has_missing = True


def find_few_values(
    values: Values, chosen: Indices, n_distinct: Index[::1], distinct: double[:, ::1], ranks: cython.uchar[:, ::1]
) -> None:
    """List each chosen column's values, unsorted, unless it has more of them than a row of `distinct` holds.

    `n_distinct` must be zeroed, and receives each chosen column's number of values, or -1 if there are too many.
    Its row of `ranks` receives each value's rank, counting from 1, or 0 if it is missing.
    """
    hash_table: cython.uchar[:, ::1] = np.zeros((chosen.shape[0], HASH_SIZE), np.uint8)
    mask: Index = HASH_SIZE - 1
    bits: ulonglong = 0
    with cython.nogil:
        # Take 256 rows at a time, so that a table stored by rows is read from memory only once.
        for start in range(0, values.shape[0], 256):
            for j in range(chosen.shape[0]):
                column = chosen[j]
                places, met = cython.address(hash_table[j, 0]), cython.address(distinct[column, 0])
                for row in range(start, min(start + 256, values.shape[0]) if n_distinct[j] >= 0 else start):
                    value: double = values[row, column] + 0.0  # Turns -0.0 into 0.0.
                    if value != value:
                        ranks[column, row] = 0
                        continue
                    memcpy(cython.address(bits), cython.address(value), 8)
                    # Fibonacci hashing, with linear probing.
                    place: Index = (bits ^ bits >> 32) * cython.cast(ulonglong, 0x9E3779B97F4A7C15) >> 40 & mask
                    while places[place] and met[places[place] - 1] != value:
                        place = (place + 1) & mask
                    if not places[place]:
                        if n_distinct[j] == distinct.shape[1]:
                            n_distinct[j] = -1
                            break
                        met[n_distinct[j]] = value
                        n_distinct[j] += 1
                        places[place] = n_distinct[j]
                    ranks[column, row] = places[place]
        for j in range(chosen.shape[0]):
            column = chosen[j]
            # So far the values are numbered in the order that they were met. Reuse the hash table to map that to ranks.
            places, own = cython.address(hash_table[j, 0]), cython.address(ranks[column, 0])
            places[0] = 0
            for number in range(n_distinct[j]):
                places[number + 1] = 0
                for other in range(n_distinct[j]):
                    places[number + 1] += distinct[column, other] <= distinct[column, number]
            for row in range(values.shape[0] if n_distinct[j] > 0 else 0):
                own[row] = places[own[row]]


def code_columns(
    values: Values,
    rows: Ints,
    spans: Indices2D,
    columns: ColumnSearches,
    ranks: Flags2D,
    block: Block,
    entries: uint[::1],
) -> None:
    """Write the entries of a block's coded columns."""
    first_node: Index = block.first_node
    last_node: Index = block.last_node
    first_column: Index = block.first_column
    last_column: Index = block.last_column
    with cython.nogil:
        for node in range(first_node, last_node):
            for start in range(spans[node, 0], spans[node, 1], 256):
                for column in range(first_column, last_column):
                    to = first_entry(spans, node, column, columns.shape[0]) - spans[node, 0]
                    stop = min(start + 256, spans[node, 1])
                    if columns[column].method == FEW_VALUES:
                        for slot in range(start, stop):
                            entries[to + slot] = ranks[column, rows[slot]]
                    elif columns[column].method != SORTED:
                        for slot in range(start, stop):
                            entries[to + slot] = level_entry(values[rows[slot], column])
