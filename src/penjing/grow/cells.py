"""Lay a table out for searching: sort each numeric column once, and code the rest."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from penjing.grow.recipes import Recipe
from penjing.kernels import sorting
from penjing.kernels.records import COLUMN, FEW_VALUES, MULTIWAY, ONE_VS_REST, ORDERED, SORTED, SUBSET
from penjing.threads import over_ranges
from penjing.tree.loss import Floats
from penjing.tree.schema import Column, Schema
from penjing.tree.splits import Records

Cells = NDArray[np.uint32]

# A numeric column with few values is counted like a category, which needs no sort, once the table is long enough.
MOST_FEW_VALUES = 128
LEAST_ROWS_PER_VALUE = 200
KEYS_AT_ONCE = 1 << 20

_SEARCHES = {"multiway": MULTIWAY, "one_vs_rest": ONE_VS_REST, "subset": SUBSET}


@dataclass(frozen=True, slots=True)
class Layout:
    """How each column is searched, and the values that the codes of a few-valued column stand for."""

    columns: Records
    distinct: Floats
    any_sorted: bool
    any_coded: bool


def _describe(column: Column, recipe: Recipe) -> tuple[int, int, int, int]:
    if column.kind != "category":
        return SORTED, 0, 0, column.kind != "number"
    search = _SEARCHES[recipe.categorical_splits]
    return ORDERED if column.ordered and search != MULTIWAY else search, len(column.levels), 0, 0


def lay_out(values: Floats, schema: Schema, recipe: Recipe, threads: int) -> tuple[Layout, Cells]:
    """The layout, and the cells of the root."""
    n_rows, n_columns = values.shape
    columns = np.array([_describe(column, recipe) for column in schema.columns], COLUMN)
    # Rules about the gaps between neighbouring values are kept only by the sorted search.
    few = 0 if recipe.manner.cut_gap else min(MOST_FEW_VALUES, n_rows // LEAST_ROWS_PER_VALUE)
    distinct = np.full((n_columns, few), np.nan)
    cells = np.empty((n_columns, n_rows), np.uint32)
    row_bits = n_rows.bit_length()
    is_sorted = [False] * n_columns

    def fill(first: int, last: int) -> None:
        for j in range(first, last):
            if schema.columns[j].kind == "category":
                sorting.code_levels(values, j, cells[j])
            elif (
                few and (n := sorting.code_few_values(values, j, distinct[j], np.zeros(4096, np.uint32), cells[j])) >= 0
            ):
                distinct[j].sort()
                columns[j] = FEW_VALUES, n, 0, columns[j]["whole"]
            else:
                is_sorted[j] = True
        to_sort = np.array([j for j in range(first, last) if is_sorted[j]], np.intp)
        step = max(1, KEYS_AT_ONCE // n_rows)
        buffer = np.empty((min(step, len(to_sort)), n_rows), np.uint64)
        for start in range(0, len(to_sort), step):
            chosen = to_sort[start : start + step]
            keys = buffer[: len(chosen)]
            sorting.pack_keys(values, chosen, row_bits, keys)
            keys.sort(axis=1)
            sorting.unpack_keys(values, chosen, row_bits, keys, columns, cells)

    over_ranges(fill, n_columns, values.size, threads)
    return Layout(columns, distinct, any(is_sorted), not all(is_sorted)), cells
