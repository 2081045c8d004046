"""From a user's table and options to examples: choose the columns, type them, and make the schema."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from penjing import limits
from penjing.errors import Error, quoted, warn
from penjing.options import Options
from penjing.tables.doubts import doubt_sum
from penjing.tables.examples import Examples
from penjing.tables.grid import Needs
from penjing.tables.raw import RawTable
from penjing.tables.sources import Dataset, raw_table
from penjing.tables.targets import locate, report_lost, rows_with_target, type_target, weights_of
from penjing.tables.typing import Typed, Typist, Unsettled
from penjing.tree.loss import Floats
from penjing.tree.schema import Column, Schema

LEAST_ROWS_FOR_AN_ID = 10
_ID_NAME = re.compile(r"(?i:(^|[^a-z])(id|no|key|index)\W*$)|[a-z](Id|ID)$|[编序学工单]号")


def _with_defaults(dataset: Dataset, target: Any, options: Options) -> tuple[Any, Options]:
    """Lay the user's choices over those that a built-in table carries."""
    target = dataset.target if target is None else target
    chosen: list[Any] = [*(options.features or ()), *(options.categorical or ()), *(options.levels or ())]  # type: ignore[misc]
    own = [] if options.ignore == [] else [name for name in dataset.ignore if name not in chosen]
    same_target = isinstance(target, str) and target == dataset.target and options.task != "regression"
    return target, replace(
        options,
        ignore=[*own, *(options.ignore or ())],  # type: ignore[misc]
        levels={**dataset.levels, **(options.levels or {})},
        classes=options.classes or (dataset.classes if same_target else None),
    )


def _positions(table: RawTable, options: Options, option: str) -> list[int]:
    return list(dict.fromkeys(table.position(column, option) for column in getattr(options, option) or ()))


def _feature_positions(table: RawTable, options: Options, roles: dict[int | None, str]) -> list[int]:
    """The columns to learn from. `roles` has the columns that are the target and the weights."""
    left_out = dict.fromkeys(_positions(table, options, "ignore"), "in `ignore`") | roles
    features = _positions(table, options, "features")
    for position in features:
        if position in left_out:
            raise Error(f"Column {quoted(table.names[position])} is in `features`, and is also {left_out[position]}.")
    if options.features is None:
        features = [position for position in range(len(table.names)) if position not in left_out]
    if not features:
        raise Error(f"No column of {table.source} is left to learn from. Check `features`, `ignore` and `separator`.")
    return features


def _warn_if_id(column: Column, values: Floats) -> None:
    n_rows = len(values)
    if n_rows < LEAST_ROWS_FOR_AN_ID:
        return
    if column.kind == "category":
        is_id = len(column.levels) >= n_rows * 0.95 and len(np.unique(values)) >= n_rows * 0.95
    elif column.kind != "number" or not values[0].is_integer() or values[0] == values[1]:
        return
    elif _ID_NAME.search(column.name):
        is_id = bool((values == np.rint(values)).all()) and len(np.unique(values)) == n_rows
    else:
        # Row numbers, in any order, leave no gaps.
        distinct_start = len(set(values[:LEAST_ROWS_FOR_AN_ID].tolist())) == LEAST_ROWS_FOR_AN_ID
        is_id = distinct_start and values.max() == values.min() + n_rows - 1 and (np.diff(np.sort(values)) == 1).all()
    if is_id:
        warn(
            f"Column {quoted(column.name)} looks like a row number or an ID, which says nothing about new rows. "
            "Leave it out with `ignore`, or name it in `features` to confirm."
        )


def _warn_if_among(target: str, features: list[str]) -> None:
    if target in features:
        warn(
            f"The target {quoted(target)} is also a column to learn from, which gives the answer away. "
            "Leave it out with `ignore`, or name it in `features` to confirm."
        )


def read_examples(table: Any, target: Any, options: Options) -> tuple[Examples, RawTable]:
    """The rows that have a target and some weight, encoded; and the table as it was read."""
    if isinstance(table, Dataset):
        target, options = _with_defaults(table, target, options)
    if target is None:
        raise Error("Say which column to predict, with `target`.")
    raw = raw_table(table, options, Needs(frozenset([target] if isinstance(target, str) else [])))
    if not raw.n_rows:
        raise Error(f"There are no rows in {raw.source}: the table is empty.")
    if raw.n_rows > limits.ROWS:
        raise Error(f"{raw.source} has more rows than the limit of {limits.ROWS:,}. Fit on a sample.")
    typist = Typist(raw, options)
    levels = {raw.position(column, "levels"): declared for column, declared in (options.levels or {}).items()}
    ordered = set(_positions(raw, options, "ordered"))
    categorical = {*_positions(raw, options, "categorical"), *levels, *ordered}

    target_at, target_name, raw_target = locate(raw, target, "target")
    roles = {target_at: "the target"}
    classes = options.classes if options.classes is not None or target_at is None else levels.get(target_at)
    task = options.task or ("classification" if target_at in categorical else None)
    keep = rows_with_target(raw, target_name, raw_target, typist.blanks, classes)
    weights = np.ones(raw.n_rows)
    if options.sample_weight is not None:
        weights_at, weights_name, raw_weights = locate(raw, options.sample_weight, "sample_weight")
        roles.setdefault(weights_at, "the weights")
        weights = weights_of(typist, weights_name, raw_weights, keep)
        keep &= weights > 0
    kept = None if keep.all() else keep

    features = _feature_positions(raw, options, roles)
    if target_at is None and getattr(target, "name", None) == target_name and options.features is None:
        _warn_if_among(target_name, [raw.names[position] for position in features])
    if raw.matrix is not None and not categorical.intersection(features) and not typist.blanks.texts:
        columns = [Column(raw.names[position], "number") for position in features]
        values = raw.matrix if kept is None else raw.matrix[kept]
        values = values if features == list(range(len(raw.names))) else values[:, features]
    else:
        values = np.empty((int(keep.sum()), len(features)), order="F")
        columns = []
        guesses: dict[int, Typed | Unsettled] = {}
        for j, position in enumerate(features):
            name, cells = raw.names[position], raw.column(position).take(kept)
            if position in categorical:
                guess: Typed | Unsettled = typist.category(name, cells, levels.get(position), position in ordered)
            else:
                guess = typist.guess(name, cells)
            if isinstance(guess, Unsettled) and guess.reading.doubt is not None:
                guesses[j], guess = guess, (Column(name, "number"), values[:, j])
            column, values[:, j] = typist.settle(guess)
            columns.append(column)
        for j, guess in guesses.items():
            columns[j], values[:, j] = typist.settle(guess)
    target_column, targets = type_target(typist, target_name, raw_target.take(kept), task, classes)

    for j, column in enumerate(columns):
        if len(column.levels) * len(target_column.levels) > limits.SUMS:
            raise Error(
                f"Column {quoted(column.name)} has {len(column.levels):,} levels, and levels times classes must be at "
                f"most {limits.SUMS:,}. Leave it out with `ignore`."
            )
        if options.features is None:
            _warn_if_id(column, values[:, j])
    if raw.from_file and options.skip_footer is None:
        doubt_sum([target_column, *columns], [targets, *values.T], raw, keep)
    inputs = tuple(name for position, name in enumerate(raw.names) if position not in roles)
    schema = Schema(tuple(columns), target_column, inputs, raw.named, typist.blanks.texts, bool(options.ignore_case))
    examples = Examples(schema, values, targets, np.ascontiguousarray(weights if kept is None else weights[kept]), kept)
    # Among numbers, cells such as '-' turn out to be no value only once the column is read.
    report_lost(raw, target_name, known := targets == targets)
    examples = examples.take(known)
    return replace(
        examples, targets=np.ascontiguousarray(examples.targets, float if schema.regression else np.int32)
    ), raw
