"""Find the best split of each coded column at each node, from a histogram.

A bin holds the weight of each class, or for regression the weight and the sum of the residuals. For rates it also
holds the exposure. The histogram begins with three special bins, and then has one for each code. Only the bins that a
node fills are read and zeroed again, so a small node costs little even in a column with very many levels.
"""

import cython
import numpy as np
from cython import bint, double, uchar
from cython.cimports.libc.math import INFINITY, floor, rint, sqrt
from cython.cimports.libc.stdlib import qsort
from cython.cimports.penjing.kernels.records import (
    AGREEMENT,
    AT_MOST,
    EACH_LEVEL,
    ENTROPY,
    FEW_VALUES,
    GINI,
    GROUPS,
    MULTIWAY,
    NO_BRANCH,
    ONE_LEVEL,
    ONE_VS_REST,
    ORDERED,
    POISSON,
    PRESENCE,
    SORTED,
    SQUARED_ERROR,
    UP_TO_LEVEL,
    BestSplit,
    ColumnSearches,
    Doubles,
    Doubles2D,
    Doubles3D,
    Index,
    Indices,
    Indices2D,
    Ints,
    Ints2D,
    Order,
    SearchParams,
    Split,
    UInts,
    fill_binary_split,
    first_entry,
    intrinsic_value,
    keeps_order,
    min_branch_weight,
    no_split,
    order_at,
    poisson_purity,
    tolerance,
    x_log_x,
)

from penjing.kernels import CandidateTable, Histograms, SearchNodes, SearchTable
from penjing.threads import Block

KNOWN = cython.declare(cython.const[Index], 0)  # The total of the codes' bins.
LEFT = cython.declare(cython.const[Index], 1)  # The left side of the split that is being tried.
MISSING = cython.declare(cython.const[Index], 2)  # An entry's bin is this plus the entry.
FIRST_LEVEL = cython.declare(cython.const[Index], 3)

# If more levels than this have no rows at a node, they share one branch. An ID column would otherwise give every
# split a vast number of empty leaves.
MAX_EMPTY_BRANCHES = cython.declare(cython.const[Index], 100)

SideScore = cython.struct(weight=double, purity=double)
# The search of one column at one node. `n_present` bins have slots, and `present` lists them in order. `learning` says
# that missing values are tried in each branch. `before` is the node's purity, and each branch needs `min_weight`.
HistogramSearch = cython.struct(
    criterion=cython.int, n_present=Index, learning=bint, before=double, min_weight=double, tie=double, order=Order
)


@cython.cfunc
@cython.inline
@cython.nogil
def score_side(
    criterion: cython.int,
    histogram: double[:, ::1],
    altered_priors: Doubles,
    bin_index: Index,
    minus_left: double,
    plus_missing: double,
) -> SideScore:
    """The weight and purity of a bin, minus the LEFT bin and plus the MISSING bin where those factors are 1, not 0.

    Under AGREEMENT the purity is the weight of the larger class.
    """
    weight: double = 0
    if criterion >= SQUARED_ERROR:
        weight = histogram[bin_index, 0] - minus_left * histogram[LEFT, 0] + plus_missing * histogram[MISSING, 0]
        total = histogram[bin_index, 1] - minus_left * histogram[LEFT, 1] + plus_missing * histogram[MISSING, 1]
        if criterion >= POISSON:
            size = histogram[bin_index, 2] - minus_left * histogram[LEFT, 2] + plus_missing * histogram[MISSING, 2]
            return SideScore(weight, poisson_purity(criterion, total, size, histogram[bin_index, 1]))
        return SideScore(weight, total * total / weight if weight > 1e-15 * histogram[bin_index, 0] else 0)
    effective_weight: double = 0
    terms: double = 0
    for k in range(histogram.shape[1]):
        held: double = max(
            histogram[bin_index, k] - minus_left * histogram[LEFT, k] + plus_missing * histogram[MISSING, k], 0.0
        )
        weight += held
        held *= altered_priors[k]
        effective_weight += held
        if criterion == GINI:
            terms += held * held
        elif criterion == ENTROPY:
            terms += x_log_x(held)
        else:
            terms = max(terms, held)
    if criterion == GINI:
        return SideScore(weight, terms / effective_weight if effective_weight > 0 else 0)
    return SideScore(weight, terms - x_log_x(effective_weight) if criterion == ENTROPY else terms)


@cython.cfunc
@cython.inline
@cython.nogil
def add_to_left(histogram: double[:, ::1], keep: double, times: double, bin_index: Index) -> cython.void:
    """Set the LEFT bin to `keep` times itself plus `times` another bin. A `keep` of 0 starts it afresh."""
    for k in range(histogram.shape[1]):
        histogram[LEFT, k] = keep * histogram[LEFT, k] + times * histogram[bin_index, k]


@cython.cfunc
@cython.nogil
def is_in_order(search: HistogramSearch, histogram: double[:, ::1], missing: cython.int) -> bint:
    """Whether the LEFT bin and the other known slots keep a monotone constraint, with missing values on one side."""
    left = cython.declare(double[3])
    right = cython.declare(double[3])
    for k in range(histogram.shape[1]):
        left[k] = histogram[LEFT, k] + (search.learning and not missing) * histogram[MISSING, k]
        right[k] = histogram[KNOWN, k] - histogram[LEFT, k] + missing * histogram[MISSING, k]
    if search.criterion >= SQUARED_ERROR:
        centre = search.order.centre
        size: Index = 2 if search.criterion >= POISSON else 0
        return keeps_order(search.order, centre + left[1] / left[size], centre + right[1] / right[size])
    return keeps_order(search.order, left[1] / (left[0] + left[1]), right[1] / (right[0] + right[1]))


@cython.cfunc
@cython.inline
@cython.nogil
def try_split(
    search: HistogramSearch,
    histogram: double[:, ::1],
    altered_priors: Doubles,
    choice: Index,
    best: cython.pointer[BestSplit],
) -> cython.void:
    """Try the LEFT bin against the other known slots. When learning, try the missing values on each side in turn."""
    for missing in range(1 + search.learning):
        left = score_side(search.criterion, histogram, altered_priors, LEFT, 0, search.learning and not missing)
        right = score_side(search.criterion, histogram, altered_priors, KNOWN, 1, missing)
        gain = left.purity + right.purity - search.before
        is_better: bint = gain > best.gain + search.tie and min(left.weight, right.weight) >= search.min_weight
        if is_better and (not search.order.direction or is_in_order(search, histogram, missing)):
            best[0] = BestSplit(gain, choice, missing if search.learning else NO_BRANCH, left.weight, right.weight)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def compare_pairs(a: cython.p_const_void, b: cython.p_const_void) -> cython.int:
    """Order two (key, bin) pairs for qsort."""
    first, second = cython.cast(cython.p_double, a), cython.cast(cython.p_double, b)
    at: Index = first[0] == second[0]
    return (first[at] > second[at]) - (first[at] < second[at])


@cython.cfunc
@cython.nogil
def key_by_mean(
    search: HistogramSearch,
    histogram: double[:, ::1],
    present: cython.int[::1],
    deviation: double,
    pairs: double[:, ::1],
) -> cython.void:
    """Give each level its mean target, its rate, or its share of the first of two classes, as a sort key.

    The best subset is then a prefix of the sorted levels. `deviation` is the node's standard deviation or rate, and
    dividing by it means that rounding the keys does not depend on the target's units.
    """
    for j in range(search.n_present):
        bin_index = present[j]
        if search.criterion == SQUARED_ERROR:
            pairs[j, 0] = histogram[bin_index, 1] / histogram[bin_index, 0] / deviation
        elif search.criterion >= POISSON:
            pairs[j, 0] = histogram[bin_index, 1] / histogram[bin_index, 2] / deviation
        else:
            pairs[j, 0] = histogram[bin_index, 0] / (histogram[bin_index, 0] + histogram[bin_index, 1])


@cython.cfunc
@cython.nogil
def key_by_component(
    search: HistogramSearch,
    histogram: double[:, ::1],
    altered_priors: Doubles,
    present: cython.int[::1],
    pairs: double[:, ::1],
) -> cython.void:
    """Give each level its position along the first principal component of the class shares, as a sort key.

    With three or more classes no order is sure to contain the best subset, so this is a heuristic. The component is
    found by power iteration, and is kept in the LEFT bin meanwhile.
    """
    known = score_side(GINI, histogram, altered_priors, KNOWN, 0, 0).weight
    heaviest: Index = 0
    for j in range(search.n_present):
        pairs[j, 1] = score_side(GINI, histogram, altered_priors, present[j], 0, 0).weight
    for k in range(histogram.shape[1]):
        heaviest = k if histogram[KNOWN, k] > histogram[KNOWN, heaviest] * (1 + tolerance()) else heaviest
    for k in range(histogram.shape[1]):
        # The starting vector is uneven, so that no symmetry makes it orthogonal to the component.
        histogram[LEFT, k] = (k == heaviest) + 0.1 / (k + 1)
    for _ in range(20):
        centre: double = 0
        for k in range(histogram.shape[1]):
            centre += histogram[LEFT, k] * histogram[KNOWN, k] / known
        for j in range(search.n_present):
            along: double = 0
            for k in range(histogram.shape[1]):
                along += histogram[LEFT, k] * histogram[present[j], k]
            pairs[j, 0] = along / pairs[j, 1] - centre
        for j in range(search.n_present):
            add_to_left(histogram, j > 0, pairs[j, 0] / known, present[j])
        length: double = 0
        for k in range(histogram.shape[1]):
            length += histogram[LEFT, k] * histogram[LEFT, k]
        if length < tolerance() * tolerance():
            break
        add_to_left(histogram, 1 / sqrt(length), 0, KNOWN)


@cython.cfunc
@cython.nogil
def search_subsets(
    search: HistogramSearch,
    all_subsets_up_to: Index,
    histogram: double[:, ::1],
    altered_priors: Doubles,
    present: cython.int[::1],
    deviation: double,
    pairs: double[:, ::1],
    branch: uchar[::1],
    best: cython.pointer[BestSplit],
) -> cython.void:
    """Find the best two groups of levels, and write each present level's branch."""
    many_classes: bint = search.criterion < SQUARED_ERROR and histogram.shape[1] > 2
    if many_classes and search.n_present <= all_subsets_up_to:
        # Try every subset in Gray code order, where each step moves just one level. The last level always stays on the
        # right, so no partition is tried twice. `best.choice` has a bit set for each level on the left.
        for step in range(1, 1 << (search.n_present - 1)):
            moved: Index = 0
            while not step >> moved & 1:
                moved += 1
            members = step ^ step >> 1
            add_to_left(histogram, step > 1, 1 if members >> moved & 1 else -1, present[moved])
            try_split(search, histogram, altered_priors, members, best)
        for j in range(search.n_present):
            branch[present[j]] = not best.choice >> j & 1
        return
    if many_classes:
        key_by_component(search, histogram, altered_priors, present, pairs)
    else:
        key_by_mean(search, histogram, present, deviation, pairs)
    for j in range(search.n_present):
        # The keys are rounded, so that levels whose keys differ only by rounding error keep their order.
        pairs[j, 0], pairs[j, 1] = rint(pairs[j, 0] / tolerance()), present[j]
    qsort(cython.address(pairs[0, 0]), search.n_present, 16, compare_pairs)
    for j in range(search.n_present - 1):
        add_to_left(histogram, j > 0, 1, cython.cast(Index, pairs[j, 1]))
        try_split(search, histogram, altered_priors, j + 1, best)
    for j in range(search.n_present):
        branch[cython.cast(Index, pairs[j, 1])] = j >= best.choice


@cython.cfunc
@cython.nogil
def search_majorities(
    search: HistogramSearch,
    min_disagreement: double,
    histogram: double[:, ::1],
    present: cython.int[::1],
    branch: uchar[::1],
    best: cython.pointer[BestSplit],
) -> cython.void:
    """For a surrogate, send each level the way that most of its weight went. A tie follows the node's majority."""
    agreeing: double = 0
    for j in range(search.n_present):
        bin_index = present[j]
        agreeing += max(histogram[bin_index, 0], histogram[bin_index, 1])
        lead = histogram[bin_index, 0] - histogram[bin_index, 1]
        if -search.tie <= lead <= search.tie:
            lead = histogram[KNOWN, 0] - histogram[KNOWN, 1]
        branch[bin_index] = lead <= search.tie
    if (
        agreeing >= search.min_weight
        and histogram[KNOWN, 0] + histogram[KNOWN, 1] - agreeing >= min_disagreement - search.tie
    ):
        best.gain, best.choice = agreeing, 1


@cython.cfunc
@cython.nogil
def search_multiway(
    search: HistogramSearch,
    two_branches_suffice: bint,
    histogram: double[:, ::1],
    altered_priors: Doubles,
    present: cython.int[::1],
    best: cython.pointer[BestSplit],
) -> cython.void:
    """Score the split with one branch per level. When learning, try the missing values in each branch in turn."""
    after: double = 0
    n_heavy: Index = 0
    for j in range(search.n_present):
        level = score_side(search.criterion, histogram, altered_priors, present[j], 0, 0)
        after += level.purity
        n_heavy += level.weight >= search.min_weight
    for j in range(search.n_present if search.learning else 1):
        level = score_side(search.criterion, histogram, altered_priors, present[j], 0, 0)
        joined = score_side(search.criterion, histogram, altered_priors, present[j], 0, search.learning)
        gain = after - level.purity + joined.purity - search.before
        enough: Index = n_heavy - (level.weight >= search.min_weight) + (joined.weight >= search.min_weight)
        if gain > best.gain + search.tie and enough >= (2 if two_branches_suffice else search.n_present):
            best[0] = BestSplit(gain, 1, j if search.learning else NO_BRANCH, 0, 0)


@cython.cfunc
@cython.inline
@cython.nogil
def list_present(
    entries: UInts,
    at: Index,
    size: Index,
    n_codes: Index,
    seen: uchar[::1],
    pairs: double[:, ::1],
    present: cython.int[::1],
) -> Index:
    """List in order the bins that are marked as `seen`, clear their marks, and return how many there are."""
    count: Index = 0
    if n_codes <= 64 * size:
        for bin_index in range(FIRST_LEVEL, FIRST_LEVEL + n_codes):
            present[count] = bin_index
            count += seen[bin_index]
            seen[bin_index] = 0
        return count
    # The node has far fewer slots than there are bins, so it is faster to collect its own bins and sort them.
    for i in range(at, at + size):
        bin_index = MISSING + entries[i]
        if bin_index != MISSING and seen[bin_index]:
            seen[bin_index] = 0
            pairs[count, 0] = pairs[count, 1] = bin_index
            count += 1
    qsort(cython.address(pairs[0, 0]), count, 16, compare_pairs)
    for j in range(count):
        present[j] = cython.cast(cython.int, pairs[j, 0])
    return count


def best_histogram_splits(
    params: SearchParams,
    table: SearchTable,
    nodes: SearchNodes,
    block: Block,
    found: CandidateTable,
    level_starts: Indices,
    counted: Histograms | None = None,
) -> None:
    """Write the candidate of each coded column at each node of a block.

    From `level_starts[node]` on, `found.levels` must have room for every category's levels, or for as many as the node
    has slots if that is fewer. Each candidate thus has a fixed place there, whichever thread writes it.

    The histograms are built from the nodes' entries, unless they have been `counted` already.
    """
    columns: ColumnSearches = table.columns
    altered_priors: Doubles = table.altered_priors
    entries: UInts = nodes.entries
    sums: Doubles2D = nodes.sums
    ties: Doubles = nodes.ties
    bounds: Doubles2D = nodes.bounds
    weights: Doubles = nodes.slots.weights
    labels: Ints = nodes.slots.labels
    residuals: Doubles = nodes.slots.residuals
    exposures: Doubles = nodes.slots.exposures
    spans: Indices2D = nodes.slots.spans
    candidates: Split[:, ::1] = found.records
    levels: cython.int[:, ::1] = found.levels
    first_node: Index = block.first_node
    last_node: Index = block.last_node
    first_column: Index = block.first_column
    last_column: Index = block.last_column
    regression: bint = params.criterion >= SQUARED_ERROR
    rates: bint = params.criterion >= POISSON
    is_counted: bint = counted is not None
    bin_starts: Indices = counted.layout.starts if is_counted else None
    bin_sums: Doubles3D = counted.sums if is_counted else None
    bin_counts: Ints2D = counted.counts if is_counted else None

    n_bins: Index = FIRST_LEVEL
    for column in range(first_column, last_column):
        n_bins = max(n_bins, FIRST_LEVEL + columns[column].n_codes)
    histogram: double[:, ::1] = np.zeros((n_bins, 2 + rates if regression else sums.shape[1]))
    seen: uchar[::1] = np.zeros(n_bins, np.uint8)  # Whether a slot fell in the bin.
    branch: uchar[::1] = np.zeros(n_bins, np.uint8)  # The bin's side in the best grouping.
    present: cython.int[::1] = np.empty(n_bins, np.int32)
    pairs: double[:, ::1] = np.empty((n_bins, 2))  # For sorting: (key, bin).

    with cython.nogil:
        for node in range(first_node, last_node):
            start, stop = spans[node, 0], spans[node, 1]
            weight: double = 0
            effective_weight: double = 0
            for k in range(1 if regression else sums.shape[1]):
                weight += sums[node, k]
                effective_weight += sums[node, k] * altered_priors[k]

            # The columns before the block are passed over only to find where its levels go.
            next_level: Index = level_starts[node]
            for column in range(last_column):
                method, n_codes = columns[column].method, columns[column].n_codes
                first_level = next_level
                next_level += 0 if method == FEW_VALUES else min(n_codes, stop - start)
                if method == SORTED or column < first_column:
                    continue

                # Build the histogram.
                at = first_entry(spans, node, column, columns.shape[0]) - start
                seen[MISSING] = 0
                if is_counted:
                    for entry in range(n_codes + 1):
                        seen[MISSING + entry] = bin_counts[node, bin_starts[column] + entry] > 0
                        for k in range(histogram.shape[1]):
                            histogram[MISSING + entry, k] = bin_sums[node, bin_starts[column] + entry, k]
                elif regression:
                    for slot in range(start, stop):
                        bin_index = MISSING + entries[at + slot]
                        histogram[bin_index, 0] += weights[slot]
                        histogram[bin_index, 1] += residuals[slot]
                        seen[bin_index] = 1
                    for slot in range(start, stop if rates else start):
                        histogram[MISSING + entries[at + slot], 2] += exposures[slot]
                else:
                    for slot in range(start, stop):
                        bin_index = MISSING + entries[at + slot]
                        histogram[bin_index, labels[slot]] += weights[slot]
                        seen[bin_index] = 1
                n_entries = n_codes if is_counted else stop - start  # With as many as there are codes, none is read.
                n_present = list_present(entries, at + start, n_entries, n_codes, seen, pairs, present)
                search = HistogramSearch(
                    params.criterion,
                    n_present,
                    params.learn_missing and seen[MISSING],
                    0,
                    0,
                    ties[node] * effective_weight,
                    order_at(params.criterion, columns[column].direction, sums, bounds, node),
                )
                split = cython.address(candidates[node, column])
                split[0] = no_split(column)

                if n_present + search.learning >= 2:
                    for j in range(n_present):
                        for k in range(histogram.shape[1]):
                            histogram[KNOWN, k] += histogram[present[j], k]
                    whole = score_side(params.criterion, histogram, altered_priors, KNOWN, 0, search.learning)
                    search.before = 0 if params.criterion == AGREEMENT else whole.purity
                    search.min_weight = min_branch_weight(
                        cython.address(params), params.min_samples_leaf, whole.weight, weight
                    )
                    best = BestSplit(-INFINITY, 0, NO_BRANCH, 0, 0)
                    best_pointer = cython.address(best)

                    if n_present == 1:
                        pass  # Only the split on presence, below, is possible.
                    elif method == FEW_VALUES or method == ORDERED:
                        for j in range(n_present - 1):
                            add_to_left(histogram, j > 0, 1, present[j])
                            try_split(search, histogram, altered_priors, j + 1, best_pointer)
                    elif params.criterion == AGREEMENT:
                        search_majorities(search, params.min_disagreement, histogram, present, branch, best_pointer)
                    elif method == ONE_VS_REST:
                        # With two levels, both give the same split.
                        for j in range(n_present if n_present > 2 else 1):
                            add_to_left(histogram, 0, 1, present[j])
                            try_split(search, histogram, altered_priors, j + 1, best_pointer)
                    elif method == MULTIWAY:
                        search_multiway(
                            search, params.two_branches_suffice, histogram, altered_priors, present, best_pointer
                        )
                    else:
                        deviation = sqrt(sums[node, 2] / weight) if regression else 1
                        if rates:
                            deviation = sums[node, 1] / sums[node, 3] or 1
                        search_subsets(
                            search,
                            params.all_subsets_up_to,
                            histogram,
                            altered_priors,
                            present,
                            deviation,
                            pairs,
                            branch,
                            best_pointer,
                        )

                    # Try all the known values against the missing ones.
                    by_presence: bint = False
                    if search.learning:
                        left = score_side(params.criterion, histogram, altered_priors, KNOWN, 0, 0)
                        right = score_side(params.criterion, histogram, altered_priors, MISSING, 0, 0)
                        gain = left.purity + right.purity - search.before
                        by_presence = (
                            gain > best.gain + search.tie and min(left.weight, right.weight) >= search.min_weight
                        )
                        if by_presence:
                            best = BestSplit(gain, 1, 1, left.weight, right.weight)

                    if best.choice:
                        fill_binary_split(split, cython.address(params), best, weight, effective_weight)
                        if by_presence:
                            split.kind = PRESENCE
                        elif method == FEW_VALUES or method == ORDERED:
                            fill_cut(split, method, params.criterion, best.choice, histogram, present)
                        elif method == ONE_VS_REST and params.criterion != AGREEMENT:
                            split.kind, split.threshold = ONE_LEVEL, present[best.choice - 1] - FIRST_LEVEL
                        else:
                            split.first = first_level
                            if method == MULTIWAY:
                                fill_multiway(
                                    split, params, search, n_codes, weight, histogram, altered_priors, present, levels
                                )
                            else:
                                fill_groups(split, search, histogram, present, branch, levels)

                # Zero the bins that were used.
                for k in range(histogram.shape[1]):
                    histogram[KNOWN, k] = histogram[LEFT, k] = histogram[MISSING, k] = 0
                    for j in range(n_present):
                        histogram[present[j], k] = 0


@cython.cfunc
@cython.inline
@cython.nogil
def fill_cut(
    split: cython.pointer[Split],
    method: cython.int,
    criterion: cython.int,
    choice: Index,
    histogram: double[:, ::1],
    present: cython.int[::1],
) -> cython.void:
    """Record a cut after the first `choice` present codes."""
    lower, upper = present[choice - 1] - FIRST_LEVEL, present[choice] - FIRST_LEVEL
    if method == ORDERED:
        # Levels that are absent from the node go to the nearer side.
        split.kind, split.threshold = UP_TO_LEVEL, floor((lower + upper) / 2.0)
    else:
        split.kind, split.first, split.last = AT_MOST, lower, upper
    if criterion == AGREEMENT:
        lead: double = 0
        for j in range(choice):
            lead += histogram[present[j], 1] - histogram[present[j], 0]
        split.flipped = lead > 0


@cython.cfunc
@cython.nogil
def fill_groups(
    split: cython.pointer[Split],
    search: HistogramSearch,
    histogram: double[:, ::1],
    present: cython.int[::1],
    branch: uchar[::1],
    levels: cython.int[:, ::1],
) -> cython.void:
    """Record two groups of levels. A surrogate gives no side to a level whose rows all lack the split's column."""
    split.kind, split.last = GROUPS, split.first
    for j in range(search.n_present):
        bin_index = present[j]
        if search.criterion != AGREEMENT or histogram[bin_index, 0] + histogram[bin_index, 1] > 0:
            levels[split.last, 0], levels[split.last, 1] = bin_index - FIRST_LEVEL, branch[bin_index]
            split.last += 1


@cython.cfunc
@cython.nogil
def fill_multiway(
    split: cython.pointer[Split],
    params: SearchParams,
    search: HistogramSearch,
    n_codes: Index,
    weight: double,
    histogram: double[:, ::1],
    altered_priors: Doubles,
    present: cython.int[::1],
    levels: cython.int[:, ::1],
) -> cython.void:
    """Record a split with one branch per level. `split.missing` arrives as a position in `present`."""
    if params.gain_ratio:
        terms: double = 0
        placed: double = 0
        for j in range(search.n_present):
            held = score_side(search.criterion, histogram, altered_priors, present[j], 0, j == split.missing).weight
            terms += x_log_x(held)
            placed += held
        split.intrinsic_value = intrinsic_value(cython.address(params), terms, placed, weight)
    if n_codes - search.n_present <= MAX_EMPTY_BRANCHES:
        split.kind, split.branches, split.last = EACH_LEVEL, n_codes, split.first
        if search.learning:
            split.missing = present[split.missing] - FIRST_LEVEL
        return
    split.kind, split.branches, split.rest = GROUPS, search.n_present + 1, search.n_present
    split.last = split.first + search.n_present
    for j in range(search.n_present):
        levels[split.first + j, 0], levels[split.first + j, 1] = present[j] - FIRST_LEVEL, j
