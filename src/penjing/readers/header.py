"""Find a file's header among its first rows, and name the columns from it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from penjing.column import text_of
from penjing.errors import Error, warn
from penjing.messages import tr
from penjing.options import ReadingOptions
from penjing.readers import header_warnings
from penjing.readers.cells import Row, filled_positions, folded, has_letter, trimmed
from penjing.readers.column_names import default_names, unique_names
from penjing.readers.header_doubts import looks_like_data

# How many rows at each end of a file are searched for its header and its footer.
ROWS_TO_SURVEY = 200
_RULE = re.compile(r"[-=:+ ]{2,}")


@dataclass(frozen=True)
class ExpectedColumns:
    """What is known of a file before it is read, which helps to choose its sheet, separator and header.

    The header should hold one of `names`. When predicting, `inputs` names the tree's input columns, and
    `missing_values` has those that it remembers.
    """

    names: frozenset[str] = frozenset()
    inputs: frozenset[str] | None = None
    missing_values: tuple[str, ...] = ()

    @staticmethod
    def for_training(target: object) -> "ExpectedColumns":
        """Before training only the target is known, and only if it is given by name."""
        return ExpectedColumns(frozenset([target] if isinstance(target, str) else []))

    def missing_texts(self, options: ReadingOptions) -> set[str]:
        """The user's missing values, from the tree and from the options."""
        return {*self.missing_values, *map(text_of, options.missing_values or ())}

    @cached_property
    def _folded_names(self) -> set[str]:
        return set(map(folded, self.names))

    def found_in(self, cells: Sequence[Any]) -> bool:
        """Whether a row holds one of the names, in any case."""
        return not self._folded_names.isdisjoint(folded(trimmed(text_of(cell))) for cell in set(cells))


@dataclass(frozen=True)
class Header:
    """A file's header: its row's number, its cells as written, and the names of the columns.

    If the file has no header, `named` is False, the names are the default ones, and the row is the first row of data.
    `cells` is longer than `names` if the rows end in empty cells. The last two fields are as in `RawTable`.
    """

    row_number: int
    cells: list[Any]
    names: list[str]
    named: bool
    has_rows_above: bool
    advice: str | None
    header_like_cells: frozenset[Any]


def n_top_rows(options: ReadingOptions) -> int:
    """How many of a file's first rows `find_header` should be given."""
    return ROWS_TO_SURVEY + (options.header_row or 0) + (options.skip_rows or 0)


def find_header(rows: Sequence[Row], expected: ExpectedColumns, header_row: int | None) -> int | None:
    """The header's index among a file's first rows, or None if there is no such row.

    A title or a note fills few of the columns, and a header fills most of them.
    """
    if header_row:
        return next((index for index, (number, _) in enumerate(rows) if number >= header_row), None)
    filled = {index: positions for index, (_, cells) in enumerate(rows) if (positions := filled_positions(cells))}
    if not filled or header_row == 0:
        return next(iter(filled), None)
    counts = sorted(map(len, filled.values()))
    median, upper_quartile = counts[len(counts) // 2], counts[len(counts) * 3 // 4]
    wide = [index for index in filled if 2 * len(filled[index]) > upper_quartile]
    # A column of row numbers may have no name, so the header of a narrow table can be only half full.
    candidates = [i for i in filled if (i in wide or filled[i][0] > 0) and expected.found_in(rows[i][1])]
    if candidates:
        # A class may have the same name as its column, which makes its rows candidates too. They have no more words
        # than the header, if the first column is not counted: it may hold row labels and have no name.
        first = min(filled[index][0] for index in wide)
        return max(candidates, key=lambda index: sum(map(has_letter, rows[index][1][first + 1 :])))
    # A row of two cells above a wider table is a label and its value, such as the date of an export.
    return next(index for index in wide if index == wide[-1] or len(filled[index]) > 2 or median <= 2)


def split_header(
    top: list[Row], source: str, options: ReadingOptions, expected: ExpectedColumns
) -> tuple[Header, list[Row]]:
    """Split a file's first rows into the header and the data. Rows above the header, and `skip_rows`, are dropped."""
    index = find_header(top, expected, options.header_row)
    if index is None:
        if options.header_row:
            raise Error(
                tr("{source} has no row {number} ({option.header_row}).", source=source, number=options.header_row)
            )
        raise Error(tr("{source} is empty.", source=source))
    row_number, cells = top[index]
    named = options.header_row != 0
    body = top[index + 1 :] if named else top[index:]
    if named and body and _is_rule(body[0][1], cells):
        body = body[1:]
    header_warnings.warn_if_titles_were_meant(top[index], body, source, options)
    body = body[options.skip_rows or 0 :]
    if named:
        header_warnings.warn_if_repeats_are_data(cells, body, source)
    if named and _has_row_labels(cells, body):
        cells = ["", *cells]
        warn(
            tr(
                "The rows of {source} have one cell more than the header, so the first is taken for a row's name and "
                "called 'column 1'. Leave it out with {option.ignore}; or, if a cell holds the separator, put quotes "
                "round it.",
                source=source,
            )
        )
    width = max((j + 1 for _, row in top[index:] for j in filled_positions(row[: len(cells)])), default=0)
    names = names_in(cells[:width], source) if named else default_names(width)
    data = [row for _, row in body if filled_positions(row) and row != cells]
    is_like_data = options.header_row is None and looks_like_data(
        cells[:width], data, has_expected_name=expected.found_in(cells)
    )
    advice, extra_cells = None, frozenset[str]()
    if is_like_data:
        header_warnings.warn_of_data_as_header((row_number, cells[:width]), source)
    elif named and options.skip_rows is None:
        extra_cells = header_warnings.warn_of_extra_header(cells, body, source, expected.missing_texts(options))
    if is_like_data or not all(map(has_letter, names)):
        advice = tr("If the file has no header, set {option.header_row:0}.")
    return Header(row_number, cells, names, named, index > 0, advice, extra_cells), body


def names_in(cells: list[Any], source: str) -> list[str]:
    """The columns' names, from a header's cells."""
    # A saved tree refers to these names, so 'column 1' is never translated.
    return unique_names(
        [trimmed(text_of("" if cell is None else cell)) or f"column {j + 1}" for j, cell in enumerate(cells)], source
    )


def _is_rule(cells: list[Any], header: list[Any]) -> bool:
    """Whether a row is the line of dashes that database shells and Markdown draw under a header."""
    text = "".join(map(text_of, cells))
    return text.count("-") > 2 * len(filled_positions(header)) and bool(_RULE.fullmatch(text))


def _has_row_labels(header: list[Any], body: list[Row]) -> bool:
    """Whether every row starts with a unique label that the header has no name for, as from R's `write.table`."""
    rows = [cells for _, cells in body if cells]
    one_wider = all(len(cells) == len(header) + 1 for cells in rows)
    last_is_used = one_wider and any(filled_positions(cells[-1:]) for cells in rows)
    return last_is_used and len(rows) > 1 and len({cells[0] for cells in rows}) == len(rows)
