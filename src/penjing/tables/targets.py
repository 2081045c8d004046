"""A table's target and weights: where they are, which rows have them, and what task they make."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing import limits
from penjing.errors import Error, counted, quoted, warn
from penjing.tables.cells import Blanks
from penjing.tables.doubts import FEW_NUMBERS
from penjing.tables.frames import column_from
from penjing.tables.levels import Matcher
from penjing.tables.raw import RawColumn, RawTable
from penjing.tables.spellings import DECIMAL_MARKS, as_numbers
from penjing.tables.typing import Typed, Typist
from penjing.tree.loss import Floats
from penjing.tree.schema import Column

MOST_WHOLE_NUMBERS_AS_CLASSES = 20


def locate(table: RawTable, given: Any, option: str) -> tuple[int | None, str, RawColumn]:
    """The position, name and cells of a target or of weights, given as a column's name or as the values themselves."""
    if isinstance(given, str | int | np.integer) and not isinstance(given, bool):
        position = table.position(given if isinstance(given, str) else int(given), "" if option == "target" else option)
        return position, table.names[position], table.column(position)
    name = getattr(given, "name", None)
    name = name if isinstance(name, str) and name else option
    column = column_from(given, name)
    if len(column.data) != table.n_rows:
        raise Error(
            f"{option} has {counted(len(column.data), 'value')}, but {table.source} has {counted(table.n_rows, 'row')}."
        )
    return None, name, column


def rows_with_target(table: RawTable, name: str, raw: RawColumn, blanks: Blanks, classes: Any) -> NDArray[np.bool_]:
    """Which rows have a target. Says how many do not."""
    if raw.distinct is None:
        known = (
            blanks.without(raw.data) == raw.data
            if blanks.texts and raw.data.dtype.kind in "iuf"
            else raw.data == raw.data
        )
    else:
        markers = table.from_file and not raw.declared
        cells = blanks.cleaned(raw.distinct, markers, Matcher(classes or ()).by_text)
        known = np.array([cell is not None for cell in cells], bool)[raw.data]
    report_lost(table, name, known)
    return known


def report_lost(table: RawTable, name: str, known: NDArray[np.bool_]) -> None:
    """Say how many rows have no target."""
    if known.all():
        return
    if not known.any():
        raise Error(f"No row of {table.source} has a value for the target {quoted(name)}.")
    lost = len(known) - int(known.sum())
    warn(f"{counted(lost, 'row')} with no value for the target {quoted(name)} {'is' if lost == 1 else 'are'} left out.")


def weights_of(typist: Typist, name: str, raw: RawColumn, used: NDArray[np.bool_]) -> Floats:
    """The weights, checked on the rows that are used."""
    if raw.data.dtype == bool:
        return raw.data.astype(float)
    column, weights = typist.settle(typist.guess(name, raw))
    if column.kind != "number":
        raise Error(f"The weights in {quoted(name)} must be numbers.")
    fine = (weights == 0) | ((weights >= limits.SMALLEST_WEIGHT) & (weights <= limits.LARGEST_WEIGHT))
    for row in np.flatnonzero(used & ~fine)[:1]:
        weight = weights[row]
        fault = "missing" if weight != weight else f"negative ({weight:g})" if weight < 0 else f"{weight:g}"
        raise Error(
            f"The weight of {typist.table.place_of(row)} is {fault}. A weight in sample_weight counts rows: "
            f"it is 0, or from {limits.SMALLEST_WEIGHT:g} to {limits.LARGEST_WEIGHT:g}."
        )
    if not weights[used].any():
        raise Error("Every weight in sample_weight is zero, which leaves no rows.")
    return weights


def check_quantities(name: str, values: Floats) -> None:
    """Refuse a regression target whose squares float64 cannot hold."""
    if np.isnan(values).all():
        raise Error(f"No row has a number for the target {quoted(name)}.")
    lowest, highest = np.nanmin(values), np.nanmax(values)
    if max(-lowest, highest) > limits.LARGEST_TARGET:
        raise Error(
            f"The target {quoted(name)} holds {lowest if -lowest > highest else highest:g}. "
            "A regression target must be "
            f"finite and at most {limits.LARGEST_TARGET:g} in size: drop those rows, or rescale it."
        )
    if 0 < highest - lowest < limits.SMALLEST_TARGET_RANGE:
        raise Error(f"The target {quoted(name)} varies by less than {limits.SMALLEST_TARGET_RANGE:g}. Rescale it.")


def _quantity(typist: Typist, name: str, raw: RawColumn) -> Typed:
    plain = RawColumn(raw.data.astype(float)) if raw.data.dtype == bool else RawColumn(raw.data, raw.distinct)
    column, values = typist.settle(typist.guess(name, plain))
    if column.kind != "number":
        example = quoted(str(column.decode(np.nanmax(values))))
        raise Error(
            f"task='regression' needs numbers, but the target {quoted(name)} holds text or dates, such as {example}."
        )
    check_quantities(name, values)
    return column, values


def _classes(typist: Typist, name: str, raw: RawColumn, classes: Any = None) -> Typed:
    column, codes = typist.category(name, raw, classes, option="classes")
    # A file has only text, so there the labels 0 and 1 are taken as the numbers that they spell.
    labels = [str(label) for label in column.levels]
    if (
        typist.table.from_file
        and classes is None
        and all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text) for text in labels)
    ):
        column = replace(column, levels=tuple(map(int, labels)))
    return _within_limit(column), codes


def _has_words(typist: Typist, distinct: list[Any]) -> bool:
    cells = [cell for cell in typist.blanks.cleaned(distinct, markers=True) if cell is not None]
    return all(np.isnan(as_numbers(cells, mark)).any() for mark in DECIMAL_MARKS)


def type_target(typist: Typist, name: str, raw: RawColumn, task: str | None, classes: Any) -> Typed:
    """The target as classes or as numbers.

    Text, booleans and a few whole numbers are classes, unless `task` is given.
    """
    if classes is not None and task == "regression":
        raise Error("classes has no use with task='regression'. Leave one of them out.")
    if task == "regression":
        return _quantity(typist, name, raw)
    if task or classes is not None or raw.declared or raw.data.dtype.kind in "bM":
        return _classes(typist, name, raw, classes)
    # Labels such as 1, 2 and 'other' are classes, with no doubt to raise.
    if raw.distinct is not None and len(raw.distinct) <= FEW_NUMBERS and _has_words(typist, raw.distinct):
        return _classes(typist, name, raw)
    column, values = typist.settle(typist.guess(name, raw))
    if column.kind != "number":
        return (_within_limit(column), values) if column.kind == "category" else _classes(typist, name, raw)
    known = values[values == values]
    if not len(known):
        return _classes(typist, name, raw)
    if (known == np.rint(known)).all() and np.abs(known).max() < 2**63:
        _, wholes = RawColumn(known.astype(np.int64)).factored()
        if len(wholes) <= MOST_WHOLE_NUMBERS_AS_CLASSES:
            if raw.distinct is None or not typist.table.from_file:
                return _classes(typist, name, raw)
            # Through the numbers, so that 1 and 1.0 are one class.
            return typist.category(name, RawColumn(values))
    check_quantities(name, values)
    return column, values


def _within_limit(target: Column) -> Column:
    if len(target.levels) > limits.CLASSES:
        raise Error(
            f"The target {quoted(target.name)} has {len(target.levels):,} classes, and the limit is "
            f"{limits.CLASSES:,}. "
            "Is it the right column? If it is a quantity, set task='regression'."
        )
    return target
