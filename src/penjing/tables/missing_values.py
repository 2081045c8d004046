"""The ways to write a missing value: the built-in ones and the user's own. `cell_rules` says when each applies."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from penjing.column import text_of
from penjing.readers.cells import plain
from penjing.tables.parsers import parse_numbers

# These are missing in a column of any kind, unless they are among its levels.
MARKERS = frozenset(
    {"", "?", "？", "NA", "N/A", "n/a", "N.A.", "n.a.", "NULL", "null", "Null", "NaN", "nan", "NaT", "<NA>", "\\N"}
    | {"(null)", "<null>", "[NULL]", "(blank)", "#N/A", "#NA", "#NV", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?"}
)
# These could be real levels, so they are missing only among numbers or dates, but there in any case.
PLACEHOLDERS = ("none", "null", "na", "n/a", "nan", "nat", "/", "0000-00-00", "0000-00-00 00:00:00")
# So is a cell that is all dashes or all dots.
PLACEHOLDER_RUNS = ("-–—－", ".")


@dataclass(frozen=True)
class MissingValues:
    """The user's `missing_values` option, as the text that a schema stores."""

    texts: tuple[str, ...] = ()

    def extended(self, cells: Iterable[Any] | None) -> "MissingValues":
        """These values, followed by those of a `missing_values` option."""
        return MissingValues((*self.texts, *(text_of(plain(cell)) for cell in cells or ())))

    @cached_property
    def numbers(self) -> tuple[float, ...]:
        """The values that spell numbers."""
        numbers = parse_numbers(self.texts, ".").tolist() if self.texts else []
        return tuple(number for number in numbers if number == number)
