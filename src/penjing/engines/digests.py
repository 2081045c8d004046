"""List a column's distinct cells inside an engine, so that tables/ can type it as if it had read every row."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from penjing import limits
from penjing.engines.backend import Backend, CellKind, Query, Stored
from penjing.errors import Error, quoted
from penjing.tables.raw import RawColumn, RawTable, column_of
from penjing.tree.schema import DAY, EPOCH, MICROSECOND, Kind

# In a longer table, a column with many cells among its first rows is not listed in full unless it has to be.
FEW_ROWS = 100_000
MANY_CELLS = 2_000


@dataclass(frozen=True)
class Plain:
    """A way to write values that an engine reads just as tables/spellings.py does."""

    kind: Kind
    spelling: str
    pattern: str
    value: Callable[[Backend, str], str]


_DIGITS = "[-+]?(0|[1-9][0-9]{0,14})"  # A leading zero makes a code, and a longer number may lose digits.
PLAIN = (
    Plain("number", ".", _DIGITS + "([.][0-9]+)?([eE][-+]?[0-9]{1,2})?", lambda _, text: f"TRY_CAST({text} AS DOUBLE)"),
    Plain("number", ",", _DIGITS + "(,[0-9]+)?", lambda _, text: f"TRY_CAST(replace({text}, ',', '.') AS DOUBLE)"),
    Plain(
        "datetime",
        "dmy",
        "[12][0-9]{3}-[01][0-9]-[0-3][0-9][ T]([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]([.][0-9]{1,6})?",
        lambda backend, text: backend.microseconds(text),
    ),
)

_DECODERS: dict[CellKind, Callable[[Any], Any]] = {
    "boolean": bool,
    "date": lambda key: (EPOCH + MICROSECOND * key).date(),
    "datetime": lambda key: EPOCH + MICROSECOND * key,
    "time": lambda key: (EPOCH + MICROSECOND * key).time(),
}


@dataclass(frozen=True)
class Listing:
    """A column's distinct cells as the engine holds them, with the rows of each.

    Unless it is `complete`, the first `n_examples` cells stand for all that are `plain`, or for all of a typed column.
    """

    keys: list[Any]
    rows: list[int]
    complete: bool = True
    plain: Plain | None = None
    n_examples: int = 0


class _Digest(RawTable):
    def place_of(self, row: int) -> str:
        return f"a row of {self.source}"


class Survey:
    """Lists the columns of some rows of a stored table."""

    def __init__(self, backend: Backend, stored: Stored, cells: Query) -> None:
        self.backend, self.stored, self.cells = backend, stored, cells
        ((self.n_rows,),) = backend.rows(cells.select("count(*)"))

    def _distinct(self, rows: Query, position: int, where: str = "TRUE") -> Listing:
        grouped = rows.select(f"c{position}, count(*)", f"WHERE {where} GROUP BY 1 LIMIT {limits.LEVELS + 2}")
        found = sorted(self.backend.rows(grouped), key=lambda pair: (pair[0] is None, pair[0]))
        return Listing([key for key, _ in found], [rows for _, rows in found], len(found) <= limits.LEVELS + 1)

    def in_full(self, position: int, where: str = "TRUE") -> Listing:
        """Every cell of a column."""
        listing = self._distinct(self.cells, position, where)
        if not listing.complete:
            raise Error(
                f"Column {quoted(self.stored.head.names[position])} has more than {limits.LEVELS:,} different cells "
                "that are not plain numbers or ISO datetimes. Convert it, or leave it out with `ignore`."
            )
        return listing

    def enough(self, position: int) -> Listing:
        """Every cell of a column; or, where the engine can read most of them for itself, examples and the others."""
        if self.n_rows <= FEW_ROWS:
            return self.in_full(position)
        listing = self._distinct(self.cells.select(f"c{position}", f"LIMIT {5 * MANY_CELLS}"), position)
        if len(listing.keys) <= MANY_CELLS and (listing := self._distinct(self.cells, position)).complete:
            return listing
        keys = [key for key in listing.keys if key is not None]
        examples = keys[:: 1 + len(keys) // MANY_CELLS]
        if self.stored.kinds[position] != "text":
            ends = self.extremes([position])[position].keys
            return Listing([*examples, *ends], [1] * (len(examples) + len(ends)), False)
        for plain in PLAIN:
            fitting = [key for key in examples if re.fullmatch(plain.pattern, key)]
            if 2 * len(fitting) > len(examples):
                others = self.in_full(position, f"NOT coalesce({self.is_plain(position, plain)}, FALSE)")
                each = max(1, (self.n_rows - sum(others.rows)) // len(fitting))
                return Listing(fitting + others.keys, [each] * len(fitting) + others.rows, False, plain, len(fitting))
        return self.in_full(position)

    def is_plain(self, position: int, plain: Plain) -> str:
        """Whether the engine can read a cell for itself."""
        cell = f"t.c{position}"
        return f"({self.backend.matches(cell, plain.pattern)} AND {plain.value(self.backend, cell)} IS NOT NULL)"

    def extremes(self, positions: list[int]) -> dict[int, Listing]:
        """All that typing asks of typed columns: their ends, whether a cell is empty, and one not at midnight."""
        asked = []
        for position in positions:
            cell = f"c{position}"
            odd = (
                f"CASE WHEN {cell} % {DAY} <> 0 THEN {cell} END" if self.stored.kinds[position] == "datetime" else cell
            )
            asked += [f"min({cell})", f"max({cell})", f"max({odd})", f"count({cell})"]
        found = self.backend.rows(self.cells.select(", ".join(asked)))[0] if asked else ()
        listings = {}
        for place, position in enumerate(positions):
            *ends, n_filled = found[4 * place : 4 * place + 4]
            keys = [*sorted(set(ends) - {None}), *([None] if n_filled < self.n_rows else [])]
            listings[position] = Listing(keys, [1] * len(keys), False)
        return listings

    def column(self, position: int, listing: Listing) -> RawColumn:
        """The listed cells, each once."""
        name = self.stored.head.names[position]
        if position in self.stored.declared:
            places = {level: place for place, level in enumerate([*self.stored.declared[position], None])}
            return RawColumn(np.array([places[key] for key in listing.keys], np.intp), list(places), declared=True)
        decode = _DECODERS.get(self.stored.kinds[position], lambda key: key)
        try:
            return column_of([key if key is None else decode(key) for key in listing.keys], name)
        except OverflowError:
            raise Error(f"Column {quoted(name)} has a date outside the years 1 to 9999. Make it NULL.") from None

    def digest(self, listings: Mapping[int, Listing]) -> RawTable:
        """A table in which each listed cell has its own rows, or in a long table about its share of them."""
        # Twice the cells, or the column with the most would look like an ID.
        n_rows = min(self.n_rows, max(FEW_ROWS, *(2 * len(listing.keys) for listing in listings.values())))

        def column(position: int) -> RawColumn:
            listing = listings[position]
            raw, spare = self.column(position, listing), n_rows - len(listing.keys)
            more = np.array(listing.rows, float) - listing.complete
            ends = np.rint(more.cumsum() / (more.sum() or 1) * spare).astype(np.intp)
            return RawColumn(raw.data.repeat(1 + np.diff(ends, prepend=0)), raw.distinct, raw.declared)

        return self.table(self.stored.head.names, n_rows, column)

    def table(self, names: list[str], n_rows: int, column: Callable[[int], RawColumn]) -> RawTable:
        """Other columns, taken to come from where the stored table does."""
        head = {field.name: getattr(self.stored.head, field.name) for field in fields(RawTable)}
        return replace(_Digest(**head), names=names, n_rows=n_rows, column=column, proofs={})
