"""Profile columns inside an engine, so that `tables/` can infer their types as if it had read every row."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from penjing import limits
from penjing.column import DAY, EPOCH, MICROSECOND, ColumnKind
from penjing.engines.sql.backend import Backend, Query, StoredKind, StoredTable
from penjing.errors import Error, quoted
from penjing.messages import tr
from penjing.readers import arrow
from penjing.readers.raw import RawColumn, RawTable, column_of
from penjing.readers.text_cells import TextCells

# A table with at most this many rows has every column profiled in full.
SHORT_TABLE_ROWS = 100_000
# In a longer table, a column with more distinct cells than this in its first rows is profiled from examples.
MAX_EXAMPLES = 2_000


@dataclass(frozen=True)
class NativeFormat:
    """A format of text that an engine parses just as `tables/parsers.py` does, so that it needs no lookup table.

    `pattern` is a regular expression for such text, and `parse` gives the SQL for its value.
    """

    kind: ColumnKind
    spelling: str
    pattern: str
    parse: Callable[[Backend, str], str]

    def applies(self, backend: Backend, cell: str) -> str:
        """The SQL condition that a cell has this format and is valid."""
        return f"({backend.full_match(cell, self.pattern)} AND {self.parse(backend, cell)} IS NOT NULL)"


_INTEGER = "[-+]?(0|[1-9][0-9]{0,14})"  # Digits with a leading zero may be a code, and more digits may be rounded.
NATIVE_FORMATS = (
    NativeFormat(
        "number", ".", _INTEGER + "([.][0-9]+)?([eE][-+]?[0-9]{1,2})?", lambda _, cell: f"TRY_CAST({cell} AS DOUBLE)"
    ),
    NativeFormat(
        "number", ",", _INTEGER + "(,[0-9]+)?", lambda _, cell: f"TRY_CAST(replace({cell}, ',', '.') AS DOUBLE)"
    ),
    NativeFormat(
        "datetime",
        "dmy",
        "[12][0-9]{3}-[01][0-9]-[0-3][0-9][ T]([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]([.][0-9]{1,6})?",
        lambda backend, cell: backend.microseconds(cell),
    ),
)

# How to make a Python value of a cell that raw rows hold as an integer.
_DECODERS: dict[StoredKind, Callable[[Any], Any]] = {
    "boolean": bool,
    "date": lambda cell: (EPOCH + MICROSECOND * cell).date(),
    "datetime": lambda cell: EPOCH + MICROSECOND * cell,
    "time": lambda cell: (EPOCH + MICROSECOND * cell).time(),
}


@dataclass(frozen=True)
class ColumnProfile:
    """A column's distinct cells as the engine holds them, and the number of rows that have each.

    A profile that is not `complete` has only examples of a typed column's cells. Of a text column it has `n_examples`
    examples of the cells in a `native_format`, followed by every other cell.
    """

    cells: list[Any]
    counts: list[int]
    complete: bool
    native_format: NativeFormat | None = None
    n_examples: int = 0

    @staticmethod
    def of_examples(cells: list[Any]) -> "ColumnProfile":
        """The profile of a typed column, for which these cells stand."""
        return ColumnProfile(cells, [1] * len(cells), complete=False)


class _ProxyTable(RawTable):
    """A table that is made from profiles. Its rows are not the user's, so a message cannot give their numbers."""

    def place_of(self, row: int) -> str:
        return tr("a row of {source}", source=self.source)


class Profiler:
    """Profiles the columns of some raw rows of a stored table."""

    def __init__(self, backend: Backend, stored: StoredTable, rows: Query) -> None:
        self.backend, self.stored, self.rows = backend, stored, rows
        self.n_rows = backend.count_rows(rows)

    def _distinct(self, rows: Query, position: int, where: str = "TRUE") -> ColumnProfile:
        max_cells = limits.LEVELS + 1  # One of them may be NULL.
        grouped = rows.select(f"c{position}, count(*)", f"WHERE {where} GROUP BY 1 LIMIT {max_cells + 1}")
        pairs = sorted(self.backend.fetch_rows(grouped), key=lambda pair: (pair[0] is None, pair[0]))
        cells, counts = [cell for cell, _ in pairs], [count for _, count in pairs]
        return ColumnProfile(cells, counts, complete=len(pairs) <= max_cells)

    def full_profile(self, position: int, where: str = "TRUE") -> ColumnProfile:
        """Every distinct cell of a column, in the rows that meet a condition."""
        profile = self._distinct(self.rows, position, where)
        if not profile.complete:
            raise Error(
                tr(
                    "Column {name} has more than {limit:,} different cells that are not plain numbers or ISO "
                    "datetimes. Convert it, or leave it out with {option.ignore}.",
                    name=quoted(self.stored.head.names[position]),
                    limit=limits.LEVELS,
                )
            )
        return profile

    def profile(self, position: int) -> ColumnProfile:
        """Profile a column in full, unless it has many distinct cells and the engine can read most of them itself."""
        if self.n_rows <= SHORT_TABLE_ROWS:
            return self.full_profile(position)
        profile = self._distinct(self.rows.select(f"c{position}", f"LIMIT {5 * MAX_EXAMPLES}"), position)
        if len(profile.cells) <= MAX_EXAMPLES:
            profile = self._distinct(self.rows, position)
            if profile.complete:
                return profile
        cells = [cell for cell in profile.cells if cell is not None]
        examples = cells[:: 1 + len(cells) // MAX_EXAMPLES]
        if self.stored.kinds[position] != "text":
            return ColumnProfile.of_examples([*examples, *self.extremes([position])[position].cells])
        for native in NATIVE_FORMATS:
            matching = [cell for cell in examples if re.fullmatch(native.pattern, cell)]
            if 2 * len(matching) > len(examples):
                return self._native_profile(position, native, matching)
        return self.full_profile(position)

    def _native_profile(self, position: int, native: NativeFormat, examples: list[str]) -> ColumnProfile:
        """Examples of the cells in a native format, which share those cells' rows evenly, and every other cell."""
        is_native = native.applies(self.backend, f"t.c{position}")
        others = self.full_profile(position, f"NOT coalesce({is_native}, FALSE)")
        rows_per_example = max(1, (self.n_rows - sum(others.counts)) // len(examples))
        counts = [rows_per_example] * len(examples) + others.counts
        return ColumnProfile(
            examples + others.cells, counts, complete=False, native_format=native, n_examples=len(examples)
        )

    def extremes(self, positions: list[int]) -> dict[int, ColumnProfile]:
        """Profile typed columns in one query, by only the cells that type inference depends on.

        Those are the minimum, the maximum, NULL if there is one, and a datetime that is not at midnight.
        """
        if not positions:
            return {}
        aggregates = []
        for position in positions:
            cell = not_midnight = f"c{position}"
            if self.stored.kinds[position] == "datetime":
                not_midnight = f"CASE WHEN {cell} % {DAY} <> 0 THEN {cell} END"
            aggregates += [f"min({cell})", f"max({cell})", f"max({not_midnight})", f"count({cell})"]
        (results,) = self.backend.fetch_rows(self.rows.select(", ".join(aggregates)))
        profiles = {}
        for k, position in enumerate(positions):
            *found, n_not_null = results[4 * k : 4 * k + 4]
            cells = sorted(set(found) - {None})
            profiles[position] = ColumnProfile.of_examples([*cells, None] if n_not_null < self.n_rows else cells)
        return profiles

    def raw_column(self, position: int, profile: ColumnProfile) -> RawColumn:
        """A column in memory that has each of a profile's cells once."""
        name = self.stored.head.names[position]
        if position in self.stored.enum_levels:
            codes = {level: code for code, level in enumerate([*self.stored.enum_levels[position], None])}
            return RawColumn(np.array([codes[cell] for cell in profile.cells], np.intp), list(codes), declared=True)
        if self.stored.kinds[position] == "text":
            return column_of(TextCells(arrow.from_texts(profile.cells)), name)
        decode = _DECODERS.get(self.stored.kinds[position], lambda cell: cell)
        try:
            column = column_of([None if cell is None else decode(cell) for cell in profile.cells], name)
        except OverflowError:
            raise Error(
                tr("Column {name} has a date outside the years 1 to 9999. Make it NULL.", name=quoted(name))
            ) from None
        # An engine gives a timestamp in UTC, whether or not it had a zone.
        return replace(column, zoned=None) if self.stored.kinds[position] == "datetime" else column

    def proxy_table(self, profiles: Mapping[int, ColumnProfile]) -> RawTable:
        """A table in which each profiled cell has its own number of rows, or about its share of a long table's."""
        # With fewer than two rows per distinct cell, the column with the most would look like an ID.
        most_cells = max(len(profile.cells) for profile in profiles.values())
        n_rows = min(self.n_rows, max(SHORT_TABLE_ROWS, 2 * most_cells))

        def column(position: int) -> RawColumn:
            # Every cell gets one row, and the spare rows are shared out in proportion to the counts.
            profile = profiles[position]
            raw, n_spare = self.raw_column(position, profile), n_rows - len(profile.cells)
            counts = np.array(profile.counts, float)
            claims = counts - 1 if profile.complete else counts
            ends = np.rint(claims.cumsum() / (claims.sum() or 1) * n_spare).astype(np.intp)
            return replace(raw, data=raw.data.repeat(1 + np.diff(ends, prepend=0)))

        return self.table_of(self.stored.head.names, n_rows, column)

    def table_of(self, names: list[str], n_rows: int, column: Callable[[int], RawColumn]) -> RawTable:
        """A table of these columns that is read as the stored table is, for instance with the same separator."""
        head = {field.name: getattr(self.stored.head, field.name) for field in fields(RawTable)}
        return replace(_ProxyTable(**head), names=names, n_rows=n_rows, column=column, proofs={})
