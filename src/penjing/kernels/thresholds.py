"""Place a threshold between two neighbouring values, and turn the candidates that are kept into finished splits."""

import cython
import numpy as np
from cython import bint, double
from cython.cimports.libc.float import DBL_MAX
from cython.cimports.libc.math import INFINITY, ceil, fabs, floor, frexp, isinf, pow, rint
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
# Any decimal of this many digits can be told from its neighbours in float32.
FLOAT32_DIGITS = cython.declare(Index, 6)
DAYS_PER_MONTH = cython.declare(double, 365.2425 / 12)
DAYS_TO_1970 = cython.declare(double, 719_468)  # From 1 March of the year 0.
# A day, an hour, a quarter of an hour, a minute, a second and a millisecond.
PERIODS_PER_DAY = cython.declare(double[6], [1, 24, 96, 1440, 86_400, 86_400_000])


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
@cython.inline
@cython.nogil
def as_float32(value: double) -> double:
    """A number as it is after being stored in single precision."""
    return cython.cast(cython.float, value)


@cython.cfunc
@cython.inline
@cython.nogil
def has_places(value: double, places: Index) -> bint:
    """Whether a number has at most so many decimal places, or is the float32 of one that has."""
    rounded = from_digits(rint(shifted(value, places)), places)
    return rounded == value or as_float32(rounded) == value


@cython.cfunc
@cython.nogil
def round_number(lower: double, upper: double, near: double) -> double:
    """Like `roundest`, but the threshold also separates the two values once they have been rounded to float32.

    If they are short decimals, a new row may hold the threshold itself, so that must keep its side too.
    """
    if isinf(lower) or isinf(upper) or as_float32(lower) == as_float32(upper):
        return roundest(lower, upper, near)
    first = -whole_digits(max(fabs(lower), fabs(upper)))
    data_places = first
    while data_places <= first + FLOAT32_DIGITS and not (
        has_places(lower, data_places) and has_places(upper, data_places)
    ):
        data_places += 1
    short: bint = data_places <= first + FLOAT32_DIGITS
    lowest = max(lower, as_float32(lower))
    for places in range(first, data_places + 1 if short else first + 16):
        scaled = shifted(near, places)
        digits = rint(scaled)
        for step in range(2):
            cut = from_digits(digits + (step if scaled > digits else -step), places)
            separates: bint = lowest <= cut and as_float32(cut) < as_float32(upper)
            if separates and not (short and as_float32(cut) > cut):
                return cut
    # No row can hold a number that lies halfway between two of the column's decimals.
    cut = from_digits(10 * floor(shifted(lower / 2 + upper / 2, data_places)) + 5, data_places + 1)
    return cut if short and lowest <= cut and as_float32(cut) < as_float32(upper) else lowest


@cython.cfunc
@cython.nogil
def month_start(month: double) -> double:
    """The first day of a month. Both are counted from January 1970."""
    # In a year that starts in March, the leap day comes last, and every five months have 153 days.
    since_march = month - 2 + 12 * 1970
    year = floor(since_march / 12)
    leap_days = floor(year / 4) - floor(year / 100) + floor(year / 400)
    return 365 * year + leap_days + floor((153 * (since_march - 12 * year) + 2) / 5) - DAYS_TO_1970


@cython.cfunc
@cython.nogil
def round_moment(lower: double, upper: double, near: double, day: double) -> double:
    """The roundest moment above `lower` and up to `upper`, in units of which `day` make a day.

    It is the start of the longest period that starts there. Of several, it is the closest to `near`.
    """
    for period in range(3):
        months: double = 12 if period == 0 else 3 if period == 1 else 1
        closest: double = INFINITY
        for step in range(-1, 3):
            cut = day * month_start((floor(near / day / DAYS_PER_MONTH / months) + step) * months)
            if lower < cut <= upper and fabs(cut - near) < fabs(closest - near):
                closest = cut
        if not isinf(closest):
            return closest
    for period in range(6 if day > 1 else 1):
        length = day / PERIODS_PER_DAY[period]
        for step in range(2):
            cut = (rint(near / length) + (step if near / length > rint(near / length) else -step)) * length
            if lower < cut <= upper:
                return cut
        if lower < floor(upper / length) * length:
            return floor(upper / length) * length
    return upper


@cython.ccall
@cython.nogil
def round_threshold(lower: double, upper: double, near: double, day: double) -> double:
    """A round threshold between two values. For numbers `day` is 0 and the test is `<=`, and for moments it is `<`."""
    return round_moment(lower, upper, near, day) if day else round_number(lower, upper, near)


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
    `rounded`, a threshold is what `round_threshold` gives, instead of the midpoint.
    """
    values: Values = table.values
    columns: ColumnSearches = table.columns
    distinct: Doubles2D = table.distinct
    candidates: Splits2D = found.records
    candidate_levels: Ints2D = found.levels
    shape = nodes.shape[0], ranking.shape[1]
    splits_array, listed_array = np.empty(shape, SPLIT), np.empty(found.levels.shape)
    splits: Split[:, ::1] = splits_array
    listed: double[:, ::1] = listed_array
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
                        listed[n_levels, 0], listed[n_levels, 1] = candidate_levels[j, 0], candidate_levels[j, 1]
                        n_levels += 1
                    split.last = n_levels
                elif split.kind == AT_MOST:
                    if columns[column].method == SORTED:
                        lower, upper = values[first, column], values[last, column]
                    else:
                        lower, upper = distinct[column, first], distinct[column, last]
                    # Adding 0.0 turns -0.0 into 0.0, so that it does not matter which row a zero came from.
                    split.threshold, uppers[i, rank] = lower + 0.0, upper + 0.0
        # The arithmetic has a loop of its own, so that the cache misses of the loop above can overlap.
        for i in range(nodes.shape[0]):
            for rank in range(splits.shape[1]):
                split = cython.address(splits[i, rank])
                if split.kind == AT_MOST:
                    lower, upper, day = split.threshold, uppers[i, rank], columns[split.column].day
                    split.threshold = midpoint(lower, upper, strict, day != 0)
                    if rounded:
                        split.threshold = round_threshold(lower, upper, split.threshold, day)
                    split.kind = BELOW if strict or (rounded and day != 0) else AT_MOST
    return splits_array, listed_array[:n_levels].copy()
