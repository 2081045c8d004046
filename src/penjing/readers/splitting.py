"""Split delimited text into cells with pyarrow, a block of lines at a time.

pyarrow takes only rows of one width, and knows nothing of lines. So the rows of other widths are split again by
themselves, and each row's line is worked out from the line breaks inside the cells above it.
"""

import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from penjing import limits
from penjing.arrays import Indices, Mask
from penjing.errors import Error, warn
from penjing.messages import tr
from penjing.readers import arrow, quoting
from penjing.readers.arrow import Arrow
from penjing.readers.cells import Row
from penjing.readers.grid import Grid
from penjing.readers.text_cells import TextCells

# A block has about this many characters, or this many for each column if that is more.
BLOCK_CHARACTERS, CHARACTERS_PER_COLUMN = 1 << 21, 1 << 13
MAX_BLOCK_CHARACTERS = 1 << 28
# How far to look for the end of a quoted cell that may instead have ended on its first line, at a backslash.
ROWS_AHEAD = 100
# A cell of several lines has swallowed rows if it has at least so many separators, and within this share of a row's.
MIN_SWALLOWED_SEPARATORS, SWALLOWED_TOLERANCE = 3, 0.2
# pyarrow needs a separator in ASCII, so any other changes places with this one.
_STAND_IN = "\x1f"
_CR, _LF = b"\r\n"


class Group(NamedTuple):
    """Rows that were split together: their positions in a block, in order, and their columns, with any padding."""

    rows: Indices
    columns: list[Arrow]


@dataclass(frozen=True)
class Dialect:
    """How a file's cells are written. With `skips_spaces`, spaces may stand before a cell's opening quote.

    `is_padded` says that every separator has a space after it.
    """

    separator: str
    skips_spaces: bool = False
    is_padded: bool = False

    def standard(self, text: str) -> str:
        """Text of this dialect as standard CSV, with the same lines."""
        text = quoting.with_doubled_quotes(text, self.separator)
        if self.separator == " ":
            return quoting.with_single_spaces(text)
        return quoting.without_leading_spaces(text, self.separator) if self.skips_spaces else text


@dataclass(frozen=True)
class Block:
    """Some rows as they were split. `numbers` and `widths` are as in `Grid`."""

    numbers: Indices
    widths: Indices
    groups: list[Group]

    def __len__(self) -> int:
        return len(self.numbers)

    def first(self, n_rows: int) -> "Block":
        """The first rows."""
        groups = []
        for rows, columns in self.groups:
            size = int(rows.searchsorted(n_rows))
            groups.append(Group(rows[:size], [column[:size] for column in columns]))
        return Block(self.numbers[:n_rows], self.widths[:n_rows], groups)

    def usual_width(self) -> int | None:
        """The most common width, or None if every line is blank."""
        return int(np.bincount(self.widths[self.widths > 0]).argmax()) if self.widths.any() else None

    def listed(self) -> list[Row]:
        """The rows as Python lists."""
        cells: dict[int, Any] = {}
        for rows, columns in self.groups:
            cells.update(zip(rows.tolist(), zip(*(column.to_pylist() for column in columns), strict=True), strict=True))
        return [(int(self.numbers[row]), list(cells[row][: self.widths[row]])) for row in range(len(self))]

    def grid(self, width: int) -> Grid:
        """The rows, for a header of this many names."""
        grids = []
        for rows, columns in self.groups:
            empty = arrow.empty_texts(len(rows))
            beyond = (
                pc.binary_join_element_wise(*columns[width:], arrow.empty_texts(1)[0]) if columns[width:] else empty
            )
            fitted = [*columns[:width], *[empty] * (width - len(columns)), beyond]
            grids.append(Grid(self.numbers[rows], self.widths[rows], list(map(TextCells, fitted))))
        grid = Grid.joined(grids)
        return grid if len(grids) == 1 else grid.take(grid.numbers.argsort(kind="stable"))


class Split(NamedTuple):
    """The outcome of splitting some lines.

    `block` has the rows that are complete and lie above the `broken` one, and `swallowing` is the first of them in
    which a stray quote seems to hide others. Each is a line number, or None. `rest` is the text of the rows that may
    go on in the next lines, and starts at the line `next_number`.
    """

    block: Block
    broken: int | None
    swallowing: int | None
    rest: str
    next_number: int


def _columns(data: bytes, separator: str, width: int, on_uneven_row: Any = None) -> list[Arrow]:
    """Split standard CSV. A blank line gives a row of empty cells."""
    names = list(map(str, range(width)))
    return csv.read_csv(
        # pyarrow drops one byte order mark, which must not be a cell's own.
        pa.py_buffer(BOM_UTF8 + data),
        csv.ReadOptions(use_threads=False, block_size=len(data) + 4, column_names=names),
        csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=on_uneven_row
        ),
        csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
    ).columns


def _groups(data: bytes, separator: str, usual_width: int) -> tuple[list[Group], Indices]:
    """Split standard CSV whose rows may have any widths, and give each row's width too."""
    uneven: list[Any] = []

    def set_aside(row: Any) -> str:
        uneven.append(row)
        return "skip"

    columns = _columns(data, separator, usual_width, set_aside)
    widths = np.full(len(columns[0]) + len(uneven), usual_width)
    padded: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for row in uneven:
        # Padding to a power of two keeps the groups few. The last row gets none, because it may end inside a quote.
        width = row.actual_columns if row.number == len(widths) else 1 << (row.actual_columns - 1).bit_length()
        padded[width][row.number - 1] = row.text + separator * (width - row.actual_columns)
        widths[row.number - 1] = row.actual_columns
    groups = [Group(np.flatnonzero(widths == usual_width), columns)]
    for width, texts in padded.items():
        groups.append(Group(np.array(list(texts)), _columns("\n".join(texts.values()).encode(), separator, width)))
    return groups, widths


def _line_starts(data: bytes) -> Indices:
    """The offset of each line, and then of the end."""
    array = np.frombuffer(data, np.uint8)
    is_end = array == _LF
    if _CR in data:
        is_end[:-1] |= (array[:-1] == _CR) > is_end[1:]
    is_end[-1] = True
    return np.append(0, np.flatnonzero(is_end) + 1)


def _count(texts: Arrow, piece: str) -> Indices:
    return arrow.to_counts(pc.count_substring(texts, piece))


def _swallows_rows(cells: Arrow, n_breaks: Indices, width: int, dialect: Dialect) -> Mask:
    """Mark the cells of several lines that seem to hold whole rows, as they do between two stray quotes.

    They have about a row's separators for each line break. A comma of prose has a space after it, and does not count
    unless the file has a space after every separator.
    """
    separator, expected = dialect.separator, n_breaks * (width - 1)
    found = _count(cells, separator) - (0 if dialect.is_padded else _count(cells, f"{separator} "))
    is_enough = (found >= MIN_SWALLOWED_SEPARATORS) | (separator == "\t")
    return (expected > 0) & (separator != " ") & is_enough & (abs(found - expected) <= SWALLOWED_TOLERANCE * expected)


def _are_strict(rows: Arrow, separator: str) -> Mask:
    """Mark the rows in which every quote that opens a cell is closed at the cell's end."""
    gap = rf"\x{ord(separator):02x}"
    cell = rf'(?:"(?:[^"]|"")*"|[^"{gap}\r\n][^{gap}\r\n]*)?'
    return arrow.to_mask(pc.match_substring_regex(rows, rf"^{cell}(?:{gap}{cell})*\r?\n?$"))


def _with_separator_restored(cells: Arrow, separator: str) -> Arrow:
    if not arrow.holds_any(cells, [separator, _STAND_IN]):
        return cells
    swap = str.maketrans(separator + _STAND_IN, _STAND_IN + separator)
    return arrow.from_texts([cell.translate(swap) for cell in cells.to_pylist()]).cast(pa.string())


def _measured(groups: list[Group], n_lines: int, width: int, dialect: Dialect) -> tuple[Indices, Mask, Mask]:
    """Each row's number of lines, whether it has too long a cell, and whether it swallows other rows."""
    n_rows = sum(len(rows) for rows, _ in groups)
    heights, is_too_long, swallows = np.ones(n_rows, np.intp), np.zeros(n_rows, bool), np.zeros(n_rows, bool)
    for rows, columns in groups:
        for cells in columns:
            if cells.get_total_buffer_size() > limits.CELL_CHARACTERS:
                is_too_long[rows] |= arrow.to_counts(pc.utf8_length(cells)) > limits.CELL_CHARACTERS
            if n_lines > n_rows and arrow.holds_any(cells, "\r\n"):
                n_breaks = _count(cells, "\n") + _count(cells, "\r") - _count(cells, "\r\n")
                heights[rows] += n_breaks
                swallows[rows] |= _swallows_rows(cells, n_breaks, width, dialect)
    return heights, is_too_long, swallows


def split_lines(text: str, dialect: Dialect, usual_width: int, first_number: int = 1, *, is_last: bool = True) -> Split:
    """Split some lines, the first of which starts a row and has this number. Most rows have the `usual_width`."""
    standard, separator, mark = dialect.standard(text), dialect.separator, quoting.UNUSED_CHARACTER
    if not separator.isascii():
        standard = standard.replace(_STAND_IN, mark).replace(separator, _STAND_IN).replace(mark, separator)
        separator = _STAND_IN
    data = standard.encode() or b"\n"  # pyarrow refuses to read nothing.
    (groups, widths), starts = _groups(data, separator, usual_width), _line_starts(data)
    if separator != dialect.separator:
        groups = [Group(rows, [_with_separator_restored(c, dialect.separator) for c in own]) for rows, own in groups]

    heights, is_broken, swallows = _measured(groups, len(starts) - 1, usual_width, dialect)
    lines = np.append(heights.cumsum() - heights, len(starts) - 1)
    numbers, offsets = first_number + lines, starts[lines]
    widths[np.isin(np.frombuffer(data, np.uint8)[offsets[:-1]], (_CR, _LF))] = 0
    n_held = 0 if is_last else ROWS_AHEAD if quoting.has_escaped_quote(text) else 1
    n_complete = max(0, len(widths) - n_held)
    if len(tall := np.flatnonzero(np.diff(lines[: n_complete + 1]) > 1)):
        # A stray quote would swallow the rows after it, so a row of several lines must be quoted strictly.
        is_broken[tall] |= ~_are_strict(arrow.from_bytes(data, offsets).take(arrow.from_numpy(tall)), separator)
    broken = int(is_broken.argmax()) if is_broken.any() else None
    n_rows = n_complete if broken is None else broken
    if not is_last and standard is not text:
        data = text.encode()
        starts = _line_starts(data)
    return Split(
        Block(numbers[:-1], widths, groups).first(n_rows),
        broken=None if broken is None else int(numbers[broken]),
        swallowing=next(iter(numbers[:n_rows][swallows[:n_rows]].tolist()), None),
        rest="" if is_last else data[starts[lines[n_complete]] :].decode(),
        next_number=int(numbers[n_complete]),
    )


def _read_lines(file: IO[str], size: int) -> str:
    """At least so many characters, to the end of a line. Files that were joined have a byte order mark in each part."""
    text = file.read(size) + file.readline()
    return re.sub(r"(?<![^\r\n])\ufeff+", "", text) if "\ufeff" in text else text


def blocks_of(file: IO[str], dialect: Dialect, usual_width: int, source: str) -> Iterator[Block]:
    """Yield all the rows of a file that was opened with `newline=""`."""
    size = min(max(BLOCK_CHARACTERS, CHARACTERS_PER_COLUMN * usual_width), MAX_BLOCK_CHARACTERS)
    text, number, has_warned = _read_lines(file, size), 1, False
    while text:
        more = _read_lines(file, size)
        split = split_lines(text, dialect, usual_width, number, is_last=not more)
        if split.swallowing is not None and not has_warned:
            _warn_of_swallowed_rows(split.swallowing, source)
            has_warned = True
        yield split.block
        if split.broken is not None:
            raise _broken_row(split.broken, source)
        text, number, usual_width = split.rest + more, split.next_number, split.block.usual_width() or usual_width


def _warn_of_swallowed_rows(number: int, source: str) -> None:
    warn(
        tr(
            "Row {number} of {source} opens a quote that closes only on a later line, so the rows between are read as "
            'one cell. If it is a stray quote, put its cell in quotes, and write it as "".',
            number=number,
            source=source,
        )
    )


def _broken_row(number: int, source: str) -> Error:
    return Error(
        tr(
            "Row {number} of {source} opens a quote that is not closed, or has a cell of more than {limit:,} "
            'characters. A quote inside a quoted cell is written "".',
            number=number,
            source=source,
            limit=limits.CELL_CHARACTERS,
        )
    )
