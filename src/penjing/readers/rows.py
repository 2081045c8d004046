"""Turn a file's rows of cells into tables, leaving out titles, empty rows, repeated headers, totals and notes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from penjing.errors import Error, quoted, warn
from penjing.messages import tr
from penjing.options import ReadingOptions
from penjing.readers.cells import Row
from penjing.readers.footers import without_footer
from penjing.readers.grid import Grid
from penjing.readers.header import ROWS_TO_SURVEY, ExpectedColumns, Header, split_header
from penjing.readers.raw import RawTable, column_of


def tables_from(
    top: list[Row],
    grids: Callable[[int], Iterable[Grid]],
    source: str,
    options: ReadingOptions,
    expected: ExpectedColumns,
    chunk_rows: int | None,
) -> Iterator[RawTable]:
    """Yield a file's table in chunks, or whole if `chunk_rows` is None. There is always a chunk, even with no rows.

    `top` has the file's `n_top_rows`. `grids` yields all its rows, those included, for a header of so many names.
    """
    header, body = split_header(top, source, options, expected)
    first_number = body[0][0] if body else top[-1][0] + 1
    below = (grid.take(slice(grid.numbers.searchsorted(first_number), None)) for grid in grids(len(header.names)))
    # If the file has only the tree's input columns, a row of empty cells is a row to predict. If it has other columns
    # too, such as an ID, an empty row is skipped.
    keep_empty = expected.inputs is not None and expected.inputs.issuperset(header.names)
    uneven = _UnevenRows(header, source)

    # These rows are held back from each chunk, so that the last chunk has the whole footer.
    n_held = ROWS_TO_SURVEY + (options.skip_footer or 0)
    pending: list[Grid] = []
    for grid in _data_rows(below, header, keep_empty=keep_empty):
        pending.append(grid)
        while chunk_rows is not None and sum(map(len, pending)) > chunk_rows + n_held:
            rows = Grid.joined(pending)
            pending = [rows.take(slice(chunk_rows, None))]
            yield _table_of(uneven.checked(rows.take(slice(chunk_rows))), header, source)
    rows = Grid.joined(pending)
    pending.clear()
    n_footer = options.skip_footer
    if n_footer is None:
        tail = rows.take(slice(-n_held, None)).listed()
        n_footer = len(tail) - len(without_footer(tail, header.names, source))
    rows = uneven.checked(rows.take(slice(max(0, len(rows) - n_footer))))
    uneven.warn()
    yield _table_of(rows, header, source)


def _data_rows(grids: Iterable[Grid], header: Header, *, keep_empty: bool) -> Iterator[Grid]:
    """Skip repeats of the header, and empty rows unless they are to be kept.

    A blank line has no cells at all. It can be a row only in a table of one column, and never at the end of the file.
    """
    at_end: list[Grid] = []
    for grid in grids:
        is_empty = grid.are_empty()
        is_data = ~is_empty & ~grid.are_equal(header.cells) if header.named else ~is_empty
        is_kept = is_data | (is_empty & keep_empty & ((grid.widths > 0) | (len(header.names) == 1)))
        end = int(np.flatnonzero(is_data)[-1]) + 1 if is_data.any() else 0
        if end:
            yield from at_end
            at_end.clear()
        yield grid.take(slice(end)).keep(is_kept[:end])
        if is_kept[end:].any():
            at_end.append(grid.take(end + np.flatnonzero(is_kept[end:])))
    yield from (grid.keep(grid.widths > 0) for grid in at_end)


def _table_of(rows: Grid, header: Header, source: str) -> RawTable:
    names, columns = header.names, rows.columns
    remarks: list[str] = []
    if header.named and header.has_rows_above:
        remarks.append(tr("header in row {number}", number=header.row_number))
    return RawTable(
        names,
        len(rows),
        lambda j: column_of(columns[j], names[j]),
        named=header.named,
        source=source,
        typed=False,
        from_file=True,
        header=header.cells[: len(names)] if header.named else (),
        written=lambda j: columns[j].values,
        row_numbers=rows.numbers,
        remarks=remarks,
        advice=header.advice,
        header_like_cells=header.header_like_cells,
    )


@dataclass
class _UnevenRows:
    """What is known of a file's rows that have cells under the header's unnamed end, and of those that end early."""

    header: Header
    source: str
    first_long: int | None = None
    # The number and the width of the first short row.
    first_short: tuple[int, int] | None = None
    n_short: int = 0

    def checked(self, rows: Grid) -> Grid:
        """Take note of some more rows, and refuse any that overflows the header."""
        header, width = self.header, len(self.header.names)
        long = np.flatnonzero(rows.widths > width)
        long = long[~rows.columns[-1].take(long).are_blank()] if len(long) else long
        for row in long[rows.widths[long] > len(header.cells)][:1]:
            raise Error(
                tr(
                    "Row {number} of {source} has {count} cells, and the header in row {header_number} has {width}. "
                    "Put quotes round cells that hold the separator, or set {option.separator}, {option.header_row} "
                    "or {option.skip_footer}.",
                    number=int(rows.numbers[row]),
                    source=self.source,
                    count=int(rows.widths[row]),
                    header_number=header.row_number,
                    width=width,
                )
            )
        if len(long) and self.first_long is None:
            self.first_long = int(rows.numbers[long[0]])
        short = np.flatnonzero((rows.widths > 0) & (rows.widths < width))
        if len(short) and self.first_short is None:
            self.first_short = int(rows.numbers[short[0]]), int(rows.widths[short[0]])
        self.n_short += len(short)
        return rows

    def warn(self) -> None:
        """Warn once of each kind."""
        if self.first_long is not None:
            warn(
                tr(
                    "Row {number} of {source} has cells to the right of the last named column, which are left out. "
                    "Give their column a name to keep them.",
                    number=self.first_long,
                    source=self.source,
                )
            )
        if self.first_short is not None:
            number, width = self.first_short
            warn(
                tr(
                    "Row {number} of {source} ends before column {name}, so its last cells count as missing "
                    "({count:,} such in all). If it is a note, set {option.skip_footer}.",
                    number=number,
                    source=self.source,
                    name=quoted(self.header.names[width]),
                    count=self.n_short,
                )
            )
