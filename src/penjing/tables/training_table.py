"""Turn a user's table and options into training examples: choose the columns, encode them, and make the schema."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from penjing import limits
from penjing.arrays import Floats, Mask
from penjing.column import Column, text_of
from penjing.errors import Error, listed, quoted
from penjing.messages import Option, tr
from penjing.options import Options
from penjing.readers.any_table import raw_table
from penjing.readers.built_in import Dataset, table_named
from penjing.readers.header import ROWS_TO_SURVEY, ExpectedColumns
from penjing.readers.raw import RawTable
from penjing.tables.categories import listed_levels
from penjing.tables.examples import Examples
from penjing.tables.exposure import as_rates
from penjing.tables.infer import EncodedColumn, TypeInferrer
from penjing.tables.leaks import warn_of_target_among_features, warn_of_target_copies
from penjing.tables.locale import ParsedColumn
from penjing.tables.row_numbers import checked_for_ids
from penjing.tables.targets import locate, read_target, require_some_target, rows_with_target, warn_of_missing_targets
from penjing.tables.task_targets import TARGET_READERS
from penjing.tables.warnings import warn_of_totals_row
from penjing.tables.weights import read_weights
from penjing.tree.schema import Schema

MAX_COLUMNS_LISTED = 100


@dataclass(frozen=True)
class GivenKinds:
    """What the options say of the columns, by position: the numbers, the categories, the ordered ones, and levels."""

    numeric: set[int]
    categories: set[int]
    ordered: set[int]
    levels: Mapping[int, Collection[Any]]

    @staticmethod
    def named_in(table: RawTable, options: Options) -> "GivenKinds":
        """Look the options' columns up in a table. No column may be both a number and a category."""
        levels = {table.position(column, "levels"): own for column, own in (options.levels or {}).items()}
        numeric, ordered = (
            set(table.positions(options.numeric, "numeric")),
            set(table.positions(options.ordered, "ordered")),
        )
        categorical = set(table.positions(options.categorical, "categorical"))
        for option, positions in {"categorical": categorical, "ordered": ordered, "levels": set(levels)}.items():
            for position in sorted(numeric & positions):
                raise Error(
                    tr(
                        "Column {name} is in {option.numeric}, and is also in {other}. Take it out of one.",
                        name=quoted(table.names[position]),
                        other=Option(option),
                    )
                )
        return GivenKinds(numeric, {*categorical, *levels, *ordered}, ordered, levels)


def read_examples(table: Any, target: Any, options: Options, *, is_summary: bool = False) -> tuple[Examples, RawTable]:
    """Encode the rows that have a target and some weight. The table as it was read is returned too.

    An engine passes a summary of its table, whose columns are not in step. It counts and compares the rows itself.
    """
    if options.is_rate:
        if options.task == "classification" or options.classes is not None:
            raise Error(
                tr(
                    "{option.criterion:poisson} and {option.exposure} are for a target that counts events, "
                    "not for classes. Leave out {option.task} and {option.classes}."
                )
            )
        options = replace(options, task="regression")
    if isinstance(table := table_named(table), Dataset):
        target, options = with_dataset_defaults(table, target, options)
    raw = _read_table(table, target, options)
    inferrer, kinds = TypeInferrer(raw, options), GivenKinds.named_in(raw, options)

    target_at, target_name, raw_target = locate(raw, target, "target")
    classes = kinds.levels.get(target_at) if options.classes is None and target_at is not None else options.classes
    classes = listed_levels(classes, raw_target)
    keep = rows_with_target(raw, target_name, raw_target, inferrer.missing_values, classes)
    if not is_summary:
        warn_of_missing_targets(target_name, int(np.count_nonzero(~keep)))
    weights_at, weights = None, np.ones(raw.n_rows)
    if options.sample_weight is not None:
        weights_at, weights_name, raw_weights = locate(raw, options.sample_weight, "sample_weight")
        weights = read_weights(inferrer, weights_name, raw_weights, keep)
        keep &= weights > 0
    kept = None if keep.all() else keep

    exposure_at = exposure = None
    if options.exposure is not None:
        exposure_at, exposure_name, raw_exposure = locate(raw, options.exposure, "exposure")
        exposure = exposure_name, raw_exposure
        if exposure_at is None and options.features is None:
            # Later tables give their exposures in the column of this name, so it is not one to learn from.
            exposure_at = raw.find(exposure_name)
        if exposure_at is not None and exposure_at == target_at:
            raise Error(tr("Column {name} is the target, and is also the {option.exposure}.", name=quoted(target_name)))

    features = _feature_positions(raw, options, target_at, weights_at, exposure_at)
    may_hide_copy = options.features is None and not is_summary
    if may_hide_copy and target_at is None and getattr(target, "name", None) == target_name:
        may_hide_copy = not warn_of_target_among_features(target_name, [raw.names[at] for at in features])
    columns, values = encode_features(inferrer, features, kinds, kept)
    target_column, targets = read_target(
        inferrer,
        target_name,
        raw_target.take(kept),
        options.task or ("regression" if target_at in kinds.numeric else None),
        classes,
        categorical=target_at in kinds.categories,
    )
    for column in columns:
        _check_levels_times_classes(column, target_column)
    if options.features is None:
        columns = checked_for_ids(columns, values, raw.n_rows - len(values), options, inferrer.doubted)
    if raw.from_file and options.skip_footer is None:
        warn_of_totals_row([target_column, *columns], [targets, *values.T], raw, keep)

    schema = Schema(
        tuple(columns),
        target_column,
        inputs=tuple(
            name for position, name in enumerate(raw.names) if position not in (target_at, weights_at, exposure_at)
        ),
        named=raw.named,
        missing_values=inferrer.missing_values.texts,
        ignore_case=bool(options.ignore_case),
        is_rate=options.is_rate,
        exposure=None if exposure is None else exposure[0],
    )
    # A placeholder such as '-' turns out to be missing only once the target is known to hold numbers.
    has_target = ~np.isnan(targets)
    require_some_target(raw, target_name, has_target)
    if not is_summary:
        warn_of_missing_targets(target_name, int(np.count_nonzero(~has_target)))
    examples = Examples(schema, values, weights if kept is None else weights[kept], targets=targets, kept=kept)
    examples = examples.take(has_target).finished()
    if may_hide_copy:
        warn_of_target_copies(columns, examples.values, target_column, examples.targets)
    return as_rates(examples, inferrer, exposure) if schema.is_rate else examples, raw


def with_dataset_defaults(dataset: Dataset, target: Any, options: Options) -> tuple[Any, Options]:
    """Fill in the target and the options that a built-in table carries. The user's own choices come first."""
    target = dataset.target if target is None else target
    wanted: list[Any] = [
        *(options.features or ()),
        *(options.categorical or ()),
        *(options.numeric or ()),
        *(options.levels or ()),
    ]  # type: ignore[misc]
    ignored = [] if options.ignore == [] else [name for name in dataset.ignore if name not in wanted]
    same_target = isinstance(target, str) and target == dataset.target
    takes_classes = options.task is None or TARGET_READERS[options.task].takes_classes
    return target, replace(
        options,
        ignore=[*ignored, *(options.ignore or ())],  # type: ignore[misc]
        levels={**dataset.levels, **(options.levels or {})},
        classes=options.classes or (dataset.classes if same_target and takes_classes else None),
    )


def no_target_error(table: RawTable) -> Error:
    """The error for a fit that has no target, which lists the columns to choose from."""
    return Error(
        tr(
            "Say which column to predict, with {option.target}. The columns of {source} are {names}.",
            source=table.source,
            names=listed(table.names, MAX_COLUMNS_LISTED),
        )
    )


def _read_table(table: Any, target: Any, options: Options) -> RawTable:
    if target is None:
        raise no_target_error(raw_table(table, options, ExpectedColumns(), first_rows=ROWS_TO_SURVEY))
    raw = raw_table(table, options, ExpectedColumns.for_training(target))
    raw.require_rows()
    if raw.n_rows > limits.ROWS:
        raise Error(
            tr(
                "{source} has more rows than the limit of {limit:,}. Fit on a sample.",
                source=raw.source,
                limit=limits.ROWS,
            )
        )
    return raw


def _feature_positions(
    table: RawTable, options: Options, target_at: int | None, weights_at: int | None, exposure_at: int | None
) -> list[int]:
    """The positions of the columns to learn from."""
    left_out = {*table.positions(options.ignore, "ignore"), target_at, weights_at, exposure_at}
    if options.features is None:
        features = [position for position in range(len(table.names)) if position not in left_out]
    else:
        features = table.positions(options.features, "features")
    if (clash := next((position for position in features if position in left_out), None)) is not None:
        name = quoted(table.names[clash])
        if clash == target_at:
            raise Error(tr("Column {name} is in {option.features}, and is also the target.", name=name))
        if clash == weights_at:
            raise Error(tr("Column {name} is in {option.features}, and is also the weights.", name=name))
        if clash == exposure_at:
            raise Error(tr("Column {name} is in {option.features}, and is also the {option.exposure}.", name=name))
        raise Error(tr("Column {name} is in {option.features}, and is also in {option.ignore}.", name=name))
    if not features:
        raise Error(
            tr(
                "No column of {source} is left to learn from. "
                "Check {option.features}, {option.ignore} and {option.separator}.",
                source=table.source,
            )
        )
    return features


def encode_features(
    inferrer: TypeInferrer, features: list[int], kinds: GivenKinds, kept: Mask | None
) -> tuple[list[Column], Floats]:
    """The feature columns, and their values on the kept rows."""
    table = inferrer.table
    if table.matrix is not None and kinds.categories.isdisjoint(features) and not inferrer.missing_values.texts:
        # A float64 array is already encoded, and is not copied if all of it is used.
        values = table.matrix if kept is None else table.matrix[kept]
        values = values if features == list(range(len(table.names))) else values[:, features]
        return [Column(table.names[position], "number") for position in features], values

    values = np.empty((table.n_rows if kept is None else np.count_nonzero(kept), len(features)), order="F")
    columns: dict[int, Column] = {}
    # Only columns with an ambiguous spelling wait for the evidence of later ones, because waiting takes memory.
    waiting: dict[int, ParsedColumn] = {}
    for j, position in enumerate(features):
        name, raw = table.names[position], table.column(position).take(kept)
        inferred: EncodedColumn | ParsedColumn
        if position in kinds.categories:
            inferred = inferrer.category(name, raw, kinds.levels.get(position), ordered=position in kinds.ordered)
        elif position in kinds.numeric:
            inferred = inferrer.numbers(name, raw, partial(_not_a_number, name))
        else:
            inferred = inferrer.infer(name, raw)
        if isinstance(inferred, ParsedColumn) and inferred.parsed.ambiguous_cell is not None:
            waiting[j] = inferred
        else:
            columns[j], values[:, j] = inferrer.finish(inferred)
    for j, inferred in waiting.items():
        columns[j], values[:, j] = inferrer.finish(inferred)
    return [columns[j] for j in range(len(features))], values


def _not_a_number(name: str, cell: Any) -> str:
    return tr(
        "Column {name} is in {option.numeric}, but holds {cell}. Correct it, or name it in {option.missing_values}.",
        name=quoted(name),
        cell=quoted(text_of(cell)),
    )


def _check_levels_times_classes(column: Column, target: Column) -> None:
    if len(column.levels) * len(target.levels) > limits.SUMS:
        raise Error(
            tr(
                "Column {name} has {count:,} levels, and levels times classes must be at most {limit:,}. "
                "Leave it out with {option.ignore}.",
                name=quoted(column.name),
                count=len(column.levels),
                limit=limits.SUMS,
            )
        )
