"""The rows that the `validation` option names: a table of their own, or a share of the training table."""

from dataclasses import dataclass, replace
from typing import Any

from penjing.grow.source import LabelledData
from penjing.options import Options
from penjing.options.resolution import pruning_of
from penjing.readers.any_table import is_file
from penjing.tables.encoder import Encoder
from penjing.tables.examples import Examples
from penjing.tree.schema import Schema

FEW_LEVELS = 20


@dataclass(frozen=True)
class ValidationTable:
    """A validation table that has not been read yet. `weights` names a column that it may or may not have."""

    encoder: Encoder
    table: Any
    target: Any
    weights: str | None

    def examples(self) -> Examples:
        """Read it into memory."""
        return self.encoder.examples(self.table, self.target, self.weights, weights_if_there=True)


def _is_laid_out_as_training(table: Any, schema: Schema, options: Options) -> bool:
    """Whether the options that pick rows apply to it: it is a file, or a list with names in its `header_row`."""
    if isinstance(table, list | tuple) and options.header_row:
        header = table[options.header_row - 1 : options.header_row]
        return any(isinstance(row, list | tuple) and schema.columns[0].name in row for row in header)
    return is_file(table)


def table_and_target(validation: Any) -> tuple[Any, Any]:
    """The parts of a `validation` that is a (table, target) pair, or else the table alone and None."""
    return validation if isinstance(validation, tuple) and len(validation) == 2 else (validation, None)


def validation_table(schema: Schema, options: Options) -> ValidationTable | None:
    """The validation table, if the option is a table or a (table, target) pair."""
    given = options.validation
    if given is None or isinstance(given, float):
        return None
    table, target = table_and_target(given)
    weights = options.sample_weight if isinstance(options.sample_weight, str) else None
    # There is no tree yet to say which columns are tested. One with many levels, such as an ID, may well have new ones.
    tested = [j for j, column in enumerate(schema.columns) if len(column.levels) <= FEW_LEVELS]
    reading = replace(options, sheet=None)
    if not _is_laid_out_as_training(table, schema, options):
        reading = replace(reading, header_row=None, skip_rows=None, skip_footer=None)
    encoder = Encoder(schema, range(len(schema.columns)), reading, tested)
    return ValidationTable(encoder, table, target, weights)


def hold_out(data: LabelledData, options: Options) -> tuple[LabelledData, LabelledData | None]:
    """The rows to grow on, and those that the options or the engine hold out of them."""
    share = options.validation
    if share is None and options.prune is None and options.cv is None and pruning_of(options) == "cv":
        share = data.default_holdout
    if not isinstance(share, float):
        return data, None
    kept, held = data.hold_out(share, options.random_state)
    return data.take(kept), data.take(held)
