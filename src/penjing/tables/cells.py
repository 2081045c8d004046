"""Which cells mean 'no value', and columns that a library has already typed."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.errors import quoted, warn
from penjing.tables.raw import bare
from penjing.tables.spellings import as_numbers
from penjing.tree.loss import Floats
from penjing.tree.schema import DAY, Kind

MARKERS = frozenset(
    {"", "?", "？", "NA", "N/A", "n/a", "N.A.", "n.a.", "NULL", "null", "Null", "NaN", "nan", "NaT", "<NA>", "\\N"}
    | {"(null)", "<null>", "[NULL]", "(blank)", "#N/A", "#NA", "#NV", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?"}
)
# These can be levels, so they are missing only among numbers or dates.
_BLANK_AMONG_NUMBERS = re.compile(r"(?i)none|null|n/?a|nan|nat|[-–—－]+|\.+|/|0000-00-00( 00:00:00)?")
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
            cells = [bare(cell) if type(cell) is str and cell not in levels else cell for cell in cells]
        return list(cells) if blank.isdisjoint(cells) else [None if cell in blank else cell for cell in cells]

    def without(self, values: Floats) -> Floats:
        """Numbers with NaN for no value."""
        return np.where(np.isin(values, self.numbers), np.nan, values) if self.texts else values


def is_blank_among_numbers(cell: Any, few: bool = False) -> bool:
    """Whether a cell that is no number or date is one of the ways to say so. Among `few` numbers, None is a level."""
    return isinstance(cell, str) and bool(_BLANK_AMONG_NUMBERS.fullmatch(cell)) and not (few and cell.lower() == "none")


def warn_of_rounding(name: str, example: object) -> None:
    """Say that a column's whole numbers are too long for float64."""
    warn(
        f"Column {quoted(name)} has whole numbers beyond 2**53, such as {example}, which lose precision as float64: "
        "close values cannot be told apart. Subtract an offset, or name it in `categorical` or `ignore`."
    )


def moments_kind(data: NDArray[np.datetime64]) -> Kind:
    """Moments that all fall at midnight are dates."""
    return "date" if ((data == data.astype("M8[D]")) | np.isnat(data)).all() else "datetime"


def encode_moments(data: NDArray[np.datetime64], kind: Kind) -> Floats:
    """datetime64 as a date or datetime column encodes it."""
    microseconds = data.astype("M8[us]").view(np.int64)
    return np.where(np.isnat(data), np.nan, microseconds // DAY if kind == "date" else microseconds)
