"""Place a threshold between two neighbouring values, and turn the candidates that are kept into finished splits."""

import cython
import numpy as np
from cython import bint, double
from cython.cimports.libc.float import DBL_MAX
from cython.cimports.libc.math import ceil, fabs, floor, frexp, isinf, pow, rint
from cython.cimports.libc.stdio import snprintf
from cython.cimports.libc.stdlib import strtod
from cython.cimports.penjing.kernels.records import (
    AT_MOST,
    BELOW,
    GROUPS,
    SORTED,
    ColumnSearches,
    Doubles2D,
    Index,
    Indices,
    Indices2D,
    Ints2D,
    Split,
    Splits2D,
    Values,
    no_split,
)

from penjing.kernels import CandidateTable, SearchTable
from penjing.kernels.records import SPLIT

# These powers of ten are exact, so dividing a whole number by one gives the same float as parsing the decimal does.
POWERS_OF_TEN = cython.declare(double[23], [float(10**exponent) for exponent in range(23)])


@cython.cfunc
@cython.inline
@cython.nogil
def shifted(value: double, places: Index) -> double:
    """A number with its decimal point moved some places to the right."""
    if 0 <= places <= 22:
        return value * POWERS_OF_TEN[places]
    # In two steps, since the power alone might overflow.
    return value * pow(10.0, places // 2) * pow(10.0, places - places // 2)


@cython.cfunc
@cython.nogil
def from_digits(digits: double, places: Index) -> double:
    """The float that parsing a whole number's digits gives, with `places` of them after the point. Never -0.0."""
    if -22 <= places <= 22:
        return (digits / POWERS_OF_TEN[places] if places >= 0 else digits * POWERS_OF_TEN[-places]) + 0.0
    text = cython.declare(cython.char[64])
    snprintf(text, 64, "%.0fe%.0f", digits, -1.0 * places)
    return strtod(text, cython.NULL) + 0.0


@cython.cfunc
@cython.inline
@cython.nogil
def whole_digits(size: double) -> Index:
    """How many digits a number of about this size has before the point, or one more."""
    bits: cython.int = 0
    frexp(size, cython.address(bits))
    return cython.cast(Index, ceil(bits * 0.30103))  # log10(2)


@cython.ccall
@cython.nogil
def roundest(lower: double, upper: double, near: double) -> double:
    """The roundest number from `lower` up to but not including `upper`. Of several, it is the closest to `near`."""
    if isinf(lower) or isinf(upper):
        return near
    # Allow one more decimal place at a time, and try the two such numbers on either side of `near`.
    first = -whole_digits(max(fabs(lower), fabs(upper)))
    for places in range(first, first + 16):
        scaled = shifted(near, places)
        digits = rint(scaled)
        closer, farther = from_digits(digits, places), from_digits(digits + (1 if scaled > digits else -1), places)
        if lower <= closer < upper:
            return closer
        if lower <= farther < upper:
            return farther
    return lower


@cython.cfunc
@cython.nogil
def without_noise(value: double, size: double) -> double:
    """Keep 14 or 15 digits of a number of about this size, so that 0.15000000000000002 becomes 0.15."""
    places = 15 - whole_digits(size)
    return from_digits(rint(shifted(value, places)), places)


@cython.cfunc
@cython.inline
@cython.nogil
def midpoint(lower: double, upper: double, strict: bint, integral: bint) -> double:
    """A finite threshold that separates two neighbouring values, for the test `<` if strict and otherwise `<=`."""
    if isinf(lower) and isinf(upper):
        return 0
    if isinf(upper):
        return min(lower + max(fabs(lower), 1.0), DBL_MAX) if strict else lower
    if isinf(lower):
        return upper if strict else max(upper - max(fabs(upper), 1.0), -DBL_MAX)
    middle = lower / 2 + upper / 2  # Their sum might overflow.
    if integral:
        middle = ceil(middle) if strict else floor(middle)
    else:
        rounded = without_noise(middle, max(fabs(lower), fabs(upper)))
        if lower < rounded < upper and fabs(rounded - middle) <= upper / 4 - lower / 4:
            return rounded
    if lower < middle < upper:
        return middle
    # No number lies between the two.
    return upper if strict else lower


def finish_splits(
    table: SearchTable, found: CandidateTable, nodes: Indices, ranking: Indices2D, *, strict: bint, rounded: bint
) -> tuple:
    """Copy out some nodes' candidates in the order of `ranking`, and give the numeric ones their thresholds.

    Returns the splits, nodes by ranks, and the (code, branch) pairs that they list. If `strict`, the test is `<`. If
    `rounded`, a threshold is the roundest number that makes the same cut, instead of the midpoint.
    """
    values: Values = table.values
    columns: ColumnSearches = table.columns
    distinct: Doubles2D = table.distinct
    candidates: Splits2D = found.records
    candidate_levels: Ints2D = found.levels
    shape = nodes.shape[0], ranking.shape[1]
    splits_array, levels_array = np.empty(shape, SPLIT), np.empty_like(found.levels)
    splits: Split[:, ::1] = splits_array
    levels: cython.int[:, ::1] = levels_array
    uppers: double[:, ::1] = np.empty(shape)
    n_levels: Index = 0
    with cython.nogil:
        for i in range(nodes.shape[0]):
            for rank in range(splits.shape[1]):
                column = ranking[nodes[i], rank]
                split = cython.address(splits[i, rank])
                split[0] = candidates[nodes[i], column] if column >= 0 else no_split(0)
                first, last = split.first, split.last
                split.first = split.last = 0
                if split.kind == GROUPS:
                    split.first = n_levels
                    for j in range(first, last):
                        levels[n_levels, 0], levels[n_levels, 1] = candidate_levels[j, 0], candidate_levels[j, 1]
                        n_levels += 1
                    split.last = n_levels
                elif split.kind == AT_MOST:
                    if columns[column].method == SORTED:
                        lower, upper = values[first, column], values[last, column]
                    else:
                        lower, upper = distinct[column, first], distinct[column, last]
                    split.threshold, uppers[i, rank] = lower, upper
        # The arithmetic has a loop of its own, so that the cache misses of the loop above can overlap.
        for i in range(nodes.shape[0]):
            for rank in range(splits.shape[1]):
                split = cython.address(splits[i, rank])
                if split.kind == AT_MOST:
                    lower, upper, integral = split.threshold, uppers[i, rank], columns[split.column].integral
                    split.threshold = midpoint(lower, upper, strict, integral)
                    if rounded and not integral:
                        split.threshold = roundest(lower, upper, split.threshold)
                    split.kind = BELOW if strict else AT_MOST
    return splits_array, levels_array[:n_levels].copy()
