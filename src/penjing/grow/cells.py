"""Lay a table out for searching: sort each numeric column once, and code the rest."""

from collections.abc import Sequence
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

    def of_column(self, column: int) -> "Layout":
        """The layout of a table that has just one of these columns."""
        columns = self.columns[[column]]
        is_sorted = bool(columns["search"][0] == SORTED)
        return Layout(columns, self.distinct[column : column + 1], is_sorted, not is_sorted)


def _describe(column: Column, recipe: Recipe) -> tuple[int, ...]:
    if column.kind != "category":
        return SORTED, 0, 0, 0, column.kind != "number"
    search = _SEARCHES[recipe.categorical_splits]
    return ORDERED if column.ordered and search != MULTIWAY else search, len(column.levels), 0, 0, 0


def lay_out(values: Floats, schema: Schema, recipe: Recipe, threads: int, cells: Cells) -> Layout:
    """Write the root's cells, columns by rows, and say how each column is to be searched."""
    n_rows, n_columns = values.shape
    columns = np.array([_describe(column, recipe) for column in schema.columns], COLUMN)
    # Rules about the gaps between neighbouring values are kept only by the sorted search.
    few = 0 if recipe.manner.cut_gap else min(MOST_FEW_VALUES, n_rows // LEAST_ROWS_PER_VALUE)
    distinct = np.full((n_columns, few), np.nan)
    row_bits = n_rows.bit_length()
    searches = columns["search"]

    def fill(first: int, last: int) -> None:
        for j in range(first, last):
            if schema.columns[j].kind == "category":
                sorting.code_levels(values, j, cells[j])
        to_sort = first + (searches[first:last] == SORTED).nonzero()[0]
        if few:
            counts = np.zeros(len(to_sort), np.intp)
            sorting.code_few_values(values, to_sort, np.zeros((len(to_sort), 2048), np.uint8), counts, distinct, cells)
            coded, to_sort = to_sort[counts >= 0], to_sort[counts < 0]
            searches[coded], columns["n_codes"][coded] = FEW_VALUES, counts[counts >= 0]
            distinct[first:last].sort(axis=1)
        # Several columns at once, as each pass over a table stored by rows reads all of it.
        step = max(1, KEYS_AT_ONCE // n_rows, (last - first) // 4)
        buffer = np.empty((min(step, len(to_sort)), n_rows), np.uint64)
        for start in range(0, len(to_sort), step):
            chosen = to_sort[start : start + step]
            keys = buffer[: len(chosen)]
            sorting.pack_keys(values, chosen, row_bits, keys)
            keys.sort(axis=1)
            sorting.unpack_keys(values, chosen, row_bits, keys, columns, cells)

    over_ranges(fill, n_columns, values.size, threads)
    n_sorted = np.count_nonzero(searches == SORTED)
    return Layout(columns, distinct, bool(n_sorted), bool(n_sorted < n_columns))


def coded_layout(schema: Schema, recipe: Recipe, distinct: Sequence[Floats]) -> Layout:
    """The layout of a table that is coded already, given the values that each column's codes stand for."""
    columns = np.array([_describe(column, recipe) for column in schema.columns], COLUMN)
    numeric = np.flatnonzero(columns["search"] == SORTED)
    columns["search"][numeric], columns["n_codes"] = FEW_VALUES, [len(values) for values in distinct]
    padded = np.full((len(columns), columns["n_codes"][numeric].max(initial=0)), np.nan)
    for j in numeric.tolist():
        padded[j, : len(distinct[j])] = distinct[j]
    return Layout(columns, padded, any_sorted=False, any_coded=True)
