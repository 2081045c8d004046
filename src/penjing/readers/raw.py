"""A table as it was read, before the kinds of its columns are inferred."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats, Indices, Mask
from penjing.column import text_of
from penjing.errors import Error, quoted, suggestion
from penjing.messages import Option, sentences, tr
from penjing.options.typed_text import with_lists_split
from penjing.readers.cell_list import Cells
from penjing.readers.cells import composed, folded, plain

# Whole numbers from 0 up to this are factored by counting them, which is faster than sorting.
_SMALL_INTEGERS = 1000


@dataclass(frozen=True, slots=True)
class RawColumn:
    """A column's cells, either as a typed array or dictionary-encoded.

    Without `distinct`, `data` holds numbers, booleans or datetime64. With it, `data` holds each row's position in that
    list of plain cells. `declared` says that the list, apart from any None, is the levels of a categorical type, and
    `ordered` that their order means something. A file's text may have its list as `Cells`, which may hold a cell more
    than once if there are thousands of different ones. `factored` gives each only once.

    `zoned` says that its values were converted to UTC from a time zone, and is None if that is not known.
    A column that has `value_labels` can be read either as levels or as numbers.
    """

    data: NDArray[Any]
    distinct: Sequence[Any] | None = None
    declared: bool = False
    ordered: bool = False
    zoned: bool | None = False
    value_labels: "ValueLabels | None" = None

    def as_levels(self) -> "RawColumn":
        """The column for a reader of categories, which takes labels in place of the numbers that they name."""
        return self if self.value_labels is None else self.value_labels.levels()

    def as_numbers(self) -> "RawColumn":
        """The column for a reader of numbers, which takes no notice of labels or of a categorical type."""
        if self.value_labels is not None:
            return RawColumn(self.value_labels.numbers)
        return replace(self, declared=False, ordered=False) if self.declared else self

    def take(self, keep: Mask | None) -> "RawColumn":
        """Keep the marked rows, or all for None. Cells that no kept row holds are dropped, unless they are declared."""
        if keep is None:
            return self
        if self.value_labels is not None:
            return replace(self.value_labels, numbers=self.value_labels.numbers[keep]).column()
        data = self.data[keep]
        if self.distinct is None or self.declared:
            return replace(self, data=data)
        if isinstance(self.distinct, Cells):
            return RawColumn(*self.distinct.take(data).coded())
        used = np.bincount(data, minlength=len(self.distinct)) > 0
        return replace(self, data=(used.cumsum() - 1)[data], distinct=list(compress(self.distinct, used)))

    def factored(self) -> tuple[Indices, Sequence[Any]]:
        """Each row's code and the distinct cells that the codes stand for, like `pandas.factorize`."""
        if isinstance(self.distinct, Cells):
            codes, distinct = self.distinct.factored()
            return codes[self.data], distinct
        if self.distinct is not None:
            return self.data, self.distinct
        data = self.data
        if data.dtype.kind == "i" and len(data) and data.min() >= 0 and data.max() < _SMALL_INTEGERS:
            used = np.bincount(data) > 0
            return (used.cumsum() - 1)[data], np.flatnonzero(used).tolist()
        values, codes = np.unique(data, return_inverse=True)
        return codes, [plain(cell) for cell in values]

    def used(self) -> tuple[Indices, Sequence[Any]]:
        """The same, with None for any cell that a categorical type lists and no row holds."""
        codes, distinct = self.factored()
        counts = np.bincount(codes, minlength=len(distinct))
        return codes, distinct if counts.all() else [
            cell if n else None for cell, n in zip(distinct, counts, strict=True)
        ]

    def as_cells(self) -> tuple[Indices, Cells]:
        """Each row's position among the cells that the rows hold, and those cells, which may repeat."""
        if isinstance(self.distinct, Cells):
            return self.data, self.distinct
        codes, distinct = self.used()
        return codes, Cells.of(distinct)


@dataclass(frozen=True)
class ValueLabels:
    """A column of numbers with a label for some or all of them, as SPSS, Stata and SAS store a category."""

    numbers: Floats
    labels: Mapping[float, str]
    ordered: bool

    def levels(self) -> RawColumn:
        """The labels that occur, in the order of their numbers. A number that has none stands for itself."""
        distinct, codes = np.unique(self.numbers, return_inverse=True)
        levels = [None if x != x else self.labels.get(x) or text_of(x) for x in distinct.tolist()]
        return RawColumn(codes, levels, declared=True, ordered=self.ordered)

    def column(self) -> RawColumn:
        """The column as it is taken by default: as levels if every number has a label, and otherwise as numbers."""
        is_category = all(x != x or x in self.labels for x in np.unique(self.numbers).tolist())
        return replace(self.levels() if is_category else RawColumn(self.numbers), value_labels=self)


def column_of(cells: Any, name: str) -> RawColumn:
    """Make a column from a list, a 1-D array or `Cells`. The name is for error messages."""
    if isinstance(cells, np.ma.MaskedArray):
        cells = cells.tolist() if np.ma.is_masked(cells) else cells.data
    if isinstance(cells, np.ndarray):
        if cells.dtype.kind == "m":
            return RawColumn(cells / np.timedelta64(1, "s"))
        if cells.dtype.kind in "biufM":
            return RawColumn(cells)
        cells = cells.tolist()
    try:
        return RawColumn(*Cells.of(cells).coded())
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
    # For a file: its header as written, a column's cells as written (in a list or an Arrow array), each row's number,
    # the separator, and notes on how it was read.
    header: Sequence[Any] = ()
    written: Callable[[int], Any] = field(default=lambda _: ())
    row_numbers: Indices | tuple[()] = ()
    separator: str = ","
    remarks: list[str] = field(default_factory=list)
    # For a workbook, the sheet that was read.
    sheet: str | None = None
    # A sentence on what to try if a column is not found.
    advice: str | None = None
    # The cells of any rows under the header that look like more of it. The user has been warned of them.
    header_like_cells: frozenset[Any] = frozenset()
    # For a pandas frame: its index, to compare with that of a series that is given beside it.
    index: Any = None
    # Whether its columns are known to be in the order of the training table's, although they have no names.
    in_training_order: bool = False
    # The encoder's cache of the decimal mark or date order that each column's cells prove, by the column's name.
    proofs: dict[str, str | None] = field(default_factory=dict)

    def find(self, name: str) -> int | None:
        """The position of the column with this name.

        It may have the name in another Unicode form, or in a file in another case, if only one column does.
        """
        if name in self.names:
            return self.names.index(name)
        key = folded if self.from_file else composed
        matches = [j for j, own in enumerate(self.names) if key(own) == key(name)]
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

    def positions(self, columns: Any, option: str) -> list[int]:
        """The positions of the columns that an option lists, each once."""
        names = with_lists_split(columns or (), lambda name: self.find(name) is not None)
        return list(dict.fromkeys(self.position(column, option) for column in names))

    def with_advice(self, hint: str) -> str:
        """A hint about a column that was not found, followed by the table's `advice` if it has any."""
        return hint if self.advice is None else sentences([hint, self.advice])

    def place_of(self, row: int) -> str:
        """Name a row for a message: by its number in the file, or else by its index."""
        if len(self.row_numbers):
            return tr("row {number} of {source}", number=int(self.row_numbers[row]), source=self.source)
        return tr("row {index} (counting from 0)", index=row)

    def require_rows(self) -> None:
        """Refuse a table that has no rows."""
        if not self.n_rows:
            raise Error(tr("There are no rows in {source}: the table is empty.", source=self.source))
