"""Recognise a column that only numbers or names the rows. It fits the training rows, and says nothing of new ones."""

import itertools
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from penjing.arrays import Floats
from penjing.column import Column
from penjing.errors import quoted, warn
from penjing.messages import tr
from penjing.options import Options
from penjing.options.recipes import RECIPES

MIN_ROWS_FOR_AN_ID = 10
MAX_GAPS_PER_ROW = 0.1
# A category is taken for an ID if it has at least this many levels per row.
ID_LEVELS_PER_ROW = 0.95

_ID_NAME = re.compile(r"(?i:(^|[^a-z])(id|no|key|index|row|serial)\W*$)|[a-z](Id|ID)$|[编序学工单]号")


def is_named_as_id(name: str) -> bool:
    """Whether a column's name says that it holds IDs."""
    return bool(_ID_NAME.search(name))


def could_number_rows(column: Column, lowest: float, highest: float, n_rows: int, n_left_out: int) -> bool:
    """Whether distinct whole numbers in this range would be a plain row number.

    They must leave no gaps, except for a few rows that were left out. Years and ages may do that too, so they must also
    start at 0 or 1, or have the name of an ID.
    """
    n_left_out = min(n_left_out, int(MAX_GAPS_PER_ROW * n_rows))
    if n_rows < MIN_ROWS_FOR_AN_ID or not n_rows <= float(highest) - float(lowest) + 1 <= n_rows + n_left_out:
        return False
    return (lowest >= 0 and highest <= n_rows + n_left_out) or is_named_as_id(column.name)


def _starts_with_distinct_integers(column: Column, values: Floats) -> bool:
    """A cheap test that rules out most columns."""
    first = values[:MIN_ROWS_FOR_AN_ID].tolist()
    return column.kind == "number" and len(set(first)) == MIN_ROWS_FOR_AN_ID and all(map(float.is_integer, first))


def _are_distinct_integers(values: Floats) -> bool:
    return bool((values == np.rint(values)).all()) and len(np.unique(values)) == len(values)


def _is_row_number(column: Column, values: Floats, n_left_out: int) -> bool:
    return (
        _starts_with_distinct_integers(column, values)
        and could_number_rows(column, values.min(), values.max(), len(values), n_left_out)
        and _are_distinct_integers(values)
    )


def _looks_like_id(column: Column, values: Floats) -> bool:
    """Whether nearly every row has a level of its own, or its own number that has an ID's name or no gaps."""
    n_rows = len(values)
    if column.kind == "category":
        enough = n_rows * ID_LEVELS_PER_ROW
        return n_rows >= MIN_ROWS_FOR_AN_ID and len(column.levels) >= enough and len(np.unique(values)) >= enough
    return (
        _starts_with_distinct_integers(column, values)
        and (is_named_as_id(column.name) or float(values.max()) - float(values.min()) == n_rows - 1)
        and _are_distinct_integers(values)
    )


def warn_of_id(column: Column) -> None:
    """Warn that a tree may split on a column that looks like an ID."""
    warn(
        tr(
            "Column {name} looks like a row number or an ID, which says nothing about new rows. "
            "Leave it out with {option.ignore}, or name it in {option.features} to confirm.",
            name=quoted(column.name),
        )
    )


def with_row_numbers(columns: Sequence[Column], found: Sequence[bool], options: Options) -> list[Column]:
    """Mark the columns that were found to be row numbers, and warn of each. Some other column must be left."""
    if not any(found):
        return list(columns)
    marked = [
        replace(column, row_number=is_found and not all(found)) for column, is_found in zip(columns, found, strict=True)
    ]
    for column in itertools.compress(marked, found):
        if column.row_number and RECIPES[options.algorithm].search.skips_row_numbers:
            warn(
                tr(
                    "Column {name} is a row number, which says nothing about new rows, so it is left out. "
                    "Name it in {option.ignore} to confirm, or in {option.features} to use it.",
                    name=quoted(column.name),
                )
            )
        else:
            warn_of_id(column)
    return marked


def checked_for_ids(
    columns: Sequence[Column], values: Floats, n_left_out: int, options: Options, doubted: Collection[str]
) -> list[Column]:
    """Mark the plain row numbers, and warn of the features that look like IDs, unless they are `doubted` already."""
    found = [_is_row_number(column, own, n_left_out) for column, own in zip(columns, values.T, strict=True)]
    for column, own, is_found in zip(columns, values.T, found, strict=True):
        if not is_found and column.name not in doubted and _looks_like_id(column, own):
            warn_of_id(column)
    return with_row_numbers(columns, found, options)
