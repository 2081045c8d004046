"""Warnings that a column, though it could be read, may not be what it was taken for."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from penjing.errors import listed, quoted, warn
from penjing.options import ReadingOptions
from penjing.tables.raw import RawTable
from penjing.tables.readings import CELLS_TO_SAMPLE, Reading
from penjing.tables.spellings import CODE, as_numbers, read_as, units_of
from penjing.tree.loss import Floats
from penjing.tree.schema import Column, encode_moment

# With no more distinct numbers than this, a column that also has words is an ordinary category: 2, 3, 4, "5 or more".
FEW_NUMBERS = 10
NEARLY_ALL = 0.9
MOST_UNITS = 3
FIRST_UNLIKELY_YEAR = 2050
_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]* ?([^\d.,]\D{0,9})")
_DATE_LIKE = re.compile(r"(?!\d+$).{0,30}(?<!\d)(19|20)\d\d(?!\d).{0,30}|\d\d([-/])\d\d\2\d\d")
_SUBTOTAL = re.compile(r"(?i:sub[ -]?total)|.+ Total|.*([小合总][计計]|汇总)")
_SHORT_DATE = re.compile(r"\d\d?[-/. ]\w{1,9}[-/. ]\d\d(?!\d)")
_CONFIRM = "or name the column in `categorical` to confirm."


def _meant_as(texts: list[str], decimal: str | None) -> tuple[str, str] | None:
    """What a category's levels look like if not like levels, with an example; and how to have them read as that."""
    sample = texts[:: 1 + len(texts) // CELLS_TO_SAMPLE]
    if decimal and not np.isnan(as_numbers(texts, "," if decimal == "." else ".")).any():
        for i in np.flatnonzero(np.isnan(as_numbers(texts, decimal)))[:1]:
            return f"numbers that do not fit decimal='{decimal}', such as {quoted(texts[i])}", "Leave that option out"
    if len(texts) <= FEW_NUMBERS:
        return None
    if len(dates := list(filter(_DATE_LIKE.fullmatch, sample))) >= NEARLY_ALL * len(sample):
        return f"what may be dates, such as {quoted(dates[0])}", "Write them as 2021-05-14"
    amounts = [found for text in sample if (found := _WITH_UNIT.fullmatch(text))]
    if len(amounts) >= NEARLY_ALL * len(sample) and len({found[1] for found in amounts}) <= MOST_UNITS:
        return f"numbers with a unit, such as {quoted(amounts[0][0])}", "Take the unit out"
    if len(set(map(len, sample))) > 1 and not np.isnan(as_numbers(sample, ".")).any():
        codes = CODE.findall("\n".join(texts))
        if 0 < len(codes) <= (1 - NEARLY_ALL) * len(texts):
            return f"numbers, but {quoted(codes[0])} has a leading zero as codes do", "Take the zero out"
    return None


def doubt_category(column: Column, table: RawTable, options: ReadingOptions) -> None:
    """Warn of a guessed category that holds numbers or dates which were not read, or the labels of subtotals."""
    texts = [level for level in column.levels if isinstance(level, str)]
    if texts and (meant := _meant_as(texts, options.decimal)):
        warn(f"Column {quoted(column.name)} holds {meant[0]}, and is taken as a category. {meant[1]}, {_CONFIRM}")
    if table.from_file and (label := next(filter(_SUBTOTAL.fullmatch, texts), None)):
        warn(
            f"Column {quoted(column.name)} holds {quoted(label)}, which looks like a totals row, and is used as data. "
            f"Delete such rows, {_CONFIRM}"
        )


def doubt_units(name: str, cells: Sequence[Any], values: Floats) -> None:
    """Warn of numbers whose signs, which are passed over, are not all the same."""
    if not (units := units_of(cells)):
        return
    examples = {unit: cell for unit, cell, value in zip(units, cells, values, strict=True) if abs(value) > 0}
    # An amount with no currency is likely in that of the others, but a bare 0.12 may well be 12%.
    if len(examples) - ("" in examples and "%" not in examples) > 1:
        warn(
            f"Column {quoted(name)} mixes units, as in {listed(examples.values(), 3)}, and only the numbers are read. "
            "Write them one way, or name the column in `categorical`."
        )


def doubt_years(reading: Reading, values: Floats, order: str | None) -> None:
    """Warn of two-digit years that may be in the last century, or may be the days. `order` is the user's own."""
    short = np.array([isinstance(cell, str) and bool(_SHORT_DATE.match(cell)) for cell in reading.cells], bool)
    if not (places := np.flatnonzero(short & (values == values))).size:
        return
    latest = places[values[places].argmax()]
    moment = Column(reading.name, reading.kind).decode(values[latest])
    found = f"Column {quoted(reading.name)} has dates such as {quoted(reading.cells[latest])}, read as {moment}"
    if values[latest] >= encode_moment(date(FIRST_UNLIKELY_YEAR, 1, 1), reading.kind):
        warn(f"{found}. If that is the wrong century, write the years with four digits.")
    elif order is None and len(places) > FEW_NUMBERS:
        # Days taken for years scatter the dates over three decades.
        year_first = read_as([reading.cells[i] for i in places.tolist()], reading.kind, "ymd")
        if 2 * np.ptp(year_first) < np.ptp(values[places]):
            warn(f"{found}. If the year comes first, set date_order='ymd'; to confirm, set it to 'dmy' or 'mdy'.")


def _sum_row(values: Floats) -> int | None:
    """The row that is the sum of many others, if there is one."""
    if np.count_nonzero(values > 0) <= FEW_NUMBERS or np.nanmin(values) < 0 or np.isinf(values).any():
        return None
    largest = int(np.nanargmax(values))
    return largest if abs(np.nansum(values / values[largest]) - 2) < 1e-6 else None


def doubt_sum(columns: list[Column], values: list[Floats], table: RawTable, kept: NDArray[np.bool_]) -> None:
    """Warn of a totals row that has no label. The values are those of the table's `kept` rows."""
    for column, own in zip(columns, values, strict=True):
        if column.kind == "number" and (row := _sum_row(own)) is not None:
            warn(
                f"In column {quoted(column.name)}, {table.place_of(np.flatnonzero(kept)[row])} is the sum of all other "
                "rows, and is used as data. If it is a totals row, delete it or set skip_footer."
            )
            return
