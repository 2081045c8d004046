"""Decide how each column of a table is searched: in sorted order, or through a histogram of its codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats, Indices
from penjing.column import Column
from penjing.kernels import presort
from penjing.kernels.records import COLUMN_SEARCH, FEW_VALUES, MULTIWAY, ONE_VS_REST, ORDERED, SORTED, SUBSET
from penjing.options.recipes import Recipe
from penjing.tasks import Task
from penjing.threads import MAX_STREAMED_WORK, over_ranges
from penjing.tree.schema import Schema
from penjing.tree.splits import Records

# A numeric column with few distinct values is searched through a histogram, which needs no sort. That is faster only
# if there are many rows for each value.
MAX_FEW_VALUES = 128
MIN_ROWS_PER_VALUE = 200

_NO_RANKS = np.empty((0, 0), np.uint8)
_CATEGORY_METHODS = {"multiway": MULTIWAY, "one_vs_rest": ONE_VS_REST, "subset": SUBSET}


@dataclass(frozen=True, slots=True)
class ColumnLayout:
    """How each column is searched, and the number that each code of a FEW_VALUES column stands for.

    `ranks` has those columns' entries, if the table is in memory. The columns in `skipped` are given no split.
    """

    columns: Records
    distinct: Floats
    ranks: NDArray[np.uint8]
    skipped: Indices
    any_sorted: bool
    any_coded: bool

    def of_column(self, column: int) -> "ColumnLayout":
        """The layout of a table that has just one of these columns."""
        columns = self.columns[[column]]
        is_sorted = bool(columns["method"][0] == SORTED)
        distinct, skipped = self.distinct[column : column + 1], self.skipped[self.skipped == column] - column
        return ColumnLayout(columns, distinct, _NO_RANKS, skipped, any_sorted=is_sorted, any_coded=not is_sorted)


def _column_search(column: Column, recipe: Recipe, direction: int) -> tuple[int, ...]:
    """A column's COLUMN_SEARCH record, as far as it is known before the values are read."""
    method = SORTED
    if column.kind == "category":
        method = _CATEGORY_METHODS[recipe.categorical_splits]
        if column.ordered and (method != MULTIWAY or direction):
            method = ORDERED
    has_missing = has_ties = False
    return method, len(column.levels), has_missing, has_ties, direction, column.day


def _skipped(schema: Schema, recipe: Recipe) -> Indices:
    return np.flatnonzero([column.row_number and recipe.search.skips_row_numbers for column in schema.columns])


def _column_searches(schema: Schema, recipe: Recipe, task: Task) -> Records:
    columns = zip(schema.columns, task.directions or repeat(0), strict=False)
    return np.array([_column_search(column, recipe, direction) for column, direction in columns], COLUMN_SEARCH)


def column_layout(values: Floats, schema: Schema, recipe: Recipe, task: Task, threads: int) -> ColumnLayout:
    """How each column of a table in memory is to be searched."""
    n_rows, n_columns = values.shape
    columns = _column_searches(schema, recipe, task)
    methods = columns["method"]
    # Only the sorted search can keep a minimum gap between the values on either side of a cut.
    max_distinct = 0 if recipe.search.min_value_gap else min(MAX_FEW_VALUES, n_rows // MIN_ROWS_PER_VALUE)
    distinct = np.full((n_columns, max_distinct), np.nan)
    ranks = np.empty((n_columns, n_rows), np.uint8) if max_distinct else _NO_RANKS

    def find_few_values(first: int, last: int) -> None:
        numeric = first + (methods[first:last] == SORTED).nonzero()[0]
        n_distinct = np.zeros(len(numeric), np.intp)
        presort.find_few_values(values, numeric, n_distinct, distinct, ranks)
        coded = numeric[n_distinct >= 0]
        methods[coded], columns["n_codes"][coded] = FEW_VALUES, n_distinct[n_distinct >= 0]
        distinct[first:last].sort(axis=1)

    if max_distinct:
        over_ranges(find_few_values, n_columns, values.size, threads, MAX_STREAMED_WORK)
    n_sorted = np.count_nonzero(methods == SORTED)
    return ColumnLayout(
        columns,
        distinct,
        ranks if max_distinct and (methods == FEW_VALUES).any() else _NO_RANKS,
        _skipped(schema, recipe),
        any_sorted=bool(n_sorted),
        any_coded=bool(n_sorted < n_columns),
    )


def coded_layout(schema: Schema, recipe: Recipe, task: Task, distinct: Sequence[Floats]) -> ColumnLayout:
    """The layout of a table that is already coded, given the values that each column's codes stand for."""
    columns = _column_searches(schema, recipe, task)
    numeric = np.flatnonzero(columns["method"] == SORTED)
    columns["method"][numeric], columns["n_codes"] = FEW_VALUES, [len(values) for values in distinct]
    padded = np.full((len(columns), columns["n_codes"][numeric].max(initial=0)), np.nan)
    for j in numeric.tolist():
        padded[j, : len(distinct[j])] = distinct[j]
    return ColumnLayout(columns, padded, _NO_RANKS, _skipped(schema, recipe), any_sorted=False, any_coded=True)
