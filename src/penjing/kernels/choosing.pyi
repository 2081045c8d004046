from penjing.kernels.records import Array

def rank(scores: Array, ties: Array, ranking: Array) -> None: ...
def finish(
    found: Array,
    found_levels: Array,
    nodes: Array,
    ranking: Array,
    columns: Array,
    values: Array,
    distinct: Array,
    strict: bool,
    uppers: Array,
    kept: Array,
    levels: Array,
) -> int: ...
