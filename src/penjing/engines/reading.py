"""From a stored table to its values. tables/ types a digest and encodes its cells, and SQL applies that to rows."""

import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from penjing.engines.backend import Backend, Query, Stored, number
from penjing.engines.digests import Listing, Survey
from penjing.errors import DataWarning, Error, counted, quoted, warn
from penjing.options import Options, ReadingOptions
from penjing.tables.encoding import Encoder
from penjing.tables.examples import Examples
from penjing.tables.raw import RawColumn, RawTable
from penjing.tables.spellings import read_as
from penjing.tables.targets import rows_with_target, weights_of
from penjing.tables.training import read_examples
from penjing.tables.typing import Typist
from penjing.tree.loss import Floats
from penjing.tree.schema import DAY, Column, Schema

# The kinds of column that each kind of cell gives with no lookup.
_DIRECT: dict[str, tuple[str, ...]] = {
    "whole": ("number",),
    "float": ("number",),
    "date": ("date", "datetime"),
    "datetime": ("date", "datetime"),
    "time": ("time",),
}
FEW_VALUES = 10_000_000
_KEY_TYPES: dict[str, type] = {"text": object, "float": float}


@dataclass(frozen=True)
class Values:
    """A table's values in an engine. Unless it is `weighted`, every row weighs 1."""

    schema: Schema
    query: Query
    weighted: bool
    n_rows: int


@dataclass(frozen=True)
class _Encoded:
    """The SQL for one column's values, and the table of cells that it looks them up in."""

    value: str
    position: int = 0
    lookup: Query | None = None


def _selected(cells: Query, named: dict[str, _Encoded], kept: str) -> Query:
    lookups = {part.lookup: part.position for part in named.values() if part.lookup}
    joins = " ".join(f"LEFT JOIN {lookup} ON t.c{position} = {lookup}.cell" for lookup, position in lookups.items())
    return cells.select(
        ", ".join([kept, *(f"{part.value} AS {name}" for name, part in named.items())]), joins, *lookups
    )


class Reader:
    """Reads some columns of one stored table. `survey` is of the rows that are still in use."""

    def __init__(self, backend: Backend, stored: Stored, positions: Sequence[int], options: ReadingOptions) -> None:
        self.backend, self.stored, self.head, self.options = backend, stored, stored.head, options
        for position in positions:
            if stored.kinds[position] == "nested":
                raise Error(
                    f"Column {quoted(self.head.names[position])} holds lists, maps or records, and a cell must be "
                    "text, a number or a date. Flatten the column, or leave it out with `ignore`."
                )
        self.survey = Survey(backend, stored, stored.cells(sorted(set(positions))))
        if not self.survey.n_rows:
            raise Error(f"There are no rows in {self.head.source}: the table is empty.")
        self.listings: dict[int, Listing] = {}
        self.n_without_target, self.weighted = 0, False

    def _keep(self, cells: Query) -> None:
        self.survey, self.listings = Survey(self.backend, self.stored, cells), {}

    def _upload(self, position: int, keys: list[Any], **more: Floats) -> Query:
        return self.backend.upload({"cell": np.array(keys, _KEY_TYPES.get(self.stored.kinds[position])), **more})

    def keep_rows_with_target(self, position: int, encoder: Encoder, classes: Any) -> None:
        """Leave out the rows whose target cell is empty, or stands for no value."""
        survey, listing = self.survey, self.survey.enough(position)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)  # It would count cells, and `values` counts rows.
            raw = survey.column(position, listing)
            known = rows_with_target(self.head, self.head.names[position], raw, encoder.blanks, classes)
        if known.all():
            self.listings[position] = listing
            return
        cells = survey.cells.select("*", f"WHERE c{position} IS NOT NULL")
        if blank := [key for key, has in zip(listing.keys, known, strict=True) if not has and key is not None]:
            blanks = self._upload(position, blank)
            cells = cells.select("t.*", f"ANTI JOIN {blanks} b ON t.c{position} = b.cell", blanks)
        self._keep(cells)
        self.n_without_target = survey.n_rows - self.survey.n_rows

    def keep_rows_with_weight(self, position: int, schema: Schema) -> None:
        """Check the weights, add them as `w`, and leave out the rows that weigh nothing."""
        survey, name = self.survey, self.head.names[position]
        listing = self.listings[position] = survey.enough(position)
        raw = survey.column(position, listing)
        if self.stored.kinds[position] == "boolean":
            raw = RawColumn(np.array(listing.keys, float))
        typist = Typist(survey.table([name], len(raw.data), lambda _: raw), self.options)
        weights_of(typist, name, raw, np.ones(len(raw.data), bool))
        weighed = _selected(survey.cells, {"w": self.encoded(position, Column(name, "number"), schema)}, "t.*")
        self._keep(weighed.select("*", "WHERE w > 0"))
        self.weighted = True

    def list_cells(self, positions: Sequence[int], target_at: int | None, categories: Collection[int]) -> None:
        """List as much of each column as it takes to type it."""
        typed = []
        for position in positions:
            kind, listed = self.stored.kinds[position], self.listings.get(position)
            if position in categories:
                self.listings[position] = listed if listed and listed.complete else self.survey.in_full(position)
            elif kind not in _DIRECT or position == target_at:
                self.listings[position] = listed or self.survey.enough(position)
            elif kind == "float":
                self.listings[position] = Listing([0.5], [1], False)  # Floats are numbers, whichever they are.
            else:
                typed.append(position)
        self.listings |= self.survey.extremes(typed)

    def typed(self, schema_of: Callable[[RawTable], Schema], positions_in: Callable[[Schema], list[int]]) -> Schema:
        """The schema of the digest. A column whose examples turn out not to speak for it is listed in full."""
        while True:
            with warnings.catch_warnings(record=True) as said:
                warnings.simplefilter("always")
                schema = schema_of(self.survey.digest(self.listings))
            columns = zip(positions_in(schema), (*schema.columns, schema.target), strict=True)
            partial = [at for at, column in columns if at in self.listings and not self._suffices(at, column, schema)]
            if not partial:
                break
            self.listings |= {position: self.survey.in_full(position) for position in partial}
        for warning in said:
            # Rows with no target are counted in the engine.
            if "with no value for the target" not in str(warning.message):
                warn(str(warning.message))
        return schema

    def _values_of(self, position: int, column: Column, schema: Schema) -> Floats:
        """What each listed cell is encoded as."""
        # The columns that it is read beside may show which spelling is meant.
        found = {self.head.find(other.name): other for other in schema.columns if other.kind != "category"}
        read = {position: column} | {at: found[at] for at in self.listings if at in found and at != position}
        names, positions = [own.name for own in read.values()], list(read)

        def cells(j: int) -> RawColumn:
            return self.survey.column(positions[j], self.listings[positions[j]])

        table = self.survey.table(names, len(self.listings[position].keys), cells)
        encoder = Encoder(replace(schema, columns=tuple(read.values()), inputs=tuple(names)), [0], self.options)
        return encoder.encode(table)[:, 0].copy()

    def _suffices(self, position: int, column: Column, schema: Schema) -> bool:
        listing = self.listings[position]
        if listing.complete or column.kind in _DIRECT.get(self.stored.kinds[position], ()):
            return True
        if listing.plain is None or column.kind != listing.plain.kind:
            return False
        ours = self._values_of(position, column, schema)[: listing.n_examples]
        theirs = read_as(listing.keys[: listing.n_examples], column.kind, listing.plain.spelling)
        return bool(((ours == theirs) | np.isnan(ours)).all())

    def encoded(self, position: int, column: Column, schema: Schema) -> _Encoded:
        """How the engine gets a column's values from its cells."""
        cell, blanks = f"t.c{position}", Encoder(schema, (), self.options).blanks

        def unless_blank(value: str) -> str:
            blank = ", ".join(map(number, blanks.numbers)) if column.kind == "number" else ""
            return f"CASE WHEN {value} NOT IN ({blank}) THEN {value} END" if blank else value

        if column.kind in _DIRECT.get(self.stored.kinds[position], ()):
            value = f"floor({cell} / {number(DAY)})" if column.kind == "date" else cell
            return _Encoded(unless_blank(f"CAST({value} AS DOUBLE)"))
        if not self._suffices(position, column, schema):
            self.listings[position] = self.survey.in_full(position)
        listing, values = self.listings[position], self._values_of(position, column, schema)
        found = [place for place in np.flatnonzero(~np.isnan(values)).tolist() if place >= listing.n_examples]
        lookup = self._upload(position, [listing.keys[place] for place in found], v=values[found]) if found else None
        value = f"{lookup}.v" if lookup else "CAST(NULL AS DOUBLE)"
        if plain := listing.plain:
            own = unless_blank(f"CAST({plain.value(self.backend, cell)} AS DOUBLE)")
            value = f"CASE WHEN {self.survey.is_plain(position, plain)} THEN {own} ELSE {value} END"
        return _Encoded(value, position, lookup)

    def features(self, schema: Schema, positions: Sequence[int]) -> dict[str, _Encoded]:
        """The encoding of each of a schema's columns. One that was not listed is not needed."""
        return {
            f"x{j}": self.encoded(at, column, schema) if at in self.listings else _Encoded("CAST(NULL AS DOUBLE)")
            for j, (at, column) in enumerate(zip(positions, schema.columns, strict=True))
        }

    def values(self, schema: Schema, positions: Sequence[int]) -> Values:
        """The rows that have a target, encoded. `positions` are those of the schema's columns and then its target."""
        *feature_positions, target_at = positions
        features, target = self.features(schema, feature_positions), self.encoded(target_at, schema.target, schema)
        query = _selected(self.survey.cells, features | {"y": target}, "t.i, t.w" if self.weighted else "t.i, 1e0 AS w")
        n_rows, seen = self.survey.n_rows, self._values_of(target_at, schema.target, schema)
        # Among numbers, cells such as '-' turn out to be no value only once the column is read.
        if (np.isnan(seen) if schema.regression else ~(seen >= 0)).any() or not self.listings[target_at].complete:
            query = query.select("*", "WHERE y IS NOT NULL" if schema.regression else "WHERE y >= 0")
            ((n_rows,),) = self.backend.rows(query.select("count(*)"))
        if lost := self.n_without_target + self.survey.n_rows - n_rows:
            rows, verb = counted(lost, "row"), "is" if lost == 1 else "are"
            warn(f"{rows} with no value for the target {quoted(schema.target.name)} {verb} left out.")
        # Binning goes over the values several times, so text is read once, and so is a table that takes little room.
        from_text = any(self.stored.kinds[at] == "text" for at in feature_positions if at in self.listings)
        small = n_rows * len(features) <= FEW_VALUES
        return Values(schema, self.backend.keep(query) if from_text or small else query, self.weighted, n_rows)


def _position(head: RawTable, given: Any, option: str) -> int:
    if not isinstance(given, str | int | np.integer) or isinstance(given, bool):
        raise Error(
            f"Inside an engine rows have no order, so `{option}` must name a column of {head.source}. "
            "Add it as a column, or set engine='memory'."
        )
    return head.position(given if isinstance(given, str) else int(given), "" if option == "target" else option)


def _blank_schema(options: ReadingOptions) -> Schema:
    return Schema((), Column("", "number"), (), ignore_case=bool(options.ignore_case))


def training_values(backend: Backend, stored: Stored, target: Any, options: Options) -> Values:
    """Type a table as `read_examples` does, and encode the rows that have a target and some weight."""
    head = stored.head
    if target is None:
        raise Error("Say which column to predict, with `target`.")

    def named(option: str) -> list[int]:
        return [head.position(column, option) for column in getattr(options, option) or ()]

    target_at = _position(head, target, "target")
    weights_at = None if options.sample_weight is None else _position(head, options.sample_weight, "sample_weight")
    ignored = set(named("ignore"))
    features = named("features") or [position for position in range(len(head.names)) if position not in ignored]
    positions = list(dict.fromkeys([*features, target_at, *([] if weights_at is None else [weights_at])]))
    levels = dict(zip(named("levels"), (options.levels or {}).values(), strict=True))
    categories = {*named("categorical"), *levels, *named("ordered")}

    reader, untyped = Reader(backend, stored, positions, options), _blank_schema(options)
    classes = levels.get(target_at) if options.classes is None else options.classes
    reader.keep_rows_with_target(target_at, Encoder(untyped, (), options), classes)
    if weights_at is not None:
        reader.keep_rows_with_weight(weights_at, untyped)
    reader.list_cells(positions, target_at, categories)

    def positions_in(schema: Schema) -> list[int]:
        return [*(head.position(column.name) for column in schema.columns), target_at]

    # A digest's last row is no footer.
    whole = replace(options, skip_footer=0)
    schema = reader.typed(lambda digest: read_examples(digest, target, whole)[0].schema, positions_in)
    return reader.values(schema, positions_in(schema))


def positions_for(head: RawTable, encoder: Encoder, others: Sequence[int | None] = ()) -> list[int]:
    """Where the encoder finds each of its schema's columns in a table; -1 for those that it does not use."""
    asked: list[int] = []

    def column(position: int) -> RawColumn:
        asked.append(position)
        return RawColumn(np.empty(0, np.intp), [])

    encoder.encode(replace(head, column=column), others)
    found = dict(zip(encoder.used, asked, strict=True))
    return [found.get(j, -1) for j in range(len(encoder.schema.columns))]


def _categories(schema: Schema, positions: Sequence[int]) -> set[int]:
    return {at for at, column in zip(positions, schema.columns, strict=False) if column.kind == "category"}


def scoring_values(backend: Backend, stored: Stored, encoder: Encoder, target: Any, sample_weight: Any) -> Values:
    """Encode rows to score a tree on, as `Encoder.examples` does. Their schema lists any new classes last."""
    head, schema = stored.head, encoder.schema
    target_at = _position(head, schema.target.name if target is None else target, "target")
    weights_at = None if sample_weight is None else _position(head, sample_weight, "sample_weight")
    positions = [*positions_for(head, encoder, (target_at, weights_at)), target_at]
    read = [at for at in (*positions, weights_at) if at is not None and at >= 0]
    reader = Reader(backend, stored, read, encoder.options)
    reader.keep_rows_with_target(target_at, encoder, schema.target.levels)
    if weights_at is not None:
        reader.keep_rows_with_weight(weights_at, schema)
    reader.list_cells(read, target_at, _categories(schema, positions))
    bare = Encoder(schema, (), encoder.options)
    schema = reader.typed(lambda digest: bare.examples(digest, target_at, weights_at).schema, lambda _: positions)
    return reader.values(schema, positions)


def uploaded_values(backend: Backend, examples: Examples) -> Values:
    """Rows that were read in memory."""
    columns = {f"x{j}": np.ascontiguousarray(column) for j, column in enumerate(examples.values.T)}
    table = backend.upload({"i": np.arange(len(examples)), "w": examples.weights, "y": examples.targets, **columns})
    return Values(examples.schema, table, bool((examples.weights != 1).any()), len(examples))
