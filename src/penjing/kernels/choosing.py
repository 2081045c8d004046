"""Rank a node's candidates, and finish the few that are kept."""

import cython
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
    Columns,
    Doubles,
    Index,
    Indices,
    Levels,
    Spans,
    Split,
    SplitRows,
    Sums,
    Values,
    no_split,
)

# Up to here a power of ten is exact, so dividing a whole number by it gives the float that a decimal is read as.
POWERS_OF_TEN = cython.declare(double[23], [float(10**exponent) for exponent in range(23)])


def rank(scores: Values, ties: Doubles, ranking: Index[:, ::1]) -> None:
    """Per node, the columns with the best scores, padded with -1. A negative score is no candidate.

    A column passes an earlier one only by more than the node's tie.
    """
    places: Index = ranking.shape[1]
    with cython.nogil:
        for node in range(scores.shape[0]):
            filled: Index = 0
            bar: double = -INFINITY
            for column in range(scores.shape[1]):
                score = scores[node, column]
                if score <= bar or not score >= 0:
                    continue
                place: Index = 0
                while place < filled and score <= scores[node, ranking[node, place]] + ties[node]:
                    place += 1
                if place == places:
                    continue
                filled += filled < places
                for later in range(filled - 1, place, -1):
                    ranking[node, later] = ranking[node, later - 1]
                ranking[node, place] = column
                if filled == places:
                    bar = scores[node, ranking[node, places - 1]]
            for place in range(filled, places):
                ranking[node, place] = -1


@cython.cfunc
@cython.inline
@cython.nogil
def shifted(value: double, places: Index) -> double:
    """A number with its decimal point moved to the right."""
    if 0 <= places <= 22:
        return value * POWERS_OF_TEN[places]
    return value * pow(10.0, places // 2) * pow(10.0, places - places // 2)


@cython.cfunc
@cython.nogil
def decimal(digits: double, places: Index) -> double:
    """The float that is read from a whole number's digits, with so many of them after the point."""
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
    return cython.cast(Index, ceil(bits * 0.30103))


@cython.ccall
@cython.nogil
def roundest(lower: double, upper: double, near: double) -> double:
    """From `lower` to just below `upper`, the number that ends soonest; of several, the closest to `near`."""
    if isinf(lower) or isinf(upper):
        return near
    first = -whole_digits(max(fabs(lower), fabs(upper)))
    for places in range(first, first + 16):
        scaled = shifted(near, places)
        digits = rint(scaled)
        closer, farther = decimal(digits, places), decimal(digits + (1 if scaled > digits else -1), places)
        if lower <= closer < upper:
            return closer
        if lower <= farther < upper:
            return farther
    return lower


@cython.cfunc
@cython.nogil
def tidy(value: double, size: double) -> double:
    """Round away the noise of arithmetic on numbers of about this size, keeping 14 or 15 digits."""
    places = 15 - whole_digits(size)
    return decimal(rint(shifted(value, places)), places)


@cython.cfunc
@cython.inline
@cython.nogil
def midpoint(lower: double, upper: double, strict: bint, whole: bint) -> double:
    """A finite threshold that parts two neighbours, under `<` if strict and else under `<=`."""
    if isinf(lower) and isinf(upper):
        return 0
    if isinf(upper):
        return min(lower + max(fabs(lower), 1.0), DBL_MAX) if strict else lower
    if isinf(lower):
        return upper if strict else max(upper - max(fabs(upper), 1.0), -DBL_MAX)
    middle = lower / 2 + upper / 2
    if whole:
        middle = ceil(middle) if strict else floor(middle)
    else:
        rounded = tidy(middle, max(fabs(lower), fabs(upper)))
        if lower < rounded < upper and fabs(rounded - middle) <= upper / 4 - lower / 4:
            return rounded
    if lower < middle < upper:
        return middle
    return upper if strict else lower


def finish(
    found: SplitRows,
    found_levels: Levels,
    nodes: Indices,
    ranking: Spans,
    columns: Columns,
    values: Values,
    distinct: Sums,
    strict: bint,
    rounding: bint,
    uppers: double[:, ::1],
    kept: Split[:, ::1],
    levels: cython.int[:, ::1],
) -> Index:
    """Copy out the ranked candidates of some nodes, with their thresholds and levels. Returns the levels written.

    `uppers` is scratch, of the shape of `kept`.
    """
    written: Index = 0
    with cython.nogil:
        for i in range(nodes.shape[0]):
            for place in range(kept.shape[1]):
                column = ranking[nodes[i], place]
                split = cython.address(kept[i, place])
                split[0] = found[nodes[i], column] if column >= 0 else no_split(0)
                first, last = split.first, split.last
                split.first = split.last = 0
                if split.kind == GROUPS:
                    split.first = written
                    for j in range(first, last):
                        levels[written, 0], levels[written, 1] = found_levels[j, 0], found_levels[j, 1]
                        written += 1
                    split.last = written
                elif split.kind == AT_MOST:
                    if columns[column].search == SORTED:
                        lower, upper = values[first, column], values[last, column]
                    else:
                        lower, upper = distinct[column, first], distinct[column, last]
                    split.threshold, uppers[i, place] = lower, upper
        # Apart from the loop above, so that its reads of the table overlap.
        for i in range(nodes.shape[0]):
            for place in range(kept.shape[1]):
                split = cython.address(kept[i, place])
                if split.kind == AT_MOST:
                    lower, upper, whole = split.threshold, uppers[i, place], columns[split.column].whole
                    split.threshold = midpoint(lower, upper, strict, whole)
                    if rounding and not whole:
                        split.threshold = roundest(lower, upper, split.threshold)
                    split.kind = BELOW if strict else AT_MOST
    return written
