"""Split delimited text into rows of cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from penjing import limits
from penjing.errors import Error
from penjing.options import ReadingOptions
from penjing.tables.grid import ROWS_TO_SURVEY, Needs, find_header
from penjing.tables.raw import Row

SEPARATORS = ",\t;|"


def _rows(lines: Iterable[str], separator: str, padded: bool, source: str) -> Iterator[Row]:
    """Each row with the number of its first line."""
    pending: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            pending.append(line)
            yield line

    number = 1
    try:
        for cells in csv.reader(noted(), delimiter=separator, skipinitialspace=padded):
            if len(pending) > 1:
                # A stray quote would swallow rows, so a row of several lines must be quoted by the book.
                list(csv.reader(pending, delimiter=separator, skipinitialspace=padded, strict=True))
            yield number, cells
            number += len(pending)
            pending.clear()
    except csv.Error as error:
        raise Error(
            f"Row {number} of {source} opens a quote that is not closed, or has a cell of more than "
            f'{limits.CELL_CHARACTERS:,} characters ({error}). A quote inside a quoted cell is written "".'
        ) from None


def _fit_of(rows: Iterator[Row], needs: Needs, header_row: int | None) -> tuple[bool, bool, float, int]:
    """How well a separator makes a table: its header has the names needed, and the rows below are as wide."""
    top: list[Row] = []
    try:
        for row in rows:
            top.append(row)  # One by one, to keep the rows before a quote that the sample cuts off.
    except Error:
        pass
    place = find_header(top, needs, header_row)
    if place is None:
        return False, False, 0, 0
    header = top[place][1]
    # Every line counts, or the cells of a note below the table could pass for a header.
    even = sum(len(cells) == len(header) for _, cells in top) / len(top)
    return needs.met_by(header), len(header) > 1 and even > 0.3, even, len(header)


def split(lines: Iterator[str], source: str, options: ReadingOptions, needs: Needs) -> tuple[str, Iterator[Row]]:
    """The separator, which is the one that best makes a table unless it is given, and the rows."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))
    top = list(islice(lines, ROWS_TO_SURVEY + (options.header_row or 0)))
    text = "".join(top)

    def rows(these: Iterable[str], separator: str) -> Iterator[Row]:
        padded = separator == " " or bool(re.search(re.escape(separator) + ' +"', text))
        return _rows(these, separator, padded, source)

    separator = options.separator or max(SEPARATORS, key=lambda s: _fit_of(rows(top, s), needs, options.header_row))
    return separator, rows(chain(top, lines), separator)
