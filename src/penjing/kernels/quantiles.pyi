from penjing.kernels.records import Array

def accumulate(
    parents: Array,
    leaves: Array,
    weights: Array,
    targets: Array,
    marks: Array,
    passed: Array,
    n_found: Array,
    found: Array,
) -> None: ...
