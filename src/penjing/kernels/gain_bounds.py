"""From a sorted column's histogram, find the gain at each edge, and a bound on the gain of any cut inside each bin.

A cut inside a bin sends left some part of the bin's sums. Each gain is convex in the sums on the left, so over a box
that holds every possible part, it is greatest at a corner.

A `bound_` function reads `left`, whose row i has the sums to the left of the i-th bin that has slots. Its row `n` has
those of all `n` such bins, and the next row has the total that the gain is measured on. The function writes the gain at
edges 0 to `n`, and the bound inside bins 0 to `n - 1`. Both are multiplied by the node's effective weight.
"""

import cython
import numpy as np
from cython import bint, double
from cython.cimports.libc.math import INFINITY, fabs
from cython.cimports.penjing.kernels.records import (
    AGREEMENT,
    ENTROPY,
    GINI,
    POISSON,
    SORTED,
    SQUARED_ERROR,
    ColumnSearches,
    Doubles,
    Doubles3D,
    Flags,
    Index,
    Indices,
    Ints2D,
    SearchParams,
    entropy_term,
    min_branch_weight,
    poisson_purity,
    x_log_x,
)

from penjing.kernels import Histograms, SearchTable
from penjing.threads import Block

# Subtraction is too imprecise to score an edge that has less than this share of the weight on one side.
LIGHTEST_SIDE = cython.declare(double, 1e-7)


@cython.cfunc
@cython.inline
@cython.nogil
def square(x: double) -> double:
    """A number times itself."""
    return x * x


@cython.cfunc
@cython.inline
@cython.nogil
def balance(left: double, total: double) -> double:
    """The factor that turns the square of a side's residual into the decrease in squared error. It is 0 at the ends."""
    return total / (left * (total - left)) if 0 < left < total else 0


@cython.cfunc
@cython.inline
@cython.nogil
def bound_squared_error(left: double[:, ::1], n: Index, edges: double[::1], insides: double[::1]) -> cython.void:
    """The residual rises by at most the bin's positive residuals, and falls by at most its negative ones."""
    total = left[n + 1, 0]
    mean = left[n + 1, 1] / total
    factor = balance(left[0, 0], total)
    edges[0] = square(left[0, 1] - mean * left[0, 0]) * factor
    for i in range(n):
        next_factor = balance(left[i + 1, 0], total)
        edges[i + 1] = square(left[i + 1, 1] - mean * left[i + 1, 0]) * next_factor
        middle, spread = (left[i, 1] + left[i + 1, 1]) / 2, (left[i + 1, 2] - left[i, 2]) / 2
        at_start = square(fabs(middle - mean * left[i, 0]) + spread) * factor
        at_end = square(fabs(middle - mean * left[i + 1, 0]) + spread) * next_factor
        insides[i] = max(at_start, at_end) if factor > 0 and next_factor > 0 else INFINITY
        factor = next_factor


@cython.cfunc
@cython.inline
@cython.nogil
def bound_gini(left: double[:, ::1], n: Index, edges: double[::1], insides: double[::1]) -> cython.void:
    """The gain is a sum over the classes, each against the rest. Either the class comes first in a bin, or last."""
    n_classes: Index = left.shape[1]
    # The terms of two classes are equal.
    n_terms: Index = 1 if n_classes == 2 else n_classes
    times: double = 2 if n_classes == 2 else 1
    total: double = 0
    before: double = 0
    for k in range(n_classes):
        total += left[n + 1, k]
        before += left[0, k]
    inverse = 1 / total
    factor = balance(before, total)
    edges[0] = 0
    for k in range(n_terms):
        edges[0] += times * square(left[0, k] - left[n + 1, k] * inverse * before) * factor
    for i in range(n):
        after: double = 0
        for k in range(n_classes):
            after += left[i + 1, k]
        next_factor = balance(after, total)
        edge: double = 0
        inside: double = 0
        for k in range(n_terms):
            share, own = left[n + 1, k] * inverse, left[i + 1, k] - left[i, k]
            at_start = square(left[i, k] - share * before) * factor
            at_end = square(left[i + 1, k] - share * after) * next_factor
            first = square(left[i + 1, k] - share * (before + own)) * balance(before + own, total)
            last = square(left[i, k] - share * (after - own)) * balance(after - own, total)
            edge += at_end
            inside += max(max(at_start, at_end), max(first, last))
        edges[i + 1], insides[i] = times * edge, times * inside
        before, factor = after, next_factor


@cython.cfunc
@cython.inline
@cython.nogil
def both_sides(of_counts: cython.p_const_double, left: double, total: double) -> double:
    """The sum of x log x over the two sides of a total."""
    return entropy_term(of_counts, left) + entropy_term(of_counts, total - left)


@cython.cfunc
@cython.inline
@cython.nogil
def sag(x: double, size: double) -> double:
    """The most that x log x lies below its chord, from x to x + size. The factors are 1 / (e ln 2) and 1 / (8 ln 2)."""
    return 0.531 * size if x <= size / 2 else 0.181 * size * size / x


@cython.cfunc
@cython.inline
@cython.nogil
def bound_entropy(
    left: double[:, ::1],
    n: Index,
    of_counts: cython.p_const_double,
    terms: double[::1],
    edges: double[::1],
    insides: double[::1],
) -> cython.void:
    """The gain is a convex term for each class, less the same term for the whole weight.

    Each class's term lies below its chord. The whole weight's lies below its chord too, but by no more than its `sag`.
    Between chords the gain is linear, and is greatest when just the classes that raise it have gone left.
    """
    n_classes: Index = left.shape[1]
    total: double = 0
    before: double = 0
    base: double = 0
    edges[0] = 0
    for k in range(n_classes):
        total += left[n + 1, k]
        before += left[0, k]
        base -= x_log_x(left[n + 1, k])
        terms[k] = both_sides(of_counts, left[0, k], left[n + 1, k])
        edges[0] += terms[k]
    base += x_log_x(total)
    whole = both_sides(of_counts, before, total)
    edges[0] += base - whole
    for i in range(n):
        after: double = 0
        for k in range(n_classes):
            after += left[i + 1, k]
        next_whole, size = both_sides(of_counts, after, total), after - before
        slope = (next_whole - whole) / size if size > 0 else 0
        edge: double = base - next_whole
        rise: double = 0
        for k in range(n_classes):
            if left[i + 1, k] > left[i, k]:
                term = both_sides(of_counts, left[i + 1, k], left[n + 1, k])
                rise += max(term - terms[k] - slope * (left[i + 1, k] - left[i, k]), 0.0)
                terms[k] = term
            edge += terms[k]
        edges[i + 1], insides[i] = edge, edges[i] + rise + sag(before, size) + sag(total - after, size)
        before, whole = after, next_whole


@cython.cfunc
@cython.inline
@cython.nogil
def poisson_gain(events: double, exposure: double, all_events: double, all_exposure: double) -> double:
    """The purity of two sides, of which the left has these events and exposure. Events need some exposure."""
    if (events > 0 and exposure <= 0) or (events < all_events and exposure >= all_exposure):
        return INFINITY
    right = poisson_purity(POISSON, all_events - events, all_exposure - exposure, 0)
    return poisson_purity(POISSON, events, exposure, 0) + right


@cython.cfunc
@cython.inline
@cython.nogil
def bound_poisson(left: double[:, ::1], n: Index, edges: double[::1], insides: double[::1]) -> cython.void:
    """At worst a bin's events all come before its exposure, or all after it."""
    events, exposure = left[n + 1, 1], left[n + 1, 2]
    before = poisson_purity(POISSON, events, exposure, 0)
    for i in range(n + 1):
        edges[i] = poisson_gain(left[i, 1], left[i, 2], events, exposure) - before
    for i in range(n):
        events_first = poisson_gain(left[i + 1, 1], left[i, 2], events, exposure)
        insides[i] = max(events_first, poisson_gain(left[i, 1], left[i + 1, 2], events, exposure)) - before


@cython.cfunc
@cython.inline
@cython.nogil
def bound_agreement(left: double[:, ::1], n: Index, edges: double[::1], insides: double[::1]) -> cython.void:
    """The two classes are the sides of another split. Either may come first in a bin."""
    first, second = left[n + 1, 0], left[n + 1, 1]
    for i in range(n + 1):
        edges[i] = max(second + left[i, 0] - left[i, 1], first + left[i, 1] - left[i, 0])
    for i in range(n):
        insides[i] = max(second + left[i + 1, 0] - left[i, 1], first + left[i + 1, 1] - left[i, 0])


@cython.cfunc
@cython.inline
@cython.nogil
def can_score(criterion: cython.int, left: double[:, ::1], i: Index, n: Index) -> bint:
    """Whether the gain at an edge can be relied on. For rates, both sides need some events and exposure."""
    for k in range(1, 3 if criterion >= POISSON else 1):
        if min(left[i, k], left[n + 1, k] - left[i, k]) <= LIGHTEST_SIDE * left[n + 1, k]:
            return False
    return True


def bound_gains(
    params: SearchParams,
    table: SearchTable,
    histograms: Histograms,
    block: Block,
    reached: double[:, ::1],
    bounds: double[:, ::1],
) -> None:
    """Write the best gain that each sorted column of a block reaches at an edge, and a bound for each of its bins.

    A bin's bound covers its two edges too. Both arrays must be filled with -inf, which is kept where no cut is allowed.
    """
    columns: ColumnSearches = table.columns
    altered_priors: Doubles = table.altered_priors
    entropy_terms: Doubles = table.entropy_terms
    of_counts = cython.address(entropy_terms[0]) if entropy_terms.shape[0] else cython.NULL
    starts: Indices = histograms.layout.starts
    is_mixed: Flags = histograms.layout.is_mixed
    sums: Doubles3D = histograms.sums
    counts: Ints2D = histograms.counts
    first_node: Index = block.first_node
    last_node: Index = block.last_node
    first_column: Index = block.first_column
    last_column: Index = block.last_column
    width: Index = sums.shape[2]
    regression: bint = params.criterion >= SQUARED_ERROR

    room: Index = 2
    for column in range(first_column, last_column):
        room = max(room, 2 + starts[column + 1] - starts[column])
    left: double[:, ::1] = np.empty((room, width))
    factors: Doubles = np.ones(width) if regression else altered_priors
    present: Index[::1] = np.empty(room, np.intp)
    scratch: double[:, ::1] = np.empty((4, max(room, width)))
    # Size limits ignore the altered priors, so the plain weight to the left of each edge is kept too.
    passed, edges, insides, terms = scratch[0], scratch[1], scratch[2], scratch[3]

    with cython.nogil:
        for node in range(first_node, last_node):
            for column in range(first_column, last_column):
                if columns[column].method != SORTED:
                    continue
                missing = starts[column]
                n: Index = 0
                for bin_index in range(missing + 1, starts[column + 1]):
                    present[n] = bin_index
                    n += counts[node, bin_index] > 0
                missing_weight: double = 0
                for k in range(1 if regression else width):
                    missing_weight += sums[node, missing, k]
                learning: bint = params.learn_missing and counts[node, missing] > 0

                for missing_first in range(1 + learning if n else 0):
                    passed[0] = missing_first * missing_weight
                    for k in range(width):
                        left[0, k] = missing_first * sums[node, missing, k] * factors[k]
                    for i in range(n):
                        weight: double = 0
                        for k in range(width):
                            left[i + 1, k] = left[i, k] + sums[node, present[i], k] * factors[k]
                            weight += sums[node, present[i], k]
                        passed[i + 1] = passed[i] + (sums[node, present[i], 0] if regression else weight)
                    missing_last: bint = learning and not missing_first
                    for k in range(width):
                        left[n + 1, k] = left[n, k] + missing_last * sums[node, missing, k] * factors[k]
                    total = passed[n] + missing_last * missing_weight

                    if params.criterion == GINI:
                        bound_gini(left, n, edges, insides)
                    elif params.criterion == ENTROPY:
                        bound_entropy(left, n, of_counts, terms, edges, insides)
                    elif params.criterion == SQUARED_ERROR:
                        bound_squared_error(left, n, edges, insides)
                    elif params.criterion == AGREEMENT:
                        bound_agreement(left, n, edges, insides)
                    else:
                        bound_poisson(left, n, edges, insides)

                    whole = total if learning else total + missing_weight
                    needed = min_branch_weight(cython.address(params), params.min_samples_leaf, total, whole)
                    light = LIGHTEST_SIDE * total
                    best = reached[node, column]
                    for i in range(n):
                        if min(passed[i + 1], total - passed[i]) < needed - light:
                            continue
                        bound = max(edges[i], edges[i + 1])
                        if is_mixed[present[i]]:
                            bound = max(bound, insides[i])
                        lighter = min(passed[i + 1], total - passed[i + 1])
                        # An outer edge is no cut, and one near it is imprecise. NaN comes of classes that cost nothing.
                        if (
                            (i and passed[i] <= light)
                            or (i + 1 < n + missing_last and lighter <= light)
                            or bound != bound
                        ):
                            bound = INFINITY
                        bounds[node, present[i]] = max(bounds[node, present[i]], bound)
                        if (
                            edges[i + 1] > best
                            and lighter > max(needed, light)
                            and can_score(params.criterion, left, i + 1, n)
                        ):
                            best = edges[i + 1]
                    reached[node, column] = best
