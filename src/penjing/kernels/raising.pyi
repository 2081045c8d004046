from penjing.kernels.records import Array

def prune_for_a_while(
    rule: dict[str, float],
    values: Array,
    classes: Array,
    costs: Array,
    splits: Array,
    levels: Array,
    first_child: Array,
    split_of: Array,
    sums: Array,
    charges: Array,
    rows: Array,
    weights: Array,
    branches: Array,
    known: Array,
    cursors: Array,
    frames: Array,
    height: int,
    effort: int,
) -> tuple[int, int]: ...
