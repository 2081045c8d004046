"""What the SQL source asks of an engine, and the scratch tables that it keeps there."""

import math
import secrets
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Literal

from numpy.typing import NDArray

from penjing.options import ReadingOptions
from penjing.tables.grid import Needs
from penjing.tables.raw import RawTable, column_of, unique_names

Array = NDArray[Any]
# Booleans come as 0 and 1, and dates and times as microseconds. A nested column cannot be used.
CellKind = Literal["whole", "float", "text", "boolean", "date", "datetime", "time", "nested"]
Place = tuple[str, int, int]  # Of a code: its word, shift and mask.
DRAWS = 1 << 30


def number(value: float) -> str:
    """A float64 in SQL. With an exponent, neither engine takes it for a decimal."""
    text = repr(float(value))
    return f"CAST('{text}' AS DOUBLE)" if not math.isfinite(value) else text if "e" in text else f"{text}e0"


@dataclass(frozen=True, eq=False)
class Query:
    """What can follow FROM: a scratch table's name, or a SELECT in brackets that keeps the tables it reads alive."""

    sql: str
    reads: tuple["Query", ...] = ()

    def __str__(self) -> str:
        return self.sql

    def select(self, columns: str, rest: str = "", *others: "Query") -> "Query":
        """A query over this one, which it calls `t`, and over the `others` that `rest` joins."""
        return Query(f"(SELECT {columns} FROM {self} t {rest})", (self, *others))


def head_of(names: Sequence[str], source: str, remark: str) -> RawTable:
    """A typed table with these columns and no rows."""
    unique = unique_names(names, source)
    return RawTable(unique, 0, lambda j: column_of([], unique[j]), source=source, remarks=[remark])


@dataclass(frozen=True)
class Stored:
    """A user's table in an engine. `head` has its names and no rows, and `cells` reads some of its columns."""

    head: RawTable
    kinds: Sequence[CellKind]
    cells: Callable[[Sequence[int]], Query]
    declared: Mapping[int, Sequence[str]] = field(default_factory=dict)  # The levels of each enum.
    relation: Any = None  # In DuckDB, the table itself, if its columns have types.


class Backend(ABC):
    """One piece of work's hold on an engine. A scratch table lasts until no query reads it, or until `close`."""

    name: str

    def __init__(self) -> None:
        prefix = f"penjing_{secrets.token_hex(4)}"
        self._names = (f"{prefix}_{n}" for n in count())
        self._unread: list[str] = []

    def _scratch(self) -> Query:
        # Dropped here and not by the finalizer, which may run in the middle of another query.
        while self._unread:
            self._drop(self._unread.pop())
        table = Query(next(self._names))
        weakref.finalize(table, self._unread.append, table.sql)
        return table

    def code_at(self, place: Place) -> str:
        """The SQL for a code."""
        word, shift, mask = place
        return f"CAST({self.shifted(word, shift)} & {mask} AS {self.code_type(mask + 1)})"

    @abstractmethod
    def _drop(self, name: str) -> None: ...

    @abstractmethod
    def close(self, error: BaseException | None = None) -> None:
        """Remove every scratch table. An error of the engine's own that ended the work is raised in our words."""

    @abstractmethod
    def stored(self, table: Any, options: ReadingOptions, needs: Needs) -> Stored | None:
        """A table that this engine reads for itself; None for any other."""

    @abstractmethod
    def upload(self, columns: Mapping[str, Array]) -> Query:
        """A scratch table of numbers, with NULL for NaN, or of text as objects."""

    @abstractmethod
    def keep(self, query: Query) -> Query:
        """Run a query into a scratch table."""

    @abstractmethod
    def rows(self, query: Query) -> list[tuple[Any, ...]]:
        """A small result, as Python's own values."""

    @abstractmethod
    def columns(self, query: Query) -> list[Array]:
        """A result that has only numbers and no NULL."""

    @abstractmethod
    def binned(self, rows: Query, cuts: Mapping[str, Array], others: Sequence[str]) -> Query:
        """The `others` among some columns, and in place of each one that has cuts, how many lie below its value."""

    @abstractmethod
    def tallies(
        self, rows: Query, places: Sequence[Place], by: Sequence[str], terms: Sequence[str], where: str
    ) -> Iterable[list[Array]]:
        """For the code at each place, its groups with the columns `by`: the code, those, and each term's sum.

        Only the rows that meet `where` count, unless it is empty.
        """

    @abstractmethod
    def code_type(self, n_codes: int) -> str:
        """The narrowest type for the numbers below this one."""

    @abstractmethod
    def item(self, values: Array, position: str) -> str:
        """The one of some floats or integers at a position, counting from 0.

        They are written as one text, since each literal costs the planner time.
        """

    @abstractmethod
    def shifted(self, word: str, bits: object) -> str:
        """A word shifted to the right."""

    @abstractmethod
    def draw(self, parts: str) -> str:
        """A hash of some expressions, from 0 up to `DRAWS`."""

    @abstractmethod
    def matches(self, text: str, pattern: str) -> str:
        """Whether all of some text matches a pattern of our own, which has no quote or backslash."""

    @abstractmethod
    def microseconds(self, text: str) -> str:
        """The microseconds since 1970 of an ISO datetime with no zone."""

    @abstractmethod
    def quantiles(self, value: str, count: int) -> str:
        """An aggregate that lists so many of a column's values, evenly spaced in their order and ending at the last."""
