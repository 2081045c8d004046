from penjing.kernels.records import Array

def breadth_first(first_child: Array, n_children: Array, order: Array, parents: Array, depths: Array) -> int: ...
def hurry(values: Array, thresholds: Array, steps: Array, nodes: Array) -> None: ...
def descend(values: Array, first_child: Array, split_of: Array, splits: Array, levels: Array, nodes: Array) -> int: ...
def spread(
    values: Array,
    rows: Array,
    first_child: Array,
    split_of: Array,
    splits: Array,
    levels: Array,
    shares: Array,
    leaves_only: bool,
    stack: Array,
    reach: Array,
    visits: Array,
    weights: Array,
) -> tuple[int, int]: ...
