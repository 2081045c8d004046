"""Which cells mean 'no value', and columns that a library has already typed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.errors import quoted, warn
from penjing.tables.spellings import as_numbers
from penjing.tree.loss import Floats
from penjing.tree.schema import DAY, Kind

MARKERS = frozenset(["", "?", "NA", "N/A", "n/a", "NULL", "null", "Null", "#N/A", "NaN", "nan", "<NA>", "\\N"])
# These can be levels, so they are missing only among numbers or dates.
BLANKS_AMONG_NUMBERS = frozenset(
    ["none", "na", "n.a.", "n/a", "null", "nan", "nat", "-", "--", "–", "—", ".", "..", "#div/0!", "#value!", "#num!"]
)
EXACT_INTEGERS = 2**53


@dataclass(frozen=True)
class Blanks:
    """The user's own `missing_values`, as text."""

    texts: tuple[str, ...] = ()

    @cached_property
    def numbers(self) -> list[float]:
        """Those that are numbers."""
        return [number for number in as_numbers(self.texts, ".").tolist() if number == number]

    def cleaned(self, cells: Sequence[Any], markers: bool, levels: Collection[str] = ()) -> list[Any]:
        """Cells with None for no value. With `markers`, text is stripped, and NA and its kin are no value too.

        Text that is one of `levels` stays as it is.
        """
        blank: set[Any] = {"", *self.texts, *self.numbers, *(MARKERS if markers else ())}
        blank.difference_update(levels)
        if markers:
            cells = [cell.strip() if type(cell) is str and cell not in levels else cell for cell in cells]
        return list(cells) if blank.isdisjoint(cells) else [None if cell in blank else cell for cell in cells]

    def without(self, values: Floats) -> Floats:
        """Numbers with NaN for no value."""
        return np.where(np.isin(values, self.numbers), np.nan, values) if self.texts else values


def is_blank_among_numbers(cell: Any) -> bool:
    """Whether a cell that is no number or date is one of the ways to say so."""
    return isinstance(cell, str) and cell.lower() in BLANKS_AMONG_NUMBERS


def warn_of_rounding(name: str, example: object) -> None:
    """Say that a column's whole numbers are too long for float64."""
    warn(
        f"Column {quoted(name)} has whole numbers beyond 2**53, such as {example}, which lose precision as float64: "
        "close "
        "values cannot be told apart. Subtract an offset, or name it in `categorical` or `ignore`."
    )


def moments_kind(data: NDArray[np.datetime64]) -> Kind:
    """Moments that all fall at midnight are dates."""
    return "date" if ((data == data.astype("M8[D]")) | np.isnat(data)).all() else "datetime"


def encode_moments(data: NDArray[np.datetime64], kind: Kind) -> Floats:
    """datetime64 as a date or datetime column encodes it."""
    microseconds = data.astype("M8[us]").view(np.int64)
    return np.where(np.isnat(data), np.nan, microseconds // DAY if kind == "date" else microseconds)
