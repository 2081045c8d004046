"""A table as it was read, before the kinds of its columns are inferred."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats, Indices, Mask
from penjing.errors import Error, quoted, suggestion
from penjing.messages import Option, joined, tr
from penjing.readers.cells import plain

# Whole numbers from 0 up to this are factored by counting them, which is faster than sorting.
_SMALL_INTEGERS = 1000


@dataclass(frozen=True, slots=True)
class RawColumn:
    """A column's cells, either as a typed array or dictionary-encoded.

    Without `distinct`, `data` holds numbers, booleans or datetime64. With it, `data` holds each row's position in that
    list of plain cells. `declared` says that the list, apart from any None, is the levels of a categorical type, and
    `ordered` that their order means something.
    """

    data: NDArray[Any]
    distinct: list[Any] | None = None
    declared: bool = False
    ordered: bool = False

    def take(self, keep: Mask | None) -> "RawColumn":
        """Keep the marked rows, or all for None. Cells that no kept row holds are dropped, unless they are declared."""
        if keep is None:
            return self
        data = self.data[keep]
        if self.distinct is None or self.declared:
            return replace(self, data=data)
        used = np.bincount(data, minlength=len(self.distinct)) > 0
        return RawColumn((used.cumsum() - 1)[data], [self.distinct[i] for i in np.flatnonzero(used)])

    def factored(self) -> tuple[Indices, list[Any]]:
        """Each row's code and the distinct cells that the codes stand for, like `pandas.factorize`."""
        if self.distinct is not None:
            return self.data, self.distinct
        data = self.data
        if data.dtype.kind == "i" and len(data) and data.min() >= 0 and data.max() < _SMALL_INTEGERS:
            used = np.bincount(data) > 0
            return (used.cumsum() - 1)[data], np.flatnonzero(used).tolist()
        distinct, codes = np.unique(data, return_inverse=True)
        return codes, [plain(cell) for cell in distinct]


def column_of(cells: Any, name: str) -> RawColumn:
    """Make a column from a list or a 1-D array. The name is for error messages."""
    if isinstance(cells, np.ma.MaskedArray):
        cells = cells.tolist() if np.ma.is_masked(cells) else cells.data
    if isinstance(cells, np.ndarray):
        if cells.dtype.kind == "m":
            return RawColumn(cells / np.timedelta64(1, "s"))
        if cells.dtype.kind in "biufM":
            return RawColumn(cells)
        cells = cells.tolist()
    try:
        types = set(map(type, cells))
        if float in types and types <= {float, type(None)}:
            return RawColumn(np.array(cells, dtype=float))
        code_of = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        codes = np.fromiter(map(code_of.__getitem__, cells), np.intp, len(cells))
        return RawColumn(codes, list(code_of) if types == {str} else [plain(cell) for cell in code_of])
    except TypeError:
        raise Error(
            tr(
                "Column {name} holds lists, dicts or complex numbers, and a cell must be text, a number or a date. "
                "Flatten the column, or leave it out with {option.ignore}.",
                name=quoted(name),
            )
        ) from None


def unnamed_source() -> str:
    """What messages call a table that did not come from a file."""
    return tr("the table")


@dataclass(slots=True)
class RawTable:
    """Named columns. `column(j)` converts a column only when it is asked for, so unused ones cost nothing."""

    names: list[str]
    n_rows: int
    column: Callable[[int], RawColumn]
    # Whether the names are the table's own, and not `default_names`.
    named: bool = True
    # What messages call the table.
    source: str = field(default_factory=unnamed_source)
    # The table itself, if it is one float64 array.
    matrix: Floats | None = None
    # Whether someone chose the columns' types, so that digits kept as text are meant as codes.
    typed: bool = True
    # Whether it is delimited text or a workbook, where padding and markers such as NA are not data.
    from_file: bool = False
    # Whether it is delimited text, whose cells are exactly as they were written.
    is_delimited: bool = False
    # For a file: its header as written, each row's cells and number, the separator, and notes on how it was read.
    header: Sequence[Any] = ()
    rows: Sequence[Sequence[Any]] = ()
    row_numbers: Sequence[int] = ()
    separator: str = ","
    remarks: list[str] = field(default_factory=list)
    # For a text file: a sentence on what to try if a column is not found.
    advice: str | None = None
    # The encoder's cache of the decimal mark or date order that each column's cells prove, by the column's name.
    proofs: dict[str, str | None] = field(default_factory=dict)

    def find(self, name: str) -> int | None:
        """The position of the column with this name. A file's header may have it in another case, if only once."""
        if name in self.names:
            return self.names.index(name)
        if not self.from_file:
            return None
        matches = [j for j, own in enumerate(self.names) if own.casefold() == name.casefold()]
        return matches[0] if len(matches) == 1 else None

    def position(self, column: str | int, option: str = "") -> int:
        """The position of a column that the user gave by name or by position. An error names the `option`, if any."""
        if (position := self.find(str(column))) is not None:
            return position
        if not isinstance(column, str) and -len(self.names) <= column < len(self.names):
            return int(column) % len(self.names)
        name, hint = quoted(column), self.with_advice(suggestion(column, self.names))
        if not option:
            raise Error(tr("No column named {name} in {source}. {hint}", name=name, source=self.source, hint=hint))
        raise Error(
            tr(
                "No column named {name} in {source} (given in {given_in}). {hint}",
                name=name,
                source=self.source,
                given_in=Option(option),
                hint=hint,
            )
        )

    def with_advice(self, hint: str) -> str:
        """A hint about a column that was not found, followed by the table's `advice` if it has any."""
        return hint if self.advice is None else joined(" ", [hint, self.advice])

    def place_of(self, row: int) -> str:
        """Name a row for a message: by its number in the file, or else by its index."""
        if len(self.row_numbers):
            return tr("row {number} of {source}", number=self.row_numbers[row], source=self.source)
        return tr("row {index} (counting from 0)", index=row)

    def require_rows(self) -> None:
        """Refuse a table that has no rows."""
        if not self.n_rows:
            raise Error(tr("There are no rows in {source}: the table is empty.", source=self.source))
