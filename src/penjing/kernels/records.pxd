# What the kernels share: array types, records, and the one rule from a value to a branch.

from libc.math cimport INFINITY, fabs, log, log2, sqrt

cdef extern from *:
    """
    #if defined(__GNUC__)
    #define penjing_prefetch(address) __builtin_prefetch(address)
    #else
    #define penjing_prefetch(address)
    #endif
    """
    # Start to load memory that will be read soon.
    void prefetch "penjing_prefetch" (const void* address) noexcept nogil

ctypedef Py_ssize_t Index

# Read-only arrays. Those that a kernel writes are spelled out where they are declared.
ctypedef const double[:, :] Values  # Stored by rows or by columns.
ctypedef const double[::1] Doubles
ctypedef const double[:, ::1] Doubles2D
ctypedef const double[:, :, ::1] Doubles3D
ctypedef const int[::1] Ints
ctypedef const int[:, ::1] Ints2D
ctypedef const unsigned int[::1] UInts
ctypedef const unsigned char[::1] Flags
ctypedef const unsigned char[:, ::1] Flags2D
ctypedef const unsigned short[:, ::1] Codes
ctypedef const Py_ssize_t[::1] Indices
ctypedef const Py_ssize_t[:, ::1] Indices2D

# A split may list values in rows `first` to `last` of a shared table. Each row is (value, branch), in order of value.
# The first three kinds are cuts. A cut into bands lists its thresholds after the lowest, each with the band above it.
cpdef enum:  # Split.kind
    NO_SPLIT
    AT_MOST      # x <= threshold
    BELOW        # x < threshold
    UP_TO_LEVEL  # The ordered levels up to the code in `threshold`, against those above it.
    ONE_LEVEL    # The code in `threshold`, against all others.
    GROUPS       # The listed codes take their branches. Other known levels take `rest`.
    EACH_LEVEL   # The code is the branch.
    PRESENCE     # Any value, against a missing one.

cpdef enum:  # ColumnSearch.method. All but the first use a histogram.
    SORTED       # Numbers, scanned in order.
    FEW_VALUES   # Numbers, with one bin per distinct value.
    ORDERED      # Ordered levels, cut like numbers.
    MULTIWAY     # One branch per level.
    ONE_VS_REST  # One level against the others.
    SUBSET       # Any two groups of levels.

cpdef enum:  # SearchParams.criterion
    GINI
    ENTROPY
    AGREEMENT    # For surrogates: the weight that goes the same way as in another split.
    SQUARED_ERROR        # This and those after it are for a numeric target.
    POISSON              # Half the Poisson deviance.
    POISSON_WITH_EVENTS  # The same, in a search that rules out a branch with no events.

cpdef enum:
    UNSEEN = -1     # The code of a level that training did not meet.
    NO_BRANCH = -1  # As Split.missing in a fitted tree, this sends a row down every branch.

cdef struct Split:
    double threshold
    double gain
    double intrinsic_value
    double statistic     # This and the next three are the split's `Significance`. If it was not tested, `df` is 0.
    double log_p_value
    double error_df
    int df
    int column
    int first
    int last
    int rest
    int missing          # The branch for a row that neither the split nor a surrogate can place.
    int branches         # One of them may take no value, and be there only for `missing`.
    signed char kind
    signed char flipped  # The two branches change places.
    signed char learned  # `missing` was chosen for rows with no value, and is not just the heaviest branch.
    signed char chosen_by  # A `ChosenBy` of tree/fit_info.py, which the kernels only copy.

# How one column is searched.
cdef struct ColumnSearch:
    int method
    int n_codes
    int has_missing  # This and `has_ties` are set only for a sorted column.
    int has_ties
    int direction    # Of its monotone constraint: 1 if the prediction may only rise with it, -1 if only fall. Else 0.
    double day       # The length of a day in a column of dates or times, whose thresholds are whole numbers. Else 0.

ctypedef const Split[:, ::1] Splits2D
ctypedef const ColumnSearch[::1] ColumnSearches

# A field with no comment is the one of that name in `SearchRules` or `Recipe`, in options/recipes.py.
cdef struct SearchParams:
    int criterion
    bint learn_missing     # Missing values are tried in each branch.
    bint unit_weights      # Every slot weighs 1, so faster scans apply.
    bint unaltered_priors  # Every altered prior is 1.
    bint gain_ratio        # Intrinsic values are needed.
    bint missing_in_ratio
    bint known_rows_only   # This is also set whenever rows are not fractional.
    bint two_branches_suffice
    bint mdl_correction
    int all_subsets_up_to
    double min_samples_leaf
    double slack
    double min_value_gap
    double min_side_share  # This is already divided by the number of classes.
    double max_side_requirement
    double min_disagreement

# What a monotone constraint asks of the means on the two sides of a cut at one node. A mean is the mean target, the
# share of the second of two classes, or a rate. Residuals are measured from `centre`.
cdef struct Order:
    int direction
    double centre
    double low
    double high
    double slack

# The best split found so far in one column at one node.
cdef struct BestSplit:
    double gain   # The gain times the node's effective weight.
    Index choice  # Which split it is, as each search numbers them. 0 means that there is none.
    int missing
    double left   # The weights of the two branches.
    double right


cdef inline double tolerance() noexcept nogil:
    # The relative difference below which two numbers are tied.
    return 1e-9


cdef inline double x_log_x(double x) noexcept nogil:
    return x * log2(x) if x > 0 else 0


cdef inline double entropy_term(const double* of_counts, double x) noexcept nogil:
    # x log x, from a table if there is one. Then x must be a count.
    return of_counts[<Index> x] if of_counts else x_log_x(x)


cdef inline double poisson_purity(int criterion, double events, double exposure, double all_events) noexcept nogil:
    # The purity of a part of some rows that have `all_events`. Subtraction may leave a trace of events in one with none.
    if events > all_events * 1e-14 and exposure > 0:
        return events * log(events / exposure)
    return -INFINITY if criterion == POISSON_WITH_EVENTS else 0


cdef inline Index first_entry(Indices2D spans, Index node, Index column, Index n_columns) noexcept nogil:
    # Where a node's entries for one column begin.
    return spans[node, 0] * n_columns + column * (spans[node, 1] - spans[node, 0])


cdef inline Index level_entry(double value) noexcept nogil:
    # A category's code plus one, or 0 if it is missing. To the search, a level that training did not meet is missing.
    return <Index> value + 1 if value >= 0 else 0


cdef inline double min_branch_weight(
    const SearchParams* params, double limit, double known, double weight
) noexcept nogil:
    # The known weight that a branch needs to meet a size limit, allowing for rounding. Fractional rows will be shared
    # out in proportion to the known weight, so where they count, they make up the rest.
    if not params.known_rows_only:
        limit *= known / weight
    return limit * (1 - tolerance()) - params.slack


cdef inline Order order_at(
    int criterion, int direction, Doubles2D sums, Doubles2D bounds, Index node
) noexcept nogil:
    # The order for a column with this direction. There is none in a search that is given no bounds.
    cdef double centre, scale = 1
    if not direction or not bounds.shape[0]:
        return Order(0, 0, 0, 0, 0)
    if criterion == SQUARED_ERROR:
        centre = sums[node, 1]
        scale = sqrt(sums[node, 2] / sums[node, 0]) + 1e-6 * fabs(centre)
    elif criterion >= POISSON:
        centre, scale = 0, sums[node, 1] / sums[node, 3]
    else:
        centre = sums[node, 1] / (sums[node, 0] + sums[node, 1])
    return Order(direction, centre, bounds[node, 0], bounds[node, 1], tolerance() * scale)


cdef inline bint keeps_order(Order order, double left, double right) noexcept nogil:
    # Whether two means run in the right direction, and lie within the node's bounds.
    return (
        (left - right) * order.direction <= order.slack
        and min(left, right) >= order.low - order.slack
        and max(left, right) <= order.high + order.slack
    )


cdef inline double intrinsic_value(
    const SearchParams* params, double terms, double placed, double weight
) noexcept nogil:
    # The entropy of the branches' weights. `terms` sums x log x over those, which add up to `placed`.
    if params.missing_in_ratio:
        terms += x_log_x(weight - placed)
        placed = weight
    return log2(placed) - terms / placed


cdef inline void fill_binary_split(
    Split* split, const SearchParams* params, BestSplit best, double weight, double effective_weight
) noexcept nogil:
    # Fill in the fields that all two-way candidates share. The two weights are the node's.
    split.gain = max(best.gain, 0.0) / effective_weight
    split.branches = 2
    split.missing = best.missing
    split.learned = best.missing != NO_BRANCH
    if params.gain_ratio:
        split.intrinsic_value = intrinsic_value(
            params, x_log_x(best.left) + x_log_x(best.right), best.left + best.right, weight
        )


cdef inline Split no_split(int column) noexcept nogil:
    # The record for a column that cannot split a node. Its gain is negative.
    return Split(0, -1, 0, 0, 0, 0, 0, column, 0, 0, NO_BRANCH, NO_BRANCH, 0, NO_SPLIT, 0, 0, 0)


cdef inline int band_of(const Split* split, Doubles2D listed, double value) noexcept nogil:
    # The branch of a value that is past a cut's lowest threshold.
    cdef int row, branch = 1
    for row in range(split.first, split.last):
        if value < listed[row, 0] or (value == listed[row, 0] and split.kind != BELOW):
            break
        branch = <int> listed[row, 1]
    return branch


cdef inline int branch_of(const Split* split, Doubles2D listed, double value) noexcept nogil:
    # The branch that one split gives a value, or NO_BRANCH if it cannot say.
    cdef int low, high, middle
    cdef bint above
    if value != value or split.kind == NO_SPLIT:
        return NO_BRANCH
    if split.kind <= UP_TO_LEVEL:
        if split.kind == UP_TO_LEVEL and value == UNSEEN:
            return NO_BRANCH
        above = value >= split.threshold if split.kind == BELOW else value > split.threshold
        if split.first < split.last and above:
            return band_of(split, listed, value)
        return above ^ split.flipped
    if split.kind == ONE_LEVEL:
        return (value != split.threshold) ^ split.flipped
    if split.kind == PRESENCE:
        return split.flipped
    if value == UNSEEN:
        return NO_BRANCH
    if split.kind == EACH_LEVEL:
        return <int> value
    # GROUPS: find the code by binary search.
    low, high = split.first, split.last
    while low < high:
        middle = low + (high - low) // 2
        if listed[middle, 0] < value:
            low = middle + 1
        else:
            high = middle
    if low < split.last and listed[low, 0] == value:
        return <int> listed[low, 1] ^ split.flipped
    return split.rest


cdef inline int branch_taken(Splits2D splits, Index index, Doubles2D listed, Values values, Index row) noexcept nogil:
    # The split decides if it can. Otherwise its first surrogate that can does, or else its rule for missing values.
    cdef Index rank
    cdef int branch
    for rank in range(splits.shape[1]):
        branch = branch_of(&splits[index, rank], listed, values[row, splits[index, rank].column])
        if branch != NO_BRANCH:
            return branch
    return splits[index, 0].missing
