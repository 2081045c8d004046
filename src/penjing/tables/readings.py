"""Read a column's text as numbers or dates in every spelling, and settle which spelling is meant."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.errors import Error, quoted, warn
from penjing.options import ReadingOptions
from penjing.tables.spellings import DATE_ORDERS, DECIMAL_MARKS, read_as
from penjing.tree.loss import Floats
from penjing.tree.schema import Column, Kind, text_of

CELLS_TO_SAMPLE = 50


def spellings_for(kind: Kind, options: ReadingOptions) -> tuple[str, ...]:
    """The spellings that a column may have."""
    if kind == "number":
        return (options.decimal,) if options.decimal else DECIMAL_MARKS
    return (options.date_order,) if options.date_order else DATE_ORDERS


@dataclass(frozen=True)
class Reading:
    """A column's distinct cells as one kind of value, under each of the spellings that fit them best."""

    name: str
    kind: Kind
    cells: Sequence[Any]
    values: dict[str, Floats]
    misfits: NDArray[np.intp]

    @staticmethod
    def of(name: str, kind: Kind, cells: Sequence[Any], spellings: Sequence[str]) -> "Reading":
        """Read cells, none of which is None."""
        values: dict[str, Floats] = {}
        fewest = np.arange(len(cells))
        for spelling in spellings:
            # Once a spelling fits every cell, a few cells usually rule out the next.
            if values and not len(fewest) and np.isnan(read_as(cells[:CELLS_TO_SAMPLE], kind, spelling)).any():
                continue
            read = read_as(cells, kind, spelling)
            misfits = np.flatnonzero(np.isnan(read))
            if not values or len(misfits) < len(fewest):
                values, fewest = {spelling: read}, misfits
            elif len(misfits) == len(fewest):
                values[spelling] = read
        return Reading(name, kind, cells, values, fewest)

    @property
    def doubt(self) -> int | None:
        """A cell whose value depends on which of the spellings is meant."""
        first, *others = self.values.values()
        differing = [i for other in others for i in np.flatnonzero((first < other) | (first > other))[:1]]
        return differing[0] if differing else None

    @property
    def proof(self) -> str | None:
        """The spelling, if the cells allow only one."""
        return next(iter(self.values)) if len(self.values) == 1 else None

    def settle(self, evidence: Collection[str | None], separator: str) -> str | None:
        """The spelling that is meant, or None if it makes no difference. `evidence` is what other columns prove."""
        if (doubt := self.doubt) is None:
            return self.proof
        if len(supported := [spelling for spelling in self.values if spelling in evidence]) == 1:
            return supported[0]
        example = self.cells[doubt]
        if self.kind != "number":
            # Nobody writes the month first with dots.
            if example.count(".") >= 2:
                return "dmy"
            column = Column(self.name, self.kind)
            day_first, month_first = (column.decode(self.values[order][doubt]) for order in DATE_ORDERS)
            raise Error(
                f"Column {quoted(self.name)} has dates such as {quoted(example)}, which may be {day_first} or "
                f"{month_first}. Set date_order to 'dmy' or 'mdy'."
            )
        mark = "," if separator == ";" and "," in example else "."
        # Whole hundreds beside 1.234 and 12.500 hint that the dot parts thousands.
        if "," in example or separator == ";" or any(re.fullmatch(r"[1-9]\d\d", str(cell)) for cell in self.cells):
            other = "." if mark == "," else ","
            taken, passed = (text_of(float(self.values[m][doubt])) for m in (mark, other))
            warn(
                f"Column {quoted(self.name)} has numbers such as {quoted(example)}, read here as {taken}. "
                f"Set decimal='{mark}' to confirm that, or decimal='{other}' for {passed}."
            )
        return mark

    def under(self, spelling: str | None) -> Floats:
        """The cells' values."""
        return self.values[spelling or next(iter(self.values))]
