from penjing.kernels.records import Array

def best_groupings(
    rules: dict[str, float],
    columns: Array,
    first_column: int,
    last_column: int,
    cells: Array,
    spans: Array,
    sums: Array,
    ties: Array,
    labels: Array,
    weights: Array,
    residuals: Array,
    emphasis: Array,
    table: Array,
    marks: Array,
    present: Array,
    pairs: Array,
    level_starts: Array,
    levels: Array,
    found: Array,
) -> None: ...
