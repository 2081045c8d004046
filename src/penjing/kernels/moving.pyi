from penjing.kernels.records import Array

def find_branches(
    values: Array,
    rows: Array,
    weights: Array,
    spans: Array,
    splits: Array,
    levels: Array,
    first_child: Array,
    branches: Array,
    known: Array,
) -> int: ...
def heaviest(weights: Array, first_child: Array, branch: Array) -> None: ...
def count_slots(
    spans: Array, first_child: Array, shares: Array, branches: Array, places: Array, owned: Array, child_spans: Array
) -> int: ...
def move_slots(
    rows: Array,
    weights: Array,
    spans: Array,
    first_child: Array,
    shares: Array,
    branches: Array,
    places: Array,
    owned: Array,
    child_spans: Array,
    origins: Array,
    new_rows: Array,
    new_weights: Array,
) -> None: ...
def sum_classes(
    classes: Array, rows: Array, weights: Array, spans: Array, labels: Array, residuals: Array, sums: Array
) -> None: ...
def sum_numbers(targets: Array, rows: Array, weights: Array, spans: Array, residuals: Array, sums: Array) -> None: ...
def weigh(criterion: int, sums: Array, emphasis: Array, weights: Array, impurities: Array) -> None: ...
def move_cells(
    columns: Array,
    first_column: int,
    last_column: int,
    cells: Array,
    spans: Array,
    first_child: Array,
    branches: Array,
    places: Array,
    owned: Array,
    child_spans: Array,
    origins: Array,
    wanted: Array,
    cursors: Array,
    moved: Array,
) -> None: ...
