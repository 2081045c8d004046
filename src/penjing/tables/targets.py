"""A table's target: where it is, which rows have one, and which task it implies.

This is the only place that decides the task from the data.
"""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from penjing.arrays import Floats, Mask
from penjing.column import Column
from penjing.errors import Error, quoted, warn
from penjing.messages import Option, tr, trn
from penjing.readers.raw import RawColumn, RawTable
from penjing.readers.series import column_from, warn_if_misaligned
from penjing.tables.cell_rules import CellRules
from penjing.tables.infer import EncodedColumn, TypeInferrer
from penjing.tables.missing_values import MissingValues
from penjing.tables.parsers import DECIMAL_MARKS, parse_numbers
from penjing.tables.task_targets import TARGET_READERS, ClassTargetReader
from penjing.tables.warnings import FEW_NUMBERS

# A target of whole numbers is taken for classes if it has at most this many different ones.
MAX_INTEGER_CLASSES = 20
MIN_VALUES_OF_A_QUANTITY = 5


def locate(table: RawTable, given: Any, argument: str) -> tuple[int | None, str, RawColumn]:
    """The position, name and cells of the target or the weights.

    They are `given` as a column's name or position, or else as one value per row, and then they have no position.
    """
    if isinstance(given, str | int | np.integer) and not isinstance(given, bool):
        column = given if isinstance(given, str) else int(given)
        position = table.position(column, "" if argument == "target" else argument)
        return position, table.names[position], table.column(position)
    own_name = getattr(given, "name", None)
    name = own_name if isinstance(own_name, str) and own_name else argument
    raw = column_from(given, name)
    if len(raw.data) != table.n_rows:
        # Only Python can pass values, so the argument is never respelled as a flag.
        raise Error(
            trn(
                "{argument} has {count:,} value, but {source} has {rows}.",
                "{argument} has {count:,} values, but {source} has {rows}.",
                len(raw.data),
                argument=argument,
                source=table.source,
                rows=trn("{count:,} row", "{count:,} rows", table.n_rows),
            )
        )
    warn_if_misaligned(table, name, given)
    return None, name, raw


def rows_with_target(
    table: RawTable, name: str, raw: RawColumn, missing_values: MissingValues, classes: Collection[Any] | None
) -> Mask:
    """Mark the rows whose target is not missing, and refuse a table that has none. It does not warn of the others."""
    rules = CellRules.for_category(classes or (), missing_values, verbatim=raw.declared or not table.from_file)
    if raw.distinct is None:
        values = rules.mask_missing(raw.data) if raw.data.dtype.kind in "iuf" else raw.data
        has_target = values == values  # Neither NaN nor NaT equals itself.
    else:
        cells, codes = rules.present(raw)
        has_target = codes < len(cells)
    require_some_target(table, name, has_target)
    return has_target


def require_some_target(table: RawTable, name: str, has_target: Mask) -> None:
    """Refuse a table that has rows, but none with a target."""
    if len(has_target) and not has_target.any():
        raise Error(tr("No row of {source} has a value for the target {name}.", source=table.source, name=quoted(name)))


def warn_of_missing_targets(name: str, count: int) -> None:
    """Say how many rows are left out because they have no target, if any are."""
    if count:
        warn(
            trn(
                "{count:,} row with no value for the target {name} is left out.",
                "{count:,} rows with no value for the target {name} are left out.",
                count,
                name=quoted(name),
            )
        )


def read_target(
    inferrer: TypeInferrer,
    name: str,
    raw: RawColumn,
    task: str | None,
    classes: Collection[Any] | None,
    *,
    categorical: bool,
) -> EncodedColumn:
    """Encode the target for a task. `categorical` says that an option names the column as a category.

    If no task is given, text, booleans, dates and a few whole numbers are classes, and other numbers are a regression.
    """
    if task is not None:
        if classes is not None and not TARGET_READERS[task].takes_classes:
            raise Error(
                tr("{option.classes} has no use with {task}. Leave one of them out.", task=Option("task", task))
            )
        return TARGET_READERS[task].read(inferrer, name, raw, classes)

    as_classes = TARGET_READERS["classification"]
    if categorical or classes is not None or raw.declared or raw.data.dtype.kind in "bM":
        return as_classes.read(inferrer, name, raw, classes)
    # Labels such as 1, 2 and 'other' are classes, without the warning that a feature like that would get.
    if raw.distinct is not None and len(raw.distinct) <= FEW_NUMBERS and _has_words(inferrer, raw.distinct):
        return as_classes.read(inferrer, name, raw, None)
    column, values = inferrer.encode(name, raw)
    if column.kind == "category":
        ClassTargetReader.check_class_count(column)
        return column, values
    if column.kind != "number" or np.isnan(values).all():
        return as_classes.read(inferrer, name, raw, None)
    if not _has_few_integers(values):
        TARGET_READERS["regression"].check(column, values)
        return column, values
    if raw.value_labels is not None or (raw.distinct is not None and inferrer.table.from_file):
        # The classes come from the parsed numbers, so that 1 and 1.0 are one class.
        column, values = inferrer.category(name, RawColumn(values))
    else:
        column, values = as_classes.read(inferrer, name, raw, None)
    _warn_if_a_quantity(column, len(values))
    return column, values


def _warn_if_a_quantity(target: Column, n_rows: int) -> None:
    """Warn if whole numbers were taken for classes only because the table is too short to have more of them."""
    if len(target.levels) >= MIN_VALUES_OF_A_QUANTITY and 2 * len(target.levels) > n_rows:
        warn(
            tr(
                "The target {name} has {count} different numbers in {rows} rows, and each is taken as a class. If it "
                "is a quantity, set {option.task:regression}; to confirm, set {option.task:classification}.",
                name=quoted(target.name),
                count=len(target.levels),
                rows=n_rows,
            )
        )


def _has_words(inferrer: TypeInferrer, distinct: Sequence[Any]) -> bool:
    """Whether, with either decimal mark, some cell is neither missing nor a number."""
    cells = [cell for cell in inferrer.number_rules.clean(distinct) if cell is not None]
    return all(np.isnan(parse_numbers(cells, mark)).any() for mark in DECIMAL_MARKS)


def _has_few_integers(values: Floats) -> bool:
    # The first rows rule out most quantities.
    if len({value for value in values[: 5 * MAX_INTEGER_CLASSES].tolist() if value == value}) > MAX_INTEGER_CLASSES:
        return False
    known = values[~np.isnan(values)]
    if not (known == np.rint(known)).all() or np.abs(known).max() >= 2**63:
        return False
    return len(RawColumn(known.astype(np.int64)).factored()[1]) <= MAX_INTEGER_CLASSES
