"""Split delimited text into rows of cells."""

import importlib.util
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from types import ModuleType

from penjing import limits
from penjing.errors import Error
from penjing.messages import tr
from penjing.options import ReadingOptions
from penjing.readers.cells import Row
from penjing.readers.header import ExpectedColumns, find_header, n_top_rows

SEPARATORS = ",\t;|"
# A separator makes a table if more than this share of the first rows are as wide as the header.
_MIN_EVEN_SHARE = 0.3


@cache
def private_csv() -> ModuleType:
    """Our own instance of the C module behind `csv`, whose `reader` takes cells up to `limits.CELL_CHARACTERS`.

    `csv.field_size_limit` is shared by the whole process. Raising it for a while would show in other threads, and in
    the caller whenever one of our generators is suspended. But the limit belongs to the module object, so a second
    instance has its own. It has its own `Error` class too.
    """
    spec = importlib.util.find_spec("_csv")
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(limits.CELL_CHARACTERS)
    return module


def split(
    lines: Iterator[str], source: str, options: ReadingOptions, expected: ExpectedColumns
) -> tuple[str, Iterator[Row]]:
    """The separator and the rows. Unless the separator is given, it is the one that best makes a table."""
    top = list(islice(lines, n_top_rows(options)))
    top_text = "".join(top)

    def rows(these: Iterable[str], separator: str) -> Iterator[Row]:
        space_before_quotes = bool(re.search(re.escape(separator) + ' +"', top_text))
        return _rows(these, separator, source, skip_spaces=separator == " " or space_before_quotes)

    separator = options.separator or max(
        SEPARATORS, key=lambda candidate: _separator_rank(rows(top, candidate), expected, options.header_row)
    )
    return separator, rows(chain(top, lines), separator)


def _rows(lines: Iterable[str], separator: str, source: str, *, skip_spaces: bool) -> Iterator[Row]:
    """Yield each row with the number of its first line."""
    csv = private_csv()
    row_lines: list[str] = []

    def recorded() -> Iterator[str]:
        for line in lines:
            row_lines.append(line)
            yield line

    number = 1
    try:
        for cells in csv.reader(recorded(), delimiter=separator, skipinitialspace=skip_spaces):
            if len(row_lines) > 1:
                # A stray quote would swallow the rows after it, so a row of several lines must be quoted strictly.
                list(csv.reader(row_lines, delimiter=separator, skipinitialspace=skip_spaces, strict=True))
            yield number, cells
            number += len(row_lines)
            row_lines.clear()
    except csv.Error as error:
        raise Error(
            tr(
                "Row {number} of {source} opens a quote that is not closed, or has a cell of more than {limit:,} "
                'characters ({cause}). A quote inside a quoted cell is written "".',
                number=number,
                source=source,
                limit=limits.CELL_CHARACTERS,
                cause=str(error),
            )
        ) from None


def _separator_rank(
    rows: Iterator[Row], expected: ExpectedColumns, header_row: int | None
) -> tuple[bool, bool, float, int]:
    """A sort key for how well some rows make a table: the header has an expected name, and the rows are as wide."""
    top: list[Row] = []
    # The sample may end inside a quoted cell, so append one by one to keep the rows before it.
    with suppress(Error):
        for row in rows:
            top.append(row)
    index = find_header(top, expected, header_row)
    if index is None:
        return False, False, 0, 0
    header = top[index][1]
    # The rows above count too, or the cells of a note below the table could pass for a header.
    even_share = sum(len(cells) == len(header) for _, cells in top) / len(top)
    return expected.found_in(header), len(header) > 1 and even_share > _MIN_EVEN_SHARE, even_share, len(header)
