"""Encode a stored table's rows inside its engine.

The rules of `tables/cell_rules.py` are not written again in SQL. The in-memory `Encoder` encodes each profiled cell,
and the engine looks its rows' cells up in the results. Only typed values and text in a native format skip the lookup.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from penjing.arrays import Floats
from penjing.column import DAY, Column, ColumnKind
from penjing.engines.sql.backend import Backend, Query, StoredKind, StoredTable, double_literal
from penjing.engines.sql.column_profile import ColumnProfile, Profiler
from penjing.engines.sql.encoded_table import EncodedTable
from penjing.engines.sql.task_sql import sql_for
from penjing.errors import Error, held_warnings, quoted, warn
from penjing.messages import tr
from penjing.options import ReadingOptions
from penjing.readers.raw import RawColumn, RawTable
from penjing.tables.column_parsers import parse_cells
from penjing.tables.encoder import Encoder
from penjing.tables.infer import TypeInferrer
from penjing.tables.missing_values import MissingValues
from penjing.tables.targets import rows_with_target, warn_of_missing_targets
from penjing.tables.weights import read_weights
from penjing.tree.schema import Schema

# The kinds of column that a stored column becomes by a cast, with no lookup.
_CASTS: dict[StoredKind, tuple[ColumnKind, ...]] = {
    "whole": ("number",),
    "float": ("number",),
    "date": ("date", "datetime"),
    "datetime": ("date", "datetime"),
    "time": ("time",),
}
# The dtype of a lookup table's cells, where NumPy would not infer the right one.
_LOOKUP_DTYPES: dict[StoredKind, type] = {"text": object, "float": float}
# An encoded table with at most this many values takes so little room that it is always materialized.
SMALL_TABLE_VALUES = 10_000_000
_NULL = "CAST(NULL AS DOUBLE)"


@dataclass(frozen=True)
class _ColumnExpression:
    """The SQL for a column's encoded values. If it reads a `lookup` table, that is joined on the raw `position`."""

    sql: str
    position: int = 0
    lookup: Query | None = None


def _select_encoded(rows: Query, kept: str, expressions: Mapping[str, _ColumnExpression]) -> Query:
    """Select the columns `kept` from raw rows, and each expression under its name."""
    lookups = {expression.lookup: expression.position for expression in expressions.values() if expression.lookup}
    joins = " ".join(f"LEFT JOIN {lookup} ON t.c{position} = {lookup}.cell" for lookup, position in lookups.items())
    columns = [kept, *(f"{expression.sql} AS {name}" for name, expression in expressions.items())]
    return rows.select(", ".join(columns), joins, *lookups)


class SqlEncoder:
    """Filters, types and encodes some columns of one stored table. `sql_reading` calls its steps in their order."""

    def __init__(
        self, backend: Backend, stored: StoredTable, positions: Sequence[int], options: ReadingOptions
    ) -> None:
        self.backend, self.stored, self.head, self.options = backend, stored, stored.head, options
        for position in positions:
            if stored.kinds[position] == "nested":
                raise Error(
                    tr(
                        "Column {name} holds lists, maps or records, and a cell must be text, a number or a date. "
                        "Flatten the column, or leave it out with {option.ignore}.",
                        name=quoted(self.head.names[position]),
                    )
                )
        # The profiler and the profiles are of the rows that have not been dropped.
        self.profiler = Profiler(backend, stored, stored.raw_rows(sorted(set(positions))))
        self.profiles: dict[int, ColumnProfile] = {}
        if not self.profiler.n_rows:
            raise Error(tr("There are no rows in {source}: the table is empty.", source=self.head.source))
        self.n_without_target = 0
        self.weighted = False

    def _keep_only(self, rows: Query) -> None:
        self.profiler, self.profiles = Profiler(self.backend, self.stored, rows), {}

    def _upload_lookup(self, position: int, cells: list[Any], **columns: Floats) -> Query:
        dtype = _LOOKUP_DTYPES.get(self.stored.kinds[position])
        return self.backend.upload({"cell": np.array(cells, dtype), **columns})

    # Dropping rows.

    def drop_rows_without_target(self, position: int, missing_values: MissingValues, classes: Any) -> None:
        """Drop the rows whose target is missing."""
        profiler, profile = self.profiler, self.profiler.profile(position)
        raw = profiler.raw_column(position, profile)
        has_target = rows_with_target(self.head, self.head.names[position], raw, missing_values, classes)
        if has_target.all():
            self.profiles[position] = profile
            return
        rows = profiler.rows.select("*", f"WHERE c{position} IS NOT NULL")
        markers = [cell for cell, has in zip(profile.cells, has_target, strict=True) if not has and cell is not None]
        if markers:
            lookup = self._upload_lookup(position, markers)
            rows = rows.select("t.*", f"ANTI JOIN {lookup} b ON t.c{position} = b.cell", lookup)
        self._keep_only(rows)
        self.n_without_target = profiler.n_rows - self.profiler.n_rows

    def add_weights(self, position: int, schema: Schema) -> None:
        """Check the weights, add them to the rows as `w`, and drop the rows that weigh nothing."""
        profiler, name = self.profiler, self.head.names[position]
        profile = self.profiles[position] = profiler.profile(position)
        if self.stored.kinds[position] == "boolean":
            raw = RawColumn(np.array(profile.cells, float))
        else:
            raw = profiler.raw_column(position, profile)
        inferrer = TypeInferrer(profiler.table_of([name], len(raw.data), lambda _: raw), self.options)
        read_weights(inferrer, name, raw, np.ones(len(raw.data), bool))  # This raises an error for a bad weight.
        weight = self._expression(position, Column(name, "number"), schema)
        self._keep_only(_select_encoded(profiler.rows, "t.*", {"w": weight}).select("*", "WHERE w > 0"))
        self.weighted = True

    # Inferring types.

    def profile_columns(
        self, positions: Sequence[int], target_position: int | None, categories: Collection[int]
    ) -> None:
        """Profile as much of each column as type inference needs."""
        typed = []
        for position in positions:
            kind, known = self.stored.kinds[position], self.profiles.get(position)
            if position in categories:
                self.profiles[position] = known if known and known.complete else self.profiler.full_profile(position)
            elif kind not in _CASTS or position == target_position:
                self.profiles[position] = known or self.profiler.profile(position)
            elif kind == "float":
                # A feature of floats is numeric whatever its values are, so it needs no query.
                self.profiles[position] = ColumnProfile.of_examples([0.5])
            else:
                typed.append(position)
        self.profiles |= self.profiler.extremes(typed)

    def infer_schema(
        self, schema_of: Callable[[RawTable], Schema], positions_of: Callable[[Schema], list[int]]
    ) -> Schema:
        """Infer the schema from a proxy table. `positions_of` says where a schema's features and target are.

        If a column's examples prove too few to encode it, it is profiled in full and the inference is repeated. Only
        the last round's warnings are given.
        """
        while True:
            with held_warnings() as messages:
                schema = schema_of(self.profiler.proxy_table(self.profiles))
            insufficient = [
                position
                for position, column in zip(positions_of(schema), (*schema.columns, schema.target), strict=True)
                if position in self.profiles and not self._profile_suffices(position, column, schema)
            ]
            if not insufficient:
                break
            self.profiles |= {position: self.profiler.full_profile(position) for position in insufficient}
        for message in messages:
            warn(message)
        return schema

    def _is_cast(self, position: int, column: Column) -> bool:
        return column.kind in _CASTS.get(self.stored.kinds[position], ())

    def _profile_suffices(self, position: int, column: Column, schema: Schema) -> bool:
        """Whether every cell that the profile leaves out is one that the engine reads as the `Encoder` would."""
        profile = self.profiles[position]
        if profile.complete or self._is_cast(position, column):
            return True
        native = profile.native_format
        if native is None or column.kind != native.kind:
            return False
        in_memory = self._encode_profile(position, column, schema)[: profile.n_examples]
        in_engine = parse_cells(profile.cells[: profile.n_examples], column.kind, native.spelling)
        return bool(((in_memory == in_engine) | np.isnan(in_memory)).all())

    # Encoding.

    def _encode_profile(self, position: int, column: Column, schema: Schema) -> Floats:
        """Encode each of a column's profiled cells in memory."""
        # The other numeric and date columns go with it, because they may settle its decimal mark or date order.
        others = {self.head.find(other.name): other for other in schema.columns if other.kind != "category"}
        columns = {position: column} | {at: others[at] for at in self.profiles if at in others and at != position}
        names, positions = [column.name for column in columns.values()], list(columns)

        def raw_column(j: int) -> RawColumn:
            return self.profiler.raw_column(positions[j], self.profiles[positions[j]])

        table = self.profiler.table_of(names, len(self.profiles[position].cells), raw_column)
        encoder = Encoder(replace(schema, columns=tuple(columns.values()), inputs=tuple(names)), [0], self.options)
        return encoder.encode(table)[:, 0].copy()

    def _as_double(self, value: str, column: Column, schema: Schema) -> str:
        """The SQL for a value that the engine has read itself, with NULL for the cell rules' `missing_numbers`."""
        double = f"CAST({value} AS DOUBLE)"
        missing_numbers = Encoder(schema, (), self.options).rules(column).missing_numbers
        if column.kind != "number" or not missing_numbers:
            return double
        return f"CASE WHEN {double} NOT IN ({', '.join(map(double_literal, missing_numbers))}) THEN {double} END"

    def _expression(self, position: int, column: Column, schema: Schema) -> _ColumnExpression:
        """The SQL that encodes one column."""
        cell = f"t.c{position}"
        if self._is_cast(position, column):
            if "percent" in (column.signs or ()):
                # Encoding some cells in memory warns if they are fractions.
                self.profiles[position] = self.profiler.profile(position)
                self._encode_profile(position, column, schema)
            value = f"floor({cell} / {double_literal(DAY)})" if column.kind == "date" else cell
            return _ColumnExpression(self._as_double(value, column, schema))
        if not self._profile_suffices(position, column, schema):
            self.profiles[position] = self.profiler.full_profile(position)
        profile, values = self.profiles[position], self._encode_profile(position, column, schema)
        listed = [k for k in np.flatnonzero(~np.isnan(values)).tolist() if k >= profile.n_examples]
        lookup = self._upload_lookup(position, [profile.cells[k] for k in listed], v=values[listed]) if listed else None
        sql = f"{lookup}.v" if lookup else _NULL
        if native := profile.native_format:
            parsed = self._as_double(native.parse(self.backend, cell), column, schema)
            sql = f"CASE WHEN {native.applies(self.backend, cell)} THEN {parsed} ELSE {sql} END"
        return _ColumnExpression(sql, position, lookup)

    def _encoded_rows(self, schema: Schema, feature_positions: Sequence[int], target: _ColumnExpression) -> Query:
        """A feature that has no profile is one that the tree does not use, and is NULL in every row."""
        expressions = {
            f"x{j}": self._expression(at, column, schema) if at in self.profiles else _ColumnExpression(_NULL)
            for j, (at, column) in enumerate(zip(feature_positions, schema.columns, strict=True))
        }
        kept = "t.i, t.w" if self.weighted else "t.i, 1e0 AS w"
        return _select_encoded(self.profiler.rows, kept, expressions | {"y": target})

    def encode_without_target(self, schema: Schema, feature_positions: Sequence[int]) -> EncodedTable:
        """Encode every row, with NULL for its target."""
        query = self._encoded_rows(schema, feature_positions, _ColumnExpression(_NULL))
        return EncodedTable(schema, query, weighted=self.weighted, n_rows=self.profiler.n_rows)

    def encode(self, schema: Schema, positions: Sequence[int]) -> EncodedTable:
        """Encode the rows that have a target. `positions` says where the schema's features and then its target are."""
        *feature_positions, target_position = positions
        query = self._encoded_rows(schema, feature_positions, self._expression(target_position, schema.target, schema))

        # A placeholder such as '-' is known to be missing only now that the target is known to be numeric.
        n_rows, targets = self.profiler.n_rows, self._encode_profile(target_position, schema.target, schema)
        if not (schema.task.has_target(targets).all() and self.profiles[target_position].complete):
            query = query.select("*", f"WHERE {sql_for(schema.task).has_target}")
            n_rows = self.backend.count_rows(query)
        warn_of_missing_targets(schema.target.name, self.n_without_target + self.profiler.n_rows - n_rows)

        # Binning reads the table several times, and text should be parsed only once.
        has_text = any(self.stored.kinds[at] == "text" for at in feature_positions if at in self.profiles)
        if has_text or n_rows * len(schema.columns) <= SMALL_TABLE_VALUES:
            query = self.backend.materialize(query)
        return EncodedTable(schema, query, weighted=self.weighted, n_rows=n_rows)
