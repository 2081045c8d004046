"""A list of cells, with the operations that reading and typing apply to a whole column at once."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats, Indices, Mask
from penjing.readers.cells import plain, trimmed


class Cells(Sequence[Any]):
    """Some cells of one column. `values` holds them, as a Python list or as Arrow's text.

    A text's *shape* is the text with 1 for each digit, except that a run of digits keeps a 0 at its start. So the shape
    of `$0.25` is `$0.11`. Whatever asks only how cells are written can ask their shapes, of which there are few.
    """

    values: Any

    @staticmethod
    def of(cells: Sequence[Any]) -> "Cells":
        """Wrap a list, unless it is wrapped already."""
        return cells if isinstance(cells, Cells) else ListedCells(cells)

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[Any]:
        return iter(self[:])

    @abstractmethod
    def take(self, positions: Indices | slice) -> "Cells":
        """The cells at some positions."""

    @abstractmethod
    def followed_by(self, others: Sequence[Any]) -> "Cells":
        """These cells, and then those of other lists of the same class."""

    @abstractmethod
    def trimmed(self) -> "Cells":
        """The cells as `cells.trimmed` leaves them."""

    @abstractmethod
    def are_blank(self) -> Mask:
        """Mark the texts that are empty or white space."""

    @abstractmethod
    def are_in(self, others: Collection[Any]) -> Mask:
        """Mark the cells that equal one of some others."""

    @abstractmethod
    def factored(self) -> tuple[Indices, list[Any]]:
        """Each cell's code, and the distinct plain cells that the codes stand for, in order of first appearance."""

    @abstractmethod
    def coded(self) -> tuple[NDArray[Any], Sequence[Any] | None]:
        """The `data` and `distinct` of a `RawColumn` that has these cells as its rows."""

    @property
    @abstractmethod
    def shapes(self) -> tuple[NDArray[np.integer], Sequence[Any]]:
        """Each cell's position in a list of shapes, and that list. A cell may also stand for itself there."""

    def by_shape(self, question: Callable[[Any], bool]) -> Mask:
        """Each cell's answer to a question that depends only on its shape."""
        shape_of, shapes = self.shapes
        return np.array(list(map(question, shapes)), bool)[shape_of]

    def shapes_among(self, marked: Mask) -> list[Any]:
        """The shapes of some of the cells."""
        shape_of, shapes = self.shapes
        return list(compress(shapes, np.bincount(shape_of[marked], minlength=len(shapes))))

    def digits_by_shape(self) -> Iterator[tuple[str, Indices, NDArray[np.uint8]]]:
        """Yield each common shape, the positions of its cells, and the values of their digits in a row for each."""
        return iter(())

    def as_floats(self, plain_text: Callable[[str], str | None]) -> tuple[Floats, Indices]:
        """The cells' numbers, and the positions of the cells that are left for the caller to parse one by one.

        `plain_text` rewrites a shape as Python would write its number, with the same digits, or gives None.
        """
        return np.full(len(self), np.nan), np.arange(len(self))


class ListedCells(Cells):
    """Cells of any type, in a Python list."""

    def __init__(self, values: Sequence[Any]) -> None:
        self.values = values

    def __getitem__(self, position: Any) -> Any:
        return self.values[position]

    def take(self, positions: Indices | slice) -> Cells:
        if isinstance(positions, slice):
            return ListedCells(self.values[positions])
        return ListedCells(list(map(self.values.__getitem__, positions.tolist())))

    def followed_by(self, others: Sequence[Cells]) -> Cells:
        return ListedCells(list(chain(self, *others)))

    def trimmed(self) -> Cells:
        return ListedCells([trimmed(cell) if type(cell) is str else cell for cell in self.values])

    def are_blank(self) -> Mask:
        return np.array([isinstance(cell, str) and not cell.strip() for cell in self.values], bool)

    def are_in(self, others: Collection[Any]) -> Mask:
        return np.fromiter(map(frozenset(others).__contains__, self.values), bool, len(self))

    def factored(self) -> tuple[Indices, list[Any]]:
        code_of = {cell: code for code, cell in enumerate(dict.fromkeys(self.values))}
        codes = np.fromiter(map(code_of.__getitem__, self.values), np.intp, len(self))
        return codes, list(code_of) if set(map(type, code_of)) == {str} else list(map(plain, code_of))

    def coded(self) -> tuple[NDArray[Any], Sequence[Any] | None]:
        types = set(map(type, self.values))
        if float in types and types <= {float, type(None)}:
            return np.array(self.values, dtype=float), None
        return self.factored()

    @property
    def shapes(self) -> tuple[NDArray[np.integer], Sequence[Any]]:
        return np.arange(len(self)), self.values
