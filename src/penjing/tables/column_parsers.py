"""Parse a whole column by the rules of `tables.parsers`.

Cells of one shape have their digits in the same places. So the rules are applied once to the shape, and only the
arithmetic is done for each cell, in arrays. The cells of rare shapes are parsed one by one.
"""

from collections.abc import Sequence
from datetime import date, datetime, time
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.arrays import Floats, Indices
from penjing.column import DAY, encode_moment
from penjing.readers.cell_list import Cells
from penjing.tables.parsers import (
    MONTH_NUMBERS,
    MomentLayout,
    full_year,
    moment_layout,
    parse_datetimes,
    parse_numbers,
    plain_number,
)

_SECOND, _MINUTES_PER_DAY = 1_000_000, 24 * 60


def parse_cells(cells: Sequence[Any], kind: str, spelling: str, *, is_local: bool = False) -> Floats:
    """Parse cells and encode them as a column of this kind does, with NaN for any that does not fit.

    With `is_local`, a datetime is taken as it is written, and is not converted from its zone.
    """
    cells = Cells.of(cells)
    if kind == "number":
        values, left = cells.as_floats(partial(plain_number, mark=spelling))
        if len(left):
            values[left] = parse_numbers(cells.take(left)[:], spelling)
        return values
    values, is_left = np.full(len(cells), np.nan), np.ones(len(cells), bool)
    for shape, positions, digits in cells.digits_by_shape():
        layout, is_left[positions] = moment_layout(shape, spelling), False
        if layout is not None and (layout.fields is None) == (kind == "time"):
            values[positions] = _Moments(layout, digits).encoded(kind, is_local=is_local)
    left, wanted = np.flatnonzero(is_left), time if kind == "time" else date
    for position, value in zip(left.tolist(), parse_datetimes(cells.take(left), spelling), strict=True):
        if isinstance(value, wanted):
            moment = value.replace(tzinfo=None) if is_local and isinstance(value, datetime) else value
            values[position] = encode_moment(moment, kind)
    return values


class _Moments:
    """Dates or times that have one layout. `digits` has a row for each, with the value of each of its digits."""

    def __init__(self, layout: MomentLayout, digits: NDArray[np.uint8]) -> None:
        self.layout, self.digits = layout, digits

    def _number(self, group: str, first: int = 0, last: int | None = None) -> Indices:
        """The number in a range of a group's digits, which is 0 if there are none."""
        parts, number = self.layout.parts, np.zeros(len(self.digits), np.int64)
        start, stop = (sum(map(str.isdigit, parts.string[: max(0, end)])) for end in parts.span(group))
        for place in range(start, stop)[first:last]:
            number *= 10
            number += self.digits[:, place]
        return number

    def encoded(self, kind: str, *, is_local: bool) -> Floats:
        """The values as `encode_moment` gives them, with NaN for any such as 30 February that does not exist."""
        parts, is_afternoon = self.layout.parts, self.layout.is_afternoon
        hour, minute, second = map(self._number, ("hour", "minute", "second"))
        hour = hour if is_afternoon is None else hour % 12 + 12 * is_afternoon
        zone = 60 * self._number("zone", 0, 2) + self._number("zone", 2)
        exists = (hour < 24) & (minute < 60) & (second < 60) & (zone < _MINUTES_PER_DAY)
        if kind == "datetime" and parts["zone"] and not is_local:
            minute += zone if parts["zone"][0] == "-" else -zone
        fraction = self._number("part", 0, 6) * 10 ** max(0, 6 - len(parts["part"] or ""))
        clock = ((hour * 60 + minute) * 60 + second) * _SECOND + fraction
        if self.layout.fields is None:
            return np.where(exists, clock, np.nan)

        day_at, month_at, year_at = tuple(self.layout.fields)
        day, year = self._number(day_at), full_year(self._number(year_at), len(parts[year_at]))
        month = self._number(month_at) + MONTH_NUMBERS.get(parts[month_at].lower(), 0)
        months = (year - 1970) * 12 + month - 1
        first_days = np.arange(months.min(), months.max() + 2).astype("M8[M]").astype("M8[D]").astype(np.int64)
        months -= months.min()
        days = first_days[months] + day - 1
        exists &= (year > 0) & (month > 0) & (month <= 12) & (day > 0) & (days < first_days[months + 1])
        return np.where(exists, days if kind == "date" else days * DAY + clock, np.nan)
