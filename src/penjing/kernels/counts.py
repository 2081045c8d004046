"""The best split of each coded column at each node, from a table of sums per code.

The table's rows are two of scratch, the missing values, and then the levels. It is left zeroed after use.
"""

import cython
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
    PRESENCE,
    SORTED,
    SQUARED_ERROR,
    UP_TO_LEVEL,
    Cells,
    Columns,
    Doubles,
    Index,
    Indices,
    Ints,
    Rules,
    Settled,
    Spans,
    Split,
    Sums,
    cells_at,
    intrinsic_value,
    least_side,
    no_split,
    settle,
    tolerance,
    x_log_x,
)

KNOWN = cython.declare(cython.const[Index], 0)
LEFT = cython.declare(cython.const[Index], 1)
MISSING = cython.declare(cython.const[Index], 2)
FIRST_LEVEL = cython.declare(cython.const[Index], 3)

# Past this many, the levels with no rows at a node share one branch, or IDs would multiply empty leaves.
MOST_EMPTY_BRANCHES = cython.declare(cython.const[Index], 100)

Side = cython.struct(weight=double, purity=double)
# One column at one node: its number of present levels, the purity to beat, and what a branch must weigh.
Search = cython.struct(criterion=cython.int, size=Index, learning=bint, before=double, least=double, tie=double)


@cython.cfunc
@cython.inline
@cython.nogil
def side_of(
    criterion: cython.int, table: double[:, ::1], emphasis: Doubles, row: Index, less_left: double, with_missing: double
) -> Side:
    """Weigh a row of the table, less the LEFT row and with the MISSING row where those factors are 1."""
    weight: double = 0
    if criterion == SQUARED_ERROR:
        weight = table[row, 0] - less_left * table[LEFT, 0] + with_missing * table[MISSING, 0]
        total = table[row, 1] - less_left * table[LEFT, 1] + with_missing * table[MISSING, 1]
        return Side(weight, total * total / weight if weight > 1e-15 * table[row, 0] else 0)
    mass: double = 0
    terms: double = 0
    for k in range(table.shape[1]):
        held: double = max(table[row, k] - less_left * table[LEFT, k] + with_missing * table[MISSING, k], 0.0)
        weight += held
        held *= emphasis[k]
        mass += held
        if criterion == GINI:
            terms += held * held
        elif criterion == ENTROPY:
            terms += x_log_x(held)
        else:
            terms = max(terms, held)
    if criterion == GINI:
        return Side(weight, terms / mass if mass > 0 else 0)
    return Side(weight, terms - x_log_x(mass) if criterion == ENTROPY else terms)


@cython.cfunc
@cython.inline
@cython.nogil
def add_to_left(table: double[:, ::1], keep: double, times: double, row: Index) -> cython.void:
    """Set the LEFT row to `keep` times itself plus `times` another row."""
    for k in range(table.shape[1]):
        table[LEFT, k] = keep * table[LEFT, k] + times * table[row, k]


@cython.cfunc
@cython.inline
@cython.nogil
def consider(
    search: Search, table: double[:, ::1], emphasis: Doubles, choice: Index, best: cython.pointer[Settled]
) -> cython.void:
    """Try the LEFT row against the other known rows; when learning, with the missing values on each side in turn."""
    for missing in range(1 + search.learning):
        left = side_of(search.criterion, table, emphasis, LEFT, 0, search.learning and not missing)
        right = side_of(search.criterion, table, emphasis, KNOWN, 1, missing)
        gain = left.purity + right.purity - search.before
        if gain > best.gain + search.tie and min(left.weight, right.weight) >= search.least:
            best[0] = Settled(gain, choice, missing if search.learning else NO_BRANCH, left.weight, right.weight)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def compare_pairs(a: cython.p_const_void, b: cython.p_const_void) -> cython.int:
    """Order two (key, row) pairs for qsort."""
    first, second = cython.cast(cython.p_double, a), cython.cast(cython.p_double, b)
    at: Index = first[0] == second[0]
    return (first[at] > second[at]) - (first[at] < second[at])


@cython.cfunc
@cython.nogil
def key_by_mean(
    search: Search, table: double[:, ::1], present: cython.int[::1], spread: double, pairs: double[:, ::1]
) -> cython.void:
    """Key the levels by mean target or by share of the first class, for which the best subset is a prefix."""
    for j in range(search.size):
        row = present[j]
        if search.criterion == SQUARED_ERROR:
            pairs[j, 0] = table[row, 1] / table[row, 0] / spread
        else:
            pairs[j, 0] = table[row, 0] / (table[row, 0] + table[row, 1])


@cython.cfunc
@cython.nogil
def key_by_component(
    search: Search, table: double[:, ::1], emphasis: Doubles, present: cython.int[::1], pairs: double[:, ::1]
) -> cython.void:
    """Key the levels along the first principal component of their class shares, found by power iteration."""
    known = side_of(GINI, table, emphasis, KNOWN, 0, 0).weight
    heaviest: Index = 0
    for j in range(search.size):
        pairs[j, 1] = side_of(GINI, table, emphasis, present[j], 0, 0).weight
    for k in range(table.shape[1]):
        heaviest = k if table[KNOWN, k] > table[KNOWN, heaviest] * (1 + tolerance()) else heaviest
    for k in range(table.shape[1]):
        table[LEFT, k] = (k == heaviest) + 0.1 / (k + 1)  # Uneven, so that no symmetry hides the component.
    for _ in range(20):
        centre: double = 0
        for k in range(table.shape[1]):
            centre += table[LEFT, k] * table[KNOWN, k] / known
        for j in range(search.size):
            along: double = 0
            for k in range(table.shape[1]):
                along += table[LEFT, k] * table[present[j], k]
            pairs[j, 0] = along / pairs[j, 1] - centre
        for j in range(search.size):
            add_to_left(table, j > 0, pairs[j, 0] / known, present[j])
        length: double = 0
        for k in range(table.shape[1]):
            length += table[LEFT, k] * table[LEFT, k]
        if length < tolerance() * tolerance():
            break
        add_to_left(table, 1 / sqrt(length), 0, KNOWN)


@cython.cfunc
@cython.nogil
def search_subsets(
    search: Search,
    all_subsets_up_to: Index,
    table: double[:, ::1],
    emphasis: Doubles,
    present: cython.int[::1],
    spread: double,
    pairs: double[:, ::1],
    branch: uchar[::1],
    best: cython.pointer[Settled],
) -> cython.void:
    """Find the best two groups of levels, and write each present level's branch."""
    if table.shape[1] > 2 and search.size <= all_subsets_up_to:
        # In Gray code one level moves at each step. The last never does, so no partition comes twice.
        for step in range(1, 1 << (search.size - 1)):
            moved: Index = 0
            while not step >> moved & 1:
                moved += 1
            members = step ^ step >> 1
            add_to_left(table, step > 1, 1 if members >> moved & 1 else -1, present[moved])
            consider(search, table, emphasis, members, best)
        for j in range(search.size):
            branch[present[j]] = not best.choice >> j & 1
        return
    if table.shape[1] > 2:
        key_by_component(search, table, emphasis, present, pairs)
    else:
        key_by_mean(search, table, present, spread, pairs)
    for j in range(search.size):
        # Rounded, so that keys which are equal on paper keep the levels' order.
        pairs[j, 0], pairs[j, 1] = rint(pairs[j, 0] / tolerance()), present[j]
    qsort(cython.address(pairs[0, 0]), search.size, 16, compare_pairs)
    for j in range(search.size - 1):
        add_to_left(table, j > 0, 1, cython.cast(Index, pairs[j, 1]))
        consider(search, table, emphasis, j + 1, best)
    for j in range(search.size):
        branch[cython.cast(Index, pairs[j, 1])] = j >= best.choice


@cython.cfunc
@cython.nogil
def search_majorities(
    search: Search,
    min_disagreement: double,
    table: double[:, ::1],
    present: cython.int[::1],
    branch: uchar[::1],
    best: cython.pointer[Settled],
) -> cython.void:
    """For a surrogate, send each level the way that most of its rows went."""
    agreeing: double = 0
    for j in range(search.size):
        row = present[j]
        agreeing += max(table[row, 0], table[row, 1])
        lead = table[row, 0] - table[row, 1]
        if -search.tie <= lead <= search.tie:
            lead = table[KNOWN, 0] - table[KNOWN, 1]
        branch[row] = lead <= search.tie
    if agreeing >= search.least and table[KNOWN, 0] + table[KNOWN, 1] - agreeing >= min_disagreement - search.tie:
        best.gain, best.choice = agreeing, 1


@cython.cfunc
@cython.nogil
def search_multiway(
    search: Search,
    two_suffice: bint,
    table: double[:, ::1],
    emphasis: Doubles,
    present: cython.int[::1],
    best: cython.pointer[Settled],
) -> cython.void:
    """Score one branch per level; when learning, with the missing values in each branch in turn."""
    after: double = 0
    heavy: Index = 0
    for j in range(search.size):
        level = side_of(search.criterion, table, emphasis, present[j], 0, 0)
        after += level.purity
        heavy += level.weight >= search.least
    for j in range(search.size if search.learning else 1):
        level = side_of(search.criterion, table, emphasis, present[j], 0, 0)
        joined = side_of(search.criterion, table, emphasis, present[j], 0, search.learning)
        gain = after - level.purity + joined.purity - search.before
        enough: Index = heavy - (level.weight >= search.least) + (joined.weight >= search.least)
        if gain > best.gain + search.tie and enough >= (2 if two_suffice else search.size):
            best[0] = Settled(gain, 1, j if search.learning else NO_BRANCH, 0, 0)


@cython.cfunc
@cython.inline
@cython.nogil
def list_present(
    cells: Cells,
    at: Index,
    size: Index,
    n_codes: Index,
    seen: uchar[::1],
    pairs: double[:, ::1],
    present: cython.int[::1],
) -> Index:
    """List the table rows of the levels that a node holds, in order, at a cost that follows the node's size."""
    count: Index = 0
    if n_codes <= 64 * size:
        for row in range(FIRST_LEVEL, FIRST_LEVEL + n_codes):
            present[count] = row
            count += seen[row]
            seen[row] = 0
        return count
    for i in range(at, at + size):
        row = MISSING + cells[i]
        if row != MISSING and seen[row]:
            seen[row] = 0
            pairs[count, 0] = pairs[count, 1] = row
            count += 1
    qsort(cython.address(pairs[0, 0]), count, 16, compare_pairs)
    for j in range(count):
        present[j] = cython.cast(cython.int, pairs[j, 0])
    return count


def best_groupings(
    rules: Rules,
    columns: Columns,
    first_column: Index,
    last_column: Index,
    cells: Cells,
    spans: Spans,
    sums: Sums,
    ties: Doubles,
    labels: Ints,
    weights: Doubles,
    residuals: Doubles,
    emphasis: Doubles,
    table: double[:, ::1],
    marks: uchar[:, ::1],
    present: cython.int[::1],
    pairs: double[:, ::1],
    level_starts: Indices,
    levels: cython.int[:, ::1],
    found: Split[:, ::1],
) -> None:
    """Write each coded column's candidate at each node. For a cut, `first` and `last` are the codes either side.

    `table` and `marks` are zeroed scratch, `present` and `pairs` scratch, each with a place per table row.
    From `level_starts[node]` on, `levels` has room for each category's levels, or for the node's size if that is less.
    """
    seen: uchar[::1] = marks[0]
    branch: uchar[::1] = marks[1]
    regression: bint = rules.criterion == SQUARED_ERROR
    with cython.nogil:
        for node in range(spans.shape[0]):
            start, stop = spans[node, 0], spans[node, 1]
            weight: double = 0
            mass: double = 0
            for k in range(1 if regression else sums.shape[1]):
                weight += sums[node, k]
                mass += sums[node, k] * emphasis[k]

            next_level: Index = level_starts[node]
            for column in range(last_column):
                how, n_codes = columns[column].search, columns[column].n_codes
                first_level = next_level
                next_level += 0 if how == FEW_VALUES else min(n_codes, stop - start)
                if how == SORTED or column < first_column:
                    continue
                at = cells_at(spans, node, column, columns.shape[0]) - start
                seen[MISSING] = 0
                if regression:
                    for slot in range(start, stop):
                        row = MISSING + cells[at + slot]
                        table[row, 0] += weights[slot]
                        table[row, 1] += residuals[slot]
                        seen[row] = 1
                else:
                    for slot in range(start, stop):
                        row = MISSING + cells[at + slot]
                        table[row, labels[slot]] += weights[slot]
                        seen[row] = 1
                size = list_present(cells, at + start, stop - start, n_codes, seen, pairs, present)
                search = Search(rules.criterion, size, rules.learn_missing and seen[MISSING], 0, 0, ties[node] * mass)
                split = cython.address(found[node, column])
                split[0] = no_split(column)

                if size + search.learning >= 2:
                    for j in range(size):
                        for k in range(table.shape[1]):
                            table[KNOWN, k] += table[present[j], k]
                    whole = side_of(rules.criterion, table, emphasis, KNOWN, 0, search.learning)
                    search.before = 0 if rules.criterion == AGREEMENT else whole.purity
                    search.least = least_side(cython.address(rules), rules.min_leaf, whole.weight, weight)
                    best = Settled(-INFINITY, 0, NO_BRANCH, 0, 0)
                    chosen = cython.address(best)

                    if size == 1:
                        pass
                    elif how == FEW_VALUES or how == ORDERED:
                        for j in range(size - 1):
                            add_to_left(table, j > 0, 1, present[j])
                            consider(search, table, emphasis, j + 1, chosen)
                    elif rules.criterion == AGREEMENT:
                        search_majorities(search, rules.min_disagreement, table, present, branch, chosen)
                    elif how == ONE_VS_REST:
                        for j in range(size if size > 2 else 1):
                            add_to_left(table, 0, 1, present[j])
                            consider(search, table, emphasis, j + 1, chosen)
                    elif how == MULTIWAY:
                        search_multiway(search, rules.two_branches_suffice, table, emphasis, present, chosen)
                    else:
                        spread = sqrt(sums[node, 2] / weight) if regression else 1
                        search_subsets(
                            search, rules.all_subsets_up_to, table, emphasis, present, spread, pairs, branch, chosen
                        )

                    by_presence: bint = False
                    if search.learning:
                        left = side_of(rules.criterion, table, emphasis, KNOWN, 0, 0)
                        right = side_of(rules.criterion, table, emphasis, MISSING, 0, 0)
                        gain = left.purity + right.purity - search.before
                        by_presence = gain > best.gain + search.tie and min(left.weight, right.weight) >= search.least
                        if by_presence:
                            best = Settled(gain, 1, 1, left.weight, right.weight)

                    if best.choice:
                        settle(split, cython.address(rules), best, weight, mass)
                        if by_presence:
                            split.kind = PRESENCE
                        elif how == FEW_VALUES or how == ORDERED:
                            describe_cut(split, how, rules.criterion, best.choice, table, present)
                        elif how == ONE_VS_REST and rules.criterion != AGREEMENT:
                            split.kind, split.threshold = ONE_LEVEL, present[best.choice - 1] - FIRST_LEVEL
                        else:
                            split.first = first_level
                            if how == MULTIWAY:
                                describe_multiway(
                                    split, rules, search, n_codes, weight, table, emphasis, present, levels
                                )
                            else:
                                describe_groups(split, search, table, present, branch, levels)

                for k in range(table.shape[1]):
                    table[KNOWN, k] = table[LEFT, k] = table[MISSING, k] = 0
                    for j in range(size):
                        table[present[j], k] = 0


@cython.cfunc
@cython.inline
@cython.nogil
def describe_cut(
    split: cython.pointer[Split],
    how: cython.int,
    criterion: cython.int,
    choice: Index,
    table: double[:, ::1],
    present: cython.int[::1],
) -> cython.void:
    """Record a cut after the first `choice` present codes."""
    lower, upper = present[choice - 1] - FIRST_LEVEL, present[choice] - FIRST_LEVEL
    if how == ORDERED:
        split.kind, split.threshold = UP_TO_LEVEL, floor((lower + upper) / 2.0)
    else:
        split.kind, split.first, split.last = AT_MOST, lower, upper
    if criterion == AGREEMENT:
        lead: double = 0
        for j in range(choice):
            lead += table[present[j], 1] - table[present[j], 0]
        split.flipped = lead > 0


@cython.cfunc
@cython.nogil
def describe_groups(
    split: cython.pointer[Split],
    search: Search,
    table: double[:, ::1],
    present: cython.int[::1],
    branch: uchar[::1],
    levels: cython.int[:, ::1],
) -> cython.void:
    """Record two groups of levels. A surrogate gives no side to a level whose rows all lack the split's column."""
    split.kind, split.last = GROUPS, split.first
    for j in range(search.size):
        row = present[j]
        if search.criterion != AGREEMENT or table[row, 0] + table[row, 1] > 0:
            levels[split.last, 0], levels[split.last, 1] = row - FIRST_LEVEL, branch[row]
            split.last += 1


@cython.cfunc
@cython.nogil
def describe_multiway(
    split: cython.pointer[Split],
    rules: Rules,
    search: Search,
    n_codes: Index,
    weight: double,
    table: double[:, ::1],
    emphasis: Doubles,
    present: cython.int[::1],
    levels: cython.int[:, ::1],
) -> cython.void:
    """Record one branch per level. On entry `missing` is a place in `present`."""
    if rules.wants_ratio:
        terms: double = 0
        placed: double = 0
        for j in range(search.size):
            held = side_of(search.criterion, table, emphasis, present[j], 0, j == split.missing).weight
            terms += x_log_x(held)
            placed += held
        split.intrinsic_value = intrinsic_value(cython.address(rules), terms, placed, weight)
    if n_codes - search.size <= MOST_EMPTY_BRANCHES:
        split.kind, split.branches, split.last = EACH_LEVEL, n_codes, split.first
        if search.learning:
            split.missing = present[split.missing] - FIRST_LEVEL
        return
    split.kind, split.branches, split.rest = GROUPS, search.size + 1, search.size
    split.last = split.first + search.size
    for j in range(search.size):
        levels[split.first + j, 0], levels[split.first + j, 1] = present[j] - FIRST_LEVEL, j
