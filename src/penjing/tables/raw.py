"""A table as it came, before anyone has decided what its columns are."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing import limits
from penjing.errors import Error, quoted, suggestion, warn

Codes = NDArray[np.intp]
# A row's number in its file, and its cells.
Row = tuple[int, list[Any]]
_PLAIN = (str, float, int, bool, type(None))
# White space, and the invisible marks that text copied from a page or a statement brings along.
_PADDING = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\u200e\u200f\u202a\u202c\u202d\u2060\ufeff"


def bare(text: str) -> str:
    """A file's cell without its padding, or the ="007" that keeps a spreadsheet from taking a code for a number."""
    text = text.strip() if text.isascii() else text.strip(_PADDING)
    return text[2:-1] if "=" in text and re.fullmatch(r'="[^"]*"', text) else text


def filled_places(cells: Sequence[Any]) -> list[int]:
    """Where a file's row has cells that are not empty."""
    return [j for j, cell in enumerate(cells) if not isinstance(cell, str) or cell.strip()]


def has_word(cell: Any) -> bool:
    """Whether a cell is text with a letter in it."""
    return isinstance(cell, str) and any(map(str.isalpha, cell))


def shown_whole(cells: Sequence[Any]) -> list[Any]:
    """A row of a format that stores every number as a float, with the whole ones as they show."""
    return [int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 1e15 else cell for cell in cells]


def plain(cell: Any) -> Any:
    """A cell as None, text, a boolean, a number, a date or a time."""
    if type(cell) in _PLAIN:
        return None if cell != cell else cell
    if isinstance(cell, np.datetime64 | np.timedelta64):
        return plain(cell.astype(f"{cell.dtype.kind}8[us]" if cell.dtype != "M8[D]" else cell.dtype).item())
    if isinstance(cell, np.generic) and not isinstance(cell, np.floating):
        return plain(cell.item())
    if type(cell).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if isinstance(cell, Decimal):
        return None if cell.is_nan() else int(cell) if cell.as_tuple().exponent == 0 else float(cell)
    if isinstance(cell, Real):
        return plain(float(cell))
    if isinstance(cell, timedelta):
        return cell.total_seconds()
    if isinstance(cell, date | time):
        return cell.to_pydatetime(warn=False) if hasattr(cell, "to_pydatetime") else cell
    if isinstance(cell, complex | tuple | list | dict | set | np.ndarray):
        raise TypeError(cell)
    return cell.decode("utf-8", "backslashreplace") if isinstance(cell, bytes) else str(cell)


@dataclass(frozen=True, slots=True)
class RawColumn:
    """Numbers, booleans or datetime64 in `data`; or, with `distinct`, positions in that list of plain cells.

    `declared` says that `distinct` is a category's own list of levels, apart from any None.
    """

    data: NDArray[Any]
    distinct: list[Any] | None = None
    declared: bool = False
    ordered: bool = False

    def take(self, keep: NDArray[np.bool_] | None) -> "RawColumn":
        """Only some rows, and only the cells that they hold unless those are declared."""
        if keep is None:
            return self
        data = self.data[keep]
        if self.distinct is None or self.declared:
            return replace(self, data=data)
        used = np.bincount(data, minlength=len(self.distinct)) > 0
        return RawColumn((used.cumsum() - 1)[data], [self.distinct[i] for i in np.flatnonzero(used)])

    def factored(self) -> tuple[Codes, list[Any]]:
        """Each row's position in a list of cells, and the list."""
        if self.distinct is not None:
            return self.data, self.distinct
        data = self.data
        if data.dtype.kind == "i" and len(data) and data.min() >= 0 and data.max() < 1000:
            used = np.bincount(data) > 0
            return (used.cumsum() - 1)[data], np.flatnonzero(used).tolist()
        distinct, codes = np.unique(data, return_inverse=True)
        return codes, [plain(cell) for cell in distinct]


def column_of(cells: Any, name: str) -> RawColumn:
    """A column from a list or a 1-D array."""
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
        places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
        codes = np.fromiter(map(places.__getitem__, cells), np.intp, len(cells))
        return RawColumn(codes, list(places) if types == {str} else [plain(cell) for cell in places])
    except TypeError:
        raise Error(
            f"Column {quoted(name)} holds lists, dicts or complex numbers, and a cell must be text, a number or a "
            "date. "
            "Flatten the column, or leave it out with `ignore`."
        ) from None


def unique_names(names: Sequence[str], where: str) -> list[str]:
    """The names, with a number on each repeat."""
    if len(names) > limits.COLUMNS:
        raise Error(
            f"{where} has {len(names):,} columns, and the limit is {limits.COLUMNS:,}. Drop some, or transpose it."
        )
    taken, repeats = set(names), dict.fromkeys(names, 0)
    unique: list[str] = []
    for name in names:
        repeats[name] += 1
        if repeats[name] > 1:
            while f"{name}_{repeats[name]}" in taken:
                repeats[name] += 1
            renamed = f"{name}_{repeats[name]}"
            taken.add(renamed)
            warn(
                f"The column name {quoted(name)} is repeated in {where}, so column {len(unique) + 1} is called "
                f"{quoted(renamed)}. Rename it, or leave one out with `ignore`."
            )
        unique.append(renamed if repeats[name] > 1 else name)
    return unique


def default_names(count: int) -> list[str]:
    """What columns with no names are called."""
    return unique_names([f"x{j}" for j in range(min(count, limits.COLUMNS + 1))], "The table")


@dataclass(slots=True)
class RawTable:
    """Named columns, each fetched only when it is needed."""

    names: list[str]
    n_rows: int
    column: Callable[[int], RawColumn]
    named: bool = True
    source: str = "the table"
    # The table itself, if it is one float64 array.
    matrix: NDArray[np.float64] | None = None
    # Whether its maker chose the types, so that digits kept as text are meant as codes.
    typed: bool = True
    # Whether people typed or saved the cells, so that padding and markers such as NA are not data.
    from_file: bool = False
    # For a file: its header as written, each row's cells and number, the separator, and remarks on the reading.
    header: Sequence[Any] = ()
    rows: Sequence[Sequence[Any]] = ()
    row_numbers: Sequence[int] = ()
    separator: str = ","
    remarks: list[str] = field(default_factory=list)
    # For a text file: what to try if its names are not those expected.
    advice: str = ""
    # The spelling that each column proves, by name, once a prediction has had to ask.
    proofs: dict[str, str | None] = field(default_factory=dict)

    def find(self, name: str) -> int | None:
        """Where the column of this name is. A file's header may have it in another case, if only once."""
        if name in self.names:
            return self.names.index(name)
        alike = [j for j, own in enumerate(self.names) if own.casefold() == name.casefold()] if self.from_file else []
        return alike[0] if len(alike) == 1 else None

    def position(self, column: str | int, option: str = "") -> int:
        """Where a column is, given its name or its position."""
        if (position := self.find(str(column))) is not None:
            return position
        if not isinstance(column, str) and -len(self.names) <= column < len(self.names):
            return int(column) % len(self.names)
        use = f" (given in `{option}`)" if option else ""
        hint = suggestion(column, self.names)
        raise Error(f"No column named {quoted(column)} in {self.source}{use}. {hint}{self.advice}")

    def place_of(self, row: int) -> str:
        """Where a row is, as its owner would count."""
        return (
            f"row {self.row_numbers[row]} of {self.source}" if len(self.row_numbers) else f"row {row} (counting from 0)"
        )
