"""Encode new rows for a fitted tree. The schema decides what each column is; nothing is guessed afresh."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from penjing.errors import Error, counted, quoted, suggestion
from penjing.kernels.records import UNSEEN
from penjing.options import ReadingOptions
from penjing.tables.cells import Blanks, encode_moments, is_blank_among_numbers
from penjing.tables.examples import Examples
from penjing.tables.grid import Needs
from penjing.tables.levels import Matcher, sorted_levels
from penjing.tables.raw import RawColumn, RawTable, plain
from penjing.tables.readings import Reading, spellings_for
from penjing.tables.sources import raw_table
from penjing.tables.targets import check_quantities, locate, report_lost, weights_of
from penjing.tables.typing import Typist
from penjing.tree.loss import Floats
from penjing.tree.schema import Column, Schema, text_of


class Encoder:
    """Encodes the `used` columns of tables for one schema. The others may be absent, and are left unfilled."""

    def __init__(self, schema: Schema, used: Sequence[int], options: ReadingOptions) -> None:
        self.schema, self.used, self.options = schema, used, options
        self.blanks = Blanks((*schema.missing_values, *(text_of(plain(cell)) for cell in options.missing_values or ())))
        self.ignore_case = schema.ignore_case if options.ignore_case is None else options.ignore_case
        self.matchers: dict[str, Matcher] = {}

    @cached_property
    def needs(self) -> Needs:
        """What a file's header should hold."""
        return Needs(frozenset(column.name for column in self.schema.columns), frozenset(self.schema.inputs))

    @cached_property
    def _takes_arrays_as_they_are(self) -> bool:
        columns = self.schema.columns
        in_order = tuple(column.name for column in columns) == self.schema.inputs
        return in_order and not self.blanks.texts and all(columns[j].kind == "number" for j in self.used)

    def values(self, table: Any) -> Floats:
        """Any table's rows, encoded."""
        if (
            type(table) is np.ndarray
            and table.dtype == np.float64
            and table.shape[1:] == (len(self.schema.columns),)
            and table.flags.aligned
            and self._takes_arrays_as_they_are
        ):
            return table
        return self.encode(raw_table(table, self.options, self.needs))

    def positions(self, table: RawTable, others: Iterable[int | None] = ()) -> list[int]:
        """Where the used columns are: by name if both sides have names, and else by position among all but `others`."""
        schema = self.schema
        wanted = [schema.columns[j].name for j in self.used]
        places = {name: position for position, name in enumerate(table.names)}
        if not (table.named and (schema.named or places.keys() >= {column.name for column in schema.columns})):
            free = [position for position in range(len(table.names)) if position not in others]
            names = schema.inputs if len(free) == len(schema.inputs) else [column.name for column in schema.columns]
            if len(free) != len(names):
                raise Error(
                    f"There are {counted(len(free), 'column')} in {table.source}, but the tree was fitted on "
                    f"{len(names)}. Without names on both sides, columns are matched by position."
                )
            places = dict(zip(names, free, strict=True))
        for name in wanted:
            if (
                name not in places
                and (alike := table.find(name)) is not None
                and table.names[alike] not in schema.inputs
            ):
                places[name] = alike
            if name not in places:
                spare = [other for other in table.names if other not in schema.inputs] or table.names
                hint = suggestion(name, spare).replace("Choose from", "It has")
                raise Error(
                    f"No column named {quoted(name)} in {table.source}, and the tree needs it. {hint}{table.advice}"
                )
        return [places[name] for name in wanted]

    def encode(
        self,
        table: RawTable,
        others: Iterable[int | None] = (),
        spelling_of: Callable[[Column, int, Reading], str | None] | None = None,
    ) -> Floats:
        """A raw table's rows, encoded. `spelling_of` settles spellings when the table is one piece of a file."""
        values = np.empty((table.n_rows, len(self.schema.columns)), order="F")
        if not table.n_rows and not table.names:
            return values
        positions = self.positions(table, others)
        in_place = positions == list(self.used) and self._takes_arrays_as_they_are
        if in_place and table.matrix is not None and table.matrix.shape == values.shape:
            return table.matrix
        for j, position in zip(self.used, positions, strict=True):
            values[:, j] = self._column(table, self.schema.columns[j], table.column(position), position, spelling_of)
        return values

    def _column(
        self,
        table: RawTable,
        column: Column,
        raw: RawColumn,
        position: int = 0,
        spelling_of: Callable[[Column, int, Reading], str | None] | None = None,
    ) -> Floats:
        if column.kind == "category":
            codes, distinct = raw.factored()
            matcher = self._matcher(column)
            cells = self.blanks.cleaned(distinct, True, matcher.by_text)
            found = matcher.codes(cells, UNSEEN)
            self._doubt_new(column, (cells[i] for i in np.flatnonzero(found == UNSEEN)))
            return found[codes]
        if raw.distinct is None and column.kind == "number" and raw.data.dtype.kind != "M":
            return self.blanks.without(raw.data.astype(float, copy=False))
        if raw.distinct is None and column.kind in ("date", "datetime") and raw.data.dtype.kind == "M":
            return encode_moments(raw.data, column.kind)
        reading, has_value, codes = self.reading(table, column, raw)
        spelling = spelling_of(column, position, reading) if spelling_of else None
        found = np.full(len(has_value), np.nan)
        found[has_value] = reading.under(spelling or self.settle(table, column, reading))
        return self.blanks.without(found)[codes] if column.kind == "number" else found[codes]

    def settle(self, table: RawTable, column: Column, reading: Reading) -> str | None:
        """The spelling that a column has in this table: as in training, unless its fellow columns show another."""
        if reading.doubt is None:
            return reading.proof
        fellows = [
            other
            for other in self.schema.columns
            if other.kind != "category" and column.spelling in (None, other.spelling)
        ]
        shown = {self._proof(table, other) for other in fellows}.intersection(reading.values)
        return reading.settle(shown if len(shown) == 1 else [column.spelling], table.separator)

    def _proof(self, table: RawTable, column: Column) -> str | None:
        if column.name not in table.proofs:
            position = table.find(column.name)
            cells = [] if position is None else table.column(position).distinct or []
            texts = [cell for cell in self.blanks.cleaned(cells, markers=True) if isinstance(cell, str)]
            spellings = spellings_for(column.kind, self.options)
            table.proofs[column.name] = Reading.of(column.name, column.kind, texts, spellings).proof
        return table.proofs[column.name]

    def _doubt_new(self, column: Column, cells: Iterable[Any]) -> None:
        if self.options.ignore_case is not False:
            self._matcher(column).warn_if_near(column.name, cells)

    def _matcher(self, column: Column) -> Matcher:
        if column.name not in self.matchers or self.matchers[column.name].levels is not column.levels:
            self.matchers[column.name] = Matcher(column.levels, self.ignore_case)
        return self.matchers[column.name]

    def reading(self, table: RawTable, column: Column, raw: RawColumn) -> tuple[Reading, Any, Any]:
        """A column's cells as its kind; which of its distinct cells those are; and each row's distinct cell."""
        codes, distinct = raw.factored()
        cleaned = self.blanks.cleaned(distinct, markers=True)
        has_value = np.array([cell is not None for cell in cleaned], bool) & (
            np.bincount(codes, minlength=len(cleaned)) > 0
        )
        places = np.flatnonzero(has_value)
        cells = [cleaned[i] for i in places.tolist()]
        reading = Reading.of(column.name, column.kind, cells, spellings_for(column.kind, self.options))
        for i in reading.misfits:
            if not is_blank_among_numbers(cells[i]):
                raise Error(
                    f"Column {quoted(column.name)} held {column.kind}s in training, but "
                    f"{table.place_of(int((codes == places[i]).argmax()))} has {quoted(cells[i])}. "
                    "Correct it, or name it in `missing_values`."
                )
        return reading, has_value, codes

    def examples(
        self, table: Any, target: Any = None, sample_weight: Any = None, weights_if_there: bool = False
    ) -> Examples:
        """Rows to score a tree on. Their schema lists any new classes after the tree's own."""
        schema = self.schema
        raw = raw_table(table, self.options, Needs(self.needs.names))
        if not raw.n_rows:
            raise Error(f"There are no rows in {raw.source}: the table is empty.")
        if target is None and raw.find(schema.target.name) is None:
            raise Error(
                f"No column named {quoted(schema.target.name)} in {raw.source} to score against. "
                "Give the target too: as `target`, or for validation rows as a (table, target) pair."
            )
        target_at, name, raw_target = locate(raw, schema.target.name if target is None else target, "target")
        column = replace(schema.target, name=name)
        if not schema.regression:
            matcher = self._matcher(column)
            cells = self.blanks.cleaned(raw_target.factored()[1], raw.from_file, matcher.by_text)
            new = [cell for cell in cells if cell is not None and matcher.code(cell) is None]
            self._doubt_new(column, new)
            column = replace(column, levels=(*column.levels, *sorted_levels(new, keep_floats=True)))
        targets = self._column(raw, column, raw_target)
        report_lost(raw, name, keep := targets == targets)
        if schema.regression:
            check_quantities(name, targets)
        weights_at, weights = None, np.ones(raw.n_rows)
        if sample_weight is not None and (not weights_if_there or sample_weight in raw.names):
            weights_at, weights_name, raw_weights = locate(raw, sample_weight, "sample_weight")
            weights = weights_of(Typist(raw, self.options), weights_name, raw_weights, keep)
        values = self.encode(raw, (target_at, weights_at))
        examples = Examples(replace(schema, target=column), values, targets, weights).take(keep & (weights > 0))
        targets = np.ascontiguousarray(examples.targets, float if schema.regression else np.int32)
        return replace(examples, targets=targets, weights=np.ascontiguousarray(examples.weights))
