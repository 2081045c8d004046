from penjing.kernels.records import Array

def rank(scores: Array, ties: Array, ranking: Array) -> None: ...
def roundest(lower: float, upper: float, near: float) -> float: ...
def finish(
    found: Array,
    found_levels: Array,
    nodes: Array,
    ranking: Array,
    columns: Array,
    values: Array,
    distinct: Array,
    strict: bool,
    rounding: bool,
    uppers: Array,
    kept: Array,
    levels: Array,
) -> int: ...
