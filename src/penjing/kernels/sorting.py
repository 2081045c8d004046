"""Turn columns of values into cells."""

import cython
from cython import double, uint, ulonglong
from cython.cimports.libc.stdlib import qsort
from cython.cimports.libc.string import memcpy
from cython.cimports.penjing.kernels.records import Column, Index, Indices, Values

MISSING_KEY = cython.declare(ulonglong, 0xFFFFFFFFFFFFFFFF)


@cython.cfunc
@cython.inline
@cython.nogil
def sort_key(value: double) -> ulonglong:
    """An integer that sorts as the value does, with NaN last."""
    bits: ulonglong = 0
    value += 0.0  # Turns -0.0 into 0.0.
    memcpy(cython.address(bits), cython.address(value), 8)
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
    """Write each value's key with the row in place of its low bits: sorting those beats an argsort threefold."""
    with cython.nogil:
        for row in range(values.shape[0]):
            for j in range(chosen.shape[0]):
                keys[j, row] = sort_key(values[row, chosen[j]]) >> row_bits << row_bits | row


def unpack_keys(
    values: Values,
    chosen: Indices,
    row_bits: cython.int,
    keys: ulonglong[:, ::1],
    columns: Column[::1],
    cells: uint[:, ::1],
) -> None:
    """Turn sorted keys into entries, first ordering by their low bits the values that the keys could not tell apart."""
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
                    in_order: cython.bint = True
                    for i in range(start, stop):
                        row = keys[j, i] & mask
                        keys[j, i] = (sort_key(values[row, column]) & mask) << row_bits | row
                        in_order = in_order and (i == start or keys[j, i - 1] < keys[j, i])
                    if not in_order:
                        qsort(cython.address(keys[j, start]), stop - start, 8, compare_keys)
                    for i in range(start + 1, stop):
                        cells[column, i] = (keys[j, i] & mask) << 1 | (keys[j, i] ^ keys[j, i - 1] > mask)
                        columns[column].has_ties |= not cells[column, i] & 1
                cells[column, start] = (keys[j, start] & mask) << 1 | 1
                start = stop
            highest = values[cells[column, n_rows - 1] >> 1, column]
            columns[column].has_missing = highest != highest


def code_few_values(
    values: Values,
    chosen: Indices,
    hashed: cython.uchar[:, ::1],
    counts: Index[::1],
    distinct: double[:, ::1],
    cells: uint[:, ::1],
) -> None:
    """Code columns by the rank of their values, and count those; -1 where `distinct` cannot hold them.

    `hashed` and `counts` come in zeroed, with a row per chosen column. A row of `hashed` is a power of two in size.
    """
    mask: Index = hashed.shape[1] - 1
    with cython.nogil:
        # A block of rows at a time, so that a table stored by rows is read from memory once.
        for start in range(0, values.shape[0], 256):
            for j in range(chosen.shape[0]):
                column = chosen[j]
                for row in range(start, min(start + 256, values.shape[0]) if counts[j] >= 0 else start):
                    value = values[row, column]
                    if value != value:
                        cells[column, row] = 0
                        continue
                    key = sort_key(value)
                    place: Index = (key ^ key >> 32) * cython.cast(ulonglong, 0x9E3779B97F4A7C15) >> 40 & mask
                    while hashed[j, place] and distinct[column, hashed[j, place] - 1] != value:
                        place = (place + 1) & mask
                    if not hashed[j, place]:
                        if counts[j] == distinct.shape[1]:
                            counts[j] = -1
                            break
                        distinct[column, counts[j]] = value
                        counts[j] += 1
                        hashed[j, place] = counts[j]
                    cells[column, row] = hashed[j, place]
        for j in range(chosen.shape[0]):
            column = chosen[j]
            # So far a code tells when its value was first met. `hashed` now maps that to the rank.
            hashed[j, 0] = 0
            for met in range(counts[j]):
                hashed[j, met + 1] = 0
                for other in range(counts[j]):
                    hashed[j, met + 1] += distinct[column, other] <= distinct[column, met]
            for row in range(values.shape[0] if counts[j] > 0 else 0):
                cells[column, row] = hashed[j, cells[column, row]]


def code_levels(values: Values, column: Index, codes: uint[::1]) -> None:
    """Write a category's cells. The search knows only the levels of training, so a new one counts as missing."""
    with cython.nogil:
        for row in range(values.shape[0]):
            value = values[row, column]
            codes[row] = cython.cast(uint, value) + 1 if value >= 0 else 0
