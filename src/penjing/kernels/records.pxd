# What the kernels share: array types, records, and the one rule from a value to a branch.

from libc.math cimport log2

ctypedef Py_ssize_t Index

# Read-only arrays. Those that a kernel writes are spelled out in its signature.
ctypedef const double[:, :] Values
ctypedef const double[::1] Doubles
ctypedef const double[:, ::1] Sums
ctypedef const int[::1] Ints
ctypedef const int[:, ::1] Levels
ctypedef const Py_ssize_t[::1] Indices
ctypedef const Py_ssize_t[:, ::1] Spans
ctypedef const unsigned int[::1] Cells

cpdef enum:  # Split.kind
    NO_SPLIT
    AT_MOST      # x <= threshold
    BELOW        # x < threshold
    UP_TO_LEVEL  # ordered levels up to the code in `threshold`, against those above
    ONE_LEVEL    # the code in `threshold`, against all else
    GROUPS       # levels[first:last] holds (code, branch) by rising code; other known levels take `rest`
    EACH_LEVEL   # the code is the branch
    PRESENCE     # any value, against none

cpdef enum:  # Column.search
    SORTED
    FEW_VALUES
    ORDERED
    MULTIWAY
    ONE_VS_REST
    SUBSET

cpdef enum:  # Rules.criterion
    GINI
    ENTROPY
    SQUARED_ERROR
    AGREEMENT    # with another split's two sides, for surrogates

cpdef enum:
    UNSEEN = -1     # the code of a level that training did not meet
    NO_BRANCH = -1  # as Split.missing of a fitted tree: down every branch

cdef struct Split:
    double threshold
    double gain
    double intrinsic_value
    int column
    int first
    int last
    int rest
    int missing
    int branches
    int kind
    short flipped  # the two branches change places
    short learned  # `missing` was chosen on rows that had no value

cdef struct Column:
    int search
    int n_codes
    int has_missing
    int has_ties
    int whole  # thresholds must be whole numbers, as for dates

ctypedef const Split[:, ::1] SplitRows
ctypedef const Column[::1] Columns

cdef struct Rules:
    int criterion
    bint learn_missing
    bint unit_weights
    bint plain_classes  # no emphasis
    bint wants_ratio
    bint missing_in_ratio
    bint shares_count
    bint two_branches_suffice
    bint charge_cuts
    int all_subsets_up_to
    double min_leaf
    double slack
    double cut_gap
    double side_share
    double side_cap
    double min_disagreement

cdef struct Settled:
    double gain
    Index choice
    int missing
    double left
    double right


cdef inline double tolerance() noexcept nogil:
    return 1e-9


cdef inline double x_log_x(double x) noexcept nogil:
    return x * log2(x) if x > 0 else 0


cdef inline Index cells_at(Spans spans, Index node, Index column, Index n_columns) noexcept nogil:
    return spans[node, 0] * n_columns + column * (spans[node, 1] - spans[node, 0])


cdef inline double least_side(const Rules* rules, double min_leaf, double known, double weight) noexcept nogil:
    # The known weight that a branch needs. Where fractional rows count, they make up the rest.
    if rules.shares_count:
        min_leaf *= known / weight
    return min_leaf * (1 - tolerance()) - rules.slack


cdef inline double intrinsic_value(const Rules* rules, double terms, double placed, double weight) noexcept nogil:
    # `terms` sums x log x over the weights of the branches, which hold `placed` of the node's weight.
    if rules.missing_in_ratio:
        terms += x_log_x(weight - placed)
        placed = weight
    return log2(placed) - terms / placed


cdef inline void settle(Split* split, const Rules* rules, Settled best, double weight, double mass) noexcept nogil:
    # Fill in a two-way candidate. `mass` is the node's weight with emphasis.
    split.gain = max(best.gain, 0.0) / mass
    split.branches = 2
    split.missing = best.missing
    split.learned = best.missing != NO_BRANCH
    if rules.wants_ratio:
        split.intrinsic_value = intrinsic_value(
            rules, x_log_x(best.left) + x_log_x(best.right), best.left + best.right, weight
        )


cdef inline Split no_split(int column) noexcept nogil:
    return Split(0, -1, 0, column, 0, 0, NO_BRANCH, NO_BRANCH, 0, NO_SPLIT, 0, 0)


cdef inline int branch_of(const Split* split, Levels levels, double value) noexcept nogil:
    cdef int low, high, middle
    if value != value or split.kind == NO_SPLIT:
        return NO_BRANCH
    if split.kind == AT_MOST:
        return (value > split.threshold) ^ split.flipped
    if split.kind == BELOW:
        return (value >= split.threshold) ^ split.flipped
    if split.kind == ONE_LEVEL:
        return (value != split.threshold) ^ split.flipped
    if split.kind == PRESENCE:
        return split.flipped
    if value == UNSEEN:
        return NO_BRANCH
    if split.kind == UP_TO_LEVEL:
        return (value > split.threshold) ^ split.flipped
    if split.kind == EACH_LEVEL:
        return <int> value
    low, high = split.first, split.last
    while low < high:
        middle = low + (high - low) // 2
        if levels[middle, 0] < value:
            low = middle + 1
        else:
            high = middle
    if low < split.last and levels[low, 0] == value:
        return levels[low, 1] ^ split.flipped
    return split.rest


cdef inline int branch_taken(SplitRows splits, Index index, Levels levels, Values values, Index row) noexcept nogil:
    # The split decides, else its first surrogate that can, else its rule for missing values.
    cdef Index rank
    cdef int branch
    for rank in range(splits.shape[1]):
        branch = branch_of(&splits[index, rank], levels, values[row, splits[index, rank].column])
        if branch != NO_BRANCH:
            return branch
    return splits[index, 0].missing
