"""Encode new rows for a fitted tree. The schema says what each column is, and nothing is inferred again."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from penjing.arrays import Floats, Mask
from penjing.column import Column, Label, Sign
from penjing.errors import Error, quoted
from penjing.kernels.records import UNSEEN
from penjing.messages import tr
from penjing.options import ReadingOptions
from penjing.readers.any_table import raw_table
from penjing.readers.cell_list import Cells
from penjing.readers.header import ExpectedColumns
from penjing.readers.raw import RawColumn, RawTable
from penjing.tables.batch_check import ColumnCounts, may_be_mostly_blank
from penjing.tables.cell_rules import CellRules
from penjing.tables.column_matching import positions_in
from penjing.tables.datetimes import encode_datetime64
from penjing.tables.examples import Examples, Rows
from penjing.tables.exposure import as_rates
from penjing.tables.infer import TypeInferrer
from penjing.tables.levels import sorted_levels, without_twins
from penjing.tables.locale import ParsedCells, ParsedColumn, kind_in_plural, parse_as
from penjing.tables.missing_values import MissingValues
from penjing.tables.signs import (
    signs_of,
    signs_of_datetime64,
    warn_of_doubtful_thousands,
    warn_of_other_signs,
)
from penjing.tables.targets import locate, require_some_target, warn_of_missing_targets
from penjing.tables.task_targets import TARGET_READERS
from penjing.tables.weights import read_weights
from penjing.tree.schema import Schema

# Given a column, its position in the table and its parsed cells, it gives their spelling, or None to have it chosen.
SpellingOf = Callable[[Column, int, ParsedCells], str | None]


class Encoder:
    """Encodes tables for one schema, by the rules in `tables.cell_rules`.

    Only the `used` columns are read. The others may be absent from a table, and their values are left uninitialised.
    The options may add to the schema's `missing_values` and override its `ignore_case`. The `tested` columns, which by
    default are all that are used, are those that `tables.batch_check` looks at.
    """

    def __init__(
        self, schema: Schema, used: Sequence[int], options: ReadingOptions, tested: Sequence[int] | None = None
    ) -> None:
        self.schema, self.used, self.options = schema, used, options
        self.tested = used if tested is None else tested
        self.missing_values = MissingValues(schema.missing_values).extended(options.missing_values)
        self.ignore_case = schema.ignore_case if options.ignore_case is None else options.ignore_case
        self._case_matters = options.ignore_case is False
        self._category_rules: dict[str, CellRules] = {}

    @cached_property
    def expected_columns(self) -> ExpectedColumns:
        """What the header of a file to predict should hold."""
        schema = self.schema
        return ExpectedColumns(
            frozenset(column.name for column in schema.columns), frozenset(schema.inputs), schema.missing_values
        )

    @cached_property
    def _number_rules(self) -> CellRules:
        return CellRules.for_numbers_and_dates(self.missing_values)

    def rules(self, column: Column) -> CellRules:
        """A column's cell rules, with this encoder's `missing_values` and `ignore_case`."""
        if column.kind != "category":
            return self._number_rules
        rules = self._category_rules.get(column.name)
        # The target's levels grow when a table to score on has new classes.
        if rules is None or rules.levels is not column.levels:
            rules = CellRules.for_column(column, self.missing_values, ignore_case=self.ignore_case)
            self._category_rules[column.name] = rules
        return rules

    # Features.

    @cached_property
    def _floats_need_no_encoding(self) -> bool:
        """Whether a float64 array with the schema's columns can be used as it is, without a copy."""
        columns = self.schema.columns
        in_order = tuple(column.name for column in columns) == self.schema.inputs
        are_plain = all(columns[j].kind == "number" and "percent" not in (columns[j].signs or ()) for j in self.used)
        return in_order and are_plain and not self.missing_values.texts

    def values(self, table: Any) -> Floats:
        """Read and encode any kind of table."""
        if (
            type(table) is np.ndarray
            and table.dtype == np.float64
            and table.shape[1:] == (len(self.schema.columns),)
            and table.flags.aligned
            and self._floats_need_no_encoding
            and self.options.header_row is self.options.skip_rows is self.options.skip_footer is None
            and not may_be_mostly_blank(table, self.tested)
        ):
            return table
        return self.checked(raw_table(table, self.options, self.expected_columns))

    def checked(self, table: RawTable, others: Collection[int | None] = ()) -> Floats:
        """Encode a whole batch, and warn of the tested columns that are mostly blank or mostly unseen."""
        values = self.encode(table, others)
        if len(values) > 1 and (values is not table.matrix or may_be_mostly_blank(values, self.tested)):
            counts = self.new_counts()
            self.count(counts, table, values, others)
            for own in counts.values():
                own.warn(table.source)
        return values

    def new_counts(self) -> dict[int, ColumnCounts]:
        """Empty counts for each tested column, by its position in the schema."""
        return {j: ColumnCounts(self.schema.columns[j], self._case_matters) for j in self.tested}

    def count(
        self, counts: dict[int, ColumnCounts], table: RawTable, values: Floats, others: Collection[int | None] = ()
    ) -> None:
        """Add a table, which may be one chunk of a batch, to some counts. `values` is the table encoded."""

        def unseen_cells(j: int) -> list[Any]:
            position = self.positions(table, others)[list(self.used).index(j)]
            return self.unseen_cells(self.schema.columns[j], table.column(position))

        for j, own in counts.items():
            own.add(values[:, j], partial(unseen_cells, j))

    def unseen_cells(self, column: Column, raw: RawColumn) -> list[Any]:
        """The distinct cells of a category that match none of its levels."""
        rules = self.rules(column)
        return [
            cell
            for cell in rules.clean(raw.as_levels().used()[1])
            if cell is not None and rules.matcher.code(cell) is None
        ]

    def encode(
        self, table: RawTable, others: Collection[int | None] = (), spelling_of: SpellingOf | None = None
    ) -> Floats:
        """Encode a raw table, with one column for each of the schema's.

        `others` is as for `positions`. `spelling_of` keeps spellings consistent if the table is one chunk of a file.
        """
        values = np.empty((table.n_rows, len(self.schema.columns)), order="F")
        if not table.n_rows and not table.names:
            return values
        positions = self.positions(table, others)
        in_place = positions == list(self.used) and self._floats_need_no_encoding
        if in_place and table.matrix is not None and table.matrix.shape == values.shape:
            return table.matrix
        for j, position in zip(self.used, positions, strict=True):
            column = self.schema.columns[j]
            known_spelling = None if spelling_of is None else partial(spelling_of, column, position)
            values[:, j] = self._encode_column(table, column, table.column(position), known_spelling)
        return values

    def positions(self, table: RawTable, others: Collection[int | None] = ()) -> list[int]:
        """The positions of the used columns in a table. `others` are those of the target and the weights."""
        return positions_in(table, self.schema, self.used, others)

    def _encode_column(
        self,
        table: RawTable,
        column: Column,
        raw: RawColumn,
        known_spelling: Callable[[ParsedCells], str | None] | None = None,
    ) -> Floats:
        rules = self.rules(column)
        if column.kind == "category":
            codes, distinct = raw.as_levels().used()
            cells = rules.clean(distinct)
            level_codes = rules.matcher.codes(cells, UNSEEN)
            self._warn_of_near_miss(column, (cells[i] for i in np.flatnonzero(level_codes == UNSEEN)))
            return level_codes[codes]
        raw = raw.as_numbers()
        signs: tuple[Sign, ...] | None
        if raw.distinct is None and column.kind == "number" and raw.data.dtype.kind != "M":
            values, signs = rules.mask_missing(raw.data.astype(float, copy=False)), ()
        elif raw.distinct is None and column.kind in ("date", "datetime") and raw.data.dtype.kind == "M":
            values, signs = encode_datetime64(raw.data, column.kind), signs_of_datetime64(raw, column.kind)
        else:
            parsed_column = self.parse(table, column, raw)
            parsed = parsed_column.parsed
            spelling = (known_spelling and known_spelling(parsed)) or self.choose_spelling(table, column, parsed)
            values, signs = parsed.values(spelling), signs_of(parsed_column, spelling)
            values = parsed_column.by_row(rules.mask_missing(values) if column.kind == "number" else values)
        warn_of_other_signs(column, signs, values, table)
        return values

    def _warn_of_near_miss(self, column: Column, unseen: Iterable[Any]) -> None:
        self.rules(column).matcher.warn_of_near_miss(column.name, unseen, case_matters=self._case_matters)

    # Numbers and dates that arrive as text.

    def parse(self, table: RawTable, column: Column, raw: RawColumn) -> ParsedColumn:
        """Parse a column as the kind that it had in training. A cell that is neither that nor missing is an error."""

        def refusal(cell: Any, row: int) -> str:
            return tr(
                "Column {name} held {values} in training, but {row} has {cell}. "
                "Correct it, or name it in {option.missing_values}.",
                name=quoted(column.name),
                values=kind_in_plural(column.kind),
                row=table.place_of(row),
                cell=quoted(cell),
            )

        return parse_as(column, raw, self.rules(column), self.options, refusal)

    def choose_spelling(self, table: RawTable, column: Column, parsed: ParsedCells) -> str | None:
        """A column's spelling in this table.

        If its own cells leave that open, it is the one from training, unless the columns that shared that spelling
        in training now prove another.
        """
        if parsed.ambiguous_cell is None:
            return parsed.proven_spelling
        peers = [
            other
            for other in self.schema.columns
            if other.kind != "category" and column.spelling in (None, other.spelling)
        ]
        proven = {self._proven_spelling(table, peer) for peer in peers}.intersection(parsed.by_spelling)
        if len(proven) == 1:
            return parsed.choose_spelling(proven, table.separator)
        if column.spelling is not None:
            warn_of_doubtful_thousands(column, parsed, column.spelling, table.separator)
        return parsed.choose_spelling([column.spelling], table.separator)

    def _proven_spelling(self, table: RawTable, column: Column) -> str | None:
        if column.name not in table.proofs:
            position = table.find(column.name)
            raw = None if position is None else table.column(position)
            cells = Cells.of([]) if raw is None or raw.distinct is None else self.rules(column).present(raw)[0]
            texts = cells.take(np.flatnonzero(cells.by_shape(lambda shape: isinstance(shape, str))))
            table.proofs[column.name] = ParsedCells.parse(column.name, column.kind, texts, self.options).proven_spelling
        return table.proofs[column.name]

    # Rows with weights, and with targets.

    def _read_rows(self, table: Any) -> RawTable:
        raw = raw_table(table, self.options, replace(self.expected_columns, inputs=None))
        raw.require_rows()
        return raw

    def _weights(self, raw: RawTable, sample_weight: Any, used: Mask) -> tuple[int | None, Floats]:
        """The position of the column of weights, if they are one, and each row's weight."""
        if sample_weight is None:
            return None, np.ones(raw.n_rows)
        position, name, cells = locate(raw, sample_weight, "sample_weight")
        return position, read_weights(TypeInferrer(raw, self.options), name, cells, used)

    def rows(self, table: Any, sample_weight: Any = None) -> Rows:
        """Read and encode the rows that have some weight. Their target is not read, and may be absent."""
        raw = self._read_rows(table)
        weights_at, weights = self._weights(raw, sample_weight, np.ones(raw.n_rows, bool))
        values = self.checked(raw, (weights_at,))
        return (
            Rows(self.schema, values, weights)
            if weights.all()
            else Rows(self.schema, values[weights > 0], weights[weights > 0])
        )

    def rows_or_examples(self, table: Any, target: Any = None, sample_weight: Any = None) -> Rows:
        """Read `examples`, or only `rows` if no target is given and the tree's own is absent or blank."""
        raw = self._read_rows(table)
        if target is None:
            position = raw.find(self.schema.target.name)
            rules = self.rules(self.schema.target)
            if position is None or not rules.present(raw.column(position))[0]:
                return self.rows(raw, sample_weight)
        return self.examples(raw, target, sample_weight)

    def examples(
        self,
        table: Any,
        target: Any = None,
        sample_weight: Any = None,
        *,
        exposure: Any = None,
        weights_if_there: bool = False,
        warn_missing_targets: bool = True,
    ) -> Examples:
        """Read and encode rows to score a tree on. Their schema lists any new classes after the tree's own.

        `exposure` is by default the column that a tree of rates was fitted with.
        With `weights_if_there`, the rows weigh 1 if the table lacks the column that `sample_weight` names.
        `warn_missing_targets` is as for `read_examples`.
        """
        schema, target_reader = self.schema, TARGET_READERS[self.schema.task.name]
        raw = self._read_rows(table)
        if target is None and raw.find(schema.target.name) is None:
            raise Error(
                tr(
                    "No column named {name} in {source} to score against. "
                    "Name its column in {option.target}. "
                    "In Python, validation rows may also be a (table, target) pair.",
                    name=quoted(schema.target.name),
                    source=raw.source,
                )
            )
        target_at, name, raw_target = locate(raw, schema.target.name if target is None else target, "target")
        column = replace(schema.target, name=name)
        column = target_reader.for_scoring(column, partial(self._new_classes, raw, column, raw_target))
        targets = self._encode_column(raw, column, raw_target)
        has_target = ~np.isnan(targets)
        require_some_target(raw, name, has_target)
        if warn_missing_targets:
            warn_of_missing_targets(name, int(np.count_nonzero(~has_target)))
        target_reader.check(column, targets)
        if new_classes := column.levels[len(schema.target.levels) :]:
            n_rows, n_new = int(has_target.sum()), int(np.count_nonzero(targets >= len(schema.target.levels)))
            labels = ColumnCounts(
                replace(schema.target, name=name), self._case_matters, n_rows, 0, n_new, [*new_classes]
            )
            labels.warn_as_target(raw.source)

        if weights_if_there and sample_weight not in raw.names:
            sample_weight = None
        weights_at, weights = self._weights(raw, sample_weight, has_target)
        exposure_at, exposures = self._exposures(raw, exposure)
        values = self.checked(raw, (target_at, weights_at, exposure_at))
        examples = Examples(replace(schema, target=column), values, weights, targets=targets)
        examples = examples.take(has_target & (weights > 0)).finished()
        return as_rates(examples, TypeInferrer(raw, self.options), exposures) if schema.is_rate else examples

    def _exposures(self, raw: RawTable, given: Any) -> tuple[int | None, tuple[str, RawColumn] | None]:
        """The position of the column of exposures if they are one, and their name and cells if there are any."""
        if given is None and self.schema.exposure is None:
            return None, None
        if given is None and raw.find(str(self.schema.exposure)) is None:
            raise Error(
                tr(
                    "No column named {name} in {source}, and the tree's rates are per unit of that. Add the column. "
                    "`evaluate` and `segments` also take it as {option.exposure}.",
                    name=quoted(self.schema.exposure),
                    source=raw.source,
                )
            )
        position, name, cells = locate(raw, self.schema.exposure if given is None else given, "exposure")
        return position, (name, cells)

    def _new_classes(self, table: RawTable, target: Column, raw: RawColumn) -> list[Label]:
        """The labels that match none of the target's classes. They are read as they would be in training."""
        rules = CellRules.for_category(target.levels, self.missing_values, verbatim=not table.from_file)
        matcher = self.rules(target).matcher
        new = [
            cell
            for cell in rules.clean(raw.as_levels().factored()[1])
            if cell is not None and matcher.code(cell) is None
        ]
        self._warn_of_near_miss(target, new)
        return without_twins(sorted_levels(new, keep_floats=True))
