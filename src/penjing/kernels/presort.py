"""Turn columns of values into the root's entries.

A column is sorted in three steps: `pack_keys`, NumPy's sort, and `unpack_keys`. Each key is an integer that holds the
high bits of a value and the number of its row, because sorting those is three times as fast as an argsort.
"""

import cython
import numpy as np
from cython import double, uint, ulonglong
from cython.cimports.libc.stdlib import qsort
from cython.cimports.libc.string import memcpy
from cython.cimports.penjing.kernels.records import ColumnSearch, Index, Indices, Values

MISSING_KEY = cython.declare(ulonglong, 0xFFFFFFFFFFFFFFFF)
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


def pack_keys(values: Values, chosen: Indices, row_bits: cython.int, keys: ulonglong[:, ::1]) -> None:
    """Write the key of each value in the chosen columns, with the number of its row in place of its low bits."""
    with cython.nogil:
        for row in range(values.shape[0]):
            for j in range(chosen.shape[0]):
                keys[j, row] = sort_key(values[row, chosen[j]]) >> row_bits << row_bits | row


def unpack_keys(
    values: Values,
    chosen: Indices,
    row_bits: cython.int,
    keys: ulonglong[:, ::1],
    columns: ColumnSearch[::1],
    entries: uint[:, ::1],
) -> None:
    """Turn sorted keys into entries, and note in `columns` whether there are ties and missing values."""
    mask: ulonglong = (cython.cast(ulonglong, 1) << row_bits) - 1
    n_rows: Index = values.shape[0]
    with cython.nogil:
        for j in range(chosen.shape[0]):
            column = chosen[j]
            start: Index = 0
            while start < n_rows:
                stop: Index = start + 1
                while stop < n_rows and keys[j, stop] ^ keys[j, start] <= mask:
                    stop += 1
                if stop - start > 1:
                    # These values share their high bits, so sort them again by the low bits that the row displaced.
                    in_order: cython.bint = True
                    for i in range(start, stop):
                        row = keys[j, i] & mask
                        keys[j, i] = (sort_key(values[row, column]) & mask) << row_bits | row
                        in_order = in_order and (i == start or keys[j, i - 1] < keys[j, i])
                    if not in_order:
                        qsort(cython.address(keys[j, start]), stop - start, 8, compare_keys)
                    for i in range(start + 1, stop):
                        entries[column, i] = (keys[j, i] & mask) << 1 | (keys[j, i] ^ keys[j, i - 1] > mask)
                        columns[column].has_ties |= not entries[column, i] & 1
                entries[column, start] = (keys[j, start] & mask) << 1 | 1
                start = stop
            highest = values[entries[column, n_rows - 1] >> 1, column]
            columns[column].has_missing = highest != highest


def code_few_values(
    values: Values,
    chosen: Indices,
    n_distinct: Index[::1],
    distinct: double[:, ::1],
    entries: uint[:, ::1],
) -> None:
    """Code each chosen column by the ranks of its values, unless it has more of them than a row of `distinct` holds.

    `n_distinct` must be zeroed, and receives each chosen column's number of values, or -1 if there are too many.
    `distinct` receives the values, unsorted.
    """
    hash_table: cython.uchar[:, ::1] = np.zeros((chosen.shape[0], HASH_SIZE), np.uint8)
    mask: Index = HASH_SIZE - 1
    with cython.nogil:
        # Take 256 rows at a time, so that a table stored by rows is read from memory only once.
        for start in range(0, values.shape[0], 256):
            for j in range(chosen.shape[0]):
                column = chosen[j]
                for row in range(start, min(start + 256, values.shape[0]) if n_distinct[j] >= 0 else start):
                    value = values[row, column]
                    if value != value:
                        entries[column, row] = 0
                        continue
                    key = sort_key(value)
                    # Fibonacci hashing, with linear probing.
                    place: Index = (key ^ key >> 32) * cython.cast(ulonglong, 0x9E3779B97F4A7C15) >> 40 & mask
                    while hash_table[j, place] and distinct[column, hash_table[j, place] - 1] != value:
                        place = (place + 1) & mask
                    if not hash_table[j, place]:
                        if n_distinct[j] == distinct.shape[1]:
                            n_distinct[j] = -1
                            break
                        distinct[column, n_distinct[j]] = value
                        n_distinct[j] += 1
                        hash_table[j, place] = n_distinct[j]
                    entries[column, row] = hash_table[j, place]
        for j in range(chosen.shape[0]):
            column = chosen[j]
            # So far the codes are in the order that their values were met. Reuse the hash table to map them to ranks.
            hash_table[j, 0] = 0
            for met in range(n_distinct[j]):
                hash_table[j, met + 1] = 0
                for other in range(n_distinct[j]):
                    hash_table[j, met + 1] += distinct[column, other] <= distinct[column, met]
            for row in range(values.shape[0] if n_distinct[j] > 0 else 0):
                entries[column, row] = hash_table[j, entries[column, row]]


def code_levels(values: Values, column: Index, entries: uint[::1]) -> None:
    """Write a category's entries. The search knows only the levels of training, so an unseen one counts as missing."""
    with cython.nogil:
        for row in range(values.shape[0]):
            value = values[row, column]
            entries[row] = cython.cast(uint, value) + 1 if value >= 0 else 0
