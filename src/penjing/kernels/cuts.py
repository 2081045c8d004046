"""The best cut of each sorted column at each node.

A scan writes the gain of every cut in a run of entries, as a total over weight, and knows nothing of missing values.
They are last in the run, or are left off it, or are brought to its front.
"""

import cython
from cython import bint, double, longlong, uint
from cython.cimports.libc.math import INFINITY, fabs, log2
from cython.cimports.penjing.kernels.records import (
    AGREEMENT,
    AT_MOST,
    ENTROPY,
    GINI,
    NO_BRANCH,
    PRESENCE,
    SORTED,
    SQUARED_ERROR,
    Cells,
    Columns,
    Doubles,
    Index,
    Ints,
    Rules,
    Settled,
    Spans,
    Split,
    Sums,
    Values,
    cells_at,
    least_side,
    no_split,
    settle,
    x_log_x,
)

# `size` entries from `at`, of a node whose slots begin at `start`, with their summed weight and residual.
Run = cython.struct(at=Index, size=Index, start=Index, weight=double, residual=double)
# Added to a cut's gain, by whether the value rises there.
BARRED = cython.declare(double[2], [-INFINITY, 0])
# A cut after `position` entries, and how many cuts were allowed.
Cut = cython.struct(gain=double, position=Index, count=Index)


@cython.cfunc
@cython.inline
@cython.nogil
def scan_residuals(
    entries: Cells, run: Run, weights: Doubles, residuals: Doubles, scale: double, gains: double[::1]
) -> cython.void:
    """Fall in squared error. For two classes, the fall in Gini is twice that."""
    drift = run.residual / run.weight
    floor = run.weight * 1e-15  # What rounding leaves of a very light right side may be zero.
    scale *= run.weight
    left: double = 0
    total: double = 0
    for i in range(run.size - 1):
        slot = run.start + (entries[run.at + i] >> 1)
        left += weights[slot]
        total += residuals[slot] - drift * weights[slot]
        gains[i] = scale * total * total / (left * max(run.weight - left, floor))


@cython.cfunc
@cython.inline
@cython.nogil
def scan_counted_residuals(
    entries: Cells, run: Run, residuals: Doubles, inverses: Doubles, scale: double, gains: double[::1]
) -> cython.void:
    """The same for rows of weight 1, where a table of 1 / n saves the division."""
    drift = run.residual / run.weight
    total: double = 0
    for i in range(run.size - 1):
        total += residuals[run.start + (entries[run.at + i] >> 1)] - drift
        gains[i] = scale * total * total * (inverses[i + 1] + inverses[run.size - i - 1])


@cython.cfunc
@cython.inline
@cython.nogil
def scan_agreement(entries: Cells, run: Run, residuals: Doubles, gains: double[::1]) -> cython.void:
    """Weight that agrees with another split, whichever way round. Here a residual is the weight, signed by side."""
    total: double = 0
    for i in range(run.size - 1):
        total += residuals[run.start + (entries[run.at + i] >> 1)]
        gains[i] = (run.weight + fabs(2 * total - run.residual)) / 2


@cython.cfunc
@cython.inline
@cython.nogil
def scan_counted_entropy(
    entries: Cells,
    run: Run,
    labels: Ints,
    steps: cython.const[longlong][::1],
    unit: double,
    counts: longlong[:, ::1],
    gains: double[::1],
) -> cython.void:
    """Information gain for whole counts. `steps[n]` is the rise of n log n to n + 1, as a multiple of `unit`."""
    total: longlong = 0
    for i in range(run.size - 1):
        label = labels[run.start + (entries[run.at + i] >> 1)]
        left = counts[0, label]
        counts[0, label] = left + 1
        total += steps[left] - steps[counts[1, label] - left - 1] - steps[i] + steps[run.size - i - 1]
        gains[i] = total * unit


@cython.cfunc
@cython.inline
@cython.nogil
def scan_counted_gini(
    entries: Cells, run: Run, labels: Ints, inverses: Doubles, counts: longlong[:, ::1], gains: double[::1]
) -> cython.void:
    """Fall in Gini for whole counts, from each side's running sum of squared counts."""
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
    entries: Cells,
    run: Run,
    entropy: bint,
    labels: Ints,
    weights: Doubles,
    emphasis: Doubles,
    side: double[:, ::1],
    gains: double[::1],
) -> cython.void:
    """Either gain for any weights. Each side is summed from its own end, as subtraction would lose a light one."""
    purity: double = 0
    for forwards in range(2):
        before = purity
        for k in range(side.shape[1]):
            side[0, k] = side[1, k] = 0
        mass: double = 0
        terms: double = 0
        for step in range(run.size):
            i = step if forwards else run.size - 1 - step
            slot = run.start + (entries[run.at + i] >> 1)
            label = labels[slot]
            amount = weights[slot] * emphasis[label]
            held = side[0, label] + amount
            term = x_log_x(held) if entropy else held * held
            mass += amount
            terms += term - side[1, label]
            side[0, label], side[1, label] = held, term
            purity = terms - x_log_x(mass) if entropy else terms / mass
            if forwards:
                gains[i] += purity - before
            elif i:
                gains[i - 1] = purity


@cython.cfunc
@cython.inline
@cython.nogil
def total_of(entries: Cells, at: Index, size: Index, start: Index, amounts: Doubles) -> double:
    """Sum a per-slot amount over some entries."""
    total: double = 0
    for i in range(at, at + size):
        total += amounts[start + (entries[i] >> 1)]
    return total


@cython.cfunc
@cython.inline
@cython.nogil
def entries_to_weigh(entries: Cells, run: Run, step: Index, weights: Doubles, least: double) -> Index:
    """How many entries, taken from the front (step 1) or the back (step -1), make a side heavy enough."""
    if least <= 0:
        return 1
    at = run.at if step > 0 else run.at + run.size - 1
    taken: Index = 0
    while least > 0 and taken < run.size:
        least -= weights[run.start + (entries[at + taken * step] >> 1)]
        taken += 1
    return taken


@cython.cfunc
@cython.inline
@cython.nogil
def best_rise(entries: Cells, run: Run, first: Index, last: Index, gains: double[::1], tie: double) -> Cut:
    """The best cut where the value rises. The lowest keeps a tie."""
    # Finding the top first takes no branch on the data, and two running maxima halve the wait on each other.
    odd: double = -INFINITY
    even: double = -INFINITY
    for position in range(first, last, 2):
        odd = max(odd, gains[position - 1] + BARRED[entries[run.at + position] & 1])
        even = max(even, gains[position] + BARRED[entries[run.at + position + 1] & 1])
    top: double = max(max(odd, even), gains[last - 1] + BARRED[entries[run.at + last] & 1])
    for position in range(first, last + 1 if top > -INFINITY else first):
        if gains[position - 1] >= top - tie and entries[run.at + position] & 1:
            return Cut(gains[position - 1], position, 0)
    return Cut(-INFINITY, 0, 0)


@cython.cfunc
@cython.nogil
def best_gap(
    entries: Cells,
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
        # In a loop of their own, the reads that miss the cache overlap.
        for i in range(size + 1):
            read[i] = values[rows[run.start + (entries[run.at + begin + i - 1] >> 1)], column]
        for i in range(size):
            allowed: bint = (read[i] == read[i]) & (not read[i] + gap >= read[i + 1])
            best.count += allowed
            if gains[begin + i - 1] > best.gain + tie and allowed:
                best.gain, best.position = gains[begin + i - 1], begin + i
    return best


@cython.cfunc
@cython.nogil
def offer(
    entries: Cells,
    run: Run,
    first: Index,
    last: Index,
    ahead: Index,
    gains: double[::1],
    gap: double,
    values: Values,
    column: Index,
    rows: Ints,
    offered: double[::1],
) -> cython.void:
    """Keep the gain of each cut between two values, if it is that cut's best. `ahead` missing values lead the run."""
    for position in range(first, last + 1):
        lower = values[rows[run.start + (entries[run.at + position - 1] >> 1)], column]
        upper = values[rows[run.start + (entries[run.at + position] >> 1)], column]
        if lower + gap < upper:
            offered[position - ahead] = max(offered[position - ahead], gains[position - 1], 0.0)


@cython.cfunc
@cython.inline
@cython.nogil
def count_known(cells: Cells, run: Run, values: Values, column: Index, rows: Ints) -> Index:
    """How many of a node's entries have a value."""
    position = run.size - 1
    highest = values[rows[run.start + (cells[run.at + position] >> 1)], column]
    if highest == highest:
        return run.size
    while position and not cells[run.at + position] & 1:
        position -= 1
    return position


def best_cuts(
    rules: Rules,
    columns: Columns,
    first_column: Index,
    last_column: Index,
    values: Values,
    cells: Cells,
    spans: Spans,
    sums: Sums,
    ties: Doubles,
    rows: Ints,
    labels: Ints,
    weights: Doubles,
    residuals: Doubles,
    emphasis: Doubles,
    inverses: Doubles,
    steps: cython.const[longlong][::1],
    unit: double,
    entries: uint[::1],
    gains: double[::1],
    side: double[:, ::1],
    counts: longlong[:, ::1],
    found: Split[:, ::1],
    offered: double[::1] = None,
) -> None:
    """Write each sorted column's candidate at each node. Its `first` and `last` are the rows either side of the cut.

    `entries` and `gains` are scratch as long as the largest node; `side` and `counts` are scratch, 2 by classes.
    `offered` is for one column at one node. It comes in as -inf, and each cut that is allowed writes its gain there, at
    the number of values below it.
    """
    order: Cells = entries
    n_classes: Index = sums.shape[1]
    two_class_gini: bint = rules.criterion == GINI and n_classes == 2 and rules.plain_classes
    by_residual: bint = two_class_gini or rules.criterion == SQUARED_ERROR or rules.criterion == AGREEMENT
    counted: bint = not by_residual and rules.unit_weights and rules.plain_classes
    with cython.nogil:
        for node in range(spans.shape[0]):
            start = spans[node, 0]
            size = spans[node, 1] - start
            weight: double = 0
            mass: double = 0
            residual: double = 0
            for k in range(1 if rules.criterion == SQUARED_ERROR else n_classes):
                weight += sums[node, k]
                mass += sums[node, k] * emphasis[k]
            for slot in range(start, start + size if by_residual else start):
                residual += residuals[slot]
            tie = ties[node] * mass

            for column in range(first_column, last_column):
                if columns[column].search != SORTED:
                    continue
                split = cython.address(found[node, column])
                split[0] = no_split(column)
                at = cells_at(spans, node, column, columns.shape[0])
                run = Run(at, size, start, weight, residual)
                known = count_known(cells, run, values, column, rows) if columns[column].has_missing else size
                learning: bint = rules.learn_missing and known < size
                if known < 2 - learning:
                    continue
                if known < size and not learning:
                    run.size = known
                    run.weight = total_of(cells, at, known, start, weights)
                    run.residual = total_of(cells, at, known, start, residuals) if by_residual else 0

                least = rules.side_share * run.weight
                least = rules.min_leaf if least <= rules.min_leaf + rules.slack else min(least, rules.side_cap)
                least = least_side(cython.address(rules), least, run.weight, weight)
                best = Settled(-INFINITY, 0, NO_BRANCH, 0, 0)
                n_cuts: Index = 0
                for missing_first in range(1 + learning):
                    ahead = size - known if missing_first else 0
                    for i in range(ahead):
                        entries[i] = cells[at + known + i]
                    for i in range(run.size - ahead):
                        entries[ahead + i] = cells[at + i]
                    run.at = 0
                    first = max(entries_to_weigh(order, run, 1, weights, least), ahead + 1)
                    last = run.size - entries_to_weigh(order, run, -1, weights, least)
                    if first > last:
                        continue

                    if rules.criterion == AGREEMENT:
                        scan_agreement(order, run, residuals, gains)
                    elif by_residual and rules.unit_weights:
                        scan_counted_residuals(order, run, residuals, inverses, 1 + two_class_gini, gains)
                    elif by_residual:
                        scan_residuals(order, run, weights, residuals, 1 + two_class_gini, gains)
                    elif counted:
                        for k in range(n_classes):
                            counts[0, k], counts[1, k] = 0, cython.cast(longlong, sums[node, k])
                        for i in range(run.size, size):
                            counts[1, labels[start + (cells[at + i] >> 1)]] -= 1
                        if rules.criterion == ENTROPY:
                            scan_counted_entropy(order, run, labels, steps, unit, counts, gains)
                        else:
                            scan_counted_gini(order, run, labels, inverses, counts, gains)
                    else:
                        entropy: bint = rules.criterion == ENTROPY
                        scan_weighted_classes(order, run, entropy, labels, weights, emphasis, side, gains)

                    if rules.cut_gap:
                        cut = best_gap(order, run, first, last, gains, tie, rules.cut_gap, values, column, rows)
                    else:
                        cut = best_rise(order, run, first, last, gains, tie)
                    if offered is not None:
                        offer(order, run, first, last, ahead, gains, rules.cut_gap, values, column, rows, offered)
                    n_cuts = max(n_cuts, cut.count)
                    choice = cut.position - ahead
                    if cut.position and (
                        cut.gain > best.gain + tie or (cut.gain >= best.gain - tie and choice <= best.choice)
                    ):
                        best = Settled(cut.gain, choice, 1 - missing_first if learning else NO_BRANCH, 0, 0)
                        if rules.wants_ratio:
                            best.left = (
                                cut.position if rules.unit_weights else total_of(order, 0, cut.position, start, weights)
                            )
                            best.right = run.weight - best.left

                if not best.choice:
                    continue
                if offered is not None:
                    charge: double = log2(n_cuts) / weight if rules.charge_cuts else 0
                    for i in range(size):
                        offered[i] = offered[i] / mass - charge
                if rules.charge_cuts:
                    best.gain -= log2(n_cuts) * mass / weight
                    if best.gain < tie:
                        continue
                settle(split, cython.address(rules), best, weight, mass)
                if best.choice == known:
                    split.kind = PRESENCE
                    continue
                split.kind = AT_MOST
                split.first = rows[start + (cells[at + best.choice - 1] >> 1)]
                split.last = rows[start + (cells[at + best.choice] >> 1)]
                if rules.criterion == AGREEMENT:
                    split.flipped = 2 * total_of(cells, at, best.choice, start, residuals) > run.residual
