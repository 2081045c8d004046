"""How much searching each effort buys on a table. It is counted in cells and not in seconds, so that trees repeat."""

from dataclasses import dataclass

import numpy as np

from penjing.tables.examples import Examples

WORK = {1: 0.25, 2: 1, 3: 8}
# For one unit of work.
FOREST_CELLS = 3_000_000
INVENTED_CELLS = 170_000
LOOKAHEAD_CELLS = 480_000
LOOKAHEAD_ROWS = 50_000
ROW_OVERHEAD = 4  # What moving a row costs, in cells.
ROWS_TO_CHECK = 1000
MOST_TREES = 48
INVENTED_PER_ROW = 30
# A smaller forest knows no more than one tree.
LEAST_TREES = 12
WIDE, NARROW = (5, 5, 4, 3, 3, 3), (3, 3, 2)
WIDEST = (6,) * 10


@dataclass(frozen=True)
class Plan:
    """The trees of the helper forest, the rows that it labels, and the columns to try at each depth."""

    n_trees: int
    n_invented: int
    widths: tuple[int, ...]


def _cells_per_row(examples: Examples) -> float:
    """What searching a row costs. A numeric column with gaps is scanned twice, and each class adds to every scan."""
    columns = examples.schema.columns
    numeric = [column.kind != "category" for column in columns]
    gaps = np.isnan(examples.values[:ROWS_TO_CHECK, numeric]).any(axis=0)
    return ROW_OVERHEAD + len(columns) + int(gaps.sum()) + len(examples.schema.target.levels) / 2


def plan_for(examples: Examples, effort: int) -> Plan:
    """The most that this effort affords."""
    work, n_rows = WORK[effort], len(examples)
    cells_per_row = _cells_per_row(examples)
    n_trees = int(min(MOST_TREES * work**0.5, FOREST_CELLS * work / (n_rows * cells_per_row)))
    n_invented = int(min(INVENTED_PER_ROW * n_rows * work**0.5, INVENTED_CELLS * work / cells_per_row))
    if n_trees < LEAST_TREES or n_invented < n_rows or n_rows < 10:
        n_trees = n_invented = 0
    copies = 1 if examples.schema.regression else 2  # An invented row has one for each likely class.
    load = max((n_rows + copies * n_invented) * cells_per_row / LOOKAHEAD_CELLS, 2 * n_rows / LOOKAHEAD_ROWS) / work
    widths = () if load > 2 else NARROW if load > 1 or work < 1 else WIDE if load > 0.5 or work == 1 else WIDEST
    return Plan(n_trees, n_invented, widths)
