"""Find how a file's cells are parted, and read its table."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from statistics import median_low
from typing import IO

from penjing.errors import warn
from penjing.messages import Option, tr
from penjing.options import ReadingOptions
from penjing.readers.cells import SEPARATORS, Row
from penjing.readers.header import ExpectedColumns, find_header, n_top_rows
from penjing.readers.raw import RawTable
from penjing.readers.rows import tables_from
from penjing.readers.splitting import Block, Dialect, blocks_of, split_lines

# A separator makes a table if more than this share of the first rows are as wide as the header.
_MIN_EVEN_SHARE = 0.3


def read_delimited(
    file: IO[str], source: str, options: ReadingOptions, expected: ExpectedColumns, chunk_rows: int | None
) -> Iterator[RawTable]:
    """Yield a file's table as `tables_from` does. The file must be able to seek, and be opened with `newline=""`."""
    separator, blocks = split(file, source, options, expected)
    seen: list[Block] = []
    top: list[Row] = []
    while len(top) < n_top_rows(options) and (block := next(blocks, None)) is not None:
        seen.append(block)
        top += block.first(n_top_rows(options) - len(top)).listed()
    # The blocks are popped, so that each is freed once its rows have been passed on.
    every_block = chain((seen.pop(0) for _ in range(len(seen))), blocks)
    for table in tables_from(
        top, lambda width: (block.grid(width) for block in every_block), source, options, expected, chunk_rows
    ):
        table.is_delimited, table.separator = True, separator
        if separator != ",":
            table.remarks.insert(0, tr("separator {separator}", separator=repr(separator)))
        if len(table.names) == 1:
            table.advice = tr(
                "The file was read as one column; if it has more, name its {option.separator}, as in "
                "{option.separator:space}."
            )
        yield table


def split(
    file: IO[str], source: str, options: ReadingOptions, expected: ExpectedColumns
) -> tuple[str, Iterator[Block]]:
    """The separator and the rows. Unless the separator is given, it is the one that best makes a table."""
    file.seek(0)
    top = [line.removeprefix("\ufeff") for line in islice(file, n_top_rows(options))]
    top_text = "".join(top)

    def dialect_with(separator: str) -> Dialect:
        skips_spaces = bool(re.search(re.escape(separator) + ' +"', top_text))
        return Dialect(separator, skips_spaces, top_text.count(separator) == top_text.count(f"{separator} "))

    def top_with(separator: str) -> Block:
        # The sample may end inside a quoted cell, and then the rows before it are kept.
        likely_width = 1 + median_low([line.count(separator) for line in top] or [0])
        return split_lines(top_text, dialect_with(separator), likely_width).block

    tops = {candidate: top_with(candidate) for candidate in options.separator or SEPARATORS}
    separator = options.separator or max(
        tops, key=lambda candidate: _separator_rank(tops[candidate].listed(), expected, options.header_row)
    )
    if options.separator is None and _is_lined_up(top, separator):
        warn(
            tr(
                "The columns of {source} seem to be lined up with spaces, which do not part its cells. If they "
                "should, set {option.separator:space}; to confirm, set {separator}.",
                source=source,
                separator=Option("separator", "tab" if separator == "\t" else separator),
            )
        )
    file.seek(0)
    return separator, blocks_of(file, dialect_with(separator), tops[separator].usual_width() or 1, source)


def _is_lined_up(top: list[str], separator: str) -> bool:
    """Whether the first lines have wide gaps inside their cells, and make a wider table if they are split there."""
    lines = [line for line in top if line.strip()]
    gap = re.escape(separator)
    if not lines or not re.search(rf"[^\s{gap}] {{2,}}[^\s{gap}]", lines[0]):
        return False
    widths = {len(line.split()) for line in lines}
    return len(widths) == 1 and widths.pop() > lines[0].count(separator) + 1


def _separator_rank(top: list[Row], expected: ExpectedColumns, header_row: int | None) -> tuple[bool, bool, float, int]:
    """A sort key for how well some rows make a table: the header has an expected name, and the rows are as wide."""
    index = find_header(top, expected, header_row)
    if index is None:
        return False, False, 0, 0
    header = top[index][1]
    # The rows above count too, or the cells of a note below the table could pass for a header.
    even_share = sum(len(cells) == len(header) for _, cells in top) / len(top)
    return expected.found_in(header), len(header) > 1 and even_share > _MIN_EVEN_SHARE, even_share, len(header)
