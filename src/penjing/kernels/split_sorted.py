"""Find the best cut of each sorted column at each node.

A `scan_` function writes the gain of every cut in a run of entries: `gains[i]` is for the cut after entry i. Gains are
multiplied by the node's effective weight until the best one is stored. There are several scans only for speed.

A scan knows nothing of missing values. Usually they are left off the run. To learn their branch, the run is scanned
twice: with them at its end, where they go right, and with them at its front, where they go left.
"""

import cython
import numpy as np
from cython import bint, double, longlong, uint
from cython.cimports.libc.math import INFINITY, fabs, log2
from cython.cimports.penjing.kernels.records import (
    AGREEMENT,
    AT_MOST,
    ENTROPY,
    GINI,
    NO_BRANCH,
    POISSON,
    PRESENCE,
    SORTED,
    SQUARED_ERROR,
    BestSplit,
    ColumnSearches,
    Doubles,
    Doubles2D,
    Index,
    Indices2D,
    Ints,
    Order,
    SearchParams,
    Split,
    UInts,
    Values,
    entropy_term,
    fill_binary_split,
    first_entry,
    keeps_order,
    min_branch_weight,
    no_split,
    order_at,
    poisson_purity,
)

from penjing.kernels import CandidateTable, SearchNodes, SearchTable
from penjing.threads import Block

# The `size` entries from `at`, with their total weight and residual. Their node's slots begin at `start`.
Run = cython.struct(at=Index, size=Index, start=Index, weight=double, residual=double)
# Indexed by an entry's `rises` bit, and added to the gain. It rules out a cut between equal values.
NO_RISE_PENALTY = cython.declare(double[2], [-INFINITY, 0])
# A cut after `position` entries, or none if that is 0. `count` is the number of allowed cuts, where they are counted.
Cut = cython.struct(gain=double, position=Index, count=Index)


@cython.cfunc
@cython.inline
@cython.nogil
def scan_residuals(
    entries: UInts, run: Run, weights: Doubles, residuals: Doubles, scale: double, gains: double[::1]
) -> cython.void:
    """The decrease in squared error, times `scale`. For two classes, the decrease in Gini impurity is twice that."""
    # Residuals are centred on the whole node, so a run without its missing values must be centred again.
    mean_residual = run.residual / run.weight
    floor = run.weight * 1e-15  # Subtraction may round the weight of a very light right side to zero.
    scale *= run.weight
    left: double = 0
    total: double = 0
    for i in range(run.size - 1):
        slot = run.start + (entries[run.at + i] >> 1)
        left += weights[slot]
        total += residuals[slot] - mean_residual * weights[slot]
        gains[i] = scale * total * total / (left * max(run.weight - left, floor))


@cython.cfunc
@cython.inline
@cython.nogil
def scan_unit_residuals(
    entries: UInts, run: Run, residuals: Doubles, inverses: Doubles, scale: double, gains: double[::1]
) -> cython.void:
    """The same for slots of weight 1, where a table of 1 / n saves the division."""
    mean_residual = run.residual / run.weight
    total: double = 0
    for i in range(run.size - 1):
        total += residuals[run.start + (entries[run.at + i] >> 1)] - mean_residual
        gains[i] = scale * total * total * (inverses[i + 1] + inverses[run.size - i - 1])


@cython.cfunc
@cython.inline
@cython.nogil
def scan_agreement(entries: UInts, run: Run, residuals: Doubles, gains: double[::1]) -> cython.void:
    """The weight that agrees with another split, in the better of the two directions.

    Here a slot's residual is its weight, negated if the other split sends it left.
    """
    total: double = 0
    for i in range(run.size - 1):
        total += residuals[run.start + (entries[run.at + i] >> 1)]
        gains[i] = (run.weight + fabs(2 * total - run.residual)) / 2


@cython.cfunc
@cython.inline
@cython.nogil
def scan_unit_entropy(
    entries: UInts,
    run: Run,
    labels: Ints,
    entropy_steps: cython.const[longlong][::1],
    entropy_unit: double,
    counts: longlong[:, ::1],
    gains: double[::1],
) -> cython.void:
    """The information gain for slots of weight 1. `counts` has the class counts on the left, and in the whole run.

    Moving a slot to the left changes four terms of the form n log n, each by one step. The steps come from a table of
    integers, so the loop takes no logarithm and gathers no rounding error.
    """
    total: longlong = 0
    for i in range(run.size - 1):
        label = labels[run.start + (entries[run.at + i] >> 1)]
        left = counts[0, label]
        counts[0, label] = left + 1
        right = counts[1, label] - left - 1
        total += entropy_steps[left] - entropy_steps[right] - entropy_steps[i] + entropy_steps[run.size - i - 1]
        gains[i] = total * entropy_unit


@cython.cfunc
@cython.inline
@cython.nogil
def scan_unit_gini(
    entries: UInts, run: Run, labels: Ints, inverses: Doubles, counts: longlong[:, ::1], gains: double[::1]
) -> cython.void:
    """The decrease in Gini impurity for slots of weight 1, from each side's running sum of squared class counts."""
    left_squares: longlong = 0
    right_squares: longlong = 0
    for k in range(counts.shape[1]):
        right_squares += counts[1, k] * counts[1, k]
    before = right_squares / run.weight
    for i in range(run.size - 1):
        label = labels[run.start + (entries[run.at + i] >> 1)]
        left = counts[0, label]
        counts[0, label] = left + 1
        left_squares += 2 * left + 1
        right_squares -= 2 * (counts[1, label] - left) - 1
        gains[i] = left_squares * inverses[i + 1] + right_squares * inverses[run.size - i - 1] - before


@cython.cfunc
@cython.inline
@cython.nogil
def scan_weighted_classes(
    entries: UInts,
    run: Run,
    entropy: bint,
    of_counts: cython.p_const_double,
    labels: Ints,
    weights: Doubles,
    altered_priors: Doubles,
    class_terms: double[:, ::1],
    gains: double[::1],
) -> cython.void:
    """The information gain or the decrease in Gini impurity, for any weights.

    Subtracting one side from the total would lose a light side to rounding. So a backward pass writes the purity of
    each right side, and a forward pass adds that of the left. `class_terms` holds each class's weight so far, and its
    term in the purity.
    """
    purity: double = 0
    for forwards in range(2):
        before = purity  # After the backward pass, this is the purity of the whole run.
        for k in range(class_terms.shape[1]):
            class_terms[0, k] = class_terms[1, k] = 0
        effective_weight: double = 0
        terms: double = 0
        for step in range(run.size):
            i = step if forwards else run.size - 1 - step
            slot = run.start + (entries[run.at + i] >> 1)
            label = labels[slot]
            amount = weights[slot] * altered_priors[label]
            held = class_terms[0, label] + amount
            term = entropy_term(of_counts, held) if entropy else held * held
            effective_weight += amount
            terms += term - class_terms[1, label]
            class_terms[0, label], class_terms[1, label] = held, term
            purity = terms - entropy_term(of_counts, effective_weight) if entropy else terms / effective_weight
            if forwards:
                gains[i] += purity - before
            elif i:
                gains[i - 1] = purity


@cython.cfunc
@cython.inline
@cython.nogil
def total_of(entries: UInts, at: Index, size: Index, start: Index, amounts: Doubles) -> double:
    """Sum a per-slot amount over some entries."""
    total: double = 0
    for i in range(at, at + size):
        total += amounts[start + (entries[i] >> 1)]
    return total


@cython.cfunc
@cython.nogil
def scan_poisson(
    entries: UInts, run: Run, criterion: cython.int, events: Doubles, exposures: Doubles, gains: double[::1]
) -> cython.void:
    """The decrease in half the Poisson deviance. As for weighted classes, each side has a pass of its own."""
    all_events = total_of(entries, run.at, run.size, run.start, events)
    before = poisson_purity(POISSON, all_events, total_of(entries, run.at, run.size, run.start, exposures), 0)
    for forwards in range(2):
        seen: double = 0
        exposure: double = 0
        for step in range(run.size - 1):
            i = step if forwards else run.size - 1 - step
            slot = run.start + (entries[run.at + i] >> 1)
            seen += events[slot]
            exposure += exposures[slot]
            if forwards:
                gains[i] += poisson_purity(criterion, seen, exposure, 0) - before
            else:
                gains[i - 1] = poisson_purity(criterion, seen, exposure, 0)


@cython.cfunc
@cython.nogil
def rule_out_disorder(
    entries: UInts, run: Run, order: Order, last: Index, amounts: Doubles, sizes: Doubles, gains: double[::1]
) -> cython.void:
    """Rule out the cuts up to `last` that break a monotone constraint.

    A side's mean is the order's centre, plus the sum of its slots' `amounts` over the sum of their `sizes`.
    """
    all_amounts = total_of(entries, run.at, run.size, run.start, amounts)
    all_sizes = total_of(entries, run.at, run.size, run.start, sizes)
    amount: double = 0
    size: double = 0
    for i in range(last):
        slot = run.start + (entries[run.at + i] >> 1)
        amount += amounts[slot]
        size += sizes[slot]
        right = (all_amounts - amount) / max(all_sizes - size, all_sizes * 1e-15)
        if not keeps_order(order, order.centre + amount / size, order.centre + right):
            gains[i] = -INFINITY


@cython.cfunc
@cython.inline
@cython.nogil
def entries_to_reach(entries: UInts, run: Run, step: Index, weights: Doubles, min_weight: double) -> Index:
    """How many entries, from the front (step 1) or the back (step -1), it takes to reach a weight."""
    if min_weight <= 0:
        return 1
    at = run.at if step > 0 else run.at + run.size - 1
    taken: Index = 0
    while min_weight > 0 and taken < run.size:
        min_weight -= weights[run.start + (entries[at + taken * step] >> 1)]
        taken += 1
    return taken


@cython.cfunc
@cython.inline
@cython.nogil
def best_cut(entries: UInts, run: Run, first: Index, last: Index, gains: double[::1], tie: double) -> Cut:
    """The best cut between different values, at a position from `first` to `last`. A tie goes to the lowest."""
    # Finding the highest gain first needs no jump that depends on the data. Each maximum must wait for the one before
    # it, so keeping two of them halves the waiting.
    odd: double = -INFINITY
    even: double = -INFINITY
    for position in range(first, last, 2):
        odd = max(odd, gains[position - 1] + NO_RISE_PENALTY[entries[run.at + position] & 1])
        even = max(even, gains[position] + NO_RISE_PENALTY[entries[run.at + position + 1] & 1])
    top: double = max(max(odd, even), gains[last - 1] + NO_RISE_PENALTY[entries[run.at + last] & 1])
    for position in range(first, last + 1 if top > -INFINITY else first):
        if gains[position - 1] >= top - tie and entries[run.at + position] & 1:
            return Cut(gains[position - 1], position, 0)
    return Cut(-INFINITY, 0, 0)


@cython.cfunc
@cython.nogil
def best_cut_with_gap(
    entries: UInts,
    run: Run,
    first: Index,
    last: Index,
    gains: double[::1],
    tie: double,
    gap: double,
    values: Values,
    column: Index,
    rows: Ints,
) -> Cut:
    """The best cut where the value rises by more than `gap`, and the number of such cuts."""
    best = Cut(-INFINITY, 0, 0)
    read = cython.declare(double[257])
    for begin in range(first, last + 1, 256):
        size = min(256, last + 1 - begin)
        # The reads have a loop of their own, so that their cache misses overlap.
        for i in range(size + 1):
            read[i] = values[rows[run.start + (entries[run.at + begin + i - 1] >> 1)], column]
        for i in range(size):
            # This is written so that the cut between the last value and the first missing one is allowed.
            allowed: bint = (read[i] == read[i]) & (not read[i] + gap >= read[i + 1])
            best.count += allowed
            if gains[begin + i - 1] > best.gain + tie and allowed:
                best.gain, best.position = gains[begin + i - 1], begin + i
    return best


@cython.cfunc
@cython.nogil
def record_all_gains(
    entries: UInts,
    run: Run,
    first: Index,
    last: Index,
    n_leading: Index,
    gains: double[::1],
    gap: double,
    values: Values,
    column: Index,
    rows: Ints,
    all_gains: double[::1],
) -> cython.void:
    """Keep the highest gain so far of each cut between two values. The run begins with `n_leading` missing values."""
    for position in range(first, last + 1):
        lower = values[rows[run.start + (entries[run.at + position - 1] >> 1)], column]
        upper = values[rows[run.start + (entries[run.at + position] >> 1)], column]
        if lower + gap < upper and gains[position - 1] > -INFINITY:
            all_gains[position - n_leading] = max(all_gains[position - n_leading], gains[position - 1], 0.0)


@cython.cfunc
@cython.inline
@cython.nogil
def count_known(entries: UInts, run: Run, values: Values, column: Index, rows: Ints) -> Index:
    """How many of a node's entries have a value. The missing ones are last, and only the first of them rises."""
    position = run.size - 1
    highest = values[rows[run.start + (entries[run.at + position] >> 1)], column]
    if highest == highest:
        return run.size
    while position and not entries[run.at + position] & 1:
        position -= 1
    return position


def best_sorted_splits(
    params: SearchParams,
    table: SearchTable,
    nodes: SearchNodes,
    block: Block,
    found: CandidateTable,
    all_gains: double[::1] = None,
) -> None:
    """Write the candidate of each sorted column at each node of a block.

    `all_gains` may be given for a block of one column at one node, filled with -inf. Each allowed cut then writes its
    gain there, indexed by the number of values below the cut.
    """
    values: Values = table.values
    columns: ColumnSearches = table.columns
    altered_priors: Doubles = table.altered_priors
    inverses: Doubles = table.inverses
    entropy_steps: cython.const[longlong][::1] = table.entropy_steps
    entropy_unit: double = table.entropy_unit
    entropy_terms: Doubles = table.entropy_terms
    of_counts = cython.address(entropy_terms[0]) if entropy_terms.shape[0] else cython.NULL
    entries: UInts = nodes.entries
    sums: Doubles2D = nodes.sums
    ties: Doubles = nodes.ties
    bounds: Doubles2D = nodes.bounds
    rows: Ints = nodes.slots.rows
    weights: Doubles = nodes.slots.weights
    labels: Ints = nodes.slots.labels
    residuals: Doubles = nodes.slots.residuals
    exposures: Doubles = nodes.slots.exposures
    spans: Indices2D = nodes.slots.spans
    candidates: Split[:, ::1] = found.records
    first_node: Index = block.first_node
    last_node: Index = block.last_node
    first_column: Index = block.first_column
    last_column: Index = block.last_column

    largest: Index = 0
    for node in range(first_node, last_node):
        largest = max(largest, spans[node, 1] - spans[node, 0])
    run_buffer: uint[::1] = np.empty(largest, np.uint32)
    run_entries: UInts = run_buffer
    gains: double[::1] = np.empty(largest)
    class_terms: double[:, ::1] = np.empty((2, sums.shape[1]))
    counts: longlong[:, ::1] = np.empty((2, sums.shape[1]), np.int64)

    sizes: Doubles = exposures if params.criterion >= POISSON else weights
    n_classes: Index = sums.shape[1]
    two_class_gini: bint = params.criterion == GINI and n_classes == 2 and params.unaltered_priors
    by_residual: bint = two_class_gini or params.criterion == SQUARED_ERROR or params.criterion == AGREEMENT
    by_counts: bint = not by_residual and params.unit_weights and params.unaltered_priors
    with cython.nogil:
        for node in range(first_node, last_node):
            start = spans[node, 0]
            size = spans[node, 1] - start
            weight: double = 0
            effective_weight: double = 0
            residual: double = 0
            for k in range(1 if params.criterion >= SQUARED_ERROR else n_classes):
                weight += sums[node, k]
                effective_weight += sums[node, k] * altered_priors[k]
            for slot in range(start, start + size if by_residual else start):
                residual += residuals[slot]
            tie = ties[node] * effective_weight

            for column in range(first_column, last_column):
                if columns[column].method != SORTED:
                    continue
                split = cython.address(candidates[node, column])
                split[0] = no_split(column)
                at = first_entry(spans, node, column, columns.shape[0])
                run = Run(at, size, start, weight, residual)
                known = count_known(entries, run, values, column, rows) if columns[column].has_missing else size
                learning: bint = params.learn_missing and known < size
                if known < 2 - learning:
                    continue
                if known < size and not learning:
                    run.size = known
                    run.weight = total_of(entries, at, known, start, weights)
                    run.residual = total_of(entries, at, known, start, residuals) if by_residual else 0

                # C4.5 asks more of each side of a cut than min_samples_leaf, in proportion to the node's size.
                min_weight = params.min_side_share * run.weight
                if min_weight <= params.min_samples_leaf + params.slack:
                    min_weight = params.min_samples_leaf
                else:
                    min_weight = min(min_weight, params.max_side_requirement)
                min_weight = min_branch_weight(cython.address(params), min_weight, run.weight, weight)

                # Here `best.choice` is the number of known values below the cut.
                best = BestSplit(-INFINITY, 0, NO_BRANCH, 0, 0)
                n_cuts: Index = 0
                for missing_first in range(1 + learning):
                    n_leading = size - known if missing_first else 0
                    for i in range(n_leading):
                        run_buffer[i] = entries[at + known + i]
                    for i in range(run.size - n_leading):
                        run_buffer[n_leading + i] = entries[at + i]
                    run.at = 0
                    # The cuts from `first` to `last` leave enough weight on both sides.
                    first = max(entries_to_reach(run_entries, run, 1, weights, min_weight), n_leading + 1)
                    last = run.size - entries_to_reach(run_entries, run, -1, weights, min_weight)
                    if first > last:
                        continue

                    if params.criterion == AGREEMENT:
                        scan_agreement(run_entries, run, residuals, gains)
                    elif params.criterion >= POISSON:
                        scan_poisson(run_entries, run, params.criterion, residuals, exposures, gains)
                    elif by_residual and params.unit_weights:
                        scan_unit_residuals(run_entries, run, residuals, inverses, 1 + two_class_gini, gains)
                    elif by_residual:
                        scan_residuals(run_entries, run, weights, residuals, 1 + two_class_gini, gains)
                    elif by_counts:
                        for k in range(n_classes):
                            counts[0, k], counts[1, k] = 0, cython.cast(longlong, sums[node, k])
                        # Take away the missing values that were left off the run.
                        for i in range(run.size, size):
                            counts[1, labels[start + (entries[at + i] >> 1)]] -= 1
                        if params.criterion == ENTROPY:
                            scan_unit_entropy(run_entries, run, labels, entropy_steps, entropy_unit, counts, gains)
                        else:
                            scan_unit_gini(run_entries, run, labels, inverses, counts, gains)
                    else:
                        entropy: bint = params.criterion == ENTROPY
                        scan_weighted_classes(
                            run_entries, run, entropy, of_counts, labels, weights, altered_priors, class_terms, gains
                        )

                    order = order_at(params.criterion, columns[column].direction, sums, bounds, node)
                    if order.direction:
                        # The cut that leaves only missing values on the right is outside the order.
                        last_ordered = min(last, n_leading + known - 1)
                        rule_out_disorder(run_entries, run, order, last_ordered, residuals, sizes, gains)

                    if params.min_value_gap:
                        cut = best_cut_with_gap(
                            run_entries, run, first, last, gains, tie, params.min_value_gap, values, column, rows
                        )
                    else:
                        cut = best_cut(run_entries, run, first, last, gains, tie)
                    if all_gains is not None:
                        record_all_gains(
                            run_entries,
                            run,
                            first,
                            last,
                            n_leading,
                            gains,
                            params.min_value_gap,
                            values,
                            column,
                            rows,
                            all_gains,
                        )
                    n_cuts = max(n_cuts, cut.count)
                    choice = cut.position - n_leading
                    # A tie between the two scans goes to the lower cut, and then to missing values on the left.
                    if cut.position and (
                        cut.gain > best.gain + tie or (cut.gain >= best.gain - tie and choice <= best.choice)
                    ):
                        best = BestSplit(cut.gain, choice, 1 - missing_first if learning else NO_BRANCH, 0, 0)
                        if params.gain_ratio:
                            best.left = (
                                cut.position
                                if params.unit_weights
                                else total_of(run_entries, 0, cut.position, start, weights)
                            )
                            best.right = run.weight - best.left

                if not best.choice:
                    continue
                if all_gains is not None:
                    mdl_cost: double = log2(n_cuts) / weight if params.mdl_correction else 0
                    for i in range(size):
                        all_gains[i] = all_gains[i] / effective_weight - mdl_cost
                if params.mdl_correction:
                    # Subtract the bits that it takes to say which of the allowed cuts this is.
                    best.gain -= log2(n_cuts) * effective_weight / weight
                    if best.gain < tie:
                        continue
                fill_binary_split(split, cython.address(params), best, weight, effective_weight)
                if best.choice == known:
                    # The cut is after the last known value.
                    split.kind = PRESENCE
                    continue
                split.kind = AT_MOST
                split.first = rows[start + (entries[at + best.choice - 1] >> 1)]
                split.last = rows[start + (entries[at + best.choice] >> 1)]
                if params.criterion == AGREEMENT:
                    # The surrogate is flipped if its left side agrees better with the other split's right.
                    split.flipped = 2 * total_of(entries, at, best.choice, start, residuals) > run.residual
